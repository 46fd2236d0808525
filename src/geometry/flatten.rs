//! Turning any collider into convex pieces.

use avian3d::parry::{
    bounding_volume::Aabb,
    shape::{ConvexPolyhedron, SharedShape, Triangle, TypedShape},
};
use bevy::{
    math::{DMat3, DQuat, DVec3},
    prelude::*,
};

use super::{
    cast::Piece,
    facets::{each_facet, has_true_faces, is_behind_faces},
    patch::Patches,
    shape::{Bounds, Shape},
};

/// Covers the rounding of a box that is brought into a shape's own `f32` frame, in metres.
const SINGLE_PRECISION: f32 = 0.01;

/// A triangle is a sliver if the square of twice its area is less than this.
const SLIVER: f64 = 1e-20;

/// Collects the pieces of one solid that meet a box.
pub(crate) struct Flattener<'a> {
    pub bounds: Bounds,
    pub solid: usize,
    pub pieces: &'a mut Vec<Piece>,
    pub patches: Option<&'a mut Patches>,
}

/// A shape's place in the world.
#[derive(Clone, Copy)]
struct Basis {
    center: DVec3,
    axes: DMat3,
}

impl Basis {
    fn place(&self, local: Vec3) -> DVec3 {
        self.center + self.axes * local.as_dvec3()
    }

    fn world_bounds(&self, center: Vec3, half: Vec3) -> Bounds {
        Bounds::around(self.place(center), self.axes.abs() * half.as_dvec3())
    }

    fn local_bounds(&self, bounds: Bounds) -> Aabb {
        let inverse = self.axes.transpose();
        let center = inverse * (bounds.min.midpoint(bounds.max) - self.center);
        let half = inverse.abs() * (bounds.max - bounds.min) / 2.0;
        Aabb::from_half_extents(center.as_vec3(), half.as_vec3() + SINGLE_PRECISION)
    }
}

impl Flattener<'_> {
    pub fn add(&mut self, shape: &SharedShape, center: DVec3, rotation: DQuat) {
        let basis = Basis { center, axes: DMat3::from_quat(rotation) };
        let bounds = self.bounds;
        let local = || basis.local_bounds(bounds);
        match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => self.cuboid(basis, Vec3::ZERO, cuboid.half_extents, 0.0),
            TypedShape::RoundCuboid(round) => {
                self.cuboid(basis, Vec3::ZERO, round.inner_shape.half_extents, round.border_radius)
            }
            TypedShape::Ball(ball) => self.segment(center, center, ball.radius),
            TypedShape::Capsule(capsule) => {
                self.segment(basis.place(capsule.segment.a), basis.place(capsule.segment.b), capsule.radius)
            }
            TypedShape::Segment(segment) => self.segment(basis.place(segment.a), basis.place(segment.b), 0.0),
            TypedShape::Triangle(triangle) => self.triangle(basis, triangle, 0.0),
            TypedShape::RoundTriangle(round) => self.triangle(basis, &round.inner_shape, round.border_radius),
            TypedShape::ConvexPolyhedron(hull) => self.hull(basis, hull, 0.0),
            TypedShape::RoundConvexPolyhedron(round) => {
                self.hull(basis, &round.inner_shape, round.border_radius)
            }
            TypedShape::TriMesh(mesh) => {
                let (local, mut patches) = (local(), self.patches.take());
                match patches.as_mut().and_then(|patches| patches.near(shape, mesh, &local)) {
                    Some(near) => {
                        for triangle in near.iter().filter(|it| meets(it, &local)) {
                            self.triangle(basis, triangle, 0.0);
                        }
                    }
                    None => {
                        for index in mesh.bvh().intersect_aabb(&local) {
                            self.triangle(basis, &mesh.triangle(index), 0.0);
                        }
                    }
                }
            }
            TypedShape::HeightField(field) => {
                field.map_elements_in_local_aabb(&local(), &mut |_, triangle| {
                    self.triangle(basis, triangle, 0.0)
                });
            }
            TypedShape::Polyline(line) => {
                for segment in line.bvh().intersect_aabb(&local()).map(|index| line.segment(index)) {
                    self.segment(basis.place(segment.a), basis.place(segment.b), 0.0);
                }
            }
            TypedShape::Voxels(voxels) => {
                for voxel in
                    voxels.voxels_intersecting_local_aabb(&local()).filter(|voxel| !voxel.state.is_empty())
                {
                    self.cuboid(basis, voxel.center, voxels.voxel_size() / 2.0, 0.0);
                }
            }
            TypedShape::Compound(compound) => {
                for index in compound.bvh().intersect_aabb(&local()) {
                    let (pose, part) = &compound.shapes()[index as usize];
                    self.add(
                        part,
                        basis.place(pose.translation),
                        (rotation * pose.rotation.as_dquat()).normalize(),
                    );
                }
            }
            TypedShape::HalfSpace(space) => {
                let normal = basis.axes * space.normal.as_dvec3().normalize_or(DVec3::Y);
                self.push(Shape::HalfSpace { point: center, normal }, self.bounds, 0.0);
            }
            _ => {
                let own = shape.compute_local_aabb();
                let bounds = basis.world_bounds(own.center(), own.half_extents());
                self.push(Shape::Other { shape: shape.clone(), center, rotation }, bounds, 0.0);
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, shape: Shape, bounds: Bounds, rounding: f32) {
        let rounding = f64::from(rounding);
        let bounds = bounds.grown(rounding);
        if bounds.meets(&self.bounds) {
            self.pieces.push(Piece { shape, rounding, bounds, solid: self.solid });
        }
    }

    fn cuboid(&mut self, basis: Basis, center: Vec3, half: Vec3, rounding: f32) {
        let half = half.abs();
        let shape = Shape::Box { center: basis.place(center), axes: basis.axes, half: half.as_dvec3() };
        self.push(shape, basis.world_bounds(center, half), rounding);
    }

    fn segment(&mut self, a: DVec3, b: DVec3, rounding: f32) {
        self.push(Shape::Segment { a, b }, Bounds { min: a.min(b), max: a.max(b) }, rounding);
    }

    fn triangle(&mut self, basis: Basis, triangle: &Triangle, rounding: f32) {
        let [a, b, c] = [basis.place(triangle.a), basis.place(triangle.b), basis.place(triangle.c)];
        let area = (b - a).cross(c - a);
        // A sliver has no plane, and its neighbours already hold its edges.
        if area.length_squared() > SLIVER {
            let shape = Shape::Triangle { corners: [a, b, c], normal: area.normalize() };
            self.push(shape, Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }, rounding);
        }
    }

    fn hull(&mut self, basis: Basis, hull: &ConvexPolyhedron, rounding: f32) {
        each_facet(hull, |[a, b, c]| self.triangle(basis, &Triangle::new(a, b, c), rounding));
    }
}

