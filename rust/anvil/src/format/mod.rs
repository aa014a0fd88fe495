//! Types that mirror a `.forge` of version 26. Everything is little-endian, and nothing is aligned.

pub mod block;
pub mod container;
pub mod entity;
pub mod guidance;
pub mod light;
pub mod lzo2a;
pub mod material;
pub mod mesh;
pub mod object;
pub mod realtree;
pub mod texture;

use std::io::Cursor;

use binrw::{BinRead, Endian};

/// A value, or why it was refused, as a clause about the thing that holds it.
pub type Parsed<T> = Result<T, String>;

const CUT_SHORT: &str = "it ends in the middle of a record";

/// Reads records from the front of a slice. No count is believed before its bytes are seen to be there.
#[derive(Debug, Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// A reader of `bytes` from `offset` on.
    pub fn at(bytes: &'a [u8], offset: usize) -> Self {
        Self(bytes.get(offset..).unwrap_or_default())
    }

    /// The next record.
    pub fn read<T: BinRead<Args<'static> = ()>>(&mut self) -> Parsed<T> {
        let mut cursor = Cursor::new(self.0);
        let value = T::read_options(&mut cursor, Endian::Little, ()).map_err(|error| match error.root_cause() {
            binrw::Error::AssertFail { message, .. } => message.clone(),
            _ => CUT_SHORT.into(),
        })?;
        self.0 = self.0.get(cursor.position() as usize..).ok_or(CUT_SHORT)?;
        Ok(value)
    }

    /// The bytes of the next `count` records of `size` bytes, which `what` names in the plural.
    pub fn take(&mut self, count: u32, size: usize, what: &str) -> Parsed<&'a [u8]> {
        let split = (count as usize).checked_mul(size).and_then(|length| self.0.split_at_checked(length));
        let (taken, rest) = split.ok_or_else(|| format!("it claims {count} {what}, more than it has room for"))?;
        self.0 = rest;
        Ok(taken)
    }

    /// The next `count` records, each of which takes `size` bytes.
    pub fn list<T: BinRead<Args<'static> = ()>>(&mut self, count: u32, size: usize, what: &str) -> Parsed<Vec<T>> {
        self.take(count, size, what)?.chunks_exact(size).map(|record| Reader(record).read()).collect()
    }

    /// The bytes of an array: a count, and that many records of `size` bytes.
    pub fn array(&mut self, size: usize, what: &str) -> Parsed<&'a [u8]> {
        let count = self.read()?;
        self.take(count, size, what)
    }
}

/// A name, up to its padding.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// A byte that is 0 or 1.
fn flag(byte: u8) -> bool {
    byte != 0
}
