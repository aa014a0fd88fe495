"""The panels and menus, and the modal side of the import operator."""

from types import SimpleNamespace

import bpy
import pytest

from support.cases import assert_season
from support.panels import Invoked, Layout, draw
from support.scene import DATA, EXPECTED, FORZA, drawn, hosts, import_conformance, import_track, select, snapshot
from support.styles import line
from tools.in_blender.session import addon


def test_the_import_is_in_the_file_menu_with_presets_and_undo():
    shown = []
    addon("ui.import_track")._menu_entry(SimpleNamespace(layout=Layout(shown)), bpy.context)
    assert shown == ["import_scene.trackside"]
    assert addon("ui.import_track")._menu_entry in bpy.types.TOPBAR_MT_file_import.draw._draw_funcs
    assert {"PRESET", "UNDO"} <= bpy.ops.import_scene.trackside.bl_options


def test_panels_appear_for_what_is_selected():
    panels = [getattr(bpy.types, f"TRACKSIDE_PT_{name}") for name in ("seasons", "materials", "run", "scatter")]
    assert draw(bpy.types.TRACKSIDE_PT_track) == ["import_scene.trackside", "trackside.overview", "trackside.verify"]
    assert not any(map(draw, panels))
    import_conformance()
    seasons, materials, run, scatter = panels
    assert draw(seasons) == ["trackside.set_season"] * 4 and draw(materials) and not draw(run) and not draw(scatter)

    select(next(obj for obj in bpy.context.view_layer.objects if addon("scene.scatters").model_of(obj)))
    assert "trackside.make_editable" in draw(scatter) and not draw(run)
    select(hosts("chain_banked")[0])
    assert {"trackside.edit_path", "trackside.promote_runs", "trackside_x_range"} <= set(draw(run)) and not draw(
        scatter
    )
    bpy.ops.trackside.edit_path()
    assert "trackside.hide_pieces" in draw(run)


def test_every_panel_and_dialog_draws_real_data(sample):
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"), load_ui=False)
    import_track(DATA / "anvil/DataPC_01.forge")
    import_track(sample[0], region=sample[1]["region"], only="Infrastructure", seasons={"SUMMER"}, texture_limit=0)
    line(20, "Road")["trackside_curve_kind"] = "ROAD"
    bpy.data.collections["Brio Map"].hide_viewport = False
    fence = bpy.data.objects["Fence"]
    bpy.ops.trackside.extrude(curve=fence.name, profile=line(1, "Profile").name)
    fence.trackside_style.layers[0].modules.overrides.add()
    for preset in bpy.ops.trackside.style_preset.get_rna_type().properties["preset"].enum_items:
        bpy.ops.trackside.style_preset(preset=preset.identifier, new_curve=True)
    classes = [cls for module in addon("ui").MODULES for cls in module.classes]
    panels = {cls for cls in classes if issubclass(cls, bpy.types.Panel)}
    parts = {cls.__name__ for cls in classes if issubclass(cls, bpy.types.Panel | bpy.types.UIList | bpy.types.Menu)}
    # These two need a newer file and an installed game, and are drawn in the tests of those.
    drew = {"TRACKSIDE_PT_newer", "TRACKSIDE_MT_tracks"}
    for obj in list(bpy.context.view_layer.objects):
        select(obj)
        for index in range(len(obj.trackside_style.layers)) if obj.type == "CURVE" else [None]:
            if index is not None:
                obj.trackside_style.active_layers = index
            drew |= {name for panel in panels if (shown := draw(panel)) for name in (panel.__name__, *shown)}
    assert parts - drew == set()
    for operator in (cls for cls in classes if issubclass(cls, bpy.types.Operator) and hasattr(cls, "draw")):
        assert Invoked(operator).dialog(), operator


def test_the_preferences_and_our_entries_in_blenders_menus_draw():
    import_conformance()
    select(hosts("chain_banked")[0])
    menus = ("TOPBAR_MT_file_import", "TOPBAR_MT_file_export", "VIEW3D_MT_object_context_menu", "VIEW3D_MT_curve_add")
    for menu in menus:
        shown = []
        for entry in getattr(bpy.types, menu).draw._draw_funcs:
            if entry.__module__.startswith(addon("ui").__name__):
                entry(SimpleNamespace(layout=Layout(shown)), bpy.context)
        assert any("trackside" in name for name in shown), menu
    shown, own = [], addon("preferences").get()
    type(own).draw(SimpleNamespace(layout=Layout(shown), bl_rna=own.bl_rna), bpy.context)
    assert shown == ["folder", "memory_limit"]


@pytest.fixture
def modal(monkeypatch):
    """The operator's own methods, as they run after `invoke`. Without a display Blender sends no events."""
    progress, shown = addon("ui.progress"), []
    monkeypatch.setattr(progress, "SLICE_SECONDS", -1)
    monkeypatch.setattr(progress, "status_bar", lambda text, done: shown.append(done))
    importing = addon("ui.import_track").IMPORT_SCENE_OT_trackside
    operator = Invoked(importing, filepath=str(FORZA), region=EXPECTED["region"])
    operator._steps, operator.fractions = operator.steps(bpy.context), shown
    operator._window = bpy.context.window
    operator._timer = bpy.context.window_manager.event_timer_add(1, window=bpy.context.window)
    return operator, lambda kind: operator.modal(bpy.context, SimpleNamespace(type=kind))


def test_escape_cancels_and_leaves_no_trace(modal):
    (operator, send), before = modal, snapshot()
    while not bpy.data.objects:
        assert send("TIMER") == {"RUNNING_MODAL"}
    assert (send("Z"), send("MIDDLEMOUSE")) == ({"RUNNING_MODAL"}, {"PASS_THROUGH"})
    assert send("ESC") == {"CANCELLED"} and snapshot() == before
    assert operator.reports == [({"WARNING"}, "Import Track: cancelled")] and operator._timer is None


def test_progress_rises_until_the_import_is_done(modal):
    operator, send = modal
    while (result := send("TIMER")) == {"RUNNING_MODAL"}:
        pass
    fractions = operator.fractions
    assert result == {"FINISHED"} and fractions == sorted(fractions) and 0.95 < fractions[-1] <= 1
    assert_season(drawn(), "Summer")


def test_the_dialog_shows_only_the_options_that_apply(tmp_path):
    def shown(path):
        return set(Invoked(addon("ui.import_track").IMPORT_SCENE_OT_trackside, filepath=str(path)).dialog())

    of_track, of_level = {"choose_by", "seasons", "grass", "x_range"}, {"content", "helpers", "scale_leaves"}
    assert shown(FORZA) & (of_track | of_level) == of_track
    assert shown(DATA / "anvil/DataPC_01.forge") & (of_track | of_level) == of_level
    assert shown(DATA / "models/quad.modelbin") & (of_track | of_level | {"decal_lift"}) == {"seasons", "decal_lift"}
    assert not shown(tmp_path) & (of_track | of_level | {"lod"})
