//! Everything that is scattered: trees, bushes, rocks and grass.

use std::ops::Range;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::ground::Ground;
use super::materials::{self, Materials};
use super::site::{PAGODA, SIDES, Site};
use super::{SIZE, detailed, inset, landform, placed, railway};
use crate::forza::{
    Asset, Category, Encoding, Family, Gate, Lod, Material, Model, Parent, Placement, Season, Template, Track, Value,
};
use crate::modelling::Path;
use crate::modelling::nature::{self, Crown, Plant};
use crate::paint::{Image, foliage, rgb, surfaces};
use crate::random::{Random, ease, fractal, mix, noise};

/// Dark and light sRGB colours of leaves in spring, summer and autumn.
type Leaves = [[u32; 2]; 3];

const BEECH: Leaves = [[0x628434, 0x9CB450], [0x42662A, 0x789A40], [0x9A7026, 0xD0AE44]];
const OAK: Leaves = [[0x587438, 0x8CA45A], [0x365A2A, 0x62863C], [0x4E5424, 0x94802E]];
const MAPLE: Leaves = [[0x70903A, 0xACBC58], [0x4C702A, 0x88A442], [0x922C1A, 0xD4502A]];
const CHERRY: Leaves = [[0xE8B0C2, 0xFCE0E8], [0x44682C, 0x7A9A44], [0xA84420, 0xE09A34]];
const AZALEA: Leaves = [[0x4C6C30, 0x86A048], [0x345226, 0x648438], [0x62602A, 0xA0762E]];
const CEDAR: [[u32; 2]; 4] = [[0x34502C, 0x5E7C3E], [0x2E4E30, 0x567A40], [0x344C2C, 0x62723A], [0x2E4432, 0x506244]];
const GRASS: [[u32; 2]; 4] = [[0x48622C, 0x86964E], [0x3A5628, 0x70863E], [0x867238, 0xC2AA6A], [0x8C7A54, 0xBCAC84]];

/// The share of the trees round a point that are cedars, which grow in plantations.
pub fn cedar_share(at: Vec2) -> f32 {
    0.04 + 0.92 * ease(-0.02, 0.16, fractal(at / 130.0, 3, 100))
}

/// The woods' colours from afar: cedars, then two kinds of broadleaf.
pub fn canopy_colours(season: Season) -> [Vec3; 3] {
    if season == Season::Winter {
        return [0x5C6866, 0x8E8E92, 0xA4A6AC].map(rgb);
    }
    let index = season as usize;
    [CEDAR[index], OAK[index], BEECH[index]].map(|[dark, light]| rgb(dark).midpoint(rgb(light)) * 0.38)
}

/// Makes the plants' templates.
struct Nursery<'t, 'a> {
    track: &'t mut Track<'a>,
    bark: Material,
    twigs: Material,
    impostor: Asset,
}

fn foliage_material(
    track: &mut Track,
    name: &str,
    paint: impl Fn(usize) -> Image + Copy + Sync + 'static,
    seasons: &[Season],
) -> Material {
    let maps: Vec<_> = seasons
        .iter()
        .map(|&season| {
            track.texture(&format!("{name}_x{}x_diff", season.name()), Encoding::Colour, move || paint(season as usize))
        })
        .collect();
    let by_season =
        Season::ALL.map(|season| maps[seasons.iter().position(|&known| known == season).unwrap_or(maps.len() - 1)]);
    track.material(Parent::new(name, Family::Foliage).seasonal("DiffuseTexture", by_season))
}

