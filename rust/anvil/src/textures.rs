//! The textures that materials use: found while planning, and read in the stream.

use rustc_hash::FxHashMap;
use trackside_scene::{Report, Result, Texture, TextureId, TextureInfo};

use crate::archive::{Object, Place};
use crate::format::Reader;
use crate::format::object::Class;
use crate::format::texture::{TextureHeader, TextureSpec};
use crate::install::Install;
use crate::srgb;

/// What a slot takes a texture for. That decides its colour space, as the game ignores the texture's own flag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Colour,
    Data,
    Normals,
}

/// A texture that can be read.
pub struct StoredTexture {
    place: Place,
    name: String,
    pub header: TextureHeader,
    /// The mean of its stored RGBA.
    pub mean: [f32; 4],
}

fn read(object: &mut Object, header: &TextureHeader, limit: u32, srgb: bool) -> Result<Texture> {
    let level = header.level(limit).map_err(|cause| object.fault(cause))?;
    let pixels = object.part(level.start, level.size)?;
    Texture::new(level.width, level.height, level.encoding, srgb, pixels).map_err(|cause| object.fault(cause))
}

/// Colours are weighted by alpha, so that the background of a cut-out does not count.
fn mean(texture: &Texture) -> [f32; 4] {
    let (pixels, mut sum) = (texture.pixels(), [0.0; 4]);
    for &[red, green, blue, alpha] in &pixels {
        let weight = alpha.max(1e-3);
        sum = [sum[0] + red * weight, sum[1] + green * weight, sum[2] + blue * weight, sum[3] + weight];
    }
    [sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3], sum[3] / pixels.len() as f32]
}

impl StoredTexture {
    fn open(install: &Install, material: &Object, spec: u32) -> Result<Self> {
        let mut spec = install.follow(material, spec, Class::TEXTURE_SPEC, "texture spec")?;
        let id = spec.parse(|body| Reader(body).read::<TextureSpec>())?.texture;
        let mut object = install.follow(&spec, id, Class::TEXTURE, "texture")?;
        let header = object.part(0, TextureHeader::SIZE)?;
        let header: TextureHeader = Reader(&header).read().map_err(|cause| object.fault(cause))?;
        let mean = mean(&read(&mut object, &header, 8, false)?);
        Ok(Self { place: object.place, name: object.name, header, mean })
    }
}

/// A texture of the plan.
pub struct Planned {
    place: Place,
    header: TextureHeader,
    srgb: bool,
    limit: u32,
}

impl Planned {
    pub fn read(&self) -> Result<Texture> {
        read(&mut self.place.open()?, &self.header, self.limit, self.srgb)
    }
}

/// Finds each texture once. Copies of a spec or texture in other cells are identical, so ids are enough.
#[derive(Default)]
pub struct Textures {
    /// The longest side wanted; 0 for no textures.
    limit: u32,
    by_spec: FxHashMap<u32, Option<StoredTexture>>,
    ids: FxHashMap<(u32, bool), TextureId>,
    pub planned: Vec<(TextureInfo, Planned)>,
}

impl Textures {
    pub fn new(limit: u32) -> Self {
        Self { limit, ..Self::default() }
    }

    /// Looks for the texture behind a spec of `material`, unless that was done before.
    pub fn find(&mut self, install: &Install, material: &Object, spec: u32, report: &mut Report) {
        if spec != 0 {
            self.by_spec.entry(spec).or_insert_with(|| {
                let source = StoredTexture::open(install, material, spec);
                source.map_err(|error| report.warn("Missing or damaged textures, left out", error)).ok()
            });
        }
    }

    /// What [`find`](Self::find) found.
    pub fn source(&self, spec: u32) -> Option<&StoredTexture> {
        self.by_spec.get(&spec)?.as_ref()
    }

    /// Adds a texture that was found to the plan, unless textures are not wanted.
    pub fn plan(&mut self, spec: u32, role: Role) -> Option<TextureId> {
        let StoredTexture { place, name, header, mean } =
            self.by_spec.get(&spec)?.as_ref().filter(|_| self.limit > 0)?;
        let srgb = role == Role::Colour;
        Some(*self.ids.entry((place.id(), srgb)).or_insert_with(|| {
            let sizes = header.level(self.limit).map(|level| (u64::from(level.width * level.height), level.size));
            let ((pixels, bytes), [red, green, blue, alpha]) = (sizes.unwrap_or_default(), *mean);
            let neutral = match role {
                Role::Colour => glam::Vec3::from(srgb::decode([red, green, blue])).extend(alpha).into(),
                Role::Data => *mean,
                Role::Normals => [0.5; 4],
            };
            let info = TextureInfo { name: name.clone(), neutral, pixels, bytes };
            self.planned.push((info, Planned { place: place.clone(), header: *header, srgb, limit: self.limit }));
            TextureId(self.planned.len() - 1)
        }))
    }
}
