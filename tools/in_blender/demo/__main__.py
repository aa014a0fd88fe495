import argparse
import importlib
from typing import NamedTuple

from ... import kart
from ...environment import ROOT
from .. import session
from .progress import counting_pictures


class Step(NamedTuple):
    """Its name is that of a module of this package, which has `run(out)`."""

    shows: str
    pictures: int


STEPS = {
    "kart": Step("A real track, with a barrier laid along its road", 5),
    "seasons": Step("The sample track in four seasons", 4),
    "roads": Step("Guard rails laid by Trace Road", 1),
    "relay": Step("A guard rail, re-laid", 2),
    "views": Step("The sample track from each viewpoint", 16),
    "trees": Step("Trees, grey and restored", 2),
    "junctions": Step("Junctions and road markings", 2),
}
SHORT = ("kart", "seasons", "roads")


def main() -> None:
    parser = argparse.ArgumentParser(prog="build.py demo")
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"any of {', '.join(STEPS)}")
    parser.add_argument("--gallery", action="store_true", help=f"every step, and not only {', '.join(SHORT)}")
    arguments = parser.parse_args()
    chosen = arguments.steps or (STEPS if arguments.gallery else SHORT)
    if unknown := set(chosen).difference(STEPS):
        parser.error(f"no such step: {', '.join(sorted(unknown))}")
    out = ROOT / "out"
    out.mkdir(exist_ok=True)
    if "kart" in chosen and not kart.fetched():
        print(f"{kart.MISSING}, so the demo shows only the synthetic samples")
        chosen = [name for name in chosen if name != "kart"]
    print(f"Pictures appear in {out} as they are rendered. Blender's messages go to demo.log there.", flush=True)
    with counting_pictures(sum(STEPS[name].pictures for name in chosen), out / "demo.log") as bar:
        for name in chosen:
            bar.set_description_str(STEPS[name].shows)
            done = bar.n + STEPS[name].pictures
            session.reset()
            importlib.import_module(f"{__package__}.{name}").run(out)
            bar.update(done - bar.n)


session.run_main(main)
