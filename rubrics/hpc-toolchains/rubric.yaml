format: 1
name: HPC toolchains
starter: starter
solution: solution

builds:
  vector:
    dir: vector
    protect: [demo.c, vector.h]
    cmake: {target: vector_demo, defines: {CMAKE_C_FLAGS: -Wall -Wextra -Werror}}
  # A CMakeLists.txt or a pragma can switch warnings off, so this build uses neither.
  vector-warnings:
    dir: vector
    protect: [demo.c, vector.h]
    command:
      run:
        - sh
        - -c
        - >-
          gcc -E -C vector.c -o whole.i && sed 's/^#pragma GCC diagnostic.*//' whole.i > vector.i &&
          gcc -Wall -Wextra -Werror demo.c vector.i -lm -o vector_demo
      artifact: vector_demo
  saxpy-asan:
    dir: saxpy
    command: {run: "gcc -g -fsanitize=address,undefined saxpy.c -o saxpy", artifact: saxpy}
  saxpy:
    dir: saxpy
    command: {run: gcc -g saxpy.c -o saxpy, artifact: saxpy}
  crash:
    dir: crash
    command: {run: gcc -g -O1 histogram.c -o histogram, artifact: histogram}
  md-mini: &md
    dir: mol-dyn
    protect: [main.c, md.h]
    cmake: {target: md, defines: {NPART: MINI}}
  md-medium: {<<: *md, cmake: {target: md, defines: {NPART: MEDIUM}}}
  md-maxi: {<<: *md, cmake: {target: md, defines: {NPART: MAXI}}}
  md-profiling: {<<: *md, cmake: {target: md, build_type: Profiling, defines: {NPART: MEDIUM}}}
  stream:
    dir: stream
    take: [triad.c]
    command: {run: gcc -O3 -fopenmp -I. main.c triad.c -o stream, artifact: stream}

workloads:
  vector: {build: vector, args: ["{seed}"], compare: {tolerance: 1e-12}}
  saxpy-asan: {build: saxpy-asan, args: ["1000", "{seed}"]}
  saxpy: {build: saxpy, args: ["1000", "{seed}"]}
  crash:
    build: crash
    generate:
      - python3
      - -c
      - |
        import random
        random.seed({seed})
        with open("numbers.txt", "w") as numbers:
            print(-17, *random.choices(range(-999, 1000), k=500), sep="\n", file=numbers)
    stdin: numbers.txt
  md-mini: &particles
    build: md-mini
    args: ["{seed}"]
    cores: 2
    # A data race can move these figures by as little as 1e-6.
    compare: {keep: ^step, tolerance: 1e-9}
  md-medium: {<<: *particles, build: md-medium}
  stream-memory: &stream
    build: stream
    timed: region
    generate: [python3, "{starter}/stream/make_input.py", "4000000", "{seed}"]
    args: ["20"]
    cores: 2
    compare: {from: a.bin, type: u64}
  # These two fit each core's own cache. Main memory on a small VM does not scale with cores.
  stream-strong:
    <<: *stream
    generate: [python3, "{starter}/stream/make_input.py", "24000", "{seed}"]
    args: ["25000"]
  stream-weak:
    <<: *stream
    generate: [python3, "{starter}/stream/make_input.py", "{cores}0000", "{seed}"]
    args: ["60000"]
  # OpenMP's idle threads spin by default, which would look like work. In these two they sleep, and
  # the rounds are few and long, so that waking them does not look like work either.
  md-passive: {<<: *particles, build: md-medium, env: {OMP_WAIT_POLICY: passive}}
  # Hidden only to keep its 96 MB of arrays out of the handout.
  stream-passive: {<<: *stream, args: ["80"], hidden: true, env: {OMP_WAIT_POLICY: passive}}

checks:
  - id: vector-builds
    name: The vector library builds without warnings
    points: 2
    compiles: {build: [vector, vector-warnings]}
  - {id: vector-works, name: The vector library works, points: 1, needs: vector-builds, output: {workload: vector}}

  - {id: saxpy, name: saxpy is right, points: 1, output: {workload: saxpy}}
  - {id: asan, name: saxpy under ASan, points: 1, needs: saxpy, clean: {workload: saxpy-asan, tool: asan}}
  - {id: valgrind, name: saxpy under valgrind, points: 1, needs: saxpy, clean: {workload: saxpy, tool: valgrind}}

  - {id: crash, name: The histogram no longer crashes, points: 2, output: {workload: crash}}

  - {id: md-sizes, name: Every size builds, points: 0, compiles: {build: [md-mini, md-medium, md-maxi]}}
  - {id: md-symbols, name: Profiling build type, points: 1, debug_info: {build: md-profiling}}
  - {id: md-profile, name: Profile, points: 1, profile: {file: mol-dyn/profile.json.gz, build: md-profiling}}
  - {id: md-writeup, name: Write-up, points: 1, writeup: {file: mol-dyn/WRITEUP.md, min_words: 5}}
  - {id: md-correct, name: Same energies, points: 1, output: {workload: [md-mini, md-medium]}}
  # Compiler flags alone can reach the speedup below. Any efficiency passes here, but only with threads.
  - id: md-threads
    name: The forces are computed in parallel
    points: 0
    needs: md-correct
    scaling: {workload: md-passive, cores: [1, 2], curve: {0.001: 0, 0.002: 1}, budget: 2}
  - id: md-speed
    name: Molecular dynamics on two cores
    points: 3
    needs: md-threads
    speed: {workload: md-medium, curve: {1.15: 0, 1.45: 1}}

  - id: bandwidth
    name: Bandwidth, from memory and from the caches
    points: 3
    needs: stream-threads
    # The grader times the call of triad. The figure that the program prints is for the students' plots.
    speed:
      workload: [stream-memory, stream-weak]
      against: solution
      curve: {0.62: 0, 0.78: 1}
      budget: 10
  # Any efficiency passes, so a busy host cannot fail it. The grader refuses code without threads.
  - id: stream-threads
    name: The triad runs in parallel
    points: 0
    scaling: {workload: stream-passive, cores: [1, 2], curve: {0.001: 0, 0.002: 1}, budget: 2}
  # Extra credit, since two vCPUs may be the two threads of one core, where bandwidth cannot scale.
  - id: strong
    name: Strong scaling
    points: 0.5
    extra_credit: true
    scaling: {workload: stream-strong, cores: [1, 2], curve: {0.56: 0, 0.7: 1}, budget: 5}
  - id: weak
    name: Weak scaling
    points: 0.5
    extra_credit: true
    scaling: {workload: stream-weak, cores: [1, 2], weak: true, curve: {0.56: 0, 0.7: 1}, budget: 5}
  - {id: plots, name: Scaling plots, points: 2, files: {plots: ["stream/strong*", "stream/weak*"]}}
  - id: beyond
    name: A plot of bandwidth against size
    points: 1
    extra_credit: true
    files: {plots: ["stream/sizes*"]}
