//! One track, in a folder or in an add-on's zip, as a source.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use trackside_scene::{
    Area, Audit, Bounds, Catalogue, Entry, Error, Fixtures, Line, Opened, Places, Plan, Progress, Report, Request,
    Result, Scene, Track, Zip, disk,
};

use crate::assemble::Assembly;
use crate::contents::{Category, Contents};
use crate::description::Description;
use crate::driveline::{self, Driveline};
use crate::files::Files;
use crate::format::track::About;
use crate::install::TRACK_FILE;
use crate::{axes, lighting, verify};

/// How far past the driveline and the grid a view frames. Seas and mountains reach for kilometres.
const MARGIN: f64 = 60.0;

pub struct OpenTrack(pub Arc<Files>);

fn categories() -> Vec<String> {
    let fixtures = [driveline::DRIVELINE, lighting::LIGHTS, driveline::START_GRID];
    let mut names: Vec<String> = Category::NAMES.into_iter().chain(fixtures).map(String::from).collect();
    names.sort();
    names
}

/// An empty plan of something that is read from `files`.
pub fn plan_of(track: Track, request: &Request) -> Plan {
    // A track is at most a few kilometres wide, which single precision holds well.
    let origin = request.earlier_origin(&track).unwrap_or_default();
    Plan { track, origin, to_game: axes::SWAP, area: request.region.map(Area::from), ..Plan::default() }
}

/// Fails if there is nothing to import, and otherwise says why much may be missing.
pub fn conclude(mut scene: Scene, files: &Files, path: &Path, request: &Request) -> Result<Scene> {
    let plan = &mut scene.plan;
    let first_fault = plan.report.warnings().next().map(String::from);
    let is_asked_for = !request.categories.only.is_empty() && !plan.fixtures.is_empty();
    if plan.groups.is_empty() && !is_asked_for && request.tile.is_none() {
        let place = plan.region().map(|region| format!(" from {region}")).unwrap_or_default();
        let cause = first_fault.map(|fault| format!(" that could be read ({fault})")).unwrap_or_default();
        return Err(Error::at(path, format!("it holds nothing to draw{place}{cause}")));
    }
    if first_fault.is_some() && files.data.is_none() {
        let advice = "Install it, or set SUPERTUXKART_DATADIR to its folder";
        plan.report.warn("Add-ons use the game's own models and pictures, and SuperTuxKart was not found", advice);
    }
    Ok(scene)
}

impl OpenTrack {
    pub fn race_line(&self) -> Result<Line> {
        let files = &self.0;
        let about = files.parse(&files.require(TRACK_FILE)?, About::parse)?;
        let lap = Driveline::read(files, &about)?.ok_or_else(|| Error::at(&files.track, "it has no driveline"))?.lap();
        Ok(Line { name: about.name.unwrap_or_else(|| driveline::DRIVELINE.into()), points: lap.points, closed: true })
    }
}

impl Opened for OpenTrack {
    fn options(&self) -> Vec<&'static str> {
        vec!["lod", "texture_limit", "categories"]
    }

    fn describe(&self, _: &str, _: &Progress) -> Result<Places> {
        let Description { about, track, .. } = Description::read(&self.0)?;
        Ok(Places {
            game: crate::GAME,
            name: track.name,
            authors: about.designer,
            categories: categories(),
            ..Places::default()
        })
    }

    fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene> {
        let files = &self.0;
        request.categories.check(&categories()).map_err(|cause| Error::at(&files.track, cause))?;
        progress.begin("Reading the scene", 1)?;
        let Description { about, scene, scene_path, track } = Description::read(files)?;
        let mut plan = plan_of(track, request);
        about.designer.iter().for_each(|designer| plan.report.note("The track's authors", designer));
        let contents = Contents::of_track(files, &scene_path, &scene, request.lod, &mut plan.report)?;

        let driveline =
            Driveline::read(files, &about).map_err(|error| plan.report.warn("Damaged driveline, left out", error));
        let driveline = driveline.unwrap_or_default();
        plan.fixtures = Fixtures {
            curves: driveline.iter().flat_map(|own| own.curves(plan.origin)).collect(),
            lamps: lighting::lamps(&contents.lights, plan.origin, &mut plan.report),
            markers: driveline::start_grid(&scene.grid, driveline.as_ref(), plan.origin),
        };
        let mut assembly = Assembly::new(plan, files, &contents, request);
        assembly.place(&contents, progress)?;
        assembly.plan.sky = Some(lighting::sky(&scene.lighting, &scene_path, files, &mut assembly));
        frame(&mut assembly.plan);
        conclude(assembly.finish(), files, &files.track, request)
    }

    fn verify(&self, progress: &Progress) -> Result<Audit> {
        verify::track(&self.0, progress)
    }

    fn catalogue(&self) -> Result<Catalogue> {
        let files = self.0.clone();
        let zip = files.zip.as_ref().ok_or_else(|| Error::at(&files.track, crate::NO_ARCHIVE))?;
        let names: Vec<String> = zip.names().filter(|name| !name.ends_with('\\')).map(Into::into).collect();
        let entry = |name: &String| Entry {
            archive: disk::file_name(&zip.path),
            name: name.replace('\\', "/"),
            size: zip.size(name),
        };
        let (entries, zip) = (names.iter().map(entry).collect(), Zip::open(&zip.path)?);
        Ok(Catalogue { entries, read: Box::new(move |index| zip.read(&names[index])), report: Report::default() })
    }
}

/// Narrows the bounds to where the karts drive, and leaves out the lamps and markers outside the region.
fn frame(plan: &mut Plan) {
    let (region, origin, Fixtures { curves, lamps, markers }) = (plan.region(), plan.origin, &mut plan.fixtures);
    let lines = curves.iter().flat_map(|curve| &curve.polylines).flat_map(|line| &line.points);
    let driven: Bounds = lines.chain(markers.iter().map(|marker| &marker.position)).copied().collect();
    let margin = DVec3::splat(MARGIN);
    let near = Bounds { min: plan.bounds.min.max(driven.min - margin), max: plan.bounds.max.min(driven.max + margin) };
    if !near.is_empty() {
        // A top-down camera hangs above the bounds, so they keep their full height.
        plan.bounds = Bounds { max: near.max.with_z(plan.bounds.max.z), ..near }.union(driven);
    }
    let is_inside = |position: DVec3| region.is_none_or(|region| region.contains((position + origin).xy()));
    lamps.retain(|lamp| is_inside(lamp.position));
    markers.retain(|marker| is_inside(marker.position));
}
