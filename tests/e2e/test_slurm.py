"""batch --slurm on a real one-node Slurm, in a network namespace of the test's own."""

import os
import subprocess
import sys
import unittest

from harness import IS_ROOT, Case, sh, write_files
from small_lab import GOOD, WRONG, make_lab, program
from test_boundary import programs_below, wait_until

CONFIG = """ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
SlurmctldLogFile={0}/slurmctld.log
SlurmdLogFile={0}/slurmd.log
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=localhost CPUs=1
PartitionName=timing Nodes=localhost State=UP
"""


class Slurm(Case):
    def setUp(self):
        super().setUp()
        cluster = write_files(self.folder / "slurm", {"slurm.conf": CONFIG.format(self.folder / "slurm"), "state/.keep": "", "spool/.keep": ""})
        os.environ["SLURM_CONF"] = str(cluster / "slurm.conf")
        for daemon in ("slurmctld", "slurmd"):
            process = subprocess.Popen([f"/usr/sbin/{daemon}", "-D"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            self.addCleanup(process.wait)
            self.addCleanup(process.terminate)
        self.assertTrue(wait_until(lambda: "idle" in subprocess.run(["sinfo", "-h"], capture_output=True, text=True).stdout))

    def test_a_class_with_a_lost_task(self):
        make_lab(self.folder / "lab")
        for name, files in (("ada", {**GOOD, "main.c": program(extra="usleep(600000); n++;")}), ("bob", GOOD), ("cy", WRONG)):
            write_files(self.folder / "class" / name, files)
        scratch = self.open_folder()
        arguments = ("batch", "lab", "class", "-o", "out", "--slurm", "--", "--partition=timing")
        with self.launch(*arguments, env={"TMPDIR": str(scratch)}) as batch:
            job = batch.stderr.readline().split()[2]
            self.assertIn("OverSubscribe=NO", sh("scontrol", "show", "job", job))
            self.assertTrue(wait_until(lambda: programs_below(scratch)))
            sh("scancel", f"{job}_0")
            out, err = batch.communicate()
        self.assertEqual(batch.returncode, 0, out + err)
        self.assertIn("has 1 submissions", err)
        self.assertRegex((self.folder / "out/grades.csv").read_text(), r"(?s)ada,2,10,graded.*bob,10,10,graded.*cy,2,10,graded")
        self.assertNotIn("Slurm job", self.perfgrade(*arguments).stderr)
        write_files(self.folder / "class/dee", {**GOOD, "notes": ""})
        self.assertIn("nvalid partition", self.perfgrade(*arguments[:-1], "--partition=absent", status=3).stderr)


if __name__ == "__main__":
    if not IS_ROOT or subprocess.run(["unshare", "-n", "-u", "true"]).returncode:
        print("skipped: Slurm needs root and a network namespace")
        sys.exit(77)
    if "IN_OWN_NETWORK" in os.environ:
        unittest.main()
    # Slurm's resolver wants a second address.
    script = 'hostname localhost; ip link set lo up; ip address add 127.0.0.2/8 dev lo; exec "$@"'
    sys.exit(subprocess.run(["unshare", "-n", "-u", "sh", "-ec", script, "sh", sys.executable, "-B", *sys.argv], env={**os.environ, "IN_OWN_NETWORK": "1"}).returncode)