impl<'t, 'a> Nursery<'t, 'a> {
    fn new(track: &'t mut Track<'a>) -> Self {
        let bark = materials::natural(track, "bark", Family::Branch, 128, surfaces::bark);
        let bark = track.material(
            bark.with("DiffuseAUVTiling", Value::Pair([1.0, 0.5])).with("NormalAUVTiling", Value::Pair([1.0, 0.5])),
        );
        let twigs = foliage_material(track, "twigs", |_| foliage::twigs([0x6A5E58, 0xC8CAD2]), &[Season::Winter]);
        let card = foliage_material(track, "impostor", |_| foliage::leaves(OAK[1], 0.1), &[Season::Summer])
            .with("Billboard", Value::ON);
        let card = Model::new(Lod::None).part(nature::crossed_cards(4.0, 11.0, 2), &card);
        let impostor = track.library_asset(Category::Trees, "tre_impostor", [card]);
        Self { track, bark, twigs, impostor }
    }

    fn leaves(&mut self, name: &str, colours: Leaves, length: f32) -> Material {
        foliage_material(self.track, name, move |season| foliage::leaves(colours[season], length), &Season::ALL[..3])
    }

    /// A model from its two levels. Each of `looks` is a material variant.
    fn asset(&mut self, category: Category, name: &str, levels: [Plant; 2], looks: &[Material]) -> Asset {
        let files = (0..).zip(levels).map(|(level, plant)| {
            Model::new(Lod::Level(level)).part(plant.wood, &self.bark).variants(plant.leaves, looks)
        });
        let files: Vec<_> = files.collect();
        self.track.library_asset(category, name, files)
    }

    /// A plant that the libraries swap for a bare model in winter and, with `blossom`, for a flowering one in spring.
    fn deciduous(
        &mut self,
        category: Category,
        name: &str,
        crown: Crown,
        looks: &[Material],
        blossom: Option<&Material>,
    ) -> Template {
        let levels = |cards: usize| {
            [nature::broadleaf(crown, cards), nature::broadleaf(Crown { card: crown.card * 1.5, ..crown }, cards / 3)]
        };
        let in_leaf = self.asset(category, name, levels(16), looks);
        let bare = self.asset(category, &format!("{name}_wnt"), levels(9), &vec![self.twigs.clone(); looks.len()]);
        let spring = blossom
            .map(|blossom| self.asset(category, &format!("{name}_spr"), levels(19), std::slice::from_ref(blossom)));
        let seasons = [spring.as_ref().unwrap_or(&in_leaf), &in_leaf, &in_leaf, &bare];
        self.track.seasonal_template(category, name, seasons, Some(&self.impostor))
    }

    fn species(mut self) -> Species {
        let woodland =
            [self.leaves("beech", BEECH, 0.062), self.leaves("oak", OAK, 0.062), self.leaves("maple", MAPLE, 0.056)];
        let (cherry, azalea) =
            (self.leaves("cherry", [CHERRY[1], CHERRY[1], CHERRY[2]], 0.06), self.leaves("azalea", AZALEA, 0.08));
        let blossom = foliage_material(self.track, "blossom", |_| foliage::leaves(CHERRY[0], 0.04), &[Season::Spring]);
        let needles = foliage_material(
            self.track,
            "cedar",
            |season| foliage::frond(CEDAR[season], [0.0, 0.0, 0.0, 0.35][season]),
            &Season::ALL,
        );
        let crown = |fork, height, radius, boughs, card, seed| Crown { fork, height, radius, boughs, card, seed };
        let blades = foliage_material(self.track, "susuki", |season| foliage::blades(GRASS[season]), &Season::ALL);
        let clump = self.track.library_asset(
            Category::Bushes,
            "bsh_susuki",
            [detailed().part(nature::tussock(14, 7), &blades)],
        );
        let tuft = detailed().part(nature::tussock(4, 8), &blades);
        let trees = Category::Trees;
        Species {
            cedars: [("tre_cedar_a", 19.0, 3.5, 1), ("tre_cedar_b", 15.0, 3.2, 2)].map(
                |(name, height, radius, seed)| {
                    let levels = [170, 60].map(|fronds| nature::conifer(height, radius, fronds, seed));
                    let asset = self.asset(trees, name, levels, std::slice::from_ref(&needles));
                    self.track.seasonal_template(trees, name, [&asset; 4], Some(&self.impostor))
                },
            ),
            broadleaves: [
                ("tre_broadleaf_a", crown(3.2, 12.5, 5.2, 19, 1.0, 3)),
                ("tre_broadleaf_b", crown(2.4, 9.5, 4.6, 16, 0.9, 4)),
            ]
            .map(|(name, crown)| self.deciduous(trees, name, crown, &woodland, None)),
            cherry: self.deciduous(trees, "tre_cherry", crown(1.9, 7.0, 5.0, 20, 0.62, 5), &[cherry], Some(&blossom)),
            bush: self.deciduous(Category::Bushes, "bsh_azalea", crown(0.1, 1.6, 1.3, 6, 0.42, 6), &[azalea], None),
            susuki: self.track.seasonal_template(Category::Bushes, "bsh_susuki", [&clump; 4], Some(&self.impostor)),
            grass: self.track.template(Category::GrassTemplate, "gcr_verge", [tuft]),
        }
    }
}

