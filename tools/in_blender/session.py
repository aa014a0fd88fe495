"""Installing the built extension in the scratch profile, and leaving Blender safely."""

import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

import bpy

from ..environment import ROOT
from ..platforms import HOST
from . import PROFILE

PACKAGE = "bl_ext.user_default.trackside"


def extension_zip() -> Path:
    """The zip that `build.py` has just built, or else the newest in dist/."""
    if "TRACKSIDE_ZIP" in os.environ:
        return Path(os.environ["TRACKSIDE_ZIP"])
    built = sorted((ROOT / "dist").glob(f"trackside-*-{HOST}.zip"), key=lambda path: path.stat().st_mtime)
    if not built:
        raise FileNotFoundError("there is no extension in dist/; run: python3 build.py package")
    return built[-1]


def install() -> None:
    bpy.ops.extensions.package_install_files(filepath=str(extension_zip()), repo="user_default", enable_on_install=True)
    if PACKAGE not in sys.modules:
        raise RuntimeError("the extension did not load")
    reset()


def reset() -> None:
    """Factory settings would also delete the installed wheel."""
    bpy.ops.wm.read_homefile(use_empty=True)


def addon(module: str) -> Any:
    """A module of the installed add-on, such as "scene.seasons"."""
    return importlib.import_module(f"{PACKAGE}.{module}")


@contextmanager
def dragging() -> Iterator[None]:
    """Edits count as one drag with the mouse. Without a window, Blender runs neither modal operators nor timers."""
    live = addon("styles.live")
    with patch.object(live, "_is_dragging", lambda: True):
        yield
    if bpy.app.timers.is_registered(live._after_drag):
        bpy.app.timers.unregister(live._after_drag)
        live._after_drag()


def command(*arguments: object) -> int:
    """Run the `trackside` command in this process."""
    from trackside import _core

    return _core.run_command(["trackside", *map(str, arguments)])


def write_sample(folder: Path, preset: str = "pass", scale: float = 1.0, **factors: float) -> dict[str, Any]:
    """Run `trackside sample`, and return its sample.json."""
    options = (f"--{name}={value}" for name, value in {"preset": preset, "scale": scale, **factors}.items())
    if command("sample", folder, *options):
        raise RuntimeError(f"the {preset} sample could not be written")
    return dict(json.loads((folder / "sample.json").read_text(encoding="utf-8")))


def leave(code: int) -> NoReturn:
    """Blender 4.5 can hang in a normal exit."""
    sys.stdout.flush()
    sys.stderr.flush()
    PROFILE.cleanup()
    os._exit(code)


def run_main(main: Callable[[], None]) -> NoReturn:
    try:
        install()
        main()
    except SystemExit as stop:
        leave(stop.code if isinstance(stop.code, int) else 1)
    except BaseException:
        traceback.print_exc()
        leave(1)
    leave(0)
