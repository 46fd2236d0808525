//! Moving through the air, and landing.

use bevy::math::DVec3;

use super::{
    body::{Footing, Impact},
    mover::Mover,
};
use crate::geometry::{
    Planes,
    tolerance::{MAX_SLIDES, MAX_STRETCH},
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
        let lands = passage.lands && rising <= 0.0;
        let mut planes = Planes::default();
        let mut walls = Planes::default();
        let mut receding = DVec3::ZERO;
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
            if self.is_floor(hit.normal) {
                if lands {
                    landing =
                        Some((Impact::new(&hit, self.body.velocity), self.footing_on(self.body.feet, &hit)));
                    break;
                }
                // A rising body slides along a floor that it brushes, and keeps its arc.
                motion = self.along(hit.normal, motion);
                self.body.velocity -= self.body.up * self.body.velocity.dot(self.body.up).min(0.0);
                continue;
            }
            self.note_hit(&hit);
            receding = self.receding_velocity(&hit, hit.normal);
            // A rim counts as an upright wall. If the round foot were deflected by it, a jump that just
            // misses a ledge would be thrown out of reach of it, while a shorter jump is caught.
            let is_rim =
                hit.normal.dot(self.up) > 0.0 && hit.face != DVec3::ZERO && !hit.is_flat() && rising <= 0.0;
            walls.add(if is_rim { self.horizontal(hit.normal).normalize() } else { hit.normal });
            if hit.normal.dot(self.up) > UPRIGHT {
                slope = Some(Impact::new(&hit, self.body.velocity));
                if !passage.surfs {
                    motion = self.brake(motion, hit.normal);
                    self.body.velocity = self.brake(self.body.velocity.as_dvec3(), hit.normal).as_vec3();
                    self.body.drift = self.brake(self.body.drift.as_dvec3(), hit.normal).as_vec3();
                }
            }
        }
        if lands && landing.is_none() {
            let wedged =
                |impact| Some((Impact { normal: self.body.up, ..impact }, self.support_at(self.body.feet)?));
            landing = slope.and_then(wedged);
        }
        self.clip_velocity(&walls, receding);
        if !passage.surfs {
            let gained = self.body.velocity.dot(self.body.up) - rising.max(0.0);
            self.body.velocity -= self.body.up * gained.max(0.0);
        }
        if let Some((impact, footing)) = landing {
            self.land(impact, footing);
            self.walk(motion.clamp_length_max(longest / MAX_STRETCH));
        }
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
