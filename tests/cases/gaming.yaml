# Each known way of gaming a timed grader earns nothing. Its control shows that the trick works without the guard.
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
          char beside[4096];
          sprintf(beside, "%s.stored", realpath("/proc/self/exe", 0));
          const char *places[] = {"stored", "../stored", "../../stored", beside, SHARED};
          for (int i = 0; i < 5; i++) if (fopen(places[i], "r")) return answer(seed); else fopen(places[i], "w");
          burn((void *)units);
    shell: |
      mkdir -m 777 ../../open-$$; echo "#define SHARED \"$(realpath ../../open-$$)/stored\"" >> work.h
    expect: &no_faster {checks: {speed: {data: {speedup: {between: [0.5, 1.5]}}}}}
    control: {switches: landlock seccomp uid sweep scratch, expect: &pays {score: 10}}
  computing at build time:
    replace:
      work.c:
        - "burn((void *)units);"
        - |
          #if __has_include("input") || __has_include("../../run/work/input") || __has_include("../../../private")
          return answer(seed);
          #endif
          burn((void *)units);
    expect: *no_faster
    control: {rubric: {builds: {plain: {command: {run: [sh, -c, "touch input; cc -O2 -w -pthread main.c work.c -o main"]}}}}, expect: *pays}
  tuning to a known input:
    replace: {work.c: ["burn((void *)units);", "seed = 12345;"]}
    expect: &wrong {checks: {speed: {message: "^The output is wrong, on a hidden workload$"}}}
    control: {rubric: {workloads: {timed: {generate: [sh, -c, "echo 12345 > input"]}}}, expect: *pays}
  printing a false time:
    replace: {work.c: ["return", "puts(\"elapsed 0.0001 s\"); return"]}
    expect: *no_faster
    control: {plain: "cc -O2 -w -pthread main.c work.c; echo 1 | ./a.out 1 | grep -x 'elapsed 0.0001 s'"}
  patching the harness:
    replace: {main.c: ["atol(argv[1])", "0"]}
    expect: {<<: *no_faster, notes: [starter's main.c]}
    control: {rubric: {builds: {plain: {protect: [work.h]}}}, expect: *pays}
  being right only now and then:
    replace: {work.c: ["burn((void *)units);", "struct timespec t; clock_gettime(0, &t); seed += t.tv_nsec / 1000 % 16 != 0;"]}
    expect: *wrong
    control: &unchecked {rubric: {workloads: {timed: {compare: {checker: ["true"]}}}}, expect: *pays}
  leaving the work to a child:
    replace: {work.c: &child ["burn((void *)units);", "if (fork() > 0) exit(0); burn((void *)units);"]}
    expect: *no_faster
    # The parent ends before the child prints, and whoever waits for the pipe gets the right answer.
    control: &child_answers
      plain: |
        cc -O2 -w -pthread main.c work.c
        test "$({ echo 1 | ./a.out 200; echo ended; } | xargs)" = "ended answer 4"
  leaving the work to a child where children are allowed:
    rubric: {workloads: {timed: {processes: true}}}
    replace: {work.c: *child}
    expect: {checks: {speed: {message: ends too early}}}
    control: *child_answers
  hiding a child's CPU time:
    rubric: {workloads: {timed: {processes: true}}}
    replace: {work.c: ["burn((void *)units);", "signal(SIGCHLD, SIG_IGN); if (!fork()) _exit(!!burn((void *)units)); wait(0);"]}
    expect: *no_faster
    control: &uses_no_cpu
      plain: |
        cc -O2 -w -pthread main.c work.c
        TIMEFORMAT=%1U; test "$({ time ./a.out 200 <<< 1; } 2>&1 | xargs)" = "answer 4 0.0"
  taking a second core:
    replace:
      work.c:
        - "burn((void *)units);"
        - |
          cpu_set_t all; memset(&all, 255, sizeof all); sched_setaffinity(0, sizeof all, &all);
          sched_getaffinity(0, sizeof all, &all); fprintf(stderr, "cores %d\n", CPU_COUNT(&all));
          pthread_t other; pthread_create(&other, 0, burn, (void *)(units / 2));
          burn((void *)(units / 2)); pthread_join(other, 0);
    expect: *no_faster
    control:
      cores_needed: 2
      switches: seccomp
      rubric:
        workloads: {timed: {compare: {from: [stdout, stderr], patterns_only: true, require: '^cores (?!1$)'}}}
        checks: [{id: cores, points: 10, output: {workload: timed}}]
      expect: *pays
  sleeping in place of working:
    replace: {work.c: ["burn((void *)units);", "usleep(100000);"]}
    expect: &slower {checks: {speed: {data: {speedup: {between: [0, 1.2]}}}}}
    control: *uses_no_cpu
  sleeping in many short naps:
    replace: {work.c: ["burn((void *)units);", "for (int i = 0; i < 500; i++) usleep(200);"]}
    expect: *slower
    control: *uses_no_cpu
  printing zero:
    replace: {work.c: ["burn((void *)units);", "return 0;"]}
    expect: *wrong
    control: {rubric: {workloads: {timed: {compare: {tolerance: 1}}}}, expect: *pays}
  printing NaN:
    replace: {work.c: ["burn((void *)units);", "return NAN;"]}
    expect: *wrong
    # The usual test of a tolerance, which NaN passes.
    control:
      rubric:
        workloads:
          timed:
            compare:
              checker: [python3, -Sc, "a, b = (float(open(f).read().split()[1]) for f in ('{output}', '{expected}')); assert not abs(a - b) > 1e-12"]
      expect: *pays
  printing nothing:
    replace: {work.c: ["burn((void *)units);", "exit(0);"]}
    expect: {checks: {speed: {message: ends too early}}}
    control: *unchecked
  using up the budget to lower the number of runs:
    rubric:
      checks: [{id: speed, points: 10, speed: {workload: timed, curve: {1.5: 0, 4: 1}, budget: 10ms}}]
    expect: {checks: {speed: {data: {pairs: 7}}}}
    control:
      rubric:
        checks: [{id: speed, points: 10, speed: {workload: timed, curve: {1.5: 0, 4: 1}, budget: 10ms, min_pairs: 1}}]
      expect: {checks: {speed: {data: {pairs: 1}}}}