struct Species {
    cedars: [Template; 2],
    /// Their variants are beech, oak and maple.
    broadleaves: [Template; 2],
    cherry: Template,
    bush: Template,
    /// A clump of silver grass, which counts as a bush and so is always drawn.
    susuki: Template,
    grass: Template,
}

const MAPLE_VARIANT: u8 = 2;

/// One point in each cell of a lattice over the track.
fn scattered(spacing: f32, scale: f32, seed: u32) -> impl Iterator<Item = Vec2> {
    let (across, mut random) = ((SIZE / spacing * scale.sqrt()).ceil() as usize, Random::new(seed));
    (0..across * across).map(move |index| {
        let cell = vec2((index % across) as f32, (index / across) as f32);
        (cell + vec2(random.range(0.1, 0.9), random.range(0.1, 0.9))) * SIZE / across as f32
    })
}

fn planted(ground: &Ground, at: Vec2, size: f32, random: &mut Random) -> Placement {
    let rotation = Quat::from_rotation_x(random.spread(0.04)) * Quat::from_rotation_y(random.angle());
    let scale = vec3(1.0, random.range(0.9, 1.12), 1.0) * size * random.range(0.8, 1.2);
    Placement { scale, ..placed(ground.point(at), rotation) }
}

pub fn add(track: &mut Track, site: &Site, ground: &Ground, materials: &Materials, scale: f32) {
    let species = Nursery::new(track).species();
    trees(track, site, ground, &species, scale);
    undergrowth(track, site, ground, &species, scale);
    rocks(track, site, ground, materials, scale);
}

fn trees(track: &mut Track, site: &Site, ground: &Ground, species: &Species, scale: f32) {
    let mut random = Random::new(21);
    for at in scattered(6.9, scale, 22) {
        let around = site.around(at);
        let free = around.road > 11.5 && around.built > 3.0 && around.farmed == 0.0;
        let in_shrine_grove = at.distance(PAGODA - Vec2::Y * 14.0) < 34.0;
        let (template, variant, size) = if in_shrine_grove && free && random.chance(0.6) {
            (species.cherry, 0, 0.95)
        } else if in_shrine_grove {
            continue;
        } else if random.chance(around.woods) {
            let kind = noise(at / 45.0, 101) + random.spread(0.7) + 0.5 * ease(40.0, 10.0, around.road);
            match random.chance(cedar_share(at)) {
                true => (*random.pick(&species.cedars), 0, 1.08),
                false if random.chance(0.035) => (species.cherry, 0, 1.3),
                false => (
                    *random.pick(&species.broadleaves),
                    if kind > 0.7 { MAPLE_VARIANT } else { u8::from(kind < -0.1) },
                    1.08,
                ),
            }
        } else if free && random.chance(0.1 + 0.6 * ease(0.1, 0.5, noise(at / 22.0, 102))) {
            match random.unit() {
                ..0.3 => (species.cherry, 0, 1.0),
                ..0.55 => (species.broadleaves[1], MAPLE_VARIANT, 0.8),
                _ => (species.broadleaves[1], u8::from(random.chance(0.4)), 0.9),
            }
        } else {
            continue;
        };
        track.place(template, Placement { variant, ..planted(ground, at, size, &mut random) });
    }
    // One tree frames the driver's view of the third hairpin.
    let framing = site.road.point(site.hairpins[2] - 21.0, -11.0).xz();
    track.place(species.cherry, placed(ground.point(framing), Quat::IDENTITY));
    // Cherries line the road where it leaves the village.
    for side in SIDES {
        for at in site.road.spaced(site.village.start - 130.0..site.hairpins[0] - 20.0, side * 8.5, 11.0) {
            let foot = site.road.point(at, side * random.range(8.0, 9.0)).xz();
            if site.around(foot).built > 2.5 && site.around(foot).farmed < 0.5 && random.chance(scale * 0.85) {
                track.place(species.cherry, planted(ground, foot, 0.95, &mut random));
            }
        }
    }
}

