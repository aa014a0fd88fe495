"""The core against NumPy, and against itself on one thread."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from . import Row, baselines, best_time
from .cases import importing, written
from .process import cost, evaluate


def importing_with_numpy(file: str) -> Callable[[], None]:
    def work() -> None:
        baselines.import_model(Path(file))
        evaluate()

    return work


def decoding(path: str, region: list[float]) -> Callable[[], None]:
    """All that the core does for an import, with nothing built."""
    from trackside import _core

    def work() -> None:
        stream = _core.load(path, _core.Request(region=region)).wait().stream([])
        while stream.remaining:
            asset = stream.poll(1)
            while isinstance(asset, _core.Mesh) and asset.next_attribute():
                pass

    return work


def _bending(path: Path, region: list[float]) -> Row:
    """Every piece of the city. Only the core's side has to decode its modules too."""
    import trackside

    runs: list[Any] = [group for group in trackside.open(path).load(region).groups if group.curves is not None]
    cases = []
    for run in runs:
        mesh = run.model.mesh()
        cases.append((run.curves, mesh.positions, mesh.normals, run.model.x_range, mesh.bends, run.matrices))
    for run, case in zip(runs, cases, strict=True):
        if (
            max(np.abs(ours - theirs).max() for ours, theirs in zip(run.bent(), baselines.bend(*case), strict=True))
            > 1e-3
        ):
            raise RuntimeError(f"the two bends of {run.name} differ")
    ours = best_time(lambda: [len(run.bent()) for run in runs])
    theirs = best_time(lambda: [len(baselines.bend(*case)) for case in cases])
    return Row("Bending the pieces of `city`, against vectorised NumPy", ours, theirs, most=1 / 10)


def rows(scratch: Path) -> Iterator[Row]:
    folder, region = written(scratch / "model", "model")
    file = next(folder.glob("*.modelbin"))
    ours, theirs = cost(importing, file, region, repeats=5), cost(importing_with_numpy, file, repeats=5)
    yield Row(
        "A model of 2 million triangles, against NumPy and `from_pydata`", ours.seconds, theirs.seconds, most=1 / 30
    )
    city = written(scratch / "city", "city")
    two, one = (cost(decoding, *city, threads=threads, repeats=5).seconds for threads in (2, 1))
    yield Row("Decoding `city` on two threads, against one", two, one, most=1 / 1.7)
    yield _bending(*city)
