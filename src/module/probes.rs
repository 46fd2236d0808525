//! How a module feels its surroundings.

use bevy::{
    math::{DVec3, ops},
    prelude::*,
};

use super::{Context, Ink, context::LONGEST};
use crate::{
    geometry::Capsule,
    motor::Mover,
    scenery::{Contact, Marked, Solid, Surface, Surroundings},
};

/// A probe that reaches further, in metres, gathers a list of its own.
const FAR: f32 = 5.0;

/// A wide ray bridges gaps that are narrower than this, in metres.
const WIDEST_JOINT: f32 = 0.035;

/// It looks across the gap in these directions, 30° apart: where two joints cross, few are on the wall.
const ACROSS_JOINT: [[f64; 2]; 6] =
    [[1.0, 0.0], [0.5, 0.866], [0.5, -0.866], [0.0, 1.0], [0.866, 0.5], [0.866, -0.5]];

/// Points that differ by less than this along a normal, in metres, are on one face.
const SAME_FACE: f64 = 0.01;

/// A probe from further off, in square metres, would gather all that lies between.
const FURTHEST_START_SQUARED: f32 = 1e7;

/// Where a probe met a collider.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// What it met.
    pub solid: Solid,
    /// How far the probe went. Zero for a ray that starts inside.
    pub distance: f32,
    /// On the collider.
    pub point: Vec3,
    /// Out of the collider.
    pub normal: Vec3,
    is_flat: bool,
}

impl Hit {
    /// Whether it is on the flat of a face, not on an edge or a curve.
    pub fn is_flat(&self) -> bool {
        self.is_flat
    }

    pub(super) fn new(contact: Contact) -> Self {
        Self {
            is_flat: contact.is_flat(),
            solid: contact.solid,
            distance: contact.distance as f32,
            point: contact.point.as_vec3(),
            normal: contact.normal.as_vec3(),
        }
    }
}

/// Probing. Probes see what the motor collides with: not the character, and no sensor unless they say so.
impl<'a> Context<'a> {
    /// The first solid on a line.
    pub fn ray(&self, from: Vec3, along: Vec3) -> Option<Hit> {
        self.ray_among(from, along, |solid| !solid.is_sensor)
    }

    /// The first collider on a line, sensors included, that passes `among`.
    pub fn ray_among(&self, from: Vec3, along: Vec3, among: impl Fn(&Solid) -> bool) -> Option<Hit> {
        let ray = |space: &Surroundings| space.ray(from.as_dvec3(), Mover::validate_motion(along), &among);
        let contact = self.can_probe(from).then(|| self.reaching(along.length(), ray));
        self.drawn(from, along, contact.flatten())
    }

    /// As [`ray`](Self::ray), but it does not slip into the gap of a joint.
    pub fn wide_ray(&self, from: Vec3, along: Vec3) -> Option<Hit> {
        self.wide_ray_among(from, along, |solid| !solid.is_sensor)
    }

    /// As [`ray_among`](Self::ray_among), but it does not slip into the gap of a joint.
    pub fn wide_ray_among(&self, from: Vec3, along: Vec3, among: impl Fn(&Solid) -> bool) -> Option<Hit> {
        let ray = |space: &Surroundings| {
            let (from, along) = (from.as_dvec3(), Mover::validate_motion(along));
            let Some(ball) = space.sweep_among(Capsule::sphere(from, WIDEST_JOINT.into()), along, &among)
            else {
                return space.inside(from, &among);
            };
            let center = space.ray(from, along, &among);
            if ball.is_flat()
                && center.is_some_and(|hit| (ball.point - hit.point).dot(ball.normal).abs() < SAME_FACE)
            {
                return center;
            }
            // It is in a gap if the rays on both sides of it stop sooner, or as soon where it has met an edge.
            let is_on_edge = |hit: &Contact| !hit.is_flat() && hit.face != DVec3::ZERO;
            let sooner = center
                .map_or(f64::MAX, |hit| hit.distance + if is_on_edge(&hit) { SAME_FACE } else { -SAME_FACE });
            let beside = |offset| {
                space
                    .ray(from + offset, along, &among)
                    .filter(|hit| hit.distance < sooner && !is_on_edge(hit))
            };
            let (x, y) = along.normalize().any_orthonormal_pair();
            let sides = ACROSS_JOINT.into_iter().find_map(|[cos, sin]| {
                let offset = (cos * x + sin * y) * f64::from(WIDEST_JOINT);
                Some((beside(offset)?, beside(-offset)?))
            });
            sides.map(|(one, other)| if one.distance > other.distance { one } else { other }).or(center)
        };
        let contact = self.can_probe(from).then(|| self.reaching(along.length(), ray));
        self.drawn(from, along, contact.flatten())
    }

    /// The first solid that would stop the body, from where it is.
    pub fn sweep(&self, motion: Vec3) -> Option<Hit> {
        let contact = self.mover.space.sweep(self.mover.capsule(), Mover::validate_motion(motion));
        self.drawn(self.feet(), motion, contact)
    }

    /// The first solid that would stop a body of some height, from where its feet are.
    pub fn sweep_from(&self, feet: Vec3, height: f32, motion: Vec3) -> Option<Hit> {
        let capsule = self.mover.capsule_of(feet.as_dvec3(), height.min(LONGEST));
        let contact =
            self.can_probe(feet).then(|| self.mover.space.sweep(capsule, Mover::validate_motion(motion)));
        self.drawn(feet, motion, contact.flatten())
    }

