//! Layers of repeated meshes.

mod bend;
mod fit;
mod kit;
mod rigid;
mod template;
mod wires;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec2};
use trackside_scene::Bounds;

use bend::{Bending, Bent, Pose, Posed};
pub use fit::MAX_PIECES;
use fit::{Fitter, Portion, Slot};
use kit::{Kit, Member};
use template::Cuts;

use crate::Library;
use crate::lane::Lane;
use crate::layout::{Layout, Piece};
use crate::part::{Geometry, Instances, Part, Surface};
use crate::path::{Guide, Leg};
use crate::random::Dice;
use crate::style::{Fit, Layer, Module, Shape, Stance};

/// A layer with more face corners than this would take tens of gigabytes.
const MAX_CORNERS: usize = 300_000_000;

/// Where a copy of a source stands, and its tint values.
type Copy = (DAffine3, Option<Vec2>);

/// What a layer has laid so far.
#[derive(Default)]
struct Laid {
    /// By source and mesh.
    meshes: BTreeMap<(Arc<str>, usize), Vec<Posed>>,
    /// By source.
    instances: BTreeMap<Arc<str>, Vec<Copy>>,
    /// By the wire's place in the settings.
    wires: BTreeMap<usize, Vec<[DVec3; 2]>>,
    pieces: usize,
}

/// The box that holds all of a layer's modules.
pub(crate) fn section(layer: &Layer, library: &Library) -> Result<Bounds, String> {
    let kit = Kit::new(&layer.modules, Lane::scale(layer, false), library)?;
    Ok(kit.members.iter().map(|member| member.bounds).fold(Bounds::EMPTY, Bounds::union))
}

pub(crate) fn build(
    index: usize,
    layer: &Layer,
    lanes: &[Lane],
    library: &Library,
    layout: &mut Layout,
) -> Result<(), String> {
    let settings = &layer.modules;
    let kit = |flipped: bool| Kit::new(settings, Lane::scale(layer, flipped), library);
    let kits = [kit(false)?, kit(true)?];
    let mut laid = Laid::default();
    for lane in lanes {
        laid.lay(&kits[usize::from(lane.flipped)], lane, layer.stance == Stance::Drape, layout)?;
    }
    let corners = laid.meshes.values().flatten().map(|piece| piece.template.corner_normals.len()).sum::<usize>();
    if corners > MAX_CORNERS {
        return Err(format!("bending would make {} million face corners; lay it rigid instead", corners / 1_000_000));
    }

    let mut push = |source: Option<&str>, mesh: usize, material: &Option<String>, (origin, geometry): (_, Geometry)| {
        let material = material.clone().or(layer.material.clone());
        layout.parts.push(Part { layer: index, source: source.map(Into::into), mesh, material, origin, geometry });
    };
    for (place, wire) in settings.wires.iter().enumerate().filter(|_| settings.shape != Shape::Bend) {
        for name in [&wire.anchor].into_iter().chain(Some(&wire.end_anchor).filter(|name| !name.is_empty())) {
            if !kits[0].members.iter().any(|member| member.source.parts.anchors.contains_key(name)) {
                return Err(format!("no module has an anchor named \"{name}\""));
            }
        }
        let Some(spans) = laid.wires.get(&place).filter(|spans| !spans.is_empty()) else { continue };
        let Some(source) = wire.source.clone() else {
            push(None, place, &wire.material, Surface::finished(wires::tubes(wire, spans)));
            continue;
        };
        let member = Member::new(&Module { source, ..Module::default() }, DVec3::ONE, library)?;
        let tint = settings.variation.first().map(|&tint| DVec2::from(tint).as_vec2());
        let copies = spans.iter().map(|&ends| (rigid::spanning(ends, member.range, DVec3::Y, true), tint));
        laid.instances.entry(member.name.clone()).or_default().extend(copies);
    }
    for ((name, mesh), pieces) in &laid.meshes {
        let corners = library[&**name].meshes()[*mesh].corners.len();
        Bent::parts(pieces, corners).for_each(|part| push(Some(name), *mesh, &None, part));
    }
    for (name, copies) in &laid.instances {
        Instances::parts(copies).for_each(|part| push(Some(name), 0, &None, part));
    }
    Ok(())
}

