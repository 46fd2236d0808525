//! Each mistake in setting a character up gets one message that names it.

use avian3d::prelude::*;
use bevy::{ecs::schedule::SingleThreadedExecutor, log::Level, time::TimeUpdateStrategy};

use crate::harness::*;

fn game<M>(plugins: impl bevy::app::Plugins<M>) -> App {
    log::start();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin)).add_plugins(plugins);
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).finish();
    // Lines are kept only on the test's own thread.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.world_mut().spawn((Collider::cuboid(100.0, 1.0, 100.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    app
}

fn working_game() -> App {
    game((
        AssetPlugin { watch_for_changes_override: Some(false), ..default() },
        PhysicsPlugins::default(),
        CharacterModulesPlugin,
    ))
}

fn walker() -> impl Bundle {
    (CharacterMotor::default(), GroundMove::default(), AirMove::default(), Intent::moving(Vec3::X))
}

fn messages_of_a_second(app: &mut App) -> Vec<String> {
    (0..64).for_each(|_| app.update());
    [log::take(Level::ERROR), log::warnings()].concat()
}

#[track_caller]
fn assert_says_once(app: &mut App, words: &str) {
    let messages = messages_of_a_second(app);
    assert!(matches!(&messages[..], [only] if only.contains(words)), "{messages:?}");
}

#[test]
fn no_physics_plugin_or_one_in_another_schedule() {
    let mut app = game(CharacterModulesPlugin);
    app.world_mut().spawn(walker());
    assert_says_once(&mut app, "add avian's `PhysicsPlugins`");

    let mut app = game((PhysicsPlugins::new(FixedUpdate), CharacterModulesPlugin));
    app.world_mut().spawn(walker());
    assert_says_once(&mut app, "they run in FixedPostUpdate and avian does not");
}

#[test]
fn the_same_schedule_as_avian_is_no_mistake() {
    let mut app = game((PhysicsPlugins::new(FixedUpdate), CharacterModulesPlugin::in_schedule(FixedUpdate)));
    let character = app.world_mut().spawn(walker()).id();
    assert_eq!(messages_of_a_second(&mut app), [""; 0]);
    near_point(app.world().get::<Transform>(character).unwrap().translation, Vec3::X * 4.4, 0.15);
}

#[test]
fn modules_with_no_motor_work_once_it_is_added() {
    let mut app = working_game();
    let character = app.world_mut().spawn((GroundMove::default(), AirMove::default(), Jump::default())).id();
    assert_says_once(&mut app, "has modules but no motor");
    app.world_mut().entity_mut(character).insert(CharacterMotor::default());
    assert_eq!(messages_of_a_second(&mut app), [""; 0]);
    assert_eq!(app.world().get::<CharacterView>(character).unwrap().state, Some("GroundMove"));
}

#[test]
fn a_collider_a_body_or_a_scale_of_its_own_and_it_still_walks() {
    let mistakes: [(fn(&mut EntityWorldMut), &str); 4] = [
        (|character| _ = character.insert(Collider::capsule(0.5, 1.0)), "has a Collider of its own"),
        (|character| _ = character.insert(RigidBody::Dynamic), "has a RigidBody that is not kinematic"),
        (|character| _ = character.insert(RigidBody::Static), "has a RigidBody that is not kinematic"),
        (|character| _ = character.insert(Transform::from_scale(Vec3::splat(2.0))), "is scaled"),
    ];
    for ((make, words), is_before_the_motor) in
        mistakes.into_iter().flat_map(|mistake| [(mistake, true), (mistake, false)])
    {
        let mut app = working_game();
        let mut character = app.world_mut().spawn_empty();
        if !is_before_the_motor {
            character.insert(walker());
        }
        make(&mut character);
        let character = character.insert(walker()).id();
        assert_says_once(&mut app, words);
        let character = app.world().entity(character);
        near_point(character.get::<Position>().unwrap().0, Vec3::X * 4.45, 0.1);
        assert_eq!(character.get::<Collider>().unwrap().shape().as_capsule().unwrap().radius, 0.3);
    }
}

#[test]
fn a_missing_preset_or_no_asset_plugin() {
    let mut app = working_game();
    let preset: Handle<Preset> = app.world().resource::<AssetServer>().load("gone.preset.ron");
    app.world_mut().spawn_batch([CharacterPreset(preset.clone()), CharacterPreset(preset.clone())]);
    while !app.world().resource::<AssetServer>().load_state(&preset).is_failed() {
        app.update();
    }
    // Bevy's own line, which gives the cause.
    log::take(Level::ERROR);
    assert_says_once(&mut app, "goes without its preset until gone.preset.ron can be loaded");

    let mut app = game((PhysicsPlugins::default(), CharacterModulesPlugin));
    app.world_mut().spawn(CharacterPreset::default());
    assert_says_once(&mut app, "presets need Bevy's `AssetPlugin`");
}
