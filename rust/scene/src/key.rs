use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// An identity derived from content, by which a later import recognises what a file already holds.
///
/// Keys are saved in `.blend` files: changing what goes into one stops sharing with files saved before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Key(pub u64);

impl Key {
    /// The key of a run of bytes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_64(bytes))
    }

    /// The key of a value: the 64-bit XXH3 hash, with seed 0, of its [`KeyBytes`].
    pub fn of(value: impl KeyBytes) -> Self {
        let mut hasher = KeyHasher::default();
        value.feed(&mut hasher);
        hasher.finish()
    }

    /// A key that must not be saved in a user's file, because the bytes of [`Hash`] can change with the compiler.
    pub fn transient(value: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Makes a [`Key`] of values that arrive one by one.
#[derive(Default)]
pub struct KeyHasher(Xxh3Default);

impl KeyHasher {
    /// Adds bytes as they are, without a length.
    pub fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The key of all that was added.
    pub fn finish(&self) -> Key {
        Key(self.0.digest())
    }
}

/// The encoding behind saved keys. Saved files rely on every rule here.
///
/// | Value | Bytes |
/// |---|---|
/// | Integer | Little-endian, in its own width. A `usize` takes 8 bytes |
/// | `bool` | One byte, 0 or 1 |
/// | Text | UTF-8, then `0xFF` |
/// | Array, list, map | The count in 8 bytes, then each item, or each key and value in order |
/// | Tuple, struct | Each field in order |
/// | Enum | The variant's number in 8 bytes, then its fields. `None` is 0 and `Some` is 1 |
pub trait KeyBytes {
    /// Adds the value's bytes to `hasher`.
    fn feed(&self, hasher: &mut KeyHasher);

    /// Adds each item's bytes. Integers override it to add them all at once.
    fn feed_all(items: &[Self], hasher: &mut KeyHasher)
    where
        Self: Sized,
    {
        items.iter().for_each(|item| item.feed(hasher));
    }
}

/// Implements [`KeyBytes`] for a struct by listing its fields, or for a plain enum by numbering its variants.
/// Saved files rely on that order and those numbers, and not on the type's declaration.
#[macro_export]
macro_rules! key_bytes {
    (struct $name:ty { $($field:ident),+ $(,)? }) => {
        impl $crate::KeyBytes for $name {
            fn feed(&self, hasher: &mut $crate::KeyHasher) {
                let Self { $($field),+ } = self;
                $($crate::KeyBytes::feed($field, hasher);)+
            }
        }
    };
    (enum $name:ty { $($variant:ident = $number:literal),+ $(,)? }) => {
        impl $crate::KeyBytes for $name {
            fn feed(&self, hasher: &mut $crate::KeyHasher) {
                let number: u64 = match self { $(Self::$variant => $number),+ };
                $crate::KeyBytes::feed(&number, hasher);
            }
        }
    };
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl KeyBytes for $integer {
            fn feed(&self, hasher: &mut KeyHasher) {
                hasher.write(&self.to_le_bytes());
            }

            #[cfg(target_endian = "little")]
            fn feed_all(items: &[Self], hasher: &mut KeyHasher) {
                hasher.write(bytemuck::cast_slice(items));
            }
        }
    )+};
}
integers!(u8, u16, u32, u64, i8, i32, i64);

macro_rules! tuples {
    ($(($($name:ident $place:tt),+))+) => {$(
        impl<$($name: KeyBytes),+> KeyBytes for ($($name,)+) {
            fn feed(&self, hasher: &mut KeyHasher) {
                $(self.$place.feed(hasher);)+
            }
        }
    )+};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

impl KeyBytes for usize {
    fn feed(&self, hasher: &mut KeyHasher) {
        (*self as u64).feed(hasher);
    }
}

impl KeyBytes for bool {
    fn feed(&self, hasher: &mut KeyHasher) {
        u8::from(*self).feed(hasher);
    }
}

impl KeyBytes for Key {
    fn feed(&self, hasher: &mut KeyHasher) {
        self.0.feed(hasher);
    }
}

impl KeyBytes for str {
    fn feed(&self, hasher: &mut KeyHasher) {
        hasher.write(self.as_bytes());
        hasher.write(&[0xFF]);
    }
}

impl KeyBytes for String {
    fn feed(&self, hasher: &mut KeyHasher) {
        self.as_str().feed(hasher);
    }
}

impl<T: KeyBytes + ?Sized> KeyBytes for &T {
    fn feed(&self, hasher: &mut KeyHasher) {
        (**self).feed(hasher);
    }
}

impl<T: KeyBytes> KeyBytes for [T] {
    fn feed(&self, hasher: &mut KeyHasher) {
        self.len().feed(hasher);
        T::feed_all(self, hasher);
    }
}

impl<T: KeyBytes, const N: usize> KeyBytes for [T; N] {
    fn feed(&self, hasher: &mut KeyHasher) {
        self.as_slice().feed(hasher);
    }
}

impl<T: KeyBytes> KeyBytes for Vec<T> {
    fn feed(&self, hasher: &mut KeyHasher) {
        self.as_slice().feed(hasher);
    }
}

impl<K: KeyBytes, V: KeyBytes> KeyBytes for BTreeMap<K, V> {
    fn feed(&self, hasher: &mut KeyHasher) {
        self.len().feed(hasher);
        self.iter().for_each(|entry| entry.feed(hasher));
    }
}

impl<T: KeyBytes> KeyBytes for Option<T> {
    fn feed(&self, hasher: &mut KeyHasher) {
        match self {
            None => 0u64.feed(hasher),
            Some(value) => (1u64, value).feed(hasher),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are from the reference XXH3 library, on bytes packed by the table of [`KeyBytes`].
    #[test]
    fn keys_follow_the_documented_encoding() {
        assert_eq!(Key::of((1u8, 2u16, 3u32, -4i32, 5usize)).0, 0x14703cf0cbb118f7);
        assert_eq!(Key::of(("Straße", true, Key(7))).0, 0x072493abd7d2a929);
        assert_eq!(Key::of((None::<u8>, Some([8u32, 9]))).0, 0xa133a3ca29e02230);
        assert_eq!(Key::of(BTreeMap::from([(2u8, "b"), (1, "a")])).0, 0x2620b89597833afb);
        assert_eq!(Key::of(Vec::from_iter(0..1000usize)).0, 0x15d1e9232b84cf54);
    }
}
