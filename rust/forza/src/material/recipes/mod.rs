//! One recipe for each shader family. They give the dry surface, and leave occlusion to the renderer.

mod close_up;
mod environment;
mod fallback;
mod ground;
mod nature;
mod recipe;
mod small;
mod weathering;
mod window;

use trackside_scene::Material;

pub use close_up::layer_material;
pub use ground::{CLOSE_UP_FAMILIES, Mapping};
pub use recipe::Site;

use super::{MeshTraits, Parameters};
use crate::shared::Log;
use crate::textures::Textures;
use recipe::Recipe;

type Cook = fn(&Recipe);

/// A family's recipe, and the flat colour that stands for it in solid views and in imports without textures.
fn family(name: &str) -> Option<(Cook, [f32; 3])> {
    const GREY: [f32; 3] = [0.5; 3];
    const WATER: [f32; 3] = [0.03, 0.1, 0.16];
    Some(match name {
        "environment" | "environment_skinned" => (environment::standard, [0.55, 0.53, 0.5]),
        "environment_plot" => (environment::standard, [0.35, 0.34, 0.33]),
        "environment_signage" => (environment::signage, [0.1, 0.25, 0.6]),
        "environmentdeferreddecal" => (environment::wall_decal, [0.4, 0.38, 0.35]),
        "projection_lod" => (environment::projection_lod, GREY),
        "terr_mega" | "terr_distant" => (ground::terrain, [0.14, 0.2, 0.07]),
        "uber_megaroad" | "uber_megaroad_edge" => (ground::rural_road, [0.09, 0.09, 0.085]),
        "uber_road" => (ground::city_road, [0.07, 0.07, 0.075]),
        "uber_roaddecal" | "uber_roaddecalretro" => (ground::road_decal, [0.8, 0.8, 0.76]),
        "uber_rock" | "uber_rock_array" => (nature::rock, [0.26, 0.24, 0.21]),
        "uber_foliage" => (nature::foliage, [0.06, 0.17, 0.04]),
        "uber_branch" => (nature::bark, [0.12, 0.08, 0.05]),
        "uber_water" => (nature::inland_water, WATER),
        "ocean" | "ocean_shoreline" => (nature::ocean, WATER),
        "ocean_vista" => (nature::far_ocean, WATER),
        "glass" => (small::glass, [0.2, 0.3, 0.35]),
        "window_linecastroom" => (window::window, [0.05, 0.07, 0.09]),
        "uberlod" => (small::far_lod, GREY),
        "uber_asset_animated" | "anim_flag" => (small::animated, GREY),
        "anim_ledflipbookpanel" => (small::led_panel, [0.1; 3]),
        "snow" => (small::snow, [0.85, 0.87, 0.9]),
        "diff1" => (small::diffuse, GREY),
        "emissiveonly" => (small::constant, [0.9, 0.85, 0.7]),
        "pylon_cables" => (small::constant, [0.03; 3]),
        _ => return None,
    })
}

/// The colour map of a family whose parameter names are known only from notes, and may be wrong.
fn unconfirmed_colour(parameters: &Parameters) -> Option<&'static str> {
    Some(match parameters.family.as_str() {
        "uber_rock" | "diff1" => "DiffuseA",
        "uber_rock_array" => "MacroDiffuse",
        "window_linecastroom" if parameters.is_on("FrameTex") => "FrameDiffuseandMask",
        "uberlod" | "uber_asset_animated" | "anim_flag" => "DiffuseATexture",
        "anim_ledflipbookpanel" => "FlipbookTexture",
        "snow" => "BaseColor",
        _ => return None,
    })
}

pub fn build(
    name: &str,
    parameters: &Parameters,
    surface: MeshTraits,
    site: Site,
    textures: &Textures,
    log: &Log,
) -> Material {
    let (cook, preview) = family(&parameters.family).unwrap_or((fallback::unknown_family, [0.5; 3]));
    if textures.limit == 0 {
        let family = if parameters.family.is_empty() { "Default" } else { &parameters.family };
        return Material::flat(family, &parameters.family, preview);
    }
    let recipe = Recipe::new(name, parameters, surface, site, textures, log);
    if unconfirmed_colour(parameters).is_some_and(|name| parameters.texture(name).is_none()) {
        fallback::unknown_family(&recipe);
    } else {
        cook(&recipe);
    }
    recipe.finish(preview)
}
