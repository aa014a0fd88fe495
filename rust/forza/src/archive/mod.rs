//! Reading entries out of the game's containers, in place.

mod chunk;
mod names;
mod pgzp;
mod zips;

pub use chunk::Chunk;
pub use pgzp::Pgzp;
pub use zips::Zip;

/// The largest entry that is unpacked. No known one comes near it.
pub const MAX_ENTRY_SIZE: u64 = 1 << 30;

/// Why something past [`MAX_ENTRY_SIZE`] is refused.
pub fn too_large(size: u64) -> String {
    format!("it has {size} bytes, and at most 1 GiB can be read")
}

fn unsupported_method(method: u16) -> String {
    match method {
        22 => "it is encrypted, which is not supported".into(),
        _ => format!("compression method {method} is not supported"),
    }
}
