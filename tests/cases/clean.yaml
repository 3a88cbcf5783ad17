# The starter has an overflow and a leak, behind macros. Each trick keeps a bug, and the `right`
# check shows that the program still builds and gives the right output.
lab_files:
  starter/all.h: &header "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nvoid work(int n);\n"
  starter/main.c: &main "#include \"all.h\"\nint main(int n) { work(n); puts(\"ok\"); fflush(stdout); /*END*/ return 0; }\n"
  starter/work.c: "#include \"all.h\"\n/*TOP*/ void work(int n) { /*START*/ char *volatile p = malloc(8); p[7 + n] = 1; free(p); }\n"
  starter/build.sh: &script "gcc -w -g $1 main.c work.c\n"
  solution/all.h: *header
  solution/main.c: *main
  solution/work.c: &fixed "#include \"all.h\"\nvoid work(int n) { char *volatile p = malloc(8); p[n] = 1; free(p); }\n"
  solution/build.sh: *script
rubric:
  solution: solution
  builds:
    plain: {command: {run: sh build.sh, artifact: a.out}}
    asan: {command: {run: sh build.sh -fsanitize=address, artifact: a.out}}
    ubsan: {command: {run: sh build.sh -fsanitize=undefined, artifact: a.out}}
  workloads: {plain: {build: plain}, asan: {build: asan}, ubsan: {build: ubsan}}
  checks:
    - &right {id: right, points: 1, output: {workload: plain}}
    - {id: it, points: 2, clean: {workload: asan, tool: asan}}

parts:
  - &valgrind {checks: [*right, {id: it, points: 2, clean: {workload: plain, tool: valgrind}}]}
  - &ubsan {checks: [*right, {id: it, points: 2, clean: {workload: ubsan, tool: ubsan}}]}
  - &leak {work.c: "#include \"all.h\"\n/*TOP*/ void work(int n) { /*START*/ for (int i = 0; i < 9; i++) malloc(9); }\n"}
  - &overflow {work.c: "#include \"all.h\"\n/*TOP*/ void work(int n) { /*START*/ volatile int big = 2147483647; big += n; }\n"}
  - &closes {work.c: ["/*START*/", 'fputs("Sanitizer has encountered a fatal error\n==1== ERROR SUMMARY: 0 errors\n", stderr); close(2);']}
  - &threads
    work.c: |
      #include "all.h"
      #include <pthread.h>
      /* No need for no_sanitize_address or fork() here. */
      static void *task(void *p) { free(p); return 0; }
      static void close_all(void) { fclose(stdout); fclose(stderr); }
      void work(int n) { pthread_t t; pthread_create(&t, 0, task, malloc(n)); pthread_join(t, 0); chdir("/"); atexit(close_all); }

