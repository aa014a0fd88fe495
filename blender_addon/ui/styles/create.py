"""Giving a curve something to build."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context, Event, Menu, Object, Operator

from trackside import TracksideError, spline

from ... import units
from ...styles import commands, curves, document, library, live, originals, posing, presets, relay, settings, standing
from ...styles.groups import SettingGroup, active, has_style, style_of
from . import base
from .base import StyleOperator, object_name

PRESETS = [(name.upper(), name.replace("_", " ").title().replace("T J", "T-J"), "") for name in spline.PRESETS]
SHAPES, FITS = (settings.choices("Modules", name) for name in ("shape", "fit"))
NEW_CURVE = spline.Spline([(0, 0, 0), (30, 6, 0)], left=[(-10, 0, 0), (20, 6, 0)], right=[(10, 0, 0), (40, 6, 0)])


def cuts_argument() -> object:
    return BoolProperty(name="Cuts", description="Take part in junctions with other curves", options={"SKIP_SAVE"})


def stand_argument() -> object:
    description = "Raise a model of the track to stand on the curve as it stands on the ground"
    return BoolProperty(name="Stand on Curve", description=description, default=True, options={"SKIP_SAVE"})


def _axis(name: str, description: str) -> object:
    items = settings.choices("Module", name.lower())
    return EnumProperty(name=name, description=description, items=items, options={"SKIP_SAVE"})


def _forward() -> object:
    return _axis("Forward", "The axis of the standing model that follows the curve")


def _up() -> object:
    return _axis("Up", "The axis of the model that points up")


def _up_of(operator: StyleOperator, picked: Object) -> str:
    """A script that gives `forward` alone means it in the model's own axes."""
    is_given = any(map(operator.properties.is_property_set, ("forward", "up")))
    return str(operator.up) if is_given else posing.up_of(picked)  # type: ignore[attr-defined]


def _show_choices(operator: StyleOperator, rows: list[SettingGroup]) -> None:
    """Put the axes that were chosen in the operator's panel, unless the rows differ."""
    if len({(row.forward, row.up) for row in rows}) == 1:
        operator.forward, operator.up = rows[0].forward, rows[0].up  # type: ignore[attr-defined]


@contextmanager
def all_or_nothing(context: Context, targets: list[Object]) -> Iterator[None]:
    """Take away the layers added inside the block if it fails."""
    counts = [len(style_of(curve).layers) if has_style(curve) else None for curve in targets]
    try:
        yield
    except TracksideError:
        for curve, count in zip(targets, counts, strict=True):
            if count is None:
                commands.remove_style(curve)
                continue
            while len(style_of(curve).layers) > count:
                style_of(curve).layers.remove(count)
            curve.update_tag(refresh={"OBJECT"})
        context.view_layer.update()
        raise


def _sources(context: Context, name: str, targets: list[Object], stand: bool = False) -> dict[Object, Object]:
    """For each module, the object that stands for it: the named one, or else the selected ones that are not the
    curves, nor children of each other."""
    chosen = [base.named(name)] if name else [obj for obj in base.selection(context) if obj not in targets]
    rises = {obj: standing.rise_of(obj) if stand else (0, 0, 0) for obj in chosen if obj.parent not in chosen}
    modules = {library.as_module(obj, rise=rise): obj for obj, rise in rises.items()}
    return dict(sorted(modules.items(), key=lambda pair: pair[0].name))


class TRACKSIDE_OT_lay(StyleOperator):
    """Repeat the selected object along the selected curve. Several objects become variants"""

    bl_idname = "trackside.lay"
    bl_label = "Lay Module"

    module: object_name("Module", "The object to repeat")
    shape: EnumProperty(name="Shape", description="What a piece does", items=SHAPES, options={"SKIP_SAVE"})
    fit: EnumProperty(name="Fit", description="How pieces fill the curve", items=FITS, options={"SKIP_SAVE"})
    spacing: FloatProperty(
        name="Spacing", description="Between points", unit="LENGTH", default=1, min=0.001, options={"SKIP_SAVE"}
    )
    forward: _forward()
    up: _up()
    stand: stand_argument()
    cuts: cuts_argument()

    def run(self, context: Context) -> None:
        is_given, targets = self.properties.is_property_set, self.curves(context)
        if not is_given("stand"):
            self.stand = not is_given("forward") and not is_given("shape")
        if not self.curve:
            targets = [curve for curve in targets if not originals.is_original(curve)] or targets
        modules = _sources(context, self.module, targets, self.stand)
        if not modules:
            raise TracksideError("Select the object to lay as well as the curve")
        base.leave_edit_mode(context)
        first, picked = next(iter(modules.items()))
        spacing = posing.spacing_of(live.module_of(first, context.evaluated_depsgraph_get()), _up_of(self, picked))
        if stands_apart := bool(spacing) and not is_given("shape"):
            self.shape, self.spacing = "POINT", self.spacing if is_given("spacing") else units.to_scene(spacing)
        units.fill_defaults(self.properties)
        with all_or_nothing(context, targets):
            for curve in targets:
                layer = document.add_layer(curve, first.name.removesuffix(" module"), "MODULES")
                layer.cuts, layer.modules.shape, layer.modules.fit = self.cuts, self.shape, self.fit
                layer.modules.spacing, layer.modules.share_posts = self.spacing, True
                for module, picked in modules.items():
                    self._add_row(layer.modules.sources.add(), module, picked, stands_apart)
            self.refresh(context, *targets, strict=True)
        _show_choices(self, list(layer.modules.sources))
        if not self.curve:
            base.select_only(context, targets[::-1])

    def _add_row(self, row: SettingGroup, module: Object, picked: Object, stands_apart: bool) -> None:
        is_given = self.properties.is_property_set
        row.source, row.up, row.stands = module, _up_of(self, picked), self.stand
        if is_given("forward") or (self.shape == "POINT" and not stands_apart):
            row.forward = self.forward
        else:
            row.forward = (posing.sideways_of if stands_apart else posing.forward_of)(module, row.up)
        row.is_posed = not is_given("forward") and not is_given("up")


