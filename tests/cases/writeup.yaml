lab_files:
  starter/main.c: ""
  starter/WRITEUP.md: "# Lab\n\n## Cause\n\nWhy was it slow?\n\n## Fix\n\nWhat did you change?\n"
files:
  WRITEUP.md: "# Lab\n\n## Cause\n\nWhy was it slow?\nPointers chased everywhere.\n\n## Fix\n\nOne array per field.\n"
rubric:
  checks: [{id: writeup, points: 2, writeup: {min_words: 3}}]

cases:
  answered:
    expect: {score: 2}
  one section short:
    replace: {WRITEUP.md: [One array per field, Arrays]}
    expect: {score: 1, checks: {writeup: {status: partial, message: "Fix: 1 of the 3 words"}}}
  a minimum for one section:
    rubric:
      checks: [{id: writeup, points: 2, writeup: {sections: {cause: {min_words: 30}}}}]
    expect: {score: 1, checks: {writeup: {message: "Cause: 3 of the 30 words"}}}
  in lower case:
    shell: mv WRITEUP.md writeup.md
    expect: {score: 2, notes: [Read writeup.md as WRITEUP.md]}
  from PowerShell:
    shell: sed 's/$/\r/' WRITEUP.md | iconv -t UTF-16 > x; mv x WRITEUP.md
    expect: {score: 2}
  with a byte-order mark and a byte that is not UTF-8:
    shell: (printf '\xef\xbb\xbf'; cat WRITEUP.md; printf 'caf\xe9\n') > x; mv x WRITEUP.md
    expect: {score: 2}
  under another name:
    shell: mv WRITEUP.md WRITEUP.txt
    expect: {score: 0, checks: {writeup: {hint: It does have WRITEUP.txt}}}
  filler that has enough words:
    replace: {WRITEUP.md: [One array per field, a a a a a]}
    expect: {score: 1, checks: {writeup: {message: "Fix: it only repeats the same words", data: {sections: {1: {words: 5}}}}}}
  the same sentence in every section:
    replace: {WRITEUP.md: [Pointers chased everywhere, One array per field]}
    expect: {score: 1, checks: {writeup: {message: "Fix: it is the same as an earlier section"}}}
  a list of functions:
    rubric: &pattern {checks: [{id: writeup, points: 2, writeup: {sections: {Fix: {pattern: is_open}}}}]}
    replace: {WRITEUP.md: [One array per field, "main, routes_from, is_open or count_routes"]}
    expect: {score: 1, checks: {writeup: {status: pending, message: lists many answers}}}
  a ranking of functions:
    rubric: *pattern
    replace: {WRITEUP.md: [One array per field, "is_open, routes_from, main"]}
    expect: {score: 2}
  a list of numbers:
    rubric: &range {checks: [{id: writeup, points: 2, writeup: {sections: {Fix: {range: [999, 1001]}}}}]}
    replace: {WRITEUP.md: [One array per field, "1, 2, 5, 10, 50, 100, 500, 1000, 5000"]}
    expect: {score: 1, checks: {writeup: {status: pending, message: lists many answers}}}
  a number beside pasted output:
    rubric: *range
    replace: {WRITEUP.md: [One array per field, "1000 calls\n\n    99.1 0.07 0.07 1000 0.01 0.01 f\n    0.9 0.08 0.01 1 10.0 80.0 g\n"]}
    expect: {score: 2}
  a blank plot, a copied one and a real one:
    rubric: {checks: [{id: plots, points: 3, files: {plots: [a.svg, b.svg, c.svg]}}]}
    files: {a.svg: '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"></svg>'}
    shell: cp $SOURCE/rubrics/hpc-toolchains/solution/stream/weak.svg b.svg; cp b.svg c.svg
    expect: {score: 1, checks: {plots: {status: pending, message: 'a.svg is a picture with nothing in it\nc.svg is a copy of b.svg'}}}
