//! A track of an install, as a source.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use trackside_scene::{
    Area, Audit, Catalogue, Categories, Curve, CurveKind, Error, Focus, Line, Opened, Overview, Places, Plan, Polyline,
    Progress, Report, Request, Result, Scene, Season, Track,
};

use crate::archive::Chunk;
use crate::install::Install;
use crate::model::{Store, TrackModels};
use crate::world::race::Race;
use crate::world::{self, Scope, Selection};
use crate::{assemble, catalogue, cells, options, pause_map, places, verify};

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

    fn area_and_line(&self, chunk: &Chunk, request: &Request) -> Result<(Area, Option<Line>)> {
        let (area, line) = places::area(&self.install, &self.folder, request)?;
        Ok((area.unwrap_or_else(|| chunk.default_region().into()), line))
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

    fn describe(&self, progress: &Progress) -> Result<Places> {
        let Index { chunk, track, mut report } = self.index(progress)?;
        Ok(Places {
            game: crate::GAME,
            name: track.name,
            extent: Some(chunk.extent()),
            default_region: Some(chunk.default_region()),
            places: places::named(&self.folder, &mut report),
            routes: places::routes(&self.install, &mut report),
            categories: world::categories(&world::rule_placed::Files::default()),
            cell_size: Some(cells::TERRAIN_CELL),
            report,
            ..Places::default()
        })
    }

    fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene> {
        let (Index { chunk, track, mut report }, folder) = (self.index(progress)?, &self.folder);
        let (area, line) = self.area_and_line(&chunk, request)?;
        let models = Arc::new(TrackModels::new(&self.install, chunk.clone()));
        let race = match request.focus {
            Some(Focus::Route { id, .. }) => Race::read(&self.install, &models, id, &mut report),
            _ => Race::default(),
        };

        let mut selection = Selection::new(report);
        world::select(folder, &models, &Scope::new(request, &area, race), progress, &mut selection)?;
        if selection.is_empty() && request.tile.is_none() {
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
        if plan.groups.is_empty() && request.tile.is_none() {
            let cause = plan.report.warnings().next().unwrap_or("it holds only things that the game does not draw");
            return Err(Error::at(folder, format!("nothing in {area} could be imported ({cause})")));
        }
        plan.fixtures.curves.extend(line.map(|Line { name, points, closed }| {
            let points = points.into_iter().map(|point| point - plan.origin).collect();
            let polylines = vec![Polyline { points, closed, ..Polyline::default() }];
            Curve { id: name.clone(), name, category: String::new(), kind: CurveKind::RaceLine, polylines }
        }));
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
        Ok((track, self.area_and_line(&chunk, request)?.0))
    }

    /// The pause menu's map, or else a drawing of the coarsest models.
    fn overview(&self, season: Season, progress: &Progress) -> Result<Overview> {
        /// On a wider track, anything but the terrain would be smaller than a pixel and take minutes.
        const WIDEST_IN_FULL: f64 = 2048.0;
        let Index { chunk, track, mut report } = self.index(progress)?;
        let (extent, suggested) = (chunk.extent(), chunk.default_region());
        match pause_map::read(&self.install, season, extent) {
            Ok(Some((picture, region))) => {
                return Ok(Overview { track, region, suggested, picture, is_game_map: true, report });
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
            categories: Categories { only: Vec::from_iter(is_wide.then(|| "Terrain".into())), without: Vec::new() },
            ..Request::default()
        };
        let drawn = Overview::draw(&self.plan(&request, progress)?, progress)?;
        Ok(Overview { suggested, report, ..drawn })
    }
}
