//! Moving through the air, and landing.

use bevy::math::DVec3;

use super::{
    body::{Footing, Impact},
    drift::Obstacle,
    mover::Mover,
};
use crate::{
    geometry::{
        Planes,
        tolerance::{BUMP, MAX_SLIDES, MAX_STRETCH},
    },
    scenery::{Contact, Solid},
};

/// A wall whose normal has less of up in it than this is upright, and bears nothing.
const UPRIGHT: f64 = 0.01;

/// How a move through the air treats what it meets.
#[derive(Clone, Copy)]
struct Passage {
    lands: bool,
    /// Whether steep slopes turn horizontal speed into height.
    surfs: bool,
}

impl Mover<'_> {
    /// Leaves the ground on purpose.
    pub fn take_off(&mut self) {
        self.body.footing = None;
        self.body.settling = false;
    }

    /// Moves by `motion`, and lands on the first ground that it comes down on.
    pub fn fly(&mut self, motion: DVec3, surfs: bool) {
        if self.body.footing.is_some() {
            self.take_off();
        }
        self.pass(motion, Passage { lands: !self.body.settling, surfs });
    }

    /// Moves by `motion` without ever landing.
    pub fn sail(&mut self, motion: DVec3) {
        self.pass(motion, Passage { lands: false, surfs: false });
    }

    fn pass(&mut self, mut motion: DVec3, passage: Passage) {
        let rising = self.body.velocity.dot(self.body.up);
        let mut planes = Planes::default();
        let mut walls = Planes::default();
        let mut obstacle = Obstacle::default();
        let mut slope = None;
        let mut landing = None;
        let mut longest = motion.length() * MAX_STRETCH;
        for _ in 0..MAX_SLIDES {
            let stopped = self.advance(planes.clip(motion).clamp_length_max(longest), |_| true);
            let left = stopped.map_or(0.0, |(_, left)| left);
            motion *= left;
            longest *= left;
            let Some((hit, _)) = stopped else { break };
            planes.add(hit.normal);
            let impact = self.impact(&hit);
            let frame_rise = (impact.velocity - self.body.velocity).dot(self.body.up);
            let is_rising = rising + frame_rise > 0.0;
            let lands = passage.lands && !is_rising;
            if self.is_floor(hit.normal) {
                if lands {
                    landing = Some((impact, self.footing_on(self.body.feet, &hit)));
                    break;
                }
                // A rising body slides along a floor that it brushes, and keeps its arc.
                motion = self.along(hit.normal, motion);
                self.body.velocity -= self.body.up * self.body.velocity.dot(self.body.up).min(0.0);
                continue;
            }
            self.note_hit(&hit);
            obstacle = self.obstacle(&hit, hit.normal);
            if let Some(outward) = is_rising.then(|| self.way_round_trim(&hit)).flatten() {
                motion += outward * (-motion.dot(hit.normal) / outward.dot(hit.normal)).max(0.0);
                walls.add(outward);
                continue;
            }
            // A rim counts as an upright wall. If the round foot were deflected by it, a jump that just
            // misses a ledge would be thrown out of reach of it, while a shorter jump is caught.
            let is_rim =
                hit.normal.dot(self.up) > 0.0 && hit.face != DVec3::ZERO && !hit.is_flat() && !is_rising;
            walls.add(if is_rim { self.horizontal(hit.normal).normalize() } else { hit.normal });
            if hit.normal.dot(self.up) > UPRIGHT {
                slope = Some(impact).filter(|_| lands);
                if !passage.surfs {
                    motion = self.brake(motion, hit.normal);
                    self.body.velocity = self.brake(self.body.velocity.as_dvec3(), hit.normal).as_vec3();
                    if !hit.solid.has_moved() {
                        self.body.drift = self.brake(self.body.drift.as_dvec3(), hit.normal).as_vec3();
                    }
                }
            }
        }
        if landing.is_none() {
            let wedged =
                |impact| Some((Impact { normal: self.body.up, ..impact }, self.support_at(self.body.feet)?));
            landing = slope.and_then(wedged);
        }
        self.clip_velocity(&walls, obstacle);
        if !passage.surfs {
            let gained = self.body.velocity.dot(self.body.up) - rising.max(0.0);
            self.body.velocity -= self.body.up * gained.max(0.0);
        }
        if let Some((impact, footing)) = landing {
            self.land(impact, footing);
            self.walk(motion.clamp_length_max(longest / MAX_STRETCH));
        }
    }

    /// The horizontal way out from under trim that the head has met, beside the wall that bears it.
    /// The body goes round such trim and keeps its jump.
    fn way_round_trim(&self, hit: &Contact) -> Option<DVec3> {
        let (outward, aside) = self.horizontal(hit.normal).normalize_and_length();
        let (capsule, bump) = (self.capsule(), BUMP * self.girth());
        let is_grazed = hit.normal.dot(self.up) < -UPRIGHT && aside > 1.0 - BUMP;
        let is_trim = || {
            self.space.ray(capsule.b, -outward * (self.girth() * aside + bump), Solid::is_hard).is_some()
                && (!hit.is_flat()
                    || self
                        .space
                        .sweep(capsule.moved(outward * bump), self.up * 1.5 * self.girth())
                        .is_none())
        };
        (is_grazed && is_trim()).then_some(outward)
    }

    /// Takes out of `vector` the horizontal part that would drive it up a steep slope.
    fn brake(&self, vector: DVec3, normal: DVec3) -> DVec3 {
        let (outward, tilt) = self.horizontal(normal).normalize_and_length();
        vector + outward * (-vector.dot(normal) / tilt).min(-vector.dot(outward)).max(0.0)
    }

    fn land(&mut self, impact: Impact, footing: Footing) {
        self.body.footing = Some(footing);
        self.body.velocity = self.body.velocity.reject_from_normalized(self.body.up);
        self.body.drift = self.body.drift.reject_from_normalized(self.body.up);
        self.report.landed = Some(impact);
        self.report.footing_changed = true;
    }
}
