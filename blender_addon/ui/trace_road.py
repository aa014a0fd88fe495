"""Trace Road: two clicks in the viewport, and a curve along the road between them."""

import math
from typing import Any, cast

import bpy
import gpu
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty
from bpy.types import Context, Event, Object, Operator, RegionView3D, SpaceView3D
from bpy_extras import view3d_utils
from gpu_extras.batch import batch_for_shader
from numpy.typing import NDArray

from trackside import TracksideError

from .. import units
from ..roads import laying, network
from ..styles import commands, curves, live
from ..styles.groups import has_style
from .enums import OperatorResult
from .sidebar import SidebarPanel
from .styles import base

SIDES = [
    ("LEFT", "Left Edge", "The road's left edge, going from the first click to the second"),
    ("CENTRE", "Centre", "The middle of the road"),
    ("RIGHT", "Right Edge", "The road's right edge, going from the first click to the second"),
]
PREVIEW_COLOUR = (1.0, 0.6, 0.1, 1.0)
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF", "MOUSEROTATE", "MOUSESMARTZOOM")
RING = np.array([(math.cos(turn), math.sin(turn), 0) for turn in np.linspace(0, math.tau, 25)]) * 2


def _place(name: str) -> object:
    description = f"A place on or beside the road at which the curve {name.lower()}s"
    return FloatVectorProperty(name=name, description=description, subtype="TRANSLATION", options={"SKIP_SAVE"})


def _selected_barrier(context: Context) -> Object | None:
    return next(filter(laying.is_barrier, base.selection(context)[:20]), None)


def _sentence(error: TracksideError) -> str:
    return str(error)[:1].upper() + str(error)[1:]


def _pointed_at(context: Context, event: Event, roads: network.Roads) -> list[float] | None:
    """The place under the mouse at the height of the road there, so that trees and roofs are not in the way."""
    assert context.area
    under = [
        own
        for own in context.area.regions
        if 0 <= event.mouse_x - own.x < own.width and 0 <= event.mouse_y - own.y < own.height
    ]
    if not under or any(own.type == "UI" for own in under) or under[-1].type != "WINDOW":
        return None
    region = under[-1]
    view = region, cast(RegionView3D, region.data), (event.mouse_x - region.x, event.mouse_y - region.y)
    eye, direction = view3d_utils.region_2d_to_origin_3d(*view), view3d_utils.region_2d_to_vector_3d(*view)
    place = roads.network.pick(units.to_metres(eye), direction[:])
    return place and list(units.to_scene(place))


