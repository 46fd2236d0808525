//! The triangles of a node, as the file shows them before any animation.

use bevy::prelude::*;
use gltf::json::{
    Accessor, Index, Mesh,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked::Valid,
};

use super::{
    document::item,
    scene::{MOST_NODES, Scene, SceneNode},
};
use crate::file::MOST_TRIANGLES;

const UNEVEN: &str = "its vertices and its indices do not fit together";

/// One primitive of a mesh.
#[derive(Clone, Default)]
pub(crate) struct Triangles {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The base colour of its material, in linear light. None if it has no material.
    pub color: Option<[f32; 3]>,
    /// The nodes whose poses move its vertices, if it is skinned.
    pub bones: Vec<usize>,
}

impl Scene<'_> {
    /// Each primitive with its default morph weights and its skin, for [`Self::placements`] to place.
    pub fn triangles(&self, node: &SceneNode) -> Result<Vec<Triangles>, String> {
        let Some(mesh) = node.json.mesh else { return Ok(Vec::new()) };
        let mesh = item(&self.gltf.json.meshes, mesh, "a mesh")?;
        let weights = node.json.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        self.check_size(mesh)?;
        let read = mesh.primitives.iter().map(|primitive| self.primitive(primitive, weights, node));
        read.filter_map(Result::transpose).collect()
    }

    /// Primitives may share their accessors, so a small file can have a mesh of any size.
    fn check_size(&self, mesh: &Mesh) -> Result<(), String> {
        let count = |index: Option<&Index<Accessor>>| {
            index.and_then(|index| self.gltf.json.accessors.get(index.value())).map_or(0, |it| it.count.0)
        };
        let sizes = mesh.primitives.iter().map(|primitive| {
            let vertices = count(primitive.attributes.get(&Valid(Semantic::Positions)));
            let corners = primitive.indices.map_or(vertices, |indices| count(Some(&indices)));
            (vertices / 3).max(if primitive.mode == Valid(Mode::Triangles) { corners / 3 } else { corners })
        });
        if sizes.fold(0, u64::saturating_add) > MOST_TRIANGLES as u64 {
            return Err(format!("its mesh is over the limit of {MOST_TRIANGLES} triangles"));
        }
        Ok(())
    }

    /// The edges of the primitives that are lines, or `None` if it has no lines and no points.
    pub fn edges(&self, node: &SceneNode) -> Result<Option<Vec<[Vec3; 2]>>, String> {
        let Some(mesh) = node.json.mesh else { return Ok(None) };
        let mut edges = None;
        for primitive in &item(&self.gltf.json.meshes, mesh, "a mesh")?.primitives {
            let (
                Some(&positions),
                Valid(mode @ (Mode::Points | Mode::Lines | Mode::LineStrip | Mode::LineLoop)),
            ) = (primitive.attributes.get(&Valid(Semantic::Positions)), primitive.mode)
            else {
                continue;
            };
            let vertices = self.gltf.floats(positions)?;
            let indices = self.indices(primitive, vertices.len())?;
            let mut points =
                Vec::from_iter(indices.into_iter().map(|index| Vec3::from(vertices[index as usize])));
            points.extend(
                points
                    .first()
                    .copied()
                    .filter(|first| mode == Mode::LineLoop && Some(first) != points.last()),
            );
            let step = if mode == Mode::Lines { 2 } else { 1 };
            let pairs = points.windows(2).step_by(step).filter(|_| mode != Mode::Points);
            edges.get_or_insert_with(Vec::new).extend(pairs.map(|pair| [pair[0], pair[1]]));
        }
        Ok(edges)
    }

    fn indices(&self, primitive: &Primitive, vertices: usize) -> Result<Vec<u32>, String> {
        let indices = match primitive.indices {
            Some(indices) => self.gltf.integers::<1>(indices)?.into_flattened(),
            None => (0..vertices as u32).collect(),
        };
        if indices.iter().any(|&index| index as usize >= vertices) {
            Err(UNEVEN.to_owned())
        } else {
            Ok(indices)
        }
    }

    /// Where a node's mesh is: once, or once for each instance. A skin has placed its mesh already.
    pub fn placements(&self, node: &SceneNode) -> Result<Vec<Mat4>, String> {
        let Some(attributes) = node.instancing() else {
            return Ok(vec![if node.is_skinned() { Mat4::IDENTITY } else { node.matrix }]);
        };
        let accessor = |name: &str| Some(Index::<Accessor>::new(attributes[name].as_u64()?.try_into().ok()?));
        let vectors = |name| accessor(name).map_or(Ok(Vec::new()), |index| self.gltf.floats::<3>(index));
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |index| self.gltf.floats::<4>(index))?;
        let instance = |index: usize| {
            let rotation = rotations.get(index).and_then(|&parts| Vec4::from(parts).try_normalize());
            let transform = Transform {
                translation: translations.get(index).copied().map_or(Vec3::ZERO, Vec3::from),
                rotation: rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
                scale: scales.get(index).copied().map_or(Vec3::ONE, Vec3::from),
            };
            node.matrix * transform.to_matrix()
        };
        match translations.len().max(rotations.len()).max(scales.len()) {
            count @ ..=MOST_NODES => Ok((0..count).map(instance).collect()),
            _ => Err(format!("is over the limit of {MOST_NODES} instances")),
        }
    }

    fn primitive(
        &self,
        primitive: &Primitive,
        weights: &[f32],
        node: &SceneNode,
    ) -> Result<Option<Triangles>, String> {
        let positions = primitive.attributes.get(&Valid(Semantic::Positions));
        let (Some(&positions), Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))) =
            (positions, primitive.mode)
        else {
            return Ok(None);
        };
        let mut vertices = Vec::from_iter(self.gltf.floats(positions)?.into_iter().map(Vec3::from_array));
        for (target, &weight) in primitive.targets.iter().flatten().zip(weights).filter(|(_, it)| **it != 0.0)
        {
            let offsets = target.positions.map_or(Ok(Vec::new()), |offsets| self.gltf.floats(offsets))?;
            vertices
                .iter_mut()
                .zip(offsets)
                .for_each(|(vertex, offset)| *vertex += Vec3::from_array(offset) * weight);
        }
        let indices = self.indices(primitive, vertices.len())?;
        let triangles: Vec<_> = match mode {
            Mode::TriangleStrip => indices
                .windows(3)
                .enumerate()
                .map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]])
                .collect(),
            Mode::TriangleFan => indices.windows(2).skip(1).map(|run| [indices[0], run[0], run[1]]).collect(),
            _ => indices.as_chunks().0.to_vec(),
        };
        let material = primitive.material.and_then(|index| self.gltf.json.materials.get(index.value()));
        let color = material.map(|material| {
            let factor = material.get("pbrMetallicRoughness").map(|part| &part["baseColorFactor"]);
            [0, 1, 2].map(|part| factor.and_then(|factor| factor[part].as_f64()).unwrap_or(1.0) as f32)
        });
        let bones = self.skin(primitive, node, &mut vertices)?;
        Ok((!triangles.is_empty()).then_some(Triangles { vertices, triangles, color, bones }))
    }

    /// Moves the vertices with their bones, into the frame of the file. Returns the bones that move any.
    fn skin(
        &self,
        primitive: &Primitive,
        node: &SceneNode,
        vertices: &mut [Vec3],
    ) -> Result<Vec<usize>, String> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let (Some(skin), Some(joints), Some(weights)) =
            (node.json.skin, attribute(Semantic::Joints(0)), attribute(Semantic::Weights(0)))
        else {
            return Ok(Vec::new());
        };
        let skin = item(&self.gltf.json.skins, skin, "a skin")?;
        let unbinds =
            skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |index| self.gltf.floats::<16>(index))?;
        let bone = |(index, joint): (usize, &Index<_>)| {
            let place = self
                .places
                .get(joint.value())
                .copied()
                .flatten()
                .ok_or("its skin has a bone that is not in the scene")?;
            Ok((
                place,
                self.nodes[place].matrix * unbinds.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array),
            ))
        };
        let bones = skin.joints.iter().enumerate().map(bone).collect::<Result<Vec<_>, &str>>()?;
        let mut are_used = vec![false; bones.len()];
        let shares = self.gltf.integers::<4>(joints)?.into_iter().zip(self.gltf.floats::<4>(weights)?);
        for (vertex, (joints, weights)) in vertices.iter_mut().zip(shares) {
            let mut sum = Vec4::ZERO;
            for (joint, weight) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                let (_, matrix) = bones.get(joint as usize).ok_or(UNEVEN)?;
                sum += matrix.transform_point3(*vertex).extend(1.0) * weight;
                are_used[joint as usize] = true;
            }
            *vertex = if sum.w > 0.0 { sum.xyz() / sum.w } else { *vertex };
        }
        Ok(bones.iter().zip(are_used).filter_map(|((place, _), is_used)| is_used.then_some(*place)).collect())
    }
}

impl SceneNode<'_> {
    /// Whether its mesh is repeated by an extension, which Bevy does not draw.
    pub fn is_instanced(&self) -> bool {
        self.instancing().is_some()
    }

    fn instancing(&self) -> Option<&serde_json::Value> {
        self.json.extensions.as_ref()?.others.get("EXT_mesh_gpu_instancing")?.get("attributes")
    }
}
