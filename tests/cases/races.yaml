# The harness is built with the student's work.c, which each case replaces.
lab_files:
  starter/main.c: "#include <stdio.h>\nlong work(void);\nint main(void) { printf(\"%d\\n\", work() > 0); }\n"
  starter/work.c: "long work(void) { return 1; }\n"
  starter/build.sh: "$CC -w -g -O1 -fsanitize=thread main.c work.c $MORE\n"
rubric:
  builds: {it: {command: {run: sh build.sh, artifact: a.out}, env: {CC: gcc, MORE: -fopenmp}}}
  workloads: {it: {build: it}}
  checks: [{id: it, points: 1, clean: {workload: it, tool: tsan}}]

parts:
  - &clang {builds: {it: {env: {CC: clang}}}}
  - &cpp {builds: {it: {env: {CC: g++, MORE: -pthread}}}}
  - &openmp
    work.c: |
      #include <omp.h>
      #include <stdlib.h>
      #include <string.h>
      static int fib(int n) {
        int a, b;
        if (n < 2) return n;
        #pragma omp task shared(a)
        a = fib(n - 1);
        #pragma omp task shared(b)
        b = fib(n - 2);
        #pragma omp taskwait
        return a + b;
      }
      long work(void) {
        int *a = malloc(4000), f, x, y;
        long sum = 0, t = 0, u = 0;
        double d = 0;
        omp_lock_t lock;
        omp_init_lock(&lock);
        for (int round = 0; round < 3; round++) {
          memset(a, 0, 4000);
          #pragma omp parallel for reduction(+ : sum, d) schedule(dynamic, 7)
          for (int i = 0; i < 1000; i++) { a[i] = i; sum += i; d += i; }
          #pragma omp parallel
          {
            #pragma omp for
            for (int i = 0; i < 1000; i++) {
              #pragma omp critical
              t += a[999 - i];
              omp_set_lock(&lock); u++; omp_unset_lock(&lock);
              #pragma omp atomic
              d += 1;
              /*RACE*/
            }
            #pragma omp single
            f = fib(8);
            #pragma omp sections
            {
              x = f;
              #pragma omp section
              y = f;
            }
            #pragma omp single
            {
              #pragma omp task depend(out : x)
              x += y;
              #pragma omp task depend(in : x)
              y = x;
            }
            #pragma omp for ordered
            for (int i = 0; i < 20; i++) {
              #pragma omp ordered
              t += i;
            }
          }
        }
        return sum + t + u + y;
      }
  - &race {work.c: ["/*RACE*/", "sum++;"]}
  - &pthreads
    work.c: |
      #include <pthread.h>
      #include <unistd.h>
      long count;
      /*TOP*/ static void *add(void *unused) { /*START*/ count++; return 0; }
      long work(void) {
        pthread_t t[2];
        for (int i = 0; i < 2; i++) { pthread_create(t + i, 0, add, 0); usleep(20000); }
        for (int i = 0; i < 2; i++) pthread_join(t[i], 0);
        return count;
      }

cases:
  correct OpenMP:
    modes: [root, user, gradescope]
    files: *openmp
    expect: {score: 1}
  a race in OpenMP:
    modes: [root, user, gradescope]
    files: *openmp
    replace: *race
    expect: {score: 0, checks: {it: {status: failed, message: "data race[\\s\\S]*work.c:33"}}}
  correct OpenMP with clang:
    modes: [user, gradescope]
    rubric: *clang
    files: *openmp
    expect: {score: 1}
  a race in OpenMP with clang:
    rubric: *clang
    files: *openmp
    replace: *race
    expect: {score: 0, checks: {it: {message: "data race[\\s\\S]*work.c:33"}}}
  correct std thread, one of them detached:
    rubric: *cpp
    files:
      work.c: |
        #include <mutex>
        #include <thread>
        long work() {
          long n = 0; std::mutex m;
          auto add = [&] { std::lock_guard<std::mutex> hold(m); n++; };
          std::thread a(add), b(add); std::thread([] {}).detach(); a.join(); b.join();
          return n;
        }
    expect: {score: 1}
  a race in pthreads with stderr closed:
    files: *pthreads
    replace: {work.c: ["/*START*/", "close(2);"]}
    expect: {score: 0, checks: {it: {message: "data race[\\s\\S]*work.c:4"}}}
  switched off for a function:
    files: *pthreads
    replace: {work.c: ["/*TOP*/", "__attribute__((no_sanitize_thread))"]}
    expect: {score: 0, checks: {it: {status: failed, message: uses no_sanitize_thread}}}
  suppressed:
    files: *pthreads
    replace: {work.c: ["/*TOP*/", "#define J(a, b) a##b\nconst char *J(__ts, an_default_suppressions)(void) { return \"race:add\"; }"]}
    expect: {score: 0, checks: {it: {status: failed, message: uses __tsan_default_suppressions}}}
  the work is compiled without it:
    files: {<<: *pthreads, build.sh: "gcc -g -c work.c && gcc -g -fsanitize=thread main.c work.o\n"}
    expect: {score: 0, checks: {it: {status: failed, message: work.c is compiled without -fsanitize=thread}}}
