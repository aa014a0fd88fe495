"""The Spline Style panel: the common settings first, and the rest in closed sections."""

import textwrap
from typing import Any, Literal

import bpy
from bpy.types import Context, Object, UILayout

from ... import names
from ...styles import live, originals, replaced
from ...styles.curves import is_curve
from ...styles.groups import SettingGroup, active, style_of, styled_curve
from ..sidebar import SidebarPanel
from . import base

PLACED = {
    "Layer": {
        "name",
        "enabled",
        "kind",
        "side_offset",
        "height_offset",
        "mirror",
        "cuts",
        "stance",
        "clear",
        "clearance",
    },
    "Modules": {
        "shape",
        "fit",
        "count",
        "gap",
        "spacing",
        "even",
        "upright",
        "stepped",
        "order",
        "seed",
        "jitter",
        "share_posts",
    },
    "Extrusion": {
        "source",
        "forward",
        "outline",
        "caps",
        "upright",
        "uv_mode",
        "tile",
        "uv_scale",
        "up",
        "press",
        "shoulder",
    },
    "Decals": {"length", "spacing", "order", "seed", "jitter", "bend", "lift"},
}
"""The settings that have a place in a panel, by group. Any other appears under Scale, Trim and Material."""


def active_layer(context: Context) -> SettingGroup | None:
    curve = styled_curve(context.active_object)
    return active(style_of(curve), "layers") if curve else None


def shown_layer(context: Context) -> SettingGroup:
    """The active layer, for a section whose poll has found one."""
    layer = active_layer(context)
    assert layer
    return layer


def form_in(layout: UILayout) -> UILayout:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def draw_props(layout: UILayout, owner: SettingGroup, *settings: str) -> None:
    for name in settings:
        layout.prop(owner, name)


def draw_list(layout: UILayout, owner: SettingGroup, name: str, ordered: bool = False) -> SettingGroup | None:
    """A list with its buttons. Returns the active row."""
    row = layout.row()
    row.template_list(f"TRACKSIDE_UL_{name}", "", owner, name, owner, f"active_{name}", rows=3 if ordered else 2)
    buttons = row.column(align=True)
    icons: dict[str, Any] = {"ADD": "ADD", "REMOVE": "REMOVE"} | (
        {"UP": "TRIA_UP", "DOWN": "TRIA_DOWN"} if ordered else {}
    )
    for action, icon in icons.items():
        button = buttons.operator("trackside.edit_style_list", text="", icon=icon)
        button.rows, button.action = name.upper(), action
    return active(owner, name)


def draw_message(context: Context, layout: UILayout, text: str, icon: Literal["INFO", "ERROR", "CANCEL"]) -> None:
    width = context.region.width / context.preferences.system.ui_scale if context.region else 280
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int(width / 6.5) - 12, 16))):
        column.label(text=line, icon="BLANK1" if number else icon)


def draw_status(context: Context, layout: UILayout, curve: Object) -> None:
    status = live.status(curve)
    if status.error:
        box = layout.box()
        box.alert = True
        draw_message(context, box, f"{status.error}. Showing the last good result.", "CANCEL")
    if status.warnings:
        box = layout.box()
        for warning in status.warnings[: base.MOST_WARNINGS]:
            draw_message(context, box, warning, "ERROR")
        if len(status.warnings) > base.MOST_WARNINGS:
            box.label(text=f"and {len(status.warnings) - base.MOST_WARNINGS} more", icon="BLANK1")


def _draw_modules(layout: UILayout, modules: SettingGroup) -> None:
    module = active(modules, "sources")
    row = layout.row(align=True)
    if module:
        row.prop(module, "source")
        row.operator("trackside.show_module", text="", icon="EDITMODE_HLT")
    else:
        add = row.operator("trackside.edit_style_list", text="Add Module", icon="ADD")
        add.rows, add.action = "SOURCES", "ADD"
    row.operator("trackside.pick_module", text="", icon="VIEWZOOM").replace = True
    if module:
        layout.prop(module, "forward")
    layout.prop(modules, "shape")
    if modules.shape == "POINT":
        draw_props(layout, modules, "spacing", "even", "upright")
    else:
        draw_props(
            layout,
            modules,
            "fit",
            *(["count"] if modules.fit == "COUNT" else []),
            "gap",
            "share_posts",
            "upright",
            "stepped",
        )


