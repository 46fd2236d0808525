//! Finds colliders in avian's trees and flattens them into convex pieces.

use avian3d::{
    collider_tree::{ColliderTreeProxy, ColliderTreeProxyKey, ColliderTreeType, ColliderTrees},
    parry::{
        bounding_volume::Aabb,
        shape::{ConvexPolyhedron, SharedShape, Triangle, TypedShape},
    },
    prelude::*,
};
use bevy::{
    ecs::system::SystemParam,
    math::{DMat3, DQuat, DVec3},
    prelude::*,
};

use super::{
    CharacterMotor,
    cast::Piece,
    shape::{Bounds, Shape},
    solid::{PoseHistory, Solid, SolidKind},
};

/// The boxes of moving colliders in the trees trail them by up to a step, in metres.
const TREE_LAG: f64 = 0.5;

/// Read access to every collider in the world.
#[derive(SystemParam)]
pub(crate) struct Scenery<'w, 's> {
    trees: Res<'w, ColliderTrees>,
    colliders: Query<'w, 's, (&'static Collider, &'static PoseHistory, &'static ColliderTreeProxyKey)>,
    characters: Query<'w, 's, (), With<CharacterMotor>>,
}

impl Scenery<'_, '_> {
    /// Visits the colliders that may be within `bounds` and pass `wanted`, in no set order.
    pub(super) fn visit(
        &self,
        bounds: Bounds,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
        mut visit: impl FnMut(Solid),
    ) {
        for kind in ColliderTreeType::ALL {
            let tree = self.trees.tree_for_type(kind);
            let bounds = bounds.grown(if kind == ColliderTreeType::Static { 0.01 } else { TREE_LAG });
            let aabb = ColliderAabb::from_min_max(bounds.min.as_vec3(), bounds.max.as_vec3());
            tree.aabb_traverse(aabb.into(), |id| {
                let proxy = tree.get_proxy(id).filter(|proxy| wanted(proxy));
                if let Some(solid) = proxy.and_then(|proxy| self.describe(proxy, kind)) {
                    visit(solid);
                }
                true
            });
        }
    }

    /// One collider, if it is still in the world and passes `wanted`.
    pub(super) fn find(
        &self,
        collider: Entity,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
    ) -> Option<Solid> {
        let (.., key) = self.colliders.get(collider).ok()?;
        let proxy = self.trees.get_proxy(*key).filter(|proxy| proxy.collider == collider && wanted(proxy))?;
        self.describe(proxy, key.tree_type())
    }

    fn describe(&self, proxy: &ColliderTreeProxy, tree: ColliderTreeType) -> Option<Solid> {
        let (_, pose, _) = self.colliders.get(proxy.collider).ok()?;
        let current = pose.current?;
        let body = proxy.body.unwrap_or(proxy.collider);
        let kind = match tree {
            ColliderTreeType::Dynamic => SolidKind::Dynamic,
            ColliderTreeType::Kinematic if self.characters.contains(body) => SolidKind::Character,
            ColliderTreeType::Kinematic => SolidKind::Kinematic,
            _ => SolidKind::Fixed,
        };
        Some(Solid {
            collider: proxy.collider,
            body,
            kind,
            layers: proxy.layers.memberships,
            is_sensor: proxy.is_sensor(),
            current,
            previous: pose.previous.unwrap_or(current),
        })
    }

    pub(super) fn shape(&self, solid: &Solid) -> Option<&SharedShape> {
        Some(self.colliders.get(solid.collider).ok()?.0.shape_scaled())
    }
}

/// Collects the pieces of one solid that meet a box.
pub(super) struct Flattener<'a> {
    pub bounds: Bounds,
    pub solid: usize,
    pub pieces: &'a mut Vec<Piece>,
}

/// A shape's place in the world.
#[derive(Clone, Copy)]
struct Frame {
    center: DVec3,
    axes: DMat3,
}

impl Frame {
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
        Aabb::from_half_extents(center.as_vec3(), half.as_vec3() + 0.01)
    }
}

