//! The operations that a material's graph is made of.

use serde::{Deserialize, Serialize};

use super::Function;
#[cfg(doc)]
use super::Node;
use crate::{KeyBytes, KeyHasher};

/// How a texture continues outside 0..1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
    Border,
}

crate::key_bytes!(
    enum Wrap {
        Repeat = 0,
        Clamp = 1,
        Mirror = 2,
        Border = 3,
    }
);

/// How a texture is read between texels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Filter {
    Linear,
    Closest,
}

crate::key_bytes!(
    enum Filter {
        Linear = 0,
        Closest = 1,
    }
);

/// A value that the artist sets once for all materials.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    /// The strength of procedural detail on the ground; 0 turns it off.
    GroundDetail,
    /// 1 in the grey state of a level, 0 in the restored one.
    Grey,
    /// How much larger the layers of the close-up ground are drawn.
    GroundScale,
    /// From 0, where layers fade into each other, to nearly 1, where their heights give them a ragged edge.
    GroundSharpness,
    /// The metres from the camera at which the close-up ground has faded out.
    GroundDistance,
}

impl Setting {
    /// Its value where no artist sets it, as in an export.
    pub fn outside_blender(self) -> f32 {
        match self {
            Self::GroundDetail | Self::Grey => 0.0,
            Self::GroundScale => 1.0,
            Self::GroundSharpness => 0.92,
            Self::GroundDistance => 200.0,
        }
    }
}

crate::key_bytes!(
    enum Setting {
        GroundDetail = 0,
        Grey = 1,
        GroundScale = 2,
        GroundSharpness = 3,
        GroundDistance = 4,
    }
);

/// Arithmetic on scalars or, component by component, on vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Math {
    Add,
    Subtract,
    Multiply,
    Divide,
    MultiplyAdd,
    Minimum,
    Maximum,
    Power,
    Absolute,
    Fraction,
    /// Scalars only.
    Sqrt,
    /// Scalars only: 1 where the first input is greater, else 0.
    GreaterThan,
    /// Vectors only; gives a scalar.
    DotProduct,
    /// Vectors only.
    Normalize,
    Floor,
    /// Vectors only.
    CrossProduct,
}

crate::key_bytes!(
    enum Math {
        Add = 0,
        Subtract = 1,
        Multiply = 2,
        Divide = 3,
        MultiplyAdd = 4,
        Minimum = 5,
        Maximum = 6,
        Power = 7,
        Absolute = 8,
        Fraction = 9,
        Sqrt = 10,
        GreaterThan = 11,
        DotProduct = 12,
        Normalize = 13,
        Floor = 14,
        CrossProduct = 15,
    }
);

/// What a node does with its inputs. Scalars stand for grey where a colour or vector is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "op")]
#[allow(missing_docs)]
pub enum Op {
    /// The first number of [`Node::constant`].
    Scalar,
    /// [`Node::constant`] as a vector.
    Vector,
    /// [`Node::constant`] as a linear colour.
    Colour,
    /// An input of the enclosing [`Function`].
    Argument {
        index: usize,
    },
    Setting {
        setting: Setting,
    },
    Uv {
        set: u8,
    },
    VertexColour,
    /// [`Placement::variation`](crate::Placement::variation) in x and y.
    Variation,
    /// The shaded point in the scene.
    ScenePosition,
    /// The shaded point in its own mesh, which moves with the object.
    MeshPosition,
    /// The placement's scale along the model's X axis.
    PlacementScale,
    /// The interpolated world-space normal.
    SceneNormal,
    /// [`Crown::normal`](crate::tree::Crown::normal) in world space, the same on both faces of a leaf.
    CrownNormal,
    /// The colour of [`Node::texture`] at the coordinates given.
    Sample {
        wrap: Wrap,
        filter: Filter,
    },
    /// The alpha of a sample or of the vertex colour.
    Alpha,
    Component {
        index: usize,
    },
    Combine,
    /// Inputs: coordinates, offset, rotation about Z in radians as a vector, scale. Scales, rotates, then offsets.
    Mapping,
    Math {
        math: Math,
        vector: bool,
    },
    /// Clamps a scalar to 0..1.
    Saturate,
    /// Inputs: a scalar, and where it starts and ends its way from 0 to 1.
    Ramp {
        smooth: bool,
    },
    /// Inputs: a, b, and the share of b, clamped to 0..1.
    Mix {
        vector: bool,
    },
    /// Inputs: base and layer. The base picks the branch.
    Overlay,
    /// Inputs: a tangent-space normal as a colour from 0 to 1, and a strength. The tangents follow a UV set.
    NormalMap {
        set: u8,
    },
    /// Input: a normal in the mesh's own axes, as a colour from 0 to 1.
    MeshNormalMap,
    /// Fractal noise around 0.5. Inputs: position, and cycles per metre.
    Noise,
    /// Inputs: a height in metres, a strength, and the normal to perturb.
    Bump,
    /// The metres from the camera to the shaded point.
    ViewDistance,
    /// As [`Op::Noise`], without its finer octaves.
    SmoothNoise,
    /// [`Placement::frame`](crate::Placement::frame).
    FrameNumber,
    #[serde(skip_deserializing)]
    Call {
        function: &'static Function,
    },
}

impl KeyBytes for Op {
    fn feed(&self, hasher: &mut KeyHasher) {
        match self {
            Self::Scalar => 0u64.feed(hasher),
            Self::Vector => 1u64.feed(hasher),
            Self::Colour => 2u64.feed(hasher),
            Self::Argument { index } => (3u64, index).feed(hasher),
            Self::Setting { setting } => (4u64, setting).feed(hasher),
            Self::Uv { set } => (5u64, set).feed(hasher),
            Self::VertexColour => 6u64.feed(hasher),
            Self::Variation => 7u64.feed(hasher),
            Self::ScenePosition => 8u64.feed(hasher),
            Self::MeshPosition => 9u64.feed(hasher),
            Self::PlacementScale => 10u64.feed(hasher),
            Self::SceneNormal => 11u64.feed(hasher),
            Self::CrownNormal => 12u64.feed(hasher),
            Self::Sample { wrap, filter } => (13u64, wrap, filter).feed(hasher),
            Self::Alpha => 14u64.feed(hasher),
            Self::Component { index } => (15u64, index).feed(hasher),
            Self::Combine => 16u64.feed(hasher),
            Self::Mapping => 17u64.feed(hasher),
            Self::Math { math, vector } => (18u64, math, vector).feed(hasher),
            Self::Saturate => 19u64.feed(hasher),
            Self::Ramp { smooth } => (20u64, smooth).feed(hasher),
            Self::Mix { vector } => (21u64, vector).feed(hasher),
            Self::Overlay => 22u64.feed(hasher),
            Self::NormalMap { set } => (23u64, set).feed(hasher),
            Self::MeshNormalMap => 24u64.feed(hasher),
            Self::Noise => 25u64.feed(hasher),
            Self::Bump => 26u64.feed(hasher),
            Self::Call { function } => (27u64, function.name).feed(hasher),
            Self::ViewDistance => 28u64.feed(hasher),
            Self::SmoothNoise => 29u64.feed(hasher),
            Self::FrameNumber => 30u64.feed(hasher),
        }
    }
}
