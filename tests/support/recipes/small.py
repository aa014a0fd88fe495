"""The families of few materials."""

from ..forza import CUT_OUT, Colour
from ..patches import Map, maps, mix, normal_maps, variants
from .built import is_cut_out


def window(p, s):
    if not p.FrameTex:
        return {"colour": 0, "metal": p.Metalness, "roughness": 0.05}
    uv = (p.FrameAtlasIndex + s.uv[2]) / p.FrameAtlasCount if p.FrameUseAtlasOnOff else s.uv[2]
    frame = p.FrameDiffuseandMask(uv)
    return {
        "colour": frame.rgb * frame.a,
        "metal": p.Metalness,
        "roughness": mix(0.05, p.FrameGlassRoughnessTexture(uv).r, frame.a),
    }


def uberlod(p, s):
    finish = p.RoughnessMetalnessATexture(s.uv[0])
    roughness, metal = (finish.r, finish.g) if p.RoughnessMetal else (p.Roughness, p.Metalness)
    return {"colour": p.DiffuseATexture(s.uv[0]).rgb, "roughness": roughness, "metal": metal}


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
    **maps("FrameGlassRoughnessTexture", "BoxDiffRoughTex"),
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
    *variants("window_linecastroom", window, PANE, "FrameTex", note="pane"),
    *variants("window_linecastroom", window, WINDOW, note="without a frame map"),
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
