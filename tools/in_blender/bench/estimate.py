"""The memory that the dialog predicts, against what an import of each preset takes."""

from collections.abc import Iterator
from pathlib import Path

from . import Row
from .cases import ALL_SEASONS, importing, written
from .process import MB, cost

PRESETS = (
    ("pass", 1),
    ("city", 0.1),
    ("city", 1),
    ("world", 1),
    ("model", 0.1),
    ("model", 1),
    ("trees", 1),
    ("trees", 100),
)


def rows(scratch: Path) -> Iterator[Row]:
    from trackside import Estimate, _core

    for preset, scale in PRESETS:
        folder, region = written(scratch / f"{preset} {scale}", preset, scale)
        path = next(folder.glob("*.modelbin"), folder)
        predicted = Estimate.of(_core.load(path, _core.Request(region=region)).wait()).memory / MB
        measured = cost(importing, path, region, ALL_SEASONS, repeats=1).peak
        yield Row(
            f"Estimated memory of `{preset}` at scale {scale}, against the peak", predicted, measured, "MB", 1.3, 0.7
        )
