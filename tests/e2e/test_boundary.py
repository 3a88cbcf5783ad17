"""The grader proves its boundary, refuses without one, and leaves nothing behind."""

import os
import signal
import subprocess
import unittest
from pathlib import Path

from harness import IS_ROOT, MODES, Case, installed, sh, wait_until, write_files

RUBRIC = """format: 1
starter: starter
solution: solution
builds: {plain: {command: {run: [cc, main.c, -o, main], artifact: main}}}
workloads: {only: {build: plain, processes: true, expect: {stdout: ""}}}
checks: [{id: runs, points: 1, output: {workload: only}}, {id: writeup, points: 1, writeup: {}}]
"""
QUIET = "int main(void) {}"


def programs_below(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        try:
            if os.readlink(link).startswith(str(folder)) and os.readlink(link).endswith(("/build/lab/main", "/build/lab/a.out")):
                found.append(link)
        except OSError:
            pass
    return found


class Boundary(Case):
    def make(self, program=QUIET):
        write_files(self.folder, {"lab/rubric.yaml": RUBRIC, "lab/starter/main.c": QUIET, "lab/solution/main.c": QUIET,
                                  "class/work/main.c": program, "class/work/WRITEUP.md": "Done"})

    def test_results_list_the_layers(self):
        self.make()
        for mode, layers in (("gradescope", "uid seccomp"), ("root", "uid landlock seccomp"), ("user", "landlock seccomp")):
            self.assertEqual(self.json("grade", "lab", "class/work", mode=mode)["sandbox"]["layers"], layers.split())

    def test_open_folders_are_refused_without_landlock_and_the_fix_works(self):
        self.make()
        self.folder.chmod(0o755)
        self.assertEqual(self.json("grade", "lab", "class/work", mode="root")["score"], 2)
        refusal = self.perfgrade("grade", "lab", "class/work", mode="gradescope", status=3)
        self.assertEqual(refusal.stdout, "")
        sh("sh", "-c", refusal.stderr.split("with: ")[1])
        self.assertEqual(self.json("grade", "lab", "class/work", mode="gradescope")["score"], 2)

    def test_a_folder_that_only_hides_its_listing_is_refused(self):
        self.make()
        sh("chmod", "711", ".", "lab", "lab/solution", cwd=self.folder)
        sh("chmod", "700", "lab/rubric.yaml", "class", cwd=self.folder)
        self.assertIn("chmod o-rwx", self.perfgrade("grade", "lab", "class/work", mode="gradescope", status=3).stderr)

    def test_a_user_without_landlock_is_refused_but_can_check(self):
        self.make()
        for abi in ("abi=0", "abi=1"):
            refusal = self.perfgrade("grade", "lab", "class/work", mode="user", switches=abi, status=3)
            self.assertIn("with sudo", refusal.stderr)
            self.assertEqual(self.json("check", "class/work", "--rubric", "lab", mode="user", switches=abi)["score"], 2)
            self.assertMatches(self.json("doctor", mode="user", switches=abi, status=1),
                               {"findings": {"boundary": {"status": "short"}, "landlock": {"hint": "5.19"}}})

    def test_the_proof_notices_a_guard_that_does_nothing(self):
        self.make()
        for switches in ("uid landlock", "seccomp"):
            self.assertIn("Refusing", self.perfgrade("grade", "lab", "class/work", mode="root", switches=switches, status=3).stderr)

    def test_a_lab_among_the_system_folders_stays_hidden(self):
        if not IS_ROOT:
            self.skipTest("needs root")
        self.make()
        place = Path(sh("mktemp", "-d", "/opt/perfgrade-test-XXXXXX").strip())
        self.addCleanup(sh, "rm", "-rf", place)
        place.chmod(0o755)
        sh("cp", "-r", self.folder / "lab", place)
        write_files(self.folder, {"class/work/main.c": f'#include "{place}/lab/solution/main.c"'})
        self.assertMatches(self.json("grade", place / "lab", "class/work"), {"checks": {"runs": {"message": "Permission denied"}}})

    def test_doctor(self):
        for mode in MODES if IS_ROOT else ("user",):
            self.assertMatches(self.json("doctor", mode=mode), {"findings": {"boundary": {"status": "ok"}, "cargo": {"message": r"^1\."}}})

    def test_a_worker_that_always_crashes_is_an_error(self):
        self.make()
        helpers = installed("crashing worker") / "libexec/perfgrade"
        write_files(helpers, {"perfgrade-writeup": "#!/bin/sh\nkill -SEGV $$\n"})
        self.assertMatches(self.json("grade", "lab", "class/work", switches="crashing worker", status=3), {
            "status": "error", "score": 1, "checks": {"writeup": {"message": "WRITEUP.md could not be read.*SIGSEGV"}}})

    def test_killing_the_grader_leaves_no_process_and_no_file(self):
        self.make("#include <unistd.h>\nint main(void) { fork(); setsid(); fork(); sleep(25); }")
        for mode in MODES if IS_ROOT else ("user",):
            scratch = self.open_folder()
            with self.launch("grade", "lab", "class/work", mode=mode, env={"TMPDIR": str(scratch)}, start_new_session=True) as grader:
                self.assertTrue(wait_until(lambda: len(programs_below(scratch)) == 4))
                os.killpg(grader.pid, signal.SIGKILL)
            self.assertTrue(wait_until(lambda: not programs_below(scratch) and not list(scratch.iterdir())))

    def test_a_full_disk_is_the_hosts_fault(self):
        self.make()
        if not IS_ROOT or subprocess.run(["unshare", "-m", "true"]).returncode:
            self.skipTest("needs a mount namespace")
        script = 'mount -t tmpfs -o size=24m none "$TMPDIR" && exec "$0" grade lab class/work --format json'
        scratch = self.open_folder()
        done = subprocess.run(["unshare", "-m", "sh", "-c", script, installed() / "bin/perfgrade"], cwd=self.folder,
                              env={**os.environ, "TMPDIR": str(scratch)}, capture_output=True, text=True)
        self.assertEqual(done.returncode, 3)
        self.assertIn("No space left", done.stdout + done.stderr)

    def test_peak_memory_is_the_programs_own_and_the_child_is_first_to_die(self):
        self.make('#include <stdio.h>\n#include <sys/resource.h>\nint main(void) { int score = 0; struct rusage use;'
                  'getrusage(RUSAGE_SELF, &use); fscanf(fopen("/proc/self/oom_score_adj", "r"), "%d", &score);'
                  'return score != 1000 || use.ru_maxrss > 4000 || fopen("/dev/tty", "r"); }')
        self.assertEqual(self.json("grade", "lab", "class/work")["score"], 2)


if __name__ == "__main__":
    unittest.main()
