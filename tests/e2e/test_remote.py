"""The target machine: a real sshd on loopback, whose one key can only grade."""

import fcntl
import json
import os
import pwd
import signal
import socket
import subprocess
import threading
import unittest
from pathlib import Path

from harness import IS_ROOT, Case, installed, sh, wait_until, write_files
from small_lab import GOOD, RUBRIC, WRONG, make_lab, program
from test_boundary import programs_below


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Remote(Case):
    def setUp(self):
        super().setUp()
        self.port = free_port()
        self.scratch = self.open_folder()
        self.server = self.folder / "server"
        self.server.mkdir()
        make_lab(self.folder / "lab")
        write_files(self.folder / "class/ada", GOOD)
        for key in ("server/host", "server/other", "lab/key"):
            sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key)
        settings = {"TMPDIR": self.scratch, "XDG_CACHE_HOME": self.server, **self.sanitizer_options}
        command = f"echo >> {self.server}/calls; {' '.join(f'{name}={value}' for name, value in settings.items())} exec {installed()}/bin/perfgrade serve"
        write_files(self.server, {
            "calls": "",
            "authorized": f'restrict,command="{command}" {(self.folder / "lab/key.pub").read_text()}',
            "config": f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self.server}/host\nAuthorizedKeysFile {self.server}/authorized\n"
                      "StrictModes no\nPidFile none\nUsePAM no\nPasswordAuthentication no\n"})
        self.write_rubric()

    def write_rubric(self, host_key="host", more="", proxy=""):
        user = pwd.getpwuid(os.geteuid()).pw_name
        write_files(self.folder / "lab", {
            "ssh_config": f"Host vm\n HostName 127.0.0.1\n Port {self.port}\n User {user}\n {proxy}\n",
            "rubric.yaml": f"{RUBRIC}target:\n  key: key\n  ssh_config: ssh_config\n  host_key: {(self.server / (host_key + '.pub')).read_text()}{more}"})

    def start_server(self):
        if IS_ROOT:
            Path("/run/sshd").mkdir(exist_ok=True)
        server = subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", self.server / "config"], stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        self.assertTrue(wait_until(lambda: accepts(self.port)))

    def test_programs_run_there_and_references_are_built_once(self):
        self.start_server()
        write_files(self.folder / "class/bob", WRONG)
        self.assertMatches(self.json("grade", "lab", "class/ada", "--on", "vm"), {"score": 10, "host": {"cores": {"between": [1, 9999]}}})
        self.assertMatches(self.json("grade", "lab", "class/bob", "--on", "vm"), {"score": 2, "checks": {"speed": {"status": "skipped"}}})
        self.assertEqual(len(list(self.server.glob("perfgrade/target/builds/*"))), 1)

    def test_inputs_that_are_named_like_clutter_arrive(self):
        self.start_server()
        write_files(self.folder / "lab", {"make.sh": "mkdir CMakeFiles; echo 7 | tee input ._list > CMakeFiles/list\n"})
        probe = 'if (!fopen("._list", "r") || !fopen("CMakeFiles/list", "r")) return 1;'
        write_files(self.folder / "class/ada", {"main.c": program(extra=probe)})
        self.assertMatches(self.json("grade", "lab", "class/ada", "--on", "vm"), {"checks": {"right": {"status": "passed"}}})

    def test_a_bundle_carries_the_target(self):
        self.start_server()
        self.write_rubric(more="  ssh: vm\n")
        self.perfgrade("bundle", "lab", "-o", "a.zip")
        sh("python3", "-m", "zipfile", "-e", "a.zip", "root/source", cwd=self.folder)
        write_files(self.folder / "root/submission", GOOD)
        self.perfgrade("gradescope", "--root", "root")
        self.assertIn('"score": 10.0', (self.folder / "root/results/results.json").read_text())
        self.assertTrue(list(self.server.glob("perfgrade/target/builds/*")))

    def test_student_code_can_read_no_key(self):
        self.start_server()
        probe = "".join(f'if (fopen("{self.folder}/{path}", "r")) return 1;' for path in ("lab/key", "server/host", "server/authorized"))
        write_files(self.folder / "class/ada", {"main.c": program(extra=probe)})
        self.assertEqual(self.json("grade", "lab", "class/ada", "--on", "vm")["score"], 10)

    def test_another_host_key_is_refused(self):
        self.start_server()
        self.write_rubric(host_key="other")
        self.assertMatches(self.json("grade", "lab", "class/ada", "--on", "vm", status=3), {"checks": {"right": {"status": "error", "message": "host key"}}})

    def test_a_target_that_is_off_costs_nothing_and_a_later_batch_finishes(self):
        self.perfgrade("batch", "lab", "class", "-o", "out", "--on", "vm", status=3)
        self.assertIn("ada,2,10,provisional", (self.folder / "out/grades.csv").read_text())
        self.start_server()
        self.perfgrade("batch", "lab", "class", "-o", "out", "--on", "vm")
        self.assertIn("ada,10,10,graded", (self.folder / "out/grades.csv").read_text())

    def test_a_batch_uses_only_what_was_run_on_the_machine_that_it_names(self):
        self.start_server()

        def batch(measured, *options):
            """Gives the timing's pairs, and how often the target has been called."""
            self.assertIn(f"measured {measured} ", self.perfgrade("batch", "lab", "class", "-o", "out", *options).stdout)
            result = json.loads((self.folder / "out/results/ada.json").read_text())
            self.assertEqual(result["score"], 10)
            return result["checks"][2]["data"]["series"][0]["pairs"], len((self.server / "calls").read_text())

        local_pairs, calls = batch(1)
        self.assertEqual(calls, 0)
        remote_pairs, calls = batch(1, "--on", "vm")
        self.assertGreater(calls, 0)
        self.assertFalse([pair for pair in remote_pairs if pair in local_pairs])
        self.assertEqual(batch(0, "--on", "vm"), (remote_pairs, calls + 1))  # to ask what machine it is
        self.assertEqual(batch(0), (local_pairs, calls + 1))

    def test_a_connection_cut_halfway_is_tried_again(self):
        """Through a ProxyCommand, as a cloud's would be. The test ends the first one that it started."""
        self.start_server()
        relay = self.server / "relay.pid"
        self.write_rubric(proxy=f"ProxyCommand bash -c 'exec 3<>/dev/tcp/%h/%p; cat <&3 & echo $$ $! > {relay}; exec cat >&3'")
        write_files(self.folder / "class/ada", {"main.c": program(extra="usleep(300000);")})

        def cut():
            self.assertTrue(wait_until(lambda: programs_below(self.scratch)))
            self.first = relay.read_text()
            for pid in self.first.split():
                os.kill(int(pid), signal.SIGKILL)

        cutter = threading.Thread(target=cut)
        cutter.start()
        result = self.json("grade", "lab", "class/ada", "--on", "vm")
        cutter.join()
        self.assertMatches(result, {"status": "graded", "checks": {"right": {"status": "passed"}}})
        self.assertNotEqual(relay.read_text(), self.first)
        self.assertTrue(wait_until(lambda: not list(self.scratch.iterdir())))

    def test_a_target_that_stays_busy_is_an_error(self):
        self.start_server()
        self.write_rubric(more="time_limit: 1\n")
        lock = self.server / f"perfgrade/{socket.gethostname()}.lock"
        lock.parent.mkdir(mode=0o700)
        with open(lock, "w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            result = self.json("grade", "lab", "class/ada", "--on", "vm", status=3)
        self.assertMatches(result, {"score": 2, "provisional": True, "checks": {"right": {"message": "busy past the time limit"}}})

    def test_a_host_that_does_not_match(self):
        for demand, lack in (("architecture: sparc", "not sparc"), ("cpu: Z80", "does not match Z80"), ("flags: [warp9]", "lacks warp9"), ("cores: 900", "of the 900")):
            write_files(self.folder / "lab", {"rubric.yaml": f"{RUBRIC}target: {{{demand}}}\n"})
            self.assertMatches(self.json("grade", "lab", "class/ada", status=3),
                               {"score": 2, "checks": {"right": {"status": "error", "message": lack}, "speed": {"status": "error"}}})
        self.assertMatches(self.json("check", "class/ada", "--rubric", "lab"), {"score": 10, "notes": ["estimate"]})


if __name__ == "__main__":
    unittest.main()
