//! `.plib` files: for one category and season, the model that each block name stands for.

use super::placement::{impostor_name, template_name};
use super::{Asset, Category};
use crate::bytes::Bytes;

const BEHAVIOUR: &str = "DEFAULT_3D";
const SLOTS: usize = 65;
const MAIN_VIEW_SLOT: usize = 13;
const DISTANCES: [[f32; 2]; 2] = [[0.0, 80.0], [80.0, 400.0]];

pub struct Listing<'a> {
    pub stem: &'a str,
    pub model: &'a Asset,
    pub impostor: Option<&'a Asset>,
}

pub fn plib(category: Category, listings: &[Listing]) -> Vec<u8> {
    let mut templates = Vec::new();
    for listing in listings {
        templates.push((template_name(category, listing.stem), listing.model));
        templates.extend(listing.impostor.map(|card| (impostor_name(listing.stem), card)));
    }
    Bytes::of(|out| {
        out.u32(38).u32(0).str32(category.name()).zeros(8);
        draw_behaviour(out.u32(1)).list(&templates, |out, (name, asset)| model_template(out, name, asset));
        out.u32(1).str32("TAILOR").str32("UV").u32(0).str32("SCALE").zeros(8).str32("DENSITY");
        out.u32(1).str32("UV").floats(&[0.0, 0.0, 1.0, 1.0, 1.0, 1.0]).u32(0);
        out.u32(1).str32("SCALE").floats(&[1.0; 2]).zeros(8);
        out.u32(1).str32("DENSITY").floats(&[1.0; 5]);
        out.u32(1).str32("MATERIAL").str32("").zeros(12);
        out.list(listings, |out, listing| {
            let billboard = listing.impostor.map(|_| impostor_name(listing.stem)).unwrap_or_default();
            out.str32(&listing.stem.to_ascii_uppercase()).str32("").u32(0).str32(&billboard).str32("TAILOR");
            out.str32(&template_name(category, listing.stem)).str32("TAILOR").str32("MATERIAL");
            out.floats(&[1.0; 2]).i32(-1)
        });
        out.u32(0).u32(1).str32("")
    })
}

fn draw_behaviour(out: &mut Bytes) -> &mut Bytes {
    out.str32(BEHAVIOUR).u32(0).floats(&[-1.0; 2]).zeros(13).each(0..SLOTS, |out, slot| {
        let ranges = if slot == MAIN_VIEW_SLOT { &DISTANCES[..] } else { &[] };
        out.list(ranges, |out, range| out.u32(0).floats(range).floats(&[0.0, 5.0, -1.0, -1.0]).zeros(5));
        out.floats(&[-1.0, -1.0, 1.0]).u8(0)
    })
}

fn model_template<'a>(out: &'a mut Bytes, name: &str, asset: &Asset) -> &'a mut Bytes {
    let [low, high] = asset.bounds.corners();
    out.str32(name).str32(BEHAVIOUR).vec3(low).f32(0.0).vec3(high).f32(0.0).f32(1.0).zeros(11);
    out.f32(low.x).f32(high.x).u8(1).u32(1).str32(&asset.source).u8(0);
    out.each(0..SLOTS, |out, slot| out.u8((slot == MAIN_VIEW_SLOT).into()));
    out.u32(2).u32(0).list(0..DISTANCES.len(), |out, range| {
        let level = range.min(asset.levels.len() - 1);
        out.u8(0).size(level).u32(0).u32(1).size(asset.levels[level])
    });
    out.u8(0)
}
