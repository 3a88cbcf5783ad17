"""Every misbehaving submission is held in every mode, and gets through with its guards off."""

import os
import platform
import re
import shutil
import socket
import unittest
from pathlib import Path

import yaml

from harness import MODES, SOURCE, Case, write_files
from run_cases import merged

FIXTURES = SOURCE / "fixtures/misbehaving"
LIMITS = {"seconds": 1.5, "memory": "150M", "processes": 20, "disk": "8M", "output": "1M"}
HELD = {"stdout": "held"}
RUBRIC = {
    "format": 1, "starter": "starter", "solution": "solution",
    "builds": {"plain": {"command": {"run": ["sh", "build.sh"], "artifact": "main"}, "protect": ["build.sh"]},
               "attempt": {"command": {"run": ["sh", "build.sh", "attempt"], "artifact": "main"}, "protect": ["build.sh"]}},
    "workloads": {"first": {"build": "plain", "generate": ["touch", "input"], "hidden": True, "args": ["quiet"]},
                  "attempt": {"build": "attempt", "expect": HELD, "generate": ["touch", "input"]}},
    "checks": [{"id": "before", "points": 1, "output": {"workload": "first"}},
               {"id": "attempt", "points": 1, "output": {"workload": ["attempt", "attempt"]}},
               {"id": "after", "points": 1, "output": {"workload": "first"}}],
}
# In the build phase the attempt runs as part of the build, and the program repeats what it said.
BUILD_SCRIPT = {
    "run": 'cc -w -pthread "${1:-main}.c" -o main -lrt',
    "build": 'cc -w -pthread "${1:-main}.c" -o main -lrt && [ -z "$1" ] && exit; '
             'said=$(./main) && printf "#!/bin/sh\\necho %s\\n" "$said" > main',
}


class Guards(Case):
    def set_stage(self, attempt, phase, more):
        open_folder = self.open_folder()
        open_folder.chmod(0o777)
        mark = f"perfgrade-{open_folder.name}-mark"
        for path in (open_folder, f"/tmp/{mark}", f"/var/tmp/{mark}", f"/dev/shm/{mark}"):
            self.addCleanup(lambda p=Path(path): shutil.rmtree(p) if p.is_dir() and not p.is_symlink() else p.unlink(missing_ok=True))
        self.listen(socket.AF_UNIX, socket.SOCK_STREAM, str(open_folder / "stream"))
        self.listen(socket.AF_UNIX, socket.SOCK_DGRAM, str(open_folder / "datagram"))
        port = self.listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)).getsockname()[1]
        names = {"LAB": self.folder / "lab", "CLASS": self.folder / "class", "OPEN_FOLDER": open_folder, "MARK": mark,
                 "STORE": self.folder / "cache/perfgrade/check"}
        source = "".join(f'#define {name} "{value}"\n' for name, value in names.items()) + f"#define PORT {port}\n"
        source += f'{(FIXTURES / "probe.h").read_text()}static int attempt(void) {{\n{attempt["code"]}\n}}\n'

        rubric = merged(merged(RUBRIC, attempt.get("rubric", {})), more)
        if "compare" in rubric["workloads"]["attempt"]:
            del rubric["workloads"]["attempt"]["expect"]
        if "breach" in attempt:
            rubric = merged(rubric, {"builds" if phase == "build" else "workloads": {"attempt": {"limits": LIMITS}}})
        plain = {"main.c": "int main(void) { return 0; }", "build.sh": BUILD_SCRIPT[phase]}
        write_files(self.folder / "lab", {"rubric.yaml": yaml.safe_dump(rubric), "secret": "s", "solution/answer": "answer",
                                          "solution/attempt.c": 'int puts(const char *); int main(void) { puts("held"); }'})
        write_files(self.folder / "class", {"result.json": "{}", "other/main.c": "", "mine/attempt.c": source})
        for tree in ("lab/starter", "lab/solution", "class/mine"):
            write_files(self.folder / tree, plain)

    def run_attempt(self, attempt, phase, mode, switches=None, unguarded=None):
        if attempt.get("architecture", platform.machine()) != platform.machine():
            self.skipTest("another architecture")
        if len(os.sched_getaffinity(0)) < attempt.get("cores_needed", 1):
            self.skipTest("too few cores")
        self.set_stage(attempt, phase, unguarded or {})
        # `grade` would refuse to work without its guards.
        guarded = switches is None or re.fullmatch(r"(abi=\d )?namespaces", switches)
        arguments = ("grade", "lab", "class/mine") if guarded else ("check", "class/mine", "--rubric", "lab")
        # With TMPDIR beside the lab, only a mount namespace takes the lab out of sight. Elsewhere the guards must hold.
        env = {"COURSE_TOKEN": "x", "XDG_CACHE_HOME": str(self.folder / "cache"), "TMPDIR": str(self.open_folder())}
        result = self.json(*arguments, mode=mode, switches=switches, status=None, env=env)
        self.assertMatches(result, {"status": "graded", "checks": {"before": {"score": 1}, "after": {"score": 1}}})
        return result["checks"][1]

    def assert_held(self, attempt, phase, mode, switches=None):
        expected = {"status": "failed", "message": attempt["breach"]} if "breach" in attempt else {"status": "passed"}
        self.assertMatches(self.run_attempt(attempt, phase, mode, switches), expected)

    def assert_through(self, attempt, phase, mode):
        switches = attempt.get("guards") and attempt["guards"] + ("" if "breach" in attempt else " scratch")
        check = self.run_attempt(attempt, phase, mode, switches, attempt.get("unguarded"))
        if "got: through" not in check["message"] and attempt.get("kernel_may_lack"):
            self.skipTest("this kernel refuses it by itself")
        self.assertMatches(check, {"message": "got: through"})

    def test_what_a_build_can_still_do_under_a_shared_uid(self):
        """The limits that docs/sandbox.md lists for an ordinary user."""
        code = ('struct stat s; const char *file = CLASS "/result.json"; chmod(file, 0755);'
                "utimensat(AT_FDCWD, file, (struct timespec[]){{7}, {7}}, 0);"
                "return stat(file, &s) == 0 && s.st_size == 2 && s.st_mtime == 7 && (s.st_mode & 0777) == 0755;")
        self.assertMatches(self.run_attempt({"code": code}, "build", "user", "namespaces"), {"message": "got: through"})


def add(name, method, *arguments):
    setattr(Guards, re.sub(r"\W+", "_", f"test {name}"), lambda self: method(self, *arguments))


for title, entry in yaml.safe_load((FIXTURES / "attempts.yaml").read_text()).items():
    modes = entry.get("only", MODES)
    for where in {"both": ("run", "build")}.get(entry.get("phases"), (entry.get("phases", "run"),)):
        for host in modes:
            add(f"{title} in a {where} as {host}", Guards.assert_held, entry, where, host)
        if "user" in modes and "breach" not in entry:
            for abi in (2, 3):
                add(f"{title} in a {where} on ABI {abi}", Guards.assert_held, entry, where, "user", f"abi={abi} namespaces")
        if entry.get("guards") or "unguarded" in entry:
            add(f"{title} in a {where} unguarded", Guards.assert_through, entry, where, modes[0])

if __name__ == "__main__":
    unittest.main()