impl Flattener<'_> {
    pub fn add(&mut self, shape: &SharedShape, center: DVec3, rotation: DQuat) {
        let frame = Frame { center, axes: DMat3::from_quat(rotation) };
        let local = frame.local_bounds(self.bounds);
        match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => self.cuboid(frame, Vec3::ZERO, cuboid.half_extents, 0.0),
            TypedShape::RoundCuboid(round) => {
                self.cuboid(frame, Vec3::ZERO, round.inner_shape.half_extents, round.border_radius)
            }
            TypedShape::Ball(ball) => self.segment(center, center, ball.radius),
            TypedShape::Capsule(capsule) => {
                self.segment(frame.place(capsule.segment.a), frame.place(capsule.segment.b), capsule.radius)
            }
            TypedShape::Segment(segment) => self.segment(frame.place(segment.a), frame.place(segment.b), 0.0),
            TypedShape::Triangle(triangle) => self.triangle(frame, triangle, 0.0),
            TypedShape::RoundTriangle(round) => self.triangle(frame, &round.inner_shape, round.border_radius),
            TypedShape::ConvexPolyhedron(hull) => self.hull(frame, hull, 0.0),
            TypedShape::RoundConvexPolyhedron(round) => {
                self.hull(frame, &round.inner_shape, round.border_radius)
            }
            TypedShape::TriMesh(mesh) => {
                for index in mesh.bvh().intersect_aabb(&local) {
                    self.triangle(frame, &mesh.triangle(index), 0.0);
                }
            }
            TypedShape::HeightField(field) => {
                field.map_elements_in_local_aabb(&local, &mut |_, triangle| {
                    self.triangle(frame, triangle, 0.0)
                });
            }
            TypedShape::Polyline(line) => {
                for segment in line.bvh().intersect_aabb(&local).map(|index| line.segment(index)) {
                    self.segment(frame.place(segment.a), frame.place(segment.b), 0.0);
                }
            }
            TypedShape::Voxels(voxels) => {
                for voxel in
                    voxels.voxels_intersecting_local_aabb(&local).filter(|voxel| !voxel.state.is_empty())
                {
                    self.cuboid(frame, voxel.center, voxels.voxel_size() / 2.0, 0.0);
                }
            }
            TypedShape::Compound(compound) => {
                for index in compound.bvh().intersect_aabb(&local) {
                    let (pose, part) = &compound.shapes()[index as usize];
                    self.add(
                        part,
                        frame.place(pose.translation),
                        (rotation * pose.rotation.as_dquat()).normalize(),
                    );
                }
            }
            TypedShape::HalfSpace(space) => {
                let normal = frame.axes * space.normal.as_dvec3().normalize_or(DVec3::Y);
                self.push(Shape::HalfSpace { point: center, normal }, self.bounds, 0.0);
            }
            _ => {
                let own = shape.compute_local_aabb();
                let bounds = frame.world_bounds(own.center(), own.half_extents());
                self.push(Shape::Other { shape: shape.clone(), center, rotation }, bounds, 0.0);
            }
        }
    }

    fn push(&mut self, shape: Shape, bounds: Bounds, rounding: f32) {
        let rounding = f64::from(rounding);
        let bounds = bounds.grown(rounding);
        if bounds.meets(&self.bounds) {
            self.pieces.push(Piece { shape, rounding, bounds, solid: self.solid });
        }
    }

    fn cuboid(&mut self, frame: Frame, center: Vec3, half: Vec3, rounding: f32) {
        let half = half.abs();
        let shape = Shape::Box { center: frame.place(center), axes: frame.axes, half: half.as_dvec3() };
        self.push(shape, frame.world_bounds(center, half), rounding);
    }

    fn segment(&mut self, a: DVec3, b: DVec3, rounding: f32) {
        self.push(Shape::Segment { a, b }, Bounds { min: a.min(b), max: a.max(b) }, rounding);
    }

    fn triangle(&mut self, frame: Frame, triangle: &Triangle, rounding: f32) {
        let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(|corner| frame.place(corner));
        let area = (b - a).cross(c - a);
        // A sliver has no plane, and its neighbours already hold its edges.
        if area.length_squared() > 1e-20 {
            let shape = Shape::Triangle { corners: [a, b, c], normal: area.normalize() };
            self.push(shape, Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }, rounding);
        }
    }

    fn hull(&mut self, frame: Frame, hull: &ConvexPolyhedron, rounding: f32) {
        for face in hull.faces() {
            let ring = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
            let corner = |i: usize| hull.points()[ring[i] as usize];
            for i in 2..face.num_vertices_or_edges as usize {
                self.triangle(frame, &Triangle::new(corner(0), corner(i - 1), corner(i)), rounding);
            }
        }
    }
}
