//! Reading entries out of the game's containers, in place.

mod chunk;
mod names;
mod pgzp;
mod zips;

pub use chunk::Chunk;
pub use zips::Zip;

/// The largest entry that is unpacked. No known one comes near it.
const MAX_ENTRY_SIZE: u64 = 1 << 30;

fn unsupported_method(method: u16) -> String {
    match method {
        22 => "it is encrypted, which is not supported".into(),
        _ => format!("compression method {method} is not supported"),
    }
}
