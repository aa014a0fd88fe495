"""Groups of placements as objects: single ones, scatters and runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix

from trackside import _core

from .. import names
from ..nodes import modifiers, run, scatter
from . import levels, meshes, seasons, trees
from .blocks import Ledger, by_key


@dataclass
class Model:
    """A mesh with the materials of one look."""

    name: str
    mesh: Any
    materials: list[Any]
    casts_shadow: bool
    x_range: list[float]
    is_tree: bool = False
    only_in: str | None = None


class Placer:
    """Makes the objects of an import. All seasons of a group share its points or its path."""

    def __init__(self, ledger: Ledger, track: str, library: Any, all_seasons: int) -> None:
        self._ledger, self._track, self._library, self._all_seasons = ledger, track, library, all_seasons
        self._shared = by_key(bpy.data.objects)
        self._in_library: set[str] = set()

    def place(self, group: _core.Group, shown: list[tuple[Model, int]], collection_for: Callable[[int], Any]) -> None:
        layout = group.layout()

        def add(name: str, data: Any, mask: int) -> Any:
            suffix = "" if mask == self._all_seasons else f" ({seasons.label(mask)})"
            obj = self._ledger.add(bpy.data.objects.new(name + suffix, data))
            obj[names.TRACK], obj[names.SEASONS] = self._track, mask
            collection_for(mask).objects.link(obj)
            return obj

        if isinstance(layout, _core.Single):
            for model, mask in shown:
                obj = _dress(add(model.name, model.mesh, mask), model)
                obj.matrix_basis = Matrix(layout.matrix)
                levels.show_only_in(obj, model.only_in)
                obj[names.ID], obj[names.VARIATION] = layout.id, (*layout.variation, 0.0)
        elif isinstance(layout, _core.Scatter):
            points = self._ledger.add(bpy.data.meshes.new(f"{group.name} points"))
            points.vertices.add(layout.count)
            meshes.put_all(points, layout.attributes)
            for model, mask in shown:
                obj = add(model.name, points, mask)
                obj.location, obj.visible_shadow = layout.pivot, model.casts_shadow
                modifiers.add(obj, "Scatter", scatter.group(), {"Model": self._prototype(model)})
                levels.show_only_in(obj, model.only_in)
        else:
            any_season = sum(1 << season for season in range(4) if any(mask >> season & 1 for _, mask in shown))
            path = add(f"{group.name} path", self._curves(group.name, layout), any_season)
            # Curves would render as hair.
            path.location, path.hide_render = layout.pivot, True
            for model, mask in shown:
                self._follow(_dress(add(model.name, model.mesh, mask), model, always_on_object=True), path, model)

    def _curves(self, name: str, layout: _core.Run) -> Any:
        curves: Any = self._ledger.add(bpy.data.hair_curves.new(f"{name} path"))
        curves.add_curves(layout.sizes)
        curves.set_types(type="BEZIER")
        meshes.put_all(curves, layout.attributes)
        return curves

    def _follow(self, host: Any, path: Any, model: Model) -> None:
        """The host's own mesh is the module. It is a mesh object because exporters see nothing that Curves make."""
        host.parent = path
        host.lock_location = host.lock_rotation = host.lock_scale = (True,) * 3
        inputs = {"Path": path, "Start X": model.x_range[0], "End X": model.x_range[1]}
        if list(model.mesh.materials) != model.materials:
            inputs["Export Materials"] = self._palette(model)
        modifiers.add(host, "Run", run.group(), inputs)

    def _palette(self, model: Model) -> Any:
        def build() -> Any:
            mesh: Any = self._ledger.add(bpy.data.meshes.new(f"{model.name} materials"))
            mesh.vertices.add(1)
            obj = self._ledger.add(bpy.data.objects.new(mesh.name, mesh))
            meshes.set_materials(obj, model.materials)
            return obj

        return self._from_library(model.materials, build)

    def _prototype(self, model: Model) -> Any:
        """The object that scatters instance."""

        def build() -> Any:
            obj = _dress(self._ledger.add(bpy.data.objects.new(f"{model.name} model", model.mesh)), model)
            if model.is_tree:
                trees.grow(obj, model.materials)
                levels.follow_switches(obj)
            return obj

        return self._from_library([model.mesh, *model.materials], build)

    def _from_library(self, content: list[Any], build: Callable[[], Any]) -> Any:
        """An object that is shared by its content, and is in no scene so that no view layer can show it."""
        key = " ".join(block[names.KEY] for block in content)
        if key not in self._shared:
            self._shared[key] = build()
            self._shared[key][names.KEY] = key
        if key not in self._in_library:
            self._in_library.add(key)
            self._library.objects.link(self._shared[key])
        return self._shared[key]


def _dress(obj: Any, model: Model, always_on_object: bool = False) -> Any:
    meshes.set_materials(obj, model.materials, always_on_object)
    if not model.casts_shadow:
        obj.visible_shadow = False
    return obj
