//! Colliders as a character sees them: what they are, and how they moved this tick.

use avian3d::{collider_tree::ColliderTreeProxyKey, prelude::*};
use bevy::{
    ecs::system::SystemChangeTick,
    math::{DQuat, DVec3},
    prelude::*,
};

use super::{
    Body,
    survey::{Survey, is_fixed},
    tolerance::TELEPORT_SPEED,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    position: Vec3,
    /// Not a `Quat`, whose alignment would pad every collider's history by half.
    rotation: [f32; 4],
}

impl Pose {
    fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation: rotation.to_array() }
    }

    fn quat(&self) -> Quat {
        Quat::from_array(self.rotation)
    }

    /// The pose of what is at `offset` in this one's frame.
    fn place(self, offset: Self) -> Self {
        Self::new(self.position + self.quat() * offset.position, self.quat() * offset.quat())
    }

    pub fn position(&self) -> DVec3 {
        self.position.as_dvec3()
    }

    pub fn rotation(&self) -> DQuat {
        self.quat().as_dquat().normalize()
    }
}

/// Where a body or a collider is, and was a tick ago, which is how far it carries and shoves.
///
/// Each has one. To roll back, save and restore it with the pose of every body that moves.
// Characters read only this of each other, so the order in which they move never matters.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct PoseHistory {
    pub(super) current: Option<Pose>,
    pub(super) previous: Option<Pose>,
    /// Where a child collider was on its body.
    offset: Option<Pose>,
    warned: bool,
}

impl PoseHistory {
    fn advance(&mut self, entity: Entity, previous: Option<Pose>, pose: Pose) {
        let usable = pose.position.abs().cmplt(Vec3::splat(1e9)).all()
            && (0.25..2.25).contains(&pose.quat().length_squared());
        if !usable && !std::mem::replace(&mut self.warned, true) {
            warn!(
                "collider {entity} has the pose {} {}; characters ignore it until that is mended",
                pose.position,
                pose.quat()
            );
        }
        (self.previous, self.current) = (previous, usable.then_some(pose));
    }
}

/// Records each collider's pose after the physics step.
pub(crate) fn track_solids(
    mut roots: Query<
        (Entity, &mut PoseHistory, Ref<Position>, Ref<Rotation>, Option<&Body>),
        Or<(With<RigidBody>, Without<ColliderOf>)>,
    >,
    mut children: Query<(Entity, &mut PoseHistory, Ref<ColliderOf>, &ColliderTransform), Without<RigidBody>>,
    keys: Query<&ColliderTreeProxyKey>,
    mut survey: ResMut<Survey>,
    ticks: SystemChangeTick,
) {
    let mut note_move = |entity| survey.epoch += u64::from(keys.get(entity).is_ok_and(is_fixed));
    for (entity, mut history, position, rotation, character) in &mut roots {
        let moved_last_tick = history.last_changed() == ticks.last_run();
        if !(moved_last_tick || position.is_changed() || rotation.is_changed() || history.is_changed()) {
            continue;
        }
        // The step only rounds a character's pose, and not while it sleeps, which no snapshot knows of.
        let (position, rotation) = character.map_or((position.0, rotation.0), |body| body.found);
        let (pose, last) = (Pose::new(position, rotation), history.current);
        if last != Some(pose) || history.previous != last {
            history.advance(entity, last, pose);
            if character.is_none() {
                note_move(entity);
            }
        }
    }
    // A child's own `Position` trails its body by a step. Its past is its body's too, so that
    // rolling the body back is enough.
    for (entity, mut history, of, offset) in &mut children {
        let Ok((_, body, ..)) = roots.get(of.body) else { continue };
        let (offset, last) = (Pose::new(offset.translation, offset.rotation.0), history.current);
        let last_offset = history.offset.replace(offset).filter(|_| !of.is_changed());
        let previous = body.previous.zip(last_offset).map(|(body, offset)| body.place(offset)).or(last);
        match body.current {
            Some(body) => history.advance(entity, previous, body.place(offset)),
            None => history.current = None,
        }
        if history.current != last {
            note_move(entity);
        }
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
        self.current.quat()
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
