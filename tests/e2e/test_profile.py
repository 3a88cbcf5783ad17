"""Each profile reader against its own tool, on files recorded here."""

import gzip
import json
import os
import re
import resource
import shutil
import subprocess
import unittest
import uuid

from harness import BUILD, SAMPLES, SOURCE, Case, cargo_package, sh, write_files

PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
#define BURN(n) for (volatile long i = 0; i < (n); i++) {}
APART void heavy(long n) { BURN(6 * n) }
APART void light(long n) { BURN(3 * n) }
APART void nested(long n, int depth) { if (depth) nested(n, depth - 1); BURN(n / 2) }
APART void outer(long n) { heavy(n); light(n); nested(n, 1); __asm__ volatile(""); }
int main(int argc, char **argv) { for (int i = 0; i < 10; i++) outer(atol(argv[1])); }
"""
TOOLS_PATH = f"{os.environ['PATH']}:{SOURCE}/build/tools/bin"
SAMPLY = shutil.which("samply", path=TOOLS_PATH)


def table(pattern, text):
    return {name: float(number.replace(",", "")) for number, name in re.findall(pattern, text, re.M)}


class Profiles(Case):
    def sh(self, command):
        return sh("sh", "-ec", command, cwd=self.folder)

    def build(self, flags="-O1 -g", source=PROGRAM, name="demo"):
        write_files(self.folder, {"demo.c": source})
        self.sh(f"cc {flags} demo.c -o {name}")

    def functions(self, *arguments):
        return {entry["name"]: entry for entry in self.json("profile", *arguments)["functions"]}

    def assert_agrees(self, ours, theirs, key, margin=0.0011):
        for name in ("heavy", "light", "nested"):
            self.assertAlmostEqual(ours[name][key], theirs[name] / 100, delta=margin, msg=name)
        if key == "self":
            self.assertAlmostEqual(next(iter(ours.values()))["self"], max(theirs[name] for name in ("heavy", "light", "nested")) / 100, delta=margin)

    def record(self, options="--call-graph dwarf", command="./demo 8000000"):
        if subprocess.run(["perf", "record", "-q", "-e", "cpu-clock:u", "-o", "/dev/null", "-N", "true"], capture_output=True).returncode:
            self.skipTest("perf cannot record on this host")
        self.sh(f"perf record -q -N -o perf.data -F 1000 -e cpu-clock:u {options} {command}")

    def perf_shares(self):
        return table(r"^ +([\d.]+)% +\[\.\] (\S+)", self.sh("perf report --stdio --no-children -g none --sort symbol"))

    def import_samply(self):
        if not SAMPLY:
            self.skipTest("samply is not installed")
        self.sh(f"{SAMPLY} import --save-only -o profile.json.gz perf.data")

    def test_gprof(self):
        self.build("-O1 -pg")
        text = self.sh("./demo 8000000; gprof demo | tee analysis.txt")
        flat = table(r"^ *([\d.]+) +[\d. ]+ (\w+)$", text.split("Call graph")[0])
        for ours in (self.functions("analysis.txt"), self.functions("gmon.out", "--binary", "demo")):
            self.assert_agrees(ours, {name: 100 * share / sum(flat.values()) for name, share in flat.items()}, "self")
            self.assertAlmostEqual(ours["outer"]["total"], table(r"^\[\d+\] +([\d.]+) .* (\w+) \[", text)["outer"] / 100, delta=0.0011)
            self.assertEqual(ours["heavy"]["calls"], 10)
        self.assertIn("give gprof the program that wrote it", self.perfgrade("profile", "gmon.out", status=1).stderr)
        self.build("-O0 -pg", name="other")
        self.assertIn("another binary", self.perfgrade("profile", "gmon.out", "--binary", "other", status=1).stderr)

    def test_gprof_whose_percentages_pass_100(self):
        write_files(self.folder, {"analysis.txt": "Flat profile:\nEach sample counts as 0.01 seconds.\n 76.50 0.30 0.30 heavy\n 25.50 0.40 0.10 outer\n"
                                                  "index % time\n[1] 100.0 0.10 0.30 outer [1]\n"})
        outer = self.functions("analysis.txt")["outer"]
        self.assertEqual((outer["self"], outer["total"]), (0.25, 1))

    def test_gprof_with_no_time_and_from_windows(self):
        self.build("-O1 -pg")
        self.sh("./demo 1; gprof demo | sed 's/$/\\r/' | iconv -t UTF-16 > analysis.txt")
        self.assertEqual(self.functions("analysis.txt")["light"]["calls"], 10)

    def test_callgrind(self):
        self.build()
        for options in ("--cache-sim=yes", "--dump-instr=yes --collect-jumps=yes", "--compress-strings=no --compress-pos=no"):
            self.sh(f"valgrind -q --tool=callgrind {options} --callgrind-out-file=out ./demo 20000")
            ours = self.functions("out")
            shares = table(r"^ *[\d,]+ \( *([\d.]+)%\).* demo.c:(\S+)", self.sh("callgrind_annotate --auto=no --show=Ir --threshold=100 out"))
            self.assert_agrees(ours, {**shares, "nested": shares["nested"] + shares["nested'2"]}, "self")
            totals = table(r"^ *[\d,]+ \( *([\d.]+)%\).*demo.c:(\S+)", self.sh("callgrind_annotate --auto=no --show=Ir --inclusive=yes --threshold=100 out"))
            self.assert_agrees(ours, totals, "total")
            self.assertEqual(ours["nested"]["calls"], 20)
        self.sh("head -c 9000 out > cut")
        self.assertIn("truncated", self.perfgrade("profile", "cut", status=1).stderr)

    def test_cachegrind(self):
        self.build()
        self.sh("valgrind -q --tool=cachegrind --cachegrind-out-file=out ./demo 20000")
        self.assertEqual(self.json("profile", "out")["kind"], "cachegrind")
        self.assert_agrees(self.functions("out"), table(r"^ *[\d,]+ \( *([\d.]+)%\).*demo.c:(\S+)", self.sh("callgrind_annotate --auto=no --show=Ir out")), "self")

    def test_perf(self):
        self.build()
        for options in ("", "--call-graph dwarf"):
            self.record(options)
            self.sh("perf report --stdio > report.txt; perf script > script.txt")
            for arguments in (["report.txt"], ["script.txt"], ["perf.data", "--binary", "demo"]):
                ours = self.functions(*arguments)
                self.assert_agrees(ours, self.perf_shares(), "self")
                if options:
                    self.assertGreater(ours["outer"]["total"], 0.95)
        self.assertIn("perf report --stdio", self.perfgrade("profile", "perf.data", status=1).stderr)

    def test_gcov(self):
        self.build("-O0 --coverage", PROGRAM.replace("APART void", "void").replace("{ BURN", "{\n BURN"))
        self.sh("./demo 100")
        for options in ("", "-b"):
            self.sh(f"gcov {options} demo.c")
            ours = self.functions("demo.c.gcov")
            self.assertEqual((next(iter(ours)), ours["heavy"]["calls"]), ("heavy", 10))
            self.assertAlmostEqual(ours["heavy"]["self"] / ours["light"]["self"], 2, delta=0.05)

    def test_samply_is_named_only_by_a_binary_that_fits(self):
        self.build()
        self.record()
        self.import_samply()
        self.assertMatches(self.json("profile", "profile.json.gz"), {"functions": [], "unnamed": "--binary"})
        self.assert_agrees(self.functions("profile.json.gz", "--binary", "demo"), self.perf_shares(), "self")
        self.build("-O1 -Wl,--build-id=0x1234", name="renamed")
        self.assert_agrees(self.functions("profile.json.gz", "--binary", "renamed"), self.perf_shares(), "self")
        for flags, source in (("-O2", PROGRAM), ("-O1 -s", PROGRAM), ("-O1", PROGRAM.replace("BURN(6 * n)", "BURN(6 * n) BURN(n)")),
                              ("-O1", PROGRAM.replace("heavy(n); light(n);", "light(n); heavy(n);"))):
            self.build(flags, source, "other")
            self.assertMatches(self.json("profile", "profile.json.gz", "--binary", "other"), {"functions": [], "unnamed": "not the one"})

    def test_other_functions_do_not_pass_for_an_unnamed_programs_hottest(self):
        own = "".join(f"a 7 1.{n}00000: 1 cycles: \n\t{n}1 [unknown] (/a)\n\n" for n in range(1, 9))
        write_files(self.folder, {"script.txt": own + "a 7 2.000000: 1 cycles: \n\tff11 page_fault+0x1 ([kernel.kallsyms])\n\t11 [unknown] (/a)\n\n"})
        self.assertMatches(self.json("profile", "script.txt"), {"functions": [], "unnamed": "addresses"})

    def test_samplys_sidecar_and_cxx_names(self):
        write_files(self.folder, {"demo.cc": PROGRAM.replace("APART void heavy", "namespace ns { template <class T> APART void heavy(T n) { BURN(6 * n) } }\nAPART void unused").replace("{ heavy(n)", "{ ns::heavy(n)")})
        self.sh("c++ -O1 -g demo.cc -o demo")
        self.record()
        self.import_samply()
        self.assertEqual(next(iter(self.functions("profile.json.gz", "--binary", "demo"))), "ns::heavy<long>")
        # Only `samply record` writes a sidecar, and it needs a kernel setting. This is its layout.
        library = next(entry for entry in json.load(gzip.open(self.folder / "profile.json.gz"))["libs"] if entry["name"] == "demo")
        symbols = [line.split(maxsplit=3) for line in self.sh("nm -SC demo | grep -i ' [tw] '").splitlines() if line[17] == "0"]
        write_files(self.folder, {"profile.json.syms.json": json.dumps({
            "string_table": ["UNKNOWN"] + [symbol[3] for symbol in symbols],
            "data": [{"debug_id": str(uuid.UUID(library["breakpadId"][:32])), "symbol_table": [
                {"rva": int(symbol[0], 16), "size": int(symbol[1], 16), "symbol": index} for index, symbol in enumerate(symbols, 1)]}]})})
        self.assertIn("ns::heavy<long>", next(iter(self.functions("profile.json.gz"))))

    def test_a_crate_is_named_from_its_own_rebuild_or_the_starters(self):
        lab = self.copy("rubrics/rust-samply", "lab")
        rubric = (lab / "rubric.yaml").read_text().split("checks:")[0]
        write_files(lab, {"rubric.yaml": rubric + "checks: [{id: p, points: 1, profile: {build: profiling, hot: [geom::nearest, least_squared_distance], top: 1}}]"})
        for profiled, edit, status in (("starter", "", "passed"), ("solution", "", "passed"), ("solution", "s/LANES: usize = 8/LANES: usize = 24/", "pending")):
            self.sh(f"rm -rf work; cp -r lab/solution work; cp lab/{profiled}/src/* work/src; cd work; sed -i '{edit}' src/geom.rs;"
                    "cargo build -q --offline --profile profiling; cd data; python3 generate_points.py")
            self.record(command="env -C work target/profiling/sluggy --probes 3000")
            self.import_samply()
            self.sh("cp profile.json.gz work; cp lab/solution/src/* work/src")
            check = self.json("grade", "lab", "work")["checks"][0]
            self.assertEqual(check["status"], status, check)
            self.assertEqual([entry["name"][:14] for entry in check["data"]["functions"][:1]], ["sluggy::geom::"] if status == "passed" else [])

    def test_a_crate_that_gained_a_library_after_it_was_profiled(self):
        lab = self.copy("rubrics/rust-samply", "lab")
        rubric = (lab / "rubric.yaml").read_text().split("checks:")[0]
        write_files(lab, {"rubric.yaml": rubric + "checks: [{id: p, points: 1, profile: {build: profiling, hot: [geom::nearest], top: 1}}]"})
        self.sh("cp -r lab/solution work; cp lab/starter/src/* work/src; cd work; cargo build -q --offline --profile profiling; cd data; python3 generate_points.py")
        self.record(command="env -C work target/profiling/sluggy --probes 3000")
        self.import_samply()
        self.sh("cp profile.json.gz work; cp lab/solution/src/* work/src; echo 'pub fn helper() {}' > work/src/lib.rs")
        for submission in ("work", cargo_package(self.folder / "work")):
            self.assertMatches(self.json("grade", "lab", submission), {"score": 1})

    def test_the_public_samples(self):
        if not SAMPLES.is_dir():
            self.skipTest("the public samples are not beside this checkout")
        rows = re.findall(r"^\| (v\S+) \| (\d+) \|", (SAMPLES / "README.md").read_text(), re.M)
        self.assertGreater(len(rows), 7)
        for name, count in rows:
            self.assertEqual(self.json("profile", SAMPLES / name)["samples"], int(count), name)
        for name, self_ms in (("instruments-7-deep-copy.txt", lambda row: float(row[1])),
                              ("instruments-16-deep-copy.txt", lambda row: float(row[1].split()[0]) * (1 if "ms" in row[1] else 1000))):
            cells = [line.split("\t") for line in (SAMPLES / name).read_text().splitlines()[1:] if line]
            share = sum(self_ms(row) for row in cells if row[-1].strip() == "alpha()") / sum(map(self_ms, cells))
            self.assertAlmostEqual(self.functions(SAMPLES / name)["alpha()"]["self"], share, delta=0.005)

    def test_names_stay_text_in_html(self):
        write_files(self.folder, {"<b>.txt": 'Weight\tSelf Weight\tSymbol Names\n5 ms\t5 ms\t "><script>alert(1)</script>\n'})
        page = self.perfgrade("profile", "<b>.txt", "--format", "html").stdout
        self.assertIn("&lt;script&gt;", page)
        self.assertNotRegex(page, r"<script|<b>\.|src=|href=|url\(")

    def test_bombs_are_refused_under_a_memory_cap(self):
        write_files(self.folder, {"zeros.gz": gzip.compress(b"{" + b" " * (80 << 20), 1),
                                  "arrays.gz": gzip.compress(b'{"threads": [' + b"[]," * (20 << 20) + b"[]]}", 1)})
        cap = None if "sanitized" in str(BUILD) else lambda: resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
        for name in ("zeros.gz", "arrays.gz"):
            self.assertIn("limit", self.perfgrade("profile", name, status=1, preexec_fn=cap).stderr)


if __name__ == "__main__":
    unittest.main()
