use std::fmt;

/// Why nothing was built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The text of a style, or one of its values, is wrong.
    #[error("{0}")]
    Style(String),
    /// A spline cannot carry anything, or a command cannot be applied to it.
    #[error("{0}")]
    Curve(String),
    /// The arrays of a mesh do not describe one.
    #[error("{0}")]
    Mesh(String),
    /// A PNG mask cannot be read or drawn.
    #[error("{0}")]
    Mask(String),
    /// A layer cannot be built from its modules or its profile.
    #[error("layer \"{layer}\": {cause}")]
    Layer {
        /// The layer's name.
        layer: String,
        /// What is wrong, as a clause.
        cause: String,
    },
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something that was built, but perhaps not as the artist meant.
#[derive(Debug, Clone, PartialEq)]
pub struct Warning {
    /// Which spline of the curve, from 0.
    pub spline: usize,
    /// Metres along that spline.
    pub distance: f64,
    /// The layer, by its place in the style, unless the path itself is the matter.
    pub layer: Option<usize>,
    /// What happened, as a clause.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.spline > 0 {
            write!(f, "spline {}, ", self.spline + 1)?;
        }
        write!(f, "at {:.1} m: {}", self.distance, self.message)
    }
}
