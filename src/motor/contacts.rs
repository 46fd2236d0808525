//! What the body touches at the end of a tick.

use bevy::{math::DVec3, prelude::*};
use smallvec::SmallVec;

use super::mover::Mover;
use crate::scenery::Solid;

/// A collider that is this near to the body's skin is touched, in metres. It covers the gap that a
/// slide along a wall leaves.
const TOUCHING: f64 = 0.01;

/// Added to a point, in metres, so that one on a round figure is in only one of two zones that abut there.
const OFF_SEAM: DVec3 = DVec3::new(1.3e-4, 1.7e-4, 1.1e-4);

/// Colliders, in order. Few ticks have more than the floor and two walls.
pub(crate) type Touching = SmallVec<[Entity; 3]>;

/// Few bodies are in more than two at once.
pub(crate) type Sensors = SmallVec<[Solid; 2]>;

impl Mover<'_> {
    /// The sensors that pass `among` and that the body is in.
    pub fn sensors(&self, among: impl Fn(&Solid) -> bool) -> Sensors {
        let mut found = Sensors::new();
        let is_wanted = |solid: &Solid| solid.is_sensor && !solid.is_one_way && among(solid);
        if self.space.any_within(self.capsule(), 0.0, is_wanted) {
            let overlapped =
                |among: &dyn Fn(&Solid) -> bool| Some(self.space.nearest(self.capsule(), 0.0, among)?.solid);
            collect(&mut found, is_wanted, overlapped);
            collect(&mut found, is_wanted, |among| self.space.zone_at(self.center_at(self.body.feet), among));
        }
        found
    }

    /// The sensors that pass `among` and that a point is in.
    pub fn sensors_at(&self, point: DVec3, among: impl Fn(&Solid) -> bool) -> Sensors {
        let mut found = Sensors::new();
        let is_wanted = |solid: &Solid| solid.is_sensor && !solid.is_one_way && among(solid);
        collect(&mut found, is_wanted, |among| self.space.zone_at(point + OFF_SEAM, among));
        found
    }

    /// As [`Self::sensors`], with those that a fast body has gone right through in this tick.
    pub fn sensors_on_the_way(&self, among: impl Fn(&Solid) -> bool) -> Sensors {
        let mut found = self.sensors(&among);
        let back = self.origin - self.body.feet;
        if back.length() > self.girth() {
            let is_wanted = |solid: &Solid| solid.is_sensor && !solid.is_one_way && among(solid);
            collect(&mut found, is_wanted, |among| {
                Some(self.space.sweep_among(self.capsule(), back, among)?.solid)
            });
        }
        found
    }

    /// The ground, the hold, and every other solid and sensor that the body touches.
    pub fn touching(&self, hold: Option<Entity>) -> Touching {
        let ground = self.body.footing.map(|footing| footing.collider);
        let mut found = Touching::new();
        let is_other = |solid: &Solid| Some(solid.collider) != ground && Some(solid.collider) != hold;
        let mut note = |collider| {
            if !found.contains(&collider) {
                found.push(collider);
            }
        };
        ground.into_iter().chain(hold).for_each(&mut note);
        if self.space.any_within(self.capsule(), 0.0, is_other) {
            self.space.contacts(self.capsule(), TOUCHING, is_other, |contact| note(contact.solid.collider));
            // A hull has pieces only on its surface.
            if let Some(around) =
                self.space.enclosing(self.center_at(self.body.feet), |solid| solid.is_sensor)
            {
                note(around.collider);
            }
        }
        found.sort_unstable();
        found
    }
}

/// Asks a query for one solid after another, until it finds no new one.
fn collect(
    found: &mut Sensors,
    is_wanted: impl Fn(&Solid) -> bool,
    query: impl Fn(&dyn Fn(&Solid) -> bool) -> Option<Solid>,
) {
    while let Some(solid) =
        query(&|solid| is_wanted(solid) && found.iter().all(|known| known.collider != solid.collider))
    {
        found.push(solid);
    }
}
