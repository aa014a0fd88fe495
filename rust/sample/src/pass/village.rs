//! The houses and what stands before them.

use glam::{Vec2, Vec3, vec3};

use super::ground::Ground;
use super::materials::{Materials, ROOF_COLUMN};
use super::site::Site;
use super::{detailed, placed};
use crate::forza::{Category, Lod, Material, Model, Placement, Track};
use crate::modelling::buildings::{Building, House};
use crate::modelling::{Mesh, facing, raised};
use crate::paint::signs::Sign;
use crate::random::Random;

pub const HOUSES: [House; 6] = [
    House { bays: [8, 5], storeys: 1, hipped: true, shop: false },
    House { bays: [6, 4], storeys: 2, hipped: false, shop: true },
    House { bays: [6, 5], storeys: 2, hipped: true, shop: false },
    House { bays: [5, 4], storeys: 2, hipped: false, shop: false },
    House { bays: [5, 4], storeys: 1, hipped: false, shop: false },
    House { bays: [7, 4], storeys: 2, hipped: true, shop: true },
];

/// A building's model. Its second level leaves out what is small.
pub fn model(building: &Building, level: u8, materials: &Materials, frame: &Material) -> Model {
    let tiles = building.tiles.clone().edited(|vertex| vertex.masks[1] = ROOF_COLUMN);
    let shell = Model::new(Lod::Level(level))
        .part(building.footing.clone().tiled(4.0), &materials.masonry)
        .part(building.plaster.clone().tiled(3.0), &materials.plaster)
        .part(building.boards.clone().tiled(2.0), &materials.boards)
        .part(tiles.tiled(2.0), &materials.roof_tiles)
        .part(building.windows.clone(), &materials.windows);
    if level > 0 {
        return shell;
    }
    shell
        .part(building.frame.clone(), frame)
        .part(building.glass.clone(), &materials.glass)
        .part(building.stains.clone(), &materials.stains)
}

pub fn add(track: &mut Track, site: &Site, ground: &Ground, materials: &Materials) {
    let shop_signs = [Sign::RiceShop, Sign::Inn].map(|sign| materials.sign(sign));
    let template = |(index, house): (usize, &House)| {
        let (building, half) = (house.build(index as u32), house.half());
        let mut near = model(&building, 0, materials, &materials.timber)
            .occluder(Mesh::cuboid(raised(0.3 - half, 0.0), raised(half - 0.3, 2.8)));
        if house.shop {
            // A board that hangs out over the street, read from both ways.
            let centre = vec3(0.3 - half.x, 4.5, -half.y - 0.25);
            let faces = [-1.0, 1.0]
                .map(|side| Mesh::card(centre + Vec3::X * side * 0.045, Vec3::Z * side * 0.55, Vec3::Y * 0.55));
            let reach = vec3(0.04, 0.62, 0.7);
            near = near
                .variants(faces.into_iter().collect(), &shop_signs)
                .part(Mesh::cuboid(centre - reach, centre + reach), &materials.timber);
        }
        track.template(
            Category::Buildings,
            &format!("bld_house_{index}"),
            [near, model(&building, 1, materials, &materials.timber)],
        )
    };
    let templates: Vec<_> = HOUSES.iter().enumerate().map(template).collect();
    let machine = detailed()
        .part(Mesh::cuboid([-0.55, -0.3, -0.35], [0.55, 1.85, 0.35]), &materials.white_steel)
        .part(Mesh::card(vec3(0.0, 0.95, -0.36), Vec3::X * 0.53, Vec3::Y * 0.88), &materials.sign(Sign::DrinksMachine));
    let machine = track.template(Category::Props, "prp_drinks_machine", [machine]);

    let mut random = Random::new(13);
    for plot in &site.plots {
        let (house, rotation) = (HOUSES[plot.house], facing(plot.front));
        let in_plot = |offset: Vec2| ground.point(plot.centre + plot.front.perp() * offset.x + plot.front * offset.y);
        let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::ONE.perp(), Vec2::NEG_ONE.perp()]
            .map(|corner| in_plot(corner * house.half()).y);
        let floor = corners.into_iter().fold(f32::MIN, f32::max) - 0.15;
        // The middle of one of the palette's eight rows.
        let variation = [(random.word() % 8 * 32 + 16) as u8, random.word() as u8];
        let variant = u8::from(house.shop && random.chance(0.5));
        track.place(
            templates[plot.house],
            Placement { variation, variant, ..placed(raised(plot.centre, floor), rotation) },
        );
        if house.shop && site.around(plot.centre).road < 15.0 {
            track.place(machine, placed(in_plot(house.half() + Vec2::new(0.9, 0.2)), rotation));
        }
    }
}
