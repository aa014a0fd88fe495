//! The textures of a scene, and small copies of them for deciding how to bake.

use std::sync::OnceLock;

use glam::{IVec2, Vec2, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use trackside_scene::material::{Filter, Op, Wrap};
use trackside_scene::{Progress, Report, Result, Scene, Texture, TextureId};

const THUMBNAIL: usize = 16;

/// Linear pixels, the top row first.
pub struct Pixels {
    size: IVec2,
    values: Vec<[f32; 4]>,
}

impl Pixels {
    fn of(texture: &Texture) -> Self {
        Self { size: glam::UVec2::from(texture.size()).as_ivec2(), values: texture.linear_pixels() }
    }

    fn texel(&self, place: IVec2, wrap: Wrap) -> Vec4 {
        let inside = match wrap {
            _ if place.cmpge(IVec2::ZERO).all() && place.cmplt(self.size).all() => place,
            Wrap::Repeat => place.rem_euclid(self.size),
            Wrap::Clamp => place.clamp(IVec2::ZERO, self.size - 1),
            Wrap::Mirror => {
                let folded = place.rem_euclid(2 * self.size);
                folded.min(2 * self.size - 1 - folded)
            }
            Wrap::Border => return Vec4::ZERO,
        };
        self.values[(inside.y * self.size.x + inside.x) as usize].into()
    }

    /// The value at coordinates whose v runs up the image.
    pub fn sample(&self, uv: Vec2, wrap: Wrap, filter: Filter) -> Vec4 {
        let from_bottom = |place: Vec2| {
            let place = place.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2();
            self.texel(IVec2::new(place.x, self.size.y - 1 - place.y), wrap)
        };
        let place = uv * self.size.as_vec2();
        if filter == Filter::Closest {
            return from_bottom(place.floor());
        }
        let corner = (place - 0.5).floor();
        let share = place - 0.5 - corner;
        if share == Vec2::ZERO {
            return from_bottom(corner);
        }
        let row = |start: Vec2| from_bottom(start).lerp(from_bottom(start + Vec2::X), share.x);
        row(corner).lerp(row(corner + Vec2::Y), share.y)
    }

    fn thumbnail(&self, reduce: impl Fn(IVec2, IVec2) -> Vec4) -> Self {
        self.reduced(IVec2::splat(THUMBNAIL as i32), reduce)
    }

    fn reduced(&self, side: IVec2, reduce: impl Fn(IVec2, IVec2) -> Vec4) -> Self {
        let cells = (0..side.x * side.y).map(|index| IVec2::new(index % side.x, index / side.x));
        let values = cells.map(|cell| {
            let start = cell * self.size / side;
            reduce(start, ((cell + 1) * self.size / side).max(start + 1)).into()
        });
        Self { size: side, values: values.collect() }
    }

    fn mean(&self, start: IVec2, end: IVec2) -> Vec4 {
        let rows =
            (start.y..end.y).map(|y| &self.values[(y * self.size.x) as usize..][start.x as usize..end.x as usize]);
        let sum: Vec4 = rows.map(|row| row.iter().map(|&value| Vec4::from(value)).sum::<Vec4>()).sum();
        sum / (end - start).element_product() as f32
    }
}

/// One texture.
pub struct Image {
    stored: Texture,
    pub mean: Vec4,
    /// Single texels from all over it, which keep its contrast.
    pub specimens: Pixels,
    /// Means over its parts, or all of it if it is a palette.
    pub coarse: Pixels,
    halves: [OnceLock<Pixels>; 8],
}

impl Image {
    fn new(stored: Texture, is_palette: bool) -> Self {
        let all = Pixels::of(&stored);
        // Off the middle, by an amount that differs from cell to cell, so that a regular pattern is not missed.
        let specimens = all.thumbnail(|start, end| {
            all.texel(start + (IVec2::new(start.y, start.x) * 7 / 5 + 3) % (end - start), Wrap::Clamp)
        });
        let blurred = all.thumbnail(|start, end| all.mean(start, end));
        Self {
            stored,
            mean: blurred.mean(IVec2::ZERO, blurred.size),
            specimens,
            coarse: if is_palette { all } else { blurred },
            halves: Default::default(),
        }
    }

    pub fn size(&self) -> Vec2 {
        glam::UVec2::from(self.stored.size()).as_vec2()
    }

    pub fn is_compressed(&self) -> bool {
        self.stored.is_in_blocks()
    }

    /// A palette at half its size, so many times over.
    pub fn halved(&self, times: u32) -> &Pixels {
        let (all, times) = (&self.coarse, (times as usize).min(self.halves.len() - 1));
        self.halves[times]
            .get_or_init(|| all.reduced((all.size >> times as u32).max(IVec2::ONE), |from, to| all.mean(from, to)))
    }

    pub fn decode(&self) -> Pixels {
        Pixels::of(&self.stored)
    }
}

/// Every texture of a plan.
#[derive(Default)]
pub struct Images(Vec<Image>);

impl Images {
    pub fn add(&mut self, texture: Texture, is_palette: bool) -> usize {
        self.0.push(Image::new(texture, is_palette));
        self.0.len() - 1
    }

    pub fn read(scene: &Scene, progress: &Progress, report: &mut Report) -> Result<Self> {
        let nodes = scene.plan.materials.iter().flat_map(|material| &material.nodes);
        let closest = nodes.filter(|node| matches!(node.op, Op::Sample { filter: Filter::Closest, .. }));
        let palettes: FxHashSet<TextureId> = closest.filter_map(|node| node.texture).collect();
        progress.begin("Reading textures", scene.plan.textures.len())?;
        let read = (0..scene.plan.textures.len()).into_par_iter().map(TextureId).map(|id| {
            progress.step()?;
            let mut losses = Report::default();
            Ok((Image::new(scene.texture(id, &mut losses), palettes.contains(&id)), losses))
        });
        let (images, losses): (Vec<_>, Vec<_>) = read.collect::<Result<_>>()?;
        losses.into_iter().for_each(|lost| report.merge(lost));
        Ok(Self(images))
    }
}

impl std::ops::Index<TextureId> for Images {
    type Output = Image;

    fn index(&self, id: TextureId) -> &Image {
        &self.0[id.0]
    }
}
