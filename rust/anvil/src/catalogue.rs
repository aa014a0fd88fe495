//! The objects of a forge, or of all forges of a folder, as files.

use std::path::Path;

use trackside_scene::{Catalogue, Entry, Report, Result};

use crate::archive::Forge;
use crate::install::forges_at;

const DAMAGED: &str = "Damaged entries and objects, not listed";

/// Each object is `<entry>/<name>_<id>.<class>`, and its content is its body.
pub fn catalogue(path: &Path) -> Result<Catalogue> {
    let (mut entries, mut places, mut report) = (Vec::new(), Vec::new(), Report::default());
    for file in forges_at(path) {
        let forge = match Forge::open(&file) {
            Err(error) if file != path => {
                report.warn(DAMAGED, error);
                continue;
            }
            forge => forge?,
        };
        forge.damaged.iter().for_each(|error| report.warn(DAMAGED, error));
        let archive = file.file_name().unwrap_or_default().to_string_lossy();
        for entry in &forge.entries {
            entry.scan(|object| match object {
                Ok(object) => {
                    let (id, class) = (object.place.id(), object.class.extension());
                    let name = format!("{}/{}_{id:08x}.{class}", entry.name, object.name);
                    entries.push(Entry { archive: archive.to_string(), name, size: object.size() });
                    places.push(object.place.clone());
                }
                Err(error) => report.warn(DAMAGED, error),
            });
        }
    }
    Ok(Catalogue { entries, read: Box::new(move |place| places[place].open()?.body()), report })
}
