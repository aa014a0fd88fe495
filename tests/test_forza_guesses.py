"""What `verify` says of each guess about Forza, on installs made to agree with it or not."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from support import command
from support.files import put
from support.forza import (
    AUTUMN,
    SPRING,
    WINTER,
    Curve,
    Material,
    Model,
    Record,
    Texture,
    TextureName,
    Track,
    quad,
    wall,
)
from support.scene import DATA

pytestmark = pytest.mark.no_blender

YES, NO, UNKNOWN = "borne_out", "contradicted", "cannot_tell"
LINE = [(0, 0, 0), (100, 0, 100)]
TAGS = {SPRING: "spring", WINTER: "winter"}
ENVIRONMENT = """DualUv DualUV_BaseColorAlpha_A_UVTiling Modulate ModulateTexture ModulateUVTiling WorldSpaceUV_Modulate
    WorldSpaceUVTiling_Modulate GIEmissiveScale EmissiveAltUV LightEmisVariationOnOff EmissiveVariationMin
    EmissiveVariationMax"""


def verified(media):
    return json.loads(command.start("verify", media, "--json").communicate()[0])


def found(report, words):
    """The verdict on the one guess whose question has these words, and the numbers on each line of its figures."""
    (guess,) = (guess for guess in report["guesses"] if words in guess["question"])
    return guess["verdict"], *([int(n) for n in re.findall(r"(?<!\w)\d+\b", line)] for line in guess["figures"])


def model(*materials, **options):
    return Model([quad(material, (x, 0, 0)) for x, material in enumerate(materials or [None])], **options)


def straight(x, length, z=0):
    return Record.along(Curve.bezier(*((along, 0, z) for along in np.linspace(x, x + length, 4))))


def gather(track, agrees):
    """One case of each guess that files can settle. All bear theirs out, or all contradict it."""
    steel = Material("environment", SplineDeform=True)
    rail = track.template("rail", Model([wall(steel)]), box=np.array([(0, 0, 0), (5, 1, 1)]))
    length = 4 if agrees else 5
    track.place(rail, [straight(0, length), straight(length, length), Record((8 if agrees else 30, 0, 0))])

    track.instance("painted", model(Material("environment", SwatchTint=True)), tint=(0.3 if agrees else 7, 1, 1, 1))
    track.template("shed", *[model()] * agrees, zipped=True)

    track.library.unlisted.add("new_family")
    track.instance("novel", model(Material("new_family", Size=1.0)))
    if agrees:
        track.library.declared["new_family"] = {1: "Size"}
        track.zipped("_library/ShadersPG/objects.zip", "new_family.shaderbin", track.library.shader("new_family"))

    shared = TextureName("_library\\texturespg\\shared_abc1234") if agrees else track.texture(name="shared")
    track.zipped("_library/TexturesPG/a.zip", "shared_abc1234.swatchbin", Texture.of((1, 1, 1)))
    leaves = {season: track.texture(Texture.of((1, 1, 1)), name=f"leaf_x{tag}x") for season, tag in TAGS.items()}
    swapped = dict(zip(TAGS, [*leaves.values()][::-1], strict=True))
    seasons = {season: {"DiffuseTexture": leaf} for season, leaf in (leaves if agrees else swapped).items()}
    track.instance("tree", model(Material("uber_foliage", NormalTexture=shared, seasons=seasons)))

    track.instance("cable", model(Material("pylon_cables", **{"color" if agrees else "Colour": (1, 1, 1, 1)})))
    tilings = dict.fromkeys(["DualUV_NormalHeight_A_UVTiling", "DualUV_RoughMetAoPoros_A_UVTiling"], (1, 1))
    track.instance("wall", model(Material("environment_skinned", DualUv=True, **tilings if agrees else {})))
    # The published layout of the cell at (-1536, 2560).
    layout = {"BlendMapScale": (1 / 512.5, -1 / 512.5), "BlendMapOffset": (2.99756, 5.99463 if agrees else 5)}
    track.terrain(Model([quad(Material("terr_mega", **layout), (-1500, 0, 2600))]))
    track.defaults("environment", **dict.fromkeys(ENVIRONMENT.split(), 0), MeshHidingOnOff=0)
    return track


SETTLED = {
    "range that a bend maps": ([2, 2, 2, 148401, 172719], [0, 2, 2, 148401, 172719]),
    "sentinel": ([1, 1], [0, 1]),
    "variation of a hand-placed": ([1, 1, 1], [1, 1, 1]),
    "GeoChunk0 lacks": ([1, 1, 0], [1, 0, 1]),
    "no bin.zip lists": ([1, 1], [0, 1]),
    "game path of a texture": ([0], [0]),
    "parent material a season": ([2, 2], [0, 2]),
    "known only from notes": ([14, 14], [13, 14]),
    "second UV set": ([1, 1], [0, 1]),
    "rural road": ([0, 0], [0, 0]),
}


@pytest.mark.parametrize("agrees", [True, False])
def test_files_bear_a_guess_out_or_contradict_it_and_neither_is_a_fault(tmp_path, agrees):
    report = command.result("verify", gather(Track(), agrees).write(tmp_path))
    for words, figures in SETTLED.items():
        assert found(report, words)[:2] == (YES if agrees else NO, figures[not agrees]), words
    assert found(report, "game path of a texture")[2::3] == (([1], [0]) if agrees else ([0], [1]))
    assert found(report, "rural road")[2] == [int(agrees), 1]
    assert ("pylon_cables lacks Color" in str(report)) != agrees


def test_an_install_without_a_case_settles_nothing_and_every_guess_of_the_manual_is_there(tmp_path):
    track = Track()
    track.instance("box", model())
    guesses = command.result("verify", track.write(tmp_path))["guesses"]
    manual = (Path(__file__).parent.parent / "docs/reference/formats.md").read_text(encoding="utf-8").replace("`", "")
    table = re.search(r"^#+ Forza's guesses$.*?^\|-.*?\n(.*?)\n\n", manual, re.M | re.S)[1]
    assert [guess["question"] for guess in guesses] == [row.split("|")[1].strip() for row in table.splitlines()]
    assert {guess["verdict"] for guess in guesses} == {UNKNOWN}


def test_the_sample_contradicts_no_guess(sample):
    assert NO not in [guess["verdict"] for guess in command.result("verify", sample[0])["guesses"]]


def test_what_files_cannot_settle_still_has_its_figures(tmp_path):
    track = Track()
    post = track.template("post", Model([quad([None, None])], variants=[[0], [1]]))
    track.place(post, [Record(variant=variant) for variant in (0, 1, 1, 2)], route="0")
    track.place(post, [Record()], route="8003", tag="TAXIJOB")
    track.instance("pillar", model(), tag="[BRIDGE_PILLARS]", variant=1)
    track.template("twin", model())
    track.template("twin", model(), seasons=[AUTUMN])
    hidden, shown = Material("environment", MeshHidingOnOff=True), Material("environment")
    track.instance("hut", model(hidden, shown, shown, Material("environment_plot", WorldSpaceUV_A=True)))
    layers = {"UberRoadAUVSet": -1, "UberRoadBUVSet": -1, "UberRoadCUVSet": -1, "UberRoadBUVTiling": (2, 1)}
    track.instance("street", model(Material("uber_road", Blend2=True, **layers), Material("uber_megaroad")))
    lost = [("tracks\\brio\\lost.model", (5, 0, 5))]
    for number, changes in enumerate([{}, {"adds": lost}, {"adds": lost, "hides": [(9, 0, 9)]}], 1):
        track.race(number, LINE, **changes)
    report = verified(track.write(tmp_path))
    assert found(report, "routes and tags") == (UNKNOWN, [4, 0, 1], [1, 1])
    assert found(report, "variant that the model lacks") == (UNKNOWN, [2, 4])
    assert found(report, "two templates") == (UNKNOWN, [1, 1])
    assert found(report, "MeshHidingOnOff") == (UNKNOWN, [1, 3])
    assert found(report, "pavement") == (UNKNOWN, [1])
    assert found(report, "world-mapped road") == (UNKNOWN, [1, 2, 1])
    assert found(report, "rural road") == (UNKNOWN, [1, 1], [0, 0])
    assert found(report, "ground that a race hides") == (UNKNOWN, [2, 3], [1])


def test_a_choice_that_changes_nothing_is_borne_out_and_hiding_most_meshes_is_not(tmp_path):
    track = Track()
    track.template("twin", model())
    track.template("twin", folder="unshipped")
    track.instance("hut", model(Material("environment", MeshHidingOnOff=True)))
    track.instance("street", model(Material("uber_road", UberRoadAUVSet=-1, UberRoadAUVTiling=(1, 1))))
    report = verified(track.write(tmp_path))
    assert found(report, "two templates") == (YES, [0, 4])
    assert found(report, "world-mapped road") == (YES, [0, 1, 1])
    assert found(report, "MeshHidingOnOff") == (NO, [1, 1])


def test_the_second_store_is_counted_and_its_models_are_checked(tmp_path):
    report = command.result("verify", DATA / "forza-roads")
    assert found(report, "GeoChunk0 lacks")[::2] == (YES, [0, 2, 1])
    assert found(report, "game path of a texture")[::4] == (YES, [1])

    track = Track()
    track.template("Secret_Hut", model(), zipped=True)
    track.template("Secret_Shed", model(damage=lambda data: data + b"junk"), zipped=True)
    track.instance("box", model())
    media = track.write(tmp_path)
    put(next(media.rglob("Secret_Hut.i.zip")), b"junk")
    report = command.result("verify", media, code=1)
    failed = {check["name"]: check["failed"] for check in report["checks"] if check["failed"]}
    assert failed == {"Entries unpack to their stated size": 1, "Model files are whole bundles": 1}
    assert "secret" not in str(report).lower()
