//! The nodes of one scene, in a list.

use bevy::prelude::*;
use gltf::json::{self, Index};

use super::document::{Gltf, item};
use crate::file::Value;

/// Bounds a file whose nodes are shared or go round in a cycle.
pub(super) const MOST_NODES: usize = 200_000;

pub(crate) struct Scene<'a> {
    pub(super) gltf: &'a Gltf,
    /// Its place among the file's scenes.
    #[cfg_attr(
        not(any(feature = "model", feature = "editor")),
        allow(dead_code, reason = "Bevy loads it by this")
    )]
    pub index: usize,
    /// Each is followed by all that are under it.
    pub nodes: Vec<SceneNode<'a>>,
    /// For each node of the file, its place in that list.
    pub(super) places: Vec<Option<usize>>,
}

pub(crate) struct SceneNode<'a> {
    pub(super) json: &'a json::Node,
    index: usize,
    /// Its place in the scene's list.
    pub parent: Option<usize>,
    pub local: Transform,
    /// In the frame of the file.
    pub matrix: Mat4,
}

impl SceneNode<'_> {
    pub fn name(&self) -> Option<&str> {
        self.json.name.as_deref()
    }

    /// The name that Bevy gives its entity.
    pub fn label(&self) -> String {
        self.name().map_or_else(|| format!("GltfNode{}", self.index), str::to_owned)
    }

    pub fn has_mesh(&self) -> bool {
        self.json.mesh.is_some()
    }

    pub fn has_children(&self) -> bool {
        self.json.children.iter().flatten().next().is_some()
    }

    pub fn is_skinned(&self) -> bool {
        self.json.skin.is_some()
    }
}

fn local_pose(node: &json::Node) -> (Transform, Mat4) {
    if let Some(matrix) = node.matrix.as_ref().map(Mat4::from_cols_array) {
        let is_regular = matrix.determinant().is_normal();
        return (if is_regular { Transform::from_matrix(matrix) } else { Transform::IDENTITY }, matrix);
    }
    let (translation, scale) = (node.translation.unwrap_or_default(), node.scale.unwrap_or([1.0; 3]));
    let rotation = node.rotation.unwrap_or_default().0;
    let local = Transform {
        translation: translation.into(),
        rotation: Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4),
        scale: scale.into(),
    };
    (
        local,
        Mat4::from_cols_array_2d(
            &gltf::scene::Transform::Decomposed { translation, rotation, scale }.matrix(),
        ),
    )
}

impl Gltf {
    /// With no `index`, the default scene, or if that is empty the first one that is not.
    pub fn scene(&self, index: Option<usize>) -> Result<Scene<'_>, String> {
        let scenes = &self.json.scenes;
        let is_filled = |index: &usize| scenes.get(*index).is_some_and(|scene| !scene.nodes.is_empty());
        let usual = || self.json.scene.into_iter().chain(0..scenes.len()).find(is_filled);
        let index = index.or_else(usual).ok_or("has no scene")?;
        let roots = &scenes.get(index).ok_or_else(|| format!("has no scene {index}"))?.nodes;

        let mut scene =
            Scene { gltf: self, index, nodes: Vec::new(), places: vec![None; self.json.nodes.len()] };
        let mut pending: Vec<(Index<json::Node>, Option<usize>)> =
            roots.iter().rev().map(|&root| (root, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            let place = scene.nodes.len();
            if place + pending.len() >= MOST_NODES {
                return Err(format!("is over the limit of {MOST_NODES} nodes, or its nodes form a cycle"));
            }
            let json = item(&self.json.nodes, index, "a node")?;
            let (local, matrix) = local_pose(json);
            let matrix = parent.map_or(Mat4::IDENTITY, |parent| scene.nodes[parent].matrix) * matrix;
            scene.nodes.push(SceneNode { json, index: index.value(), parent, local, matrix });
            scene.places[index.value()] = Some(place);
            pending.extend(json.children.iter().flatten().rev().map(|&child| (child, Some(place))));
        }
        Ok(scene)
    }
}

impl Scene<'_> {
    /// The custom properties of a node, and then those of its mesh.
    pub fn properties(&self, node: &SceneNode) -> Vec<(String, Value)> {
        let mesh = node.json.mesh.and_then(|mesh| self.gltf.json.meshes.get(mesh.value()));
        let extras = [Some(&node.json.extras), mesh.map(|mesh| &mesh.extras)].into_iter().flatten().flatten();
        let parsed = extras.filter_map(|raw| serde_json::from_str(raw.get()).ok().map(Value::of_json));
        parsed.flat_map(|value| if let Value::Map(entries) = value { entries } else { Vec::new() }).collect()
    }
}
