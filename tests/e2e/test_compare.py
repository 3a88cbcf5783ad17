"""perfgrade compare, and the cores that timing may use."""

import os
import subprocess
import unittest

from harness import IS_ROOT, SOURCE, Case, installed, sh, write_files


class Compare(Case):
    def setUp(self):
        super().setUp()
        sh("cc", "-O2", "-pthread", SOURCE / "fixtures/work.c", "-o", self.folder / "work")

    def test_serial_work_is_pinned_and_gets_an_interval(self):
        data = self.json("compare", "./work compute 40", "./work compute 4")
        self.assertMatches(data, {"cores": 1, "same_output": True, "pairs": {"between": [7, 400]}})
        self.assertTrue(2 < data["low"] <= data["speedup"] <= data["high"])
        leaders = [pair["first"] for pair in data["series"][0]["pairs"]]
        self.assertLessEqual(abs(leaders.count("reference") - leaders.count("submission")), 1)

    def test_parallel_work_gets_every_core(self):
        data = self.json("compare", "./work compute 80", "./work threads 40", "--budget", "0.1")
        self.assertMatches(data, {"cores": len(os.sched_getaffinity(0)), "pairs": 3, "low": None, "settled": False})

    def test_sleep_is_charged_and_shell_syntax_works(self):
        data = self.json("compare", "sleep 0.06", "echo other | cat", "--budget", "0.3")
        self.assertMatches(data, {"same_output": False, "seconds": {0: {"between": [0.05, 9]}}})

    def test_long_commands_take_turns(self):
        pairs = self.json("compare", "./work compute 900", "./work compute 800", "--budget", "0.1", "--cores", "1")["series"][0]["pairs"]
        self.assertMatches(pairs, {0: {"turns": None}, 1: {"turns": {"between": [2, 999]}}})

    def test_commands_that_write_files_never_overlap(self):
        command = "./work compute 500 > shared"
        pairs = self.json("compare", command, command, "--budget", "0.1")["series"][0]["pairs"]
        self.assertMatches(pairs, {"never": "turns"})

    def test_text(self):
        self.assertRegex(self.perfgrade("compare", "true", "true").stdout, r"B is \d\.\d\dx as fast as A, on 1 core \(95% interval")

    def test_what_cannot_be_compared(self):
        self.assertIn("exited with status 1", self.perfgrade("compare", "true", "false", status=1).stderr)
        self.assertIn("put ./ before", self.perfgrade("compare", "work", "true", status=1).stderr)
        self.perfgrade("compare", "true", "true", "--budget", "0", status=2)
        self.perfgrade("compare", "true", "true", "--cores", "900", status=3)

    def test_the_graders_affinity_holds(self):
        last = max(os.sched_getaffinity(0))
        command = f"grep -q 'Cpus_allowed_list:.{last}$' /proc/self/status"
        self.json("compare", command, command, "--budget", "0.1", preexec_fn=lambda: os.sched_setaffinity(0, {last}))
        self.perfgrade("compare", "true", "true", "--cores", "2", status=3, preexec_fn=lambda: os.sched_setaffinity(0, {last}))

    def test_the_graders_quota_holds(self):
        """A folder stands in for the cgroup files, in a mount namespace of the test's own."""
        if not IS_ROOT or subprocess.run(["unshare", "-m", "true"]).returncode:
            self.skipTest("needs a mount namespace")
        write_files(self.folder / "groups", {"cpu.max": "150000 100000\n"})
        script = 'mount --bind groups /sys/fs/cgroup && exec "$0" doctor --format json'
        self.assertIn('"cores": 1,', sh("unshare", "-m", "sh", "-c", script, installed() / "bin/perfgrade", cwd=self.folder))

    def test_doctor_works_from_a_folder_that_the_user_cannot_enter(self):
        closed = self.open_folder()
        closed.chmod(0o700)
        self.assertMatches(self.json("doctor", mode="user", cwd=closed, status=None), {"noise": {"speedup": {"between": [0.3, 3]}}})

    def test_doctor_reports_noise(self):
        self.assertMatches(self.json("doctor"), {"noise": {"speedup": {"between": [0.3, 3]}}, "findings": {"noise": {"message": "against itself"}}})


if __name__ == "__main__":
    unittest.main()
