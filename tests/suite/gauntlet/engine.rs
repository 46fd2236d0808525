//! The engine around the motor: sensors, layers, clocks, frames, teleports, up, and bad numbers.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::time::TimeUpdateStrategy;

use crate::harness::*;

const ALL: [&str; 6] = ["LedgeGrab", "ClimbWall", "Ladder", "Mantle", "Crouch", "PlatformRide"];

/// A step, a slope and a ledge, straight ahead.
fn course() -> Scene {
    let pieces = [
        block([-3.0, 0.0, -2.5], [3.0, 0.25, -1.5]),
        ramp(-4.0, 20.0, 2.0),
        block([-3.0, 0.0, -30.0], [3.0, 3.1, -7.0]),
    ];
    Scene::floor().and_all(pieces).modules(&ALL)
}

fn play_course(run: &mut Run) -> Vec<Frame> {
    let frames = [run.stick(AHEAD).seconds(1.2), run.press(JUMP).seconds(2.5)].concat();
    assert!(frames.ever_in("LedgeGrab") && (run.feet().y - 3.1).abs() < 0.01);
    frames
}

#[test]
fn sensors_change_no_path_and_still_tell_the_game() {
    let door = block([-1.0, 0.0, -1.1], [1.0, 2.0, -1.0]);
    let sensors = [
        door,
        block([-1.0, 0.0, -3.8], [1.0, 0.2, -3.0]),
        block([-1.0, 2.6, -6.9], [1.0, 2.7, -4.0]),
        block([-1.0, 0.0, -6.9], [1.0, 2.9, -6.7]),
    ];
    let mut run = course().and_all(sensors.map(|piece| piece.tagged("sensor"))).start();
    #[derive(Resource, Default)]
    struct Entered(std::collections::HashSet<Entity>);
    run.world().init_resource::<Entered>();
    for index in 4..8 {
        // avian reads the marker when the collider is inserted.
        let collider = run.piece(index).get::<Collider>().cloned().unwrap();
        run.piece(index).insert((CollisionEventsEnabled, collider)).observe(
            |hit: On<CollisionStart>, mut entered: ResMut<Entered>| _ = entered.0.insert(hit.collider1),
        );
    }
    let path = |frames: Vec<Frame>| frames.into_iter().map(|frame| frame.position).collect::<Vec<_>>();
    assert_eq!(path(play_course(&mut run)), path(play_course(&mut course().start())));
    assert_eq!(run.world().resource::<Entered>().0.len(), 4);
}

#[test]
fn every_pairing_of_layers_follows_the_two_way_rule_within_a_tick() {
    let mut run =
        Scene::void().and(block([-3.0, -9.0, -5.0], [3.0, 1.5, -GIRTH - 0.01])).modules(&ALL).start();
    for bits in 0..256_u32 {
        let [own, other] = [bits, bits >> 4].map(|bits| CollisionLayers::new(bits & 3, bits >> 2 & 3));
        run.character().insert(own);
        run.piece(0).insert(other);
        let by_probe = run.teleport(Vec3::ZERO).stick(AHEAD).tick().state == Some("LedgeGrab");
        let by_ground = run.teleport(vec3(0.0, 1.5, -2.0)).tick().grounded;
        assert_eq!([by_probe, by_ground], [own.interacts_with(other); 2], "{own:?} {other:?}");
    }
}

#[test]
fn solid_layers_keep_the_level_solid_when_contacts_are_filtered_out() {
    let mut run = course().motor(json!({"solid_layers": 1})).start();
    run.character().insert(CollisionLayers::new(2, 4));
    play_course(&mut run);
}

#[test]
fn far_from_the_origin_the_outcome_is_the_same_and_the_rest_is_still() {
    let home = play_course(&mut course().start());
    for distance in [1e3, 5e3, 1e4] {
        let place = Isometry3d::from_translation(vec3(0.6, 0.1, -0.8) * distance);
        let mut run = course().varied(Variation { place, ..default() }).start();
        let far = play_course(&mut run);
        near_point(run.feet(), home.last().unwrap().position, 0.02);
        assert!(far.iter().zip(&home).all(|(far, home)| far.state == home.state));
        run.stick(STILL).seconds(0.5);
        assert!(run.seconds(2.0).wander() <= 4.0 * distance * f32::EPSILON);
    }
}

#[test]
fn any_up_gives_the_same_path() {
    let upright = play_course(&mut course().start());
    for up in [Vec3::NEG_Y, Vec3::X, Vec3::ONE.normalize()] {
        let place = Isometry3d::from_rotation(Quat::from_rotation_arc(Vec3::Y, up));
        let turned = play_course(&mut course().varied(Variation { place, ..default() }).start());
        turned
            .iter()
            .zip(&upright)
            .for_each(|(turned, upright)| near_point(turned.position, upright.position, 5e-3));
    }
}

