format: 1
name: Profiling and memory layout
starter: starter
solution: solution

builds:
  release:
    cargo: {profile: release, bin: sluggy}
  profiling:
    cargo: {profile: profiling, bin: sluggy}

# Students may print what they like beside these lines.
compare: {keep: "^(nearest|spread)", tolerance: 1e-9}

workloads:
  small:
    build: release
    generate:
      run: [python3, "{starter}/data/generate_points.py", --seed, "{seed}", --count, "2003"]
      dir: data
    args: [--probes, "50"]
    limits: {seconds: 5, memory: 512M}
  large:
    build: release
    generate:
      run: [python3, "{starter}/data/generate_points.py", --seed, "{seed}", --count, "60001"]
      dir: data
    limits: {seconds: 20, memory: 512M}

checks:
  - {id: symbols, name: Profiling build, points: 2, debug_info: {build: profiling}}
  - id: profile
    name: Profile
    points: 2
    profile: {file: profile.json.gz, build: profiling, min_samples: 10}
  - {id: writeup, name: Write-up, points: 2, writeup: {file: WRITEUP.md, min_words: 5}}
  - {id: correct, name: Same results, points: 2, output: {workload: small}}
  - id: speed
    name: Speedup
    points: 4
    needs: [correct]
    speed: {workload: large, against: starter, curve: {1.2: 0, 4: 1}}
