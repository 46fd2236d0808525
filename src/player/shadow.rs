//! A blob on the ground under a character, to judge jumps by.

use avian3d::prelude::*;
use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::{RenderLayers, VisibilitySystems},
    light::NotShadowCaster,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::{body::Body, obstacles::Obstacles};
use crate::module::CharacterView;

/// The furthest that ground has a blob, in metres.
const DEEPEST: f32 = 100.0;

/// It floats this far over the ground, in metres, so that the two do not flicker.
const LIFT: f32 = 0.02;

/// Whether a character has a blob for a shadow. One with a `Figure` or a `Model` has `Auto` unless it has this.
///
/// On a character that the game draws itself, it needs [`FigurePlugin`](crate::FigurePlugin).
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default)]
#[require(Visibility)]
#[non_exhaustive]
pub enum Shadow {
    /// A blob, while no directional light casts shadows.
    #[default]
    Auto,
    /// Always a blob, which shows better than a slanting shadow where a jump will land.
    Blob,
    /// Never a blob.
    Off,
}

#[derive(Component)]
#[relationship(relationship_target = HasBlob)]
struct BlobOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = BlobOf, linked_spawn)]
struct HasBlob(Entity);

pub(super) fn plugin(app: &mut App) {
    let can_draw = resource_exists::<Assets<Mesh>>.and_then(resource_exists::<Assets<StandardMaterial>>);
    app.register_type::<Shadow>().add_systems(Update, add_blobs.run_if(can_draw)).add_systems(
        PostUpdate,
        place_blobs
            .run_if(any_with_component::<BlobOf>)
            .after(TransformSystems::Propagate)
            .before(VisibilitySystems::VisibilityPropagate),
    );
}

/// Of radius 1, facing up, and fading toward its rim.
fn disc() -> Mesh {
    const SIDES: u16 = 24;
    const RINGS: [(f32, f32); 3] = [(0.0, 0.55), (0.65, 0.5), (1.0, 0.0)];
    let around = |side: u16| Vec2::from_angle(std::f32::consts::TAU * f32::from(side) / f32::from(SIDES));
    let vertex = |(radius, alpha): (f32, f32), side| {
        ((around(side) * radius).extend(0.0).yzx(), [0.0, 0.0, 0.0, alpha])
    };
    let (positions, colors): (Vec<_>, Vec<_>) =
        RINGS.iter().flat_map(|ring| (0..SIDES).map(|side| vertex(*ring, side))).unzip();
    let quad = |inner: u16| {
        let next = inner - inner % SIDES + (inner + 1) % SIDES;
        [inner, inner + SIDES, next + SIDES, inner, next + SIDES, next]
    };
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; positions.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U16((0..2 * SIDES).flat_map(quad).collect()))
}

fn add_blobs(
    mut commands: Commands,
    characters: Query<
        (Entity, Option<&Shadow>, Option<&HasBlob>, Option<&RenderLayers>),
        Or<(With<Body>, With<Shadow>)>,
    >,
    lights: Query<&DirectionalLight>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut look: Local<Option<(Mesh3d, MeshMaterial3d<StandardMaterial>)>>,
) {
    let has_real_shadows = lights.iter().any(|light| light.shadow_maps_enabled);
    for (character, shadow, blob, layers) in &characters {
        let is_wanted = match shadow.unwrap_or(&Shadow::Auto) {
            Shadow::Auto => !has_real_shadows,
            Shadow::Blob => true,
            Shadow::Off => false,
        };
        match blob {
            Some(HasBlob(blob)) if !is_wanted => commands.entity(*blob).try_despawn(),
            None if is_wanted => {
                let look = look.get_or_insert_with(|| {
                    let material =
                        StandardMaterial { unlit: true, alpha_mode: AlphaMode::Blend, ..default() };
                    (Mesh3d(meshes.add(disc())), MeshMaterial3d(materials.add(material)))
                });
                let layers = layers.cloned().unwrap_or_default();
                commands.spawn((
                    BlobOf(character),
                    Name::new("Blob shadow"),
                    look.clone(),
                    layers,
                    Visibility::Hidden,
                    NotShadowCaster,
                ));
            }
            _ => {}
        }
    }
}

fn place_blobs(
    mut blobs: Query<(&BlobOf, &mut Transform, &mut GlobalTransform, &mut Visibility)>,
    characters: Query<
        (&CharacterView, &GlobalTransform, Option<&Position>, &InheritedVisibility),
        (Without<BlobOf>, Or<(With<Body>, With<Shadow>)>),
    >,
    (space, obstacles): (SpatialQuery, Obstacles),
) {
    for (&BlobOf(character), mut transform, mut global, mut visibility) in &mut blobs {
        let place = || {
            let (view, drawn, position, _) =
                characters.get(character).ok().filter(|(.., shown)| shown.get())?;
            // Colliders are where the last tick left them, and a deck is drawn as late as its rider.
            let feet = position.filter(|_| view.grounded).map_or(drawn.translation(), |position| position.0);
            let down = Dir3::new(-view.up).ok()?;
            let blocks = |collider| obstacles.blocks(collider, character, None);
            let hit = space.cast_ray_predicate(
                feet - down * view.radius,
                down,
                DEEPEST,
                false,
                &default(),
                &blocks,
            );
            let under =
                hit.map(|hit| (hit.distance - view.radius, hit.normal * hit.normal.dot(view.up).signum()));
            // On the very edge of something, it is still that which bears it.
            let borne = view.ground.map(|ground| (0.0, ground.normal));
            let (depth, normal) =
                under.filter(|(depth, _)| borne.is_none() || *depth < view.radius).or(borne)?;
            let normal = normal.try_normalize()?;
            Some(Transform {
                translation: drawn.translation() + down * depth + normal * LIFT,
                rotation: Quat::from_rotation_arc(Vec3::Y, normal),
                scale: Vec3::splat(
                    view.radius * (0.8 + 0.6 / (1.0 + depth.max(0.0) / view.standing_height.max(0.01))),
                ),
            })
        };
        let placed = place();
        visibility.set_if_neq(if placed.is_some() { Visibility::Inherited } else { Visibility::Hidden });
        if let Some(placed) = placed.filter(|placed| *placed != *transform) {
            *transform = placed;
            *global = placed.into();
        }
    }
}
