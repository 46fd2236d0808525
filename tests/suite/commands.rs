//! What a game does to a character: teleports, knocks, nudges and requests, in their order.

use avian3d::prelude::*;
use bevy_character_modules::commands::*;

use crate::harness::*;

const HIGH: Vec3 = vec3(0.0, 50.0, 0.0);

/// With no drag, so that a horizontal velocity stays as it is given.
fn falling() -> Scene {
    Scene::floor().module("AirMove", json!({"drag": 0})).modules(&["Knockback"])
}

fn write_velocity(velocity: Vec3) -> impl EntityCommand<Out = ()> {
    move |mut character: EntityWorldMut| character.get_mut::<LinearVelocity>().unwrap().0 = velocity
}

fn write_position(feet: Vec3) -> impl EntityCommand<Out = ()> {
    move |mut character: EntityWorldMut| character.get_mut::<Position>().unwrap().0 = feet
}

fn write_transform(feet: Vec3) -> impl EntityCommand<Out = ()> {
    move |mut character: EntityWorldMut| character.get_mut::<Transform>().unwrap().translation = feet
}

/// Each list of commands, with the speed along X that it leaves the character with.
const ORDERS: [(fn(&mut EntityCommands), f32); 14] = [
    (|it| _ = it.queue(Teleport::to(Vec3::Y * 9.0)).queue(write_transform(HIGH)), 0.0),
    (|it| _ = it.queue(write_transform(Vec3::Y * 9.0)).queue(Teleport::to(HIGH)), 0.0),
    (|it| _ = it.queue(write_position(Vec3::Y * 9.0)).queue(write_transform(HIGH)), 0.0),
    (|it| _ = it.queue(write_transform(HIGH)), 0.0),
    (|it| _ = it.queue(Teleport::to(HIGH)), 0.0),
    (|it| _ = it.queue(Teleport::to(HIGH).velocity(Vec3::X * 4.0)), 4.0),
    (|it| _ = it.queue(Knock(Vec3::X * 3.0)).queue(Teleport::to(HIGH)), 0.0),
    (|it| _ = it.queue(Teleport::to(HIGH)).queue(Knock(Vec3::X * 3.0)), 3.0),
    (|it| _ = it.queue(write_velocity(Vec3::X * 2.0)).queue(Teleport::to(HIGH)), 2.0),
    (|it| _ = it.queue(Teleport::to(HIGH)).queue(write_velocity(Vec3::X * 2.0)), 2.0),
    (|it| _ = it.queue(write_velocity(Vec3::X * 2.0)).queue(Teleport::to(HIGH).velocity(Vec3::X)), 1.0),
    (|it| _ = it.queue(write_transform(HIGH)).queue(write_velocity(Vec3::X * 2.0)), 2.0),
    (|it| _ = it.queue(write_position(HIGH)).queue(Knock(Vec3::X * 3.0)), 3.0),
    (|it| _ = it.queue(Knock(Vec3::X * 3.0)).queue(write_transform(HIGH)), 0.0),
];

/// Without the harness's checks, which take a move between two ticks for one within a tick.
#[track_caller]
fn assert_arrives(run: &mut Run, speed: f32) {
    let mut frames = std::iter::repeat_with(|| run.simulation.step().remove(0)).take(120);
    assert!(frames.any(|frame| frame.events.contains(&"teleported")));
    let frame = frames.nth(15).unwrap();
    near(frame.velocity.x, speed, 1e-4);
    near_point(frame.position.with_y(0.0), Vec3::X * speed * 0.26, 0.1);
    near(frame.position.y, 49.3, 0.2);
}

#[test]
fn commands_keep_their_order_from_any_schedule() {
    use bevy::ecs::schedule::ScheduleLabel;
    let schedules = [
        PreUpdate.intern(),
        FixedFirst.intern(),
        FixedUpdate.intern(),
        FixedLast.intern(),
        Update.intern(),
        Last.intern(),
    ];
    for schedule in schedules {
        for (order, speed) in ORDERS {
            let mut run = falling().start();
            run.stick(AHEAD).seconds(0.5);
            let character = run.stick(STILL).entity();
            let send = move |mut commands: Commands| order(&mut commands.entity(character));
            run.simulation.app().add_systems(schedule, send.run_if(run_once));
            assert_arrives(&mut run, speed);
        }
    }
}

