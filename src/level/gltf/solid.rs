//! From triangles to a collider.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{file::gltf::Triangles, level::hull::hull};

/// A volume that is only a surface fills this much under it, in metres.
const DEPTH: f32 = 20.0;

/// A mesh is a surface if this part of its area faces one way, up or down. A closed one has none to spare.
const ONE_SIDED: f32 = 0.75;

/// Triangles in a frame that has no scale.
#[derive(Clone)]
pub(super) struct Baked {
    pub pose: Transform,
    pub mesh: Triangles,
}

pub(super) fn pose_of(matrix: Mat4) -> Transform {
    Transform::from_translation(matrix.w_axis.xyz()).looking_to(-matrix.z_axis.xyz(), matrix.y_axis.xyz())
}

impl Baked {
    /// Bakes scale, shear and mirroring into the vertices. The node keeps its turn, which says where
    /// a ladder's front is.
    pub fn new(mut mesh: Triangles, matrix: Mat4) -> Result<Self, &'static str> {
        let pose = pose_of(matrix);
        for vertex in &mut mesh.vertices {
            *vertex = pose.rotation.inverse() * matrix.transform_vector3(*vertex);
        }
        if !mesh
            .vertices
            .iter()
            .chain([&pose.translation])
            .all(|vertex| vertex.abs().cmplt(Vec3::splat(crate::file::FURTHEST)).all())
        {
            return Err("it has a vertex that is not finite, or over 1,000 km away");
        }
        if matrix.determinant() < 0.0 {
            mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(Self { pose, mesh })
    }

    /// Its vertices in the frame of the file.
    pub fn points(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.mesh.vertices.iter().map(|&vertex| self.pose * vertex)
    }

    /// Takes in another's triangles.
    pub fn merge(&mut self, other: &Self) {
        let first = self.mesh.vertices.len() as u32;
        let (origin, turn) = (self.pose.translation, self.pose.rotation.inverse());
        self.mesh.vertices.extend(other.points().map(|point| turn * (point - origin)));
        self.mesh
            .triangles
            .extend(other.mesh.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }

    /// The same triangles, in a frame that is turned another way.
    pub fn turn_frame(&mut self, rotation: Quat) {
        let turn = rotation.inverse() * std::mem::replace(&mut self.pose.rotation, rotation);
        self.mesh.vertices.iter_mut().for_each(|vertex| *vertex = turn * *vertex);
    }

    pub fn trimesh(self) -> Result<Collider, &'static str> {
        Collider::try_trimesh(self.mesh.vertices, self.mesh.triangles).map_err(|_| "its triangles are broken")
    }

    /// A mesh is hollow, and one must be able to be inside a volume.
    pub fn volume(self) -> Option<Collider> {
        let down = self.pose.rotation.inverse() * Vec3::NEG_Y;
        let vertices = &self.mesh.vertices;
        let areas = self.mesh.triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
            (b - a).cross(c - a)
        });
        let is_surface =
            areas.clone().sum::<Vec3>().dot(down).abs() > ONE_SIDED * areas.map(Vec3::length).sum::<f32>();
        let filled = || hull(vertices.iter().flat_map(|&vertex| [vertex, vertex + down * DEPTH]).collect());
        if is_surface { filled() } else { hull(vertices.clone()).or_else(filled) }
    }
}
