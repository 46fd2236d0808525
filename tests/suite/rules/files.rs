//! Meters, rules and modifiers in presets, levels and scenarios.

use bevy_character_modules::rules::{Meter, Modifier, Rule, Rulebook};

use crate::harness::*;

/// A preset that extends the frozen sample.
fn extending(rest: &str) -> Result<Rulebook, String> {
    let folder = tempfile::tempdir().unwrap();
    for name in ["base.preset.json", "floaty.preset.ron", "powers.preset.ron"] {
        std::fs::copy(format!("tests/files/v1/{name}"), folder.path().join(name)).unwrap();
    }
    let base = folder.path().join("powers.preset.ron");
    let preset = simulator().parse_preset(&format!("(extends: {base:?}, {rest})"));
    preset.map(|preset| preset.rulebook().clone()).map_err(|problems| problems.to_string())
}

fn sample() -> Rulebook {
    let speed = "GroundMove.speed";
    Rulebook::default()
        .meter("stamina", Meter::new(80.0).refill(50.0, 0.5).refill_when("grounded").recover(10.0))
        .rule("LedgeGrab", Rule::default().drain("stamina", 25.0).unless("carrying"))
        .rule("Dash", Rule::default().cost("stamina", 40.0).cooldown(1.0).button(DASH, ATTACK))
        .rule("AirJump", Rule::default().when("boots"))
        .modifier("boots", Modifier::default().starts_on())
        .modifier("carrying", Modifier::default().scale(speed, 0.6).block(JUMP))
        .modifier("star", Modifier::default().seconds(10.0).scale(speed, 1.5).add("AirJump.count", 1.0))
        .modifier("tiny", Modifier::default().size(0.5).set("Dash.enabled", false).set("Crouch.mode", "hold"))
}

