"""No module of the add-on or of the spline crate imports itself, however indirectly."""

import ast
import re
from graphlib import TopologicalSorter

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


def test_the_spline_crate_has_no_import_circle():
    """Among its top-level modules, and among the children of each."""
    root, graph = ROOT / "rust/spline/src", {}
    exports = re.findall(r"pub use (\w+)::(.*);", (root / "lib.rs").read_text(encoding="utf-8"))
    owners = {name: module for module, names in exports for name in re.findall(r"\w+", names)}
    for path in set(root.rglob("*.rs")) - {root / "lib.rs"}:
        module, text = path.relative_to(root).parts[0].removesuffix(".rs"), path.read_text(encoding="utf-8")
        paths = re.findall(r"^use crate::(\w+|\{[^}]*)", text, re.MULTILINE)
        used = {owners.get(name, name) for names in paths for name in re.findall(r"\w+", names)}
        graph.setdefault(module, set()).update(used - {module})
        graph[module, path.stem] = {(module, name) for name in re.findall(r"^use super::(\w+)", text, re.MULTILINE)}
    assert "path" in graph["lane"]
    TopologicalSorter(graph).prepare()
