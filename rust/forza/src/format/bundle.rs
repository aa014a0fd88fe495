//! The Grub bundle, the container of models, materials, shaders and textures.

use std::io::Cursor;

use binrw::BinRead;

use super::{Parsed, Version, parse, read, slice, wrong_magic};

/// A four-letter name. The file holds it backwards.
#[derive(BinRead, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tag(#[br(map = u32::to_be_bytes)] pub [u8; 4]);

#[derive(BinRead)]
#[allow(dead_code)]
struct Header {
    #[br(assert(_magic.0 == *b"Grub", "{}", wrong_magic("a Grub bundle")))]
    _magic: Tag,
    #[br(assert(version.0 == 1, "bundle version {version} is unknown; only 1.x can be read"))]
    version: Version,
    short_count: u16,
    #[br(pad_before = 4)]
    file_size: u32,
    #[br(if(version >= Version(1, 1), short_count.into()))]
    count: u32,
}

/// One part of a bundle. Its data and metadata are checked when they are asked for.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Blob {
    /// What it is.
    pub tag: Tag,
    /// Every field is gated on this, never on the game.
    pub version: Version,
    metadata_count: u16,
    metadata_offset: u32,
    offset: u32,
    /// The size of its data.
    pub size: u32,
    size_again: u32,
}

#[derive(BinRead)]
struct MetadataRecord {
    tag: Tag,
    version_and_size: u16,
    offset: u16,
}

/// A model counts its meshes in 16 bits.
const MOST_BLOBS: u32 = 100_000;

/// A bundle over its bytes, which may be only the start of the file.
#[derive(Debug)]
pub struct Bundle<'a> {
    bytes: &'a [u8],
    blobs: Vec<Blob>,
}

impl<'a> Bundle<'a> {
    /// Reads the blob table.
    pub fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        let mut cursor = Cursor::new(bytes);
        let header: Header = read(&mut cursor)?;
        let blobs: Vec<Blob> =
            (0..header.count.min(MOST_BLOBS + 1)).map(|_| read(&mut cursor)).collect::<Parsed<_>>()?;
        if header.count > MOST_BLOBS {
            return Err(format!("it has {} parts, and at most {MOST_BLOBS} can be read", header.count));
        }
        // One damaged size costs only its blob, but blobs that overlap could multiply the work without end.
        let sizes = blobs.iter().flat_map(|blob| [blob.size as usize, 8 * usize::from(blob.metadata_count)]);
        if sizes.filter(|size| *size <= bytes.len()).sum::<usize>() > 8 * bytes.len() {
            return Err("its parts overlap, as together they are far larger than the file".into());
        }
        Ok(Self { bytes, blobs })
    }

    /// Refuses a whole file whose size is not the stated one, or that has a blob outside it.
    pub fn check(bytes: &'a [u8]) -> Parsed<()> {
        let (header, bundle) = (parse::<Header>(bytes)?, Self::parse(bytes)?);
        if header.file_size as usize != bytes.len() {
            return Err(format!("its header gives {} bytes, but it has {}", header.file_size, bytes.len()));
        }
        bundle.blobs.iter().try_for_each(|blob| bundle.data(blob).map(drop))
    }

    /// The blobs with a tag, in table order.
    pub fn all(&self, tag: &[u8; 4]) -> impl Iterator<Item = &Blob> {
        self.blobs.iter().filter(move |blob| blob.tag.0 == *tag)
    }

    /// The first blob with a tag.
    pub fn require(&self, tag: &[u8; 4]) -> Parsed<&Blob> {
        self.all(tag).next().ok_or_else(|| format!("it has no {} blob", tag.escape_ascii()))
    }

    /// A blob's data.
    pub fn data(&self, blob: &Blob) -> Parsed<&'a [u8]> {
        let name = blob.tag.0.escape_ascii();
        if blob.size != blob.size_again {
            return Err(format!("its {name} blob is damaged or compressed"));
        }
        slice(self.bytes, blob.offset.into(), blob.size.into())
            .ok_or_else(|| format!("its {name} blob lies past its end"))
    }

    /// The payload of a blob's metadata record.
    pub fn metadata(&self, blob: &Blob, tag: &[u8; 4]) -> Option<&'a [u8]> {
        // Real blobs have a handful. The cap keeps a damaged count from making every look-up slow.
        (0..u64::from(blob.metadata_count.min(64))).find_map(|index| {
            let at = u64::from(blob.metadata_offset) + 8 * index;
            let record =
                parse(slice(self.bytes, at, 8)?).ok().filter(|record: &MetadataRecord| record.tag.0 == *tag)?;
            let start = at + u64::from(record.offset);
            let size = match record.version_and_size >> 4 {
                0xFFF => parse::<u32>(slice(self.bytes, start.checked_sub(4)?, 4)?).ok()?,
                size => size.into(),
            };
            slice(self.bytes, start, size.into())
        })
    }

    /// The signed id by which other blobs refer to this one.
    pub fn id(&self, blob: &Blob) -> Option<i32> {
        parse(self.metadata(blob, b"Id  ")?).ok()
    }

    /// A blob's name, or nothing.
    pub fn name(&self, blob: &Blob) -> String {
        String::from_utf8_lossy(self.metadata(blob, b"Name").unwrap_or_default()).trim_end_matches('\0').into()
    }

    /// The lowest and highest corner of a blob's box.
    pub fn bounds(&self, blob: &Blob) -> Option<[[f32; 3]; 2]> {
        parse(self.metadata(blob, b"BBox")?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    /// A version 1.0 bundle of one empty `Modl` blob whose one metadata record starts at 40.
    fn with_metadata(metadata: &[u8]) -> Vec<u8> {
        let table = "62 75 72 47 01 00 01 00 00 00 00 00 00 00 00 00
                     6C 64 6F 4D 01 01 01 00 28 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00";
        [&hex(table), metadata].concat()
    }

    #[test]
    fn the_metadata_example() {
        let floats = [1f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(f32::to_le_bytes).concat();
        let bytes = with_metadata(&[hex("78 6F 42 42 80 01 0C 00 EE EE EE EE"), floats].concat());
        let bundle = Bundle::parse(&bytes).unwrap();
        assert_eq!(bundle.bounds(bundle.require(b"Modl").unwrap()), Some([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]));
    }

    #[test]
    fn a_large_payload_has_its_size_before_it() {
        let bytes = with_metadata(&[hex("65 6D 61 4E F0 FF 0C 00 88 13 00 00"), vec![b'a'; 5000]].concat());
        let bundle = Bundle::parse(&bytes).unwrap();
        assert_eq!(bundle.name(bundle.require(b"Modl").unwrap()).len(), 5000);
    }
}
