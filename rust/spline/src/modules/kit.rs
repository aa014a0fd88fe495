//! A layer's modules, found, turned and measured.

use std::sync::{Arc, PoisonError};

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use trackside_scene::{Bounds, Key};

use crate::Library;
use crate::posts::Posts;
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
    /// The posts that it shares with its neighbours.
    pub posts: Option<Arc<Posts>>,
}

impl<'a> Member<'a> {
    pub fn new(module: &Module, scale: DVec3, library: &'a Library) -> Result<Self, String> {
        let source = find(library, &module.source, "module")?;
        if source.bounds().is_empty() {
            return Err(format!("the module \"{}\" is empty", module.source));
        }
        let turn = orientation(module.up, module.forward, module.pre_rotation);
        let matrix = DMat3::from_diagonal(scale) * turn;
        let bounds = source.bounds().transformed(&DAffine3::from_mat3(matrix));
        let declared =
            source.parts.range.filter(|_| turn.x_axis.x != 0.0).map(|ends| ends.map(|x| x * matrix.x_axis.x));
        let [low, high] = declared.map_or([bounds.min.x, bounds.max.x], |[a, b]| [a.min(b), a.max(b)]);
        let start = low + module.start * scale.x.abs();
        let length = if module.length > 0.0 { module.length * scale.x.abs() } else { high - low };
        Ok(Self {
            name: module.source.as_str().into(),
            source,
            matrix,
            bounds,
            range: [start, start + length],
            posts: None,
        })
    }

    /// Makes it reach from the middle of one end post to that of the other, if it has two and no length of its own.
    fn share_posts(&mut self, module: &Module) {
        let is_measured = module.length > 0.0 || module.start != 0.0 || self.source.parts.range.is_some();
        if is_measured || module.role == Role::Corner || !self.source.is_plain {
            return;
        }
        let mut known = self.source.posts.lock().unwrap_or_else(PoisonError::into_inner);
        // Dragging the scale asks for another at each step.
        if known.len() > 16 {
            known.clear();
        }
        let key = Key::of(self.matrix.to_cols_array().map(f64::to_bits));
        let found = known.entry(key).or_insert_with(|| Posts::find(self.source.meshes(), self.matrix).map(Arc::new));
        self.posts.clone_from(found);
        self.range = found.as_ref().map_or(self.range, |posts| posts.middles);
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
                    let Module { forward, up, pre_rotation, .. } = *usual;
                    modules.push(Module { source: name.clone(), forward, up, pre_rotation, ..Module::default() });
                    modules.len() - 1
                })
            });
            overrides.insert((swap.spline as usize, swap.piece as usize), member);
        }
        let members = modules.iter().map(|module| Member::new(module, scale, library));
        let mut members: Vec<Member> = members.collect::<Result<_, _>>()?;
        if settings.share_posts && settings.shape != Shape::Point && settings.gap == 0.0 {
            members.iter_mut().zip(&modules).for_each(|(member, module)| member.share_posts(module));
        }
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
