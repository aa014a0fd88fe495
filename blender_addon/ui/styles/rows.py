"""Editing the lists of a style: layers, modules, decal components, junction rules and so on."""

from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty
from bpy.types import Context, Object, UILayout

from trackside import TracksideError

from ... import units
from ...styles import curves, decals, document, live, outputs
from ...styles.groups import SettingGroup, active, style_of
from . import base
from .base import StyleOperator

NAMES = ("layers", "sources", "overrides", "wires", "components", "rules", "connections", "placements")
LISTS = [(name.upper(), name.title(), "") for name in NAMES]
KIND_ICONS: dict[str, Any] = {"MODULES": "MOD_ARRAY", "EXTRUSION": "MOD_CURVE", "DECALS": "TEXTURE"}
ACTIONS = [
    ("ADD", "Add", "Add a row"),
    ("REMOVE", "Remove", "Remove the active row"),
    ("UP", "Move Up", "Move the active row up"),
    ("DOWN", "Move Down", "Move the active row down"),
]


def _active_layer(curve: Object) -> SettingGroup:
    layer = active(style_of(curve), "layers")
    if layer is None:
        raise TracksideError(f'"{curve.name}" has no layer')
    return layer


def _owner(curve: Object, name: str) -> SettingGroup:
    """The group of settings that holds a list."""
    style = style_of(curve)
    if name in {"connections", "placements"}:
        rule = active(style.junctions, "rules")
        if rule is None:
            raise TracksideError(f'"{curve.name}" has no junction rule')
        return rule
    if name in {"layers", "rules"}:
        return style if name == "layers" else style.junctions
    owner: SettingGroup = _active_layer(curve).decals if name == "components" else _active_layer(curve).modules
    return owner


class TRACKSIDE_OT_edit_style_list(StyleOperator):
    """Add, remove or move a row of one of the style's lists"""

    bl_idname = "trackside.edit_style_list"
    bl_label = "Edit Style List"
    bl_options = {"UNDO", "INTERNAL"}

    rows: EnumProperty(name="List", description="Which list", items=LISTS)
    action: EnumProperty(name="Action", description="What to do", items=ACTIONS)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if (properties.rows, properties.action) == ("OVERRIDES", "ADD"):
            return "Swap or remove the piece nearest the 3D cursor"
        return next(text for action, _, text in ACTIONS if action == properties.action)

    def run(self, context: Context) -> None:
        curve, name = self.shown(context), self.rows.lower()
        owner = _owner(curve, name)
        rows = getattr(owner, name)
        place = min(getattr(owner, f"active_{name}"), len(rows) - 1)
        if self.action == "ADD":
            self._add(context, curve, rows)
            place = len(rows) - 1
        elif self.action == "REMOVE" and rows:
            rows.remove(place)
        elif rows:
            target = min(max(place + (1 if self.action == "DOWN" else -1), 0), len(rows) - 1)
            rows.move(place, target)
            place = target
        setattr(owner, f"active_{name}", max(min(place, len(rows) - 1), 0))
        self.refresh(context, curve)

    def _add(self, context: Context, curve: Object, rows: Any) -> None:
        style, result = style_of(curve), live.refresh([curve], context.evaluated_depsgraph_get())[0].result
        if self.rows == "LAYERS":
            document.add_layer(curve, f"Layer {len(rows) + 1}", "MODULES").modules.share_posts = True
        elif self.rows == "OVERRIDES":
            cursor = np.array(units.to_metres(context.scene.cursor.location)) - curves.world_matrix(curve)[:3, 3]
            layer = min(style.active_layers, len(style.layers) - 1)
            row = rows.add()
            if result and (piece := result.layout.piece_near(cursor.tolist(), layer)):
                row.spline, row.piece = piece.spline, piece.index
        elif self.rows == "WIRES":
            free = [name for name in anchors(curve) if name not in {row.anchor for row in rows}] or anchors(curve)
            if not free:
                raise TracksideError("A wire needs an anchor: give the module an Empty as its child")
            rows.add().anchor = free[0]
        elif self.rows == "COMPONENTS":
            material = rows[-1].material if rows else decals.preset_material(decals.PLAIN)
            rows.add().material = material
        elif self.rows == "CONNECTIONS":
            rows.add().end.at = "CUT_END"
        else:
            rows.add()


def anchors(curve: Object) -> list[str]:
    """The wire anchors of the active layer's modules."""
    result = live.status(curve).result
    used = {row.source.name_full for row in _active_layer(curve).modules.sources if row.source}
    return (
        sorted({a for name, module in result.blocks.modules.items() if name in used for a in module.anchors})
        if result
        else []
    )


class TRACKSIDE_OT_show_module(StyleOperator):
    """Select the module or profile, bringing it into the scene at the 3D cursor if it is in none, so as to edit it"""

    bl_idname = "trackside.show_module"
    bl_label = "Edit Module"

    def run(self, context: Context) -> None:
        layer = _active_layer(self.shown(context))
        row = layer.extrusion if layer.kind == "EXTRUSION" else active(layer.modules, "sources")
        if row is None or row.source is None:
            raise TracksideError("Choose a module first")
        base.leave_edit_mode(context)
        root = row.source
        family = [root, *root.children_recursive]
        if context.scene.objects.get(root.name) != root:
            root.location = context.scene.cursor.location
            for obj in family:
                if context.scene.collection not in outputs.homes(obj):
                    context.scene.collection.objects.link(obj)
        base.select_only(context, sorted(family, key=lambda obj: obj.type == "MESH"))


class TRACKSIDE_UL_layers(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: SettingGroup,
        item: SettingGroup,
        icon: int,
        owner: SettingGroup,
        name: str,
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon=KIND_ICONS[item.kind])
        layout.prop(item, "enabled", text="", emboss=False, icon="HIDE_OFF" if item.enabled else "HIDE_ON")


class TRACKSIDE_UL_sources(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: SettingGroup,
        item: SettingGroup,
        icon: int,
        owner: SettingGroup,
        name: str,
    ) -> None:
        layout.label(text=item.source.name if item.source else "None", icon="OBJECT_DATA")
        layout.prop(item, "role", text="", emboss=False)


class TRACKSIDE_UL_overrides(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: SettingGroup,
        item: SettingGroup,
        icon: int,
        owner: SettingGroup,
        name: str,
    ) -> None:
        layout.label(text=f"Piece {item.piece}: {item.source.name if item.source else 'removed'}")


class TRACKSIDE_UL_wires(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: SettingGroup,
        item: SettingGroup,
        icon: int,
        owner: SettingGroup,
        name: str,
    ) -> None:
        layout.label(text=item.anchor, icon="EMPTY_AXIS")


classes = (
    TRACKSIDE_OT_edit_style_list,
    TRACKSIDE_OT_show_module,
    TRACKSIDE_UL_layers,
    TRACKSIDE_UL_sources,
    TRACKSIDE_UL_overrides,
    TRACKSIDE_UL_wires,
)