class TRACKSIDE_OT_trace_road(Operator):
    """Click two places, and get a curve along the road between them. A selected barrier is laid along it"""

    bl_idname = "trackside.trace_road"
    bl_label = "Trace Road"
    bl_options = {"REGISTER", "UNDO"}

    start: _place("Start")
    end: _place("End")
    side: EnumProperty(name="Side", description="Which line of the road", items=SIDES)
    offset: FloatProperty(
        name="Offset",
        description="How far outside the edge the curve runs, or how far to the left of the centre",
        unit="LENGTH",
        soft_min=-100,
        soft_max=100,
    )
    lay: BoolProperty(
        name="Lay Barrier", description="Lay the selected barrier along the curve", default=True, options={"SKIP_SAVE"}
    )
    gaps: BoolProperty(name="Gaps", description="Leave gaps in the barrier at side roads", default=True)
    barrier: base.object_name("Barrier", "The barrier, styled curve or model to lay")

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in ("side", "offset", "lay", "gaps"):
            self.layout.prop(self, name)

    def execute(self, context: Context) -> OperatorResult:
        try:
            self._trace(context)
        except TracksideError as error:
            self.report({"ERROR"}, _sentence(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def _trace(self, context: Context) -> None:
        chosen = base.named(self.barrier) if self.barrier else _selected_barrier(context)
        if chosen and not laying.is_barrier(chosen):
            raise TracksideError(f'"{chosen.name}" is no barrier; trace without it, and then use Lay')
        base.leave_edit_mode(context)
        context.view_layer.update()
        roads = network.Roads(context.scene)
        course = roads.trace(self.start, self.end, self.side, self.offset, bool(chosen and self.lay and self.gaps))
        barrier = laying.read(chosen, context.scene, roads) if chosen and self.lay else None
        name = f"{barrier.name} curve" if barrier else "Traced Road"
        # It joins the scene once it is drawn, since each update of a scene with a whole map's roads is slow.
        curve = curves.create(name, (), course.points()[0].round().tolist(), None)
        try:
            # Along the left edge the road lies to the right, so a barrier that faces left must run the other way.
            network.draw(context, curve, course, is_reversed=barrier is not None and barrier.faces == self.side)
            context.scene.collection.objects.link(curve)
            if barrier:
                barrier.lay(curve)
                (status,) = live.refresh([curve], context.evaluated_depsgraph_get())
                if status.error:
                    raise TracksideError(status.error)
                for warning in status.warnings[: base.MOST_WARNINGS]:
                    self.report({"WARNING"}, warning)
        except TracksideError:
            if has_style(curve):
                commands.remove_style(curve)
            bpy.data.batch_remove([curve, curve.data])
            raise
        for obj in context.selected_objects:
            obj.select_set(False)
        curve.select_set(True)
        context.view_layer.objects.active = curve

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        if self.properties.is_property_set("end"):
            return self.execute(context)
        try:
            if not context.window or not context.area or context.area.type != "VIEW_3D":
                raise TracksideError("Trace Road needs a 3D view to click in")
            base.leave_edit_mode(context)
            self._roads = network.Roads(context.scene)
        except TracksideError as error:
            self.report({"ERROR"}, _sentence(error))
            return {"CANCELLED"}
        self._first: list[float] | None = None
        self._lines: list[NDArray[Any]] = []
        self._handler = SpaceView3D.draw_handler_add(self._draw_preview, (), "WINDOW", "POST_VIEW")
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        self._preview(context, None)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> OperatorResult:
        if event.type.startswith(NAVIGATION) or (event.type == "LEFTMOUSE" and event.alt):
            return {"PASS_THROUGH"}
        pressed = event.type if event.value == "PRESS" and event.type != "MOUSEMOVE" else None
        if pressed in {"ESC", "RIGHTMOUSE"}:
            self.cancel(context)
            return {"CANCELLED"}
        if not pressed and event.type != "MOUSEMOVE":
            return {"RUNNING_MODAL"}
        if pressed == "TAB":
            order = [side for side, _, _ in SIDES]
            self.side = order[order.index(self.side) - 2]
        place = _pointed_at(context, event, self._roads)
        if self._preview(context, place) and pressed == "LEFTMOUSE":
            if self._first:
                self.cancel(context)
                self.start, self.end = self._first, place
                return self.execute(context)
            self._first = place
            self._preview(context, place)
        return {"RUNNING_MODAL"}

    def _preview(self, context: Context, place: list[float] | None) -> bool:
        """Show what a click here would do, and say whether it can be done."""
        self._lines = [units.to_scene(RING) + own for own in (self._first, place) if own]
        prompt, is_possible = f"Click the road where the curve {'ends' if self._first else 'starts'}", bool(place)
        if self._first and place:
            try:
                self._lines.append(
                    units.to_scene(self._roads.trace(self._first, place, self.side, self.offset).points())
                )
            except TracksideError as error:
                prompt, is_possible = prompt if place == self._first else _sentence(error), False
        assert context.area
        side = next(label for name, label, _ in SIDES if name == self.side)
        context.area.header_text_set(f"{side}: {prompt}.   Tab: another side.   Esc: cancel")
        context.area.tag_redraw()
        return is_possible

    def _draw_preview(self) -> None:
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        assert bpy.context.region
        shader.uniform_float("viewportSize", (bpy.context.region.width, bpy.context.region.height))
        shader.uniform_float("lineWidth", 3 * bpy.context.preferences.system.ui_scale)
        shader.uniform_float("color", PREVIEW_COLOUR)
        for line in self._lines:
            batch_for_shader(shader, "LINE_STRIP", {"pos": cast(Any, line.astype(np.float32))}).draw(shader)

    def cancel(self, context: Context) -> None:
        SpaceView3D.draw_handler_remove(self._handler, "WINDOW")
        del self._roads
        if context.window:
            context.window.cursor_modal_restore()
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()


class TRACKSIDE_PT_trace_road(SidebarPanel):
    bl_label = "Trace Road"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(bpy.data.curves) and any(network.objects(context.scene))

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        for side, label, _ in SIDES:
            row.operator(TRACKSIDE_OT_trace_road.bl_idname, text=label.split()[0]).side = side
        barrier = _selected_barrier(context)
        self.layout.label(
            text=f"Will lay: {barrier.name}" if barrier else "Draws a curve, with no barrier", icon="INFO"
        )


classes = (TRACKSIDE_OT_trace_road, TRACKSIDE_PT_trace_road)
