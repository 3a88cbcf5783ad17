"""From the handout to a crate, as docs/students.md has it, making each mistake on the way."""

import os
import re
import shutil
import unittest

from harness import SOURCE, Case, sh, write_files
from run_cases import load, make_submission

PROFILE = '\n[profile.profiling]\ninherits = "release"\ndebug = true\n'
GIT = "git config user.name Student; git config user.email student@example.org; git config safe.directory '*'"
IDENTITY = {f"GIT_{role}_{key}": "student" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


class Student(Case):
    def sh(self, command, **options):
        return sh("sh", "-ec", command, cwd=self.work, **options)

    def hand_out(self, name="rust-samply"):
        self.lab = self.copy(f"rubrics/{name}", "lab")
        self.work = self.folder / "handout"
        write_files(self.lab, {"secret": "staff-only-secret"})
        self.perfgrade("handout", self.lab, "-o", self.work)

    def finish(self):
        self.hand_out()
        shutil.copytree(self.lab / "solution", self.work, dirs_exist_ok=True)
        self.sh(f"git init -q; {GIT}; touch profile.json.gz; git add -A; git commit -qm work")

    def check(self, *arguments, status=0, **options):
        return self.json("check", *arguments, status=status, **{"cwd": self.work, **options})

    def follow_advice(self, result, pattern):
        note = next(note for note in result["notes"] if re.search(pattern, note))
        self.sh(re.split(r"Run: |this crate: ", note)[1], env={**os.environ, **IDENTITY})

    def test_finished_work_from_any_folder_as_an_ordinary_user(self):
        self.finish()
        before = snapshot(self.work)
        result = self.check(cwd=self.work / "src", mode="user")
        self.assertMatches(result, {"score": 12, "notes": ["is an estimate"]})
        self.assertEqual(len(result["notes"]), 1, result["notes"])
        self.assertEqual(snapshot(self.work), before)

    def test_the_crate_holds_nothing_of_the_graders_and_can_be_checked(self):
        self.finish()
        self.sh("cargo package -q --offline --no-verify")
        crate = next(self.work.glob("target/package/*.crate"))
        self.assertNotIn(".perfgrade", sh("tar", "tf", crate))
        self.assertMatches(self.check(crate, "--only", "writeup,profile"), {"score": 4, "max_score": 4})

    def test_the_untouched_handout_falls_short_and_says_so_early(self):
        self.hand_out()
        done = self.perfgrade("check", "--only", "writeup", "--only", "profile", cwd=self.work, status=1)
        self.assertRegex(done.stderr, r"Found: WRITEUP.md answers 0 of 4.*\nFound: The submission has no profile.json.gz")
        self.assertIn("lab has: symbols", self.perfgrade("check", "--only", "nope", cwd=self.work, status=2).stderr)
        self.assertIn("not in a lab's handout", self.perfgrade("check", status=2).stderr)

    def test_an_ignored_profile(self):
        self.finish()
        self.sh("git rm -q --cached profile.json.gz; echo '*.gz' >> .gitignore; git commit -qam ignore")
        self.follow_advice(self.check("--only", "profile", status=1), "git ignores profile.json.gz")
        self.check("--only", "profile")

    def test_cargo_settings_outside_git(self):
        self.finish()
        self.sh("rm -rf .git; mkdir .cargo; echo '[build]' > .cargo/config.toml")
        self.follow_advice(self.check("--only", "writeup"), "leaves .cargo/config.toml out")
        self.assertIn(".cargo/config.toml", self.sh("cargo package --offline --list --allow-dirty"))
        self.assertMatches(self.check("--only", "writeup"), {"notes": {"never": "config.toml out"}})

    def test_ignored_cargo_settings(self):
        self.finish()
        self.sh("mkdir .cargo; echo '[build]' > .cargo/config.toml; echo .cargo >> .gitignore")
        self.follow_advice(self.check("--only", "writeup"), "git ignores .cargo/config.toml")
        self.assertIn(".cargo/config.toml", self.sh("cargo package --offline --list --allow-dirty"))

    def test_an_excluded_profile(self):
        self.finish()
        self.sh("""sed -i 's/^publish.*/exclude = ["*.gz"]/' Cargo.toml; git commit -qam exclude""")
        self.assertMatches(self.check("--only", "profile", status=1), {"notes": ["because of `exclude`"]})

    def test_untracked_and_uncommitted_files(self):
        self.finish()
        self.sh("git rm -q --cached profile.json.gz; git commit -qm drop; echo more >> WRITEUP.md; echo >> Cargo.toml")
        self.follow_advice(self.check("--only", "writeup"), "not committed.*'Cargo.toml' 'WRITEUP.md' 'profile.json.gz'")
        self.sh("cargo package -q --offline --no-verify")

    def test_a_profile_that_lives_in_the_home_folder(self):
        self.finish()
        home = {"CARGO_HOME": str(write_files(self.folder / "cargo", {"config.toml": PROFILE}))}
        shutil.copy(self.lab / "starter/Cargo.toml", self.work)
        self.follow_advice(self.check("--only", "symbols", status=1, env=home), "works here, but is not in what you hand in")
        self.check("--only", "symbols", env=home)

    def test_a_profile_that_lives_in_a_workspace_root(self):
        self.finish()
        write_files(self.folder, {"Cargo.toml": '[workspace]\nmembers = ["handout"]\n' + PROFILE})
        shutil.copy(self.lab / "starter/Cargo.toml", self.work)
        self.assertMatches(self.check("--only", "symbols", status=1), {"notes": ["workspace's root"]})

    def test_a_crate_that_the_grader_lacks(self):
        self.finish()
        self.sh("""printf '[dependencies]\\nrayon = "1"\\n' >> Cargo.toml""")
        self.assertMatches(self.check("--only", "correct", status=1), {"checks": {"correct": {"message": "rayon", "hint": "cargo remove"}}})

    def test_a_profile_older_than_the_code_is_only_a_note(self):
        self.finish()
        os.utime(self.work / "profile.json.gz", (0, 1e9))
        self.assertMatches(self.check("--only", "writeup"), {"notes": ["profile.json.gz is older than src/"]})

    def test_a_second_run_rebuilds_nothing(self):
        self.finish()
        arguments = ("--only", "symbols,profile,correct")
        first = self.check(*arguments)
        built = set(self.folder.glob("cache/perfgrade/check/builds/*"))
        self.sh("echo more >> WRITEUP.md")
        trace = self.folder / "trace"
        self.assertEqual(self.check(*arguments, wrapper=["strace", "-f", "-s", "99", "-e", "trace=execve", "-o", trace])["score"], first["score"])
        self.assertNotIn('"build"', trace.read_text())
        self.sh("echo // >> src/main.rs")
        self.check(*arguments)
        self.assertGreater(set(self.folder.glob("cache/perfgrade/check/builds/*")), built)

    def test_the_local_verdict_is_the_graders_on_every_fixture(self):
        self.hand_out()
        for name, case in load(SOURCE / "tests/cases/crate.yaml").items():
            crate = make_submission(self, case, self.lab)
            ids = "symbols,profile,writeup,correct"
            local = self.check(crate, "--only", ids, status=None)
            untimed = write_files(self.lab, {"untimed.yaml": (self.lab / "rubric.yaml").read_text().split("  - id: speed")[0]}) / "untimed.yaml"
            real = self.json("grade", untimed, crate)
            self.assertEqual(*[[(check["id"], check["status"], check["score"]) for check in result["checks"]] for result in (local, real)], name)
            shutil.rmtree(self.folder / "work")

    def test_no_handout_holds_anything_private(self):
        for lab in sorted(path.name for path in (SOURCE / "rubrics").iterdir()):
            self.hand_out(lab)
            files = {path: path.read_bytes() for path in self.work.rglob("*") if path.is_file()}
            everything = b"\n".join(files.values())
            starter = b"\n".join(path.read_bytes() for path in (self.lab / "starter").rglob("*") if path.is_file())
            for path in (self.lab / "solution").rglob("*"):
                for line in path.read_bytes().splitlines() if path.is_file() else []:
                    if len(line.strip()) > 30 and line.strip() not in starter:
                        self.assertNotIn(line.strip(), everything, path)
            rubric = files[self.work / ".perfgrade/rubric.yaml"].decode()
            self.assertNotRegex(rubric + " ".join(map(str, files)), r"secret|solution|hidden|text_length|10001|pattern: '?\\d")
            self.assertNotIn(b"staff-only-secret", everything)
            self.assertRegex(rubric, r"\n  (speed|count):")
            sh("rm", "-rf", self.lab, self.work)

    def test_a_lab_that_is_no_crate_packs_and_names_what_only_the_grader_runs(self):
        self.hand_out("gprof-gcov")
        shutil.copytree(self.lab / "solution", self.work, dirs_exist_ok=True)
        for _ in range(2):
            result = self.check("--pack", "lab.tar.gz", "--only", "behaviour,reasoning,writeup")
        self.assertMatches(result, {"checks": {"reasoning": {"message": "Only the real grader"}, "behaviour": {"name": "the grader checks more", "score": 3}}})
        self.assertNotRegex(sh("tar", "tf", self.work / "lab.tar.gz"), r"perfgrade|lab\.tar")
        self.assertEqual(self.json("grade", self.lab, self.work / "lab.tar.gz")["score"], 18)

    def test_a_handout_overwrites_nothing(self):
        self.hand_out("gprof-gcov")
        self.assertIn("not empty", self.perfgrade("handout", self.lab, "-o", self.work, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