#[test]
fn walks_once_round_a_planet_on_the_ground() {
    for rate in [30.0, 64.0, 240.0] {
        let mut run = Scene::void()
            .and(Piece::shape(json!({"Sphere": 10}), Vec3::ZERO))
            .at(0.0, 10.0, 0.0)
            .rate(rate)
            .start();
        let mut up = Vec3::Y;
        for tick in 0.. {
            run.character().insert(CharacterUp(Dir3::new(up).unwrap()));
            let frame = run.stick(up.cross(Vec3::X)).tick();
            assert!(frame.grounded && frame.position.x.abs() < 5e-3 && tick < 14 * rate as u32);
            near(frame.position.length(), 10.0, 5e-3);
            let before = std::mem::replace(&mut up, frame.position.normalize());
            if before.z > 0.0 && up.z <= 0.0 {
                break;
            }
        }
    }
}

fn frames_of(run: &mut Run, seconds: f64) -> &mut App {
    run.simulation.app().insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)))
}

#[derive(Resource, Default)]
struct Seen(Vec<(Vec3, CharacterView)>);

/// Plays the course by the tick, however the ticks fall into frames, and returns every tick's state.
fn by_the_tick(
    frame_time: f64,
    mut before_frame: impl FnMut(&mut World, usize),
) -> Vec<(Vec3, CharacterView)> {
    let mut run = course().start();
    let app = frames_of(&mut run, frame_time).init_resource::<Seen>();
    app.add_systems(FixedUpdate, |seen: Res<Seen>, mut intent: Single<&mut Intent>| {
        intent.movement = AHEAD;
        intent.set(JUMP, seen.0.len() >= 77);
    });
    let see = |mut seen: ResMut<Seen>, character: Single<(&Position, &CharacterView)>| {
        seen.0.push((character.0.0, character.1.clone()))
    };
    app.add_systems(
        FixedLast,
        see.run_if(|seen: Res<Seen>, feet: Single<&Position, With<Intent>>, time: Res<Time<Physics>>| {
            !time.is_paused() || seen.0.last().unwrap().0 != feet.0
        }),
    );
    while app.world().resource::<Seen>().0.len() < 240 {
        let ticks = app.world().resource::<Seen>().0.len();
        before_frame(app.world_mut(), ticks);
        app.update();
    }
    app.world_mut().resource_mut::<Seen>().0.drain(..240).collect()
}

#[test]
fn any_frame_rate_and_a_hitch_give_identical_states() {
    let steady = by_the_tick(1.0 / 64.0, |_, _| {});
    assert!(steady.iter().any(|(_, view)| view.phase == "pull_up"));
    for rate in [15.0, 144.0, 500.0] {
        let mut hitched = false;
        let uneven = by_the_tick(1.0 / rate, |world, tick| {
            let seconds = if tick > 80 && !std::mem::replace(&mut hitched, true) { 2.0 } else { 1.0 / rate };
            world.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
        });
        assert!(uneven == steady);
    }
}

#[test]
fn pausing_or_scaling_either_clock_changes_no_path() {
    let steady = by_the_tick(1.0 / 64.0, |_, _| {});
    assert!(steady[85].1.flight.is_some() && steady[150].1.phase == "pull_up");
    for speed in [0.1, 4.0] {
        assert!(
            by_the_tick(1.0 / 64.0, |world, _| world
                .resource_mut::<Time<Virtual>>()
                .set_relative_speed(speed))
                == steady
        );
    }
    let pauses: [fn(&mut World, bool); 2] = [
        |world, on| {
            if on {
                world.resource_mut::<Time<Virtual>>().pause()
            } else {
                world.resource_mut::<Time<Virtual>>().unpause()
            }
        },
        |world, on| {
            if on {
                world.resource_mut::<Time<Physics>>().pause()
            } else {
                world.resource_mut::<Time<Physics>>().unpause()
            }
        },
    ];
    for pause in pauses {
        let mut frame = 0;
        let paused = by_the_tick(1.0 / 64.0, |world, _| {
            frame += 1;
            pause(world, (85..115).contains(&frame) || (180..210).contains(&frame));
        });
        assert!(paused == steady && frame > 295);
    }
}

