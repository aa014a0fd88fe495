//! Counting what bears on the guesses.

use std::path::Path;

use trackside_scene::{Mesh, Plan, Progress, Request, Result};

use super::guesses::Figure::*;
use super::guesses::Tally;
use crate::format::guidance::Guidance;
use crate::format::light::StoredLamp;
use crate::format::material::GenericMaterial;
use crate::grind::{self, Label};
use crate::install::Install;
use crate::rules::{self, Optional};
use crate::survey::{self, Shape, Standing, Survey};
use crate::{Findings, Options, assemble, dome};

impl Tally {
    pub fn mesh(&mut self, mesh: &Mesh) {
        let facing = mesh.triangles().iter().filter(|corners| {
            let [a, b, c] = corners.map(|vertex| mesh.positions()[vertex as usize]);
            (b - a).cross(c - a).dot(corners.iter().map(|&vertex| mesh.normals()[vertex as usize]).sum()) > 0.0
        });
        let facing = facing.count();
        self.add(Anticlockwise, facing);
        self.add(Clockwise, mesh.triangles().len() - facing);
    }

    pub fn material(&mut self, length: usize, stored: Option<&GenericMaterial>) {
        self.either(matches!(length, 647 | 659 | 663), KnownLengths, OtherLengths);
        let Some(stored) = stored else { return self.add(PlainMaterials, 1) };
        self.add(Tinted, usize::from(stored.tint[..3] != [1.0; 3]));
        self.add(Waters, stored.water.into());
        self.add(OneStateMaterials, usize::from(stored.hide_mode != 0));
        if stored.blended || stored.alpha_test {
            let cut = if stored.alpha_test { f32::from(stored.alpha_reference) / 255.0 } else { 0.0 };
            self.either(stored.tint[3] > cut, VisibleTints, InvisibleTints);
        }
        if stored.may_be_decal() {
            self.either(stored.blended, BlendedDecals, UnblendedDecals);
        }
    }

    pub fn lamp(&mut self, lamp: Option<StoredLamp>) {
        self.either(lamp.is_some(), KnownLamps, UnknownLamps);
        let Some(lamp) = lamp else { return };
        self.either(lamp.light.lights_world, WorldLamps, OtherLamps);
        if lamp.angles.is_some() {
            self.either(lamp.has_half_angles(), HalfAngles, OtherAngles);
        }
    }

    /// A tree's normals would pass the corner check too, but have another length.
    pub fn tree(&mut self, findings: &Findings) {
        self.either(findings.frame_fault.is_none(), FramesPassed, FramesFailed);
        if let (None, Some([_, _, length])) = (&findings.frame_fault, findings.corners) {
            self.either(findings.corners_pass() && (length - 1.0).abs() < 0.2, CornersPassed, CornersFailed);
        }
    }

    /// Plans a forge as a default import does, if it is a level. Its faults are left to the checks.
    pub fn level(&mut self, path: &Path, progress: &Progress) -> Result<()> {
        let Ok(install) = Install::open(path) else { return Ok(()) };
        let (request, mut plan) = (Request { texture_limit: 0, ..Request::default() }, Plan::default());
        let survey = Survey::take(&install, 0, &Options::default(), progress, &mut plan.report)?;
        if survey.cells.is_empty() {
            self.add(NoCells, 1);
            return Ok(());
        }
        self.either(install.level.root().is_some(), CellsUnderRoot, CellsWithoutRoot);
        for (name, is_world) in &survey.cells {
            let other = if *is_world { OtherWorldCells } else { MissionCells };
            self.either(rules::is_numbered_cell(name), NumberedCells, other);
        }
        self.either(survey.sky.is_some(), LevelsWithSun, LevelsWithoutSun);
        survey.sky.iter().for_each(|sky| self.either(sky.direction.z > 0.0, SunsAbove, SunsBelow));
        survey.entities.iter().for_each(|entity| self.entity(entity, &survey));

        let survey::Counts { root_entities, root_visuals, repeats, moved_repeats, visuals, unresolved } = survey.counts;
        self.add(BareRootEntities, root_entities - root_visuals);
        self.add(ShownRootEntities, root_visuals);
        self.add(EqualRepeats, repeats - moved_repeats);
        self.add(MovedRepeats, moved_repeats);
        self.add(Resolved, visuals - unresolved);
        self.add(Unresolved, unresolved);

        let plan = assemble::assemble(&install, &survey, &request, progress, plan)?.plan;
        for (figure, kind) in [(Helpers, Optional::Helpers), (Effects, Optional::Effects)] {
            self.add(figure, plan.report.section(kind.heading()).map_or(0, |section| section.count));
        }
        let has_sky = plan.groups.iter().any(|group| group.category[0] == dome::SKY);
        // A small world may be indoors.
        if has_sky || survey.cells.len() > 100 {
            self.either(has_sky, LevelsWithSky, LargeLevelsWithoutSky);
        }
        Ok(())
    }

    fn entity(&mut self, entity: &Standing, survey: &Survey) {
        let [_, y, z] = [0, 1, 2].map(|axis| entity.transform.matrix3.col(axis).normalize_or_zero());
        for &lamp in &entity.lamps {
            // A spot that is nearly level says nothing either way.
            if matches!(survey.targets[lamp].shape, Ok(Shape::Lamp(Some(StoredLamp { angles: Some(_), .. }))))
                && y.z.abs() > 0.2
            {
                self.either(y.z < 0.0, SpotsDown, SpotsUp);
            }
        }
        if entity.is_marker {
            self.either(entity.spawns, Spawners, NamedMarkers);
            self.either(z.z > 0.9, UprightMarkers, TiltedMarkers);
        }
        entity.grinds.iter().for_each(|guidance| self.grind(guidance, entity));
    }

    fn grind(&mut self, guidance: &Guidance, entity: &Standing) {
        for edge in &guidance.edges {
            let [start, end] = guidance.ends(edge);
            self.either((start.distance(end) - f64::from(edge.length)).abs() <= 0.02, TrueLengths, FalseLengths);
        }
        for chain in grind::chains(guidance) {
            for pair in chain.edges.windows(2) {
                self.either(guidance.edges[pair[0]].links.contains(&(pair[1] as u32)), LinkedJoints, UnlinkedJoints);
            }
            let figure = match chain.label(guidance, &entity.transform) {
                Label::Rail => Rails,
                Label::Ledge => Ledges,
                Label::Coping => Copings,
            };
            self.add(figure, 1);
        }
    }
}
