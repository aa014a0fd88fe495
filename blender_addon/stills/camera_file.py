"""The camera file: each shot in the game's coordinates, as JSON that can be edited by hand."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix
from numpy.typing import ArrayLike

from trackside import TracksideError

from .. import names, units
from . import cameras, files
from .space import GameSpace, Points

FORMAT = "trackside-cameras"
VERSION = 1
PROJECTIONS = {"perspective": "PERSP", "orthographic": "ORTHO"}
SENSOR_FITS = {"auto": "AUTO", "horizontal": "HORIZONTAL", "vertical": "VERTICAL"}
FARTHEST = 1e9
FILE_KEYS = ("format", "version", "cameras", "track", "time_of_day", "resolution", "checksum")
CAMERA_KEYS = (
    *("name", "position", "forward", "target", "up", "projection", "lens_mm", "sensor_mm", "extent_m"),
    *("fit", "shift", "clip_m", "resolution", "stills"),
)


def describe(camera: Object, space: GameSpace) -> dict[str, Any]:
    """A camera's entry, rounded to far less than a pixel."""
    lens, matrix = camera.data, np.array(camera.matrix_world.normalized(), float)
    if lens.type not in PROJECTIONS.values():
        raise TracksideError(f'The camera "{camera.name}" is neither perspective nor orthographic')
    entry = {
        "name": camera.name,
        "position": _rounded(space.game_point(units.to_metres(matrix[:3, 3])), 4),
        "forward": _rounded(space.game_direction(-matrix[:3, 2]), 6),
        "up": _rounded(space.game_direction(matrix[:3, 1]), 6),
    }
    if lens.type == "ORTHO":
        entry |= {"projection": "orthographic", "extent_m": _rounded(units.to_metres(lens.ortho_scale), 4)}
    else:
        sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
        entry |= {"projection": "perspective", "lens_mm": _rounded(lens.lens, 4), "sensor_mm": _rounded(sensor, 4)}
    entry |= {
        "fit": lens.sensor_fit.lower(),
        "shift": _rounded((lens.shift_x, lens.shift_y), 6),
        "clip_m": _rounded(units.to_metres((lens.clip_start, lens.clip_end)), 6),
    }
    if size := cameras.own_resolution(camera):
        entry["resolution"] = list(size)
    return entry


def _rounded(value: ArrayLike, digits: int) -> Any:
    return (np.round(np.asarray(value, float), digits) + 0.0).tolist()


