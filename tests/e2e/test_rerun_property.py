"""After any sequence of edits, overrides, late arrivals and kills, the rerun's grades equal a fresh folder's.

PERFGRADE_SEEDS chooses the seeds: one, as in 17, or a range, as in 1-50. A seed fixes the steps, but not what
is running at the moment of a kill.
"""

import os
import random
import signal
import time
import unittest

from batch_case import CHATTY, ECHO, FIVE, SIX, Batch, descendants, prints, signal_descendant
from harness import write_files
from small_lab import program

SOURCES = {"echo": ECHO, "five": FIVE, "six": SIX, "chatty": CHATTY, "broken": {"main.c": "nonsense"}, "aborts": prints(5, "raise(SIGABRT);")}
STARTERS = [ECHO["main.c"], program(extra="n = 11 - n;")]
CHECKS = [{"id": "builds", "points": 1, "compiles": {"build": "p"}},
          {"id": "style", "points": 2, "manual": {}},
          {"id": "right", "points": 3, "output": {"workload": "w"}},
          {"id": "checked", "points": 4, "output": {"workload": "v"}}]
# These start no other program: a script that goes on after its child was killed would be the lab's own fault.
SCRIPTS = {"make.sh": 'read -r number < "${0%/*}/number"; echo "$number" > input',
           "check.sh": '. "${0%/*}/rules"; read -r answer < "$1"; [ "$answer" = "$wanted" ] || { echo no; exit 1; }'}


class Property(Batch):
    """Each step changes something, and gives a line that says what."""

    maxDiff = None

    def step_submission(self):
        return self.hand_in(self.draw.choice(self.students))

    def step_late_arrival(self):
        self.students.append(self.draw.choice([name for name in ("al", "bob", "cy", "dee", "eve", "李明", "王芳", "zed") if name not in self.students]))
        return self.hand_in(self.students[-1])

    def step_removal(self):
        student = self.students.pop(self.draw.randrange(len(self.students)))
        write_files(self.folder / "class", {student: None})
        self.overrides = {key: points for key, points in self.overrides.items() if key[0] != student}
        return student

    def step_points(self):
        check = self.draw.choice(self.rubric["checks"])
        check["points"] = self.draw.randint(1, 9)
        return f"{check['id']} is worth {check['points']}"

    def step_needs(self):
        index = self.draw.randrange(1, len(CHECKS))
        check = self.rubric["checks"][index]
        check["needs"] = [earlier["id"] for earlier in self.draw.sample(CHECKS[:index], self.draw.randint(1, index))]
        return f"{check['id']} needs {check['needs']}"

    def step_generator_data(self):
        return self.switch("number", "5\n", "6\n")

    def step_checker_helper(self):
        return self.switch("rules", "wanted=5", "wanted=6")

    def step_starter(self):
        return self.switch("starter/main.c", *STARTERS)

    def step_limits(self):
        name = self.draw.choice("wv")
        limits = self.rubric["workloads"][name]["limits"]
        limits["output"] = "1M" if limits["output"] == "64K" else "64K"
        return f"{name} has {limits}"

    def step_override(self):
        key = self.draw.choice(self.students), self.draw.choice([check["id"] for check in CHECKS] + ["total"])
        self.overrides[key] = self.draw.choice([0, 0.5, 1])
        return f"{key} gets {self.overrides[key]}"

    def step_withdrawn_override(self):
        key = self.draw.choice([*self.overrides] or [None])
        self.overrides.pop(key, None)
        return str(key)

    def step_redo(self):
        student = self.draw.choice(self.students)
        self.batch("--redo", student)
        return student

    def step_killed_batch(self):
        return self.interrupt(lambda batch, number, _: batch.send_signal(number))

    def step_killed_descendant(self):
        def kill(batch, number, share):
            while batch.poll() is None:
                below = sorted(descendants(batch.pid))
                if below and signal_descendant(batch.pid, below[int(share * len(below))], number):
                    return

        return self.interrupt(kill)

    def interrupt(self, kill):
        """A new comment in every submission leaves the batch with work to be interrupted in."""
        moment, number, share = self.draw.random(), self.draw.choice([signal.SIGKILL, signal.SIGTERM]), self.draw.random()
        for student in self.students:
            with open(self.folder / "class" / student / "main.c", "a") as source:
                source.write(f"\n// {moment}\n")
        # The victim could be the process that LeakSanitizer starts.
        with self.running(env={"TMPDIR": str(self.open_folder())}, find_leaks=False) as batch:
            time.sleep(moment * self.duration)
            kill(batch, number, share)
        return f"{number.name} at {moment:.0%} of a run; the batch ended with {batch.returncode}"

    def hand_in(self, student):
        name = self.draw.choice([*SOURCES])
        self.make_class(**{student: SOURCES[name]})
        return f"{student} hands in {name}"

    def switch(self, name, one, other):
        file = self.folder / "lab" / name
        file.write_text(other if file.read_text() == one else one)
        return repr(file.read_text()[-100:])

    def check_seed(self, seed):
        self.draw, self.students, self.overrides = random.Random(seed), ["al", "cy", "王芳", "zed"], {}
        shared = {"build": "p", "generate": ["sh", "{rubric}/make.sh"], "stdin": "input"}
        self.make_lab(checks=CHECKS, files={**SCRIPTS, "number": "5\n", "rules": "wanted=5"}, workloads={
            "w": {**shared, "limits": {"output": "1M"}},
            "v": {**shared, "limits": {"output": "64K"}, "compare": {"checker": ["sh", "{rubric}/check.sh", "{output}"]}}})
        self.make_class(al=ECHO, cy=CHATTY, 王芳=SIX, zed=FIVE)
        began = time.monotonic()
        self.batch()
        # Kills are spread over the length of a run, so that they land in one on any host.
        self.duration = time.monotonic() - began
        self.assertEqual([self.grades()[student][0] for student in self.students], [8, 4, 1, 8])
        # Every seed takes every kind of step.
        steps = [name for name in dir(self) if name.startswith("step_")] * 2 + ["step_override"] * 4
        self.draw.shuffle(steps)
        log = []
        try:
            for index, step in enumerate(steps):
                log.append(step.removeprefix("step_"))
                log[-1] += f": {getattr(self, step)()}"
                self.save_rubric()
                self.set_overrides(*(f"{student},{check},{points},by hand" for (student, check), points in self.overrides.items()))
                if self.draw.random() < 0.4 or "killed" in step or index == len(steps) - 1:
                    log.append("run again, and compare")
                    self.batch()
                    self.assertEqual(self.table(), self.table(out=self.grade_afresh()))
        except AssertionError as failure:
            raise AssertionError("\n".join([str(failure), f"With PERFGRADE_SEEDS={seed}, after:", *log])) from None


FIRST, _, LAST = (os.environ.get("PERFGRADE_SEEDS") or "1-2").partition("-")
for each in range(int(FIRST), int(LAST or FIRST) + 1):
    setattr(Property, f"test_seed_{each}", lambda self, seed=each: self.check_seed(seed))

if __name__ == "__main__":
    unittest.main()
