"""Keeping each styled curve's output current.

A handler notes what each evaluation touched and refreshes the curves that depend on it. Everything here can be worked
out again from the file, so it is simply dropped on undo and on loading.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from trackside import TracksideError, spline

from .. import versions
from . import curves, decals, document, marks, outputs, sources
from .ground import Ground, plan_box, rendered_collections, rendered_objects
from .neighbours import Neighbours, Recipe
from .roads import Roads
from .settings import has_style


@dataclass
class Status:
    """How the last refresh of a curve went."""

    error: str = ""
    """Why the last good result was kept."""
    warnings: list[str] = field(default_factory=list)
    result: outputs.Result | None = None
    inputs: tuple[Any, ...] = ()
    """What `result` was built from."""
    watched: set[int] = field(default_factory=set)


@dataclass
class _Known:
    """By session identifier."""

    curves: dict[int, Any] = field(default_factory=dict)
    statuses: dict[int, Status] = field(default_factory=dict)
    modules: dict[int, sources.Module] = field(default_factory=dict)
    grounds: dict[int, Ground] = field(default_factory=dict)
    terrain: dict[int, spline.Terrain] = field(default_factory=dict)
    stale: set[int] = field(default_factory=set)
    neighbours: Neighbours = field(default_factory=Neighbours)
    roads: Roads = field(default_factory=Roads)
    rendered: dict[int, set[Any]] = field(default_factory=dict)
    """The collections that each scene rendered when it was taken as ground."""
    has_stock: bool = False
    object_count: int = -1
    rendering: bool = False


_known = _Known()


def status(curve: Any) -> Status:
    return _known.statuses.get(curve.session_uid) or Status()


def refresh(curve: Any, depsgraph: Any) -> Status:
    """Bring a curve's output up to date. Bad input leaves it as it was, with the cause in the status."""
    uid = curve.session_uid
    if not _known.has_stock and not _is_rendering():
        # The curves that it meets must be known first.
        _take_stock()
    _known.curves[uid] = curve
    state = _known.statuses.setdefault(uid, Status())
    _known.stale.add(uid)
    if not _is_rendering():
        _refresh_stale(depsgraph, asked_for=curve)
    return state


def _refresh_stale(depsgraph: Any, asked_for: Any = None) -> None:
    """All are read before any is built, since each may change the junctions of the others."""
    waiting: set[int] = set()
    while _known.stale:
        recipes: dict[int, Recipe] = {}
        while _known.stale:
            uid = _known.stale.pop()
            curve = _known.curves.get(uid)
            if curve is None or not _is_current(curve) or not has_style(curve):
                _known.stale |= _known.neighbours.forget(uid)
                if painted := _known.roads.forget(uid):
                    # An extrusion that was applied is ordinary ground from now on.
                    _known.grounds.clear()
                    _known.stale |= painted
            elif curve != asked_for and _is_elsewhere(curve, depsgraph):
                if uid not in waiting and _cuts(curve) and uid not in _known.neighbours.known():
                    # It is not built, but must still cut those that are.
                    state = _known.statuses.setdefault(uid, Status())
                    with _keeping_last_result(curve, state):
                        _known.stale |= _known.neighbours.enter(uid, _read(curve, state, depsgraph))
                waiting.add(uid)
            elif uid not in recipes:
                state = _known.statuses.setdefault(uid, Status())
                with _keeping_last_result(curve, state):
                    recipe = _read(curve, state, depsgraph)
                    _known.stale |= _known.neighbours.enter(uid, recipe)
                    recipes[uid] = recipe
        for uid, recipe in sorted(recipes.items(), key=lambda entry: entry[1].name):
            _known.stale.discard(uid)
            with _keeping_last_result(_known.curves[uid], _known.statuses[uid]):
                _build(_known.curves[uid], _known.statuses[uid], recipe, depsgraph)
        for uid in recipes:
            _known.stale |= _known.roads.rebuilt(_known.curves[uid])
    _known.stale |= waiting


@contextmanager
def _keeping_last_result(curve: Any, state: Status) -> Iterator[None]:
    try:
        yield
    except TracksideError as error:
        message = f'"{curve.name}": {error}'
        if message != state.error:
            print(f"Trackside: {message}")
        state.error, state.warnings, state.inputs = message, [], ()


def _build(curve: Any, state: Status, recipe: Recipe, depsgraph: Any) -> None:
    uid, last = curve.session_uid, state.result
    inputs = (recipe.inputs(), _known.neighbours.influence(uid, recipe))
    layout = last.layout if last is not None and inputs == state.inputs else _known.neighbours.build(uid, recipe)
    _known.stale |= _known.neighbours.cover(uid, recipe, layout)
    result = outputs.Result(layout, recipe.modules, recipe.materials, recipe.linear)
    layers = curve.trackside_style.layers
    state.error, state.result, state.inputs = "", result, inputs
    state.warnings = [
        f'"{curve.name}", {notice}' + ("" if notice.layer is None else f" ({layers[notice.layer].name})")
        for notice in layout.warnings
    ]
    state.warnings += _lost_in_bending(curve, result)
    outputs.sync(curve, result, depsgraph.scene)
    if last is not None and last.materials.keys() - result.materials.keys():
        decals.remove_unused()


