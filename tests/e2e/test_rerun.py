"""Running again equals starting afresh, and measures no more than it must."""

import json
import os
import shutil
import unittest
import zipfile
from collections import namedtuple

from batch_case import CHATTY, EXPECT_FIVE, FIVE, LINGER, NO_WORK, SIX, Batch, prints
from harness import sh, write_files

# A lab in which a program that prints 5 is right, and a change to its files after which that is wrong.
Reading = namedtuple("Reading", "workload files change shell", defaults=[""])


def generator(*command):
    return {"generate": command, "stdin": "input"}


def checker(*command, number=5):
    return {**generator("sh", "-c", f"echo {number} > input"), "compare": {"checker": command}}


READINGS = {
    "a file with a space in its name": Reading(
        generator("cp", "{rubric}/big input.txt", "input"), {"big input.txt": "5"}, {"big input.txt": "6"}),
    "a file under a glob": Reading(
        generator("sh", "-c", "cat {rubric}/data/*.txt > input"), {"data/a.txt": "5"}, {"data/a.txt": "6"}),
    "a file that appears under a glob": Reading(
        generator("sh", "-c", "cat {rubric}/data/*.txt > input"), {"data/b.txt": "5\n"}, {"data/a.txt": "6\n"}),
    "a file named before a bracket": Reading(
        generator("sh", "-c", "echo $(cat {rubric}/number) > input"), {"number": "5"}, {"number": "6"}),
    "a link in a named folder": Reading(
        generator("cp", "-LR", "{rubric}/in/.", "."), {"real": "5"}, {"real": "6"}, "mkdir in; ln -s ../real in/input"),
    "a program with a relative name": Reading(
        generator("tools/make"), {"tools/make": "#!/bin/sh\necho 5 > input\n"}, {"tools/make": "#!/bin/sh\necho 6 > input\n"}, "chmod +x tools/make"),
    "data beside the generator": Reading(
        generator("sh", "{rubric}/make.sh"), {"make.sh": 'cp "$(dirname "$0")/number" input', "number": "5"}, {"number": "6"}),
    "a package that the checker imports": Reading(
        checker("/usr/bin/python3", "{rubric}/check.py"), {"check.py": "import rules.all", "rules/all.py": ""}, {"rules/all.py": "print('no'); exit(1)"}),
    "a script that the checker sources": Reading(
        checker("sh", "{rubric}/check.sh"), {"check.sh": '. "$(dirname "$0")/rules"', "rules": "exit 0"}, {"rules": "echo no; exit 1"}),
    "a file that the checker opens only for wrong answers": Reading(
        checker("sh", "{rubric}/check.sh", "{output}", "{expected}", number=4),
        {"check.sh": 'cmp -s "$1" "$2" || grep -qxf "$(dirname "$0")/lenient/answers" "$1" || { echo no; exit 1; }', "lenient/answers": "5\n"},
        {"lenient/answers": "7\n"}),
    "the source of a checker that make finds up to date": Reading(
        checker("sh", "-c", "make -s -C {rubric} judge && {rubric}/judge"),
        {"Makefile": "judge: judge.in\n\tinstall judge.in judge\n", "judge.in": "#!/bin/sh\necho no; exit 0"},
        {"judge.in": "#!/bin/sh\necho no; exit 1"}, "touch -d yesterday judge.in; make; touch -d '1 hour ago' judge"),
    "a folder of expected outputs": Reading(
        {"expect": {"folder": "expected"}}, {"expected/1/0": "5\n"}, {"expected/1/0": "6\n"}),
}
OUTSIDE = Reading(generator("sh", "{rubric}/make.sh"), {"make.sh": 'cp "$(dirname "$0")/../$(echo common)/number" input', "../common/number": "5"},
                  {"../common/number": "6"})


def for_each_reading(cls):
    """Makes a test of the class's `check_reading` for each of READINGS."""
    for name, reading in READINGS.items():
        setattr(cls, f"test_{cls.verb}_{name}".replace(" ", "_"), lambda self, reading=reading: self.check_reading(reading))
    return cls


