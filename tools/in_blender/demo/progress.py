"""A progress bar in place of Blender's log."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from tqdm import tqdm

STANDARD_OUTPUT = 1


@contextmanager
def counting_pictures(total: int, log: Path) -> Iterator["tqdm[Any]"]:
    """Cycles prints from C, so the descriptor itself is redirected. The bar and any errors use the other one."""
    shown = os.dup(STANDARD_OUTPUT)
    layout = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    with log.open("w", encoding="utf-8") as file, tqdm(total=total, bar_format=layout) as bar:
        count = bpy.app.handlers.persistent(lambda *_: bar.update(bar.n < total))
        bpy.app.handlers.render_complete.append(count)
        os.dup2(file.fileno(), STANDARD_OUTPUT)
        try:
            yield bar
        finally:
            sys.stdout.flush()
            os.dup2(shown, STANDARD_OUTPUT)
            bpy.app.handlers.render_complete.remove(count)
