//! A model in a game: where its bones are drawn, in metres.

use avian3d::prelude::*;
use bevy::mesh::skinning::SkinnedMesh;
use bevy_character_modules::art::{Model, ModelRig, ModelStatus, OwnAnimation, PlayClip};

use super::{
    generated::{Clip, Glb, Hero, Naming, Triangles},
    studio::{Studio, bone, meshes, on_body, rigs},
};
use crate::{
    habits::game::{Game, cuboid},
    harness::*,
};

const HANDS: [&str; 2] = ["left_hand", "right_hand"];
const FEET: [&str; 2] = ["left_foot", "right_foot"];
/// Over the sole.
const ANKLE: f32 = 0.08;

fn each_rig(test: impl Fn(&mut Studio)) {
    for (hero, frame_rate) in rigs().iter().zip([60.0, 144.0, 30.0, 60.0]) {
        println!("{:?} at {frame_rate} frames a second", hero.naming);
        test(&mut Studio::of(frame_rate, hero));
    }
}

fn is_skinned(game: &mut Game) -> bool {
    let all = meshes(game);
    assert!(!all.is_empty());
    all.iter().all(|mesh| game.world().get::<SkinnedMesh>(*mesh).is_some())
}

#[test]
fn any_rig_stands_as_tall_as_the_motor_and_faces_forward() {
    each_rig(|game| {
        near_point(on_body(game, "head"), vec3(0.0, 1.53, 0.0), 0.02);
        near_point(on_body(game, "left_foot"), vec3(-0.1, ANKLE, 0.0), 0.01);
        // The idle has lowered its arms.
        assert!(on_body(game, "right_hand").y < 1.0 && on_body(game, "right_hand").x > 0.2);
        game.player().get_mut::<CharacterMotor>().unwrap().height = 0.9;
        near(on_body(game.play(0.3), "head").y, 0.765, 0.02);
        assert_eq!(game.complaints(), [""; 0]);
    });
}

#[test]
fn a_planted_foot_stays_still_and_the_hips_stay_over_the_feet() {
    for (hero, speed) in rigs().iter().flat_map(|hero| [1.2, 4.5, 6.0].map(|speed| (hero, speed))) {
        let mut game = Studio::of(144.0, hero);
        game.player().insert(GroundMove { speed, ..default() });
        game.stick(AHEAD).play(1.0);
        let (mut path, mut sway) = (Vec::new(), 0.0_f32);
        game.watch(2.0, |game| {
            path.push(bone(game, "left_foot"));
            sway = sway.max(on_body(game, "hips").xz().length());
        });
        let planted = path.windows(2).filter(|pair| pair.iter().all(|foot| foot.y < ANKLE + 0.004));
        let slips = Vec::from_iter(planted.map(|pair| pair[0].xz().distance(pair[1].xz()) * 144.0));
        let slip = slips.iter().sum::<f32>() / slips.len() as f32;
        assert!(
            slips.len() > 40 && slip < 0.06 * speed,
            "{:?} at {speed}: {slip} m/s in {} frames",
            hero.naming,
            slips.len()
        );
        assert!(path.iter().any(|foot| foot.y > ANKLE + 0.08) && sway < 0.02, "{sway}");
    }
}

#[test]
fn a_sprint_is_paced_by_its_toes_and_not_by_its_skimming_heel() {
    let mut game = Studio::of(144.0, &Hero { clips: vec![("Sprint", Clip::Sprint)], ..default() });
    game.player().insert(GroundMove { speed: 8.0, ..default() });
    let mut lifts = Vec::new();
    game.stick(AHEAD).play(1.0).watch(6.2, |game| lifts.push(on_body(game, "left_foot").y));
    assert_eq!(lifts.windows(2).filter(|pair| pair[0] < 0.3 && pair[1] >= 0.3).count(), 10);
}

