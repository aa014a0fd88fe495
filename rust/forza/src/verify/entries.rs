//! The checks and counts of one entry of a chunk.

use std::collections::BTreeMap;

use glam::{DVec3, IVec2, Vec4};
use trackside_scene::{Error, Season, Seasons, catch_panic};

use super::census::Name;
use super::ground::{GroundFacts, tile_class};
use super::guesses::materials::MaterialFacts;
use super::guesses::placements::{ModelFacts, PlacementFacts};
use super::references::References;
use super::{USUAL, usual};
use crate::format::bundle::Bundle;
use crate::format::contents::Resource;
use crate::format::ground_layer::{LayerFile, Role};
use crate::format::pgeo::{Placements, Whole};
use crate::format::splat::Splat;
use crate::format::{Parsed, parse_whole, texture};
use crate::material::Chains;
use crate::model::ModelFile;

#[derive(Default)]
pub struct Findings {
    pub checks: Vec<(&'static str, Parsed<()>)>,
    pub counts: Vec<(Name, usize)>,
    pub placements: PlacementFacts,
    pub materials: MaterialFacts,
    pub ground: GroundFacts,
    pub model: Option<ModelFacts>,
    pub references: References,
}

impl Findings {
    /// `cell` is that of a terrain file.
    pub fn of(kind: u8, bytes: Parsed<Vec<u8>>, cell: Option<IVec2>, chains: &Chains) -> Self {
        let mut found = Self::default();
        let Some(bytes) = found.check("Entries unpack to their stated size", bytes) else { return found };
        let read = catch_panic("", || {
            match kind {
                Resource::PLACEMENTS => found.placements(&bytes),
                Resource::MODEL => found.model(&bytes, cell, chains),
                Resource::TEXTURE => found.texture(&bytes),
                Resource::SPLAT_MAP => found.splat(bytes),
                Resource::GROUND_LAYER | Resource::FINE_GROUND_LAYER => found.ground_layer(&bytes, kind),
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
        self.placements.add_file(&file);
        Some(())
    }

    fn model(&mut self, bytes: &[u8], cell: Option<IVec2>, chains: &Chains) -> Option<()> {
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
        let mut in_summer = BTreeMap::new();
        for id in materials {
            let read = file.instance(id).and_then(|own| {
                in_summer.insert(id, chains.follow(&own, Season::Summer));
                own.material.iter().for_each(|own| self.references.add_material(own));
                own.material.and_then(|own| own.fault.clone()).map_or(Ok(()), Err)
            });
            self.check(
                "Material instances walk to their last byte",
                read.map_err(|cause| format!("material {id}: {cause}")),
            );
        }
        let mut facts = ModelFacts { variants: file.header.variants.len(), is_tinted: false };
        let drawn = file.draws.iter().flatten().filter(|draw| draw.is_visible());
        for parameters in drawn.filter_map(|draw| in_summer.get(&draw.groups.first()?[Season::Summer as usize])) {
            self.materials.add_mesh(parameters, cell);
            facts.is_tinted |= parameters.is_on("SwatchTint");
        }
        self.model = Some(facts);
        Some(())
    }

    fn splat(&mut self, bytes: Vec<u8>) -> Option<()> {
        self.count("Splat maps", 1);
        let splat = self.check("Splat maps walk to their last byte", Splat::parse(bytes))?;
        let mut classes = BTreeMap::new();
        splat.tiles().for_each(|tile| *classes.entry(tile_class(&tile)).or_default() += 1);
        classes.into_iter().for_each(|(class, count)| self.count(class, count));
        self.ground.add_splat(&splat);
        Some(())
    }

    fn ground_layer(&mut self, bytes: &[u8], kind: u8) -> Option<()> {
        let file = self.check("Ground layers walk to their last byte", LayerFile::parse(bytes))?;
        match file.role {
            Role::Height => self.count("Ground height files", 1),
            Role::Normal => self.count("Ground normal files, which are not read", 1),
            _ if kind == Resource::FINE_GROUND_LAYER => self.count("Ground colour and roughness files in .hqdxt", 1),
            _ => {
                self.count("Ground colour and roughness files in .dxt", 1);
                self.count("Records of those .dxt files", file.records.len());
            }
        }
        if file.role == Role::Roughness {
            self.ground.add_roughness(&file);
        }
        Some(())
    }

    fn texture(&mut self, bytes: &[u8]) -> Option<()> {
        self.count("Texture files", 1);
        self.check("Textures are whole, and every mip fits its size", texture::Header::check(bytes))
    }
}
