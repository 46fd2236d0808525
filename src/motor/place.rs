//! Putting the body somewhere new: a spawn, a teleport, a change of up.

use bevy::{math::DVec3, prelude::*};

use super::{body::Footing, mover::Mover, overlap::TOO_DEEP};
use crate::{
    geometry::tolerance::MAX_SPEED,
    scenery::{Contact, OneWay, OneWays, Solid},
};

/// A placed body takes up ground that is this near under it, in metres.
const PLACED_ON_GROUND: f64 = 0.03;

/// How far a buried body is moved at most, in metres.
const FURTHEST_ESCAPE: f64 = 30.0;

/// A way out downward counts as this many times longer: what is under a floor is rarely meant.
const DOWNWARD_COST: f64 = 4.0;

/// A way that falls by more than this sine is downward.
const DOWNWARD: f64 = -0.1;

/// The search for a way out starts at this length, in metres, and grows by this factor.
const FIRST_ESCAPE: f64 = 0.01;
const ESCAPE_GROWTH: f64 = 1.2;

/// It tries this many normals of what the body is in, and this many directions all round.
const MAX_NORMALS: usize = 12;
const COMPASS_POINTS: usize = 16;

/// Directions with a greater cosine, within 2.6°, are tried as one.
const SAME_WAY: f64 = 0.999;

/// Up is followed smoothly while the cosine of its turn in a tick is at least this, about 11°.
const SMOOTH_TURN: f32 = 0.98;

/// A direction whose horizontal part has a smaller square is straight up or down.
const VERTICAL: f32 = 1e-8;

/// Where a teleport or a spawn puts the body.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub feet: Vec3,
    pub velocity: Vec3,
}

