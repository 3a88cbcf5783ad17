# Output rules and the smaller checks. The program is a script, so that each case can say what it does.
lab_files:
  starter/main: "#!/bin/sh\necho 'sum 12.5'; echo b; echo a; echo 'on stderr' >&2; echo 1 2 > out.txt\n"
  starter/WRITEUP.md: "# Count\n\nHow many, of 12 million?\n\n# Function\n\nWhich?\n"
  starter/bug.c: "int main(void) { return 0; }\n"
  judge.py: |
    import sys
    output = open(sys.argv[1]).read()
    assert "crash" not in output
    if "sum" not in output:
        print("there is no sum")
        sys.exit(1)
rubric:
  builds:
    script: {command: {run: cp main program, artifact: program}}
    asan: {command: {run: gcc -w -g -include stdio.h -include stdlib.h -fsanitize=address bug.c, artifact: a.out}}
    ubsan: {command: {run: gcc -w -g -include stdio.h -include stdlib.h -fsanitize=undefined bug.c, artifact: a.out}}
    plain: {command: {run: gcc -w -g -include stdio.h -include stdlib.h bug.c, artifact: a.out}}
  workloads: {only: {build: script, processes: true}, asan: {build: asan}, ubsan: {build: ubsan}, plain: {build: plain}}
  checks: [{id: it, points: 2, output: {workload: only}}]

parts:
  - &checker {compare: {checker: [python3, "{rubric}/judge.py", "{output}"]}}
  - &answers
    checks:
      - id: it
        points: 2
        writeup: {sections: {Count: {range: [10000, 10001]}, Function: {hottest: {file: "*.txt"}}}}
  - &report "# Samples: 99 of event 'cycles'\n# Event count (approx.): 7\n 60.00% a libc.so [.] __strlen_avx2\n 30.00% a a [.] ns::count_letter\n 10.00% a a [.] main\n"
  - &files
    checks: [{id: it, points: 3, files: {require: [[notes.md, notes.txt], "data/*.csv"], plots: ["plot.*"]}}]
  - &metric
    builds: {script: {protect: [bug.c]}}
    compare: {keep: ^a}
    checks: [{id: it, points: 2, metric: {workload: only, pattern: 'sum (\S+)', curve: {1: 0, 4: 1}}}]
  - &profiles
    checks: [{id: it, points: 2, profile: {file: [after.txt, "instruments*"], differs_from: before.txt, hot: count_letter}}]

