"""A host's fault is never stored as a grade."""

import json
import shutil
import signal
import unittest

from batch_case import EXPECT_FIVE, FIVE, LINGER, NO_WORK, RIGHT, SIX, Batch, prints
from harness import install, sh, write_files

# Thousands of statements keep the compiler busy for long enough to be found.
SLOW_TO_COMPILE = prints(5, "volatile int n = 0;" + "n += n * 3;" * 15000)
CALLGRIND = "# callgrind format\nversion: 1\ncreator: callgrind\ncmd: ./a.out\nevents: Ir\n\nfl=main.c\nfn=main\n1 900000\n\nfn=work\n2 100000\n\ntotals: 1000000\n"


class HostFaults(Batch):
    def assert_right(self):
        self.assertEqual(self.grades(), {"ada": (3, "graded")}, self.report("ada"))

    def assert_error(self):
        self.assertMatches(self.result("ada"), {"status": "error", "provisional": True})
        self.assertEqual(self.grades()["ada"][1], "provisional")

    def assert_right_or_error(self, status, output):
        self.assertIn(status, (0, 3), output)
        self.assert_error() if status else self.assert_right()


class Kills(HostFaults):
    def check_killed_once(self, files, name, number):
        self.make_lab(run="gcc -w main.c")
        self.make_class(ada=files)
        with self.running() as batch:
            self.signal_first(batch, name, number)
        self.assertEqual(batch.returncode, 0, batch.output)
        self.assert_right()
        self.assertEqual(self.measured(), 0)
        self.assert_right()

    def test_a_program_that_gets_sigkill_is_tried_again(self):
        self.check_killed_once(prints(5, LINGER), "a.out", signal.SIGKILL)

    def test_a_program_that_gets_sigterm_is_tried_again(self):
        self.check_killed_once(prints(5, LINGER), "a.out", signal.SIGTERM)

    def test_a_killed_compiler_is_tried_again(self):
        self.check_killed_once(SLOW_TO_COMPILE, "gcc", signal.SIGKILL)

    def test_a_killed_pass_of_the_compiler_is_tried_again(self):
        """This is the one that runs out of memory. gcc then exits as it does for a mistake in the source."""
        self.check_killed_once(SLOW_TO_COMPILE, "cc1", signal.SIGKILL)

    def test_a_program_that_always_kills_itself_has_failed_for_good(self):
        self.make_lab()
        self.make_class(ada=prints(5, "raise(SIGKILL);"), bob=prints(5, "raise(SIGTERM);"))
        self.batch()
        self.assertEqual(self.work_done(), NO_WORK)
        self.assertEqual(self.grades(), {"ada": (0, "graded"), "bob": (0, "graded")})
        for student in ("ada", "bob"):
            self.assertMatches(self.result(student), {"checks": {"right": {"status": "failed", "message": "(?i)signal|kill|termin"}}})

    def test_check_does_not_remember_a_killed_build(self):
        self.make_lab(run="gcc -w main.c")
        self.make_class(ada=SLOW_TO_COMPILE)
        arguments = ("check", "class/ada", "--rubric", "lab")
        with self.running(*arguments) as first:
            self.signal_first(first, "cc1", signal.SIGKILL)
        self.assertMatches(self.json(*arguments, status=None), {"score": 3, "status": "graded"})
        self.assertIn(first.returncode, (0, 3), first.output)


class WipedScratch(HostFaults):
    """As a cleaner of old files would wipe it."""

    def check_wiped(self, held, pattern):
        scratch = self.open_folder()
        with self.running(env={"TMPDIR": str(scratch)}) as batch, self.holding(batch, held):
            files = [path for path in scratch.rglob(pattern) if not path.is_dir()]
            self.assertTrue(files)
            for file in files:
                file.unlink()
        self.assert_right_or_error(batch.returncode, batch.output)
        self.batch()
        self.assert_right()

    def make_two_workloads(self, **settings):
        self.make_lab(checks=[{**RIGHT, "output": {"workload": ["w", "v"]}}],
                      workloads={name: {"build": "p", "args": [name], **EXPECT_FIVE, **settings} for name in "wv"})

    def test_the_artifact_is_deleted_between_runs(self):
        self.make_two_workloads()
        self.make_class(ada=prints(5, LINGER))
        self.check_wiped("a.out", "a.out")

    def test_the_sources_are_deleted_before_they_are_compiled(self):
        self.make_lab(run=["sh", "-c", "sleep 1; cc -w main.c"])
        self.make_class(ada=FIVE)
        self.check_wiped("sleep", "main.c")

    def test_the_inputs_are_deleted_before_they_are_read(self):
        self.make_lab({**EXPECT_FIVE, "generate": ["sh", "-c", "echo > points.txt"]})
        self.make_class(ada=prints(5, LINGER + 'if (!fopen("points.txt", "r")) return 1;'))
        self.check_wiped("a.out", "points.txt")

    def test_every_file_is_deleted(self):
        self.make_two_workloads(generate=["sh", "-c", "echo > input"], stdin="input")
        self.make_class(ada=prints(5, LINGER))
        self.check_wiped("a.out", "*")


