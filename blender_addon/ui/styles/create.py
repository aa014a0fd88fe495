"""Giving a curve something to build."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Event, Menu, Object, Operator

from trackside import TracksideError, spline

from ...styles import commands, curves, document, library, live, originals, presets, relay, replaced, settings
from ...styles.groups import SettingGroup, active, has_style, style_of, styled_curve
from . import base
from .base import StyleOperator, object_name

PRESETS = [(name.upper(), name.replace("_", " ").title().replace("T J", "T-J"), "") for name in spline.PRESETS]
SHAPES, FITS = (settings.choices("Modules", name) for name in ("shape", "fit"))
NEW_CURVE = spline.Spline([(0, 0, 0), (30, 6, 0)], left=[(-10, 0, 0), (20, 6, 0)], right=[(10, 0, 0), (40, 6, 0)])


def cuts_argument() -> object:
    return BoolProperty(name="Cuts", description="Take part in junctions with other curves", options={"SKIP_SAVE"})


def _forward() -> object:
    description = "The axis of the model that follows the curve"
    return EnumProperty(
        name="Forward", description=description, items=settings.choices("Module", "forward"), options={"SKIP_SAVE"}
    )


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


def _sources(context: Context, name: str, targets: list[Object]) -> list[Object]:
    """The named object, or else the selected ones that are not the curves, nor children of each other."""
    chosen = [base.named(name)] if name else [obj for obj in base.selection(context) if obj not in targets]
    modules = [library.as_module(obj) for obj in chosen if obj.parent not in chosen]
    return sorted(set(modules), key=lambda module: module.name)


def _add_modules(curve: Object, modules: list[Object]) -> SettingGroup:
    layer = document.add_layer(curve, modules[0].name.removesuffix(" module"), "MODULES")
    for module in modules:
        layer.modules.sources.add().source = module
    return layer


class TRACKSIDE_OT_lay(StyleOperator):
    """Repeat the selected object along the selected curve. Several objects become variants"""

    bl_idname = "trackside.lay"
    bl_label = "Lay Module"

    module: object_name("Module", "The object to repeat")
    shape: EnumProperty(name="Shape", description="What a piece does", items=SHAPES, options={"SKIP_SAVE"})
    fit: EnumProperty(name="Fit", description="How pieces fill the curve", items=FITS, options={"SKIP_SAVE"})
    forward: _forward()
    cuts: cuts_argument()

    def run(self, context: Context) -> None:
        targets = self.curves(context)
        if not self.curve:
            targets = [curve for curve in targets if not originals.is_original(curve)] or targets
        modules = _sources(context, self.module, targets)
        if not modules:
            raise TracksideError("Select the object to lay as well as the curve")
        base.leave_edit_mode(context)
        first, spacing = live.module_of(modules[0], context.evaluated_depsgraph_get()), 0.0
        if first.needs_instancing and first.source.bounds and not self.properties.is_property_set("shape"):
            # A tree or a lamp would lose its leaves or its light if it were bent.
            low, high = first.source.bounds
            self.shape, spacing = "POINT", max(round(1.5 * (high[0] - low[0])), 4)
        with all_or_nothing(context, targets):
            for curve in targets:
                layer = _add_modules(curve, modules)
                layer.cuts, layer.modules.shape, layer.modules.fit = self.cuts, self.shape, self.fit
                if spacing:
                    layer.modules.spacing = spacing
                for row in layer.modules.sources:
                    row.forward = self.forward
            self.refresh(context, *targets, strict=True)
        if not self.curve:
            base.select_only(context, targets[::-1])


class TRACKSIDE_OT_extrude(StyleOperator):
    """Sweep the selected profile along the active curve: a 2D curve, a flat mesh, or the back end of a mesh"""

    bl_idname = "trackside.extrude"
    bl_label = "Extrude Profile"

    profile: object_name("Profile", "The mesh or 2D curve to sweep")
    forward: _forward()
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
                for profile in profiles:
                    layer = document.add_layer(curve, profile.name, "EXTRUSION")
                    layer.cuts, layer.extrusion.source, layer.extrusion.forward = self.cuts, profile, self.forward
            self.refresh(context, *targets, strict=True)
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
            targets = [curves.create(name, [NEW_CURVE], context.scene.cursor.location, context.collection)]
            base.select_only(context, targets)
        style, find = spline.preset(self.preset.lower()), cache(library.find_preset_block)
        for curve in targets:
            presets.apply(curve, style, find)
        self.refresh(context, *targets)


class TRACKSIDE_OT_relay(StyleOperator):
    """Lay the selected barrier, or its selected pieces, along the selected curve, or along a clean copy of its own"""

    bl_idname = "trackside.relay"
    bl_label = "Re-lay"

    source: object_name("Barrier", "An imported run or scatter")
    selected_only: BoolProperty(
        name="Selected Pieces Only",
        description="Take only the pieces selected in Edit Mode, as it always does while in that mode",
        options={"SKIP_SAVE"},
    )

    def _originals(self, context: Context) -> list[originals.Original]:
        edited = [obj for obj in context.objects_in_mode or () if originals.is_original(obj)]
        chosen = [base.named(self.source)] if self.source else edited or base.selection(context)
        chosen = list(filter(originals.is_original, chosen))
        if not chosen:
            raise TracksideError(
                f'"{self.source}" is not an imported run or scatter'
                if self.source
                else "Select an imported barrier first"
            )
        self.selected_only = self.selected_only or bool(edited)
        base.leave_edit_mode(context)
        return [originals.read(obj, self.selected_only) for obj in originals.distinct(chosen)]

    def _without_points(self, barriers: list[originals.Original], as_caps: bool) -> list[originals.Original]:
        """Loose models that are selected with a run are its terminals, or else no part of it."""
        runs = [original for original in barriers if original.shape != "POINT"]
        for loose in (original for original in barriers if runs and original.shape == "POINT"):
            if not sum(originals.take_caps(run, loose.shown) for run in runs if as_caps):
                self.report({"WARNING"}, f'"{loose.name}" was left as it is; to lay it as points, re-lay it alone')
        # Of the runs that share a layer, the last one makes it.
        return sorted(runs, key=lambda run: len(run.caps)) or barriers

    def run(self, context: Context) -> None:
        drawn = [curve for curve in base.selected_curves(context) if not originals.is_original(curve)]
        given = [base.named_curve(self.curve)] if self.curve else [] if self.source else drawn
        # A run's own curve ends at its terminals, which can stay.
        barriers = self._without_points(self._originals(context), as_caps=bool(given))
        for original in barriers:
            if not given and not original.splines:
                raise TracksideError(f'The pieces of "{original.name}" do not stand end to end; select a curve as well')

        home = context.scene.collection
        made = [] if given else [curves.create(f"{o.name} curve", o.splines, o.location, home) for o in barriers]
        pairs = [(curve, o) for curve in given for o in barriers] if given else list(zip(made, barriers, strict=True))
        try:
            with all_or_nothing(context, given or made):
                # Runs of one module make one layer of a curve that they share.
                layers = {
                    (curve, library.as_module(original.shown, scaled=False)): original for curve, original in pairs
                }
                for (curve, _), original in layers.items():
                    relay.add_layer(curve, original, own_course=not given)
                self.refresh(context, *(given or made), strict=True)
        except TracksideError:
            bpy.data.batch_remove([block for curve in made for block in (curve, curve.data)])
            raise
        base.select_only(context, given or made)
        for curve, original in pairs[: len(barriers)]:
            relay.hide(curve, original)


class TRACKSIDE_OT_restore_original(StyleOperator):
    """Show again the imported pieces that Re-lay hid for this curve, or else for curves that are gone"""

    bl_idname = "trackside.restore_original"
    bl_label = "Restore Original"

    def run(self, context: Context) -> None:
        base.leave_edit_mode(context)
        chosen = self.curve or any(map(styled_curve, [context.active_object, *context.selected_objects]))
        token = style_of(self.shown(context)).replaces if chosen else ""
        if token and not replaced.restore(token):
            self.report({"WARNING"}, "The original is no longer in this file")
        elif not token and (self.curve or not sum(map(replaced.restore, replaced.abandoned()))):
            self.report({"WARNING"}, "There is nothing to restore")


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
                row.source = library.as_module(shown)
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
    TRACKSIDE_OT_relay,
    TRACKSIDE_OT_restore_original,
    TRACKSIDE_OT_pick_module,
)
