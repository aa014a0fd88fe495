use std::path::{Component, Path, PathBuf};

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

/// An absolute path without links or `..`, whether or not all of it exists.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::env::current_dir().unwrap_or_default().join(path).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            if matches!(part, Component::Normal(_)) {
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
        }
    }
    resolved
}

/// The names in a folder, in lower case, with their paths.
fn children(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry.path()))
}

fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    children(folder).find_map(|(own, path)| (own == name).then_some(path))
}

fn is_game(folder: &Path, is_source: bool) -> bool {
    let is_track = |folder: &Path| child(folder, "geochunk0.minizip").is_some();
    let is_media = |folder: &Path| child(folder, "tracks").is_some_and(|all| children(&all).any(|(_, t)| is_track(&t)));
    let media = child(folder, "media");
    let is_sample = media.as_ref().is_some_and(|media| media.join(trackside_sample::MARKER).is_file());
    let forges: Vec<String> = children(folder).map(|(name, _)| name).filter(|name| name.ends_with(".forge")).collect();
    // One level copied to a folder of downloads does not make that the game's.
    let has_levels = forges.len() > usize::from(!is_source) || forges.iter().any(|name| name == "datapc.forge");
    is_track(folder) || is_media(folder) || (!is_sample && (has_levels || media.is_some_and(|media| is_media(&media))))
}
