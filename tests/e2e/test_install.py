"""The Debian packages, unpacked outside the checkout."""

import gzip
import re
import unittest

from harness import BUILD, SOURCE, Case, cargo_package, installed, sh


class Install(Case):
    def test_the_packages_grade_and_bundle(self):
        sh("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        program, labs = (next(self.folder.glob(f"{name}_*.deb")) for name in ("perfgrade", "perfgrade-labs"))
        self.assertRegex(sh("dpkg-deb", "--field", program, "Depends"), r"(?=.*libarchive).*\bgit\b")
        self.assertNotRegex(sh("dpkg-deb", "--contents", program), "solution|rubrics/")
        root = self.open_folder()
        for package in (program, labs):
            sh("dpkg-deb", "--extract", package, root)
        for path in ("man/man1/perfgrade.1.gz", "man/man5/perfgrade-rubric.5.gz", "bash-completion/completions/perfgrade"):
            self.assertTrue((root / "usr/share" / path).exists(), path)
        perfgrade = root / "usr/bin/perfgrade"
        sh(perfgrade, "init", "--lab", "rust-samply", "-o", "lab", cwd=self.folder)
        crate = cargo_package(self.copy("rubrics/rust-samply/solution", "work"))
        self.assertIn("Score: 12 / 12", sh(perfgrade, "grade", "lab", crate, cwd=self.folder))
        sh(perfgrade, "bundle", "lab", "-o", "a.zip", cwd=self.folder)
        self.assertRegex(sh("unzip", "-l", self.folder / "a.zip"), r"(?s)source/sandbox/main.c.* run_autograder.* setup.sh")

    def test_completion(self):
        for words, expected in (("gra", "grade gradescope"), ("check --pa", "--pack"), ("profile --format h", "html")):
            script = (f"source {installed()}/share/bash-completion/completions/perfgrade; COMP_WORDS=(perfgrade {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1));"
                      f"_perfgrade {installed()}/bin/perfgrade '' ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}")
            self.assertEqual(sh("bash", "-c", script).strip(), expected)

    def test_the_manual_has_every_key_and_option(self):
        code = "".join(path.read_text() for path in (SOURCE / "grader").rglob("*.[ch]"))
        keys = re.findall(r'FIELD\(\w+, (\w+),|\.key = "(\w+)"', code)
        manual = (SOURCE / "docs/rubric.md").read_text()
        self.assertEqual([key for key in map("".join, keys) if key != "member" and not re.search(rf"[`{{ ]{key}[`:]", manual)], [])
        manual = (SOURCE / "docs/commands.md").read_text()
        for command in re.findall(r"^  (\w+) ", self.perfgrade("--help").stdout, re.M):
            for word in [f"perfgrade {command}", *re.findall(r"--(?!help|output)\w+", self.perfgrade(command, "--help").stdout)]:
                self.assertIn(word, manual)

    def test_manual_pages_show_no_markup(self):
        pages = list(BUILD.glob("packaging/*.gz"))
        self.assertEqual(len(pages), 2)
        for page in pages:
            self.assertNotRegex(gzip.decompress(page.read_bytes()).decode(), r"\S\.PD|\|---")

    def test_includes_point_one_way(self):
        order = re.findall(r"^\| `(?:grader/)?(\w+)/`", (SOURCE / "docs/architecture.md").read_text(), re.M)
        for path in [*(SOURCE / "grader").rglob("*.[ch]"), *(SOURCE / "sandbox").glob("*.[ch]")]:
            for folder in re.findall(r'#include "(?:grader/)?(\w+)/', path.read_text()):
                self.assertGreaterEqual(order.index(folder), order.index(path.parent.name), f"{path} includes {folder}")


if __name__ == "__main__":
    unittest.main()
