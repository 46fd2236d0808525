//! Putting the body somewhere new: a spawn, a teleport, a change of up.

use bevy::{math::DVec3, prelude::*};

use super::{
    body::Footing, mover::Mover, overlap::is_hard, solid::Solid, surroundings::Contact, tolerance::*,
};

/// A placed body takes up ground that is this near under it, in metres.
const PLACED_ON_GROUND: f64 = 0.03;

/// How far a buried body is moved at most, in metres.
const FURTHEST_ESCAPE: f64 = 30.0;

/// A way out downward counts as this many times longer: what is under a floor is rarely meant.
const DOWNWARD_COST: f64 = 4.0;

impl Mover<'_> {
    /// Follows the game's edits of the pose and of up. Returns whether that was a teleport.
    pub fn follow_edits(&mut self, up: Dir3) -> bool {
        let (published, (position, rotation)) = (self.body.published, self.body.found);
        let usable = position.abs().cmplt(Vec3::splat(1e9)).all();
        let moved = published.is_none_or(|(known, _)| known != position) && usable;
        let flipped = self.turn_upright(up);
        if published.is_none_or(|(_, known)| known.dot(rotation).abs() < 1.0 - 1e-6) {
            self.face(rotation * Vec3::NEG_Z);
        }
        if moved {
            self.body.feet = position.as_dvec3();
            self.body.drift = Vec3::ZERO;
            if published.is_some() {
                self.body.velocity = Vec3::ZERO;
            }
        }
        if moved || flipped {
            self.place(published.is_none());
        }
        moved || flipped
    }

    /// Turns to the level part of a direction, if it has one.
    pub fn face(&mut self, direction: Vec3) {
        let level = direction.normalize_or_zero().reject_from_normalized(self.body.up);
        if level.length_squared() > 1e-8 {
            self.body.facing = level.normalize();
        }
    }

    /// Returns whether the turn was too large to follow smoothly.
    fn turn_upright(&mut self, up: Dir3) -> bool {
        let is_new = |up: &Vec3| *up != self.body.up;
        let Some(up) = Some(*up).filter(is_new).and_then(Vec3::try_normalize).filter(is_new) else {
            return false;
        };
        let turn = Quat::from_rotation_arc(self.body.up, up);
        let is_large = up.dot(self.body.up) < 0.98;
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

    fn place(&mut self, is_new: bool) {
        let body = &mut *self.body;
        if is_new {
            (body.height, body.radius, body.skin) = (body.motor.height, body.motor.radius, body.motor.skin);
        }
        body.crushed = false;
        body.engulfed_by.clear();
        self.take_off();
        self.start_here();
        if !self.is_free(self.body.feet, false) {
            self.dig_out();
        }
        self.start_here();
        if self.body.velocity.dot(self.body.up) <= 0.0 && !self.settle(PLACED_ON_GROUND) {
            // Just past a rim, the body stands level with it, as if it had walked there.
            let is_level = |rim: &Contact| {
                self.is_floor(rim.normal) && (self.body.feet - rim.point).dot(self.up) < PLACED_ON_GROUND
            };
            let rim = self.space.sweep(self.capsule(), -self.up * self.girth()).filter(is_level);
            self.body.footing =
                rim.map(|rim| Footing { plane: self.up, ..self.footing_on(self.body.feet, &rim) });
        }
        self.origin = self.body.feet;
        (self.report.teleported, self.report.footing_changed) = (true, false);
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
        self.fits(feet, self.body.height) && !self.is_inside(feet, by_winding, is_hard)
    }

    /// Moves to the nearest free place, by a way that crosses nothing that the body is not in already.
    fn dig_out(&mut self) {
        let start = self.body.feet;
        let center = self.center_at(start);
        let mut buried_in: Vec<Entity> =
            self.space.enclosing(center, is_hard).iter().map(|solid| solid.collider).collect();
        let mut ways = vec![self.up];
        self.space.contacts(self.capsule(), -2.0 * GRAZE, is_hard, |contact| {
            buried_in.push(contact.solid.collider);
            for way in [contact.normal, contact.face] {
                if way != DVec3::ZERO && ways.len() < 12 && ways.iter().all(|known| known.dot(way) < 0.999) {
                    ways.push(way);
                }
            }
        });
        let (across, along) = self.up.any_orthonormal_pair();
        for i in 0..16 {
            let turn = Vec2::from_angle(i as f32 * std::f32::consts::TAU / 16.0).as_dvec2();
            let level = (across * turn.x + along * turn.y).normalize();
            ways.extend([level, (level + self.up).normalize()]);
        }

        for by_winding in [true, false] {
            let mut cost = 0.01;
            while cost < FURTHEST_ESCAPE {
                let weight = |way: DVec3| if way.dot(self.up) < -0.1 { DOWNWARD_COST } else { 1.0 };
                let open = ways.iter().map(|&way| way * cost / weight(way)).filter(|&out| {
                    self.is_free(start + out, by_winding)
                        && self
                            .space
                            .ray(center, out, |solid| is_hard(solid) && !buried_in.contains(&solid.collider))
                            .is_none()
                });
                let shortest = open.map(|out| self.shorten(start, out)).min_by(|a, b| {
                    (a.length() * weight(a.normalize())).total_cmp(&(b.length() * weight(b.normalize())))
                });
                if let Some(out) = shortest {
                    self.body.feet = start + out;
                    self.slide(-out, is_hard);
                    return;
                }
                cost *= 1.2;
            }
        }
    }

    /// A way out that ends against what the body was in.
    fn shorten(&self, start: DVec3, out: DVec3) -> DVec3 {
        let back = self.space.sweep_among(self.capsule_at(start + out), -out, is_hard);
        out - out.normalize() * back.map_or(0.0, |hit| hit.distance)
    }
}
