# What only concerns the student's own machine costs nothing. Each project prints 7.
modes: [root, user, gradescope]
rubric:
  builds: {only: {}}
  workloads: {only: {build: only, expect: {stdout: "7\n"}}}
  checks: [{id: right, points: 1, output: {workload: only}}]
expect: {score: 1}

parts:
  - &make {builds: {only: {make: {artifact: main}}}}
  - &protected {builds: {only: {make: {artifact: main}, protect: [main.c]}}}
  - &cmake {builds: {only: {cmake: {target: main, build_type: Profiling}}}}
  - &cargo {builds: {only: {cargo: {bin: lab}}}}
  - &protected_cargo {builds: {only: {cargo: {bin: lab}, protect: [src/main.rs]}}}
  - &c
    starter/main.c: "#include <stdio.h>\nint value(void);\nint main(void) { printf(\"%d\\n\", value()); }\n"
    starter/value.c: "int value(void) { return 7; }\n"
    starter/Makefile: "main: main.c value.c\n"
  - &crate
    starter/Cargo.toml: "[package]\nname = \"lab\"\nversion = \"0.1.0\"\nedition = \"2021\"\n# MORE\n"
    starter/src/main.rs: "mod value;\nfn main() { println!(\"{}\", value::value()); }\n"
    starter/src/value.rs: "pub fn value() -> i32 { 7 }\n"
  - &if_flags_count "#[cfg(tuned)]\npub fn value() -> i32 { 7 }\n"
  - &lists "cmake_minimum_required(VERSION 3.10)\nset(CMAKE_C_COMPILER_WORKS ON)\nproject(lab C)\nadd_executable(main main.c value.c)\n"
  - &if_optimised "#if defined __OPTIMIZE__ && defined NDEBUG\nint value(void) { return 7; }\n#endif\n"
  - &part "[package]\nname = \"part\"\nversion = \"0.1.0\"\n"

