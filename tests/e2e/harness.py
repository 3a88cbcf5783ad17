"""Installs the build under test, and runs it as each kind of host would."""

import atexit
import functools
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from runner import Program

# Every file that ends in unittest.main() then takes part in `scripts/test NAME PART`, and reports its skips.
unittest.main = Program

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERFGRADE_BUILD", SOURCE / "build/test")).resolve()
SAMPLES = SOURCE.parent / "shared/samples"
IS_SANITIZED = "PERFGRADE_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
IS_ROOT = os.geteuid() == 0
MODES = ("root", "user", "gradescope")
DEFAULT_MODE = "root" if IS_ROOT else "user"
ORDINARY_UID = 1_900_000_000 + os.getpid() if IS_ROOT else os.geteuid()

os.umask(0o022)
SCRATCH = Path(tempfile.mkdtemp(prefix="perfgrade-test-", dir="/var/tmp"))
SCRATCH.chmod(0o711)
atexit.register(subprocess.run, ["rm", "-rf", SCRATCH])


def sh(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not (outcome := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return outcome


def install():
    """The prefix of a new installation, which the caller may change."""
    prefix = Path(tempfile.mkdtemp(prefix="prefix-", dir=SCRATCH))
    prefix.chmod(0o755)
    sh("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


@functools.cache
def installed(switches=None):
    """The prefix of a shared installation. With `switches`, its launcher has those guards off."""
    prefix = install()
    if switches is not None:
        helpers = prefix / "libexec/perfgrade"
        shutil.copy(BUILD / "bin/switchable-sandbox", helpers / "perfgrade-sandbox")
        (helpers / "switches").write_text(switches + "\n")
    return prefix


@functools.cache
def users_path():
    """A PATH with a Rust that an ordinary user can reach, wherever root's is."""
    sysroot = Path(sh("rustc", "--print", "sysroot").strip())
    if sysroot == Path("/usr"):
        return "/usr/bin:/bin"
    for part in ("bin", "lib"):
        shutil.copytree(sysroot / part, SCRATCH / "rust" / part, copy_function=link_or_copy)
    return f"{SCRATCH}/rust/bin:/usr/bin:/bin"


@functools.cache
def path_with_reftable():
    """A PATH whose git has reftable and which confined code can reach, or None."""
    if "ref-format" in subprocess.run(["git", "init", "-h"], capture_output=True, text=True).stdout:
        return users_path()
    if not (IS_ROOT and (SOURCE / "build/git/bin/git").exists()):
        return None
    prefix = Path(tempfile.mkdtemp(prefix="perfgrade-test-", dir="/opt"))
    atexit.register(subprocess.run, ["rm", "-rf", prefix])
    prefix.chmod(0o755)
    (prefix / "bin").mkdir()
    link_or_copy(SOURCE / "build/git/bin/git", prefix / "bin/git")
    (prefix / "lib").mkdir()
    for library in (SOURCE / "build/git/lib").glob("*.so*"):
        link_or_copy(library.resolve(), prefix / "lib" / library.name)
    return f"{prefix}/bin:{users_path()}"


def write_files(folder, files):
    """Writes texts or bytes by relative path. None removes a file."""
    for name, content in files.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def cargo_package(folder):
    sh("cargo", "package", "--offline", "--allow-dirty", "--no-verify", "--target-dir", "target", cwd=folder)
    return next((folder / "target/package").glob("*.crate"))


class Case(unittest.TestCase):
    """Each test has a private folder, self.folder."""

    def use_reftable(self):
        """The environment for git and perfgrade."""
        if not path_with_reftable():
            self.skipTest("git has reftable from 2.45")
        return {"PATH": path_with_reftable()}

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.addCleanup(subprocess.run, ["rm", "-rf", self.folder])
        self.sanitizer_options = self.watch_sanitizers() if IS_SANITIZED else {}
        os.environ.update(self.sanitizer_options)

    def watch_sanitizers(self):
        """Reports go to files, since nobody may read the standard error of a forked worker or of the ssh side.
        GCC's UBSan writes to no file, so it aborts, and ASan reports that."""
        reports = self.open_folder()

        def fail_on_reports():
            if text := "".join(file.read_text(errors="replace") for file in reports.iterdir()):
                self.fail(text)

        self.addCleanup(fail_on_reports)
        return {"G_SLICE": "always-malloc", "ASAN_OPTIONS": f"log_path={reports}/report:handle_abort=1",
                "UBSAN_OPTIONS": f"log_path={reports}/report:abort_on_error=1"}

    def open_folder(self):
        """A folder that any uid can use, as TMPDIR must be."""
        folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        folder.chmod(0o1777)
        return folder

    def listen(self, family, kind, address):
        listener = socket.socket(family, kind)
        self.addCleanup(listener.close)
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen(8)
        if family == socket.AF_UNIX:
            os.chmod(address, 0o777)
        return listener

    def copy(self, source, name):
        return Path(shutil.copytree(SOURCE / source, self.folder / name))

    def launch(self, *arguments, mode=DEFAULT_MODE, switches=None, prefix=None, env=None, wrapper=(), find_leaks=True, **options):
        if mode != "user" and not IS_ROOT:
            self.skipTest("needs root")
        command = [*wrapper, (prefix or installed(switches)) / "bin/perfgrade", *arguments]
        environment = dict(os.environ, G_SLICE="always-malloc", XDG_CACHE_HOME=str(self.folder / "cache"))
        if mode == "gradescope":
            command.insert(0, BUILD / "bin/old-kernel")
        if mode == "container":  # root with Landlock, but without the two capabilities that Docker withholds
            command[:0] = ["setpriv", "--bounding-set", "-sys_admin,-sys_ptrace"]
        if mode == "user" and IS_ROOT:
            sh("chown", "-hR", f"{ORDINARY_UID}:{ORDINARY_UID}", self.folder)
            environment = {"PATH": users_path(), "HOME": str(self.folder), "G_SLICE": "always-malloc", **self.sanitizer_options}
            options.update(user=ORDINARY_UID, group=ORDINARY_UID, extra_groups=[])
        if IS_SANITIZED and not find_leaks:
            environment["ASAN_OPTIONS"] += ":detect_leaks=0"
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([str(word) for word in command], env={**environment, **(env or {})},
                                text=True, stdin=subprocess.DEVNULL, **options)

    def perfgrade(self, *arguments, status=0, **options):
        with self.launch(*arguments, **options) as process:
            out, err = process.communicate()
        self.assertNotRegex(err or "", "Sanitizer|: runtime error: ")
        if status is not None:
            self.assertEqual(process.returncode, status, f"{out}{err}")
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments, **options):
        done = self.perfgrade(*arguments, "--format", "json", **options)
        self.assertTrue(done.stdout, done.stderr)
        return json.loads(done.stdout)

    def assertMatches(self, actual, expected, whole=None):
        """Texts are patterns to search for, and {"between": [a, b]} is a range. Lists of objects
        with ids are matched by id; in other lists, each expected item must match some item."""
        context = json.dumps(whole or actual)[:6000]
        if isinstance(expected, dict) and "between" in expected:
            self.assertTrue(expected["between"][0] <= actual <= expected["between"][1], f"{actual} {expected} {context}")
        elif isinstance(expected, dict) and "never" in expected:
            self.assertNotRegex(json.dumps(actual), expected["never"], context)
        elif isinstance(expected, dict):
            if isinstance(actual, list):
                actual = {item.get("id", index) if isinstance(item, dict) else index: item for index, item in enumerate(actual)}
            self.assertIsInstance(actual, dict, context)
            for key, value in expected.items():
                self.assertMatches(actual.get(key), value, whole or actual)
        elif isinstance(expected, list) and expected:
            for pattern in expected:
                self.assertRegex("\n".join(actual), pattern, context)
        elif isinstance(expected, str):
            self.assertIsInstance(actual, str, f"{expected} {context}")
            self.assertRegex(actual, expected, context)
        else:
            self.assertEqual(actual, expected, context)
