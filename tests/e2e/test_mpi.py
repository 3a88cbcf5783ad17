"""Workloads with `ranks`, under both MPI libraries."""

import os
import socket
import subprocess
import unittest
import zipfile

import yaml

from harness import IS_ROOT, Case, installed, sh, write_files

LIBRARIES = ("openmpi", "mpich")
PROGRAM = r"""#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
%s
int main(int argc, char **argv) {
    int rank, size, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    %s
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%%d %%d\n", size, sum);
    return MPI_Finalize();
}
"""
HONEST = PROGRAM % ("", "")
CMAKE = ("cmake_minimum_required(VERSION 3.10)\nproject(lab C)\nfind_package(MPI REQUIRED)\n"
         "add_executable(lab main.c)\ntarget_link_libraries(lab MPI::MPI_C)\n")
# Names those of the test's own listeners that it reaches: by TCP, by stream and by datagram.
REACH = r"""#include <netinet/in.h>
#include <stdio.h>
#include <sys/un.h>
static void reach(void) {
    struct sockaddr_in port = {AF_INET, htons(%d), {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un stream = {AF_UNIX, "%s/stream"}, datagram = {AF_UNIX, "%s/datagram"};
    int pair[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    if (connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&port, sizeof port) == 0) puts("tcp");
    if (connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&stream, sizeof stream) == 0) puts("stream");
    if (sendto(socket(AF_UNIX, SOCK_DGRAM, 0), "x", 1, 0, (void *)&datagram, sizeof datagram) == 1) puts("datagram");
    if (connect(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&stream, sizeof stream) == 0) puts("stand-in");
    if (connect(pair[0], (void *)&stream, sizeof stream) == 0) puts("pair");
}
"""


def has_namespaces(mode):
    as_user = {"user": 65534, "group": 65534} if IS_ROOT and mode == "user" else {}
    command = ["unshare", "--net", "--mount", *(["--map-root-user"] if mode == "user" else []), "true"]
    return subprocess.run(command, capture_output=True, cwd="/", **as_user).returncode == 0


