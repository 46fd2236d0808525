//! Convex solids as the planes that bound them, so that they can be cut, leaned and meshed.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use bevy::{
    math::{DAffine3, DVec3},
    prelude::*,
};
use serde_json::{Value, json};

/// Points that are nearer, in metres, are one.
const SAME_POINT: f64 = 1e-6;

/// The side of a triangle of a mesh, in metres, where the character may come.
const CELL: f64 = 0.6;

/// All that is behind `normal · point = offset`.
#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        let normal = normal.normalize();
        Self { normal, offset: normal.dot(point) }
    }

    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

#[derive(Clone)]
pub struct Polytope(pub Vec<Plane>);

impl Polytope {
    pub fn cuboid(min: DVec3, max: DVec3) -> Self {
        Self(
            DVec3::AXES
                .iter()
                .flat_map(|&axis| [Plane::through(max, axis), Plane::through(min, -axis)])
                .collect(),
        )
    }

    pub fn clipped(mut self, plane: Plane) -> Self {
        self.0.push(plane);
        self
    }

    pub fn mapped(&self, map: DAffine3) -> Self {
        let normals = map.matrix3.inverse().transpose();
        let plane = |plane: &Plane| {
            Plane::through(map.transform_point3(plane.normal * plane.offset), normals * plane.normal)
        };
        Self(self.0.iter().map(plane).collect())
    }

    pub fn corners(&self) -> Vec<DVec3> {
        let mut corners: Vec<DVec3> = Vec::new();
        for (i, a) in self.0.iter().enumerate() {
            for (j, b) in self.0[..i].iter().enumerate() {
                for c in &self.0[..j] {
                    let sum = b.normal.cross(c.normal) * a.offset
                        + c.normal.cross(a.normal) * b.offset
                        + a.normal.cross(b.normal) * c.offset;
                    let corner = sum / a.normal.dot(b.normal.cross(c.normal));
                    let is_on_it =
                        corner.length() < 1e4 && self.0.iter().all(|plane| plane.height(corner) < SAME_POINT);
                    if is_on_it && corners.iter().all(|known| known.distance(corner) > SAME_POINT) {
                        corners.push(corner);
                    }
                }
            }
        }
        corners
    }

    /// The least and the greatest corner of its box.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        self.corners()
            .iter()
            .fold((DVec3::MAX, DVec3::MIN), |(min, max), corner| (min.min(*corner), max.max(*corner)))
    }

    /// Whether it is more than a sliver.
    pub fn is_solid(&self) -> bool {
        let corners = self.corners();
        self.0.iter().all(|plane| corners.iter().any(|corner| plane.height(*corner) < -0.02))
    }

    pub fn to_hull(&self) -> Value {
        json!({"Hull": self.corners().into_iter().map(DVec3::as_vec3).collect::<Vec<_>>()})
    }

    /// As triangles, which are small within the box `fine`, with each vertex moved by up to `noise`.
    pub fn to_mesh(&self, fine: (DVec3, DVec3), noise: f64, seed: u64) -> Value {
        let is_long = |a: DVec3, b: DVec3| {
            let middle = a.midpoint(b);
            a.distance(b) > CELL + 1.5 * middle.distance(middle.clamp(fine.0, fine.1))
        };
        let mut open = self.triangles();
        let (mut vertices, mut indices, mut triangles) = (Vec::new(), HashMap::new(), Vec::new());
        while let Some([a, b, c]) = open.pop() {
            // An edge is halved whichever triangle it belongs to, so the mesh stays closed.
            let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|[a, b, _]| is_long(*a, *b));
            if let Some([a, b, c]) = turns.max_by(|x, y| x[0].distance(x[1]).total_cmp(&y[0].distance(y[1])))
            {
                open.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
                continue;
            }
            triangles.push([a, b, c].map(|point| {
                let key = (point / 1e-4).round().as_i64vec3();
                *indices.entry(key).or_insert_with(|| {
                    let mut hasher = DefaultHasher::new();
                    (key, seed).hash(&mut hasher);
                    let mut rng = fastrand::Rng::with_seed(hasher.finish());
                    let shift = DVec3::from([(); 3].map(|()| 2.0 * rng.f64() - 1.0)).clamp_length_max(1.0);
                    vertices.push((point + shift * noise).as_vec3());
                    vertices.len() - 1
                })
            }));
        }
        json!({"Mesh": {"vertices": vertices, "triangles": triangles}})
    }

    fn triangles(&self) -> Vec<[DVec3; 3]> {
        let corners = self.corners();
        let fan = |plane: &Plane| {
            let mut face: Vec<_> =
                corners.iter().copied().filter(|corner| plane.height(*corner).abs() < SAME_POINT).collect();
            let center = face.iter().sum::<DVec3>() / face.len() as f64;
            let across = plane.normal.any_orthonormal_vector();
            let angle = |corner: &DVec3| {
                (corner - center).dot(plane.normal.cross(across)).atan2((corner - center).dot(across))
            };
            face.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
            (2..face.len()).map(|index| [face[0], face[index - 1], face[index]]).collect::<Vec<_>>()
        };
        self.0.iter().flat_map(fan).collect()
    }
}
