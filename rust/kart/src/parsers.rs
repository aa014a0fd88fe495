//! The parsers by themselves, for fuzzing. Each reads any bytes, and panics only on a bug.

use crate::format::driveline::{self, Graph};
use crate::format::materials;
use crate::format::scene::SceneFile;
use crate::format::spm::Spm;
use crate::format::track::About;
use crate::geometry::{self, Slot};

pub fn spm(bytes: &[u8]) {
    let Ok(spm) = Spm::parse(bytes) else { return };
    let slot = |index: usize| Slot {
        buffers: vec![index],
        uses_vertex_colours: !spm.buffers[index].colours.is_empty(),
        is_one_sided: index.is_multiple_of(2),
    };
    let mesh = geometry::mesh(&spm, &Vec::from_iter((0..spm.buffers.len().min(1000)).map(slot)));
    _ = mesh.expect("a model that parses gives a mesh").into_lists().welded();
}

pub fn xml(bytes: &[u8]) {
    _ = (About::parse(bytes), SceneFile::parse(bytes), materials::parse(bytes));
    _ = (driveline::quads(bytes), Graph::parse(bytes, 1000));
}
