"""The children of a styled curve: making, updating and removing them to match a layout."""

import re
import uuid
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Curve, Material, Mesh, NodeTree, Object, Scene, ViewLayer
from mathutils import Matrix
from numpy.typing import NDArray

from trackside import spline

from .. import names
from ..nodes import modifiers, scatter
from ..nodes.style_modifiers import KEEP_EVALUATED, REPLACE_MATERIAL, keep_evaluated_group, replace_material_group
from ..scene import seasons
from . import decals, marks, writing, written
from .census import Census
from .groups import SettingGroup, style_of
from .sources import Member, Module

UNTOUCHED = (
    "pass_index",
    "is_holdout",
    "is_shadow_catcher",
    "lightgroup",
    "visible_camera",
    "visible_diffuse",
    "visible_glossy",
)
"""Settings of an output that no style writes, and that artists do."""
Part = spline.Surface | spline.Instances


@dataclass
class Blocks:
    """The data-blocks that the names in a curve's layout stand for."""

    modules: dict[str, Module]
    materials: dict[str, Material]
    linear: NDArray[np.float64]
    """The curve's rotation and scale, which the layout already has and its children must not inherit."""
    looks: dict[str, list[tuple[int, Material]]]
    """For each material of its decals, the one to show in each set of seasons."""


@dataclass
class Result:
    layout: spline.Layout
    blocks: Blocks


def owned(curve: Object) -> dict[str, Object]:
    """The curve's outputs by key. A copy of a curve starts out pointing to those of the original."""
    links = ((link.name, link.object) for link in style_of(curve).outputs)
    return {key: obj for key, obj in links if obj and marks.OUTPUT in obj and obj.parent == curve}


def identity(layer: SettingGroup) -> str:
    if not layer.identity:
        layer.identity = uuid.uuid4().hex[:16]
    return str(layer.identity)


def of_layer(curve: Object, layer: SettingGroup) -> list[Object]:
    return [obj for key, obj in owned(curve).items() if key.startswith(f"layer {layer.identity},")]


def is_edited(obj: Object) -> bool:
    """Whether the artist has changed anything about an output that a rebuild keeps."""
    ours = (KEEP_EVALUATED, REPLACE_MATERIAL, scatter.NAME)
    has_modifier = len(obj.modifiers) > sum(modifiers.find(obj, name) is not None for name in ours)
    has_property = any(not key.startswith(("trackside_", "cycles")) for key in obj.keys())  # noqa: SIM118
    usual = homes(obj.parent) if obj.parent else []
    has_home = any(home not in usual and marks.SEASON_HOME not in home for home in homes(obj))
    has_setting = any(written.is_changed(obj, name) for name in ("name", "visible_shadow", "hide_render"))
    has_setting |= any(getattr(obj, name) != obj.bl_rna.properties[name].default for name in UNTOUCHED)  # type: ignore[attr-defined]
    has_setting |= bool(obj.constraints or obj.animation_data or obj.color[:] != (1, 1, 1, 1))
    return has_modifier or has_property or has_home or has_setting or bool(written.own_materials(obj))


def _hiding(curve: Object) -> dict[str, bool]:
    """The switches by which a curve hides its outputs. A Curves object is never rendered itself."""
    return {"hide_viewport": curve.hide_viewport, "hide_render": curve.hide_render and curve.type == "CURVE"}


def adopt_unrecorded(curve: Object) -> None:
    """Take outputs that were saved without a record as they are."""
    for obj in (obj for obj in owned(curve).values() if marks.WRITTEN not in obj):
        wanted = [home for home in homes(obj) if marks.SEASON_HOME in home] or homes(curve)
        written.adopt(obj, _hiding(curve) | {"visible_shadow": obj.visible_shadow}, wanted)


def follow_eyes(curves: Iterable[Object], view_layer: ViewLayer) -> None:
    """Hide or show the outputs of curves that were just hidden or shown in the viewport."""
    for curve in curves:
        is_hidden = curve.hide_get(view_layer=view_layer)
        for obj in (obj for obj in owned(curve).values() if obj.name in view_layer.objects):
            if obj.hide_get(view_layer=view_layer) != is_hidden:
                obj.hide_set(is_hidden, view_layer=view_layer)


