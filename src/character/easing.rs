//! Keeping a character's `Transform` apart from its true pose, so that it can be drawn between ticks.
//!
//! avian's interpolation takes any write to a `Transform` for a new position, so a game that only
//! turns its character would teleport it back by part of a tick. This tells the game's edits from ours.

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, query::QueryData, system::SystemChangeTick},
    prelude::*,
    transform::helper::TransformHelper,
};

use crate::{
    motor::Suspended,
    scenery::{Column, IsCharacter, Isometry, any_changed},
};

/// A `Transform` that comes with a new parent is no teleport if it is this near to where the character
/// is, in metres. Bevy works it out from the last frame.
const REPARENTED_IN_PLACE: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// Where the last tick started and ended, in world space.
    pub start: Isometry,
    pub end: Isometry,
    /// What we last wrote, in the parent's frame. Whatever differs from it is the game's edit.
    drawn: Isometry,
    /// Whether it has gained, changed or lost its parent since then.
    is_reparented: bool,
}

impl Span {
    /// A part of the way through the last tick.
    pub fn at(&self, part: f32) -> Isometry {
        Isometry::new(
            self.start.position.lerp(self.end.position, part),
            self.start.quat().slerp(self.end.quat(), part),
        )
    }

    /// Draws the character at a pose in world space, but for what the game has edited.
    pub fn draw(&mut self, pose: Isometry, parent: Option<GlobalTransform>, transform: &mut Mut<Transform>) {
        let wanted = local(pose, parent);
        let is_moved = transform.translation != self.drawn.position;
        let is_turned = transform.rotation != self.drawn.quat();
        let position = if is_moved { transform.translation } else { wanted.position };
        write(Isometry::new(position, if is_turned { transform.rotation } else { wanted.quat() }), transform);
        self.drawn = wanted;
    }
}

#[inline(always)]
fn local(pose: Isometry, parent: Option<GlobalTransform>) -> Isometry {
    parent.map_or(pose, |parent| under(pose, &parent))
}

#[cold]
fn under(pose: Isometry, parent: &GlobalTransform) -> Isometry {
    let world = GlobalTransform::from(Transform::from_translation(pose.position).with_rotation(pose.quat()));
    Isometry::of(&world.reparented_to(parent))
}

fn write(pose: Isometry, transform: &mut Mut<Transform>) {
    if Isometry::of(transform) != pose {
        transform.translation = pose.position;
        transform.rotation = pose.quat();
    }
}

#[derive(Component, Clone, Copy, Debug, Default)]
pub(super) struct Easing {
    /// None until the end of its first tick.
    pub span: Option<Span>,
}

impl Easing {
    /// The translation and the rotation of a transform, each if the game has written it.
    pub fn edits(&self, transform: &Transform) -> (Option<Vec3>, Option<Quat>) {
        let Some(Span { drawn, .. }) = self.span else { return (None, None) };
        (
            Some(transform.translation).filter(|translation| *translation != drawn.position),
            Some(transform.rotation).filter(|rotation| *rotation != drawn.quat()),
        )
    }

