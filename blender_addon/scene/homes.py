"""A track's collections: its root, one for each category, and under those one for each set of seasons."""

from collections import defaultdict
from functools import cached_property
from typing import cast

import bpy
from bpy.types import Collection, Object, Scene

from trackside import _core

from .. import names
from . import earlier, seasons


class Homes:
    """Finds the collections that are there, however the artist has renamed or moved them, and makes the rest."""

    def __init__(self, scene: Scene, source: _core.Scene, roots: list[Collection], is_lone_model: bool) -> None:
        self._scene, self._source = scene, source
        self._root = next((root for root in roots if root.is_editable), None)
        self.track: str = self._root[names.TRACK] if self._root else source.track
        self._found: dict[tuple[str, ...], Collection] = {}
        for collection in scene.collection.children_recursive:
            track, *path = collection.get(names.CATEGORY, "").split("\n")
            if path and collection.is_editable and earlier.is_same(track, source.track, is_lone_model):
                self._found.setdefault(tuple(path), collection)
        self._left: set[Collection] = set()

    @property
    def root(self) -> Collection:
        """A new one joins the scene in `finish`, since filling it is faster outside."""
        if not self._root:
            source = self._source
            root = self._root = bpy.data.collections.new(source.name)
            root[names.VERSION], root[names.TRACK] = names.FORMAT_VERSION, source.track
            root[names.ORIGIN], root[names.TO_GAME] = source.origin, source.to_game
        return self._root

    @property
    def library(self) -> Collection:
        if not self.root.get(names.LIBRARY):
            library = self.root[names.LIBRARY] = bpy.data.collections.new(f"{self._source.name} Models")
            # Appending the import to another file links this to the scene there.
            library.hide_viewport = library.hide_render = True
        return cast(Collection, self.root[names.LIBRARY])

    def of_category(self, path: tuple[str, ...], name: str = "") -> Collection:
        if not path:
            return self.root
        if path not in self._found:
            collection = self._found[path] = bpy.data.collections.new(name or path[-1])
            mark(collection, self.track, path)
            self.of_category(path[:-1]).children.link(collection)
        return self._found[path]

    def of(self, category: tuple[str, ...], mask: int) -> Collection:
        if not self._source.seasons:
            return self.of_category(category)
        label = seasons.label(mask)
        collection = self.of_category((*category, label), f"{category[-1] if category else self._source.name}: {label}")
        collection[names.SEASONS] = mask
        return collection

    @cached_property
    def _ours(self) -> dict[Object, list[Collection]]:
        """The track's collections that hold each object. Asking an object for its own visits the whole file."""
        found = defaultdict(list)
        for collection in bpy.data.collections:
            if collection == self._root or names.CATEGORY in collection:
                for obj in collection.objects:
                    found[obj].append(collection)
        return found

    def put_beside(self, obj: Object, other: Object) -> None:
        self._ours[obj] = self._ours[other][:1]
        for collection in self._ours[obj] or other.users_collection:
            collection.objects.link(obj)

    def note_copies(self, originals: list[Object], copies: list[Object]) -> None:
        for obj, copy in zip(originals, copies, strict=True):
            self._ours[copy] = self._ours[obj]

    def move(self, obj: Object, category: tuple[str, ...], mask: int) -> None:
        """To the collection of other seasons. An object that the artist has put elsewhere stays there."""
        if (ours := self._ours[obj]) and (home := self.of(category, mask)) not in ours:
            self._stay_hidden(obj, ours[0], home)
            home.objects.link(obj)
            for collection in ours:
                collection.objects.unlink(obj)
            self._ours[obj] = [home]
            self._left.update(ours)

    def _stay_hidden(self, obj: Object, left: Collection, home: Collection) -> None:
        """A new collection is hidden as the old one was. In one that shows other objects, the object is hidden."""
        is_excluded = left in self._excluded
        for name in ("hide_viewport", "hide_render"):
            if (is_excluded or getattr(left, name)) and not getattr(home, name):
                setattr(obj if home.objects else home, name, True)

    @cached_property
    def _excluded(self) -> set[Collection]:
        return seasons.excluded_by_artist(self._scene)

    def finish(self) -> None:
        if self._root and not self._root.users:
            self._scene.collection.children.link(self._root)
        emptied = [each for each in self._left if names.SEASONS in each and not each.objects and not each.children]
        if emptied:
            bpy.data.batch_remove(emptied)


def mark(collection: Collection, track: str, path: tuple[str, ...]) -> None:
    collection[names.CATEGORY] = "\n".join((track, *path))
