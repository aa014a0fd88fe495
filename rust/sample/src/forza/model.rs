//! `.modelbin` files.

use glam::{DVec3, Vec2, Vec3};

use super::grub::{Blob, bundle};
use super::{Family, Material, Season, intern};
use crate::bytes::Bytes;
use crate::modelling::{Mesh, Vertex};

const SNORM_MAX: f32 = 32767.0;
const OCCLUDER_FLAGS: u16 = 0x58;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lod {
    Level(u8),
    /// The only file of a simple model or, beside files with levels, a breakage fragment.
    None,
}

struct Part {
    mesh: Mesh,
    /// One per material variant; none for an occluder.
    looks: Vec<Material>,
}

/// The contents of one file.
pub struct Model {
    pub(super) lod: Lod,
    parts: Vec<Part>,
    /// Where the meshes' origin lies, for a model that is stored in world space.
    world_origin: Option<DVec3>,
}

/// An axis-aligned box.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub centre: Vec3,
    pub half: Vec3,
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let grow = |(low, high): (Vec3, Vec3), point| (low.min(point), high.max(point));
        let (low, high) = points.into_iter().fold((Vec3::MAX, Vec3::MIN), grow);
        Self { centre: (low + high) / 2.0, half: (high - low) / 2.0 }
    }

    pub fn corners(self) -> [Vec3; 2] {
        [self.centre - self.half, self.centre + self.half]
    }

    fn moved(self, offset: Vec3) -> Self {
        Self { centre: self.centre + offset, ..self }
    }

    fn metadata(self) -> Vec<u8> {
        Bytes::of(|out| out.each(self.corners(), Bytes::vec3))
    }
}

/// A vertex element after the position.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Normal,
    Uv(u8),
    Tangent,
    Colour,
}

impl Element {
    /// The index into `SEMANTICS`, the semantic index and the DXGI format.
    fn declaration(self) -> (u16, u16, u32) {
        match self {
            Self::Normal => (1, 0, 37),
            Self::Uv(set) => (2, set.into(), 35),
            Self::Tangent => (3, 0, 24),
            Self::Colour => (4, 0, 28),
        }
    }
}

const SEMANTICS: [&str; 5] = ["POSITION", "NORMAL", "TEXCOORD", "TANGENT", "COLOR"];

impl Part {
    fn layout(&self) -> &'static [Element] {
        use Element::{Colour, Normal, Tangent, Uv};
        match self.looks.first().map(|look| look.family) {
            None => &[],
            Some(Family::Ground | Family::DistantGround | Family::RuralRoad | Family::Cables) => &[Normal],
            Some(Family::Foliage | Family::Branch | Family::Glass | Family::Water) => &[Normal, Uv(0), Tangent],
            Some(Family::Signage) => &[Normal, Uv(0), Uv(3), Tangent],
            Some(Family::CityRoad) => &[Normal, Uv(0), Uv(2), Tangent],
            Some(_) => &[Normal, Uv(0), Tangent, Colour],
        }
    }

    /// The offset and scale that fit a UV set into 16 bits. Every set but the first holds `overlay_uv`.
    fn uv_range(&self, set: u8) -> (Vec2, Vec2) {
        if !self.layout().contains(&Element::Uv(set)) {
            return (Vec2::ZERO, Vec2::ONE);
        }
        let [low, high] = Bounds::around(self.mesh.vertices.iter().map(|v| uv_of(v, set).extend(0.0))).corners();
        (low.truncate(), (high - low).truncate().max(Vec2::splat(1e-3)))
    }

    fn write_attributes(&self, out: &mut Bytes) {
        let ranges = [0, 1, 2, 3, 4].map(|set| self.uv_range(set));
        for (vertex, tangent) in self.mesh.vertices.iter().zip(self.mesh.tangents()) {
            out.each(self.layout(), |out, element| match *element {
                Element::Normal => out.i16(snorm(vertex.normal.y)).i16(snorm(vertex.normal.z)),
                Element::Uv(set) => {
                    let (offset, scale) = ranges[usize::from(set)];
                    let stored = (uv_of(vertex, set) - offset) / scale * 65535.0 + 0.5;
                    out.u16(stored.x as u16).u16(stored.y as u16)
                }
                Element::Tangent => {
                    let stored = ((tangent.truncate() + 1.0) * 511.5 + 0.5).as_uvec3();
                    out.u32(stored.x | stored.y << 10 | stored.z << 20 | if tangent.w > 0.0 { 3 << 30 } else { 0 })
                }
                Element::Colour => out.raw(&vertex.masks),
            });
        }
    }
}

