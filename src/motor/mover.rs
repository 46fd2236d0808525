//! One body, for one tick, among its surroundings: the basic moves that the others build on.

use bevy::{
    math::{DQuat, DVec3, ops},
    prelude::*,
};

use super::body::{Body, Impact, Report, Touch, TouchKind};
use crate::{
    geometry::{Capsule, Planes, tolerance::*},
    scenery::{Contact, OneWays, Solid, SolidKind, Surroundings},
};

/// How far around the body the modules' probes usually look in the air, in metres. On foot they
/// rarely do.
const USUAL_PROBE: f64 = 0.2;

/// A brisk change of speed on foot, in metres a second squared.
const USUAL_ACCELERATION: f64 = 50.0;

/// The edge of a one-way platform that faces up by less than this cosine is passed, not stepped onto.
const LEAST_STEP_FACING: f64 = 0.1;

pub(crate) struct Mover<'a> {
    pub body: &'a mut Body,
    pub report: &'a mut Report,
    pub space: Surroundings<'a>,
    pub dt: f64,
    pub(super) up: DVec3,
    /// The least `normal · up` of ground.
    pub(super) floor_cosine: f64,
    /// The feet when the tick began.
    pub(super) origin: DVec3,
    /// The feet when the body began to move by itself.
    pub(super) set_off_from: Option<DVec3>,
    /// How far it has drifted in this tick.
    pub(super) drifted: DVec3,
}

impl<'a> Mover<'a> {
    #[inline(always)]
    pub fn new(body: &'a mut Body, report: &'a mut Report, space: Surroundings<'a>, dt: f64) -> Self {
        report.clear();
        let floor_cosine =
            f64::from(ops::cos(body.motor.max_slope.min(STEEPEST_GROUND).to_radians())) - SLOPE_SLACK;
        let mut mover = Self {
            up: DVec3::Y,
            origin: body.feet,
            set_off_from: None,
            drifted: DVec3::ZERO,
            body,
            report,
            space,
            dt,
            floor_cosine,
        };
        mover.start_here();
        mover.body.carried = Vec3::ZERO;
        mover
    }

    /// Makes the present pose the start of the tick.
    pub(super) fn start_here(&mut self) {
        self.up = self.body.up.as_dvec3().normalize();
        self.origin = self.body.feet;
        let capsule = self.capsule();
        let body = &*self.body;
        // Only a slope turns the velocity, and finding how is slow.
        let is_on_slope = body.footing.is_some_and(|footing| footing.surface != self.up);
        let velocity =
            if is_on_slope { body.world_velocity() } else { body.velocity + body.drift + body.carried };
        let motion = velocity.as_dvec3() * self.dt;
        let below = self.step_height() + LOOK_AHEAD + 2.0 * motion.length().min(capsule.radius);
        let on_foot = LOOK_AHEAD + TOUCH + USUAL_ACCELERATION * self.dt * self.dt;
        let around = if self.body.footing.is_some() { on_foot.min(USUAL_PROBE) } else { USUAL_PROBE };
        let reach = capsule.bounds().swept(motion).swept(-self.up * below).grown(around);
        self.space.let_pass(&self.body.embedded_in);
        self.space.expect(self.body.feet, capsule, reach, self.body.motor.solid_layers);
    }

    /// Decides how much of one-way platforms the body meets, given what it holds and where.
    pub fn meet_one_ways(&mut self, hold: Option<(Entity, Vec3)>) {
        let held =
            hold.filter(|(collider, _)| self.space.solid(*collider).is_some_and(|solid| solid.is_one_way));
        self.space.one_ways = match held {
            Some((_, point)) => {
                OneWays::Under { up: self.up, height: point.as_dvec3().dot(self.up) + self.girth() }
            }
            None if self.body.footing.is_some() => {
                OneWays::Steps((1.0 - self.step_height() / self.girth()).max(LEAST_STEP_FACING))
            }
            None => {
                let mut is_sunk = false;
                self.space.contacts(
                    self.capsule(),
                    0.0,
                    |solid| solid.is_one_way,
                    |met| is_sunk |= OneWays::is_sunk(&met.solid, met.distance, met.normal),
                );
                if is_sunk { OneWays::Faces } else { OneWays::Tops }
            }
        };
    }

    pub(super) fn step_height(&self) -> f64 {
        self.body.motor.step_height.into()
    }

    pub(super) fn girth(&self) -> f64 {
        self.body.girth().into()
    }

    /// The swept shape of a body of some height, with its feet at some place.
    pub fn capsule_of(&self, feet: DVec3, height: f32) -> Capsule {
        let radius = self.girth();
        Capsule {
            a: feet + self.up * radius,
            b: feet + self.up * (f64::from(height) - radius).max(radius),
            radius,
        }
    }

    pub fn capsule_at(&self, feet: DVec3) -> Capsule {
        self.capsule_of(feet, self.body.height)
    }

    pub fn capsule(&self) -> Capsule {
        self.capsule_at(self.body.feet)
    }

