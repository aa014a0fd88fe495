"""Trying the Python package as a user gets it: in a clean environment, outside the checkout."""

import sys
import tempfile
import zipfile
from pathlib import Path

from .environment import ROOT, environment, program_in, run

LOAD = "import sys, trackside; assert len(trackside.open(sys.argv[1]).load().groups[0].mesh().triangles)"


def check(requirement: str | Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(sys.executable, "-m", "venv", folder / "env")
        python, command = (program_in(folder / "env", name) for name in ("python", "trackside"))
        run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement, cwd=folder)
        for preset, scale in (("city", "0.02"), ("trees", "0.1")):
            run(command, "sample", preset, "--preset", preset, "--scale", scale, cwd=folder, quiet=True)
            for arguments in (["info"], ["verify"], ["export", "-o", f"{preset}.glb", "--texture-size=64"]):
                run(command, *arguments, preset, "--quiet", cwd=folder, quiet=True)
            run(python, "-c", LOAD, preset, cwd=folder)


def check_stubs(wheel: Path) -> None:
    """Compare the wheel's type stubs with its native module."""
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch)
        options = ("--allowlist", ROOT / "tools/stubtest_allowlist.txt", "trackside._core", "trackside.spline")
        run(environment("lint", ["lint"]), "-m", "mypy.stubtest", *options, cwd=Path(scratch))
