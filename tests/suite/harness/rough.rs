//! Builds a fixture as a person would have: in pieces, out of plumb, with corners and trim, and moving.

use bevy::{
    math::{DAffine3, DMat3, DQuat, DVec3},
    prelude::*,
};
use fastrand::Rng;
use serde_json::json;

use super::{
    Piece, Scene,
    polytope::{Plane, Polytope},
    scene::Role,
};

/// A fixture that moves sets off at this time, in seconds.
pub const SETS_OFF: f32 = 0.1;

/// Pieces are cut and meshes are fine within this box, which holds every course.
const ZONE: (DVec3, DVec3) = (DVec3::new(-3.0, -3.0, -9.0), DVec3::new(13.0, 9.0, 3.0));

/// Corners are at this x, so that a course starts clear of the sharpest inner one.
const CORNER_AT: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Roughness {
    /// Pieces of 0.5 to 3 m.
    Cut,
    /// Such pieces stand in or out by 5 cm and up or down by 3 cm, with gaps of 2 cm.
    Joints,
    /// Walls lean by 15° either way.
    Lean,
    /// Their tops slope by 20°.
    Tilt,
    /// They turn by 135° either way, or curve.
    Corner,
    /// Their lips are bevelled or rounded by 10 cm.
    Bevel,
    /// They bear a skirting, a cornice, pipes or a ladder, 10 cm proud.
    Trim,
    /// Triangles, with 1 cm of noise.
    Mesh,
    /// It all travels at 12 m/s.
    Moving,
}

/// A convex part of a piece.
#[derive(Clone)]
struct Part {
    solid: Polytope,
    piece: Piece,
}

/// One rough build of a fixture. Every figure is up to its limit, and at it in a third of the builds.
pub struct Rough {
    kinds: Vec<Roughness>,
    pub(super) rng: Rng,
    /// Where the walls turn, and what becomes of all beyond.
    pub(super) bends: Vec<(f64, f64)>,
    lean: DAffine3,
    /// The z of the first wall's face.
    face: f64,
}

impl Rough {
    pub fn new(kinds: &[Roughness], seed: u64) -> Self {
        Self {
            kinds: kinds.to_vec(),
            rng: Rng::with_seed(seed),
            bends: Vec::new(),
            lean: DAffine3::IDENTITY,
            face: 0.0,
        }
    }

    pub fn has(&self, kind: Roughness) -> bool {
        self.kinds.contains(&kind)
    }

    /// Where a point of the clean fixture's walls has gone.
    pub fn place(&self, point: Vec3) -> Vec3 {
        let bends = self.bends.iter().rev().filter(|(x, _)| *x < f64::from(point.x));
        bends
            .fold(self.lean.transform_point3(point.as_dvec3()), |point, &(x, turn)| {
                self.bend(x, turn).transform_point3(point)
            })
            .as_vec3()
    }

    fn up_to(&mut self, limit: f64) -> f64 {
        limit * (1.5 * self.rng.f64()).min(1.0)
    }

    fn either_way(&mut self, limit: f64) -> f64 {
        self.up_to(limit) * if self.rng.bool() { 1.0 } else { -1.0 }
    }

    pub(super) fn if_has(&mut self, kind: Roughness, limit: f64) -> f64 {
        if self.has(kind) { self.either_way(limit) } else { 0.0 }
    }

