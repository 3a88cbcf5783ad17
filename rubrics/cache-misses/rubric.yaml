format: 1
name: Images and the cache
starter: starter
solution: solution

builds:
  image:
    take: [image.c]
    command: {run: gcc -O2 -g main.c image.c -o image, artifact: image}

compare: {keep: ^checksum}

workloads:
  rotate-narrow: {build: image, args: [rotate, "3", "70", "{seed}"]}
  rotate-odd: {build: image, args: [rotate, "67", "45", "{seed}"]}
  rotate: {build: image, args: [rotate, "256", "256", "{seed}"]}
  accumulate-odd: {build: image, args: [accumulate, "67", "45", "{seed}"]}
  accumulate: {build: image, args: [accumulate, "512", "256", "{seed}"]}

checks:
  - {id: rotates, name: Same rotated image, points: 1, output: {workload: [rotate-narrow, rotate-odd]}}
  - {id: accumulates, name: Same totals, points: 1, output: {workload: accumulate-odd}}
  - id: rotate-misses
    name: Cache misses in rotate
    points: 8
    needs: rotates
    count:
      workload: rotate
      function: rotate
      event: l1_misses
      # Each of the two images has 4096 lines, so 8192 misses cannot be avoided.
      against: 10000
      steps: {0.25: 0.25, 0.5: 0.5, 1: 1}
  - id: accumulate-cycles
    name: Estimated cycles in accumulate
    points: 6
    needs: accumulates
    count: {workload: accumulate, function: accumulate, event: cycles, curve: {1.1: 0, 1.5: 1}}
  - {id: writeup, name: Write-up, points: 4, writeup: {min_words: 10}}
