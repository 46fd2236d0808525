//! Pause menus, input that is switched off, and input that is predicted.

use avian3d::prelude::*;
use bevy_character_modules::PackedIntent;

use super::game::*;
use crate::harness::*;

#[derive(Resource, PartialEq)]
struct Playing(bool);

#[test]
fn a_jump_that_is_pressed_in_a_pause_menu_or_to_close_it_does_not_come_after() {
    let pauses: [fn(&mut World, bool); 3] = [
        |world, is_on| {
            if is_on {
                world.resource_mut::<Time<Virtual>>().pause()
            } else {
                world.resource_mut::<Time<Virtual>>().unpause()
            }
        },
        |world, is_on| {
            if is_on {
                world.resource_mut::<Time<Physics>>().pause()
            } else {
                world.resource_mut::<Time<Physics>>().unpause()
            }
        },
        |world, is_on| world.insert_resource(Playing(!is_on)),
    ];
    for pause in pauses {
        let setup = |app: &mut App| {
            app.add_plugins(KeyboardPlugin).insert_resource(Playing(true));
            app.configure_sets(
                FixedPostUpdate,
                PhysicsSystems::StepSimulation.run_if(resource_equals(Playing(true))),
            );
            app.add_systems(Update, move |world: &mut World| {
                if world.resource::<ButtonInput<KeyCode>>().just_pressed(KeyCode::Enter) {
                    pause(world, false);
                }
            });
        };
        at_each_frame_rate_with(setup, |mut game| {
            game.player().insert(KeyboardControls::default());
            pause(game.world(), true);
            game.play(0.3).keys().press(KeyCode::Space);
            game.play(0.1).keys().release_all();
            game.play(0.1).keys().press(KeyCode::Space);
            game.keys().press(KeyCode::Enter);
            assert_eq!(game.play(0.5).count("jumped"), 0);
            game.keys().release_all();
            game.frame().keys().press(KeyCode::Space);
            assert_eq!(game.play(0.1).count("jumped"), 1);
        });
    }
}

#[test]
fn an_intent_drops_its_presses_and_keeps_what_is_held() {
    at_each_frame_rate(|mut game| {
        game.intent().set(JUMP, true);
        game.intent().clear_presses();
        assert!(game.play(0.2).count("jumped") == 0 && game.intent().is_held(JUMP));
    });
}

#[test]
fn without_its_keyboard_controls_it_stops() {
    at_each_frame_rate_with(
        |app| _ = app.add_plugins(KeyboardPlugin),
        |mut game| {
            game.player().insert(KeyboardControls::default());
            game.keys().press(KeyCode::KeyW);
            near(game.play(0.5).view().speed, 5.0, 1e-3);
            game.player().remove::<KeyboardControls>();
            assert_eq!(game.play(0.5).view().speed, 0.0);
        },
    );
}

#[cfg(feature = "bevy_enhanced_input")]
#[test]
fn an_input_context_hands_control_back_and_keeps_a_tap_within_one_frame() {
    use bevy_character_modules::enhanced_input::*;
    use bevy_enhanced_input::prelude::ContextActivity;

    let switches: [fn(&mut EntityWorldMut, bool); 2] = [
        |it, is_on| _ = it.insert(ContextActivity::<CharacterInput>::new(is_on)),
        |it, is_on| _ = if is_on { it.insert(CharacterInput) } else { it.remove::<CharacterInput>() },
    ];
    for switch in switches {
        at_each_frame_rate_with(
            |app| _ = app.add_plugins(CharacterInputPlugin),
            |mut game| {
                game.player().insert(InputBindings::default().actions());
                game.play(0.1).keys().press(KeyCode::KeyW);
                game.keys().press(KeyCode::KeyC);
                near_point(game.play(0.5).view().velocity, AHEAD * 5.0, 1e-3);
                switch(&mut game.player(), false);
                assert!(game.play(0.5).view().speed == 0.0 && game.intent().held().is_empty());
                near_point(game.stick(Vec3::X).play(0.5).view().velocity, Vec3::X * 5.0, 1e-3);

                game.keys().release_all();
                switch(&mut game.player(), true);
                game.play(0.5).keys().press(KeyCode::Space);
                game.keys().release(KeyCode::Space);
                assert_eq!((game.play(0.5).count("jumped"), game.view().speed), (1, 0.0));
            },
        );
    }
}

/// The packets that are yet to arrive, one for each tick.
#[derive(Resource, Default)]
struct Wire(std::collections::VecDeque<PackedIntent>);

fn receive(app: &mut App) {
    app.init_resource::<Wire>().add_systems(
        FixedUpdate,
        |mut wire: ResMut<Wire>, mut intent: Single<&mut Intent>| {
            if let Some(packet) = wire.0.pop_front() {
                **intent = packet.unpack(&[]);
            }
        },
    );
}

#[test]
fn a_press_counts_once_whether_its_packet_is_repeated_or_skipped() {
    // How often each packet is played: idle, a tap, idle, idle, a tap, a tap, idle.
    let plays = [
        ([1, 1, 1, 1, 0, 0, 0], 1),
        ([1, 6, 1, 1, 0, 0, 0], 1),
        ([1, 0, 3, 3, 0, 0, 0], 1),
        ([1, 4, 0, 9, 4, 4, 1], 3),
    ];
    for (plays, jumps) in plays {
        at_each_frame_rate_with(receive, |mut game| {
            game.player().insert(AirJump { count: 9, ..default() });
            let mut sender = Intent::default();
            for (is_tap, plays) in [false, true, false, false, true, true, false].into_iter().zip(plays) {
                if is_tap {
                    sender.tap(JUMP);
                }
                let packet = PackedIntent::take(&mut sender, &[]);
                game.world().resource_mut::<Wire>().0.extend(std::iter::repeat_n(packet, plays));
            }
            assert_eq!(game.play(0.6).count("jumped"), jumps, "{plays:?}");
        });
    }
}
