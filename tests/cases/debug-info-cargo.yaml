# Every way of asking cargo for debug information, and of losing it.
lab_files:
  starter/src/main.rs: 'fn main() { println!("{}", std::env::args().count()); }'
  starter/Cargo.toml: |
    [package]
    name = "lab_04"
    version = "0.1.0"
    edition = "2021"
    [[bin]]
    name = "slug-gy"
    path = "src/main.rs"
    # PROFILE
rubric:
  builds: {profiling: {cargo: {profile: profiling, bin: slug-gy}}}
  checks: [{id: symbols, points: 1, debug_info: {build: profiling}}]

verdicts:
  - &passes {score: 1}
  - &lacks {score: 0, checks: {symbols: {message: no debug information, hint: 'debug = true'}}}
  - &unoptimised {score: 0, checks: {symbols: {message: not optimised, hint: 'inherits = "release"'}}}
  - &broken {score: 0, checks: {symbols: {status: failed, hint: '\[profile.profiling\]\ninherits'}}}

cases:
  'debug = true':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    expect: *passes
  'debug = 1':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = 1"]}
    expect: *passes
  'debug = 2':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = 2"]}
    expect: *passes
  'debug = "limited"':
    oldest_cargo: "1.71"
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = \"limited\""]}
    expect: *passes
  'debug = "full"':
    oldest_cargo: "1.71"
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = \"full\""]}
    expect: *passes
  'debug = "line-tables-only"':
    oldest_cargo: "1.71"
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = \"line-tables-only\""]}
    expect: *passes
  'inherited':
    replace: {Cargo.toml: ['# PROFILE', "[profile.release]\ndebug = true\n[profile.profiling]\ninherits = \"release\"\n"]}
    expect: *passes
  'dotted':
    replace: {Cargo.toml: ['# PROFILE', "[profile]\nprofiling.inherits = \"release\"\nprofiling.debug = true"]}
    expect: *passes
  'inline':
    replace: {Cargo.toml: ['# PROFILE', "[profile]\nprofiling = { inherits = \"release\", debug = true }"]}
    expect: *passes
  'in the cargo config':
    files: {".cargo/config.toml": "[profile.profiling]\ninherits = \"release\"\ndebug = true"}
    expect: *passes
  'split packed':
    oldest_cargo: "1.66"
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nsplit-debuginfo = \"packed\""]}
    expect: *passes
  'split unpacked':
    oldest_cargo: "1.66"
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nsplit-debuginfo = \"unpacked\""]}
    expect: *passes
  'with LTO':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nlto = true\ncodegen-units = 1"]}
    expect: *passes
  'incremental':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nincremental = true"]}
    expect: *passes
  'optimised for size':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nopt-level = \"s\""]}
    expect: *passes
  'dev with optimisation':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"dev\"\nopt-level = 2"]}
    expect: *passes
  'absent':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\n"]}
    expect: *lacks
  'debug = false':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = false"]}
    expect: *lacks
  'debug = 0':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = 0"]}
    expect: *lacks
  'debug = "none"':
    oldest_cargo: "1.71"
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = \"none\""]}
    expect: *lacks
  'the typo debuginfo':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebuginfo = true"]}
    expect: *lacks
  'package override':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\n[profile.profiling.package.lab_04]\ndebug = false"]}
    expect: *lacks
  'strip':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nstrip = true"]}
    expect: *lacks
  'strip debuginfo':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nstrip = \"debuginfo\""]}
    expect: *lacks
  'inherited strip':
    replace: {Cargo.toml: ['# PROFILE', "[profile.release]\nstrip = true\n[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    expect: *lacks
  'rustflags without debuginfo':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    files: {".cargo/config.toml": "[build]\nrustflags = [\"-Cdebuginfo=0\"]\n"}
    expect: *lacks
  'line directives only':
    oldest_cargo: "1.71"
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = \"line-directives-only\""]}
    expect: *lacks
  'inherits dev':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"dev\""]}
    expect: *unoptimised
  'rustflags without optimisation':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    files: {".cargo/config.toml": "[build]\nrustflags = [\"-Copt-level=0\"]\n"}
    expect: *unoptimised
  'rustflags in two words':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    files: {".cargo/config.toml": "[build]\nrustflags = [\"-C\", \"opt-level=0\"]\n"}
    expect: *unoptimised
  'a quoted true':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = \"true\""]}
    expect: *broken
  'no inherits':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ndebug = true"]}
    expect: *broken
  'no such profile':
    expect: *broken
  'does not compile, good manifest':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    files: {"src/main.rs": "fn main() { nonsense }"}
    expect: *passes
  'does not compile, stripped':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true\nstrip = true"]}
    files: {"src/main.rs": "fn main() { nonsense }"}
    expect: *lacks
  'does not compile, unoptimised':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"dev\""]}
    files: {"src/main.rs": "fn main() { nonsense }"}
    expect: *unoptimised
  'build script does not compile':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    files: {"build.rs": "nonsense"}
    expect: *passes
  'asks for another toolchain and a wrapper':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    files: {"rust-toolchain.toml": "[toolchain]\nchannel = \"1.1.0\"\n", ".cargo/config.toml": "[build]\nrustc = \"false\"\nrustc-wrapper = \"false\"\nrustc-workspace-wrapper = \"false\"\ntarget-dir = \"elsewhere\"\n"}
    expect: *passes
  'lock file from the future':
    replace: {Cargo.toml: ['# PROFILE', "[profile.profiling]\ninherits = \"release\"\ndebug = true"]}
    files: {"Cargo.lock": "version = 99\n"}
    expect: *passes
