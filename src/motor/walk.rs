//! Moving on foot: along the floor, up steps, and down onto the floor again.

use bevy::math::DVec3;

use super::{body::Footing, cast::Planes, mover::Mover, surroundings::Contact, tolerance::*};

impl Mover<'_> {
    /// Walks by a level `motion`, measured along the ground.
    pub fn walk(&mut self, motion: DVec3) {
        let motion = self.level(motion);
        let strides = motion.length() / (STRIDE * self.girth());
        let strides = if strides <= 1.0 { 1.0 } else { strides.ceil().min(MAX_STRIDES) };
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
        if self.stay_on_face(on_slope * shortened, &footing) {
            return;
        }
        let base = self.cross_floor(motion * shortened, motion.length() * MAX_STRETCH, footing);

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
        // Between two slopes, any rise between theirs is no step, up to the stride's own length.
        let [before, after] = [footing.surface, surface].map(|normal| self.along(normal, moved).dot(self.up));
        let rise = moved.dot(self.up);
        let longest = motion.length() + GRAZE;
        let sloped = rise.clamp(before.min(after), before.max(after)).clamp(-longest, longest);
        self.report.stepped += (rise - sloped) as f32;
    }

    /// The short cut for most strides: on along the same face, with nothing else near. Returns
    /// whether it was taken.
    fn stay_on_face(&mut self, motion: DVec3, footing: &Footing) -> bool {
        let is_on_it =
            |floor: &Contact| floor.distance.abs() < 1e-9 && floor.normal.abs_diff_eq(footing.plane, 1e-12);
        let floor = (footing.plane.abs_diff_eq(footing.surface, 1e-12) && self.is_floor(footing.plane))
            .then(|| self.space.sole_face(self.capsule(), motion));
        let Some(floor) = floor.flatten().filter(is_on_it) else { return false };
        self.body.feet += motion;
        self.body.footing = Some(self.footing_on(self.body.feet, &floor));
        true
    }

    /// Follows floors, rises over steps and slides along walls. Returns the height, along up,
    /// of the last floor that bore the body. A very steep floor stretches the way to `longest` at most.
    fn cross_floor(&mut self, mut motion: DVec3, mut longest: f64, footing: Footing) -> f64 {
        let mut base = (self.body.feet + footing.offset).dot(self.up);
        let mut plane = footing.plane;
        let mut walls = Planes::default();
        let mut give = DVec3::ZERO;
        for _ in 0..MAX_SLIDES {
            let before = self.body.feet;
            let stopped =
                self.advance(self.along(plane, walls.clip(motion)).clamp_length_max(longest), |_| true);
            base += (self.body.feet - before).dot(self.up);
            let Some((hit, left)) = stopped else { break };
            (motion, longest) = (motion * left, longest * left);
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
