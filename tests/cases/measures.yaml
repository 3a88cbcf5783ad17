# What the timed checks report. The margins are wide: precision is for the benchmarks to show.
lab: fixtures/gaming-lab

parts:
  - &instant {work.c: ["burn((void *)units);", ""]}
  - &parallel
    work.c:
      - "burn((void *)units);"
      - |
        long count = atol(getenv("OMP_NUM_THREADS")); pthread_t threads[8];
        for (int i = 0; i < count; i++) pthread_create(&threads[i], 0, burn, (void *)(units / count));
        for (int i = 0; i < count; i++) pthread_join(threads[i], 0);

cases:
  a slow reference is not waited out:
    replace: *instant
    rubric: {workloads: {timed: {args: ["600"]}}}
    expect:
      score: 10
      checks: {speed: {message: ^At least, data: {at_least: true, high: null, pairs: 7, settled: true}}}
  but it is for a leaderboard:
    replace: *instant
    rubric:
      workloads: {timed: {args: ["200"]}}
      checks: [{id: speed, points: 10, speed: {workload: timed, curve: {1.5: 0, 4: 1}, leaderboard: true}}]
    expect: {checks: {speed: {data: {at_least: null, leaderboard: {between: [20, 100000]}}}}}
  a starter may exceed the submission's time limit:
    replace: *instant
    shell: cp -r . ../lab/solution
    rubric:
      solution: solution
      workloads: {timed: {args: ["200"], limits: {seconds: 90ms}}}
    expect: {score: 10}
  a budget that ends first leaves it unsettled:
    replace: {work.c: ["(void *)units", "(void *)(units / 2)"]}
    rubric:
      checks: [{id: speed, points: 10, speed: {workload: timed, curve: {1.1: 0, 4: 1}, budget: 10ms, precision: 0}}]
    expect: {checks: {speed: {status: partial, message: unsettled, data: {settled: false}}}}
  against the solution:
    shell: cp -r . ../lab/solution; sed -i 's/(void \*)units/(void *)(units \/ 10)/' ../lab/solution/work.c
    rubric:
      solution: solution
      checks: [{id: speed, points: 10, speed: {workload: timed, against: solution, curve: {0.5: 0, 0.9: 1}}}]
    expect: {score: 0, checks: {speed: {message: the speed of the solution}}}
  several workloads combine by a capped mean:
    replace: {work.c: ["burn((void *)units);", "if (units == 20) burn((void *)units);"]}
    rubric:
      workloads: {other: {build: plain, args: ["30"]}}
      checks: [{id: speed, points: 10, speed: {workload: [timed, other], curve: {1: 0, 4: 1}, budget: 1}}]
    expect: {score: {between: [3.5, 6.5]}, checks: {speed: {data: {pairs: {between: [16, 800]}}}}}
  long runs take turns, and one that resumes itself gains nothing:
    replace:
      work.c:
        - "burn((void *)units);"
        - |
          signal(SIGCONT, (void *)getpid);
          timer_t timer; timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT}, &timer);
          timer_settime(timer, 0, &(struct itimerspec){{0, 20000000}, {0, 20000000}}, 0);
          burn((void *)units);
    rubric:
      workloads: {timed: {args: ["900"]}}
      checks: [{id: speed, points: 10, speed: {workload: timed, curve: {1.5: 0, 4: 1}, min_pairs: 3, budget: 1}}]
    expect:
      score: 0
      checks: {speed: {data: {series: {0: {pairs: {0: {turns: null}, 1: {turns: {between: [2, 99]}}, 2: {turns: null}}}}}}}
  strong scaling:
    replace: *parallel
    rubric:
      workloads: {timed: {args: ["60"]}}
      checks: [{id: scaling, points: 1, scaling: {workload: timed, cores: [1, 2], curve: {0.55: 0, 0.6: 1}, budget: 8}}]
    expect: {checks: {scaling: {message: "2 cores: speedup", data: {series: {0: {cores: 2, factor: 0.5}}}}}}
  serial code does not scale:
    rubric:
      checks: [{id: scaling, points: 1, scaling: {workload: timed, cores: [1, 2], measure: speedup, curve: {1.5: 0, 2: 1}, budget: 1}}]
    expect: {score: 0}
  weak scaling of serial code:
    rubric:
      workloads: {timed: {args: ["{cores}0"]}}
      checks: [{id: scaling, points: 1, scaling: {workload: timed, cores: [1, 2], weak: true, curve: {0.75: 0, 1: 1}, budget: 1}}]
    expect: {score: 0, checks: {scaling: {message: Weak scaling, data: {series: {0: {factor: 1}}}}}}
  too few cores are an error:
    rubric: {workloads: {timed: {cores: 900}}}
    exit: 3
    expect: {status: error, provisional: true, checks: {speed: {status: error, message: needs 900 cores}}}
  peak memory:
    lab_files:
      starter/work.c: |
        #include "work.h"
        double work(unsigned long seed, long units)
        {
            volatile char *table = malloc(80 << 20);
            for (int i = 0; i < 80 << 20; i += 1000) table[i] = 1;
            return answer(seed);
        }
    replace: {work.c: ["80 <<", "20 <<"]}
    rubric:
      checks: [{id: memory, points: 1, memory: {workload: timed, curve: {1: 0, 3: 1}}}]
    expect: {score: 1, checks: {memory: {data: {saving: {between: [3.3, 4]}}}}}