def remove(objects: Iterable[Object]) -> None:
    """Remove objects, and the meshes that only they used."""
    objects = list(objects)
    uses = Counter(obj.data for obj in objects)
    if objects:
        bpy.data.batch_remove([*objects, *(mesh for mesh, count in uses.items() if mesh.users == count)])


def release(obj: Object) -> None:
    """Make an output an ordinary object."""
    obj.pop(marks.OUTPUT, None)
    obj.pop(marks.WRITTEN, None)
    _set_modifier(obj, KEEP_EVALUATED, keep_evaluated_group, "Module", None)
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (False,) * 3


def settle_strays(marked: list[Object], styled: list[Object]) -> None:
    """Deal with outputs that were given another parent, were copied without their curve, or have lost it."""
    listed = {link.object: curve for curve in styled for link in style_of(curve).outputs}
    for obj in set(marked).difference(*(owned(curve).values() for curve in styled)):
        if obj in listed:
            obj.parent = listed[obj]
        elif obj.parent is not None:
            release(obj)
    remove(obj for obj in marked if obj.parent is None)


def homes(obj: Object) -> list[Collection]:
    """The collections that hold an object. `users_collection` lists every object of the file to find them."""
    everywhere = (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes))
    return [collection for collection in everywhere if collection.objects.get(obj.name) == obj]


def separate_seasons() -> None:
    """Seasonal output that was appended comes without the view layers that kept its seasons apart."""
    for scene in bpy.data.scenes:
        if scene.is_editable and any(marks.SEASON_HOME in child for child in scene.collection.children_recursive):
            seasons.exclude_other_seasons(scene)


def sync(curve: Object, result: Result, scene: Scene, census: Census) -> list[Object]:
    """Make the curve's outputs match a layout, and return them."""
    children = _Children(curve, result.blocks, scene, census)
    for surface in result.layout.surfaces:
        children.add_surface(surface)
    for instances in result.layout.instances:
        children.add_instances(instances)
    return children.finish()


def is_preview_of(layout: spline.Layout, last: spline.Layout) -> bool:
    """Whether a layout is a preview that has the same parts as the last one, and so needs the same objects."""
    return layout.is_preview and list(map(_kind, _parts(layout))) == list(map(_kind, _parts(last)))


def preview(curve: Object, result: Result, last: spline.Layout, scene: Scene, census: Census) -> None:
    """Write only the parts that differ from the last layout's."""
    children = _Children(curve, result.blocks, scene, census)
    for part, old in zip(_parts(result.layout), _parts(last), strict=True):
        if _content(part) == _content(old):
            children.skip(part)
        elif isinstance(part, spline.Surface):
            children.add_surface(part)
        else:
            children.add_instances(part)


def _parts(layout: spline.Layout) -> list[Part]:
    return [*layout.surfaces, *layout.instances]


def _kind(part: Part) -> tuple[int, str | None, int | None]:
    """The parts of one kind are told apart by their order."""
    return part.layer, part.source, part.mesh if isinstance(part, spline.Surface) else None


def _content(part: Part) -> object:
    return part.origin, (part.topology_key, part.vertices_key) if isinstance(part, spline.Surface) else part.key


def stop_path_animation(curves: list[Object]) -> None:
    """Path Animation, which every curve from the Add menu has on, moves a curve's children to a point on its path."""
    paths = {data for curve in curves if isinstance(data := curve.data, Curve) and data.use_path and data.is_editable}
    for child in bpy.data.objects if paths else ():
        parent = child.parent
        if (
            parent
            and parent.data in paths
            and not {marks.OUTPUT, marks.ROOM} & set(child.keys())
            and child.parent_type == "OBJECT"
        ):
            place = parent.matrix_world.inverted_safe() @ child.matrix_world
            child.matrix_parent_inverse = place @ child.matrix_basis.inverted_safe()
    for data in paths:
        data.use_path = False


