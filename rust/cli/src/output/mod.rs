//! Writing files: whole or not at all, only where the user said, and never in a game's folder.

mod atomic;
mod folder;
mod guard;
mod names;

pub use atomic::AtomicFile;
pub use folder::Folder;
pub use guard::refuse_game_folder;
pub use names::SafePaths;
