"""Buildings, props, signs, wall decals, glass and far stand-ins."""

import numpy as np

from ..forza import BLENDED, CUT_OUT, Colour, Stored
from ..forza.binary import floats
from ..patches import Map, channels, luma, maps, mix, normal_maps, overlay, sat, unit, variants

PALETTE = {"SwatchTintTexture": Map("palette", size=8)}
STRENGTHS = {
    "_BrightnessStrength": (0xD158779A, 0.8),
    "_SaturationStrength": (0x64CC6ACE, 0.5),
    "_RoughnessStrength": (0x95B2BF73, 0.3),
}


def is_cut_out(s):
    return s.patch.cut_out or s.patch.flags & 0x20


def lit_by_variation(p, s):
    return sat((s.variation[1] - p.EmissiveVariationMin) / (p.EmissiveVariationMax - p.EmissiveVariationMin))


def swatch_tinted(p, s, base, masks, switch="SwatchTint"):
    if not p.get(switch) or masks is None:
        return base.rgb
    place = np.hstack([masks.g, np.full_like(masks.g, s.variation[0])])
    return base.rgb * mix(1, p.SwatchTintTexture(place, clamp=True, closest=True).rgb, base.a * (1 - masks.r))


def environment(p, s):
    b = s.uv[0] + p.Uv0Offset
    base = p.DiffAlphaTex_A(b * p.BaseColorAlpha_A_UVTiling)
    finish = p.RoughMetAoPorTex_A(b * p.RoughMetAoPoros_A_UVTiling)
    normal = s.mapped(p.NormHeightTex_A(b * p.NormalHeight_A_UVTiling))
    has_uv2 = 2 in s.patch.uv_sets
    if p.DualUv and has_uv2 and s.patch.has_colours:
        at_colour, at_finish, at_normal = (
            s.uv[2] * p.get(f"DualUV_{kind}_A_UVTiling", p.DualUV_BaseColorAlpha_A_UVTiling)
            for kind in ("BaseColorAlpha", "RoughMetAoPoros", "NormalHeight")
        )
        base = channels(mix(base.rgba, p.DiffAlphaTex_A(at_colour).rgba, s.vc.b))
        finish = channels(mix(finish.rgba, p.RoughMetAoPorTex_A(at_finish).rgba, s.vc.b))
        normal = unit(mix(normal, s.mapped(p.NormHeightTex_A(at_normal), 2), s.vc.b))
    colour, roughness = swatch_tinted(p, s, base, s.vc if s.patch.has_colours else None), finish.r
    if p.Modulate and has_uv2:
        m = p.ModulateTexture(
            p.ModulateUVTiling * (p.WorldSpaceUVTiling_Modulate * s.xz if p.WorldSpaceUV_Modulate else s.uv[2])
        )
        brightness, saturation, rougher = (
            sat(0.5 + (value - 0.5) * strength)
            for value, (_, strength) in zip((m.r, m.g, m.b), STRENGTHS.values(), strict=True)
        )
        lit = overlay(brightness, colour ** (1 / 2.2))
        colour = mix(np.maximum(mix(luma(lit), lit, 2 * saturation), 0) ** 2.2, colour, finish.g)
        roughness = roughness + 2 * rougher - 1
    if p.Deposits:
        # Its steps lie above the noise, which then counts as 0.
        middle = 2 * p.AoWetBlendContextTex(s.uv[1] * p.MacroAOWetBlendMaskTiling).a - 1
        share = sat(1 - 2 * p.DepositMacroStrength + middle * p.DepositMidStrength) * p.DepositsStrength
        share = share * mix(1, p.DepositsATexture(b, clamp=True).r, p.DepositMicroStrength)
        colour, roughness = mix(colour, p.DepositDiffuse[:3], share), mix(roughness, p.DepositRoughness, share)
    emission = 0
    if p.Emissive:
        emission = base.rgb * p.EmissiveTexture(s.uv[4] if p.EmissiveAltUV else b).rgb
        emission = emission * p.EmissiveTint[:3] * p.GIEmissiveScale
    if p.LightEmisVariationOnOff:
        emission *= lit_by_variation(p, s)
    alpha = base.a > 0.5 if p.AlphaTest else base.a if p.AlphaBlend else 1
    return {
        "colour": colour,
        "alpha": alpha * 1.0,
        "roughness": roughness,
        "metal": finish.g,
        "normal": normal,
        "emission": emission,
    }


