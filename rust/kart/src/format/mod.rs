//! The game's files, as they are stored. Positions are in its own axes, which are left-handed with y up.

pub mod driveline;
pub mod materials;
pub mod scene;
pub mod spm;
pub mod track;
mod xml;

/// A value, or why it was refused, as a clause about the file.
pub type Parsed<T> = Result<T, String>;

/// The game reads every text a byte to a letter, and spells other letters as character references.
pub fn text(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.into()
}
