//! Bevy's `AnimationPlayer`, driven by the `CharacterView`, and a lunge (F) that moves the
//! character by root motion: `cargo run --example animation --features editor`.
//!
//! The clips are made in code here. Those of a glTF model are played in the same way.

use std::time::Duration;

use bevy::{
    animation::{AnimatedBy, AnimationTargetId, animated_field},
    app::AnimationSystems,
    prelude::*,
};
use bevy_character_modules::prelude::*;

mod common;

#[derive(Resource)]
struct Clips {
    idle: AnimationNodeIndex,
    run: AnimationNodeIndex,
    air: AnimationNodeIndex,
    hang: AnimationNodeIndex,
    lunge: AnimationNodeIndex,
}

/// The bone whose travel moves the character. It remembers where it was a frame ago.
#[derive(Component, Default)]
struct Root(Vec3);

/// Each limb's name and joint.
const LIMBS: [(&str, Vec3); 4] = [
    ("left arm", vec3(-0.36, 1.55, 0.0)),
    ("right arm", vec3(0.36, 1.55, 0.0)),
    ("left leg", vec3(-0.14, 0.8, 0.0)),
    ("right leg", vec3(0.14, 0.8, 0.0)),
];

fn main() {
    App::new()
        .add_plugins((common::plugin, KeyboardPlugin))
        .add_systems(Startup, (common::spawn_course, spawn))
        .add_systems(Update, choose_clip)
        .add_systems(PostUpdate, feed_root_motion.after(AnimationSystems))
        .run();
}

fn choose_clip(
    clips: Res<Clips>,
    keys: Res<ButtonInput<KeyCode>>,
    character: Single<(&CharacterView, &mut AnimationPlayer, &mut AnimationTransitions)>,
) {
    let (view, mut player, mut transitions) = character.into_inner();
    let playing = transitions.get_main_animation();
    let is_lunging = playing == Some(clips.lunge)
        && player.animation(clips.lunge).is_some_and(|lunge| !lunge.is_finished());
    let clip = match view {
        _ if is_lunging || (view.grounded && keys.just_pressed(KeyCode::KeyF)) => clips.lunge,
        CharacterView { hold: Some(_), .. } => clips.hang,
        CharacterView { grounded: false, .. } => clips.air,
        CharacterView { speed: 0.2.., .. } => clips.run,
        _ => clips.idle,
    };
    if playing != Some(clip) {
        let started = transitions.play(&mut player, clip, Duration::from_millis(120));
        if clip != clips.lunge {
            started.repeat();
        }
    }
    // Its own speed, so that the legs stand still on a moving platform.
    if let Some(run) = player.animation_mut(clips.run) {
        run.set_speed(view.speed / 4.0);
    }
}

fn feed_root_motion(
    time: Res<Time>,
    clips: Res<Clips>,
    root: Single<(&mut Root, &mut Transform)>,
    character: Single<(&AnimationTransitions, &mut Intent)>,
) {
    let ((mut root, mut bone), (transitions, mut intent)) = (root.into_inner(), character.into_inner());
    if transitions.get_main_animation() == Some(clips.lunge) {
        intent.root_velocity = Some((bone.translation - root.0) / time.delta_secs().max(1e-6));
    } else {
        (intent.root_velocity, bone.translation) = (None, Vec3::ZERO);
    }
    root.0 = bone.translation;
}

fn target(name: &'static str) -> AnimationTargetId {
    AnimationTargetId::from_name(&Name::new(name))
}

/// Swings each limb from one angle to another and back, in radians forward.
fn swing(seconds: f32, from: [f32; 4], to: [f32; 4]) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for (index, (name, _)) in LIMBS.into_iter().enumerate() {
        let keys = [(0.0, from), (seconds / 2.0, to), (seconds, from)]
            .map(|(time, pose)| (time, Quat::from_rotation_x(pose[index])));
        let curve = AnimatableKeyframeCurve::new(keys).expect("there are three keys");
        clip.add_curve_to_target(
            target(name),
            AnimatableCurve::new(animated_field!(Transform::rotation), curve),
        );
    }
    clip
}

fn spawn(mut builder: common::Builder, assets: Res<AssetServer>) {
    let mut lunge = swing(0.6, [-0.8, 0.4, 0.3, -0.3], [-1.0, 1.6, 0.9, -0.9]);
    let travel = AnimatableKeyframeCurve::new(
        [(0.0, 0.0), (0.15, -0.1), (0.4, -2.8), (0.6, -3.0)].map(|(time, z)| (time, Vec3::Z * z)),
    );
    lunge.add_curve_to_target(
        target("root"),
        AnimatableCurve::new(animated_field!(Transform::translation), travel.expect("there are four keys")),
    );
    let mut graph = AnimationGraph::new();
    let mut add = |clip| graph.add_clip(assets.add(clip), 1.0, graph.root);
    builder.commands.insert_resource(Clips {
        idle: add(swing(2.0, [0.0; 4], [0.1, 0.1, 0.0, 0.0])),
        run: add(swing(0.8, [0.9, -0.9, -0.8, 0.8], [-0.9, 0.9, 0.8, -0.8])),
        air: add(swing(0.6, [2.4, -0.6, 0.7, -0.4], [2.6, -0.8, 0.8, -0.5])),
        hang: add(swing(1.5, [2.8, 2.8, 0.1, -0.1], [2.8, 2.8, -0.1, 0.1])),
        lunge: add(lunge),
    });

    let torso = builder.look(Mesh::from(Cuboid::new(0.5, 1.0, 0.3)).translated_by(Vec3::Y * 1.3), 0.0);
    let limb = builder.look(Mesh::from(Cuboid::new(0.18, 0.8, 0.18)).translated_by(Vec3::NEG_Y * 0.4), 30.0);
    let abilities = (CharacterPreset(assets.load(presets::MODERN_PLATFORMER)), RootMotion::default());
    let animation =
        (AnimationPlayer::default(), AnimationTransitions::new(), AnimationGraphHandle(assets.add(graph)));
    let character = builder.commands.spawn((abilities, KeyboardControls::default(), animation, torso)).id();
    builder.commands.spawn((Root::default(), Transform::default(), target("root"), AnimatedBy(character)));
    for (name, joint) in LIMBS {
        builder.commands.spawn((
            ChildOf(character),
            Transform::from_translation(joint),
            limb.clone(),
            target(name),
            AnimatedBy(character),
        ));
    }
    builder.commands.spawn((
        common::lens(),
        CharacterCamera { sensitivity: 0.0, ..CharacterCamera::third_person(character) },
    ));
}
