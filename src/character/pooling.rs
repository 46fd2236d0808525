//! Entities that come back from Bevy's `Disabled`.
//!
//! No system has seen what happened to one meanwhile, neither ours nor avian's nor Bevy's own, so it
//! is marked as changed again.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, component::Mutable, entity_disabling::Disabled},
    prelude::*,
};

use super::state::CharacterState;
use crate::{
    module::Intent,
    scenery::{IsCharacter, PoseHistory},
};

/// The time of the last command for a character that is disabled.
#[derive(Component, PartialEq)]
struct CommandedAt(Duration);

/// A disabled character saves up no commands: it keeps its pose, and those of the present frame.
pub(super) fn drop_old_commands(entity: &mut EntityWorldMut) {
    let now = CommandedAt(entity.get_resource::<Time<Real>>().map(Time::elapsed).unwrap_or_default());
    if entity.take::<CommandedAt>().is_some_and(|then| then != now)
        && let Some(mut state) = entity.get_mut::<CharacterState>()
    {
        state.inbox.keep_only_pose();
    }
    if entity.contains::<Disabled>() {
        entity.insert(now);
    }
}

pub(super) fn note_enabled(
    removal: On<Remove, Disabled>,
    physical: Query<(), (With<Transform>, Or<(With<PoseHistory>, With<Children>)>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if physical.contains(removal.entity) {
        commands.entity(removal.entity).queue_silenced(catch_up);
    }
}

fn catch_up(mut entity: EntityWorldMut) {
    // Whichever was written last is the pose. avian keeps one that is marked as changed.
    let changed_at = entity.get_ref::<Transform>().map(|transform| transform.last_changed());
    touch_if::<Position>(&mut entity, |position| is_later(position, changed_at));
    touch_if::<Rotation>(&mut entity, |rotation| is_later(rotation, changed_at));
    touch_if::<Transform>(&mut entity, |_| true);
    touch_if::<Collider>(&mut entity, |_| true);
    touch_if::<IsCharacter>(&mut entity, |_| true);
    if let Some(mut history) = entity.get_mut::<PoseHistory>() {
        *history = default();
    }
    if let Some(mut state) = entity.get_mut::<CharacterState>() {
        state.board.last_packed = None;
    }
    if let Some(mut intent) = entity.get_mut::<Intent>() {
        intent.clear_presses();
    }
    drop_old_commands(&mut entity);
    // avian attaches a collider to its body only if it is enabled when it is added.
    if entity.contains::<Collider>() && !entity.contains::<ColliderOf>() {
        let world = entity.world();
        let mut branch =
            std::iter::successors(Some(entity.id()), |&link| world.get(link).map(ChildOf::parent));
        if let Some(body) = branch.find(|&link| world.get::<RigidBody>(link).is_some()) {
            entity.insert(ColliderOf { body });
        }
    }
}

fn touch_if<C: Component<Mutability = Mutable>>(entity: &mut EntityWorldMut, test: impl Fn(Tick) -> bool) {
    if let Some(mut component) = entity.get_mut::<C>().filter(|component| test(component.last_changed())) {
        component.set_changed();
    }
}

/// Ticks wrap round, so their difference tells which is the later.
fn is_later(tick: Tick, other: Option<Tick>) -> bool {
    other.is_some_and(|other| tick.get().wrapping_sub(other.get()).cast_signed() > 0)
}