/// Whether a triangle's box meets another. parry's own test is not vectorised.
#[inline]
fn meets(triangle: &Triangle, aabb: &Aabb) -> bool {
    let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(Vec3A::from);
    (a.min(b).min(c).cmple(aabb.maxs.into()) & a.max(b).max(c).cmpge(aabb.mins.into())).all()
}

/// Whether a shape is only a surface.
pub(crate) fn is_hollow(shape: &SharedShape) -> bool {
    matches!(
        shape.as_typed_shape(),
        TypedShape::TriMesh(_) | TypedShape::HeightField(_) | TypedShape::Polyline(_)
    )
}

/// As [`contains`], but a closed mesh has an inside too, which its winding tells.
pub(crate) fn fills(shape: &SharedShape, point: Vec3) -> bool {
    use avian3d::parry::query::Ray;
    let Some(mesh) = shape.as_trimesh() else { return contains(shape, point) };
    // Askew, so that it runs along no face and through no edge of a box.
    let sees_back = |way: f32| {
        let hit = shape.cast_local_ray_and_get_normal(
            &Ray::new(point, Vec3::new(0.13, 1.0, 0.07) * way),
            f32::MAX,
            false,
        );
        hit.is_some_and(|hit| mesh.is_backface(hit.feature))
    };
    sees_back(1.0) && sees_back(-1.0)
}

/// Whether a point, in a shape's own frame, is inside it. Meshes are hollow.
pub(crate) fn contains(shape: &SharedShape, point: Vec3) -> bool {
    match shape.as_typed_shape() {
        _ if is_hollow(shape) => false,
        TypedShape::ConvexPolyhedron(hull) => {
            is_behind_faces(hull, point) || (!has_true_faces(hull) && shape.contains_local_point(point))
        }
        TypedShape::RoundConvexPolyhedron(round) if is_behind_faces(&round.inner_shape, point) => true,
        TypedShape::Compound(compound) => compound
            .shapes()
            .iter()
            .any(|(pose, part)| contains(part, pose.rotation.inverse() * (point - pose.translation))),
        _ => shape.contains_local_point(point),
    }
}
