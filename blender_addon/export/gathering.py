"""What a view layer draws, as models and the copies of each."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, LayerCollection, Material, Mesh, Object, Scene, ViewLayer
from mathutils import Matrix
from numpy.typing import NDArray

from trackside import TracksideError

from .. import names
from ..nodes import modifiers, tree
from ..scene import meshes
from ..scene.blocks import Ledger
from ..stills import light
from ..styles.curves import column
from ..styles.groups import has_style

UNUSED_ID = 2**31 - 1
"""Fills the levels of nesting that an instance lacks."""
WIDTHS = {"FLOAT": 1, "INT": 1, "FLOAT2": 2, "FLOAT_VECTOR": 3, "FLOAT_COLOR": 4, "BYTE_COLOR": 4}
Hidden = set[Object | Collection]


@dataclass(slots=True)
class Copy:
    owner: Object
    """The object of the scene that draws it."""
    matrix: Matrix
    variation: Any = (0.0, 0.0, 0.0)


@dataclass
class Model:
    name: str
    mesh: Mesh
    """A temporary copy."""
    materials: tuple[Material | None, ...]
    copies: list[Copy] = field(default_factory=list)


@dataclass
class Drawn:
    models: list[Model]
    fixtures: list[Copy]
    """Lamps, cameras and empties."""
    categories: dict[Object, str]
    """The name of each owner's collection."""
    left_out: set[str]
    """The names of the owners that draw hair, points, a volume or strokes."""


def gather(
    scene: Scene, layer: ViewLayer, chosen: set[Object] | None, hidden: Hidden, most: int, ledger: Ledger
) -> Drawn:
    """All that both the viewport and a render show, less the `hidden`; or of that, the `chosen` and their children."""
    categories = dict(_rendered(layer.layer_collection, "", hidden))
    owners = {
        obj for obj in categories.keys() - hidden if not obj.hide_render and (chosen is None or _descends(obj, chosen))
    }
    with _whole_crowns(scene), bpy.context.temp_override(scene=scene, view_layer=layer):
        gatherer = _Gatherer(ledger, most)
        instances: Any = bpy.context.evaluated_depsgraph_get().object_instances
        for instance in instances:
            if (owner := (instance.parent if instance.is_instance else instance.object).original) in owners:
                gatherer.add(instance, owner)
    return Drawn(list(gatherer.models.values()), gatherer.fixtures, categories, gatherer.left_out)


def hidden_in(layer: ViewLayer) -> Hidden:
    """The objects and collections whose eye is closed."""

    def closed(parent: LayerCollection) -> Iterator[Collection]:
        for child in parent.children:
            yield from [child.collection] if child.hide_viewport else closed(child)

    return {*(obj for obj in layer.objects if obj.hide_get(view_layer=layer)), *closed(layer.layer_collection)}


def _rendered(parent: LayerCollection, name: str, hidden: Hidden) -> Iterator[tuple[Object, str]]:
    yield from ((obj, name) for obj in parent.collection.objects)
    for child in parent.children:
        own = child.collection
        if not (child.exclude or own in hidden or own.hide_render or own.get(names.ROLE) == light.ROLE):
            yield from _rendered(child, name if names.SEASONS in own else own.name, hidden)


def _members(collection: Collection, only_rendered: bool) -> Iterator[Object]:
    """The objects that an instance of a collection holds, at any depth."""
    for obj in collection.objects:
        if not (only_rendered and obj.hide_render):
            yield obj
            if obj.instance_type == "COLLECTION" and obj.instance_collection:
                yield from _members(obj.instance_collection, only_rendered)
    for child in collection.children:
        if not (only_rendered and child.hide_render):
            yield from _members(child, only_rendered)


def _descends(obj: Object | None, chosen: set[Object]) -> bool:
    return obj is not None and (obj in chosen or _descends(obj.parent, chosen))


@contextmanager
def _whole_crowns(scene: Scene) -> Iterator[None]:
    """Otherwise each leaf of a tree would be a copy."""
    with ExitStack() as undo:
        for modifier in (modifiers.find(obj, tree.NAME) for obj in bpy.data.objects if obj.is_editable):
            if modifier and not modifiers.get_input(modifier, tree.REALIZE):
                undo.callback(modifiers.set_input, modifier, tree.REALIZE, False)
                modifiers.set_input(modifier, tree.REALIZE, True)
        if not scene.get(names.REALIZE_CROWN, True):
            undo.callback(scene.update_tag)
            undo.callback(scene.__setitem__, names.REALIZE_CROWN, False)
            scene[names.REALIZE_CROWN] = True
            scene.update_tag()
        yield


