//! `measure --proofs`, `tune` and `reach`, run as a user runs them.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::{limits::plain, reach::islands};
use crate::{
    files::cli::{Outcome, run_in},
    harness::*,
};

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("hero.preset.json"), plain(json!({"AirJump": {"height": 1.2}})).to_string())
        .unwrap();
    fs::write(folder.path().join("isles.level.json"), islands().to_string()).unwrap();
    folder
}

fn run(folder: &TempDir, line: &str) -> Outcome {
    run_in(folder.path(), &Vec::from_iter(line.split(' ')))
}

fn parsed(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.out).unwrap_or_else(|_| panic!("{}", outcome.errors))
}

#[test]
fn an_easy_proof_holds_with_each_press_early_or_late() {
    let folder = folder();
    let measured = parsed(&run(&folder, "measure hero.preset.json --json --proofs out/proofs"));
    let rng = &mut fastrand::Rng::with_seed(0);
    for (figure, is_easy) in [("easy_gap", true), ("easy_ledge", true), ("widest_gap", false)] {
        let proof: Value = serde_json::from_slice(
            &fs::read(folder.path().join(format!("out/proofs/hero.{figure}.scenario.json"))).unwrap(),
        )
        .unwrap();
        let landing = &proof["level"]["pieces"][1];
        let corner = [(0, -0.5), (1, 0.5)].map(|(axis, side)| {
            landing["at"][axis].as_f64().unwrap() + side * landing["shape"]["Box"][axis].as_f64().unwrap()
        });
        assert!(measured[0][figure].as_f64() <= Some(corner[0].max(corner[1]) + 1e-3));
        let mut holds = |_| {
            let mut slipped = proof.clone();
            for entry in slipped["characters"][0]["input"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .filter(|it| it.get("move").is_none())
            {
                entry["at"] = (entry["at"].as_f64().unwrap() + [-0.05, 0.05][rng.usize(..2)]).max(0.0).into();
            }
            let end =
                simulator().start(&simulator().parse_scenario(&slipped.to_string()).unwrap()).last().unwrap()
                    [0]
                .position;
            f64::from(end.x) > corner[0] && f64::from(end.y) > corner[1] - 0.01
        };
        assert_eq!((0..8).all(&mut holds), is_easy, "{figure}");
    }
}

#[test]
fn tune_writes_a_preset_that_extends_the_first_or_nothing() {
    let folder = folder();
    fs::create_dir(folder.path().join("sub")).unwrap();
    let tuned = run(
        &folder,
        "tune hero.preset.json --want widest_gap=6 --vary AirJump.height --out sub/six.preset.ron",
    );
    assert!(
        tuned.code == 0 && tuned.out.contains("AirJump.height from 1.2 to 0."),
        "{}{}",
        tuned.out,
        tuned.errors
    );
    assert!(
        fs::read_to_string(folder.path().join("sub/six.preset.ron")).unwrap().contains("../hero.preset.json")
    );
    near(
        parsed(&run(&folder, "measure sub/six.preset.ron --json"))[0]["widest_gap"].as_f64().unwrap() as f32,
        6.0,
        0.06,
    );

    for (line, code, words) in [
        ("--want top_speed=9 --vary Jump --out no.preset.ron", 1, "top_speed is 5.000 m/s"),
        ("--want top_speed=9 --out hero.preset.json", 1, "--out must name another"),
        ("--want top_speed=9 --out keep.level.ron", 1, "this is no preset"),
        ("--want top_speed=9 --out gone/no.preset.ron", 1, "its folder is not there"),
        ("--want top_speed=9,5 --out no.preset.ron", 2, "not a number"),
    ] {
        let Outcome { code: found, errors, .. } = run(&folder, &format!("tune hero.preset.json {line}"));
        assert!(
            found == code && errors.contains(words) && !folder.path().join("no.preset.ron").exists(),
            "{errors}"
        );
    }
}

#[test]
fn reach_is_a_test_of_a_levels_goals_with_proofs_and_a_map() {
    let folder = folder();
    let mut level = islands();
    level["goals"][0]["name"] = json!("../<the> key & \u{ffff}");
    fs::write(folder.path().join("odd.level.json"), level.to_string()).unwrap();
    let outcome =
        run(&folder, "reach odd.level.json hero.preset.json --effort 0.1 --json --proofs out --plot map.svg");
    let goals = &parsed(&outcome)["goals"];
    assert_eq!(
        (outcome.code, &goals[0]["proof"], &goals[1]["reached"]),
        (0, &json!("out/goal_the_key.scenario.json"), &json!(false))
    );
    let trace = run(&folder, "simulate out/goal_the_key.scenario.json").out;
    let end: Value = serde_json::from_str(trace.lines().last().unwrap()).unwrap();
    assert!(end["position"][0].as_f64() > Some(15.0) && end["time"] == goals[0]["seconds"]);
    let map = fs::read_to_string(folder.path().join("map.svg")).unwrap();
    assert!(map.contains("&lt;the&gt; key &amp;") && !map.contains('\u{ffff}') && map.contains("Not found"));

    let short = run(&folder, "reach isles.level.json stealth --effort 0.02");
    assert!(short.code == 1 && short.errors.contains("key: should be reached, but no route was found"));
    assert!(!(short.out + &short.errors).contains("possible"));
    level["goals"][0]["needs"] = json!(["AirJmup"]);
    fs::write(folder.path().join("odd.level.json"), level.to_string()).unwrap();
    for line in [
        "check odd.level.json",
        "reach odd.level.json stealth",
        "reach isles.level.json hero.preset.json --without AirJmup",
    ] {
        let Outcome { code, errors, .. } = run(&folder, line);
        assert!(code == 1 && errors.contains("did you mean \"AirJump\""), "{errors}");
    }
}
