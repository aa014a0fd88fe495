"""The lamps of a model. Its modifier instances them, so they go wherever a scatter, a run or a style puts it."""

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix, Quaternion

from trackside import _records

from .. import names, units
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
        """Give an object that shows a model that model's lamps, in place of any others."""
        modifier = modifiers.find(obj, lamps.NAME)
        if model.lamps:
            own = self._collection(f"{model.look.name} lamp", model.lamps)
            modifiers.set_input(modifier or modifiers.add(obj, lamps.NAME, lamps.group(), {}), lamps.NAME, own)
        elif modifier:
            obj.modifiers.remove(modifier)

    def _collection(self, name: str, own: list[_records.ModelLamp]) -> Collection:
        key = repr((own, units.metres()))
        if found := self._made.get(key) or self._earlier.find(key):
            return found
        collection = self._made[key] = self._ledger.add(_new_collection(name))
        collection[names.KEY] = key
        for lamp in own:
            obj = self._ledger.add(bpy.data.objects.new(name, self._lights.of(name, lamp["glow"])))
            x, y, z, w = lamp["rotation"]
            # Its light is in the scene's unit already, so it is not enlarged with the model.
            obj.matrix_basis = Matrix.LocRotScale(lamp["position"], Quaternion((w, x, y, z)), [units.metres()] * 3)
            collection.objects.link(obj)
        return collection


def of(obj: Object | None) -> list[Object]:
    modifier = modifiers.find(obj, lamps.NAME)
    collection = modifier and modifiers.get_input(modifier, lamps.NAME)
    return list(collection.objects) if collection else []


def transform(obj: Object, step: Matrix) -> None:
    """Do to an object's lamps what was done to its vertices. Others share them, so it gets its own."""
    if own := of(obj):
        collection = _new_collection(own[0].name)
        for lamp in own:
            collection.objects.link(made := lamp.copy())
            made.matrix_basis = step @ lamp.matrix_basis
        modifiers.set_input(modifiers.find(obj, lamps.NAME), lamps.NAME, collection)


def _new_collection(name: str) -> Collection:
    collection: Collection = bpy.data.collections.new(f"{name}s")
    # Appending the model to another file links this to the scene there.
    collection.hide_viewport = collection.hide_render = True
    return collection
