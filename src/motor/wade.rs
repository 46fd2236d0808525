//! Floating over a bed that rises: up its slopes and steps, as on foot.

use bevy::math::DVec3;

use super::{body::Footing, mover::Mover};
use crate::{geometry::tolerance::MAX_STRETCH, scenery::Contact};

impl Mover<'_> {
    /// Moves by `motion` off the ground. If the bed bears the body at the end, it `may_stand` there.
    pub fn wade(&mut self, motion: DVec3, may_stand: bool) {
        let Some(afloat) = self.space.sweep(self.capsule(), motion).and_then(|hit| self.bearing(&hit)) else {
            return self.sail(motion);
        };
        let (start, across) = (self.body.feet, self.horizontal(motion));
        let level = Footing { offset: DVec3::ZERO, surface: self.up, plane: self.up, ..afloat };
        self.cross_floor(across, across.length() * MAX_STRETCH, level, true);

        // Straight down, since a slide would take it back off the edge of a step.
        let to_depth = motion.dot(self.up) - (self.body.feet - start).dot(self.up);
        let bed = self.advance(self.up * to_depth, |_| true).filter(|_| to_depth < 0.0);
        let Some((bed, _)) = bed else { return };
        self.body.velocity -= self.body.up * self.body.velocity.dot(self.body.up).min(0.0);
        if !bed.is_flat() {
            self.report.stepped += (self.body.feet - start).dot(self.up).max(0.0) as f32;
        }
        if let Some(footing) = may_stand.then(|| self.bearing(&bed)).flatten() {
            self.body.footing = Some(footing);
            self.body.velocity = self.body.velocity.reject_from_normalized(self.body.up);
            self.report.footing_changed = true;
        }
    }

    /// How the body would stand on a contact, if that is a floor or the edge of a step.
    fn bearing(&self, hit: &Contact) -> Option<Footing> {
        let feet = self.body.feet;
        if self.is_floor(hit.normal) {
            return Some(self.footing_on(feet, hit));
        }
        let tread = self.tread_behind(hit, feet, feet.dot(self.up))?;
        Some(Footing { plane: self.up, surface: self.up, ..self.footing_on(feet, &tread) })
    }
}
