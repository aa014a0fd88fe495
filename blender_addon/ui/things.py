"""What the artist does to an imported object is done to its other seasons and its decals."""

from collections import Counter
from collections.abc import Container

import bpy
from bpy.types import ID, Curves, Depsgraph, Mesh, Object, Scene

from .. import edits, names, versions
from ..scene import hiding, looks, own_collections, runs, things
from ..scene.blocks import exists
from ..scene.things import Thing
from . import whole_undo


class _Census:
    """The imported objects of a scene. It holds data-blocks, so undo and loading replace it."""

    def __init__(self, scene: Scene, unseen: Container[int] = ()) -> None:
        self.size = None if unseen else _size()
        self.collections = {collection.session_uid for collection in bpy.data.collections}
        imported = [
            obj for obj in scene.objects if names.TRACK in obj and obj.is_editable and obj.session_uid not in unseen
        ]
        self.things = things.among(obj for obj in imported if names.THING in obj)
        self.switches = hiding.Switches(imported)
        self.members = {
            obj.session_uid: _Member(obj, lead, thing) for lead, thing in self.things.items() for obj in thing
        }

    def thing_of(self, obj: Object) -> Thing:
        return self.things.get(things.lead_of(obj), [obj])


class _Member:
    """What must be known of an object once it is deleted."""

    def __init__(self, obj: Object, lead: Object, thing: Thing) -> None:
        self.obj, self.data, self.lead, self.thing, self.token = obj, obj.data, lead, thing, obj[names.THING]
        self.is_path, self.is_decal = obj.type == "CURVES", looks.is_decal(obj)

    def is_deleted(self) -> bool:
        return not (exists(self.obj) and self.obj.users_collection)

    def survivors(self) -> Thing:
        """An import that regroups or replaces objects gives them a new token."""
        return [obj for obj in self.thing if exists(obj) and obj.get(names.THING) == self.token]

    def joined_to(self, reshaped: set[ID]) -> Object | None:
        """Join deletes an object too, but leaves the active one selected, with its vertices and its materials."""
        layer = bpy.context.view_layer
        active = layer.objects.active if layer else None
        if not active or active.data not in reshaped or active.type != "MESH" or not active.select_get():
            return None
        has_all = (
            isinstance(self.data, Mesh) and exists(self.data) and {*self.data.materials} <= {*active.data.materials}
        )
        return active if has_all and len(active.data.vertices) > len(self.data.vertices) else None

    def dependents(self, reshaped: set[ID]) -> Thing:
        if whole := self.joined_to(reshaped):
            # It now stands in for the seasons in which it shows. The decals still lie on it.
            own = [obj for obj in self.survivors() if obj != whole and obj.type == "MESH" and not looks.is_decal(obj)]
            return [] if self.is_decal else [obj for obj in own if not looks.mask_of(obj) & ~looks.mask_of(whole)]
        if self.is_path:
            # A barrier that was converted to a mesh needs no path.
            return [obj for obj in self.survivors() if obj.type == "CURVES" or runs.module_of(obj)]
        return [obj for obj in self.survivors() if looks.is_decal(obj) or not self.is_decal]


_updated: list[ID] = []
_censuses: dict[int, _Census] = {}
_layers: set[tuple[int, str]] = set()
"""The view layers that have been seen."""
_went_with: dict[int, set[int]] = {}
"""For each deleted object, those that were deleted with it. The undo step is stored before they are."""
_copied_from: dict[int, int] = {}
"""Likewise for each copy that was given the rest of its thing, the object that it is a copy of."""


def _size() -> tuple[int, int]:
    return len(bpy.data.objects), len(bpy.data.collections)


def note(updated: list[edits.Edit]) -> None:
    if not versions.refusal():
        _updated.extend(edit.block for edit in updated)


def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if not edits.is_for_editing(depsgraph) or versions.refusal():
        return
    updated = list(filter(exists, _updated))
    _updated.clear()
    reshaped: set[ID] = {block for block in updated if isinstance(block, Mesh | Curves)}
    members = [block for block in updated if isinstance(block, Object) and things.is_member(block)]
    has_scene_changed, layer = depsgraph.id_type_updated("SCENE"), depsgraph.view_layer

    census = _censuses.get(scene.session_uid)
    if not census or census.size != _size() or depsgraph.id_type_updated("COLLECTION") or _regrouped(census, members):
        census = _censuses[scene.session_uid] = _take_census(scene, census, reshaped)
    for lead in {things.lead_of(obj) for obj in members if exists(obj) and things.has_changed(obj)}:
        things.follow(lead, census.things.get(lead, []), reshaped)
        whole_undo.require()
    if new_layers := [each for each in scene.view_layers if (scene.session_uid, each.name) not in _layers]:
        _layers.update((scene.session_uid, each.name) for each in new_layers)
        hiding.close_eyes(scene.objects, new_layers)
    if layer and has_scene_changed and census.switches.follow(scene, layer, census.thing_of):
        whole_undo.require()
    # Blender 5.3 crashes if a render starts while a view layer has not heard of a handler's deletion. Reading tells it.
    for each in scene.view_layers:
        _ = each.objects.active


