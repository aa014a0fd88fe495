"""Bringing back what was deleted of the scene's tracks."""

from collections.abc import Generator

from bpy.types import Context, Event

from trackside import TracksideError

from .. import names, preferences, sources
from ..scene import earlier, importer
from ..scene.update import Deleted, Past
from .enums import OperatorResult
from .progress import Stepped


class TRACKSIDE_OT_restore_deleted(Stepped):
    """Bring back every imported object, scatter point and run that was deleted. It reads the game again"""

    bl_idname = "trackside.restore_deleted"
    bl_label = "Restore Deleted"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and names.ORIGINS in context.scene

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        return self.execute(context)

    def steps(self, context: Context) -> Generator[importer.Step, None, None]:
        scene, view_layer = context.scene, context.view_layer
        self._outcomes: list[importer.Outcome] = []
        self._has_looked = False
        for track in dict.fromkeys(root.get(names.TRACK, "") for root in earlier.roots(scene) if root.is_editable):
            tried = []
            # One import may restore what several had brought.
            while left := [
                each for each in Past(scene, view_layer, track).with_deletions() if each.options not in tried
            ]:
                if not (path := sources.find(track)):
                    advice = "import the region again with Restore Deleted ticked"
                    raise TracksideError(f"{earlier.name_of(track)}: its game was not found on this machine; {advice}")
                tried.append(options := left[0].options)
                memory = preferences.memory_limit()
                outcome = yield from importer.steps(scene, view_layer, path, options, memory, Deleted.RETURNS_ALONE)
                self._outcomes.append(outcome)
        self._has_looked = True

    def finish(self, context: Context) -> bool:
        restored = [outcome for outcome in self._outcomes if outcome.root]
        for outcome in restored:
            self.report({"WARNING" if outcome.warnings else "INFO"}, outcome.summary)
        if self._has_looked and not restored:
            self.report({"INFO"}, "There is nothing to restore")
        return bool(restored) or self._has_looked


classes = (TRACKSIDE_OT_restore_deleted,)
