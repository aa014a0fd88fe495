"""Where each track was last imported from. This stays on the artist's machine, since a saved file holds no path."""

import hashlib
from contextlib import suppress
from pathlib import Path

import bpy

from . import preferences, whole_files


def _file(track: str) -> Path:
    folder = bpy.utils.extension_path_user(preferences.PACKAGE or "", path="sources", create=True)
    return Path(folder, hashlib.sha256(track.encode()).hexdigest()[:32])


def remember(track: str, path: str) -> None:
    # Without it, Restore Deleted says to import the region instead.
    with suppress(OSError):
        if find(track) != (whole := str(Path(path).absolute())):
            whole_files.write(_file(track), whole.encode(errors="surrogateescape"))


def find(track: str) -> str | None:
    with suppress(OSError):
        path = _file(track).read_text(encoding="utf-8", errors="surrogateescape")
        return path if Path(path).exists() else None
    return None
