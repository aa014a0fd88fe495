"""Work that several benchmarks measure."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from .. import session
from .process import evaluate

ALL_SEASONS = ("SPRING", "SUMMER", "AUTUMN", "WINTER")


def written(folder: Path, preset: str, scale: float = 1.0, **factors: float) -> tuple[Path, list[float]]:
    """A sample's path and its region."""
    return folder, session.write_sample(folder, preset, scale, **factors)["region"]


def importing(path: str, region: list[float], seasons: tuple[str, ...] = ("SUMMER",)) -> Callable[[], None]:
    """An import as a script makes it, with every barrier bent, up to an evaluated view layer."""
    operators: Any = bpy.ops

    def work() -> None:
        operators.import_scene.trackside(filepath=str(path), region=region, seasons=set(seasons), bend_budget=1e6)
        evaluate()

    return work
