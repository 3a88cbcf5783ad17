"""What the tests of `batch` share: a tiny lab, a class, its grades, and the processes of a running batch."""

import contextlib
import csv
import json
import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

from harness import Case, wait_until, write_files
from small_lab import program


def prints(text, first=""):
    return {"main.c": f'#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ {first} puts("{text}"); }}\n'}


FIVE, SIX = prints(5), prints(6)
ECHO = {"main.c": program()}
# Long enough for a test to find it among the processes.
LINGER = "sleep(1);"
# Blank lines at the end are right, unless they pass the limit on output.
CHATTY = {"main.c": '#include <stdio.h>\nint main(void) { puts("5"); for (int i = 0; i < 200000; i++) puts(""); }\n'}
RIGHT = {"id": "right", "points": 3, "output": {"workload": "w"}}
NO_WORK = (0, 0, 0)
EXPECT_FIVE = {"expect": {"stdout": "5"}}


def descendants(ancestor):
    """The names of the living processes below one, by their ids."""
    children = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if fields := re.match(r"(?s)(\d+) \((.*)\) [^Z] (\d+) ", file.read_text(errors="replace")):
                children.setdefault(int(fields[3]), {})[int(fields[1])] = fields[2]
    found, waiting = {}, [ancestor]
    while waiting:
        below = children.pop(waiting.pop(), {})
        found.update(below)
        waiting += below
    return found


def signal_descendant(ancestor, pid, number):
    """False if it has ended. The descriptor keeps the signal from a stranger that was given the same id."""
    with contextlib.suppress(ProcessLookupError), contextlib.ExitStack() as cleanup:
        handle = os.pidfd_open(pid)
        cleanup.callback(os.close, handle)
        if pid in descendants(ancestor):
            signal.pidfd_send_signal(handle, number)
            return True
    return False


class Batch(Case):
    """The lab is in lab/, the class in class/, and the grades in out/."""

    def make_lab(self, workload=EXPECT_FIVE, checks=(RIGHT,), files=None, run="cc -w main.c", **more):
        """A lab with the build `p` and the workload `w`. Its starter prints the number that it reads."""
        self.rubric = {"format": 1, "starter": "starter", "builds": {"p": {"command": {"run": run, "artifact": "a.out"}}},
                       "workloads": {"w": {"build": "p", **workload}}, "checks": [dict(check) for check in checks], **more}
        write_files(self.folder / "lab", {"starter/main.c": ECHO["main.c"], **(files or {})})
        self.save_rubric()

    def save_rubric(self):
        write_files(self.folder, {"lab/rubric.yaml": json.dumps(self.rubric, indent=1)})

    def set_rubric(self, old, new):
        file = self.folder / "lab/rubric.yaml"
        self.assertIn(old, file.read_text())
        file.write_text(file.read_text().replace(old, new))

    def make_class(self, **students):
        for name, files in students.items():
            write_files(self.folder / "class" / name, files)

    def set_overrides(self, *rows):
        """A new folder is made as `batch` would, for its owner only."""
        (self.folder / "out").mkdir(mode=0o700, exist_ok=True)
        write_files(self.folder, {"out/overrides.csv": "\n".join(["student,check,points,reason", *rows, ""])})

    def batch(self, *options, export="class", out="out", **more):
        return self.perfgrade("batch", "lab", export, "-o", out, *options, **more)

    def measured(self, *options, **more):
        """Runs the batch, and gives the number of submissions that it says it measured."""
        return int(re.search(r"measured (\d+) ", self.batch(*options, **more).stdout)[1])

    def traced(self, calls, *options, **more):
        """Runs the batch, and gives what it printed and the system calls of those kinds."""
        trace = self.folder / "trace"
        done = self.batch(*options, wrapper=["strace", "-f", "--seccomp-bpf", "-s", "200", "-e", f"trace={calls}", "-o", trace], **more)
        return done.stdout, trace.read_text()

    def work_done(self, *options, **more):
        """Runs the batch, and counts the submissions that it says it measured, its compilations, and its runs of programs."""
        output, trace = self.traced("execve", *options, **more)
        return (int(re.search(r"measured (\d+) ", output)[1]),
                *(len(re.findall(pattern, trace)) for pattern in (r'execve\("[^"]*/cc", .*"main\.c"', r'execve\("[^"]*/a\.out"')))

    def table(self, name="grades.csv", out="out"):
        content = (self.folder / out / name).read_bytes()
        self.assertTrue(content.startswith(b"\xef\xbb\xbf"))
        return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))

    def grades(self, out="out"):
        return {row["student"]: (float(row["score"]), row["status"]) for row in self.table(out=out)}

    def report(self, student, ending="json", out="out"):
        submission = next(row["submission"] for row in self.table(out=out) if row["student"] == student)
        return (self.folder / out / f"results/{submission}.{ending}").read_text()

    def result(self, student, out="out"):
        return json.loads(self.report(student, out=out))

    def grade_afresh(self, **options):
        """Grades into a new folder with the same overrides, and gives its name."""
        fresh = tempfile.mkdtemp(prefix="fresh-", dir=self.folder)
        shutil.copy(self.folder / "out/overrides.csv", fresh)
        self.batch(out=fresh, **options)
        return fresh

    @contextlib.contextmanager
    def running(self, *arguments, **options):
        """A batch, or the given command, that goes on during the block. Afterwards its `output` is what it printed."""
        with self.launch(*(arguments or ("batch", "lab", "class", "-o", "out")), **options) as process:
            try:
                yield process
            except BaseException:
                process.kill()
                raise
            process.output = "".join(process.communicate())

    def signal_first(self, process, name, number):
        """Waits for a process of that name below `process`, signals it, and gives its id."""
        pid = wait_until(lambda: next((pid for pid, its_name in descendants(process.pid).items() if its_name == name), None))
        self.assertTrue(pid and signal_descendant(process.pid, pid, number), f"no {name} was running")
        return pid

    @contextlib.contextmanager
    def holding(self, process, name):
        """Keeps the first process of that name stopped during the block."""
        pid = self.signal_first(process, name, signal.SIGSTOP)
        try:
            yield
        finally:
            signal_descendant(process.pid, pid, signal.SIGCONT)
