//! Writing a binary glTF file.

use bevy::prelude::*;
use serde_json::{Value, json};

/// Corners, three for each triangle.
#[derive(Clone, Default)]
pub struct Triangles(pub Vec<Vec3>);

impl Triangles {
    /// A box between two corners.
    pub fn block(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        let (min, max) = (min.into(), max.into());
        let corner = |bits: u8| {
            Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max.max(min), min.min(max))
        };
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        faces.map(|face| Self::quad(face.map(corner))).into_iter().collect()
    }

    /// Its corners go anticlockwise.
    pub fn quad([a, b, c, d]: [Vec3; 4]) -> Self {
        Self(vec![a, b, c, a, c, d])
    }

    pub fn map(self, change: impl Fn(Vec3) -> Vec3) -> Self {
        Self(self.0.into_iter().map(change).collect())
    }
}

impl FromIterator<Self> for Triangles {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0).collect())
    }
}

#[derive(Clone)]
pub struct Glb {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Default for Glb {
    fn default() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{}]}), buffer: Vec::new() }
    }
}

/// Returns its index.
fn push(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item);
    let index = items.len() - 1;
    *list = items.into();
    index
}

impl Glb {
    /// Adds to one of the file's lists, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    /// An accessor of some bytes, with its `componentType`, `type` and `count`.
    pub fn accessor(&mut self, bytes: impl IntoIterator<Item = u8>, mut accessor: Value) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        let view = json!({"buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start});
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        accessor["bufferView"] = self.add("bufferViews", view).into();
        self.add("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, items: impl IntoIterator<Item = [f32; N]>) -> usize {
        let items = Vec::from_iter(items);
        let kind = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let bound = |pick: fn(f32, f32) -> f32| {
            Vec::from_iter((0..N).map(|part| items.iter().map(|it| it[part]).reduce(pick)))
        };
        let accessor = json!({"componentType": 5126, "type": kind, "count": items.len(), "min": bound(f32::min), "max": bound(f32::max)});
        self.accessor(items.as_flattened().iter().flat_map(|number| number.to_le_bytes()), accessor)
    }

    pub fn primitive(&mut self, Triangles(corners): &Triangles, color: Color) -> Value {
        let normals = corners
            .chunks(3)
            .flat_map(|it| [(it[1] - it[0]).cross(it[2] - it[0]).normalize_or(Vec3::Y).to_array(); 3]);
        let look = json!({"baseColorFactor": color.to_linear().to_f32_array(), "metallicFactor": 0});
        let alpha = if color.alpha() < 1.0 { "BLEND" } else { "OPAQUE" };
        json!({
            "attributes": {"POSITION": self.floats(corners.iter().map(Vec3::to_array)), "NORMAL": self.floats(normals)},
            "material": self.add("materials", json!({"pbrMetallicRoughness": look, "alphaMode": alpha})),
        })
    }

    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.add("nodes", node);
        let siblings = match parent {
            Some(parent) => &mut self.json["nodes"][parent]["children"],
            None => &mut self.json["scenes"][0]["nodes"],
        };
        push(siblings, index.into());
        index
    }

    /// A node with a mesh.
    pub fn solid(
        &mut self,
        parent: Option<usize>,
        mut node: Value,
        triangles: Triangles,
        color: Color,
    ) -> usize {
        let primitive = self.primitive(&triangles, color);
        node["mesh"] = self.add("meshes", json!({"primitives": [primitive]})).into();
        self.node(parent, node)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, whole, of_text, of_buffer] =
            [2, 28 + text.len() + self.buffer.len(), text.len(), self.buffer.len()]
                .map(|number| (number as u32).to_le_bytes());
        [b"glTF", &version, &whole, &of_text, b"JSON", &text[..], &of_buffer, b"BIN\0", &self.buffer[..]]
            .concat()
    }
}
