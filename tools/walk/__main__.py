import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..environment import ROOT, BuildError, run
from . import steps
from .desktop import SCREEN, Desktop

FOLDER = Path(tempfile.gettempdir(), "trackside-walk")
"""It shows in the pictures, so it has a plain name."""
PICTURES = ROOT / "out/walk"
NO_TITLE_BARS = """<openbox_config xmlns="http://openbox.org/3.4/rc">
<applications><application class="*"><decor>no</decor></application></applications>
<keyboard><keybind key="A-F4"><action name="Close"/></keybind></keyboard></openbox_config>"""


def _furnish(extension: Path) -> None:
    """A home with the zip in it, the sample where Steam would install the game, and the city beside it."""
    for folder in (FOLDER, PICTURES):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    shutil.copy(extension, FOLDER / "trackside.zip")
    shutil.copy(Path(__file__).with_name("observer.py"), FOLDER)
    (FOLDER / "openbox.xml").write_text(NO_TITLE_BARS, encoding="utf-8")
    with zipfile.ZipFile(extension) as archive, tempfile.TemporaryDirectory() as site:
        zipfile.ZipFile(archive.open(next(name for name in archive.namelist() if name.endswith(".whl")))).extractall(
            site
        )
        for name, preset in ((".local/share/Steam/steamapps/common/ForzaHorizon6", "pass"), ("city", "city")):
            run(sys.executable, "-m", "trackside", "sample", FOLDER / name, "--preset", preset, cwd=Path(site))


def main(blender: str, extension: Path) -> None:
    _furnish(extension)
    with ExitStack() as running, (PICTURES / "blender.log").open("wb") as log:

        def start(*command: object, env: dict[str, str] | None = None, stdout: Any = log) -> Any:
            process = subprocess.Popen([str(word) for word in command], env=env, stdout=stdout, stderr=log)
            running.callback(process.terminate)
            return process

        screen = start("Xvfb", "-displayfd", 1, "-screen", 0, f"{SCREEN[2]}x{SCREEN[3]}x24", stdout=subprocess.PIPE)
        display = f":{int(screen.stdout.readline())}"
        kept = {
            name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "WAYLAND", "BLENDER"))
        }
        env = kept | {"DISPLAY": display, "HOME": str(FOLDER), "WALK_FOLDER": str(FOLDER), "PYTHONUNBUFFERED": "1"}
        start("openbox", "--config-file", FOLDER / "openbox.xml", env=env)
        time.sleep(1)
        start(blender, "--offline-mode", "-p", *SCREEN, "--python", FOLDER / "observer.py", env=env)
        desktop = Desktop(display, FOLDER, PICTURES)
        for step in steps.ALL:
            print(step.__doc__, flush=True)
            step(desktop, FOLDER)
    if b"Traceback" in (PICTURES / "blender.log").read_bytes():
        raise BuildError(f"Python raised an error; see {PICTURES / 'blender.log'}")
    print(f"The pictures are in {PICTURES.relative_to(ROOT)}")


try:
    main(sys.argv[1], Path(sys.argv[2]))
except BuildError as error:
    sys.exit(f"error: {error}")
