//! Pure geometry along curves. Modules run along X with Z up, in metres.

pub mod imported;