    pub fn build(&mut self, clean: &Scene) -> Scene {
        let wall = clean
            .pieces
            .iter()
            .find(|piece| piece.role == Role::Wall)
            .and_then(Piece::solid)
            .map(|wall| wall.bounds());
        self.face = wall.map_or(0.0, |(_, max)| max.z);
        let (mut parts, mut pieces) = (Vec::new(), Vec::new());
        for piece in &clean.pieces {
            match piece.solid() {
                Some(solid) => parts.extend(self.cut(Part { solid, piece: piece.clone() })),
                None if piece.points().is_some() => {}
                None => pieces.push(piece.clone()),
            }
        }
        if let Some(bounds) = wall.filter(|_| self.has(Roughness::Trim)) {
            parts.extend(self.trim(bounds, &clean.pieces));
        }
        let lean = self.if_has(Roughness::Lean, 15_f64.to_radians());
        let tilt = self.if_has(Roughness::Tilt, 20_f64.to_radians()).tan();
        let [along, inward] = if self.rng.bool() { [tilt.abs(), 0.0] } else { [0.0, tilt] };
        self.lean = self.shear(lean, inward);
        for part in parts.iter_mut().filter(|part| part.piece.role != Role::Ground) {
            part.solid = part.solid.mapped(self.lean);
        }
        if self.has(Roughness::Corner) {
            parts = self.cornered(parts);
        }
        // Last, so that the tops still meet at a mitre.
        let rising = DAffine3::from_mat3(DMat3::from_cols(DVec3::new(1.0, along, 0.0), DVec3::Y, DVec3::Z));
        for part in parts.iter_mut().filter(|part| part.piece.role != Role::Ground) {
            part.solid = part.solid.mapped(rising);
        }
        pieces.extend(
            parts.into_iter().filter(|part| part.solid.is_solid()).map(|part| self.finish(part, lean)),
        );

        for (piece, points) in clean.pieces.iter().filter_map(|piece| Some((piece, piece.points()?))) {
            pieces.extend(self.path(piece, &points, along as f32));
        }

        let mut scene = clean.clone();
        scene.pieces = pieces;
        if self.has(Roughness::Moving) {
            let ways =
                [Vec3::X, Vec3::Y, Vec3::Z, Vec3::from([(); 3].map(|()| self.rng.f32() - 0.5)).normalize()];
            let velocity = ways[self.rng.usize(..6).min(3)] * self.either_way(12.0) as f32;
            scene.variation.travel = velocity;
            for piece in &mut scene.pieces {
                piece.keys["motion"] = json!({"velocity": velocity, "start": SETS_OFF});
            }
        }
        scene
    }

    /// Leans the walls about a line a metre up, and tilts their tops inward.
    fn shear(&self, lean: f64, inward: f64) -> DAffine3 {
        let shear = DMat3::from_cols(
            DVec3::X,
            DVec3::new(0.0, 1.0, -lean.tan()),
            DVec3::new(0.0, -inward, 1.0 + inward * lean.tan()),
        );
        let pivot = DVec3::new(0.0, 1.0, self.face);
        DAffine3::from_mat3_translation(shear, pivot - shear * pivot)
    }

    fn cut(&mut self, whole: Part) -> Vec<Part> {
        let is_ladder = whole.piece.has_tag("ladder");
        let is_cut = self.has(Roughness::Cut) || self.has(Roughness::Joints);
        let (mut open, mut cells) = (vec![Vec::<Plane>::new()], Vec::new());
        while let Some(cuts) = open.pop() {
            let (min, max) = Polytope([&whole.solid.0[..], &cuts].concat()).bounds();
            let (min, max) = (min.max(ZONE.0), max.min(ZONE.1));
            let (axis, size) = ((max - min).max_position(), max - min);
            if !is_cut || size.min_element() <= 0.0 || size[axis] < 1.0 + 2.0 * self.rng.f64() {
                cells.push(cuts);
                continue;
            }
            let at = min.midpoint(max) + DVec3::AXES[axis] * (size[axis] - 1.0) * (self.rng.f64() - 0.5);
            let slant = if is_ladder || self.rng.bool() { 0.0 } else { self.either_way(0.4) };
            let normal = DVec3::AXES[axis]
                + DVec3::AXES[usize::from(axis == 0) + usize::from(axis == 0 && size.z > size.y)] * slant;
            let gap = self.if_has(Roughness::Joints, 0.02).abs();
            for normal in [normal, -normal].map(DVec3::normalize) {
                open.push([&cuts[..], &[Plane::through(at - normal * gap / 2.0, normal)]].concat());
            }
        }
        let bevel = self.bevel(&whole);
        let joint = |cuts: Vec<Plane>| {
            let shift =
                DVec3::new(0.0, self.if_has(Roughness::Joints, 0.03), self.if_has(Roughness::Joints, 0.05));
            // A ladder moves whole. Of the rest, only the top and the face move, so that gaps stay small.
            let moved = |plane: &Plane| {
                let is_held = whole.piece.has_tag("bars") && plane.normal.y < -0.5;
                let is_moved = is_held
                    || plane.normal.y > 0.5
                    || plane.normal.z > 0.5
                    || (is_ladder && plane.normal.z < -0.5);
                Plane {
                    offset: plane.offset + if is_moved { plane.normal.dot(shift) } else { 0.0 },
                    ..*plane
                }
            };
            let planes = whole.solid.0.iter().chain(&bevel).map(moved).chain(cuts);
            Part { solid: Polytope(planes.collect()), piece: whole.piece.clone() }
        };
        cells.into_iter().map(joint).collect()
    }

