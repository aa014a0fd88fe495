"""Rock, plants and the surface of water."""

import numpy as np

from ..forza import CUT_OUT, Colour
from ..patches import maps, mix, normal_maps, sat, unit, variants
from .built import is_cut_out


def cover_weight(p, s):
    weight = sat((90 * s.normal[2] * s.vc.g - p.UpMaskMinAngle) / (p.UpMaskMaxAngle - p.UpMaskMinAngle))
    return weight * p.UpMaskOnOffOnOff


def cover_normal(s, sample):
    """Worked out in the game's axes."""
    xy, n, east = 2 * sample.rg - 1, np.array(s.patch.normal), np.array([1, 0, 0])
    z = np.sqrt(sat(1 - (xy**2).sum(1, keepdims=True)))
    return unit(xy[:, :1] * east - xy[:, 1:] * np.cross(n, east) + z * n)[:, [0, 2, 1]]


def is_level(s):
    return s.normal[2] == 1


def rock(p, s):
    base, cover, weight = p.DiffuseA(s.uv[0]), p.DiffuseC(0.2 * s.xz), cover_weight(p, s)
    bare = s.mapped(p.NormalA(s.uv[0])) if p.NormalA else s.normal
    normal = mix(bare, cover_normal(s, p.NormalC(0.2 * s.xz)), weight)
    return {
        "colour": mix(base.rgb, cover.rgb, weight),
        "roughness": mix(base.a, cover.a, weight),
        "normal": unit(normal) if is_level(s) or not p.NormalA else None,
    }


def rock_array(p, s):
    macro, normal = p.MacroDiffuse(s.uv[0]), s.mapped(p.MacroNormal(s.uv[0]))
    colour, roughness = macro.rgb, macro.a
    if p.MidDiffuse_A:
        position = 4 * p.Mid_Variation_Mask(s.uv[0]).r
        at = s.uv[1] * p.MidUV_Tiling * (s.patch.scale if p.ScaleMidUVsOnOff else 1)
        mid = sum(p[f"MidDiffuse_{name}"](at).rgba * sat(1 - abs(position - n)) for n, name in enumerate("ABCDE"))
        a, b = colour ** (1 / 2.2), mid[:, :3] ** (1 / 2.2)
        blended = np.where(b > 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b))
        colour, roughness, normal = np.maximum(mix(a, blended, sat(p.normalStrength0)), 0) ** 2.2, mid[:, 3:], None
    covered = cover_weight(p, s) > 0.5
    if normal is not None:
        normal = mix(normal, cover_normal(s, p.UpSimpleNormal(s.xz)), covered)
    return {
        "colour": mix(colour, p.UpSimpleDiffuse(s.xz).rgb, covered),
        "roughness": mix(roughness, p.UpSimpleExtras(s.xz).r, covered),
        "normal": normal,
    }


def foliage(p, s):
    frames = p.get("FramesXY_Colour", 4)
    base = p.DiffuseTexture((s.uv[0] + frames - 1) / frames if p.Impostor else s.uv[0])
    bumps, is_card = p.NormalTexture(s.uv[0]), p.Billboard or p.Impostor
    is_tested = is_cut_out(s) or p.Impostor
    cut = (p.get("AlphaStepMin", 0) + p.get("AlphaStepMax", 1)) / 2
    return {
        "colour": base.rgb,
        "alpha": 1.0 * (base.a > cut) if is_tested else 1,
        "roughness": 1 if is_card else bumps.a * p.RoughnessScale,
        "normal": s.mapped(bumps) if p.Bush and not is_card else s.normal,
        "translucency": 0.25 if is_tested else 0,
    }


def branch(p, s):
    base = p.DiffuseA(s.uv[0] * p.DiffuseAUVTiling)
    normal = s.mapped(p.NormalA(s.uv[0] * p.NormalAUVTiling), strength=p.NormalAIntensity)
    return {"colour": base.rgb, "roughness": base.a, "normal": normal}


