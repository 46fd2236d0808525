//! Moving on foot: along the floor, up steps, and down onto the floor again.

use bevy::{ecs::entity::Entity, math::DVec3};

use super::{
    body::{Body, Footing},
    drift::Obstacle,
    mover::Mover,
};
use crate::{
    geometry::{Planes, tolerance::*},
    scenery::Contact,
};

/// A drop onto the steepest floor from `NO_DISTANCE` off it is no longer, in metres.
const IN_PLACE: f64 = 16.0 * NO_DISTANCE;

/// What a move along the floor came to.
pub(super) struct Crossing {
    /// The height, along up, of the last floor that bore the body.
    base: f64,
    has_stepped: bool,
}

impl Mover<'_> {
    /// Walks by a horizontal `motion`, measured along the ground.
    pub fn walk(&mut self, motion: DVec3) {
        let motion = self.horizontal(self.space.confine(motion));
        let strides = motion.length() / (STRIDE * self.girth());
        let strides = if strides <= 1.0 { 1.0 } else { strides.ceil().min(MAX_STRIDES) };
        for done in 0..strides as u32 {
            let Some(footing) = self.body.footing else {
                self.sail(motion * (1.0 - f64::from(done) / strides));
                return;
            };
            let feet = self.body.feet;
            let stepped = self.report.stepped;
            self.stride(motion / strides, footing);
            if !self.is_in_sight(self.body.feet) {
                self.body.feet = feet;
                self.body.footing = Some(footing);
                self.report.stepped = stepped;
                return;
            }
        }
    }

    /// A stride that stays in the plane of its floor ends exactly where it was aimed, by either way. Which
    /// way is taken depends on what has been gathered, and must make no difference.
    fn stride(&mut self, motion: DVec3, footing: Footing) {
        let is_on_face =
            footing.plane.abs_diff_eq(footing.surface, SAME_PLANE) && self.is_floor(footing.plane);
        if !is_on_face {
            return self.swept_stride(motion, footing);
        }
        let along = self.along(footing.surface, motion) * self.part_on_slope(motion, &footing);
        let aim = self.body.feet + along;
        let collider = self.sole_floor(along, &footing).or_else(|| self.swept_floor(motion, footing, aim));
        if let Some(collider) = collider {
            self.body.feet = aim;
            self.body.footing = Some(Footing { collider, offset: self.offset_on(footing.plane), ..footing });
        }
    }

    /// From the feet to where the body touches a plane.
    fn offset_on(&self, normal: DVec3) -> DVec3 {
        (self.up - normal) * self.girth()
    }

    /// The short cut for most strides: the floor, if it goes on as it is and nothing else is near.
    fn sole_floor(&self, along: DVec3, footing: &Footing) -> Option<Entity> {
        let floor = self.space.sole_face(self.capsule(), along)?;
        let is_on_it =
            floor.distance.abs() < NO_DISTANCE && floor.normal.abs_diff_eq(footing.plane, SAME_PLANE);
        is_on_it.then_some(floor.solid.collider)
    }

    /// Takes a swept stride. Returns its floor if it has ended at `aim`, in the plane that it began in.
    fn swept_floor(&mut self, motion: DVec3, footing: Footing, aim: DVec3) -> Option<Entity> {
        let (stepped, displaced) = (self.report.stepped, self.report.displaced);
        self.swept_stride(motion, footing);
        let is_same = |normal: DVec3| normal.abs_diff_eq(footing.plane, 2.0 * SAME_PLANE);
        let found = self.body.footing.filter(|found| is_same(found.plane) && is_same(found.surface))?;
        let is_in_place = self.body.feet.abs_diff_eq(aim, IN_PLACE)
            && found.offset.abs_diff_eq(self.offset_on(footing.plane), TOUCH);
        is_in_place.then(|| {
            self.report.stepped = stepped;
            self.report.displaced = displaced;
            found.collider
        })
    }

    /// The part of a horizontal motion that covers the same distance on the slope.
    fn part_on_slope(&self, motion: DVec3, footing: &Footing) -> f64 {
        if motion == DVec3::ZERO {
            1.0
        } else {
            motion.length() / self.along(footing.surface, motion).length()
        }
    }

    fn swept_stride(&mut self, motion: DVec3, footing: Footing) {
        let start = self.body.feet;
        let shortened = motion * self.part_on_slope(motion, &footing);
        let Body { velocity, drift, .. } = *self.body;
        let mut may_step = true;
        let found = loop {
            let longest = motion.length() * MAX_STRETCH;
            let crossing = self.cross_floor(shortened, longest, footing, may_step);
            let found = self.find_footing(start, longest, crossing.base, &footing);
            if found.is_some() || !crossing.has_stepped {
                break found;
            }
            // A step that finds no footing is not taken.
            may_step = false;
            self.body.feet = start;
            self.body.velocity = velocity;
            self.body.drift = drift;
        };
        match found {
            Some((feet, found)) => {
                self.report.displaced += self.horizontal(feet - self.body.feet).length() as f32;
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

    /// Follows floors, rises over steps and slides along walls. A very steep floor stretches the way to
    /// `longest` at most.
    pub(super) fn cross_floor(
        &mut self,
        mut motion: DVec3,
        mut longest: f64,
        footing: Footing,
        may_step: bool,
    ) -> Crossing {
        let mut base = (self.body.feet + footing.offset).dot(self.up);
        let mut plane = footing.plane;
        let mut walls = Planes::default();
        let mut obstacle = Obstacle::default();
        let mut has_stepped = false;
        for _ in 0..MAX_SLIDES {
            let before = self.body.feet;
            let stopped =
                self.advance(self.along(plane, walls.clip(motion)).clamp_length_max(longest), |_| true);
            base += (self.body.feet - before).dot(self.up);
            let Some((hit, left)) = stopped else { break };
            motion *= left;
            longest *= left;
            if self.is_floor(hit.normal) {
                plane = hit.normal;
                base = base.max(hit.point.dot(self.up).min(base + self.step_height()));
            } else if let Some(tread) = may_step.then(|| self.rise_onto(&hit, base)).flatten() {
                has_stepped = true;
                plane = self.up;
                base = tread;
            } else {
                // The horizontal direction in which the floor's plane leaves this surface.
                let rise = hit.normal.dot(self.up) / plane.dot(self.up);
                let Some(wall) = (hit.normal - plane * rise).try_normalize() else { break };
                self.note_hit(&hit);
                obstacle = self.obstacle(&hit, wall);
                walls.add(wall);
            }
        }
        self.clip_velocity(&walls, obstacle);
        Crossing { base, has_stepped }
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

#[cfg(test)]
mod tests {
    use bevy::prelude::*;
    use fastrand::Rng;
    use serde_json::json;

    use crate::{module::Intent, scenario::Simulator};

    fn hills(rng: &mut Rng) -> serde_json::Value {
        const SIDE: u16 = 60;
        let corner =
            |index: u16| [f32::from(index % SIDE) - 30.3, 0.2 * rng.f32(), f32::from(index / SIDE) - 30.6];
        let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
        let triangles =
            Vec::from_iter(cells.flat_map(|i| [[i, i + SIDE, i + 1], [i + 1, i + SIDE, i + SIDE + 1]]));
        json!({"shape": {"Mesh": {"vertices": Vec::from_iter((0..SIDE * SIDE).map(corner)), "triangles": triangles}}})
    }

    /// A face with a twin in the same place is never the only one near, so every stride on it is swept.
    #[test]
    fn a_stride_along_one_face_ends_where_a_swept_one_does() {
        let simulator = Simulator::default();
        for seed in 0..12 {
            let mut rng = Rng::with_seed(seed);
            let turn = [rng.f32() * 28.0, rng.f32() * 360.0, rng.f32() * 28.0];
            let slope = json!({"shape": {"Box": [200, 1, 200]}, "turn": turn});
            let slope = if seed % 2 == 0 { slope } else { hills(&mut rng) };
            let [mut quick, mut swept] = [1, 2].map(|count| {
                let character = json!({"preset": "modern_platformer", "at": [0, 1, 0]});
                let level = json!({"pieces": vec![&slope; count]});
                let scenario = json!({"seconds": 1, "level": level, "characters": [character]});
                simulator.start(&simulator.parse_scenario(&scenario.to_string()).unwrap())
            });
            let mut stick = Vec3::ZERO;
            for tick in 0..300 {
                if tick % 30 == 0 {
                    stick = Quat::from_rotation_y(rng.f32() * 6.3) * Vec3::X;
                }
                let [found, expected] = [&mut quick, &mut swept].map(|simulation| {
                    let character = simulation.characters()[0];
                    simulation.app().world_mut().entity_mut(character).insert(Intent::moving(stick));
                    simulation.step().remove(0)
                });
                assert_eq!((found.position, found.velocity), (expected.position, expected.velocity));
                assert_eq!(found.view.stepped, expected.view.stepped);
                assert!(found.events == expected.events && (found.grounded || tick < 30));
            }
        }
    }
}
