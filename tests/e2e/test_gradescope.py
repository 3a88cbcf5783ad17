"""The bundle, unpacked as Gradescope does it, on the simulated host. tests/slow/ runs setup.sh too."""

import json
import shutil
import unittest
import zipfile

from harness import Case, cargo_package, sh, write_files
from small_lab import ENDLESS, GOOD, RUBRIC, WRONG, make_lab, program

DUE = "2025-03-01T23:59:00.000000-08:00"


class Gradescope(Case):
    def upload(self, rubric=RUBRIC, lab=None):
        self.root = self.folder / "autograder"
        self.perfgrade("bundle", lab or make_lab(self.folder / "lab", rubric), "-o", "autograder.zip")
        zipfile.ZipFile(self.folder / "autograder.zip").extractall(self.root / "source")
        sh("rm", "-rf", self.folder / "lab", self.folder / "autograder.zip")
        self.folder.chmod(0o755)

    def submit(self, files, metadata=None, status=0, **options):
        sh("rm", "-rf", self.root / "submission", self.root / "results")
        write_files(self.root, {f"submission/{name}": text for name, text in files.items()})
        write_files(self.root, {"submission_metadata.json": json.dumps(metadata or {}), "results/stdout": ""})
        self.perfgrade("gradescope", "--root", self.root, mode="gradescope", status=status, **options)
        return json.loads((self.root / "results/results.json").read_bytes().decode())

    def test_the_rust_lab_after_its_preparation(self):
        crate = cargo_package(self.copy("rubrics/rust-samply/solution", "work")).read_bytes()
        self.upload(lab=self.copy("rubrics/rust-samply", "lab"))
        self.assertRegex((self.root / "source/setup.sh").read_text(), r'rust_version="1\.\d+')
        sh("shellcheck", self.root / "source/setup.sh", self.root / "source/run_autograder")
        self.perfgrade("gradescope", "--root", self.root, "--prepare", mode="gradescope")
        trace = self.folder / "trace"
        results = self.submit({"lab_04-0.1.0.crate": crate})
        self.assertMatches(results, {"score": 12, "tests": {1: {"output": "506 samples"}, 4: {"output": r"faster.*\(95%"}}})
        self.submit({"lab_04-0.1.0.crate": crate}, wrapper=["strace", "-f", "--seccomp-bpf", "-s", "99", "-e", "trace=execve", "-o", trace])
        started = [line for line in trace.read_text().splitlines() if "perfgrade-sandbox" not in line]
        self.assertEqual(sum('"build"' in line and '"release"' in line for line in started), 1)

    def test_good_wrong_and_endless(self):
        self.upload(RUBRIC.replace("budget: 1", "budget: 1, leaderboard: true"))
        self.assertMatches(self.submit(GOOD), {"score": 10, "leaderboard": {0: {"name": "speed", "value": {"between": [4, 1e6]}}}})
        self.assertMatches(self.submit(WRONG), {"score": 2, "leaderboard": []})
        self.assertMatches(self.submit(ENDLESS), {"score": 2, "tests": {1: {"output": "time limit"}}})

    def test_student_code_can_touch_nothing_of_the_autograders(self):
        self.upload()
        attempts = [("source/rubric.yaml", "r"), ("source/secret", "r"), ("submission_metadata.json", "r"), ("results/results.json", "r+"), ("results/new", "w")]
        probe = "".join(f'if (fopen("{self.root}/{path}", "{mode}")) return 1;' for path, mode in attempts)
        self.assertEqual(self.submit({**GOOD, "main.c": program(extra=probe)})["score"], 10)

    def test_output_stays_small_and_valid(self):
        self.upload()
        noisy = program(extra='for (int i = 0; i < 3000000; i++) fputs("\\xff\\xfe<", stderr); return 1;')
        self.assertLess(len(json.dumps(self.submit({**GOOD, "main.c": noisy}))), 60000)

    def test_it_ends_before_the_time_out_with_what_it_has(self):
        self.upload(RUBRIC.replace("seconds: 1", "seconds: 40"))
        results = self.submit(ENDLESS, env={"TIMEOUT_SECONDS": "3"}, wrapper=["timeout", "30"])
        self.assertMatches(results, {"score": 2, "tests": {1: {"output": "time for grading ran out", "score": 0}}})

    def test_a_broken_lab_fails_loudly_and_still_leaves_results(self):
        self.upload()
        write_files(self.root, {"source/starter/main.c": "nonsense"})
        self.assertIn("starter does not work", self.perfgrade("gradescope", "--root", self.root, "--prepare", mode="gradescope", status=2).stderr)
        write_files(self.root, {"source/rubric.yaml": "checks: ["})
        self.assertMatches(self.submit(GOOD, status=2), {"score": 0, "output": "not your fault"})

    def test_lateness_honours_extensions(self):
        self.upload(RUBRIC + "late: {per_day: 10%, grace: 5m, most: 0.5}\n")
        for created, extension, score in (("2025-03-02T00:03:00-08:00", None, 10), ("2025-03-02T08:10:00Z", None, 9), ("2025-03-03T00:30:00-08:00", None, 8),
                                          ("2025-04-01T00:00:00Z", None, 5), ("2025-03-03T00:30:00-08:00", "2025-03-04T00:00:00-08:00", 10)):
            users = [{"assignment": {"due_date": DUE}}, {"assignment": {"due_date": extension}}]
            results = self.submit(GOOD, {"created_at": created, "assignment": {"due_date": DUE}, "users": users})
            self.assertEqual(results["score"], score, created)
        self.assertEqual(results["extra_data"]["perfgrade"]["due"], 1741075200)

    def test_the_rate_limit_counts_only_graded_submissions(self):
        self.upload(RUBRIC + "rate_limit: {submissions: 2, per: 1h}\n")
        history = []

        def submit_at(time, files):
            created = f"2025-03-01T{time}:00-08:00"
            results = self.submit(files, {"created_at": created, "previous_submissions": history})
            for earlier in history:
                earlier.pop("results", None)
            history.append({"submission_time": created, "score": str(results["score"]), "autograder_error": False, "results": results})
            return results

        self.assertEqual(submit_at("10:00", WRONG)["score"], 2)
        starter = self.root / "source/starter"
        shutil.copytree(starter, self.folder / "saved")
        write_files(starter, {"main.c": "nonsense"})
        self.assertIn("provisional", submit_at("10:05", GOOD)["output"])
        shutil.copytree(self.folder / "saved", starter, dirs_exist_ok=True)
        self.assertMatches(submit_at("10:10", WRONG), {"score": 2, "output": "^$"})
        self.assertMatches(submit_at("10:20", GOOD), {"score": 2, "output": "not graded.*in 41 minutes", "tests": {1: {"status": "failed"}}})
        self.assertEqual(submit_at("11:01", GOOD)["score"], 10)
        self.assertEqual(submit_at("10:20", GOOD)["score"], 2)

    def test_another_cpu_rebuilds_only_what_was_tuned_for_one(self):
        """The same store meets other CPU flags, in a mount namespace of the test's own."""
        for flags, builds in (("", 1), ("-march=native", 2)):
            self.upload(RUBRIC.replace("cc -w", f"cc -w {flags}"))
            self.perfgrade("gradescope", "--root", self.root, "--prepare", mode="gradescope")
            cpuinfo = write_files(self.folder, {"cpuinfo": "flags\t: other\n"}) / "cpuinfo"
            self.perfgrade("gradescope", "--root", self.root, "--prepare", mode="root",
                           wrapper=["unshare", "-m", "sh", "-c", f'mount --bind {cpuinfo} /proc/cpuinfo && exec "$@"', "sh"])
            self.assertEqual(len(list(self.root.glob("source/.perfgrade/store/builds/*"))), builds)
            shutil.rmtree(self.root)


if __name__ == "__main__":
    unittest.main()
