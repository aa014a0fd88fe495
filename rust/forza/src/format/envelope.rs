//! The chunks of `.nav`, `.owt` and `.owcp` files: a header of 16 bytes, a payload, and the header again.

use binrw::BinRead;

use super::{Parsed, parse, slice, wrong_magic};

pub const HEADER_SIZE: usize = 16;
const VERSION: u32 = 0x200;

#[derive(BinRead)]
struct Header {
    magic: [u8; 4],
    version: u32,
    _stamp: u32,
    payload: u32,
}

/// The first chunk without its closing header, so that offsets count from its first byte, and what follows it.
/// `kind` is what such a file is called.
pub fn split<'a>(bytes: &'a [u8], magic: &[u8; 4], kind: &str) -> Parsed<(&'a [u8], &'a [u8])> {
    let header =
        parse::<Header>(bytes).ok().filter(|header| header.magic == *magic).ok_or_else(|| wrong_magic(kind))?;
    if header.version != VERSION {
        return Err(format!("its version is {:#X}, and only {VERSION:#X} is supported", header.version));
    }
    let end = HEADER_SIZE as u64 + u64::from(header.payload);
    match slice(bytes, end, HEADER_SIZE as u64) {
        Some(closing) if bytes.starts_with(closing) => {
            Ok((&bytes[..end as usize], &bytes[end as usize + HEADER_SIZE..]))
        }
        _ => Err("it is cut short or damaged, as it does not end with its header".into()),
    }
}

/// Whether a position is finite and near enough to zero to be on a map.
pub fn is_on_map(position: [f32; 3]) -> bool {
    position.iter().all(|value| value.abs() < 1e6)
}

/// The points of the train line's `.owcp`, in absolute metres.
pub fn train_line(bytes: &[u8]) -> Parsed<Vec<[f32; 3]>> {
    let (header, rest) = bytes.split_at_checked(2 * HEADER_SIZE).unwrap_or((&[], &[]));
    if !header.starts_with(b"PCWO") {
        return Err(wrong_magic("a train line"));
    }
    let (records, spare) = rest.strip_suffix(&header[..HEADER_SIZE]).unwrap_or(rest).as_chunks::<16>();
    let mut points = records.iter().map(|record| parse(record)).collect::<Parsed<Vec<[f32; 3]>>>()?;
    points.dedup();
    if !spare.is_empty() || points.len() < 2 || !points.iter().copied().all(is_on_map) {
        return Err("it is cut short or damaged, as its points make no line".into());
    }
    Ok(points)
}
