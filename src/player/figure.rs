//! A jointed stand-in for a character, built from primitives.

use bevy::prelude::*;

use super::{
    body::{Body, NeedsStandIn, pose_blend},
    shadow, tether,
};
use crate::module::{CharacterView, Gait, ModuleRegistry, Pose};

/// The height and the hip height of the figure as it is built. It is scaled to its character.
const HEIGHT: f32 = 1.8;
const HIPS: f32 = 0.94;

/// Builds and poses a body for every character that has a [`Figure`].
#[derive(Clone, Copy, Debug, Default)]
pub struct FigurePlugin;

impl Plugin for FigurePlugin {
    fn build(&self, app: &mut App) {
        add_to(app);
    }
}

#[derive(Resource)]
struct HasFigures;

/// Models need it too, whether or not the game adds the plugin.
pub(super) fn add_to(app: &mut App) {
    if app.world().contains_resource::<HasFigures>() {
        return;
    }
    let can_draw = resource_exists::<Assets<Mesh>>.and_then(resource_exists::<Assets<StandardMaterial>>);
    app.insert_resource(HasFigures)
        .register_type::<Figure>()
        .add_systems(Update, (build.run_if(can_draw), pose).chain());
    shadow::plugin(app);
    tether::plugin(app);
}

/// Draws this character as a simple jointed figure. It needs [`FigurePlugin`].
///
/// It is posed from the [`CharacterView`] alone, as a game's own animation would be, in the poses
/// that the modules declare. A [`Model`](crate::art::Model) takes its place once that has loaded.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default)]
#[require(Visibility)]
pub struct Figure {
    /// The colour of its shirt, when it is built. Its alpha is that of the whole figure.
    pub color: Color,
}

impl Default for Figure {
    fn default() -> Self {
        Self { color: Color::srgb(0.9, 0.25, 0.2) }
    }
}

#[derive(Component)]
struct Skeleton {
    root: Entity,
    hips: Entity,
    spine: Entity,
    head: Entity,
    /// Shoulder and elbow, left and right.
    arms: [[Entity; 2]; 2],
    /// Hip and knee, left and right.
    legs: [[Entity; 2]; 2],
    pose: Pose,
    gait: Gait,
}

