//! The two blocks of an entry: a directory, and the objects that it lists.

use std::fmt;

use binrw::BinRead;

/// The CRC-32 of a class name.
#[derive(BinRead, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Class(pub u32);

impl Class {
    pub const CELL: Self = Self(0xAC2B_BF68);
    pub const ENTITY: Self = Self(0x0984_415E);
    pub const VISUAL: Self = Self(0xEC65_8D29);
    pub const COMPONENT: Self = Self(0x3C6C_77C8);
    pub const MESH: Self = Self(0x415D_9568);
    pub const COMPILED_MESH: Self = Self(0xFC9E_1595);
    pub const LOD_SELECTOR: Self = Self(0x51DC_6B80);
    pub const MATERIAL: Self = Self(0xB71F_6261);
    pub const TEXTURE_SPEC: Self = Self(0x989D_C6B2);
    pub const TEXTURE: Self = Self(0xA2B7_E917);
    pub const COMPILED_TEXTURE: Self = Self(0x1323_7FE9);
    pub const TREE: Self = Self(0xCD0D_35E6);
    pub const TREE_PART: Self = Self(0xFE8C_CC18);
    pub const COMPILED_TREE: Self = Self(0x5E5E_7E30);
    pub const OMNI_LIGHT: Self = Self(0x3447_80D6);
    pub const SPOT_LIGHT: Self = Self(0x8032_0FB8);
    pub const SKY_LIGHT: Self = Self(0x77EE_EBB4);
    /// The components that hold grind edges: plain, free-form, scaled and morphing.
    pub const GUIDANCE: [Self; 4] = [Self(0x5CDC_A222), Self(0x359B_E54E), Self(0x6A1C_FF2F), Self(0x081A_F61A)];
    /// The components of a spawn point, a player's start and a multiplayer start.
    pub const SPAWNERS: [Self; 3] = [Self(0xF63C_9D7F), Self(0xE74C_B43D), Self(0x5D54_B379)];

    pub fn is_lamp(self) -> bool {
        matches!(self, Self::OMNI_LIGHT | Self::SPOT_LIGHT)
    }

    /// A word for the classes of meshes and their like, and the number of any other. Extracted files end in it.
    pub fn extension(self) -> String {
        let word = match self {
            Self::CELL => "cell",
            Self::ENTITY => "entity",
            Self::MESH => "mesh",
            Self::LOD_SELECTOR => "lods",
            Self::MATERIAL => "material",
            Self::TEXTURE_SPEC => "texturespec",
            Self::TEXTURE => "texture",
            Self::TREE => "realtree",
            Self(number) => return format!("{number:08x}"),
        };
        word.into()
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010X}", self.0)
    }
}

/// The directory is a u16 count of these.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct DirectoryRow {
    pub id: u32,
    /// The distance to the next object. Some classes have more bytes than their header accounts for.
    pub size: u32,
}

/// Followed by the name, one byte and the body.
#[derive(BinRead, Debug)]
pub struct ObjectHeader {
    pub class: Class,
    pub body_size: u32,
    pub name_length: u32,
}

impl ObjectHeader {
    pub const SIZE: u64 = 12;
}

/// The length of the flag, id and class that open every body.
pub const MANAGED_HEADER: usize = 9;
