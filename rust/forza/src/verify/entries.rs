//! The checks and counts of one entry of a chunk.

use glam::{DVec3, Vec4};
use trackside_scene::{Cubic, Error, Season, Seasons, catch_panic};

use super::census::Name;
use super::references::References;
use super::x_ranges::Template;
use super::{USUAL, usual};
use crate::axes;
use crate::format::bundle::Bundle;
use crate::format::contents::Resource;
use crate::format::pgeo::{Placements, Whole};
use crate::format::{Parsed, parse_whole, texture};
use crate::model::ModelFile;

#[derive(Default)]
pub struct Findings {
    pub checks: Vec<(&'static str, Parsed<()>)>,
    pub counts: Vec<(Name, usize)>,
    pub curves: Vec<(Template, Vec<f64>)>,
    pub references: References,
}

impl Findings {
    pub fn of(kind: u8, bytes: Parsed<Vec<u8>>) -> Self {
        let mut found = Self::default();
        let Some(bytes) = found.check("Entries unpack to their stated size", bytes) else { return found };
        let read = catch_panic("", || {
            match kind {
                Resource::PLACEMENTS => found.placements(&bytes),
                Resource::MODEL => found.model(&bytes),
                Resource::TEXTURE => found.texture(&bytes),
                _ => None,
            };
            Ok(())
        });
        if let Err(bug) = read.map_err(Error::cause) {
            found.checks.push(("Trackside's readers run to their end", Err(bug)));
        }
        found
    }

    fn check<T>(&mut self, name: &'static str, outcome: Parsed<T>) -> Option<T> {
        self.checks.push((name, outcome.as_ref().map(drop).map_err(Clone::clone)));
        outcome.ok()
    }

    fn count(&mut self, name: impl Into<Name>, count: usize) {
        self.counts.push((name.into(), count));
    }

    fn placements(&mut self, bytes: &[u8]) -> Option<()> {
        self.count("Placement files", 1);
        let file: Whole = self.check("Placement files walk to their last byte", parse_whole(bytes))?;
        let (header, blocks) = (&file.header, || file.lists.iter().flat_map(|list| list.iter()));
        let records = || blocks().flat_map(|block| block.instances.iter());
        let curves = || blocks().flat_map(|block| block.curves.iter());
        // The records of a crowd spline all stand at the origin.
        if header.kind != 5 {
            let [low, high] = [header.min, header.max].map(|corner| Vec4::from(corner).truncate().as_dvec3());
            let is_inside = |at: DVec3| at.cmpge(low - 0.01).all() && at.cmple(high + 0.01).all();
            let outside = records().filter(|record| !is_inside(record.position.into())).count();
            let outcome = if outside == 0 { Ok(()) } else { Err(format!("{outside} lie outside")) };
            self.check("Positions lie in their file's box", outcome);
        }
        if header.kind == 0 {
            self.check(USUAL, Placements::parse(bytes).and_then(|drawn| usual(drawn.has_usual_constants())));
        }

        let seasons = Seasons::from_bits(!header.hidden_in);
        if header.kind == 0 && records().next().is_some() {
            self.references.libraries.extend(seasons.iter().map(|season| (season, header.category.clone())));
        }
        self.count(format!("Placement files of kind {}", header.kind), 1);
        self.count("Blocks", blocks().count());
        self.count("Records", records().count());
        seasons.iter().for_each(|season| self.count(format!("Records shown in {}", season.name()), records().count()));
        self.count("Blocks with curves", blocks().filter(|block| !block.curves.is_empty()).count());
        self.count("Curves", curves().filter(|curve| !curve.is_sentinel()).count());
        self.count("Curve sentinels", curves().filter(|curve| curve.is_sentinel()).count());
        self.count("Source ranges", blocks().map(|block| block.sources.len()).sum());
        self.count("Range table entries", file.ranges.0 as usize);
        self.count("Crowd splines", file.crowd_splines.as_ref().map_or(0, |splines| splines.len()));

        let season = seasons.iter().min_by_key(|&season| season != Season::Summer)?;
        for block in file.lists[1].iter().filter(|block| !block.curves.is_empty()) {
            let real = block.curves.iter().filter(|curve| !curve.is_sentinel());
            let lengths = real.map(|curve| length(Cubic(curve.path.map(axes::point))));
            self.curves.push(((season, header.category.clone(), block.name.clone()), lengths.collect()));
        }
        Some(())
    }

    fn model(&mut self, bytes: &[u8]) -> Option<()> {
        self.count("Model files", 1);
        let file =
            self.check("Model files are whole bundles", Bundle::check(bytes).and_then(|()| ModelFile::parse(bytes)))?;
        self.count("Meshes", file.draws.len());
        self.count("Indices", file.draws.iter().flatten().map(|draw| draw.index_count as usize).sum());
        let mut materials = std::collections::BTreeSet::new();
        for (index, draw) in file.draws.iter().enumerate() {
            let decoded = draw.clone().and_then(|draw| {
                materials.extend(draw.groups.iter().flatten().copied().filter(|&id| id != -1));
                let mut choices = file.header.variants.iter().filter_map(|row| row.get(index));
                if choices.any(|&group| usize::from(group) >= draw.groups.len()) {
                    return Err("a variant names a material group that it lacks".into());
                }
                file.part(&draw, DVec3::ZERO)?.check().map_err(String::from)
            });
            self.check(
                "Meshes decode, with every index in range",
                decoded.map_err(|cause| format!("mesh {index}: {cause}")),
            );
        }
        for id in materials {
            let read = file.instance(id).and_then(|own| {
                own.material.iter().for_each(|own| self.references.add_material(own));
                own.material.and_then(|own| own.fault.clone()).map_or(Ok(()), Err)
            });
            self.check(
                "Material instances walk to their last byte",
                read.map_err(|cause| format!("material {id}: {cause}")),
            );
        }
        Some(())
    }

    fn texture(&mut self, bytes: &[u8]) -> Option<()> {
        self.count("Texture files", 1);
        self.check("Textures are whole, and every mip fits its size", texture::Header::check(bytes))
    }
}

/// By Simpson's rule.
fn length(path: Cubic) -> f64 {
    const STEPS: u8 = 8;
    let speed = |step: u8, share: f64| path.slope((f64::from(step) + share) / f64::from(STEPS)).length();
    (0..STEPS).map(|step| speed(step, 0.0) + 4.0 * speed(step, 0.5) + speed(step, 1.0)).sum::<f64>()
        / f64::from(6 * STEPS)
}
