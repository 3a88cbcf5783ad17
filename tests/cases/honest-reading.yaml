# Honest but unusual ways to hand in a profile, a write-up or a repository. Each earns all its points.
modes: [root, user, gradescope]
lab_files:
  starter/main.c: |
    long sum_rows(long n) { long sum = 0; while (n--) sum += n; return sum; }
    int main(void) { return sum_rows(9) != 36; }
  starter/WRITEUP.md: "# Lab\n\n## Hottest\n\nWhich function?\n\n## Calls\n\nHow often is it called?\n"
files:
  WRITEUP.md: "# Lab\n\n## Hottest\n\nIt is sum_rows.\n\n## Calls\n\nIt runs 4096 times.\n"
rubric:
  builds: {plain: {command: {run: cc main.c -o rows, artifact: rows}}}
  checks: [{id: it, points: 2, writeup: {sections: {Hottest: {pattern: sum_rows}, Calls: {range: [4096, 4096]}}}}]
expect: {score: 2}

parts:
  - &profile {checks: [{id: it, points: 2, profile: {file: perf.txt, build: plain, hot: [sum_rows], top: 1}}]}
  - &head [--revision, HEAD]
  - &commit git init -q; git add -A; git -c user.name=S -c user.email=s@example.org commit -qm work

cases:
  perf report from a laptop that started the run on an efficiency core:
    rubric: *profile
    files:
      perf.txt: |
        # Samples: 7  of event 'cpu_atom/cycles/u'
        # Event count (approx.): 1000000
        #
        # Overhead  Command  Shared Object  Symbol
           100.00%  rows     rows           [.] main

        # Samples: 2K of event 'cpu_core/cycles/u'
        # Event count (approx.): 99000000
        #
        # Overhead  Command  Shared Object  Symbol
           100.00%  rows     rows           [.] sum_rows

        # Samples: 2K of event 'cpu_core/cache-misses/u'
        # Event count (approx.): 990000000
           100.00%  rows     rows           [.] main
    expect: {checks: {it: {data: {samples: 2007, functions: {0: {name: sum_rows, self: {between: [0.9899, 0.9901]}}}}}}}
  perf script from the same laptop:
    rubric: *profile
    shell: |
      printf 'rows 7 1.000001: 900 cpu_atom/cycles/P: \n\t1139 main+0x9 (/home/s/rows)\n\n' > perf.txt
      printf 'rows 7 2.0000%s: 90000 cpu_core/cycles/P: \n\t1159 sum_rows+0x9 (/home/s/rows)\n\t1139 main+0x9 (/home/s/rows)\n\n' {10..39} >> perf.txt
    expect: {checks: {it: {data: {samples: 31}}}}
  perf reports from before and after in one file, saved on Windows:
    rubric: *profile
    shell: |
      for hottest in sum_rows main; do
        printf "# Samples: 1K of event 'cycles'\r\n# Event count (approx.): 9000\r\n 99.00%%  a.out  a.out  [.] $hottest\r\n"
      done > perf.txt
  a perf report cut down with head, whose other functions are libc's:
    rubric: *profile
    files: {perf.txt: "# Samples: 900 of event 'cpu-clock'\n# Event count (approx.): 9\n 60.00%  rows  rows  [.] sum_rows.constprop.0\n 9.00%  rows  libc.so.6  [.] _int_malloc\n"}

  an answer after 30 KB of pasted output:
    shell: |
      (printf '## Hottest\n```\n'; seq -f '  0.00  0.21  0.00  %g  0.00  35.05  some_function' 600; printf '```\nsum_rows\n## Calls\n4096 calls\n') > WRITEUP.md
  an answer between two pasted logs of 300 KB:
    shell: |
      log() { echo '```'; seq -f 'step %g of the run took a long time' 10000 18000; echo '```'; }
      (printf '## Hottest\nsum_rows\n## Calls\n'; log; echo 'So it is called 4,096 times.'; log) > WRITEUP.md
  an answer after output that was pasted with no fence:
    shell: (printf '## Hottest\nsum_rows\n## Calls\n'; seq -f 'step %g of the run is done' 10000 19000; echo 'That makes 4096.') > WRITEUP.md
  an answer beside a program's output that repeats itself:
    shell: (printf '## Hottest\nsum_rows\n## Calls\n```\n'; printf 'row done\n%.0s' {1..200}; printf '```\n4096 in all\n') > WRITEUP.md
  answers of one word:
    files: {WRITEUP.md: "## Hottest\n`sum_rows`\n## Calls\n**4096**\n"}
  each question quoted before its answer:
    files: {WRITEUP.md: "## Hottest\n> Which function?\n\nsum_rows\n## Calls\n> How often is it called?\n\n4096\n"}
  a table of equal counts:
    files: {WRITEUP.md: "## Hottest\nsum_rows\n## Calls\n| run | calls |\n|---|---|\n| 1 | 4096 |\n| 2 | 4096 |\n| 3 | 4096 |\n| 4 | 4096 |\n"}

  a repository with SHA-256:
    shell: git init -q --object-format=sha256; git add -A; git -c user.name=S -c user.email=s@example.org commit -qm work; rm WRITEUP.md
    options: *head
  a clone with reftable:
    reftable: true
    shell: git init -q --ref-format=reftable; git add -A; git -c user.name=S -c user.email=s@example.org commit -qm work; rm WRITEUP.md
    options: *head
  a shared clone of a shared clone:
    shell: *commit
    pack: git clone -q --shared . ../middle; git clone -q --shared ../middle $OUT; rm $OUT/WRITEUP.md
    options: *head
  a worktree on another branch than its repository:
    shell: *commit
    pack: git worktree add -q $OUT; git rm -q WRITEUP.md; git -c user.name=S -c user.email=s@example.org commit -qm other
    options: *head
  a partial clone that never fetched the committed build folder:
    files: {build/rows.log: stale}
    shell: *commit
    pack: git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none file://$PWD $OUT
    options: *head
  a repository with dot files and export rules:
    files: {.gitattributes: "*.md export-ignore\n", .gitconfig: "[broken\n", "notes/résumé 1.txt": "x"}
    shell: *commit
    options: *head
