"""Giving the imports of format version 1 what updates need. They are taken to be as the artist wants them."""

import re

import bpy
import numpy as np
from bpy.types import Collection, Object

from .. import names
from . import dressing, hiding, holdings, homes, looks, runs, seasons, tables, things
from .history import USUAL, History, Import
from .looks import Look


def adopt_imports() -> None:
    old = [obj for obj in bpy.data.objects if names.TRACK in obj and names.LOOK not in obj and obj.is_editable]
    held = holdings.read(old)
    alike: dict[object, things.Thing] = {}
    for holding in held:
        for obj in holding.shown:
            obj[names.LOOK] = _look_of(obj).text
            if names.ONLY_IN not in obj:
                hiding.record(obj, hiding.switches(obj))
            if path := holding.path:
                obj.matrix_basis = path.matrix_basis @ obj.matrix_parent_inverse @ obj.matrix_basis
                obj.lock_location = obj.lock_rotation = obj.lock_scale = (False,) * 3
                alike.setdefault(path, [path]).append(obj)
            elif not obj.parent:
                # A copy has the same ids, and stands elsewhere. So does a season that the artist has moved alone.
                same = obj.data if holding.is_scatter else (obj[names.TRACK], *obj[names.ID])
                alike.setdefault((same, obj.matrix_basis.copy().freeze()), []).append(obj)
    for thing in alike.values():
        if len(thing) > 1 or names.ID not in thing[0]:
            things.link(thing)
    singles = [obj for obj in old if names.ID in obj and names.LOOK in obj]
    things.link_seasonal_copies(singles, set(singles))
    for root in bpy.data.collections:
        if names.ORIGIN in root and names.HISTORY not in root and root.is_editable and _mark_categories(root):
            _record(root)


def _look_of(obj: Object) -> Look:
    mesh = dressing.model_object(obj).data
    worn = [slot.material for slot in dressing.wearer(obj).material_slots]
    name = looks.plain_name(getattr(mesh, "name", obj.name))
    return Look(
        name=name,
        mesh=mesh.get(names.KEY, "") if mesh else "",
        materials=[material.get(names.KEY, "") if material else "" for material in worn],
        material_names=[looks.plain_name(material.name) if material else "" for material in worn],
        is_decal=name.endswith(" decals"),
        triangles=len(getattr(mesh, "polygons", ())),
        texture_limit=USUAL["texture_limit"],
        pivot=None,
        x_range=None,
        is_rigid=runs.is_rigid(obj),
    )


def _mark_categories(root: Collection) -> bool:
    """Whether there were any to mark. A root whose history an update has moved to another has none."""
    if any(names.CATEGORY in child for child in root.children_recursive):
        return False

    def mark(parent: Collection, path: tuple[str, ...]) -> None:
        for child in parent.children:
            if any(names.TRACK in obj for obj in child.all_objects):
                mask = child.get(names.SEASONS)
                own = (*path, seasons.label(mask) if mask else re.sub(r"\.\d{3,}$", "", child.name))
                homes.mark(child, root.get(names.TRACK, ""), own)
                mark(child, own)

    mark(root, ())
    return True


def _record(root: Collection) -> None:
    made = holdings.table(holdings.read(obj for obj in root.all_objects if names.LOOK in obj))
    start = f"{root.get(names.TRACK)} "
    keys = [obj[names.KEY] for obj in root.all_objects if obj.type != "MESH" and names.KEY in obj]
    region, options = None, {}
    if names.BOUNDS in root and any(names.SEASONS in child for child in root.children_recursive):
        corners = (np.reshape(root[names.BOUNDS], (2, 3)) + root[names.ORIGIN])[:, :2]
        region = np.add(corners, [[-0.01], [0.01]]).ravel().tolist()
        options = {"region": region, "seasons": tables.seasons_in(made.parts)}
    fixtures = [key.removeprefix(start) for key in keys]
    History([Import(options, region, tables.seasons_in(made.parts), fixtures, made.ids)], made).write(root)
