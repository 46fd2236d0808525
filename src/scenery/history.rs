//! Where each collider is, and where it was a tick ago.

use avian3d::{collider_tree::ColliderTreeProxyKey, prelude::*};
use bevy::{ecs::system::SystemChangeTick, prelude::*};

use super::{
    solid::{IsCharacter, Isometry},
    survey::{Survey, is_fixed},
    tweened::Tweened,
};
use crate::geometry::tolerance::MAX_COORDINATE;

/// The squared lengths of a quaternion that still stands for a rotation.
const USABLE_ROTATION: std::ops::Range<f32> = 0.25..2.25;

/// Where a body or a collider is, and was a tick ago, which is how far it carries and shoves.
///
/// Each has one. To roll back, save and restore it with the pose of every body that moves.
// Characters read only this of each other, so the order in which they move never matters.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct PoseHistory {
    pub(super) current: Option<Isometry>,
    pub(super) previous: Option<Isometry>,
    /// Where a child collider was on its body.
    offset: Option<Isometry>,
    warned: bool,
}

impl PoseHistory {
    /// That of a body that was in this pose at the end of the last tick. Insert it on a platform that your own
    /// systems move, when a load or a rollback puts that platform back.
    pub fn at(position: Vec3, rotation: Quat) -> Self {
        let is_usable = position.is_finite() && USABLE_ROTATION.contains(&rotation.length_squared());
        Self { current: is_usable.then_some(Isometry::new(position, rotation)), ..default() }
    }

    /// Notes the pose that a tick has found.
    pub(crate) fn record(&mut self, entity: Entity, pose: Isometry) {
        self.advance(entity, self.current, pose);
    }

    /// Where it was a tick ago, and where it is.
    pub(crate) fn poses(&self) -> Option<[Isometry; 2]> {
        self.current.map(|current| [self.previous.unwrap_or(current), current])
    }

    fn advance(&mut self, entity: Entity, previous: Option<Isometry>, pose: Isometry) {
        let usable = pose.position.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all()
            && USABLE_ROTATION.contains(&pose.quat().length_squared());
        if !usable && !std::mem::replace(&mut self.warned, true) {
            warn!(
                "collider {entity} has the pose {} {}; characters ignore it until it is valid",
                pose.position,
                pose.quat()
            );
        }
        self.previous = previous;
        self.current = usable.then_some(pose);
    }
}

/// After a load, takes the bodies that are new, or that avian moves, to have been where they are before its step.
/// They then carry their riders in that step, wherever they were before the game put them back.
pub(crate) fn note_poses_before_step(
    mut bodies: Query<
        (Entity, &mut PoseHistory, &Position, &Rotation, &RigidBody, &LinearVelocity, &AngularVelocity),
        Without<IsCharacter>,
    >,
) {
    for (body, mut history, position, rotation, kind, velocity, spin) in &mut bodies {
        let moves_itself = !kind.is_static() && (velocity.0, spin.0) != default();
        if moves_itself || history.current.is_none() {
            history.record(body, Isometry::new(position.0, rotation.0));
        }
    }
}

/// Records each collider's pose after the physics step. A character has recorded its own.
pub(crate) fn track_solids(
    mut roots: Query<
        (Entity, &mut PoseHistory, Ref<Position>, Ref<Rotation>, Has<IsCharacter>),
        Or<(With<RigidBody>, Without<ColliderOf>)>,
    >,
    mut children: Query<(Entity, &mut PoseHistory, Ref<ColliderOf>, &ColliderTransform), Without<RigidBody>>,
    keys: Query<&ColliderTreeProxyKey>,
    mut survey: ResMut<Survey>,
    (mut tweened, time): (ResMut<Tweened>, Res<Time>),
    ticks: SystemChangeTick,
) {
    tweened.advance(time.delta_secs_f64());
    let mut note_move = |entity| survey.epoch += u32::from(keys.get(entity).is_ok_and(is_fixed));
    for (entity, mut history, position, rotation, is_character) in &mut roots {
        if is_character {
            continue;
        }
        let moved_last_tick = history.last_changed() == ticks.last_run();
        if !(moved_last_tick || position.is_changed() || rotation.is_changed() || history.is_changed()) {
            continue;
        }
        let pose = Isometry::new(position.0, rotation.0);
        let pose = tweened.pose(entity, pose).unwrap_or(pose);
        let last = history.current;
        if last != Some(pose) || history.previous != last {
            history.record(entity, pose);
            note_move(entity);
        }
    }
    // A child's own `Position` trails its body by a step. Its past is its body's too, so that
    // rolling the body back is enough.
    for (entity, mut known, of, offset) in &mut children {
        let mut history = *known;
        let Ok((_, body, position, rotation, _)) = roots.get(of.body) else { continue };
        let offset = Isometry::new(offset.translation, offset.rotation.0);
        let last = history.current;
        let last_offset = history.offset.replace(offset).filter(|_| !of.is_changed());
        let last_offset = last_offset.or(last.is_none().then_some(offset));
        let previous = body.previous.zip(last_offset).map(|(body, offset)| body.place(offset)).or(last);
        match (tweened.pose(entity, Isometry::new(position.0, rotation.0).place(offset)), body.current) {
            (Some(pose), _) => history.record(entity, pose),
            (None, Some(body)) => history.advance(entity, previous, body.place(offset)),
            (None, None) => history.current = None,
        }
        known.set_if_neq(history);
        if history.current != last {
            note_move(entity);
        }
    }
}