class Mpi(Case):
    def need_namespaces(self, mode="root" if IS_ROOT else "user"):
        if not has_namespaces(mode):
            self.skipTest(f"no namespaces as {mode}")

    def make_lab(self, workloads, source=HONEST, builds=None, checks=None, starter=HONEST):
        rubric = {
            "format": 1, "starter": "starter", "solution": "starter",
            "builds": builds or {name: {"command": {"run": f"mpicc.{name} -w main.c", "artifact": "a.out"}} for name in LIBRARIES},
            "workloads": {name: {"ranks": 2, "cores": 1, **settings} for name, settings in workloads.items()},
            "checks": checks or [{"id": name, "points": 1, "output": {"workload": name}} for name in workloads]}
        write_files(self.folder, {"lab/rubric.yaml": yaml.safe_dump(rubric), "lab/starter/main.c": starter, "mine/main.c": source,
                                  "lab/starter/CMakeLists.txt": CMAKE, "mine/CMakeLists.txt": CMAKE})

    def grade(self, **options):
        return self.json("grade", "lab", "mine", status=None, **options)

    def test_cmake_finds_each_library_and_its_launcher_is_picked(self):
        self.need_namespaces()
        builds = {name: {"cmake": {"target": "lab", "defines": {"MPI_EXECUTABLE_SUFFIX": f".{name}"}}} for name in LIBRARIES}
        self.make_lab({name: {"build": name, "ranks": 3, "expect": {"stdout": "3 3"}} for name in LIBRARIES}, builds=builds)
        self.assertMatches(self.grade(), {"status": "graded", "score": 2})

    def test_a_failure_in_one_rank_is_the_students(self):
        self.need_namespaces()
        faults = {
            "crash": ("*(volatile int *)0 = 1;", "crashed with SIGSEGV .* in (rank 1|one of its ranks)", "same number of ranks"),
            "abort": ("MPI_Abort(MPI_COMM_WORLD, 3);", "called MPI_Abort in rank 1|failed in one of its ranks", "mpiexec.* -n 2"),
            "invalid": ("MPI_Send(&rank, 1, MPI_INT, 9, 0, MPI_COMM_WORLD);", "error in MPI_Send|failed in one of its ranks", "ranks"),
            "deadlock": ("sleep(20);", "went over the time limit", "deadlock")}
        code = "".join(f'if (rank == 1 && !strcmp(argv[1], "{name}")) {fault[0]}\n' for name, fault in faults.items())
        self.make_lab({f"{library}-{name}": {"build": library, "args": [name], "limits": {"seconds": 2 if name == "deadlock" else 20}}
                       for library in LIBRARIES for name in faults}, PROGRAM % ("", code))
        self.assertMatches(self.grade(), {"status": "graded", "checks": {
            f"{library}-{name}": {"status": "failed", "message": fault[1], "hint": fault[2]}
            for library in LIBRARIES for name, fault in faults.items()}})

    def test_scaling_sets_the_count_of_ranks_and_sleeping_gains_nothing(self):
        self.need_namespaces()
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("too few cores")
        checked = "if (size != atoi(argv[1])) abort();"
        scaling = {"workload": "run", "cores": [1, 2], "curve": {0.6: 0, 0.9: 1}, "budget": 1}
        self.make_lab({"run": {"build": "mpich", "args": ["{cores}"], "cores": 2}}, starter=PROGRAM % ("", checked),
                      source=PROGRAM % ("", checked + "if (size == 1) usleep(300000);"),
                      checks=[{"id": "scales", "points": 1, "scaling": scaling}])
        self.assertMatches(self.grade(), {"status": "graded", "checks": {"scales": {"score": 0, "data": {"doubt": "."}}}})

    def test_asan_finds_a_ranks_overflow_and_none_of_the_librarys_leaks(self):
        self.need_namespaces()
        builds = {"asan": {"command": {"run": "mpicc.openmpi -w -g -fsanitize=address main.c", "artifact": "a.out"}}}
        workloads = {"right": {"build": "asan"}, "wrong": {"build": "asan", "args": ["overflow"]}}
        self.make_lab(workloads, PROGRAM % ("", "if (rank == 1 && argc > 1) ((volatile char *)malloc(4))[4] = 1;"), builds,
                      [{"id": name, "points": 1, "clean": {"workload": name, "tool": "asan"}} for name in workloads])
        self.assertMatches(self.grade(), {"checks": {"right": {"status": "passed"},
                                                     "wrong": {"status": "failed", "message": "heap-buffer-overflow"}}})

    def test_scaling_refuses_a_workload_whose_cores_are_not_its_ranks(self):
        scaling = {"workload": "run", "cores": [1, 2], "curve": {0.6: 0, 0.9: 1}}
        self.make_lab({"run": {"build": "mpich"}}, checks=[{"id": "scales", "points": 1, "scaling": scaling}])
        self.assertIn("one rank on each core", self.perfgrade("verify", "lab", status=2).stderr)

    def test_hosts_without_namespaces_point_to_a_target(self):
        self.make_lab({"run": {"build": "mpich"}})
        for mode in ("gradescope", "container"):
            with self.subTest(mode):
                self.assertMatches(self.grade(mode=mode), {"checks": {"run": {
                    "status": "error", "message": "network of their own", "hint": "target machine"}}})
        self.assertMatches(self.json("verify", "lab", mode="container", status=None),
                           {"findings": {"mpi": {"status": "short", "hint": "target machine"}}})

    def test_bundle_warns_and_installs_the_libraries(self):
        self.need_namespaces()
        self.make_lab({"run": {"build": "mpich"}})
        self.assertIn("cannot run on Gradescope", self.perfgrade("bundle", "lab", "-o", "lab.zip").stdout)
        with zipfile.ZipFile(self.folder / "lab.zip") as bundle:
            self.assertRegex(bundle.read("setup.sh").decode(), "lab_packages=.*libopenmpi-dev.*libmpich-dev")

    def set_up_listeners(self):
        """The code that tries the listeners, and their folder."""
        folder = self.open_folder()
        self.listen(socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "stream"))
        self.listen(socket.AF_UNIX, socket.SOCK_DGRAM, str(folder / "datagram"))
        listener = self.listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        return REACH % (listener.getsockname()[1], folder, folder), folder

    def test_ranks_reach_no_listener_and_leave_no_process(self):
        reach, folder = self.set_up_listeners()
        name = folder.name[-15:]
        linger = f'if (fork() == 0) {{ setsid(); prctl(PR_SET_NAME, "{name}"); for (int i = 0; i < 1024; i++) close(i); sleep(20); _exit(0); }}'
        self.make_lab({library: {"build": library} for library in LIBRARIES}, PROGRAM % (reach + "#include <sys/prctl.h>", "reach();" + linger))
        for mode in ("root", "user"):
            with self.subTest(mode):
                self.need_namespaces(mode)
                self.assertMatches(self.grade(mode=mode), {"status": "graded", "score": 2})
                self.assertNotIn(name, sh("ps", "-eo", "comm"))

    def test_each_guard_is_what_keeps_a_listener_out_of_reach(self):
        """Without MPI's launcher, which would listen on the host's network. The sockets' folder is in view."""
        self.need_namespaces()
        reach, folder = self.set_up_listeners()
        write_files(folder, {"main.c": reach + 'int main(void) { reach(); puts("done"); }'})
        sh("cc", "-w", "main.c", cwd=folder)
        for switches, reached in (("", []), ("network", ["tcp"]), ("families", ["stream", "datagram"])):
            with self.subTest(switches):
                said = sh(installed(switches) / "libexec/perfgrade/perfgrade-sandbox", "--ranks", "--scratch", self.folder / "scratch",
                          "--read", "/usr", "--write", folder, "--", folder / "a.out")
                self.assertEqual(said.split(), [*reached, "done"])


if __name__ == "__main__":
    unittest.main()
