lab_files:
  starter/main.c: |
    #include <stdio.h>
    #include <stdlib.h>
    int main(int argc, char **argv) { int n = atoi(argv[1]); /*BUG*/ printf("%d\n", n * atoi(argv[2])); }
rubric:
  builds: {it: {command: {run: gcc main.c, artifact: a.out}}}
  workloads:
    products: {build: it, for: {m: [3, 5], n: [1, 2, 40]}, args: ["{n}", "{m}"]}
    secret: {build: it, hidden: true, for: {n: [7001, 7002]}, args: "{n} 2"}
  checks:
    - {id: each, points: 8, output: {workload: [secret, products], each: true}}
    - {id: all, points: 1, output: {workload: products}}
    - {id: one, points: 1, output: {workload: "products[m=5,n=2]"}}

cases:
  every case right:
    expect: {score: 10, checks: {each: {message: all 8 workloads}}}
  some cases wrong:
    replace: {main.c: ["/*BUG*/", "if (n == 40 || n == 7001) n++;"]}
    expect:
      score: 6
      checks:
        each: {score: 5, message: '^5 of 8 cases pass; these fail: products\[m=3,n=40\], products\[m=5,n=40\] and 1 more\n', hint: a.out 40 3}
        all: {score: 0}
  a hidden case keeps its values:
    replace: {main.c: ["/*BUG*/", "if (n == 7001) return 3;"]}
    expect: {score: 9, checks: {each: {message: {never: "7001"}}}}
  a case that hangs costs only itself:
    rubric: {workloads: {secret: {limits: {seconds: 0.3}}}}
    replace: {main.c: ["/*BUG*/", "while (n == 7001);"]}
    expect: {score: 9}
  no build:
    replace: {main.c: ["/*BUG*/", "oops"]}
    expect: {score: 0, checks: {each: {status: failed, message: "main.c:3"}}}
  values in a generator and a shared checker:
    rubric:
      compare: {checker: [sh, -c, 'test "$(cat {output})" = $(({n} * 2)) && test -e {inputs}/{n}']}
      workloads: {secret: {generate: [touch, "{n}"]}}
      checks: [{id: each, points: 2, output: {workload: secret, each: true}}]
    replace: {main.c: ["/*BUG*/", "n += n == 7002;"]}
    expect: {score: 1}