    /// Whether the body has room to stand at its full height where it is.
    pub fn can_stand(&self) -> bool {
        self.mover.has_headroom(self.motor().height)
    }

    /// The nearest point, within `reach` of a point, of the colliders that pass `among`, sensors included.
    pub fn nearest(&self, point: Vec3, reach: f32, among: impl Fn(&Solid) -> bool) -> Option<Hit> {
        let probe = Capsule::sphere(point.as_dvec3(), 0.0);
        let nearest = |space: &Surroundings| space.nearest(probe, reach.min(LONGEST).into(), &among);
        let contact = self.can_probe(point).then(|| self.reaching(reach, nearest));
        let hit = contact.flatten().map(Hit::new)?;
        self.stroke(point, hit.point, Ink::Hit, "");
        Some(hit)
    }

    /// Whether any collider that passes `test`, sensors included, is within `reach` of the body's
    /// bounds. It is cheap, and may say yes for one that is further: use it to skip probes.
    pub fn is_near(&self, reach: f32, test: impl Fn(&Solid) -> bool) -> bool {
        let capsule = self.mover.capsule();
        self.reaching(reach, |space| space.any_within(capsule, reach.min(LONGEST).into(), test))
    }

    /// Whether a surface with this normal is flat enough to stand on.
    pub fn is_floor(&self, normal: Vec3) -> bool {
        self.mover.is_floor(normal.as_dvec3())
    }

    /// How far a surface with this normal is from flat, in degrees.
    pub fn slope(&self, normal: Vec3) -> f32 {
        ops::atan2(self.horizontal(normal).length(), normal.dot(self.up())).to_degrees()
    }

    /// A collider, if it still exists and the character can meet it.
    pub fn solid(&self, collider: Entity) -> Option<Solid> {
        self.mover.space.solid(collider)
    }

    /// The least and the greatest corner of the box around a collider, in its own frame.
    pub fn local_bounds(&self, solid: &Solid) -> Option<(Vec3, Vec3)> {
        self.mover.space.local_bounds(solid)
    }

    /// The points of a collider that is a [`TraversalPath`](crate::traversal::TraversalPath), in its own frame.
    pub fn path(&self, solid: &Solid) -> Option<&'a [Vec3]> {
        self.mover.space.scenery.path(solid)
    }

    /// A marker on a collider, or else on the nearest of its ancestors that has one. Another
    /// character is a collider too.
    pub fn surface<S: Surface>(&self, solid: &Solid) -> Option<&'a S> {
        self.mover.space.scenery.marker(solid)
    }

    /// Whether anything in the level may have a marker. It is cheap: use it to skip probes.
    pub fn level_has<S: Surface>(&self) -> bool {
        self.mover.space.scenery.has_marker::<S>()
    }

    /// The entities with a marker whose origins are within `range` of the feet, the nearest first.
    ///
    /// They need no collider, and the cost does not depend on the level's shapes. The module must
    /// declare that it [`finds`](crate::declaring::Declarations::finds) the marker.
    pub fn markers<S: Surface>(&self, range: f32) -> impl Iterator<Item = Marked<'a, S>> + use<'a, S> {
        let character = self.character();
        let found = self.mover.space.scenery.marked(self.feet(), range, self.mover.dt);
        found.into_iter().filter(move |marked| marked.entity != character)
    }

    /// A collider with this marker, such as water, that has a point inside it.
    pub fn inside<S: Surface>(&self, point: Vec3) -> Option<Solid> {
        self.can_probe(point).then(|| {
            self.mover.space.enclosing(point.as_dvec3(), |solid| self.surface::<S>(solid).is_some())
        })?
    }

    /// The sensors with this marker that a point is in, each with its marker. Closed meshes count.
    pub fn volumes<S: Surface>(&self, point: Vec3) -> impl Iterator<Item = (Solid, &'a S)> + use<'a, S> {
        let scenery = self.mover.space.scenery;
        let is_marked = |solid: &Solid| scenery.marker::<S>(solid).is_some();
        let found = if self.level_has::<S>() && self.can_probe(point) {
            self.mover.sensors_at(point.as_dvec3(), is_marked)
        } else {
            default()
        };
        found.into_iter().filter_map(move |solid| Some((solid, scenery.marker(&solid)?)))
    }

    /// Runs queries that all ask for the same solids.
    fn reaching<T>(&self, reach: f32, query: impl FnOnce(&Surroundings) -> T) -> T {
        if reach > FAR { self.mover.space.afar(query) } else { query(&self.mover.space) }
    }

    fn can_probe(&self, from: Vec3) -> bool {
        from.distance_squared(self.feet()) < FURTHEST_START_SQUARED
    }

    fn drawn(&self, from: Vec3, along: Vec3, contact: Option<Contact>) -> Option<Hit> {
        let hit = contact.map(Hit::new);
        if self.is_drawing.get() {
            match hit {
                Some(hit) => self.stroke(from, from + along.normalize_or_zero() * hit.distance, Ink::Hit, ""),
                None => self.stroke(from, from + along, Ink::Miss, ""),
            }
        }
        hit
    }
}
