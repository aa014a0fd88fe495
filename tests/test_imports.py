"""No module of the add-on or of a crate imports itself, however indirectly."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

from tools.environment import ROOT


def test_the_add_on_has_no_import_circle():
    def imported(path):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                for alias in node.names:
                    places = (each for stem in (source / alias.name, source) for each in files_of(stem))
                    yield next(filter(graph.__contains__, places))

    def files_of(stem):
        return stem.with_suffix(".py"), stem / "__init__.py"

    graph = dict.fromkeys((ROOT / "blender_addon").rglob("*.py"))
    graph = {path: set(imported(path)) for path in graph}
    assert sum(map(len, graph.values())) > len(graph)
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("crate", sorted(path.parts[-3] for path in ROOT.glob("rust/*/src/lib.rs")))
def test_a_crate_has_no_import_circle(crate):
    """Among its top-level modules, and among the children of each."""
    root, graph = ROOT / "rust" / crate / "src", {}
    owners = {}
    for module, names in re.findall(r"use (\w+)::([^;]*);", (root / "lib.rs").read_text(encoding="utf-8")):
        if names == "*":
            text = (root / f"{module}.rs").read_text(encoding="utf-8")
            names = " ".join(re.findall(r"^pub (?:struct|enum|type|fn|const) (\w+)", text, re.MULTILINE))
        owners |= dict.fromkeys(re.findall(r"\w+", names), module)
    for path in set(root.rglob("*.rs")) - {root / "lib.rs"}:
        module, text = path.relative_to(root).parts[0].removesuffix(".rs"), path.read_text(encoding="utf-8")
        paths = re.findall(r"^use crate::(\w+|\{[^}]*)", text, re.MULTILINE)
        used = {owners.get(name, name) for names in paths for name in re.findall(r"\w+", names)}
        graph.setdefault(module, set()).update(used - {module})
        siblings = re.findall(r"^use super::(\w+)", text, re.MULTILINE)
        graph[path.with_suffix("")] = {path.parent / name for name in siblings}
    assert crate != "spline" or "path" in graph["lane"]
    TopologicalSorter(graph).prepare()
