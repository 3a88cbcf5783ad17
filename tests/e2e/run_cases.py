"""Runs a file of tests/cases/: run_cases.py FILE

A file has `cases`, by name, and any key of a case as a default. A case has:
  lab        a lab's folder in the repository, if it starts from one
  lab_files  files to write in the lab
  rubric     keys to merge into the rubric
  base       the lab's folder that the submission starts as (default: starter)
  files      files to write in the submission; null removes one
  replace    {file: [old, new]} in the submission
  shell      commands to run in the submission, with $SOURCE set to the repository
  pack       "crate", or commands that write the archive $OUT; else the folder is graded
  options    more arguments for `grade`
  scratch_files  files to write in TMPDIR
  modes      any of root, user, gradescope and container
  oldest_cargo  the version that introduced what the case uses
  cores_needed  it is skipped on fewer
  reftable   true if it needs a git that has reftable
  exit       the exit code (default: 0)
  afterwards  commands that must succeed in the test's folder
  expect     what the result must hold: see Case.assertMatches
  switches   guards of the sandbox to turn off, as tests/tools/switchable_sandbox.c names them
  control    shows that the submission's trick works where nothing stops it. Its keys replace the case's, but `rubric` is
             merged. It needs its own `expect`, or else `plain`: commands that must succeed in the submission, with no grader
"""

import os
import re
import shutil
import sys
import unittest

import yaml

from harness import DEFAULT_MODE, SOURCE, Case, cargo_package, sh, write_files


def merged(base, more):
    if not (isinstance(base, dict) and isinstance(more, dict)):
        return more
    return {**base, **{key: merged(base.get(key), value) for key, value in more.items()}}


def make_lab(test, case):
    lab = test.copy(case["lab"], "lab") if "lab" in case else test.folder / "lab"
    (lab / "starter").mkdir(parents=True, exist_ok=True)
    write_files(lab, case.get("lab_files", {}))
    if "rubric" in case:
        file = lab / "rubric.yaml"
        rubric = yaml.safe_load(file.read_text()) if file.exists() else {"format": 1, "starter": "starter"}
        file.write_text(yaml.safe_dump(merged(rubric, case["rubric"])).replace("$SOURCE", str(SOURCE)))
    return lab


def make_submission(test, case, lab):
    work = test.folder / "work"
    shutil.copytree(lab / case.get("base", "starter"), work)
    write_files(work, case.get("files", {}))
    for name, (old, new) in case.get("replace", {}).items():
        text = (work / name).read_text()
        test.assertIn(old, text)
        (work / name).write_text(text.replace(old, new))
    out = test.folder / case.get("name", "submission")
    environment = dict(os.environ, SOURCE=str(SOURCE), OUT=str(out), **(test.use_reftable() if case.get("reftable") else {}))
    sh("bash", "-euc", case.get("shell", ""), cwd=work, env=environment)
    if case.get("pack") == "crate":
        return cargo_package(work)
    if case.get("pack"):
        sh("bash", "-euc", case["pack"], cwd=work, env=environment)
        return out
    return work


def version(text):
    return [int(part) for part in re.search(r"(\d+)\.(\d+)", text).groups()]


def run_case(test, case, mode):
    lab = make_lab(test, case)
    submission = make_submission(test, case, lab)
    if "plain" in case:
        sh("bash", "-euc", case["plain"], cwd=submission)
        return
    before = submission.read_bytes() if submission.is_file() else None
    env = {"TMPDIR": str(write_files(test.open_folder(), case["scratch_files"]))} if "scratch_files" in case else {}
    env.update(test.use_reftable() if case.get("reftable") else {})
    # `grade` would refuse to work without its guards.
    command = ("check", submission, "--rubric", lab) if "switches" in case else ("grade", lab, submission)
    result = test.json(*command, *case.get("options", []), mode=mode, env=env, switches=case.get("switches"), status=case.get("exit", 0))
    test.assertMatches(result, case["expect"])
    test.assertEqual(before, submission.read_bytes() if submission.is_file() else None)
    sh("bash", "-euc", case.get("afterwards", ""), cwd=test.folder)


def make_test(case, mode):
    def test(self):
        if "oldest_cargo" in case and version(sh("cargo", "--version")) < version(case["oldest_cargo"]):
            self.skipTest(f"cargo has this from {case['oldest_cargo']}")
        if len(os.sched_getaffinity(0)) < case.get("cores_needed", 1):
            self.skipTest("too few cores")
        run_case(self, case, mode)

    return test


def control_of(case):
    control = case["control"]
    assert "expect" in control or "plain" in control, "a control must say what the trick achieves"
    rubric = {"rubric": merged(case.get("rubric", {}), control["rubric"])} if "rubric" in control else {}
    return {**case, "modes": [DEFAULT_MODE], **control, **rubric}


def load(path):
    with open(path, encoding="utf-8") as file:
        defaults = yaml.safe_load(file)
    cases = defaults.pop("cases")
    cases = {name: merged(defaults, case) for name, case in cases.items()}
    return {**cases, **{f"{name} control": control_of(case) for name, case in cases.items() if "control" in case}}


if __name__ == "__main__":
    Cases = type("Cases", (Case,), {
        re.sub(r"\W+", "_", f"test {name} {mode}"): make_test(case, mode)
        for name, case in load(sys.argv[1]).items()
        for mode in case.get("modes", [DEFAULT_MODE])
    })
    unittest.main(argv=sys.argv[:1], defaultTest="Cases")
