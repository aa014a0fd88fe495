import argparse
import importlib
import os
import tempfile
from pathlib import Path

import bpy

from .. import session
from . import Row

BENCHMARKS = (
    "city",
    "ground",
    "gltf",
    "kart",
    "scaling",
    "core",
    "estimate",
    "styles",
    "roads",
    "forest",
    "junctions",
    "growth",
    "export",
)
"""Modules of this package, each with `rows(scratch)`."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="build.py bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; all by default")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names).difference(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    rows: list[Row] = []
    for name in names:
        session.reset()
        with tempfile.TemporaryDirectory() as scratch:
            for row in importlib.import_module(f"{__package__}.{name}").rows(Path(scratch)):
                print(row, flush=True)
                rows.append(row)
    print(f"\nBlender {bpy.app.version_string}, {os.cpu_count()} cores\n")
    print("| Measure | Trackside | Baseline | Ratio | Target |\n|---|---|---|---|---|", *rows, sep="\n")


session.run_main(main)
