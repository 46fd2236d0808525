//! Drawing a character between two ticks.
//!
//! avian's interpolation takes any write to a `Transform` for a new position, so a game that only
//! turns its character would teleport it back by part of a tick. This keeps the two apart.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::Suspended;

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
            (transform.translation, transform.rotation) = (self.translation, self.rotation);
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
pub(crate) struct Easing(Option<Span>);

impl Easing {
    pub(super) fn at(transform: &Transform) -> Self {
        let placement = Placement::of(transform);
        Self(Some(Span { start: placement, end: placement, drawn: placement }))
    }
}

/// Puts the true pose back before a tick.
pub(crate) fn start_tick(mut characters: Query<(&mut Transform, &mut Easing)>) {
    for (mut transform, mut easing) in &mut characters {
        if let Some(span) = &mut easing.0 {
            span.unless_edited(&transform, span.end).write(&mut transform);
            (span.start, span.drawn) = (span.end, span.end);
        }
    }
}

/// avian ignores an edited `Transform` in a tick after one that wrote `Position`.
pub(crate) fn notice_transform_edits(
    mut characters: Query<(&mut Transform, &Easing, &mut Position, &mut Rotation, Option<&ChildOf>)>,
    parents: Query<&GlobalTransform>,
) {
    for (mut transform, easing, mut position, mut rotation, parent) in &mut characters {
        let Some(span) = easing.0.filter(|span| span.drawn != Placement::of(&transform)) else { continue };
        if !transform.is_finite() {
            warn_once!("a character's Transform was set to {transform:?}; putting it back");
            span.end.write(&mut transform);
            continue;
        }
        let parent = parent.and_then(|of| parents.get(of.parent()).ok());
        let world = parent.map_or(*transform, |parent| parent.mul_transform(*transform).compute_transform());
        if transform.translation != span.drawn.translation {
            position.0 = world.translation;
        }
        if transform.rotation != span.drawn.rotation {
            rotation.0 = world.rotation;
        }
    }
}

/// Remembers where the tick ended.
pub(crate) fn end_tick(mut characters: Query<(&Transform, &mut Easing, Has<Suspended>)>) {
    for (transform, mut easing, suspended) in &mut characters {
        let end = Placement::of(transform);
        let start = easing.0.filter(|_| !suspended).map_or(end, |span| span.start);
        easing.0 = Some(Span { start, end, drawn: end });
    }
}

/// Draws each character as far through its last tick as the clock is toward the next.
pub(crate) fn draw_between_ticks(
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
