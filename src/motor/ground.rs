//! Judging what holds the body up: floors, the edges of steps, rims and wedges.

use bevy::math::DVec3;

use super::{body::Footing, mover::Mover};
use crate::{
    geometry::{Capsule, Planes, tolerance::*},
    scenery::{Contact, SolidKind},
};

/// The drop at the end of a stride slides along this many walls at most.
const DROP_SLIDES: usize = 3;

/// A deflection along the stride adds speed outright, so it counts this many times as much as one across it.
const ONWARD_COST: f64 = 1.4;

/// A drop that is shorter, in metres, is rounding.
const LEAST_DROP: f64 = 1e-7;

/// Surfaces that together bear less than this part of the body's weight do not hold it up.
const LEAST_SUPPORT: f64 = 0.05;

/// A surface that faces down by more than this cosine, about 45°, is a ceiling and no step.
const CEILING: f64 = -0.7;

/// The first probe for a tread stays within this part of the overhang at which an edge still bears the body.
const SAFE_OVERHANG: f64 = 0.9;

/// The cosine of 60°. What is within that of facing the body, or of facing down, is in front or overhead.
const FACING: f64 = 0.5;

/// An edge whose normal leans out by less than this sine is right under the body.
const UNDERFOOT: f64 = 0.02;

/// A surface whose normal has less of up in it is an upright wall that the drop has grazed.
const LEAST_PERCH: f64 = 0.002;

/// A second probe for the floor is this far on and aside, in metres, in case the first fell into a joint.
const PAST_JOINT: f64 = 0.03;

