"""What a still shows, as a digest. It changes with an edit, and not with selecting, saving or another camera."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from bpy.types import LayerCollection, Object, Scene, ViewLayer

from . import contents, quality, visibility

UNUSED_RENDER_SETTINGS = ("filepath", "resolution_x", "resolution_y", "image_settings", "ffmpeg", "bake", "views")
UNUSED_LAYER_SETTINGS = ("use", "layer_collection", "objects", "depsgraph")


class _LeftOut:
    """Takes the place of `Overrides`: what a batch would set is noted, and the scene's own value does not count."""

    def __init__(self, scene: Scene) -> None:
        self.masks = contents.animated(scene)
        self.values: list[object] = []

    def set(self, owner: object, **values: object) -> None:
        self.leave_out(owner, *values)
        self.values += [value for value in values.values() if value is not None]

    def leave_out(self, owner: object, *names: str) -> None:
        self.masks[contents.address(owner)].update({name: set() for name in names})


class Fingerprints:
    """Those of one batch. A scene is read only when a fingerprint is first asked for."""

    def __init__(self, scene: Scene, active: ViewLayer, engine: str, chosen: quality.Quality, samples: int) -> None:
        self._scene, self._active, self._request = scene, active, (engine, chosen, samples)
        self._layers: dict[str, str] = {}
        self._cameras: dict[Object, str] = {}

    @cached_property
    def _contents(self) -> contents.Contents:
        for obj in self._scene.objects:
            if obj.mode == "EDIT":
                obj.update_from_editmode()
        return contents.Contents()

    def of(self, camera: Object, layer: ViewLayer) -> tuple[str, str]:
        if layer.name not in self._layers:
            self._layers[layer.name] = self._of_layer(layer)
        if camera not in self._cameras:
            focus = [camera.data.dof] if camera.data.dof.use_dof else []
            self._cameras[camera] = self._contents.with_all_used(self._contents.of_values(focus, {}))
        return self._layers[layer.name], self._cameras[camera]

    def _of_layer(self, layer: ViewLayer) -> str:
        scene, batch = self._scene, _LeftOut(self._scene)
        quality.apply(batch, scene, *self._request)
        batch.leave_out(scene.render, *UNUSED_RENDER_SETTINGS)
        batch.leave_out(layer, *UNUSED_LAYER_SETTINGS)
        engine = scene.cycles if self._request[0] == "CYCLES" else scene.eevee
        values = [scene.render, engine, scene.cycles_curves, scene.view_settings, scene.display_settings, layer]
        values += [scene.world, scene.frame_current, scene.animation_data, *batch.values]
        values += contents.numbers(scene, batch.masks)
        switches: dict[Object, set[tuple[bool, bool]]] = defaultdict(set)
        with visibility.following(self._active, layer):
            for obj, own in _rendered(layer.layer_collection):
                switches[obj].add(own)
        for obj in sorted(switches, key=lambda obj: obj.name_full):
            values += [obj, str(sorted(switches[obj]))]
        for other in _background(scene):
            values += other.objects
        return self._contents.with_all_used(self._contents.of_values(values, batch.masks))


def _rendered(
    parent: LayerCollection, above: tuple[bool, bool] = (False, False)
) -> Iterator[tuple[Object, tuple[bool, bool]]]:
    """What is hidden, or a camera, counts only through the objects that use it."""
    if parent.collection.hide_render:
        return
    own = (parent.holdout or above[0], parent.indirect_only or above[1])
    for obj in () if parent.exclude else parent.collection.objects:
        if obj.type != "CAMERA" and (not obj.hide_render or obj.animation_data):
            yield obj, own
    for child in parent.children:
        yield from _rendered(child, own)


def _background(scene: Scene) -> Iterator[Scene]:
    while scene.background_set:
        yield (scene := scene.background_set)
