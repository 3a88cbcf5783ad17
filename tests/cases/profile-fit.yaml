# Typed profiles, and real ones that were made in other ways than the lab's.
lab: rubrics/gprof-gcov
lab_files: {rubric.yaml: "{format: 1, starter: starter}"}
rubric:
  builds: {O0: {command: {run: gcc -g main.c routes.c -o routes, artifact: routes}}}
  checks: [{id: it, points: 2, profile: {file: "*.prof", build: O0}}]

parts:
  - &heading "Flat profile:\n\nEach sample counts as 0.01 seconds.\n time   seconds   seconds    calls  ms/call  ms/call  name\n"
  - &passes {score: 2}

cases:
  a typed gprof row:
    files: {a.prof: *heading}
    shell: echo '100.00 0.01 0.01 1 0.00 0.00 main' >> a.prof
    expect: {score: 0, checks: {it: {status: failed, message: contradict each other, data: {kind: gprof}}}}
  a typed gprof row that adds up:
    files: {a.prof: *heading}
    shell: echo '100.00 0.01 0.01 1 10.00 10.00 is_open' >> a.prof
    expect: {score: 0, checks: {it: {status: pending, message: lacks parts}}}
  a typed gcov line:
    files: {a.prof: "        -:    0:Source:routes.c\n       99:    1:int main()\n"}
    expect: {score: 0, checks: {it: {status: failed, message: none of its source lines, data: {kind: gcov}}}}
  a true line typed as gcov:
    files: {a.prof: "        -:    0:Source:routes.c\n       99:   11:return 0;\n"}
    expect: {score: 0, checks: {it: {status: pending, message: lacks parts}}}
  invented functions:
    files: {a.prof: "# Samples: 99 of event 'cycles'\n# Event count (approx.): 9\n 90.00% routes routes [.] crunch\n 9.00% routes routes [.] main\n"}
    expect: {score: 0, checks: {it: {status: pending, message: its functions are not in your code}}}
  shares over the whole:
    files: {a.prof: "# Samples: 99 of event 'cycles'\n# Event count (approx.): 9\n 90.00% routes routes [.] is_open\n 90.00% routes routes [.] main\n"}
    expect: {score: 0, checks: {it: {status: pending, message: more than 100%}}}
  typed callgrind totals:
    files: {a.prof: "events: Ir\nob=routes\nfn=is_open\n1 5\ntotals: 900\n"}
    expect: {score: 0, checks: {it: {status: pending, message: do not add up}}}
  a copy with other white space:
    rubric: {checks: [{id: it, points: 2, profile: {file: a.prof, differs_from: b.prof}}]}
    shell: cp ../lab/solution/gprof.txt a.prof; (sed 's/  / /' a.prof; echo) > b.prof
    expect: {score: 0, checks: {it: {message: is a copy of b.prof}}}

  gprof of an optimised build:
    shell: gcc -O2 -pg *.c -o x; python3 make_maps.py 1 3 13 13; ./x < maps.txt > /dev/null; gprof x > a.prof; rm x
    expect: *passes
  gcov with branches, of code that has since been rewritten:
    shell: gcc --coverage *.c -o x; python3 make_maps.py 1 3 5 5; ./x < maps.txt > /dev/null; gcov -abt x-routes.gcda > a.prof; rm x; cp ../lab/solution/routes.c .
    expect: *passes
  callgrind of clang's build:
    shell: clang -O1 -gdwarf-4 *.c -o x; python3 make_maps.py 1 3 5 5; valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=a.prof ./x < maps.txt > /dev/null; rm x
    expect: *passes
  cachegrind:
    shell: gcc -g *.c -o x; python3 make_maps.py 1 3 5 5; valgrind -q --tool=cachegrind --cachegrind-out-file=a.prof ./x < maps.txt > /dev/null; rm x
    expect: *passes
