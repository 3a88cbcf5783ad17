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
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
NodeName=localhost CPUs=1 RealMemory=2000
PartitionName=timing Nodes=localhost State=UP
PartitionName=crowded Nodes=localhost State=UP OverSubscribe=FORCE:2
"""
# --clusters needs an accounting database, so this stands in for a job that went to another cluster.
ELSEWHERE = """#!/bin/bash
name=${0##*/}
if [ "$name" = sbatch ]; then echo "$(/usr/bin/sbatch "$@");far"; exit; fi
if [ "${!#}" != --clusters=far ]; then echo "Invalid job id specified" >&2; exit 1; fi
echo "CLUSTER: far"
exec "/usr/bin/$name" "${@:1:$#-1}"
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
            self.assertRegex(sh("scontrol", "show", "job", job), r"(?s)MinMemoryNode=0 .*OverSubscribe=NO")
            self.assertTrue(wait_until(lambda: programs_below(scratch)))
            sh("scancel", f"{job}_0")
            out, err = batch.communicate()
        self.assertEqual(batch.returncode, 0, out + err)
        self.assertIn("has 1 submissions", err)
        self.assertRegex((self.folder / "out/grades.csv").read_text(), r"(?s)ada,2,10,graded.*bob,10,10,graded.*cy,2,10,graded")
        self.assertNotIn("Slurm job", self.perfgrade(*arguments).stderr)
        write_files(self.folder / "class/dee", {**GOOD, "notes": ""})
        self.assertIn("nvalid partition", self.perfgrade(*arguments[:-1], "--partition=absent", status=3).stderr)

    def grade_one(self, *options, **more):
        make_lab(self.folder / "lab")
        write_files(self.folder / "class/cy", WRONG)
        return self.perfgrade("batch", "lab", "class", "-o", "out", "--slurm", "--", *options, **more).stderr

    def assert_graded_in_one_round(self, messages):
        self.assertEqual(messages.count("Slurm job"), 1, messages)
        self.assertIn("cy,2,10,graded", (self.folder / "out/grades.csv").read_text())

    def test_a_job_on_another_cluster_with_the_users_own_memory(self):
        tools = write_files(self.folder / "tools", dict.fromkeys(("sbatch", "squeue", "sinfo", "scontrol"), ELSEWHERE))
        sh("chmod", "-R", "+x", tools)
        messages = self.grade_one("--partition=timing", "--mem-per-cpu=500", env={"PATH": f"{tools}:{os.environ['PATH']}"})
        self.assert_graded_in_one_round(messages)
        self.assertIn("MinMemoryCPU=500M", sh("scontrol", "show", "job", messages.split()[2]))

    def test_a_partition_that_shares_its_nodes_needs_consent(self):
        self.assertIn("crowded has OverSubscribe=FORCE", self.grade_one("--partition=timing,crowded", status=2))
        self.assertEqual(sh("squeue", "--noheader"), "")
        self.assert_graded_in_one_round(self.grade_one("--partition=crowded", "--oversubscribe"))


if __name__ == "__main__":
    if not IS_ROOT or subprocess.run(["unshare", "-n", "-u", "true"]).returncode:
        print("skipped: Slurm needs root and a network namespace")
        sys.exit(77)
    if "IN_OWN_NETWORK" in os.environ:
        unittest.main()
    # Slurm's resolver wants a second address.
    script = 'hostname localhost; ip link set lo up; ip address add 127.0.0.2/8 dev lo; exec "$@"'
    sys.exit(subprocess.run(["unshare", "-n", "-u", "sh", "-ec", script, "sh", sys.executable, "-B", *sys.argv], env={**os.environ, "IN_OWN_NETWORK": "1"}).returncode)
