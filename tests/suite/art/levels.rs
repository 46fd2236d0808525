//! A scene from Bevy's own glTF loader as a level.

use avian3d::prelude::*;
use bevy_character_modules::{
    art::{GltfLevel, LevelReady, LevelStatus, ModelStatus},
    declaring::{Declare, Marker},
    scenario::Simulator,
};

use super::{
    generated::{Glb, Triangles, town},
    headless::headless,
    studio::{Studio, on_body},
};
use crate::{habits::game::Game, harness::*};

#[allow(dead_code, reason = "its `main` opens a window")]
#[path = "../../../examples/own_art/main.rs"]
mod own_art;

use own_art::Coin;

fn declare_coins(app: &mut App) {
    app.declare(|names| _ = names.marker(Marker::new::<Coin>("coin").volume()));
}

/// With no other floor. The level starts to load in the next frame.
fn start(frame_rate: f32, glb: &Glb, place: Transform) -> (Studio, Entity) {
    let mut game = Studio::with(frame_rate, &[("level.glb", glb)], declare_coins);
    let (floor, player, scene) = (game.floor, game.player, WorldAssetRoot(game.load("level.glb#Scene0")));
    game.world().despawn(floor);
    game.world().despawn(player);
    game.player = game.spawn(crate::habits::game::walker());
    let level = game.spawn((scene, GltfLevel::default(), place));
    (game, level)
}

fn await_level(game: &mut Game, level: Entity) -> LevelStatus {
    let status = move |game: &mut Game| *game.world().get::<LevelStatus>(level).unwrap();
    status(game.until_loaded(|game| status(game) != LevelStatus::Loading))
}

#[test]
fn a_game_and_simulate_give_the_same_path() {
    // Up the stairs and the ladder, into the pool, and up the ivy.
    for (at, stick, state) in [
        (vec3(0.0, 0.0, 8.0), AHEAD, "Ladder"),
        (vec3(-4.0, 0.0, 2.5), Vec3::NEG_X, "Swim"),
        (vec3(9.0, 0.0, 0.0), heading(5.0), "ClimbWall"),
    ] {
        let (mut game, level) = start(64.0, &town(), Transform::default());
        await_level(&mut game, level);
        game.play(0.1);
        let file = game.folder.path().join("level.glb").display().to_string();
        let simulator = Simulator::new(declare_coins);
        let mut run =
            Scene::level(&file).preset("modern_platformer").at(at.x, at.y, at.z).start_in(&simulator);
        let mut frames = run.stick(stick).seconds(1.0);
        frames.extend(run.tap(JUMP).seconds(3.0));
        assert!(frames.ever_in(state));

        let old = game.player;
        game.world().despawn(old);
        game.player = game.spawn(Transform::from_translation(at));
        simulator.parse_preset(r#"(extends: "modern_platformer")"#).unwrap().apply_to(&mut game.player());
        game.stick(stick);
        for frame in frames {
            if frame.tick == 65 {
                game.intent().tap(JUMP);
            }
            near_point(game.frame().feet(), frame.position, 1e-3);
            assert_eq!(game.view().state, frame.state);
        }
    }
}

#[test]
fn a_character_waits_for_the_level_and_starts_at_its_spawn() {
    let place = Transform::from_xyz(0.0, -0.1, 1.0)
        .with_rotation(Quat::from_rotation_y(1.0))
        .with_scale(Vec3::splat(2.0));
    let (mut game, level) = start(30.0, &town(), place);
    let mut cursor = bevy::ecs::message::MessageCursor::<LevelReady>::default();
    game.until_loaded(|game| {
        let is_ready = game.world().get(level) == Some(&LevelStatus::Ready);
        assert!(is_ready || game.feet() == Vec3::ZERO);
        is_ready
    });
    let ready = *cursor.read(game.app.world().resource()).next().unwrap();
    game.queue(ready.teleport()).play(0.5);
    near_point(game.feet(), place * vec3(0.0, 0.0, 4.0), 1e-3);
    near_point(game.view().facing, *place.forward(), 1e-3);
    // Through the flowers, to the first step, which is now too high.
    game.stick(*place.forward()).play(3.0);
    near_point(game.feet(), place * vec3(0.0, 0.0, GIRTH / 2.0), 0.02);
    assert_eq!(game.complaints(), [""; 0]);
}

#[test]
fn a_collider_goes_with_its_node_and_has_the_markers_that_a_game_puts_there() {
    let (mut game, level) = start(60.0, &town(), Transform::default());
    await_level(&mut game, level);
    let world = game.world();
    let house =
        world.query::<(Entity, &Name)>().iter(world).find(|(_, name)| name.as_str() == "House").unwrap().0;
    assert_eq!(world.query::<&Coin>().iter(world).count(), 4);
    world.entity_mut(house).insert(Climbable);
    game.player().insert(ClimbWall::default());
    game.queue(Teleport::to(vec3(3.0, 0.0, -6.0))).stick(AHEAD).play(1.0).intent().tap(JUMP);
    game.play(0.5);
    assert_eq!(game.view().state, Some("ClimbWall"));
    game.world().despawn(house);
    assert!(game.play(2.0).feet().z < -12.0);
}

#[test]
fn what_bevy_cannot_draw_is_still_solid_and_a_missing_file_holds_nobody() {
    let mut glb = Glb::default();
    glb.solid(None, json!({}), Triangles::block([-5.0, -2.0, -5.0], [5.0, -1.0, 5.0]), Color::WHITE);
    glb.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    let (mut game, level) = start(60.0, &glb, Transform::default());
    assert_eq!(await_level(&mut game, level), LevelStatus::Ready);
    near(game.play(1.0).feet().y, -1.0, 1e-3);
    let world = game.world();
    assert_eq!(world.query_filtered::<(), (With<Collider>, With<Mesh3d>)>().iter(world).count(), 1);

    let missing = WorldAssetRoot(game.load("missing.glb#Scene0"));
    game.world().despawn(level);
    let level = game.spawn((missing, GltfLevel::default()));
    assert_eq!(await_level(&mut game, level), LevelStatus::Failed);
    assert!(game.play(1.0).feet().y < -4.0 && game.complaints().concat().contains("missing.glb"));
}

#[test]
fn the_example_is_a_game_in_under_60_lines() {
    assert!(include_str!("../../../examples/own_art/main.rs").lines().count() < 60);
    let mut game = Game::new(60.0, |app| {
        let file_path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/own_art/assets").to_owned();
        app.add_plugins((
            headless(AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() }),
            own_art::game,
        ));
    });
    let (floor, walker, world) = (game.floor, game.player, game.world());
    world.despawn(floor);
    world.despawn(walker);
    game.player =
        game.world().query_filtered::<Entity, With<KeyboardControls>>().single(game.app.world()).unwrap();
    let coins = |game: &mut Game| game.world().query::<&Coin>().iter(game.app.world()).count();
    game.until_loaded(|game| coins(game) == 4 && game.player().get() == Some(&ModelStatus::Ready));
    game.keys().press(KeyCode::KeyW);
    game.until_loaded(|game| coins(game) == 2).play(0.4);
    assert!(game.feet().y > 5.0 && on_body(&game, "right_hand").y > 1.6);
}
