//! Families without a recipe: a known recipe if its colour map is there, else textures picked by name, else a colour.

use trackside_scene::material::Channel;

use super::recipe::{Map, Recipe, neutral};
use super::{environment, ground};

const NEVER_COLOUR: [&str; 11] = [
    "lightmap",
    "_lmap_",
    "_lmbake_",
    "_mask_",
    "_modul_",
    "swatchtint",
    "worldtint",
    "_rcsm_",
    "mainmap",
    "submap",
    "autogloss",
];
const PLACEHOLDERS: [&str; 5] = ["default", "placeholder", "testb", "debug", "missing"];

pub fn unknown_family(r: &Recipe) {
    let has = |name| r.p.texture(name).is_some();
    let step = if has("DiffAlphaTex_A") {
        environment::standard(r);
        "the recipe of environment"
    } else if has("TerrainNormalTexture") && r.p.pair("BlendMapScale").is_some() {
        ground::terrain(r);
        "the recipe of terr_mega"
    } else if has("DecalDiffuseATexture") {
        ground::road_decal(r);
        "the recipe of uber_roaddecal"
    } else if by_name(r) {
        "textures picked by name"
    } else {
        "a plain colour"
    };
    if !r.p.levels.is_empty() {
        let family = if r.p.family.is_empty() { "(no shader found)" } else { &r.p.family };
        r.log.note("Shader families without a recipe that fits, and what stands in", format_args!("{family}: {step}"));
    }
}

struct Candidate {
    name: String,
    file: String,
    hash: u32,
    is_default: bool,
}

/// Fills the channels, and tells whether a colour map was found.
fn by_name(r: &Recipe) -> bool {
    let candidates = r.p.textures().into_iter().map(|texture| Candidate {
        name: texture.name.to_ascii_lowercase(),
        // The underscore lets a token match at the end of a name that has no id.
        file: r.textures.file_name(texture.hash, r.log) + "_",
        hash: texture.hash,
        is_default: texture.is_default,
    });
    let candidates: Vec<_> = candidates.filter(|c| !PLACEHOLDERS.iter().any(|word| c.file.contains(word))).collect();
    // Layer A sorts before later layers, and a parameter's name counts for more than its file's.
    let pick = |label: &str, words: &[&str], tokens: &[&str], never: &[&str], neutral| -> Option<(&Candidate, Map)> {
        let allowed =
            candidates.iter().filter(|c| !never.iter().any(|word| c.name.contains(word) || c.file.contains(word)));
        let ranked = allowed.filter_map(|c| {
            let by_word = words.iter().any(|word| c.name.contains(word));
            let token = tokens.iter().position(|token| c.file.contains(token));
            Some(((c.is_default, !by_word, if by_word { 0 } else { token? }, &c.name), c))
        });
        let (_, best) = ranked.min_by_key(|(rank, _)| *rank)?;
        Some((best, r.read(label, Some(best.hash), r.uv(0), neutral, None))).filter(|(_, map)| map.is_found())
    };

    let colour = pick("Colour", &["diff", "basecol", "albedo"], &["_bclr_", "_diff_"], &NEVER_COLOUR, neutral::COLOUR);
    let plain = r.p.colour("Color").or(r.p.colour("TintColor")).unwrap_or([0.5; 3]);
    r.set(Channel::BaseColour, colour.map_or_else(|| r.g.colour(plain), |(_, map)| map.rgb()));
    match colour {
        Some((_, map)) if r.p.is_on("AlphaTest") || r.is_alpha_tested() => r.cut_out(map.a(), 0.5),
        Some((_, map)) if r.surface.blended => r.set(Channel::Alpha, map.a()),
        _ => {}
    }
    r.set(
        Channel::Normal,
        pick("Normal", &["norm"], &["_nrml_"], &[], neutral::NORMAL).and_then(|(_, map)| map.normal(1.0)),
    );
    let surface = pick("Roughness", &["rough"], &["_extra_"], &[], neutral::ROUGHNESS);
    r.set(Channel::Roughness, surface.map_or_else(|| r.g.scalar(0.8), |(_, map)| map.r()));
    r.set(Channel::Metallic, surface.filter(|(picked, _)| picked.name.contains("met")).map(|(_, map)| map.g()));
    if r.p.is_on("Emissive") {
        r.set(
            Channel::Emission,
            pick("Emission", &["emissive"], &["_emis_"], &[], neutral::BLACK).map(|(_, map)| map.rgb()),
        );
    }
    colour.is_some()
}
