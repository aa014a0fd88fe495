//! One `.modelbin` with its blobs resolved by id.

use std::sync::Arc;

use glam::DMat4;
use rustc_hash::FxHashMap;
use trackside_scene::{Bounds, Key};

use crate::axes;
use crate::format::bundle::{Blob, Bundle};
use crate::format::material::MaterialFile;
use crate::format::model::{Draw, ModelHeader, Skeleton, VertexFormat, buffer_elements};
use crate::format::{Parsed, parse};

/// A material instance. Names repeat between models, so `key` identifies it.
#[derive(Debug, Default)]
pub struct Instance {
    pub name: String,
    pub key: Key,
    /// `None` for an empty blob, which is normal.
    pub material: Option<Arc<MaterialFile>>,
}

pub struct ModelFile<'a> {
    pub header: ModelHeader,
    /// In table order, which the variant table follows. One bad mesh leaves the others usable.
    pub draws: Vec<Parsed<Draw>>,
    /// The model's own box, in scene axes.
    pub bounds: Bounds,
    bundle: Bundle<'a>,
    by_id: FxHashMap<([u8; 4], i32), Blob>,
}

impl<'a> ModelFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        let bundle = Bundle::parse(bytes)?;
        let model = bundle.require(b"Modl")?;
        let header = ModelHeader::parse(bundle.data(model)?, model.version)?;
        let draws: Vec<_> = bundle.all(b"Mesh").map(|blob| Draw::parse(bundle.data(blob)?, blob.version)).collect();
        // Meshes may share indices, but not so often that a small file becomes a vast model.
        let counts =
            draws.iter().flatten().map(|draw| draw.index_count as usize).filter(|count| *count <= bytes.len() / 2);
        if counts.sum::<usize>() > 4 * bytes.len() {
            return Err("its meshes overlap, as together they have far more triangles than the file".into());
        }
        let mut by_id = FxHashMap::default();
        for tag in [b"MatI", b"IndB", b"VLay", b"VerB"] {
            // A blob without an id can only be meant by its position.
            by_id.extend(
                bundle.all(tag).zip(0..).map(|(blob, position)| ((*tag, bundle.id(blob).unwrap_or(position)), *blob)),
            );
        }
        let is_sane = |corners: &[[f32; 3]; 2]| corners.as_flattened().iter().all(|value| value.abs() < 1e9);
        let quantised = draws
            .iter()
            .flatten()
            .map(|draw| [-1.0, 1.0].map(|side| [0, 1, 2].map(|axis| draw.translate[axis] + side * draw.scale[axis])));
        let corners: Vec<_> = match bundle.bounds(model).filter(is_sane) {
            Some(corners) => vec![corners],
            None => quantised.filter(is_sane).collect(),
        };
        let bounds = corners.into_iter().flatten().map(axes::point).collect();
        Ok(Self { header, draws, bounds, bundle, by_id })
    }

    fn blob(&self, tag: &[u8; 4], id: i32) -> Parsed<&Blob> {
        self.by_id.get(&(*tag, id)).ok_or_else(|| format!("it has no {} blob with id {id}", tag.escape_ascii()))
    }

    /// The elements of an `IndB` or `VerB`.
    pub fn buffer(&self, tag: &[u8; 4], id: i32) -> Parsed<&'a [u8]> {
        let blob = self.blob(tag, id)?;
        buffer_elements(self.bundle.data(blob)?, blob.version)
    }

    pub fn layout(&self, draw: &Draw) -> Parsed<VertexFormat> {
        parse(self.bundle.data(self.blob(b"VLay", draw.layout)?)?)
    }

    pub fn instance(&self, id: i16) -> Parsed<Instance> {
        let blob = self.blob(b"MatI", id.into())?;
        let (name, data) = (self.bundle.name(blob), self.bundle.data(blob)?);
        let material = (!data.is_empty()).then(|| MaterialFile::parse(data).map(Arc::new)).transpose()?;
        Ok(Instance { key: Key::of((&name, Key::of_bytes(data))), name, material })
    }

    /// Whether a car importer would move this mesh. Tracks ignore the skeleton.
    pub fn has_posed_bone(&self, draw: &Draw) -> bool {
        let skeleton = self.bundle.require(b"Skel").and_then(|blob| parse::<Skeleton>(self.bundle.data(blob)?));
        let Ok(Skeleton { bones }) = skeleton else { return false };
        let bone = |index: i16| bones.get(usize::try_from(index).ok()?);
        let mut ancestry =
            std::iter::successors(bone(draw.bone), |(_, [parent, ..], _)| bone(*parent)).take(bones.len());
        let is_identity =
            |matrix: &[f32; 16]| DMat4::from_cols_array(&matrix.map(f64::from)).abs_diff_eq(DMat4::IDENTITY, 1e-5);
        draw.skin_influences == 0 && !ancestry.all(|(.., matrix)| is_identity(matrix))
    }
}