def to_text(entries: Sequence[dict[str, Any]], **about: object) -> str:
    document = {"format": FORMAT, "version": VERSION, **about, "cameras": entries}
    text = json.dumps(document | {"checksum": files.digest(document)}, indent=2, ensure_ascii=False)
    # A vector reads best on one line.
    return re.sub(r"\[\n[-\d\s.,e+]+\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def written_names(path: Path) -> set[str] | None:
    """The cameras of a file that is as `to_text` wrote it. None for any other, such as one edited by hand."""
    try:
        document = json.loads(path.read_bytes())
        if isinstance(document, dict) and document.pop("checksum", None) == files.digest(document):
            return {entry["name"] for entry in document["cameras"]}
    except (OSError, ValueError, RecursionError):
        pass
    return None


@dataclass(frozen=True)
class Shot:
    name: str
    matrix: Matrix
    lens: dict[str, Any]
    """Properties of Blender's camera data."""
    resolution: list[int] | None


def read(path: Path, space: GameSpace) -> tuple[list[Shot], list[str]]:
    """All of the file's shots and the keys that were not used, or an error: a file with a fault sets up nothing."""
    unused: set[str] = set()
    try:
        # Given bytes, the parser accepts a byte-order mark, and the UTF-16 of some Windows editors.
        document = json.loads(path.read_bytes())
        return _shots(document, space, unused), sorted(unused)
    except OSError as error:
        raise TracksideError(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise TracksideError(f"{path}: not valid JSON at line {error.lineno}: {error.msg}") from error
    except (UnicodeDecodeError, RecursionError) as error:
        raise TracksideError(f"{path}: not a Trackside camera file") from error
    except ValueError as error:
        raise TracksideError(f"{path}: {error}") from error


def _bare(key: str) -> str:
    """A key without its letter case, separators and unit."""
    return re.sub(r"[\W_]|(?<![a-z])mm?(?![a-z])|mm$", "", key.lower())


def _known(typed: dict[str, Any], keys: Sequence[str], unused: set[str]) -> dict[str, Any]:
    """The values under the format's own keys, which win over other spellings. The rest are added to `unused`."""
    values = {key: typed[key] for key in keys if key in typed}
    missing = {_bare(key): key for key in keys if key not in typed}
    for spelling in (spelling for spelling in typed if spelling not in keys):
        if (key := missing.get(_bare(spelling))) is None:
            unused.add(spelling)
        elif values.setdefault(key, typed[spelling]) != typed[spelling]:
            raise ValueError(f'"{key}" is given twice, the second time as "{spelling}"')
    return values


def _shots(document: object, space: GameSpace, unused: set[str]) -> list[Shot]:
    if isinstance(document, dict):
        document = _known(document, FILE_KEYS, unused)
    if not isinstance(document, dict) or document.get("format", FORMAT) != FORMAT:
        raise ValueError("not a Trackside camera file")
    version = document.get("version", 1)
    if type(version) is not int or version < 1:
        raise ValueError('"version" must be a whole number from 1')
    if version > VERSION:
        raise ValueError(f"version {version} is from a newer Trackside; this one reads up to version {VERSION}")
    if not isinstance(document.get("cameras"), list) or not document["cameras"]:
        raise ValueError('"cameras" must be a list of at least one camera')
    shots = []
    for number, typed in enumerate(document["cameras"], 1):
        if not isinstance(typed, dict):
            raise ValueError(f"camera {number} must be an object")
        entry = _known(typed, CAMERA_KEYS, unused)
        # JSON can hold what Blender cannot: half of a surrogate pair, and NUL.
        name = str(entry.get("name") or f"Shot {number}").encode(errors="replace").decode().replace("\0", "?")
        try:
            shots.append(_shot(name, entry, space))
        except ValueError as error:
            raise ValueError(f'camera {number} ("{name}"): {error}') from error
    return shots


def _shot(name: str, entry: dict[str, Any], space: GameSpace) -> Shot:
    eye = space.scene_point(_numbers(entry, "position", 3))
    if "target" in entry:
        forward: Points = space.scene_point(_numbers(entry, "target", 3)) - eye
    else:
        forward = space.scene_direction(_numbers(entry, "forward", 3))
    if np.linalg.norm(forward) < 1e-9:
        raise ValueError("it looks in no direction")
    up = space.scene_direction(_numbers(entry, "up", 3)) if "up" in entry else (0, 0, 1)

    lens: dict[str, Any] = {"type": _choice(entry, "projection", PROJECTIONS)}
    lens["sensor_fit"] = _choice(entry, "fit", SENSOR_FITS)
    if lens["type"] == "ORTHO":
        lens["ortho_scale"] = units.to_scene(_positive(entry, "extent_m"))
    else:
        lens["lens"] = _positive(entry, "lens_mm", cameras.LENS_MM)
        sensor = "sensor_height" if lens["sensor_fit"] == "VERTICAL" else "sensor_width"
        lens[sensor] = _positive(entry, "sensor_mm", cameras.SENSOR_MM)
    lens["shift_x"], lens["shift_y"] = _numbers(entry, "shift", 2, (0, 0))
    lens["clip_start"], lens["clip_end"] = units.to_scene(_numbers(entry, "clip_m", 2, cameras.CLIP))
    if not 0 < lens["clip_start"] < lens["clip_end"]:
        raise ValueError('"clip_m" must be a near distance above 0, and then a greater one')
    resolution = [round(side) for side in _numbers(entry, "resolution", 2)] if "resolution" in entry else None
    if resolution and not all(cameras.MIN_PIXELS <= side <= cameras.MAX_PIXELS for side in resolution):
        raise ValueError(f'"resolution" must be from {cameras.MIN_PIXELS} to {cameras.MAX_PIXELS} pixels')
    return Shot(name, cameras.aim(eye, forward, up), lens, resolution)


def _is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and abs(value) < FARTHEST and math.isfinite(value)


def _numbers(entry: dict[str, Any], key: str, count: int, default: Sequence[float] | None = None) -> list[float]:
    values = entry.get(key, default)
    if not isinstance(values, list | tuple) or len(values) != count or not all(map(_is_number, values)):
        raise ValueError(f'"{key}" must be a list of {count} numbers')
    return [float(value) for value in values]


def _positive(entry: dict[str, Any], key: str, default: float | None = None) -> float:
    value = entry.get(key, default)
    if not _is_number(value) or value <= 0:
        raise ValueError(f'"{key}" must be a number above 0')
    return float(value)


def _choice(entry: dict[str, Any], key: str, choices: dict[str, str]) -> str:
    """The first choice is the default."""
    value = str(entry.get(key, next(iter(choices)))).lower()
    if value not in choices:
        raise ValueError(f'"{key}" must be one of: {", ".join(choices)}')
    return choices[value]


def set_up(scene: Scene, shots: Sequence[Shot], replace: bool) -> list[Object]:
    """A stills camera that has a shot's name is moved there if `replace`, and otherwise stays beside the new one."""
    existing = {camera.name: camera for camera in cameras.own(scene)} if replace else {}
    placed = []
    for shot in shots:
        camera = _pop_camera_named(existing, shot.name) or cameras.new(scene, shot.name, shot.matrix)
        if camera.name != shot.name:
            camera[names.SHOT_NAME] = f"{camera.name}\n{shot.name}"
        camera.matrix_world = shot.matrix
        if camera.data.users > 1:
            camera.data = camera.data.copy()
        for name, value in shot.lens.items():
            setattr(camera.data, name, value)
        camera.pop(names.RESOLUTION, None)
        if shot.resolution:
            camera[names.RESOLUTION] = shot.resolution
        placed.append(camera)
    return placed


def _pop_camera_named(existing: dict[str, Object], wanted: str) -> Object | None:
    """Blender cuts long names short and numbers equal ones."""
    changed = (name for name, camera in existing.items() if camera.get(names.SHOT_NAME) == f"{name}\n{wanted}")
    return existing.pop(wanted if wanted in existing else next(changed, ""), None)
