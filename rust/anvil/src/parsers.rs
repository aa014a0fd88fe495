//! Each parser on bytes alone, taken as far as an import takes it, for `trackside-checks`.

use trackside_scene::tree::Tree;

use crate::{Options, TreeReading};

use crate::format::entity::{Entity, LodSelector};
use crate::format::light::{SkyLight, StoredLamp};
use crate::format::material::GenericMaterial;
use crate::format::texture::{TextureHeader, TextureSpec};
use crate::format::{Reader, lzo2a};
use crate::{RealTree, geometry, grind};

pub use crate::format::block::checksum;

/// A compressed chunk, after two bytes that give its decoded size.
pub fn lzo2a(bytes: &[u8]) {
    if let Some((size, stream)) = bytes.split_first_chunk() {
        _ = lzo2a::decode(stream, u16::from_le_bytes(*size).into());
    }
}

/// The body of a mesh.
pub fn mesh(body: &[u8]) {
    let lift = Some(geometry::Lift::new(0.0, &glam::DAffine3::IDENTITY));
    _ = geometry::summarise(body).map(|summary| geometry::decode(body, &Vec::from_iter(0..summary.ranges.len()), lift));
}

/// The body of an entity, a LOD selector, a light, a material or a texture.
pub fn object(body: &[u8]) {
    _ = Entity::parse(body).map(|entity| entity.grinds.map(|grinds| grind::lines(&grinds, &entity.transform)));
    _ = (SkyLight::parse(body), [false, true].map(|is_spot| StoredLamp::parse(body, is_spot)));
    _ = (GenericMaterial::parse(body), Reader(body).read::<TextureSpec>());
    _ = Reader(body).read::<LodSelector>().map(|selector| selector.choose(1));
    _ = Reader(body).read::<TextureHeader>().map(|header| [1, 64, u32::MAX].map(|limit| header.level(limit)));
}

/// The body of a tree, in each reading.
pub fn tree(body: &[u8]) {
    for reading in [TreeReading::Automatic, TreeReading::Aligned, TreeReading::Mixed, TreeReading::Tail] {
        let request =
            Options { tree_reading: reading, scale_leaves: reading == TreeReading::Aligned, ..Options::default() };
        if let Ok(RealTree { branches, crown, findings, .. }) = RealTree::parse(body, &request) {
            _ = (findings.to_string(), Tree::new(branches, crown).mesh(3));
        }
    }
}