def water_terms(p, s):
    """The light scattered in the water, and the share of the bottom's that comes back through it."""
    if s.patch.family == "uber_water":
        scatter, absorption = p.InScatterColourA[:3], p.ExtinctionA[:3] * p.ExctinctionScaleA
        scattering, passed, depth = p.ScatteringA, 1, 1
    else:
        scatter, absorption = np.array([0.01, 0.02, 0.03]), np.array([1, 0, 0])
        scattering, passed, depth = 0.1, 0.6, np.maximum(s.uv[0][:, :1], 0.5)
    return scatter * (1 - np.exp(-scattering * depth)), passed * np.exp(-(2 * absorption + scattering) * depth)


def water(p, s):
    colour = (0.01, 0.02, 0.03) if s.patch.family == "ocean_vista" else water_terms(p, s)[0]
    return {"colour": colour, "roughness": 0.05, "ior": 1.33, "normal": None}


COVER = {"UpMaskMinAngle": 25.0, "UpMaskMaxAngle": 65.0}
ROCK = maps("DiffuseA", "DiffuseC", "AOA") | normal_maps("NormalA", "NormalC") | COVER
SMOOTH_ROCK = {name: value for name, value in ROCK.items() if name != "NormalA"}
MACRO = maps("MacroDiffuse", "UpSimpleDiffuse", "UpSimpleExtras") | normal_maps("MacroNormal", "UpSimpleNormal") | COVER
MID = {
    **maps(*(f"MidDiffuse_{name}" for name in "ABCDE"), high=(0.45, 0.45, 0.45, 1)),
    **maps("Mid_Variation_Mask"),
    **normal_maps(*(f"MidNormal_{name}" for name in "ABCDE")),
    "MidUV_Tiling": (1.5, 2.0),
    "normalStrength0": 0.7,
}
LEAVES = maps("DiffuseTexture", "RTAOTexture") | normal_maps("NormalTexture") | {"RoughnessScale": 0.7}
STEPPED = LEAVES | {"AlphaStepMin": 0.1, "AlphaStepMax": 0.5}
BARK = {
    **maps("DiffuseA"),
    **normal_maps("NormalA"),
    "DiffuseAUVTiling": (2.0, 1.5),
    "NormalAUVTiling": (1.25, 2.5),
    "NormalAIntensity": 0.5,
}
POND = {
    "InScatterColourA": Colour(0.2, 0.5, 0.4),
    "ExtinctionA": Colour(0.9, 0.3, 0.1),
    "ExctinctionScaleA": 0.5,
    "ScatteringA": 0.4,
}

PATCHES = [
    *variants("uber_rock", rock, ROCK, "", "UpMaskOnOffOnOff"),
    *variants("uber_rock", rock, ROCK, "UpMaskOnOffOnOff", note="sloping", normal=(0.6, 0.8, 0), placed="scatter"),
    *variants("uber_rock", rock, SMOOTH_ROCK, "UpMaskOnOffOnOff", note="facing north-east", normal=(0.36, 0.8, 0.48)),
    *variants("uber_rock_array", rock_array, MACRO, "", "UpMaskOnOffOnOff"),
    *variants("uber_rock_array", rock_array, MACRO | MID, "", "ScaleMidUVsOnOff", note="scaled", scale=2),
    *variants("uber_rock_array", rock_array, MACRO | MID, "", "UpMaskOnOffOnOff", note="with mid layers"),
    *variants("uber_foliage", foliage, LEAVES, "", "Impostor", note="not flagged"),
    *variants("uber_foliage", foliage, LEAVES, "", "Bush Tint UseWorldTint", "Billboard Bush", flags=CUT_OUT),
    *variants("uber_foliage", foliage, STEPPED, note="with its own cut", cut_out=True),
    *variants("uber_foliage", foliage, LEAVES | {"FramesXY_Colour": 2.0}, "Impostor", note="of four views"),
    *variants("uber_branch", branch, BARK, flags=CUT_OUT),
    *variants("uber_water", water, POND, placed="terrain"),
    *(patch for sea in ("ocean", "ocean_shoreline", "ocean_vista") for patch in variants(sea, water, {})),
]
