"""Passing what has changed in the file to the solver, and writing what it rebuilds.

Objects, scenes and collections go by session identifier. All of this can be worked out again from the file.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Object, Scene, ViewLayer

from trackside import TracksideError, spline

from .. import names, versions
from . import animation, curves, decals, document, marks, memory, outputs, sources, stand_ins
from .census import Census, exists
from .ground import Grounds
from .groups import has_style, style_of
from .rooms import Rooms


@dataclass
class Changes:
    """What Blender has reported since the last refresh."""

    objects: set[int] = field(default_factory=set)
    reshaped: set[int] = field(default_factory=set)
    """The objects whose geometry or place has changed."""
    data: set[int] = field(default_factory=set)
    """Meshes, curve data and materials."""
    has_regrouped: bool = False
    """Whether the census must be taken again."""
    has_scene_changed: bool = False


@dataclass
class Status:
    """How the last refresh of a curve went."""

    error: str = ""
    """Why the last good result was kept."""
    warnings: list[str] = field(default_factory=list)
    result: outputs.Result | None = None


@dataclass
class _Curve:
    obj: Object
    is_stand_in: bool
    status: Status = field(default_factory=Status)
    blocks: outputs.Blocks | None = None
    """None if the curve could not be read."""
    outcome: spline.Layout | str | None = None
    """The solver's last layout or error."""
    outputs: set[int] = field(default_factory=set)
    layers: list[tuple[str, str]] = field(default_factory=list)
    """The name and kind of each layer that the solver has."""