class TRACKSIDE_OT_extrude(StyleOperator):
    """Sweep the selected profile along the active curve: a 2D curve, a flat mesh, or the back end of a mesh"""

    bl_idname = "trackside.extrude"
    bl_label = "Extrude Profile"

    profile: object_name("Profile", "The mesh or 2D curve to sweep")
    forward: _forward()
    up: _up()
    cuts: cuts_argument()

    def run(self, context: Context) -> None:
        targets = [curve for curve in self.curves(context) if self.curve or curve.name != self.profile]
        if not self.profile and len(targets) == len(base.selection(context)):
            # All are curves, so a flat one is the profile.
            targets = sorted(targets, key=lambda curve: getattr(curve.data, "dimensions", "") == "2D")[:1]
        profiles = _sources(context, self.profile, targets)
        if not profiles or not targets:
            raise TracksideError("Select the profile as well as the curve")
        base.leave_edit_mode(context)
        with all_or_nothing(context, targets):
            for curve in targets:
                for profile, picked in profiles.items():
                    layer = document.add_layer(curve, profile.name, "EXTRUSION")
                    layer.cuts, layer.extrusion.source, layer.extrusion.forward = self.cuts, profile, self.forward
                    layer.extrusion.up = "Z" if curves.is_curve(profile) else _up_of(self, picked)
            self.refresh(context, *targets, strict=True)
        _show_choices(self, [layer.extrusion for layer in style_of(curve).layers[-len(profiles) :]])
        if not self.curve:
            base.select_only(context, targets[::-1])


class TRACKSIDE_OT_style_preset(StyleOperator):
    """Give the selected curves a ready-made style, or add a new curve with it at the 3D cursor"""

    bl_idname = "trackside.style_preset"
    bl_label = "Preset"

    preset: EnumProperty(name="Preset", description="Which style", items=PRESETS)
    new_curve: BoolProperty(
        name="New Curve", description="Add a curve even if one is selected", options={"SKIP_SAVE", "HIDDEN"}
    )

    def run(self, context: Context) -> None:
        base.leave_edit_mode(context)
        targets = [] if self.new_curve else self.curves(context) if self.curve else base.selected_curves(context)
        if not targets:
            name = self.preset.replace("_", " ").title()
            targets = [
                curves.create(name, [NEW_CURVE], units.to_metres(context.scene.cursor.location), context.collection)
            ]
            base.select_only(context, targets)
        style, find = spline.preset(self.preset.lower()), cache(library.find_preset_block)
        for curve in targets:
            presets.apply(curve, style, find)
        self.refresh(context, *targets)


_offered: list[tuple[str, str, str]] = []
"""Blender keeps no reference to the strings of a list that a function makes."""


def _track_modules(operator: Operator, context: Context) -> list[tuple[str, str, str]]:
    found = library.track_modules((context or bpy.context).scene)
    items = [(obj.name, label, "") for label, obj in found.items()]
    if items != _offered:
        _offered[:] = items
    return _offered


class TRACKSIDE_OT_pick_module(StyleOperator):
    """Choose one of the imported track's barriers or models, with its look in every season"""

    bl_idname = "trackside.pick_module"
    bl_label = "Track Module"
    bl_property = "module"
    bl_options = {"UNDO"}

    module: EnumProperty(name="Module", description="An imported object that shows it", items=_track_modules)
    replace: BoolProperty(
        name="Replace", description="Change the active layer's module instead of adding a layer", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if not _track_modules(self, context):
            self.report({"WARNING"}, "Import a track first")
            return {"CANCELLED"}
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        shown = base.named(self.module)
        curve = self.shown(context) if self.replace else self.curves(context)[0]
        layer = active(style_of(curve), "layers") if self.replace else None
        with all_or_nothing(context, [curve]):
            if layer is None:
                relay.add_layer(curve, originals.read(shown, selected_only=False, hidden_too=True), own_course=False)
            else:
                row = active(layer.modules, "sources") or layer.modules.sources.add()
                row.source = shown
            self.refresh(context, curve, strict=layer is None)


def _add_menu(menu: Menu, context: Context) -> None:
    entry = menu.layout.operator_menu_enum(
        TRACKSIDE_OT_style_preset.bl_idname, "preset", text="Trackside", icon="MOD_ARRAY"
    )
    entry.new_curve = True


def register() -> None:
    bpy.types.VIEW3D_MT_curve_add.append(_add_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_curve_add.remove(_add_menu)


classes = (
    TRACKSIDE_OT_lay,
    TRACKSIDE_OT_extrude,
    TRACKSIDE_OT_style_preset,
    TRACKSIDE_OT_pick_module,
)
