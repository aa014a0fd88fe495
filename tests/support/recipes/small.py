"""The families of few materials."""

import numpy as np

from ..forza import CUT_OUT, Colour
from ..patches import Map, maps, mix, normal_maps, sat, variants
from .built import is_cut_out, lit_by_variation


def window(p, s):
    on_pane = sat(s.uv[2]) if 2 in s.patch.uv_sets else np.full_like(s.uv[2], 0.5)
    count, cell = (p.RoomAtlasCount, p.RoomAtlasIndex % p.RoomAtlasCount) if p.BoxUseAtlas else (1, np.zeros(2))
    wall = (cell + (0.25, 0.5) + on_pane * (0.25, 0.5)) / count
    colour, roughness, lamps = p.BoxDiffRoughTex(wall).rgb, 0.05, 0
    if p.Emissive:
        lamps = p.BoxEmissiveTex(wall).rgb * p.WindowTintColour[:3] * p.ExposureValues * p.GIBakeEmissiveScale
        lamps = lamps * s.vc.r * lit_by_variation(p, s)
    if p.FrameTex:
        uv = (p.FrameAtlasIndex + s.uv[2]) / p.FrameAtlasCount if p.FrameUseAtlasOnOff else s.uv[2]
        frame = p.FrameDiffuseandMask(uv)
        colour, lamps = mix(colour, frame.rgb, frame.a), lamps * (1 - frame.a)
        roughness = mix(roughness, p.FrameGlassRoughnessTexture(uv).r, frame.a)
    return {"colour": colour, "metal": p.Metalness, "roughness": roughness, "emission": lamps}


def uberlod(p, s):
    finish = p.RoughnessMetalnessATexture(s.uv[0])
    roughness, metal = (finish.r, finish.g) if p.RoughnessMetal else (p.Roughness, p.Metalness)
    normal = s.mapped(p.NormalATexture(s.uv[0]))
    return {"colour": p.DiffuseATexture(s.uv[0]).rgb, "roughness": roughness, "metal": metal, "normal": normal}


def animated(p, s):
    is_flag = s.patch.family == "anim_flag"
    base, finish = p.DiffuseATexture(s.uv[0] + is_flag * p.DiffuseUVOffset), p.RoughnessMetalnessATexture(s.uv[0])
    return {
        "colour": base.rgb,
        "alpha": 1.0 * (base.a > 0.5) if is_cut_out(s) else 1,
        "roughness": finish.r,
        "metal": finish.g,
        "normal": s.normal if is_flag else s.mapped(p.NormalATexture(s.uv[0])),
    }


def led_panel(p, s):
    colour = p.FlipbookTexture(s.uv[0] % 1 / (p.NumVariations * p.XFrames, p.YFrames)).rgb
    return {"colour": colour, "emission": colour * p.Brightness}


def snow(p, s):
    return {"colour": p.BaseColor(s.uv[0] * p.UVTiling).rgb, "roughness": p.RoughMetalAO(s.uv[0] * p.UVTiling).r}


def diff1(p, s):
    return {"colour": p.DiffuseA(s.uv[0] * p.UVTilingA).rgb, "roughness": 1}


def constant(p, s):
    emits = s.patch.family == "emissiveonly"
    return {"colour": p.Color[:3], "roughness": 1, "emission": emits * p.Color[:3] * p.EmissiveMultiplier}


WINDOW = {
    **maps("FrameGlassRoughnessTexture", "BoxDiffRoughTex", "BoxEmissiveTex"),
    "RoomAtlasCount": (2.0, 3.0),
    "RoomAtlasIndex": (3.0, 1.0),
    "WindowTintColour": Colour(0.9, 0.7, 0.5),
    "ExposureValues": 1.4,
    "GIBakeEmissiveScale": 2.0,
    "EmissiveVariationMin": 0.3,
    "EmissiveVariationMax": 0.6,
    "FrameAtlasIndex": (1.0, 2.0),
    "FrameAtlasCount": (2.0, 4.0),
    "Metalness": 0.3,
}
FRAME = WINDOW | {"FrameDiffuseandMask": Map("frame", low=(0, 0, 0, 1))}
PANE = WINDOW | {"FrameDiffuseandMask": Map("pane", high=(1, 1, 1, 0))}
ASSET = {
    **maps("DiffuseATexture", "RoughnessMetalnessATexture", "AOTexture"),
    **normal_maps("NormalATexture"),
    "DiffuseUVOffset": (0.3, 0.15),
    "Roughness": 0.45,
    "Metalness": 0.6,
}
PANEL = {"FlipbookTexture": Map("frames", size=16), "NumVariations": 2, "XFrames": 3, "YFrames": 4, "Brightness": 5.0}
SNOW = maps("BaseColor", "RoughMetalAO") | normal_maps("Normal") | {"UVTiling": (2.0, 1.5)}
CONSTANT = {"Color": Colour(0.7, 0.3, 0.1), "EmissiveMultiplier": 4.0}

PATCHES = [
    *variants("window_linecastroom", window, FRAME, "", "FrameTex", "FrameTex FrameUseAtlasOnOff", note="frame"),
    *variants("window_linecastroom", window, PANE, "FrameTex", "FrameTex Emissive", note="pane"),
    *variants("window_linecastroom", window, WINDOW, "", "Emissive BoxUseAtlas", note="without a frame map"),
    *variants("window_linecastroom", window, WINDOW, "Emissive", note="without uv2", uv_sets=[0]),
    *variants("uberlod", uberlod, ASSET, "", "RoughnessMetal"),
    *variants("uber_asset_animated", animated, ASSET),
    *variants("uber_asset_animated", animated, ASSET, note="cut out", cut_out=True),
    *variants("anim_flag", animated, ASSET),
    *variants("anim_flag", animated, ASSET, note="cut out", flags=CUT_OUT),
    *variants("anim_ledflipbookpanel", led_panel, PANEL),
    *variants("snow", snow, SNOW),
    *variants("diff1", diff1, maps("DiffuseA") | {"UVTilingA": (2.0, 1.5)}),
    *variants("emissiveonly", constant, CONSTANT),
    *variants("pylon_cables", constant, CONSTANT),
]
