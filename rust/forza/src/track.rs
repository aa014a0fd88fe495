//! A track of an install, as a source.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::Vec3Swizzles;
use trackside_scene::{
    Area, Audit, Catalogue, Categories, Error, Focus, Opened, Overview, Places, Plan, Progress, Report, Request,
    Result, Scene, Season, Stretches, Track,
};

use crate::archive::Chunk;
use crate::install::Install;
use crate::model::{Store, TrackModels};
use crate::names::{self, Names};
use crate::places::Chosen;
use crate::world::race::Race;
use crate::world::{self, Scope, Selection};
use crate::{assemble, catalogue, cells, drive, options, pause_map, places, roads, verify};

pub struct OpenTrack {
    path: PathBuf,
    install: Install,
    folder: PathBuf,
    index: OnceLock<Result<Index>>,
}

/// The track's first chunk, and what was found on opening it.
#[derive(Clone)]
struct Index {
    chunk: Arc<Chunk>,
    track: Track,
    report: Report,
}

impl OpenTrack {
    pub fn at(path: &Path) -> Result<Self> {
        let (install, folder) = crate::find_track(path)?;
        Ok(Self { path: path.into(), install, folder, index: OnceLock::new() })
    }

    fn index(&self, progress: &Progress) -> Result<Index> {
        progress.begin("Reading the track's index", 1)?;
        let read = || {
            let mut report = Report::default();
            let chunk = Arc::new(Chunk::open(&self.folder, 0, &mut report)?);
            Ok(Index { track: crate::identify(&self.folder, chunk.fingerprint()), chunk, report })
        };
        self.index.get_or_init(read).clone()
    }

    fn area_and_race(&self, chunk: &Chunk, request: &Request, report: &mut Report) -> Result<(Area, Option<Chosen>)> {
        let (area, race) = places::area(&self.install, &self.folder, request, report)?;
        Ok((area.unwrap_or_else(|| chunk.default_region().into()), race))
    }

    fn roads(&self, area: &Area, request: &Request, track: &Track) -> (Stretches, Report) {
        let mut report = Report::default();
        if !request.categories.allow(roads::CATEGORY) {
            return (Stretches::default(), report);
        }
        let ways = roads::ways(&self.install, |[from, to]| area.meets_segment(from.xy(), to.xy()), &mut report);
        (Stretches::of(ways, area, request, track), report)
    }
}