fn uv_of(vertex: &Vertex, set: u8) -> Vec2 {
    if set == 0 { vertex.uv } else { vertex.overlay_uv }
}

fn snorm(value: f32) -> i16 {
    (value.clamp(-1.0, 1.0) * SNORM_MAX).round() as i16
}

/// Where a part lies in its file's buffers.
struct Address {
    layout_id: usize,
    /// The buffer of the attributes other than the position.
    buffer_id: usize,
    /// The first vertex of the run of parts that share a layout.
    run_start: usize,
    first_index: usize,
    wide_indices: bool,
}

impl Model {
    pub fn new(lod: Lod) -> Self {
        Self { lod, parts: Vec::new(), world_origin: None }
    }

    /// A model stored in world space. Its positions fall on a power-of-two lattice, so that neighbouring files can
    /// share vertices exactly.
    pub fn in_world(lod: Lod, origin: DVec3) -> Self {
        Self { world_origin: Some(origin), ..Self::new(lod) }
    }

    pub fn part(self, mesh: Mesh, material: &Material) -> Self {
        self.variants(mesh, std::slice::from_ref(material))
    }

    /// A part whose material a placement chooses.
    pub fn variants(mut self, mesh: Mesh, looks: &[Material]) -> Self {
        if !mesh.triangles.is_empty() {
            self.parts.push(Part { mesh, looks: looks.to_vec() });
        }
        self
    }