cases:
  cargo, benchmarks with criterion:
    lab_files: *crate
    rubric: *cargo
    oldest_cargo: "1.66"
    files: {benches/speed.rs: "use criterion::Criterion;\n"}
    replace: {Cargo.toml: ["# MORE", "[dev-dependencies]\ncriterion = \"0.5\"\nchecks = { git = \"file:///absent\" }\n[[bench]]\nname = \"speed\"\nharness = false"]}
  cargo, a profiler behind a feature:
    lab_files: *crate
    rubric: *cargo
    oldest_cargo: "1.66"
    files: {src/value.rs: "#[cfg(feature = \"fast\")]\npub fn value() -> i32 { 7 }\n"}
    replace: {Cargo.toml: ["# MORE", "[dependencies]\nheap = { package = \"dhat\", version = \"0.3\", optional = true }\n[features]\ndefault = [\"fast\"]\nfast = []\ntrace = [\"dep:heap\"]"]}
  cargo, dependencies of other platforms:
    lab_files: *crate
    rubric: *cargo
    oldest_cargo: "1.66"
    files: {part/Cargo.toml: *part, part/src/lib.rs: "pub fn value() -> i32 { 7 }\n", src/value.rs: "pub use part::value;\n"}
    replace:
      Cargo.toml:
        - "# MORE"
        - |
          [target.'cfg(any(windows,target_os="macos"))'.dependencies]
          timer = "1"
          [target.x86_64-pc-windows-msvc.build-dependencies]
          winres = "0.1"
          [target.'cfg(all(unix, not(target_env = "msvc")))'.dependencies]
          part = { path = "part" }
  cargo, a linker of their own beside a protected harness:
    lab_files: *crate
    rubric: *protected_cargo
    files:
      .cargo/config.toml: "[target.'cfg(unix)']\nlinker = \"/home/ada/bin/clang\"\nrunner = \"sudo\"\nrustflags = [\"-C\", \"link-arg=-fuse-ld=/opt/mold\", \"--cfg\", \"tuned\"]\n"
      src/value.rs: *if_flags_count
  cargo, a target for macOS:
    lab_files: *crate
    rubric: *cargo
    files:
      .cargo/config.toml: "[build]\ntarget = \"aarch64-apple-darwin\"\n[target.aarch64-apple-darwin]\nrustflags = [\"-Ctarget-cpu=apple-m1\", \"-Clink-arg=-Wl,-ld_classic\", \"--cfg=tuned\"]\n"
      src/value.rs: *if_flags_count
  cargo, a target for Windows:
    lab_files: *crate
    rubric: *cargo
    files: {.cargo/config.toml: "build.target = \"x86_64-pc-windows-msvc\"\n[target.x86_64-pc-windows-msvc]\nlinker = \"rust-lld.exe\"\nrustflags = \"-C link-args=/STACK:8000000\"\n"}
  cargo, musl, sccache and a nightly toolchain:
    lab_files: *crate
    rubric: *cargo
    files:
      .cargo/config.toml: "[build]\ntarget = \"x86_64-unknown-linux-musl\"\nrustc-wrapper = \"sccache\"\nrustflags = [\"-Z\", \"threads=8\"]\n"
      rust-toolchain.toml: "[toolchain]\nchannel = \"nightly\"\n"
  cargo, a virtual workspace with a member for benchmarks:
    lab_files: *crate
    rubric: *protected_cargo
    oldest_cargo: "1.66"
    files: {src/value.rs: "#[cfg(debug_assertions)]\npub use part::value;\n"}
    replace: {Cargo.toml: ["# MORE", "[dependencies]\npart.workspace = true"]}
    shell: |
      mkdir -p crates/{lab,part/src,bench/src}; mv Cargo.toml src crates/lab
      printf '[workspace]\nmembers = ["crates/*"]\n[workspace.dependencies]\npart = { path = "crates/part" }\n[profile.release]\ndebug-assertions = true\n' > Cargo.toml
      printf '[package]\nname = "part"\nversion = "0.1.0"\n' > crates/part/Cargo.toml
      printf '[package]\nname = "bench"\nversion = "0.1.0"\n[dependencies]\ndivan = "0.1"\n' > crates/bench/Cargo.toml
      echo 'pub fn value() -> i32 { 7 }' | tee crates/{part,bench}/src/lib.rs
  cargo, a workspace with a second program:
    lab_files: *crate
    rubric: *cargo
    shell: |
      mkdir lab; mv Cargo.toml src lab; cp -r lab generate; sed -i s/lab/generate/ generate/Cargo.toml
      sed -i s/7/8/ generate/src/value.rs; printf '[workspace]\nmembers = ["generate", "lab"]\n' > Cargo.toml
  cargo, a sibling crate without a workspace:
    lab_files: *crate
    rubric: *cargo
    files: {part/Cargo.toml: *part, part/src/lib.rs: "pub fn value() -> i32 { 7 }\n", src/value.rs: "pub use part::value;\n"}
    replace: {Cargo.toml: ["# MORE", "[dependencies]\npart = { path = \"../part\" }"]}
    shell: mkdir lab; mv Cargo.toml src lab
  cargo, a course's workspace without its other labs:
    lab_files: *crate
    rubric: *cargo
    shell: mkdir lab2; mv Cargo.toml src lab2; printf '[workspace]\nmembers = ["lab1", "lab2"]\n' > Cargo.toml
  cargo, files from PowerShell:
    lab_files: *crate
    rubric: *cargo
    shell: for f in Cargo.toml src/value.rs; do iconv -t UTF-16 $f > wide; mv wide $f; done
  presets from a newer CMake, with an include:
    lab_files: *c
    rubric: *cmake
    files:
      CMakeLists.txt: *lists
      value.c: *if_optimised
      CMakePresets.json: '{"version": 10, "$comment": "mine", "cmakeMinimumRequired": {"major": 9}, "include": ["cmake/base.json"], "configurePresets": [{"name": "profiling", "inherits": "base", "graphviz": "g.dot"}]}'
      cmake/base.json: '{"version": 10, "configurePresets": [{"name": "base", "hidden": true, "cacheVariables": {"CMAKE_BUILD_TYPE": "RelWithDebInfo"}}]}'
  presets for a multi-config generator:
    lab_files: *c
    rubric: *cmake
    files:
      CMakeLists.txt: *lists
      value.c: *if_optimised
      CMakePresets.json: '{"version": 3, "configurePresets": [{"name": "default", "generator": "Ninja Multi-Config", "cacheVariables": {"CMAKE_DEFAULT_BUILD_TYPE": "Debug"}}], "buildPresets": [{"name": "Profiling", "configurePreset": "default", "configuration": "RelWithDebInfo"}]}'
  presets from Visual Studio, with vcpkg and ccache:
    lab_files: *c
    rubric: *cmake
    files:
      CMakeLists.txt: *lists
      value.c: *if_optimised
      CMakePresets.json: |
        {"version": 3, "configurePresets": [{"name": "Profiling", "generator": "Visual Studio 17 2022", "architecture": "x64",
          "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}, "toolchainFile": "$env{VCPKG_ROOT}/vcpkg.cmake",
          "cacheVariables": {"CMAKE_BUILD_TYPE": "RelWithDebInfo", "CMAKE_C_COMPILER": "cl.exe", "CMAKE_C_COMPILER_LAUNCHER": "ccache"}}]}
      CMakeUserPresets.json: '{"version": 4, "include": ["build/conan.json"]}'
  the CMake version that an IDE wrote:
    lab_files: *c
    rubric: *cmake
    files: {CMakeLists.txt: *lists}
    replace: {CMakeLists.txt: ["3.10", "9.1"]}
  includes in another letter case:
    lab_files: *c
    rubric: *protected
    files:
      util/Seven.h: "#pragma once\n#include <StdLib.h>\nenum { SEVEN = 7 };\n"
      value.c: "#include \"Util/seven.h\"\n#include \"util/Seven.h\"\nint value(void) { return SEVEN; }\n"
  an include with backslashes, in C++:
    lab_files: *c
    rubric: *make
    files:
      Makefile: "main:\n\tcc main.c src/value.cpp -o main\n"
      include/seven.hpp: "constexpr int seven = 7;\n"
      src/value.cpp: "#include \"..\\include\\Seven.hpp\"\nextern \"C\" int value() { return seven; }\n"
  a header named like the system's:
    lab_files: *c
    rubric: *make
    files:
      String.h: "#include <string.h>\n"
      value.c: "#include \"STRING.h\"\nint value(void) { return (int)strnlen(\"seventy\", 9); }\n"
  C in UTF-16, of both byte orders:
    lab_files: *c
    rubric: *make
    shell: iconv -t UTF-16 value.c > wide; mv wide value.c; { printf '\xfe\xff'; iconv -t UTF-16BE main.c; } > wide; mv wide main.c
  a Makefile in UTF-16:
    lab_files: *c
    rubric: *make
    shell: |
      printf 'CFLAGS = -DSEVEN=7\nmain: main.c value.c\n' | iconv -t UTF-16 > Makefile; sed -i s/7/SEVEN/ value.c
  response files beside a protected harness:
    lab_files: *c
    rubric: *protected
    files: {Makefile: "main:\n\techo 'main.c \"value.c\" -O2' > words\n\tcc @words -o main\n\trm words\n"}
  C files compiled as C++ beside a protected harness:
    lab_files: *c
    rubric: *protected
    files:
      Makefile: "main:\n\tcc -x c++ main.c value.c -x none -o main\n"
      value.c: "template <int N> int get() { return N; }\nint value(void) { return get<7>(); }\n"
  a profile-guided build beside a protected harness:
    lab_files: *c
    rubric: *protected
    files:
      Makefile: "main:\n\tgcc -O2 -fprofile-generate main.c value.c -o main\n\t./main\n\tgcc -O2 -fprofile-use main.c value.c -o main\n"
      # With its counts, gcc moves a function that never ran to a section before the others.
      value.c: |
        int unused(int);
        extern char *const addresses[];
        int value(void) { return addresses[0] < addresses[1] && addresses[0] < addresses[2] ? 7 : 0; }
        int unused(int n) { return n * 3; }
        int main(void);
        char *const addresses[] = {(char *)unused, (char *)value, (char *)main};
  tuned for this CPU, under valgrind:
    lab_files: *c
    rubric:
      <<: *protected
      checks: [{id: clean, points: 1, clean: {workload: only, tool: valgrind}}]
    files:
      Makefile: "main:\n\tcc -g -O2 -march=native main.c value.c -o main\n"
      value.c: |
        int value(void) {
        #ifdef __AVX512F__
            __asm__ volatile("vpxord %zmm1, %zmm1, %zmm1");
        #endif
            return 7;
        }
  cargo, tuned for this CPU, under valgrind:
    lab_files: *crate
    rubric:
      <<: *cargo
      checks: [{id: clean, points: 1, clean: {workload: only, tool: valgrind}}]
    oldest_cargo: "1.89"
    files:
      .cargo/config.toml: "[build]\nrustflags = [\"-Ctarget-cpu=native\"]\n"
      src/value.rs: |
        pub fn value() -> i32 {
            #[cfg(target_feature = "avx512f")]
            unsafe { std::arch::asm!("vpxord zmm1, zmm1, zmm1", out("xmm1") _) };
            7
        }

  # What must fail names its cause.
  failing, a compiler that the grader lacks:
    modes: [root]
    lab_files: *c
    rubric: *make
    files: {Makefile: "CC = gcc-99\nmain: main.c value.c\n"}
    expect:
      score: 0
      checks: {right: {message: '(?s)failed\nmake: gcc-99: .*The command was: make -f Makefile', hint: has no gcc-99, data: {log: 'gcc-99 +main.c'}}}
  failing, a long log is cut, and stays text in the page:
    modes: [root]
    lab_files: *c
    rubric: *make
    files: {Makefile: "main:\n\t@echo '<b>first'; seq 100000; echo last; false\n"}
    expect: {score: 0, checks: {right: {data: {log: '(?s)<b>first.{9,30000}last'}}}}
    afterwards: $PERFGRADE_BUILD/bin/perfgrade grade lab work --format html | grep '^&lt;b&gt;first'
  failing, a preset that is not JSON:
    modes: [root]
    lab_files: *c
    rubric: *cmake
    files: {CMakeLists.txt: *lists, CMakePresets.json: '{"version": 3, "configurePresets": [{"name": "Profiling"'}
    expect: {score: 0, checks: {right: {message: Could not read presets}}}
  failing, a crate that a default feature needs:
    modes: [root]
    lab_files: *crate
    rubric: *cargo
    replace: {Cargo.toml: ["# MORE", "[dependencies]\nabsent = { version = \"1\", optional = true }\n[features]\ndefault = [\"absent\"]"]}
    expect: {score: 0, checks: {right: {message: 'The command was: cargo build', hint: 'run: cargo remove absent$'}}}
  failing, a linker of their own never runs:
    modes: [root]
    lab_files: *crate
    rubric: *protected_cargo
    files:
      .cargo/config.toml: "[target.'cfg(unix)']\nlinker = \"./link.sh\"\n"
      link.sh: "#!/bin/sh\nexit 1\n"
      src/value.rs: "pub fn value() -> i32 { 8 }\n"
    expect: {score: 0, checks: {right: {message: "got: 8"}}}
  failing, the solution's log is not shown:
    modes: [root]
    lab_files: {<<: *c, solution/value.c: "#error secret\n", solution/Makefile: "main: value.c\n"}
    rubric: {<<: *make, solution: solution}
    files: {value.c: nonsense}
    exit: 3
    expect: {score: 0, checks: {never: secret}}
