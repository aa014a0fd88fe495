"""Terrain, roads and what is painted on them."""

import numpy as np

from ..forza import CUT_OUT, Colour, Stored
from ..forza.binary import floats
from ..patches import Map, Parameters, maps, mix, normal_maps, overlay, sat, unit, variants

SHUFFLE = (2, 0, 3, 1)


def terrain(p, s):
    uv = s.xz * p.BlendMapScale[:2] + p.BlendMapOffset[:2]
    main, hue = p.TerrainColourTexture(uv, clamp=True), p.TerrainNormalTexture(uv, clamp=True)
    level = 2 * main.rg - 1
    return {
        "colour": hue.rgb * main.a**2,
        "roughness": sat(p.TerrainGlossTexture(uv, clamp=True).r / 0.93) if p.TerrainGlossTexture else 0.8,
        "normal": np.hstack([level, np.sqrt(sat(1 - (level**2).sum(1, keepdims=True)))]),
    }


def vertex_lit(p, s):
    return terrain(p, s) | {"normal": s.normal}


def borrowed(p, s):
    return vertex_lit(Parameters(TERRAIN), s)


def mapped_like_the_ground(p, s):
    return vertex_lit(Parameters(TERRAIN | p), s)


def city_road(p, s):
    def layer(name):
        uv_set, tiling = p[f"UberRoad{name}UVSet"], p[f"UberRoad{name}UVTiling"]
        uv = (s.uv[uv_set] if uv_set >= 0 else s.xz * (1, -1) * p[f"UberRoad{name}WorldUVScale"]) * tiling
        base, bumps = p[f"UberRoad{name}DiffuseTexture"](uv), p[f"UberRoad{name}NormalTexture"](uv)
        return np.hstack([base.rgba, s.mapped(bumps, max(uv_set, 0))]), bumps.a

    values, smoothness = layer("A")[0], max(p.BlendSmoothness, 0.001)
    for name, channel in zip("BCD" if p.Blend4 else "BC" if p.Blend3 else "B" * p.Blend2, SHUFFLE, strict=False):
        upper, height = layer(name)
        weight = p.BlendTexture(s.uv[2]).rgba[:, [channel]]
        t = sat((weight * (1 + smoothness) + height - 1) / smoothness)
        values = mix(values, upper, t * t * (3 - 2 * t))
    colour = overlay(values[:, :3], p.TintTexture(s.uv[2]).rgb) if 2 in s.patch.uv_sets else values[:, :3]
    roughness, normal = values[:, 3:4], unit(values[:, 4:])
    if p.Modulate or p.ModulateNormal:
        wear, share = p.ModulateTexture(s.uv[p.ModulateUV] * p.ModulateUVTiling), p.TintTexture(s.uv[2]).a
        colour, roughness = colour * mix(1, wear.a, share), roughness * mix(1, wear.b, share)
        tilt = s.mapped(wear, p.ModulateUV, p.ModulateNormalScale) - s.normal
        normal = unit(normal + tilt * share * p.ModulateNormal)
    return {"colour": colour, "roughness": roughness, "normal": normal}


def road_decal(p, s):
    is_retro, d = s.patch.family.endswith("retro"), s.uv[0] * p.RoadUVMultiplierA
    base, bumps = p.DecalDiffuseATexture(d), p.DecalNormalA(d)
    colour, roughness = base.rgb, base.a
    if p.PerObjectTint0OnOff:
        colour = overlay(colour, p.ObjectTintColor[:3] ** (1 / 2.2))
    if p.Tint:
        colour = overlay(colour, s.vc.b)
    if p.Modulate:
        wear = p.ModulateTexture(s.uv[p.ModulateUV] * p.ModulateUVTiling)
        share = s.vc.r * sat(bumps.a + 1 - p.HeightInfluence)
        colour, roughness = colour * mix(1, wear.a, share), roughness * mix(1, wear.b, share)
    mask, fade = p.DecalMaskATexture(s.uv[0]).r, s.vc.g if p.AlphaFadeOnOff and s.patch.has_colours else 1
    test = sat((mask + fade - 1) / p.MaxHeightAlpha) if is_retro and p.HeightAlpha else mask * fade
    return {
        "colour": colour,
        "roughness": roughness,
        "alpha": test * sat(5 * (test - 0.2)) if is_retro or p.AlphaMask else 1,
        "normal": s.mapped(bumps),
        "metal": p.Mask_MetalnessATexture(d).r if p.Metalness and not is_retro else 0,
    }


