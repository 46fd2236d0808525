//! Modifiers: their arithmetic, their time, and what they outlast.

use bevy_character_modules::rules::{Modifier, RuleEvent, Rulebook, SwitchModifier, field_of};
use fastrand::Rng;

use crate::{harness::*, soak::between};

fn top_speed(run: &mut Run) -> f32 {
    let way = if run.tick().position.z > 0.0 { AHEAD } else { BACK };
    run.stick(way).after(1.0).view.speed
}

fn star() -> serde_json::Value {
    json!({"seconds": 10, "scale": {"GroundMove.speed": 1.5}})
}

#[test]
fn a_value_is_set_then_added_to_then_scaled_in_whatever_order_they_come_on() {
    each_seed(12, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let (mut set, mut add, mut scale) = (5.0, 0.0, 1.0);
        let mut scene = Scene::floor().module("GroundMove", json!({"speed": set, "acceleration": 500}));
        let mut names = ["a", "B", "c", "D", "e"];
        for name in names {
            let number = between(rng, 0.6, 1.6);
            let operation = ["set", "add", "scale"][rng.usize(..3)];
            match operation {
                "set" => set = number,
                "add" => add += number,
                _ => scale *= number,
            }
            scene = scene.modifier(name, json!({operation: {"ground move.Speed": number}}));
        }
        let mut run = scene.start();
        rng.shuffle(&mut names);
        names.iter().for_each(|name| _ = run.turn(name, true).tick());
        near(top_speed(&mut run), (set + add) * scale, 1e-4);
        assert_eq!(run.character().get::<GroundMove>().unwrap().speed, 5.0, "the component is not written");
        rng.shuffle(&mut names);
        names.iter().for_each(|name| _ = run.turn(name, false).tick());
        near(top_speed(&mut run), 5.0, 1e-5);
    });
}

#[test]
fn a_value_is_brought_into_range_and_a_count_rounds_down() {
    let air_jumps = |modifier| {
        let mut run = Scene::floor().modules(&["AirJump"]).modifier("m", modifier).at(0.0, 50.0, 0.0).start();
        run.turn("m", true).seconds(0.3);
        (0..6).map(|_| run.press(JUMP).seconds(0.25).count("jumped")).sum::<usize>()
    };
    let modifiers = [
        json!({"add": {"AirJump.count": 1}}),
        json!({"scale": {"AirJump.count": 3.9}}),
        json!({"add": {"AirJump.count": -7}}),
        json!({"set": {"AirJump.enabled": false}}),
        json!({"scale": {"Glide.speed": 2}}),
    ];
    assert_eq!(modifiers.map(air_jumps), [2, 3, 0, 0, 1]);
    let mut run = Scene::floor().modifier("m", json!({"add": {"GroundMove.speed": -9}})).start();
    assert_eq!(top_speed(run.turn("m", true)), 0.0);
    assert_eq!(log::warnings(), [""; 0]);
}

#[test]
fn it_enables_a_module_and_changes_a_priority_a_choice_and_the_motor() {
    let changes = json!({"AirJump.enabled": true, "Crouch.mode": "toggle", "Mantle.priority": 1, "motor.step_height": 0.7});
    let steps = [block([-3.0, 0.0, -9.0], [3.0, 0.6, -2.0]), block([-3.0, 0.0, -9.0], [3.0, 1.9, -4.0])];
    let scene = Scene::floor()
        .and_all(steps)
        .modules(&["Crouch", "Mantle"])
        .module("AirJump", json!({"enabled": false}));
    let mut run = scene.modifier("m", json!({"set": changes})).start();
    assert_eq!(run.stick(AHEAD).after(1.0).position.y, 0.0);
    near(run.turn("m", true).after(1.0).position.y, 0.6, 1e-3);
    assert_eq!(run.tap(JUMP).tick().view.flight, Some("jump"), "Jump outranks Mantle");
    run.stick(BACK).seconds(0.1);
    assert_eq!(run.tap(JUMP).tick().view.flight, Some("air_jump"));
    run.until(2.0, grounded);
    assert!(run.tap(CROUCH).after(0.5).height < 1.5);
}

#[test]
fn a_timed_one_ends_by_itself_counted_from_when_it_was_last_turned_on() {
    for rate in [30.0, 64.0, 240.0] {
        let mut run = Scene::floor().modifier("star", json!({"seconds": 2})).rate(rate).start();
        run.seconds(0.5);
        assert_eq!(run.turn("star", true).tick().events, ["modifier_started"]);
        assert_eq!(run.emitted::<RuleEvent>()[0].message, RuleEvent::ModifierStarted("star".into()));
        run.seconds(1.0);
        near(run.snapshot().ledger().seconds_left("star").unwrap(), 1.0, 1.01 / rate);
        let lasted = run.turn("star", true).until(3.0, |frame| !frame.events.is_empty());
        assert_eq!((lasted.len(), &run.now().events[..]), (2 * rate as usize, &["modifier_ended"][..]));
        assert_eq!(run.emitted::<RuleEvent>()[0].message, RuleEvent::ModifierEnded("star".into()));
        assert_eq!(run.now().modifiers, Some(Vec::new()));
    }
}