def _regrouped(census: _Census, members: list[Object]) -> bool:
    def is_as_known(obj: Object) -> bool:
        known = census.members.get(obj.session_uid)
        return bool(known and known.token == obj[names.THING] and census.things.get(things.lead_of(obj)) is known.thing)

    return not all(is_as_known(obj) for obj in members if obj.is_editable)


def _take_census(scene: Scene, before: _Census | None, reshaped: set[ID]) -> _Census:
    now = _Census(scene)
    if before and any(
        [_follow_deletions(before, now, reshaped), _complete_copies(before, now), _follow_parents(before, now)]
    ):
        now = _Census(scene)
        whole_undo.require()
    if own_collections.keep_seasons_apart(scene, now.things):
        now = _Census(scene)
        whole_undo.require()
    return now


def _follow_parents(before: _Census, now: _Census) -> bool:
    known = ((member, now.members.get(uid)) for uid, member in before.members.items())
    split = {id(old.thing): old for old, new in known if new and new.lead != old.lead}
    whole = [(thing, old.lead) for old in split.values() if old.lead in (thing := old.survivors())]
    return sum(things.take_along(thing, lead) for thing, lead in whole) > 0


def _follow_deletions(before: _Census, now: _Census, reshaped: set[ID]) -> bool:
    gone = {uid: member for uid, member in before.members.items() if uid not in now.members and member.is_deleted()}
    # Whoever deletes the collection of a season means that season alone.
    keeps_collections = before.collections <= now.collections
    doomed: set[Object] = set()
    for uid, member in gone.items():
        dependents = member.dependents(reshaped) if keeps_collections else []
        _went_with[uid] = {obj.session_uid for obj in dependents}
        doomed.update(dependents)
    if doomed:
        # Even with nothing to remove, this makes Blender work out the whole scene's relations again.
        bpy.data.batch_remove(list(doomed))
    for member in gone.values():
        if left := [obj for obj in member.survivors() if obj.session_uid in now.members]:
            things.link(left, member.token)
    return bool(gone)


def _complete_copies(before: _Census, now: _Census) -> bool:
    if now.members.keys() <= before.members.keys():
        return False
    originals = {(member.token, things.part_name(member.obj)): member for member in _living(before)}
    copies: dict[tuple[int, int], tuple[_Member, Thing]] = {}
    counts = Counter[tuple[str, object]]()
    for uid, member in now.members.items():
        if uid in before.members or not exists(member.obj):
            continue
        if original := originals.get(key := (member.token, things.part_name(member.obj))):
            counts[key] += 1
            _copied_from[uid] = original.obj.session_uid
            copies.setdefault((id(original.thing), counts[key]), (original, []))[1].append(member.obj)
    for original, made in copies.values():
        things.complete(made, original.survivors())
    return bool(copies)


def _living(census: _Census) -> list[_Member]:
    return [member for member in census.members.values() if exists(member.obj)]


def _forget(*_: object) -> None:
    _updated.clear()
    _censuses.clear()


def _before_undo(*_: object) -> None:
    _forget()
    whole_undo.begin()


def _on_undo(*_: object) -> None:
    """Do again what was done after the step was stored."""
    whole_undo.end()
    objects = {obj.session_uid: obj for obj in bpy.data.objects if obj.users} if _went_with or _copied_from else {}
    doomed = {uid for first, others in _went_with.items() if first not in objects for uid in others} & objects.keys()
    pairs = [(objects[uid], objects[other]) for uid, other in _copied_from.items() if {uid, other} <= objects.keys()]
    unfinished = {copy.session_uid for copy, original in pairs if copy.get(names.THING) == original.get(names.THING)}
    if doomed:
        bpy.data.batch_remove([objects[uid] for uid in doomed])
        whole_undo.require()
    _look_round(unfinished)


def _on_load(*_: object) -> None:
    _went_with.clear()
    _copied_from.clear()
    whole_undo.forget()
    _layers.clear()
    _layers.update((scene.session_uid, layer.name) for scene in bpy.data.scenes for layer in scene.view_layers)
    _look_round()


def _look_round(unseen: Container[int] = ()) -> None:
    """A script may delete something before the first update."""
    _censuses.clear()
    if scene := bpy.context.scene:
        _censuses[scene.session_uid] = _Census(scene, unseen)


HANDLERS = {
    "depsgraph_update_post": _on_update,
    "undo_pre": _before_undo,
    "undo_post": _on_undo,
    "redo_pre": _before_undo,
    "redo_post": _on_undo,
    "load_pre": _forget,
    "load_post": _on_load,
}

classes = ()


def register() -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    _forget()
