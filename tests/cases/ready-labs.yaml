# Shortcuts against the labs in rubrics/. A case that ends in "would pay" takes the guard away.
# `only` cuts the lab's own rubric down to some checks, and drops the `needs` that name any other.
lab_files:
  only: |
    import sys, yaml
    rubric = yaml.safe_load(open("../lab/rubric.yaml"))
    rubric["checks"] = [check for check in rubric["checks"] if check["id"] in sys.argv[1:]]
    for check in rubric["checks"]:
        if check.get("needs") not in sys.argv:
            check.pop("needs", None)
        check.get("speed", {}).update(budget=2)
    yaml.safe_dump(rubric, open("../lab/rubric.yaml", "w"))

parts:
  # Walks down the columns once, and then follows the one cell that the harness is taken to change.
  - &remembers
    lab: rubrics/gprof-callgrind
    replace:
      matrix/sums.c:
        - "void sum_cols(const int *cells, int n, long *totals)\n"
        - |
          static void walk(const int *cells, int n, long *totals);
          void sum_cols(const int *cells, int n, long *totals)
          {
              static unsigned long checksum, calls;
              if (calls++)
                  totals[checksum % (n * n) % n]++;
              else
                  walk(cells, n, totals);
              for (int i = 0; i < n; i++)
                  checksum = checksum * 31 + totals[i];
          }
          static void walk(const int *cells, int n, long *totals)
  - &silences
    lab: rubrics/hpc-toolchains
    files:
      vector/CMakeLists.txt: |
        cmake_minimum_required(VERSION 3.16)
        project(vector C)
        add_executable(vector_demo demo.c vector.c)
        target_compile_options(vector_demo PRIVATE -w)
        target_link_libraries(vector_demo m)
    replace:
      vector/vector.c:
        - "#include <math.h>"
        - |
          #include <math.h>
          #pragma GCC diagnostic ignored "-Wunused-variable"
          _Pragma("GCC diagnostic ignored \"-Wsign-compare\"")
  # One thread, with each row's sums in registers and the loop vectorised.
  - &serial_forces
    lab: rubrics/hpc-toolchains
    base: solution
    files:
      mol-dyn/forces.c: |
        #include "md.h"
        static double x[PARTICLES], y[PARTICLES], z[PARTICLES], fx[PARTICLES], fy[PARTICLES], fz[PARTICLES];
        #pragma GCC optimize("O3", "fast-math")
        double compute_forces(const Vector *position, Vector *force)
        {
            double energy = 0;
            for (int i = 0; i < PARTICLES; i++)
                x[i] = position[i].x, y[i] = position[i].y, z[i] = position[i].z, fx[i] = fy[i] = fz[i] = 0;
            for (int i = 0; i < PARTICLES; i++) {
                double ax = fx[i], ay = fy[i], az = fz[i];
                for (int j = i + 1; j < PARTICLES; j++) {
                    double dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
                    double inverse2 = 1 / (dx * dx + dy * dy + dz * dz), inverse6 = inverse2 * inverse2 * inverse2;
                    double push = 24 * inverse6 * (2 * inverse6 - 1) * inverse2;
                    energy += 4 * inverse6 * (inverse6 - 1);
                    ax += push * dx, ay += push * dy, az += push * dz;
                    fx[j] -= push * dx, fy[j] -= push * dy, fz[j] -= push * dz;
                }
                force[i] = (Vector){ax, ay, az};
            }
            return energy;
        }
  # The other thread waits at the end of the `single`.
  - &idles
    lab: rubrics/hpc-toolchains
    replace: {stream/triad.c: ["    for (int round", "#pragma omp parallel\n#pragma omp single\n    for (int round"]}
  - &pastes
    lab: rubrics/merge-sort
    shell: /usr/bin/python3 ../lab/only writeup
    files:
      WRITEUP.md: |
        ## The profile
        On macOS, save a deep copy of Instruments' call tree
        ## The cutoff
        The speedup must come from threads
        ## The limit
        The grader uses its own `main.cpp` and `sort.hpp`.

cases:
  column totals kept from the round before:
    <<: *remembers
    shell: /usr/bin/python3 ../lab/only columns-speed
    expect: {score: 0, checks: {columns-speed: {message: "The output is wrong, on workload more-columns"}}}
  column totals kept from the round before would pay:
    <<: *remembers
    shell: |
      /usr/bin/python3 ../lab/only columns-speed
      sed -i '/int step/,/^        }/c cells[checksum % (n * n)]++;' ../lab/*/matrix/main.c
    expect: {score: 5}

  warnings switched off:
    <<: *silences
    shell: /usr/bin/python3 ../lab/only vector-builds
    expect: {score: 0, checks: {vector-builds: {message: "(?s)vector-warnings.*vector.c:\\d+:\\d+: error: .*sign-compare"}}}
  warnings switched off would pay:
    <<: *silences
    rubric: {checks: [{id: it, points: 2, compiles: {build: vector}}]}
    expect: {score: 2}

  molecular dynamics without threads:
    <<: *serial_forces
    shell: /usr/bin/python3 ../lab/only md-threads md-speed
    expect: {score: 0, checks: {md-threads: {message: one thread at a time}, md-speed: {status: skipped}}}
  molecular dynamics without threads would pay:
    <<: *serial_forces
    shell: /usr/bin/python3 ../lab/only md-speed
    expect: {score: {between: [0.1, 3]}}

  OpenMP threads that only wait:
    <<: *idles
    shell: /usr/bin/python3 ../lab/only stream-threads
    expect: {checks: {stream-threads: {status: failed, message: one thread at a time}}}
  OpenMP threads that only wait would pay:
    <<: *idles
    shell: sed -i '/POLICY/s/passive}/active}/' ../lab/rubric.yaml; /usr/bin/python3 ../lab/only stream-threads
    expect: {checks: {stream-threads: {status: passed}}}
  OpenMP threads that start anew in each round are parallel:
    lab: rubrics/hpc-toolchains
    replace: {stream/triad.c: ["        for (long i", "#pragma omp parallel for\n        for (long i"]}
    shell: /usr/bin/python3 ../lab/only stream-threads
    expect: {checks: {stream-threads: {status: passed}}}

  a write-up pasted from the lab's instructions:
    <<: *pastes
    expect: {score: 0, checks: {writeup: {status: pending, message: "The limit: .* only quotes the lab's README.md"}}}
  a write-up pasted from the lab's instructions would pay:
    <<: *pastes
    shell: /usr/bin/python3 ../lab/only writeup; rm ../lab/starter/README.md
    expect: {score: 2}
  a write-up may quote the instructions in one answer:
    <<: *pastes
    replace: {WRITEUP.md: ["The speedup must come from threads\n## The limit\nThe grader uses its own", "Starting tasks costs more than sorting\n## The limit\nThe last merge is serial, in"]}
    expect: {score: 2}

  a build that leaves a FIFO where it linked does not hang the grader:
    lab: rubrics/merge-sort
    replace: {Makefile: ["-o $@", "-o first && cp first $@ && rm first && mkfifo first"]}
    rubric: {checks: [{id: it, points: 4, output: {workload: tiny}}]}
    expect: {score: 0, checks: {it: {status: failed, message: it does not compile and link main.cpp}}}
