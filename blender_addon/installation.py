"""Checking that the core which Blender loads is the one that came with this add-on."""

import platform
import sys
from pathlib import Path

BUILD_FILE = Path(__file__).with_name("build.txt")
"""The platform that the zip is for, and a key of its core's source."""


def this_platform() -> str:
    """By Blender's name."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    return f"{system}-{'arm64' if platform.machine().lower() in {'arm64', 'aarch64'} else 'x64'}"


def check() -> None:
    """Blender shows the message of an error that `register` raises, and leaves the add-on off."""
    reinstall = "remove Trackside in Preferences > Get Extensions, restart Blender, and install the zip again"
    if not BUILD_FILE.exists():
        raise RuntimeError("This copy of Trackside has no core. Install the zip that `build.py package` makes")
    built_for, build = BUILD_FILE.read_text(encoding="utf-8").split()
    try:
        from trackside import _core
    except ImportError as error:
        if built_for != this_platform():
            wanted = f"the zip whose name ends in {this_platform()}.zip"
            raise RuntimeError(f"This Trackside is for {built_for}. Remove it, and install {wanted}") from None
        raise RuntimeError(f"Trackside's core cannot be loaded ({error}). Please {reinstall}") from None
    if getattr(_core, "BUILD", None) != build:
        raise RuntimeError(f"Trackside's core is from another version. Restart Blender. If this stays, {reinstall}")
