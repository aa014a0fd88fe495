//! A layer's modules, found, turned and measured.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use trackside_scene::Bounds;

use crate::Library;
use crate::random::Dice;
use crate::source::{Source, find, orientation};
use crate::style::{Module, Modules, Order, Role, Shape};

/// A module in the layer's axes.
pub(super) struct Member<'a> {
    pub name: Arc<str>,
    pub source: &'a Source,
    /// From the source to the layer's axes.
    pub matrix: DMat3,
    pub bounds: Bounds,
    /// The extent along X that it takes up.
    pub range: [f64; 2],
}

impl<'a> Member<'a> {
    pub fn new(module: &Module, scale: DVec3, library: &'a Library) -> Result<Self, String> {
        let source = find(library, &module.source, "module")?;
        if source.bounds().is_empty() {
            return Err(format!("the module \"{}\" is empty", module.source));
        }
        let turn = orientation(module.forward, module.pre_rotation);
        let matrix = DMat3::from_diagonal(scale) * turn;
        let bounds = source.bounds().transformed(&DAffine3::from_mat3(matrix));
        let declared =
            source.parts.range.filter(|_| turn.x_axis.x != 0.0).map(|ends| ends.map(|x| x * matrix.x_axis.x));
        let [low, high] = declared.map_or([bounds.min.x, bounds.max.x], |[a, b]| [a.min(b), a.max(b)]);
        let start = low + module.start * scale.x;
        let length = if module.length > 0.0 { module.length * scale.x } else { high - low };
        Ok(Self { name: module.source.as_str().into(), source, matrix, bounds, range: [start, start + length] })
    }

    pub fn length(&self) -> f64 {
        self.range[1] - self.range[0]
    }

    /// The corners of its cross-section's box.
    pub fn outline(&self) -> [[f64; 2]; 4] {
        let Bounds { min, max } = self.bounds;
        [[min.y, min.z], [max.y, min.z], [max.y, max.z], [min.y, max.z]]
    }

    /// Refuses a module that `settings` cannot lay end to end.
    fn check(&self, settings: &Modules) -> Result<(), String> {
        let (name, length) = (&self.name, self.length());
        if settings.shape == Shape::Point {
            Ok(())
        } else if length < 1e-4 {
            Err(format!("the module \"{name}\" has no length along its forward axis; choose another axis"))
        } else if settings.gap <= -length / 2.0 {
            Err(format!(
                "a gap of {:.3} m overlaps half or more of \"{name}\", which is {length:.3} m long",
                settings.gap
            ))
        } else if settings.shape == Shape::Bend && self.source.meshes().iter().all(|mesh| mesh.corners.is_empty()) {
            Err(format!("the module \"{name}\" has no faces to bend"))
        } else {
            Ok(())
        }
    }
}

/// All the modules of a layer. Other types name them by their place in `members`.
pub(super) struct Kit<'a> {
    pub settings: &'a Modules,
    pub members: Vec<Member<'a>>,
    pub caps: [Option<usize>; 2],
    pub corner: Option<usize>,
    variants: Vec<usize>,
    weights: Vec<f64>,
    overrides: FxHashMap<(usize, usize), Option<usize>>,
}

impl<'a> Kit<'a> {
    pub fn new(settings: &'a Modules, scale: DVec3, library: &'a Library) -> Result<Self, String> {
        let mut modules = settings.sources.clone();
        let with_role = |role: Role| (0..settings.sources.len()).filter(move |&at| settings.sources[at].role == role);
        let variants: Vec<usize> = with_role(Role::Piece).collect();
        let usual = &settings.sources[*variants.first().ok_or("no module is chosen")?];
        let mut overrides = FxHashMap::default();
        for swap in &settings.overrides {
            let member = swap.source.as_ref().map(|name| {
                modules.iter().position(|module| module.source == *name).unwrap_or_else(|| {
                    let (forward, pre_rotation) = (usual.forward, usual.pre_rotation);
                    modules.push(Module { source: name.clone(), forward, pre_rotation, ..Module::default() });
                    modules.len() - 1
                })
            });
            overrides.insert((swap.spline as usize, swap.piece as usize), member);
        }
        let members: Vec<Member> = modules.iter().map(|m| Member::new(m, scale, library)).collect::<Result<_, _>>()?;
        members.iter().try_for_each(|member| member.check(settings))?;
        Ok(Self {
            settings,
            members,
            caps: [Role::StartCap, Role::EndCap].map(|role| with_role(role).next()),
            corner: with_role(Role::Corner).next(),
            weights: variants.iter().map(|&variant| settings.sources[variant].weight).collect(),
            variants,
            overrides,
        })
    }

    /// The first variant.
    pub fn usual(&self) -> &Member<'a> {
        &self.members[self.variants[0]]
    }

    /// The member whose place a piece takes, and whether it is shown.
    pub fn choose(&self, spline: usize, index: usize) -> (usize, bool) {
        let dice = Dice { seed: self.settings.seed, spline };
        let variant = self.variants[dice.choose(index, &self.weights, self.settings.order == Order::Random)];
        self.overrides.get(&(spline, index)).map_or((variant, true), |swap| (swap.unwrap_or(variant), swap.is_some()))
    }
}
