//! The ways in which a command ends early, and their exit codes.

use std::fmt::Display;
use std::io;
use std::path::Path;

use trackside_scene::Error;

/// Why a command did not succeed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// The work could not be done. The sentence names the file and the cause.
    Error(String),
    /// The arguments do not go together.
    Usage(String),
    /// The work was done and printed, and it found faults.
    Faults,
    /// Ctrl-C.
    Interrupted,
    /// Whatever read the output has stopped reading, as `head` does.
    BrokenPipe,
}

/// The result of a command, or of a step in it.
pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// A failure that concerns the file or folder at `path`.
    pub fn at(path: &Path, cause: impl Display) -> Self {
        Error::at(path, cause).into()
    }

    /// For `map_err`, where the system may refuse to write at `path`.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::at(path, format_args!("it cannot be written: {error}"))
    }

    /// The exit code. Those above 128 are what a shell shows for the signal.
    pub fn code(&self) -> u8 {
        match self {
            Self::Error(_) | Self::Faults => 1,
            Self::Usage(_) => 2,
            Self::Interrupted => 130,
            Self::BrokenPipe => 141,
        }
    }

    /// What to tell the user, if anything.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Error(message) | Self::Usage(message) => Some(message),
            Self::Faults | Self::Interrupted | Self::BrokenPipe => None,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if error == Error::Cancelled { Self::Interrupted } else { Self::Error(error.to_string()) }
    }
}
