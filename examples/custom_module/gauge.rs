//! What the player sees: a fuel gauge on the character's back, and no can where one has been taken.

use bevy::prelude::*;
use bevy_character_modules::messaging::ModuleStates;

use super::{
    jetpack::{FuelCan, Jetpack},
    pickups::Taken,
};

const TANK: Vec3 = Vec3::new(0.26, 0.55, 0.14);
const TANK_BOTTOM: Vec3 = Vec3::new(0.0, 0.9, 0.24);

#[derive(Component)]
struct Gauge;

pub fn plugin(app: &mut App) {
    // `simulate` and `measure` have nothing to draw with.
    let can_draw = resource_exists::<Assets<StandardMaterial>>;
    app.add_systems(Update, (add_gauges, fill_gauges, show_cans).chain().run_if(can_draw));
}

fn add_gauges(
    characters: Query<Entity, Added<Jetpack>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    for character in &characters {
        let bar = Mesh::from(Cuboid::from_size(TANK)).translated_by(Vec3::Y * TANK.y / 2.0);
        let material = StandardMaterial { unlit: true, ..Color::srgb(1.0, 0.6, 0.1).into() };
        let look = (Mesh3d(meshes.add(bar)), MeshMaterial3d(materials.add(material)));
        commands.entity(character).with_child((Gauge, look, Transform::from_translation(TANK_BOTTOM)));
    }
}

fn fill_gauges(
    mut gauges: Query<(Entity, &ChildOf, &mut Transform), With<Gauge>>,
    jetpacks: Query<&Jetpack>,
    states: ModuleStates,
    mut commands: Commands,
) {
    for (gauge, &ChildOf(character), mut transform) in &mut gauges {
        let Ok(jetpack) = jetpacks.get(character) else {
            commands.entity(gauge).despawn();
            continue;
        };
        let burnt = states.get::<Jetpack>(character).copied().unwrap_or_default();
        transform.scale.y = (1.0 - burnt / jetpack.fuel).max(0.01);
    }
}

fn show_cans(mut cans: Query<(&mut Visibility, Has<Taken>), Or<(With<FuelCan>, With<Taken>)>>) {
    for (mut visibility, is_taken) in &mut cans {
        visibility.set_if_neq(if is_taken { Visibility::Hidden } else { Visibility::Inherited });
    }
}
