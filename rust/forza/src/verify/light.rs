//! The checks and counts of the skies and of the sea's settings.

use std::collections::BTreeSet;

use trackside_scene::{Audit, Error, Guess, Note, Season, Verdict};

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
    census.add("Groups of the time of day", file.kinds.values().map(|(count, _)| count).sum());
    census.add("Kinds of group of the time of day", file.kinds.len());
    census.add("Settings of the time of day", file.leaves);
    census.add("Curve components of the time of day", file.components);
    census.add("Curve components with long keys", file.long_components);
    census.add("Colour curves of the time of day", file.colour_curves);
    for kind in ["SkyPreset", "FogGlobalMaterial", "SkySeasonBinding"] {
        census.add(format!("Groups of the kind {kind}"), file.kinds.get(kind).map_or(0, |(count, _)| *count));
    }
    let labels = BTreeSet::from_iter(file.skies.iter().map(|sky| &*sky.name));
    census.add("Skies", file.skies.len());
    census.add("Names of skies", labels.len());
    for peak in file.skies.iter().map(|sky| sky.lux.iter().fold(0.0, |peak, &[_, lux]| lux.max(peak))) {
        census.add("Skies without a sun", (peak == 0.0).into());
        census.add("Skies with a sun of up to 300 lux", (peak > 0.0 && peak <= 300.0).into());
        census.add("Skies with a sun of 6,000 lux or more", (peak >= 6000.0).into());
    }
    if !labels.is_empty() {
        // These would settle the sun's direction and colour, the fog, and which sky a season has.
        let settings = file.kinds.iter().map(|(kind, (_, settings))| format!("{kind}: {}", settings.join(", ")));
        audit.notes.push(Note { heading: "The skies", lines: vec![Vec::from_iter(labels).join(", ")] });
        audit.notes.push(Note { heading: "The settings of the time of day, by kind", lines: settings.collect() });
    }
    let named = Season::ALL.into_iter().filter(|&season| light::sky_of(&file.skies, season).is_some()).count() as u64;
    guess(
        "Which sky a season has",
        "The first that is named after it, or else summer's",
        if file.skies.is_empty() { Verdict::CannotTell } else { Verdict::of_all(named, 4 - named) },
        [format!("{named} of 4 seasons have a sky that is named after them")],
    )
}
