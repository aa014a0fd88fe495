"""What the operators of styles share: finding their objects, and reporting what went wrong."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Object

from trackside import TracksideError

from ...styles import document, live
from ...styles.curves import is_curve
from ...styles.groups import has_style, style_of, styled_curve

MOST_WARNINGS = 5


def object_name(name: str, description: str) -> object:
    """An argument for scripts. In the interface the selection stands in for it."""
    return StringProperty(name=name, description=f"{description}, by name", options={"SKIP_SAVE", "HIDDEN"})


def named(name: str) -> Object:
    obj = bpy.data.objects.get(name)
    if obj is None:
        raise TracksideError(f'There is no object named "{name}"')
    return obj


def as_curve(obj: Object | None) -> Object | None:
    """The curve that an object is or was built by; or None."""
    return styled_curve(obj) or (obj if is_curve(obj) else None)


def named_curve(name: str) -> Object:
    curve = as_curve(named(name))
    if curve is None:
        raise TracksideError(f'"{name}" is not a curve')
    if not curve.is_editable:
        raise TracksideError(f'"{name}" is linked from another file; make it local first')
    return curve


def selection(context: Context) -> list[Object]:
    """The selected objects, the active one first. Clicking what a style built counts as selecting its curve."""
    ordered = sorted(context.selected_objects, key=lambda obj: obj != context.active_object)
    return list(dict.fromkeys(styled_curve(obj) or obj for obj in ordered))


def selected_curves(context: Context) -> list[Object]:
    return [obj for obj in selection(context) if is_curve(obj) and obj.is_editable]


def select_only(context: Context, objects: list[Object]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    context.view_layer.update()
    for obj in objects:
        if context.view_layer.objects.get(obj.name) == obj:
            obj.select_set(True)
            context.view_layer.objects.active = obj


def read_file(path: Path, what: str, most_bytes: int, parse: Callable[[bytes], Any]) -> Any:
    """Any error names the file."""
    try:
        if path.stat().st_size > most_bytes:
            raise TracksideError(f"it is too large to be {what}")
        return parse(path.read_bytes())
    except OSError as error:
        raise TracksideError(f"{path}: it cannot be read: {error.strerror}") from None
    except TracksideError as error:
        raise TracksideError(f"{path}: {error}") from None


def leave_edit_mode(context: Context) -> None:
    """Undo in Edit Mode covers the edited data alone, and these operators change more."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


class StyleOperator(bpy.types.Operator):
    """Runs `run`, and reports the `TracksideError` that it raises instead of changing anything."""

    bl_options: set[Any] = {"REGISTER", "UNDO"}

    curve: object_name("Curve", "The curve")

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        try:
            self.run(context)
        except TracksideError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def curves(self, context: Context) -> list[Object]:
        """The named curve, or else the selected ones."""
        found = [named_curve(self.curve)] if self.curve else selected_curves(context)
        current = as_curve(context.active_object)
        if found:
            return found
        if current is None:
            raise TracksideError("Select a curve first")
        return [named_curve(current.name)]

    def styled(self, context: Context) -> list[Object]:
        """The named or selected curves that have a style."""
        found = self.curves(context)
        if not any(map(has_style, found)):
            raise TracksideError(f'"{found[0].name}" has no style')
        return list(filter(has_style, found))

    def shown(self, context: Context) -> Object:
        """The named curve, or else the one whose style the sidebar shows."""
        return (not self.curve and styled_curve(context.active_object)) or self.styled(context)[0]

    def refresh(self, context: Context, *curves: Object, strict: bool = False) -> None:
        """Rebuild the output of some curves and report their warnings. An error is one more, unless `strict`.

        Give all the curves at once: each call makes Blender evaluate the whole scene.
        """
        for curve in filter(has_style, curves):
            document.fill_defaults(style_of(curve))
        for status in live.refresh(curves, context.evaluated_depsgraph_get()):
            if status.error and strict:
                raise TracksideError(status.error)
            for warning in [status.error] if status.error else status.warnings[:MOST_WARNINGS]:
                self.report({"WARNING"}, warning)