impl Opened for OpenTrack {
    fn options(&self) -> Vec<&'static str> {
        let shared = [
            "region",
            "focus",
            "seasons",
            "lod",
            "lod_distance",
            "texture_limit",
            "categories",
            "bend_budget",
            "decal_lift",
        ];
        shared.into_iter().chain(options::SPECS.iter().map(|spec| spec.name)).collect()
    }

    fn describe(&self, language: &str, progress: &Progress) -> Result<Places> {
        let Index { chunk, track, mut report } = self.index(progress)?;
        let mut names = Names::open(&self.install, language);
        let places = places::named(&self.folder, &mut names, &mut report);
        let routes = places::routes(&self.install, &mut names, &mut report);
        if !(routes.is_empty() && places.is_empty()) {
            names.report_absent();
        }
        report.merge(names.report);
        Ok(Places {
            game: crate::GAME,
            name: track.name,
            extent: Some(chunk.extent()),
            default_region: Some(chunk.default_region()),
            places,
            routes,
            languages: names::languages(&self.install).into_keys().collect(),
            language: names.language,
            categories: world::categories(&world::rule_placed::Files::default()),
            cell_size: Some(cells::TERRAIN_CELL),
            report,
            ..Places::default()
        })
    }

    fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene> {
        let (Index { chunk, track, mut report }, folder) = (self.index(progress)?, &self.folder);
        let (area, chosen) = self.area_and_race(&chunk, request, &mut report)?;
        let models = Arc::new(TrackModels::new(&self.install, chunk.clone()));
        let race = match request.focus {
            Some(Focus::Route { id, .. }) => Race::read(&self.install, &models, id, &mut report),
            _ => Race::default(),
        };

        let mut selection = Selection::new(report);
        let (selected, (roads, losses)) = rayon::join(
            || world::select(folder, &models, &Scope::new(request, &area, race), progress, &mut selection),
            || self.roads(&area, request, &track),
        );
        selected?;
        let has_marks = chosen.is_some() && request.categories.ask_for(drive::MARKS);
        let may_be_bare = request.tile.is_some()
            || has_marks
            || (roads.is_met && (selection.is_empty() || request.categories.ask_for(roads::CATEGORY)));
        if selection.is_empty() && !may_be_bare {
            if let Some(loss) = losses.warnings().next().filter(|_| request.categories.ask_for(roads::CATEGORY)) {
                return Err(Error::at(folder, format!("its roads cannot be imported ({loss})")));
            }
            let advice = match selection.report.section(world::GATED) {
                Some(_) => " but for Gated Content, which is turned off".into(),
                None if request.categories != Categories::default() => " of the chosen categories".into(),
                None => format!("; try {}", chunk.default_region()),
            };
            return Err(Error::at(folder, format!("{area} is empty{advice}")));
        }
        let plan = Plan { track, area: Some(area.clone()), seasons: request.seasons, ..Plan::default() };
        let mut scene = assemble::scene(plan, selection, Store::Track(models), &self.install, request, progress)?;
        let plan = &mut scene.plan;
        if plan.groups.is_empty() && !may_be_bare {
            let cause = plan.report.warnings().next().unwrap_or("it holds only things that the game does not draw");
            return Err(Error::at(folder, format!("nothing in {area} could be imported ({cause})")));
        }
        plan.report.merge(losses);
        if let Some(Chosen { id, name, drive }) = chosen {
            plan.fixtures = drive.fixtures(id, name, plan.origin);
        }
        for mut road in roads.curves {
            road.polylines.iter_mut().for_each(|line| line.translate(-plan.origin));
            plan.fixtures.curves.push(road);
        }
        if plan.groups.is_empty() {
            let lines = plan.fixtures.curves.iter().flat_map(|curve| &curve.polylines);
            plan.bounds = lines.flat_map(|line| &line.points).copied().collect();
        }
        Ok(scene)
    }

    fn verify(&self, progress: &Progress) -> Result<Audit> {
        verify::verify(&self.path, progress)
    }

    fn catalogue(&self) -> Result<Catalogue> {
        catalogue::catalogue(&self.folder)
    }

    fn area(&self, request: &Request, progress: &Progress) -> Result<(Track, Area)> {
        let Index { chunk, track, .. } = self.index(progress)?;
        Ok((track, self.area_and_race(&chunk, request, &mut Report::default())?.0))
    }

    /// The pause menu's map, or else a drawing of the coarsest models.
    fn overview(&self, season: Season, progress: &Progress) -> Result<Overview> {
        /// On a wider track, anything but the terrain would be smaller than a pixel and take minutes.
        const WIDEST_IN_FULL: f64 = 2048.0;
        let Index { chunk, track, mut report } = self.index(progress)?;
        let (extent, suggested) = (chunk.extent(), chunk.default_region());
        let roads =
            roads::ways(&self.install, |_| true, &mut report).into_iter().flat_map(|way| way.polylines).collect();
        match pause_map::read(&self.install, season, extent) {
            Ok(Some((picture, region))) => {
                return Ok(Overview { track, region, suggested, picture, is_game_map: true, roads, report });
            }
            Ok(None) => {}
            Err(error) => report.warn("The game's map cannot be read, so the terrain is drawn", error),
        }
        let is_wide = (extent.max - extent.min).max_element() > WIDEST_IN_FULL;
        let request = Request {
            region: Some(extent),
            seasons: season.into(),
            lod: Request::COARSEST,
            texture_limit: 0,
            categories: Categories {
                only: Vec::from_iter(is_wide.then(|| "Terrain".into())),
                without: vec![roads::CATEGORY.into()],
            },
            ..Request::default()
        };
        let drawn = Overview::draw(&self.plan(&request, progress)?, progress)?;
        Ok(Overview { suggested, roads, report, ..drawn })
    }
}