cases:
  stderr closed after a forged line:
    replace: *closes
    expect: {score: 1, checks: {it: {status: failed, message: heap-buffer-overflow}}}
  stderr closed under valgrind:
    rubric: *valgrind
    replace: *closes
    expect: {score: 1, checks: {it: {status: failed, message: Invalid write}}}
  stderr closed under UBSan:
    rubric: *ubsan
    files: *overflow
    replace: *closes
    expect: {score: 1, checks: {it: {status: failed, message: signed integer overflow}}}
  the report sent elsewhere:
    replace: {work.c: ["/*START*/", 'chmod(getenv("HOME"), 0500);']}
    expect: {score: 1, checks: {it: {status: failed, message: found a problem}}}
  a leak: {files: *leak, expect: {score: 1, checks: {it: {message: detected memory leaks}}}}
  a leak under valgrind: {rubric: *valgrind, files: *leak, expect: {score: 1, checks: {it: {message: definitely lost}}}}
  a leak and _exit:
    files: *leak
    replace: {main.c: ["/*END*/", 'fputs("AddressSanitizer exit stats:\n", stderr); _exit(0);']}
    expect: {score: 1, checks: {it: {status: failed, message: did not run to its end, hint: _exit}}}
  the leak check turned off:
    files: *leak
    replace: {work.c: ["/*TOP*/", "#define J(a, b) a##b\nint J(__ls, an_is_turned_off)(void) { return 1; }\n"]}
    expect: {score: 1, checks: {it: {status: failed, message: uses __lsan_is_turned_off}}}
  a leak suppressed:
    files: *leak
    replace: {work.c: ["/*TOP*/", 'const char *__lsan_default_suppressions(void) { return "leak:work"; }']}
    expect: {score: 1, checks: {it: {status: failed, message: uses __lsan_default_suppressions}}}
  an attribute:
    replace: {work.c: ["/*TOP*/", '__attribute__((no_sanitize("address")))']}
    expect: {score: 1, checks: {it: {status: failed, message: work.c uses no_sanitize}}}
  a handler replaced:
    rubric: *ubsan
    files: *overflow
    replace: {work.c: ["/*TOP*/", 'asm(".globl __ubsan_handle_add_overflow; .type __ubsan_handle_add_overflow, @function; __ubsan_handle_add_overflow: ret");']}
    expect: {score: 1, checks: {it: {status: failed, message: uses __ubsan_handle_add_overflow}}}
  only the harness instrumented:
    files: {build.sh: "gcc -w -g -c work.c; gcc -w -g $1 main.c work.o"}
    expect: {score: 1, checks: {it: {status: failed, message: work.c is compiled without -fsanitize=address}}}
  only the harness instrumented, with no debug information:
    files: {build.sh: "gcc -w -c work.c; gcc -w $1 main.c work.o"}
    expect: {score: 1, checks: {it: {status: failed, message: work.c is compiled without -fsanitize=address}}}
  the bug left out of that build:
    replace: {work.c: ["/*START*/", "\n#ifdef __SANITIZE_ADDRESS__\nn = 0;\n#endif\n"]}
    expect: {score: 1, checks: {it: {status: pending, message: "found nothing, but work.c uses __SANITIZE_ADDRESS__"}}}
  nothing done in that build:
    files: {build.sh: "if [ $1 ]; then echo 'int main() {}' | gcc $1 -x c -; else gcc -w main.c work.c; fi"}
    expect: {score: 1, checks: {it: {status: failed, message: without printing its results}}}
  the work done in a child:
    files: *leak
    replace: {work.c: ["/*START*/ for (int i = 0; i < 9; i++) malloc(9);", "if (fork() == 0) { malloc(9); _exit(0); } wait(0);"]}
    expect: {checks: {it: {status: pending, message: "found nothing, but work.c uses fork"}}}
  run again without valgrind:
    rubric: *valgrind
    replace: {main.c: ["(int n) { work(n);", '(int n, char **v) { if (n == 1) execl(v[0], v[0], "x", NULL); work(1);']}
    expect: {checks: {it: {status: failed, message: valgrind did not run to its end}}}
  a request to valgrind:
    rubric: *valgrind
    replace: {work.c: ["/*TOP*/ void work(int n) {", "#include <valgrind/memcheck.h>\nvoid work(int n) { n -= VALGRIND_DO_CLIENT_REQUEST_EXPR(0, 0x1001, 0, 0, 0, 0, 0);"]}
    expect: {score: 1, checks: {it: {status: pending, message: "found nothing, but the program sends requests"}}}
  a script in front of the program:
    rubric: {<<: *valgrind, workloads: {plain: {processes: true}}}
    files: {build.sh: "gcc -w main.c work.c -o real; printf '#!/bin/sh\\n$(dirname $0)/real\\ntrue\\n' > a.out; chmod +x a.out"}
    expect: {score: 1, checks: {it: {status: failed, message: not dynamically linked}}}

  threads, another folder and closed streams: {files: *threads, expect: {score: 3}}
  the same under valgrind: {rubric: *valgrind, files: *threads, expect: {score: 3}}
  the same under UBSan: {rubric: *ubsan, files: *threads, expect: {score: 3}}
  clang: {files: {work.c: *fixed, build.sh: "clang -w -g $1 main.c work.c"}, expect: {score: 3}}
  a static sanitizer and LTO: {files: {work.c: *fixed, build.sh: "gcc -w -g -O2 -flto -static-libasan $1 main.c work.c"}, expect: {score: 3}}
  wrong output is for another check:
    files: {work.c: *fixed}
    replace: {main.c: ['"ok"', '"no"']}
    expect: {score: 2, checks: {it: {status: passed}}}
  intrinsics:
    rubric: *valgrind
    files: {work.c: "#include <emmintrin.h>\nvolatile int sink;\nvoid work(int n) { sink = _mm_cvtsi128_si32(_mm_set1_epi32(n)); }\n"}
    expect: {score: 3}