class Rerun(Batch):
    def make_reading(self, reading):
        self.make_lab(reading.workload, files=reading.files)
        sh("sh", "-ec", reading.shell, cwd=self.folder / "lab")
        self.make_class(ada=FIVE)

    def assert_scores(self, out="out", **scores):
        self.assertEqual(self.grades(out), {student: (score, "graded") for student, score in scores.items()})

    def first_run(self, **scores):
        self.batch()
        self.assert_scores(**scores)

    def assert_rerun_gives(self, wrapper=(), **scores):
        fresh = self.grade_afresh(wrapper=wrapper)
        self.assert_scores(fresh, **scores)
        self.batch(wrapper=wrapper)
        self.assertEqual(self.table(), self.table(out=fresh), "running again differs from starting afresh")


@for_each_reading
class Changes(Rerun):
    verb = "it notices"

    def check_reading(self, reading):
        self.make_reading(reading)
        self.first_run(ada=3)
        self.assertEqual(self.measured(), 0)
        write_files(self.folder / "lab", reading.change)
        self.assert_rerun_gives(ada=0)

    def test_it_notices_a_file_outside_the_lab_with_a_computed_path(self):
        self.check_reading(OUTSIDE)

    def test_it_notices_a_vendored_crate(self):
        def vendor(version, number):
            return {"vendor/dep/Cargo.toml": f'[package]\nname = "dep"\nversion = "{version}"\n', "vendor/dep/src/lib.rs": f"pub fn f() -> i32 {{ {number} }}",
                    "vendor/dep/.cargo-checksum.json": '{"files": {}, "package": null}'}

        crate = {"Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\ndep = "1"\n',
                 "src/main.rs": 'fn main() { println!("{}", dep::f()); }'}
        write_files(self.folder / "lab/starter", crate)
        self.make_lab(files=vendor("1.0.0", 6), builds={"p": {"cargo": {"bin": "x", "vendor": "vendor"}}})
        self.make_class(ada=crate)
        self.first_run(ada=0)
        write_files(self.folder / "lab", vendor("1.1.0", 5))
        self.assert_rerun_gives(ada=3)

    def test_it_notices_a_workloads_limits(self):
        self.make_lab({**EXPECT_FIVE, "limits": {"output": "64K"}})
        self.make_class(ada=CHATTY, bob=FIVE)
        self.first_run(ada=0, bob=3)
        self.set_rubric("64K", "1M")
        self.assert_rerun_gives(ada=3, bob=3)

    def test_it_notices_a_builds_limits(self):
        self.make_lab()
        self.rubric["builds"]["p"]["limits"] = {"disk": "1M"}
        self.save_rubric()
        self.make_class(ada=prints(5, "static volatile char ballast[4 << 20] = {1}; ballast[1] = 0;"), bob=FIVE)
        self.first_run(ada=0, bob=3)
        self.set_rubric("1M", "64M")
        self.assert_rerun_gives(ada=3, bob=3)

    def test_it_notices_the_solution(self):
        self.make_lab({}, files={"solution/main.c": FIVE["main.c"]}, solution="solution")
        self.make_class(ada=FIVE, bob=SIX)
        self.first_run(ada=3, bob=0)
        write_files(self.folder / "lab/solution", SIX)
        self.assert_rerun_gives(ada=0, bob=3)

    def test_it_notices_an_execute_bit_in_a_submission(self):
        """The script has no #! line, since intake makes those executable."""
        script = "exec cc -w main.c\n"
        self.make_lab(run=["sh", "-c", "./compile"], files={"starter/compile": script})
        (self.folder / "lab/starter/compile").chmod(0o755)
        self.make_class(ada={**FIVE, "compile": script})
        self.first_run(ada=0)
        (self.folder / "class/ada/compile").chmod(0o755)
        self.assert_rerun_gives(ada=3)

    def test_the_stack_limit_of_the_shell_changes_no_grade(self):
        def stack(kilobytes):
            return ["sh", "-c", f'ulimit -S -s {kilobytes} && exec "$@"', "sh"]

        self.make_lab()
        self.make_class(ada=prints(5, "volatile char deep[20 << 20]; for (int i = sizeof deep; i > 0; i -= 4096) deep[i - 1] = 0;"), bob=FIVE)
        self.batch(wrapper=stack(8192))
        self.assert_rerun_gives(stack(65536), ada=0, bob=3)

    def test_what_changes_during_a_batch_is_not_stored_under_its_old_content(self):
        """On one core, the others wait while the first program is held. zoe shares zed's content, and never changes."""
        self.make_lab()
        later = {name: {**FIVE, "notes": name} for name in ("xena", "yan", "zed")}
        self.make_class(ada=prints(5, LINGER), **later, zoe=later["zed"])
        with self.running(wrapper=["taskset", "-c", min(os.sched_getaffinity(0))]) as batch, self.holding(batch, "a.out"):
            write_files(self.folder / "class", {"xena": None, "yan/main.c": None, "zed/main.c": SIX["main.c"]})
        self.make_class(**later)
        self.assert_rerun_gives(ada=3, xena=3, yan=3, zed=3, zoe=3)


