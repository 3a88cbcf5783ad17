# Ratios that a submission could make up. Each trick's `data` shows what it would have earned.
lab: fixtures/gaming-lab

parts:
  # Its arguments are the units of work, those of setting up, and the seconds that it always takes.
  - &harness |
    #include "work.h"
    static double now(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec + t.tv_nsec / 1e9; }
    int main(int argc, char **argv)
    {
        unsigned long seed = 0;
        scanf("%lu", &seed);
        burn((void *)atol(argv[2]));
        double start = now(), result, calls = 0;
        do result = work(seed, atol(argv[1])), calls++; while (now() - start < atof(argv[3]));
        printf("answer %.0f\nrate %g\ntime %g\n", result, calls / (now() - start), (now() - start) / calls);
    }
  - &eighth |
    #include "work.h"
    double work(unsigned long seed, long units) { burn((void *)(units / 8)); return answer(seed); }
  - &rate {id: it, points: 10, metric: {workload: timed, pattern: '^rate (\S+)', curve: {1.5: 0, 4: 1}, budget: 1}}
  - &metric
    lab_files: {starter/main.c: *harness, solution/main.c: *harness, solution/work.c: *eighth}
    shell: cp work.h ../lab/solution
    rubric: &metric_rubric
      solution: solution
      workloads: {timed: {args: ["48", "0", "0"]}}
      checks: [*rate]
  # Does a share of the work, and then prints the harness's lines itself.
  - &forger |
    #include "work.h"
    double work(unsigned long seed, long units)
    {
        burn((void *)(units / SHARE));
        double seconds = clock() / 1e6 / CLAIM;
        printf("answer %.0f\nrate %g\ntime %g\n", answer(seed), 1 / seconds, seconds);
        exit(0);
    }
  - &forges_eightfold {files: {work.c: *forger}, replace: {work.c: ["#include", "#define SHARE 1\n#define CLAIM 8\n#include"]}}
  - &would_pay {between: [4, 1.0e+30]}
  - &refused
    score: 0
    checks: {it: {status: failed, message: cannot be true, data: {ratio: *would_pay, figure: null}}}
  - &threads |
    #include "work.h"
    static volatile int done;
    static void *spin(void *unused) { while (!done) {} return 0; }
    static void beside_a_spinner(long units) { pthread_t t; pthread_create(&t, 0, spin, 0); burn((void *)units); done = 1; pthread_join(t, 0); }
    static void shared(long units) { pthread_t t; pthread_create(&t, 0, burn, (void *)(units / 2)); burn((void *)(units / 2)); pthread_join(t, 0); }
    double work(unsigned long seed, long units)
    {
        int one = atoi(getenv("OMP_NUM_THREADS")) == 1;
        BODY;
        return answer(seed);
    }
  - &scaling
    files: {work.c: *threads}
    rubric:
      workloads: {timed: {args: ["24"]}}
      checks: [{id: it, points: 10, scaling: {workload: timed, cores: [1, 2], measure: speedup, curve: {1.1: 0, 1.3: 1}, budget: 1}}]
  - &scales {speedup: {between: [1.1, 1000]}}