fn build(
    mut commands: Commands,
    figures: Query<(Entity, Option<&Figure>), (Without<Body>, Or<(With<Figure>, With<NeedsStandIn>)>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (character, figure) in &figures {
        let color = figure.cloned().unwrap_or_default().color;
        let alpha_mode = if color.alpha() < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        let [shirt, trousers, skin] = [color, Color::srgb(0.15, 0.2, 0.36), Color::srgb(0.95, 0.8, 0.65)]
            .map(|base_color| {
                let base_color = base_color.with_alpha(color.alpha());
                materials.add(StandardMaterial {
                    base_color,
                    alpha_mode,
                    perceptual_roughness: 0.9,
                    ..default()
                })
            });
        let mut parts = Vec::new();
        let mut joint = |parent, x, y| {
            commands.spawn((ChildOf(parent), Transform::from_xyz(x, y, 0.0), Visibility::Inherited)).id()
        };
        let limb = |radius: f32, length: f32| {
            Capsule3d::new(radius, length - radius)
                .mesh()
                .longitudes(10)
                .latitudes(6)
                .build()
                .translated_by(Vec3::NEG_Y * length / 2.0)
        };
        let block = |size: Vec3, at: Vec3| Mesh::from(Cuboid::from_size(size)).translated_by(at);
        let ball = |radius: f32, y: f32| Sphere::new(radius).mesh().uv(14, 10).translated_by(Vec3::Y * y);

        let root = joint(character, 0.0, 0.0);
        let hips = joint(root, 0.0, HIPS);
        let spine = joint(hips, 0.0, 0.04);
        let head = joint(spine, 0.0, 0.54);
        parts.extend([
            (hips, block(Vec3::new(0.33, 0.16, 0.21), Vec3::ZERO), &trousers),
            (spine, block(Vec3::new(0.38, 0.48, 0.23), Vec3::Y * 0.27), &shirt),
            (head, ball(0.14, 0.14), &skin),
            // A visor shows which way it faces.
            (head, block(Vec3::new(0.2, 0.06, 0.08), Vec3::new(0.0, 0.17, -0.11)), &trousers),
        ]);
        let arms = [-1.0, 1.0].map(|side| {
            let shoulder = joint(spine, side * 0.25, 0.46);
            let elbow = joint(shoulder, 0.0, -0.28);
            parts.extend([
                (shoulder, limb(0.06, 0.28), &shirt),
                (elbow, limb(0.05, 0.26), &skin),
                (elbow, ball(0.06, -0.28), &skin),
            ]);
            [shoulder, elbow]
        });
        let legs = [-1.0, 1.0].map(|side| {
            let hip = joint(hips, side * 0.1, -0.04);
            let knee = joint(hip, 0.0, -0.43);
            let shoe = block(Vec3::new(0.12, 0.08, 0.24), Vec3::new(0.0, -0.43, -0.05));
            parts.extend([
                (hip, limb(0.08, 0.43), &trousers),
                (knee, limb(0.065, 0.4), &trousers),
                (knee, shoe, &shirt),
            ]);
            [hip, knee]
        });
        for (parent, mesh, material) in parts {
            commands.spawn((ChildOf(parent), Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone())));
        }
        commands.entity(character).insert(Body(root));
        commands.entity(root).insert(Skeleton {
            root,
            hips,
            spine,
            head,
            arms,
            legs,
            pose: default(),
            gait: default(),
        });
    }
}

fn pose(
    time: Res<Time<Real>>,
    game_time: Res<Time>,
    registry: Option<Res<ModuleRegistry>>,
    mut figures: Query<(&ChildOf, &mut Skeleton)>,
    views: Query<&CharacterView>,
    mut joints: Query<&mut Transform>,
) {
    let Some(registry) = registry else { return };
    for (of, mut skeleton) in &mut figures {
        let Ok(view) = views.get(of.parent()) else { continue };
        skeleton.gait.advance(view, game_time.delta_secs());
        let wanted = registry.pose(view, skeleton.gait);
        // By the real clock, so that a paused or rewound character takes its pose too.
        skeleton.pose = skeleton.pose.blend(wanted, pose_blend(time.delta_secs()));
        let pose = &skeleton.pose;
        let mut turn = |joint, rotation: Quat| {
            if let Ok(mut transform) = joints.get_mut(joint) {
                transform.rotation = rotation;
            }
        };
        let forward = |degrees: f32| Quat::from_rotation_x(degrees.to_radians());
        turn(skeleton.hips, pose.body);
        turn(skeleton.spine, forward(-pose.bend));
        turn(skeleton.head, forward(pose.bend * 0.7));
        for (index, side) in [-1.0, 1.0].into_iter().enumerate() {
            let (arm, leg) = (pose.arms[index], pose.legs[index]);
            turn(
                skeleton.arms[index][0],
                forward(arm.swing) * Quat::from_rotation_z(side * arm.spread.to_radians()),
            );
            turn(skeleton.arms[index][1], forward(arm.fold));
            turn(
                skeleton.legs[index][0],
                forward(leg.swing) * Quat::from_rotation_z(side * leg.spread.to_radians()),
            );
            turn(skeleton.legs[index][1], forward(-leg.fold));
        }
        if let Ok([mut root, mut hips]) = joints.get_many_mut([skeleton.root, skeleton.hips]) {
            root.scale = Vec3::splat((view.standing_height / HEIGHT).max(0.01));
            hips.translation = Vec3::new(0.0, HIPS - pose.sink, -pose.ahead);
        }
    }
}
