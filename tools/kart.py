"""Finding SuperTuxKart's data for the demo, the benchmarks and the tests. Trackside itself ships none of it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .environment import BUILD

PACKAGE = "supertuxkart-data"
UNPACKED = BUILD / PACKAGE
MISSING = f"SuperTuxKart is not installed, and the package {PACKAGE} cannot be fetched"


def found() -> Path | None:
    """The `tracks` folder of an installed game, or of the package if it was fetched earlier."""
    import trackside

    installed = (install.path for install in trackside.installs() if install.game == "SuperTuxKart")
    folders = (data / "tracks" for data in (*installed, UNPACKED / "usr/share/games/supertuxkart/data"))
    return next((folder for folder in folders if folder.is_dir()), None)


def fetched() -> Path | None:
    """As `found`, after unpacking the system's package into .build/ if need be. That needs no password."""
    if not found() and shutil.which("apt-get") and shutil.which("dpkg-deb"):
        print(f"Fetching {PACKAGE}, about 630 MB, into {UNPACKED}", file=sys.stderr)
        BUILD.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            subprocess.run(["apt-get", "download", "-qq", PACKAGE], cwd=folder, capture_output=True, check=False)
            for package in Path(folder).glob("*.deb"):
                if not subprocess.run(["dpkg-deb", "--extract", package, Path(folder, "all")], check=False).returncode:
                    shutil.rmtree(UNPACKED, ignore_errors=True)
                    Path(folder, "all").rename(UNPACKED)
    return found()
