//! The game's light: its skies, its sea, and the lamps of its models.

use std::f32::consts::PI;
use std::path::PathBuf;

use glam::{DQuat, DVec3};
use rustc_hash::FxHashSet;
use trackside_scene::{Cone, Day, Daylight, Error, Glow, ModelLamp, Result, Season};

use crate::archive::Zip;
use crate::axes;
use crate::format::lights::{self, Light, Preset};
use crate::format::ocean::{self, Sea};
use crate::format::time_of_day::TimeOfDay;
use crate::install::{self, Install};
use crate::model::{Drawn, Store};
use crate::shared::Log;

const UNREADABLE: &str = "Skies, sea colours and lamps that cannot be read, left out";
/// A sky whose sun stays below this many lux is a night or an interior.
const SUNNY: f32 = 500.0;
/// For a lamp that names no range.
const USUAL_RANGE: f32 = 50.0;
const BULB_RADIUS: f32 = 0.1;

fn in_media(install: &Install, relative: &str) -> Option<PathBuf> {
    install::find(install.media.as_deref()?, relative)
}

/// What could be read. Damage is a warning, since a track is whole without its light.
pub fn readable<T>(read: Option<Result<T>>, log: &Log) -> Option<T> {
    read?.map_err(|error| log.warn(UNREADABLE, error)).ok()
}

/// `None` if the install has none for its track.
pub fn time_of_day(install: &Install) -> Option<Result<TimeOfDay>> {
    let path = in_media(install, &format!("TimeOfDay/TimeOfDay_{}.ppr", install.track_name()))?;
    Some(install::read(&path).and_then(|bytes| TimeOfDay::parse(&bytes).map_err(|cause| Error::at(&path, cause))))
}

fn is_sunny(day: &&Day) -> bool {
    day.lux.iter().any(|&[_, lux]| lux > SUNNY)
}

/// The sky that is named after a season. The game chooses by tables that nobody has published.
pub fn sky_of(days: &[Day], season: Season) -> Option<&Day> {
    let stem = format!("forte_{}", season.name());
    let first = days.iter().find(|day| day.name.eq_ignore_ascii_case(&format!("{stem}_01")));
    first.or_else(|| days.iter().filter(is_sunny).find(|day| day.name.to_ascii_lowercase().starts_with(&stem)))
}

/// `None` if no sky has a sun.
pub fn daylight(TimeOfDay { skies: mut days, .. }: TimeOfDay) -> Option<Daylight> {
    let mut seen = FxHashSet::default();
    let has_a_span = |&Day { minutes: [from, to], .. }: &Day| from < to && (to - from).is_finite();
    days.retain(|day| has_a_span(day) && seen.insert(day.name.clone()));
    let summer = sky_of(&days, Season::Summer).or_else(|| days.iter().find(is_sunny))?;
    let seasons = Season::ALL.map(|season| sky_of(&days, season).unwrap_or(summer).name.clone());
    Some(Daylight { days, seasons })
}

/// `None` if the install has no settings for its sea.
pub fn seas(install: &Install) -> Option<Result<[Sea; 4]>> {
    let read = |zip: Zip| {
        let name = zip.names().find(|name| name.ends_with("oceansettings.xml"))?;
        Some(zip.read(name).and_then(|bytes| ocean::seas(&bytes).map_err(|cause| zip.fault(name, cause))))
    };
    Zip::open(&in_media(install, "Water.zip")?).map_or_else(|error| Some(Err(error)), read)
}

/// Only the models of the second store have any that can be read.
pub fn lamps_of(model: &Drawn, store: &Store, log: &Log) -> Vec<ModelLamp> {
    let (Store::Track(models), Some(file)) = (store, model.files.first()) else { return Vec::new() };
    readable(models.zip(file.entry).map(|zip| lamps_in(&zip?, model.pivot)), log).unwrap_or_default()
}

fn lamps_in(zip: &Zip, pivot: DVec3) -> Result<Vec<ModelLamp>> {
    let entry = |ending: &str| zip.names().find(|name| name.ends_with(ending));
    let Some((of_lights, of_presets)) = entry("lightsmodels.lightdb").zip(entry("lightspresets.lightdb")) else {
        return Ok(Vec::new());
    };
    let lights = lights::lights(&zip.read(of_lights)?).map_err(|cause| zip.fault(of_lights, cause))?;
    let presets = lights::presets(&zip.read(of_presets)?).map_err(|cause| zip.fault(of_presets, cause))?;
    Ok(lights.iter().filter_map(|light| lamp(light, presets.get(&light.preset)?, pivot)).collect())
}

/// The intensity's unit is unknown, and is taken as candela.
fn lamp(light: &Light, preset: &Preset, pivot: DVec3) -> Option<ModelLamp> {
    let [.., direction, position] = light.rows.map(|[x, y, z, _]| axes::point([x, y, z]));
    let cone = |degrees: f32| Cone { size: degrees.to_radians().min(PI), blend: (preset.penumbra / degrees).min(1.0) };
    let glow = Glow {
        colour: preset.colour.map(|part| part.max(0.0)),
        watts: preset.intensity / Daylight::UNIT * 4.0 * PI,
        range: preset.range.unwrap_or(USUAL_RANGE),
        radius: BULB_RADIUS,
        casts_shadow: true,
        cone: preset.cone.map(cone),
        waits_for_dusk: true,
    };
    let shines = preset.is_enabled && preset.intensity > 0.0 && position.is_finite();
    let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, direction.normalize_or(DVec3::NEG_Z));
    shines.then_some(ModelLamp { position: position - pivot, rotation, glow })
}
