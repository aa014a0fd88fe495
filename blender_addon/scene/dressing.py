"""Giving a placed object another mesh and other materials, and keeping what the artist has changed."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence

import bpy
from bpy.types import ID, Material, Mesh, Object
from mathutils import Matrix, Vector

from .. import names
from ..nodes import lamps, modifiers, room, run, scatter, tree
from . import looks, material_stamps, meshes, runs, scatters, trees
from .blocks import ImportedBlocks
from .looks import BuiltModel, Look
from .placements import Placer, prototype_key

Materials = list[Material | None]
LARGEST_PIVOT_SHIFT = 3.0
"""In metres. A pivot is the middle of a model's box, to the metre, and its levels of detail have much the same box."""


def model_object(obj: Object) -> Object:
    """The object that has the mesh: the one that a scatter or a barrier repeats, or else the object itself."""
    model: Object = scatters.model_of(obj) or runs.module_of(obj) or obj
    return model


def wearer(obj: Object) -> Object:
    """The object that has the materials."""
    model: Object = scatters.model_of(obj) or obj
    return model


class Dresser:
    def __init__(self, placer: Placer, models: Iterable[BuiltModel], sets_unknown_ranges: bool) -> None:
        """Format version 1 did not record module ranges. Only an import that asks for a range replaces those."""
        self._placer, self._sets_unknown_ranges = placer, sets_unknown_ranges
        self._materials = ImportedBlocks(bpy.data.materials)
        self._planned_names = {name for model in models for name in model.look.material_names}
        self._copies: dict[tuple[object, ...], Object] = {}
        self._is_unedited = functools.cache(meshes.is_unedited)
        self._is_as_imported = functools.cache(self._check_material)
        self._replaced: set[ID] = set()
        self._discarded: list[Object] = []
        self._dressed: set[Mesh] = set()

    def _check_material(self, material: Material | None, key: str) -> bool:
        """A copy keeps its original's key, but is the artist's."""
        return material is not None and self._materials.find(key) == material and material_stamps.is_unedited(material)

    def _own_materials(self, obj: Object, model: BuiltModel | None = None) -> dict[int, Material | None]:
        """The slots that hold another material than they were imported with."""
        old, own = looks.of(obj), {}
        for index, slot in enumerate(wearer(obj).material_slots):
            is_ours = index < len(old.materials) and self._is_as_imported(slot.material, old.materials[index])
            if is_ours and old.pivot is None and model and model.look.mesh == old.mesh:
                # Version 1 did not record them, and another of the track's may have been put in.
                name = old.material_names[index]
                is_ours = name in model.look.material_names or name not in self._planned_names
            if not is_ours:
                own[index] = slot.material
        return own

    def has_own_mesh(self, obj: Object) -> bool:
        carrier, old = model_object(obj), looks.of(obj)
        mesh = carrier.data
        if carrier.type != "MESH" or mesh.get(names.KEY) != old.mesh or len(mesh.materials) != len(old.materials):
            return True
        return bool(carrier.vertex_groups) or not self._is_unedited(mesh)

    def is_edited(self, obj: Object) -> bool:
        ours = (model_object(obj) != obj) + bool(modifiers.find(obj, lamps.NAME))
        extra_modifiers = sum(not room.is_made_by(each) for each in obj.modifiers) - ours
        return bool(self.has_own_mesh(obj) or self._own_materials(obj) or extra_modifiers or obj in self._relied_on)

    @functools.cached_property
    def _relied_on(self) -> set[ID]:
        """The objects that something of the artist's has as its parent, target or input."""
        users = bpy.data.user_map(key_types={"OBJECT"}, value_types={"OBJECT", "NODETREE", "MATERIAL"})
        return {obj for obj, own in users.items() if any(names.TRACK not in user for user in own)}

    def _new_materials(self, obj: Object, model: BuiltModel) -> Materials | None:
        """The model's, with the artist's in their places. None if the model has no place for one of them."""
        old, new = looks.of(obj), model.look
        result: Materials = [*model.materials]
        for index, material in self._own_materials(obj, model).items():
            if old.mesh == new.mesh:
                result[index : index + 1] = [material]
                continue
            name = old.material_names[index] if index < len(old.material_names) else None
            places = [k for k, other in enumerate(new.material_names) if other == name]
            if len(old.materials) == len(new.materials) and (not places or index in places):
                places = [index]
            if not places or places[0] >= len(result):
                return None
            for place in places:
                result[place] = material
        return result

    def can_dress(self, obj: Object, model: BuiltModel) -> bool:
        """Whether the object can take the model without losing an edit."""
        old, carrier = looks.of(obj), model_object(obj)
        if old.mesh == model.look.mesh:
            # The artist may have given a scatter a model of their own.
            return carrier == obj or wearer(obj) == obj or (names.KEY in carrier and _key(carrier.data) == old.mesh)
        return not self.has_own_mesh(obj) and self._new_materials(obj, model) is not None

    def dress(self, obj: Object, model: BuiltModel, is_rigid: bool) -> None:
        """The caller has asked `can_dress`, and links the object's thing again."""
        old, carrier, chosen = looks.of(obj), model_object(obj), self._new_materials(obj, model)
        assert chosen is not None
        mesh = carrier.data if old.mesh == model.look.mesh else model.mesh
        self._replaced.update(slot.material for slot in wearer(obj).material_slots if slot.material)
        if carrier == obj:
            self._wear(obj, mesh, chosen)
            if old.has_lamps != model.look.has_lamps:
                self._placer.lamps.fit(obj, model)
        elif modifier := modifiers.find(obj, run.NAME):
            if names.KEY in carrier and _key(carrier.data) == old.mesh:
                modifiers.set_input(modifier, "Module", self._prototype(carrier, mesh, [*model.materials], model))
            self._replaced.add(obj.data)
            self._wear(obj, self._placer.palette(model.look.name, chosen), chosen)
            self._update_run(obj, old, model.look, is_rigid)
        else:
            modifiers.set_input(
                modifiers.find(obj, scatter.NAME), "Model", self._prototype(carrier, mesh, chosen, model)
            )
        obj[names.LOOK] = model.look.as_run(is_rigid).text

    def _update_run(self, host: Object, old: Look, new: Look, is_rigid: bool) -> None:
        modifier = modifiers.find(host, run.NAME)
        is_as_imported = old.x_range and (Vector(old.x_range) - Vector(runs.get_x_range(host))).length < 1e-5
        if is_as_imported or (old.x_range is None and self._sets_unknown_ranges):
            for name, value in zip(("Start X", "End X"), new.x_range or (), strict=True):
                modifiers.set_input(modifier, name, value)
        if runs.is_rigid(host) == old.is_rigid:
            modifiers.set_input(modifier, run.RIGID, is_rigid)

    def _prototype(self, old: Object, mesh: Mesh, chosen: Materials, model: BuiltModel) -> Object:
        """Others may go on repeating the old one, so one that the artist has changed is copied."""
        self._replaced.add(old)
        self._dressed.add(mesh)
        has_own_modifiers = len(old.modifiers) != model.is_tree + bool(modifiers.find(old, lamps.NAME))
        if mesh == model.mesh and chosen == model.materials and not has_own_modifiers:
            shared = self._placer.prototype(model)
            if [slot.material for slot in shared.material_slots] == chosen:
                return shared
        if (key := (old, mesh, *chosen)) not in self._copies:
            made = self._copies[key] = self._placer.shelve(old.copy())
            made[names.KEY] = prototype_key(model)
            self._wear(made, mesh, chosen)
            self._placer.lamps.fit(made, model)
        return self._copies[key]

    def _wear(self, obj: Object, mesh: Mesh, chosen: Materials) -> None:
        before = [slot.material for slot in obj.material_slots]
        for slot in obj.material_slots:
            _share_material(slot)
        self._replaced.add(obj.data)
        obj.data = mesh
        meshes.set_materials(obj, chosen)
        self._dressed.add(mesh)
        if modifier := modifiers.find(obj, tree.NAME):
            for name, old, new in zip(("Bark", "Leaves"), before, chosen, strict=False):
                if modifiers.get_input(modifier, name) == old:
                    modifiers.set_input(modifier, name, new)
            trees.prepare_leaves(chosen[1])

    def discard(self, obj: Object) -> None:
        self._replaced.update({model_object(obj), obj.data, *_materials_of(obj)} - {obj})
        self._discarded.append(obj)

    def clear_away(self) -> None:
        """Remove what was replaced and is now unused, so that an update frees its memory."""
        if not self._replaced:
            return
        bpy.data.batch_remove(self._discarded)
        if prototypes := [block for block in self._replaced if isinstance(block, Object)]:
            users = bpy.data.user_map(subset=prototypes)
            unused = [obj for obj in prototypes if all(map(_is_library, users[obj]))]
            self._replaced.update(block for obj in unused for block in (obj.data, *_materials_of(obj)))
            self._replaced.difference_update(prototypes)
            bpy.data.batch_remove(unused)
        data = [block for block in self._replaced if isinstance(block, Mesh)]
        worn = {block for block in self._replaced if isinstance(block, Material)}
        worn.update(material for mesh in {*data, *self._dressed} for material in mesh.materials if material)
        _hand_materials_to_meshes(self._dressed)
        bpy.data.batch_remove([mesh for mesh in data if not mesh.users])
        unworn = [
            material for material in worn if not material.users and self._check_material(material, _key(material))
        ]
        for material in [material for material in unworn if names.MAY_BE_EDITED in material]:
            material.use_fake_user = True
            unworn.remove(material)
        images = {image for material in unworn for image in material_stamps.images_of(material) if names.KEY in image}
        bpy.data.batch_remove(unworn)
        bpy.data.batch_remove([image for image in images if not image.users])


