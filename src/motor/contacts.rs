//! What the body touches at the end of a tick.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::mover::Mover;
use crate::scenery::Solid;

/// A collider that is this near to the body's skin is touched, in metres. It covers the gap that a
/// slide along a wall leaves.
const TOUCHING: f64 = 0.01;

/// Colliders, in order. Few ticks have more than the floor and two walls.
pub(crate) type Touching = SmallVec<[Entity; 3]>;

impl Mover<'_> {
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
