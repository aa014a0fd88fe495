//! The `world` preset: a district of the `city`, in a map whose indexes are as long as the game's.
//!
//! All that lies round the district is a single card or a few texels, so the install stays small.

use glam::{Affine3A, DVec2, DVec3, Quat, Vec3, Vec4, dvec2};

use crate::forza::{
    Asset, Category, Encoding, Family, Instance, Lod, Material, Model, Network, Parent, Placement, RoadNode, Track,
};
use crate::modelling::Mesh;
use crate::paint::Image;
use crate::{Factors, File, Summary, city};

/// The district is the `city` at this scale.
const DISTRICT: f64 = 0.1;
/// The rest keeps this far from the district.
const CLEARANCE: f64 = 20.0;

// The published census of the game's open world.
const MAP_SIDE: f64 = 22_035.0;
const ENTRIES: usize = 411_013;
const MODEL_FILES: usize = 113_868;
const TERRAIN_FILES: usize = 62_295;
const INSTANCES: usize = 154_254;
const TEMPLATES: usize = 3955;
const TEXTURES: usize = 45_627;
const PARENTS: usize = 419;
/// Junctions along each side of a lattice, and 20 m steps between two, which make about the game's 1,532 roads,
/// 38,473 nodes and 770 km.
const JUNCTIONS: f64 = 28.0;
const STEPS: u32 = 26;
const TRAIN_POINTS: u32 = 505;
const PLACEMENT_FILES: [(Category, usize); 13] = [
    (Category::Bushes, 35_439),
    (Category::Trees, 21_535),
    (Category::GrassTemplate, 20_998),
    (Category::Props, 4444),
    (Category::Barriers, 3764),
    (Category::Buildings, 3495),
    (Category::Smashables, 2529),
    (Category::Rocks, 1418),
    (Category::Signs, 1182),
    (Category::Infrastructure, 683),
    (Category::CrowdTemplate, 540),
    (Category::Bridges, 198),
    (Category::EvolvingWorld, 9),
];

/// The map round the district.
struct Country {
    side: f64,
    district: [DVec2; 2],
}

impl Country {
    /// About `count` points on a lattice.
    fn spread(&self, count: usize) -> impl Iterator<Item = DVec3> {
        let across = (count as f64).sqrt().ceil() as usize;
        let [low, high] = self.district;
        let point = move |index: usize| {
            low + (dvec2((index % across) as f64 + 0.5, (index / across) as f64 + 0.5) / across as f64 - 0.5)
                * self.side
        };
        let is_clear = move |at: &DVec2| at.cmplt(low - CLEARANCE).any() || at.cmpgt(high + CLEARANCE).any();
        (0..across * across).map(point).filter(is_clear).take(count).map(|at| DVec3::new(at.x, 32.0, at.y))
    }
}

fn levels(count: u8, material: &Material, world_origin: Option<DVec3>) -> impl Iterator<Item = Model> {
    (0..count).map(Lod::Level).map(move |lod| {
        let model = world_origin.map_or_else(|| Model::new(lod), |origin| Model::in_world(lod, origin));
        model.part(Mesh::card(Vec3::ZERO, Vec3::X, Vec3::Z), material)
    })
}

