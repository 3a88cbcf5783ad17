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
