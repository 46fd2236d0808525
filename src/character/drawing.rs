//! Where a character is drawn: between two ticks, under its parent, and on a deck that frames move.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemChangeTick},
    prelude::*,
    transform::helper::TransformHelper,
};

use super::{clock::PhysicsStep, correction::Correction, easing::Easing};
use crate::{
    module::CharacterView,
    motor::Suspended,
    scenery::{IsCharacter, Isometry, PoseHistory, Tweened},
};

/// How fast a character that has left a deck loses its lead, as a rate a second.
const LEAD_DECAY: f32 = 5.0;

/// A lead under this, in metres, is dropped.
const LEAST_LEAD: f32 = 2e-4;

/// A deck that is further from where the last tick had it, in metres, has teleported.
const LONGEST_LEAD: f32 = 3.0;

/// How far through their last tick characters are drawn, from 0 to 1.
#[derive(Resource)]
pub(crate) struct TickProgress(pub f32);

impl Default for TickProgress {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Draws each character as far through its last tick as the clock is toward the next.
pub(super) fn draw_between_ticks(
    (time, step, mut progress): (Res<Time<Fixed>>, Res<PhysicsStep>, ResMut<TickProgress>),
    mut characters: Query<(&mut Transform, &mut Easing), (With<IsCharacter>, Without<ChildOf>)>,
) {
    progress.0 = if step.missed == 0 { time.overstep_fraction() } else { 1.0 };
    for (mut transform, mut easing) in &mut characters {
        if let Some(span) = easing.span.as_mut().filter(|span| span.start != span.end) {
            span.draw(span.at(progress.0), None, &mut transform);
        }
    }
}

/// Draws the characters whose place depends on something that this frame has moved: a parent, a deck, or
/// a correction that fades.
///
/// A deck that frames move is drawn a tick ahead of all else, so its rider leads by as much.
pub(super) fn draw_on_moved_frames(
    (time, progress, tweened): (Res<Time>, Res<TickProgress>, Res<Tweened>),
    characters: Query<
        (Entity, &CharacterView, Option<&ChildOf>, Option<&Correction>),
        (With<IsCharacter>, Without<Suspended>),
    >,
    colliders: Query<(&PoseHistory, Option<&ColliderOf>)>,
    mut transforms: ParamSet<(
        TransformHelper,
        Query<(&mut Transform, &mut Easing)>,
        Query<Ref<Transform>, Without<IsCharacter>>,
    )>,
    (parents, ticks): (Query<&ChildOf>, SystemChangeTick),
    mut leads: Local<EntityHashMap<Vec3>>,
) {
    leads.retain(|character, _| characters.contains(*character));
    let mut last_support = (None, None);
    for (character, view, of, correction) in &characters {
        let correction = correction.filter(|correction| correction.is_shown());
        let support = view.hold.map(|hold| hold.collider).or(view.ground.map(|ground| ground.collider));
        // A crowd shares its floor.
        if last_support.0 != support {
            let stage = |deck| {
                let (history, of) = colliders.get(deck).ok()?;
                let is_followed = tweened.moves(deck) || of.is_some_and(|of| tweened.moves(of.body));
                let written = transforms.p2();
                let mut branch = std::iter::once(deck).chain(parents.iter_ancestors(deck));
                let is_written = |link| {
                    written
                        .get(link)
                        .is_ok_and(|local| tweened.is_after_ticks(local.last_changed(), ticks.this_run()))
                };
                (is_followed || branch.any(is_written)).then_some((deck, history.poses()?, is_followed))
            };
            last_support = (support, support.and_then(stage));
        }
        // Until a tick has followed a deck that sets off, nothing tells whether it will carry.
        let deck = last_support.1.filter(|(_, [before, after], is_followed)| {
            before == after || (*is_followed && view.carrier.is_some())
        });
        if deck.is_none() && of.is_none() && correction.is_none() && !leads.contains_key(&character) {
            continue;
        }
        let helper = transforms.p0();
        let parent = of.and_then(|of| helper.compute_global_transform(of.parent()).ok());
        let deck =
            deck.and_then(|(deck, poses, _)| Some((helper.compute_global_transform(deck).ok()?, poses)));
        let deck = deck.filter(|(now, [_, after])| now.translation().distance(after.position) < LONGEST_LEAD);
        let mut drawn = transforms.p1();
        let Ok((mut transform, mut easing)) = drawn.get_mut(character) else { continue };
        let Some(span) = &mut easing.span else { continue };
        let between = span.at(progress.0);
        let lead = match deck {
            Some((now, [before, after])) => {
                let on_deck =
                    before.locate(span.start.position).lerp(after.locate(span.end.position), progress.0);
                now.translation() + now.rotation() * on_deck - between.position
            }
            None => leads
                .get(&character)
                .map_or(Vec3::ZERO, |lead| *lead * ops::exp(-LEAD_DECAY * time.delta_secs())),
        };
        let lead = if lead.length() > LEAST_LEAD { lead } else { Vec3::ZERO };
        if lead == Vec3::ZERO {
            leads.remove(&character)
        } else {
            leads.insert(character, lead)
        };
        let pose = Isometry::new(between.position + lead, between.quat());
        span.draw(correction.map_or(pose, |correction| correction.apply(pose)), parent, &mut transform);
    }
}
