# debug_info for CMake, make and plain commands.
lab_files:
  starter/main.c: "#include <stdio.h>\nint main(int argc, char **argv) { return puts(argv[argc - 1]) < 0; }\n"
  starter/CMakeLists.txt: "cmake_minimum_required(VERSION 3.10)\nproject(md C)\n# FLAGS\nadd_executable(md main.c)\n"
  starter/Makefile: "# FLAGS\nmd: main.c\n\t$(CC) $(CFLAGS) main.c -o md\n"
rubric:
  checks: [{id: symbols, points: 1, debug_info: {build: only}}]

parts:
  - &cmake {builds: {only: {cmake: {build_type: Profiling, target: md}}}}
  - &make {builds: {only: {make: {artifact: md}}}}
  - &clang {builds: {only: {make: {artifact: md, variables: {CC: clang}}}}}
  - &passes {score: 1}
  - &lacks {score: 0, checks: {symbols: {message: no debug information, hint: -O2 -g}}}
  - &unoptimised {score: 0, checks: {symbols: {message: not optimised, hint: -O2 -g}}}
  - &presets
    CMakePresets.json: '{"version": 3, "configurePresets": [{"name": "profiling", "generator": "Ninja", "binaryDir": "out", "cacheVariables": {"CMAKE_BUILD_TYPE": "RelWithDebInfo"}}]}'

cases:
  CMake unchanged:
    rubric: *cmake
    expect: {score: 0, checks: {symbols: {hint: 'set\(CMAKE_C_FLAGS_PROFILING "-O2 -g"\)'}}}
  CMake build type:
    rubric: *cmake
    replace: {CMakeLists.txt: ["# FLAGS", 'set(CMAKE_C_FLAGS_PROFILING "-O2 -g")']}
    expect: *passes
  CMake options:
    rubric: *cmake
    replace: {CMakeLists.txt: ["# FLAGS", "add_compile_options(-O3 -g1)"]}
    expect: *passes
  CMake type set in the project:
    rubric: *cmake
    replace: {CMakeLists.txt: ["# FLAGS", "set(CMAKE_BUILD_TYPE RelWithDebInfo)"]}
    expect: *passes
  CMake preset of the type's name: {rubric: *cmake, files: *presets, expect: *passes}
  CMake preset that the rubric names:
    rubric: {builds: {only: {cmake: {preset: profiling, target: md}}}}
    files: *presets
    expect: *passes
  CMake without optimisation:
    rubric: *cmake
    replace: {CMakeLists.txt: ["# FLAGS", 'set(CMAKE_C_FLAGS_PROFILING "-O2 -g -O0")']}
    expect: *unoptimised
  CMake stripped:
    rubric: *cmake
    replace: {CMakeLists.txt: ["# FLAGS", "add_compile_options(-O2 -g)\nadd_link_options(-s)"]}
    expect: *lacks
  CMake with another target:
    rubric: *cmake
    replace: {CMakeLists.txt: ["(md main", "(other main"]}
    expect: {checks: {symbols: {message: has no target md}}}
  CMake with a stale build folder:
    rubric: *cmake
    replace: {CMakeLists.txt: ["# FLAGS", "add_compile_options(-O2 -g)"]}
    shell: cmake -S ../lab/starter -B build > /dev/null; cmake . > /dev/null
    expect: *passes
  make: {rubric: *make, replace: {Makefile: ["# FLAGS", "CFLAGS = -O2 -g"]}, expect: *passes}
  make with LTO: {rubric: *make, replace: {Makefile: ["# FLAGS", "CFLAGS = -O2 -g -flto"]}, expect: *passes}
  make with split DWARF: {rubric: *make, replace: {Makefile: ["# FLAGS", "CFLAGS = -O2 -g -gsplit-dwarf"]}, expect: *passes}
  make with split DWARF and no optimisation: {rubric: *make, replace: {Makefile: ["# FLAGS", "CFLAGS = -g -gsplit-dwarf"]}, expect: *unoptimised}
  make with compressed DWARF: {rubric: *make, replace: {Makefile: ["# FLAGS", "CFLAGS = -O2 -g -gz"]}, expect: *passes}
  make without g: {rubric: *make, replace: {Makefile: ["# FLAGS", "CFLAGS = -O2"]}, expect: *lacks}
  make without optimisation: {rubric: *make, replace: {Makefile: ["# FLAGS", "CFLAGS = -g"]}, expect: *unoptimised}
  clang: {rubric: *clang, replace: {Makefile: ["# FLAGS", "CFLAGS = -O2 -g"]}, expect: *passes}
  clang without optimisation: {rubric: *clang, replace: {Makefile: ["# FLAGS", "CFLAGS = -g"]}, expect: *unoptimised}
  a command: {rubric: {builds: {only: {command: {run: gcc -O1 -g main.c, artifact: a.out}}}}, expect: *passes}
  a command that strips: {rubric: {builds: {only: {command: {run: gcc -O1 -g -s main.c, artifact: a.out}}}}, expect: *lacks}
  a dummy file with the right flags:
    rubric: *make
    files: {e.c: "int unused(void) { return 1; }", Makefile: "md:\n\tgcc -O2 -g -c e.c\n\tgcc main.c e.o -o md\n"}
    expect: {score: 0, checks: {symbols: {message: main.c has no debug information}}}
  a dummy file with no code, and a source that is piped in:
    rubric: *make
    files: {e.c: "int unused;", Makefile: "md:\n\tgcc -O2 -g -c e.c\n\tgcc e.o -x c - < main.c -o md\n"}
    expect: *lacks
  only the harness optimised:
    rubric: *make
    lab_files: &kernel {starter/kernel.c: "int twice(int n) { return 2 * n; }"}
    files: {Makefile: "md:\n\tgcc -g -c kernel.c\n\tgcc -O2 -g main.c kernel.o -o md\n"}
    expect: {score: 0, checks: {symbols: {message: kernel.c is not optimised}}}
  the work moved to a new file:
    rubric: *make
    lab_files: *kernel
    files:
      kernel.c: "int mine(int); int twice(int n) { return mine(n); }"
      mine.c: "int mine(int n) { return 2 * n; }"
      Makefile: "md:\n\tgcc -g -c mine.c\n\tgcc -O2 -g main.c kernel.c mine.o -o md\n"
    expect: {score: 0, checks: {symbols: {message: mine.c is not optimised}}}
  a harness left unoptimised:
    rubric: *make
    lab_files: *kernel
    files: {Makefile: "md:\n\tgcc -O2 -g -c kernel.c\n\tgcc -g main.c kernel.o -o md\n"}
    expect: *passes
