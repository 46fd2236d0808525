//! Depenetration: from solids that moved into the body, from other characters, and after its own growth.

use std::num::NonZeroU16;

use bevy::{math::DVec3, prelude::*};

use super::{body::Body, mover::Mover};
use crate::{
    geometry::{Capsule, Planes, tolerance::*},
    scenery::{Contact, Solid, SolidKind},
};

/// The body is squeezed out from between two surfaces while that takes at most about seven
/// times the way that they close. Nearer to parallel, they crush it.
const LEAST_ESCAPE: f64 = 0.02;

/// How many overlaps are resolved in one tick, the deepest first.
const MAX_OVERLAPS: usize = 6;

/// An overlap this deep, in metres, is more than a sweep lets through, so the body does not fit.
pub(super) const TOO_DEEP: f64 = 2.0 * GRAZE;

/// With the skin used up and this much more, in metres, the body is crushed.
const CRUSH_DEPTH: f64 = 3.0 * GRAZE;

/// A push that moves the body less than this, in metres, has met something that holds it.
const LEAST_PUSH: f64 = GRAZE / 4.0;

/// The growths that a widening body tries, as shares of the way that it may be pushed in a tick.
const GROWTH_SHARES: [f64; 4] = [0.5, 0.2, 0.06, 0.02];

