//! Where each collider is, and where it was a tick ago.

use avian3d::{collider_tree::ColliderTreeProxyKey, prelude::*};
use bevy::{ecs::system::SystemChangeTick, prelude::*};

use super::{
    changes::{ChangeList, Column},
    solid::{IsCharacter, Isometry},
    survey::Surveyor,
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

type IsRoot = Or<(With<RigidBody>, Without<ColliderOf>)>;
type Roots<'w, 's, C> = Column<'w, 's, C, (IsRoot, Without<IsCharacter>)>;
type Parts<'w, 's, C> = Column<'w, 's, C, (With<ColliderOf>, Without<RigidBody>)>;

/// Records the pose of each collider that has moved in this step or the last. A character has recorded its own.
pub(crate) fn track_solids(
    mut histories: ParamSet<(
        (Roots<PoseHistory>, Parts<PoseHistory>),
        (
            Query<(&mut PoseHistory, &Position, &Rotation, Option<&RigidBodyColliders>), IsRoot>,
            Query<(&mut PoseHistory, Ref<ColliderOf>, &ColliderTransform), Without<RigidBody>>,
        ),
    )>,
    (positions, rotations): (Roots<Position>, Roots<Rotation>),
    (owners, offsets, keys): (Parts<ColliderOf>, Parts<ColliderTransform>, Parts<ColliderTreeProxyKey>),
    characters: Query<&RigidBodyColliders, (With<IsCharacter>, With<Children>)>,
    (mut tweened, time, mut surveyor): (ResMut<Tweened>, Res<Time>, Surveyor),
    (mut changed, ticks): (Local<[ChangeList; 2]>, SystemChangeTick),
) {
    tweened.advance(time.delta_secs_f64());
    let [changed_roots, changed_parts] = &mut *changed;
    let (root_histories, part_histories) = histories.p0();
    changed_roots.add(&root_histories, &ticks);
    changed_roots.add(&positions, &ticks);
    changed_roots.add(&rotations, &ticks);
    changed_parts.add(&part_histories, &ticks);
    changed_parts.add(&owners, &ticks);
    changed_parts.add(&offsets, &ticks);
    changed_parts.add(&keys, &ticks);
    changed_parts.extend(tweened.entities());
    changed_parts.extend(characters.iter().flat_map(|colliders| colliders.iter()));

    let (mut roots, mut parts) = histories.p1();
    for entity in changed_roots.drain() {
        let Ok((mut history, position, rotation, colliders)) = roots.get_mut(entity) else { continue };
        let pose = Isometry::new(position.0, rotation.0);
        let pose = tweened.pose(entity, pose).unwrap_or(pose);
        let last = history.current;
        if last != Some(pose) || history.previous != last {
            history.record(entity, pose);
            surveyor.note_collider(entity);
        }
        changed_parts.extend(colliders.iter().flat_map(|all| all.iter()).filter(|part| *part != entity));
    }
    // A child's own `Position` trails its body by a step. Its past is its body's too, so that
    // rolling the body back is enough.
    for entity in changed_parts.drain() {
        let Ok((mut known, of, offset)) = parts.get_mut(entity) else { continue };
        let Ok((body, position, rotation, _)) = roots.get(of.body) else { continue };
        let mut history = *known;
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
        if known.set_if_neq(history) {
            surveyor.note_collider(entity);
        }
    }
}
