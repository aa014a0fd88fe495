import argparse
import importlib
import os
import tempfile
from pathlib import Path

import bpy

from .. import session
from . import Row

BENCHMARKS = ("track", "styles", "forest", "junctions")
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
            rows += importlib.import_module(f"{__package__}.{name}").rows(Path(scratch))
    print(f"\nBlender {bpy.app.version_string}, {os.cpu_count()} cores, synthetic data\n")
    print("| Measure | Trackside | Baseline | Ratio |\n|---|---|---|---|")
    for row in rows:
        ours, baseline = (
            f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}" for value in (row.ours, row.baseline)
        )
        print(f"| {row.measure} | {ours} {row.unit} | {baseline} {row.unit} | {row.ours / row.baseline:.2f} |")


session.run_main(main)
