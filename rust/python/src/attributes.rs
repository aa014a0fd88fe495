//! Buffers in exactly the form that Blender's attributes take, so that Python only has to hand them on.

use bytemuck::Pod;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use trackside_scene::Key;

enum Values {
    Float(Vec<f32>),
    Int(Vec<i32>),
    Byte(Vec<i8>),
    Bool(Vec<bool>),
}

/// An attribute before it meets Python, which any thread can prepare.
pub struct Buffer {
    name: String,
    kind: &'static str,
    domain: &'static str,
    values: Values,
    /// Of the bytes of its values. Edges follow from the faces, and have none.
    pub crc: u32,
}

impl Buffer {
    fn new(name: &str, kind: &'static str, domain: &'static str, values: Values) -> Self {
        let crc = crc32fast::hash(match &values {
            _ if matches!(name, ".edge_verts" | ".corner_edge") => &[],
            Values::Float(values) => bytemuck::cast_slice(values),
            Values::Int(values) => bytemuck::cast_slice(values),
            Values::Byte(values) => bytemuck::cast_slice(values),
            Values::Bool(values) => bytemuck::cast_slice(values),
        });
        Self { name: name.into(), kind, domain, values, crc }
    }

    /// `N` floats for each element.
    pub fn floats<const N: usize>(
        name: &str,
        domain: &'static str,
        values: impl IntoIterator<Item = [f32; N]>,
    ) -> Self {
        Self::rows::<N>(name, domain, values.into_iter().collect::<Vec<_>>().into_flattened())
    }

    /// As [`floats`](Self::floats), for values that are already flat.
    pub fn rows<const N: usize>(name: &str, domain: &'static str, values: Vec<f32>) -> Self {
        let kind = match N {
            1 => "FLOAT",
            2 => "FLOAT2",
            3 => "FLOAT_VECTOR",
            4 => "FLOAT_COLOR",
            _ => "FLOAT4X4",
        };
        Self::new(name, kind, domain, Values::Float(values))
    }

    /// One 32-bit integer for each element, or two if `T` is a pair.
    pub fn ints<T: Pod>(name: &str, domain: &'static str, values: Vec<T>) -> Self {
        let kind = if size_of::<T>() == 8 { "INT32_2D" } else { "INT" };
        let values = bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| bytemuck::pod_collect_to_vec(&values));
        Self::new(name, kind, domain, Values::Int(values))
    }

    pub fn bytes(name: &str, domain: &'static str, values: impl IntoIterator<Item = i8>) -> Self {
        Self::new(name, "INT8", domain, Values::Byte(values.into_iter().collect()))
    }

    pub fn bools(name: &str, domain: &'static str, values: impl IntoIterator<Item = bool>) -> Self {
        Self::new(name, "BOOLEAN", domain, Values::Bool(values.into_iter().collect()))
    }

    /// Placement identities, each as two integers, since Blender has none of 64 bits.
    pub fn ids(ids: impl IntoIterator<Item = Key>) -> Self {
        Self::ints("trackside_id", "POINT", ids.into_iter().map(|id| id.0).collect())
    }

    /// Each with its placement's frame.
    pub fn variations(variations: impl IntoIterator<Item = ([f32; 2], u16)>) -> Self {
        Self::floats("trackside_variation", "POINT", variations.into_iter().map(|([x, y], frame)| [x, y, frame.into()]))
    }
}

/// The name, type, domain and flat values of a Blender attribute.
#[pyclass(frozen, get_all, module = "trackside._core")]
pub struct Attribute {
    name: String,
    kind: &'static str,
    domain: &'static str,
    values: Py<PyAny>,
    crc: u32,
}

/// Hands buffers to NumPy without copying them.
pub fn to_python(py: Python, buffers: impl IntoIterator<Item = Buffer>) -> PyResult<Vec<Py<Attribute>>> {
    let convert = |Buffer { name, kind, domain, values, crc }| {
        let values = match values {
            Values::Float(values) => values.into_pyarray(py).into_any(),
            Values::Int(values) => values.into_pyarray(py).into_any(),
            Values::Byte(values) => values.into_pyarray(py).into_any(),
            Values::Bool(values) => values.into_pyarray(py).into_any(),
        };
        Py::new(py, Attribute { name, kind, domain, values: values.unbind(), crc })
    };
    buffers.into_iter().map(convert).collect()
}