/// Winding roads between the junctions of a lattice, of which the middle one lies at `centre`.
fn network(centre: DVec2, across: usize) -> Network {
    let pitch = 20.0 * f64::from(STEPS);
    let node = |at: DVec2| {
        let winding = dvec2((at.y / 83.0).sin(), (at.x / 71.0).sin()) * 18.0;
        let height = 32.0 + 12.0 * (at.x / 310.0).sin() * (at.y / 270.0).sin();
        let (plan, width) = (centre + at + winding, 10.0 + 2.0 * (at.element_sum() / 400.0).sin() as f32);
        RoadNode { position: DVec3::new(plan.x, height, plan.y), up: Vec3::Y, width }
    };
    let corner = |index: usize| (dvec2((index % across) as f64, (index / across) as f64) - (across / 2) as f64) * pitch;
    let mut network = Network::default();
    for from in network.add_nodes((0..across * across).map(|index| node(corner(index)))) {
        let east = Some(from + 1).filter(|to| !to.is_multiple_of(across));
        for to in east.into_iter().chain(Some(from + across).filter(|&to| to < across * across)) {
            let between =
                (1..STEPS).map(|step| node(corner(from).lerp(corner(to), f64::from(step) / f64::from(STEPS))));
            let nodes = [vec![from], network.add_nodes(between), vec![to]].concat();
            network.add_road(["a", "b", "freeway", "dirt"][(from + to) % 4], nodes);
        }
    }
    let sleeper = |step: u32| node(dvec2(15.0 * f64::from(step), pitch / 2.0)).position + DVec3::Y * 7.0;
    network.train_line = (0..TRAIN_POINTS).map(sleeper).collect();
    network
}

pub fn build(scale: f64) -> (Vec<File>, Summary) {
    let scaled = |count: usize| ((count as f64 * scale).round() as usize).max(1);
    let mut track = Track::new("World");
    let summary = city::add(&mut track, DISTRICT * scale, Factors::default(), false);
    let [x0, z0, x1, z1] = summary.region;
    let country = Country { side: MAP_SIDE * scale.sqrt(), district: [dvec2(x0, z0), dvec2(x1, z1)] };

    let textures = (track.texture_count()..scaled(TEXTURES)).map(|index| {
        track.texture(&format!("country_{index:06}_bclr"), Encoding::Placeholder, || {
            Image::paint(32, |_| Vec4::splat(0.3))
        })
    });
    let textures: Vec<_> = textures.collect();
    let materials = textures.iter().take(scaled(PARENTS)).enumerate().map(|(index, &texture)| {
        track.material(Parent::new(&format!("country_{index:04}"), Family::Environment).with("DiffAlphaTex_A", texture))
    });
    let materials: Vec<_> = materials.collect();
    let material = |index: usize| &materials[index % materials.len()];

    for (index, at) in country.spread(scaled(TERRAIN_FILES / 3)).enumerate() {
        let label = (at / 512.0).floor().as_ivec3() * 1023;
        let path = format!(r"tbheightfield\autoterrain_x{}_z{}", label.x, label.z);
        let asset = track.asset(&path, levels(3, material(index), Some(at.round())));
        track.place_by_hand(&asset, Instance::default());
    }
    let assets = (0..(scaled(MODEL_FILES).saturating_sub(track.model_count()) / 4).max(1)).map(|index| {
        let path = format!(r"models\country\group_{:03}\obj_country_piece_{index:06}", index / 100);
        track.asset(&path, levels(4, material(index), None))
    });
    let assets: Vec<Asset> = assets.collect();
    let instances = scaled(INSTANCES).saturating_sub(track.instance_count());
    for (at, asset) in country.spread(instances).zip(assets.iter().cycle()) {
        track.place_by_hand(
            asset,
            Instance { transform: Affine3A::from_translation(at.as_vec3()), ..Instance::default() },
        );
    }

    let mut models = assets.iter().cycle();
    for (category, files) in PLACEMENT_FILES {
        let templates = models.by_ref().take(scaled(TEMPLATES / PLACEMENT_FILES.len())).enumerate();
        let templates = templates.map(|(index, asset)| {
            let impostor = category.has_impostors().then_some(asset);
            track.seasonal_template(category, &format!("obj_country_{index:04}"), [asset; 4], impostor)
        });
        let templates: Vec<_> = templates.collect();
        // The lattice is wider than the category's cells, so each placement has a file to itself.
        for (at, &template) in country.spread(scaled(files)).zip(templates.iter().cycle()) {
            track.place(template, Placement::new(at, Quat::IDENTITY));
        }
    }
    track.network = network(dvec2(x0 + x1, z0 + z1) / 2.0, ((JUNCTIONS * scale.sqrt()).round() as usize).max(2));
    track.least_entries = scaled(ENTRIES);
    (track.into_files(), summary)
}
