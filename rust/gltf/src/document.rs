//! The glTF document and its one buffer, which is spooled to disk as it grows.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use glam::Vec3;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Buffer, Index, Root};

use crate::Error;

/// The file's header and those of its two chunks.
const HEADERS: u64 = 28;

pub struct Document {
    pub root: Root,
    spool: BufWriter<File>,
    length: u64,
    most_bytes: u64,
}

impl Document {
    pub fn new(spool: File, most_bytes: u64) -> Self {
        Self { root: Root::default(), spool: BufWriter::new(spool), length: 0, most_bytes }
    }

    /// Fails if `more` bytes would not fit.
    pub fn reserve(&self, more: u64) -> Result<(), Error> {
        if HEADERS + self.length + more > self.most_bytes { Err(Error::TooLarge) } else { Ok(()) }
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<Target>) -> Result<Index<View>, Error> {
        let (start, padding) = (self.length, bytes.len().next_multiple_of(4) - bytes.len());
        self.reserve((bytes.len() + padding) as u64)?;
        self.spool.write_all(bytes)?;
        self.spool.write_all(&[0; 3][..padding])?;
        self.length += (bytes.len() + padding) as u64;
        Ok(self.root.push(View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(start.into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        }))
    }

    fn accessor<T: bytemuck::Pod>(
        &mut self,
        values: &[T],
        component: ComponentType,
        target: Option<Target>,
    ) -> Result<Index<Accessor>, Error> {
        let shape = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][size_of::<T>() / component.size() - 1];
        let view = self.view(bytemuck::cast_slice(values), target)?;
        Ok(self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: values.len().into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            min: None,
            max: None,
            name: None,
            normalized: component != ComponentType::F32 && target == Some(Target::ArrayBuffer),
            sparse: None,
            extensions: None,
            extras: None,
        }))
    }

    /// Vectors of floats, one for each vertex.
    pub fn attribute<T: bytemuck::Pod>(&mut self, values: &[T]) -> Result<Index<Accessor>, Error> {
        self.accessor(values, ComponentType::F32, Some(Target::ArrayBuffer))
    }

    /// Vectors of floats, one for each instance.
    pub fn instances<T: bytemuck::Pod>(&mut self, values: &[T]) -> Result<Index<Accessor>, Error> {
        self.accessor(values, ComponentType::F32, None)
    }

    pub fn positions(&mut self, points: &[Vec3]) -> Result<Index<Accessor>, Error> {
        let index = self.attribute(points)?;
        // The validator compares exactly, so the floats are written as the doubles that they equal.
        let corner = |pick: fn(Vec3, Vec3) -> Vec3| {
            points.iter().copied().reduce(pick).map(|corner| corner.as_dvec3().to_array().into())
        };
        let accessor = &mut self.root.accessors[index.value()];
        (accessor.min, accessor.max) = (corner(Vec3::min), corner(Vec3::max));
        Ok(index)
    }

    pub fn colours(&mut self, colours: &[[u16; 4]]) -> Result<Index<Accessor>, Error> {
        self.accessor(colours, ComponentType::U16, Some(Target::ArrayBuffer))
    }

    pub fn indices(&mut self, corners: &[u32]) -> Result<Index<Accessor>, Error> {
        let target = Some(Target::ElementArrayBuffer);
        if corners.iter().all(|&corner| corner < u16::MAX.into()) {
            self.accessor(&Vec::from_iter(corners.iter().map(|&corner| corner as u16)), ComponentType::U16, target)
        } else {
            self.accessor(corners, ComponentType::U32, target)
        }
    }

    pub fn uses(&mut self, extension: &str) {
        if !self.root.extensions_used.iter().any(|used| used == extension) {
            self.root.extensions_used.push(extension.into());
        }
    }

    /// Writes the file and gives its size. The crate's own writer would need all of the buffer in memory.
    pub fn write(mut self, to: &mut impl Write) -> Result<u64, Error> {
        self.root.push(Buffer {
            byte_length: self.length.into(),
            name: None,
            uri: None,
            extensions: None,
            extras: None,
        });
        let mut json = self.root.to_vec().map_err(io::Error::from)?;
        json.resize(json.len().next_multiple_of(4), b' ');
        self.reserve(json.len() as u64)?;
        let size = HEADERS + json.len() as u64 + self.length;
        let [whole, text, binary] = [size, json.len() as u64, self.length].map(|length| (length as u32).to_le_bytes());
        to.write_all([*b"glTF", 2u32.to_le_bytes(), whole, text, *b"JSON"].as_flattened())?;
        to.write_all(&json)?;
        to.write_all([binary, *b"BIN\0"].as_flattened())?;
        let mut spool = self.spool.into_inner().map_err(io::IntoInnerError::into_error)?;
        spool.rewind()?;
        io::copy(&mut spool, to)?;
        Ok(size)
    }
}
