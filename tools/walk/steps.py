"""The hour, step by step. Each checks what a newcomer would expect to have happened."""

import shutil
import time
from pathlib import Path

from ..environment import BuildError
from .desktop import Box, Desktop

MENUS: Box = (0, 0, 800, 700)
SIDEBAR: Box = (1020, 70, 1315, 900)
STATUS_BAR: Box = (0, 970, 1600, 1000)
VIEWPORT = (600, 450)
IS_RUN = "bpy.ops.trackside.edit_path.poll()"


def _opened_window(d: Desktop, count: int = 2) -> Box:
    d.expect(f"len(windows) == {count}")
    time.sleep(1)
    return d.window()


def _go_to(d: Desktop, browser: Box, folder: Path) -> None:
    below_the_files = (browser[0] + 500, browser[3] - 100)
    d.point(*below_the_files)
    d.press("ctrl+l")
    d.enter(folder)
    d.click_at(*below_the_files)


def _confirm(d: Desktop, browser: Box, file: Path | None = None) -> None:
    if file:
        _go_to(d, browser, file.parent)
        d.click_at((browser[0] + browser[2]) / 2, browser[3] - 20)
        d.press("ctrl+a")
        d.enter(file.name)
    d.click_at(browser[2] - 70, browser[3] - 20)


def _import_dialog(d: Desktop) -> tuple[Box, Box]:
    """The file browser, and its side with the options."""
    d.click("File", (0, 0, 500, 40))
    d.click("Import", MENUS)
    d.click("Game Track", MENUS)
    browser = _opened_window(d)
    return browser, (browser[2] - 330, *browser[1:])


def _choose_by(d: Desktop, options: Box, way: str) -> tuple[int, int]:
    menu = d.click("Choose By", options, right=110)
    d.click(way, options)
    return menu


def install(d: Desktop, home: Path) -> None:
    """Install the zip, and set a memory limit of 1 GB"""
    d.click("Edit", (0, 0, 500, 40))
    d.click("Preferences", MENUS)
    preferences = _opened_window(d)
    d.click("Add-ons", preferences)
    d.click_at(preferences[2] - 18, preferences[1] + 20)
    d.click("Install from Disk", preferences)
    _confirm(d, _opened_window(d, 3), home / "trackside.zip")
    d.expect("hasattr(bpy.types, 'TRACKSIDE_PT_track')")
    d.click("Trackside", preferences, right=-62)
    d.do("click", "--repeat", 10, 5)
    d.click("Memory Limit", preferences, right=250)
    d.enter(1)
    d.picture("preferences", preferences)
    d.press("alt+F4")


def choose_and_cancel(d: Desktop, home: Path) -> None:
    """Find the game, look at a landmark and a race, and cancel"""
    browser, options = _import_dialog(d)
    d.find("Steam", options)
    x, y = _choose_by(d, options, "Landmark")
    d.click_at(x, y + 27)
    d.enter("shr")
    d.find("Placements", options)
    d.picture("import_dialog", (browser[2] - 250, browser[1] + 45, browser[2], browser[3] - 70))
    _choose_by(d, options, "Race")
    d.click_at(x, y + 27)
    d.click("Route 101", options)
    d.click("Categories", options)
    d.picture("race", browser)
    d.click_at(browser[2] - 210, browser[3] - 20)
    d.expect("len(windows) == 1 and len(data.collections) == 1")


def too_large(d: Desktop, home: Path) -> None:
    """Ask for the city, be warned, import anyway, and press Escape"""
    browser, options = _import_dialog(d)
    _choose_by(d, options, "Box")
    _go_to(d, browser, home / "city")
    d.find("available", options)
    _confirm(d, browser)
    d.find("Import Anyway")
    d.picture("too_large")
    d.click("Import Anyway")
    d.expect("len(data.materials) > 3000", 120)
    pressed = time.monotonic()
    d.do("key", "Escape")
    d.expect("len(data.materials) < 5 and len(data.meshes) == 1")
    print(f"  Escape removed the half-built city in {time.monotonic() - pressed:.2f} s", flush=True)


