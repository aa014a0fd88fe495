//! `.spm` models. Everything is little-endian and packed.

use glam::{Vec2, Vec3};
use half::f16;

use super::Parsed;

const STATIC: u8 = 0x0A;
const SKINNED: u8 = 0x09;
const HAS_NORMALS: u8 = 1;
const HAS_COLOURS: u8 = 2;
const HAS_TANGENTS: u8 = 4;
/// The byte that stands for a white vertex, with no colour after it.
const WHITE: u8 = 128;
const MOST_VERTICES: u32 = 65_535;
/// The largest real model has under a hundred.
const MOST_MATERIALS: usize = 4096;

#[derive(Debug)]
pub struct Spm {
    /// The file names of each material's first and second texture. Either may be empty.
    pub materials: Vec<[String; 2]>,
    pub buffers: Vec<Buffer>,
    /// Bytes after the last buffer of a static model. A skinned one has its armatures there.
    pub stray_bytes: usize,
}

/// Triangles of one material. A list that the file lacks is empty.
#[derive(Debug, Default)]
pub struct Buffer {
    pub material: usize,
    pub positions: Vec<Vec3>,
    /// Of any length.
    pub normals: Vec<Vec3>,
    /// sRGB. Empty too if all are white.
    pub colours: Vec<[u8; 3]>,
    /// For each of the material's textures, with v running down.
    pub uvs: [Vec<Vec2>; 2],
    pub triangles: Vec<[u16; 3]>,
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn slice(&mut self, length: usize) -> Parsed<&'a [u8]> {
        Ok(self.0.split_off(..length).ok_or("it is damaged, as it ends in the middle of a record")?)
    }

    fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        Ok(self.slice(N)?.as_chunks().0[0])
    }

    fn byte(&mut self) -> Parsed<u8> {
        Ok(self.array::<1>()?[0])
    }

    fn u16(&mut self) -> Parsed<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn f32(&mut self) -> Parsed<f32> {
        self.u32().map(f32::from_bits)
    }

    fn f16(&mut self) -> Parsed<f32> {
        self.u16().map(|bits| f16::from_bits(bits).to_f32())
    }

    fn name(&mut self) -> Parsed<String> {
        let length = self.byte()?;
        self.slice(length.into()).map(super::text)
    }
}

impl Spm {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        if bytes.starts_with(b"BB3D") {
            return Err("it is a Blitz3D model from before 2017, and only .spm models can be read".into());
        }
        let mut bytes = Bytes(bytes.strip_prefix(b"SP").ok_or("it is not an .spm model")?);
        let [kind, flags] = bytes.array()?;
        if kind != STATIC && kind != SKINNED {
            return Err(format!(
                "it is an .spm of version {} and kind {}, which is not supported",
                kind >> 3,
                kind & 7
            ));
        }
        let _box = bytes.array::<24>()?;
        let materials: Vec<_> = (0..bytes.u16()?).map(|_| Ok([bytes.name()?, bytes.name()?])).collect::<Parsed<_>>()?;
        if materials.len() > MOST_MATERIALS {
            return Err(format!("it has {} materials, and at most {MOST_MATERIALS} can be read", materials.len()));
        }
        let mut buffers = Vec::new();
        for _sector in 0..bytes.u16()? {
            for _ in 0..bytes.u16()? {
                buffers.push(Buffer::parse(&mut bytes, &materials, flags, kind == SKINNED)?);
            }
        }
        Ok(Self { materials, buffers, stray_bytes: if kind == STATIC { bytes.0.len() } else { 0 } })
    }

    pub fn triangles(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.triangles.len()).sum()
    }
}

impl Buffer {
    fn parse(bytes: &mut Bytes, materials: &[[String; 2]], flags: u8, is_skinned: bool) -> Parsed<Self> {
        let (vertices, indices, material) = (bytes.u32()?, bytes.u32()?, usize::from(bytes.u16()?));
        if vertices > MOST_VERTICES || indices % 3 != 0 {
            return Err(format!("it is damaged, as a buffer claims {vertices} vertices and {indices} indices"));
        }
        let textures =
            materials.get(material).ok_or("it is damaged, as a buffer has a material that does not exist")?;
        let uv_sets = textures.iter().take_while(|name| !name.is_empty()).count();
        let tangent = if flags & HAS_TANGENTS != 0 && uv_sets > 0 { 4 } else { 0 };
        // The vertices are posed already, so the joints and their weights are not needed.
        let skin = if is_skinned { 16 } else { 0 };

        let mut buffer = Self { material, ..Self::default() };
        for _ in 0..vertices {
            buffer.positions.push(Vec3::new(bytes.f32()?, bytes.f32()?, bytes.f32()?));
            if flags & HAS_NORMALS != 0 {
                let packed = bytes.u32()?;
                buffer.normals.push([22, 12, 2].map(|shift| ((packed << shift) as i32 >> 22) as f32).into());
            }
            if flags & HAS_COLOURS != 0 {
                buffer.colours.push(if bytes.byte()? == WHITE { [255; 3] } else { bytes.array()? });
            }
            for uvs in &mut buffer.uvs[..uv_sets] {
                uvs.push(Vec2::new(bytes.f16()?, bytes.f16()?));
            }
            bytes.slice(tangent + skin)?;
        }
        if buffer.colours.iter().all(|colour| *colour == [255; 3]) {
            buffer.colours.clear();
        }
        buffer.triangles = match vertices {
            ..=255 => bytes.slice(indices as usize)?.as_chunks::<3>().0.iter().map(|own| own.map(u16::from)).collect(),
            _ => {
                let words = bytes.slice(indices as usize * 2)?.as_chunks::<2>().0;
                words.as_chunks::<3>().0.iter().map(|own| own.map(u16::from_le_bytes)).collect()
            }
        };
        if buffer.triangles.as_flattened().iter().any(|&vertex| u32::from(vertex) >= vertices) {
            return Err("it is damaged, as a triangle names a vertex that does not exist".into());
        }
        if !buffer.positions.iter().all(|position| position.abs().cmplt(Vec3::splat(1e9)).all()) {
            return Err("it is damaged, as a vertex has no sensible position".into());
        }
        Ok(buffer)
    }
}
