//! The checks of every zip that an import may read.

use std::path::PathBuf;

use rayon::prelude::*;
use trackside_scene::disk::is_named;
use trackside_scene::{Audit, Error, Progress, Result, Season};

use super::OPENS;
use super::census::Census;
use crate::archive::Zip;
use crate::format::bundle::Bundle;
use crate::format::manifest::Manifest;
use crate::format::material::{MaterialFile, ShaderFile};
use crate::format::{Parsed, texture};
use crate::install::{self, Install};
use crate::material::{SHARED_PARENTS, SPARE_BIN};
use crate::pause_map;
use crate::textures::library_zips;

/// Each with a name that tells nothing of the user's disk. Only the track's own has to be there.
fn all(install: &Install) -> Vec<(String, Result<PathBuf>)> {
    let own = install.track.iter().map(|track| ("bin.zip".into(), install::require(track, "bin.zip")));
    let find = |relative: &str| Some((relative.into(), install::find(install.media.as_deref()?, relative)?));
    let parents = [SPARE_BIN, SHARED_PARENTS].into_iter().filter_map(find);
    let textures = library_zips(install).into_iter().zip(1..).map(|((path, _), number)| {
        let known = ["Textures.zip", "swatchbins.zip"].into_iter().find(|name| is_named(&path, name));
        (known.map_or_else(|| format!("zip {number} of TexturesPG"), Into::into), path)
    });
    let map = |season: Season| Some((format!("the map of {}", season.name()), pause_map::locate(install, season)?));
    let optional = parents.chain(textures).chain(Season::ALL.into_iter().filter_map(map));
    own.chain(optional.map(|(name, path)| (name, Ok(path)))).collect()
}

pub fn verify(install: &Install, audit: &mut Audit, census: &mut Census, progress: &Progress) -> Result<()> {
    for (label, path) in all(install) {
        let opened = path.and_then(|path| Zip::open(&path)).map_err(Error::cause);
        let Some(zip) = audit.check(OPENS, &label, opened) else { continue };
        let names: Vec<&str> = zip.names().collect();
        census.add("Entries of zips", names.len());
        progress.begin("Reading zips", names.len())?;
        let read = |name: &&str| zip.read(name).map_err(Error::cause).and_then(|bytes| check(name, &bytes));
        let outcomes: Vec<_> =
            names.par_iter().map(|name| progress.step().map(|()| read(name))).collect::<Result<_>>()?;
        for (number, outcome) in outcomes.into_iter().enumerate() {
            audit.check("Entries of zips walk to their last byte", format_args!("{label}, entry {number}"), outcome);
        }
    }
    Ok(())
}

fn check(name: &str, bytes: &[u8]) -> Parsed<()> {
    match name.rsplit('.').next() {
        Some("materialbin") => Bundle::check(bytes).and(MaterialFile::parse(bytes))?.fault.map_or(Ok(()), Err),
        Some("shaderbin") => Bundle::check(bytes).and(ShaderFile::parse(bytes))?.fault.map_or(Ok(()), Err),
        Some("swatchbin" | "pb") => texture::Header::check(bytes),
        _ if name == "assetmanifest.xml" => Manifest::parse(bytes).map(drop),
        _ => Ok(()),
    }
}