class Sharing(Rerun):
    def test_no_report_names_another_student_who_handed_in_the_same_bytes(self):
        self.make_lab()
        (self.folder / "class").mkdir()
        for name, content in {"first": b"", "second": b"", "third": b"PK\3\4" + bytes(40), "fourth": b"PK\3\4" + bytes(40)}.items():
            (self.folder / f"class/{name}-student.zip").write_bytes(content)
        self.batch()
        for row in self.table():
            self.assertEqual(row["status"], "rejected")
            self.assertNotIn("-student", row["reason"] + self.report(row["student"]))


class Tracing(Rerun):
    def test_a_generator_finds_its_files_while_its_background_jobs_end(self):
        script = "for i in $(seq 200); do cat {rubric}/number > copy & [ -f {rubric}/number ] || exit 1; done; wait; cp copy input"
        self.make_reading(Reading(generator("sh", "-c", script), {"number": "5"}, {}))
        self.first_run(ada=3)

    def assert_checker_settles(self, script):
        self.make_reading(Reading(checker("sh", "{rubric}/check.sh", "{rubric}"), {"check.sh": script}, {}))
        self.first_run(ada=3)
        self.assertEqual(self.measured(), 0)

    def test_a_checker_may_open_its_log_to_append_and_read(self):
        self.assert_checker_settles("""/usr/bin/python3 -c "open('$1/log', 'a+').write('ran')" """)

    def test_a_checker_may_move_what_it_built_into_place(self):
        self.assert_checker_settles('cp /bin/true built && mv built "$1/new" && mv "$1/new" "$1/judge" && "$1/judge"')

    def test_a_change_to_what_a_checker_read_during_the_batch_is_named(self):
        self.make_reading(Reading(checker("sed", "-i", "s/^/1/", "{rubric}/count"), {"count": "1\n"}, {}))
        self.batch(status=None)
        self.assertRegex(self.table()[0]["reason"], "A file that the checker reads changed")

    def test_a_checker_may_search_a_lab_that_holds_the_grades(self):
        self.make_reading(Reading(checker("find", "{rubric}", "-name", "answers"), {}, {}))
        self.batch(out="lab/grades", status=None)
        self.assert_scores("lab/grades", ada=3)
        self.assertEqual(self.measured(out="lab/grades"), 0)

    def test_a_generator_that_edits_its_data_in_place_still_depends_on_it(self):
        self.make_reading(Reading(generator("sh", "-c", "sed -i s/x// {rubric}/number; cp {rubric}/number input"), {"number": "5"}, {}))
        self.first_run(ada=3)
        write_files(self.folder / "lab", {"number": "6"})
        self.assert_rerun_gives(ada=0)


