//! A model's nodes at rest.

use bevy::{
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};

use crate::file::gltf::{Clip, Scene};

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Transform,
    /// In the frame of the file.
    pub matrix: Mat4,
    /// The place after the last joint that is under it.
    after: usize,
    /// Whether any vertex follows it directly. Control and IK bones have none.
    pub deforms: bool,
    /// A node with a skinned mesh is no bone, whatever its name.
    pub is_skinned: bool,
    /// The far end of its own rigid mesh, and the bottom, in the frame of the file.
    pub extent: Option<(Vec3, f32)>,
}

/// Each joint is followed by all that are under it.
#[derive(Clone, Debug)]
pub(crate) struct Skeleton {
    pub joints: Vec<Joint>,
    /// Of its body. None in a file that has only clips.
    pub bounds: Option<Aabb3d>,
    /// The longest side of the box round all of its meshes.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "it tells a level from a character"))]
    pub span: f32,
}

impl Skeleton {
    pub fn of(scene: &Scene) -> Result<Self, String> {
        let joint = |(place, node): (usize, &crate::file::gltf::SceneNode)| Joint {
            name: node.label(),
            parent: node.parent,
            rest: node.local,
            matrix: node.matrix,
            after: place + 1,
            deforms: false,
            is_skinned: node.is_skinned(),
            extent: None,
        };
        let mut skeleton =
            Self { joints: scene.nodes.iter().enumerate().map(joint).collect(), bounds: None, span: 0.0 };
        let mut skin = None::<Aabb3d>;
        for (place, node) in scene.nodes.iter().enumerate().rev() {
            let fail = |cause| format!("{}: {cause}", node.label());
            let meshes = scene.triangles(node).map_err(fail)?;
            let matrix =
                if meshes.iter().any(|mesh| !mesh.bones.is_empty()) { Mat4::IDENTITY } else { node.matrix };
            let points = Vec::from_iter(
                meshes.iter().flat_map(|mesh| &mesh.vertices).map(|it| matrix.transform_point3(*it)),
            );
            if !node.matrix.is_finite() || !points.iter().all(|point| point.is_finite()) {
                return Err(fail("it has a transform or a vertex that is not finite".to_owned()));
            }
            meshes.iter().flat_map(|mesh| &mesh.bones).for_each(|&bone| skeleton.joints[bone].deforms = true);
            if !points.is_empty() {
                let own = Aabb3d::from_point_cloud(Isometry3d::IDENTITY, points.iter().copied());
                skeleton.bounds = Some(skeleton.bounds.map_or(own, |all| all.merge(&own)));
                if node.is_skinned() {
                    skin = Some(skin.map_or(own, |all| all.merge(&own)));
                }
                // A rigid part is often a mesh under the node that moves it.
                let bearers = [Some(place), node.parent.filter(|_| !node.has_children())];
                for bearer in bearers.into_iter().flatten().filter(|_| !node.is_skinned()) {
                    let joint = &mut skeleton.joints[bearer];
                    joint.deforms = true;
                    joint.extent.get_or_insert((far_end(joint.matrix.w_axis.xyz(), &points), own.min.y));
                }
            }
            if let Some(parent) = node.parent {
                skeleton.joints[parent].after =
                    skeleton.joints[parent].after.max(skeleton.joints[place].after);
            }
        }
        skeleton.span = skeleton.bounds.map_or(0.0, |all| (all.max - all.min).max_element());
        // A banner on its back, or a cube that was left in the scene, is not the body. A skinned cape is not either.
        let (tallest, rigid) =
            (skeleton.height(), skeleton.joints.iter().filter(|it| it.extent.is_some()).count());
        let bones = skeleton.deforming().count() - rigid;
        skeleton.bounds =
            skin.filter(|skin| bones > rigid || skin.max.y - skin.min.y > 0.6 * tallest).or(skeleton.bounds);
        Ok(skeleton)
    }

    /// In the file's units.
    pub fn height(&self) -> f32 {
        self.bounds.map_or(1.0, |bounds| bounds.max.y - bounds.min.y).max(1e-6)
    }

    pub fn place(&self, joint: usize) -> Vec3 {
        self.joints[joint].matrix.w_axis.xyz()
    }

    /// A joint, and then each one above it.
    pub fn branch(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// A joint and all that are under it.
    pub fn subtree(&self, joint: usize) -> std::ops::Range<usize> {
        joint..self.joints[joint].after
    }

    pub fn is_under(&self, joint: usize, ancestor: usize) -> bool {
        joint != ancestor && self.subtree(ancestor).contains(&joint)
    }

    /// The lowest joint that has both in its subtree.
    pub fn fork(&self, one: usize, other: usize) -> Option<usize> {
        self.branch(one).find(|&joint| self.subtree(joint).contains(&other))
    }

    pub fn deforming(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.joints.len()).filter(|&joint| self.joints[joint].deforms)
    }

    /// A joint's transform in the frame of the file, at some time of a clip.
    pub fn posed(&self, joint: usize, clip: &Clip, time: f32) -> Mat4 {
        self.branch(joint).fold(Mat4::IDENTITY, |below, joint| {
            let rest = self.joints[joint].rest;
            clip.tracks.get(&joint).map_or(rest, |track| track.at(time, rest)).to_matrix() * below
        })
    }
}

fn far_end(origin: Vec3, points: &[Vec3]) -> Vec3 {
    const FAR: f32 = 0.8;
    let furthest = points.iter().map(|point| point.distance(origin)).fold(0.0, f32::max);
    let far = points.iter().filter(|point| point.distance(origin) >= FAR * furthest);
    far.clone().sum::<Vec3>() / far.count() as f32
}
