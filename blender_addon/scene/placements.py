"""Groups of placements as objects: single ones, scatters and runs."""

from collections.abc import Callable
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, Curves, Material, Mesh, Object
from mathutils import Matrix

from trackside import _core

from .. import names
from ..nodes import modifiers, run, scatter
from . import levels, meshes, seasons, trees
from .blocks import ImportedBlocks, Ledger, shows_model

TINY_TRIANGLE = [(0, 0, 0), (0.001, 0, 0), (0, 0.001, 0)]


@dataclass
class BuiltModel:
    """A model of the plan, with the mesh and the materials that were made for it."""

    name: str
    mesh: Mesh
    materials: list[Material]
    casts_shadow: bool
    x_range: list[float]
    is_tree: bool = False
    only_in: str | None = None


class Placer:
    """Makes the objects of an import. All seasons of a group share its points or its path."""

    def __init__(self, ledger: Ledger, root: Collection, all_seasons: int) -> None:
        self._ledger, self._library, self._all_seasons = ledger, root[names.LIBRARY], all_seasons
        self._track, self._origin = root[names.TRACK], tuple(root[names.ORIGIN])
        self._earlier = ImportedBlocks(bpy.data.objects)
        self._prototypes: dict[str, Object] = {}

    def place(
        self, group: _core.Group, models: list[tuple[BuiltModel, int]], collection_for: Callable[[int], Collection]
    ) -> None:
        layout = group.layout()

        def add(name: str, data: Mesh | Curves, mask: int) -> Object:
            suffix = "" if mask == self._all_seasons else f" ({seasons.label(mask)})"
            obj = self._ledger.add(bpy.data.objects.new(name + suffix, data))
            obj[names.TRACK], obj[names.ORIGIN], obj[names.SEASONS] = self._track, self._origin, mask
            collection_for(mask).objects.link(obj)
            return obj

        if isinstance(layout, _core.Single):
            for model, mask in models:
                obj = _set_materials_and_shadow(add(model.name, model.mesh, mask), model)
                obj.matrix_basis = Matrix(layout.matrix)
                levels.show_only_in(obj, model.only_in)
                obj[names.ID], obj[names.VARIATION] = layout.id, (*layout.variation, 0.0)
        elif isinstance(layout, _core.Scatter):
            points = self._ledger.add(bpy.data.meshes.new(f"{group.name} points"))
            points.vertices.add(layout.count)
            meshes.put_all(points, layout.attributes)
            for model, mask in models:
                obj = add(model.name, points, mask)
                obj.location, obj.visible_shadow = layout.pivot, model.casts_shadow
                modifiers.add(obj, "Scatter", scatter.group(), {"Model": self._prototype(model)})
                levels.show_only_in(obj, model.only_in)
        else:
            any_season = sum(1 << season for season in range(4) if any(mask >> season & 1 for _, mask in models))
            path = add(f"{group.name} path", self._curves(group.name, layout), any_season)
            # Curves would render as hair.
            path.location, path.hide_render = layout.pivot, True
            for model, mask in models:
                self._add_run_modifier(add(model.name, self._host_mesh(model), mask), path, model, group.is_rigid_run)

    def _curves(self, name: str, layout: _core.Run) -> Curves:
        curves = self._ledger.add(bpy.data.hair_curves.new(f"{name} path"))
        curves.add_curves(layout.sizes)
        curves.set_types(type="BEZIER")
        meshes.put_all(curves, layout.attributes)
        curves[names.IMPORTED_IDS] = meshes.get(curves, names.ID, 2, np.int32).ravel()
        return curves

    def _add_run_modifier(self, host: Object, path: Object, model: BuiltModel, is_rigid: bool) -> None:
        """The host is a mesh object because exporters see nothing that Curves make."""
        host.parent, host.visible_shadow = path, model.casts_shadow
        host.lock_location = host.lock_rotation = host.lock_scale = (True,) * 3
        start, end = model.x_range
        inputs = {"Module": self._prototype(model), "Path": path, "Start X": start, "End X": end, run.RIGID: is_rigid}
        modifiers.add(host, "Run", run.group(), inputs)

    def _host_mesh(self, model: BuiltModel) -> Mesh:
        """A tiny triangle for each material. Converting a barrier replaces this mesh, so hosts cannot share it."""
        mesh = self._ledger.add(bpy.data.meshes.new(f"{model.name} materials"))
        count = len(model.materials)
        mesh.from_pydata(TINY_TRIANGLE * count, [], np.arange(3 * count).reshape(-1, 3).tolist(), shade_flat=False)
        meshes.put(mesh, "material_index", "INT", "FACE", np.arange(count, dtype=np.int32))
        for material in model.materials:
            mesh.materials.append(material)
        return mesh

    def _prototype(self, model: BuiltModel) -> Object:
        """The object that scatters and runs repeat. It is in no scene, so that no view layer can show it."""
        key = " ".join(block[names.KEY] for block in (model.mesh, *model.materials))
        if key not in self._prototypes:
            obj = self._earlier.find(key, lambda obj: shows_model(obj, model.mesh, model.materials))
            if obj is None:
                obj = _set_materials_and_shadow(
                    self._ledger.add(bpy.data.objects.new(f"{model.name} model", model.mesh)), model
                )
                obj[names.KEY] = key
                if model.is_tree:
                    trees.grow(obj, model.materials)
                    levels.follow_switches(obj)
            self._library.objects.link(obj)
            self._prototypes[key] = obj
        return self._prototypes[key]


def _set_materials_and_shadow(obj: Object, model: BuiltModel) -> Object:
    meshes.set_materials(obj, model.materials)
    if not model.casts_shadow:
        obj.visible_shadow = False
    return obj
