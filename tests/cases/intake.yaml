# Every form earns the clean one's score, or gets a message that names the cause.
lab_files:
  starter/Makefile: "main: $(wildcard src/*.c)\n\t./prepare.sh\n\t$(CC) src/.*.c $^ -o main 2>/dev/null || $(CC) $^ -o main\n"
  starter/prepare.sh: "#!/bin/sh\ntrue\n"
  starter/src/main.c: "#include <stdio.h>\nint main(void) { puts(\"starter\"); }\n"
  starter/WRITEUP.md: "# Answer\n"
files:
  src/main.c: "#include <stdio.h>\nint main(void) { puts(\"solved\"); }\n"
  WRITEUP.md: "# Answer\nYes.\n"
rubric:
  builds: {only: {make: {artifact: main}}}
  workloads: {only: {build: only, expect: {stdout: solved}}}
  checks: [{id: right, points: 1, output: {workload: only}}, {id: writeup, points: 1, writeup: {}}]
expect: {status: graded, score: 2}

parts:
  - &rejected {status: rejected, score: 0}
  - &history |
    git init -q -b main; git config user.name Student; git config user.email student@example.org
    commit() { git add -A; GIT_COMMITTER_DATE="$1" git commit -qm work --date "$1"; }
    commit 2025-03-01T12:00:00Z; git tag on-time
    echo broken > src/main.c; commit 2025-03-03T12:00:00Z
    git config filter.mine.smudge "touch $PWD/ran"; git config core.fsmonitor "touch $PWD/ran"; echo '* filter=mine' > .git/info/attributes
    printf '#!/bin/sh\ntouch ran\n' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout

