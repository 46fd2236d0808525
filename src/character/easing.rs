//! Drawing a character between two ticks.
//!
//! avian's interpolation takes any write to a `Transform` for a new position, so a game that only
//! turns its character would teleport it back by part of a tick. This keeps the two apart.

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, query::QueryData, system::SystemChangeTick},
    prelude::*,
};

use crate::motor::Suspended;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Placement {
    translation: Vec3,
    rotation: Quat,
}

impl Placement {
    fn of(transform: &Transform) -> Self {
        Self { translation: transform.translation, rotation: transform.rotation }
    }

    fn write(self, transform: &mut Mut<Transform>) {
        if Self::of(transform) != self {
            transform.translation = self.translation;
            transform.rotation = self.rotation;
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Span {
    start: Placement,
    end: Placement,
    /// What we last wrote. Whatever differs from it is the game's edit.
    drawn: Placement,
}

impl Span {
    /// `wanted`, but for what the game has edited.
    fn unless_edited(&self, transform: &Transform, wanted: Placement) -> Placement {
        Placement {
            translation: if transform.translation == self.drawn.translation {
                wanted.translation
            } else {
                transform.translation
            },
            rotation: if transform.rotation == self.drawn.rotation {
                wanted.rotation
            } else {
                transform.rotation
            },
        }
    }
}

#[derive(Component, Clone, Copy, Debug, Default)]
pub(super) struct Easing(Option<Span>);

impl Easing {
    fn at(transform: &Transform) -> Self {
        let placement = Placement::of(transform);
        Self(Some(Span { start: placement, end: placement, drawn: placement }))
    }

    /// The translation and the rotation of a transform, each if the game has written it.
    pub fn edits(&self, transform: &Transform) -> (Option<Vec3>, Option<Quat>) {
        let Some(Span { drawn, .. }) = self.0 else { return (None, None) };
        (
            Some(transform.translation).filter(|translation| *translation != drawn.translation),
            Some(transform.rotation).filter(|rotation| *rotation != drawn.rotation),
        )
    }
}

/// A character's `Transform`, with the components of avian's that it stands for.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Drawn {
    transform: &'static mut Transform,
    easing: &'static mut Easing,
    position: &'static mut Position,
    rotation: &'static mut Rotation,
}

impl DrawnItem<'_, '_> {
    /// Copies the game's edits of the `Transform` to avian, which ignores them in a tick after one
    /// that wrote `Position`.
    pub fn follow_edits(&mut self, parent: impl FnOnce() -> Option<GlobalTransform>) {
        let (translation, rotation) = self.easing.edits(&self.transform);
        if translation.is_none() && rotation.is_none() {
            return;
        }
        let Some(span) = &mut self.easing.0 else { return };
        if !self.transform.is_finite() {
            warn_once!("a character's Transform was set to {:?}; putting it back", self.transform);
            span.drawn = span.end;
            return span.end.write(&mut self.transform);
        }
        let local = *self.transform;
        let world = parent().map_or(local, |parent| parent.mul_transform(local).compute_transform());
        for placement in [&mut span.start, &mut span.end, &mut span.drawn] {
            placement.translation = translation.unwrap_or(placement.translation);
            placement.rotation = rotation.unwrap_or(placement.rotation);
        }
        // Ticks wrap round, so their difference tells which is the later.
        let lead = self.position.last_changed().get().wrapping_sub(self.transform.last_changed().get());
        if translation.is_some() && lead.cast_signed() <= 0 {
            self.position.0 = world.translation;
        }
        if rotation.is_some() {
            self.rotation.0 = world.rotation;
        }
    }

    /// Draws the character where avian has it, with nothing drawn between.
    pub fn snap(&mut self, parent: Option<GlobalTransform>) {
        let world = Transform::from_translation(self.position.0).with_rotation(self.rotation.0);
        let local = parent.map_or(world, |parent| GlobalTransform::from(world).reparented_to(&parent));
        Placement::of(&local).write(&mut self.transform);
        *self.easing = Easing::at(&local);
    }
}

/// The transform of an entity's parent.
pub(super) fn parent_of(entity: &EntityWorldMut) -> Option<GlobalTransform> {
    entity.world().get(entity.get::<ChildOf>()?.parent()).copied()
}

/// When the game's edits were last looked for.
#[derive(Resource, Default)]
pub(super) struct LastFollowed(Tick);

/// Runs before each part of a tick that would write over an edit.
pub(super) fn follow_transform_edits(
    mut characters: Query<(Drawn, Option<&ChildOf>), Changed<Transform>>,
    parents: Query<&GlobalTransform>,
    mut last: ResMut<LastFollowed>,
    ticks: SystemChangeTick,
) {
    let since = std::mem::replace(&mut last.0, ticks.this_run());
    for (mut drawn, of) in &mut characters {
        if drawn.transform.last_changed().is_newer_than(since, ticks.this_run()) {
            drawn.follow_edits(|| parents.get(of?.parent()).ok().copied());
        }
    }
}

/// Puts the true pose back before a tick.
pub(super) fn start_tick(mut characters: Query<(&mut Transform, &mut Easing)>) {
    for (mut transform, mut easing) in &mut characters {
        if let Some(span) = &mut easing.0 {
            span.unless_edited(&transform, span.end).write(&mut transform);
            span.start = span.end;
            span.drawn = span.end;
        }
    }
}

/// Remembers where the tick ended, as soon as avian has written that.
pub(super) fn end_tick(mut characters: Query<(&Transform, &mut Easing, Has<Suspended>)>) {
    for (transform, mut easing, suspended) in &mut characters {
        let end = Placement::of(transform);
        let start = easing.0.filter(|_| !suspended).map_or(end, |span| span.start);
        easing.0 = Some(Span { start, end, drawn: end });
    }
}

/// Draws each character as far through its last tick as the clock is toward the next.
pub(super) fn draw_between_ticks(
    time: Res<Time<Fixed>>,
    mut characters: Query<(&mut Transform, &mut Easing)>,
) {
    let part = time.overstep_fraction();
    for (mut transform, mut easing) in &mut characters {
        if let Some(span) = easing.0.as_mut().filter(|span| span.start != span.end) {
            let between = Placement {
                translation: span.start.translation.lerp(span.end.translation, part),
                rotation: span.start.rotation.slerp(span.end.rotation, part),
            };
            span.unless_edited(&transform, between).write(&mut transform);
            span.drawn = between;
        }
    }
}