    /// The planes that take the lip off a wall: one, or three for a round one.
    fn bevel(&mut self, wall: &Part) -> Vec<Plane> {
        if wall.piece.role != Role::Wall || !self.has(Roughness::Bevel) {
            return Vec::new();
        }
        let (size, lip) = (self.up_to(0.1), wall.solid.bounds().1);
        if self.rng.bool() {
            return vec![Plane::through(lip - DVec3::Y * size, DVec3::new(0.0, 1.0, 1.0))];
        }
        let normals =
            [22.5_f64, 45.0, 67.5].map(|angle| DQuat::from_rotation_x(angle.to_radians()) * DVec3::Y);
        normals
            .map(|normal| Plane::through(lip - DVec3::new(0.0, size, size) + normal * size, normal))
            .to_vec()
    }

    /// Two kinds of trim for the wall in this box. None covers a ladder of the fixture's own.
    fn trim(&mut self, (min, max): (DVec3, DVec3), pieces: &[Piece]) -> Vec<Part> {
        let has_ladder = pieces.iter().any(|piece| piece.has_tag("ladder"));
        // Trim is on what shows of the wall: over the ground, or near the top of one that is under water.
        let low = min.y.max(if max.y > 0.0 { 0.0 } else { max.y - 1.0 });
        let trim = |_| {
            let proud = self.up_to(0.1).max(0.03);
            let (x, y) = (
                if has_ladder { 2.0 } else { 5.0 * self.rng.f64() - 0.5 },
                low.lerp(max.y.min(7.0), 0.2 + 0.5 * self.rng.f64()),
            );
            let on_face = |x: [f64; 2], y: [f64; 2]| {
                Polytope::cuboid(DVec3::new(x[0], y[0], max.z - 0.05), DVec3::new(x[1], y[1], max.z + proud))
            };
            let pipe = |solid: Polytope, axis: DVec3| {
                let center = DVec3::new(x, y, max.z + proud / 2.0);
                let normals = (0..8).map(|side| {
                    DQuat::from_axis_angle(axis, f64::from(side) * std::f64::consts::FRAC_PI_4) * DVec3::Z
                });
                normals.skip(1).fold(solid, |solid, normal| {
                    solid.clipped(Plane::through(center + normal * proud / 2.0, normal))
                })
            };
            let (along, past_top) = ([min.x, max.x], max.y + if self.rng.bool() { 0.0 } else { 0.5 });
            let mut piece = Piece::shape(json!(null), Vec3::ZERO).built(Role::Fitting);
            let solid = match self.rng.u8(..6) {
                0 => on_face(along, [min.y, low + 0.15]),
                1 => on_face(along, [max.y - 0.2, max.y]),
                2 => on_face(along, [y, y + 0.1]),
                3 => pipe(on_face(along, [y - 0.2, y + 0.2]), DVec3::X),
                4 => pipe(on_face([x - 0.2, x + 0.2], [min.y, past_top]), DVec3::Y),
                _ => {
                    piece = piece.tagged("ladder");
                    on_face([x.clamp(1.5, 2.5), x.clamp(1.5, 2.5) + 0.6], [min.y, past_top])
                }
            };
            Part { solid, piece }
        };
        (0..2).map(trim).collect()
    }

