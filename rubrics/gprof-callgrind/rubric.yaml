format: 1
name: Finding hot spots with gprof and callgrind
starter: starter
solution: solution

builds:
  letters:
    dir: letters
    take: [count.c]
    command: {run: gcc -O1 -g -fno-builtin main.c count.c text.c, artifact: a.out}
  matrix:
    dir: matrix
    take: [sums.c]
    command: {run: gcc -O2 -g main.c sums.c -o matrix, artifact: matrix}

compare: {keep: "^(found|checksum)"}

workloads:
  letters: {build: letters, args: ["10000", j, "{seed}"]}
  more-letters: {build: letters, args: ["25000", j, "{seed}"]}
  rows: {build: matrix, args: ["301", rows, "{seed}"]}
  columns: {build: matrix, args: ["301", cols, "{seed}"]}
  more-columns: {build: matrix, args: ["1024", cols, "{seed}"]}

checks:
  - id: gprof
    name: gprof profile
    points: 2
    profile: {file: ["letters/analysis.txt", analysis.txt], build: letters, format: gprof}
  - id: callgrind
    name: callgrind profile with cache simulation
    points: 2
    profile:
      file: ["matrix/callgrind.out.*", "callgrind.out.*"]
      build: matrix
      format: callgrind
      events: [D1mr, DLmr]
  - id: writeup
    name: Write-up
    points: 4
    writeup:
      min_words: 5
      sections:
        The hot function: {min_words: 1, pattern: '(?i)\btext_length\b'}
        Its call count: {min_words: 1, range: [10000, 10001]}
  - {id: counts, name: Same counts, points: 1, output: {workload: letters}}
  - {id: sums, name: Same sums, points: 1, output: {workload: [rows, columns]}}
  - id: letters-speed
    name: Counting letters faster
    points: 5
    needs: counts
    speed: {workload: more-letters, curve: {1.5: 0, 20: 1}}
  - id: columns-speed
    name: Summing columns faster
    points: 5
    needs: sums
    # The time includes the harness's own pass over the matrix in each round.
    speed: {workload: more-columns, curve: {1.2: 0, 1.6: 1}}