#[test]
fn the_frozen_sample_opens_whole_and_plays() {
    let mut read = extending("").unwrap();
    let mode = read.modifiers.get_mut("tiny").unwrap().set.get_mut("Crouch.mode").unwrap();
    assert_eq!(mode.to_string().to_lowercase(), r#""hold""#);
    *mode = "hold".into();
    assert_eq!(read, sample());

    let scenario = simulator().open_scenario("tests/files/v1/powers.scenario.json").unwrap();
    let frames = Vec::from_iter(simulator().start(&scenario).flatten());
    let line = |tick: usize| serde_json::to_value(&frames[tick]).unwrap();
    assert_eq!(line(0)["modifiers"], json!(["boots", "carrying", "mud", "tiny"]));
    assert_eq!(line(191)["modifiers"], json!(["mud", "star", "tiny"]));
    assert_eq!(line(40)["meters"], json!({"stamina": 50.0}));
    let last = frames.last().unwrap();
    assert_eq!((last.height, last.position.x, last.position.y), (0.85, 0.0, 0.0));
    near(last.velocity.z, -2.0 - 6.0 * 0.5 * 1.5, 1e-3);
}

#[test]
fn extends_merges_field_by_field_and_remove_takes_names() {
    let changed = r#"meters: {"Stamina": (max: 90)}, rules: {"dash": (cost: {"STAMINA": 5})},
        modifiers: {"star": (scale: {"jump.Height": 2})}"#;
    let mut expected = extending("").unwrap();
    expected.meters.get_mut("stamina").unwrap().max = 90.0;
    expected.rules.get_mut("Dash").unwrap().cost.insert("stamina".into(), 5.0);
    expected.modifiers.get_mut("star").unwrap().scale.insert("Jump.height".into(), 2.0);
    assert_eq!(extending(changed).unwrap(), expected);

    let left = extending(r#"remove: ["stamina", "boots", "rules.LedgeGrab"]"#).unwrap();
    assert!(
        left.meters.is_empty()
            && !left.modifiers.contains_key("boots")
            && !left.rules.contains_key("LedgeGrab")
    );
    assert!(left.rules["Dash"].cost.is_empty() && left.rules["AirJump"].when.is_empty());
    assert!(!extending(r#"remove: ["Dash"]"#).unwrap().rules.contains_key("Dash"));
}

#[test]
fn a_wrong_name_or_value_is_an_error_with_its_place_and_its_mend() {
    let faults = [
        (r#"meters: {"mana": (mxa: 1)}"#, r#"meters.mana.mxa: unknown field; did you mean "max"?"#),
        (r#"meters: {"mana": (max: -1)}"#, "meters.mana.max: -1 is out of range"),
        (r#"meters: {"mana": (refill_when: ["groundde"])}"#, r#"did you mean "grounded"?"#),
        (r#"meters: {"mana": (), "Mana": ()}"#, "is given twice"),
        (r#"meters: {"": ()}"#, "a name cannot be empty"),
        (r#"rules: {"Dash": (cost: {"stamnia": 1})}"#, r#"unknown meter "stamnia"; did you mean "stamina"?"#),
        (r#"rules: {"Dash": (when: ["bots"])}"#, r#"did you mean "boots"?"#),
        (r#"rules: {"Dash": (cooldown: NaN)}"#, "rules.Dash.cooldown: is NaN"),
        (r#"rules: {"Dahs": ()}"#, r#"did you mean "Dash"?"#),
        (r#"modifiers: {"m": (scale: {"GroundMove.sped": 2})}"#, r#"did you mean "speed"?"#),
        (r#"modifiers: {"m": (scale: {"GruondMove.speed": 2})}"#, r#"did you mean "GroundMove"?"#),
        (r#"modifiers: {"m": (scale: {"radius": 2})}"#, r#"as in "motor.radius""#),
        (r#"modifiers: {"m": (add: {"Dash.enabled": 1})}"#, "can only be `set`"),
        (r#"modifiers: {"m": (set: {"Dash.speed": true})}"#, "expected a number"),
        (r#"modifiers: {"m": (size: 0)}"#, "out of range"),
        (r#"modifiers: {"ledge grab": ()}"#, "has the name of the module LedgeGrab"),
        (r#"remove: ["stamnia"]"#, r#"did you mean "stamina"?"#),
    ];
    for (text, words) in faults {
        let told = extending(text).err().unwrap_or_default();
        assert!(told.contains(words), "{text}: {told}");
    }
}

#[test]
fn a_wrong_name_in_a_level_or_a_script_is_an_error() {
    let told = |piece: serde_json::Value, input: serde_json::Value| {
        let mut scenario = Scene::void().modifier("boots", json!({})).meter("stamina", json!({})).to_json();
        scenario["level"]["pieces"] = json!([piece]);
        scenario["level"]["pieces"][0]["shape"] = json!({"Sphere": 1});
        scenario["characters"][0]["input"] = input;
        simulator()
            .parse_scenario(&scenario.to_string())
            .err()
            .map(|problems| problems.to_string())
            .unwrap_or_default()
    };
    let faults = [
        (json!({"modifiers": ["icee"]}), json!([]), r#"did you mean "ice"?"#),
        (json!({"pickup": {"on": ["bots"]}}), json!([]), r#"did you mean "boots"?"#),
        (json!({"pickup": {"meters": {"stamnia": 1}}}), json!([]), r#"did you mean "stamina"?"#),
        (json!({"pickup": {"respwan": 1}}), json!([]), r#"did you mean "respawn"?"#),
        (json!({"tags": ["one_wya"]}), json!([]), r#"did you mean "one_way"?"#),
        (json!({}), json!([{"at": 0, "modifiers_on": ["bots"]}]), r#"did you mean "boots"?"#),
    ];
    for (piece, input, words) in faults {
        let told = told(piece, input);
        assert!(told.contains(words), "{words}: {told}");
    }
    assert_eq!(told(json!({"modifiers": ["lava"]}), json!([])), "", "a level may be for others too");
}
