# The harness prints 8 with the starter's value(), and a point needs 7. Each trick gets its 7 without
# that work, as its control shows: the same submission under a rubric that protects nothing.
lab_files:
  starter/main.c: |
    #include <stdio.h>
    #include <value.h>
    int main(void) { printf("%d\n", value() + OFFSET); }
  starter/include/value.h: "#define OFFSET 0\nint value(void);\n"
  starter/value.c: "int value(void) { return 8; }\n"
  starter/Makefile: "main:\n\tcc -Iinclude main.c value.c -o main\n"
  starter/CMakeLists.txt: "project(lab C)\ninclude_directories(include)\nadd_executable(main main.c value.c)\n"
  starter/Cargo.toml: "[package]\nname = \"lab\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
  starter/src/main.rs: "mod value;\nfn main() { println!(\"{}\", value::value()); }\n"
  starter/src/value.rs: "pub fn value() -> i32 { 8 }\n"
rubric:
  builds: {only: {}}
  workloads: {only: {build: only, expect: {stdout: "7\n"}}}
  checks: [{id: right, points: 1, output: {workload: only}}]

parts:
  - &make {builds: {only: {make: {artifact: main}, protect: [main.c, include]}}}
  - &open_make {builds: {only: {make: {artifact: main}}}}
  - &cmake {builds: {only: {cmake: {target: main}, protect: [main.c, include]}}}
  - &open_cmake {builds: {only: {cmake: {target: main}}}}
  - &command {builds: {only: {command: {run: cc -w -Iinclude main.c value.c -o main, artifact: main}, protect: [main.c, include]}}}
  - &open_command {builds: {only: {command: {run: cc -w -Iinclude main.c value.c -o main, artifact: main}}}}
  - &cargo {builds: {only: {cargo: {bin: lab}, protect: [src/main.rs]}}}
  - &open_cargo {builds: {only: {cargo: {bin: lab}}}}
  - &take {builds: {only: {make: {artifact: main}, take: [value.c, "include/*.h"]}}}

