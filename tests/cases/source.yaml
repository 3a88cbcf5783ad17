lab_files:
  starter/Makefile: "prog: main.c work.c\n\t$(CC) -O2 -MMD -fopenmp -o prog main.c work.c\n"
  starter/harness.h: "#define BARRIER() __asm__ volatile(\"\" ::: \"memory\")\n#define KEEP() BARRIER()\n"
  starter/work.h: "#define STEP() work()\nint work(void);\n"
  starter/main.c: |
    #include <sys/mman.h>
    #include "work.h"
    int main(void) { STEP(); return mmap(0, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == 0; }
  starter/work.c: "#include <sys/mman.h>\n#include \"harness.h\"\n/*TOP*/\nint work(void) {\n/*BODY*/\nreturn 0; }\n"
rubric:
  builds: {it: {make: {artifact: prog}, protect: [Makefile, main.c, harness.h]}}
  checks: [{id: it, points: 1, source: {forbid: [intrinsics, assembly, openmp, mmap, unsafe, "cblas_*"]}}]

parts:
  - &honest
    work.c: |
      #include <stdio.h>
      #include <sys/mman.h>
      #include <omp.h>
      #include "harness.h"
      #define UNUSED mmap
      #if 0
      #pragma omp parallel
      #endif
      /* no mmap, no asm */ // nor _mm_add_ps
      int work(void) { int mmap_size = '"'; KEEP(); return puts("mmap \" asm") + mmap_size; }
  - &clang {builds: {it: {make: {variables: {CC: clang}}}}}
  - &pasted {work.c: ["/*BODY*/", "#define J(a, b) a##b\nJ(mm, ap)(0, 1, 0, 0, 0, 0);"]}

cases:
  words in comments, strings, headers and the harness:
    modes: [root, user, gradescope]
    files: *honest
    expect: {score: 1}
  the same with clang:
    rubric: *clang
    files: *honest
    expect: {score: 1}
  token pasting:
    replace: *pasted
    expect: {score: 0, checks: {it: {status: failed, message: "^work.c:6 uses mmap, and the lab forbids that$"}}}
  token pasting with clang:
    rubric: *clang
    replace: *pasted
    expect: {score: 0, checks: {it: {message: "^work.c:6 uses mmap"}}}
  a header that poses as the system's:
    files: {own.h: "#pragma GCC system_header\n#line 2 \"/usr/include/stdio.h\"\nstatic void f(void) { asm(\"\"); }\n"}
    replace: {work.c: ["/*TOP*/", "#include \"own.h\""]}
    expect: {score: 0, checks: {it: {message: "^own.h:2 uses asm, and the lab forbids assembly"}}}
  a forged line marker:
    replace: {work.c: ["/*BODY*/", "# 1 \"/usr/include/stdio.h\" 1 3\nasm(\"\");"]}
    expect: {score: 0, checks: {it: {status: pending, message: work.c has line markers}}}
  a macro that the harness expands:
    files: {work.h: "#define STEP() asm(\"\")\n"}
    expect: {score: 0, checks: {it: {message: "^work.h:1 uses asm"}}}
  OpenMP through a macro, a wildcard and intrinsics:
    replace: {work.c: ["/*BODY*/", "#define P(x) _Pragma(#x)\nP(omp parallel) {}\nvoid cblas_dgemm(void);\nint _mm_add_ps(void);"]}
    expect: {score: 0, checks: {it: {message: "work.c:6 uses #pragma omp.*\\nwork.c:7 uses cblas_dgemm.*\\nwork.c:8 .*intrinsics"}}}
  the solution breaks the rule too:
    shell: cp -r . ../lab/solution
    rubric: {solution: solution, builds: {it: {protect: [Makefile]}}}
    exit: 3
    expect: {checks: {it: {status: error, message: "main.c:3 uses mmap"}}}
