"""The switches of a level, its import options, and planting trees."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty

from trackside import _core

from ..scene import levels, trees
from .sidebar import SidebarPanel

OPTIONAL = ("helpers", "effects", "characters", "missions")

CONTENTS = [
    ("LEVEL", "Whole Level", "Everything that stands in the level"),
    ("TREES", "Trees in Place", "Only the trees, where they stand, with the metal trees inside them"),
    ("TREE_ASSETS", "Trees as Assets", "Each distinct tree once, marked as an asset to plant in any scene"),
]
READINGS = [
    ("AUTOMATIC", "Automatic", "Check each tree, and use the reading that fits it"),
    ("ALIGNED", "Aligned", "Trunks reach the ground, and leaves are rectangles"),
    ("MIXED", "Mixed", "Aligned trunks and leaf centres, with the leaf shapes of the tail reading"),
    ("TAIL", "Tail", "The published reading, which has run on the real game"),
]


class LevelOptions:
    """The properties of the import operator that only a .forge level uses."""

    content: EnumProperty(name="Import", description="How much of a level to import", items=CONTENTS)
    helpers: BoolProperty(name="Helpers", description="A level's triggers, blockers and placeholders")
    effects: BoolProperty(name="Effects", description="The meshes of a level's visual effects")
    characters: BoolProperty(name="Characters", description="A level's skinned meshes, in their rest pose")
    missions: BoolProperty(name="Missions", description="What belongs to a level's missions and events")
    tree_reading: EnumProperty(
        name="Tree Reading",
        description="How trees are decoded. The report gives the figures to judge by",
        items=READINGS,
    )
    scale_leaves: BoolProperty(
        name="Scale Leaves",
        description="Multiply aligned leaves by their stored size, whose meaning is unknown. Try it if they look wrong",
    )

    def level(self) -> _core.Level:
        include = [name.upper() for name in OPTIONAL if getattr(self, name)]
        reading, scale_leaves = self.tree_reading, self.scale_leaves
        return _core.Level(content=self.content, include=include, reading=reading, scale_leaves=scale_leaves)

    def draw_level(self, layout: Any) -> None:
        for name in ("content", "lod", "texture_limit"):
            layout.prop(self, name)
        column = layout.column(heading="Include", align=True)
        column.active = self.content != "TREE_ASSETS"
        for name in OPTIONAL:
            column.prop(self, name)
        header, body = layout.panel("TRACKSIDE_import_trees", default_closed=True)
        header.label(text="Advanced")
        if body:
            body.prop(self, "tree_reading")
            body.prop(self, "scale_leaves")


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
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT")

    def execute(self, context: Any) -> set[Any]:
        kind = trees.named(self.tree) if self.tree else context.active_object
        if kind is None or not trees.is_tree(kind):
            what = f'"{self.tree}"' if self.tree else "The active object"
            self.report({"ERROR"}, f"{what} is not a tree; import a .forge with Trees as Assets to get some")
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
    def poll(cls, context: Any) -> bool:
        return any(switch.key in context.scene for switch in levels.SWITCHES)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for switch in levels.SWITCHES:
            if switch.key in context.scene:
                layout.prop(context.scene, f'["{switch.key}"]', text=switch.label)


class TRACKSIDE_PT_trees(SidebarPanel):
    bl_label = "Plant Trees"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(trees.assets())

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        for kind in trees.assets():
            column.operator(TRACKSIDE_OT_plant_tree.bl_idname, text=kind.name, icon="ADD").tree = kind.name


classes = (TRACKSIDE_OT_plant_tree, TRACKSIDE_PT_level, TRACKSIDE_PT_trees)