def import_by_map(d: Desktop, home: Path) -> None:
    """Choose a region on the map, and import it"""
    browser, options = _import_dialog(d)
    d.click("Steam", options)
    _choose_by(d, options, "Overview Map")
    _confirm(d, browser)
    d.find("Import Region", SIDEBAR)
    d.point(*VIEWPORT)
    for keys, amount in (("s", 0.4), ("gx", 110), ("gy", 40)):
        d.press(*keys)
        d.enter(amount)
    d.picture("overview_map")
    d.click("Import Region", SIDEBAR)
    d.find("Operator Presets", (700, 100, 1320, 1000))
    d.press("Return")
    d.expect("len(windows[0].scene.view_layers) == 5", 120)


def switch_season(d: Desktop, home: Path) -> None:
    """Switch to winter, and to autumn"""
    for season in ("Winter", "Autumn"):
        d.find("Materials", SIDEBAR)
        time.sleep(2)
        d.click(season, (*SIDEBAR[:3], 300))
        d.expect(f"layer.name == '{season}'")
        d.picture(season.lower())


def edit_run(d: Desktop, home: Path) -> None:
    """Pick a barrier, and lift a point of its path"""
    d.point(*VIEWPORT)
    d.do("click", "--repeat", 4, 4)
    fence = "next(o for o in layer.depsgraph.objects if o.name.startswith('bar_rockfall') and o.type == 'MESH')"
    spots = d.ask(f"[on_screen(o.matrix_world @ v.co) for o in [{fence}] for v in list(o.data.vertices)[::37]]")
    for x, y in (spot for spot in spots if 100 < spot[0] < 950 and 150 < spot[1] < 850):
        d.click_at(x, y)
        if d.ask(IS_RUN):
            break
    d.click("Edit Path", SIDEBAR)
    points = "[layer.objects.active.matrix_world @ p.position for p in layer.objects.active.data.points]"
    before = d.ask(f"sum(p.z for p in {points})")
    d.click_at(*d.ask(f"min(map(on_screen, {points}), key=lambda p: abs(p[0] - {x}) + abs(p[1] - {y}))"))
    d.press("g", "z")
    d.enter(3)
    d.expect(f"abs(sum(p.z for p in {points}) - {before} - 3) < 0.01")
    d.click("View", (0, 28, 500, 55))
    d.click("Frame Selected", MENUS)
    d.point(*VIEWPORT)
    while d.ask("view().data.view_distance") < 45:
        d.do("click", "--repeat", 2, 5)
    d.picture("edit_run")
    d.click("Done", SIDEBAR)
    d.find("Edit Path", SIDEBAR)
    time.sleep(2)


def relay(d: Desktop, home: Path) -> None:
    """Re-lay it as a style"""
    d.click("Re-lay", SIDEBAR)
    d.expect("layer.objects.active.trackside_style.layers[:] and len(layer.objects.active.children) > 0")
    d.picture("relay")


def _in_view(d: Desktop, points: str) -> list[tuple[float, float]]:
    """Those of some points of the scene that can be clicked."""
    spots = d.ask(f"[on_screen(point) for point in {points}]")
    return [spot for spot in spots if spot and 100 < spot[0] < 950 and 150 < spot[1] < 750]


def trace_and_drag(d: Desktop, home: Path) -> None:
    """Lay that style along the road with two clicks, and drag a point of the new curve"""
    d.point(*VIEWPORT)
    d.do("click", "--repeat", 4, 5)
    time.sleep(3)
    roads = "(o for o in data.objects if 'trackside_road_type' in o)"
    road = f"max({roads}, key=lambda o: len(o.data.splines[0].bezier_points))"
    first, *_, last = _in_view(d, f"[p.co for p in {road}.data.splines[0].bezier_points]")[:4]
    before = d.ask("layer.objects.active.name")
    d.click("Left", SIDEBAR)
    d.click_at(*first)
    d.point(*last)
    d.picture("trace_road")
    d.click_at(*last)
    d.expect(f"layer.objects.active.name != {before!r} and len(layer.objects.active.children) > 0")
    d.press("Tab")
    points = "[o.matrix_world @ p.co for o in [layer.objects.active] for p in o.data.splines[0].bezier_points]"
    built = "sum(v.co.length for child in layer.objects.active.children for v in child.data.vertices)"
    (x, y), before = _in_view(d, points)[0], d.ask(built)
    d.click_at(x, y)
    d.press("g")
    d.point(x + 60, y - 40)
    d.expect(f"windows[0].modal_operators[:] and {built} != {before}")
    d.click_at(x + 60, y - 40)
    d.picture("drag")
    d.press("ctrl+z")
    d.expect(f"abs({built} / {before} - 1) < 1e-6")
    d.press("Tab")


