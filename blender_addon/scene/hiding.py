"""Hiding an imported thing in every season. Blender keeps the eye for each view layer, and no switch for children."""

from collections.abc import Callable, Iterable

from bpy.types import Object, Scene, ViewLayer

from .. import names
from . import things

EYE, VIEWPORT, RENDER = 1, 2, 4


def switches(obj: Object) -> int:
    return VIEWPORT * obj.hide_viewport + RENDER * obj.hide_render


def recorded(obj: Object) -> int:
    return int(obj.get(names.HIDDEN_AS, 0))


def record(obj: Object, state: int) -> None:
    if state:
        obj[names.HIDDEN_AS] = state
    else:
        obj.pop(names.HIDDEN_AS, None)


def close_eyes(objects: Iterable[Object], layers: Iterable[ViewLayer]) -> None:
    """Blender shows whatever is new to a view layer."""
    _set_eyes({obj for obj in objects if recorded(obj) & EYE}, layers, True)


def _set_eyes(objects: set[Object], layers: Iterable[ViewLayer], is_hidden: bool) -> None:
    for layer in layers if objects else ():
        for obj in objects.intersection(layer.objects):
            obj.hide_set(is_hidden, view_layer=layer)


class Switches:
    """The switches of a scene's imported objects, as they were last seen."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self._states = {obj: recorded(obj) for obj in objects}

    def follow(self, scene: Scene, layer: ViewLayer, thing_of: Callable[[Object], things.Thing]) -> bool:
        """Returns whether any had changed."""
        states = self._states
        seen = ((obj, known, switches(obj) + obj.hide_get(view_layer=layer)) for obj, known in states.items())
        changed = {obj: now for obj, known, now in seen if now != known}
        if not changed:
            return False
        present, before = set(layer.objects), states.copy()
        eyes: list[set[Object]] = [set(), set()]
        for obj, now in changed.items():
            if flipped := (now ^ states[obj]) & _own_switches(obj) & (~0 if obj in present else ~EYE):
                # A path is hidden to get it out of the way of its barrier.
                for other in [obj] if obj.type == "CURVES" else things.scope(obj, thing_of(obj)):
                    self._switch(other, now, flipped if other == obj else flipped & _shared_switches(other))
                    if flipped & EYE:
                        eyes[now & EYE].add(other)
        for is_hidden, objects in enumerate(eyes):
            _set_eyes(objects, scene.view_layers, bool(is_hidden))
        return states != before

    def _switch(self, obj: Object, state: int, flipped: int) -> None:
        for bit, name in ((VIEWPORT, "hide_viewport"), (RENDER, "hide_render")):
            if flipped & bit and getattr(obj, name) != bool(state & bit):
                setattr(obj, name, bool(state & bit))
        self._states[obj] = recorded(obj) & ~flipped | state & flipped
        record(obj, self._states[obj])


def _own_switches(obj: Object) -> int:
    """The level's state drives the others."""
    return EYE if names.ONLY_IN in obj else EYE | VIEWPORT | RENDER


def _shared_switches(obj: Object) -> int:
    """A path never renders."""
    return _own_switches(obj) & (~RENDER if obj.type == "CURVES" else ~0)