impl Mover<'_> {
    pub(super) fn footing_on(&self, feet: DVec3, floor: &Contact) -> Footing {
        let face = floor.face * floor.face.dot(floor.normal).signum();
        let surface = match face == DVec3::ZERO {
            true => floor.normal,
            false if self.is_floor(face) => face,
            false => self.up,
        };
        Footing { collider: floor.solid.collider, offset: floor.point - feet, surface, plane: floor.normal }
    }

    /// The ground has ended underfoot.
    pub(super) fn lose_footing(&mut self) {
        if !self.body.settling && self.report.landed.is_none() {
            self.body.footing = None;
            self.report.footing_changed = true;
        }
    }

    /// Takes up whatever ground is within `reach` under the feet, without a landing.
    pub fn settle(&mut self, reach: f64) -> bool {
        let found = self.space.sweep(self.capsule(), -self.up * reach).and_then(|hit| {
            let feet = self.body.feet - self.up * hit.distance;
            let footing =
                if self.is_floor(hit.normal) { self.footing_on(feet, &hit) } else { self.support_at(feet)? };
            Some((feet, footing))
        });
        if let Some((feet, footing)) = found {
            self.report.displaced += feet.distance(self.body.feet) as f32;
            self.body.feet = feet;
            self.report.footing_changed |= self.body.footing.replace(footing).is_none();
            self.body.velocity = self.body.velocity.reject_from_normalized(self.body.up);
            self.body.drift = self.body.drift.reject_from_normalized(self.body.up);
        }
        found.is_some()
    }

    /// Where a stride from `start` comes down, and on what. Slopes alone take it down by `longest` at most.
    pub(super) fn find_footing(
        &self,
        start: DVec3,
        longest: f64,
        base: f64,
        before: &Footing,
    ) -> Option<(DVec3, Footing)> {
        let length = self.horizontal(self.body.feet - start).length();
        let steepness = |normal: DVec3| self.horizontal(normal).length() / normal.dot(self.up);
        let rise = (self.body.feet - start).dot(self.up);
        let lifted = rise.max(0.0);
        let step = lifted + self.step_height() + LOOK_AHEAD;
        let steepest = (1.0 - self.floor_cosine.powi(2)).sqrt() / self.floor_cosine;
        let mut depth = step + (length * steepest).min(longest + rise.min(0.0));
        // A wall that leans in the way may deflect the drop, but not so far that it adds speed.
        let mut aside = length / 2.0 + TOUCH;
        let mut feet = self.body.feet;
        let mut planes = Planes::default();
        for _ in 0..DROP_SLIDES {
            let direction = planes.clip(-self.up).try_normalize()?;
            let (down, across) = (-direction.dot(self.up), self.horizontal(direction).length());
            let onward = self.horizontal(self.body.feet - start).normalize_or_zero();
            let across = across.max(ONWARD_COST * direction.dot(onward));
            let hit =
                self.space.sweep(self.capsule_at(feet), direction * (depth / down).min(aside / across))?;
            feet += direction * hit.distance;
            depth -= hit.distance * down;
            aside -= hit.distance * across;

            let sunk = (start - feet).dot(self.up);
            // Beside a step, no slope stretches the way past `longest`.
            if sunk > step - lifted + (longest * longest - length * length).max(length * length).sqrt() {
                return None;
            }
            let over_a_drop = || sunk > LEAST_DROP && !hit.is_flat() && !self.floor_goes_on(&hit);
            if self.is_floor(hit.normal) {
                let slopes = length * (steepness(before.plane) + steepness(hit.normal));
                // Each part of a stride is over only one of the two slopes.
                let steeper = length * steepness(before.plane).max(steepness(hit.normal));
                if (self.body.feet - feet).dot(self.up) > step + slopes || sunk > step - lifted + steeper {
                    return None;
                }
                if over_a_drop() {
                    // Rolling round a rim would pull the body down faster than it falls.
                    let heights = [start, hit.point, self.body.feet].map(|at| (at - feet).dot(self.up));
                    feet += self.up * heights.into_iter().fold(f64::MAX, f64::min).max(0.0);
                    return Some((feet, Footing { plane: self.up, ..self.footing_on(feet, &hit) }));
                }
                return Some((feet, self.footing_on(feet, &hit)));
            }
            if let Some(footing) = self.support_at(feet) {
                return Some((feet, footing));
            }
            if let Some(tread) =
                (hit.normal.dot(self.up) > LEAST_PERCH).then(|| self.tread_behind(&hit, feet, base)).flatten()
            {
                let perch = Footing { plane: self.up, surface: self.up, ..self.footing_on(feet, &tread) };
                return (sunk < GRAZE || self.floor_goes_on(&hit)).then_some((feet, perch));
            }
            // The tread of a step that it is part of the way up may be hard to find again from there.
            let offset = start + before.offset - feet;
            let is_same_edge = (feet + offset).distance(hit.point) < self.girth() / 4.0 && !hit.is_flat();
            if before.plane == self.up
                && is_same_edge
                && sunk < GRAZE
                && hit.normal.dot(self.up) > LEAST_PERCH
            {
                return Some((feet, Footing { offset, ..*before }));
            }
            planes.add(hit.normal);
        }
        None
    }

    /// What holds a body that touches several surfaces: one that is a floor, or all together if
    /// it could slide down between them no more steeply than a floor slopes.
    pub(super) fn support_at(&self, feet: DVec3) -> Option<Footing> {
        let mut planes = Planes::default();
        let mut flattest: Option<Contact> = None;
        self.space.contacts(
            self.capsule_at(feet),
            TOUCH,
            |solid| !solid.is_sensor,
            |contact| {
                planes.add(contact.normal);
                if flattest.is_none_or(|best| contact.normal.dot(self.up) > best.normal.dot(self.up)) {
                    flattest = Some(contact);
                }
            },
        );
        let footing = self.footing_on(feet, &flattest?);
        if self.is_floor(footing.plane) {
            return Some(footing);
        }
        let reaction = planes.clip(-self.up) + self.up;
        let normal = reaction
            .try_normalize()
            .filter(|normal| reaction.length() > LEAST_SUPPORT && self.is_floor(*normal))?;
        Some(Footing { surface: normal, plane: normal, ..footing })
    }

    /// The floor that the body would stand on just past a steep contact, if that is within a step
    /// of `base`. It is found with the body's own foot, so bevels, logs and thin rails count as
    /// steps, and a ledge that is too narrow to stand on does not.
    pub(super) fn tread_behind(&self, hit: &Contact, feet: DVec3, base: f64) -> Option<Contact> {
        let radius = self.girth();
        let highest = base + self.step_height() + GRAZE;
        let outward = self.horizontal(hit.normal).try_normalize()?;
        if hit.normal.dot(self.up) < CEILING || hit.solid.kind == SolidKind::Character {
            return None;
        }
        let over_contact = self.horizontal(hit.point) + self.up * (highest + radius + TOUCH);
        let depth = highest + TOUCH - feet.dot(self.up);
        let furthest_stand = SAFE_OVERHANG * radius * (1.0 - self.floor_cosine.powi(2)).sqrt();
        for back in [furthest_stand, 0.0] {
            let probe = Capsule::sphere(over_contact + outward * back, radius);
            let mut walled = false;
            self.space.contacts(
                probe,
                -TOUCH,
                |solid| !solid.is_sensor,
                |contact| {
                    // Only a wall in front rules the step out. A roof is checked when the body is lifted,
                    // and a wall at its side does not block it.
                    walled |= contact.normal.dot(self.up) > -FACING
                        && contact.normal.dot(outward).abs() + contact.normal.dot(self.up) > FACING;
                },
            );
            if walled {
                return None;
            }
            let tread = self.space.sweep(probe, -self.up * depth.max(0.0))?;
            if self.is_floor(tread.normal) {
                let height = tread.point.dot(self.up);
                return (height <= highest && height > feet.dot(self.up)).then_some(tread);
            }
        }
        None
    }

    /// Whether there is floor within a step under the far side of an edge.
    fn floor_goes_on(&self, edge: &Contact) -> bool {
        let outward = self.horizontal(edge.normal);
        if outward.length() < UNDERFOOT {
            return true;
        }
        let from = edge.point + outward.normalize() * PAST_EDGE + self.up * PAST_EDGE;
        let depth = self.step_height().max(PAST_EDGE) + PAST_EDGE + LOOK_AHEAD;
        let (on, aside) = (outward.normalize(), self.up.cross(outward.normalize()));
        [DVec3::ZERO, on + aside, on - aside].into_iter().any(|offset| {
            let floor =
                self.space.ray(from + offset * PAST_JOINT, -self.up * depth, |solid| !solid.is_sensor);
            floor.is_some_and(|floor| self.is_floor(floor.normal))
        })
    }
}
