//! Terrain, roads and road paint.

use glam::IVec2;
use trackside_scene::material::{Channel, DETAIL, Math, Value, Wrap};

use super::environment::GAMMA;
use super::recipe::{Coords, Map, Recipe, neutral};
use crate::cells::TERRAIN_CELL;
use crate::material::Parameters;

/// How the names of the families that show the close-up ground start.
pub const CLOSE_UP_FAMILIES: [&str; 2] = ["terr_mega", "uber_megaroad"];

/// From east and north to a place on a far-field map.
#[derive(Debug, Clone, Copy)]
pub struct Mapping {
    pub scale: [f32; 2],
    pub offset: [f32; 2],
}

impl Mapping {
    /// Each map reaches a quarter of a metre past its cell, and its first row is north.
    const SPAN: f64 = TERRAIN_CELL + 0.5;
    const CELL_SCALE: [f32; 2] = [(1.0 / Self::SPAN) as f32, (-1.0 / Self::SPAN) as f32];

    pub fn of_cell(cell: IVec2) -> Self {
        let corner = cell.as_dvec2() * TERRAIN_CELL;
        let offset = [0.25 - corner.x, corner.y + TERRAIN_CELL + 0.25];
        Self { scale: Self::CELL_SCALE, offset: offset.map(|metres| (metres / Self::SPAN) as f32) }
    }

    /// Each value from the first of `materials` that sets it, or else from the cell. A shader's default cannot belong
    /// to any one cell, so it counts as missing.
    pub fn stored(materials: &[&Parameters], cell: Option<IVec2>) -> Option<Self> {
        let values = |name| materials.iter().filter(move |p| p.sets(name)).filter_map(move |p| p.pair(name));
        let scale = values("BlendMapScale").find(|scale| *scale != [0.0; 2]).unwrap_or(Self::CELL_SCALE);
        let offset = values("BlendMapOffset").next().or(cell.map(|cell| Self::of_cell(cell).offset))?;
        Some(Self { scale, offset })
    }
}

/// Reads a far-field map. What a rural road lacks comes from its cell's ground.
fn far_field<'a>(r: &'a Recipe, name: &str, label: &str, neutral: [f32; 4]) -> Map<'a> {
    let materials: Vec<&Parameters> = [Some(r.p), r.site.ground].into_iter().flatten().collect();
    let read = |owner: usize| {
        let hash = materials[owner].texture(name).filter(|_| materials[owner].sets(name))?;
        let Mapping { scale, offset } = Mapping::stored(&materials[owner..], r.site.cell)?;
        let at = r.anchored().tile(scale).shift(offset);
        Some(r.read(label, Some(hash), at, neutral, Some(Wrap::Clamp))).filter(Map::is_found)
    };
    (0..materials.len()).find_map(read).unwrap_or_else(|| r.read(label, None, r.anchored(), neutral, None))
}

/// The two parameter names are the opposite of what the maps hold.
fn ground_colour<'a>(r: &'a Recipe) -> Map<'a> {
    let g = &r.g;
    let main = far_field(r, "TerrainColourTexture", "Normal and Brightness", neutral::NORMAL);
    let hue = far_field(r, "TerrainNormalTexture", "Hue", neutral::COLOUR);
    let colour = g.label("Far-Field Colour", g.mul(hue.rgb(), g.mul(main.a(), main.a())));
    r.set(Channel::BaseColour, g.call(&DETAIL, &[colour]));
    let gloss = far_field(r, "TerrainGlossTexture", "Roughness", [0.8 * 0.93; 4]);
    r.set(Channel::Roughness, if gloss.is_found() { g.ramp(gloss.r(), 0.0, 0.93) } else { g.scalar(0.8) });
    let shows_close_up = CLOSE_UP_FAMILIES.iter().any(|family| r.p.family.starts_with(family));
    if let Some((cell, close_up)) = r.site.cell.zip(r.site.close_up).filter(|_| shows_close_up) {
        super::close_up::blend(r, cell, close_up);
    }
    main
}

pub fn terrain(r: &Recipe) {
    let main = ground_colour(r);
    r.set(
        Channel::Normal,
        main.unpacked().filter(|_| r.site.pivot.is_some()).map(|normal| r.g.mesh_normal_map(normal)),
    );
}

pub fn rural_road(r: &Recipe) {
    ground_colour(r);
}

fn road_layer<'a>(r: &'a Recipe, layer: char) -> (Map<'a>, Map<'a>) {
    let name = |suffix: &str| format!("UberRoad{layer}{suffix}");
    let at: Coords = match r.number(&name("UVSet"), 0.0) {
        set if set < 0.0 => r.world().tile([1.0, -1.0]).tile(r.tiling(&name("WorldUVScale"))),
        set => r.uv(set as u8),
    };
    let at = at.tile(r.tiling(&name("UVTiling")));
    (r.map(&name("DiffuseTexture"), at, neutral::ROUGH_COLOUR), r.map(&name("NormalTexture"), at, [0.5, 0.5, 1.0, 0.5]))
}

/// The modulate map of a road or its paint.
fn wear<'a>(r: &'a Recipe) -> Map<'a> {
    let at = r.uv(r.number("ModulateUV", 0.0) as u8).tile(r.tiling("ModulateUVTiling"));
    r.map("ModulateTexture", at, neutral::WHITE)
}

