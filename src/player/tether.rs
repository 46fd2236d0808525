//! The line that a character swings from.

use avian3d::prelude::Position;
use bevy::{
    camera::visibility::{RenderLayers, VisibilitySystems},
    prelude::*,
};

use super::body::Body;
use crate::module::CharacterView;

/// In metres.
const RADIUS: f32 = 0.025;

#[derive(Component)]
#[relationship(relationship_target = HasLine)]
struct LineOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = LineOf, linked_spawn)]
struct HasLine(Entity);

pub(super) fn plugin(app: &mut App) {
    let can_draw = resource_exists::<Assets<Mesh>>.and_then(resource_exists::<Assets<StandardMaterial>>);
    app.add_systems(Update, add_lines.run_if(can_draw)).add_systems(
        PostUpdate,
        place_lines
            .run_if(any_with_component::<LineOf>)
            .after(TransformSystems::Propagate)
            .before(VisibilitySystems::VisibilityPropagate),
    );
}

fn add_lines(
    mut commands: Commands,
    characters: Query<(Entity, &CharacterView, Option<&RenderLayers>), (With<Body>, Without<HasLine>)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    for (character, _, layers) in characters.iter().filter(|(_, view, _)| view.tether.is_some()) {
        commands.spawn((
            LineOf(character),
            Name::new("Tether"),
            Mesh3d(meshes.add(Cylinder::new(RADIUS, 1.0).mesh().resolution(6))),
            MeshMaterial3d(materials.add(Color::srgb(0.85, 0.7, 0.45))),
            layers.cloned().unwrap_or_default(),
            Visibility::Hidden,
        ));
    }
}

fn place_lines(
    mut lines: Query<(&LineOf, &mut Transform, &mut GlobalTransform, &mut Visibility)>,
    characters: Query<(&CharacterView, &GlobalTransform, Option<&Position>), (With<Body>, Without<LineOf>)>,
) {
    for (&LineOf(character), mut transform, mut global, mut visibility) in &mut lines {
        let placed = characters.get(character).ok().and_then(|(view, drawn, position)| {
            // The body is drawn between two ticks, and its hands with it.
            let lag = position.map_or(Vec3::ZERO, |position| drawn.translation() - position.0);
            let (hands, top) = (view.hold?.point + lag, view.tether?);
            let (way, length) = Dir3::new_and_length(top - hands).ok()?;
            Some(Transform {
                translation: hands.midpoint(top),
                rotation: Quat::from_rotation_arc(Vec3::Y, *way),
                scale: Vec3::new(1.0, length, 1.0),
            })
        });
        visibility.set_if_neq(if placed.is_some() { Visibility::Inherited } else { Visibility::Hidden });
        if let Some(placed) = placed {
            *transform = placed;
            *global = placed.into();
        }
    }
}