#[test]
fn a_hundred_taps_of_one_frame_are_a_hundred_jumps() {
    #[derive(Resource, Default)]
    struct Jumps(usize);
    for rate in [240, 20] {
        let mut run = Scene::floor().module("Jump", json!({"height": 0.1, "min_height": 0.1})).start();
        let character = run.character().insert(KeyboardControls::default()).id();
        let app = frames_of(&mut run, 1.0 / f64::from(rate))
            .init_resource::<Jumps>()
            .init_resource::<ButtonInput<KeyCode>>();
        KeyboardPlugin.build(app);
        app.add_systems(
            Last,
            move |mut messages: MessageReader<CharacterMessage>, mut jumps: ResMut<Jumps>| {
                jumps.0 += messages
                    .read()
                    .filter(|message| {
                        message.character == character
                            && matches!(message.event, CharacterEvent::Jumped { .. })
                    })
                    .count();
            },
        );
        for frame in 0..100 * (rate * 3 / 10 + 1) {
            let mut keys = app.world_mut().resource_mut::<ButtonInput<KeyCode>>();
            keys.reset_all();
            if frame % (rate * 3 / 10 + 1) == 0 {
                keys.press(KeyCode::Space);
            }
            app.update();
        }
        assert_eq!(app.world().resource::<Jumps>().0, 100);
    }
}

#[test]
fn is_drawn_evenly_between_ticks_on_foot_and_riding() {
    for (rate, rides) in [(45.0, false), (144.0, false), (45.0, true), (144.0, true)] {
        let platform =
            block([-30.0, -1.0, -3.0], [30.0, 0.0, 3.0]).moving(Vec3::X * if rides { 5.0 } else { 0.0 });
        let mut run = Scene::void().and(platform).modules(&ALL).start();
        run.stick(if rides { STILL } else { Vec3::X }).seconds(0.5);
        let drawn: Vec<_> = (0..100)
            .map(|_| {
                frames_of(&mut run, 1.0 / rate).update();
                // A game that only turns its character must not disturb that.
                run.character().get_mut::<Transform>().unwrap().rotate_y(0.01);
                [
                    run.character().get::<Transform>().unwrap().translation.x,
                    run.piece(0).get::<Transform>().unwrap().translation.x,
                ]
            })
            .collect();
        for pair in drawn[2..].windows(2) {
            near((pair[1][0] - pair[0][0]) * rate as f32, 5.0, 0.1);
            assert!(!rides || ((pair[1][0] - pair[1][1]) - (pair[0][0] - pair[0][1])).abs() < 1e-4);
        }
    }
}

/// A character in each state, by name.
fn in_every_state() -> impl Iterator<Item = (Run, &'static str)> {
    let cases = [
        ("GroundMove", 0.0, ""),
        ("AirMove", 0.0, ""),
        ("Crouch", 0.0, ""),
        ("LedgeGrab", 2.6, ""),
        ("Mantle", 1.3, ""),
        ("ClimbWall", 9.0, "climbable"),
        ("Ladder", 9.0, "ladder"),
    ];
    cases.into_iter().map(|(state, top, tag)| {
        let wall = block([-1.0, -1.0, -3.0], [1.0, top, -0.4]);
        let mut run =
            Scene::floor().and(if tag.is_empty() { wall } else { wall.tagged(tag) }).modules(&ALL).start();
        run.stick(AHEAD).hold(
            [&[JUMP][..], &[CROUCH], &[]]
                [usize::from(state == "Crouch") + 2 * usize::from(state == "GroundMove")],
        );
        run.until(1.0, |frame| frame.active.contains(&state));
        assert!(run.after(0.2).active.contains(&state));
        (run, state)
    })
}

#[test]
fn a_teleport_of_any_kind_from_any_schedule_arrives_holding_nothing_with_no_smear() {
    const THERE: Vec3 = vec3(20.0, 0.0, 20.0);
    let ways: [fn(EntityWorldMut); 3] = [
        |mut character| character.get_mut::<Transform>().unwrap().translation = THERE,
        |mut character| character.get_mut::<Position>().unwrap().0 = THERE,
        |character| Teleport::to(THERE).apply(character),
    ];
    for (way, is_fixed) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        for (mut run, state) in in_every_state() {
            let (character, from) = (run.stick(STILL).hold(&[]).character().id(), run.feet());
            let teleport = (move |world: &mut World| way(world.entity_mut(character))).run_if(run_once);
            let app = frames_of(&mut run, 1.0 / 144.0);
            if is_fixed {
                app.add_systems(FixedUpdate, teleport)
            } else {
                app.add_systems(Update, teleport)
            };
            let mut has_arrived = false;
            for _ in 0..20 {
                app.update();
                let drawn = app.world().get::<Transform>(character).unwrap().translation;
                assert!(
                    drawn.distance(THERE) < 1e-3 || (!has_arrived && drawn.distance(from) < 0.3),
                    "{state}: drawn at {drawn}"
                );
                has_arrived |= drawn.distance(THERE) < 1e-3;
            }
            let view = app.world().get::<CharacterView>(character).unwrap();
            assert!(has_arrived && view.hold.is_none() && view.state == Some("GroundMove"), "{state}");
        }
    }
}