def signage(p, s):
    if not p.Signage:
        return environment(p, s)
    cell = np.clip(p.AtlasIndex - 1, 0, p.AtlasImages - 1)
    m = p.Signage_DiffTex((cell + s.uv[3]) / p.AtlasImages)
    colour = m.rgb
    if p.ColorMask:
        m = channels(sat(5 * (m.rgba - 0.4))) if p.Signage_UseSteppedMask else m
        colour = p.Signage_BackGroundColor[:3]
        for name in "RGBA" if p.Signage_UseFiveColorMask else "R":
            colour = mix(colour, p[f"Signage_{name}Color"][:3], getattr(m, name.lower()))
    glow = p.EmissiveTexture(s.uv[4] if p.EmissiveAltUV else (cell + s.uv[3]) / p.AtlasImages).rgb
    glow = glow * p.EmissiveTint[:3] * p.GIEmissiveScale * (lit_by_variation(p, s) if p.LightEmisVariationOnOff else 1)
    return environment(p, s) | {"colour": colour, "alpha": 1, "emission": p.Emissive * colour * glow}


def wall_decal(p, s):
    b = s.uv[0] + p.Uv0Offset
    base = p.DiffAlphaTex(b * p.DiffAlphaUVTiling)
    return {
        "colour": swatch_tinted(p, s, base, s.vc),
        "alpha": p.get("DiffRough", 1) * base.a * p.DiffRoughIntensity * (s.vc.a if p.VertexAlphaOnOff else 1),
        "roughness": p.RoughMetAOTex(b * p.RMAOUVTiling).r,
        "normal": s.mapped(p.NormalTex(b * p.NormalUVTiling), strength=p.NormalAO * sat(p.NormalAOIntensity)),
    }


def glass(p, s):
    colour = p.BaseColour(s.uv[0]).rgb if p.BaseColorTexOnOff else p.TintColor[:3]
    k = 0.98 * (1 if p.AlphaTestTexOnOff else 0.5 + 0.4 * p.Alpha) * (1 - p.Cloudyness)
    is_there = p.BaseColour(s.uv[0]).a >= 0.0001 if p.AlphaTestTexOnOff else 1
    return {
        "colour": colour,
        "alpha": np.maximum(k * luma(colour), 0.086) * is_there,
        "roughness": p.Roughness(s.uv[0]).r if p.RoughnessTexOnOff else 0.15,
        "normal": s.mapped(p.Normal(s.uv[0])) if p.NormalTexOnOff else s.normal,
    }


def projection_lod(p, s):
    uv = mix(p.UVOutMinMax[:2], p.UVOutMinMax[2:], s.uv[0])
    base, finish = p.DiffuseATexture(uv), p.RoughnessMetalnessATexture(uv)
    return {
        "colour": swatch_tinted(p, s, base, p.BakedVCTexture(uv), switch="Tint"),
        "alpha": 1.0 * (base.a > 0.5) if is_cut_out(s) else 1,
        "roughness": finish.r if p.RoughnessMetal else p.Roughness,
        "metal": finish.g * p.RoughnessMetal,
        "normal": s.mapped(p.NormalATexture(uv)) if p.NormalATexture else s.normal,
        "emission": p.Emissive * p.EmissiveTexture(uv).rgb * p.EmissiveTextureScale * lit_by_variation(p, s),
    }


