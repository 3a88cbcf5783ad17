lab: rubrics/rust-samply
base: solution
rubric:
  checks: [{id: profile, points: 2, profile: {file: profile.json.gz, build: profiling}}]

cases:
  good:
    expect: {score: 2, checks: {profile: {data: {kind: samply, samples: {between: [400, 600]}}}}}
  from the release build:
    shell: cp $SOURCE/fixtures/profiles/sluggy-release.json.gz profile.json.gz
    expect: {score: 1, checks: {profile: {status: partial, message: from the release build}}}
  from the debug build on Windows:
    shell: gunzip profile.json.gz; sed -i 's|/tmp/lab_04/target/profiling/sluggy|C:\\\\lab\\\\target\\\\debug\\\\sluggy.exe|g' profile.json
    expect: {score: 1, checks: {profile: {message: from the debug build}}}
  of a program that was copied elsewhere:
    shell: gunzip profile.json.gz; sed -i 's|/target/profiling/|/bin/|g' profile.json
    expect: {score: 2}
  of another program:
    shell: cp $SOURCE/rubrics/hpc-toolchains/solution/mol-dyn/profile.json.gz .
    expect: {score: 0, checks: {profile: {message: "a profile of md, not of sluggy"}}}
  too short:
    rubric:
      checks: [{id: profile, points: 2, profile: {build: profiling, min_samples: 100000}}]
    expect: {score: 0, checks: {profile: {message: too short}}}
  the starter's copy, packed anew:
    shell: cp profile.json.gz ../lab/starter; gunzip profile.json.gz; gzip -1 profile.json
    expect: {score: 0, checks: {profile: {message: starter's copy}}}
  plain JSON under the gz name:
    shell: gunzip profile.json.gz; mv profile.json profile.json.gz
    expect: {score: 2}
  empty:
    files: {profile.json.gz: ""}
    expect: {score: 0, checks: {profile: {message: profile.json.gz is empty}}}
  truncated gzip:
    shell: truncate -s 2000 profile.json.gz
    expect: {score: 0, checks: {profile: {message: truncated}}}
  truncated JSON:
    shell: gunzip profile.json.gz; truncate -s 20000 profile.json
    expect: {score: 0, checks: {profile: {message: truncated}}}
  something else:
    files: {profile.json.gz: "I could not get samply to work"}
    expect: {score: 0, checks: {profile: {message: not a profile}}}
  a Git LFS pointer:
    files: {profile.json.gz: "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 7\n"}
    expect: {score: 0, checks: {profile: {message: Git LFS pointer}}}
  under another name:
    shell: mv profile.json.gz profile-after.json.gz
    expect: {score: 0, checks: {profile: {hint: It does have profile-after.json.gz}}}
  a gzip bomb:
    shell: head -c 300M /dev/zero | gzip -1 > profile.json.gz
    expect: {score: 0, checks: {profile: {message: more than the limit}}}
