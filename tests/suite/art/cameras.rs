//! A preset's camera, and what a camera sees of its character.

use avian3d::prelude::*;
use bevy::camera::visibility::VisibleEntities;
use bevy_character_modules::art::{CameraSettings, Shadow};

use super::{
    generated::Hero,
    studio::{Studio, meshes},
};
use crate::{
    habits::game::{Game, cuboid},
    harness::*,
};

const EYES: Vec3 = Vec3::new(0.0, 1.656, 0.0);

fn film(game: &mut Game, camera: &str) -> Entity {
    let text = format!(r#"(modules: {{"GroundMove": (), "AirMove": (), "Jump": ()}}, camera: {camera})"#);
    simulator().parse_preset(&text).unwrap().apply_to(&mut game.player());
    let camera = game.spawn((Camera3d::default(), CharacterCamera::third_person(game.player)));
    game.play(0.5);
    camera
}

/// From the character's eyes.
fn offset(game: &Game, camera: Entity) -> Vec3 {
    game.drawn(camera).translation() - game.drawn(game.player).translation() - EYES
}

#[test]
fn a_preset_sets_each_view_and_another_takes_it_back() {
    let mut game = Studio::new(60.0, &[]);
    game.spawn((RigidBody::Static, cuboid([1.0, 9.0, 9.0], [3.0, 0.0, 0.0])));
    // The fixed views look at its chest.
    for (text, expected) in [
        (r#"(view: "first_person")"#, Vec3::ZERO),
        (r#"(view: "side", distance: 12, yaw: 90, pitch: 0)"#, vec3(12.0, -EYES.y / 3.0, 0.0)),
        (
            r#"(view: "top_down", distance: 20, pitch: -90, field_of_view: 30)"#,
            vec3(0.0, 20.0 - EYES.y / 3.0, 0.17),
        ),
    ] {
        let camera = film(&mut game, text);
        near_point(offset(&game, camera), expected, 0.02);
        let Some(Projection::Perspective(lens)) = game.app.world().get(camera) else {
            panic!("it has no lens")
        };
        near(lens.fov.to_degrees(), game.get::<CameraSettings>().field_of_view, 1e-3);

        simulator().parse_preset(r#"(extends: "stealth")"#).unwrap().apply_to(&mut game.player());
        game.play(1.0);
        assert_eq!(
            game.world().get::<CharacterCamera>(camera).unwrap().perspective,
            Perspective::ThirdPerson
        );
        game.world().despawn(camera);
    }
}

#[test]
fn lag_look_ahead_and_recentring_are_the_same_at_any_frame_rate() {
    for frame_rate in [30.0, 144.0] {
        for (values, along) in [("lag: 0.2", -1.0), ("look_ahead: 2", 2.0)] {
            let mut game = Studio::new(frame_rate, &[]);
            let camera = film(&mut game, &format!(r#"(view: "side", distance: 12, {values})"#));
            near(offset(game.stick(Vec3::X).play(3.0), camera).x, along, 0.03);
            near(offset(game.stick(STILL).play(3.0), camera).x, 0.0, 0.03);
        }
        let mut game = Studio::new(frame_rate, &[]);
        let camera = film(&mut game, "(recentre: 1)");
        near_point(offset(game.stick(Vec3::X).play(2.5), camera).with_y(0.0), Vec3::X * -5.8, 0.1);
    }
}

#[test]
fn a_model_fades_when_the_camera_comes_close_and_is_never_seen_from_its_own_eyes() {
    let mut game = Studio::of(60.0, &Hero::default());
    let (camera, mesh) = (film(&mut game, "()"), meshes(&mut game)[0]);
    let mut opacity_at = |distance| {
        game.player().get_mut::<CameraSettings>().unwrap().distance = distance;
        let world = game.play(2.0).app.world();
        let material = world.get::<MeshMaterial3d<StandardMaterial>>(mesh).unwrap();
        world.resource::<Assets<StandardMaterial>>().get(material).unwrap().base_color.alpha()
    };
    assert!((0.05..0.8).contains(&opacity_at(0.65)));
    assert_eq!([opacity_at(0.2), opacity_at(6.0)], [0.0, 1.0]);

    let sees = |game: &mut Game| {
        game.world().get::<VisibleEntities>(camera).unwrap().entities.values().flatten().any(|it| *it == mesh)
    };
    for view in [Perspective::FirstPerson, Perspective::Side, Perspective::FirstPerson] {
        game.player().get_mut::<CameraSettings>().unwrap().view = view;
        game.watch(0.3, |game| assert_eq!(sees(game), view == Perspective::Side));
    }
}

#[test]
fn a_blob_stays_on_the_ground_under_a_jump_unless_there_are_real_shadows() {
    let mut game = Studio::of(60.0, &Hero::default());
    let blob = |game: &mut Game| {
        let world = game.world();
        let mut all = world.query::<(&Name, &GlobalTransform, &InheritedVisibility)>();
        all.iter(world)
            .find(|(name, _, shown)| name.contains("shadow") && shown.get())
            .map(|(_, at, _)| at.translation())
    };
    game.stick(AHEAD).intent().set(JUMP, true);
    game.watch(0.3, |game| {
        near_point(blob(game).unwrap(), game.drawn(game.player).translation().with_y(0.0), 0.04)
    });
    assert!(game.feet().y > 1.0);
    game.spawn(DirectionalLight { shadow_maps_enabled: true, ..default() });
    assert_eq!(blob(game.play(0.1)), None);
    game.player().insert(Shadow::Blob);
    assert!(blob(game.play(0.1)).is_some());
}
