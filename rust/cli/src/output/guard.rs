use std::path::{Path, PathBuf};

use trackside_scene::disk::{child, resolve};

use crate::failure::{Failure, Outcome};

/// Fails if `output` lies in the folder of a game, or of the `source` that is being read.
///
/// A sample's folder is no game's, so only its track is protected.
pub fn refuse_game_folder(output: &Path, source: Option<&Path>) -> Outcome {
    let (resolved, source) = (resolve(output), source.map(resolve));
    // A link given as the output is replaced, so where it stands matters as well as where it leads.
    let standing = output.parent().zip(output.file_name()).map(|(folder, name)| resolve(folder).join(name));
    for path in standing.iter().chain([&resolved]) {
        if source.as_ref() == Some(path) && path.is_file() {
            return Err(Failure::at(output, "it is the file that is being read, so nothing was written"));
        }
        if let Some(game) = path.ancestors().find(|folder| is_game(folder, source.as_deref() == Some(folder))) {
            let cause = format_args!("it is inside the game's folder, {}; choose a place outside it", game.display());
            return Err(Failure::at(output, cause));
        }
    }
    Ok(())
}

/// The outermost folder of the game that `source` is part of, or else `source` alone.
pub(super) fn protected(source: &Path) -> PathBuf {
    let source = resolve(source);
    source.ancestors().filter(|folder| is_game(folder, *folder == source)).last().unwrap_or(&source).into()
}

fn is_game(folder: &Path, is_source: bool) -> bool {
    let is_sample = || child(folder, "media").is_some_and(|media| media.join(trackside_sample::MARKER).is_file());
    trackside_source::is_game_folder(folder, is_source) && !is_sample()
}