class _Children:
    def __init__(self, curve: Object, blocks: Blocks, scene: Scene, census: Census) -> None:
        self._curve, self._blocks, self._scene, self._census = curve, blocks, scene, census
        self._spare = owned(curve)
        self._originals = {link.name: link.object for link in style_of(curve).outputs if link.object}
        """The outputs of the curve that this one was copied from, or else its own."""
        self._uses = Counter(obj.data for obj in self._spare.values())
        self._kept: dict[str, Object] = {}
        self._heirs: dict[Object, Object] = {}
        """For each pattern, the first output that took after it."""
        self._taken: set[Mesh] = set()
        self._counts: Counter[object] = Counter()
        self._homes = {seasons.ALL_YEAR: census.homes(curve)}
        self._sources: dict[int, list[str | None]] = {}
        self._undo_linear = Matrix(np.linalg.inv(blocks.linear).tolist()).to_4x4()

    def skip(self, part: Part) -> None:
        self._counts[_kind(part)] += 1

    def add_surface(self, surface: spline.Surface) -> None:
        self._counts[_kind(surface)] += 1
        if self._is_decals(surface):
            self._add_decals(surface)
            return
        override = self._blocks.materials.get(surface.material or "")
        module = self._blocks.modules.get(surface.source or "")
        members: list[Member | None] = [m for m in module.members if m.mesh == surface.mesh] if module else []
        members = members or [None]
        objects = self._objects(surface, f"mesh {surface.mesh}", list(map(_showing, members)))
        own = [member.materials if member else [] for member in members]
        wanted = [[override] * max(len(slots), 1) if override else slots for slots in own]
        pairs = zip(objects, wanted, strict=True)
        writing.write_materials(objects, [written.materials(obj, slots, override is not None) for obj, slots in pairs])
        module_mesh = module.meshes[surface.mesh] if module and members[0] else None
        writing.write_surface(objects[0].data, surface, module_mesh)
        for obj, member in zip(objects, members, strict=True):
            _equip_mesh(obj, member.obj if member and member.obj.modifiers else None)

    def _add_decals(self, surface: spline.Surface) -> None:
        looks: Sequence[tuple[int, Material | None]]
        looks = self._blocks.looks.get(surface.material or "", [(seasons.ALL_YEAR, None)])
        objects = self._objects(surface, f"mesh {surface.mesh}", [(mask, False) for mask, _ in looks])
        wanted = [[material] if material else [] for _, material in looks]
        pairs = zip(objects, wanted, strict=True)
        writing.write_materials(objects, [written.materials(obj, slots, bool(slots)) for obj, slots in pairs])
        writing.write_surface(objects[0].data, surface, None)
        for obj, (_, material) in zip(objects, looks, strict=True):
            decals.suit_material(obj.data, material)
            _equip_mesh(obj, None)

    def add_instances(self, instances: spline.Instances) -> None:
        self._counts[_kind(instances)] += 1
        override = self._blocks.materials.get(instances.material or "")
        by_matrix: dict[bytes, list[Member]] = {}
        for member in self._blocks.modules[instances.source].members:
            by_matrix.setdefault(member.matrix.tobytes(), []).append(member)
        for place, (matrix, members) in enumerate(by_matrix.items()):
            objects = self._objects(instances, f"instances {place}", list(map(_showing, members)))
            key = f"{instances.key} {zlib.crc32(matrix)}"
            writing.write_instances(objects[0].data, instances, members[0].matrix, key)
            for obj, member in zip(objects, members, strict=True):
                _set_modifier(obj, KEEP_EVALUATED, keep_evaluated_group, "Module", None)
                is_new = modifiers.find(obj, scatter.NAME) is None
                _set_modifier(obj, scatter.NAME, scatter.group, "Model", member.obj)
                if is_new and len(obj.modifiers) > 1:
                    # The artist's modifiers are not meant for the bare points.
                    obj.modifiers.move(len(obj.modifiers) - 1, 0)
                _set_modifier(obj, REPLACE_MATERIAL, replace_material_group, "Material", override)

    def _is_decals(self, part: Part) -> bool:
        return part.source is None and style_of(self._curve).layers[part.layer].kind == "DECALS"

    def _objects(self, part: Part, kind: str, members: list[tuple[int, bool]]) -> list[Object]:
        """One object for each member's seasons and shadow switch, all with one mesh that no other object has."""
        stem = f"{self._origin_of(part)}, {kind}, part {self._counts[_kind(part)]}"
        keys = [f"{stem}, member {place}" for place in range(len(members))]
        name = f"{self._curve.name} {style_of(self._curve).layers[part.layer].name}"
        mesh = self._spare[keys[0]].data if keys[0] in self._spare else None
        if mesh is None or mesh.users != self._uses[mesh] or mesh in self._taken:
            mesh = _empty_mesh(name, self._pattern(keys[0]))
        self._taken.add(mesh)
        for key, (mask, casts_shadow) in zip(keys, members, strict=True):
            is_new = key not in self._spare
            obj = self._kept[key] = self._new(key, name, mask, mesh) if is_new else self._spare.pop(key)
            _assign(obj, "data", mesh)
            written.switch(obj, "visible_shadow", casts_shadow)
            self._show(obj, is_on=True)
            if self._is_decals(part):
                obj[marks.DECAL] = names.FORMAT_VERSION
            else:
                obj.pop(marks.DECAL, None)
            _assign(obj, "matrix_parent_inverse", self._undo_linear)
            _assign(obj, "matrix_basis", Matrix.Translation(part.origin))
            self._house(obj, mask)
        return [self._kept[key] for key in keys]

    def _origin_of(self, part: Part) -> str:
        """A part's layer and source, in terms that neither renaming nor changes to other layers affect."""
        layer = style_of(self._curve).layers[part.layer]
        known = self._sources.setdefault(
            part.layer, [row.source.name_full for row in layer.modules.sources if row.source]
        )
        if part.source not in known:
            known.append(part.source)
        return f"layer {identity(layer)}, source {known.index(part.source)}"

    def _pattern(self, key: str) -> Object | None:
        """The output that a new one takes after: that of the curve that was copied, or else the one that it had before
        its Shape changed, or else its layer's first part."""
        other_shape = re.sub(r"mesh|instances", lambda kind: "instances" if kind[0] == "mesh" else "mesh", key)
        first_part = re.sub(r"part \d+", "part 1", key)
        found = self._originals.get(key) or self._originals.get(other_shape) or self._kept.get(first_part)
        return found if found and marks.OUTPUT in found else None

    def _new(self, key: str, name: str, mask: int, mesh: Mesh) -> Object:
        name = name if mask == seasons.ALL_YEAR else f"{name} ({seasons.label(mask)})"
        if pattern := self._pattern(key):
            obj = pattern.copy()
            obj.name, obj.data = name, mesh
            for home in homes(pattern):
                home.objects.link(obj)
            self._heirs.setdefault(pattern, obj)
        else:
            obj = bpy.data.objects.new(name, mesh)
        written.switch(obj, "name", obj.name)
        obj.parent, obj[marks.OUTPUT] = self._curve, names.FORMAT_VERSION
        obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
        return obj

    def _show(self, obj: Object, is_on: bool) -> None:
        for name, is_hidden in _hiding(self._curve).items():
            written.switch(obj, name, is_hidden or not is_on)

    def _house(self, obj: Object, mask: int) -> None:
        if mask not in self._homes:
            self._homes[mask] = [self._season_home(home, mask) for home in self._homes[seasons.ALL_YEAR][:1]]
        wanted, present = self._homes[mask], self._census.homes(obj)
        if present != wanted:
            present = homes(obj)
        if mask != seasons.ALL_YEAR and not set(wanted) <= set(present):
            # Appending puts it beside its curve, where it would show in every season.
            for home in set(present).intersection(self._homes[seasons.ALL_YEAR]):
                home.objects.unlink(obj)
            present = homes(obj)
        written.collections(obj, present, wanted)

    def _season_home(self, parent: Collection, mask: int) -> Collection:
        """The collection beside the curve that only the view layers of these seasons show."""
        if names.SEASONS in parent:
            parent = self._scene.collection
        for child in parent.children:
            if marks.SEASON_HOME in child and child.get(names.SEASONS) == mask:
                return child
        child = bpy.data.collections.new(f"Styles: {seasons.label(mask)}")
        child[marks.SEASON_HOME], child[names.SEASONS] = names.FORMAT_VERSION, mask
        parent.children.link(child)
        seasons.exclude_other_seasons(self._scene)
        return child

    def _keep_resting(self) -> None:
        """A layer that is off keeps its outputs, empty and hidden. So does one that the artist has changed, with those
        that it does not need at present."""
        layers, spare = style_of(self._curve).layers, {key.partition(",")[0] for key in self._spare}
        off = tuple(f"layer {layer.identity}," for layer in layers if not layer.enabled)
        shrunk = (layer for layer in layers if layer.enabled and f"layer {layer.identity}" in spare)
        edited = {obj for layer in shrunk if any(map(is_edited, own := of_layer(self._curve, layer))) for obj in own}
        idle = [key for key, obj in self._spare.items() if obj in edited and obj not in self._heirs]
        borrowed = {mesh for mesh, uses in self._uses.items() if mesh.users != uses}
        for key in (*(key for key in self._originals if key.startswith(off)), *idle):
            if obj := self._spare.pop(key, None):
                if obj.data in borrowed or obj.data in self._taken:
                    obj.data = _empty_mesh(obj.name, obj)
            elif pattern := self._pattern(key):
                obj = self._new(key, pattern.name, seasons.ALL_YEAR, _empty_mesh(pattern.name, pattern))
            else:
                continue
            self._kept[key] = obj
            self._show(obj, is_on=False)
            writing.clear(obj.data)

    def finish(self) -> list[Object]:
        style = style_of(self._curve)
        self._keep_resting()
        set_links(style.outputs, self._kept)
        children = [obj for module in self._blocks.modules.values() for obj in module.family[1:]]
        set_links(style.members, {str(place): obj for place, obj in enumerate(children)})
        gone = [obj for obj in self._spare.values() if obj.mode == "OBJECT"]
        renamed = {self._heirs[obj]: obj.name for obj in gone if obj in self._heirs and written.is_changed(obj, "name")}
        remove(gone)
        for heir, name in renamed.items():
            heir.name = name
        return list(self._kept.values())