    pub fn occluder(self, mesh: Mesh) -> Self {
        self.variants(mesh, &[])
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    fn offset(&self) -> Vec3 {
        self.world_origin.unwrap_or_default().as_vec3()
    }

    fn local_bounds(&self) -> Bounds {
        Bounds::around(self.parts.iter().flat_map(|part| part.mesh.positions()))
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.local_bounds().moved(self.offset())
    }

    /// The box that the stored positions span.
    fn quantisation(&self) -> Bounds {
        let Bounds { centre, half } = self.local_bounds();
        if self.world_origin.is_none() {
            return Bounds { centre, half: half.max(Vec3::splat(1e-3)) };
        }
        let step = ((half + 0.5) / SNORM_MAX).map(|least| least.log2().ceil().exp2());
        Bounds { centre: centre.round(), half: step * SNORM_MAX }
    }

    fn lod_mask(&self) -> u16 {
        match self.lod {
            Lod::Level(level) => 2 << level,
            Lod::None => 0xFFFF,
        }
    }

    pub fn modelbin(&self) -> Vec<u8> {
        let mut layouts: Vec<&[Element]> = Vec::new();
        for part in &self.parts {
            intern(&mut layouts, part.layout());
        }
        let grid = self.quantisation();
        let wide_indices = self.parts.iter().map(|part| part.mesh.vertices.len()).sum::<usize>() > 0xFFFF;
        let (mut positions, mut indices) = (Bytes::default(), Bytes::default());
        let (mut materials, mut meshes, mut declarations, mut buffers) = (vec![], vec![], vec![], vec![]);
        let (mut drawn, mut first_vertex, mut first_index) = (Vec::new(), 0, 0);
        for (run, &layout) in layouts.iter().enumerate() {
            // As in the game's files, layouts are not numbered in the order of their buffers.
            let (layout_id, buffer_id, run_start) = (layouts.len() - 1 - run, buffers.len() + 1, first_vertex);
            let mut attributes = Bytes::default();
            for part in self.parts.iter().filter(|part| part.layout() == layout) {
                positions.each(&part.mesh.vertices, |out, vertex| {
                    let stored = ((vertex.position - grid.centre) / grid.half).extend(vertex.normal.x);
                    out.each(stored.to_array().map(snorm), Bytes::i16)
                });
                part.write_attributes(&mut attributes);
                indices.each(part.mesh.triangles.as_flattened(), |out, &index| {
                    let index = index as usize + first_vertex;
                    if wide_indices { out.size(index) } else { out.short(index) }
                });
                let address = Address { layout_id, buffer_id, run_start, first_index, wide_indices };
                meshes.push(self.mesh_blob(part, &material_groups(part, &mut materials), &address, grid));
                drawn.push(part);
                first_vertex += part.mesh.vertices.len();
                first_index += 3 * part.mesh.triangles.len();
            }
            declarations.push(layout_blob(layout).with_id(layout_id));
            if !layout.is_empty() {
                buffers.push(buffer(b"VerB", 4 * layout.len(), layout.len(), 37, &attributes).with_id(buffer_id));
            }
        }
        let counts = [meshes.len(), buffers.len() + 2, declarations.len(), materials.len()];
        let (index_size, index_format) = if wide_indices { (4, 42) } else { (2, 57) };
        let mut blobs = vec![skeleton()];
        for (id, (name, data)) in materials.into_iter().enumerate() {
            blobs.push(Blob::new(b"MatI", [1, 0], data).named(&name).with_id(id));
        }
        blobs.extend(meshes);
        blobs.push(buffer(b"IndB", index_size, 1, index_format, &indices).with_id(0));
        blobs.extend(declarations);
        blobs.push(buffer(b"VerB", 8, 1, 13, &positions).with_id(0));
        blobs.extend(buffers);
        blobs.push(self.summary_blob(counts, &drawn).with(b"BBox", 0, &grid.moved(self.offset()).metadata()));
        bundle(&blobs)
    }

    fn mesh_blob(&self, part: &Part, groups: &[[i16; 4]], address: &Address, grid: Bounds) -> Blob {
        let (triangles, layout, look) = (part.mesh.triangles.len(), part.layout(), part.looks.first());
        let lod_range = if let Lod::Level(level) = self.lod { [level; 2] } else { [30, 255] };
        let order = if look.is_some_and(|look| look.family == Family::RoadDecal) { 128 } else { 0 };
        let mut bindings = vec![[0, 0, 8, 8 * address.run_start, 0]];
        if !layout.is_empty() {
            bindings.push([address.buffer_id, 1, 4 * layout.len(), 0, 0]);
        }
        let mut out = Bytes::default();
        if groups.len() > 1 {
            out.size(groups.len());
        }
        out.each(groups.concat(), Bytes::i16).i16(0).u16(self.lod_mask()).raw(&lod_range);
        out.u16(look.map_or(OCCLUDER_FLAGS, Material::pass_flags)).u8(order).u8(0).u32(0).u8(0);
        out.u8(address.wide_indices.into()).u16(4).i32(0).i32(0).size(address.first_index);
        out.i32(-(address.run_start as i32)).size(3 * triangles).size(triangles);
        out.f32(3.0).size(part.mesh.vertices.len()).u32(0).size(address.layout_id);
        out.list(bindings, |out, binding| out.each(binding, Bytes::size)).i32(-1).i32(-1).u32(0).u32(0);
        for (offset, scale) in (0..5).map(|set| part.uv_range(set)) {
            out.floats(&[offset.x, scale.x, offset.y, scale.y]);
        }
        out.vec3(grid.half).f32(0.0).vec3(grid.centre + self.offset()).f32(0.0);
        Blob::new(b"Mesh", [1, if groups.len() > 1 { 13 } else { 12 }], out.0)
            .named(look.map_or("OCC_body", |look| look.name.trim_start_matches("mat_")))
            .with(b"BBox", 0, &Bounds::around(part.mesh.positions()).moved(self.offset()).metadata())
    }

    fn summary_blob(&self, counts: [usize; 4], parts: &[&Part]) -> Blob {
        let variants = parts.iter().map(|part| part.looks.len()).max().unwrap_or(0);
        let levels = if let Lod::Level(level) = self.lod { [1, level, level, 0] } else { [0; 4] };
        let mut out = Bytes::default();
        out.each(counts, Bytes::short).raw(&levels).u16(self.lod_mask()).zeros(4);
        if variants < 2 {
            return Blob::new(b"Modl", [1, 4], out.0);
        }
        out.list(0..variants, |out, row| {
            out.each(parts, |out, part| out.u8(if row < part.looks.len() { row as u8 } else { 0 }))
        });
        Blob::new(b"Modl", [1, 5], out.0)
    }
}

/// The ids of a part's instances by variant and season, adding to `instances` those that it lacks.
fn material_groups(part: &Part, instances: &mut Vec<(String, Vec<u8>)>) -> Vec<[i16; 4]> {
    let mut id_of = |instance| intern(instances, instance) as i16;
    if part.looks.is_empty() {
        return vec![[-1, id_of(("occluder".to_owned(), Vec::new())), -1, -1]];
    }
    part.looks.iter().map(|look| Season::ALL.map(|season| look.instance(season).map_or(-1, &mut id_of))).collect()
}

fn skeleton() -> Blob {
    let identity = glam::Mat4::IDENTITY.to_cols_array();
    let data = Bytes::of(|out| out.u16(1).str32("<root>").each([-1; 3], Bytes::i16).floats(&identity).u32(0));
    Blob::new(b"Skel", [1, 0], data)
}

fn layout_blob(layout: &[Element]) -> Blob {
    let elements = [(0, (0, 0, 13))].into_iter().chain(layout.iter().map(|element| (1, element.declaration())));
    let names = &SEMANTICS[..=layout.last().map_or(0, |last| last.declaration().0.into())];
    let count = layout.len() + 1;
    let data = Bytes::of(|out| {
        out.short(names.len()).each(names, |out, name| out.str32(name)).short(count);
        out.each(elements, |out, (slot, (name, index, format))| {
            out.u16(name).u16(index).u16(slot).u16(0).u32(format).i32(-1).u32(0)
        });
        out.zeros(4 * count + 4)
    });
    Blob::new(b"VLay", [1, 1], data)
}

fn buffer(tag: &'static [u8; 4], stride: usize, values: usize, format: u32, elements: &Bytes) -> Blob {
    let size = elements.0.len();
    let data = Bytes::of(|out| out.size(size / stride).size(size).short(stride).short(values).u32(format));
    Blob::new(tag, [1, u8::from(tag == b"VerB")], [data.as_slice(), &elements.0].concat())
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::bytes::hex;
    use crate::forza::{Parent, Track};

    fn holds(file: &[u8], bytes: &str) -> bool {
        let bytes = hex(bytes);
        file.windows(bytes.len()).any(|window| window == bytes)
    }

    fn quad(looks: usize) -> Vec<u8> {
        let material = Track::new("Test").material(Parent::new("m", Family::Environment));
        let mesh = Mesh::card(vec3(2.0, 0.5, 0.0), 2.0 * Vec3::X, 0.25 * Vec3::Z);
        Model::new(Lod::Level(0)).variants(mesh, &vec![material; looks]).modelbin()
    }

    #[test]
    fn a_quad_has_the_blobs_of_the_worked_example() {
        let file = quad(1);
        let material_to_index_count = "FF FF 00 00 FF FF FF FF 00 00 02 00 00 00 19 00 00 00 00 00 00 00 00 00 04 00
            00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 06 00 00 00 02 00 00 00";
        let positions =
            "04 00 00 00 20 00 00 00 08 00 01 00 0D 00 00 00 01 80 00 00 01 80 00 00 FF 7F 00 00 01 80 00 00
            01 80 00 00 FF 7F 00 00 FF 7F 00 00 FF 7F 00 00";
        let first_attributes = "04 00 00 00 40 00 00 00 10 00 04 00 25 00 00 00 FF 7F 00 00 00 00 FF FF FF 03 08 E0";
        let summary = "01 00 03 00 01 00 01 00 01 00 00 00 02 00 00 00 00 00";
        for bytes in [material_to_index_count, positions, first_attributes, summary] {
            assert!(holds(&file, bytes), "{bytes}");
        }
    }

    #[test]
    fn meshes_have_the_sizes_of_real_ones() {
        for (looks, minor_version, size) in [(1, 12, 238), (2, 13, 250), (6, 13, 282)] {
            let file = quad(looks);
            let record = file[20..].chunks(24).find(|record| record.starts_with(b"hseM")).unwrap();
            assert_eq!((record[5], &record[16..20]), (minor_version, &u32::to_le_bytes(size)[..]));
        }
    }
}
