"""A folder includes only the folders below it in the table of docs/architecture.md."""

import os
import re
import unittest

from harness import SOURCE, Case, write_files


def breaches(root):
    order = re.findall(r"^\| *`((?:grader/[\w-]+|sandbox))/` *\|", (root / "docs/architecture.md").read_text(), re.MULTILINE)
    folders = {"sandbox", *(f"grader/{path.name}" for path in (root / "grader").iterdir() if path.is_dir() and any(path.iterdir()))}
    found = [f"{folder}/ is not in the table" for folder in sorted(folders - set(order))]
    found += [f"{folder}/ is in the table, but does not exist" for folder in order if folder not in folders]
    for rank, folder in enumerate(order):
        for file in sorted((root / folder).rglob("*.[ch]")):
            for name in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', file.read_text(), re.MULTILINE):
                target = os.path.relpath(file.parent / name, root) if (file.parent / name).exists() else name
                if any(target.startswith(f"{above}/") for above in order[:rank]):
                    found.append(f"{file.relative_to(root)} includes {target}")
    return found


class Includes(Case):
    def test_they_point_one_way(self):
        found = breaches(SOURCE)
        self.assertFalse(found, "\n".join(["", *found]))

    def test_each_kind_of_breach_is_found(self):
        write_files(self.folder, {
            "docs/architecture.md": "| `grader/top/` | a |\n| `grader/gone/` | b |\n| `grader/low/` | c |\n| `sandbox/` | d |\n",
            "grader/top/a.h": '#include "grader/low/b.h"\n#include "sandbox/c.h"\n#include <stdio.h>\n',
            "grader/low/b.h": '#include "../top/a.h"\n',
            "grader/new/d.c": "",
            "sandbox/c.h": '#include "grader/low/b.h"\n'})
        self.assertEqual(breaches(self.folder), ["grader/new/ is not in the table", "grader/gone/ is in the table, but does not exist",
                                                 "grader/low/b.h includes grader/top/a.h", "sandbox/c.h includes grader/low/b.h"])


if __name__ == "__main__":
    unittest.main()
