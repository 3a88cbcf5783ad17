# Honest programs must not notice the sandbox. Each prints "fine".
modes: [root, user, gradescope]
rubric:
  builds: {only: {}}
  workloads: {only: {build: only, cores: 2, expect: {stdout: fine}}}
  checks: [{id: runs, points: 1, output: {workload: only}}]
expect: {score: 1}

parts:
  - &script {builds: {only: {command: {run: [sh, -e, build.sh], artifact: main}}}}
  - &hello |
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) { free(malloc(9)); puts("fine"); }
  - &openmp |
    #include <omp.h>
    #include <stdio.h>
    int main(void) {
        int threads = 0;
    #pragma omp parallel reduction(+ : threads)
        threads++;
        puts(threads == 2 ? "fine" : "alone");
    }
  - &project |
    cmake_minimum_required(VERSION 3.10)
    project(lab C)
    find_package(Threads REQUIRED)
    configure_file(part.c copied.c COPYONLY)
    add_library(part SHARED ${CMAKE_BINARY_DIR}/copied.c)
    add_executable(main main.c)
    target_link_libraries(main part Threads::Threads)

cases:
  cargo with a build script, a proc macro, vendored crates and rayon:
    rubric: {builds: {only: {cargo: {profile: dev, bin: lab, vendor: /usr/share/cargo/registry}}}}
    files:
      Cargo.toml: |
        [package]
        name = "lab"
        version = "0.1.0"
        edition = "2021"
        [dependencies]
        rayon = "1"
        word = { path = "word" }
      build.rs: |
        fn main() {
            assert!(std::process::Command::new("cc").arg("--version").output().unwrap().status.success());
            std::fs::write(std::env::var("OUT_DIR").unwrap() + "/n.rs", "100").unwrap();
        }
      word/Cargo.toml: "[package]\nname = \"word\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\nproc-macro = true\n"
      word/src/lib.rs: |
        #[proc_macro]
        pub fn word(_: proc_macro::TokenStream) -> proc_macro::TokenStream { "\"fine\"".parse().unwrap() }
      src/main.rs: |
        use rayon::prelude::*;
        fn main() {
            let n: u32 = include!(concat!(env!("OUT_DIR"), "/n.rs"));
            assert_eq!((0..n).into_par_iter().sum::<u32>(), 4950);
            assert_eq!(rayon::current_num_threads(), 2);
            println!("{}", word::word!());
        }
  CMake with make:
    rubric: *script
    files: {CMakeLists.txt: *project, part.c: "int part;", main.c: *hello, build.sh: "cmake .; make -j2"}
  CMake with ninja:
    rubric: *script
    files: {CMakeLists.txt: *project, part.c: "int part;", main.c: *hello, build.sh: "cmake -G Ninja .; ninja"}
  gcc with LTO and a static library:
    rubric: *script
    files: {main.c: *hello, build.sh: "gcc -O2 -flto -c main.c; gcc-ar rcs m.a main.o; gcc -flto=2 m.a -o main"}
  clang:
    rubric: *script
    files: {main.c: *hello, build.sh: clang -O2 main.c -o main}
  OpenMP with gcc:
    rubric: *script
    files: {main.c: *openmp, build.sh: gcc -fopenmp main.c -o main}
  OpenMP with clang:
    rubric: *script
    files: {main.c: *openmp, build.sh: clang -fopenmp main.c -o main}
  OpenMP with bound threads:
    rubric:
      <<: *script
      workloads: {only: {env: {OMP_PROC_BIND: "true"}}}
    files: {main.c: *openmp, build.sh: gcc -fopenmp main.c -o main}
  std::async:
    rubric: *script
    files:
      build.sh: g++ -pthread main.cc -o main
      main.cc: |
        #include <cstdio>
        #include <future>
        int main() { std::puts(std::async(std::launch::async, [] { return "fine"; }).get()); }
  ASan and UBSan with leak checks:
    rubric: *script
    files: {main.c: *hello, build.sh: "gcc -fsanitize=address,undefined main.c -o main"}
  ASan finds a leak:
    rubric: *script
    files:
      build.sh: gcc -fsanitize=address main.c -o main
      main.c: "#include <stdlib.h>\nint main(void) { for (int i = 0; i < 9; i++) { char *volatile lost = malloc(9); lost = 0; } }"
    expect: {score: 0, checks: {runs: {message: detected memory leaks}}}
  valgrind:
    rubric:
      <<: *script
      workloads: {only: {under: [valgrind, -q, --error-exitcode=9]}}
    files: {main.c: *hello, build.sh: gcc -gdwarf-4 main.c -o main}
  gprof:
    rubric:
      <<: *script
      workloads: {only: {compare: {from: [stdout, gmon.out], require: ^gmon, patterns_only: true}}}
    files: {main.c: *hello, build.sh: gcc -pg main.c -o main}
  child processes where the workload asks:
    rubric:
      <<: *script
      workloads: {only: {processes: true}}
    files:
      build.sh: gcc main.c -o main
      main.c: "#include <stdlib.h>\nint main(void) { return system(\"echo fine | cat > f; cat f\"); }"
  its streams and devices by name:
    rubric:
      <<: *script
      workloads: {only: {generate: [sh, -c, echo fine > in], stdin: in}}
    files:
      build.sh: gcc main.c -o main
      main.c: |
        #include <stdio.h>
        int main(void) {
            char word[9];
            fputc(fgetc(fopen("/dev/urandom", "r")), fopen("/dev/null", "w"));
            fputs(fgets(word, sizeof word, fopen("/dev/stdin", "r")), fopen("/dev/stdout", "w"));
        }
  a program that aborts is said to:
    rubric: *script
    files: {main.c: "#include <stdlib.h>\nint main(void) { abort(); }", build.sh: gcc main.c -o main}
    expect: {score: 0, checks: {runs: {message: SIGABRT}}}