cases:
  plain tar under a gzip name: {name: lab.tar.gz, pack: tar cf $OUT .}
  gzip under a mangled name: {name: x.tar-1.gz, pack: tar czf $OUT .}
  a crate's name with a space: {name: lab (1).crate, pack: tar czf "$OUT" -C .. work}
  bzip2: {pack: tar cjf $OUT .}
  xz: {pack: tar cJf $OUT .}
  zstd: {pack: tar --zstd -cf $OUT .}
  zip: {name: a.zip, pack: zip -qr $OUT .}
  streamed zip: {pack: zip -qr - . | cat > $OUT}
  7z: {name: a.7z, pack: 7z a $OUT . > /dev/null}
  gzipped twice: {pack: tar cz . | gzip > $OUT}
  an archive alone in a folder: {pack: mkdir $OUT; tar czf $OUT/lab.crate ., expect: {notes: [Unpacked lab.crate]}}
  an archive alone in a zip: {name: a.zip, pack: "tar czf ../lab.tgz .; zip -qj $OUT ../lab.tgz"}
  an archive with the write-up beside it: {pack: mkdir $OUT; mv WRITEUP.md $OUT; tar czf $OUT/lab.tgz .}
  wrapper folders:
    pack: mkdir -p $OUT/a/b; cp -r . $OUT/a/b/lab; echo x > $OUT/README.md
    expect: {notes: [Found the lab in a/b/lab/]}
  macOS clutter:
    files: {__MACOSX/src/._main.c: junk, src/._main.c: "int main;", .DS_Store: junk}
    pack: tar cf $OUT .
    expect: {notes: [Ignored __MACOSX/]}
  backslash paths:
    pack: python3 -c "import zipfile,glob,os; z=zipfile.ZipFile('$OUT','w'); z.writestr('lab\\\\\\\\src\\\\\\\\', ''); [z.writestr('lab/'.replace('/',chr(92))+f.replace('/',chr(92)), open(f).read()) for f in glob.glob('**',recursive=True) if os.path.isfile(f)]; z.close()"
  a wrapper in CP437: {name: a.zip, pack: "cd ..; mv work $'caf\\x82'; LC_ALL=C zip -qr $OUT caf*"}
  a wrapper in GBK: {name: a.zip, pack: "cd ..; mv work $'\\xca\\xb5\\xd1\\xe9'; LC_ALL=C zip -qr $OUT $'\\xca'*"}
  a wrapper in Shift-JIS with a backslash byte: {pack: "cd ..; mv work $'\\x95\\x5c'; tar cf $OUT --no-unquote $'\\x95'*"}
  a name that claims to be UTF-8 and is not:
    pack: python3 -c "import zipfile,glob,os; z=zipfile.ZipFile('$OUT','w'); [z.write(f) for f in glob.glob('**',recursive=True)]; z.writestr('é.txt','x'); z.close(); b=open('$OUT','rb').read(); open('$OUT','wb').write(b.replace('é.txt'.encode(), b'\\xff\\xfe.txt'))"
  owner-only modes and no execute bits: {pack: "tar cf $OUT --mode=0400 ."}
  CRLF after the shebang: {files: {prepare.sh: "#!/bin/sh\r\ntrue\r\n"}}
  dates in 2006: {pack: tar cf $OUT --mtime=2006-07-24 .}
  dates in the future: {pack: tar cf $OUT --mtime=2090-01-01 .}
  a stale binary and build folders:
    shell: echo 'int main(void) {}' | cc -xc - -o main; mkdir -p target/release build; truncate -s 300M target/release/big; echo x > build/CMakeCache.txt
    expect: {notes: [Ignored target/, Ignored build/, "Ignored compiled files: main"]}
  a large committed target folder in an archive:
    pack: mkdir -p target/release; for i in $(seq 30); do head -c 300K /dev/urandom; head -c 10M /dev/zero; done > target/release/big; tar c . | gzip -1 > $OUT
  a source file in another case: {shell: mv src/main.c src/Main.C, expect: {notes: [Read src/Main.C as src/main.c]}}
  links inside the tree: {pack: mv src code; ln -s code src; mv WRITEUP.md a; ln a b; ln -s b c; ln -s c WRITEUP.md; tar cf $OUT .}
  links that leave it and a FIFO:
    pack: ln -s ../lab/rubric.yaml up; ln -s /etc/hostname absolute; ln -s . loop; mkfifo pipe; tar cf $OUT .
    expect: {notes: ["Ignored up, a link", "Ignored absolute, a link", "Ignored loop", "Ignored pipe, which is"]}
  the same in a folder:
    shell: ln -s ../lab/rubric.yaml up; mkfifo pipe
    expect: {notes: ["Ignored up, a link", "Ignored pipe, which is"]}
  entries that aim outside:
    pack: |
      mkdir ../outside; ln -s "$PWD/../outside" door; echo x > note; tar cf $OUT .
      tar rPf $OUT --transform 's|^note|door/planted|' note; tar rPf $OUT --transform 's|^note|../../planted|' note
    expect: {notes: [whose path leaves the submission]}
    afterwards: test -z "$(ls outside)"

  several projects:
    pack: mkdir $OUT; cp -r . $OUT/old; cp -r . $OUT/new
    expect: {<<: *rejected, notes: ["several projects: new/ and old/"]}
  several archives:
    pack: mkdir $OUT; tar czf $OUT/a.tgz .; tar czf $OUT/b.tgz .
    expect: {<<: *rejected, notes: ["several archives: a.tgz and b.tgz"]}
  an empty folder: {pack: mkdir $OUT, expect: {<<: *rejected, notes: [holds no files]}}
  an empty file: {pack: touch $OUT, expect: {<<: *rejected}}
  a truncated tar:
    pack: head -c 99999 /dev/urandom > data; tar cz . | head -c 50000 > $OUT
    expect: {<<: *rejected, notes: [truncated]}
  a truncated zip:
    pack: head -c 99999 /dev/urandom > data; zip -qr - . | head -c 50000 > $OUT
    expect: {<<: *rejected, notes: [truncated]}
  an encrypted zip: {name: a.zip, pack: zip -qr -P word $OUT ., expect: {<<: *rejected, notes: [is encrypted]}}
  an encrypted 7z: {name: a.7z, pack: 7z a -pword -mhe $OUT . > /dev/null, expect: {<<: *rejected, notes: [is encrypted]}}
  Deflate64:
    name: a.zip
    pack: seq 9999 > data; 7z a -mm=Deflate64 $OUT . > /dev/null
    expect: {<<: *rejected, notes: [Deflate64]}
  an LFS pointer:
    files: {src/main.c: "version https://git-lfs.github.com/spec/v1\n"}
    expect: {score: 1, notes: [src/main.c is a Git LFS pointer]}
  an empty submodule:
    files: {.gitmodules: "[submodule \"src\"]\n\tpath = src\n", src: null}
    expect: {score: 1, notes: [The submodule src is empty]}
  merge-conflict markers:
    files: {src/main.c: "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n"}
    expect: {score: 1, notes: [src/main.c has merge-conflict markers]}

  a bomb by size:
    pack: truncate -s 100G zeros; tar cSzf $OUT .
    expect: {<<: *rejected, notes: [limit of 256M]}
  a bomb in a skipped folder:
    pack: mkdir target; truncate -s 600M target/zeros; tar --zstd -cf $OUT .
    expect: {<<: *rejected, notes: [times its own size]}
  a bomb by entries:
    pack: python3 -c "import tarfile; t=tarfile.open('$OUT','w:gz'); [t.addfile(tarfile.TarInfo(str(i))) for i in range(21000)]; t.close()"
    expect: {<<: *rejected, notes: [20000 entries]}
  a bomb by links:
    pack: mkdir d0; head -c 9M /dev/zero > d0/x; for i in 1 2 3; do mkdir d$i; for j in 1 2 3 4 5 6; do ln -s ../d0 d$i/$j; ln -s ../d0 d$i/x$j; done; done; tar czf $OUT .
    expect: {<<: *rejected, notes: [limit of 256M]}
  a bomb by depth:
    pack: mkdir -p $(printf 'd/%.0s' $(seq 80)); tar cf $OUT .
    expect: {<<: *rejected, notes: [64 folders deep]}
  a bomb by nesting:
    pack: tar cf ../0 .; cd ..; for i in 1 2 3 4 5 6; do tar cf $i $((i - 1)); done; mv 6 $OUT
    expect: {<<: *rejected, notes: [nests archives over 4]}

  a git repository's files: {shell: *history, expect: {score: 1}}
  a git tag:
    modes: [root, user, gradescope]
    shell: *history
    options: [--revision, on-time]
    expect: {notes: [Graded commit .* of 2025-03-01 12:00:00 UTC]}
    afterwards: test ! -e work/ran
  the last commit before a date: {shell: *history, options: [--before, "2025-03-02 23:59"]}
  a date with its zone: {shell: *history, options: [--before, "2025-03-03T05:00:00-08:00"], expect: {score: 1}}
  a bare and packed clone: {shell: *history, pack: git clone -q --bare --no-local . $OUT, options: [--revision, main~1]}
  no commit that early:
    shell: *history
    options: [--before, "2025-01-01"]
    expect: {<<: *rejected, notes: [no commit before]}
  no such revision: {shell: *history, options: [--revision, absent], expect: {<<: *rejected, notes: [no such commit]}}
  no repository: {options: [--revision, main], expect: {<<: *rejected, notes: [not a git repository]}}
  a bare repository that borrows from a classmate:
    shell: *history
    pack: git clone -q --bare --shared . $OUT
    options: [--revision, on-time]
    expect: {<<: *rejected, notes: [borrows objects]}
  a bare repository that borrows from the lab's:
    shell: *history
    name: class/lab.git
    pack: mv .git ../lab; git clone -q --bare --shared ../lab $OUT
    options: [--revision, on-time]
    expect: {<<: *rejected, notes: [borrows objects]}
  a bare repository that borrows from its origin:
    shell: *history
    name: class/work.git
    pack: git clone -q --bare --shared . $OUT
    options: [--revision, on-time]
  a .git file that names a classmate's repository:
    shell: *history
    pack: 'mkdir $OUT; echo "gitdir: $PWD/.git" > $OUT/.git'
    options: [--revision, on-time]
    exit: 3
    expect: {score: 0, status: error, notes: [names no repository]}
  a partial clone without the commit's files:
    shell: *history
    pack: git config uploadpack.allowFilter true; git clone -q --no-checkout --filter=blob:none file://$PWD $OUT
    options: [--revision, on-time]
    exit: 3
    expect: {score: 0, status: error, notes: [has not fetched]}