#[test]
fn commands_keep_their_order_from_a_collision_observer() {
    for (order, speed) in ORDERS {
        let mut run = falling().start();
        let sensor = (Sensor, Collider::cuboid(2.0, 4.0, 1.0), Transform::from_xyz(0.0, 2.5, -2.5));
        run.world().spawn((sensor, CollisionEventsEnabled)).observe(
            move |start: On<CollisionStart>, mut commands: Commands| {
                let mut character = commands.entity(start.collider2);
                order(character.insert(Intent::default()));
            },
        );
        assert_arrives(run.stick(AHEAD), speed);
    }
}

#[test]
fn a_snapshot_holds_the_commands_that_wait() {
    let mut run = falling().start();
    run.seconds(0.1);
    let snapshot = run.queue(Teleport::to(HIGH)).queue(Knock(Vec3::X * 3.0)).snapshot();
    assert_arrives(&mut run, 3.0);
    snapshot.restore(&mut run.character());
    assert_arrives(&mut run, 3.0);
}

#[test]
fn a_nudge_keeps_the_state_and_the_velocity_and_stops_at_a_wall() {
    let scene = Scene::floor().and(block([2.0, 0.0, -50.0], [2.1, 9.0, 50.0]));
    let [mut nudged, mut plain] = [(); 2].map(|()| scene.start());
    for run in [&mut nudged, &mut plain] {
        run.stick(AHEAD).press(JUMP).seconds(0.2);
    }
    let (found, expected) = (nudged.queue(Nudge(Vec3::X)).tick(), plain.tick());
    near_point(found.position, expected.position + Vec3::X, 1e-5);
    assert_eq!((found.velocity, found.view.flight, found.events), (expected.velocity, Some("jump"), vec![]));
    near(nudged.queue(Nudge(Vec3::X * 30.0)).tick().position.x, 2.0 - GIRTH, 1e-3);
}

#[test]
fn a_nudge_on_foot_wakes_it_and_finds_its_ground_again() {
    let mut run = Scene::floor().and(block([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0])).at(0.0, 2.0, 0.0).start();
    run.seconds(1.0);
    let frame = run.queue(Nudge(Vec3::X * 0.5)).tick();
    assert!(frame.grounded && frame.position == vec3(0.5, 2.0, 0.0), "{frame:?}");
    near_point(run.queue(Nudge(Vec3::X * 2.0)).after(1.0).position, Vec3::X * 2.5, 1e-3);
}

fn at_a_ladder() -> Scene {
    let wall = block([-3.0, 0.0, -5.0], [3.0, 4.0, -0.9]);
    Scene::floor()
        .and(wall)
        .and(block([-0.3, 0.0, -0.9], [0.3, 4.0, -0.8]).tagged("ladder"))
        .modules(&["Ladder"])
}

#[test]
fn a_prompt_starts_a_ladder_at_its_foot_or_its_head_whichever_way_it_faces() {
    for (y, z, facing) in [(0.0, 0.0, AHEAD), (0.0, 0.0, BACK), (4.0, -1.5, AHEAD), (4.0, -1.5, Vec3::X)] {
        at_a_ladder().at(0.0, y, z).facing(facing).each(|run| {
            run.seconds(1.0);
            assert!(run.queue(StartModule::of::<Ladder>()).seconds(1.0).iter().all(is_in("Ladder")));
            near(run.feet().z, -0.8 + GIRTH + 0.02, 0.01);
        });
    }
}

