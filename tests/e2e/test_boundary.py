"""The grader proves its boundary, refuses without one, and leaves nothing behind."""

import math
import os
import select
import signal
import socket
import struct
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, IS_ROOT, MODES, Case, installed, sh, wait_until, write_files

RUBRIC = """format: 1
starter: starter
solution: solution
builds: {plain: {command: {run: [cc, main.c, -o, main], artifact: main}}}
workloads: {only: {build: plain, processes: true, expect: {stdout: ""}}}
checks: [{id: runs, points: 1, output: {workload: only}}, {id: writeup, points: 1, writeup: {}}]
"""
QUIET = "int main(void) {}"
INHERITS_NOTHING = """#include <signal.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
static rlim_t soft(int resource) { struct rlimit limit; getrlimit(resource, &limit); return limit.rlim_cur; }
int main(void) {
    return soft(RLIMIT_STACK) != 8 << 20 || soft(RLIMIT_NOFILE) != 1024 || umask(0) != 022 || personality(-1) != 0 ||
           (soft(RLIMIT_AS) & soft(RLIMIT_DATA) & soft(RLIMIT_CPU)) != RLIM_INFINITY || signal(SIGPIPE, SIG_IGN) != SIG_DFL;
}"""
COUNTS_CORES = "#include <sys/sysinfo.h>\n#include <unistd.h>\nint main(void) { return sysconf(_SC_NPROCESSORS_ONLN) != 1 || get_nprocs() != 1; }"
KEEPS_A_FILE = """#include <fcntl.h>
#include <unistd.h>
int main(void) {
    if (open("/tmp/NAME", O_CREAT | O_EXCL | O_WRONLY, 0644) < 0) return 1;
    if (PAUSE) { write(1, "x", 1); for (int i = 0; i < 30; i++) usleep(10000); }
    return access("/tmp/NAME", W_OK);
}"""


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

    def test_the_shell_of_the_grader_does_not_reach_the_program(self):
        self.make(INHERITS_NOTHING)
        shell = "ulimit -Ss 1024 -Sn 200 -Sv 8000000 -St 500 -Sd 8000000; umask 077; trap '' PIPE; exec setarch -R \"$@\""
        for mode in MODES if IS_ROOT else ("user",):
            self.assertEqual(self.json("grade", "lab", "class/work", mode=mode, wrapper=["bash", "-c", shell, "bash"])["score"], 2)

    def test_a_pool_of_processes_works_for_a_user_on_ubuntu(self):
        """That host has no namespaces for users, and a Landlock that does not confine signals."""
        script = "import multiprocessing as m, time; m.Pool(1).map(abs, [1]); p = m.Process(target=time.sleep, args=[9]); p.start(); p.terminate()"
        self.make(f'#include <unistd.h>\nint main(void) {{ return execl("/usr/bin/python3", "/usr/bin/python3", "-Sc", "{script}", NULL); }}')
        self.assertEqual(self.json("grade", "lab", "class/work", mode="user", switches="abi=4 namespaces")["score"], 2)

    def test_a_hard_limit_that_is_too_low_is_an_error(self):
        self.make()
        result = self.json("grade", "lab", "class/work", mode="user", wrapper=["prlimit", "--stack=4194304"], status=3)
        self.assertMatches(result, {"status": "error", "checks": {"runs": {"message": "ulimit -Hs.*limits.stack"}}})

    def test_a_large_host_shows_only_the_cores_of_the_workload(self):
        self.make(COUNTS_CORES)
        if not IS_ROOT or subprocess.run(["unshare", "-m", "true"]).returncode:
            self.skipTest("needs a mount namespace")
        online = write_files(self.open_folder(), {"online": "0-63\n"}) / "online"
        script = f'mount --bind {online} /sys/devices/system/cpu/online && [ "$(getconf _NPROCESSORS_ONLN)" = 64 ] && exec "$@"'
        sh("chown", "-R", "4321:4321", self.folder)
        hosts = ([], [BUILD / "bin/old-kernel"], ["setpriv", "--bounding-set", "-sys_admin,-sys_ptrace"],
                 ["setpriv", "--reuid=4321", "--regid=4321", "--clear-groups", "env", f"HOME={self.folder}"])
        for host in hosts:
            result = self.json("grade", "lab", "class/work", wrapper=["unshare", "-m", "sh", "-c", script, "sh", *host])
            self.assertEqual(result["score"], 2, host)

    def test_a_scratch_folder_in_any_shared_folder_works(self):
        self.make(KEEPS_A_FILE.replace("NAME", self.folder.name).replace("PAUSE", "0"))
        for shared in ("/tmp", "/dev/shm"):
            scratch = Path(sh("mktemp", "-d", "-p", shared).strip())
            self.addCleanup(sh, "rm", "-rf", scratch)
            scratch.chmod(0o1777)
            if os.statvfs(scratch).f_flag & os.ST_NOEXEC:
                continue
            for switches in (None, "namespaces"):
                self.assertEqual(self.json("grade", "lab", "class/work", mode="user", switches=switches, env={"TMPDIR": str(scratch)})["score"], 2)

    def test_a_paused_run_and_another_keep_their_own_tmp(self):
        """Both make a file of one name, which fails if the other's is in sight."""
        if not IS_ROOT:
            self.skipTest("needs root")
        folder = self.open_folder()
        write_files(folder, {"main.c": KEEPS_A_FILE.replace("NAME", folder.name).replace("PAUSE", "1")})
        sh("cc", "main.c", cwd=folder)
        launcher = installed() / "libexec/perfgrade/perfgrade-sandbox"
        for host in ([], [BUILD / "bin/old-kernel"], ["setpriv", "--bounding-set", "-sys_admin,-sys_ptrace"]):
            runs = []
            for uid in (2_000_000_000 + os.getpid(), 2_005_000_000 + os.getpid()):
                ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
                self.addCleanup(ours.close)
                with theirs:
                    run = subprocess.Popen([*host, launcher, "--control=0", f"--uid={uid}", "--read=/usr", f"--read={folder}", "--seconds=20",
                                            f"--scratch={folder}/{uid}", "--", folder / "a.out"], stdin=theirs, stdout=subprocess.PIPE)
                self.addCleanup(run.stdout.close)
                turn = 0
                while not select.select([run.stdout], [], [], 0)[0]:
                    turn += 0.02
                    ours.send(struct.pack("d", turn))
                    ours.recv(4096)
                runs.append((run, ours))
            for run, ours in runs:
                self.assertIsNone(run.poll(), host)
                ours.send(struct.pack("d", math.inf))
                self.assertEqual(run.wait(), 0, host)
            self.assertFalse(Path("/tmp", folder.name).exists())


if __name__ == "__main__":
    unittest.main()
