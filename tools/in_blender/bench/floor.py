"""The least that any importer could take: what Blender needs to open the finished scene from a file of its own."""

from collections.abc import Callable
from pathlib import Path

import bpy

from .. import session
from .cases import importing
from .process import cost, evaluate


def opening(file: str) -> Callable[[], None]:
    def work() -> None:
        bpy.ops.wm.open_mainfile(filepath=file, load_ui=False)
        evaluate()

    return work


def _saved_and_opened(file: Path) -> float:
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=False)
    session.reset()
    return cost(opening, file).seconds


def seconds(scratch: Path, path: Path, region: list[float]) -> float:
    """Less what an empty file takes."""
    session.reset()
    empty = _saved_and_opened(scratch / "empty.blend")
    importing(str(path), region)()
    return _saved_and_opened(scratch / "imported.blend") - empty
