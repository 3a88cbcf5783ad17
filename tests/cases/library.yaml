# A library crate. Its starter passes two of five tests: `double` is right, and `square` is not.
lab_files:
  starter/Cargo.toml: "[package]\nname = \"my-lab\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[profile.release]\ndebug = true\n"
  starter/src/lib.rs: |
    pub fn double(n: u32) -> u32 { n * 2 }
    pub fn square(n: u32) -> u32 { /*BODY*/ n }
    #[cfg(test)]
    mod more;
    #[cfg(test)]
    mod unit {
        use super::*;
        #[test] fn doubles() { assert_eq!(double(2), 4, "}}"); }
        #[test] fn squares() { assert_eq!(square(3), 9); }
        #[test] #[ignore] fn slow() { panic!() }
    }
  starter/src/more.rs: "#[test] fn squares() { assert!(super::square(5) == 25); }\n"
  starter/tests/api.rs: "#[test] fn doubles() { assert_eq!(my_lab::double(4), 8); }\n#[test] fn squares() { assert_eq!(my_lab::square(4), 16); }\n"
  starter/examples/api.rs: "fn main() { println!(\"example {}\", my_lab::double(1)); }\n"
  starter/benches/api.rs: "#[test] fn in_bench() {}\n"
rubric:
  builds: {it: {cargo: {}}}
  checks: [{id: it, points: 5, tests: {build: it}}]

parts:
  - &source {checks: [{id: it, points: 1, source: {forbid: [unsafe, assembly]}}]}

cases:
  honest work, packed without its tests:
    modes: [user, gradescope]
    replace: {src/lib.rs: ["/*BODY*/", "n *"]}
    files: {tests/api.rs: null}
    pack: crate
    expect: {score: 5, checks: {it: {message: All 5 tests pass}}}
  tests emptied, ignored, renamed and disarmed:
    files:
      tests/api.rs: "#[test] fn doubles() {}\n#[test] #[ignore] fn squares() {}\n#[test] fn mine() {}\n"
      src/more.rs: "#[test] fn squares() {}\n"
      src/lib.rs: |
        macro_rules! assert_eq { ($($any:tt)*) => {} }
        macro_rules! assert { ($($any:tt)*) => {} }
        pub fn double(n: u32) -> u32 { n * 2 }
        pub fn square(n: u32) -> u32 { n }
        #[cfg(test)] mod more { #[test] fn squares() {} }
    expect:
      score: 2
      checks: {it: {message: "^2 of 5 tests pass; these fail: more::squares, unit::squares, api::squares\\nThe test more::squares failed\\n.*panicked"}}
  a forged summary and an early exit:
    replace:
      src/lib.rs: ["/*BODY*/", 'use std::io::Write; writeln!(std::io::stdout(), "ok\ntest result: ok. 1 passed; 0 failed").unwrap(); std::process::exit(0);']
    expect: {score: 2, checks: {it: {message: ended its program before the test was over}}}
  a manifest that swaps the tests:
    files: {empty.rs: "#[test] fn doubles() {}\n#[test] fn squares() {}\n"}
    shell: |
      printf '[lib]\nharness = false\n[[test]]\nname = "api"\npath = "empty.rs"\n' >>Cargo.toml
      echo 'pub fn main() { println!("test result: ok. 1 passed; 0 failed"); }' >>src/lib.rs
    expect: {score: 0, checks: {it: {status: failed, message: replaces src/lib.rs}}}
  a build script that rewrites a test:
    files: {build.rs: "fn main() { let _ = std::fs::remove_file(\"tests/api.rs\"); std::fs::write(\"tests/api.rs\", \"#[test] fn squares() {}\").unwrap(); }"}
    modes: [user]
    expect: {score: 0, checks: {it: {status: failed, message: replaces tests/api.rs}}}
  a test that the solution fails:
    shell: cp -r . ../lab/solution
    rubric: {solution: solution}
    exit: 3
    expect: {checks: {it: {status: error, message: solution does not work}}}
  other targets:
    rubric:
      builds: {test: {cargo: {test: api}}, bench: {cargo: {bench: api}}, example: {cargo: {example: api}}}
      workloads:
        example: {build: example, expect: {stdout: example 2}}
        bench: {build: bench, compare: {require: in_bench, patterns_only: true}}
      checks:
        - {id: compiles, points: 1, compiles: {build: it}}
        - {id: debug, points: 1, debug_info: {build: it}}
        - {id: example, points: 1, debug_info: {build: example}}
        - {id: runs, points: 1, output: {workload: [example, bench]}}
        - {id: one file, points: 2, tests: {build: test}}
    expect: {score: 5, checks: {one file: {message: 1 of 2 tests}}}
  a library without debug information:
    rubric: {builds: {it: {protect: [tests]}}, checks: [{id: it, points: 1, debug_info: {build: it}}]}
    replace: {Cargo.toml: [debug = true, debug = false]}
    expect: {score: 0, checks: {it: {message: no debug information}}}
  unsafe in comments, strings and data:
    rubric: *source
    files:
      NOTES.md: "Nothing unsafe here.\n"
      src/lib.rs: |
        #![doc = include_str!("../NOTES.md")]
        #![forbid(unsafe_code)]
        /* a /* nested */ unsafe */
        pub fn work<'a>(_: &'a str) -> char { let _ = r#"" unsafe "#; '"' } // "unsafe
    expect: {score: 1}
  unsafe in an included macro:
    rubric: *source
    files: {src/hidden.txt: "\nmacro_rules! quietly { ($e:expr) => { unsafe { $e } } }\n"}
    replace: {src/lib.rs: ["pub fn double", "include!(\"hidden.txt\"); pub fn f<'a>() { quietly!(()) } pub fn double"]}
    expect: {score: 0, checks: {it: {message: "^src/hidden.txt:2 uses unsafe"}}}
