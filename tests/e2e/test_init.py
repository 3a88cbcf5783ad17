"""init on projects that are not one plain program, and the builds and handouts that those need."""

import unittest

import yaml

from harness import Case, write_files

ECHO = '#include <stdio.h>\nint main(int n, char **v) { printf("sum %s\\n", n > 1 ? v[1] : "1"); }\n'
MAKEFILE = "walker: main.c\n\tcc main.c -o $@\n"
CMAKE = "cmake_minimum_required(VERSION 3.10)\nproject(p C)\n"


class Init(Case):
    def init(self, files, folder="."):
        self.out = self.perfgrade("init", write_files(self.folder / "p", files) / folder, "-o", "lab").stdout
        self.rubric = yaml.safe_load((self.folder / "lab/rubric.yaml").read_text())
        return [check["id"] for check in self.rubric["checks"]]

    def starter_earns(self, check):
        result = self.json("check", "lab/starter", "--rubric", "lab", "--only", check)
        self.assertMatches(result, {"checks": {check: {"status": "passed"}}})

    def test_a_plain_make_project_gets_no_profile_and_no_write_up(self):
        self.assertEqual(self.init({"Makefile": MAKEFILE, "main.c": ECHO}), ["correct", "speed"])

    def test_a_template_gets_a_write_up(self):
        self.assertIn("writeup", self.init({"main.c": ECHO, "WRITEUP.md": "# Why\n"}))
        self.starter_earns("correct")

    def test_a_makefile_that_needs_a_variable(self):
        self.init({"Makefile": "ifndef N\n$(error N is not set)\nendif\n" + MAKEFILE, "main.c": ECHO})
        self.assertRegex(self.out, "(?s)To do: .*N is not set.*`variables`")
        self.assertRegex(self.perfgrade("verify", "lab", status=1).stdout, "(?s)short .*N is not set")
        self.rubric["builds"]["release"]["make"]["variables"] = {"N": 1}
        write_files(self.folder / "lab", {"rubric.yaml": yaml.safe_dump(self.rubric)})
        self.starter_earns("correct")

    def test_a_library_crate_is_built_by_a_command_that_finds_cargo(self):
        self.assertEqual(self.init({"Cargo.toml": '[package]\nname = "a-b"\nversion = "0.1.0"\n', "src/lib.rs": "pub fn f() {}"}), ["compiles"])
        self.starter_earns("compiles")

    def test_a_cmake_library(self):
        self.assertEqual(self.init({"CMakeLists.txt": CMAKE + "add_library(sums f.c)\n", "f.c": "int f;"}), ["compiles"])
        self.starter_earns("compiles")

    def test_a_python_script(self):
        self.assertEqual(self.init({"a.py": "N = 1", "my sums.py": "import a\nif __name__ == '__main__':\n    print(a.N)\n"}), ["correct", "speed"])
        self.starter_earns("correct")

    def test_a_script_stays_in_place_through_its_build(self):
        self.init({"go": "#!/bin/sh\necho 1\n"})
        self.rubric["builds"]["release"]["command"]["run"] = "sh -n go"
        write_files(self.folder / "lab", {"rubric.yaml": yaml.safe_dump(self.rubric)})
        self.starter_earns("correct")

    def test_a_lab_that_uses_its_repository(self):
        self.init({".git/HEAD": "", "tools/common.mk": "include ../../tools/rule.mk\n", "tools/rule.mk": MAKEFILE, "answers/main.c": ECHO,
                   "labs/one/Makefile": "# see ../../answers\ninclude ../../tools/common.mk\n", "labs/one/main.c": ECHO}, "labs/one")
        self.assertEqual(sorted(path.name for path in (self.folder / "lab/starter").iterdir()), ["labs", "tools"])
        self.starter_earns("correct")

    def test_a_lab_that_finds_its_repository_through_a_variable(self):
        lists = 'project(lab C)\nstring(REGEX REPLACE "/labs/.*" "" top "${CMAKE_SOURCE_DIR}")\ninclude(${top}/tools/labs.cmake)\n'
        self.init({".git/HEAD": "", "tools/labs.cmake": "add_executable(lab main.c)\n", "answers/main.c": ECHO,
                   "labs/one/CMakeLists.txt": lists, "labs/one/main.c": ECHO}, "labs/one")
        self.assertEqual(sorted(path.name for path in (self.folder / "lab/starter").iterdir()), ["labs", "tools"])
        self.starter_earns("correct")

    def test_a_lab_that_links_objects_from_its_repository(self):
        self.init({".git/HEAD": "", "utils/main.c": '#include "echo.h"\n', "utils/echo.h": ECHO, "answers/main.c": ECHO,
                   "one/Makefile": "lab: ../utils/main.o\n\t$(CC) -o $@ $^\n"}, "one")
        self.assertEqual(sorted(path.name for path in (self.folder / "lab/starter").iterdir()), ["one", "utils"])
        self.starter_earns("correct")

    def test_a_project_in_a_subfolder(self):
        self.init({"README.md": "Lab", "code/Makefile": MAKEFILE, "code/main.c": ECHO})
        self.starter_earns("correct")

    def test_nothing_to_build(self):
        self.init({"a.txt": "text"})
        self.assertIn("Give the build its command", self.out)
        self.assertIn("build.sh", self.perfgrade("verify", "lab", status=1).stdout)

    def test_a_handout_times_a_workload_without_its_checker(self):
        self.init({"main.c": ECHO})
        self.rubric["compare"] = {"checker": ["sh", "{rubric}/judge.sh", "{output}", "{expected}"]}
        self.rubric["workloads"]["main"]["expect"] = {"stdout": "424242"}
        self.rubric["checks"][1]["speed"].update(curve={0.001: 0, 0.002: 1}, budget=0.1)
        write_files(self.folder / "lab", {"rubric.yaml": yaml.safe_dump(self.rubric), "judge.sh": "exit 0 # 424242\n"})
        self.perfgrade("handout", "lab", "-o", "handout")
        for file in (self.folder / "handout").rglob("*"):
            self.assertNotRegex(file.name + (file.read_text() if file.is_file() else ""), "424242|judge")
        self.assertMatches(self.json("check", "handout", status=None),
                           {"checks": {"correct": {"status": "pending"}, "speed": {"status": "passed", "name": "the grader checks more"}}})


if __name__ == "__main__":
    unittest.main()
