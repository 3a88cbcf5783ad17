format: 1
name: Recursion under gprof and gcov
starter: starter
solution: solution

builds:
  O0: {protect: [main.c, routes.h], command: {run: gcc -O0 main.c routes.c -o routes, artifact: routes}}
  O1: {protect: [main.c, routes.h], command: {run: gcc -O1 main.c routes.c -o routes, artifact: routes}}
  O2: {protect: [main.c, routes.h], command: {run: gcc -O2 main.c routes.c -o routes, artifact: routes}}
  O3: {protect: [main.c, routes.h], command: {run: gcc -O3 main.c routes.c -o routes, artifact: routes}}

workloads:
  maps:
    build: O2
    generate: [python3, "{starter}/make_maps.py", "{seed}", "40", "1", "9"]
    stdin: maps.txt
  at-O0: &timed
    build: O0
    generate: [python3, "{starter}/make_maps.py", "{seed}", "6", "13", "13"]
    stdin: maps.txt
  at-O1: {<<: *timed, build: O1}
  at-O2: {<<: *timed, build: O2}
  at-O3: {<<: *timed, build: O3}
  secret-maps: {<<: *timed, build: O2, hidden: true}

checks:
  - {id: gprof, name: gprof profile, points: 2, profile: {file: "gprof*.txt", build: O0, format: gprof}}
  - id: gcov
    name: gcov line counts
    points: 2
    profile: {file: "routes.c*.gcov", build: O0, format: gcov}
  - id: writeup
    name: Write-up
    points: 3
    writeup:
      min_words: 5
      sections:
        The hottest function: {min_words: 1, hottest: {file: "gprof*.txt"}}
        Optimisation levels: {pattern: '\d'}
  - {id: behaviour, name: Same behaviour, points: 3, output: {workload: [maps, secret-maps]}}
  - id: speed
    name: Faster at every level
    points: 8
    needs: behaviour
    speed: {workload: [at-O0, at-O1, at-O2, at-O3], curve: {1.5: 0, 6: 1}}
  - id: reasoning
    name: Reasoning
    points: 2
    manual: {instructions: "does the write-up explain why no level removes the repeated work?"}
