//! The short cut for a character that stands still: while nothing changes, only its clock runs.

use bevy::prelude::*;

use super::tick::CharacterItem;
use crate::{
    module::{Flight, Intent},
    motor::Scenery,
};

/// Longer than any timing window of a restful module, in seconds.
const SETTLING_TIME: f64 = 0.5;

/// A cache: a character does the same with or without it.
#[derive(Component, Default)]
pub(super) struct Rest {
    /// The seconds for which nothing has happened.
    quiet_for: f64,
    /// The scenery's epoch at the last whole tick. None if that tick allows no rest.
    epoch: Option<u64>,
    look: Vec3,
}

fn asks_for_nothing(intent: &Intent) -> bool {
    intent.movement == Vec3::ZERO
        && intent.held().is_empty()
        && intent.pressed().is_empty()
        && intent.root_velocity.is_none()
}

impl CharacterItem<'_, '_> {
    /// Takes this tick at rest if nothing can have changed, and returns whether it did.
    pub(super) fn rests(&mut self, dt: f64, scenery: &Scenery) -> bool {
        let (rest, body) = (&*self.rest, &*self.body);
        let is_undisturbed = rest.epoch == Some(scenery.survey.epoch)
            && asks_for_nothing(&self.intent)
            && self.intent.look == rest.look
            && !self.is_edited()
            && body.published == Some(body.found)
            && body.velocity == Vec3::ZERO
            && self.board.knock.is_none()
            && !scenery.has_movers(self.entity, body, &self.layers);
        if is_undisturbed {
            self.published.write_pose(body.found);
            let board = &mut *self.board;
            board.now.0 += dt;
            board.grounded_at = board.now;
            board.start_flight(Flight::FALL);
        }
        is_undisturbed
    }

    /// Whether the game has changed anything that a tick reads.
    fn is_edited(&self) -> bool {
        self.plan.is_changed()
            || self.motor.is_changed()
            || self.layers.is_changed()
            || *self.up.0 != self.body.up
            || self.sketch.is_some()
            || self.view.is_changed()
            || self.verdicts.as_ref().is_some_and(DetectChanges::is_changed)
    }

    /// Notes how a whole tick went. It was quiet if its state rested and nothing came of it.
    pub(super) fn note_tick(&mut self, was_quiet: bool, dt: f64, scenery: &Scenery) {
        if !was_quiet || !asks_for_nothing(&self.intent) || self.plan.is_changed() || scenery.survey.is_plain
        {
            return self.wake();
        }
        let quiet_for = self.rest.quiet_for + dt;
        let may_rest =
            quiet_for > SETTLING_TIME && !scenery.has_movers(self.entity, &self.body, &self.layers);
        *self.rest =
            Rest { quiet_for, epoch: may_rest.then_some(scenery.survey.epoch), look: self.intent.look };
    }

    pub(super) fn wake(&mut self) {
        *self.rest = Rest::default();
    }
}

#[cfg(test)]
mod tests {
    use avian3d::prelude::*;
    use fastrand::Rng;

    use super::*;
    use crate::{
        module::{Conveyor, IntentButton, Knock, LaunchPad},
        modules::GroundMove,
        motor::{CharacterMotor, Survey},
        scenario::{Simulation, Simulator},
    };

    /// Long waits and short walks, and now and then something happens to the floor or the character.
    fn meddle(simulation: &mut Simulation, tick: u64, rng: &mut Rng) {
        let (floor, characters) = (simulation.pieces()[0], simulation.characters().to_vec());
        let world = simulation.app().world_mut();
        for character in characters {
            let mut character = world.entity_mut(character);
            let way = Quat::from_rotation_y(rng.f32() * 6.3) * Vec3::X;
            let mut intent = character.get_mut::<Intent>().unwrap();
            match rng.u16(..1500) {
                0..8 => intent.movement = way,
                8..50 => intent.movement = Vec3::ZERO,
                50 | 51 => intent.tap(IntentButton::JUMP),
                52 => intent.tap(IntentButton::CROUCH),
                53 => intent.look = way,
                54 => Knock(way * 4.0).apply(character),
                55 => character.get_mut::<CharacterMotor>().unwrap().height += 0.1,
                56 => character.get_mut::<LinearVelocity>().unwrap().0 = way,
                57 => character.get_mut::<Transform>().unwrap().translation.y += 0.5,
                58 => character
                    .get_mut::<GroundMove>()
                    .into_iter()
                    .for_each(|mut module| module.enabled ^= true),
                _ => {}
            }
        }
        let mut floor = world.entity_mut(floor);
        match tick {
            200 => _ = floor.insert(Conveyor(Vec3::X)),
            210 => _ = floor.remove::<Conveyor>(),
            400 => floor.get_mut::<Transform>().unwrap().translation.y -= 0.1,
            600 => _ = floor.insert(LaunchPad(Vec3::Y * 5.3)),
            602 => _ = floor.remove::<LaunchPad>(),
            800 => _ = floor.insert(CollisionLayers::NONE),
            806 => _ = floor.insert(CollisionLayers::default()),
            1000 => {
                _ = world.spawn((
                    RigidBody::Kinematic,
                    Collider::cuboid(120.0, 3.0, 0.3),
                    Transform::from_xyz(0.0, 1.5, 3.0),
                    LinearVelocity(Vec3::NEG_Z * 2.0),
                ))
            }
            _ => {}
        }
    }

    /// This covers the motor's short cuts too: the kept neighbours, and the stride along one face.
    #[test]
    fn every_short_cut_gives_the_path_of_the_plain_way() {
        let simulator = Simulator::default();
        let presets = crate::presets::names();
        let character =
            |i: usize| serde_json::json!({"preset": presets[i % 5], "at": [i as f32 * 5.0 - 47.0, 0, -2]});
        let scenario = serde_json::json!({"seconds": 1, "level": "playground", "characters": Vec::from_iter((0..20).map(character))});
        let scenario = simulator.parse_scenario(&scenario.to_string()).unwrap();
        let [mut quick, mut plain] = [(); 2].map(|()| simulator.start(&scenario));
        plain.app().world_mut().resource_mut::<Survey>().is_plain = true;
        let mut rested = 0;
        for tick in 0..1200 {
            let [found, expected] = [&mut quick, &mut plain].map(|simulation| {
                meddle(simulation, tick, &mut Rng::with_seed(tick));
                simulation.step()
            });
            for (found, expected) in found.iter().zip(&expected) {
                let is_near = found.position.distance(expected.position) < 1e-4
                    && found.facing.distance(expected.facing) < 1e-4;
                let is_same = (&found.active, &found.events, found.height)
                    == (&expected.active, &expected.events, expected.height);
                assert!(is_near && is_same, "{found:?}\n{expected:?}");
            }
            rested += quick
                .characters()
                .iter()
                .filter(|&&character| quick.world().get::<Rest>(character).unwrap().epoch.is_some())
                .count();
        }
        assert!(rested > 3000, "only {rested} ticks were at rest");
    }
}