impl Laid {
    fn lay(&mut self, kit: &Kit, lane: &Lane, drapes: bool, layout: &mut Layout) -> Result<(), String> {
        let settings = kit.settings;
        if settings.shape == Shape::Bend {
            let bounds = kit.members.iter().map(|member| member.bounds).fold(Bounds::EMPTY, Bounds::union);
            layout.warn_of_folds(lane, [bounds.min.y, bounds.max.y]);
        }
        // The pieces of a link are numbered beyond any override for the curve's own.
        let next = if lane.leaves.is_some() { 2 * MAX_PIECES } else { 0 };
        let mut fitter = Fitter { kit, lane, next, allowance: MAX_PIECES - self.pieces };
        let dice = Dice { seed: settings.seed, spline: lane.spline };
        for span in &lane.spans {
            let mut row = Vec::new();
            for leg in &span.legs {
                let guide = Arc::new(guide(kit, leg));
                let first = fitter.next;
                let slots = fitter.fill(span, leg, layout)?;
                let has_posts = |slot: &Slot| slot.shown && kit.members[slot.member].posts.is_some();
                let goes_on = (span.closed || leg.cornered[1]) && settings.fit != Fit::Whole;
                for (place, &slot) in slots.iter().enumerate() {
                    if settings.shape == Shape::Point && lane.is_cut(slot.start) {
                        continue;
                    }
                    let member = &kit.members[slot.member];
                    let variation = settings.variation.get(self.pieces % settings.variation.len().max(1));
                    let variation = variation.map(|&tint| DVec2::from(tint).as_vec2());
                    let middle = leg.at(slot.start.midpoint(slot.end)).position;
                    self.pieces += 1;
                    layout.pieces.push(Piece {
                        layer: lane.layer,
                        spline: lane.spline,
                        index: slot.index,
                        source: slot.shown.then(|| member.name.clone()),
                        distances: [slot.start, slot.end],
                        middle,
                        stretch: slot.stretch,
                    });
                    // A rigid corner module is one instance, placed by the leg that leaves the corner.
                    if !slot.shown || (settings.shape != Shape::Bend && slot.portion == Portion::FirstHalf) {
                        continue;
                    }
                    let shares_post = has_posts(&slot) && slots.get(place + 1).map_or(goes_on, has_posts);
                    let cuts = Cuts { portion: slot.portion, levels: [0; 2], shares_post };
                    if settings.shape == Shape::Bend && !lane.focus.holds(middle) {
                        self.add_meshes(member, cuts, Pose::Fixed(DAffine3::from_translation(middle)), None, middle);
                        continue;
                    }
                    if settings.shape == Shape::Bend {
                        let bending = bending(member, &slot, &guide, settings.stepped, drapes);
                        let (levels, extent) = (bending.levels(member), bending.extent(member));
                        self.add_meshes(
                            member,
                            Cuts { levels, ..cuts },
                            Pose::Bent(bending, extent),
                            variation,
                            middle,
                        );
                        continue;
                    }
                    let number = slot.index.unwrap_or(MAX_PIECES + first + slot.member);
                    let placed = rigid::transform(kit, member, leg, &slot, dice, number);
                    let (transform, is_trimmed) =
                        (placed * DAffine3::from_mat3(member.matrix), matches!(slot.portion, Portion::Trimmed(_)));
                    if is_trimmed || member.posts.is_some() {
                        self.add_meshes(member, cuts, Pose::Fixed(placed), variation, middle);
                    } else {
                        self.instances.entry(member.name.clone()).or_default().push((transform, variation));
                    }
                    row.extend((!is_trimmed).then_some((member, transform)));
                }
            }
            for (place, wire) in settings.wires.iter().enumerate() {
                self.wires.entry(place).or_default().extend(wires::spans(wire, &row, span.closed));
            }
        }
        Ok(())
    }

    fn add_meshes(&mut self, member: &Member, cuts: Cuts, pose: Pose, variation: Option<Vec2>, position: DVec3) {
        for mesh in 0..member.source.meshes().len() {
            let template = member.template(mesh, cuts);
            if !template.vertices.is_empty() {
                let piece = Posed { template, pose: pose.clone(), variation, position };
                self.meshes.entry((member.name.clone(), mesh)).or_default().push(piece);
            }
        }
    }
}

fn guide(kit: &Kit, leg: &Leg) -> Guide {
    let settings = kit.settings;
    let meeting = kit.corner.is_some() || (settings.gap <= 0.0 && settings.fit != Fit::Whole);
    let outline: Vec<[f64; 2]> = kit.members.iter().flat_map(Member::outline).collect();
    // The mitre stays within a corner module, whose halves then make one square post or one L.
    let fade = kit.corner.map_or(kit.usual().length(), |corner| kit.members[corner].length() / 2.0);
    Guide::new(leg, settings.upright || settings.stepped, leg.cornered.map(|at| at && meeting), &outline, fade)
}

fn bending(member: &Member, slot: &Slot, guide: &Arc<Guide>, stepped: bool, drapes: bool) -> Bending {
    let first = member.range[0] + if slot.portion == Portion::SecondHalf { member.length() / 2.0 } else { 0.0 };
    let height = |distance: f64| guide.leg.at(distance).position.z;
    let step = stepped.then(|| match slot.portion {
        Portion::FirstHalf => height(slot.end),
        Portion::SecondHalf => height(slot.start),
        _ => height(slot.start).min(height(slot.end)),
    });
    Bending { guide: Arc::clone(guide), zero: slot.start - slot.stretch * first, stretch: slot.stretch, step, drapes }
}