    pub(super) fn horizontal(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    pub fn is_floor(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.floor_cosine
    }

    /// `motion`, raised or lowered into the plane with this normal.
    pub(super) fn along(&self, normal: DVec3, motion: DVec3) -> DVec3 {
        motion - self.up * (motion.dot(normal) / normal.dot(self.up))
    }

    /// A vector from a module, made safe to use as a velocity.
    pub fn validate_velocity(&mut self, velocity: Vec3) -> Vec3 {
        if velocity.length_squared().is_finite() {
            return velocity.clamp_length_max(MAX_SPEED);
        }
        if !std::mem::replace(&mut self.body.warned, true) {
            warn!("character {} was given the velocity {velocity}; using none", self.space.character());
        }
        Vec3::ZERO
    }

    /// A vector from a module, made safe to sweep along.
    pub fn validate_motion(along: Vec3) -> DVec3 {
        if along.length_squared().is_finite() {
            along.clamp_length_max(MAX_PROBE).as_dvec3()
        } else {
            DVec3::ZERO
        }
    }

    /// Moves as far along `motion` as the way is clear. Returns what stopped the body, and the
    /// part of the motion that was left.
    pub(super) fn advance(
        &mut self,
        motion: DVec3,
        among: impl Fn(&Solid) -> bool,
    ) -> Option<(Contact, f64)> {
        let motion = self.space.confine(motion);
        let length = motion.length();
        if length < NO_DISTANCE {
            return None;
        }
        let hit = self.space.sweep_among(self.capsule(), motion, |solid| !solid.is_sensor && among(solid));
        let part = hit.map_or(1.0, |hit| hit.distance / length);
        if !self.is_in_sight(self.body.feet + motion * part) {
            return None;
        }
        self.body.feet += motion * part;
        hit.map(|hit| (hit, 1.0 - part))
    }

    /// Whether the straight line to there, from where the body set off, is clear. A tick is drawn
    /// along that line, so a very fast body takes two to go round a corner.
    pub(super) fn is_in_sight(&self, feet: DVec3) -> bool {
        let (radius, middle) = (f64::from(self.body.radius), f64::from(self.body.height) / 2.0);
        self.set_off_from.is_none_or(|start| {
            start.distance_squared(feet) <= (2.0 * radius).powi(2)
                || self
                    .space
                    .ray(start + self.up * middle.max(radius), feet - start, Solid::is_hard)
                    .is_none()
        })
    }

    /// Moves by `motion`, sliding along whatever is in the way. Returns how far it went.
    pub fn slide(&mut self, mut motion: DVec3, among: impl Fn(&Solid) -> bool) -> DVec3 {
        let start = self.body.feet;
        let mut planes = Planes::default();
        for _ in 0..MAX_SLIDES {
            let Some((hit, left)) = self.advance(planes.clip(motion), &among) else { break };
            motion *= left;
            planes.add(hit.normal);
        }
        self.body.feet - start
    }

    /// Moves with a solid, as if fixed to it. Returns how it turned, or `None` if it teleported.
    pub fn carry(&mut self, carrier: &Solid) -> Option<DQuat> {
        // The centre of the lower sphere keeps its distance from a floor that tilts.
        let center = self.capsule().a;
        let travel = carrier.travel(center, self.dt)?;
        let velocity = self.space.scenery.tweened_velocity(carrier, center + travel, self.dt);
        let correction = velocity.map_or(DVec3::ZERO, |velocity| travel - velocity * self.dt);
        let dt = self.dt;
        let moved = self.slide(travel, |solid| {
            solid.body != carrier.body
                && solid.kind != SolidKind::Character
                && !solid.goes_along(center, travel, dt)
        });
        self.body.carried += ((moved - correction) / self.dt).as_vec3();
        self.report.displaced += correction.length() as f32;
        Some(carrier.turn())
    }

    /// Moves the body from outside, sliding along what is in the way. Its velocity stays.
    pub fn nudge(&mut self, motion: Vec3) {
        let motion = Self::validate_motion(motion);
        if motion.dot(self.up) > f64::from(LEAST_LIFT) * self.dt {
            self.body.footing = None;
        }
        self.report.displaced += self.slide(motion, |_| true).length() as f32;
    }

    /// A loose body is pushed by the body's own velocity. All else is hit in its own frame.
    pub(super) fn impact(&self, hit: &Contact) -> Impact {
        let is_loose = hit.solid.kind == SolidKind::Dynamic && !self.is_floor(hit.normal);
        Impact::new(
            hit,
            if is_loose { self.body.velocity } else { self.velocity_relative_to(&hit.solid, hit.point) },
        )
    }

    /// Notes a surface that stopped the body.
    pub(super) fn note_hit(&mut self, hit: &Contact) {
        let impact = self.impact(hit);
        if self.report.hit.is_none_or(|hardest| impact.speed() > hardest.speed()) {
            self.report.hit = Some(impact);
        }
        let pushed = |touch: &Touch| touch.body == hit.solid.body;
        if hit.solid.kind == SolidKind::Dynamic && !self.report.touches.iter().any(pushed) {
            let kind = TouchKind::Pushes { speed: impact.speed() };
            self.report.touches.push(Touch {
                body: hit.solid.body,
                point: impact.point,
                normal: impact.normal,
                kind,
            });
        }
    }

    /// Whether the body has stood where it is, on the ground and free, for this whole tick.
    pub fn is_still(&self) -> bool {
        let body = &self.body;
        body.footing.is_some()
            && body.feet == self.origin
            && body.world_velocity() == Vec3::ZERO
            && (body.radius, body.skin, body.crushed) == (body.motor.radius, body.motor.skin, false)
    }

    /// Ends the tick.
    pub fn finish(&mut self) {
        if self.space.lock.is_some() {
            self.keep_locked();
        }
        self.body.settling = self.report.footing_changed;
        if self.body.footing.is_some() {
            self.body.drift = self.body.drift.move_towards(Vec3::ZERO, DRIFT_FRICTION * self.dt as f32);
        }
    }
}
