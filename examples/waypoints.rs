//! A character that follows waypoints by writing its `Intent`, over a crate and up a ledge:
//! `cargo run --example waypoints --features editor`.

use bevy::prelude::*;
use bevy_character_modules::prelude::*;

mod common;

const WAYPOINTS: [Vec3; 5] = [
    vec3(5.0, 0.0, 1.0),
    vec3(5.0, 0.0, -5.5),
    vec3(0.0, 0.0, -5.0),
    vec3(0.0, 4.2, -9.0),
    vec3(-6.0, 0.0, 0.0),
];

#[derive(Component, Default)]
struct Patrol {
    next: usize,
}

fn main() {
    App::new()
        .add_plugins(common::plugin)
        .add_systems(Startup, (common::spawn_course, spawn))
        .add_systems(FixedUpdate, patrol)
        .run();
}

fn spawn(mut builder: common::Builder, assets: Res<AssetServer>) {
    builder.commands.spawn((
        CharacterPreset(assets.load(presets::MODERN_PLATFORMER)),
        Patrol::default(),
        Figure::default(),
    ));
    builder.commands.spawn((
        common::lens(),
        Transform::from_xyz(0.0, 9.0, 13.0).looking_at(vec3(0.0, 1.5, -4.0), Vec3::Y),
    ));
    let marker = builder.look(Sphere::new(0.15), 320.0);
    builder.commands.spawn_batch(WAYPOINTS.map(|point| (marker.clone(), Transform::from_translation(point))));
}

fn patrol(mut walkers: Query<(&mut Patrol, &Transform, &CharacterView, &mut Intent)>) {
    for (mut patrol, transform, view, mut intent) in &mut walkers {
        let way = WAYPOINTS[patrol.next] - transform.translation;
        if way.length() < 0.5 {
            info!("reached waypoint {}", patrol.next);
            patrol.next = (patrol.next + 1) % WAYPOINTS.len();
        }
        intent.movement = way.with_y(0.0).normalize_or_zero() * 0.5;
        let is_blocked = view.grounded && view.speed < 0.5 * view.attempted_speed;
        intent.set(IntentButton::JUMP, is_blocked || view.velocity.y > 0.0);
    }
}
