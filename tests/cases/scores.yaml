# Targets, steps, and figures as harnesses print them. Most programs here print a fixed figure, so no score depends on timing.
lab: fixtures/gaming-lab

parts:
  - &harness |
    #include "work.h"
    extern const char *report;
    int main(void) { puts("answer 1"); fputs(report, stdout); FILE *f = fopen("figures.txt", "w"); fputs(report, f); }
  - &metric {workload: timed, pattern: '^took (\S+)', better: lower, time_boxed: true, min_pairs: 1, budget: 1ms, steps: {1: 0.2, 2: 0.5, 4: 1}}
  - &prints
    lab_files: &printing {starter/main.c: *harness, starter/work.c: 'const char *report = "took 900 µs\n";'}
    rubric: &open {workloads: {timed: {hidden: false}}, checks: [{id: it, points: 10, metric: *metric}]}
  - &machine {cpu: .}
  - &sizes
    target: *machine
    workloads:
      small: &size {build: plain, args: ["1"], compare: {keep: ^answer}}
      medium: {<<: *size, args: ["2"]}
      large: {<<: *size, args: ["3"], limits: {seconds: 0.4}}
    checks: [{id: it, points: 9, largest: {workload: [small, medium, large], within: 0.3s}}]
  - &benchmark
    lab_files:
      starter/bench.cc: |
        #include <benchmark/benchmark.h>
        extern "C" void work(long steps);
        static void run(benchmark::State &state) { for (auto _ : state) work(state.range(0)); }
        BENCHMARK(run)->Arg(100000)->Arg(400000);
        BENCHMARK_MAIN();
      starter/work.c: "void work(long steps) { for (volatile long i = 0; i < steps; i++) {} }"
    replace: {work.c: ["< steps", "< steps / 50"]}
    rubric: &benchmark_rubric
      builds: {plain: {command: {run: [sh, -c, "cc -c work.c && c++ bench.cc work.o -lbenchmark -o main"]}, protect: [bench.cc]}}
      workloads: {timed: {args: [--benchmark_min_time=0.01], hidden: false, compare: {keep: "^run/100000 ", patterns_only: true, require: run/}}}
      checks: [{id: it, points: 10, metric: {workload: timed, harness: google-benchmark, curve: {2: 0, 5: 1}, min_pairs: 3, budget: 1ms}}]

cases:
  a larger unit does not let a slower program win:
    <<: *prints
    replace: {work.c: ["900 µs", "1.8 ms"]}
    expect: {score: 0, checks: {it: {status: failed, message: 'reports 0.0018 s, which is 0.50x', hint: next step is at 1x}}}
  thousands are read, and the highest step reached counts:
    <<: *prints
    replace: {work.c: ["900 µs", "278,530 ns"]}
    expect: {score: 5, checks: {it: {data: {ratio: {between: [3.23, 3.24]}}}}}
  an ambiguous separator gets a message:
    <<: *prints
    replace: {work.c: ["900 µs", "1,5 µs"]}
    expect: {score: 0, checks: {it: {status: failed, message: 'separators in 1,5 could mean'}}}
  a dropped unit earns nothing:
    <<: *prints
    replace: {work.c: ["900 µs", "0.0000001"]}
    expect: {score: 0, checks: {it: {status: failed, message: other benchmarks or units}}}
  rows of a file against a fixed target, linear in the cost:
    lab_files: {starter/main.c: *harness, starter/work.c: 'const char *report = "took 900\ntook 900\n";'}
    replace: {work.c: ['900\ntook 900', '225\ntook 900']}
    rubric:
      checks:
        - id: it
          points: 10
          metric: {workload: timed, pattern: '^took (\S+)', better: lower, time_boxed: true, from: figures.txt, rows: 2,
                   against: 300, curve: {0.5: 0, 1: 1}, linear: cost}
    expect: {score: 5, checks: {it: {message: the target of 300}}}
  a pattern that matches twice for the starter is the staff's error:
    <<: *prints
    lab_files: {starter/main.c: *harness, starter/work.c: 'const char *report = "took 9\ntook 9\n";'}
    exit: 3
    expect: {checks: {it: {status: error, message: More than one line}}}
  a target without the figure's unit is the staff's error:
    <<: *prints
    rubric: {checks: [{id: it, points: 10, metric: {<<: *metric, against: 300}}]}
    exit: 3
    expect: {checks: {it: {status: error, message: give the target one too}}}
  a fixed time and a fixed size run no reference:
    lab_files: {starter/work.c: "does not compile"}
    files: {work.c: "double work(unsigned long seed, long units) { return 1; }"}
    rubric:
      target: *machine
      workloads: {timed: {expect: {stdout: answer 1}}}
      checks:
        - {id: time, points: 10, speed: {workload: timed, against: 20s, steps: {1: 0.5, 1000000: 1}}}
        - {id: size, points: 2, memory: {workload: timed, against: 1G, steps: {1: 1}}}
    expect: {score: 7, checks: {time: {message: faster than the target of 20s}}}
  the largest size done in time:
    replace: {work.c: ["burn((void *)units)", "if (units == 3) sleep(5)"]}
    rubric: *sizes
    expect: {score: 6, checks: {it: {message: 2 of 3 sizes .* the largest is medium, hint: 'The next, large'}}}
  the cases of one workload as sizes:
    replace: {work.c: ["burn((void *)units)", "if (units == 3) sleep(5)"]}
    rubric:
      <<: *sizes
      workloads: {size: {<<: *size, for: {n: [1, 2, 3]}, args: ["{n}"], limits: {seconds: 0.4}}}
      checks: [{id: it, points: 9, largest: {workload: size, within: 0.3s}}]
    expect: {score: 6, checks: {it: {message: 'the largest is size\[n=2\]'}}}
  a size that is done wrongly earns nothing:
    replace: {work.c: ["return answer(seed)", "return answer(seed) + (units == 2)"]}
    rubric: *sizes
    expect: {score: 0, checks: {it: {status: failed}}}
  outside a batch, a bonus waits and the score is final:
    <<: *prints
    rubric:
      checks:
        - {id: it, points: 10, metric: *metric}
        - {id: bonus, points: 2, extra_credit: true, class_best: {check: it, steps: {0.9: 1}}}
    expect: {score: 2, provisional: null, checks: {bonus: {status: pending, message: whole class}}}
  an honest gain under Google Benchmark, with no solution:
    <<: *benchmark
    expect: {score: 10, checks: {it: {data: {doubt: null}}}}
  one repeated benchmark from its JSON file:
    <<: *benchmark
    rubric:
      <<: *benchmark_rubric
      workloads:
        timed:
          args: [--benchmark_min_time=0.01, --benchmark_repetitions=3, --benchmark_out=out.json]
          hidden: false
          compare: {patterns_only: true, require: run/}
      checks:
        - id: it
          points: 10
          metric: {workload: timed, harness: google-benchmark, from: out.json, benchmark: run/400000, steps: {5: 1}, min_pairs: 3, budget: 1ms}
    expect: {score: 10}
