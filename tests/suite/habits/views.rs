//! Cameras among collision layers, and on platforms.

use avian3d::prelude::*;
use bevy_character_modules::{CameraLayers, contacts::PassThrough};

use super::game::*;
use crate::harness::*;

fn cameras(app: &mut App) {
    app.add_plugins(CharacterCameraPlugin);
}

#[test]
fn a_camera_stays_out_of_what_blocks_its_character_or_of_its_own_layers() {
    at_each_frame_rate_with(cameras, |mut game| {
        let hedge = game
            .spawn((CollisionLayers::new(0b10, LayerMask::ALL), cuboid([20.0, 20.0, 0.2], [0.0, 0.0, 2.0])));
        let camera = game.spawn(CharacterCamera::third_person(game.player));
        let is_pulled_in = |game: &mut Game| game.play(1.5).drawn(camera).translation().z < 2.0;
        assert!(is_pulled_in(&mut game));
        game.player().insert(CollisionLayers::new(1, 1));
        assert!(!is_pulled_in(&mut game));
        game.player().insert(CharacterMotor { solid_layers: LayerMask(0b11), ..default() });
        assert!(is_pulled_in(&mut game));
        game.player().insert(PassThrough(vec![hedge]));
        assert!(!is_pulled_in(&mut game));
        game.world().entity_mut(camera).insert(CameraLayers(LayerMask(0b10)));
        assert!(is_pulled_in(&mut game));
    });
}

#[test]
fn in_first_person_the_view_turns_evenly_with_a_turntable() {
    at_each_frame_rate_with(cameras, |mut game| {
        let table =
            (RigidBody::Kinematic, AngularVelocity(Vec3::Y * 2.0), cuboid([9.0, 0.2, 9.0], [0.0, 0.1, 0.0]));
        game.spawn(table);
        let eyes = game.spawn(CharacterCamera::first_person(game.player));
        let behind = game.spawn(CharacterCamera::third_person(game.player));
        let mut before = game.queue(Teleport::to(vec3(1.0, 0.3, 0.0))).play(0.5).drawn(eyes).forward();
        game.watch(4.0, |game| {
            let now = game.drawn(eyes).forward();
            near(before.cross(*now).y.asin() * game.frame_rate, 2.0, 0.02);
            before = now;
        });
        assert_eq!(game.world().get::<CharacterCamera>(behind).unwrap().yaw, 0.0);
    });
}

#[test]
fn in_first_person_it_looks_the_way_that_it_was_spawned_and_teleported_under_any_parent() {
    at_each_frame_rate_with(cameras, |mut game| {
        game.player = game.spawn((walker(), Transform::from_xyz(5.0, 0.0, 0.0).looking_to(Vec3::X, Vec3::Y)));
        let eyes = game.spawn((CharacterCamera::first_person(game.player), ChildOf(game.player)));
        near_point(game.play(0.2).drawn(eyes).forward().into(), Vec3::X, 1e-4);
        let arrived = game.queue(Teleport::to(Vec3::Z * 9.0).facing(Dir3::Z)).play(0.2).drawn(eyes);
        near_point(arrived.forward().into(), Vec3::Z, 1e-4);
        near_point(arrived.translation(), vec3(0.0, 1.656, 9.0), 1e-3);
    });
}

#[test]
fn a_camera_without_its_plugin_says_so() {
    at_each_frame_rate(|mut game| {
        game.spawn(CharacterCamera::third_person(game.player));
        assert!(matches!(&game.complaints()[..], [only] if only.contains("CharacterCameraPlugin")));
    });
}
