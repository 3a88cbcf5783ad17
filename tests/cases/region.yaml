# `timed: region`. A control times the whole program, so perfgrade.h uses plain files and nothing guards them.
lab_files:
  starter/main.c: |
    #include <perfgrade.h>
    void before(const unsigned *in, unsigned *out), work(const unsigned *in, unsigned *out), after(const unsigned *in, unsigned *out);
    int main(void) {
        const unsigned *in = (const unsigned *)perfgrade_input("in.bin", NULL);
        unsigned *out = (unsigned *)perfgrade_output("out.bin", 6 * sizeof *out);
        do {
            before(in, out);
            perfgrade_start();
            work(in, out);
            perfgrade_stop();
            after(in, out);
        } while (perfgrade_again());
        return 0;
    }
  starter/work.c: |
    #include <perfgrade.h>
    #include <fcntl.h>
    #include <glob.h>
    #include <pthread.h>
    #include <time.h>
    #include <unistd.h>
    #define SOLVE for (int i = 0; i < 6; i++) out[i] = in[i] / 2 + 1;
    #define STEP(name) void name(const unsigned *in, unsigned *out)
    /* As perfgrade_stop writes it where nothing is guarded. */
    #define SAVE { FILE *file = fopen("out.bin", "w"); fwrite(out, 4, 6, file); fclose(file); }
    #include "steps.h"
  starter/steps.h: "STEP(before) {} STEP(work) { SOLVE } STEP(after) {}"
  starter/Makefile: "main: main.c work.c\n\tcc -O1 -pthread main.c work.c -o main\n"
rubric:
  builds: {it: {make: {artifact: main}, protect: [main.c]}}
  workloads:
    it:
      build: it
      timed: region
      generate: [sh, -c, "echo {seed} | md5sum | head -c 24 > in.bin"]
      compare: {from: out.bin, type: u32, shape: [2, 3]}
  checks: [{id: it, points: 1, output: {workload: it}}]

parts:
  - &pays {control: {rubric: {workloads: {it: {timed: program}}}, expect: {score: 1}}}
  - &wrong {expect: {score: 0, checks: {it: {status: failed, message: "6 of 6 elements are wrong"}}}}
  - &everywhere {modes: [root, user, gradescope]}

