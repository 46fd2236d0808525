//! How a module moves the body. Every move is swept: none can put it inside or beyond a solid.

use bevy::{
    math::{DVec3, ops},
    prelude::*,
};

use super::{CharacterEvent, Context, Flight, Gravity};
use crate::{
    motor::Mover,
    scenery::{OneWays, Solid},
};

/// The part of its remaining rise that a cut jump keeps, so that it slows and does not stop dead.
const KEPT_BY_CUT: f32 = 0.1;

/// Moving.
impl Context<'_> {
    /// Sets the body's own velocity, without moving it.
    pub fn set_velocity(&mut self, velocity: Vec3) {
        let velocity = self.mover.validate_velocity(velocity);
        self.mover.body.velocity = if self.is_grounded() { self.horizontal(velocity) } else { velocity };
    }

    /// Sets the horizontal velocity that comes from outside. Steering leaves it alone, and the ground
    /// wears it off.
    pub fn set_drift(&mut self, drift: Vec3) {
        self.mover.body.drift = self.mover.validate_velocity(self.horizontal(drift));
    }

    /// As [`set_drift`](Self::set_drift), with the part along up too. That part becomes the body's own
    /// once nothing near it or under it moves so.
    pub fn inherit_velocity(&mut self, velocity: Vec3) {
        self.mover.body.drift = self.mover.validate_velocity(velocity);
    }

    /// Drops the drift, unless what is near the body or under it moves with it.
    pub fn shed_drift(&mut self) {
        self.mover.shed_drift();
    }

    /// Makes a solid's velocity the drift of an airborne body, so that its own velocity is relative to
    /// that solid. Its velocity in the world stays.
    pub fn move_with(&mut self, solid: &Solid) {
        // In the tick of a take-off, the carrier has yet to hand over its velocity.
        if !self.is_grounded() && self.mover.body.carried == Vec3::ZERO {
            self.mover.rebase(self.velocity_of(solid));
        }
    }

    /// Makes the body no taller than this for the rest of the tick, with the feet planted.
    pub fn duck_to(&mut self, height: f32) {
        self.mover.body.height = self.height().min(height.max(0.0));
    }

    /// Faces the horizontal part of a direction at once.
    pub fn face(&mut self, direction: Vec3) {
        self.mover.face(direction);
    }

    /// Turns toward the horizontal part of a direction for one tick, at some degrees a second.
    pub fn turn_toward(&mut self, direction: Vec3, rate: f32) {
        let Some(wanted) = self.horizontal(direction).try_normalize() else { return };
        let most = rate.to_radians() * self.dt();
        // An arc is at most π/2 times its chord, which settles most ticks without an arc tangent.
        if wanted.distance(self.facing()) * 1.58 <= most {
            return self.face(wanted);
        }
        let angle = self.angle_to(self.facing(), wanted);
        self.face(if angle.abs() <= most {
            wanted
        } else {
            Quat::from_axis_angle(self.up(), most.copysign(angle)) * self.facing()
        });
    }

    /// The turn about up from one direction to another, in radians.
    pub(crate) fn angle_to(&self, from: Vec3, to: Vec3) -> f32 {
        ops::atan2(from.cross(to).dot(self.up()), from.dot(to))
    }

    /// Walks for one tick, at the end of which it has this velocity. It follows slopes and
    /// steps, slides along walls, and may walk off an edge.
    pub fn walk(&mut self, velocity: Vec3) {
        let before = self.horizontal_velocity();
        self.set_velocity(self.horizontal(velocity));
        let mean = before.midpoint(self.velocity()) + self.mover.body.drift;
        self.notes.attempted_speed += mean.length();
        self.mover.walk(mean.as_dvec3() * self.mover.dt);
    }

    /// Follows the flight for one tick, at the end of which it has this horizontal velocity. It may land.
    pub fn fly(&mut self, horizontal_velocity: Vec3) {
        self.follow_flight(horizontal_velocity, self.flight_gravity(), false);
    }

    /// As [`fly`](Self::fly), under another gravity.
    pub fn fly_under(&mut self, gravity: Gravity, horizontal_velocity: Vec3) {
        self.follow_flight(horizontal_velocity, gravity, false);
    }

    /// As [`fly`](Self::fly), but steep slopes turn horizontal speed into height.
    pub fn surf(&mut self, horizontal_velocity: Vec3) {
        self.follow_flight(horizontal_velocity, self.flight_gravity(), true);
    }

    /// The gravity of the present flight.
    pub fn flight_gravity(&self) -> Gravity {
        self.gravity().scaled(self.flight().gravity_scale)
    }

    /// The factor on air control in this tick of the flight.
    pub fn air_control(&self) -> f32 {
        let flight = self.flight();
        let delay_left = flight.control_delay - self.since(self.flight_start());
        if delay_left <= 0.0 {
            return flight.control;
        }
        let substeps = f32::from(self.substeps());
        flight.control * (1.0 - (substeps * delay_left / self.dt()).ceil() / substeps).max(0.0)
    }

    fn follow_flight(&mut self, horizontal_velocity: Vec3, gravity: Gravity, surfs: bool) {
        let mut upward = self.upward_speed();
        if let Some((_, min_height)) = self.board.flight.cut.filter(|(button, _)| !self.is_down(*button)) {
            self.board.flight.cut = None;
            let (risen, to_come) = (self.board.risen, gravity.rise_from(upward));
            let kept = KEPT_BY_CUT.min(min_height / (risen + to_come).max(1e-6));
            upward = upward.min(gravity.speed_to_rise((min_height - risen).max(to_come * kept)));
        }
        let (rise, upward) = gravity.advance(upward, self.dt());
        let before = self.horizontal_velocity();
        let after = self.horizontal(horizontal_velocity);
        let mean = self.mover.validate_velocity(before.midpoint(after) + self.up() * rise / self.dt());
        self.pass(mean, after + self.up() * upward, surfs);
    }

    /// Moves at a velocity for one tick, with no gravity. It may land.
    pub fn coast(&mut self, velocity: Vec3) {
        let velocity = self.mover.validate_velocity(velocity);
        self.pass(velocity, velocity, false);
    }

    fn pass(&mut self, mean: Vec3, velocity: Vec3, surfs: bool) {
        let start = self.mover.body.feet;
        self.mover.body.velocity = self.mover.validate_velocity(velocity);
        self.notes.attempted_speed += (mean + self.mover.body.drift).length();
        let drift = self.mover.take_drift();
        self.mover.fly(mean.as_dvec3() * self.mover.dt + drift, surfs);
        let rise = (self.mover.body.feet - start).as_vec3().dot(self.up());
        if self.mover.report.landed.is_some() && mean.dot(self.up()) < 0.0 {
            self.notes.time_left = self.dt() - (rise / mean.dot(self.up())).clamp(0.0, self.dt());
        }
        self.board.risen += rise;
        self.board.fallen = if mean.dot(self.up()) > 0.0 { 0.0 } else { self.board.fallen - rise.min(0.0) };
    }

    /// Moves at a velocity for one tick, off the ground, with no gravity and no landing.
    pub fn float(&mut self, velocity: Vec3) {
        let motion = self.set_off_afloat(velocity);
        self.mover.sail(motion);
    }

    /// As [`float`](Self::float), but it rises over slopes and steps as on foot. If they bear it at the end
    /// and it `may_stand`, it is on the ground, with no landing.
    pub fn wade(&mut self, velocity: Vec3, may_stand: bool) {
        let motion = self.set_off_afloat(velocity);
        self.mover.wade(motion, may_stand);
    }

    fn set_off_afloat(&mut self, velocity: Vec3) -> DVec3 {
        self.mover.take_off();
        self.mover.shed_drift();
        self.board.fallen = 0.0;
        self.set_velocity(velocity);
        self.notes.attempted_speed += self.velocity().length();
        self.velocity().as_dvec3() * self.mover.dt
    }

    /// Moves by `motion`, sliding along what is in the way, and leaves the velocity as it is.
    /// Returns how far it went.
    pub fn shift(&mut self, motion: Vec3) -> Vec3 {
        let moved = self.mover.slide(Mover::validate_motion(motion), |_| true).as_vec3();
        self.mover.report.displaced += moved.length();
        moved
    }

    /// Takes this tick to go through some points, sliding along what is in the way: a scripted
    /// move. The velocity becomes that of the whole move.
    pub fn move_through(&mut self, points: impl IntoIterator<Item = Vec3>) {
        let start = self.mover.body.feet;
        self.mover.take_off();
        self.mover.shed_drift();
        for point in points {
            let motion = (point.as_dvec3() - self.mover.body.feet).as_vec3();
            self.notes.attempted_speed += motion.length() / self.dt();
            self.mover.slide(Mover::validate_motion(motion), |_| true);
        }
        self.set_velocity(((self.mover.body.feet - start) / self.mover.dt).as_vec3());
    }

    /// Stands on ground that is within `reach` under the feet, with no landing. Returns whether
    /// there was any.
    pub fn stand(&mut self, reach: f32) -> bool {
        self.mover.settle(Mover::validate_motion(Vec3::X * reach).x)
    }

    /// Leaves the ground or the hold with a velocity, and starts a flight.
    pub fn launch(&mut self, mut flight: Flight, velocity: Vec3) {
        flight.cut = flight.cut.map(|(button, min_height)| (self.bound(button), min_height));
        self.mover.take_off();
        self.board.hold = None;
        self.board.start_flight(flight);
        self.set_velocity(velocity);
    }

    /// Launches a flight that rises by `height`, and tells the game of a jump. A body that would
    /// have risen further still does.
    pub fn jump(&mut self, mut flight: Flight, mut height: f32, horizontal_velocity: Vec3) {
        if !self.is_grounded() && self.hold().is_none() {
            let to_come = self.flight_gravity().rise_from(self.upward_speed());
            height = height.max(to_come);
            if let Some((_, min_height)) = flight.cut.as_mut().filter(|_| self.flight().cut.is_none()) {
                *min_height = min_height.max(to_come);
            }
        }
        let upward = self.gravity().scaled(flight.gravity_scale).speed_to_rise(height);
        self.leap(flight, self.horizontal(horizontal_velocity) + self.up() * upward);
    }

    /// As [`launch`](Self::launch), and tells the game of a jump.
    pub fn leap(&mut self, flight: Flight, velocity: Vec3) {
        self.launch(flight, velocity);
        self.events.push(CharacterEvent::Jumped { flight: flight.name });
    }

    /// Moves the body and its hold as far as a solid moved this tick, and turns it too if asked.
    /// Returns the velocity of that, or `None`, having done nothing, if the solid teleported.
    pub fn ride(&mut self, solid: &Solid, turn_facing: bool) -> Option<Vec3> {
        let before = self.mover.body.carried;
        let turn = self.mover.carry(solid)?.as_quat();
        if let Some(hold) = &mut self.board.hold {
            let point = hold.point.as_dvec3();
            hold.point = (point + solid.travel(point, self.mover.dt).unwrap_or_default()).as_vec3();
            hold.normal = (turn * hold.normal).normalize_or_zero();
        }
        if turn_facing && solid.has_moved() {
            let facing = self.facing();
            self.face(turn * facing);
            self.notes.carried_turn += self.angle_to(facing, self.facing());
        }
        Some(self.mover.body.carried - before)
    }

    /// The part of a motion that the body can make. That is all of it, unless it is locked in a plane.
    pub fn confine(&self, motion: Vec3) -> Vec3 {
        self.mover.confine(motion)
    }

    /// Has one-way platforms let the body through for the rest of this tick. One that it has sunk into
    /// goes on doing so.
    pub fn pass_one_ways(&mut self) {
        self.mover.space.one_ways = OneWays::Open;
    }

    /// Carries the body along the ground at a velocity for one tick, as a belt does.
    pub fn convey(&mut self, velocity: Vec3) {
        let velocity = self.mover.validate_velocity(velocity);
        if let Some(waiting) = &mut self.notes.waiting_to_convey {
            return *waiting += velocity;
        }
        let motion = velocity.as_dvec3() * self.mover.dt;
        let moved = self.mover.slide(motion, |_| true);
        self.mover.body.carried += (moved / self.mover.dt).as_vec3();
    }
}