class _Gatherer:
    def __init__(self, ledger: Ledger, most: int) -> None:
        self._ledger, self._most, self._count = ledger, most, 0
        self.models: dict[object, Model] = {}
        self.fixtures: list[Copy] = []
        self.left_out: set[str] = set()
        self._seen: dict[tuple[int, Object], Model | None] = {}
        self._contents: dict[int, bytes] = {}
        self._variations: dict[Object, NDArray[np.float32] | None] = {}
        self._unrendered: dict[Collection, set[Object]] = {}

    def add(self, instance: Any, owner: Object) -> None:
        obj = instance.object
        if owner.instance_type == "COLLECTION" and (kit := owner.instance_collection):
            if kit not in self._unrendered:
                self._unrendered[kit] = {*_members(kit, only_rendered=False)} - {*_members(kit, only_rendered=True)}
            if obj.original in self._unrendered[kit]:
                return
        if obj.type in {"LIGHT", "CAMERA"} or (obj.type == "EMPTY" and not obj.is_instancer):
            self.fixtures.append(Copy(obj.original, instance.matrix_world.copy()))
        elif obj.type == "MESH" and instance.show_self:
            key = (obj.data.as_pointer(), obj.original)
            if key not in self._seen:
                self._seen[key] = self._model(obj) if obj.data.polygons else None
                if _grows_hair(obj):
                    self.left_out.add(owner.name)
            if (model := self._seen[key]) and instance.matrix_world.determinant():
                model.copies.append(Copy(owner, instance.matrix_world.copy(), self._variation(instance, owner)))
                self._count += 1
        elif _draws_no_mesh(obj):
            self.left_out.add(owner.name)
        if self._count > self._most:
            raise TracksideError(
                f"The scene has over {self._most:,} copies of models, which is the limit for this format. "
                "Hide the grass or other small scatters, or export a selection at a time"
            )

    def _model(self, obj: Any) -> Model:
        """Objects with equal modifiers each have a mesh of their own, so meshes are shared by content."""
        address = obj.data.as_pointer()
        if address not in self._contents:
            self._contents[address] = _content(obj.data)
        materials = tuple(slot.material and slot.material.original for slot in obj.material_slots) or (None,)
        key = (self._contents[address], materials)
        if key not in self.models:
            name = obj.original.name.removesuffix(" model")
            # A plain copy would bring the shape keys, which outlive it and make saving the file fail.
            mesh = bpy.data.meshes.new_from_object(obj) if obj.data.shape_keys else obj.data.copy()
            self.models[key] = Model(name, self._ledger.add(mesh), materials)
        return self.models[key]

    def _variation(self, instance: Any, owner: Object) -> Any:
        if instance.is_instance and owner not in self._variations:
            geometry = instance.parent.evaluated_geometry() if owner.type == "MESH" else None
            points: Any = geometry and geometry.instances_pointcloud()
            has_them = points and names.VARIATION in points.attributes
            self._variations[owner] = meshes.get(points, names.VARIATION, 3) if has_them else None
        if instance.is_instance and (rows := self._variations[owner]) is not None:
            outermost = [number for number in instance.persistent_id if number != UNUSED_ID][-1]
            return rows[outermost % len(rows)]
        return [*instance.object.original.get(names.VARIATION, ()), 0.0, 0.0, 0.0][:3]


def _grows_hair(obj: Any) -> bool:
    return any(own.settings.type == "HAIR" and own.settings.render_type == "PATH" for own in obj.particle_systems)


def _draws_no_mesh(obj: Any) -> bool:
    if obj.type == "MESH":
        return _grows_hair(obj)
    if obj.type in {"CURVES", "POINTCLOUD"}:
        # A curve that only guides a style, a camera or a modifier has no surface.
        return bool(obj.data.points) and obj.original.type != "CURVE" and not has_style(obj.original)
    return obj.type in {"VOLUME", "GREASEPENCIL"}


def _content(mesh: Mesh) -> bytes:
    digest = hashlib.sha1(column(mesh.loops, "vertex_index", dtype=np.int32).data, usedforsecurity=False)
    digest.update(column(mesh.polygons, "loop_start", dtype=np.int32).data)
    digest.update(column(mesh.corner_normals, "vector", 3).data)
    for attribute in mesh.attributes:
        if (width := WIDTHS.get(attribute.data_type)) and not attribute.name.startswith((".", "custom_normal")):
            digest.update(attribute.name.encode())
            digest.update(
                meshes.get(mesh, attribute.name, width, np.int32 if attribute.data_type == "INT" else np.float32).data
            )
    return digest.digest()
