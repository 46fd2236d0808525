//! Footsteps by surface, lava and fall damage.

use avian3d::prelude::*;
use bevy_character_modules::{contacts::*, messaging::Emitted};

use super::game::*;
use crate::harness::*;

fn drain<M: Message>(game: &mut Game) -> Vec<M> {
    game.world().resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn the_view_and_its_messages_tell_of_the_ground_a_sensor_and_a_wall() {
    at_each_frame_rate(|mut game| {
        let lava = game.spawn(cuboid([4.0, 0.2, 9.0], [0.0, 0.1, -6.5]));
        let smoke = game.spawn((Sensor, cuboid([4.0, 1.0, 0.5], [0.0, 1.0, -4.0])));
        let wall = game.spawn(cuboid([4.0, 3.0, 1.0], [0.0, 1.75, -7.0]));
        let floor = game.floor;
        assert_eq!((game.view().ground.unwrap().collider, game.view().touching()), (floor, &[floor][..]));

        let mut changes = Vec::new();
        game.stick(AHEAD).watch(3.0, |game| {
            changes.extend(drain::<ContactMessage>(game).iter().map(|message| message.change))
        });
        let (grounds, touches): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|change| matches!(change, ContactChange::Ground { .. }));
        assert!(
            matches!(grounds[..], [ContactChange::Ground { from, to, .. }] if [from, to] == [floor, lava].map(Some)),
            "{grounds:?}"
        );
        let began = Vec::from_iter(
            touches.iter().copied().filter(|change| matches!(change, ContactChange::Began(_))),
        );
        assert_eq!(began, [lava, smoke, wall].map(ContactChange::Began));
        assert!(
            touches.len() == 5
                && [floor, smoke].iter().all(|left| touches.contains(&ContactChange::Ended(*left)))
        );

        // It rests by now, and a wall that goes must still be told of.
        game.stick(STILL).play(1.0).world().despawn(wall);
        assert_eq!(game.play(0.1).view().touching(), [lava]);
    });
}

#[test]
fn footsteps_come_in_turn_with_their_ground_and_not_from_a_ride_or_a_wall() {
    at_each_frame_rate(|mut game| {
        let gravel = game.spawn((Conveyor(Vec3::X), cuboid([99.0, 0.2, 9.0], [0.0, 0.0, -9.5])));
        game.spawn(cuboid([99.0, 3.0, 1.0], [0.0, 1.5, -11.0]));
        game.player().insert(Footsteps::default());
        let walk = |game: &mut Game, seconds| {
            let mut steps = Vec::new();
            game.watch(seconds, |game| {
                steps.extend(drain::<Emitted<Footstep>>(game).iter().map(|step| step.message))
            });
            steps
        };
        let steps = walk(game.stick(AHEAD), 2.5);
        assert_eq!(
            Vec::from_iter(steps.iter().map(|step| step.ground.collider)),
            [[game.floor; 4], [gravel; 4]].concat()
        );
        assert!(steps.windows(2).all(|pair| pair[0].is_left != pair[1].is_left));
        near(steps[1].ground.point.z - steps[2].ground.point.z, 0.6 + 0.14 * 5.0, 0.08);
        assert_eq!(walk(&mut game, 1.0), []);
    });
}

/// The speed, the height and the flight of each landing since this was last asked.
fn landings(game: &mut Game) -> Vec<(f32, f32, &'static str)> {
    let landing = |event| match event {
        CharacterEvent::Landed { speed, height, flight, .. } => Some((speed, height, flight)),
        _ => None,
    };
    game.events.drain(..).filter_map(landing).collect()
}

#[test]
fn a_landing_tells_the_height_fallen_and_the_flight() {
    at_each_frame_rate(|mut game| {
        game.spawn(cuboid([2.0, 6.0, 2.0], [0.0, 3.0, -20.0]));
        for (jumps, height, flight) in [(false, 6.0, "fall"), (true, 7.2, Jump::FLIGHT)] {
            game.queue(Teleport::to(vec3(0.0, 6.0, -20.0))).stick(AHEAD).play(0.2).intent().set(JUMP, jumps);
            let [(_, fallen, ended)] = landings(game.play(2.0))[..] else { panic!("{:?}", game.events) };
            near(fallen, height, 0.02);
            assert_eq!(ended, flight);
        }
    });
}

#[test]
fn a_launch_pad_is_no_hard_landing_solid_or_a_sensor() {
    for is_sensor in [false, true] {
        at_each_frame_rate(|mut game| {
            let pad = game.spawn((LaunchPad(Vec3::Y * 20.0), cuboid([2.0, 0.2, 2.0], [9.0, 0.0, 0.0])));
            if is_sensor {
                game.world().entity_mut(pad).insert(Sensor);
            }
            game.queue(Teleport::to(vec3(9.0, 12.0, 0.0))).play(6.0);
            assert_eq!(game.count("launched"), 3);
            assert!(landings(&mut game).iter().all(|&(speed, height, _)| speed == 0.0 && height == 0.0));
            game.world().despawn(pad);
            let (speed, height, flight) = landings(game.play(2.0))[0];
            assert!(
                speed > 19.0 && height > 9.9 && flight == Knockback::LAUNCHED,
                "{speed} {height} {flight}"
            );
        });
    }
}
