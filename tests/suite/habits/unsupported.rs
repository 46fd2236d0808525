//! What a character does not do gets one warning, which names the way that works.

use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;

use super::game::*;
use crate::harness::*;

fn mesh() -> Collider {
    Collider::trimesh(vec![Vec3::ZERO, Vec3::X, Vec3::Z], vec![[0, 1, 2]])
}

fn push(game: &mut Game) {
    let push = |mut forces: Single<Forces, With<Intent>>| forces.apply_force(Vec3::X);
    game.world().run_system_once(push).unwrap();
}

#[test]
fn each_gets_one_warning() {
    // What the game does in each frame, and the words of the warning.
    let habits: [(fn(&mut Game), [&str; 2]); 15] = [
        (
            |game| _ = game.spawn((Collider::sphere(1.0), Sensor, ActiveCollisionHooks::MODIFY_CONTACTS)),
            ["CollisionHooks", "PassThrough"],
        ),
        (|game| _ = game.player().insert(CollisionMargin(0.1)), ["CollisionMargin", "skin"]),
        (|game| game.world().insert_resource(Gravity(Vec3::NEG_Y)), ["Gravity", "AirMove"]),
        (|game| _ = game.player().insert(GravityScale(0.5)), ["GravityScale", "CharacterUp"]),
        (|game| _ = game.player().insert(ConstantForce(Vec3::X)), ["forces", "Knock"]),
        (|game| _ = game.player().insert(LinearDamping(0.5)), ["LinearDamping", "drag"]),
        (|game| _ = game.player().insert(MaxLinearSpeed(2.0)), ["MaxLinearSpeed", "speed"]),
        (|game| _ = game.spawn((Water, cuboid([1.0; 3], [9.0, 0.0, 0.0]))), ["Water", "Sensor"]),
        (push, ["forces", "Knock"]),
        (|game| _ = game.player().insert(AngularVelocity(Vec3::Y)), ["AngularVelocity", "Transform"]),
        (|game| _ = game.spawn((Water, Sensor, mesh())), ["Water", "convex hull"]),
        (
            |game| _ = game.spawn((Water, Transform::IDENTITY, children![(Sensor, mesh())])),
            ["Water", "convex hull"],
        ),
        (
            |game| game.player().get_mut::<CharacterMotor>().unwrap().height = 0.4,
            ["shorter than it is wide", "radius"],
        ),
        (
            |game| game.player().get_mut::<Transform>().unwrap().translation.x += 0.01,
            ["tick after tick", "Nudge"],
        ),
        (|game| game.player().get_mut::<Position>().unwrap().x += 0.01, ["tick after tick", "Nudge"]),
    ];
    for (habit, words) in habits {
        at_each_frame_rate(|mut game| {
            let complaints = game.watch(1.0, habit).complaints();
            let is_right =
                matches!(&complaints[..], [only] if words.iter().all(|words| only.contains(words)));
            assert!(is_right, "{words:?}: {complaints:?}");
        });
    }
}

#[test]
fn a_nudge_in_each_frame_and_a_teleport_now_and_then_get_none() {
    at_each_frame_rate(|mut game| {
        let nudge = bevy_character_modules::commands::Nudge(Vec3::X / game.frame_rate);
        near(game.watch(1.0, |game| _ = game.queue(nudge)).play(0.1).feet().x, 1.0, 1e-3);
        (0..20).for_each(|_| _ = game.queue(Teleport::to(Vec3::ZERO)).play(0.2));
        assert_eq!(game.complaints(), [""; 0]);
    });
}
