//! The ways in: bindings, the network and root motion.

use bevy_character_modules::PackedIntent;

use crate::harness::*;

#[test]
fn an_intent_survives_serde_exactly_and_packing_nearly() {
    const WAVE: IntentButton = IntentButton::new("wave");
    let rng = &mut fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let mut intent = Intent::default();
        (intent.movement, intent.look) = (heading(rng.f32() * 360.0) * rng.f32(), heading(rng.f32() * 360.0));
        for button in [JUMP, CROUCH, IntentButton::FLY, WAVE] {
            intent.set(button, rng.bool());
            intent.set(button, intent.is_held(button) && rng.bool());
        }
        assert_eq!(serde_json::from_str::<Intent>(&json!(intent).to_string()).unwrap(), intent);
        let unpacked = PackedIntent::take(&mut intent.clone(), &[WAVE]).unpack(&[WAVE]);
        near_point(unpacked.movement, intent.movement, 1e-4);
        near_point(unpacked.look, intent.look, 1e-4);
        assert_eq!((unpacked.held(), unpacked.pressed()), (intent.held(), intent.pressed()));
    }
    assert_eq!(PackedIntent::take(&mut Intent::moving(Vec3::NAN), &[]), PackedIntent::default());
}

fn animate(run: &mut Run, velocity: Option<Vec3>) -> &mut Run {
    run.tune(|intent: &mut Intent| intent.root_velocity = velocity)
}

#[test]
fn root_motion_covers_its_exact_distance_over_a_step_and_stops_at_a_wall() {
    let level = [block([1.0, 0.0, -5.0], [9.0, 0.2, 5.0]), block([4.0, 0.0, -5.0], [5.0, 3.0, 5.0])];
    Scene::floor().and_all(level).modules(&["RootMotion"]).facing(Vec3::X).each(|run| {
        let start = run.tick().position;
        near_point(animate(run, Some(AHEAD * 3.0)).after(1.0).position, start + vec3(3.0, 0.2, 0.0), 0.03);
        near(run.after(1.0).position.x, 4.0 - GIRTH, 1e-3);
        assert_eq!(animate(run, None).tick().state, Some("GroundMove"));
    });
}

#[test]
fn root_motion_is_scaled_steered_and_falls_unless_it_lifts() {
    let start = |values| {
        Scene::void().and(block([-9.0, -1.0, -2.0], [9.0, 0.0, 9.0])).module("RootMotion", values).start()
    };
    let rising = Some(vec3(0.0, 1.0, -2.0));
    assert!(animate(&mut start(json!({})), rising).after(2.0).position.y < -5.0);
    near_point(
        animate(&mut start(json!({"lifts": true, "scale": 2})), rising).after(1.0).position,
        vec3(0.0, 2.0, -4.0),
        1e-3,
    );
    near_point(
        animate(start(json!({"turn_rate": 45})).stick(Vec3::X), rising).after(1.0).facing,
        heading(45.0),
        1e-3,
    );
}

#[cfg(feature = "bevy_enhanced_input")]
#[test]
fn two_players_have_their_own_keys_mouse_and_gamepad() {
    use bevy::input::mouse::AccumulatedMouseMotion;
    use bevy_character_modules::{enhanced_input::*, scenario::Simulator};
    use bevy_enhanced_input::prelude::GamepadDevice;

    simulator();
    let simulator = Simulator::new(|app| {
        app.add_plugins((CharacterInputPlugin, CharacterCameraPlugin))
            .init_resource::<ButtonInput<KeyCode>>();
        app.init_resource::<AccumulatedMouseMotion>();
    });
    let mut run = Scene::floor().another_at(Vec3::X * 5.0).start_in(&simulator);
    let pad = run.world().spawn(Gamepad::default()).id();
    let devices = [
        InputBindings { gamepad: GamepadDevice::None, ..default() },
        InputBindings { keys: None, mouse_sensitivity: 0.0, gamepad: pad.into(), ..default() },
    ];
    for (player, devices) in run.simulation.characters().to_vec().into_iter().zip(devices) {
        run.world().entity_mut(player).insert(devices.actions());
        run.world().spawn(CharacterCamera::third_person(player));
    }
    run.tick();
    run.world().resource_mut::<AccumulatedMouseMotion>().delta = Vec2::X * 600.0;
    run.tick();
    run.world().resource_mut::<AccumulatedMouseMotion>().delta = Vec2::ZERO;
    run.world().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::KeyW);
    run.world().get_mut::<Gamepad>(pad).unwrap().analog_mut().set(GamepadAxis::LeftStickY, 1.0);
    run.seconds(0.5);
    near_point(run.frames[0].velocity, Vec3::X * 5.0, 0.01);
    near_point(run.frames[1].velocity, AHEAD * 5.0, 0.01);

    run.world().get_mut::<Gamepad>(pad).unwrap().analog_mut().set(GamepadAxis::RightStickX, 1.0);
    run.seconds(0.5);
    run.world().get_mut::<Gamepad>(pad).unwrap().analog_mut().set(GamepadAxis::RightStickX, 0.0);
    run.seconds(0.5);
    near_point(run.frames[1].velocity, Vec3::X * 5.0, 0.05);

    run.world().get_mut::<Gamepad>(pad).unwrap().analog_mut().set(GamepadButton::South, 1.0);
    assert!(run.tick().grounded && !run.frames[1].grounded);
    run.world().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::Space);
    assert!(!run.tick().grounded);
}
