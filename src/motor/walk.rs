//! Moving on foot: along the floor, up steps, and down onto the floor again.

use bevy::math::DVec3;

use super::{body::Footing, cast::Planes, mover::Mover, surroundings::Contact, tolerance::*};

impl Mover<'_> {
    /// Walks by a level `motion`, measured along the ground.
    pub fn walk(&mut self, motion: DVec3) {
        let motion = self.level(motion);
        let strides = (motion.length() / (STRIDE * self.girth())).ceil().clamp(1.0, MAX_STRIDES);
        for done in 0..strides as u32 {
            let Some(footing) = self.body.footing else {
                self.sail(motion * (1.0 - f64::from(done) / strides));
                return;
            };
            let before = (self.body.feet, self.body.footing, self.report.stepped);
            self.stride(motion / strides, footing);
            if !self.is_in_sight(self.body.feet) {
                (self.body.feet, self.body.footing, self.report.stepped) = before;
                return;
            }
        }
    }

    fn stride(&mut self, motion: DVec3, footing: Footing) {
        let start = self.body.feet;
        let on_slope = self.along(footing.surface, motion);
        let shortened = if motion == DVec3::ZERO { 1.0 } else { motion.length() / on_slope.length() };
        let base = self.cross_floor(motion * shortened, footing);

        let length = self.level(self.body.feet - start).length();
        match self.find_footing(start, length, base, &footing) {
            Some((feet, found)) => {
                self.report.displaced += self.level(feet - self.body.feet).length() as f32;
                self.body.feet = feet;
                self.body.footing = Some(found);
            }
            None => self.lose_footing(),
        }
        let moved = self.body.feet - start;
        let surface = self.body.footing.map_or(self.up, |found| found.surface);
        // Between two slopes, any rise between theirs is no step.
        let [before, after] = [footing.surface, surface].map(|normal| self.along(normal, moved).dot(self.up));
        let rise = moved.dot(self.up);
        self.report.stepped += (rise - rise.clamp(before.min(after), before.max(after))) as f32;
    }

    /// Follows floors, rises over steps and slides along walls. Returns the height, along up,
    /// of the last floor that bore the body.
    fn cross_floor(&mut self, mut motion: DVec3, footing: Footing) -> f64 {
        let mut base = (self.body.feet + footing.offset).dot(self.up);
        let mut plane = footing.plane;
        let mut walls = Planes::default();
        let mut give = DVec3::ZERO;
        for _ in 0..MAX_SLIDES {
            let before = self.body.feet;
            let stopped = self.advance(self.along(plane, walls.clip(motion)), |_| true);
            base += (self.body.feet - before).dot(self.up);
            let Some((hit, left)) = stopped else { break };
            motion *= left;
            if self.is_floor(hit.normal) {
                plane = hit.normal;
                base = base.max(hit.point.dot(self.up).min(base + self.step_height()));
            } else if let Some(tread) = self.rise_onto(&hit, base) {
                (plane, base) = (self.up, tread);
            } else {
                // The level direction in which the floor's plane leaves this surface.
                let rise = hit.normal.dot(self.up) / plane.dot(self.up);
                let Some(wall) = (hit.normal - plane * rise).try_normalize() else { break };
                self.note_hit(&hit);
                give = self.give(&hit, wall);
                walls.add(wall);
            }
        }
        self.clip_velocity(&walls, give);
        base
    }

    /// Lifts the feet to the tread behind what they hit, if it is a step. Returns its height.
    /// The stride's last move sets the body down again, so it rolls over the edge.
    fn rise_onto(&mut self, hit: &Contact, base: f64) -> Option<f64> {
        let tread = self.tread_behind(hit, self.body.feet, base)?.point.dot(self.up);
        let lift = tread - self.body.feet.dot(self.up);
        if lift < GRAZE || self.space.sweep(self.capsule(), self.up * (lift - GRAZE)).is_some() {
            return None;
        }
        self.body.feet += self.up * lift;
        Some(tread)
    }
}
