format: 1
name: Sliding windows
starter: starter
solution: solution

builds:
  library: {take: [src/lib.rs], cargo: {}}
  harness: {take: [src/lib.rs], cargo: {example: measure}}

workloads:
  small:
    build: harness
    timed: region
    for: {width: [1, 7, 300]}
    generate: [python3, "{starter}/make_input.py", "300", "{seed}"]
    args: ["{width}"]
    compare: {from: maxima.bin, type: u32}
  large:
    build: harness
    timed: region
    generate: [python3, "{starter}/make_input.py", "100000", "{seed}"]
    args: ["2000"]
    compare: {from: maxima.bin, type: u32}

checks:
  - {id: tests, name: The tests pass, points: 4, tests: {build: library}}
  - {id: correct, name: The maxima are right, points: 1, output: {workload: [small, large]}}
  - {id: safe, name: No unsafe code, points: 0, source: {build: library, forbid: [unsafe]}}
  - id: speed
    name: Speed of window_maxima
    points: 3
    needs: [correct, safe]
    speed: {workload: large, curve: {1.5: 0, 8: 1}, budget: 5}
  - {id: writeup, name: Write-up, points: 2, writeup: {min_words: 10}}