#[test]
fn removing_disabling_retuning_or_switching_in_any_state_makes_no_pop_and_no_stuck_state() {
    for change in 0..4 {
        for (mut run, state) in in_every_state() {
            let mut preset = json!({"modules": {"GroundMove": {}, "AirMove": {}, "Jump": {}}});
            ALL.iter().for_each(|name| preset["modules"][name] = json!({}));
            let whole = preset.clone();
            match change {
                0 => _ = preset["modules"].as_object_mut().unwrap().remove(state),
                1 => preset["modules"][state]["enabled"] = json!(false),
                2 => preset["motor"] = json!({"radius": 0.45, "height": 2.2}),
                _ => preset = json!("modern_platformer"),
            }
            let frames = [vec![run.now().clone()], run.switch(preset).seconds(0.5)].concat();
            assert!(frames[..3].wander() < 0.22, "{state} {change}");
            assert_eq!(frames[1].active.contains(&state), change > 1, "{state} {change}");
            run.switch(whole).assert_free();
        }
    }
}

#[test]
fn a_taller_body_waits_for_room() {
    let mut run = Scene::floor().and(block([-2.0, 2.0, -2.0], [2.0, 3.0, 2.0])).start();
    run.tick();
    assert_eq!(run.tune(|motor: &mut CharacterMotor| motor.height = 2.5).after(0.3).height, 1.8);
    assert_eq!(run.stick(AHEAD).after(1.0).height, 2.5);
}

#[test]
fn a_wider_body_is_eased_out_of_a_wedge() {
    let wall = |x: f32, degrees: f32| {
        block([x, 0.0, -6.0], [x + 0.5, 3.0, 2.0])
            .turned_about(Vec3::NEG_Z * 6.0, Quat::from_rotation_y(degrees.to_radians()))
    };
    let mut run = Scene::floor().and(wall(0.0, 10.0)).and(wall(-0.5, -10.0)).start();
    run.stick(AHEAD).seconds(2.0);
    run.stick(Vec3::ZERO).seconds(0.5);
    let frames = run.tune(|motor: &mut CharacterMotor| motor.radius = 0.6).seconds(5.0);
    let fastest = frames.windows(2).map(|pair| pair.wander() / run.dt()).fold(0.0, f32::max);
    assert!(fastest < 1.51, "{fastest} m/s");
    assert_eq!(run.now().view.radius, 0.6);
}

#[test]
fn a_suspended_character_is_the_games_to_move_and_then_goes_on() {
    let unbroken = Scene::floor().start().press(JUMP).seconds(0.5);
    let mut run = Scene::floor().start();
    run.press(JUMP).seconds(0.25);
    run.character().insert(Suspended);
    assert_eq!(run.seconds(0.5).wander(), 0.0);
    run.character().remove::<Suspended>();
    assert_eq!(run.after(0.25).position, unbroken.last().unwrap().position);

    run.character().insert((Suspended, Transform::from_xyz(4.0, 0.0, 0.0)));
    run.checks = default();
    run.tap(JUMP).seconds(0.5);
    run.character().remove::<Suspended>();
    assert!(run.seconds(0.2).iter().all(|frame| frame.grounded && frame.position == Vec3::X * 4.0));
}

#[test]
fn a_bad_number_anywhere_gets_one_warning_and_leaves_it_usable() {
    let faults: [fn(&mut Run, f32); 7] = [
        |run, bad| _ = run.tune(|intent: &mut Intent| intent.movement.x = bad),
        |run, bad| _ = run.tune(|intent: &mut Intent| intent.look.z = bad),
        |run, bad| _ = run.tune(|ground: &mut GroundMove| ground.speed = bad),
        |run, bad| _ = run.tune(|air: &mut AirMove| air.gravity = bad),
        |run, bad| _ = run.tune(|motor: &mut CharacterMotor| motor.radius = bad),
        |run, bad| run.piece(1).get_mut::<Position>().unwrap().x = bad,
        |run, bad| _ = run.tune(|position: &mut Position| position.y = bad),
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        for bad in [f32::NAN, f32::INFINITY, -1e30] {
            let mut run = Scene::floor()
                .and(block([-1.0, 0.0, -1.0], [1.0, 0.2, 1.0]))
                .modules(&ALL)
                .at(0.0, 0.2, 0.0)
                .start();
            run.piece(1).insert(RigidBody::Kinematic);
            run.seconds(0.2);
            for _ in 0..10 {
                fault(&mut run, bad);
                run.tick();
            }
            assert_eq!(log::warnings().len(), 1, "fault {index} with {bad}");
            assert!(run.after(0.5).grounded && run.feet().length() < 0.3, "fault {index} with {bad}");
            run.look(AHEAD).assert_free();
        }
    }
}
