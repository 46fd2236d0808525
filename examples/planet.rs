//! Walking round a small planet: `cargo run --example planet --features editor`.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_character_modules::{enhanced_input::*, prelude::*};

mod common;

const RADIUS: f32 = 12.0;

fn main() {
    App::new()
        .add_plugins((common::plugin, CharacterInputPlugin))
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, stand_away_from_the_center)
        .add_systems(Update, common::capture_cursor)
        .run();
}

fn stand_away_from_the_center(mut characters: Query<(&Position, &mut CharacterUp)>) {
    for (position, mut up) in &mut characters {
        up.0 = Dir3::new(position.0).unwrap_or(up.0);
    }
}

fn spawn(mut builder: common::Builder, assets: Res<AssetServer>) {
    let ground = builder.look(Sphere::new(RADIUS).mesh().uv(96, 48), 110.0);
    builder.commands.spawn((RigidBody::Static, Collider::sphere(RADIUS), ground));
    for index in 1..30 {
        let turn = Quat::from_rotation_y(index as f32 * 2.4)
            * Quat::from_rotation_x((1.0 - index as f32 / 15.0).acos());
        let pose = Transform::from_translation(turn * Vec3::Y * RADIUS).with_rotation(turn);
        builder.block(Vec3::new(2.0, [2.0, 4.0, 8.4][index % 3], 2.0), Vec3::ZERO, 220.0).insert(pose);
    }

    let preset = CharacterPreset(assets.load(presets::MODERN_PLATFORMER));
    let player = (
        preset,
        InputBindings::default().actions(),
        Figure::default(),
        Transform::from_xyz(0.0, RADIUS, 0.0),
    );
    let camera = CharacterCamera {
        pitch: -30.0,
        distance: 8.0,
        ..CharacterCamera::third_person(builder.commands.spawn(player).id())
    };
    builder.commands.spawn((common::lens(), camera));
}
