"""Selecting a barrier of the track, re-laying it, and bringing it back."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatVectorProperty
from bpy.types import Context, Event, Object
from bpy_extras import view3d_utils
from mathutils import Vector

from trackside import TracksideError

from ... import units
from ...scene import scatters
from ...styles import barriers, curves, library, originals, relay, replaced
from ...styles.groups import style_of, styled_curve
from . import base
from .base import StyleOperator, object_name
from .create import all_or_nothing, stand_argument


class TRACKSIDE_OT_select_barrier(bpy.types.Operator):
    """Click a barrier of the track to select all of that one barrier, with its terminals, ready for Re-lay"""

    bl_idname = "trackside.select_barrier"
    bl_label = "Select Barrier"
    bl_options = {"REGISTER", "UNDO"}

    location: FloatVectorProperty(
        name="Location",
        description="A place on the barrier; the 3D cursor if left out",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if not context.window or not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        context.window.cursor_modal_set("EYEDROPPER")
        context.area.header_text_set("Click a barrier.   Esc: cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if event.value != "PRESS" or event.type not in {"LEFTMOUSE", "RIGHTMOUSE", "ESC"}:
            return {"PASS_THROUGH"}
        if event.type == "LEFTMOUSE":
            if (place := _clicked(context, event)) is None:
                return {"RUNNING_MODAL"}
            self.location = place
            if self.execute(context) != {"FINISHED"}:
                return {"RUNNING_MODAL"}
        assert context.window and context.area
        context.window.cursor_modal_restore()
        context.area.header_text_set(None)
        return {"FINISHED"} if event.type == "LEFTMOUSE" else {"CANCELLED"}

    def execute(self, context: Context) -> set[Any]:
        base.leave_edit_mode(context)
        at = self.location if self.properties.is_property_set("location") else context.scene.cursor.location
        selection = barriers.find(context.visible_objects, units.to_metres(at))
        if not selection:
            self.report({"WARNING"}, "There is no barrier of the track there")
            return {"CANCELLED"}
        barriers.select_points(selection)
        drawn = [curve for curve in base.selected_curves(context) if not originals.is_original(curve)]
        for path in (obj for obj in selection if obj.type == "CURVES"):
            path.hide_viewport, path.hide_select, path.show_in_front = False, False, True
            path.hide_set(False)
        # The last becomes the active one: a path, or else a scatter. Edit Mode is what shows their selected pieces.
        ordered = sorted(selection, key=lambda obj: (obj.type == "CURVES", bool(scatters.model_of(obj))))
        base.select_only(context, [*drawn, *ordered])
        if originals.is_original(ordered[-1]):
            bpy.ops.object.mode_set(mode="EDIT")
        if scatters.model_of(ordered[-1]):
            count, total = int(selection[ordered[-1]].sum()), len(selection[ordered[-1]])
            self.report({"INFO"}, f"Selected {count} of the {total} copies, although Blender outlines them all")
        return {"FINISHED"}


def _clicked(context: Context, event: Event) -> Vector | None:
    """The place in the scene under the mouse."""
    for region in context.area.regions if context.area else ():
        pixel = (event.mouse_x - region.x, event.mouse_y - region.y)
        if region.type == "WINDOW" and region.data and 0 <= pixel[0] < region.width and 0 <= pixel[1] < region.height:
            start = view3d_utils.region_2d_to_origin_3d(region, region.data, pixel)
            way = view3d_utils.region_2d_to_vector_3d(region, region.data, pixel)
            is_hit, place, *_ = context.scene.ray_cast(context.evaluated_depsgraph_get(), start, way)
            return place if is_hit else None
    return None


class TRACKSIDE_OT_relay(StyleOperator):
    """Lay the selected barrier, or its selected pieces, along the selected curve, or along a clean copy of its own"""

    bl_idname = "trackside.relay"
    bl_label = "Re-lay"

    source: object_name("Barrier", "An imported run or scatter")
    selected_only: BoolProperty(
        name="Selected Pieces Only",
        description="Take only the pieces selected in Edit Mode, as it always does while in that mode",
        options={"SKIP_SAVE"},
    )
    stand: stand_argument()

    def _originals(self, context: Context) -> tuple[list[originals.Original], list[Object]]:
        """The selected runs and scatters, and the selected single objects of the track."""
        edited = [obj for obj in context.objects_in_mode or () if originals.is_original(obj)]
        selected = [base.named(self.source)] if self.source else [*edited, *base.selection(context)]
        chosen, singles = list(filter(originals.is_original, selected)), list(filter(originals.is_single, selected))
        if not chosen:
            raise TracksideError(
                f'"{self.source}" is not an imported run or scatter'
                if self.source
                else "Select an imported barrier first"
            )
        self.selected_only = self.selected_only or bool(edited)
        base.leave_edit_mode(context)
        if self.selected_only:
            return originals.read_selected([*chosen, *singles]), singles
        return [originals.read(obj, selected_only=False) for obj in originals.distinct(chosen)], singles

    def _with_caps(self, found: list[originals.Original], singles: list[Object], own: bool) -> list[originals.Original]:
        """Loose models that are selected with a run are its terminals, or else no part of it."""
        runs = [original for original in found if original.shape != "POINT"]
        loose = [original.shown for original in found if runs and original.shape == "POINT"]
        for obj in (*loose, *singles):
            if not sum(originals.take_caps(run, obj, at_every_end=own) for run in runs) and obj in loose:
                name = library.plain_name(obj)
                self.report({"WARNING"}, f'"{name}" was left as it is; to lay it as points, re-lay it alone')
        # Of the runs that share a layer, the last one makes it.
        return sorted(runs, key=lambda run: len(run.caps)) or found

    def run(self, context: Context) -> None:
        if not self.properties.is_property_set("stand"):
            self.stand = not self.source
        drawn = [curve for curve in base.selected_curves(context) if not originals.is_original(curve)]
        given = [base.named_curve(self.curve)] if self.curve else [] if self.source else drawn
        found = self._with_caps(*self._originals(context), own=not given)
        for original in found:
            if not given and not original.splines:
                raise TracksideError(f'The pieces of "{original.name}" do not stand end to end; select a curve as well')

        home = context.scene.collection
        made = [] if given else [curves.create(f"{o.name} curve", relay.course(o), o.location, home) for o in found]
        pairs = [(curve, o) for curve in given for o in found] if given else list(zip(made, found, strict=True))
        try:
            with all_or_nothing(context, given or made):
                # Runs of one module make one layer of a curve that they share.
                layers: dict[tuple[Object, Object], list[originals.Original]] = {}
                for curve, original in pairs:
                    layers.setdefault((curve, library.as_module(original.shown, scaled=False)), []).append(original)
                for (curve, _), alike in layers.items():
                    is_against = given and relay.runs_against(curve, alike)
                    original = relay.turned(alike[-1]) if is_against else alike[-1]
                    relay.add_layer(curve, original, own_course=not given, stand=self.stand)
                self.refresh(context, *(given or made), strict=True)
        except TracksideError:
            bpy.data.batch_remove([block for curve in made for block in (curve, curve.data)])
            raise
        base.select_only(context, given or made)
        for curve, original in pairs[: len(found)]:
            relay.hide(curve, original)


class TRACKSIDE_OT_restore_original(StyleOperator):
    """Show again the imported pieces that Re-lay hid for this curve, or else for curves that are gone"""

    bl_idname = "trackside.restore_original"
    bl_label = "Restore Original"

    def run(self, context: Context) -> None:
        base.leave_edit_mode(context)
        chosen = self.curve or any(map(styled_curve, [context.active_object, *context.selected_objects]))
        token = style_of(self.shown(context)).replaces if chosen else ""
        if token and not replaced.restore(token):
            self.report({"WARNING"}, "The original is no longer in this file")
        elif not token and (self.curve or not sum(map(replaced.restore, replaced.abandoned()))):
            self.report({"WARNING"}, "There is nothing to restore")


classes = (TRACKSIDE_OT_select_barrier, TRACKSIDE_OT_relay, TRACKSIDE_OT_restore_original)
