//! Exact distances from the axis of a capsule to the convex parts that levels are made of.

use avian3d::parry::shape::SharedShape;
use bevy::math::{DMat3, DQuat, DVec3};

/// Below this the axis touches the shape itself, and the line between them has no direction.
const CORE: f64 = 1e-7;

/// A segment whose squared length is less is a point, and two whose skew is less are parallel.
const NO_LENGTH_SQUARED: f64 = 1e-18;

/// A slope of the distance along the segment that parry's `f32` cannot tell from none.
const PARRY_SLOPE: f64 = 1e-6;

/// After this many halvings, an `f32` no longer tells the ends of a segment apart.
const PARRY_HALVINGS: usize = 22;

/// A capsule, a sphere if its ends are one point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    pub a: DVec3,
    pub b: DVec3,
    pub radius: f64,
}

impl Capsule {
    pub fn sphere(center: DVec3, radius: f64) -> Self {
        Self { a: center, b: center, radius }
    }

    pub fn moved(self, by: DVec3) -> Self {
        Self { a: self.a + by, b: self.b + by, ..self }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: self.a.min(self.b), max: self.a.max(self.b) }.grown(self.radius)
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub const ALL: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    pub fn around(center: DVec3, half: DVec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn swept(self, by: DVec3) -> Self {
        Self { min: self.min + by.min(DVec3::ZERO), max: self.max + by.max(DVec3::ZERO) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part of it that is inside another.
    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }
}

/// A convex shape, in world space.
#[derive(Clone)]
pub(crate) enum Shape {
    Box {
        center: DVec3,
        axes: DMat3,
        half: DVec3,
    },
    Triangle {
        corners: [DVec3; 3],
        normal: DVec3,
    },
    Segment {
        a: DVec3,
        b: DVec3,
    },
    HalfSpace {
        point: DVec3,
        normal: DVec3,
    },
    /// Cylinders, cones and a game's own shapes, left to parry.
    Other {
        shape: SharedShape,
        center: DVec3,
        rotation: DQuat,
    },
}

/// Where a shape is nearest to a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    /// Negative where the segment is inside.
    pub distance: f64,
    /// On the shape.
    pub point: DVec3,
    /// From the shape toward the segment.
    pub normal: DVec3,
    /// The outward normal of the face that `point` lies on or at the edge of. Zero if it has none.
    pub face: DVec3,
}

impl Nearest {
    fn between(point: DVec3, on_segment: DVec3, face: DVec3, fallback: DVec3) -> Self {
        let apart = on_segment - point;
        let distance = apart.length();
        let normal = if distance > CORE { apart / distance } else { fallback };
        Self { distance, point, normal, face }
    }
}

impl Shape {
    pub fn nearest(&self, a: DVec3, b: DVec3) -> Nearest {
        match self {
            Self::Box { center, axes, half } => {
                let inverse = axes.transpose();
                let local = nearest_on_box(*half, inverse * (a - *center), inverse * (b - *center));
                Nearest {
                    distance: local.distance,
                    point: *center + *axes * local.point,
                    normal: *axes * local.normal,
                    face: *axes * local.face,
                }
            }
            Self::Triangle { corners, normal } => nearest_on_triangle(corners, *normal, a, b),
            Self::Segment { a: from, b: to } => {
                let (on_segment, point) = between_segments(a, b, *from, *to);
                let aside = (b - a).normalize_or(DVec3::Y).any_orthonormal_vector();
                Nearest::between(point, on_segment, DVec3::ZERO, aside)
            }
            Self::HalfSpace { point, normal } => {
                let lowest = if a.dot(*normal) <= b.dot(*normal) { a } else { b };
                let distance = (lowest - *point).dot(*normal);
                Nearest { distance, point: lowest - *normal * distance, normal: *normal, face: *normal }
            }
            Self::Other { shape, center, rotation } => {
                let inverse = rotation.inverse();
                let local = nearest_by_parry(shape, inverse * (a - *center), inverse * (b - *center));
                Nearest {
                    point: *center + *rotation * local.point,
                    normal: *rotation * local.normal,
                    ..local
                }
            }
        }
    }
}

/// The slope of the squared distance along the segment is linear between the places where the
/// segment crosses a face's plane, so its zero is found exactly.
fn nearest_on_box(half: DVec3, a: DVec3, b: DVec3) -> Nearest {
    let along = b - a;
    let slope = |s: f64| {
        let point = a + along * s;
        (point - point.clamp(-half, half)).dot(along)
    };
    let (mut low, mut high) = ((0.0, slope(0.0)), (1.0, slope(1.0)));
    let s = if low.1 >= 0.0 {
        0.0
    } else if high.1 <= 0.0 {
        1.0
    } else {
        for s in [(half - a) / along, (-half - a) / along].iter().flat_map(DVec3::to_array) {
            if s > low.0 && s < high.0 {
                let here = (s, slope(s));
                *(if here.1 < 0.0 { &mut low } else { &mut high }) = here;
            }
        }
        low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
    };
    let on_segment = a + along * s;
    let point = on_segment.clamp(-half, half);
    let apart = on_segment - point;
    if apart.length_squared() > CORE * CORE {
        let axis = apart.abs().max_position();
        let face = DVec3::AXES[axis] * apart[axis].signum();
        return Nearest::between(point, on_segment, face, face);
    }
    let (forward, backward) = (half - a.min(b), half + a.max(b));
    let axis = forward.min(backward).min_position();
    let sign = if forward[axis] <= backward[axis] { 1.0 } else { -1.0 };
    let normal = DVec3::AXES[axis] * sign;
    Nearest { distance: -forward[axis].min(backward[axis]), point, normal, face: normal }
}

fn nearest_on_triangle(corners: &[DVec3; 3], face: DVec3, a: DVec3, b: DVec3) -> Nearest {
    let edges = [(corners[0], corners[1]), (corners[1], corners[2]), (corners[2], corners[0])];
    let is_beyond =
        |(from, to): (DVec3, DVec3), point: DVec3| (to - from).cross(point - from).dot(face) < 0.0;
    let outside =
        |point| [is_beyond(edges[0], point), is_beyond(edges[1], point), is_beyond(edges[2], point)];
    let over_face = |point: DVec3| outside(point) == [false; 3];
    let (height_a, height_b) = ((a - corners[0]).dot(face), (b - corners[0]).dot(face));
    let side = if height_a + height_b >= -CORE { 1.0 } else { -1.0 };
    let normal = face * side;

    let (end, height) = if height_a * side <= height_b * side { (a, height_a) } else { (b, height_b) };
    let crosses = height_a * height_b < 0.0;
    let meeting = if crosses { a.lerp(b, height_a / (height_a - height_b)) } else { end - face * height };
    if over_face(meeting) {
        return Nearest { distance: height * side, point: meeting, normal, face };
    }

    // The nearest point is on an edge, and only on one that an end of the segment is outside of.
    let (outside_a, outside_b) = (outside(a), outside(b));
    let mut best = (f64::INFINITY, a, corners[0]);
    for (i, (from, to)) in edges.into_iter().enumerate() {
        if outside_a[i] || outside_b[i] {
            let (on_segment, point) = between_segments(a, b, from, to);
            let squared = on_segment.distance_squared(point);
            if squared < best.0 {
                best = (squared, on_segment, point);
            }
        }
    }
    // Or under an end, when the segment passes through the plane beside the triangle.
    for (end, height, outside) in [(a, height_a, outside_a), (b, height_b, outside_b)] {
        if outside == [false; 3] && height * height < best.0 {
            best = (height * height, end, end - face * height);
        }
    }
    Nearest::between(best.2, best.1, face, normal)
}

/// The nearest points of `a`..`b` and `c`..`d`, in that order.
fn between_segments(a: DVec3, b: DVec3, c: DVec3, d: DVec3) -> (DVec3, DVec3) {
    let (first, second, offset) = (b - a, d - c, a - c);
    let (first_squared, second_squared) = (first.length_squared(), second.length_squared());
    let part =
        |over: f64, under: f64| if under > NO_LENGTH_SQUARED { (over / under).clamp(0.0, 1.0) } else { 0.0 };
    let shared = first.dot(second);
    let skew = first_squared * second_squared - shared * shared;
    let guess = part(shared * second.dot(offset) - second_squared * first.dot(offset), skew);
    let on_second = c + second * part(second.dot(offset) + shared * guess, second_squared);
    (a + first * part(first.dot(on_second - a), first_squared), on_second)
}

/// Distance to a convex shape is convex along the segment, so halving on its slope finds the least.
fn nearest_by_parry(shape: &SharedShape, a: DVec3, b: DVec3) -> Nearest {
    let along = b - a;
    let at = |s: f64| {
        let from = (a + along * s).as_vec3();
        let projection = shape.project_local_point(from, false);
        let outward = from.as_dvec3().normalize_or(DVec3::Y);
        let found = Nearest::between(projection.point.as_dvec3(), from.as_dvec3(), DVec3::ZERO, outward);
        match projection.is_inside && found.distance > CORE {
            true => Nearest { distance: -found.distance, normal: -found.normal, ..found },
            false => found,
        }
    };
    let mut found = at(0.0);
    if found.normal.dot(along) >= -PARRY_SLOPE {
        return found;
    }
    found = at(1.0);
    if found.normal.dot(along) <= PARRY_SLOPE {
        return found;
    }
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..PARRY_HALVINGS {
        let middle = (low + high) / 2.0;
        found = at(middle);
        *(if found.normal.dot(along) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    found
}

#[cfg(test)]
mod tests {
    use avian3d::parry::{math::Pose, query};

    use super::*;

    fn point(rng: &mut fastrand::Rng, size: f64) -> DVec3 {
        // Snapping some to a grid makes parallel and touching cases common.
        let point = (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * 2.0 * size;
        if rng.bool() { point.round() } else { point }
    }

    #[test]
    fn distances_agree_with_parry() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for case in 0..12_000 {
            let (a, b) = (point(rng, 3.0), point(rng, 3.0));
            let [p, q, r] = [(); 3].map(|()| point(rng, 2.0));
            let half = p.abs() + 0.05;
            let (ours, theirs) = match case % 4 {
                0 => (
                    Shape::Box { center: DVec3::ZERO, axes: DMat3::IDENTITY, half },
                    SharedShape::cuboid(half.x as f32, half.y as f32, half.z as f32),
                ),
                1 => {
                    let Some(normal) = (q - p).cross(r - p).try_normalize() else { continue };
                    let theirs = SharedShape::triangle(p.as_vec3(), q.as_vec3(), r.as_vec3());
                    (Shape::Triangle { corners: [p, q, r], normal }, theirs)
                }
                2 if p == q => continue,
                2 => (Shape::Segment { a: p, b: q }, SharedShape::segment(p.as_vec3(), q.as_vec3())),
                _ => {
                    let shape = SharedShape::cylinder(half.y as f32, half.x as f32);
                    (
                        Shape::Other { shape: shape.clone(), center: DVec3::ZERO, rotation: DQuat::IDENTITY },
                        shape,
                    )
                }
            };
            // The slow, obvious twin: the least distance of many points along the segment.
            let sample = |i| a.lerp(b, f64::from(i) / 400.0).as_vec3();
            let sampled =
                (0..=400).map(|i| theirs.distance_to_local_point(sample(i), true)).fold(f32::MAX, f32::min);
            let found = ours.nearest(a, b);
            let distance = found.distance.max(0.0) as f32;
            assert!(
                distance <= sampled + 1e-4 && distance >= sampled - 0.014,
                "case {case}: {distance} for {sampled}"
            );
            if distance > 0.1 {
                let ball = SharedShape::ball(1e-6);
                let on_shape = Pose::from_translation(found.point.as_vec3());
                assert!(
                    query::distance(&on_shape, &*ball, &Pose::IDENTITY, &*theirs).unwrap() < 1e-3,
                    "case {case}"
                );
                assert!((distance - sampled).abs() < 2e-3, "case {case}: {distance} for {sampled}");
                compared += 1;
            }
        }
        assert!(compared > 5000);
    }
}
