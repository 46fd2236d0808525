//! Keeping avian's components and the body in step.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    Suspended,
    body::{Body, Report},
    easing::Easing,
    tolerance::MAX_SPEED,
};

/// Adding this and taking it off again rounds to 2⁻²⁴.
const SNAP: f64 = (3 << 27) as f64;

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
    mut characters: Query<(
        &mut Body,
        &Position,
        &Rotation,
        &mut LinearVelocity,
        Option<&mut SleepTimer>,
        Has<Suspended>,
    )>,
) {
    for (mut body, position, rotation, mut velocity, sleep, suspended) in &mut characters {
        // To avian it looks still, and would be put to sleep and woken twice a second.
        if let Some(mut sleep) = sleep.filter(|_| body.found != (position.0, rotation.0)) {
            sleep.0 = 0.0;
        }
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

/// What the game and avian see of the body.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Published {
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    velocity: &'static mut LinearVelocity,
    easing: &'static mut Easing,
}

impl PublishedItem<'_, '_> {
    /// Even a body at rest needs this, to undo the rounding of avian's step.
    pub fn write_pose(&mut self, (position, rotation): (Vec3, Quat)) {
        self.position.set_if_neq(Position(position));
        self.rotation.set_if_neq(Rotation(rotation));
    }

    /// Writes pose and velocity, where they changed.
    pub fn write(&mut self, body: &mut Body, report: &Report) {
        // On a grid of 60 nm, so that feet on a floor at 0 are not at -1e-17.
        let pose = ((body.feet + SNAP - SNAP).as_vec3(), body.rotation());
        body.published = Some(pose);
        self.write_pose(pose);
        body.publish_velocity(&mut self.velocity);
        if report.teleported {
            *self.easing = default();
        }
    }
}

impl Body {
    pub fn publish_velocity(&mut self, velocity: &mut Mut<LinearVelocity>) {
        self.published_velocity = self.world_velocity();
        velocity.set_if_neq(LinearVelocity(self.published_velocity));
    }
}