class Tracker:
    """A tracker holds data-blocks, so undo and loading replace it."""

    def __init__(self, terrain: dict[int, spline.Terrain]) -> None:
        self.changes = Changes()
        self.world, self._census = spline.World(), Census()
        self.grounds = Grounds(self.world, self._census, terrain)
        self._rooms = Rooms(self._census, self.grounds)
        self._looks: dict[int, list[tuple[int, Material]]] = {}
        """What `decals.seasonal_looks` gave for each material, until the track changes."""
        self._curves: dict[int, _Curve] = {}
        self._outputs: set[int] = set()
        self._modules: dict[int, sources.Module] = {}
        self._dependents: defaultdict[int, set[int]] = defaultdict(set)
        """For each data-block, the curves to read again when it changes."""
        self._waiting: set[int] = set()
        """Curves whose output is out of date, but which the last view layer did not evaluate."""
        self._depsgraph = 0
        self._hidden: dict[str, dict[int, bool]] = {}
        """For each view layer, whether each curve was hidden in the viewport when it was last looked at."""

    def status(self, curve: Object) -> Status:
        known = self._curves.get(curve.session_uid)
        return known.status if known else Status()

    def previewed(self) -> list[Object]:
        """The curves whose output is only right near the points that were dragged."""
        shown = ((curve.obj, curve.status.result) for curve in self._curves.values())
        return [obj for obj, result in shown if result and result.layout.is_preview and exists(obj)]

    def refresh(self, depsgraph: Depsgraph, asked_for: Collection[int] = (), is_dragging: bool = False) -> None:
        """Bring all output up to date. The curves that are asked for are built even if they are not evaluated.

        During a drag, long curves are only previewed. The next refresh outside one finishes them.
        """
        self.world.set_dragging(is_dragging)
        changes, self.changes = self.changes, Changes()
        stale = self._apply(changes)
        if changes.has_regrouped or changes.has_scene_changed or self._depsgraph != depsgraph.as_pointer():
            stale |= self._waiting
        self._depsgraph = depsgraph.as_pointer()
        if view_layer := depsgraph.view_layer:
            self._follow_eyes(view_layer, self._curves if changes.has_scene_changed else stale)

        read = set()
        for uid in filter(self._curves.__contains__, stale):
            curve = self._curves[uid]
            if uid in asked_for or curve.is_stand_in or not _is_elsewhere(curve.obj, depsgraph):
                self._waiting.discard(uid)
                read.add(uid)
            else:
                self._waiting.add(uid)
            # A curve that waits is read once all the same, since it affects those that are shown.
            if uid in read or curve.outcome is None:
                self._read(curve, depsgraph)
        due = read.copy()
        for uid, outcome in self._rebuild(depsgraph).items():
            self._curves[uid].outcome = outcome
            is_shown = uid in read or (uid not in self._waiting and not _is_elsewhere(self._curves[uid].obj, depsgraph))
            (due if is_shown else self._waiting).add(uid)
        shown = (self._curves[uid] for uid in due if not self._curves[uid].is_stand_in)
        if ordered := sorted(shown, key=lambda curve: curve.obj.name_full):
            self._write(ordered, depsgraph)
        # What stands on pressed terrain follows once Blender has pressed it.
        pressed = self._rooms.settle()
        self.changes.objects |= pressed
        self.changes.reshaped |= pressed

    def _rebuild(self, depsgraph: Depsgraph) -> dict[int, spline.Layout | str]:
        """Blender reports nothing when a script removes or moves a layer, so that is only found out here."""
        outcomes: dict[int, spline.Layout | str] = {}
        while True:
            rebuilt = dict(self.world.rebuild(lambda mesh: self.grounds.read_mesh(mesh, depsgraph)))
            outcomes |= rebuilt
            changed = [curve for uid in rebuilt if (curve := self._curves[uid]).layers != _layers(curve.obj)]
            if not changed:
                return outcomes
            for curve in changed:
                self._read(curve, depsgraph)

    def _follow_eyes(self, view_layer: ViewLayer, uids: Iterable[int]) -> None:
        known, switched = self._hidden.setdefault(view_layer.name, {}), []
        for uid in filter(self._curves.__contains__, uids):
            curve = self._curves[uid].obj
            is_hidden = curve.hide_get(view_layer=view_layer)
            if known.get(uid, is_hidden) != is_hidden:
                switched.append(curve)
            known[uid] = is_hidden
        outputs.follow_eyes(switched, view_layer)

    def _apply(self, changes: Changes) -> set[int]:
        """Forget what the changes have made out of date, and return the curves to read again."""
        census = self._census
        changes.has_regrouped |= census.is_outdated() or not all(
            uid in census.objects and exists(census.objects[uid]) for uid in changes.objects
        )
        regrouped = census.update() if changes.has_regrouped else set()
        changed = changes.objects | regrouped
        touched, stale = changes.data | self.grounds.drop_removed(), set()
        owned: dict[Object, set[Object]] = {}
        has_strays = False
        if self._looks and any(uid not in census.objects or names.TRACK in census.objects[uid] for uid in regrouped):
            touched |= self._looks.keys()
            self._looks = {}
        for uid in changed:
            obj = census.objects.get(uid)
            if obj and obj.type == "MESH" and marks.OUTPUT in obj and obj.is_editable:
                if (parent := obj.parent) and parent not in owned and has_style(parent):
                    owned[parent] = set(outputs.owned(parent).values())
                is_stray = not parent or obj not in owned.get(parent, ())
                has_strays |= is_stray
                self._outputs.add(uid)
                # Writing an output reports it as changed, which must not count.
                if is_stray or uid in regrouped:
                    touched.add(uid)
                continue
            self._outputs.discard(uid)
            touched.add(uid)
            if obj and obj.parent and obj.parent.type in {"MESH", "EMPTY"}:
                touched.add(obj.parent.session_uid)
            if obj and has_style(obj) and obj.is_editable:
                self._curves.setdefault(uid, _Curve(obj, stand_ins.is_stand_in(obj)))
                stale.add(uid)
            elif self._curves.pop(uid, None):
                self.world.remove(uid)
                self._waiting.discard(uid)
                has_strays = True

        for curve in [curve.obj for curve in self._curves.values() if curve.is_stand_in] if regrouped else ():
            if curve.parent is None:
                del self._curves[curve.session_uid]
                self.world.remove(curve.session_uid)
                stand_ins.remove(curve)
                has_strays = True
        if has_strays:
            # Blender reports nothing of an output that was applied outside the view layer on show.
            marked = [obj for uid in self._outputs if marks.OUTPUT in (obj := census.objects[uid])]
            outputs.settle_strays(marked, [curve.obj for curve in self._curves.values()])
            changed |= self._outputs | census.update()
            self._outputs = {obj.session_uid for obj in marked if exists(obj) and marks.OUTPUT in obj}
            decals.remove_unused()
        if changes.has_regrouped and self._outputs:
            outputs.separate_seasons()
        self.grounds.update(changed, changes.reshaped, changes.has_regrouped or has_strays, changes.has_scene_changed)
        self._rooms.note(changed)
        if watched := {uid for uid in touched if uid in self._dependents}:
            self._modules = {uid: module for uid, module in self._modules.items() if watched.isdisjoint(module.watched)}
        return stale.union(*(self._dependents.pop(uid) for uid in watched))

    def module_of(self, obj: Object, depsgraph: Depsgraph) -> sources.Module:
        module = self._modules.get(obj.session_uid)
        if not module or not all(exists(each) for member in module.members for each in member.materials if each):
            module = sources.read(obj, depsgraph)
        # A module that was read without its modifiers must be read again.
        if not any(sources.lacks_modifiers(member.obj, depsgraph) for member in module.members):
            self._modules[obj.session_uid] = module
            self._watch(module.watched, obj)
        return module

    def _watch(self, blocks: Collection[int], dependent: Object) -> None:
        for uid in blocks:
            self._dependents[uid].add(dependent.session_uid)

    def _read(self, curve: _Curve, depsgraph: Depsgraph) -> None:
        curve.layers = _layers(curve.obj)
        try:
            curve.blocks = self._send(curve.obj, depsgraph)
        except TracksideError as error:
            curve.blocks = None
            _fail(curve, str(error))

    def _send(self, curve: Object, depsgraph: Depsgraph) -> outputs.Blocks:
        """Read a curve and give it to the solver."""
        if refusal := versions.refusal():
            raise TracksideError(refusal)
        style, ground = document.read(curve, skip_unused=True), style_of(curve).ground
        objects, materials = style.named("Object"), style.named("Material")
        # Modules are watched before they are read, so that mending a broken module is noticed.
        holder = curve.parent if stand_ins.is_stand_in(curve) else None
        named = [curve.data, ground, holder, *objects.values(), *(obj.data for obj in objects.values())]
        self._watch([block.session_uid for block in named if block], curve)
        self._watch([materials[name].session_uid for name in decals.shaping_materials(style.style)], curve)
        looks = {name: self._looks_of(materials[name], curve) for name in decals.materials_in(style.style)}
        if curve in objects.values():
            raise TracksideError("a curve cannot be its own module or profile")
        modules = {name: self.module_of(obj, depsgraph) for name, obj in objects.items()}
        for module in modules.values():
            self._watch(module.watched, curve)

        # A render animates its own copy of the curve.
        is_posed = depsgraph.mode == "RENDER" and _is_evaluated(curve, depsgraph) and animation.is_animated(curve)
        matrix = (
            curves.in_metres(curve.evaluated_get(depsgraph).matrix_world) if is_posed else curves.world_matrix(curve)
        )
        if not np.isfinite(matrix).all() or abs(np.linalg.det(matrix)) < 1e-12:
            raise TracksideError("its scale is zero along an axis; flatten it in Edit Mode instead")
        origin, scene = matrix[:3, 3].tolist(), _scene_of(curve, depsgraph)
        matrix[:3, 3] = 0
        style.style["flip"] ^= curves.is_mirrored(matrix)
        if not scene.render.use_lock_interface and scene.is_editable and animation.is_animated(curve):
            # Blender can crash if it draws a mesh while a render rewrites it.
            scene.render.use_lock_interface = True
        ground_in_use = self.world.set(
            curve.session_uid,
            curve.get(marks.STANDS_IN_FOR, curve.name_full),
            style.style,
            curves.read_deformed(curve, depsgraph, matrix),
            {name: module.source for name, module in modules.items()},
            scene=scene.session_uid,
            ground=ground.session_uid if ground else None,
            origin=origin,
            aspects=decals.aspects(style.style, materials),
            not_ground={(name, mesh) for name, module in modules.items() for mesh in module.absent_in_summer()},
            own_meshes={obj.session_uid for module in modules.values() for obj in module.family},
        )
        if ground_in_use is not None:
            self.grounds.use(ground or scene)
        return outputs.Blocks(modules, materials, matrix[:3, :3], looks)

    def _looks_of(self, material: Material, curve: Object) -> list[tuple[int, Material]]:
        if names.KEY not in material:
            return decals.seasonal_looks(material)
        uid = material.session_uid
        if uid not in self._looks or not all(exists(look) for _, look in self._looks[uid]):
            self._looks[uid] = decals.seasonal_looks(material)
        self._watch([uid], curve)
        return self._looks[uid]

    def terrain_under(self, curve: Object, splines: list[spline.Spline], depsgraph: Depsgraph) -> list[spline.Terrain]:
        """The meshes of a curve's ground under splines that are relative to its location."""
        ground = style_of(curve).ground or _scene_of(curve, depsgraph)
        self.grounds.use(ground)
        points = curves.hull(splines) + curves.world_matrix(curve)[:3, 3]
        return [self.grounds.read_mesh(uid, depsgraph) for uid in self.world.meshes_under(ground.session_uid, points)]

    def _sync(self, curve: Object, result: outputs.Result, depsgraph: Depsgraph) -> set[int]:
        """New outputs are hidden in the viewport if the curve and all its others are."""
        layer = depsgraph.view_layer
        is_hidden = (
            layer is not None
            and self._hidden.get(layer.name, {}).get(curve.session_uid, False)
            and all(obj.hide_get(view_layer=layer) for obj in outputs.owned(curve).values())
        )
        written = outputs.sync(curve, result, depsgraph.scene, self._census)
        self._rooms.write(curve, result, _scene_of(curve, depsgraph))
        if layer and is_hidden:
            outputs.follow_eyes([curve], layer)
        return {obj.session_uid for obj in written}

    def _write(self, due: list[_Curve], depsgraph: Depsgraph) -> None:
        outputs.stop_path_animation([curve.obj for curve in due if curve.blocks and not isinstance(curve.outcome, str)])
        has_new_outputs = has_dropped_material = False
        for curve in due:
            if curve.blocks and isinstance(curve.outcome, str):
                _fail(curve, curve.outcome)
            elif curve.blocks and isinstance(curve.outcome, spline.Layout):
                last, result = curve.status.result, outputs.Result(curve.outcome, curve.blocks)
                if last and outputs.is_preview_of(result.layout, last.layout):
                    outputs.preview(curve.obj, result, last.layout, depsgraph.scene, self._census)
                    curve.status = Status("", curve.status.warnings, result)
                    continue
                if refusal := memory.refusal(curve.obj, curve.outcome):
                    _fail(curve, refusal)
                    continue
                curve.status = Status("", _warnings(curve.obj, result), result)
                written = self._sync(curve.obj, result, depsgraph)
                has_new_outputs |= written != curve.outputs
                has_dropped_material |= bool(last and last.blocks.materials.keys() - curve.blocks.materials.keys())
                self._outputs |= written
                curve.outputs = written
                self._watch(written, curve.obj)
        if has_dropped_material:
            decals.remove_unused()
        if has_new_outputs or self._census.is_outdated():
            # Our own changes are no news at the next update.
            self._census.update()
            self._outputs &= self._census.objects.keys()


