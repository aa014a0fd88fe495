//! A strict read of a forge, or of all forges of a folder.

mod evidence;
mod guesses;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use trackside_scene::{Audit, Count, Error, Note, Progress, Result, catch_panic};

use crate::archive::{Entry, Forge, Object};
use crate::format::entity::{Entity, LodSelector};
use crate::format::light::{SkyLight, StoredLamp};
use crate::format::material::GenericMaterial;
use crate::format::object::Class;
use crate::format::texture::{TextureHeader, TextureSpec};
use crate::format::{Parsed, Reader};
use crate::geometry;
use crate::install::forges_at;
use crate::tree::RealTree;
use guesses::{Figure, Tally};

const ENTRIES: &str = "Entries agree with the index, to their last byte";

/// For the whole game: the cells and entities of version 1.0, and the rest of the patched game.
const PUBLISHED: [(&str, Option<Class>, u64); 7] = [
    ("Forges", None, 33),
    ("Entries (1.0 has 3,894)", None, 3867),
    ("Cells", Some(Class::CELL), 1624),
    ("Entities", Some(Class::ENTITY), 31_577),
    ("Meshes", Some(Class::MESH), 16_149),
    ("Textures", Some(Class::TEXTURE), 40_851),
    ("Trees", Some(Class::TREE), 18),
];

/// One object.
struct Found {
    id: u32,
    class: Class,
    check: &'static str,
    /// For a tree, how it was read.
    outcome: Parsed<Option<String>>,
}

/// Reads every byte of the forges at `path`.
pub fn verify(path: &Path, progress: &Progress) -> Result<Audit> {
    let (mut audit, mut classes, mut trees) = (Audit::of(crate::GAME), BTreeMap::<u32, u64>::new(), BTreeSet::new());
    let (files, mut entries, mut trailing) = (forges_at(path), 0, 0);
    let (mut tally, mut tree_ids) = (Tally::default(), BTreeSet::new());
    for (file, number) in files.iter().zip(1..) {
        let opened = Forge::open(file).map_err(Error::cause);
        let Some(forge) = audit.check("Forges open", format_args!("forge {number}"), opened) else { continue };
        for error in &forge.damaged {
            audit.check::<()>(ENTRIES, format_args!("forge {number}"), Err(error.clone().cause()));
        }
        entries += forge.listed;
        trailing += forge.trailing;
        progress.begin("Reading objects", forge.entries.len())?;
        let read = forge.entries.par_iter().map(|entry| progress.step().map(|()| (entry.decode_all(), objects(entry))));
        for (index, (decoded, (objects, figures))) in read.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
            audit.check(ENTRIES, format_args!("forge {number}, entry {index}"), decoded);
            tally.merge(figures);
            for Found { id, class, check, outcome } in objects {
                // The published number of trees leaves out the copies within a forge.
                *classes.entry(class.0).or_default() +=
                    u64::from(class != Class::TREE || tree_ids.insert((number, id)));
                let findings = audit.check(check, format_args!("forge {number}, object {id:#010X}"), outcome).flatten();
                trees.extend(findings.map(|findings| format!("{id:#010X}: {findings}")));
            }
        }
        tally.level(file, progress)?;
    }
    audit.guesses = tally.guesses();
    let mut totals = [files.len(), entries].into_iter();
    let count = |(name, class, published): (&str, Option<Class>, u64)| Count {
        name: name.into(),
        found: class.map_or_else(|| totals.next().unwrap_or(0) as u64, |class| classes.get(&class.0).map_or(0, |n| *n)),
        published: path.is_dir().then_some(published),
    };
    audit.census = PUBLISHED.map(count).into();
    // Entries may be padded, and how the game ends a forge is not published, so these are no fault.
    audit.census.push(Count { name: "Bytes after a forge's last entry".into(), found: trailing, published: None });
    audit.notes.push(Note { heading: "Trees, and how each was read", lines: trees.into_iter().collect() });
    Ok(audit)
}

fn objects(entry: &Arc<Entry>) -> (Vec<Found>, Tally) {
    let mut tally = Tally::default();
    let (mut found, mut ids) = (Vec::new(), entry.objects().map(|place| place.id()));
    entry.scan(|object| {
        let (id, class) = (ids.next().unwrap_or_default(), object.as_ref().map_or(Class(0), |object| object.class));
        let outcome = object.and_then(|object| catch_panic("", || read(object, &mut tally))).map_err(Error::cause);
        let check = match class {
            Class::ENTITY | Class::LOD_SELECTOR => "Entities, grind edges and LOD selectors can be read",
            Class::OMNI_LIGHT | Class::SPOT_LIGHT | Class::SKY_LIGHT => "Suns and lamps can be read",
            Class::MESH => "Meshes decode, with every index in range",
            Class::MATERIAL | Class::TEXTURE_SPEC => "Materials and texture specs can be read",
            Class::TEXTURE => "Textures hold every level that they claim",
            Class::TREE => "Trees can be read",
            _ => "Other objects fit their place in the directory",
        };
        found.push(Found { id, class, check, outcome });
    });
    (found, tally)
}

fn read(object: &mut Object, tally: &mut Tally) -> Result<Option<String>> {
    let class = object.class;
    object.parse(|body| {
        match class {
            Class::TREE => {
                let findings = RealTree::parse(body, &crate::Options::default())?.findings;
                tally.tree(&findings);
                return Ok(Some(findings.to_string()));
            }
            Class::ENTITY => _ = Entity::parse(body)?.grinds?,
            Class::LOD_SELECTOR => _ = Reader(body).read::<LodSelector>()?,
            Class::OMNI_LIGHT | Class::SPOT_LIGHT => tally.lamp(StoredLamp::parse(body, class == Class::SPOT_LIGHT)?),
            Class::SKY_LIGHT => _ = SkyLight::parse(body)?,
            Class::MESH => {
                let ranges = Vec::from_iter(0..geometry::summarise(body)?.ranges.len());
                tally.mesh(&geometry::decode(body, &ranges, None)?);
            }
            Class::MATERIAL => tally.material(body.len(), GenericMaterial::parse(body)?.as_ref()),
            Class::TEXTURE_SPEC => _ = Reader(body).read::<TextureSpec>()?,
            Class::TEXTURE => {
                let header: TextureHeader = Reader(body).read()?;
                Reader::at(body, TextureHeader::SIZE as usize).take(header.pixel_bytes, 1, "bytes of pixels")?;
                header.level(1)?;
                tally.either(header.srgb, Figure::FlaggedSrgb, Figure::FlaggedLinear);
            }
            _ => {}
        }
        Ok(None)
    })
}
