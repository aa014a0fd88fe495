"""Trying the Python package as a user gets it: in a clean environment, outside the checkout."""

import sys
import tempfile
from pathlib import Path

from .environment import program_in, run

LOAD = "import sys, trackside; assert len(trackside.open(sys.argv[1]).load().groups[0].mesh().triangles)"


def check(requirement: str | Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(sys.executable, "-m", "venv", folder / "env")
        python, command = (program_in(folder / "env", name) for name in ("python", "trackside"))
        run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement, cwd=folder)
        for preset in ("pass", "trees"):
            run(command, "sample", preset, "--preset", preset, "--scale", "0.1", cwd=folder, quiet=True)
            for arguments in (["info"], ["verify"], ["export", "-o", f"{preset}.glb"]):
                run(command, *arguments, preset, "--quiet", cwd=folder, quiet=True)
            run(python, "-c", LOAD, preset, cwd=folder)
