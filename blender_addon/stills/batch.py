"""Render Stills: cameras x seasons to PNGs, with their camera file and contact sheet."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import bpy
from bpy.types import Object, Scene, ViewLayer

from trackside import TracksideError, _core

from .. import names, whole_files
from ..scene import seasons
from . import camera_file, cameras, daylight, exposure, files, light, quality, sheet, space, visibility
from .fingerprint import Fingerprints
from .overrides import Overrides, overriding

CAMERA_FILE = "cameras.json"


@dataclass(frozen=True)
class Options:
    folder: Path
    seasons: int
    """A mask. A scene without seasons ignores it."""
    quality: str
    engine: str
    resolution: tuple[int, int]
    """Zeros for the scene's output size."""
    samples: int
    """0 for the quality's own."""
    existing: str
    """STOP, RESUME, UPDATE or OVERWRITE."""
    contact_sheet: bool


@dataclass(frozen=True)
class Still:
    camera: Object
    layer: ViewLayer
    season: int | None
    size: tuple[int, int]
    path: Path
    label: str
    shot: str
    """A hash of the camera and of what was asked for."""


class Batch:
    """The stills of one request. The constructor checks the request and changes nothing."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, chosen: Sequence[Object], options: Options) -> None:
        if not chosen:
            raise TracksideError("There is no camera to render: add one under Stills > Cameras")
        self._scene, self.options, self._quality = scene, options, quality.QUALITIES[options.quality]
        self._active, self._replaces = view_layer, options.existing in {"UPDATE", "OVERWRITE"}
        self.needs_light = not light.time_of_day(scene) and not light.is_lit(scene)
        self.time = light.default_time(scene) if self.needs_light else light.time_of_day(scene)
        self._hour = light.choice_of(scene).clock.hour if self.time == light.GAME and daylight.is_in(scene) else None
        self._size = self._picture_size()
        self._layers = self._chosen_layers(view_layer)
        self._entries: list[dict[str, Any]] = []
        self.stills: list[Still] = []
        view_layer.update()
        self._prints = Fingerprints(scene, view_layer, options.engine, self._quality, options.samples)
        game = space.GameSpace.of(scene)
        # Named among all the scene's cameras, so that a still's name does not depend on the selection.
        all_cameras = cameras.in_order([obj for obj in scene.objects if obj.type == "CAMERA"])
        stems = dict(zip(all_cameras, files.stems([camera.name for camera in all_cameras]), strict=True))
        for camera in chosen:
            entry = camera_file.describe(camera, game)
            stills = [self._still(camera, stems[camera], entry, season) for season in self._layers]
            self._entries.append(entry | {"stills": [still.path.name for still in stills]})
            self.stills += stills
        self.rendered = self.kept = 0

    def _picture_size(self) -> tuple[int, int]:
        if all(self.options.resolution):
            return _scaled(self.options.resolution, 1.0)
        if any(self.options.resolution):
            raise TracksideError("Give the resolution both a width and a height")
        render = self._scene.render
        scale = self._quality.scale * render.resolution_percentage / 100
        return _scaled((render.resolution_x, render.resolution_y), scale)

    def _chosen_layers(self, active: ViewLayer) -> dict[int | None, ViewLayer]:
        imported = seasons.layers(self._scene)
        if not imported:
            return {None: active}
        wanted = [season for season in imported if self.options.seasons >> season & 1]
        if not wanted:
            has = ", ".join(seasons.NAMES[season] for season in imported)
            raise TracksideError(f"Choose a season that has been imported: {has}")
        return {season: imported[season] for season in wanted}

    def _still(self, camera: Object, stem: str, entry: dict[str, Any], season: int | None) -> Still:
        options = self.options
        scene = self._scene
        state = (season is not None and seasons.NAMES[season], scene.get(names.GREY) and "Grey", self.time)
        words = [word.title() for word in state if word]
        if self._hour not in {None, daylight.Clock.hour}:
            words.append("{:02}{:02}".format(*divmod(round(60 * (self._hour or 0)), 60)))
        size = cameras.own_resolution(camera) or self._size
        shot = [entry, words, size, options.quality, options.engine, options.samples]
        name = "_".join((stem, *words)).lower() if words else f"{stem}_still"
        path, label = options.folder / f"{name}.png", "  ·  ".join((camera.name, *words))
        return Still(camera, self._layers[season], season, size, path, label, files.digest(shot))

    def _note(self, still: Still) -> str:
        """What a picture says of itself, so that resuming never keeps one of something else."""
        # The seasons share the lamps, which are read once, so they must be read in one state.
        with exposure.of_season(self._scene, seasons.SUMMER):
            shown = (*self._prints.of(still.camera, still.layer), *exposure.stops_of(self._scene, still.season))
        return f"{still.shot} {files.digest(shown)}"

    def existing(self) -> tuple[list[Still], list[Still]]:
        """The stills whose files are there: those that show this very shot, and the others."""
        there = [still for still in self.stills if still.path.exists()]
        is_same = [files.note_of(still.path) == self._note(still) for still in there]
        pairs = list(zip(there, is_same, strict=True))
        return [still for still, same in pairs if same], [still for still, same in pairs if not same]

    def _to_render(self) -> list[Still]:
        """A season at a time, since Cycles keeps its scene from one camera to the next."""
        same, other = ([], []) if self.options.existing == "OVERWRITE" else self.existing()
        if other and not self._replaces:
            is_this_shot = files.note_of(other[0].path).startswith(other[0].shot)
            fault = "the scene has changed since" if is_this_shot else "is not this shot at this quality"
            raise TracksideError(f"{other[0].path} exists, and {fault}. Choose Update, or another folder")
        if same and self.options.existing == "STOP":
            raise TracksideError(f"{same[0].path} exists. Choose Resume or Overwrite, or another folder")
        self.kept, done = len(same), {still.path for still in same}
        return sorted((still for still in self.stills if still.path not in done), key=lambda still: still.season or 0)

    def steps(self) -> Generator[Still, None, None]:
        """Yield each still with the scene set up for it. The caller renders it with `write_still` and goes on, or
        closes this to cancel. Either way, the scene gets its settings back."""
        try:
            _core.refuse_game_folder(self.options.folder)
            to_render = self._to_render()
            # Before the batch changes any setting.
            notes = {still.path: self._note(still) for still in self.stills}
            self.options.folder.mkdir(parents=True, exist_ok=True)
            self._write_camera_file()
            with files.scratch_folder() as scratch:
                yield from self._render(to_render, notes, scratch / "still.png")
                if self.options.contact_sheet:
                    self._write_sheets(notes, scratch)
        except OSError as error:
            cause = error.strerror or error
            raise TracksideError(f"The stills cannot be written to {self.options.folder}: {cause}") from error

    @contextmanager
    def staged(self) -> Iterator[Overrides]:
        """For a while, the scene has the light, the collections and the render settings of every still."""
        scene, options = self._scene, self.options
        with ExitStack() as undo:
            if self.needs_light:
                undo.enter_context(light.temporary_default(scene))
            for layer in self._layers.values():
                undo.enter_context(visibility.following(self._active, layer))
            change = Overrides(undo)
            quality.apply(change, scene, options.engine, self._quality, options.samples)
            yield change

    def _render(self, stills: Sequence[Still], notes: dict[Path, str], output: Path) -> Iterator[Still]:
        scene = self._scene
        with self.staged() as change:
            change.set(scene.render, filepath=str(output))
            for still in stills:
                with overriding() as shot:
                    shot.set(scene, camera=still.camera)
                    shot.set(scene.render, resolution_x=still.size[0], resolution_y=still.size[1])
                    for layer in scene.view_layers:
                        shot.set(layer, use=layer == still.layer)
                    with exposure.of_season(scene, still.season):
                        yield still
                if not output.exists():
                    raise TracksideError(f"Blender did not render {still.path.name}")
                whole_files.write(still.path, files.with_note(output.read_bytes(), notes[still.path]))
                output.unlink()
                self.rendered += 1

    def _write_camera_file(self) -> None:
        roots = space.track_roots(self._scene)
        about = {"track": roots[0].name if roots else None, "time_of_day": self.time and self.time.lower()}
        content = camera_file.to_text(self._entries, **about, resolution=self._size).encode()
        ours = {entry["name"] for entry in self._entries}

        def may_replace(other: Path) -> bool:
            theirs = camera_file.written_names(other)
            return theirs is not None and (theirs <= ours if self._replaces else other.read_bytes() == content)

        whole_files.write(files.beside(self.options.folder / CAMERA_FILE, may_replace), content)

    def _write_sheets(self, notes: dict[Path, str], scratch: Path) -> None:
        columns = sheet.columns_for(len(self.stills), len(self._layers))
        for page, first in enumerate(range(0, len(self.stills), sheet.PER_PAGE), 1):
            stills = self.stills[first : first + sheet.PER_PAGE]
            note = " ".join((files.digest([notes[still.path] for still in stills]), *sorted(_camera_hashes(stills))))
            # No season or time of day is called "sheet", so no still has this name.
            path = self.options.folder / ("contact_sheet.png" if page == 1 else f"contact_sheet_page{page}.png")
            path = files.beside(path, partial(self._may_replace_sheet, note))
            picture = sheet.compose([(still.path, still.label) for still in stills], columns, self._size, scratch)
            whole_files.write(path, files.with_note(picture, note))

    def _may_replace_sheet(self, note: str, path: Path) -> bool:
        """A sheet's note is a hash of its stills, followed by a hash of each camera's name."""
        found = files.note_of(path)
        theirs = set(found.split()[1:])
        return found == note or (self._replaces and bool(theirs) and theirs <= _camera_hashes(self.stills))


def _camera_hashes(stills: Sequence[Still]) -> set[str]:
    return {files.digest(still.camera.name) for still in stills}


def render(scene: Scene, call: Literal["EXEC_DEFAULT", "INVOKE_DEFAULT"] = "EXEC_DEFAULT") -> None:
    try:
        bpy.ops.render.render(call, write_still=True, scene=scene.name)
    except RuntimeError as error:
        raise TracksideError(f"Blender could not render: {str(error).removeprefix('Error: ').strip()}") from error


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(round(size[0] * scale), cameras.MIN_PIXELS), max(round(size[1] * scale), cameras.MIN_PIXELS)
