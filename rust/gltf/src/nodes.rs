//! The tree of glTF nodes: categories, and in them single copies and instances.

use glam::{DAffine3, DMat3, DVec3, Quat, Vec3};
use gltf::json::scene::UnitQuaternion;
use gltf::json::{Index, Mesh, Node, Scene, extensions};
use rustc_hash::FxHashMap;
use serde_json::json;
use trackside_scene::Group;

use crate::Error;
use crate::document::Document;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const TO_Y_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// A transform as glTF has them, in its axes. One that mirrors does so in X.
#[derive(Clone, Copy)]
pub struct Pose {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}

impl Pose {
    pub fn at(point: DVec3) -> Self {
        Self { translation: (TO_Y_UP * point).as_vec3(), rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The pose, unless it would move a vertex within `reach` of the origin by 0.1 mm, as it drops shear.
    pub fn of(transform: &DAffine3, reach: f64) -> Option<Self> {
        let matrix = Some(TO_Y_UP * transform.matrix3 * TO_Y_UP.transpose())
            .filter(|matrix| matrix.determinant().is_normal())?;
        let (scale, rotation, _) = DAffine3::from_mat3(matrix).to_scale_rotation_translation();
        let rotation = rotation.normalize();
        let kept = DMat3::from_quat(rotation) * DMat3::from_diagonal(scale);
        let pose = Self { rotation: rotation.as_quat(), scale: scale.as_vec3(), ..Self::at(transform.translation) };
        kept.abs_diff_eq(matrix, 1e-4 / reach).then_some(pose)
    }

    fn is_mirrored(&self) -> bool {
        self.scale.x < 0.0
    }

    /// The pose that gives this one under a parent that mirrors X.
    fn unmirrored(&self) -> Self {
        let [x, y, z, w] = self.rotation.to_array();
        Self {
            translation: self.translation * MIRROR,
            rotation: Quat::from_xyzw(x, -y, -z, w),
            scale: self.scale * MIRROR,
        }
    }
}

pub struct Nodes {
    root: Index<Node>,
    categories: FxHashMap<Vec<String>, Index<Node>>,
    instancing: bool,
}

fn named(name: &str) -> Node {
    Node { name: Some(name.into()), ..Node::default() }
}

fn adopt(document: &mut Document, parent: Index<Node>, node: Node) -> Index<Node> {
    let child = document.root.push(node);
    document.root.nodes[parent.value()].children.get_or_insert_default().push(child);
    child
}

impl Nodes {
    pub fn new(document: &mut Document, name: &str, instancing: bool) -> Self {
        let root = document.root.push(named(name));
        let scene = Scene { name: Some(name.into()), nodes: vec![root], extensions: None, extras: None };
        document.root.scene = Some(document.root.push(scene));
        Self { root, categories: FxHashMap::default(), instancing }
    }

    fn category(&mut self, document: &mut Document, path: &[String]) -> Index<Node> {
        let Some((name, outer)) = path.split_last() else { return self.root };
        let parent = self.category(document, outer);
        *self.categories.entry(path.into()).or_insert_with(|| adopt(document, parent, named(name)))
    }

    /// Puts a node in a category.
    pub fn add(&mut self, document: &mut Document, category: &[String], node: Node) {
        let parent = self.category(document, category);
        adopt(document, parent, node);
    }

    /// Shows a mesh in each pose.
    pub fn place(
        &mut self,
        document: &mut Document,
        group: &Group,
        mesh: Index<Mesh>,
        poses: &[Pose],
    ) -> Result<(), Error> {
        let (parent, blank) =
            (self.category(document, &group.category), Node { mesh: Some(mesh), ..named(&group.name) });
        // Viewers turn the faces of a mirrored node round, but not those of a mirrored instance.
        for mirrored in [false, true] {
            let poses: Vec<&Pose> = poses.iter().filter(|pose| pose.is_mirrored() == mirrored).collect();
            if !self.instancing || poses.len() < 2 {
                for pose in poses {
                    let (translation, scale) = (Some(pose.translation.into()), Some(pose.scale.into()));
                    let rotation = Some(UnitQuaternion(pose.rotation.into()));
                    adopt(document, parent, Node { translation, rotation, scale, ..blank.clone() });
                }
                continue;
            }
            let poses: Vec<Pose> =
                poses.into_iter().map(|pose| if mirrored { pose.unmirrored() } else { *pose }).collect();
            let attributes = json!({
                "TRANSLATION": document.instances(&Vec::from_iter(poses.iter().map(|pose| pose.translation)))?,
                "ROTATION": document.instances(&Vec::from_iter(poses.iter().map(|pose| pose.rotation)))?,
                "SCALE": document.instances(&Vec::from_iter(poses.iter().map(|pose| pose.scale)))?,
            });
            document.uses(INSTANCING);
            // A viewer without it would silently show one copy of each.
            document.root.extensions_required = vec![INSTANCING.into()];
            let others = [(INSTANCING.into(), json!({ "attributes": attributes }))].into_iter().collect();
            let extensions = Some(extensions::scene::Node { others });
            adopt(document, parent, Node { extensions, scale: mirrored.then_some(MIRROR.into()), ..blank.clone() });
        }
        Ok(())
    }
}
