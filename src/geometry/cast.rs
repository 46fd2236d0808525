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

/// Covers the rounding in a test that spares an exact one, in metres.
const CULLING_SLACK: f64 = 1e-7;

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

    /// Whether a quick test shows that the capsule stays `margin` clear all the way. It may say no when it does.
    #[inline]
    pub fn stays_clear(&self, capsule: &Capsule, motion: DVec3, margin: f64) -> bool {
        let reach = capsule.radius + self.rounding + margin;
        let axis = Capsule { radius: 0.0, ..*capsule }.bounds().swept(motion);
        let core = self.bounds.grown(-self.rounding);
        let apart = (axis.min - core.max).max(core.min - axis.max).max(DVec3::ZERO);
        let beyond = reach.max(0.0) + CULLING_SLACK;
        if apart.length_squared() > beyond * beyond {
            return true;
        }
        let Shape::Triangle { corners, normal } = &self.shape else { return false };
        let (a, b) = ((capsule.a - corners[0]).dot(*normal), (capsule.b - corners[0]).dot(*normal));
        let rise = motion.dot(*normal);
        a.min(b) + rise.min(0.0) > reach
            || a.max(b) + rise.max(0.0) < -reach
            || is_beyond_an_edge(corners, *normal, capsule, motion, beyond)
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

/// Whether a plane through an edge has the triangle behind it, and all of the capsule's axis further than `reach`
/// in front. That tells of the neighbours of a floor, whose own planes the body touches too.
fn is_beyond_an_edge(
    corners: &[DVec3; 3],
    face: DVec3,
    capsule: &Capsule,
    motion: DVec3,
    reach: f64,
) -> bool {
    let middle = capsule.a + motion / 2.0;
    let over = face * (middle - corners[0]).dot(face);
    (0..3).any(|edge| {
        let from = corners[edge];
        let outward = (corners[(edge + 1) % 3] - from).cross(face);
        let outside = (middle - from).dot(outward);
        if outside <= 0.0 {
            return false;
        }
        let away = over * outward.length_squared() + outward * outside;
        let least =
            (capsule.a - from).dot(away).min((capsule.b - from).dot(away)) + motion.dot(away).min(0.0);
        least > 0.0 && least * least > reach * reach * away.length_squared()
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_culled_is_clear_all_the_way() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut point = |size: f64| (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * size;
        let mut culled = 0;
        for case in 0..20_000 {
            let corners @ [p, q, r] = [point(2.0), point(2.0), point(2.0)];
            let (shape, r) = match case % 4 {
                0 => (Shape::Segment { a: p, b: q }, q),
                _ => (Shape::Triangle { corners, normal: (q - p).cross(r - p).normalize() }, r),
            };
            let (rounding, margin) = (point(0.4).x.max(0.0), point(0.2).x);
            let bounds = Bounds { min: p.min(q).min(r), max: p.max(q).max(r) }.grown(rounding);
            let piece = Piece { shape, rounding, bounds, solid: 0 };
            let (a, motion) = (point(2.0), point(0.5));
            let capsule = Capsule { a, b: a + point(1.5), radius: 0.3 };
            if piece.stays_clear(&capsule, motion, margin) {
                culled += 1;
                let gap = |step: u8| piece.gap(&capsule.moved(motion * f64::from(step) / 10.0)).distance;
                assert!((0..=10).all(|step| gap(step) > margin), "case {case}");
            }
        }
        assert!(culled > 2000, "{culled}");
    }
}