ENVIRONMENT = {
    **maps("DiffAlphaTex_A", "DiffAlphaTex_B", "EmissiveTexture", "ModulateTexture", "AoWetBlendContextTex"),
    **maps("RoughMetAoPorTex_A", low=(0.3, 0, 0, 0), high=(0.7, 1, 1, 1)),
    **normal_maps("NormHeightTex_A"),
    **PALETTE,
    "Uv0Offset": (0.13, 0.31),
    "BaseColorAlpha_A_UVTiling": (2.0, 1.5),
    "NormalHeight_A_UVTiling": (1.25, 2.5),
    "RoughMetAoPoros_A_UVTiling": (0.75, 1.75),
    "DualUV_BaseColorAlpha_A_UVTiling": (1.5, 0.5),
    "ModulateUVTiling": (1.5, 2.25),
    "WorldSpaceUVTiling_Modulate": (0.11, 0.07),
    "EmissiveTint": Colour(1, 0.5, 0.25),
    "GIEmissiveScale": 2.5,
    "EmissiveVariationMin": 0.2,
    "EmissiveVariationMax": 0.7,
    # Each strength has a dead twin of the same name and type.
    **{f"Dead{name}": Stored(2, floats(0), key - 1, name) for name, (key, _) in STRENGTHS.items()},
    **{name: Stored(2, floats(value), key) for name, (key, value) in STRENGTHS.items()},
    **{f"Also{name}": Stored(2, floats(0), key + 1, name) for name, (key, _) in STRENGTHS.items()},
}
DUAL = ENVIRONMENT | {"DualUV_NormalHeight_A_UVTiling": (0.75, 2.0), "DualUV_RoughMetAoPoros_A_UVTiling": (2.25, 1.25)}
SIGN = ENVIRONMENT | {
    "Signage_DiffTex": Map("atlas", size=8),
    "AtlasImages": (4.0, 2.0),
    "AtlasIndex": (3.0, 1.0),
    "Signage_BackGroundColor": Colour(0.1, 0.2, 0.7),
    "Signage_RColor": Colour(0.9, 0.8, 0.1),
    "Signage_GColor": Colour(0.1, 0.6, 0.2),
    "Signage_BColor": Colour(0.7, 0.1, 0.1),
    "Signage_AColor": Colour(0.4, 0.1, 0.5),
}
WALL_DECAL = {
    **maps("DiffAlphaTex", "RoughMetAOTex"),
    **normal_maps("NormalTex"),
    **PALETTE,
    "Uv0Offset": (0.2, 0.4),
    "DiffAlphaUVTiling": (2.0, 1.5),
    "RMAOUVTiling": (0.5, 1.25),
    "NormalUVTiling": (1.75, 0.75),
    "DiffRoughIntensity": 0.8,
    "NormalAOIntensity": 0.4,
}
GLASS = {
    **maps("BaseColour", "Roughness"),
    **normal_maps("Normal"),
    "FloatTwin": Stored(2, floats(0.15), name="Roughness"),
    "TintColor": Colour(0.3, 0.6, 0.5),
    "Alpha": 0.6,
    "Cloudyness": 0.2,
}
HOLED = Map("holed")
HOLED.pixels[:2, :, 3] = 0
FAR = {
    **maps("DiffuseATexture", "RoughnessMetalnessATexture", "BakedVCTexture", "EmissiveTexture"),
    **PALETTE,
    "UVOutMinMax": (0.1, 0.3, 0.9, 0.8),
    "Roughness": 0.35,
    "EmissiveTextureScale": 3.0,
    "EmissiveVariationMin": 0.3,
    "EmissiveVariationMax": 0.6,
}
DEPOSITS = ENVIRONMENT | {
    **maps("DepositsATexture"),
    "MacroAOWetBlendMaskTiling": (1.5, 0.75),
    "DepositMacroStepMin": 1.5,
    "DepositMacroStepMax": 2.0,
    "DepositMacroStrength": 0.2,
    "DepositMidStrength": 0.5,
    "DepositMicroStrength": 0.6,
    "DepositsStrength": 0.9,
    "DepositDiffuse": Colour(0.3, 0.2, 0.05),
    "DepositRoughness": 0.95,
}

