"""The switches of a level, and planting trees."""

import bpy
from bpy.props import FloatVectorProperty, StringProperty
from bpy.types import Context

from ..scene import levels, trees
from .enums import OperatorResult
from .sidebar import SidebarPanel


class TRACKSIDE_OT_plant_tree(bpy.types.Operator):
    """Plant a copy of a tree at the 3D cursor. It shares its data with the others of its kind"""

    bl_idname = "trackside.plant_tree"
    bl_label = "Plant Tree"
    bl_options = {"REGISTER", "UNDO"}

    tree: StringProperty(
        name="Tree", description="The name of a tree object; the active one if left out", options={"SKIP_SAVE"}
    )
    location: FloatVectorProperty(
        name="Location",
        description="Where its foot goes; the 3D cursor if left out",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.mode == "OBJECT")

    def execute(self, context: Context) -> OperatorResult:
        kind = trees.named(self.tree) if self.tree else context.active_object
        if kind is None or not trees.is_tree(kind):
            what = f'"{self.tree}"' if self.tree else "The active object"
            self.report({"ERROR"}, f"{what} is not a tree; import a level with Trees as Assets to get some")
            return {"CANCELLED"}
        if not self.properties.is_property_set("location"):
            self.location = context.scene.cursor.location
        self.tree = kind.name
        planted = trees.plant(kind, context.collection, self.location)
        for obj in context.selected_objects:
            obj.select_set(False)
        planted.select_set(True)
        context.view_layer.objects.active = planted
        return {"FINISHED"}


class TRACKSIDE_PT_level(SidebarPanel):
    bl_label = "Level"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return any(switch.key in context.scene for switch in levels.SWITCHES)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        for switch in levels.SWITCHES:
            if switch.key in context.scene:
                layout.prop(context.scene, f'["{switch.key}"]', text=switch.label)


class TRACKSIDE_PT_trees(SidebarPanel):
    bl_label = "Plant Trees"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(trees.assets())

    def draw(self, context: Context) -> None:
        layout = self.layout
        column = layout.column(align=True)
        for kind in trees.assets():
            column.operator(TRACKSIDE_OT_plant_tree.bl_idname, text=kind.name, icon="ADD").tree = kind.name


classes = (TRACKSIDE_OT_plant_tree, TRACKSIDE_PT_level, TRACKSIDE_PT_trees)