def junctions(curve: Any) -> list[spline.Junction]:
    return _known.neighbours.junctions(curve.session_uid)


def _lost_in_bending(curve: Any, result: outputs.Result) -> list[str]:
    bent = {surface.source for surface in result.layout.surfaces}
    return [
        f'"{curve.name}": only the meshes of "{name}" can bend; lay it rigid or as points to keep the rest'
        for name, module in result.modules.items()
        if name in bent and module.needs_instancing
    ]


def module_of(obj: Any, depsgraph: Any) -> sources.Module:
    module = _known.modules.get(obj.session_uid) or sources.read(obj, depsgraph)
    # One that was read without its modifiers must be read again.
    if all(_is_evaluated(member.obj, depsgraph) for member in module.members if member.obj.modifiers):
        _known.modules[obj.session_uid] = module
    return module


def _ground(curve: Any, depsgraph: Any) -> Ground:
    """The style's ground, or else what the scene renders."""
    owner = curve.trackside_style.ground or depsgraph.scene
    if owner.session_uid not in _known.grounds:
        if owner.id_type == "COLLECTION":
            _known.grounds[owner.session_uid] = Ground(owner.all_objects)
        else:
            _known.grounds[owner.session_uid] = Ground(rendered_objects(owner))
            _known.rendered[owner.session_uid] = rendered_collections(owner)
    return _known.grounds[owner.session_uid]


def terrain_in(curve: Any, box: NDArray[np.float64], depsgraph: Any) -> list[spline.Terrain]:
    return _ground(curve, depsgraph).under(box, _known.terrain, depsgraph)


def _read(curve: Any, state: Status, depsgraph: Any) -> Recipe:
    if refusal := versions.refusal():
        raise TracksideError(refusal)
    style, own = document.read(curve, skip_unused=True), curve.trackside_style
    objects = style.named("Object")
    # Watched before they are read, so that mending a broken one is noticed.
    state.watched = {curve.session_uid, curve.data.session_uid}
    state.watched.update(block.session_uid for obj in objects.values() for block in (obj, obj.data) if block)
    if curve in objects.values():
        raise TracksideError("a curve cannot be its own module or profile")
    modules = {name: module_of(obj, depsgraph) for name, obj in objects.items()}
    state.watched.update(*(module.watched for module in modules.values()))

    matrix = curves.world_matrix(curve)
    if not np.isfinite(matrix).all() or abs(np.linalg.det(matrix)) < 1e-12:
        raise TracksideError("its scale is zero along an axis; flatten it in Edit Mode instead")
    origin = matrix[:3, 3].copy()
    matrix[:3, 3] = 0
    splines = curves.read(curve, matrix)

    materials = style.named("Material")
    aspects = decals.aspects(style.style, materials)
    reach = decals.reach(style.style, aspects, splines)
    box, terrain = plan_box(splines, origin, reach), None
    follows_ground = own.conform or own.frame == "SURFACE"
    if own.ground if follows_ground else reach:
        ground = _ground(curve, depsgraph)
        state.watched |= ground.watched
        terrain = terrain_in(curve, box, depsgraph)
        if not follows_ground:
            makers = {uid: each for uid, each in _known.curves.items() if uid in ground.members and _is_current(each)}
            terrain += _known.roads.under(curve.session_uid, box, makers)
        # An empty collection says that decals are not to be draped.
        expects_ground = follows_ground or (own.ground and ground.members)
        terrain = terrain if terrain or expects_ground else None

    try:
        text = json.dumps(style.style, allow_nan=False)
    except ValueError:
        raise TracksideError("one of its settings is not a finite number") from None
    scenes = curve.users_scene if len(bpy.data.scenes) > 1 else ()
    return Recipe(
        name=curve.name_full,
        scene=(scenes[0] if scenes else depsgraph.scene).session_uid,
        text=text,
        splines=splines,
        origin=origin.tolist(),
        linear=matrix[:3, :3],
        modules=modules,
        materials=materials,
        aspects=aspects,
        terrain=terrain,
        cuts=_cuts(curve),
        decal_box=box if reach else None,
    )


def _cuts(curve: Any) -> bool:
    return any(layer.enabled and layer.cuts for layer in curve.trackside_style.layers)


def _is_rendering() -> bool:
    app: Any = bpy.app
    return _known.rendering or bool(app.is_job_running("RENDER"))


def _is_current(block: Any) -> bool:
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False


def _is_evaluated(obj: Any, depsgraph: Any) -> bool:
    return bool(obj.evaluated_get(depsgraph).is_evaluated)


def _is_elsewhere(curve: Any, depsgraph: Any) -> bool:
    """Whether a styled curve must wait for another scene or view layer, which has its modules' modifiers."""
    return not any(_is_evaluated(obj, depsgraph) for obj in (curve, *outputs.owned(curve).values()))


