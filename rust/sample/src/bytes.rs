//! A chainable little-endian writer.

use glam::Vec3;
use half::f16;

#[derive(Default)]
pub struct Bytes(pub Vec<u8>);

macro_rules! numbers {
    ($($kind:ident)*) => {$(
        pub fn $kind(&mut self, value: $kind) -> &mut Self {
            self.raw(&value.to_le_bytes())
        }
    )*};
}

impl Bytes {
    numbers!(u8 u16 i16 u32 i32 u64 f32);

    /// The bytes that `fill` writes.
    pub fn of(fill: impl FnOnce(&mut Self) -> &mut Self) -> Vec<u8> {
        let mut out = Self::default();
        fill(&mut out);
        out.0
    }

    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn zeros(&mut self, count: usize) -> &mut Self {
        self.0.resize(self.0.len() + count, 0);
        self
    }

    /// Pads with zeros to a multiple of `size`.
    pub fn align(&mut self, size: usize) -> &mut Self {
        self.0.resize(self.0.len().next_multiple_of(size), 0);
        self
    }

    /// A count, size or offset as a u32.
    pub fn size(&mut self, value: usize) -> &mut Self {
        self.u32(u32::try_from(value).expect("a size fits 32 bits"))
    }

    /// A count, size or offset as a u16.
    pub fn short(&mut self, value: usize) -> &mut Self {
        self.u16(u16::try_from(value).expect("a short size fits 16 bits"))
    }

    pub fn floats(&mut self, values: &[f32]) -> &mut Self {
        self.each(values, |out, &value| out.f32(value))
    }

    pub fn halves(&mut self, values: &[f32]) -> &mut Self {
        self.each(values, |out, &value| out.u16(f16::from_f32(value).to_bits()))
    }

    pub fn vec3(&mut self, value: Vec3) -> &mut Self {
        self.floats(&value.to_array())
    }

    /// Text after its length as a u32.
    pub fn str32(&mut self, text: &str) -> &mut Self {
        self.size(text.len()).raw(text.as_bytes())
    }

    /// Text after its length in 7-bit groups.
    pub fn str7(&mut self, text: &str) -> &mut Self {
        let mut length = text.len();
        while length >= 0x80 {
            self.u8(length as u8 | 0x80);
            length >>= 7;
        }
        self.u8(length as u8).raw(text.as_bytes())
    }

    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for item in items {
            write(self, item);
        }
        self
    }

    /// Items after their count as a u32.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items = items.into_iter();
        self.size(items.len()).each(items, write)
    }
}

/// Parses bytes written as hexadecimal pairs.
#[cfg(test)]
pub fn hex(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
}
