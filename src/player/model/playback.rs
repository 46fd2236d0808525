//! Playing a mix of clips through Bevy's animation graph, with cross-fades.
//!
//! Bevy visits each node of a graph for each bone, so a character has a small graph of its own, whose nodes take
//! whichever clips are playing.

use avian3d::prelude::Position;
use bevy::{animation::graph::AnimationNodeType, prelude::*};

use super::{
    feet::Feet,
    gaits::{Layer, Mix},
    hands::{Grasp, Hands},
    mixer::{Mixer, Scene},
    shown::{ModelRig, OwnAnimation},
};
use crate::{
    appearance::Model,
    character::TickProgress,
    module::{CharacterView, Gait, ModuleRegistry, Pose},
    motor::CharacterMotor,
    player::body::{blend_time, pose_blend},
};

/// The most clips that play at once, beside a game's own.
const SLOTS: usize = 4;

/// A cross-fade takes this long, in seconds.
const FADE: f32 = 0.14;

pub(super) fn new_graph() -> AnimationGraph {
    AnimationGraph::from_clips(vec![Handle::default(); SLOTS + 1]).0
}

/// The root comes first.
fn node(slot: usize) -> AnimationNodeIndex {
    AnimationNodeIndex::new(slot + 1)
}

pub(super) fn overlay_node() -> AnimationNodeIndex {
    node(SLOTS)
}

/// What changes from tick to tick, and would stutter if it were not drawn between them.
#[derive(Clone, Copy, Default)]
struct Ticked {
    progress: f32,
    flight_time: f32,
    grasp: Option<Grasp>,
}

impl Ticked {
    fn of(view: &CharacterView, feet: Vec3) -> Self {
        let grasp = view.hold.map(|hold| Grasp { offset: hold.point - feet, normal: hold.normal });
        Self { progress: view.progress, flight_time: view.flight_time, grasp }
    }

    fn toward(self, now: Self, part: f32) -> Self {
        // One that has gone down has begun again.
        let rising = |before: f32, now: f32| before.min(now).lerp(now, part);
        Self {
            progress: rising(self.progress, now.progress),
            flight_time: rising(self.flight_time, now.flight_time),
            grasp: now.grasp.map(|now| self.grasp.unwrap_or(now).toward(now, part)),
        }
    }
}

/// How much of the body a game's own clip has.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlay {
    pub weight: f32,
    pub is_upper_body: bool,
    pub fade: f32,
}

#[derive(Component, Default)]
pub(super) struct Animator {
    pub graph: Handle<AnimationGraph>,
    slots: [Option<Layer>; SLOTS],
    mixer: Mixer,
    last_tick: Ticked,
    gait: Gait,
    has_begun: bool,
    pub overlay: Overlay,
    /// The root's transform before any pose.
    pub fit: Transform,
    /// The stand-in's pose, and how much of the body has it.
    pub pose: Pose,
    pub pose_weight: f32,
    /// As the mixer's, eased.
    pub warp: f32,
    /// Raises a floating clip to where the stand-in would be, in metres.
    pub lift: f32,
    pub hands: Hands,
    pub feet: Feet,
    /// Whether joints have been turned since the clips were applied.
    pub is_bent: bool,
}

impl Animator {
    pub fn new(graph: Handle<AnimationGraph>) -> Self {
        Self { graph, ..default() }
    }

    /// Moves each weight a step toward the mix. Returns the slots that have other clips now, as bits.
    fn fade_to(&mut self, mix: &Mix, step: f32) -> u8 {
        let total = mix.iter().map(|layer| layer.weight).sum::<f32>();
        // Under a whole pose no clip is seen, so there is nothing to fade from.
        let clip_step =
            if self.pose_weight >= 1.0 || self.slots.iter().all(Option::is_none) { 1.0 } else { step };
        self.pose_weight += ((1.0 - total).max(0.0) - self.pose_weight).clamp(-step, step);
        if total <= 0.0 {
            return 0;
        }
        let share = |clip| {
            mix.iter().filter(|layer| layer.clip == clip).map(|layer| layer.weight / total).sum::<f32>()
        };
        let mut changed = 0;
        for layer in mix {
            let own = self.slots.iter().position(|slot| slot.is_some_and(|slot| slot.clip == layer.clip));
            let worth =
                |slot: &usize| self.slots[*slot].map_or(-1.0, |slot| slot.weight + share(slot.clip).ceil());
            let slot =
                own.or_else(|| (0..SLOTS).min_by(|a, b| worth(a).total_cmp(&worth(b)))).unwrap_or_default();
            let weight = own.and_then(|own| self.slots[own]).map_or(0.0, |slot| slot.weight);
            self.slots[slot] = Some(Layer { weight, ..*layer });
            changed |= u8::from(own.is_none()) << slot;
        }
        for slot in self.slots.iter_mut().flatten() {
            slot.weight += (share(slot.clip) - slot.weight).clamp(-clip_step, clip_step);
        }
        changed
    }
}

