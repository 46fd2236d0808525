//! What `check --print` finds in a model.

use std::fs;

use serde_json::Value;

use super::{
    generated::{Clip, Glb, Hero},
    studio::{folder_of, rigs},
};
use crate::{
    files::cli::{Outcome, run_in},
    harness::*,
};

fn check(glb: &Glb, model: Value) -> Outcome {
    let folder = folder_of(&[("hero.glb", glb)]);
    fs::write(
        folder.path().join("hero.preset.json"),
        json!({"extends": "stealth", "model": model}).to_string(),
    )
    .unwrap();
    run_in(folder.path(), &["check", "--print", "hero.preset.json"])
}

fn found(glb: &Glb, model: Value) -> Value {
    let Outcome { code, out, errors } = check(glb, model);
    assert_eq!(code, 0, "{errors}");
    serde_json::from_str::<Value>(&out).unwrap()["model"].take()
}

#[test]
fn scale_turn_and_bones_are_found_by_name_or_by_shape() {
    let expected = [
        (1.0, 180.0, ["hips", "hand.L", "shin.R"]),
        (0.01, 180.0, ["mixamorig:Hips", "mixamorig:LeftHand", "mixamorig:RightLeg"]),
        (3.333, 90.0, ["pelvis", "hand_l", "calf_r"]),
        (1.0, 0.0, ["Bone.000", "Bone.005", "Bone.016"]),
    ];
    for (hero, (scale, turn, bones)) in rigs().iter().zip(expected) {
        let model = found(&hero.build(), json!({"file": "hero.glb"}));
        near(model["scale"].as_f64().unwrap() as f32, scale, scale / 500.0);
        near(model["turn"].as_f64().unwrap() as f32, turn, 0.0);
        assert_eq!(["hips", "left_hand", "right_lower_leg"].map(|key| &model["bones"][key]), bones);
        assert_eq!(model["bones"].as_object().unwrap().len(), 15);
        // What is printed can be pasted back.
        assert_eq!(found(&hero.build(), model.clone()), model);
    }
}

#[test]
fn clips_are_found_among_others_of_like_names() {
    let sets: [(&[&str], Value); 5] = [
        (
            &["Breathing Idle", "Walkcycle", "Standing Melee Attack"],
            json!({"idle": "Breathing Idle", "walk": "Walkcycle"}),
        ),
        (
            &["Fall_Guy_Idle", "Fall_Guy_Run", "Fall_Guy_Jump"],
            json!({"idle": "Fall_Guy_Idle", "run": "Fall_Guy_Run", "fall": null}),
        ),
        (
            &[
                "Swim_Idle",
                "Idle_Torch",
                "Idle_Loop",
                "Walk_Back",
                "Walk_Fwd",
                "Jog_Fwd_Loop",
                "Jump_Land",
                "Jump_Start",
                "Death",
            ],
            json!({"idle": "Idle_Loop", "walk": "Walk_Fwd", "run": "Jog_Fwd_Loop", "jump": "Jump_Start", "land": "Jump_Land"}),
        ),
        (
            &["Knight|Sit Idle", "Knight|Idle", "Knight|Running", "Knight|Falling", "Knight|Hanging Idle"],
            json!({"idle": "Knight|Idle", "run": "Knight|Running", "fall": "Knight|Falling", "hang": "Knight|Hanging Idle"}),
        ),
        (
            &["runLeft", "RUN-loop", "idle01", "wallRun"],
            json!({"idle": "idle01", "run": "RUN-loop", "walk": null}),
        ),
    ];
    for (names, expected) in sets {
        let hero = Hero { clips: names.iter().map(|name| (*name, Clip::Idle)).collect(), ..default() };
        let model = found(&hero.build(), json!("hero.glb"));
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, clip)| assert_eq!(model["clips"][key], *clip, "{key}"));
    }
}

#[test]
fn each_fault_is_named() {
    let (hero, clips_alone) = (Hero::default().build(), Hero { has_mesh: false, ..default() }.build());
    let mut sceneless = hero.clone();
    sceneless.json["scenes"] = json!([]);
    let mut textured = hero.clone();
    textured.json["images"] = json!([{"uri": "Textures/the%20skin.png"}]);
    for (glb, model, words) in [
        (&textured, json!("hero.glb"), "needs the image Textures/the skin.png"),
        (&hero, json!({"file": "heroe.glb"}), "heroe.glb"),
        (&hero, json!({"file": "hero.glb", "clips": {"run": "Runn"}}), "did you mean \"Run\""),
        (&hero, json!({"file": "hero.glb", "bones": {"hips": "hipz"}}), "did you mean \"hips\""),
        (&hero, json!({"file": "hero.glb", "bones": {"lefthnd": "hips"}}), "left_hand"),
        (&hero, json!({"file": "hero.glb", "clip_files": ["more.glb"]}), "more.glb"),
        (&hero, json!({"file": "hero.glb", "scale": 0}), "scale"),
        (&hero, json!({"scale": 2}), "\"file\" is missing"),
        (&sceneless, json!("hero.glb"), "has no scene"),
        (&clips_alone, json!("hero.glb"), "clip_files"),
    ] {
        let Outcome { code, errors, .. } = check(glb, model);
        assert!(code == 1 && errors.contains(words), "{words}: {errors}");
    }
}

#[test]
fn a_rig_with_any_number_changed_is_read_or_refused_without_a_panic() {
    let hero = Hero { clips: vec![("Run", Clip::Run)], ..default() }.build();
    let text = hero.json.to_string();
    let digits = Vec::from_iter(text.match_indices(char::is_numeric).map(|(at, _)| at));
    let rng = &mut fastrand::Rng::with_seed(1);
    let mutant = |index: usize| {
        let (at, mut glb) = (digits[rng.usize(..digits.len())], hero.clone());
        glb.json = serde_json::from_str(&format!(
            "{}{}{}",
            &text[..at],
            ["1", "7", "99999"][index % 3],
            &text[at + 1..]
        ))
        .ok()?;
        Some((format!("{index}.glb"), glb))
    };
    let mutants = Vec::from_iter((0..400).filter_map(mutant));
    let files = Vec::from_iter(mutants.iter().map(|(name, glb)| (name.as_str(), glb)));
    let arguments = Vec::from_iter(["check"].into_iter().chain(files.iter().map(|(name, _)| *name)));
    let Outcome { code, errors, .. } = run_in(folder_of(&files).path(), &arguments);
    assert!(code == 1 && errors.matches(": ok").count() > 100, "{errors}");
}