def pivot_shift(obj: Object, model: BuiltModel, planned: Matrix) -> Vector:
    """How far the model's zero lies from that of the object's mesh. `planned` is where a new import would put it."""
    old, new = looks.of(obj), Vector(model.look.pivot or ())
    if old.pivot is not None:
        return new - Vector(old.pivot)
    shift = obj.matrix_basis.inverted_safe() @ planned.translation
    is_whole = all(abs(metres - round(metres)) < 1e-3 for metres in shift[:])
    is_pivots = new.length and old.mesh != model.look.mesh and is_whole and shift.length <= LARGEST_PIVOT_SHIFT
    return shift if is_pivots else Vector()


def _key(block: ID | None) -> str:
    return str(block.get(names.KEY, "")) if block else ""


def _is_library(block: ID) -> bool:
    return isinstance(block, bpy.types.Collection) and block.hide_viewport and block.hide_render


def _materials_of(obj: Object) -> Sequence[Material]:
    return [slot.material for slot in obj.material_slots if slot.material]


def _share_material(slot: bpy.types.MaterialSlot) -> None:
    if slot.link == "OBJECT":
        slot.material, slot.link = None, "DATA"


def _hand_materials_to_meshes(dressed: set[Mesh]) -> None:
    """A material that every user of a mesh overrides would stay in the file, with its images."""
    users = defaultdict(list)
    for obj in bpy.data.objects if dressed else ():
        if obj.data in dressed:
            users[obj.data].append(obj)
    for mesh, objects in users.items():
        first = min(objects, key=lambda obj: not looks.mask_of(obj) >> 1 & 1)
        for index in range(len(mesh.materials)):
            slots = [obj.material_slots[index] for obj in objects]
            if all(slot.link == "OBJECT" for slot in slots):
                mesh.materials[index] = material = first.material_slots[index].material
                for slot in (slot for slot in slots if slot.material == material):
                    _share_material(slot)
