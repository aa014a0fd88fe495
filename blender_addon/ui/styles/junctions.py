"""The Junctions section of the Spline Style panel, where rules are edited."""

import bpy
from bpy.types import Context, UILayout

from ...styles import live
from ...styles.groups import SettingGroup, active, style_of
from .panels import Section, active_layer, draw_list, draw_message, draw_props, form_in, shown_layer

MOST_LISTED = 6


def _rule(context: Context) -> SettingGroup | None:
    layer = active_layer(context)
    return layer and active(style_of(layer.id_data).junctions, "rules")


def _draw_anchor(form: UILayout, anchor: SettingGroup, label: str) -> UILayout:
    column = form.column(align=True)
    column.prop(anchor, "at", text=label)
    draw_props(column, anchor, *(["layer", "number"] if anchor.at == "CROSSING" else []), "offset")
    return column


def _describe(anchor: SettingGroup) -> str:
    return f"{anchor.layer or 'Crossing'} {anchor.number}" if anchor.at == "CROSSING" else str(anchor.at[4:].title())


class TRACKSIDE_UL_rules(bpy.types.UIList):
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
        layout.prop(item, "name", text="", emboss=False)


class TRACKSIDE_UL_connections(bpy.types.UIList):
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
        layout.label(
            text=f"{item.layer or 'All'} ({item.curve.lower()}): {_describe(item.start)} to {_describe(item.end)}"
        )


class TRACKSIDE_UL_placements(bpy.types.UIList):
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


class TRACKSIDE_PT_style_junctions(Section):
    bl_label = "Junctions"

    def draw(self, context: Context) -> None:
        layout = self.layout
        curve = shown_layer(context).id_data
        style, found = style_of(curve), live.junctions(curve)
        if not any(layer.cuts for layer in style.layers):
            draw_message(context, layout, "Turn on Cuts in a layer of each curve that should meet.", "INFO")
        column = layout.column(align=True)
        for junction in found[:MOST_LISTED]:
            own = junction.curves.index(curve.name_full) if curve.name_full in junction.curves else 0
            column.label(text=f"{junction.cuts[own][0]:.1f} m: {junction.curves[1 - own]}, at {junction.angle:.0f}°")
        if len(found) > MOST_LISTED:
            column.label(text=f"and {len(found) - MOST_LISTED} more")
        form_in(layout).prop(style.junctions, "priority")
        if rule := draw_list(layout, style.junctions, "rules", ordered=True):
            form = form_in(layout)
            draw_props(form.column(align=True), rule, "min_angle", "max_angle")
            draw_props(form, rule, "this_curve", "other_curve", "other_layer", "count_crossings")
            draw_props(form, rule, *(["crossings"] if rule.count_crossings else []), "margin")


class RuleSection(Section):
    bl_parent_id = "TRACKSIDE_PT_style_junctions"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _rule(context) is not None


class TRACKSIDE_PT_style_connections(RuleSection):
    bl_label = "Connections"

    def draw(self, context: Context) -> None:
        if (rule := _rule(context)) and (connection := draw_list(self.layout, rule, "connections", ordered=True)):
            form = form_in(self.layout)
            draw_props(form, connection, "curve", "layer", "side", "course")
            _draw_anchor(form, connection.start, "From").prop(connection, "start_face")
            _draw_anchor(form, connection.end, "To").prop(connection, "end_face")


class TRACKSIDE_PT_style_placements(RuleSection):
    bl_label = "Placements"

    def draw(self, context: Context) -> None:
        if (rule := _rule(context)) and (placement := draw_list(self.layout, rule, "placements")):
            form = form_in(self.layout)
            draw_props(form, placement, "source", "layer", "bearer_spacing")
            if not placement.bearer_spacing:
                draw_props(form, placement, "curve", "side", "reversed")
                _draw_anchor(form, placement.anchor, "At")


classes = (
    TRACKSIDE_UL_rules,
    TRACKSIDE_UL_connections,
    TRACKSIDE_UL_placements,
    TRACKSIDE_PT_style_junctions,
    TRACKSIDE_PT_style_connections,
    TRACKSIDE_PT_style_placements,
)