fn undergrowth(track: &mut Track, site: &Site, ground: &Ground, species: &Species, scale: f32) {
    let mut random = Random::new(23);
    for at in scattered(2.8, scale, 24) {
        let around = site.around(at);
        let free = around.road > 7.4 && around.built > 1.2 && around.farmed == 0.0 && around.woods < 0.9;
        if free && random.chance(0.03 + 0.4 * ease(0.1, 0.5, noise(at / 9.0, 103)) * ease(45.0, 25.0, around.road)) {
            let size = random.range(0.6, 1.35);
            track.place(species.bush, planted(ground, at, size, &mut random));
        }
    }
    let mut along_way = |template, count: f32, gate, path: &Path, stretch: Range<f32>, offsets: [f32; 2]| {
        for _ in 0..(count * scale) as usize {
            let offset = random.pick(&SIDES) * mix(offsets[0], offsets[1], random.unit().powi(2));
            let at = path.point(random.range(stretch.start, stretch.end), offset).xz();
            if ground.normal(at).y > 0.72 && site.around(at).farmed < 0.9 {
                let size = 0.8 + 0.35 * noise(at / 6.0, 105);
                track.place(template, Placement { gate, ..planted(ground, at, size, &mut random) });
            }
        }
    };
    let (climb, train) = (site.village.end..site.hairpins[4] + 40.0, railway::train_position(site));
    along_way(species.susuki, 3200.0, Gate::default(), &site.road, climb.clone(), [5.6, 13.0]);
    along_way(species.susuki, 1100.0, Gate::default(), &site.railway, train - 110.0..train + 110.0, [3.7, 5.4]);
    along_way(species.grass, 1500.0, Gate::only(&Season::ALL[..3]), &site.road, climb, [5.2, 8.0]);
}

fn rocks(track: &mut Track, site: &Site, ground: &Ground, materials: &Materials, scale: f32) {
    let boulders = [1, 2, 3].map(|seed| {
        let levels = [(0, 14), (1, 6)]
            .map(|(level, rings)| Model::new(Lod::Level(level)).part(nature::boulder(rings, seed), &materials.rock));
        track.template(Category::Rocks, &format!("rck_boulder_{seed}"), levels)
    });
    let mut random = Random::new(25);
    for at in scattered(4.0, scale, 26) {
        let around = site.around(at);
        let free = around.road > 8.5
            && around.built > 4.0
            && around.woods < 0.5
            && landform::uphill(at) > 10.0
            && inset(at) > 3.0;
        if free && random.chance(0.02 + 0.5 * ease(0.4, 0.7, noise(at / 13.0, 104))) {
            let size = 0.5 + 2.0 * random.unit().powi(3);
            let scale = vec3(random.range(1.0, 1.5), random.range(0.7, 1.0), 1.0) * size;
            let rotation =
                Quat::from_rotation_arc(Vec3::Y, ground.normal(at).normalize()) * Quat::from_rotation_y(random.angle());
            track.place(*random.pick(&boulders), Placement { scale, ..placed(ground.point(at), rotation) });
        }
    }
}
