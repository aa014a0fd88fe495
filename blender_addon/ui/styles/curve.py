"""Commands on a curve as a whole. Each is one undo step."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Context, Object
from mathutils import Vector

from trackside import TracksideError
from trackside.spline import Spline

from ... import units
from ...styles import commands, curves, live, overrides, replaced
from ...styles.groups import has_style, style_of
from . import base
from .base import StyleOperator, object_name


class CurveCommand(StyleOperator):
    @contextmanager
    def changing(self, context: Context, curve: Object, keep_decals: bool = True) -> Iterator[list[Object]]:
        """Name the curve in any error, and afterwards refresh it and the copies of it that are added to the list."""
        base.leave_edit_mode(context)
        changed = [curve]
        try:
            phases = commands.Phases(curve, context.evaluated_depsgraph_get())
            pins = overrides.Pins(curve, context.evaluated_depsgraph_get())
            yield changed
            for each in changed if keep_decals else ():
                phases.keep(each)
            pins.renumber(changed)
        except TracksideError as error:
            raise TracksideError(f'"{curve.name}": {error}') from None
        self.refresh(context, *filter(has_style, changed))

    def pair(self, context: Context, other: str) -> tuple[Object, list[Object]]:
        """The named or active curve, and the others."""
        first, *rest = self.curves(context)
        rest = [base.named_curve(other)] if other else rest or base.selected_curves(context)
        rest = [curve for curve in rest if curve != first]
        if not rest:
            raise TracksideError("Select two curves")
        return first, rest


class TRACKSIDE_OT_edit_curve(StyleOperator):
    """Edit the curve that this was built along"""

    bl_idname = "trackside.edit_curve"
    bl_label = "Edit Curve"

    def run(self, context: Context) -> None:
        curve = self.shown(context)
        if context.view_layer.objects.get(curve.name) != curve:
            raise TracksideError(f'"{curve.name}" is in a collection that this view layer excludes')
        base.leave_edit_mode(context)
        curve.hide_viewport = curve.hide_select = False
        curve.hide_set(False)
        curve.show_in_front = True
        base.select_only(context, [curve])
        bpy.ops.object.mode_set(mode="EDIT")


class TRACKSIDE_OT_split_curve(CurveCommand):
    """Split the curve in two at the selected point, or where it passes the 3D cursor. A loop opens there"""

    bl_idname = "trackside.split_curve"
    bl_label = "Split"

    distance: FloatProperty(
        name="Distance", description="Where along the spline to split it", unit="LENGTH", min=0, options={"SKIP_SAVE"}
    )
    spline: IntProperty(name="Spline", description="Which spline, from 0", min=0, options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        curve = self.curves(context)[0]
        was_edited = curve.mode == "EDIT"
        with self.changing(context, curve) as changed:
            if not self.properties.is_property_set("distance"):
                only, point = None, context.scene.cursor.location
                if was_edited and (selected := curves.selected_point(curve)):
                    only, point = selected[0], curve.matrix_world @ Vector(selected[1])
                self.spline, distance = commands.locate(curve, units.to_metres(point), only)
                self.distance = units.to_scene(distance)
            if second := commands.split(curve, self.spline, units.to_metres(self.distance)):
                changed.append(second)


class TRACKSIDE_OT_join_curves(CurveCommand):
    """Link the selected curves to the active one at their nearest ends. The active curve's style wins"""

    bl_idname = "trackside.join_curves"
    bl_label = "Join"

    other: object_name("Other", "The curve that is joined to it and removed")

    def run(self, context: Context) -> None:
        curve, others = self.pair(context, self.other)
        with self.changing(context, curve):
            commands.join(curve, others)


class TRACKSIDE_OT_attach_curve(CurveCommand):
    """Move the nearest end of each selected curve onto the active curve's, with the same tangent and roll"""

    bl_idname = "trackside.attach_curve"
    bl_label = "Attach"

    target: object_name("Target", "The curve that stays where it is")

    def run(self, context: Context) -> None:
        first, others = self.pair(context, self.target)
        target, moved = (others[0], [first]) if self.curve or self.target else (first, others)
        for curve in moved:
            with self.changing(context, curve, keep_decals=False):
                commands.attach(curve, target)


class TRACKSIDE_OT_flip_curve(CurveCommand):
    """Reverse the curve, so that its modules face the other side"""

    bl_idname = "trackside.flip_curve"
    bl_label = "Flip"

    def run(self, context: Context) -> None:
        for curve in self.curves(context):
            with self.changing(context, curve):
                commands.change_each(curve, Spline.flipped)


class TRACKSIDE_OT_close_curve(CurveCommand):
    """Close the curve into a loop"""

    bl_idname = "trackside.close_curve"
    bl_label = "Close"

    def run(self, context: Context) -> None:
        for curve in self.curves(context):
            with self.changing(context, curve):
                commands.change_each(curve, Spline.looped)


class TRACKSIDE_OT_simplify_curve(CurveCommand):
    """Remove the points that the curve can do without"""

    bl_idname = "trackside.simplify_curve"
    bl_label = "Simplify"

    tolerance: FloatProperty(
        name="Tolerance", description="How far the curve may move", unit="LENGTH", default=0.02, min=1e-4, step=0.5
    )

    def run(self, context: Context) -> None:
        units.fill_defaults(self.properties)
        for curve in self.curves(context):
            with self.changing(context, curve, keep_decals=False):
                commands.change_each(curve, lambda spline: spline.simplified(units.to_metres(self.tolerance)))


class TRACKSIDE_OT_apply_style(StyleOperator):
    """Turn what the style built into plain meshes, and remove the style from the curve"""

    bl_idname = "trackside.apply_style"
    bl_label = "Apply"

    keep_instances: BoolProperty(
        name="Keep Instances", description="Leave rigid and point pieces as scatters, which are lighter than meshes"
    )

    def run(self, context: Context) -> None:
        styled = self.styled(context)
        base.leave_edit_mode(context)
        depsgraph = context.evaluated_depsgraph_get()
        live.refresh(styled, depsgraph)
        base.select_only(context, commands.apply(styled, depsgraph, self.keep_instances))


class TRACKSIDE_OT_remove_style(StyleOperator):
    """Remove the style from the curve, and everything that it built. What Re-lay hid for it shows again"""

    bl_idname = "trackside.remove_style"
    bl_label = "Remove Style"

    def run(self, context: Context) -> None:
        styled = self.styled(context)
        base.leave_edit_mode(context)
        for curve in styled:
            token = style_of(curve).replaces
            if token and replaced.curves_replacing(token) == [curve]:
                replaced.restore(token)
            commands.remove_style(curve)
        base.select_only(context, styled)


classes = (
    TRACKSIDE_OT_edit_curve,
    TRACKSIDE_OT_split_curve,
    TRACKSIDE_OT_join_curves,
    TRACKSIDE_OT_attach_curve,
    TRACKSIDE_OT_flip_curve,
    TRACKSIDE_OT_close_curve,
    TRACKSIDE_OT_simplify_curve,
    TRACKSIDE_OT_apply_style,
    TRACKSIDE_OT_remove_style,
)