    /// Draws nothing on the way to where this tick ends.
    pub fn cut(&mut self, end: Isometry) {
        if let Some(span) = &mut self.span {
            span.start = end;
        }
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
    is_suspended: Has<Suspended>,
}

impl DrawnItem<'_, '_> {
    /// Copies the game's edits of the `Transform` to avian, which ignores them in a tick after one
    /// that wrote `Position`.
    pub fn follow_edits(&mut self, parent: impl FnOnce() -> Option<GlobalTransform>) {
        let (translation, rotation) = self.easing.edits(&self.transform);
        if translation.is_none() && rotation.is_none() {
            return;
        }
        let Some(span) = &mut self.easing.span else { return };
        let parent = parent();
        let edited = *self.transform;
        let world = parent.map_or(edited, |parent| parent.mul_transform(edited).compute_transform());
        let tolerance = REPARENTED_IN_PLACE + 2.0 * span.start.position.distance(span.end.position);
        let is_in_place = std::mem::take(&mut span.is_reparented)
            && !self.is_suspended
            && world.translation.distance(span.end.position) < tolerance;
        if !edited.is_finite() {
            warn_once!("a character's Transform was set to {edited:?}; putting it back");
        }
        if is_in_place || !edited.is_finite() {
            span.drawn = local(span.end, parent);
            return write(span.drawn, &mut self.transform);
        }
        span.drawn = Isometry::of(&edited);
        for pose in [&mut span.start, &mut span.end] {
            let position = translation.map_or(pose.position, |_| world.translation);
            *pose = Isometry::new(position, rotation.map_or(pose.quat(), |_| world.rotation));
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
        let end = Isometry::new(self.position.0, self.rotation.0);
        let drawn = local(end, parent);
        write(drawn, &mut self.transform);
        let is_reparented = self.easing.span.is_some_and(|span| span.is_reparented);
        self.easing.span = Some(Span { start: end, end, drawn, is_reparented });
    }
}

/// The transform of an entity's parent.
pub(super) fn parent_of(entity: &EntityWorldMut) -> Option<GlobalTransform> {
    entity.world().get(entity.get::<ChildOf>()?.parent()).copied()
}

pub(super) fn note_parent<E: EntityEvent>(change: On<E, ChildOf>, mut characters: Query<&mut Easing>) {
    if let Some(span) =
        characters.get_mut(change.event_target()).ok().and_then(|it| it.into_inner().span.as_mut())
    {
        span.is_reparented = true;
    }
}

/// When the game's edits were last looked for.
#[derive(Resource, Default)]
pub(super) struct LastFollowed(Tick);

/// Runs before each part of a tick that would write over an edit.
pub(super) fn follow_transform_edits(
    mut characters: ParamSet<(
        Column<Transform, With<IsCharacter>>,
        Query<(Drawn, Option<&ChildOf>), (Changed<Transform>, With<IsCharacter>)>,
    )>,
    parents: Query<&GlobalTransform>,
    mut last: ResMut<LastFollowed>,
    ticks: SystemChangeTick,
) {
    let since = std::mem::replace(&mut last.0, ticks.this_run());
    if !any_changed(&characters.p0()) {
        return;
    }
    for (mut drawn, of) in &mut characters.p1() {
        if drawn.transform.last_changed().is_newer_than(since, ticks.this_run()) {
            drawn.follow_edits(|| parents.get(of?.parent()).ok().copied());
        }
    }
}

/// A character lives in world space. avian leaves a pose alone that has been written since its last
/// step, and would otherwise take a move of the parent for a teleport.
pub(super) fn ignore_parents(
    mut characters: Query<
        (&Easing, &mut Position, &mut Rotation),
        (With<ChildOf>, With<IsCharacter>, Without<Suspended>),
    >,
) {
    for (_, mut position, mut rotation) in characters.iter_mut().filter(|(easing, ..)| easing.span.is_some())
    {
        position.set_changed();
        rotation.set_changed();
    }
}

/// Puts the true pose back before a tick.
pub(super) fn start_tick(
    mut characters: Query<(&mut Transform, &mut Easing, Option<&ChildOf>, Has<Suspended>), With<IsCharacter>>,
    parents: Query<&GlobalTransform>,
) {
    for (mut transform, mut easing, of, is_suspended) in &mut characters {
        // A suspended character goes with its parent.
        if let Some(span) = easing.span.as_mut().filter(|_| !is_suspended || of.is_none()) {
            if of.is_some() || span.drawn != span.end {
                span.draw(span.end, of.and_then(|of| parents.get(of.parent()).ok().copied()), &mut transform);
            }
            span.start = span.end;
        }
    }
}

/// Keeps a suspended character in its place on its parent, which avian leaves a body behind from.
pub(super) fn follow_parents(
    mut characters: Query<
        (Entity, &ChildOf, &Easing, &mut Position, &mut Rotation),
        (With<IsCharacter>, With<Suspended>),
    >,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    for (character, of, easing, mut position, mut rotation) in &mut characters {
        let Ok(parent) = transforms.p0().compute_global_transform(of.parent()) else { continue };
        let mut transforms = transforms.p1();
        let (Some(span), Ok(mut transform)) = (easing.span, transforms.get_mut(character)) else { continue };
        write(span.drawn, &mut transform);
        let world = parent.mul_transform(*transform).compute_transform();
        position.set_if_neq(Position(world.translation));
        rotation.set_if_neq(Rotation(world.rotation));
    }
}

/// Remembers where the tick ended, as soon as avian has written that.
pub(super) fn end_tick(
    mut characters: Query<
        ((&Transform, &Position, &Rotation), &mut Easing, Has<ChildOf>, Has<Suspended>),
        With<IsCharacter>,
    >,
) {
    for ((transform, position, rotation), mut easing, has_parent, is_suspended) in &mut characters {
        let drawn = Isometry::of(transform);
        let end = if has_parent { Isometry::new(position.0, rotation.0) } else { drawn };
        let start = easing.span.filter(|_| !is_suspended).map_or(end, |span| span.start);
        easing.span = Some(Span { start, end, drawn, is_reparented: false });
    }
}
