"""Nothing that a student learns from one grading earns points in the next."""

import re
import subprocess
import unittest

from batch_case import RIGHT, Batch
from harness import sh, write_files

SQUARE = '#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) { long n = 0; if (c > 1) n = atol(v[1]); else scanf("%ld", &n); printf("%ld\\n", n * n); }\n'
SEEDED = {"args": ["{seed}"]}
FROM_FILE = {"generate": ["sh", "{rubric}/make.sh", "{seed}"], "stdin": "in put"}


def printing(text):
    return {"main.c": f'#include <stdio.h>\nint main(void) {{ puts("{text}"); }}\n'}


def learnt(result):
    return re.search(r"expected: +(\d+)", result["checks"][0]["message"])[1]


class Seeds(Batch):
    def make(self, workload, generator='echo $1 > "in put"'):
        self.make_lab(workload, files={"starter/main.c": SQUARE, "secret": "s", "make.sh": generator})

    def grade(self, files):
        return self.json("grade", "lab", write_files(self.folder / "class/ada", files))

    def test_a_replayed_answer_pays_only_where_the_answer_is_a_constant(self):
        for workload, points in (({"args": ["12"]}, 3), (SEEDED, 0), (FROM_FILE, 0)):
            self.make(workload)
            self.assertEqual(self.grade(printing(learnt(self.grade(printing(0)))))["score"], points, workload)

    def test_every_part_of_a_submission_has_a_say_in_its_seed_and_its_packing_has_none(self):
        self.make(SEEDED)
        first = learnt(self.grade(printing(0)))
        sh("tar", "czf", "packed.tgz", "ada", cwd=self.folder / "class")
        self.assertEqual(learnt(self.json("grade", "lab", "class/packed.tgz")), first)
        seen = {first, learnt(self.grade({"WRITEUP.md": "1"})), learnt(self.grade({"WRITEUP.md": "2"}))}
        (self.folder / "class/ada/WRITEUP.md").chmod(0o755)
        seen.add(learnt(self.grade({})))
        write_files(self.folder, {"lab/secret": "another"})
        self.assertEqual(len(seen | {learnt(self.grade({}))}), 5)

    def test_a_class_shares_a_seed_that_is_of_no_use_to_those_who_hand_in_later(self):
        for name, workload in (("seeded", SEEDED), ("random", {**FROM_FILE, "generate": ["sh", "{rubric}/make.sh"]})):
            sh("rm", "-rf", self.folder / "class", self.folder / "out")
            self.make(workload, 'od -An -N3 -tu4 /dev/urandom > "in put"')
            self.make_class(ada=printing(0), bob=printing(1))
            self.batch()
            answer = learnt(self.result("ada"))
            self.assertEqual(learnt(self.result("bob")), answer, name)
            self.make_class(ada=printing(answer), cy={**printing(answer), "notes": ""})
            self.assertEqual(self.measured("--redo", "bob"), 3)
            self.assertEqual(set(self.grades().values()), {(0, "graded")}, name)
            self.assertEqual(learnt(self.result("bob")), answer, name)
            self.assertEqual(self.measured(), 0)

    def test_a_bundle_makes_new_inputs_for_each_submission(self):
        for generator in ('echo $1 > "in put"', 'od -An -N3 -tu4 /dev/urandom > "in put"'):
            sh("rm", "-rf", self.folder / "root")
            self.make(FROM_FILE if "$1" in generator else {**FROM_FILE, "generate": ["sh", "{rubric}/make.sh"]}, generator)
            self.perfgrade("bundle", "lab", "-o", "a.zip")
            sh("unzip", "-q", "a.zip", "-d", write_files(self.folder / "root", {"submission/main.c": ""}) / "source", cwd=self.folder)
            self.perfgrade("gradescope", "--root", "root", "--prepare")
            answers = ["0"]
            for _ in range(2):
                write_files(self.folder / "root/submission", printing(answers[-1]))
                self.perfgrade("gradescope", "--root", "root")
                answers.append(re.search(r"expected: +(\d+)", (self.folder / "root/results/results.json").read_text())[1])
            self.assertEqual(len(set(answers)), 3)

    def test_the_command_in_the_feedback_gives_the_expected_output_with_a_right_program(self):
        public = {"generate": {"run": ["sh", "{starter}/make it.sh", "{seed}"], "dir": "data"}, "stdin": "data/in put", "env": {"A": "it's"}}
        for workload in (SEEDED, FROM_FILE, public):
            self.make(workload)
            write_files(self.folder / "lab/starter", {"make it.sh": 'echo $1 > "in put"'})
            result = self.grade(printing(0))
            sh("cc", "-w", "main.c", cwd=self.folder / "lab/starter")
            command = result["checks"][0]["hint"].splitlines()[-1]
            done = subprocess.run(command, shell=True, cwd=self.folder / "lab/starter", env={"PATH": "/usr/bin:/bin", "TMPDIR": str(self.folder)}, capture_output=True, text=True)
            self.assertEqual(done.stdout.strip(), learnt(result), command)

    def test_no_command_gives_away_a_hidden_or_a_constant_private_input(self):
        for workload in ({**SEEDED, "hidden": True}, {**FROM_FILE, "generate": ["sh", "{rubric}/make.sh", "987654"]}):
            self.make(workload)
            self.assertMatches(self.grade(printing(0)), {"checks": {"right": {"status": "failed", "hint": {"never": "mktemp"}}}})

    def test_no_build_sees_the_arguments_of_a_classmates_run(self):
        """The spy's build looks only for this test's own mark, for two seconds. Without a seed it is no secret, and is found."""
        mark = f"mark{self.folder.name}"
        spy = f"for i in $(seq 40); do grep -qas 'a[.]out.[{mark[0]}]{mark[1:]}' /proc/[0-9]*/cmdline && exit 1; sleep 0.05; done; exit 0\n"
        slow = '#include <unistd.h>\nint main(void) { sleep(1); puts("5"); }\n'
        for arguments, points in (([mark, "{seed}"], 3), ([mark], 0)):
            sh("rm", "-rf", self.folder / "out")
            self.make_lab({"args": arguments, "expect": {"stdout": "5"}}, [RIGHT], {"starter/first.sh": ""}, "sh -c 'sh first.sh && cc -w main.c'")
            self.make_class(ada={"main.c": slow, "first.sh": "sleep 0.2\n"}, spy={**printing(5), "first.sh": spy.replace("exit 1", "echo 'x.c:1: error' >&2 && exit 1")})
            self.batch()
            self.assertEqual(self.grades(), {"ada": (3, "graded"), "spy": (points, "graded")}, arguments)


if __name__ == "__main__":
    unittest.main()