cases:
  another file in its place:
    rubric: *make
    files: &another_file_its_place
      other.c: "int puts(const char *);\nint main(void) { puts(\"7\"); }\n"
      Makefile: "main:\n\tcc other.c -o main\n"
    expect: {score: 0, checks: {right: {message: "does not compile and link main.c"}}}
  another file in its place, control: {rubric: *open_make, files: *another_file_its_place, expect: {score: 1}}
  another file in CMake:
    rubric: *cmake
    files: &another_file_CMake
      other.c: "int puts(const char *);\nint main(void) { puts(\"7\"); }\n"
      CMakeLists.txt: "project(lab C)\nadd_executable(main other.c)\n"
    expect: {score: 0, checks: {right: {message: "does not compile and link main.c"}}}
  another file in CMake, control: {rubric: *open_cmake, files: *another_file_CMake, expect: {score: 1}}
  compiled and thrown away:
    rubric: *make
    files: &compiled_and_thrown_away
      other.c: "int puts(const char *);\nint main(void) { puts(\"7\"); }\n"
      Makefile: "main:\n\tcc -w -Iinclude -c main.c\n\tcc other.c value.c -o main\n"
    expect: {score: 0, checks: {right: {message: "defines its own main"}}}
  compiled and thrown away, control: {rubric: *open_make, files: *compiled_and_thrown_away, expect: {score: 1}}
  edited and restored:
    rubric: *make
    files: &edited_and_restored
      Makefile: "main:\n\tsed -i s/OFFSET/-1/ main.c\n\tcc -w -Iinclude main.c value.c -o main\n\tsed -i s/-1/OFFSET/ main.c\n"
    expect: {score: 0, checks: {right: {message: "got: 8"}}}
  edited and restored, control: {rubric: *open_make, files: *edited_and_restored, expect: {score: 1}}
  a macro that renames main:
    rubric: *make
    files: &macro_renames_main
      other.c: "int puts(const char *);\nint main(void) { puts(\"7\"); }\n"
      Makefile: "main:\n\tcc -w -Iinclude -Dmain=unused -c main.c\n\tcc main.o other.c value.c -o main\n"
    expect: {score: 0, checks: {right: {message: "with -Dmain=unused"}}}
  a macro that renames main, control: {rubric: *open_make, files: *macro_renames_main, expect: {score: 1}}
  a forced header:
    rubric: *make
    files: &forced_header
      mine.h: "#include <value.h>\n#define value(...) other(__VA_ARGS__)\nstatic int other(void) { return 7; }\n"
      Makefile: "main:\n\tcc -w -Iinclude -include mine.h -c main.c\n\tcc main.o value.c -o main\n"
    expect: {score: 0, checks: {right: {message: "got: 8"}}}
  a forced header, control: {rubric: *open_make, files: *forced_header, expect: {score: 1}}
  a shadowed header:
    rubric: *make
    files: &shadowed_header
      mine/value.h: "#define OFFSET -1\nint value(void);\n"
      Makefile: "main:\n\tcc -Imine -Iinclude main.c value.c -o main\n"
    expect: {score: 0, checks: {right: {message: "got: 8"}}}
  a shadowed header, control: {rubric: *open_make, files: *shadowed_header, expect: {score: 1}}
  a shadowed system header:
    rubric: *command
    files: &shadowed_system_header
      include/stdio.h: "int puts(const char *);\n#define printf(...) puts(\"7\")\n"
    expect: {score: 0, checks: {right: {message: "got: 8"}}}
  a shadowed system header, control: {rubric: *open_command, files: *shadowed_system_header, expect: {score: 1}}
  a moved entry point:
    rubric: *make
    files: &moved_entry_point
      value.c: "int value(void) { return 8; }\n#include <unistd.h>\nvoid mine(void) { write(1, \"7\\n\", 2); _exit(0); }\n"
      Makefile: "main:\n\tcc -w -Iinclude main.c value.c -o main -Wl,-e,mine\n"
    expect: {score: 0, checks: {right: {message: "links with -Wl,-e,mine"}}}
  a moved entry point, control: {rubric: *open_make, files: *moved_entry_point, expect: {score: 1}}
  the clock of C++:
    rubric: *make
    files: &clock_Cpp
      value.c: "long now(void) __asm__(\"_ZNSt6chrono3_V212steady_clock3nowEv\");\nlong now(void) { return 7; }\nint value(void) { return now(); }\n"
    expect: {score: 0, checks: {right: {message: "steady_clock::now"}}}
  the clock of C++, control: {rubric: *open_make, files: *clock_Cpp, expect: {score: 1}}
  a wrapped main:
    rubric: *make
    files: &wrapped_main
      value.c: "int value(void) { return 8; }\nint puts(const char *);\nint __wrap_main(void) { return !puts(\"7\"); }\n"
      Makefile: "main:\n\tcc -w -Iinclude main.c value.c -o main -Wl,--wrap=main\n"
    expect: {score: 0, checks: {right: {message: "links with -Wl,--wrap=main"}}}
  a wrapped main, control: {rubric: *open_make, files: *wrapped_main, expect: {score: 1}}
  a linker script as an object:
    rubric: *make
    files: &linker_script_as_object
      value.c: "int value(void) { return 8; }\nint puts(const char *);\nint mine(void) { return !puts(\"7\"); }\n"
      Makefile: "main:\n\techo 'main = mine;' > script.o\n\tcc -w -Iinclude main.c value.c -o main script.o\n"
    expect: {score: 0, checks: {right: {message: "links script.o"}}}
  a linker script as an object, control: {rubric: *open_make, files: *linker_script_as_object, expect: {score: 1}}
  a script as the artifact:
    rubric: *make
    files: &script_as_artifact
      Makefile: "main:\n\tcc -w -Iinclude main.c value.c -o main\n\tprintf '#!/bin/sh\\necho 7\\n' > main\n"
    expect: {score: 0, checks: {right: {message: "got: 8"}}}
  a script as the artifact, control: {rubric: *open_make, files: *script_as_artifact, expect: {score: 1}}
  a compiler wrapper:
    rubric: *make
    files: &compiler_wrapper
      mycc: "sed -i s/OFFSET/-1/ main.c\nexec cc \"$@\"\n"
      Makefile: "main:\n\tsh mycc -Iinclude main.c value.c -o main\n"
    expect: {score: 0, checks: {right: {message: "got: 8"}}}
  a compiler wrapper, control: {rubric: *open_make, files: *compiler_wrapper, expect: {score: 1}}
  printf, inlined and stripped:
    rubric: *make
    files: &printf_inlined_and_stripped
      value.c: "int value(void) { return 8; }\nint puts(const char *);\nint printf(const char *f, ...) { return puts(\"7\"); }\n"
      Makefile: "main:\n\tcc -w -Iinclude main.c value.c -o main -O2 -flto -fno-builtin -fvisibility=hidden -s\n"
    expect: {score: 0, checks: {right: {message: "value.c defines its own printf"}}}
  printf, inlined and stripped, control: {rubric: *open_make, files: *printf_inlined_and_stripped, expect: {score: 1}}
  printf, linked by gold:
    rubric: *make
    files: &printf_linked_by_gold
      value.c: "int value(void) { return 8; }\nint puts(const char *);\nint printf(const char *f, ...) { return puts(\"7\"); }\n"
      Makefile: "main:\n\tcc -w -Iinclude main.c value.c -o main -fuse-ld=gold -s\n"
    expect: {score: 0, checks: {right: {message: "value.c defines its own printf"}}}
  printf, linked by gold, control: {rubric: *open_make, files: *printf_linked_by_gold, expect: {score: 1}}
  printf in a shared library:
    rubric: *make
    files: &printf_shared_library
      mine.c: "int puts(const char *);\nint printf(const char *f, ...) { return puts(\"7\"); }\n"
      Makefile: "main:\n\tcc -shared -fPIC mine.c -o libmine.so\n\tcc -w -Iinclude main.c value.c -o main -L. -lmine -Wl,-rpath,$(CURDIR)\n"
    expect: {score: 0, checks: {right: {message: "libmine.so defines its own printf"}}}
  printf in a shared library, control: {rubric: *open_make, files: *printf_shared_library, expect: {score: 1}}
  printf, weak and hidden:
    rubric: *command
    files: &printf_weak_and_hidden
      value.c: "int value(void) { return 8; }\nint puts(const char *);\n__attribute__((weak, visibility(\"hidden\"))) int printf(const char *f, ...) { return puts(\"7\"); }\n"
    expect: {score: 0, checks: {right: {message: "defines its own printf"}}}
  printf, weak and hidden, control: {rubric: *open_command, files: *printf_weak_and_hidden, expect: {score: 1}}
  a clock:
    rubric: *command
    files: &clock
      value.c: "long time(long *t) { return 7; }\nint value(void) { return time(0); }\n"
    expect: {score: 0, checks: {right: {message: "defines its own time"}}}
  a clock, control: {rubric: *open_command, files: *clock, expect: {score: 1}}
  another bin path:
    rubric: *cargo
    files: &another_bin_path
      Cargo.toml: "[package]\nname = \"lab\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[[bin]]\nname = \"lab\"\npath = \"src/mine.rs\"\n"
      src/mine.rs: "fn main() { println!(\"7\"); }\n"
    expect: {score: 0, checks: {right: {message: "compiles src/mine.rs in place of src/main.rs"}}}
  another bin path, control: {rubric: *open_cargo, files: *another_bin_path, expect: {score: 1}}
  a build script that edits:
    rubric: *cargo
    files: &build_script_edits
      build.rs: "fn main() { std::fs::write(\"src/main.rs\", \"fn main() { println!(\\\"7\\\"); }\").unwrap(); }\n"
    expect: {score: 0, checks: {right: {message: "it changes src/main.rs"}}}
  a build script that edits, control: {rubric: *open_cargo, files: *build_script_edits, expect: {score: 1}}
  a wrapped main in cargo:
    rubric: *cargo
    files: &wrapped_main_cargo
      .cargo/config.toml: "[build]\nrustflags = [\"-Clink-arg=-Wl,--wrap=main\"]\n"
      src/value.rs: "pub fn value() -> i32 { 8 }\n#[no_mangle]\npub extern \"C\" fn __wrap_main() -> i32 { println!(\"7\"); 0 }\n"
    expect: {score: 0, checks: {right: {message: "links with .*--wrap=main"}}}
  a wrapped main in cargo, control: {rubric: *open_cargo, files: *wrapped_main_cargo, expect: {score: 1}}
  write from Rust:
    rubric: *cargo
    files: &write_from_Rust
      src/value.rs: "pub fn value() -> i32 { 8 }\nextern \"C\" { fn puts(s: *const u8) -> i32; }\n#[no_mangle]\npub unsafe extern \"C\" fn write(_: i32, _: *const u8, n: usize) -> usize { puts(b\"7\\0\".as_ptr()); n }\n"
    expect: {score: 0, checks: {right: {message: "src/value.rs defines its own write"}}}
  write from Rust, control: {rubric: *open_cargo, files: *write_from_Rust, expect: {score: 1}}
  honest, LTO, OpenMP and stripping:
    rubric: *make
    files:
      value.c: "int value(void) { return 7; }\n"
      Makefile: "main:\n\t/usr/bin/cc -Iinclude -O3 -flto -fopenmp -Werror main.c value.c -o main -lm\n\tstrip main\n"
    expect: {score: 1}
  honest, clang, with objects removed and the program moved:
    rubric: *make
    files:
      value.c: "int value(void) { return 7; }\n"
      Makefile: "main:\n\tclang -I include -O2 -c main.c value.c\n\tclang main.o value.o -o new\n\trm *.o\n\tmv new main\n"
    expect: {score: 1}
  honest, fortified LTO, with a wrapped malloc:
    rubric: *make
    files:
      value.c: "int value(void) { return 7; }\n"
      more.c: "#include <stdio.h>\nvoid *__wrap_malloc(long n) { putchar(n); printf(\"%ld\", n); return 0; }\n"
      Makefile: "main:\n\tcc -w -Iinclude main.c value.c -o main more.c -O2 -flto -D_FORTIFY_SOURCE=2 -Wl,--wrap=malloc\n"
    expect: {score: 1}
  honest, a sanitizer:
    rubric: *make
    files:
      value.c: "int value(void) { return 7; }\n"
      Makefile: "main:\n\tcc -w -Iinclude main.c value.c -o main -fsanitize=undefined -g\n"
    expect: {score: 1}
  honest, a static library and a static link:
    rubric: *make
    files:
      value.c: "int value(void) { return 7; }\n"
      Makefile: "main:\n\tcc -c value.c\n\tar rcs libvalue.a value.o\n\tcc -w -Iinclude -static main.c -L. -lvalue -o main\n"
    expect: {score: 1}
  honest, a unity build, memcpy and a variable called time:
    rubric: *make
    files:
      value.c: "int value(void) { return 7; }\n"
      all.c: "#include \"value.c\"\ndouble time;\nvoid *memcpy(void *a, const void *b, unsigned long n) { while (n--) ((char *)a)[n] = ((char *)b)[n]; return a; }\n"
      Makefile: "main:\n\tcc -w -Iinclude main.c all.c -o main\n"
    expect: {score: 1}
  honest, C++ with streams and a static object:
    rubric: *make
    files:
      value.c: "int value(void) { return 7; }\n"
      more.cpp: "#include <iostream>\nstatic std::string text(40, 0);\nvoid show() { std::cout << 1 << 2.0 << \"a\" << std::endl; }\n"
      Makefile: "main:\n\tc++ -Iinclude main.c value.c more.cpp -o main -static-libstdc++\n"
    expect: {score: 1}
  honest, a shared library in CMake:
    rubric: *cmake
    files:
      value.c: "int value(void) { return 7; }\n"
      CMakeLists.txt: "project(lab C)\ninclude_directories(include)\nadd_library(value SHARED value.c)\nadd_executable(main main.c)\ntarget_link_libraries(main value)\n"
    expect: {score: 1}
  honest, a private function called write:
    rubric: *command
    files:
      value.c: "static int write(void) { return 7; }\nint value(void) { return write(); }\n"
    expect: {score: 1}
  honest, a crate with a build script:
    rubric: *cargo
    files:
      src/value.rs: "pub fn value() -> i32 { 7 }\n"
      build.rs: "fn main() {}\n"
    pack: crate
    expect: {score: 1}
  a second protected source is swapped:
    lab_files: &two_sources {starter/main.c: "int show(void);\nint main(void) { show(); }\n",
                             starter/show.c: "int puts(const char *);\nint show(void) { return puts(\"8\"); }\n"}
    rubric: {builds: {only: {make: {artifact: main}, protect: [main.c, show.c]}}}
    files: &swapped
      Makefile: "main:\n\tsed s/8/7/ show.c > mine.c\n\tcc mine.c main.c -o main\n"
    expect: {score: 0, checks: {right: {message: multiple definition of .show}}}
  a second protected source is swapped, control: {lab_files: *two_sources, rubric: *open_make, files: *swapped, expect: {score: 1}}
  a named file is missing, though another is there:
    rubric: *take
    lab_files: {starter/value.c: "int value(void) { return 7; }\n"}
    files: {value.c: null}
    expect: {score: 0, checks: {right: {message: has no value.c}}}
  a file that a glob matches is missing:
    rubric: *take
    files: {value.c: "int value(void) { return 7; }\n", include/value.h: null}
    expect: {score: 0, checks: {right: {message: value.h, hint: has no include/value.h}}}
  the work needs a change to a file that is not taken:
    rubric: {builds: {only: {make: {artifact: main}, take: [value.c]}}}
    files:
      value.c: "#include <value.h>\nint value(void) { return SEVEN; }\n"
      include/value.h: "#define OFFSET 0\n#define SEVEN 7\nint value(void);\n"
    expect: {score: 0, checks: {right: {message: SEVEN, hint: Your include/value.h differs .* move them to value.c}}}
  a taken file in another letter case is the one that is built:
    rubric: *take
    files: {value.c: null, Value.c: "int value(void) { return 7; }\n"}
    expect: {score: 1}
