//! What every recipe works with: coordinates in the game's orientation, texture reads, and the channels to fill.

use std::cell::RefCell;

use glam::{DVec2, DVec3, IVec2};
use trackside_scene::Material;
use trackside_scene::material::{Channel, Filter, Graph, Math, UNPACK_NORMAL, Value, Wrap};

use crate::format::ocean::Sea;
use crate::ground::CloseUp;
use crate::material::frames::FrameTable;
use crate::material::{MeshTraits, Parameters};
use crate::shared::Log;
use crate::textures::{Found, Textures};

/// What a missing map reads as.
pub mod neutral {
    pub const COLOUR: [f32; 4] = [0.5, 0.5, 0.5, 1.0];
    /// For a layer over something else, which would otherwise be a grey rectangle.
    pub const CLEAR: [f32; 4] = [0.5, 0.5, 0.5, 0.0];
    /// A colour with roughness in its alpha.
    pub const ROUGH_COLOUR: [f32; 4] = [0.5, 0.5, 0.5, 0.8];
    pub const NORMAL: [f32; 4] = [0.5, 0.5, 1.0, 1.0];
    /// Roughness, metal and occlusion.
    pub const ROUGHNESS: [f32; 4] = [0.8, 0.0, 1.0, 1.0];
    pub const OVERLAY: [f32; 4] = [0.5; 4];
    pub const WHITE: [f32; 4] = [1.0; 4];
    pub const BLACK: [f32; 4] = [0.0; 4];
}

/// Where on the map a material is used.
#[derive(Debug, Clone, Copy)]
pub struct Site<'a> {
    /// The scene's origin.
    pub origin: DVec3,
    /// The mesh's own origin, if its vertices are where they belong on the map.
    pub pivot: Option<DVec2>,
    pub cell: Option<IVec2>,
    /// The ground of the same cell and season.
    pub ground: Option<&'a Parameters>,
    pub close_up: Option<&'a CloseUp>,
    pub frames: Option<FrameTable>,
    pub sea: Sea,
}

/// Texture coordinates `scale * source + offset`, with v running down the image as the game has it.
#[derive(Debug, Clone, Copy)]
pub struct Coords {
    /// `None` if the mesh lacks the UV set, which drops the map.
    source: Option<Value>,
    /// The UV set that gives tangents; `None` for coordinates from the position.
    set: Option<u8>,
    scale: DVec2,
    offset: DVec2,
}

impl Coords {
    /// From coordinates whose v runs up the image.
    pub fn flipped(source: Value) -> Self {
        Self { source: Some(source), set: None, scale: DVec2::new(1.0, -1.0), offset: DVec2::Y }
    }

    pub fn tile(self, [u, v]: [f32; 2]) -> Self {
        let tiling = DVec2::new(u.into(), v.into());
        Self { scale: self.scale * tiling, offset: self.offset * tiling, ..self }
    }

    pub fn shift(self, [u, v]: [f32; 2]) -> Self {
        Self { offset: self.offset + DVec2::new(u.into(), v.into()), ..self }
    }

    /// Cell `(column, row)` of an atlas, from the top left.
    pub fn cell(self, cell: [f32; 2], counts: [f32; 2]) -> Self {
        self.shift(cell).tile(counts.map(|count| 1.0 / count.max(1.0)))
    }

    /// The same coordinates from another source, such as their fractional part.
    pub fn through(self, change: impl FnOnce(Value) -> Value) -> Self {
        Self { source: self.source.map(change), ..self }
    }
}

/// A texture read, or the neutral value that stands in for it.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    g: &'a Graph,
    sample: Option<Value>,
    neutral: [f32; 4],
    at: Coords,
    /// How many colour channels the texture stores. The game reads 0 from the others.
    pub channels: usize,
}