TERRAIN = {
    "TerrainColourTexture": Map("mainmap", (0.3, 0.3, 0, 0.4), (0.7, 0.7, 1, 1), size=64, clamp=True),
    "TerrainNormalTexture": Map("submap", size=32, clamp=True),
    "TerrainGlossTexture": Map("autoglossf0", size=32, clamp=True),
    "BlendMapScale": (1 / 512.5, -1 / 512.5, 0, 0),
    "BlendMapOffset": (2.99756, 5.99463, 0, 0),
}
BEYOND = TERRAIN | {"BlendMapOffset": (2.5, 5.99463, 0, 0)}
NO_GLOSS = {name: value for name, value in TERRAIN.items() if "Gloss" not in name}
OWN_HUE = {"TerrainNormalTexture": Map("own_submap", size=32, clamp=True)}
ROAD = {
    **maps(*(f"UberRoad{name}DiffuseTexture" for name in "ABCD"), "BlendTexture", "TintTexture"),
    **normal_maps(*(f"UberRoad{name}NormalTexture" for name in "ABCD")),
    **{f"UberRoad{name}UVSet": uv_set for name, uv_set in zip("ABCD", (0, 1, -1, 0), strict=True)},
    **{f"UberRoad{name}UVTiling": (1.5 + n / 4, 2 - n / 4) for n, name in enumerate("ABCD")},
    **{f"UberRoad{name}WorldUVScale": 0.13 for name in "ABCD"},
    "BlendShuffle": Stored(5, floats(SHUFFLE)),
    "BlendSmoothness": 0.6,
}
WORN = (
    ROAD
    | {"ModulateTexture": Map("road_wear", (0.25, 0.25, 0, 0), (0.75, 0.75, 1, 1))}
    | {"ModulateUV": 1, "ModulateUVTiling": (2.0, 0.75), "ModulateNormalScale": 0.6}
)
DECAL = {
    **maps("DecalDiffuseATexture", "DecalMaskATexture", "Mask_MetalnessATexture", "ModulateTexture"),
    **maps("TerrainGlossTexture"),
    **normal_maps("DecalNormalA"),
    "RoadUVMultiplierA": (1.5, 2.0),
    "ObjectTintColor": Colour(0.8, 0.4, 0.05),
    "MaxHeightAlpha": 0.4,
    "ModulateUV": 1,
    "ModulateUVTiling": (2.0, 0.75),
    "HeightInfluence": 0.8,
    "Enabled": False,
}
PAINTED = {"placed": "terrain", "flags": CUT_OUT}

PATCHES = [
    *variants("terr_mega", terrain, TERRAIN, placed="terrain", uv_sets=[], has_colours=False),
    *variants("terr_distant", terrain, BEYOND, note="beyond its map", placed="terrain", uv_sets=[]),
    *variants("terr_distant", terrain, TERRAIN, placed="terrain", uv_sets=[]),
    *variants("terr_distant", vertex_lit, TERRAIN, note="as a placed model", uv_sets=[]),
    *variants("uber_megaroad", vertex_lit, TERRAIN, placed="terrain"),
    *variants("uber_megaroad_edge", vertex_lit, NO_GLOSS, note="without gloss"),
    *variants("uber_megaroad", borrowed, {}, note="with the ground's maps", placed="terrain"),
    *(
        patch
        for name in ("BlendMapScale", "BlendMapOffset")
        for patch in variants(
            "uber_megaroad",
            mapped_like_the_ground,
            OWN_HUE | {name: TERRAIN[name]},
            note=f"with only {name}",
            placed="terrain",
        )
    ),
    *variants("uber_road", city_road, ROAD, "", "Blend2", "Blend3", "Blend2 Blend4", placed="terrain"),
    *variants("uber_road", city_road, ROAD | {"BlendSmoothness": 0.0}, "Blend2", note="sharp", placed="terrain"),
    *variants("uber_road", city_road, ROAD | {"UberRoadAUVSet": 1}, note="on uv1", placed="terrain"),
    *variants("uber_road", city_road, ROAD | {"UberRoadAUVSet": -1}, note="on the world", placed="terrain"),
    *variants("uber_road", city_road, WORN, "Modulate", "ModulateNormal", placed="terrain"),
    *variants("uber_road", city_road, ROAD, note="without uv2", placed="terrain", uv_sets=[0]),
    *variants("uber_roaddecal", road_decal, DECAL, "", "AlphaMask", "AlphaMask AlphaFadeOnOff HeightAlpha", **PAINTED),
    *variants("uber_roaddecal", road_decal, DECAL, "PerObjectTint0OnOff", "Tint", "Metalness", "Modulate", **PAINTED),
    *variants("uber_roaddecal", road_decal, DECAL, "PerObjectTint0OnOff Tint Modulate", **PAINTED),
    *variants("uber_roaddecal", road_decal, DECAL | {"RoadUVMultiplierA": 2.0}, note="by one number", **PAINTED),
    *variants("uber_roaddecalretro", road_decal, DECAL, "Metalness", "AlphaFadeOnOff HeightAlpha", **PAINTED),
    *variants(
        "uber_roaddecalretro", road_decal, DECAL, "AlphaFadeOnOff", note="without colours", has_colours=False, **PAINTED
    ),
]
