//! `quads.xml` and `graph.xml`.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::Parsed;
use super::xml::{Element, numbers};

/// Near left, near right, far right and far left, in the direction of travel.
pub type Quad = [DVec3; 4];

pub fn quads(bytes: &[u8]) -> Parsed<Vec<Quad>> {
    let mut quads = Vec::<Quad>::new();
    for element in Element::parse(bytes, "quads")?.named("quad") {
        let corner = |name| {
            let text = element.text(name)?;
            let Some((quad, corner)) = text.split_once(':') else { return numbers(text).map(DVec3::from_array) };
            quads.get(quad.trim().parse::<usize>().ok()?)?.get(corner.trim().parse::<usize>().ok()?).copied()
        };
        let [Some(a), Some(b), Some(c), Some(d)] = ["p0", "p1", "p2", "p3"].map(corner) else {
            return Err(format!(
                "quad {} has a corner that is neither a point nor one of an earlier quad",
                quads.len()
            ));
        };
        quads.push([a, b, c, d]);
    }
    Ok(quads)
}

/// Which quads lead to which.
#[derive(Debug)]
pub struct Graph {
    pub lap: RangeInclusive<usize>,
    /// The links beside the lap's own.
    pub links: Vec<(usize, usize)>,
}

impl Graph {
    /// All of `count` quads as one lap, which is what a track without a graph has.
    pub fn one_lap(count: usize) -> Self {
        Self { lap: 0..=count.saturating_sub(1), links: Vec::new() }
    }

    pub fn parse(bytes: &[u8], count: usize) -> Parsed<Self> {
        let (mut lap, mut links) = (None, Vec::new());
        for element in Element::parse(bytes, "graph")?.children.iter().filter(|own| own.name.starts_with("edge")) {
            let quad = |name| element.text(name)?.parse().ok().filter(|quad: &usize| *quad < count);
            let fault = || format!("an <{}> names a quad that does not exist", element.name);
            let (from, to) = quad("from").zip(quad("to")).ok_or_else(fault)?;
            match element.name.as_str() {
                "edge-loop" if lap.is_none() && from <= to => lap = Some(from..=to),
                "edge" => links.push((from, to)),
                _ => links.extend((from..to).map(|quad| (quad, quad + 1))),
            }
            // A quad has a successor or two, so more links than this are runs that repeat.
            if links.len() > 16 * count {
                return Err("it has far more links than its quads can use".into());
            }
        }
        Ok(Self { lap: lap.ok_or("it has no <edge-loop>")?, links })
    }
}
