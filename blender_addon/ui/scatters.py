"""Editing scattered models."""

import bpy
import numpy as np
from bpy.types import Context, Event, Mesh
from numpy.typing import NDArray

from ..scene import dressing, model_lamps, scatters
from ..scene.lamps import Lamp
from .enums import OperatorResult
from .sidebar import SidebarPanel

MANY_OBJECTS = 2000


def _chosen(context: Context) -> dict[Mesh, NDArray[np.bool_]]:
    """For each point mesh, the points to take: the selected ones in Edit Mode, and otherwise all."""
    if context.mode == "EDIT_MESH":
        edited = [obj for obj in context.objects_in_mode if scatters.model_of(obj) and obj.update_from_editmode()]
        chosen = {obj.data: scatters.selected_points(obj.data) for obj in edited}
    else:
        selected = [obj for obj in context.selected_objects if scatters.model_of(obj)]
        chosen = {obj.data: np.ones(len(obj.data.vertices), bool) for obj in selected}
    return {points: mask for points, mask in chosen.items() if mask.any()}


class TRACKSIDE_OT_make_editable(bpy.types.Operator):
    """Turn scattered models into ordinary objects: the selected points in Edit Mode, and otherwise all"""

    bl_idname = "trackside.make_editable"
    bl_label = "Make Editable"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode in {"OBJECT", "EDIT_MESH"} and scatters.model_of(context.active_object) is not None

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        count = sum(int(mask.sum()) for mask in _chosen(context).values())
        if count <= MANY_OBJECTS:
            return self.execute(context)
        message = f"{count:,} objects will slow Blender down. In Edit Mode you can pick just the points you need."
        return set(context.window_manager.invoke_confirm(self, event, message=message, icon="WARNING"))

    def execute(self, context: Context) -> OperatorResult:
        chosen = _chosen(context)
        if not chosen:
            self.report({"WARNING"}, "Select some points first")
            return {"CANCELLED"}
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.object.select_all(action="DESELECT")
        made = [obj for points, mask in chosen.items() for obj in scatters.make_editable(points, mask)]
        context.view_layer.update()
        in_layer = set(context.view_layer.objects)
        for obj in filter(in_layer.__contains__, made):
            obj.select_set(True)
            context.view_layer.objects.active = obj
        return {"FINISHED"}


class TRACKSIDE_PT_scatter(SidebarPanel):
    bl_label = "Scattered Model"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return scatters.model_of(context.active_object) is not None

    def draw(self, context: Context) -> None:
        layout = self.layout
        if context.mode == "OBJECT":
            layout.operator("object.mode_set", text="Edit Points", icon="VERTEXSEL").mode = "EDIT"
        text = "Make Selected Editable" if context.mode == "EDIT_MESH" else "Make All Editable"
        layout.operator(TRACKSIDE_OT_make_editable.bl_idname, text=text, icon="OBJECT_DATA")


def _lights(context: Context) -> list[Lamp]:
    obj = context.active_object
    return list(dict.fromkeys(lamp.data for lamp in model_lamps.of(obj and dressing.model_object(obj))))


class TRACKSIDE_PT_model_lamps(SidebarPanel):
    bl_label = "Model's Lamps"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_lights(context))

    def draw(self, context: Context) -> None:
        for light in _lights(context):
            row = self.layout.row(align=True)
            row.prop(light, "color", text="")
            if light.energy:
                row.prop(light, "energy")
            else:
                row.label(text="Off until dusk")


classes = (TRACKSIDE_OT_make_editable, TRACKSIDE_PT_scatter, TRACKSIDE_PT_model_lamps)
