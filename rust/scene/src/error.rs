use std::fmt::Display;
use std::path::Path;

/// Why something could not be read. It displays as one sentence.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A file, or an entry inside one, is missing, damaged or unsupported.
    #[error("{file}: {cause}")]
    File {
        /// The path, or the entry's name.
        file: String,
        /// What is wrong, as a clause that starts in lower case.
        cause: String,
    },
    /// The user stopped the work.
    #[error("cancelled")]
    Cancelled,
}

/// The result of anything that reads game files.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A fault in the file at `path`.
    pub fn at(path: &Path, cause: impl Display) -> Self {
        Self::named(path.display(), cause)
    }

    /// A fault in something that has a name but no path of its own, such as an archive entry.
    pub fn named(file: impl Display, cause: impl Display) -> Self {
        Self::File { file: file.to_string(), cause: cause.to_string() }
    }

    /// What is wrong, without the name of the file.
    pub fn cause(self) -> String {
        if let Self::File { cause, .. } = self { cause } else { self.to_string() }
    }

    /// A failure of the operating system to open or read `path`.
    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        use std::io::ErrorKind::*;
        match error.kind() {
            NotFound => Self::at(path, "there is no such file or folder"),
            PermissionDenied => Self::at(path, "permission to read it was denied"),
            UnexpectedEof => Self::at(path, "the file is shorter than its index says"),
            _ => Self::at(path, error),
        }
    }
}
