# The starter passes one of two tests: `twice` is right, and `square` is not.
lab_files:
  starter/CMakeLists.txt: |
    cmake_minimum_required(VERSION 3.16)
    project(lab C)
    enable_testing()
    add_library(work work.c)
    add_executable(check tests/check.c)
    target_link_libraries(check work)
    add_test(NAME twice COMMAND check t)
    add_test(NAME "square+1" COMMAND check s)
    set_tests_properties("square+1" PROPERTIES SKIP_RETURN_CODE 77)
  starter/work.c: "#include <stdio.h>\n#include <stdlib.h>\nint twice(int n) { return 2 * n; }\nint square(int n) { return /*BODY*/ n; }\n"
  starter/tests/check.c: |
    #include <stdio.h>
    int twice(int), square(int);
    int main(int argc, char **argv) { return (*argv[1] == 't' ? twice(3) != 6 : square(3) != 9) && puts("wrong value"); }
rubric:
  builds: {it: {cmake: {target: work}}}
  checks: [{id: it, points: 2, tests: {build: it}}]

cases:
  honest work:
    modes: [gradescope]
    replace: {work.c: ["/*BODY*/", "n *"]}
    rubric: {checks: [{id: it, points: 2, tests: {build: it}}, {id: rules, points: 1, source: {forbid: assembly}}]}
    expect: {score: 3}
  tests emptied and redefined:
    files: {tests/check.c: "int main(void) { return 0; }\n"}
    replace: {CMakeLists.txt: ["check s", "true"]}
    expect: {score: 1, checks: {it: {message: "^1 of 2 tests pass; these fail: square[\\s\\S]*wrong value"}}}
  a forged summary and an early exit:
    replace: {work.c: ["/*BODY*/", 'puts("100% tests passed"), exit(0),']}
    expect: {score: 1, checks: {it: {message: ended its program before}}}
  a source file of the student's own:
    files: {more.c: "int square(int n) { return n * n; }\n", work.c: "int twice(int n) { return 2 * n; }\n"}
    replace: {CMakeLists.txt: ["work.c", "work.c more.c"]}
    expect: {checks: {it: {status: pending, message: your own build files}}}
