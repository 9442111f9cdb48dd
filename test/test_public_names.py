"""Each subpackage lists its public modules, and no other part imports the rest."""

import ast
import importlib
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "egomas_ros"


def dotted(path):
    return ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)


PACKAGES = {dotted(file.parent): file.parent for file in SOURCE.glob("*/**/__init__.py")}


def test_every_public_name_is_a_module():
    for package, folder in PACKAGES.items():
        public = importlib.import_module(package).__all__
        assert public and set(public) <= {path.stem for path in folder.iterdir()}, package


def test_only_public_names_are_imported_from_outside():
    private = set()
    for file in SOURCE.rglob("*.py"):
        imports = [n for n in ast.walk(ast.parse(file.read_bytes())) if type(n) is ast.ImportFrom]
        for name in (f"{node.module}.{alias.name}" for node in imports for alias in node.names):
            for package, folder in PACKAGES.items():
                if name.startswith(f"{package}.") and folder not in file.parents:
                    module = name.removeprefix(f"{package}.").split(".")[0]
                    if module not in importlib.import_module(package).__all__:
                        private.add(f"{dotted(file)}: {name}")
    assert private == set()
