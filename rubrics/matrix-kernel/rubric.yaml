format: 1
name: Matrix kernel
starter: starter
solution: solution

builds:
  release:
    take: [multiply.c]
    make: {artifact: matmul}

workloads:
  # No block size divides 67, so this one finds mistakes at the edges.
  odd:
    build: release
    timed: region
    calls: 2
    generate: [python3, "{starter}/make_input.py", "67", "{seed}"]
    args: ["67"]
    compare: {from: c.bin, type: f64, shape: [67, 67], tolerance: 1e-9}
  large:
    build: release
    timed: region
    generate: [python3, "{starter}/make_input.py", "256", "{seed}"]
    args: ["256"]
    compare: {from: c.bin, type: f64, shape: [256, 256], tolerance: 1e-9}

checks:
  - {id: correct, name: The product is right, points: 2, output: {workload: [odd, large]}}
  - id: speed
    name: Speed of the kernel
    points: 6
    needs: correct
    speed: {workload: large, steps: {1.5: 0.4, 2.5: 0.7, 4: 1}, budget: 5}
  - {id: writeup, name: Write-up, points: 2, writeup: {min_words: 10}}