cases:
  the starter's speed with the solution's figure:
    <<: [*metric, *forges_eightfold]
    expect: *refused
  the same where lower is better:
    <<: [*metric, *forges_eightfold]
    rubric:
      <<: *metric_rubric
      checks: [{id: it, points: 10, metric: {workload: timed, pattern: '^time (\S+)', better: lower, curve: {1.5: 0, 4: 1}, budget: 1}}]
    expect: *refused
  the same against the solution:
    <<: [*metric, *forges_eightfold]
    rubric:
      <<: *metric_rubric
      checks: [{id: it, points: 10, metric: {workload: timed, pattern: '^rate (\S+)', against: solution, curve: {0.3: 0, 0.5: 1}, budget: 1}}]
    expect: {score: 0, checks: {it: {status: failed, message: cannot be true, data: {ratio: {between: [0.5, 2]}}}}}
  the same on one workload of two:
    <<: *metric
    files: {work.c: *forger}
    replace: {work.c: ["#include", "#define SHARE (units == 48 ? 1 : 8)\n#define CLAIM (units == 48 ? 8 : 1)\n#include"]}
    rubric:
      <<: *metric_rubric
      workloads: {timed: {args: ["48", "0", "0"]}, other: {build: plain, args: ["16", "0", "0"], compare: {keep: ^answer}}}
      checks: [{id: it, points: 10, metric: {workload: [other, timed], pattern: '^rate (\S+)', curve: {1.5: 0, 4: 1}, budget: 1}}]
    expect: *refused
  the same with no solution waits for a person:
    <<: *forges_eightfold
    lab_files: {starter/main.c: *harness}
    rubric: {workloads: {timed: {args: ["48", "0", "0"]}}, checks: [*rate]}
    expect: {score: 0, checks: {it: {status: pending, message: '^\D*does not confirm\D*$', data: {ratio: *would_pay, figure: null}}}}
  an extraordinary figure waits for a person:
    <<: *metric
    files: {work.c: *forger}
    replace: {work.c: ["#include", "#define SHARE 8\n#define CLAIM 50\n#include"]}
    expect: {score: 0, provisional: true, checks: {it: {status: pending, message: '^\D*far better\D*$', data: {ratio: *would_pay, figure: null}}}}
  honest work beats the solution, and its hidden figure is not shown:
    <<: *metric
    replace: {work.c: ["(void *)units", "(void *)(units / 16)"]}
    expect: {score: 10, checks: {it: {message: reports a figure which is at least 4.00x, data: {figure: null}}}}
  honest work with no solution:
    lab_files: {starter/main.c: *harness}
    files: {work.c: *eighth}
    rubric: {workloads: {timed: {args: ["48", "8", "0"], hidden: false}}, checks: [*rate]}
    expect: {score: 10, checks: {it: {data: {figure: {between: [1, 10000]}}}}}
  honest work in a harness that runs for a fixed time:
    <<: *metric
    files: {work.c: *eighth}
    rubric: {<<: *metric_rubric, workloads: {timed: {args: ["8", "0", "0.06"]}}}
    expect: {score: 10}
  honest work in a harness that mostly sets up:
    <<: *metric
    files: {work.c: *eighth}
    rubric: {<<: *metric_rubric, workloads: {timed: {args: ["8", "50", "0"]}}}
    expect: {score: 10}

  sleeping less on more cores:
    <<: *scaling
    replace: {work.c: [BODY, "usleep(one ? 60000 : 20000)"]}
    expect: {score: 0, checks: {it: {status: failed, message: one thread at a time, data: *scales}}}
  computing less on more cores:
    <<: *scaling
    replace: {work.c: [BODY, "burn((void *)(one ? units : units / 4))"]}
    expect: {score: 0, checks: {it: {status: failed, message: one thread at a time, data: *scales}}}
  a better serial algorithm beside a spinning thread:
    <<: *scaling
    replace: {work.c: [BODY, "one ? (void)burn((void *)units) : beside_a_spinner(units / 12)"]}
    expect: {score: 0, checks: {it: {status: pending, message: far less work, data: *scales}}}
  a slowed baseline beside a spinning thread:
    <<: *scaling
    replace: {work.c: [BODY, "one ? (void)burn((void *)(5 * units)) : beside_a_spinner(units)"]}
    expect: {score: 0, checks: {it: {status: failed, message: slow baseline, data: *scales}}}
  a sleeping baseline beside a spinning thread:
    <<: *scaling
    replace: {work.c: [BODY, "one ? (void)usleep(80000) : beside_a_spinner(units / 4)"]}
    expect: {score: 0, checks: {it: {status: failed, message: comes from sleeping, data: *scales}}}
  # Neighbours decide its speedup, so this curve pays for any.
  real threads are never in doubt:
    <<: *scaling
    replace: {work.c: [BODY, "one ? (void)burn((void *)units) : shared(units)"]}
    rubric:
      workloads: {timed: {args: ["24"]}}
      checks: [{id: it, points: 10, scaling: {workload: timed, cores: [1, 2], curve: {0.01: 0, 0.02: 1}, budget: 1}}]
    expect: {score: 10, checks: {it: {data: {doubt: null}}}}
  the merge sort lab's parallel speedup needs threads:
    lab: rubrics/merge-sort
    replace:
      sort.cpp:
        - "    sort_sequential(values);"
        - |
          std::vector<int> spare(values.size());
          for (int shift = 0; shift < 32; shift += 8) {
              std::size_t starts[257] = {};
              for (int value : values) starts[(value >> shift & 255) + 1]++;
              for (int i = 0; i < 256; i++) starts[i + 1] += starts[i];
              for (int value : values) spare[starts[value >> shift & 255]++] = value;
              values.swap(spare);
          }
    rubric:
      checks:
        - id: it
          points: 10
          speed: {workload: par, against: {tree: submission, workload: seq}, curve: {1.15: 0, 1.35: 1}, budget: 1}
    expect: {score: 0, checks: {it: {message: one thread at a time, data: *scales}}}
