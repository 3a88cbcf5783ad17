# The Rust lab, from `cargo package` to the score.
lab: rubrics/rust-samply
base: solution
pack: crate

cases:
  good:
    modes: [root, user, gradescope]
    expect:
      status: graded
      score: 12
      max_score: 12
      provisional: null
      sandbox: {layers: [seccomp]}
      checks: {speed: {data: {settled: true}}}
  unoptimised:
    shell: cp ../lab/starter/src/* src
    expect:
      score: 8
      checks: {speed: {status: failed, hint: 4x earns full marks}}
  fast but wrong:
    replace: {src/geom.rs: ["before.min(after).sqrt()", "(before.min(after) as f32).sqrt() as f64"]}
    expect:
      score: 6
      checks:
        correct: {status: failed, message: 'line \d+\nexpected: nearest st-.*\n +got: nearest st-'}
        speed: {status: skipped}
  wrong only when timed:
    replace: {src/geom.rs: ["before.min(after).sqrt()", "if survey.len() > 9000 { 0.0 } else { before.min(after).sqrt() }"]}
    expect:
      score: 8
      checks: {correct: {status: passed}, speed: {status: failed, message: output is wrong}}
  no debug symbols:
    replace: {Cargo.toml: ["debug = true", ""]}
    expect:
      score: 10
      checks:
        symbols:
          status: failed
          hint: '\[profile.profiling\]\ninherits = "release"\ndebug = true'
  no profile:
    files: {profile.json.gz: null}
    expect:
      score: 10
      checks: {profile: {status: failed, message: no profile.json.gz, hint: cargo package --list}}
  untouched write-up:
    shell: cp ../lab/starter/WRITEUP.md .
    expect:
      score: 10
      checks: {writeup: {status: failed, message: "Why it was slow: left as in the template"}}
  does not compile:
    replace: {src/geom.rs: ["let mut total = 0.0;", "let unused = 1; let mut total: f64 = \"none\";"]}
    expect:
      score: 6
      checks:
        symbols: {status: passed}
        writeup: {status: passed}
        correct: {status: failed, message: 'does not compile\nerror\[E0308\].*\n *--> src/geom.rs'}
        speed: {status: skipped}
  never ends:
    replace: {src/geom.rs: ["let mut total = 0.0;", "while count > 0.0 { std::hint::spin_loop() } let mut total = 0.0;"]}
    expect:
      score: 6
      checks: {correct: {status: failed, message: time limit of 5 s}, speed: {status: skipped}}
