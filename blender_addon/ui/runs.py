"""Editing imported runs."""

from typing import cast

import bpy
from bpy.props import BoolProperty, FloatVectorProperty
from bpy.types import Context, Menu, Object

from .. import wording
from ..scene import runs
from .enums import Icon, OperatorResult
from .sidebar import SidebarPanel


class TRACKSIDE_OT_edit_path(bpy.types.Operator):
    """Edit the path that this barrier follows in every season"""

    bl_idname = "trackside.edit_path"
    bl_label = "Edit Path"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode != "EDIT_CURVES" and runs.path_of(context.active_object) is not None

    def execute(self, context: Context) -> OperatorResult:
        path = runs.path_of(context.active_object)
        assert path
        if path.name not in context.view_layer.objects:
            self.report({"ERROR"}, f'The path "{path.name}" is in a collection that this view layer excludes')
            return {"CANCELLED"}
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.object.select_all(action="DESELECT")
        path.hide_viewport = path.hide_select = False
        path.hide_set(False)
        path.select_set(True)
        # A path runs along the foot of its barrier, which would cover it.
        path.show_in_front = True
        context.view_layer.objects.active = path
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.curves.select_all(action="DESELECT")
        return {"FINISHED"}


class TRACKSIDE_OT_hide_pieces(bpy.types.Operator):
    """Hide or reveal the pieces whose two ends are selected, in every season"""

    bl_idname = "trackside.hide_pieces"
    bl_label = "Hide Pieces"
    bl_options = {"REGISTER", "UNDO"}

    hide: BoolProperty(name="Hide", description="Hide the pieces, or else reveal them", default=True)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "EDIT_CURVES" and runs.path_of(context.active_object) is not None

    def execute(self, context: Context) -> OperatorResult:
        paths = [obj for obj in context.objects_in_mode if runs.path_of(obj)]
        if not sum(runs.set_hidden(path, self.hide) for path in paths):
            self.report({"WARNING"}, "Select both ends of a piece first")
            return {"CANCELLED"}
        return {"FINISHED"}


class TRACKSIDE_OT_promote_runs(bpy.types.Operator):
    """Bend the selected barriers that the budget left as straight instances, or turn bent ones back to save memory"""

    bl_idname = "trackside.promote_runs"
    bl_label = "Bend Selected Runs"
    bl_options = {"REGISTER", "UNDO"}

    bend: BoolProperty(name="Bend", description="Bend the runs, or else make them rigid", default=True)

    def execute(self, context: Context) -> OperatorResult:
        count = runs.set_rigid([context.active_object, *context.selected_objects], not self.bend)
        if not count:
            self.report({"WARNING"}, f"No {'rigid' if self.bend else 'bent'} run is selected")
            return {"CANCELLED"}
        self.report({"INFO"}, f"{'Bent' if self.bend else 'Made rigid'}: {wording.counted(count, 'run')}")
        return {"FINISHED"}


class TRACKSIDE_PT_run(SidebarPanel):
    bl_label = "Imported Run"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return runs.path_of(context.active_object) is not None

    def draw(self, context: Context) -> None:
        layout = self.layout
        if context.mode == "EDIT_CURVES":
            layout.label(text="Click a point, then G to move it")
            row = layout.row(align=True)
            row.operator(TRACKSIDE_OT_hide_pieces.bl_idname, text="Hide", icon="HIDE_ON").hide = True
            row.operator(TRACKSIDE_OT_hide_pieces.bl_idname, text="Reveal", icon="HIDE_OFF").hide = False
            layout.operator("object.mode_set", text="Done", icon="CHECKMARK").mode = "OBJECT"
        else:
            layout.operator(TRACKSIDE_OT_edit_path.bl_idname, icon="CURVE_BEZCURVE")
        obj = context.active_object
        assert obj
        hosts = [obj] if obj.type == "MESH" else [host for host in runs.hosts_of(obj) if host.visible_get()]
        if hosts:
            is_rigid = runs.is_rigid(hosts[0])
            text = "Bend Selected Runs" if is_rigid else "Make Rigid"
            icon: Icon = "MOD_CURVE" if is_rigid else "MOD_ARRAY"
            layout.operator(TRACKSIDE_OT_promote_runs.bl_idname, text=text, icon=icon).bend = is_rigid
            column = layout.column(align=True)
            column.label(text="Module Range")
            for index, text in enumerate(("Start X", "End X")):
                column.prop(hosts[0], "trackside_x_range", index=index, text=text)


def _menu_entry(menu: Menu, context: Context) -> None:
    if TRACKSIDE_OT_edit_path.poll(context):
        menu.layout.operator(TRACKSIDE_OT_edit_path.bl_idname, icon="CURVE_BEZCURVE")


def register() -> None:
    bpy.types.Object.trackside_x_range = FloatVectorProperty(  # type: ignore[attr-defined]
        name="Module Range",
        description="The stretch of the module, along its X axis, that fills one piece. The game does not store it",
        size=2,
        unit="LENGTH",
        precision=4,
        step=1,
        options=set(),
        get=lambda host: runs.get_x_range(cast(Object, host)),
        set=lambda host, value: runs.set_x_range(cast(Object, host), value),
    )
    bpy.types.VIEW3D_MT_object_context_menu.prepend(_menu_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_object_context_menu.remove(_menu_entry)
    del bpy.types.Object.trackside_x_range  # type: ignore[attr-defined]


classes = (TRACKSIDE_OT_edit_path, TRACKSIDE_OT_hide_pieces, TRACKSIDE_OT_promote_runs, TRACKSIDE_PT_run)
