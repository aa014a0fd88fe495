use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A season of the year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Season {
    Spring,
    Summer,
    Autumn,
    Winter,
}

impl Season {
    /// Every season, in index order.
    pub const ALL: [Self; 4] = [Self::Spring, Self::Summer, Self::Autumn, Self::Winter];

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["spring", "summer", "autumn", "winter"][self as usize]
    }
}

/// A set of seasons. Bit 0 is spring and bit 3 is winter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Seasons(u8);

impl Seasons {
    /// No season.
    pub const NONE: Self = Self(0);
    /// The whole year.
    pub const ALL: Self = Self(0b1111);

    /// The set given by the low four bits.
    pub fn from_bits(bits: u8) -> Self {
        Self(bits & Self::ALL.0)
    }

    /// The set as a bit mask.
    pub fn bits(self) -> u8 {
        self.0
    }

    /// Whether `season` is in the set.
    pub fn contains(self, season: Season) -> bool {
        !(self & season.into()).is_empty()
    }

    /// Whether the set has no season.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The seasons of the set, from spring to winter.
    pub fn iter(self) -> impl Iterator<Item = Season> + Clone {
        Season::ALL.into_iter().filter(move |&season| self.contains(season))
    }
}

impl From<Season> for Seasons {
    fn from(season: Season) -> Self {
        Self(1 << season as u8)
    }
}

impl FromIterator<Season> for Seasons {
    fn from_iter<I: IntoIterator<Item = Season>>(seasons: I) -> Self {
        seasons.into_iter().fold(Self::NONE, |set, season| set | season.into())
    }
}

impl BitOr for Seasons {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Seasons {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Seasons {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Seasons {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
