"""Placements as objects: single ones, scatters and runs."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Curves, Material, Mesh, Object
from mathutils import Matrix

from trackside import _core

from .. import names, units
from ..nodes import modifiers, run, scatter
from . import levels, meshes, model_lamps, seasons, things, trees
from .blocks import ImportedBlocks, Ledger, shows_model
from .homes import Homes
from .looks import BuiltModel
from .planned import Outfit, Part
from .tables import Flags

TINY_TRIANGLE = [(0, 0, 0), (0.001, 0, 0), (0, 0.001, 0)]


class Placer:
    """Makes the objects of an import. All seasons of a placement share its points or its path."""

    def __init__(self, ledger: Ledger, track: str, origin: Sequence[float], all_seasons: int) -> None:
        self._ledger, self._track, self._origin, self._all_seasons = ledger, track, tuple(origin), all_seasons
        self._earlier = ImportedBlocks(bpy.data.objects)
        self._prototypes: dict[str, Object] = {}
        self._homeless: list[tuple[Object, tuple[str, ...]]] = []
        self._unshelved: list[Object] = []
        self.singles: list[Object] = []
        self.lamps = model_lamps.Fitter(ledger)

    def place(self, outfit: Outfit, chosen: Flags | None) -> None:
        group, parts = outfit.group, outfit.parts
        for layout in group.layouts(chosen):
            if isinstance(layout, _core.Single):
                thing = [
                    self.single(part, units.scaling() @ Matrix(layout.matrix), layout.id, layout.variation)
                    for part in parts
                ]
                self.singles += thing
                if len(thing) == 1 and not parts[0].model.lamps:
                    continue
            elif isinstance(layout, _core.Scatter):
                points = self._ledger.add(bpy.data.meshes.new(f"{group.name} points"))
                points.vertices.add(layout.count)
                meshes.put_all(points, layout.attributes)
                thing = [
                    self.scatter(part, units.scaling() @ Matrix.Translation(layout.pivot), points) for part in parts
                ]
            else:
                any_season = sum(1 << season for season in range(4) if any(part.mask >> season & 1 for part in parts))
                path = self._add(f"{group.name} path", self._curves(group.name, layout), parts[0].category, any_season)
                # Curves would render as hair.
                path.location, path.hide_render = layout.pivot, True
                units.enlarge(path)
                thing = [path, *(self.barrier(part, path, group.is_rigid_run) for part in parts)]
            things.link(thing)

    def settle(self, homes: Homes) -> None:
        """Put the objects that were made so far in their collections."""
        for category in sorted({category for _, category in self._homeless}):
            homes.of_category(category)
        for obj, category in self._homeless:
            homes.of(category, obj[names.SEASONS]).objects.link(obj)
        shelved = set(homes.library.objects) if self._unshelved else set()
        for obj in (obj for obj in self._unshelved if obj not in shelved):
            homes.library.objects.link(obj)
        self._homeless, self._unshelved = [], []

    def name(self, stem: str, mask: int) -> str:
        return stem if mask == self._all_seasons else f"{stem} ({seasons.label(mask)})"

    def _add(self, name: str, data: Mesh | Curves, category: tuple[str, ...], mask: int) -> Object:
        obj = self._ledger.add(bpy.data.objects.new(self.name(name, mask), data))
        obj[names.TRACK], obj[names.ORIGIN], obj[names.SEASONS] = self._track, self._origin, mask
        self._homeless.append((obj, category))
        return obj

    def _show(self, part: Part, data: Mesh, matrix: Matrix, is_rigid: bool = False) -> Object:
        look = part.model.look
        obj = self._add(look.name, data, part.category, part.mask)
        obj[names.LOOK], obj.matrix_basis = look.as_run(is_rigid).text, matrix
        if look.is_decal:
            obj.visible_shadow = False
        levels.show_only_in(obj, part.model.only_in)
        return obj

    def single(self, part: Part, matrix: Matrix, identity: Sequence[int], variation: Sequence[float]) -> Object:
        obj = self._show(part, part.model.mesh, matrix)
        meshes.set_materials(obj, part.model.materials)
        self.lamps.fit(obj, part.model)
        obj[names.ID], obj[names.VARIATION] = identity, variation
        return obj

    def scatter(self, part: Part, matrix: Matrix, points: Mesh) -> Object:
        obj = self._show(part, points, matrix)
        modifiers.add(obj, "Scatter", scatter.group(), {"Model": self.prototype(part.model)})
        return obj

    def barrier(self, part: Part, path: Object, is_rigid: bool) -> Object:
        """It is a mesh object because exporters see nothing that Curves make."""
        model = part.model
        host = self._show(part, self.palette(model.look.name, model.materials), path.matrix_basis, is_rigid)
        start, end = model.look.x_range or (0, 1)
        inputs: dict[str, object] = {
            "Module": self.prototype(model),
            "Path": path,
            "Start X": start,
            "End X": end,
            run.RIGID: is_rigid,
        }
        modifiers.add(host, "Run", run.group(), inputs)
        return host

    def _curves(self, name: str, layout: _core.Run) -> Curves:
        curves = self._ledger.add(bpy.data.hair_curves.new(f"{name} path"))
        curves.add_curves(layout.sizes)
        curves.set_types(type="BEZIER")
        meshes.put_all(curves, layout.attributes)
        curves[names.IMPORTED_IDS] = meshes.get(curves, names.ID, 2, np.int32).ravel()
        return curves

    def palette(self, name: str, materials: Sequence[Material | None]) -> Mesh:
        """A tiny triangle for each material. Converting a barrier replaces this mesh, so barriers cannot share it."""
        mesh, count = self._ledger.add(bpy.data.meshes.new(f"{name} materials")), len(materials)
        mesh.from_pydata(TINY_TRIANGLE * count, [], np.arange(3 * count).reshape(-1, 3).tolist(), shade_flat=False)
        meshes.put(mesh, "material_index", "INT", "FACE", np.arange(count, dtype=np.int32))
        meshes.fill_slots(mesh, materials)
        return mesh

    def prototype(self, model: BuiltModel) -> Object:
        """The object that scatters and runs repeat. It is in no scene, so that no view layer can show it."""
        key = prototype_key(model)
        if key not in self._prototypes:
            obj = self._earlier.find(key, lambda obj: shows_model(obj, model.mesh, model.materials))
            if obj is None:
                obj = self._ledger.add(bpy.data.objects.new(f"{model.look.name} model", model.mesh))
                obj[names.KEY] = key
                meshes.set_materials(obj, model.materials)
                if model.look.is_decal:
                    obj.visible_shadow = False
                if model.is_tree:
                    trees.grow(obj, model.materials)
                    levels.follow_switches(obj)
            self.lamps.fit(obj, model)
            self._prototypes[key] = self.shelve(obj)
        return self._prototypes[key]

    def shelve(self, prototype: Object) -> Object:
        self._unshelved.append(prototype)
        return prototype


def prototype_key(model: BuiltModel) -> str:
    return " ".join((model.look.mesh, *model.look.materials))