pub fn city_road(r: &Recipe) {
    let g = &r.g;
    let upper_layers = r.p.road_layers() - 1;
    let (base, relief) = road_layer(r, 'A');
    let (mut colour, mut roughness, mut normal) = (base.rgb(), base.a(), relief.normal(1.0));
    let weights = (upper_layers > 0).then(|| r.map("BlendTexture", r.uv(2), neutral::BLACK)).filter(Map::is_found);
    if let Some(weights) = weights {
        let shuffle = r.p.vector("BlendShuffle").unwrap_or([0.0, 1.0, 2.0, 3.0]);
        let softness = r.number("BlendSmoothness", 0.0).max(0.001);
        for (layer, channel) in "BCD".chars().zip(shuffle).take(upper_layers) {
            let (upper, relief) = road_layer(r, layer);
            let reach = g.add(g.affine(weights.channel(channel as usize), 1.0 + softness, -1.0), relief.a());
            let share = g.label(&format!("Share of Layer {layer}"), g.smoothstep(g.scale(reach, 1.0 / softness)));
            colour = g.mix(colour, upper.rgb(), share);
            roughness = g.mix(roughness, upper.a(), share);
            normal = r.mix_normals(normal, relief.normal(1.0), share);
        }
    }
    let tint = r.map("TintTexture", r.uv(2), neutral::OVERLAY);
    colour = g.overlay(colour, tint.rgb());
    let has_relief = r.p.is_on("ModulateNormal");
    let wear = (tint.is_found() && (has_relief || r.p.is_on("Modulate"))).then(|| wear(r)).filter(Map::is_found);
    if let Some(wear) = wear {
        colour = g.label("Wear", g.mul(colour, g.mix(g.scalar(1.0), wear.a(), tint.a())));
        roughness = g.mul(roughness, g.mix(g.scalar(1.0), wear.b(), tint.a()));
        if let Some(relief) = wear.normal(r.number("ModulateNormalScale", 1.0)).filter(|_| has_relief) {
            let (tilt, below) = (g.sub(relief, g.scene_normal()), normal.unwrap_or_else(|| g.scene_normal()));
            normal = Some(g.math(Math::Normalize, &[g.math(Math::MultiplyAdd, &[tilt, tint.a(), below])]));
        }
    }
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Roughness, roughness);
    r.set(Channel::Normal, normal);
}

pub fn road_decal(r: &Recipe) {
    let (g, is_retro) = (&r.g, r.p.family == "uber_roaddecalretro");
    let at = r.uv(0).tile(r.tiling("RoadUVMultiplierA"));
    let paint = r.map("DecalDiffuseATexture", at, neutral::ROUGH_COLOUR);
    let relief = r.map("DecalNormalA", at, neutral::NORMAL);
    let (mut colour, mut roughness) = (paint.rgb(), paint.a());
    if let Some(tint) = r.p.colour("ObjectTintColor").filter(|_| r.p.is_on("PerObjectTint0OnOff")) {
        colour = g.label("Object Tint", g.overlay(colour, g.pow(g.colour(tint), 1.0 / GAMMA)));
    }
    if let Some(tint) = r.vertex(2).filter(|_| r.p.is_on("Tint")) {
        colour = g.label("Vertex Tint", g.overlay(colour, tint));
    }
    if let Some(amount) = r.vertex(0).filter(|_| r.p.is_on("Modulate")) {
        let wear = wear(r);
        let share = g.label(
            "Wear",
            g.mul(amount, g.saturate(g.add(relief.a(), g.scalar(1.0 - r.number("HeightInfluence", 0.0))))),
        );
        colour = g.mul(colour, g.mix(g.scalar(1.0), wear.a(), share));
        roughness = g.mul(roughness, g.mix(g.scalar(1.0), wear.b(), share));
    }
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Roughness, roughness);
    r.set(Channel::Normal, relief.normal(1.0));
    if !is_retro && r.p.is_on("Metalness") {
        r.set(Channel::Metallic, r.map("Mask_MetalnessATexture", at, neutral::BLACK).r());
    }
    if is_retro || r.p.switch("AlphaMask").unwrap_or(!r.p.has_names()) {
        r.set(Channel::Alpha, decal_coverage(r, is_retro));
    }
}

/// The game dithers its alpha test, which averages to this. A decal without its mask is hidden.
fn decal_coverage(r: &Recipe, is_retro: bool) -> Value {
    let (g, mask) = (&r.g, r.map("DecalMaskATexture", r.uv(0), neutral::BLACK));
    if !mask.is_found() {
        return g.scalar(0.0);
    }
    let fade = r.vertex(1).filter(|_| r.p.is_on("AlphaFadeOnOff")).unwrap_or_else(|| g.scalar(1.0));
    let value = match is_retro && r.p.is_on("HeightAlpha") {
        true => g.ramp(g.add(mask.r(), fade), 1.0, 1.0 + r.number("MaxHeightAlpha", 1.0)),
        false => g.mul(mask.r(), fade),
    };
    g.label("Coverage", g.math(Math::Multiply, &[value, g.ramp(value, 0.2, 0.4)]))
}