def select_barrier(d: Desktop, home: Path) -> None:
    """Select another barrier from end to end with one click"""
    d.point(*VIEWPORT)
    d.press("alt+a")
    rails = "(o for o in layer.depsgraph.objects if o.name.startswith('bar_') and 'trackside_look' in o.original)"
    for spot in _in_view(d, f"[o.matrix_world @ v.co for o in {rails} for v in o.data.vertices[:][::997]]")[:10]:
        d.click("Select Barrier", SIDEBAR)
        d.click_at(*spot)
        name, mode = d.ask("layer.objects.active.name, layer.objects.active.mode")
        if name.startswith("bar_") and mode == "EDIT":
            d.picture("select_barrier")
            return d.press("Tab")
        d.press("Tab" if mode == "EDIT" else "Escape", "alt+a")
    raise BuildError("Select Barrier found none")


def decals_and_undo(d: Desktop, home: Path) -> None:
    """Paint a dashed line at the 3D cursor, undo it and redo it"""
    d.point(*VIEWPORT)
    d.press("alt+a")
    d.do("keydown", "shift", "click", 3, "keyup", "shift")
    d.click("Preset", SIDEBAR)
    d.click("Dashed Line", SIDEBAR)
    is_painted = "'Dashed Line' in data.objects and len(data.objects['Dashed Line'].children[0].data.polygons) > 0"
    d.expect(is_painted)
    d.picture("decals")
    d.point(*VIEWPORT)
    d.press("ctrl+z")
    d.expect("'Dashed Line' not in data.objects")
    d.press("ctrl+shift+z")
    d.expect(is_painted)


def render_stills(d: Desktop, home: Path) -> None:
    """Save, add a camera and a light, and render the four seasons"""
    d.press("ctrl+s")
    _confirm(d, _opened_window(d), home / "pass.blend")
    d.expect("data.is_saved")
    d.click("Spline Style", SIDEBAR)
    time.sleep(2)
    d.click("From View", SIDEBAR)
    d.click("Cameras", SIDEBAR)
    time.sleep(2)
    d.click("Afternoon", SIDEBAR)
    d.picture("stills")
    d.click("Render Stills", SIDEBAR)
    sheet = d.until(lambda: next(home.glob("stills/*sheet*"), None), "a contact sheet", 900)
    shutil.copy(sheet, d.pictures)
    if len(list(home.glob("stills/view_*.png"))) != 4:
        raise BuildError("there should be four stills")


def export(d: Desktop, home: Path) -> None:
    """Export the scene as glTF"""
    d.expect("not windows[0].modal_operators")
    d.click("File", (0, 0, 500, 40))
    d.click("Export", MENUS)
    d.click("Track Scene", MENUS)
    browser = _opened_window(d)
    d.picture("export", browser)
    _confirm(d, browser)
    d.until((home / "pass.glb").exists, "the exported file", 600)
    d.find("Wrote", STATUS_BAR)


def verify(d: Desktop, home: Path) -> None:
    """Verify the install"""
    d.expect("not windows[0].modal_operators")
    d.click("Verify", SIDEBAR)
    _confirm(d, _opened_window(d))
    d.expect("'No faults' in getattr(data.texts.get('Trackside Verification'), 'as_string', str)()")
    d.picture("verify")


ALL = (
    install,
    choose_and_cancel,
    too_large,
    import_by_map,
    switch_season,
    edit_run,
    relay,
    trace_and_drag,
    select_barrier,
    decals_and_undo,
    render_stills,
    export,
    verify,
)
