"""The manual: its tutorial works, its reference is current, and its links lead somewhere."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image

from support import kart
from support.exports import assert_valid
from support.kart import Buffer, library, picture, spm, track_files
from support.styles import built
from tools import kart as installed
from tools.in_blender import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
LOGS = "stklib_logBarrier_a_main"


def stand_in(folder):
    """A round lap of 40 m radius with a row of logs, for machines without the game."""
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    lap = [[(radius * np.cos(angle), 0, radius * np.sin(angle)) for radius in (37, 43)] for angle in angles]
    log = Buffer("wood.png", positions=((-2, 0, 0), (2, 0, 0), (2, 1, 0), (-2, 1, 0)), normals=((0, 0, -1),) * 4)
    shared = library(
        "logs", f'<object model="{LOGS}.spm"/>', **{f"{LOGS}_spm": spm(log)}, wood_png=picture((90, 50, 10))
    )
    scene = "".join(f'<library name="logs" xyz="{x} 0 -46"/>' for x in (0, 4, 8))
    return kart.game(folder, track_files(scene, quads_xml=f"<quads>{kart.quads(lap)}</quads>"), shared)


@pytest.mark.parametrize("source", ["stand-in", "game"])
def test_the_tutorial(tmp_path, source):
    if source == "game":
        track = (installed.found() or pytest.skip("SuperTuxKart is not installed")) / "cornfield_crossing"
    else:
        track = stand_in(tmp_path / "game")
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    script, count = re.subn(r"^(track|out) = .*$", "", script, flags=re.MULTILINE)
    scene, out = bpy.context.scene, tmp_path / "out"
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    exec(script, {"track": str(track), "out": str(out)})

    (curve,) = (obj for obj in scene.objects if obj.type == "CURVE" and obj.trackside_style.layers)
    lap = bpy.data.objects["Driveline"].data.splines[0].points
    laid = built(curve).points.reshape(-1, 3) - bpy.data.objects["Driveline"]["trackside_origin"]
    for point in (lap[2], lap[14]):
        assert np.linalg.norm(laid[:, :2] - point.co.xy, axis=1).min() == pytest.approx(point.radius + 1, abs=1)
    assert count == 2 and any(obj.hide_render for obj in scene.objects if obj.name.startswith(LOGS))
    assert np.array(Image.open(min(out.glob("*_game.png")))).std() > 0
    assert_valid(out / "cornfield.glb")


def test_the_list_of_operators_is_current():
    path, page = ROOT / "docs/reference/operators.md", reference.page()
    if path.read_text(encoding="utf-8") != page:
        path.write_text(page, encoding="utf-8", newline="\n")
        pytest.fail(f"{path.name} was out of date and has been rewritten; commit it")


def anchors(page):
    titles = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.no_blender
def test_every_link_and_picture_is_there():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {name}#{anchor}")
    assert not broken