def _take_stock() -> None:
    """Find the styled curves, and deal with outputs whose curve was deleted or that were copied without it."""
    styled, marked = [], []
    objects: Any = bpy.data.objects
    for obj in objects:
        if obj.type == "MESH" and marks.OUTPUT in obj and obj.is_editable:
            marked.append(obj)
        elif has_style(obj) and obj.is_editable:
            styled.append(obj)
    listed = {link.object: curve for curve in styled for link in curve.trackside_style.outputs}
    owned = {obj for curve in styled for obj in outputs.owned(curve).values()}
    for obj in set(marked) - owned:
        if obj in listed:
            obj.parent = listed[obj]
        elif obj.parent is not None:
            outputs.release(obj)
    outputs.remove(obj for obj in marked if obj.parent is None)
    outputs.separate_seasons()

    _known.curves = {curve.session_uid: curve for curve in styled}
    _known.statuses = {uid: state for uid, state in _known.statuses.items() if uid in _known.curves}
    _known.modules = {uid: module for uid, module in _known.modules.items() if _is_whole(module)}
    _known.grounds.clear()
    _known.stale = set(_known.curves) | _known.neighbours.known()
    _known.has_stock = True
    decals.remove_unused()


def _is_whole(module: sources.Module) -> bool:
    blocks = (*module.family, *(material for member in module.members for material in member.materials if material))
    return all(map(_is_current, blocks)) and all(map(outputs.homes, module.family[1:]))


def _note_changes(depsgraph: Any) -> bool:
    """Forget what an evaluation has made stale. Returns whether objects came, went or changed collection."""
    touched: set[int] = set()
    owned = cache(lambda curve: set(outputs.owned(curve).values()))
    regrouped = len(bpy.data.objects) != _known.object_count
    for update in depsgraph.updates:
        block = update.id.original
        if block.id_type == "COLLECTION":
            regrouped = True
        elif block.id_type == "SCENE" and block.session_uid in _known.grounds:
            regrouped |= rendered_collections(block) != _known.rendered[block.session_uid]
        elif block.id_type == "OBJECT" and marks.OUTPUT in block:
            regrouped |= not has_style(block.parent) or block not in owned(block.parent)
        elif block.id_type == "OBJECT":
            touched.add(block.session_uid)
            if block.parent and block.parent.type in {"MESH", "EMPTY"}:
                touched.add(block.parent.session_uid)
            if update.is_updated_geometry or update.is_updated_transform:
                _known.terrain.pop(block.session_uid, None)
            if has_style(block) and block.is_editable:
                _known.curves[block.session_uid] = block
            if block.session_uid in _known.curves:
                _known.stale.add(block.session_uid)
        elif block.id_type in {"MESH", "CURVE", "CURVES"}:
            touched.add(block.session_uid)
    _known.modules = {uid: module for uid, module in _known.modules.items() if touched.isdisjoint(module.watched)}
    _known.grounds = {uid: ground for uid, ground in _known.grounds.items() if touched.isdisjoint(ground.watched)}
    _known.stale.update(uid for uid, state in _known.statuses.items() if not touched.isdisjoint(state.watched))
    return regrouped


def _catch_up(depsgraph: Any) -> None:
    if _is_rendering():
        if not bpy.app.timers.is_registered(_after_render) and not bpy.app.background:
            bpy.app.timers.register(_after_render, first_interval=0.5)
        return
    if _known.object_count != len(bpy.data.objects):
        _take_stock()
    _refresh_stale(depsgraph)
    _known.object_count = len(bpy.data.objects)


def _on_update(scene: Any, depsgraph: Any) -> None:
    # Renders and exporters change frames too, on threads of their own.
    if depsgraph.mode == "VIEWPORT" and threading.current_thread() is threading.main_thread():
        if _note_changes(depsgraph):
            _known.object_count = -1
        _catch_up(depsgraph)


def _after_render() -> float | None:
    """Edits made during a render have waited."""
    if _is_rendering():
        return 0.5
    _catch_up(bpy.context.evaluated_depsgraph_get())
    return None


def _on_undo(*_: Any) -> None:
    """Undo may free any data-block. Terrain holds none, and evaluation reports the meshes that undo changed."""
    global _known
    _known = _Known(terrain=_known.terrain, rendering=_known.rendering)


def _on_load(*_: Any) -> None:
    global _known
    _known = _Known()


def _on_render_start(*_: Any) -> None:
    _known.rendering = True


def _on_render_end(*_: Any) -> None:
    _known.rendering = False


HANDLERS = {
    "depsgraph_update_post": _on_update,
    # A change of frame, which also ends a render, evaluates pending edits without the handler above.
    "frame_change_post": _on_update,
    "undo_pre": _on_undo,
    "undo_post": _on_undo,
    "redo_pre": _on_undo,
    "redo_post": _on_undo,
    "load_pre": _on_load,
    "load_post": _on_load,
    "render_init": _on_render_start,
    "render_complete": _on_render_end,
    "render_cancel": _on_render_end,
}

classes = ()


def register() -> None:
    persistent: Any = bpy.app.handlers.persistent
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(persistent(handler))


def unregister() -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_after_render):
        bpy.app.timers.unregister(_after_render)
    _on_load()
