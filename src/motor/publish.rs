//! Keeping avian's components and the body in step.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{Suspended, body::Body, easing::Easing, tolerance::MAX_SPEED};

const GRID: f64 = (1 << 24) as f64;

/// A command that puts a character somewhere else, at rest and holding nothing.
///
/// Writing its `Transform` or `Position` does the same on the next tick.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_character_modules::prelude::*;
/// fn respawn(mut commands: Commands, player: Single<Entity, With<CharacterMotor>>) {
///     commands.entity(*player).queue(Teleport::to(Vec3::ZERO).facing(Dir3::X));
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Teleport {
    feet: Vec3,
    facing: Option<Dir3>,
}

impl Teleport {
    /// To where the feet go, in world space.
    pub fn to(feet: Vec3) -> Self {
        Self { feet, facing: None }
    }

    /// Turns the character too.
    pub fn facing(self, facing: Dir3) -> Self {
        Self { facing: Some(facing), ..self }
    }
}

impl EntityCommand for Teleport {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        let id = entity.id();
        let Ok((mut body, rotation)) = entity.get_components_mut::<(&mut Body, &Rotation)>() else {
            return warn!("{id} cannot teleport: it has no CharacterMotor");
        };
        if !self.feet.is_finite() {
            return warn!("character {id} cannot teleport to {}", self.feet);
        }
        let rotation =
            self.facing.map_or(rotation.0, |facing| Transform::IDENTITY.looking_to(facing, body.up).rotation);
        // Unlike any position, so that a teleport to the same spot counts too.
        if let Some((published, _)) = &mut body.published {
            *published = Vec3::NAN;
        }
        set_pose(&mut entity, self.feet, rotation);
    }
}

/// Writes a world pose to avian's components and to `Transform`, with nothing drawn between.
pub(crate) fn set_pose(entity: &mut EntityWorldMut, position: Vec3, rotation: Quat) {
    let world = Transform::from_translation(position).with_rotation(rotation);
    let parent = entity.get::<ChildOf>().and_then(|of| entity.world().get::<GlobalTransform>(of.parent()));
    let local = parent.map_or(world, |parent| GlobalTransform::from(world).reparented_to(parent));
    if let Ok(mut parts) =
        entity.get_components_mut::<(&mut Position, &mut Rotation, &mut Transform, &mut Easing)>()
    {
        (parts.0.0, parts.1.0) = (position, rotation);
        (parts.2.translation, parts.2.rotation) = (local.translation, local.rotation);
        *parts.3 = Easing::at(&local);
    }
}

/// Hides the body's own velocity from the solver, which would fire any crate in its way with it,
/// and notes the pose and the velocity that the game has written.
pub(crate) fn present_to_solver(
    mut characters: Query<(&mut Body, &Position, &Rotation, &mut LinearVelocity, Has<Suspended>)>,
) {
    for (mut body, position, rotation, mut velocity, suspended) in &mut characters {
        body.found = (position.0, rotation.0);
        let edit = velocity.0 - body.published_velocity;
        if edit != Vec3::ZERO && edit.length_squared().is_finite() {
            body.velocity = (body.velocity + edit).clamp_length_max(MAX_SPEED);
            if edit.dot(body.up) > 0.01 {
                body.footing = None;
            }
        }
        let shown = if suspended { Vec3::ZERO } else { body.carried + body.drift };
        if velocity.0 != shown || body.published_velocity != shown {
            (velocity.0, body.published_velocity) = (shown, shown);
        }
    }
}

/// Writes pose, velocity and collider, where they changed.
pub(crate) fn commit(
    mut characters: Query<
        (&mut Body, &mut Position, &mut Rotation, &mut LinearVelocity, &mut Collider),
        Without<Suspended>,
    >,
) {
    for (mut body, mut position, mut rotation, mut velocity, mut collider) in &mut characters {
        // On a grid of 60 nm, so that feet on a floor at 0 are not at -1e-17.
        let pose = (((body.feet * GRID).round() / GRID).as_vec3() + 0.0, body.rotation());
        body.published = Some(pose);
        body.published_velocity = body.world_velocity();
        position.set_if_neq(Position(pose.0));
        rotation.set_if_neq(Rotation(pose.1));
        velocity.set_if_neq(LinearVelocity(body.published_velocity));
        let size =
            collider.shape().as_capsule().map(|shape| (shape.radius, (shape.segment.a.y, shape.segment.b.y)));
        if size != Some((body.radius, body.collider_span())) {
            *collider = body.collider();
        }
    }
}
