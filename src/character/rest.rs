//! The short cut for a character that stands still: while nothing changes, only its clock runs.

use bevy::prelude::*;

use crate::{
    geometry::Bounds,
    module::Intent,
    motor::Body,
    scenery::{Colliders, Epoch},
};

/// Longer than any timing window of a restful module, in seconds.
const SETTLING_TIME: f32 = 0.5;

/// A cache: a character does the same with or without it.
#[derive(Component, Default)]
pub(super) struct Rest {
    /// The seconds for which nothing has happened.
    quiet_for: f32,
    /// The scenery's epoch when it was last known to be unchanged.
    epoch: Epoch,
    /// How far beyond the body the last whole step looked.
    sight: f32,
    look: Vec3,
}

impl Rest {
    /// Whether it has settled, and neither the input nor anything fixed that it has looked at has changed since.
    pub fn holds(&mut self, intent: &Intent, body: &Body, colliders: &Colliders) -> bool {
        self.quiet_for > SETTLING_TIME
            && intent.is_idle()
            && intent.look == self.look
            && !colliders.have_changed(std::mem::replace(&mut self.epoch, colliders.survey.epoch), || {
                body.bounds().grown(self.sight.into())
            })
    }

    /// Notes a whole step that was quiet, and all that it has looked at.
    pub fn settle(&mut self, intent: &Intent, body: &Body, seen: Bounds, epoch: Epoch, dt: f64) {
        let own = body.bounds();
        let sight = (seen.max - own.max).max(own.min - seen.min).max_element().max(0.0) as f32;
        *self = Self { quiet_for: self.quiet_for + dt as f32, epoch, sight, look: intent.look };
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
        scenery::{Neighbours, Survey},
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

    #[test]
    fn only_a_change_that_is_near_wakes_it() {
        let simulator = Simulator::default();
        let level = serde_json::json!({"pieces": [{"shape": {"Box": [9, 1, 9]}, "at": [0, -0.5, 0]}]});
        let scenario = serde_json::json!({"seconds": 1, "level": level, "characters": [{"preset": "modern_platformer"}]});
        let mut simulation = simulator.start(&simulator.parse_scenario(&scenario.to_string()).unwrap());
        let character = simulation.characters()[0];
        (0..64).for_each(|_| _ = simulation.step());
        // Each whole step that is quiet adds to this.
        let quiet_for =
            |simulation: &Simulation| simulation.world().get::<Rest>(character).unwrap().quiet_for;
        let mut wakes = |body: RigidBody, x: f32| {
            let before = quiet_for(&simulation);
            let bullet = (body, Collider::sphere(0.05), Transform::from_xyz(x, 1.0, 0.0));
            let bullet = simulation.app().world_mut().spawn(bullet).id();
            simulation.step();
            simulation.app().world_mut().despawn(bullet);
            simulation.step();
            quiet_for(&simulation) != before
        };
        assert!(!wakes(RigidBody::Dynamic, 900.0) && !wakes(RigidBody::Static, 900.0));
        assert!(wakes(RigidBody::Static, 0.5));
    }

    /// A change of the whole scenery wakes every character, so the plain way has one in each tick.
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
            let world = plain.app().world_mut();
            world.resource_mut::<Survey>().note(Bounds::ALL);
            world.query::<&mut Neighbours>().iter_mut(world).for_each(|mut it| *it = default());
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