def _layers(curve: Object) -> list[tuple[str, str]]:
    return [(layer.name, layer.kind) for layer in style_of(curve).layers]


def _fail(curve: _Curve, cause: str) -> None:
    message = f'"{curve.obj.name}": {cause}'
    if message != curve.status.error:
        print(f"Trackside: {message}")
    curve.status = Status(message, [], curve.status.result)


def _warnings(curve: Object, result: outputs.Result) -> list[str]:
    layers, bent = style_of(curve).layers, {surface.source for surface in result.layout.surfaces}
    return [
        f'"{curve.name}", {notice}' + ("" if notice.layer is None else f" ({layers[notice.layer].name})")
        for notice in result.layout.warnings
    ] + [
        f'"{curve.name}": only the meshes of "{name}" can bend; lay it rigid or as points to keep the rest'
        for name, module in result.blocks.modules.items()
        if name in bent and module.needs_instancing
    ]


def _scene_of(curve: Object, depsgraph: Depsgraph) -> Scene:
    scenes = bpy.data.scenes if len(bpy.data.scenes) > 1 else ()
    shown = (stand_ins.is_stand_in(curve) and curve.parent) or curve
    return next((scene for scene in scenes if scene.objects.get(shown.name) == shown), depsgraph.scene)


def _is_evaluated(obj: Object, depsgraph: Depsgraph) -> bool:
    return obj.evaluated_get(depsgraph).is_evaluated


def _is_elsewhere(curve: Object, depsgraph: Depsgraph) -> bool:
    """Whether a styled curve must wait for another scene or view layer, which has its modules' modifiers."""
    if _is_evaluated(curve, depsgraph):
        return False
    return not any(_is_evaluated(obj, depsgraph) for obj in outputs.owned(curve).values())