#[test]
fn a_request_presses_the_buttons_of_the_module_that_it_names_and_of_no_other() {
    let mut run =
        Scene::floor().modules(&["Dash", "Fly"]).module("Crouch", json!({"mode": "toggle"})).start();
    run.seconds(0.1);
    near(run.queue(StartModule::named("dash")).after(1.0).position.z, -3.4, 0.1);
    assert_eq!(run.queue(StartModule::of::<Crouch>()).after(1.0).active, ["Crouch", "GroundMove"]);
    assert_eq!(run.queue(StartModule::of::<Fly>()).after(1.0).active, ["Fly"]);
    assert_eq!(run.queue(LetGo).after(1.0).active, ["GroundMove"]);
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    let mut run = at_a_ladder().modules(&["Sprint", "Fly", "Knockback"]).at(0.0, 0.0, 3.0).start();
    run.seconds(0.1);
    for (name, why) in [
        ("Ladder", "no ladder within Reach"),
        ("Sprint", "not moving"),
        ("Swim", "the character does not have it"),
    ] {
        run.queue(StartModule::named(name)).tick();
        let last = run.world().resource_mut::<Messages<CharacterMessage>>().drain().last().unwrap();
        assert!(
            matches!(last.event, CharacterEvent::StartRefused { module, reason, .. } if (module, reason) == (name, why)),
            "{last:?}"
        );
    }
    run.queue(StartModule::named("Lader")).queue(Nudge(Vec3::NAN));
    let warnings = log::warnings();
    assert!(warnings[0].contains(r#"did you mean "Ladder""#) && warnings[1].contains("NaN"), "{warnings:?}");
    assert_eq!(run.tick().position, Vec3::Z * 3.0);
    assert!(
        run.queue(Knock(Vec3::X)).queue(StartModule::of::<Fly>()).tick().events.contains(&"start_refused")
    );
}

#[test]
fn told_to_let_go_it_drops_from_any_hold_though_the_stick_still_pushes() {
    let wall = |height| block([-20.0, 0.0, -5.0], [20.0, height, -1.0]);
    let ledge = || Scene::floor().and(wall(2.8)).module("LedgeGrab", json!({"stick_delay": 9}));
    let holds = [
        ("Ladder", at_a_ladder(), AHEAD),
        ("ClimbWall", Scene::floor().and(wall(9.0).tagged("climbable")).modules(&["ClimbWall"]), AHEAD),
        ("LedgeGrab", ledge(), AHEAD),
        ("LedgeShimmy", ledge().modules(&["LedgeShimmy"]), heading(70.0)),
        ("Mantle", Scene::floor().and(wall(1.9)).module("Mantle", json!({"time": 3})), AHEAD),
    ];
    for (state, scene, stick) in holds {
        let mut run = scene.start();
        run.stick(AHEAD).press(JUMP).until(2.0, |frame| frame.view.hold.is_some());
        let hung = run.stick(stick).after(0.7);
        assert_eq!(hung.state, Some(state));
        assert!(run.queue(LetGo).seconds(0.25).iter().all(|frame| frame.view.hold.is_none()), "{state}");
        assert!(run.feet().y < hung.position.y - 0.3, "{state}");
    }
}

#[test]
fn letting_go_changes_nothing_for_a_walker() {
    let [mut told, mut plain] = [(); 2].map(|()| Scene::floor().start());
    for run in [&mut told, &mut plain] {
        run.stick(AHEAD).seconds(0.1);
    }
    assert_eq!(told.queue(LetGo).seconds(0.2), plain.seconds(0.2));
}

#[test]
fn a_velocity_that_is_written_unchanged_survives_a_teleport() {
    let mut run = falling().start();
    let velocity = run.stick(Vec3::X).after(0.5).velocity;
    assert_arrives(run.stick(STILL).queue(write_velocity(velocity)).queue(Teleport::to(HIGH)), 5.0);
}

#[test]
fn of_a_transform_and_a_position_the_later_write_counts_even_just_before_avians_writeback() {
    use bevy_character_modules::CharacterSystems;
    for is_transform_later in [false, true] {
        let mut run = falling().start();
        run.stick(AHEAD).seconds(0.5);
        let [by_transform, by_position] = if is_transform_later { [HIGH, Vec3::Y] } else { [Vec3::Y, HIGH] };
        let transform = move |mut it: Single<&mut Transform, With<Intent>>| it.translation = by_transform;
        let position = move |mut it: Single<&mut Position, With<Intent>>| it.0 = by_position;
        let writes =
            if is_transform_later { (position, transform).chain() } else { (transform, position).chain() };
        let writes =
            writes.run_if(run_once).after(CharacterSystems::Effects).before(PhysicsSystems::Writeback);
        run.stick(STILL).simulation.app().add_systems(FixedPostUpdate, writes);
        assert_arrives(&mut run, 0.0);
    }
}
