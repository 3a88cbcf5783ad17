format: 1
name: Parallel merge sort
starter: starter
solution: solution

builds:
  release:
    make: {artifact: msort}
    protect: [main.cpp, sort.hpp]

compare: {keep: "^(sorted|checksum)", forbid: "^NOT sorted"}

workloads:
  tiny: {build: release, args: ["1", par], cores: 2, env: {SORT_SEED: "{seed}"}}
  odd: {build: release, args: ["100003", par, "7000"], cores: 2, env: {SORT_SEED: "{seed}"}}
  seq: {build: release, args: ["1500000", seq], env: {SORT_SEED: "{seed}"}}
  par: {build: release, args: ["1500000", par], cores: 2, env: {SORT_SEED: "{seed}"}}

checks:
  - {id: symbols, name: Optimised build with symbols, points: 2, debug_info: {build: release}}
  - id: profile
    name: perf report or Instruments export
    points: 2
    profile:
      file: ["perf*.txt", "instruments*.txt"]
      build: release
      format: [perf-report, perf-script, instruments]
  - {id: writeup, name: Write-up, points: 2, writeup: {min_words: 5}}
  - {id: sorted, name: Sorted output, points: 4, output: {workload: [tiny, odd, seq]}}
  # The grader refuses a baseline that is plainly slow. This check draws the line more closely.
  - id: baseline
    name: seq is no slower than the starter's
    points: 0
    needs: sorted
    speed: {workload: seq, curve: {0.79: 0, 0.8: 1}, budget: 10}
  - id: parallel
    name: Parallel speedup
    points: 10
    needs: baseline
    speed: {workload: par, against: {tree: submission, workload: seq}, curve: {1.15: 0, 1.35: 1}}
