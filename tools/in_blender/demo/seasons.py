"""The sample pass from its first viewpoint, in the four seasons."""

from pathlib import Path

from . import views


def run(out: Path) -> None:
    views.run(out, "seasons", most=1)