fn feet(position: Option<&Position>, drawn: &GlobalTransform) -> Vec3 {
    position.map_or(drawn.translation(), |position| position.0)
}

pub(super) fn note_last_tick(
    mut characters: Query<(&mut Animator, &CharacterView, Option<&Position>, &GlobalTransform)>,
) {
    for (mut animator, view, position, drawn) in &mut characters {
        animator.last_tick = Ticked::of(view, feet(position, drawn));
    }
}

pub(super) fn play(
    (time, real_time, tick): (Res<Time>, Res<Time<Real>>, Res<TickProgress>),
    (registry, mut graphs): (Res<ModuleRegistry>, ResMut<Assets<AnimationGraph>>),
    mut characters: Query<(
        (&mut Animator, &ModelRig, &Model, Has<OwnAnimation>),
        (&CharacterView, Option<&CharacterMotor>, Option<&Position>, &GlobalTransform),
    )>,
    (mut players, mut transforms): (Query<&mut AnimationPlayer>, Query<&mut Transform>),
) {
    for ((animator, shown, model, is_the_games), (view, motor, position, drawn)) in &mut characters {
        let (animator, loaded) = (animator.into_inner(), &*shown.loaded);
        let fit = shown.fit(model, motor, view.standing_height);
        let was_bent = std::mem::take(&mut animator.is_bent);
        if std::mem::replace(&mut animator.fit, fit) != fit || was_bent {
            // Bevy writes only what its clips move.
            let joints = loaded.frame.joints.iter().map(|joint| (shown.joints[joint.place], joint.rest));
            for (entity, rest) in joints.chain([(shown.top, Transform::IDENTITY), (shown.root, fit)]) {
                transforms.get_mut(entity).into_iter().for_each(|mut transform| *transform = rest);
            }
        }
        let Some(mut player) = players.get_mut(shown.root).ok().filter(|_| !is_the_games) else { continue };

        let dt = time.delta_secs();
        let blend_dt = if std::mem::replace(&mut animator.has_begun, true) {
            blend_time(&time, &real_time)
        } else {
            1.0
        };
        animator.gait.advance(view, dt);
        let (gait, pose) = (animator.gait, registry.pose(view, animator.gait));
        // Until its first tick it is on no ground, and should not be seen to fall.
        let standing =
            (view.standing_height <= 0.0).then(|| CharacterView { grounded: true, ..view.clone() });
        let is_posed = standing.is_none()
            && [Pose::run, Pose::crouch, Pose::fall].iter().all(|plain| plain(view, gait) != pose);
        let Ticked { progress, flight_time, grasp } =
            animator.last_tick.toward(Ticked::of(view, feet(position, drawn)), tick.0);
        let (rig, view) = (&loaded.rig, standing.as_ref().unwrap_or(view));
        let scene = Scene {
            view,
            rig,
            cue: loaded.cues.of(view, rig),
            is_posed,
            progress,
            flight_time,
            scale: fit.scale.x,
            dt,
        };
        let mix = animator.mixer.mix(&scene);

        let blend = pose_blend(blend_dt);
        // Hands that let go keep their grip while they do.
        let grip = if grasp.is_some() { pose.grip } else { animator.pose.grip };
        animator.pose =
            if animator.pose_weight > 0.0 { animator.pose.blend(pose, blend) } else { pose }.grip(grip);
        let changed = animator.fade_to(&mix, blend_dt / FADE);
        animator.warp = animator.warp.lerp(animator.mixer.warp, blend / 2.0);
        let lift =
            |clip: usize| -fit.scale.x * (pose.sink * loaded.frame.sink + rig.library[clip].motion.hips_rise);
        animator.lift = animator.lift.lerp(animator.mixer.floating.map_or(0.0, lift), blend / 2.0);
        animator.hands.follow(grasp, blend_dt);

        for (index, slot) in animator.slots.iter().enumerate() {
            let Some(slot) = slot else { continue };
            // The graph's shape stays the same, so Bevy need not hear of it.
            if let Some(graph) =
                (changed >> index & 1 == 1).then(|| graphs.get_mut_untracked(&animator.graph)).flatten()
            {
                graph[node(index)].node_type = AnimationNodeType::Clip(loaded.clips[slot.clip].clone());
            }
            player.play(node(index)).pause().set_weight(slot.weight).set_seek_time(slot.time);
        }
    }
}

/// The game may have put a graph of its own on the player.
pub(super) fn take_back(
    removal: On<Remove, OwnAnimation>,
    mut commands: Commands,
    mut characters: Query<(&ModelRig, &mut Animator)>,
) {
    if let Ok((shown, mut animator)) = characters.get_mut(removal.entity) {
        *animator = Animator { is_bent: true, ..Animator::new(animator.graph.clone()) };
        commands
            .entity(shown.root)
            .try_insert((AnimationPlayer::default(), AnimationGraphHandle(animator.graph.clone())));
    }
}