def _draw_extrusion(layout: UILayout, extrusion: SettingGroup) -> None:
    row = layout.row(align=True)
    row.prop(extrusion, "source")
    row.operator("trackside.show_module", text="", icon="EDITMODE_HLT")
    if not is_curve(extrusion.source):
        draw_props(layout, extrusion, "forward", "up", "outline")
    draw_props(layout, extrusion, "uv_mode", "tile" if extrusion.uv_mode == "TILE" else "uv_scale", "caps", "upright")


def _draw_decals(layout: UILayout, decals: SettingGroup) -> None:
    if component := active(decals, "components"):
        draw_props(layout, component, "material", "width")
    else:
        add = layout.operator("trackside.edit_style_list", text="Add Component", icon="ADD")
        add.rows, add.action = "COMPONENTS", "ADD"
    draw_props(layout, decals, "length", "spacing", "lift", "bend")


def draw_layer(layout: UILayout, layer: SettingGroup) -> None:
    layout.row().prop(layer, "kind", expand=True)
    form = form_in(layout)
    if layer.kind == "MODULES":
        _draw_modules(form, layer.modules)
    elif layer.kind == "EXTRUSION":
        _draw_extrusion(form, layer.extrusion)
    else:
        _draw_decals(form, layer.decals)
    draw_props(form.column(align=True), layer, "side_offset", "height_offset")
    draw_props(form, layer, "mirror", "cuts")


class TRACKSIDE_MT_style(bpy.types.Menu):
    bl_label = "Style"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("trackside.copy_style", icon="COPYDOWN")
        layout.operator("trackside.paste_style", icon="PASTEDOWN")
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("trackside.save_style", text="Save Style...", icon="FILE_TICK")
        layout.operator("trackside.load_style", text="Load Style...", icon="FILEBROWSER")
        layout.operator("trackside.export_mask", text="Export PNG Mask...", icon="EXPORT")
        layout.separator()
        curve = styled_curve(context.active_object)
        if (curve and style_of(curve).replaces) or replaced.abandoned():
            layout.operator("trackside.restore_original", icon="LOOP_BACK")
        layout.operator("trackside.apply_style", text="Apply to Meshes", icon="CHECKMARK")
        layout.operator("trackside.remove_style", icon="X")


class TRACKSIDE_PT_style(SidebarPanel):
    bl_label = "Spline Style"

    def draw(self, context: Context) -> None:
        layout = self.layout
        selected = context.selected_objects[:20]
        if originals.is_original(context.active_object) or any(map(originals.is_original, selected)):
            row = layout.row()
            row.scale_y = 1.4
            row.operator("trackside.relay", icon="CURVE_PATH")
        if any(names.TRACK in collection for collection in bpy.data.collections):
            layout.operator("trackside.select_barrier", icon="EYEDROPPER")
        has_curve = any(map(base.as_curve, [context.active_object, *selected]))
        column = layout.column(align=True)
        both = column.row(align=True)
        row = both.row(align=True)
        row.enabled = has_curve and len(selected) > 1
        row.operator("trackside.lay", text="Lay", icon="MOD_ARRAY")
        row.operator("trackside.extrude", text="Extrude", icon="MOD_CURVE")
        row = both.row(align=True)
        row.enabled = has_curve
        row.operator("trackside.decals", text="Decals", icon="TEXTURE")
        row = column.row(align=True)
        row.operator_menu_enum("trackside.style_preset", "preset", text="Preset")
        picker = row.row(align=True)
        picker.enabled = has_curve
        picker.operator("trackside.pick_module", text="From Track")
        row.menu("TRACKSIDE_MT_style", text="", icon="DOWNARROW_HLT")

        curve = styled_curve(context.active_object)
        if curve is None:
            draw_message(context, layout, "Select a curve and an object to lay along it, or choose a preset.", "INFO")
            return
        if curve != context.active_object:
            layout.operator("trackside.edit_curve", icon="CURVE_BEZCURVE")
        if layer := draw_list(layout, style_of(curve), "layers", ordered=True):
            draw_layer(layout, layer)
        draw_status(context, layout, curve)