    fn bend(&self, x: f64, turn: f64) -> DAffine3 {
        let (pivot, turn) = (DVec3::new(x, 0.0, self.face), DQuat::from_rotation_y(turn));
        DAffine3::from_rotation_translation(turn, pivot - turn * pivot)
    }

    /// Mitres the walls at one corner, or at the facets of a round tower.
    fn cornered(&mut self, mut parts: Vec<Part>) -> Vec<Part> {
        let turn = self.either_way(135_f64.to_radians());
        let facets = if self.rng.u8(..4) == 0 { 8 } else { 1 };
        self.bends =
            (0..facets).map(|facet| (CORNER_AT + 0.4 * f64::from(facet), turn / f64::from(facets))).collect();
        // What is bent is not cut again, though it may have come round to before an earlier mitre.
        let (mut bent, mut last_wall) = (Vec::new(), 0);
        for (index, &(x, turn)) in self.bends.iter().rev().enumerate() {
            let pivot = DVec3::new(x, 0.0, self.face);
            let [near, far] = [1.0, -1.0].map(|side| {
                Plane::through(pivot, DQuat::from_rotation_y(side * turn / 2.0) * DVec3::X * side)
            });
            for part in parts.iter_mut().filter(|part| part.piece.role != Role::Ground) {
                let beyond = Part { solid: part.solid.clone().clipped(far), piece: part.piece.clone() };
                bent.extend(beyond.solid.is_solid().then_some(beyond));
                part.solid = part.solid.clone().clipped(near);
            }
            parts.retain(|part| part.solid.is_solid());
            last_wall = if index == 0 { bent.len() } else { last_wall };
            bent.iter_mut().for_each(|part| part.solid = part.solid.mapped(self.bend(x, turn)));
        }
        if facets > 1 && turn > 0.0 {
            // The walls are thicker than the tower is wide, and would come out through each other.
            let [(first, _), (last, _)] = [self.bends[0], self.bends[self.bends.len() - 1]];
            let end = self.bends.iter().rev().fold(DVec3::new(last, 0.0, self.face), |point, &(x, turn)| {
                self.bend(x, turn).transform_point3(point)
            });
            let middle = end.midpoint(DVec3::new(first, 0.0, self.face));
            let onward = DQuat::from_rotation_y(turn / 2.0) * DVec3::X;
            let walls = parts.iter_mut().filter(|part| part.piece.role != Role::Ground);
            let sides = walls
                .map(|part| (part, onward))
                .chain(bent[..last_wall].iter_mut().map(|part| (part, -onward)));
            sides.for_each(|(part, side)| part.solid.0.push(Plane::through(middle, side)));
        }
        parts.extend(bent);
        parts
    }

    /// A ladder's own axes say which way it leans, so it is turned. Volumes have an inside.
    fn finish(&mut self, Part { solid, piece }: Part, lean: f64) -> Piece {
        let turn = DQuat::from_rotation_x(if piece.has_tag("ladder") { -lean } else { 0.0 });
        let solid = solid.mapped(DAffine3::from_quat(turn.inverse()));
        let is_mesh = self.has(Roughness::Mesh) && !piece.has_tag("water");
        let shape = if is_mesh { solid.to_mesh(ZONE, 0.01, self.rng.u64(..)) } else { solid.to_hull() };
        let mut finished = Piece::shape(shape, Vec3::ZERO).turned_about(Vec3::ZERO, turn.as_quat());
        finished.keys = piece.keys;
        finished
    }
}
