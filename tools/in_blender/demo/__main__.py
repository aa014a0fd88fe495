import argparse
import importlib

from ...environment import ROOT
from .. import session

STEPS = ("kart", "track", "relay", "roads", "trees", "junctions")
"""Modules of this package, each with `run(out)`."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="build.py demo")
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"any of {', '.join(STEPS)}; all by default")
    steps = parser.parse_args().steps or STEPS
    if unknown := set(steps).difference(STEPS):
        parser.error(f"no such step: {', '.join(sorted(unknown))}")
    out = ROOT / "out"
    out.mkdir(exist_ok=True)
    for step in steps:
        session.reset()
        importlib.import_module(f"{__package__}.{step}").run(out)
    print(f"The results are in {out}")


session.run_main(main)
