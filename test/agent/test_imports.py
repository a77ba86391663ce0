"""The agent's imports run one way."""

import ast
import unittest
from pathlib import Path

import container_vm

ROOT = Path(container_vm.__file__).parent
# Each imports only from those after it.
LAYERS = ["__main__.py", "loop.py", "ports", "effects", "store", "system", "core", "spec"]


def imported_by(file):
    """The agent's files that this one imports, wherever in it the import stands."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for path in [source / alias.name for alias in node.names] if source.is_dir() else [source]:
                yield path.with_suffix(".py").relative_to(ROOT)


IMPORTS = {file.relative_to(ROOT): set(imported_by(file)) for file in ROOT.rglob("*.py") if file.stem != "__init__"}


class ImportsTest(unittest.TestCase):
    def test_the_package_names_its_folders_in_order(self):
        self.assertEqual({file.parts[0] for file in IMPORTS}, set(LAYERS))
        self.assertIn(", ".join(LAYERS[2:]), container_vm.__doc__)

    def test_no_folder_imports_from_one_above_it(self):
        upward = [
            f"{file} imports {other}"
            for file, others in IMPORTS.items()
            for other in others
            if LAYERS.index(other.parts[0]) < LAYERS.index(file.parts[0])
        ]
        self.assertEqual(upward, [])

    def test_no_files_import_each_other_in_a_circle(self):
        left = set(IMPORTS)
        while leaves := {file for file in left if not IMPORTS[file] & left}:
            left -= leaves
        self.assertEqual(left, set())

    def test_the_core_imports_no_clock_file_socket_or_thread(self):
        def from_the_library(folder):
            nodes = [node for file in ROOT.glob(f"{folder}/*.py") for node in ast.walk(ast.parse(file.read_text()))]
            names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
            return names | {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}

        pure = {"__future__", "dataclasses", "functools", "itertools", "math", "re", "typing"}
        self.assertLessEqual(from_the_library("core"), pure)
        # It is all that the core imports. It has pathlib only to name paths, and datetime only for the calendar.
        for_text = {"base64", "contextlib", "datetime", "hashlib", "json", "pathlib", "posixpath", "shlex"}
        self.assertLessEqual(from_the_library("spec"), {*pure, *for_text, "ipaddress", "urllib.parse"})

    def test_every_file_is_used(self):
        self.assertEqual(set(IMPORTS) - set().union(*IMPORTS.values()), {Path("__main__.py")})