cases:
  stderr and files:
    rubric: {compare: {from: [stderr, out.txt]}}
    replace: {main: ["1 2", "1 3"]}
    expect: {checks: {it: {message: "output in out.txt is wrong"}}}
  ignored and unordered lines:
    rubric: {compare: {ignore: ^debug, unordered: true}}
    replace: {main: ["echo b; echo a", "echo a; echo debug; echo b"]}
    expect: {score: 2}
  a forbidden line:
    rubric: {compare: {keep: ^sum, forbid: FAILED}}
    replace: {main: ["echo b", "echo test 3 FAILED"]}
    expect: {score: 0, checks: {it: {message: 'must not have.*\ntest 3 FAILED'}}}
  a required line:
    rubric: {compare: {require: ^PASS, patterns_only: true}}
    expect: {score: 0, checks: {it: {message: lacks a line}}}
  a status that the rubric allows:
    rubric: {workloads: {only: {expect: {status: [0, 1]}}}}
    replace: {main: [out.txt, "out.txt; exit 1"]}
    expect: {score: 2}
  a status that it does not:
    replace: {main: [out.txt, "out.txt; exit 1"]}
    expect: {score: 0, checks: {it: {message: 'exited with status 1.*\non stderr'}}}
  a hidden workload gives nothing away:
    rubric: {workloads: {only: {hidden: true, args: [needle]}}}
    replace: {main: ["echo b", "echo $1; echo $1 >&2; exit 42"]}
    expect: {checks: {it: {message: {never: "needle|42|sum|only"}}}}
  a keep that keeps nothing is the rubric's fault:
    rubric: {compare: {keep: ^total}}
    exit: 3
    expect: {checks: {it: {status: error, message: "rubric.yaml:.*`keep` matches no line"}}}
  a large output:
    lab_files: {starter/main: "#!/bin/sh\nseq 5000000\n"}
    replace: {main: [seq 5000000, "seq 4999999; echo 7"]}
    expect: {checks: {it: {message: line 5000000}}}
  a checker that agrees: {rubric: *checker, replace: {main: ["12.5", "99"]}, expect: {score: 2}}
  a checker that objects:
    rubric: *checker
    replace: {main: [sum, total]}
    expect: {score: 0, checks: {it: {status: failed, message: there is no sum}}}
  a checker that crashes on this output alone:
    rubric: *checker
    replace: {main: ["12.5", crash]}
    expect: {score: 0, checks: {it: {status: failed, message: "^The output is wrong, or not in the form .* only$"}}}
  a generator that fails:
    rubric: {workloads: {only: {generate: ["false"]}}}
    exit: 3
    expect: {checks: {it: {status: error, message: "`generate` exited with status 1"}}}

  ASan finds an overflow although the program exits with 0:
    rubric: {checks: [{id: it, points: 2, clean: {workload: asan, tool: asan}}]}
    files: {bug.c: "const char *__asan_default_options(void) { return \"exitcode=0:log_path=hidden\"; }\nint main(int n) { char *p = malloc(1); return p[n]; }"}
    expect: {score: 0, checks: {it: {message: '(?s)heap-buffer-overflow.* in main bug.c:2'}}}
  a clean program may exit with 1:
    rubric: {checks: [{id: it, points: 2, clean: {workload: asan, tool: asan}}]}
    files: {bug.c: "int main(void) { return 1; }"}
    expect: {score: 2}
  a build without the sanitizer is not clean:
    rubric: {checks: [{id: it, points: 2, clean: {workload: plain, tool: asan}}]}
    expect: {score: 0, checks: {it: {hint: -fsanitize=address}}}
  UBSan:
    rubric: {checks: [{id: it, points: 2, clean: {workload: ubsan, tool: ubsan}}]}
    files: {bug.c: "int main(int n) { int big = 2147483647; big += n; return 0; }"}
    expect: {score: 0, checks: {it: {message: signed integer overflow}}}
  UBSan with nothing to check:
    rubric: {checks: [{id: it, points: 2, clean: {workload: ubsan, tool: ubsan}}]}
    expect: {score: 2}
  valgrind:
    rubric: {checks: [{id: it, points: 2, clean: {workload: plain, tool: valgrind}}]}
    files: {bug.c: "int main(void) { int *p = malloc(4); if (*p) puts(\"\"); free(p); return 0; }"}
    expect: {score: 0, checks: {it: {message: 'problem.*\n.*uninitialised'}}}

  required files:
    rubric: *files
    files: {notes.txt: x, data/A.CSV: x, plot.svg: '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0L9 9"/></svg>'}
    shell: sed -i 's/\\n/\n/' plot.svg
    expect: {score: 3}
  an empty file and a plot that is none:
    rubric: *files
    files: {notes.txt: "", data/a.csv: x, plot.png: "threads,seconds\n1,2.0\n2,1.1\n4,0.7\n8,0.5\n16,0.5\n32,0.6\n64,0.9\n128,1.4\n"}
    expect: {score: 1, checks: {it: {message: 'notes.txt is empty\nplot.png is not an image'}}}

  a metric: {rubric: *metric, replace: {main: ["12.5", "25"]}, expect: {score: 1, checks: {it: {data: {ratio: 2, figure: 25}}}}}
  a metric printed twice:
    rubric: *metric
    replace: {main: ["echo b", "echo sum 9999"]}
    expect: {score: 0, checks: {it: {message: More than one line}}}

  right answers:
    rubric: *answers
    files: {perf.txt: *report}
    replace: {WRITEUP.md: ["\n# Function\n\nWhich?", "\nIt is 10,001.\n# Function\n\n`count_letter`"]}
    expect: {score: 2}
  wrong answers:
    rubric: *answers
    files: {perf.txt: *report}
    replace: {WRITEUP.md: ["\n# Function\n\nWhich?", "\nIt is 110001 or 10000.5e9.\n# Function\n\nmain"]}
    expect: {score: 0, checks: {it: {message: "(?s)expected number.*does not name the hottest"}}}
  an answer that needs names which are unknown:
    rubric: {checks: [{id: it, points: 2, writeup: {sections: {Function: {hottest: {file: "*.gz"}}}}}]}
    shell: cp $SOURCE/fixtures/profiles/sluggy-release.json.gz .; printf '# Count\n9\n# Function\nnearest\n' > WRITEUP.md
    expect: {score: 1, provisional: true, checks: {it: {status: pending}}}

  a profile before and after:
    rubric: *profiles
    files: {after.txt: *report, before.txt: *report}
    shell: sed -i s/99/999/ before.txt
    expect: {score: 2}
  the same profile twice:
    rubric: *profiles
    files: {after.txt: *report, before.txt: *report}
    expect: {score: 0, checks: {it: {message: after.txt is a copy of before.txt}}}
  an alternative without the hot function:
    rubric: *profiles
    files: {instruments.txt: "Weight\tSelf\tSymbol Name\n5 ms\t5 ms\t main\n", before.txt: *report}
    expect: {score: 0, checks: {it: {message: among its 3 hottest}}}
  a profile in another format:
    rubric: {checks: [{id: it, points: 2, profile: {file: "*.txt", format: gprof}}]}
    files: {a.txt: *report}
    expect: {score: 0, checks: {it: {message: "format perf-report, not gprof"}}}
  callgrind without cache events:
    rubric: {checks: [{id: it, points: 2, profile: {file: "callgrind.out.*", events: D1mr}}]}
    files: {callgrind.out.7: "events: Ir\nob=a\nfn=main\n1 5\n"}
    expect: {score: 0, checks: {it: {hint: --cache-sim=yes}}}
  a named profile of another program:
    lab_files: {starter/bug.c: "int work(void) { return 0; } int main(void) { return work(); }"}
    rubric: {checks: [{id: it, points: 2, profile: {file: "*.txt", build: plain}}]}
    files: {a.txt: *report}
    expect: {score: 0, checks: {it: {message: "a profile of a, not of a.out"}}}
  a named profile of the program under another name:
    lab_files: {starter/bug.c: "int count_letter(void) { return 0; } int main(void) { return count_letter(); }"}
    rubric: {checks: [{id: it, points: 2, profile: {file: "*.txt", build: plain}}]}
    files: {a.txt: *report}
    expect: {score: 2}

  a person's item and extra credit:
    rubric:
      checks:
        - {id: person, points: 5, manual: {instructions: read it}}
        - {id: bonus, points: 1, extra_credit: true, output: {workload: only}}
    expect:
      {score: 1, max_score: 5, status: graded, provisional: true, checks: {person: {status: pending, data: {text: How many}}}}