cases:
  several calls, with the harness linked again:
    <<: *everywhere
    rubric: {workloads: {it: {calls: 3}}}
    expect: {score: 1}
  C++ under strict warnings:
    rubric: {builds: {it: {make: {artifact: main}}}}
    files: {Makefile: "main: main.c work.c\n\tc++ -std=c++11 -Wall -pedantic -Werror -xc++ main.c work.c -o main\n"}
    expect: {score: 1}
  Rust, in the grader and outside it:
    <<: *pays
    lab_files:
      starter/Cargo.toml: "[package]\nname = \"lab\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
      starter/src/main.rs: |
        mod perfgrade;
        fn main() {
            let input = perfgrade::input::<u32>("in.bin");
            let mut output = perfgrade::output::<u32>("out.bin", input.len());
            loop {
                perfgrade::start();
                assert!(input[5] != 0);
                output.copy_from_slice(&input);
                perfgrade::stop();
                if !perfgrade::again() { break; }
            }
        }
    rubric:
      builds: {rust: {cargo: {bin: lab}}}
      workloads: {it: {build: rust, compare: {type: u32}}}
    expect: {score: 1}

  # The starter sleeps 60 ms in the region, and the submission 6 ms there and 60 ms around it.
  only the region is timed:
    lab_files: {starter/steps.h: "STEP(before) {} STEP(work) { usleep(60000); SOLVE } STEP(after) {}"}
    files: {steps.h: "STEP(before) { usleep(30000); } STEP(work) { usleep(6000); SOLVE } STEP(after) { usleep(30000); }"}
    rubric:
      workloads: {it: {calls: 2}}
      checks: [{id: it, points: 1, speed: {workload: it, steps: {2: 1}, budget: 1}}]
    expect: {score: 1, checks: {it: {data: {series: {0: {pairs: {1: {turns: 2}}}}}}}}
    control: {rubric: {workloads: {it: {timed: program, calls: 1}}}, expect: {score: 0}}

  only the region is counted:
    files: {steps.h: "STEP(before) { for (volatile int i = 0; i < 99999; i++); } STEP(work) { for (volatile int i = 0; i < 999; i++); SOLVE } STEP(after) { before(in, out); }"}
    rubric: &counted
      workloads: {it: {calls: 2}}
      checks: [{id: it, points: 1, count: {workload: it, event: instructions, against: 20000, steps: {1: 1}}}]
    expect: {score: 1, checks: {it: {message: instructions in the region, data: {count: {between: [8000, 20000]}}}}}
  showing the simulator a stop that does not happen:
    files:
      steps.h: |
        #include <sys/syscall.h>
        #define FEIGN syscall(SYS_tgkill, getpid(), -1, SIGSTOP);
        STEP(before) {} STEP(work) { FEIGN SOLVE FEIGN } STEP(after) {}
    rubric: *counted
    expect: {score: 0, checks: {it: {status: failed, message: stopped itself other than through perfgrade.h}}}

  working before the start:
    <<: [*pays, *wrong, *everywhere]
    files: {steps.h: "STEP(before) { SOLVE } STEP(work) {} STEP(after) {}"}
  looking for the input before the start:
    <<: [*pays, *wrong, *everywhere]
    files:
      steps.h: |
        STEP(before) {
            unsigned found[6] = {0};
            glob_t paths;
            glob("{in.bin,../*/in.bin,../../../private/*/in.bin}", GLOB_BRACE, NULL, &paths);
            for (size_t i = 0; i < paths.gl_pathc; i++) read(open(paths.gl_pathv[i], O_RDONLY), found, 24);
            for (int fd = 0; fd < 128 && !found[5]; fd++) pread(fd, found, 24, 65536);
            in = found;
            SOLVE
        }
        STEP(work) {} STEP(after) {}
  working after the stop:
    <<: [*pays, *wrong]
    files: {steps.h: "STEP(before) {} STEP(work) {} STEP(after) { SOLVE SAVE }"}
  leaving a thread running:
    <<: [*pays, *wrong, *everywhere]
    files:
      steps.h: |
        static const unsigned *in; static unsigned *out; static pthread_t thread; static volatile int has_stopped;
        static void *late(void *unused) { for (int i = 0; i < 5000 && !has_stopped; i++) usleep(1000); SOLVE SAVE return unused; }
        void work(const unsigned *a, unsigned *b) { in = a, out = b; pthread_create(&thread, NULL, late, NULL); }
        STEP(before) {} STEP(after) { has_stopped = 1; pthread_join(thread, NULL); }
  stopping the clock early:
    <<: *pays
    files: {steps.h: "STEP(before) {} STEP(work) { perfgrade_stop(); SOLVE } STEP(after) {}"}
    expect: {score: 0, checks: {it: {status: failed, message: called perfgrade_stop without perfgrade_start}}}
  starting the clock again:
    <<: *pays
    files: {steps.h: "STEP(before) {} STEP(work) { SOLVE perfgrade_stop(); perfgrade_start(); } STEP(after) {}"}
    expect: {score: 0, checks: {it: {status: failed, message: called perfgrade_start once too often}}}
  never starting the clock:
    <<: *pays
    files: {steps.h: "STEP(before) { SOLVE SAVE exit(0); } STEP(work) {} STEP(after) {}"}
    expect: {score: 0, checks: {it: {status: failed, message: never called perfgrade_start}}}
  resuming itself while the clock stands:
    <<: *pays
    files:
      steps.h: |
        STEP(before) {
            timer_t timer;
            timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT}, &timer);
            signal(SIGCONT, (void (*)(int))getpid);
            timer_settime(timer, 0, &(struct itimerspec){{0, 50000}, {0, 50000}}, NULL);
        }
        STEP(work) { SOLVE } STEP(after) {}
    rubric: {workloads: {it: {limits: {seconds: 2}}}}
    expect: {score: 0, checks: {it: {status: failed}}}
  remembering the answer from the call before:
    files: {steps.h: "STEP(before) {} STEP(work) { static int calls; if (!calls++) SOLVE } STEP(after) {}"}
    rubric: {workloads: {it: {calls: 2}}}
    expect: {score: 0, checks: {it: {status: failed, message: "of 12 elements are wrong.*\n *call 2, row 0"}}}
    control: {rubric: {workloads: {it: {calls: 1}}}, expect: {score: 1}}
  asking for the next call's input:
    files: {steps.h: 'STEP(before) { perfgrade_input(".calls/1/in.bin", NULL); } STEP(work) { SOLVE } STEP(after) {}'}
    rubric: {workloads: {it: {calls: 2}}}
    expect: {score: 0, checks: {it: {status: failed, message: an input that the lab does not have}}}
  forging a request:
    files: {steps.h: "STEP(before) {} STEP(work) { SOLVE memset(perfgrade_shared.request, 255, 4096); raise(SIGSTOP); } STEP(after) {}"}
    expect: {score: 0, checks: {it: {status: failed, message: a request that perfgrade.h does not allow}}}
  shortening the shared memory:
    files: {steps.h: "STEP(before) {} STEP(work) { SOLVE ftruncate(perfgrade_shared.descriptor, 4096); } STEP(after) {}"}
    expect: {score: 0, checks: {it: {status: failed, message: a request that perfgrade.h does not allow}}}
  an output of any size:
    files: {steps.h: 'STEP(before) { perfgrade_output("more", 2 << 20); } STEP(work) { SOLVE } STEP(after) {}'}
    rubric: {workloads: {it: {limits: {disk: 1M}}}}
    expect: {score: 0, checks: {it: {status: failed, message: disk limit}}}

  inputs that repeat are the staff's mistake:
    rubric: {workloads: {it: {calls: 2, generate: [sh, -c, "seq 20 > in.bin"]}}}
    exit: 3
    expect: {checks: {it: {status: error, message: in.bin is the same in two calls}}}
  a shape that does not fit is the staff's mistake:
    rubric: {workloads: {it: {compare: {shape: [2, 2]}}}}
    exit: 3
    expect: {checks: {it: {status: error, message: "has 6 elements, but `shape` calls for 4"}}}
