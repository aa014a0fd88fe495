//! glTF meshes: a model as it is, or copies of it bent or sheared into place.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{Accessor, Index, Mesh};
use trackside_scene::runs::Module;
use trackside_scene::{Bend, RunPiece};

use crate::Error;
use crate::document::Document;
use crate::materials::Dress;
use crate::model::{Cut, Patch};
use crate::paint::Input;
use crate::plain::coordinate_sets;
use crate::tangents::tangents;

/// How the vertices of a mesh come from those of its model.
pub enum Copies<'a> {
    Itself,
    /// Each through a transform.
    Moved(&'a [DAffine3]),
    /// Each along a piece, given the model's x range and the point that becomes zero.
    Bent(&'a [RunPiece], [f64; 2], DVec3),
}

/// The accessors of a patch that do not depend on its look.
#[derive(Clone)]
pub struct Shape {
    attributes: BTreeMap<Checked<Semantic>, Index<Accessor>>,
    indices: Index<Accessor>,
    copies: usize,
}

/// From Z up to glTF's Y up.
fn y_up(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, vector.z, -vector.y)
}

fn pick<T: Copy>(all: &[T], vertices: &[u32]) -> Vec<T> {
    vertices.iter().filter_map(|&vertex| all.get(vertex as usize).copied()).collect()
}

impl Shape {
    pub fn new(document: &mut Document, cut: &Cut, patch: &Patch, copies: &Copies) -> Result<Self, Error> {
        let [positions, normals] = [&cut.mesh.positions, &cut.mesh.normals].map(|all| pick(all, &patch.vertices));
        let ((positions, normals), mirrored): ((Vec<Vec3>, Vec<Vec3>), Vec<bool>) = match *copies {
            Copies::Itself => ((positions, normals), vec![false]),
            Copies::Moved(transforms) => {
                let moved = transforms.iter().flat_map(|transform| {
                    let turn = transform.matrix3.inverse().transpose().as_mat3();
                    let place = move |(&point, &normal): (&Vec3, &Vec3)| {
                        (transform.transform_point3(point.into()).as_vec3(), turn * normal)
                    };
                    positions.iter().zip(&normals).map(place)
                });
                (moved.unzip(), transforms.iter().map(|transform| transform.matrix3.determinant() < 0.0).collect())
            }
            Copies::Bent(pieces, x_range, zero) => {
                let bends: Vec<Bend> = pick(&cut.mesh.bends, &patch.vertices);
                let module = Module { positions: &positions, normals: &normals, bends: &bends, x_range };
                (module.bend(pieces, zero), vec![false; pieces.len()])
            }
        };
        let positions: Vec<Vec3> =
            positions.into_iter().map(|point| if point.is_finite() { y_up(point) } else { Vec3::ZERO }).collect();
        let normals: Vec<Vec3> = normals.into_iter().map(|normal| y_up(normal).normalize_or(Vec3::Y)).collect();
        let mut attributes = BTreeMap::from([
            (Valid(Semantic::Positions), document.positions(&positions)?),
            (Valid(Semantic::Normals), document.attribute(&normals)?),
        ]);
        for (set, coordinates) in (0..).zip(coordinate_sets(patch).0) {
            let from_top: Vec<Vec2> = coordinates.iter().map(|uv| Vec2::new(uv.x, 1.0 - uv.y)).collect();
            attributes.insert(Valid(Semantic::TexCoords(set)), document.attribute(&from_top.repeat(mirrored.len()))?);
        }
        let corners = mirrored.iter().enumerate().flat_map(|(copy, &is_mirrored)| {
            let start = (copy * patch.vertices.len()) as u32;
            patch.triangles.iter().flat_map(move |&[a, b, c]| {
                if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| start + corner)
            })
        });
        let (corners, relief) = (Vec::from_iter(corners), &patch.layers[Input::Normal as usize].coordinates);
        if !relief.is_empty() {
            let tangents = tangents(&positions, &normals, &relief.repeat(mirrored.len()), corners.as_chunks().0);
            attributes.insert(Valid(Semantic::Tangents), document.attribute(&tangents)?);
        }
        Ok(Self { attributes, indices: document.indices(&corners)?, copies: mirrored.len() })
    }

    /// One shape for each patch.
    pub fn all(document: &mut Document, cut: &Cut, copies: &Copies) -> Result<Vec<Self>, Error> {
        cut.patches.iter().map(|patch| Self::new(document, cut, patch, copies)).collect()
    }
}

/// A mesh of each shape in its dress.
pub fn write(document: &mut Document, name: &str, shapes: &[Shape], dresses: &[Dress]) -> Result<Index<Mesh>, Error> {
    let mut primitives = Vec::new();
    for (Shape { mut attributes, indices, copies }, dress) in shapes.iter().cloned().zip(dresses) {
        if !dress.colours.is_empty() {
            attributes.insert(Valid(Semantic::Colors(0)), document.colours(&dress.colours.repeat(copies))?);
        }
        let (indices, material, mode) = (Some(indices), Some(dress.material), Valid(Mode::Triangles));
        primitives.push(Primitive {
            attributes,
            indices,
            material,
            mode,
            targets: None,
            extensions: None,
            extras: None,
        });
    }
    Ok(document.root.push(Mesh { name: Some(name.into()), primitives, weights: None, extensions: None, extras: None }))
}