PATCHES = [
    *variants("environment", environment, DEPOSITS, "Deposits", "Deposits Modulate"),
    *variants("projection_lod", projection_lod, FAR | normal_maps("NormalATexture"), note="with a normal map"),
    *variants("environment", environment, ENVIRONMENT, "", "AlphaTest", "AlphaBlend", "Blend2", "Modulate"),
    *variants("environment", environment, ENVIRONMENT, "Modulate WorldSpaceUV_Modulate", "SwatchTint Modulate"),
    *variants("environment", environment, ENVIRONMENT, "Emissive", "Emissive EmissiveAltUV SwatchTint"),
    *variants("environment", environment, ENVIRONMENT, note="flagged as a cut-out", flags=CUT_OUT, cut_out=True),
    *variants("environment", environment, DUAL, "DualUv", "DualUv SwatchTint Modulate AlphaTest"),
    *variants("environment", environment, ENVIRONMENT, "DualUv", note="with one tiling"),
    *variants("environment", environment, DUAL, "DualUv SwatchTint", note="without colours", has_colours=False),
    *variants("environment", environment, DUAL, "DualUv Modulate", note="without uv2", uv_sets=[0]),
    *variants("environment", environment, ENVIRONMENT, "SwatchTint"),
    *(
        patch
        for placed, variation in (("scatter", (40, 80)), ("run", (240, 160)))
        for patch in variants(
            "environment",
            environment,
            ENVIRONMENT,
            "SwatchTint",
            "Emissive LightEmisVariationOnOff",
            "Modulate WorldSpaceUV_Modulate",
            note=f"on a {placed}",
            placed=placed,
            variation=variation,
        )
    ),
    *variants("environment_plot", environment, ENVIRONMENT, "", "Modulate WorldSpaceUV_Modulate", placed="terrain"),
    *variants("environment_skinned", environment, ENVIRONMENT, "SwatchTint"),
    *variants("environment_signage", signage, SIGN, "SwatchTint", "Signage", "Signage AlphaTest", "Signage ColorMask"),
    *variants("environment_signage", signage, SIGN, "Signage ColorMask Signage_UseSteppedMask"),
    *variants("environment_signage", signage, SIGN, "Signage ColorMask Signage_UseFiveColorMask Emissive"),
    *variants("environment_signage", signage, SIGN, "Signage Emissive EmissiveAltUV LightEmisVariationOnOff"),
    *variants("environment_signage", signage, SIGN | {"AtlasIndex": (0.0, 7.0)}, "Signage", note="off the atlas"),
    *variants("environmentdeferreddecal", wall_decal, WALL_DECAL, "", "DiffRough SwatchTint", flags=BLENDED),
    *variants("environmentdeferreddecal", wall_decal, WALL_DECAL, "VertexAlphaOnOff NormalAO", flags=BLENDED),
    *(
        patch
        for weight in (0.0, 3.0)
        for patch in variants(
            "environmentdeferreddecal",
            wall_decal,
            WALL_DECAL | {"NormalAOIntensity": weight},
            "NormalAO",
            note=f"of weight {weight}",
            flags=BLENDED,
        )
    ),
    *variants("environmentdeferreddecal", wall_decal, WALL_DECAL | {"DiffRough": False}, note="off", flags=BLENDED),
    *variants("glass", glass, GLASS, "", "BaseColorTexOnOff RoughnessTexOnOff NormalTexOnOff", flags=BLENDED),
    *variants(
        "glass",
        glass,
        GLASS | {"BaseColour": HOLED},
        "AlphaTestTexOnOff",
        "AlphaTestTexOnOff BaseColorTexOnOff",
        flags=BLENDED,
    ),
    *variants("glass", glass, GLASS | {"TintColor": Colour(0, 0, 0)}, note="dark", flags=BLENDED),
    *variants("projection_lod", projection_lod, FAR, "SwatchTint", "Tint RoughnessMetal Emissive", has_colours=False),
    *variants("projection_lod", projection_lod, FAR, note="cut out by its parent", cut_out=True),
    *variants("projection_lod", projection_lod, FAR, note="cut out by its mesh", flags=CUT_OUT),
]