impl Mover<'_> {
    /// Gets out of everything that has come into the body since the last tick.
    pub fn depenetrate(&mut self) {
        let start = self.body.feet;
        let mut index = 0;
        while let Some(solid) = self.space.gathered(index) {
            if solid.has_moved() && solid.is_hard() {
                self.be_shoved(&solid);
            }
            index += 1;
        }
        self.release_embedded();
        let stuck = self.push_out_of_overlaps();
        self.part_from_characters();
        self.report.displaced += start.distance(self.body.feet) as f32;
        self.set_off_from = Some(self.body.feet);

        let crusher = stuck.and_then(|_| {
            let Capsule { a, b, radius } = self.capsule();
            let skin = self.up * f64::from(self.body.skin);
            let bare = Capsule { a: a - skin, b: b + skin, radius: radius - f64::from(self.body.skin) };
            self.space
                .nearest(bare, -CRUSH_DEPTH, |solid| solid.is_hard() && solid.kind != SolidKind::Dynamic)
        });
        let crusher =
            crusher.map(|contact| contact.solid.collider).or(self.body.embedded_in.first().copied());
        if !self.body.crushed {
            self.report.crushed_by = crusher;
        }
        self.body.crushed = crusher.is_some() || (self.body.crushed && stuck.is_some());
    }

    fn release_embedded(&mut self) {
        let mut embedded_in = Vec::from(std::mem::take(&mut self.body.embedded_in));
        embedded_in.retain(|collider| {
            let only = |solid: &Solid| solid.collider == *collider;
            self.space.nearest(self.capsule(), -GRAZE, only).is_some()
                || self.is_inside(self.body.feet, true, only)
        });
        self.space.let_pass(&embedded_in);
        self.body.embedded_in = embedded_in.into();
    }

    /// Replays the tick in the solid's own frame, so that one that is thin or fast still pushes
    /// from the side that it came from.
    fn be_shoved(&mut self, solid: &Solid) {
        let Some(travel) = solid.travel(self.capsule_at(self.origin).a, self.dt) else { return };
        let from = self.origin + travel;
        let motion = self.body.feet - from;
        let only = |other: &Solid| other.collider == solid.collider && !other.is_sensor;
        if motion.length() > GRAZE
            && let Some(hit) = self.space.sweep_among(self.capsule_at(from), motion, only)
        {
            let depth = -motion.dot(hit.normal) * (1.0 - hit.distance / motion.length());
            self.push_out(hit.normal, depth, |other| !only(other));
            if !solid.is_one_way
                && self.space.ray(self.center_at(from), self.body.feet - from, only).is_some()
            {
                self.body.embedded_in = [&self.body.embedded_in[..], &[solid.collider]].concat().into();
            }
            if self.body.footing.is_none() {
                self.yield_to(&hit);
            }
        }
    }

    /// A solid has caught up with the body in the air.
    fn yield_to(&mut self, hit: &Contact) {
        let velocity = self.body.velocity.as_dvec3();
        if self.is_floor(hit.normal) {
            // In the floor's frame the body is coming down, so its own move lands it.
            let rise = self.velocity_of(&hit.solid, hit.point).project_onto_normalized(self.up);
            let drift = self.horizontal(self.body.drift.as_dvec3()) + rise;
            self.rebase(drift.as_vec3());
            self.drifted = self.horizontal(self.drifted) + rise * self.dt;
        } else if velocity.dot(hit.normal) < 0.0 {
            self.body.velocity = velocity.reject_from_normalized(hit.normal).as_vec3();
        }
    }

    /// Returns the deepest overlap that is left.
    pub(super) fn push_out_of_overlaps(&mut self) -> Option<Contact> {
        for _ in 0..MAX_OVERLAPS {
            // A lock is one more side of a wedge, and counts towards the same `LEAST_ESCAPE`.
            let deepest = self.space.deepest_overlap(self.capsule())?;
            let before = self.body.feet;
            self.push_out(deepest.normal, -deepest.distance, |_| true);
            if before.distance(self.body.feet) < LEAST_PUSH {
                return Some(deepest);
            }
        }
        self.space.deepest_overlap(self.capsule())
    }

    /// Gains `depth` along `normal`, going round what is in the way and never through it.
    fn push_out(&mut self, normal: DVec3, mut depth: f64, among: impl Fn(&Solid) -> bool) {
        let mut planes = Planes::default();
        for _ in 0..MAX_SLIDES {
            let direction = planes.clip(self.space.confine(normal));
            let gain = direction.length_squared();
            if gain < LEAST_ESCAPE || self.is_too_far_out(depth, depth / gain.sqrt()) {
                return;
            }
            let Some((hit, left)) =
                self.advance(direction * depth / gain, |solid| solid.is_hard() && among(solid))
            else {
                return;
            };
            depth *= left;
            planes.add(hit.normal);
        }
    }

    /// A crush has let an overlap grow deep. A way out that opens at a slant would throw the body far.
    fn is_too_far_out(&self, depth: f64, way: f64) -> bool {
        self.body.crushed && way > f64::from(self.body.height + 2.0 * self.body.radius).max(2.0 * depth)
    }

    fn part_from_characters(&mut self) {
        let mut apart = DVec3::ZERO;
        self.body.mob_lot = self.space.scenery.is_in_mob.then(|| self.lot());
        let is_character = |solid: &Solid| solid.kind == SolidKind::Character && !solid.is_sensor;
        if !self.space.scenery.is_in_mob && !self.space.any_within(self.capsule(), 0.0, is_character) {
            return;
        }
        self.space.contacts(self.capsule(), -TOUCH, is_character, |contact| {
            let away = self.away_from(contact.solid.current.position());
            apart += away * (-contact.distance / 2.0 + TOUCH);
        });
        if self.space.scenery.is_in_mob {
            // At different speeds, so that they fill a disc and not a ring.
            let part = (f64::from(self.lot().get()) * std::f64::consts::SQRT_2).fract();
            apart = self.own_direction() * GENTLE_SPEED * self.dt * part.sqrt();
        }
        self.slide(apart.clamp_length_max(GENTLE_SPEED * self.dt), Solid::is_hard);
    }

    /// The horizontal way out of a character with its feet there. Entities decide only where places cannot.
    fn away_from(&self, feet: DVec3) -> DVec3 {
        /// Radians a metre, so that a stack of characters fans out.
        const TWIST: f64 = 40.0;
        let offset = self.origin - feet;
        let (aside, rise) = (self.horizontal(offset), offset.dot(self.up));
        if aside.length() > TOUCH {
            aside.normalize()
        } else if rise.abs() > TOUCH {
            self.heading((rise.abs() * TWIST) as f32) * rise.signum()
        } else {
            self.own_direction()
        }
    }

    fn heading(&self, angle: f32) -> DVec3 {
        (Quat::from_axis_angle(self.body.up, angle) * self.body.up.any_orthonormal_vector()).as_dvec3()
    }

    /// A number that differs between characters.
    fn lot(&self) -> NonZeroU16 {
        self.body
            .mob_lot
            .or(NonZeroU16::new(self.space.character().index_u32() as u16))
            .unwrap_or(NonZeroU16::MAX)
    }

    /// A horizontal direction that differs between characters, for those on the very same spot.
    fn own_direction(&self) -> DVec3 {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        /// Keeps the angle small enough for an `f32`.
        const DIRECTIONS: u16 = 1024;
        self.heading(f32::from(self.lot().get() % DIRECTIONS) * GOLDEN_ANGLE)
    }

    /// Whether a body of this height would be clear with its feet there.
    pub fn fits(&self, feet: DVec3, height: f32) -> bool {
        self.space.nearest(self.capsule_of(feet, height), -TOO_DEEP, Solid::is_hard).is_none()
    }

    /// Shrinks to the wanted size at once, and grows to it where there is room.
    pub fn resize(&mut self, height: f32) {
        if (self.body.radius, self.body.skin) != (self.body.motor.radius, self.body.motor.skin) {
            self.widen();
        }
        if height != self.body.height && (height < self.body.height || self.has_headroom(height)) {
            self.body.height = height;
        }
    }

    /// A wedge squeezes the body out several times as far as it grows, so there it grows more slowly.
    fn widen(&mut self) {
        let Body { radius, skin, feet, .. } = *self.body;
        let furthest = GENTLE_SPEED * self.dt;
        for share in GROWTH_SHARES {
            let growth = (furthest * share) as f32;
            self.body.radius = self.body.motor.radius.min(radius + growth);
            self.body.skin = self.body.motor.skin.min(skin + growth);
            let is_clear = self.push_out_of_overlaps().is_none();
            let moved = feet.distance(self.body.feet);
            if is_clear && moved <= furthest {
                self.report.displaced += moved as f32;
                return;
            }
            (self.body.radius, self.body.skin, self.body.feet) = (radius, skin, feet);
            if !is_clear {
                return;
            }
        }
    }

    /// Whether the body could be this tall where it is. Characters overhead count.
    pub fn has_headroom(&self, height: f32) -> bool {
        let rise = self.capsule_of(self.body.feet, height).b - self.capsule().b;
        let rise = rise.dot(self.up) - GRAZE;
        rise <= 0.0 || self.space.sweep(self.capsule(), self.up * rise).is_none()
    }
}
