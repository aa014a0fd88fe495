"""The lamps of a model. Its modifier instances them, so they go wherever a scatter, a run or a style puts it."""

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix, Quaternion

from trackside import _records

from .. import names
from ..nodes import lamps, modifiers
from .blocks import ImportedBlocks, Ledger
from .lights import Lights
from .looks import BuiltModel


class Fitter:
    """The lamps of each model are in a collection that no scene has."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lights = ledger, Lights(ledger)
        self._earlier = ImportedBlocks(bpy.data.collections)
        self._made: dict[str, Collection] = {}

    def fit(self, obj: Object, model: BuiltModel) -> None:
        """Give the object that scatters and runs repeat a model's lamps, in place of any others."""
        modifier = modifiers.find(obj, lamps.NAME)
        if model.lamps:
            own = self._collection(f"{model.look.name} lamp", model.lamps)
            modifiers.set_input(modifier or modifiers.add(obj, lamps.NAME, lamps.group(), {}), lamps.NAME, own)
        elif modifier:
            obj.modifiers.remove(modifier)

    def _collection(self, name: str, own: list[_records.ModelLamp]) -> Collection:
        key = repr(own)
        if found := self._made.get(key) or self._earlier.find(key):
            return found
        collection = self._made[key] = self._ledger.add(bpy.data.collections.new(f"{name}s"))
        collection[names.KEY] = key
        for lamp in own:
            obj = self._ledger.add(bpy.data.objects.new(name, self._lights.of(name, lamp["glow"])))
            x, y, z, w = lamp["rotation"]
            obj.matrix_basis = Matrix.LocRotScale(lamp["position"], Quaternion((w, x, y, z)), None)
            collection.objects.link(obj)
        return collection


def make_real(obj: Object) -> list[Object]:
    """Replace the lamps that an object instances with children, which are in no collection yet."""
    if not (modifier := modifiers.find(obj, lamps.NAME)):
        return []
    collection = modifiers.get_input(modifier, lamps.NAME)
    made = [lamp.copy() for lamp in (collection.objects if collection else ())]
    for lamp in made:
        lamp.parent = obj
    obj.modifiers.remove(modifier)
    return made
