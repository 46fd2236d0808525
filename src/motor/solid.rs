//! Colliders as a character sees them: what they are, and how they moved this tick.

use avian3d::prelude::*;
use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};

use super::tolerance::TELEPORT_SPEED;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    position: Vec3,
    rotation: Quat,
}

impl Pose {
    pub fn position(&self) -> DVec3 {
        self.position.as_dvec3()
    }

    pub fn rotation(&self) -> DQuat {
        self.rotation.as_dquat().normalize()
    }
}

/// Where a collider is, and was a tick ago, which is how far it carries and shoves.
///
/// Every collider has one. Save and restore it with the pose of any that moves, to roll back.
// Characters read only this of each other, so the order in which they move never matters.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct PoseHistory {
    pub(super) current: Option<Pose>,
    pub(super) previous: Option<Pose>,
    warned: bool,
}

/// Records each collider's pose after the physics step.
pub(crate) fn track_solids(
    mut solids: Query<(
        Entity,
        &mut PoseHistory,
        &Position,
        &Rotation,
        Option<(&ColliderOf, &ColliderTransform)>,
    )>,
    bodies: Query<(&Position, &Rotation)>,
) {
    for (entity, mut tracked, position, rotation, attached) in &mut solids {
        let mut pose = Pose { position: position.0, rotation: rotation.0 };
        // A child collider's own `Position` trails its body by a step.
        if let Some((of, offset)) = attached
            && of.body != entity
            && let Ok((position, rotation)) = bodies.get(of.body)
        {
            pose.position = position.0 + rotation.0 * offset.translation;
            pose.rotation = rotation.0 * offset.rotation.0;
        }
        if tracked.current == Some(pose) && tracked.previous == Some(pose) {
            continue;
        }
        let usable =
            pose.position.abs().cmplt(Vec3::splat(1e9)).all() && (pose.rotation.length() - 1.0).abs() < 0.5;
        if !usable && !std::mem::replace(&mut tracked.warned, true) {
            warn!(
                "collider {entity} has the pose {} {}; characters ignore it until that is mended",
                pose.position, pose.rotation
            );
        }
        tracked.previous = tracked.current;
        tracked.current = usable.then_some(pose);
    }
}

/// What moves a collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolidKind {
    /// A static body, or a collider with no body. The game may still move it.
    Fixed,
    /// A kinematic body.
    Kinematic,
    /// A dynamic body.
    Dynamic,
    /// Another character.
    Character,
}

/// A collider near the character.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Solid {
    /// The entity with the `Collider`.
    pub collider: Entity,
    /// Its rigid body, or the collider itself if it has none.
    pub body: Entity,
    /// What moves it.
    pub kind: SolidKind,
    /// The collision layers that it is a member of.
    pub layers: LayerMask,
    /// Whether it is a sensor, which blocks nothing.
    pub is_sensor: bool,
    pub(super) current: Pose,
    pub(super) previous: Pose,
}

impl Solid {
    /// Where its origin is.
    pub fn position(&self) -> Vec3 {
        self.current.position
    }

    /// How it is turned.
    pub fn rotation(&self) -> Quat {
        self.current.rotation
    }

    /// Whether it moved or turned this tick.
    pub fn has_moved(&self) -> bool {
        self.current != self.previous
    }

    /// How it turned this tick.
    pub(crate) fn turn(&self) -> DQuat {
        self.current.rotation() * self.previous.rotation().inverse()
    }

    /// How far the part that was at `point` went this tick, or `None` if that was a teleport.
    pub(crate) fn travel(&self, point: DVec3, dt: f64) -> Option<DVec3> {
        if !self.has_moved() {
            return Some(DVec3::ZERO);
        }
        let travel = self.current.position() + self.turn() * (point - self.previous.position()) - point;
        (travel.length() <= TELEPORT_SPEED * dt).then_some(travel)
    }
}
