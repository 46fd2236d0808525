//! The frame that the body moves in off the ground, and its velocity as a solid sees it.
//!
//! A body that leaves a moving solid keeps that solid's velocity as drift. Solids have made their move
//! when a step begins, so the body drifts before anything probes. All that follows is then as at rest.

use bevy::{math::DVec3, prelude::*};

use super::mover::Mover;
use crate::{
    geometry::Planes,
    scenery::{Contact, Solid, SolidKind},
};

/// A solid moves with the body if their velocities differ by less than this part.
const SAME_VELOCITY: f64 = 0.25;

/// What is this near, in metres, is the body's surroundings, whatever lies below.
const BESIDE: f64 = 0.3;

/// How far down its surroundings are looked for, and how far around if nothing is below, in metres.
const BELOW: f64 = 50.0;
const AROUND: f64 = 10.0;

/// A slower drift along up, in metres a second, is rounding.
const LEAST_RISE: f32 = 0.02;

/// The last surface that a move has met.
#[derive(Clone, Copy, Default)]
pub(super) struct Obstacle {
    normal: DVec3,
    /// `None` if it stands still.
    velocity: Option<DVec3>,
}

impl Mover<'_> {
    /// The velocity of the part of a solid that is at a point. Zero if it has teleported.
    pub fn velocity_of(&self, solid: &Solid, point: DVec3) -> DVec3 {
        let Some(travel) = solid.travel(point, self.dt) else { return DVec3::ZERO };
        self.space.scenery.tweened_velocity(solid, point, self.dt).unwrap_or(travel / self.dt)
    }

    /// The body's velocity as that part of the solid sees it.
    pub fn velocity_relative_to(&self, solid: &Solid, point: DVec3) -> Vec3 {
        let frame = (self.body.drift + self.body.carried).as_dvec3() - self.velocity_of(solid, point);
        if frame == DVec3::ZERO { self.body.velocity } else { self.body.velocity + frame.as_vec3() }
    }

    /// Moves an airborne body by its drift, as far as the way is clear. Its own move makes up the rest.
    pub fn follow_drift(&mut self) {
        if self.body.drift == Vec3::ZERO || self.body.footing.is_some() {
            return;
        }
        let rise = self.body.drift.project_onto_normalized(self.body.up);
        if rise.length() < LEAST_RISE || !self.is_among(|velocity| velocity.project_onto_normalized(self.up))
        {
            // Gravity, a glide and a terminal speed act in the frame of what is around.
            self.body.velocity += rise;
            self.body.drift -= rise;
        }
        let (start, motion) = (self.body.feet, self.space.confine(self.body.drift.as_dvec3() * self.dt));
        let is_in_the_way = |solid: &Solid| !solid.is_sensor && !solid.goes_along(start, motion, self.dt);
        let hit = self.space.sweep_among(self.capsule(), motion, is_in_the_way);
        self.drifted = hit.map_or(motion, |hit| motion.clamp_length_max(hit.distance));
        self.body.feet += self.drifted;
    }

    /// The part of this tick's drift that the body has yet to make. It counts as made from now on.
    pub fn take_drift(&mut self) -> DVec3 {
        let whole = self.body.drift.as_dvec3() * self.dt;
        whole - std::mem::replace(&mut self.drifted, whole)
    }

    /// Drops the drift, unless the surroundings move with it.
    pub fn shed_drift(&mut self) {
        if self.body.drift != Vec3::ZERO && !self.is_among(|velocity| velocity) {
            self.body.drift = Vec3::ZERO;
            self.drifted = DVec3::ZERO;
        }
    }

    /// Counts the body's own velocity from a new drift. Its velocity in the world stays.
    pub fn rebase(&mut self, drift: Vec3) {
        self.body.velocity += self.body.drift - drift;
        self.body.drift = drift;
    }

    /// Whether the surroundings move as the body drifts, in some `part` of the velocity.
    fn is_among(&self, part: impl Fn(DVec3) -> DVec3) -> bool {
        let (capsule, drift) = (self.capsule(), part(self.body.drift.as_dvec3()));
        let moves_so = |solid: &Solid| {
            solid.kind != SolidKind::Character
                && part(self.velocity_of(solid, capsule.a)).distance(drift) < SAME_VELOCITY * drift.length()
        };
        let is_within = |reach| self.space.afar(|space| space.any_within(capsule, reach, moves_so));
        let below = || self.space.afar(|space| space.ray(capsule.a, -self.up * BELOW, Solid::is_hard));
        self.space.nearest(capsule, BESIDE, moves_so).is_some()
            || below().map_or_else(|| is_within(AROUND), |floor| moves_so(&floor.solid))
    }

    pub(super) fn obstacle(&self, hit: &Contact, normal: DVec3) -> Obstacle {
        Obstacle { normal, velocity: hit.solid.has_moved().then(|| self.velocity_of(&hit.solid, hit.point)) }
    }

    /// Takes out of the body's velocities whatever enters the planes, in the frame of the last of them.
    pub(super) fn clip_velocity(&mut self, planes: &Planes, last: Obstacle) {
        if planes.is_empty() {
            return;
        }
        let (velocity, drift) = (self.body.velocity.as_dvec3(), self.body.drift.as_dvec3());
        let shared = last.velocity.filter(|theirs| theirs.dot(drift) > 0.0).unwrap_or_default();
        let drift = (planes.clip(drift - shared) + shared).clamp_length_max(drift.length());
        // It may follow a surface that is getting away from it.
        let parting =
            drift + last.velocity.map_or(DVec3::ZERO, |theirs| self.body.carried.as_dvec3() - theirs);
        let kept = -last.normal * parting.dot(last.normal).min(-velocity.dot(last.normal)).max(0.0);
        self.body.velocity =
            (planes.clip(velocity - kept) + kept).as_vec3().clamp_length_max(self.body.velocity.length());
        self.body.drift = drift.as_vec3();
    }
}
