"""Every student of an export is there, stays who they are, and loses nothing in the gradebook."""

import csv
import unittest

from harness import Case, sh, write_files

RUBRIC = "format: 1\nstarter: starter\nchecks: [{id: f, points: 3, files: {require: [run-1.csv, run-2.csv, profile.json.gz]}}]\n"
ALL = {"a.c": "b", "run-1.csv": "1", "run-2.csv": "2", "profile.json.gz": "3"}
ONE = {"a.c": "b", "run-1.csv": "1"}


class Roster(Case):
    def setUp(self):
        super().setUp()
        write_files(self.folder / "lab", {"rubric.yaml": RUBRIC, "starter/a.c": "a"})

    def batch(self, *options, **more):
        return self.perfgrade("batch", "lab", "class", "-o", "out", *options, **more)

    def column(self, key, value, file="grades.csv"):
        with open(self.folder / "out" / file, encoding="utf-8-sig", newline="") as table:
            return {row[key]: row[value] for row in csv.DictReader(table)}

    def make_archives(self, archives):
        (self.folder / "class").mkdir(exist_ok=True)
        for name, files in archives.items():
            sh("tar", "czf", self.folder / "class" / name, "-C", write_files(self.folder / "trees" / name, files), ".")

    def test_dates_and_course_numbers_are_not_canvas_ids(self):
        for style in ("2027_01_02", "429_4_lab"):
            sh("rm", "-rf", "class", "out", cwd=self.folder)
            self.make_archives({f"ada_{style}.tar.gz": ALL, f"bob_{style}.tar.gz": ALL, f"zed_{style}.tar.gz": ONE})
            self.batch()
            self.assertEqual(self.column("student", "score"), {f"ada_{style}": "3", f"bob_{style}": "3", f"zed_{style}": "1"})

    def test_an_ambiguous_export_needs_the_flag(self):
        self.make_archives({"ada_101_4_lab.tgz": ALL, "bob_102_4_lab.tgz": ONE})
        self.assertRegex(self.batch(status=2).stderr, r"(?s)ambiguous.*--from gradescope\|canvas\|moodle\|folder")
        self.batch("--from", "canvas")
        self.assertEqual(self.column("id", "score"), {"101": "3", "102": "1"})

    def test_an_override_stays_with_its_student(self):
        for name in ("李明", "王芳"):
            write_files(self.folder / "class" / name, ALL)
        self.batch()
        self.assertEqual(self.column("student", "submission"), {"李明": "李明", "王芳": "王芳"})
        write_files(self.folder, {"out/overrides.csv": "student,check,points,reason\n王芳,total,0,copied, twice\n"})
        write_files(self.folder / "class/张伟", ONE)
        self.batch()
        self.assertEqual(self.column("student", "score"), {"张伟": "1", "李明": "3", "王芳": "0"})
        self.assertIn("copied, twice", (self.folder / "out/results/王芳.html").read_text())

    def test_a_folder_with_ids_by_position_keeps_them(self):
        write_files(self.folder / "out", {".perfgrade/lock": "", "overrides.csv": "student,check,points,reason\n__-2,total,0,copied\n",
                                          "grades.csv": "student,score,id,submission\r\n李明,3,,__\r\n王芳,0,,__-2\r\n"})
        for name in ("张伟", "李明", "王芳"):
            write_files(self.folder / "class" / name, ALL)
        self.batch()
        self.assertEqual(self.column("student", "submission"), {"张伟": "张伟", "李明": "__", "王芳": "__-2"})
        self.assertEqual(self.column("student", "score"), {"张伟": "3", "李明": "3", "王芳": "0"})

    def test_the_gradebook_loses_nothing(self):
        for who in ("first_101", "excused_102"):
            write_files(self.folder / "class", {f"{who}_1_a.c": "b", f"{who}_2_run-1.csv": "1", f"{who}_3_run-2.csv": "2", f"{who}_4_profile-1.json.gz": "3"})
        rows = ["    Points Possible,,,,,100.00", "First,101,,a,S,", "Excused,102,,b,S,EX", "Absent,103,,c,S,EX", "Teammate,104,,d,S,88.00"]
        for names, gap in (("Student", ","), ("LastName,FirstName", ",x,")):
            lines = [f"{names},ID,SIS User ID,SIS Login ID,Section,Lab 4 (55)", *(row.replace(",", gap, 1) for row in rows)]
            write_files(self.folder, {"book.csv": "\n".join(lines)})
            self.batch("--gradebook", "book.csv")
            self.assertEqual(self.column("ID", "Lab 4 (55)", "gradebook.csv"), {"": "100", "101": "100", "102": "EX"})


if __name__ == "__main__":
    unittest.main()
