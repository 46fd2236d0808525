//! Sweeping a capsule against one convex piece, and sliding along what stopped it.

use bevy::math::DVec3;
use smallvec::SmallVec;

use super::{
    shape::{Bounds, Capsule, Nearest, Shape},
    tolerance::{FLAT_COSINE, GRAZE, MAX_SLIDES, PARALLEL, SAME_PLANE},
};

/// Newton's method stops this near to the depth of a strike, in metres, or after this many rounds.
const STRIKE_PRECISION: f64 = GRAZE / 16.0;
const STRIKE_ITERATIONS: usize = 24;

/// The same for the first touch of an edge or a curve. A flat face needs one round.
const TOUCH_PRECISION: f64 = 1e-6;
const TOUCH_ITERATIONS: usize = 8;

/// One convex part of a collider.
#[derive(Clone)]
pub(crate) struct Piece {
    pub shape: Shape,
    /// The shape is this much thicker all round.
    pub rounding: f64,
    pub bounds: Bounds,
    /// Index among the gathered solids.
    pub solid: usize,
}

/// Where a sweep is stopped by a piece.
#[derive(Clone, Copy)]
pub(crate) struct Strike {
    /// How far the capsule goes until it is `GRAZE` deep. Strikes are ordered by this, so that
    /// the edge of a flush neighbour never beats the face that the capsule is on.
    pub deep: f64,
    /// The gap that counts as touching: below zero if the sweep began in overlap.
    touching_gap: f64,
    pub nearest: Nearest,
}

impl Piece {
    /// As [`Shape::nearest`], between surfaces: the distance is the gap.
    pub fn gap(&self, capsule: &Capsule) -> Nearest {
        let core = self.shape.nearest(capsule.a, capsule.b);
        Nearest {
            distance: core.distance - self.rounding - capsule.radius,
            point: core.point + core.normal * self.rounding,
            ..core
        }
    }

    /// Whether a triangle's plane alone shows that the capsule stays `margin` clear all the way.
    pub fn stays_clear(&self, capsule: &Capsule, motion: DVec3, margin: f64) -> bool {
        let Shape::Triangle { corners, normal } = &self.shape else { return false };
        let (a, b) = ((capsule.a - corners[0]).dot(*normal), (capsule.b - corners[0]).dot(*normal));
        let (rise, reach) = (motion.dot(*normal), capsule.radius + self.rounding + margin);
        a.min(b) + rise.min(0.0) > reach || a.max(b) + rise.max(0.0) < -reach
    }

    /// The gap is convex along a straight sweep, so Newton's method closes on its zero from
    /// outside and cannot pass through. An overlap only blocks going deeper.
    pub fn strike(&self, capsule: &Capsule, direction: DVec3, length: f64) -> Option<Strike> {
        let mut nearest = self.gap(capsule);
        let target = (nearest.distance - GRAZE / 2.0).min(-GRAZE);
        let mut deep = 0.0;
        for _ in 0..STRIKE_ITERATIONS {
            let closing = -direction.dot(nearest.normal);
            let left = nearest.distance - target;
            if closing <= PARALLEL || deep + left / closing > length {
                return None;
            }
            if left < STRIKE_PRECISION {
                break;
            }
            deep += left / closing;
            nearest = self.gap(&capsule.moved(direction * deep));
        }
        Some(Strike { deep, touching_gap: target + GRAZE, nearest })
    }

    /// How far the capsule goes until it first touches, on the way to `strike`.
    pub fn touch(&self, capsule: &Capsule, direction: DVec3, strike: &Strike) -> f64 {
        let step = |from: &Nearest| {
            (from.distance - strike.touching_gap) / (-direction.dot(from.normal)).max(PARALLEL)
        };
        let mut distance = (strike.deep + step(&strike.nearest)).clamp(0.0, strike.deep);
        if strike.nearest.normal.dot(strike.nearest.face).abs() < FLAT_COSINE {
            for _ in 0..TOUCH_ITERATIONS {
                let further = step(&self.gap(&capsule.moved(direction * distance)));
                if further < TOUCH_PRECISION {
                    break;
                }
                distance = (distance + further).min(strike.deep);
            }
        }
        distance
    }
}

/// The normals of the surfaces that a slide has met.
#[derive(Default)]
pub(crate) struct Planes(SmallVec<[DVec3; MAX_SLIDES]>);

impl Planes {
    pub fn add(&mut self, normal: DVec3) {
        if self.0.len() < MAX_SLIDES && self.0.iter().all(|known| known.dot(normal) < 1.0 - SAME_PLANE) {
            self.0.push(normal);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The vector nearest to `wanted` that enters none of the planes.
    ///
    /// avian's `project_velocity` lets 5 mm through, which is all of a slow body's tick.
    pub fn clip(&self, wanted: DVec3) -> DVec3 {
        let allowed = |v: &DVec3| {
            let slack = -PARALLEL * v.length();
            self.0.iter().all(|normal| normal.dot(*v) >= slack)
        };
        if allowed(&wanted) {
            return wanted;
        }
        let faces = self.0.iter().filter(|normal| normal.dot(wanted) < 0.0);
        let along_faces = faces.map(|normal| wanted.reject_from_normalized(*normal));
        let pairs = self.0.iter().enumerate().flat_map(|(i, a)| self.0[..i].iter().map(|b| a.cross(*b)));
        let along_creases = pairs
            .filter(|crease| crease.length_squared() > SAME_PLANE)
            .map(|crease| wanted.project_onto(crease));
        let candidates = along_faces.chain(along_creases).filter(allowed);
        candidates.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or(DVec3::ZERO)
    }
}
