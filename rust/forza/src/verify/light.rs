//! The checks and counts of the skies and of the sea's settings.

use trackside_scene::{Audit, Error, Guess, Season, Verdict};

use super::census::Census;
use super::guesses::guess;
use crate::install::Install;
use crate::light;

/// Gives the verdict on how a season's sky is chosen.
pub fn verify(install: &Install, audit: &mut Audit, census: &mut Census) -> Guess {
    if let Some(seas) = light::seas(install) {
        audit.check("The sea's settings can be read", "Water.zip", seas.map_err(Error::cause));
    }
    let read = light::time_of_day(install).map(|file| file.map_err(Error::cause));
    let file = read.and_then(|file| audit.check("The time of day walks to its last byte", "the .ppr", file));
    let file = file.unwrap_or_default();
    census.add("Names of the time of day", file.names);
    census.add("Groups of the time of day", file.groups);
    census.add("Settings of the time of day", file.leaves);
    census.add("Curve components of the time of day", file.components);
    census.add("Skies", file.skies.len());
    let is_dark = |lux: &[[f32; 2]]| lux.iter().all(|&[_, lux]| lux <= 0.0);
    census.add("Skies without a sun", file.skies.iter().filter(|sky| is_dark(&sky.lux)).count());
    let named = Season::ALL.into_iter().filter(|&season| light::sky_of(&file.skies, season).is_some()).count() as u64;
    guess(
        "Which sky a season has",
        "The first that is named after it, or else summer's",
        if file.skies.is_empty() { Verdict::CannotTell } else { Verdict::of_all(named, 4 - named) },
        [format!("{named} of 4 seasons have a sky that is named after them")],
    )
}
