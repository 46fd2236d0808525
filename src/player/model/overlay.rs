//! A game's own clip, over whatever the character plays.

use bevy::{
    animation::{RepeatAnimation, graph::AnimationNodeType},
    prelude::*,
};

use super::{
    baking::top_target,
    playback::{Animator, Overlay, overlay_node},
    shown::{ModelRig, OwnAnimation},
};
use crate::{appearance::Model, player::body::blend_time};

/// The mask group of all that is not the spine or under it.
const LOWER_BODY: u32 = 0;

#[derive(Clone, Debug, PartialEq)]
enum Source {
    Name(String),
    Asset(Handle<AnimationClip>),
}

/// On a character with a [`Model`]: plays a clip over its own animation.
///
/// It is removed when the clip ends. Remove it to fade out sooner, and insert it again to start again.
///
/// ```
/// # use {bevy::prelude::*, bevy_character_modules::art::PlayClip};
/// fn punch(mut commands: Commands, player: Entity) {
///     commands.entity(player).insert(PlayClip::named("Punch_Jab").upper_body());
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
pub struct PlayClip {
    source: Source,
    speed: f32,
    fade: f32,
    repeats: bool,
    is_upper_body: bool,
}

impl PlayClip {
    /// A clip of the model's files, by its name or its key.
    pub fn named(name: impl Into<String>) -> Self {
        Self::of(Source::Name(name.into()))
    }

    /// A clip that Bevy has loaded for the same bones. Its events are sent, and its root travels as it does in its file.
    pub fn asset(clip: Handle<AnimationClip>) -> Self {
        Self::of(Source::Asset(clip))
    }

    fn of(source: Source) -> Self {
        Self { source, speed: 1.0, fade: 0.12, repeats: false, is_upper_body: false }
    }

    /// Plays it this many times as fast.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed: speed.max(0.0).min(f32::MAX.sqrt()), ..self }
    }

    /// Fades in and out in this many seconds.
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade: seconds.max(1e-4), ..self }
    }

    /// Plays it until it is removed.
    pub fn repeat(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// Leaves the hips and the legs to go on as they were.
    pub fn upper_body(self) -> Self {
        Self { is_upper_body: true, ..self }
    }
}

pub(super) fn play(
    mut commands: Commands,
    (time, real_time): (Res<Time>, Res<Time<Real>>),
    (clips, mut graphs): (Res<Assets<AnimationClip>>, ResMut<Assets<AnimationGraph>>),
    mut characters: Query<
        (Entity, Option<Ref<PlayClip>>, &mut Animator, &ModelRig, &Model),
        Without<OwnAnimation>,
    >,
    (mut players, mut transforms): (Query<&mut AnimationPlayer>, Query<&mut Transform>),
) {
    for (character, wish, mut animator, shown, model) in &mut characters {
        let is_busy = wish.is_some() || animator.overlay.weight > 0.0;
        let Some(mut player) = is_busy.then(|| players.get_mut(shown.root).ok()).flatten() else { continue };
        let rig = &shown.loaded.rig;
        let mut is_wanted = false;
        if let Some(wish) = wish {
            let clip = match &wish.source {
                Source::Asset(clip) => Some(clip.clone()),
                Source::Name(name) => shown.clip(name).or_else(|| {
                    warn!("{}: {}", model.file, rig.lacks_clip(name));
                    None
                }),
            };
            let is_new = wish.is_changed() || !player.is_playing_animation(overlay_node());
            if let Some((clip, mut graph)) = clip
                .clone()
                .filter(|_| is_new)
                .and_then(|clip| Some((clip, graphs.get_mut(&animator.graph)?)))
            {
                let spine = rig.bones.spine.filter(|_| wish.is_upper_body);
                start(&mut graph, clip, shown, spine);
                let repeat = if wish.repeats { RepeatAnimation::Forever } else { RepeatAnimation::Never };
                player.start(overlay_node()).set_speed(wish.speed).set_repeat(repeat);
                animator.overlay =
                    Overlay { is_upper_body: spine.is_some(), fade: wish.fade, ..animator.overlay };
            }
            // It fades out as it ends, in at most half of its time. One that is still loading waits.
            let time = player.animation(overlay_node()).map_or(0.0, |playing| playing.seek_time());
            let is_ending = |clip: &AnimationClip| {
                time >= (clip.duration() - wish.fade * wish.speed).max(clip.duration() / 2.0)
            };
            is_wanted = clip.is_some_and(|clip| wish.repeats || !clips.get(&clip).is_some_and(is_ending));
            if !is_wanted {
                commands.entity(character).try_remove::<PlayClip>();
            }
        }
        let overlay = &mut animator.overlay;
        let step = blend_time(&time, &real_time) / overlay.fade.max(1e-4);
        overlay.weight = (overlay.weight + if is_wanted { step } else { -step }).clamp(0.0, 1.0);
        if overlay.weight > 0.0 || is_wanted {
            // Bevy divides by the sum of the weights, and the others come to 1.
            player.play(overlay_node()).set_weight(overlay.weight / (1.0 - overlay.weight).max(1e-4));
            continue;
        }
        player.stop(overlay_node());
        // It may have moved what none of the model's own clips does.
        for (&entity, joint) in shown.joints.iter().zip(&rig.skeleton.joints) {
            transforms.get_mut(entity).into_iter().for_each(|mut transform| *transform = joint.rest);
        }
    }
}

fn start(graph: &mut AnimationGraph, clip: Handle<AnimationClip>, shown: &ModelRig, spine: Option<usize>) {
    graph[overlay_node()].node_type = AnimationNodeType::Clip(clip);
    graph[overlay_node()].mask = 1 << LOWER_BODY;
    graph.mask_groups.clear();
    let Some(upper) = spine.map(|spine| shown.loaded.rig.skeleton.subtree(spine)) else { return };
    let lower = shown.loaded.targets.iter().enumerate().filter(|(joint, _)| !upper.contains(joint));
    lower
        .map(|(_, target)| *target)
        .chain([top_target()])
        .for_each(|it| graph.add_target_to_mask_group(it, LOWER_BODY));
}