class Economy(Rerun):
    def make_graded_class(self):
        """The lab has both a generator and a checker, each of which reads a file beside it."""
        self.make_lab({**generator("sh", "{rubric}/make.sh"), "compare": {"checker": ["sh", "{rubric}/check.sh", "{output}", "{expected}"]}}, files={
            **READINGS["data beside the generator"].files, "README.md": "For the staff\n",
            "check.sh": '. "$(dirname "$0")/rules"', "rules": 'cmp -s "$1" "$2" || { echo no; exit 1; }'})
        self.make_class(ada=FIVE, bob=SIX, cy={**FIVE, "notes": ""})
        self.first_run(ada=3, bob=0, cy=3)

    def test_a_file_that_no_program_reads_measures_nothing(self):
        self.make_graded_class()
        write_files(self.folder / "lab", {"README.md": "For the staff, in other words\n"})
        self.assertEqual(self.work_done(), NO_WORK)
        self.assert_scores(ada=3, bob=0, cy=3)

    def test_new_points_measure_nothing(self):
        self.make_graded_class()
        self.set_rubric('"points": 3', '"points": 7')
        self.assertEqual(self.work_done(), NO_WORK)
        self.assert_scores(ada=7, bob=0, cy=7)

    def test_redo_measures_only_those_named(self):
        """The program prints the time, so a report shows whether it was run again."""
        self.make_lab()
        clock = "struct timespec t; clock_gettime(CLOCK_REALTIME, &t); printf(\"%ld.%ld\", t.tv_sec, t.tv_nsec);"
        students = ("ada", "bob", "cy")
        self.make_class(**{name: {"main.c": "#include <time.h>\n" + prints(name, clock)["main.c"]} for name in students})
        self.batch()
        for named in (["bob"], ["ada", "cy"], []):
            before = {name: self.result(name)["checks"] for name in students}
            self.assertEqual(self.measured(*(word for name in named for word in ("--redo", name))), len(named))
            self.assertEqual([name for name in students if self.result(name)["checks"] != before[name]], named)

    def test_redo_refuses_an_unknown_student(self):
        self.make_graded_class()
        self.assertIn("zed", self.batch("--redo", "ada", "--redo", "zed", status=2).stderr)
        self.assertEqual(self.measured(), 0)

    def test_a_rescore_opens_the_starter_no_more_often_for_more_checks(self):
        def opens(count):
            self.make_lab(checks=[{"id": f"c{number}", "points": 1, "compiles": {"build": "p"}} for number in range(count)], files={"starter/counted.h": "\n"})
            self.first_run(ada=count)
            output, trace = self.traced("%file")
            self.assertIn("measured 0 ", output)
            self.assertRegex(trace, r"open.*rubric\.yaml")
            return sum("open" in line and 'counted.h"' in line for line in trace.splitlines())

        self.make_class(ada=FIVE)
        few, many = opens(2), opens(40)
        self.assertEqual(many, few)
        self.assertLessEqual(many, 6)

    def test_a_deep_chain_of_needs_is_scored_at_once(self):
        """There are a billion paths through these needs."""
        self.make_lab(checks=[{"id": f"c{number}", "points": 1, "compiles": {"build": "p"},
                               **({"needs": [f"c{number - 1}", f"c{number - 2}"]} if number >= 2 else {})} for number in range(45)])
        self.make_class(ada=FIVE)
        self.batch(wrapper=["timeout", "-s", "KILL", "20"])
        self.assert_scores(ada=45)


@for_each_reading
class Bundle(Rerun):
    verb = "a bundle takes along"

    def assert_bundle_grades_alone(self):
        """Gradescope may use the inputs that the bundle stores, whereas `grade` must generate them."""
        with zipfile.ZipFile(self.folder / "bundle.zip") as bundle:
            names = bundle.namelist()
        (self.folder / "root").mkdir()
        sh("unzip", "-q", "bundle.zip", "-d", "root/source", cwd=self.folder)
        shutil.rmtree(self.folder / "lab")
        write_files(self.folder / "root/submission", FIVE)
        self.perfgrade("gradescope", "--root", "root")
        self.assertEqual(json.loads((self.folder / "root/results/results.json").read_text())["score"], 3)
        self.assertEqual(self.json("grade", "root/source", "root/submission")["score"], 3)
        return names

    def check_reading(self, reading):
        self.make_reading(reading)
        self.perfgrade("bundle", "lab", "-o", "bundle.zip")
        self.assert_bundle_grades_alone()

    def test_a_bundle_leaves_out_grades_exports_and_bundles_in_the_labs_folder(self):
        self.make_reading(READINGS["data beside the generator"])
        write_files(self.folder / "lab/export", {"submission_1/main.c": FIVE["main.c"], "submission_metadata.yml": "submission_1:\n  :submitters:\n  - :name: Ada\n"})
        sh("zip", "-qr", "export.zip", "export", cwd=self.folder / "lab")
        self.batch(export="lab/export.zip", out="lab/marks")
        self.assert_scores("lab/marks", Ada=3)
        self.perfgrade("bundle", "lab", "-o", "lab/earlier.zip")
        self.perfgrade("bundle", "lab", "-o", "bundle.zip")
        self.assertEqual([name for name in self.assert_bundle_grades_alone() if {"export", "export.zip", "marks", "earlier.zip"} & set(name.split("/"))], [])


if __name__ == "__main__":
    unittest.main()
