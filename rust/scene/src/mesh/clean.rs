//! Making a decoded part fit for a mesh.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Part;

const GRAIN: usize = Part::GRAIN;

impl Part {
    /// Shorter lists of vertices or triangles are not worth sharing between threads.
    pub const GRAIN: usize = 1 << 15;

    /// Gives the cause, as a clause, if no mesh can take it.
    pub fn check(&self) -> Result<(), &'static str> {
        let count = self.positions.len();
        let last =
            self.triangles.as_flattened().par_chunks(3 * GRAIN).filter_map(|own| own.iter().copied().max()).max();
        let optional = [self.normals.len(), self.colours.len()];
        if optional.iter().any(|&len| len != 0 && len != count) || self.uvs.values().any(|uvs| uvs.len() != count) {
            Err("its vertex attributes differ in length")
        } else if last.is_some_and(|last| last as usize >= count) {
            Err("a triangle names a vertex that does not exist")
        } else if !self.positions.par_iter().with_min_len(GRAIN).all(|position| position.as_vec3().is_finite()) {
            Err("a vertex position is not a finite number")
        } else {
            Ok(())
        }
    }

    /// The part must have passed [`check`](Self::check). Tells whether any triangle repeated another.
    pub(super) fn clean(&mut self) -> bool {
        let Self { positions, triangles, normals, uvs, .. } = self;
        let mut mend = || {
            normals.resize(positions.len(), Vec3::ZERO);
            normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
            uvs.values_mut().flatten().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
            (normals.contains(&Vec3::ZERO), used_by(triangles, positions.len()))
        };
        let find = || bad_triangles(triangles, positions);
        let ((bad, had_repeats), (lacks_normals, mut used)) =
            if triangles.len() > GRAIN { rayon::join(find, mend) } else { (find(), mend()) };
        if !bad.is_empty() {
            let (mut bad, mut numbers) = (bad.into_iter().peekable(), 0..);
            triangles.retain(|_| numbers.next().and_then(|number| bad.next_if_eq(&number)).is_none());
            used = used_by(triangles, positions.len());
        }
        if lacks_normals {
            self.replace_zero_normals();
        }
        if used.contains(&false) {
            self.keep_vertices(&used);
        }
        had_repeats
    }

    fn replace_zero_normals(&mut self) {
        let mut sums = vec![DVec3::ZERO; self.positions.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|vertex| self.positions[vertex as usize]);
            corners.iter().for_each(|&vertex| sums[vertex as usize] += (b - a).cross(c - a));
        }
        for (normal, sum) in self.normals.iter_mut().zip(sums).filter(|(normal, _)| **normal == Vec3::ZERO) {
            *normal = sum.normalize_or(DVec3::Z).as_vec3();
        }
    }

    fn keep_vertices(&mut self, used: &[bool]) {
        fn keep<T>(values: &mut Vec<T>, used: &[bool]) {
            let mut used = used.iter();
            values.retain(|_| used.next() == Some(&true));
        }
        let count_before = |count: &mut u32, &used: &bool| Some(std::mem::replace(count, *count + u32::from(used)));
        let renumbered: Vec<u32> = used.iter().scan(0, count_before).collect();
        self.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = renumbered[*vertex as usize]);
        keep(&mut self.positions, used);
        keep(&mut self.normals, used);
        keep(&mut self.colours, used);
        self.uvs.values_mut().for_each(|uvs| keep(uvs, used));
    }
}

fn used_by(triangles: &[[u32; 3]], vertices: usize) -> Vec<bool> {
    let mut used = vec![false; vertices];
    triangles.as_flattened().iter().for_each(|&vertex| used[vertex as usize] = true);
    used
}

/// The numbers of the collapsed and the repeated ones, and whether any was repeated.
///
/// Positions are compared, not indices: the back of a two-sided face may have vertices of its own.
fn bad_triangles(triangles: &[[u32; 3]], positions: &[DVec3]) -> (Vec<usize>, bool) {
    const COLLAPSED: u32 = 0;
    let of_vertex: Vec<u32> = positions.par_iter().with_min_len(GRAIN).map(|&place| scramble(place)).collect();
    // A sum is the same for any order of the corners.
    let mark = |&[a, b, c]: &[u32; 3]| {
        let (a, b, c) = (a as usize, b as usize, c as usize);
        match has_area([positions[a], positions[b], positions[c]]) {
            true => of_vertex[a].wrapping_add(of_vertex[b]).wrapping_add(of_vertex[c]).max(1),
            false => COLLAPSED,
        }
    };
    let marks: Vec<u32> = triangles.par_iter().with_min_len(GRAIN).map(mark).collect();

    let repeats = Repeats::among(&marks);
    let is_suspect = |&(_, &mark): &(usize, &u32)| mark == COLLAPSED || repeats.may_include(mark);
    let suspects: Vec<_> = marks.par_iter().enumerate().with_min_len(GRAIN).filter(is_suspect).collect();
    let (mut seen, mut had_repeats) = (FxHashSet::default(), false);
    let is_bad = |&(triangle, &mark): &(usize, &u32)| {
        let mut places = triangles[triangle].map(|vertex| bits(positions[vertex as usize]));
        places.sort_unstable();
        let is_repeat = mark != COLLAPSED && !seen.insert(places);
        had_repeats |= is_repeat;
        is_repeat || mark == COLLAPSED
    };
    let bad = suspects.into_iter().filter(is_bad).map(|(triangle, _)| triangle).collect();
    (bad, had_repeats)
}

fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    let (ab, ac) = (b - a, c - a);
    ab.cross(ac).length_squared() > 1e-18 * ab.length_squared() * ac.length_squared()
}

pub(super) fn bits(position: DVec3) -> [u64; 3] {
    // Adding zero turns -0 into 0.
    (position + 0.0).to_array().map(f64::to_bits)
}

fn scramble(position: DVec3) -> u32 {
    xxhash_rust::xxh3::xxh3_64(bits(position).map(u64::to_le_bytes).as_flattened()) as u32
}

/// A Bloom filter of the numbers that occur more than once. It spares nearly all triangles an exact comparison.
struct Repeats(Vec<u64>);

impl Repeats {
    fn among(numbers: &[u32]) -> Self {
        let mut seen = Self::for_count(numbers.len());
        let again: Vec<u32> = numbers.iter().copied().filter(|&number| seen.insert(number)).collect();
        // These are few, so their filter stays in the processor's cache.
        let mut repeats = Self::for_count(4 * again.len());
        again.into_iter().for_each(|number| _ = repeats.insert(number));
        repeats
    }

    fn for_count(count: usize) -> Self {
        Self(vec![0; count / 4 + 1])
    }

    /// Tells whether it may have been there.
    fn insert(&mut self, number: u32) -> bool {
        let (word, bits) = Self::place(number, self.0.len());
        let before = self.0[word];
        self.0[word] = before | bits;
        before & bits == bits
    }

    fn may_include(&self, number: u32) -> bool {
        let (word, bits) = Self::place(number, self.0.len());
        self.0[word] & bits == bits
    }

    fn place(number: u32, words: usize) -> (usize, u64) {
        let word = (u64::from(number) * words as u64) >> 32;
        (word as usize, 1 << (number & 63) | 1 << (number >> 6 & 63) | 1 << (number >> 12 & 63))
    }
}