impl Map<'_> {
    pub fn is_found(&self) -> bool {
        self.sample.is_some()
    }

    pub fn rgb(&self) -> Value {
        let [r, g, b, _] = self.neutral;
        let stored = || self.g.colour([0, 1, 2].map(|channel| f32::from(channel < self.channels)));
        self.sample.map_or_else(|| self.g.colour([r, g, b]), |sample| self.g.mul(sample, stored()))
    }

    /// Red, green, blue or alpha.
    pub fn channel(&self, index: usize) -> Value {
        match self.sample {
            None => self.g.scalar(self.neutral[index.min(3)]),
            Some(sample) if index >= 3 => self.g.alpha(sample),
            Some(sample) if index < self.channels => self.g.component(sample, index),
            Some(_) => self.g.scalar(0.0),
        }
    }

    pub fn r(&self) -> Value {
        self.channel(0)
    }

    pub fn g(&self) -> Value {
        self.channel(1)
    }

    pub fn b(&self) -> Value {
        self.channel(2)
    }

    pub fn a(&self) -> Value {
        self.channel(3)
    }

    /// The normal in red and green with its z rebuilt, as a colour; `None` if the map cannot hold one.
    pub fn unpacked(&self) -> Option<Value> {
        self.sample.filter(|_| self.channels >= 2).map(|sample| self.g.call(&UNPACK_NORMAL, &[sample]))
    }

    /// The map as a world-space normal. Without a UV set the tangents are level, which suits ground.
    pub fn normal(&self, strength: f32) -> Option<Value> {
        let (g, colour) = (self.g, self.unpacked()?);
        Some(match self.at.set {
            Some(set) => g.normal_map(colour, set, strength),
            None => {
                let local = g.affine(colour, 2.0, -1.0);
                // Green points to the top of the image, against v.
                let axes = self.at.scale.signum().as_vec2() * strength;
                let slopes = g.mul(local, g.vector([axes.x, -axes.y, 0.0]));
                g.math(
                    Math::Normalize,
                    &[g.math(Math::MultiplyAdd, &[g.scene_normal(), g.component(local, 2), slopes])],
                )
            }
        })
    }
}

/// One material being built.
pub struct Recipe<'a> {
    pub g: Graph,
    pub p: &'a Parameters,
    pub surface: MeshTraits,
    pub site: Site<'a>,
    pub textures: &'a Textures,
    pub log: &'a Log,
    name: &'a str,
    channels: RefCell<Vec<(Channel, Value)>>,
}

impl<'a> Recipe<'a> {
    pub fn new(
        name: &'a str,
        p: &'a Parameters,
        surface: MeshTraits,
        site: Site<'a>,
        textures: &'a Textures,
        log: &'a Log,
    ) -> Self {
        Self { g: Graph::default(), p, surface, site, textures, log, name, channels: RefCell::default() }
    }

    pub fn finish(self, preview: [f32; 3]) -> Material {
        Material::new(self.name, &self.p.family, preview, self.g, &self.channels.into_inner())
    }

    /// Fills a channel, unless `value` is `None`.
    pub fn set(&self, channel: Channel, value: impl Into<Option<Value>>) {
        self.channels.borrow_mut().extend(value.into().map(|value| (channel, value)));
    }

    /// Makes the surface a cut-out.
    pub fn cut_out(&self, alpha: Value, threshold: f32) {
        self.set(Channel::Alpha, self.g.label("Alpha Test", self.g.step(alpha, threshold)));
    }

    /// For families that have no switch of their own.
    pub fn is_alpha_tested(&self) -> bool {
        self.p.is_alpha_tested() || self.surface.cut_out
    }

    pub fn number(&self, name: &str, default: f32) -> f32 {
        self.p.number(name).unwrap_or(default)
    }

    pub fn colour(&self, name: &str, default: f32) -> Value {
        self.g.colour(self.p.colour(name).unwrap_or([default; 3]))
    }

    pub fn tiling(&self, name: &str) -> [f32; 2] {
        self.p.pair(name).unwrap_or([1.0; 2])
    }

    pub fn offset(&self, name: &str) -> [f32; 2] {
        self.p.pair(name).unwrap_or_default()
    }

    /// A channel of the vertex colour, if the mesh has one.
    pub fn vertex(&self, index: usize) -> Option<Value> {
        let colour = self.surface.has_colour.then(|| self.g.vertex_colour())?;
        Some(if index == 3 { self.g.alpha(colour) } else { self.g.component(colour, index) })
    }