impl Mover<'_> {
    /// Takes the up, the facing and the place that the game has asked for. Returns whether the body
    /// was put down anew, as it also is after a large turn of up.
    pub fn reposition(&mut self, up: Option<Dir3>, facing: Option<Vec3>, arrival: Option<Arrival>) -> bool {
        let has_flipped = up.is_some_and(|up| self.turn_upright(up));
        if let Some(facing) = facing {
            self.face(facing);
        }
        if let Some(Arrival { feet, velocity }) = arrival {
            self.body.feet = feet.as_dvec3();
            self.body.drift = Vec3::ZERO;
            self.body.velocity = velocity.clamp_length_max(MAX_SPEED);
        }
        let is_put_down = arrival.is_some() || has_flipped;
        if is_put_down {
            self.place();
        }
        self.body.is_placed = true;
        is_put_down
    }

    /// Turns to the horizontal part of a direction, if it has one.
    pub fn face(&mut self, direction: Vec3) {
        let horizontal = direction.normalize_or_zero().reject_from_normalized(self.body.up);
        if horizontal.length_squared() > VERTICAL {
            self.body.facing = horizontal.normalize();
        }
    }

    /// Returns whether the turn was too large to follow smoothly.
    fn turn_upright(&mut self, up: Dir3) -> bool {
        let is_new = |up: &Vec3| *up != self.body.up;
        let Some(up) = Some(*up).filter(is_new).and_then(Vec3::try_normalize).filter(is_new) else {
            return false;
        };
        let turn = Quat::from_rotation_arc(self.body.up, up);
        let is_large = up.dot(self.body.up) < SMOOTH_TURN;
        let pivot = if is_large { f64::from(self.body.height) / 2.0 } else { self.girth() };
        let shift = (self.up - up.as_dvec3().normalize()) * pivot;
        self.body.feet += shift;
        self.report.displaced += shift.length() as f32;
        self.body.up = up;
        self.body.facing =
            (turn * self.body.facing).reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        if let Some(footing) = self.body.footing.as_mut().filter(|_| !is_large) {
            self.body.velocity = turn * self.body.velocity;
            for vector in [&mut footing.offset, &mut footing.surface, &mut footing.plane] {
                *vector = turn.as_dquat() * *vector;
            }
        }
        self.start_here();
        is_large
    }

    fn place(&mut self) {
        let body = &mut *self.body;
        if !body.is_placed {
            body.height = body.motor.height;
            body.radius = body.motor.radius;
            body.skin = body.motor.skin;
        }
        body.crushed = false;
        body.embedded_in = default();
        self.take_off();
        self.start_here();
        if !self.is_free(self.body.feet, false) {
            self.dig_out();
        }
        self.rise_out_of_one_ways();
        self.start_here();
        if self.body.velocity.dot(self.body.up) <= 0.0 && !self.settle(PLACED_ON_GROUND) {
            // Just past a rim, the body stands level with it, as if it had walked there.
            let is_underfoot = |rim: &Contact| {
                self.is_floor(rim.normal) && (self.body.feet - rim.point).dot(self.up) < PLACED_ON_GROUND
            };
            let rim = self.space.sweep(self.capsule(), -self.up * self.girth()).filter(is_underfoot);
            self.body.footing =
                rim.map(|rim| Footing { plane: self.up, ..self.footing_on(self.body.feet, &rim) });
        }
        self.origin = self.body.feet;
        self.report.teleported = true;
        self.report.footing_changed = false;
    }

    /// Feet that are put on a one-way slope, or on one that rises, are a little inside it.
    fn rise_out_of_one_ways(&mut self) {
        if !self.space.scenery.has_marker::<OneWay>() {
            return;
        }
        self.space.one_ways = OneWays::Tops;
        let over = self.body.feet + self.up * self.girth();
        let is_top = |solid: &Solid| solid.is_one_way && !solid.is_sensor;
        let top = self.space.sweep_among(self.capsule_at(over), -self.up * self.girth(), is_top);
        if let Some(feet) = top.map(|top| over - self.up * top.distance)
            && self.fits(feet, self.body.height)
        {
            self.body.feet = feet;
        }
    }

    pub(super) fn center_at(&self, feet: DVec3) -> DVec3 {
        let capsule = self.capsule_at(feet);
        capsule.a.midpoint(capsule.b)
    }

    /// Meshes are hollow, so only their winding tells inside from outside: `by_winding` trusts it.
    pub(super) fn is_inside(&self, feet: DVec3, by_winding: bool, among: impl Fn(&Solid) -> bool) -> bool {
        let center = self.center_at(feet);
        let (across, along) = self.up.any_orthonormal_pair();
        let sees_back = |direction: DVec3| {
            let hit = self.space.ray(center, direction * FURTHEST_ESCAPE, &among);
            hit.is_some_and(|hit| hit.face.dot(direction) > 0.0)
        };
        self.space.enclosing(center, &among).is_some()
            || (by_winding && [self.up, across, -across, along, -along].into_iter().all(sees_back))
    }

    fn is_free(&self, feet: DVec3, by_winding: bool) -> bool {
        self.fits(feet, self.body.height) && !self.is_inside(feet, by_winding, Solid::is_hard)
    }

    /// Moves to the nearest free place, by a way that crosses nothing that the body is not in already.
    fn dig_out(&mut self) {
        let start = self.body.feet;
        let center = self.center_at(start);
        let mut buried_in: Vec<Entity> =
            self.space.enclosing(center, Solid::is_hard).iter().map(|solid| solid.collider).collect();
        let mut ways = vec![self.up];
        self.space.contacts(self.capsule(), -TOO_DEEP, Solid::is_hard, |contact| {
            buried_in.push(contact.solid.collider);
            for way in [contact.normal, contact.face] {
                if way != DVec3::ZERO
                    && ways.len() < MAX_NORMALS
                    && ways.iter().all(|known| known.dot(way) < SAME_WAY)
                {
                    ways.push(way);
                }
            }
        });
        let (across, along) = self.up.any_orthonormal_pair();
        for i in 0..COMPASS_POINTS {
            let turn = Vec2::from_angle(i as f32 * std::f32::consts::TAU / COMPASS_POINTS as f32).as_dvec2();
            let horizontal = (across * turn.x + along * turn.y).normalize();
            ways.extend([horizontal, (horizontal + self.up).normalize()]);
        }
        if self.space.lock.is_some() {
            ways = ways.into_iter().filter_map(|way| self.space.confine(way).try_normalize()).collect();
        }

        for by_winding in [true, false] {
            let mut cost = FIRST_ESCAPE;
            while cost < FURTHEST_ESCAPE {
                let weight = |way: DVec3| if way.dot(self.up) < DOWNWARD { DOWNWARD_COST } else { 1.0 };
                let open = ways.iter().map(|&way| way * cost / weight(way)).filter(|&out| {
                    self.is_free(start + out, by_winding)
                        && self
                            .space
                            .ray(center, out, |solid| solid.is_hard() && !buried_in.contains(&solid.collider))
                            .is_none()
                });
                let shortest = open.map(|out| self.shorten(start, out)).min_by(|a, b| {
                    (a.length() * weight(a.normalize())).total_cmp(&(b.length() * weight(b.normalize())))
                });
                if let Some(out) = shortest {
                    self.body.feet = start + out;
                    self.slide(-out, Solid::is_hard);
                    return;
                }
                cost *= ESCAPE_GROWTH;
            }
        }
    }

    /// A way out that ends against what the body was in.
    fn shorten(&self, start: DVec3, out: DVec3) -> DVec3 {
        let back = self.space.sweep_among(self.capsule_at(start + out), -out, Solid::is_hard);
        out - out.normalize() * back.map_or(0.0, |hit| hit.distance)
    }
}