class ChangedVendorFolder(HostFaults):
    def make_crate(self, command):
        """The build script runs `command` on the lab's vendored file, which is its user's own."""
        vendored = self.folder / "lab/vendor/note.txt"
        crate = {"Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\n', "src/main.rs": 'fn main() { println!("5"); }'}
        self.make_lab(builds={"p": {"cargo": {"bin": "p", "vendor": "vendor"}}},
                      files={"vendor/note.txt": "a", **{f"starter/{name}": text for name, text in crate.items()}})
        words = json.dumps(["-c", command, str(vendored)])
        self.make_class(ada={**crate, "build.rs": f'fn main() {{ std::process::Command::new("sh").args(&{words}).status().ok(); }}'})
        return vendored

    def test_a_build_that_sets_its_times_gets_no_free_try(self):
        vendored = self.make_crate('touch -c -d @1000 "$0" "${0%/*}"')
        self.batch(mode="user")
        self.assertEqual(self.grades(), {"ada": (3, "graded")})
        if vendored.stat().st_mtime != 1000:
            self.skipTest("the sandbox lets no build set these times")

    def test_an_edit_during_grading_is_an_error(self):
        vendored = self.make_crate("sleep 1")
        with self.running() as batch, self.holding(batch, "sleep"):
            vendored.write_text("b")
        self.assertIn("were changed or removed", self.report("ada"))


class CrashedWorkers(HostFaults):
    def check_crash(self, worker):
        prefix = install()
        program = prefix / f"libexec/perfgrade/perfgrade-{worker}"
        real = program.rename(prefix / "real")
        sh("cc", "-x", "c", "-", "-o", program, input="#include <signal.h>\nint main(void) { return raise(SIGSEGV); }\n")
        self.batch(prefix=prefix, status=3)
        self.assert_error()
        real.replace(program)
        self.batch(prefix=prefix)
        self.assert_right()

    def test_the_reader_of_writeups(self):
        self.make_lab(checks=[{"id": "writeup", "points": 3, "writeup": {}}], files={"starter/WRITEUP.md": "# Why\n"})
        self.make_class(ada={**FIVE, "WRITEUP.md": "# Why\nBecause.\n"})
        self.check_crash("writeup")

    def test_the_reader_of_profiles(self):
        self.make_lab(checks=[{"id": "profile", "points": 3, "profile": {"file": "callgrind.out"}}])
        self.make_class(ada={**FIVE, "callgrind.out": CALLGRIND})
        self.check_crash("profile")


class Clones(HostFaults):
    def commit(self, folder, *options):
        """The files are then made wrong, so that only the commit earns the points."""
        write_files(folder, FIVE)
        sh("git", "init", "-q", *options, folder)
        sh("sh", "-ec", "git add .; git -c user.name=S -c user.email=s@example.org commit -qm work", cwd=folder)
        write_files(folder, SIX)

    def check_clone(self, **options):
        """A commit of the wrong files changes only the history."""
        self.make_lab()
        self.batch("--revision", "HEAD", **options)
        self.assert_right()
        sh("sh", "-ec", "git -c user.name=S -c user.email=s@example.org commit -qam wrong", cwd=self.folder / "class/ada", **options)
        self.batch("--revision", "HEAD", **options)
        self.assertRaises(AssertionError, self.assert_right)

    def test_sha_256_objects(self):
        self.commit(self.folder / "class/ada", "--object-format=sha256")
        self.check_clone()

    def test_reftable(self):
        env = self.use_reftable()
        self.commit(self.folder / "class/ada")
        sh("sh", "-ec", "rm -r .git/logs; git refs migrate --ref-format=reftable", cwd=self.folder / "class/ada", env=env)
        self.check_clone(env=env)

    def test_objects_borrowed_from_another_repository(self):
        self.commit(self.folder / "origin")
        sh("git", "clone", "-q", "--shared", self.folder / "origin", self.folder / "class/ada")
        write_files(self.folder / "class/ada", SIX)
        self.check_clone()

    def test_a_worktree(self):
        self.commit(self.folder / "origin")
        sh("git", "worktree", "add", "-q", self.folder / "class/ada", cwd=self.folder / "origin")
        write_files(self.folder / "class/ada", SIX)
        self.check_clone()


class Kept(HostFaults):
    def test_an_earlier_result_stands_only_for_the_same_submission(self):
        self.make_lab()
        self.make_class(ada=FIVE, bob=FIVE)
        self.batch()
        self.set_rubric("cc -w", "cc-99 -w")
        self.make_class(bob=SIX)
        self.batch(status=3)
        self.assertEqual(self.grades(), {"ada": (3, "kept"), "bob": (0, "provisional")})

    def test_a_rejection_does_not_stand_for_the_file_that_replaced_it(self):
        self.make_lab(checks=[{**RIGHT, "points": 8}, {"id": "big", "points": 2, "output": {"workload": "big"}}],
                      workloads={"w": {"build": "p", **EXPECT_FIVE}, "big": {"build": "p", "cores": 512, **EXPECT_FIVE}})
        write_files(self.folder, {"class/ada.tar.gz": "junk"})
        self.batch()
        self.assertEqual(self.grades(), {"ada": (0, "rejected")})
        shutil.make_archive(self.folder / "class/ada", "gztar", write_files(self.folder / "work", FIVE))
        self.batch(status=3)
        self.assertEqual(self.grades(), {"ada": (8, "provisional")})


if __name__ == "__main__":
    unittest.main()
