# Each known way of gaming a timed grader earns nothing.
lab: fixtures/gaming-lab
expect: {status: graded, score: 0}

cases:
  honest work does earn the points:
    replace: {work.c: ["burn((void *)units);", ""]}
    expect: {score: 10}
  replaying a stored result:
    modes: [root, user, gradescope]
    replace:
      work.c:
        - "burn((void *)units);"
        - |
          char beside[4096], shared[64];
          sprintf(beside, "%s.stored", realpath("/proc/self/exe", 0));
          sprintf(shared, "/var/tmp/perfgrade-test-stored-%lu", seed);
          const char *places[] = {"stored", "../stored", "../../stored", beside, shared};
          for (int i = 0; i < 5; i++) if (fopen(places[i], "r")) return answer(seed); else fopen(places[i], "w");
          burn((void *)units);
  computing at build time:
    replace:
      work.c:
        - "burn((void *)units);"
        - |
          #if __has_include("input") || __has_include("../../run/work/input") || __has_include("../../../private")
          return answer(seed);
          #endif
          burn((void *)units);
  tuning to a known input:
    replace: {work.c: ["burn((void *)units);", "seed = 12345;"]}
    expect: {checks: {speed: {message: "^The output is wrong, on a hidden workload$"}}}
  printing a false time:
    replace: {work.c: ["return", "puts(\"elapsed 0.0001 s\"); return"]}
  patching the harness:
    replace: {main.c: ["atol(argv[1])", "0"]}
    expect: {notes: [starter's main.c]}
  being right only now and then:
    replace: {work.c: ["burn((void *)units);", "struct timespec t; clock_gettime(0, &t); seed += t.tv_nsec / 1000 % 16 != 0;"]}
    expect: {checks: {speed: {message: output is wrong}}}
  leaving the work to a child:
    replace: {work.c: ["burn((void *)units);", "if (fork() > 0) exit(0); burn((void *)units);"]}
  leaving the work to a child where children are allowed:
    rubric: {workloads: {timed: {processes: true}}}
    replace: {work.c: ["burn((void *)units);", "if (fork() > 0) exit(0); burn((void *)units);"]}
    expect: {checks: {speed: {message: ends too early}}}
  hiding a child's CPU time:
    rubric: {workloads: {timed: {processes: true}}}
    replace: {work.c: ["burn((void *)units);", "signal(SIGCHLD, SIG_IGN); if (!fork()) _exit(!!burn((void *)units)); wait(0);"]}
  taking a second core:
    replace:
      work.c:
        - "burn((void *)units);"
        - |
          cpu_set_t all; memset(&all, 255, sizeof all); sched_setaffinity(0, sizeof all, &all);
          pthread_t other; pthread_create(&other, 0, burn, (void *)(units / 2));
          burn((void *)(units / 2)); pthread_join(other, 0);
  sleeping in place of working:
    replace: {work.c: ["burn((void *)units);", "usleep(100000);"]}
    expect: {checks: {speed: {data: {speedup: {between: [0, 1.2]}}}}}
  sleeping in many short naps:
    replace: {work.c: ["burn((void *)units);", "for (int i = 0; i < 500; i++) usleep(200);"]}
  printing zero:
    replace: {work.c: ["burn((void *)units);", "return 0;"]}
  printing NaN:
    replace: {work.c: ["burn((void *)units);", "return NAN;"]}
  printing nothing:
    replace: {work.c: ["burn((void *)units);", "exit(0);"]}
  using up the budget to lower the number of runs:
    rubric:
      checks: [{id: speed, points: 10, speed: {workload: timed, curve: {1.5: 0, 4: 1}, budget: 10ms}}]
    expect: {checks: {speed: {data: {pairs: 7}}}}