    pub fn uv(&self, set: u8) -> Coords {
        let source = (set < 8 && self.surface.uv_sets >> set & 1 == 1).then(|| self.g.uv(set));
        // The mesh's v was flipped on import.
        Coords { source, set: Some(set), scale: DVec2::new(1.0, -1.0), offset: DVec2::Y }
    }

    /// Absolute east and north, from the position in the scene.
    pub fn world(&self) -> Coords {
        Coords {
            source: Some(self.g.scene_position()),
            set: None,
            scale: DVec2::ONE,
            offset: self.site.origin.truncate(),
        }
    }

    /// A position, and what makes it absolute. It is the mesh's own where possible, so that moving it slides no map.
    pub fn anchor(&self) -> (Value, DVec2) {
        self.site
            .pivot
            .map_or_else(|| (self.g.scene_position(), self.site.origin.truncate()), |at| (self.g.mesh_position(), at))
    }

    /// As [`world`](Self::world), from the [`anchor`](Self::anchor).
    pub fn anchored(&self) -> Coords {
        let (position, offset) = self.anchor();
        Coords { source: Some(position), offset, ..self.world() }
    }

    /// Reads the texture parameter `name`.
    pub fn map(&self, name: &str, at: Coords, neutral: [f32; 4]) -> Map<'_> {
        self.read(name, self.p.texture(name), at, neutral, None)
    }

    /// Reads the texture with a path hash. `wrap` overrides the texture's own addressing.
    pub fn read(&self, label: &str, hash: Option<u32>, at: Coords, neutral: [f32; 4], wrap: Option<Wrap>) -> Map<'_> {
        let mut map = Map { g: &self.g, sample: None, neutral, at, channels: 3 };
        if let Some((source, found)) = at.source.and_then(|source| Some((source, self.find(hash?, false, neutral)?))) {
            let wrap = wrap.unwrap_or(found.wrap);
            let mut offset = DVec2::new(at.offset.x, 1.0 - at.offset.y);
            if wrap == Wrap::Repeat && at.set.is_none() {
                // Whole repeats change nothing, and kilometres of them would cost precision.
                offset = offset.fract_gl();
            }
            let scale = (at.scale * DVec2::new(1.0, -1.0)).as_vec2();
            let at = self.g.mapping(source, scale.into(), 0.0, offset.as_vec2().into());
            map.sample = Some(self.g.label(label, self.g.sample(found.handle, at, wrap, Filter::Linear)));
            map.channels = found.encoding.colour_channels();
        }
        map
    }

    /// Reads one texel of a palette at full size. `v` runs down the image.
    pub fn palette(&self, name: &str, u: Value, v: Value) -> Option<Value> {
        let (g, found) = (&self.g, self.find(self.p.texture(name)?, true, neutral::WHITE)?);
        let at = g.label("Palette Cell", g.combine([u, g.one_minus(v), g.scalar(0.0)]));
        Some(g.label(name, g.sample(found.handle, at, Wrap::Clamp, Filter::Closest)))
    }

    fn find(&self, hash: u32, whole: bool, neutral: [f32; 4]) -> Option<Found> {
        let found = self.textures.find(hash, whole, neutral, self.log);
        if found.is_none() {
            let line = format_args!(
                "{}: it is in none of the game's archives, or cannot be read",
                self.textures.file_name(hash, self.log)
            );
            self.log.warn("Missing textures, replaced by a neutral value (a healthy install lacks a few)", line);
        }
        found
    }

    /// Blends two world-space normals, either of which may be the mesh's own.
    pub fn mix_normals(&self, a: Option<Value>, b: Option<Value>, share: Value) -> Option<Value> {
        let g = &self.g;
        a.or(b)?;
        let [a, b] = [a, b].map(|normal| normal.unwrap_or_else(|| g.scene_normal()));
        Some(g.math(Math::Normalize, &[g.mix(a, b, share)]))
    }
}
