//! The baker of `trackside export`, for meshes and materials that come from Blender.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use numpy::PyUntypedArrayMethods;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde::Deserialize;
use trackside_gltf::{Geometry, Spot};
use trackside_scene::material::{Channel, Node, Op};
use trackside_scene::{Encoding, Material, Texture, TextureId};

use crate::spline::arrays::{self, Any};
use crate::{record, refused};

#[pyclass(module = "trackside._core")]
pub struct Baker {
    core: trackside_gltf::Baker,
    textures: usize,
}

#[derive(Deserialize)]
struct GivenNode {
    #[serde(flatten)]
    op: Op,
    inputs: Vec<usize>,
    #[serde(default)]
    constant: [f32; 3],
    texture: Option<usize>,
}

impl Baker {
    fn add(&mut self, py: Python, texture: Result<Texture, String>, is_palette: bool) -> PyResult<usize> {
        let texture = texture.map_err(refused)?;
        self.textures += 1;
        Ok(py.detach(|| self.core.add_texture(texture, is_palette)))
    }
}

#[pymethods]
impl Baker {
    #[new]
    fn new(is_flat: bool, ground_size: u32) -> Self {
        Self { core: trackside_gltf::Baker::new(is_flat, ground_size), textures: 0 }
    }

    fn add_file(&mut self, py: Python, file: &[u8], srgb: bool, is_palette: bool) -> PyResult<usize> {
        let texture = match file.starts_with(b"DDS ") {
            true => Texture::from_dds(file, srgb),
            false => Texture::from_file(file.into(), srgb, Texture::MAX_SIDE),
        };
        self.add(py, texture, is_palette)
    }

    fn add_pixels(&mut self, pixels: numpy::PyReadonlyArray3<f32>, srgb: bool, is_palette: bool) -> PyResult<usize> {
        let [height, width] = [0, 1].map(|axis| pixels.shape()[axis] as u32);
        let values = pixels.as_slice()?;
        let (encoding, data) = match srgb {
            true => (Encoding::Rgba8, values.iter().map(|value| (value * 255.0).round() as u8).collect()),
            false => (Encoding::RgbaF32, bytemuck::cast_slice(values).into()),
        };
        self.add(pixels.py(), Texture::new(width, height, encoding, srgb, data), is_palette)
    }

    fn add_material(&mut self, name: &str, nodes: &Any, channels: &Any) -> PyResult<usize> {
        let nodes: Vec<GivenNode> =
            pythonize::depythonize(nodes).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let channels: BTreeMap<Channel, usize> = pythonize::depythonize(channels)?;
        let is_sound = |(index, node): (usize, &GivenNode)| {
            node.inputs.iter().all(|&input| input < index) && node.texture.is_none_or(|own| own < self.textures)
        };
        if !nodes.iter().enumerate().all(is_sound) || channels.values().any(|&root| root >= nodes.len()) {
            return Err(PyValueError::new_err("the graph reads a node or a texture that it lacks"));
        }
        let node = |GivenNode { op, inputs, constant, texture }| Node {
            op,
            inputs,
            label: String::new(),
            constant,
            texture: texture.map(TextureId),
        };
        let nodes = nodes.into_iter().map(node).collect();
        Ok(self.core.add_material(&Material { nodes, channels, ..Material::flat(name, "", [0.0; 3]) }))
    }

    fn bake(
        &mut self,
        corners: &Bound<PyDict>,
        slots: Vec<Option<usize>>,
        matrix: &Any,
        variations: &Any,
    ) -> PyResult<Py<PyDict>> {
        let (py, mesh, transform) = (corners.py(), geometry(corners, slots.len())?, arrays::matrix(matrix)?);
        let variations = arrays::rows::<f32, Vec3>(variations, "variations")?;
        let spots: Vec<Spot> = variations.into_iter().map(|variation| Spot { transform, variation }).collect();
        if spots.is_empty() {
            return Err(PyValueError::new_err("there must be a placement"));
        }
        let baked = py.detach(|| self.core.bake(&mesh, &slots, &spots)).map_err(refused)?;
        let result = PyDict::new(py);
        let patches = baked.patch_of.iter().map(|patch| patch.map_or(-1, |own| own as i32)).collect();
        result.set_item("patch_of", arrays::export::<i32, i32>(py, patches, &[])?)?;
        let sets = baked.coordinates.into_iter().map(|set| arrays::export::<f32, _>(py, set, &[2]));
        result.set_item("coordinates", sets.collect::<PyResult<Vec<_>>>()?)?;
        let look = |look: trackside_gltf::Look| {
            Ok((record(py, &look.materials)?, arrays::export::<f32, _>(py, look.colours, &[4])?))
        };
        result.set_item("looks", baked.looks.into_iter().map(look).collect::<PyResult<Vec<_>>>()?)?;
        result.set_item("look_of", baked.look_of)?;
        let pictures = baked.pictures.iter().map(|(name, png)| (name, PyBytes::new(py, png)));
        result.set_item("pictures", Vec::from_iter(pictures))?;
        Ok(result.unbind())
    }
}

fn geometry(corners: &Bound<PyDict>, slots: usize) -> PyResult<Geometry> {
    let item = |name: &str| corners.as_any().get_item(name);
    let vectors = |name| arrays::rows::<f32, Vec3>(&item(name)?, name);
    let uvs: BTreeMap<u8, Any> = item("uvs")?.extract()?;
    let uvs = uvs.iter().map(|(&set, uvs)| Ok((set, arrays::rows::<f32, Vec2>(uvs, "uvs")?)));
    let mesh = Geometry {
        positions: vectors("positions")?,
        normals: vectors("normals")?,
        uvs: uvs.collect::<PyResult<_>>()?,
        colours: arrays::rows::<u8, _>(&item("colours")?, "colours")?,
        variations: vectors("variations")?,
        triangles: arrays::rows::<u32, _>(&item("triangles")?, "triangles")?,
        slots: arrays::flat(&item("slots")?)?,
        ..Geometry::default()
    };
    let count = mesh.positions.len();
    let is_sound = mesh.uvs.values().map(Vec::len).chain([mesh.normals.len()]).all(|own| own == count)
        && [mesh.colours.len(), mesh.variations.len()].iter().all(|own| [0, count].contains(own))
        && mesh.triangles.as_flattened().iter().all(|&corner| (corner as usize) < count)
        && mesh.slots.len() == mesh.triangles.len()
        && mesh.slots.iter().all(|&slot| usize::from(slot) < slots);
    is_sound.then_some(mesh).ok_or_else(|| PyValueError::new_err("the mesh's lists do not agree"))
}
