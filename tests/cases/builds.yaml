lab_files:
  starter/main.c: "#include <stdio.h>\nint value(void);\nint main(void) { printf(\"%d\\n\", value()); }\n"
  starter/value.c: "int value(void) { return 7; }\n"
  starter/Makefile: "main: main.o value.o\n"
rubric:
  builds: {only: {}}
  workloads: {only: {build: only}}
  checks: [{id: right, points: 1, output: {workload: only}}]

parts:
  - &make {builds: {only: {make: {artifact: main}}}}
  - &fetching
    starter/CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.14)
      project(lab C)
      include(FetchContent)
      FetchContent_Declare(seven URL file:///absent/seven.tar.gz)
      FetchContent_MakeAvailable(seven)
      add_executable(main main.c ${seven_SOURCE_DIR}/seven.c)
    seven/seven.c: "int value(void) { return 7; }\n"
  - &crate
    starter/Cargo.toml: "[package]\nname = \"lab\"\nversion = \"0.1.0\"\n[dependencies]\neither = \"1\"\n"
    starter/src/main.rs: "extern crate either;\nfn main() { println!(\"{}\", either::Left::<u8, u8>(7).is_left()); }\n"
  - &vendored {builds: {only: {cargo: {bin: lab, vendor: /usr/share/cargo/registry}}}}

cases:
  make that succeeds and makes nothing:
    rubric: *make
    files: {Makefile: "all:\n\t@echo done\n"}
    expect: {score: 0, checks: {right: {message: made no main}}}
  objects and a binary that were handed in are not used:
    rubric: *make
    shell: make -s; sed -i s/7/8/ value.c; touch -d 2006-01-01 value.c
    expect: {score: 0, notes: [Ignored compiled files], checks: {right: {message: "got: 8"}}}
  an artifact that leads out of the build:
    rubric: *make
    files: {Makefile: "all:\n\tln -s /bin/true main\n"}
    expect: {score: 0, checks: {right: {message: made no main}}}
  the first real error is shown:
    rubric: *make
    files: {value.c: "#warning only a warning\nint value(void) { return seven; }\n"}
    expect: {checks: {right: {message: 'build failed\nvalue.c:2:\d+: error'}}}
  a compiler message that is not UTF-8:
    rubric: *make
    shell: printf '#error caf\xe9\n' > value.c
    expect: {status: graded, checks: {right: {message: caf}}}
  a protected Makefile cannot be shadowed:
    rubric: {builds: {only: {make: {artifact: main}, protect: [Makefile]}}}
    files: {GNUmakefile: "all:\n\tfalse\n"}
    expect: {score: 1}
  only the named files are taken:
    rubric: {builds: {only: {make: {artifact: main}, take: [value.c]}}}
    files: {main.c: nonsense, Makefile: null}
    expect: {score: 1}
  the work in a file of another name:
    rubric: {builds: {only: {make: {artifact: main}, take: [value.c]}}}
    shell: mv value.c value_final.c
    expect: {score: 0, checks: {right: {message: has no value.c, hint: It does have value_final.c}}}
  warnings as errors:
    rubric:
      builds: {only: {make: {artifact: main, variables: {CFLAGS: -Wall -Wextra -Werror}}}}
      checks: [{id: strict, points: 1, compiles: {build: only}}]
    files: {value.c: "int value(void) { int unused; return 7; }\n"}
    expect: {score: 0, checks: {strict: {message: unused variable}}}
  FetchContent from the staff's copy:
    modes: [root, user, gradescope]
    lab_files: *fetching
    rubric: {builds: {only: {cmake: {target: main, sources: {seven: seven}}}}}
    expect: {score: 1}
  FetchContent that the staff did not supply:
    lab_files: *fetching
    rubric: {builds: {only: {cmake: {target: main}}}}
    exit: 3
    expect: {checks: {right: {status: error, message: starter does not work}}}
  a locale that the host lacks:
    rubric: {<<: *make, workloads: {only: {env: {LC_ALL: xx_YY.UTF-8}}}}
    exit: 3
    expect: {checks: {right: {status: error, hint: locales-all}}}
  a lock file that pins another version:
    lab_files: *crate
    rubric: *vendored
    files:
      Cargo.lock: |
        version = 3
        [[package]]
        name = "either"
        version = "1.0.1"
        source = "registry+file:///an-index"
        [[package]]
        name = "lab"
        version = "0.1.0"
        dependencies = ["either"]
    expect: {score: 1}
  a crate that the grader does not have:
    lab_files: *crate
    rubric: *vendored
    replace: {Cargo.toml: [either, no-such-crate]}
    expect: {score: 0, checks: {right: {message: no-such-crate, hint: builds offline}}}
  an edition from the future:
    lab_files: *crate
    rubric: *vendored
    replace: {Cargo.toml: ["[dependencies]", "edition = \"2099\"\n[dependencies]"]}
    expect: {score: 0, checks: {right: {hint: "The grader has cargo 1.*too old"}}}
  a workspace above the scratch folder:
    lab_files: *crate
    rubric: *vendored
    scratch_files: {Cargo.toml: "[workspace]\n"}
    expect: {score: 1}
