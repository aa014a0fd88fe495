"""Unknown families, shortened parameter names and missing maps."""

from ..forza import BLENDED, CUT_OUT, Colour, TextureName
from ..patches import Map, Parameters, Patch, maps, normal_maps, variants
from . import built, ground, small

GONE = TextureName("tracks\\brio\\textures\\in_no_archive")
NEVER_COLOUR = ("a_lmap", "a_lmbake_diff", "a_mask", "a_modul", "a_rcsm", "mainmap", "submap", "autogloss")
PLACEHOLDERS = ("default", "placeholder", "testb", "debug", "missing")


def guessed(colour, normal=None, finish=None, has_metal=False, glow=None):
    """The recipe that uses the parameters of these names."""

    def recipe(p, s):
        base = p[colour](s.uv[0])
        values = {"colour": base.rgb, "roughness": p[finish](s.uv[0]).r if finish else 0.8}
        if p.AlphaTest or built.is_cut_out(s) or s.patch.flags & 0x04:
            values["alpha"] = base.a if s.patch.flags == BLENDED else 1.0 * (base.a > 0.5)
        values |= {"normal": s.mapped(p[normal](s.uv[0]))} if normal else {}
        values |= {"metal": p[finish](s.uv[0]).g} if has_metal else {}
        return values | ({"emission": p[glow](s.uv[0]).rgb} if p.Emissive else {})

    return recipe


def plain(colour=0.5, **others):
    return lambda p, s: {"colour": colour, "roughness": 0.8} | others


def lacking(name, family, parameters, missing, recipe, **options):
    """A patch whose material names textures that are in no archive."""
    return Patch(
        f"{family} without {name}", family, parameters | dict.fromkeys(missing.split(), GONE), recipe, **options
    )


def with_off(recipe, *switches):
    return lambda p, s: recipe(Parameters(p | dict.fromkeys(switches, False)), s)


NAMED = maps("MyAlbedo", "RoughMet", "EmissiveMap") | normal_maps("BumpNormals")
BY_NAME = guessed("MyAlbedo", "BumpNormals", "RoughMet", has_metal=True, glow="EmissiveMap")
FILED = {
    "Slot0": Map("wall_diff"),
    "Slot1": Map("wall_bclr"),
    "Slot2": Map("wall_nrml", 0.3, 0.7),
    "Slot3": Map("wall_extra"),
    "Slot4": Map("wall_emis"),
}
UNUSABLE = {
    **{f"Diffuse{n}": Map(name) for n, name in enumerate(NEVER_COLOUR + PLACEHOLDERS)},
    **{name: Map(f"unusable{n}") for n, name in enumerate(("LightmapDiff", "SwatchTintDiff", "WorldTintDiff"))},
}
RESPELT = {name.lower().replace("basecolor", "BaseColorTexture"): value for name, value in small.SNOW.items()}
LIT = built.ENVIRONMENT | {"SwatchTint": True, "Emissive": True, "Modulate": True}

PATCHES = [
    *variants("new_walls", built.environment, built.ENVIRONMENT, "SwatchTint"),
    *variants("new_ground", ground.terrain, ground.TERRAIN, placed="terrain"),
    *variants("new_paint", ground.road_decal, ground.DECAL, "AlphaMask", **ground.PAINTED),
    *variants("new_named", BY_NAME, NAMED, "", "Emissive", "AlphaTest"),
    *variants("new_named", BY_NAME, NAMED, note="cut out by its parent", cut_out=True),
    *variants("new_named", BY_NAME, NAMED, note="cut out by its mesh", flags=CUT_OUT),
    *variants("new_named", BY_NAME, NAMED, note="blended", flags=BLENDED),
    *variants("new_rough", guessed("BaseColMap", finish="RoughMap"), maps("BaseColMap", "RoughMap")),
    *variants("new_layers", guessed("DiffuseA"), maps("DiffuseC", "DiffuseA", "DiffuseB")),
    *variants("new_filed", guessed("Slot1", "Slot2", "Slot3", glow="Slot4"), FILED, "", "Emissive"),
    *variants("new_unusable", plain(), UNUSABLE),
    *variants("new_colour", plain((0.1, 0.2, 0.3)), {"Color": Colour(0.1, 0.2, 0.3)}),
    *variants("new_tint", plain((0.6, 0.2, 0.3)), {"TintColor": Colour(0.6, 0.2, 0.3)}),
    *variants("new_empty", plain(), {}),
    *variants("snow", lambda p, s: small.snow(Parameters(small.SNOW), s), RESPELT, note="spelt otherwise"),
    *variants("diff1", guessed("MyAlbedo"), maps("MyAlbedo"), note="with unknown names"),
    *variants("uber_rock", guessed("MyAlbedo"), maps("MyAlbedo"), note="with unknown names"),
    lacking("maps", "environment", built.ENVIRONMENT, "DiffAlphaTex_A NormHeightTex_A RoughMetAoPorTex_A", plain()),
    lacking(
        "optional maps",
        "environment",
        LIT,
        "SwatchTintTexture EmissiveTexture ModulateTexture",
        with_off(built.environment, "SwatchTint", "Emissive", "Modulate"),
    ),
    lacking("maps", "uber_foliage", {}, "DiffuseTexture NormalTexture", plain(translucency=0.25), flags=CUT_OUT),
    lacking("maps", "uber_rock", {}, "DiffuseA NormalA", plain()),
    lacking("maps", "uber_branch", {}, "DiffuseA NormalA", plain()),
    lacking("maps", "uber_road", ground.ROAD, "UberRoadADiffuseTexture UberRoadANormalTexture TintTexture", plain()),
    lacking("maps", "terr_mega", ground.TERRAIN, " ".join(list(ground.TERRAIN)[:3]), plain()),
    lacking("maps", "uber_roaddecal", ground.DECAL, "DecalDiffuseATexture DecalNormalA", plain(), **ground.PAINTED),
    lacking("frames", "anim_ledflipbookpanel", small.PANEL, "FlipbookTexture", lambda p, s: {"colour": 0.5}),
    Patch("environment without UVs", "environment", LIT | {"SwatchTint": False}, plain(), uv_sets=[]),
]
