"""A temporary scene of plain objects, in metres."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, cast

import bpy
from bpy.types import ID, Collection, Mesh, Object
from mathutils import Matrix

from ..scene import meshes, scatters
from ..scene.blocks import Ledger
from . import collision
from .gathering import Copy
from .naming import Names
from .repeats import Repeats

BATCH = 500
MOST_SHEAR = 3e-4
"""An object cannot shear. Past this many metres, a copy needs a mesh of its own."""
POWERS = dict.fromkeys(("clip_start", "clip_end", "ortho_scale", "shadow_soft_size", "cutoff_distance"), 1)
POWERS |= {"size": 1, "size_y": 1, "energy": 2}
"""The settings of lamps and cameras that go with the unit's length, or with its square."""


class PlainScene:
    """`metres` is the length of the original's unit."""

    def __init__(
        self, ledger: Ledger, name: str, categories: dict[Object, str], metres: float, needs_instances: bool
    ) -> None:
        self._ledger, self._categories, self._needs_instances = ledger, categories, needs_instances
        self.repeats: Repeats = defaultdict(list)
        self._metres, self._to_metres = metres, Matrix.Scale(metres, 4)
        self._names, self._mesh_names = Names("", bpy.data.objects.keys()), Names("SM_", bpy.data.meshes.keys())
        self._data_names = Names("", [*bpy.data.lights.keys(), *bpy.data.cameras.keys()])
        self._converted: dict[ID, ID] = {}
        self._solid = collision.solid_objects()
        self.scene = ledger.add(bpy.data.scenes.new(f"{name} Export"))
        self._objects: list[Object] = []
        self.root = self._new(self._names.new(name), None, None)
        self._parents = {"": self.root}

    def add_model(self, name: str, mesh: Mesh, copies: Sequence[Copy]) -> Iterator[None]:
        mesh.name = self._mesh_names.new(name)
        reach, digits = float(abs(meshes.get(mesh, "position", 3)).max()), len(str(len(copies)))
        sheared: dict[tuple[Mesh, bytes], Mesh] = {}
        boxes: dict[Mesh, list[Mesh]] = {}
        holder = self._holder(mesh) if self._needs_instances and len(copies) > 1 else None
        firsts: dict[Object, str] = {}
        # Blender writes a lone instance as a plain mesh, which every repeat would hold again.
        lacking = 2 if holder else 0
        for number, copy in enumerate(copies, 1):
            matrix, is_solid = self._to_metres @ copy.matrix, copy.owner in self._solid
            # Engines look for collision boxes beside a mesh.
            is_plain = not is_solid and _shear(matrix) * reach < MOST_SHEAR
            if is_plain and lacking <= 0 and copy.owner in firsts:
                self.repeats[firsts[copy.owner]].append((self._names.new(copy.owner.name, digits), matrix))
            elif is_plain and holder:
                obj = self._copy_of(copy, None, digits)
                obj.instance_type, obj.instance_collection, obj.matrix_basis = "COLLECTION", holder, matrix
                firsts[copy.owner], lacking = obj.name, lacking - 1
            else:
                obj, shears = self._copy_of(copy, mesh, digits), len(sheared)
                scatters.put(obj, matrix, reach, sheared)
                if len(sheared) > shears:
                    self._ledger.add(obj.data).name = self._mesh_names.new(name)
                if obj.data == mesh and not holder:
                    firsts[copy.owner] = obj.name
            if is_solid:
                self._add_boxes(obj, boxes)
            if number % BATCH == 0:
                yield

    def add_fixture(self, copy: Copy) -> None:
        data: Any = None if copy.owner.type == "EMPTY" else copy.owner.data
        if data and data not in self._converted:
            self._converted[data] = self._converted_copy(data)
        data = self._converted.get(data)
        obj = self._copy_of(copy, data, 1)
        location, rotation, scale = copy.matrix.decompose()
        obj.matrix_basis = Matrix.LocRotScale(self._to_metres @ location, rotation, scale)

    def _converted_copy(self, original: Any) -> ID:
        data: Any = self._ledger.add(original.copy())
        data.name = self._data_names.new(original.name)
        for key in [key for key in data.keys() if key.startswith("trackside_")]:  # noqa: SIM118
            del data[key]
        for name in filter(partial(hasattr, data), POWERS):
            if name != "energy" or data.type != "SUN":
                setattr(data, name, getattr(data, name) * self._metres ** POWERS[name])
        return cast(ID, data)

    def finish(self) -> None:
        for obj in self._objects:
            self.scene.collection.objects.link(obj)

    def _new(self, name: str, data: ID | None, parent: Object | None) -> Object:
        obj = self._ledger.add(bpy.data.objects.new(name, data))
        obj.parent = parent
        self._objects.append(obj)
        return obj

    def _copy_of(self, copy: Copy, data: ID | None, digits: int) -> Object:
        owner, category = copy.owner, self._categories.get(copy.owner, "")
        if category not in self._parents:
            self._parents[category] = self._new(self._names.new(category), None, self.root)
        obj = self._new(self._names.new(owner.name, digits), data, self._parents[category])
        for key, value in owner.items():
            is_plain = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
            if is_plain and not key.startswith("trackside_"):
                obj[key] = value
        return obj

    def _holder(self, mesh: Mesh) -> Collection:
        holder = self._ledger.add(bpy.data.collections.new(mesh.name))
        holder.objects.link(self._ledger.add(bpy.data.objects.new(mesh.name, mesh)))
        return holder

    def _add_boxes(self, obj: Object, boxes: dict[Mesh, list[Mesh]]) -> None:
        if obj.data not in boxes:
            scale = max(map(abs, obj.scale[:]))
            boxes[obj.data] = [self._ledger.add(box) for box in collision.boxes(obj.data, scale)]
        for number, box in enumerate(boxes[obj.data]):
            self._new(collision.name(obj.name, number), box, obj.parent).matrix_basis = obj.matrix_basis


def _shear(matrix: Matrix) -> float:
    x, y, z = matrix.to_3x3().transposed()[:]
    lean = (abs(one.dot(other)) / min(one.length, other.length) for one, other in ((x, y), (y, z), (z, x)))
    return float(max(lean))
