"""Laying decals, and their section of the Spline Style panel."""

from typing import Any

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Event, Material, Operator, UILayout

from trackside import TracksideError, spline

from ... import units
from ...styles import decals, document, library
from ...styles.groups import SettingGroup, style_of
from . import base
from .base import StyleOperator
from .create import all_or_nothing, cuts_argument
from .panels import Section, draw_list, draw_props, form_in, shown_layer


def _materials(operator: Operator, context: Context, text: str) -> list[tuple[str, str]]:
    groups = {"Track": decals.track_materials(), "Preset": list(spline.preset_pictures())}
    listed = {name: group for group, names in groups.items() for name in names}
    return [*listed.items(), *((each.name, "") for each in library.blocks_of("Material") if each.name not in listed)]


def _images(operator: Operator, context: Context, text: str) -> list[str]:
    return [image.name for image in bpy.data.images if image.type in {"IMAGE", "UV_TEST"}]


class TRACKSIDE_OT_decals(StyleOperator):
    """Lay decals along the selected curves, draped on the ground"""

    bl_idname = "trackside.decals"
    bl_label = "Lay Decals"

    material: StringProperty(
        name="Material",
        description="What they show: a decal material of the track, a preset or any other. A white line if empty",
        search=_materials,
        search_options={"SUGGESTION"},
        options={"SKIP_SAVE"},
    )
    image: StringProperty(
        name="Image", description="An image to make the material from instead", search=_images, options={"SKIP_SAVE"}
    )
    length: FloatProperty(
        name="Length",
        description="Of each decal",
        unit="LENGTH",
        default=4,
        min=0.01,
        soft_max=1000,
        options={"SKIP_SAVE"},
    )
    spacing: FloatProperty(
        name="Spacing", description="Space between decals", unit="LENGTH", min=0, soft_max=100, options={"SKIP_SAVE"}
    )
    cuts: cuts_argument()

    def invoke(self, context: Context, event: Event) -> Any:
        units.fill_defaults(self.properties)
        return context.window_manager.invoke_props_dialog(self)

    def _material(self) -> Material:
        if self.image:
            if self.image not in bpy.data.images:
                raise TracksideError(f'There is no image named "{self.image}"')
            return decals.image_material(bpy.data.images[self.image])
        material = library.find_block("Material", self.material or decals.PLAIN)
        if not isinstance(material, Material):
            raise TracksideError(f'There is no material named "{self.material}"')
        return material

    def run(self, context: Context) -> None:
        units.fill_defaults(self.properties)
        targets = self.curves(context)
        base.leave_edit_mode(context)
        with all_or_nothing(context, targets):
            material = self._material()
            for curve in targets:
                layer = document.add_layer(curve, material.name, "DECALS")
                layer.cuts, layer.decals.length, layer.decals.spacing = self.cuts, self.length, self.spacing
                layer.decals.components.add().material = material
            self.refresh(context, *targets, strict=True)


class TRACKSIDE_OT_restart_decals(StyleOperator):
    """Start the decals afresh at the curve's own start, instead of carrying on the pattern that it was split from"""

    bl_idname = "trackside.restart_decals"
    bl_label = "Restart Pattern"

    def run(self, context: Context) -> None:
        curve = self.shown(context)
        for layer in style_of(curve).layers:
            layer.decals.phases = "[]"
        self.refresh(context, curve)


class TRACKSIDE_UL_components(bpy.types.UIList):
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
        label = item.material.name if item.material else "None"
        layout.label(text=f"{label}, frame {item.frame}" if item.rows * item.columns > 1 else label, icon="MATERIAL")


class TRACKSIDE_PT_style_components(Section):
    bl_label = "Components and Atlas"
    shapes = {"DECALS"}

    def draw(self, context: Context) -> None:
        own = shown_layer(context).decals
        component = draw_list(self.layout, own, "components", ordered=True)
        form = form_in(self.layout)
        if component:
            draw_props(form, component, "material", "weight")
            draw_props(form.column(align=True), component, "rows", "columns", "frame")
            draw_props(form, component, "scale", "width", "pre_rotation")
            form.separator()
        draw_props(form, own, "order", "seed", "jitter")
        if own.phases != "[]":
            form.operator("trackside.restart_decals")


classes = (TRACKSIDE_OT_decals, TRACKSIDE_OT_restart_decals, TRACKSIDE_UL_components, TRACKSIDE_PT_style_components)
