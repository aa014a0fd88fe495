//! Types that mirror the files on disk. Everything is little-endian and packed, and in the game's own axes.

pub mod bundle;
pub mod bxml;
pub mod contents;
pub mod envelope;
pub mod ground_layer;
pub mod lights;
pub mod manifest;
pub mod marks;
pub mod material;
pub mod model;
pub mod nav;
pub mod ocean;
pub mod owt;
pub mod pgeo;
pub mod pgzp;
pub mod places;
pub mod plib;
pub mod pvs;
pub mod splat;
pub mod strings;
pub mod texture;
pub mod time_of_day;

use std::fmt;
use std::io::{Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Deref;

use binrw::{BinRead, BinResult, Endian};

/// A parsed value, or the cause of its refusal as a clause that follows the file's name.
pub type Parsed<T> = Result<T, String>;

/// Parses a `T` at the cursor.
pub fn read<T: for<'a> BinRead<Args<'a> = ()>>(cursor: &mut Cursor<&[u8]>) -> Parsed<T> {
    read_with(cursor, ())
}

/// Parses a `T` whose layout depends on `args`.
pub fn read_with<T: BinRead>(cursor: &mut Cursor<&[u8]>, args: T::Args<'_>) -> Parsed<T> {
    T::read_options(cursor, Endian::Little, args).map_err(|error| match error.root_cause() {
        binrw::Error::AssertFail { message, .. } => message.clone(),
        _ => "it is cut short or damaged, as a record runs past its end".into(),
    })
}

/// Parses a `T` at the start of `bytes`.
pub fn parse<T: for<'a> BinRead<Args<'a> = ()>>(bytes: &[u8]) -> Parsed<T> {
    read(&mut Cursor::new(bytes))
}

/// Parses a `T` that must take all of `bytes`.
pub fn parse_whole<T: for<'a> BinRead<Args<'a> = ()>>(bytes: &[u8]) -> Parsed<T> {
    let mut cursor = Cursor::new(bytes);
    let value = read(&mut cursor)?;
    expect_end(&cursor).map(|()| value)
}

/// Refuses bytes left after the last field, the surest sign of a layout that is not the expected one.
pub fn expect_end(cursor: &Cursor<&[u8]>) -> Parsed<()> {
    let (used, size) = (cursor.position(), cursor.get_ref().len() as u64);
    if used == size { Ok(()) } else { Err(format!("its fields take {used} bytes, but it has {size}")) }
}

/// The cause to give when a file does not start as it should.
pub fn wrong_magic(kind: &str) -> String {
    format!("it is not {kind} (it may be damaged, or encrypted, which is not supported)")
}

/// `size` bytes at `offset`, if they are there.
pub fn slice(bytes: &[u8], offset: u64, size: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..usize::try_from(offset.checked_add(size)?).ok()?)
}

/// Major and minor; compares as a pair.
#[derive(BinRead, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// A half-precision float.
#[derive(BinRead, Debug, Clone, Copy, PartialEq)]
pub struct Half(#[br(map = |bits: u16| half::f16::from_bits(bits).to_f32())] pub f32);

/// A count of type `C`, then that many `T`. Memory grows with what is really read, not with the count.
#[derive(Debug, Clone, PartialEq)]
pub struct List<T, C = u32>(pub Vec<T>, std::marker::PhantomData<C>);

impl<T, C> BinRead for List<T, C>
where
    T: BinRead + 'static,
    for<'a> T::Args<'a>: Clone,
    C: for<'a> BinRead<Args<'a> = ()> + Into<u32>,
{
    type Args<'a> = T::Args<'a>;

    fn read_options<R: Read + Seek>(reader: &mut R, endian: Endian, args: Self::Args<'_>) -> BinResult<Self> {
        let count: u32 = C::read_options(reader, endian, ())?.into();
        let items = (0..count).map(|_| T::read_options(reader, endian, args.clone()));
        Ok(Self(items.collect::<BinResult<_>>()?, std::marker::PhantomData))
    }
}

impl<T, C> Deref for List<T, C> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A u32 count, then that many records of `SIZE` bytes, which are stepped over.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Skipped<const SIZE: u32>(pub u32);

impl<const SIZE: u32> BinRead for Skipped<SIZE> {
    type Args<'a> = ();

    fn read_options<R: Read + Seek>(reader: &mut R, endian: Endian, (): ()) -> BinResult<Self> {
        let count = u32::read_options(reader, endian, ())?;
        if count > 0 {
            // Reading the last byte proves that the records are there.
            reader.seek(SeekFrom::Current(i64::from(count) * i64::from(SIZE) - 1))?;
            u8::read_options(reader, endian, ())?;
        }
        Ok(Self(count))
    }
}

fn text<R: Read>(reader: &mut R, length: u64) -> BinResult<String> {
    let mut bytes = Vec::with_capacity(length.min(256) as usize);
    if reader.take(length).read_to_end(&mut bytes)? as u64 != length {
        return Err(binrw::Error::Io(ErrorKind::UnexpectedEof.into()));
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
}

/// Text after a u32 length.
#[binrw::parser(reader, endian)]
pub fn str32() -> BinResult<String> {
    let length = u32::read_options(reader, endian, ())?;
    text(reader, length.into())
}

/// Text after a length in 7-bit groups, low group first.
#[binrw::parser(reader, endian)]
pub fn str7() -> BinResult<String> {
    let mut length = 0;
    for shift in (0..35).step_by(7) {
        let group = u8::read_options(reader, endian, ())?;
        length |= u64::from(group & 0x7F) << shift;
        if group < 0x80 {
            break;
        }
    }
    text(reader, length)
}

/// A [`str32`] as a list element.
#[derive(BinRead, Debug, Clone, PartialEq)]
pub struct Str32(#[br(parse_with = str32)] pub String);

/// The bytes of a hex listing.
#[cfg(test)]
pub fn hex(listing: &str) -> Vec<u8> {
    listing.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seven_bit_lengths() {
        for (prefix, length) in [("00", 0), ("7F", 127), ("85 01", 133), ("AC 02", 300)] {
            let bytes = [hex(prefix), vec![b'x'; length]].concat();
            assert_eq!(str7(&mut Cursor::new(bytes), Endian::Little, ()).unwrap(), "x".repeat(length));
        }
    }

    #[test]
    fn half_floats() {
        assert_eq!(parse(&hex("00 3C 00 C0 FF 7B")), Ok([Half(1.0), Half(-2.0), Half(65_504.0)]));
    }

    #[test]
    fn a_huge_count_is_refused_without_allocating_for_it() {
        let bytes = hex("FF FF FF FF 01 02 03 04");
        assert!(parse::<List<[u64; 32]>>(&bytes).is_err());
        assert!(parse::<Skipped<80>>(&bytes).is_err());
        assert!(parse::<Str32>(&bytes).is_err());
    }
}
