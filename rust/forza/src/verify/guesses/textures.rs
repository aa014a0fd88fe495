//! The guesses about which textures a material means.

use trackside_scene::{Guess, Season, Verdict};

use super::{Tally, guess};
use crate::textures::Home;

/// `homes` counts where each texture that a material names was found.
pub fn game_paths(homes: &Tally<Option<Home>>) -> Guess {
    let forms = [
        (Home::NamedLibrary, "in TexturesPG, with the zip's name as a folder"),
        (Home::Library, "in TexturesPG, without it"),
        (Home::TexturesZip, "in Textures.zip"),
        (Home::Swatchbins, "in swatchbins.zip"),
        (Home::FileName, "by their file name alone"),
    ];
    let counts = forms.map(|(home, _)| homes.get(Some(home)));
    let [by_path @ .., by_name] = counts;
    guess(
        "The game path of a texture in a shared zip",
        "Below the zip's folder, with or without the zip's name; in swatchbins.zip, the entry's own",
        Verdict::of_all(by_path.iter().sum(), by_name),
        Vec::from_iter(forms.iter().zip(counts).map(|((_, form), count)| format!("{count} were found {form}"))),
    )
}

/// Whether the name of a texture that a season's parent brings in has that season's tag. `None` if it has no tag, or
/// summer's, which every season uses.
pub fn is_tagged_for(season: Season, file_name: &str) -> Option<bool> {
    let tags = [Season::Spring, Season::Autumn, Season::Winter];
    tags.into_iter().find(|tag| file_name.contains(&format!("x{}x", tag.name()))).map(|tag| tag == season)
}

/// `tags` counts the answers of [`is_tagged_for`].
pub fn seasonal_parents(tags: &Tally<bool>) -> Guess {
    let (own, other) = (tags.get(true), tags.get(false));
    guess(
        "Which parent material a season uses",
        "The one in that season's folder of bin.zip",
        Verdict::of_most(own, other),
        [format!("{own} of {} seasonal textures of such parents are named after their folder's season", own + other)],
    )
}