class Section(SidebarPanel):
    bl_parent_id = "TRACKSIDE_PT_style"
    bl_options = {"DEFAULT_CLOSED"}
    shapes = {"BEND", "RIGID", "POINT", "EXTRUSION", "DECALS"}
    """The layers that it applies to."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        layer = active_layer(context)
        return layer is not None and (layer.modules.shape if layer.kind == "MODULES" else layer.kind) in cls.shapes


class TRACKSIDE_PT_style_ground(Section):
    bl_label = "Ground and Roll"

    def draw(self, context: Context) -> None:
        layer, form = shown_layer(context), form_in(self.layout)
        style = style_of(layer.id_data)
        draw_props(form, style, "ground", "conform")
        row = form.row()
        row.active = style.conform
        row.prop(layer, "stance", text="Layer Stands On")
        draw_props(form, style, "frame", "use_radius")


class TRACKSIDE_PT_style_room(Section):
    bl_label = "Making Room"

    def draw(self, context: Context) -> None:
        layer, form = shown_layer(context), form_in(self.layout)
        pairs = [(layer, "clear", "clearance"), (layer.extrusion, "press", "shoulder")]
        for group, switch, width in pairs[: 2 if layer.kind == "EXTRUSION" else 1]:
            form.prop(group, switch)
            row = form.row()
            row.active = getattr(group, switch)
            row.prop(group, width)


class TRACKSIDE_PT_style_whole(Section):
    bl_label = "Whole Style"

    def draw(self, context: Context) -> None:
        style, form = style_of(shown_layer(context).id_data), form_in(self.layout)
        draw_props(form.column(align=True), style, "side_offset", "height_offset")
        draw_props(form.column(align=True), style, "trim_start", "trim_end")
        draw_props(form, style, "flip", "smooth_arcs", "close_loops")


class TRACKSIDE_PT_style_variants(Section):
    bl_label = "Variants, Caps and Corners"
    shapes = {"BEND", "RIGID", "POINT"}

    def draw(self, context: Context) -> None:
        modules = shown_layer(context).modules
        module = draw_list(self.layout, modules, "sources", ordered=True)
        form = form_in(self.layout)
        if module:
            draw_props(form, module, "source", *(["weight"] if module.role == "PIECE" else []), "forward", "up")
            form.row().prop(module, "pre_rotation")
            draw_props(form.column(align=True), module, "length", "start")
            form.separator()
        draw_props(form, modules, "order", "seed", *([] if modules.shape == "BEND" else ["jitter"]))


class TRACKSIDE_PT_style_placement(Section):
    bl_label = "Scale, Trim and Material"

    def draw(self, context: Context) -> None:
        layer, form = shown_layer(context), form_in(self.layout)
        for group in (layer, getattr(layer, layer.kind.lower())):
            plain = (one["name"] for one in group.declared if one["kind"] != "group" and one["unit"] != "json")
            draw_props(form, group, *(name for name in plain if name not in PLACED[group.core_name]))
        form.prop(layer.bends, "enabled")
        if layer.bends.enabled:
            draw_props(form, layer.bends, "min_radius", "max_radius", "turn")


class TRACKSIDE_PT_style_overrides(Section):
    bl_label = "Single Pieces"
    shapes = {"BEND", "RIGID", "POINT"}

    def draw(self, context: Context) -> None:
        if override := draw_list(self.layout, shown_layer(context).modules, "overrides"):
            draw_props(form_in(self.layout), override, "piece", "spline", "source")


class TRACKSIDE_PT_style_wires(Section):
    bl_label = "Wires"
    shapes = {"RIGID", "POINT"}

    def draw(self, context: Context) -> None:
        if wire := draw_list(self.layout, shown_layer(context).modules, "wires"):
            round_wire = [] if wire.source else ["radius", "sag", "material"]
            draw_props(form_in(self.layout), wire, "anchor", "end_anchor", "source", *round_wire)


class TRACKSIDE_PT_style_curve(Section):
    bl_label = "Curve"

    def draw(self, context: Context) -> None:
        layout = self.layout
        grid = layout.grid_flow(row_major=True, columns=3, align=True)
        for name in ("split_curve", "join_curves", "attach_curve", "flip_curve", "close_curve", "simplify_curve"):
            grid.operator(f"trackside.{name}")


classes = (
    TRACKSIDE_MT_style,
    TRACKSIDE_PT_style,
    TRACKSIDE_PT_style_ground,
    TRACKSIDE_PT_style_room,
    TRACKSIDE_PT_style_whole,
    TRACKSIDE_PT_style_variants,
    TRACKSIDE_PT_style_placement,
    TRACKSIDE_PT_style_overrides,
    TRACKSIDE_PT_style_wires,
    TRACKSIDE_PT_style_curve,
)