#[test]
fn a_blocked_button_is_neither_pressed_nor_held_nor_kept_for_later() {
    let scene = Scene::floor().modules(&["Sprint"]).module("Jump", json!({"buffer_time": 0.15}));
    let mut run = scene.modifier("carrying", json!({"block": ["jump", "sprint"]})).start();
    let carried = run.turn("carrying", true).stick(AHEAD).hold(&[SPRINT]).tap(JUMP).seconds(0.5);
    assert!(carried.always_grounded() && !carried.ever_in("Sprint"));
    run.tap(JUMP).tick();
    let free = run.turn("carrying", false).seconds(0.3);
    assert!(free.always_grounded() && free.ever_in("Sprint"));
    assert_eq!(run.tap(JUMP).seconds(0.1).count("jumped"), 1);
}

#[test]
fn a_power_up_an_unlock_and_a_meter_outlast_a_preset_switch() {
    let preset = |speed: f32| {
        json!({
            "modules": {"GroundMove": {"speed": speed, "acceleration": 100}, "AirMove": {}, "Jump": {}, "AirJump": {}},
            "meters": {"hops": {"max": 9}},
            "rules": {"AirJump": {"when": ["boots"], "cost": {"hops": 1}}},
            "modifiers": {"boots": {}, "star": star()},
        })
    };
    let jumps = |run: &mut Run| [0.3, 1.5].map(|seconds| run.press(JUMP).seconds(seconds).count("jumped"));
    let mut run = Scene::floor().preset(preset(4.0)).start();
    assert_eq!(jumps(&mut run), [1, 0]);
    assert_eq!(jumps(run.turn("boots", true).turn("star", true)), [1, 1]);
    near(top_speed(&mut run), 6.0, 1e-4);
    near(top_speed(run.switch(preset(8.0))), 12.0, 1e-4);
    assert_eq!((jumps(&mut run), run.meter("hops")), ([1, 1], 7.0));

    near(top_speed(run.switch("modern_platformer")), 1.5 * 9.45, 1e-4);
    assert!(run.now().meters.is_empty(), "the rules and the meters were the preset's");
    run.stick(STILL).until(4.0, |frame| frame.events.contains(&"modifier_ended"));
    near(top_speed(&mut run), 9.45, 1e-4);
    assert_eq!((jumps(run.switch(preset(4.0))), run.meter("hops")), ([1, 1], 6.0));
}

#[test]
fn the_games_own_entries_stay_through_a_switch_and_follow_a_tweak() {
    let mut run = Scene::floor().preset("stealth").start();
    let haste = Modifier::default().scale(field_of::<GroundMove>("speed"), 2.0);
    run.character().insert(Rulebook::default().modifier("haste", haste));
    near(top_speed(run.queue(SwitchModifier::on("haste"))), 3.6, 1e-4);
    near(top_speed(run.switch("first_person")), 7.6, 1e-4);
    near(top_speed(run.tune(|ground: &mut GroundMove| ground.speed = 3.0)), 6.0, 1e-4);
    run.character().remove::<Rulebook>();
    near(top_speed(&mut run), 3.0, 1e-4);
}

#[test]
fn one_may_start_on_and_one_that_is_turned_on_early_waits_for_its_preset() {
    let mut run = Scene::floor()
        .modifier("slow", json!({"starts_on": true, "scale": {"GroundMove.speed": 0.5}}))
        .start();
    near(top_speed(&mut run), 2.5, 1e-4);
    near(top_speed(run.turn("slow", false)), 5.0, 1e-4);

    let mut run = Scene::floor().preset(json!({})).start();
    run.queue(SwitchModifier::on("star")).seconds(0.2);
    near(top_speed(run.switch(json!({"extends": "stealth", "modifiers": {"star": star()}}))), 2.7, 1e-4);
    assert_eq!(log::warnings(), [""; 0]);
    run.queue(SwitchModifier::on("stra")).seconds(0.2);
    let warnings = log::warnings();
    assert!(matches!(&warnings[..], [only] if only.contains(r#"did you mean "star"?"#)), "{warnings:?}");
}

#[test]
fn each_character_of_one_preset_has_its_own() {
    let mut run = Scene::floor().modifier("star", star()).another_at(Vec3::X * 3.0).start();
    run.turn("star", true).stick(AHEAD).stick_of(1, AHEAD).seconds(1.0);
    near(run.frames[0].view.speed, 7.5, 1e-4);
    near(run.frames[1].view.speed, 5.0, 1e-4);
}