def _showing(member: Member | None) -> tuple[int, bool]:
    return (member.seasons, member.obj.visible_shadow) if member else (seasons.ALL_YEAR, True)


def _equip_mesh(obj: Object, modified: Object | None) -> None:
    _set_modifier(obj, KEEP_EVALUATED, keep_evaluated_group, "Module", modified)
    _set_modifier(obj, scatter.NAME, scatter.group, "Model", None)
    _set_modifier(obj, REPLACE_MATERIAL, replace_material_group, "Material", None)


def _empty_mesh(name: str, pattern: Object | None) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    for material in pattern.data.materials if pattern else ():
        mesh.materials.append(material)
    return mesh


def _assign(obj: Object, name: str, value: object) -> None:
    """Every assignment makes Blender evaluate the object again, even one that changes nothing."""
    if getattr(obj, name) != value:
        setattr(obj, name, value)


def set_links(links: Any, objects: dict[str, Object]) -> None:
    if [(link.name, link.object) for link in links] != list(objects.items()):
        for link in links:
            link.object = None
        links.clear()
        for key, obj in objects.items():
            link = links.add()
            link.name, link.object = key, obj


def _set_modifier(obj: Object, name: str, group: Callable[[], NodeTree], socket: str, value: ID | None) -> None:
    """Give an object one of our modifiers with one input, or take it away if the value is None."""
    modifier = modifiers.find(obj, name)
    if modifier is None and value is not None:
        modifiers.add(obj, name, group(), {socket: value})
    elif modifier is not None and value is None:
        obj.modifiers.remove(modifier)
    elif modifier is not None and modifiers.get_input(modifier, socket) != value:
        modifiers.set_input(modifier, socket, value)
