# Try this rubric with `perfgrade verify`. `man 5 perfgrade-rubric` describes every key.
format: 1
name: @NAME@
starter: starter
@SOLUTION@

builds:
@NOTE@
  release:
    @RELEASE@
    dir: @DIR@
    # protect: [src/main.c]    # the starter's copy of these replaces the student's
@IF PROFILING@
  profiling:                   # making this optimised, with debug information, is the student's job
    @PROFILING@
    dir: @DIR@
@END@

@IF PROGRAM@
workloads:
  main:
    build: release
@IF INTERPRETER@
    under: python3
@END@
    args: []                   # "{seed}" is a number that only the file `secret` can predict
    # generate: [python3, "{rubric}/make_input.py", "{seed}"]    # writes files that runs will find
    # stdin: input.txt
    # compare: {keep: "^result", tolerance: 1e-9}                # leave out lines that give times
    limits: {seconds: 30, memory: 2G}

@END@
checks:
@IF PROFILING@
  - {id: symbols, name: Profiling build, points: 2, debug_info: {build: profiling}}
  - {id: profile, name: Profile, points: 2, profile: {file: profile.json.gz, build: profiling}}
@END@
@IF WRITEUP@
  - {id: writeup, name: Write-up, points: 2, writeup: {file: @WRITEUP@, min_words: 5}}
@END@
@IF LIBRARY@
  # A library cannot be run. Add a program that calls it, and a workload for that program.
  - {id: compiles, name: It builds, points: 2, compiles: {build: release}}
@END@
@IF PROGRAM@
  - {id: correct, name: Same results, points: 2, output: {workload: main}}
  - id: speed
    name: Speedup
    points: 4
    needs: [correct]
    # Nothing below 1.2x, and all from 3x. With a solution, `perfgrade verify` suggests a curve.
    speed: {workload: main, against: starter, curve: {1.2: 0, 3: 1}}
@END@