#[test]
fn other_meshes_a_mirror_and_clips_that_stand_aside_do_not_misplace_the_body() {
    let changes: [fn(&mut Glb); 3] = [
        |glb| {
            _ = glb.solid(
                None,
                json!({"name": "Cube"}),
                Triangles::block([-1.0, -1.0, -1.0], [1.0, 3.0, 1.0]),
                Color::WHITE,
            )
        },
        |glb| glb.json["nodes"][0]["scale"] = json!([-1, 1, 1]),
        |glb| {
            let aside = glb.floats([[0.0, 0.97, 0.25]; 33]);
            glb.json["animations"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .for_each(|it| it["samplers"][0]["output"] = aside.into());
        },
    ];
    for change in changes {
        let mut glb = Hero::default().build();
        change(&mut glb);
        let mut game = Studio::new(60.0, &[("hero.glb", &glb)]);
        game.wear(Model::new("hero.glb"));
        near_point(on_body(&game, "head"), vec3(0.0, 1.53, 0.0), 0.02);
        near(on_body(&game, "toe.L").z, -0.11, 0.02);
        near(on_body(game.stick(AHEAD).play(1.0), "hips").z, 0.0, 0.02);
    }
}

#[test]
fn nothing_snaps_from_one_clip_to_the_next() {
    let mut game = Studio::of(144.0, &Hero::default());
    let mut path = Vec::new();
    for (stick, jumps) in [(AHEAD, false), (AHEAD, true), (STILL, false), (STILL, true)] {
        game.stick(stick).intent().set(JUMP, jumps);
        game.watch(1.3, |game| path.push(on_body(game, "left_hand")));
    }
    let fastest = path.windows(2).map(|pair| pair[0].distance(pair[1]) * 144.0).fold(0.0, f32::max);
    assert!((2.0..14.0).contains(&fastest), "{fastest} m/s");
}

fn hang(game: &mut Game) {
    game.spawn((RigidBody::Static, cuboid([8.0, 2.6, 2.0], [0.0, 1.3, -1.4])));
    game.player().insert((LedgeGrab::default(), LedgeShimmy::default()));
    game.stick(AHEAD).play(0.3).intent().set(JUMP, true);
    game.until_loaded(|game| game.view().phase == LedgeGrab::HANG).stick(STILL).intent().set(JUMP, false);
    game.play(0.6);
}

#[test]
fn with_no_clip_for_it_a_model_hangs_by_its_hands() {
    each_rig(|game| {
        hang(game);
        for stick in [STILL, Vec3::X] {
            game.stick(stick).watch(0.7, |game| {
                let [left, right] = HANDS.map(|hand| bone(game, hand));
                for hand in [left, right] {
                    near_point(hand, vec3(hand.x, 2.6, -0.4), 0.03);
                }
                assert!(right.x - left.x > 0.2 && bone(game, "head").y < 2.6 && bone(game, "head").z > -0.35);
            });
        }
        assert!(game.feet().x > 0.4);
    });
}

#[test]
fn hands_climb_a_ladder_and_a_wall_on_their_faces() {
    for is_ladder in [true, false] {
        let mut game = Studio::of(60.0, &rigs()[1]);
        let wall = game.spawn((RigidBody::Static, cuboid([1.0, 30.0, 0.2], [0.0, 15.0, -1.1])));
        let mut wall = game.world().entity_mut(wall);
        _ = if is_ladder { wall.insert(LadderSurface) } else { wall.insert(Climbable) };
        game.player().insert((Ladder::default(), ClimbWall::default()));
        let mut leads = Vec::new();
        game.stick(AHEAD).play(0.5).intent().set(JUMP, !is_ladder);
        game.play(1.0).watch(2.0, |game| {
            let [left, right] = HANDS.map(|hand| bone(game, hand));
            near(left.z, -1.0, 0.03);
            near(right.z, -1.0, 0.03);
            leads.push(left.y - right.y);
        });
        assert!(game.feet().y > 2.0 && leads.iter().any(|it| *it > 0.1) && leads.iter().any(|it| *it < -0.1));
    }
}

#[test]
fn a_pull_up_clip_goes_by_the_progress_however_long_that_takes() {
    let mut hero = Hero::default();
    hero.clips.push(("Pull_Up", Clip::Wave));
    for frame_rate in [30.0, 144.0] {
        let mut game = Studio::of(frame_rate, &hero);
        hang(&mut game);
        game.stick(AHEAD).until_loaded(|game| game.view().progress > 0.6);
        let player = game.get::<ModelRig>().player();
        let playing = game.app.world().get::<AnimationPlayer>(player).unwrap().playing_animations();
        let (_, clip) = playing.max_by(|a, b| a.1.weight().total_cmp(&b.1.weight())).unwrap();
        near(clip.seek_time(), game.view().progress, 0.05);
    }
}

#[test]
fn feet_stand_on_a_slope_and_on_two_steps() {
    each_rig(|game| {
        let slope = Transform::from_xyz(20.0, 3.0, 0.0).with_rotation(Quat::from_rotation_z(0.5));
        game.spawn((RigidBody::Static, Collider::cuboid(4.0, 0.001, 4.0), slope));
        game.spawn((RigidBody::Static, cuboid([2.0, 0.2, 2.0], [1.0, 0.1, 20.0])));
        game.queue(Teleport::to(vec3(20.0, 3.2, 0.0))).play(1.0);
        for foot in FEET.map(|foot| bone(game, foot)) {
            near(foot.y - 3.0 - (foot.x - 20.0) * 0.5_f32.tan(), ANKLE, 0.02);
        }
        game.queue(Teleport::to(vec3(0.02, 0.25, 20.0))).play(1.0);
        near(bone(game, "left_foot").y, ANKLE, 0.02);
        near(bone(game, "right_foot").y, 0.2 + ANKLE, 0.02);
    });
}

#[test]
fn a_game_plays_a_clip_over_it_or_takes_over() {
    let mut game = Studio::of(60.0, &Hero::default());
    game.stick(AHEAD).play(1.0).player().insert(PlayClip::named("wave").upper_body());
    let mut lifts = Vec::new();
    game.watch(0.6, |game| lifts.push(on_body(game, "left_foot").y));
    assert!(on_body(&game, "right_hand").y > 1.7 && lifts[15..].iter().any(|lift| *lift > 0.25));
    assert!(on_body(game.play(0.8), "right_hand").y < 1.4 && !game.player().contains::<PlayClip>());

    game.player().insert(PlayClip::named("Wavv"));
    assert!(game.play(0.1).complaints().concat().contains("did you mean \"Wave\""));

    let (player, wave) = (game.get::<ModelRig>().player(), game.get::<ModelRig>().clip("Wave").unwrap());
    let (graph, node) = AnimationGraph::from_clip(wave);
    let graph = AnimationGraphHandle(game.world().add_asset(graph));
    let mut own = AnimationPlayer::default();
    own.play(node).set_speed(0.0).seek_to(0.5);
    game.player().insert(OwnAnimation);
    game.world().entity_mut(player).insert((graph, own));
    game.play(0.2).watch(0.5, |game| assert!(on_body(game, "right_hand").y > 1.7));
    game.player().remove::<OwnAnimation>();
    assert!(on_body(game.play(0.5), "right_hand").y < 1.4);
}

#[test]
fn a_preset_brings_its_model_with_clips_from_further_files() {
    let body = Hero { naming: Naming::Mixamo, clips: Vec::new(), ..default() };
    let clip = |clip| {
        Hero {
            clips: vec![("mixamo.com", clip)],
            has_mesh: false,
            unit: 100.0,
            travels: true,
            ..body.clone()
        }
        .build()
    };
    let (idle, run) = (clip(Clip::Wave), clip(Clip::Run));
    let mut game = Studio::new(
        60.0,
        &[("art/é hero.glb", &body.build()), ("art/Idle.glb", &idle), ("art/Running.glb", &run)],
    );
    let text = r#"(extends: "stealth", model: (file: "é hero.glb", clip_files: ["Idle.glb", "../art/Running.glb"]))"#;
    std::fs::write(game.folder.path().join("art/hero.preset.ron"), text).unwrap();
    let preset = CharacterPreset(game.load("art/hero.preset.ron"));
    game.player().insert(preset);
    assert_eq!(game.await_model(), ModelStatus::Ready);
    let (mut waved, mut strode) = (false, false);
    game.watch(1.0, |game| waved |= on_body(game, "right_hand").y > 1.7);
    game.stick(AHEAD).watch(2.0, |game| {
        strode |= on_body(game, "left_foot").y > 0.2;
        near_point(on_body(game, "hips"), Vec3::Y * 0.92, 0.08);
    });
    assert!(waved && strode && is_skinned(&mut game));

    let plain = CharacterPreset(game.load(presets::STEALTH));
    game.player().insert(plain);
    game.until_loaded(|game| meshes(game).is_empty());
    assert!(!game.player().contains::<ModelRig>());
}

#[test]
fn what_cannot_be_shown_leaves_the_stand_in_until_it_is_mended() {
    let mut sceneless = Hero::default().build();
    sceneless.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    let mut game =
        Studio::new(60.0, &[("hero.glb", &Hero::default().build()), ("sceneless.glb", &sceneless)]);
    for file in ["missing.glb", "sceneless.glb"] {
        assert_eq!(game.wear(Model::new(file)), ModelStatus::Failed);
        assert!(!is_skinned(&mut game));
        assert_eq!(game.wear(Model::new("hero.glb")), ModelStatus::Ready);
        assert!(is_skinned(&mut game));
    }
    // A clip that is not there leaves the stand-in's pose, and no arms held out.
    assert_eq!(game.wear(Model::new("hero.glb").clip("idle", "Missing")), ModelStatus::Ready);
    assert!(on_body(&game, "left_hand").y < 1.1);
}

#[test]
fn a_model_that_is_no_humanoid_hangs_in_its_nearest_clip() {
    let mut game = Studio::of(60.0, &Hero::default());
    let armless = ["left_upper_arm", "right_upper_arm"]
        .iter()
        .fold(Model::new("hero.glb"), |model, key| model.bone(key, ""));
    game.wear(armless);
    hang(&mut game);
    // As in its idle, and neither at rest nor posed.
    assert!(on_body(&game, "hand.L").y < 1.0);
}
