//! The short cut for a character that stands still: while nothing changes, only its clock runs.

use bevy::prelude::*;

use crate::{module::Intent, scenery::Epoch};

/// Longer than any timing window of a restful module, in seconds.
const SETTLING_TIME: f32 = 0.5;

/// A cache: a character does the same with or without it.
#[derive(Component, Default)]
pub(super) struct Rest {
    /// The seconds for which nothing has happened.
    quiet_for: f32,
    /// The scenery's epoch at the last whole step.
    epoch: Epoch,
    look: Vec3,
}

impl Rest {
    /// Whether it has settled, and neither the input nor what is fixed in the scenery has changed since.
    pub fn holds(&self, intent: &Intent, epoch: Epoch) -> bool {
        self.quiet_for > SETTLING_TIME && self.epoch == epoch && intent.is_idle() && intent.look == self.look
    }

    /// Notes a whole step that was quiet.
    pub fn settle(&mut self, intent: &Intent, epoch: Epoch, dt: f64) {
        *self = Self { quiet_for: self.quiet_for + dt as f32, epoch, look: intent.look };
    }

    pub fn wake(&mut self) {
        self.quiet_for = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use avian3d::prelude::*;
    use fastrand::Rng;

    use super::*;
    use crate::{
        prelude::*,
        preset::built_in,
        scenario::{Simulation, Simulator},
        scenery::Survey,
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
                    .for_each(|mut module| module.enabled = !module.enabled),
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

    /// A change of the scenery wakes every character and renews its neighbours, so the plain way has one in each tick.
    #[test]
    fn rest_and_kept_neighbours_give_the_path_of_the_plain_way() {
        let simulator = Simulator::default();
        let presets = built_in::names();
        let character =
            |i: usize| serde_json::json!({"preset": presets[i % 5], "at": [i as f32 * 5.0 - 47.0, 0, -2]});
        let scenario = serde_json::json!({"seconds": 1, "level": "playground", "characters": Vec::from_iter((0..20).map(character))});
        let scenario = simulator.parse_scenario(&scenario.to_string()).unwrap();
        let [mut quick, mut plain] = [(); 2].map(|()| simulator.start(&scenario));
        let mut rested = 0;
        for tick in 0..1200 {
            plain.app().world_mut().resource_mut::<Survey>().epoch += 1;
            let [found, expected] = [&mut quick, &mut plain].map(|simulation| {
                meddle(simulation, tick, &mut Rng::with_seed(tick));
                simulation.step()
            });
            assert_eq!(found, expected);
            rested += quick
                .characters()
                .iter()
                .filter(|&&character| quick.world().get::<Rest>(character).unwrap().quiet_for > SETTLING_TIME)
                .count();
        }
        assert!(rested > 3000, "only {rested} ticks were at rest");
    }
}
