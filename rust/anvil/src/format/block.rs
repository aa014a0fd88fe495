//! Data blocks: runs of bytes stored as chunks that decode on their own.

use binrw::BinRead;

use super::{Parsed, lzo2a};

#[derive(BinRead, Debug)]
pub struct BlockHeader {
    #[br(assert(_magic == 0x1004_FA99_57FB_AA33, "it does not hold data blocks"))]
    _magic: u64,
    #[br(assert(_version == 1, "it has a data block of version {_version}"))]
    _version: u16,
    #[br(assert(_algorithm == 2, "it is compressed by algorithm {_algorithm}, and only LZO2A can be read"))]
    _algorithm: u8,
    /// How many [`ChunkSizes`] follow. The chunks come after them, each behind its checksum.
    #[br(pad_before = 4)]
    pub chunks: u16,
}

impl BlockHeader {
    pub const SIZE: u64 = 17;
}

#[derive(BinRead, Debug, Clone, Copy)]
pub struct ChunkSizes {
    #[br(assert(decoded <= 32_768, "it claims a chunk of {decoded} bytes, where 32768 is the most"))]
    pub decoded: u16,
    /// Equal to `decoded` if the chunk is raw.
    pub stored: u16,
}

impl ChunkSizes {
    /// The bytes that the chunk and its checksum take in the file.
    pub fn on_disk(self) -> u64 {
        4 + u64::from(self.stored)
    }

    /// Checks and decodes a checksum and the chunk behind it.
    pub fn decode(self, bytes: &[u8]) -> Parsed<Vec<u8>> {
        let (expected, stored) = bytes.split_first_chunk().ok_or("a chunk has no checksum")?;
        let (expected, found) = (u32::from_le_bytes(*expected), checksum(stored));
        if found != expected {
            return Err(format!("its data is damaged: the checksum is {found:#010X} and should be {expected:#010X}"));
        }
        if self.stored == self.decoded {
            return Ok(stored.into());
        }
        lzo2a::decode(stored, self.decoded.into()).map_err(|cause| format!("its compressed data {cause}"))
    }
}

/// Adler-32, but with both sums starting at 0. A chunk is too short for them to overflow.
pub fn checksum(chunk: &[u8]) -> u32 {
    let (low, high) = chunk.iter().fold((0u64, 0u64), |(low, high), &byte| {
        let low = low + u64::from(byte);
        (low, high + low)
    });
    ((high % 65_521) << 16 | (low % 65_521)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_start_at_zero_and_wrap() {
        assert_eq!(checksum(b"xyz"), 0x02D4_016B);
        // From Python: zlib.adler32(b"\xff" * 65535, 0)
        assert_eq!(checksum(&[0xFF; 65_535]), 0x6897_0DF2);
    }
}
