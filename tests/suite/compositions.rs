//! Any composition is safe: random modules, priorities, values, rules, modifiers, input and switches.

use bevy_character_modules::{
    Knock,
    metadata::{RegisteredModule, Schema, Setting},
};
use fastrand::Rng;
use serde_json::Value;

use crate::{
    harness::*,
    soak::{BUTTONS, PRESETS, between, clutter, fidget, vector},
};

/// From the bottom of each range to ten times the default, and often at either end.
pub fn values(schema: &Schema, rng: &mut Rng) -> Value {
    let mut values = json!({});
    for field in schema.fields() {
        let mut number = |default: f32| {
            let top = (10.0 * if default == 0.0 { 1.0 } else { default }).min(field.max);
            [field.min.max(0.0), top, default, between(rng, field.min.max(0.0), top)][rng.usize(..4)]
        };
        values[field.name] = match field.default {
            Setting::Number(default) => json!(number(default)),
            Setting::Whole(default) => json!(number(default as f32) as i64),
            Setting::Flag(_) => json!(rng.u8(..4) > 0),
            Setting::Choice(_) => json!(field.choices[rng.usize(..field.choices.len())]),
            _ => continue,
        };
    }
    values
}

/// These have levels of their own.
pub fn is_traversal(module: &RegisteredModule) -> bool {
    module.info().family == "Traversal"
}

pub fn preset(rng: &mut Rng) -> Value {
    if rng.u8(..5) == 0 {
        return json!(PRESETS[rng.usize(..PRESETS.len())]);
    }
    let (registry, share) = (simulator().modules(), between(rng, 0.3, 1.0));
    let mut preset = json!({"modules": {}, "motor": if rng.u8(..3) == 0 { values(registry.motor(), rng) } else { json!({}) }});
    for module in registry.iter().filter(|module| !is_traversal(module)) {
        if rng.f32() < share {
            preset["modules"][module.info().name] =
                if rng.bool() { values(module.schema(), rng) } else { json!({}) };
        }
    }
    preset
}

pub const MODIFIERS: [&str; 5] = ["a", "b", "c", "ice", "mud"];

/// Gives a preset two meters, three modifiers, and rules for about one module in six.
pub fn with_rulebook(preset: Value, rng: &mut Rng) -> Value {
    let mut preset = if preset.is_string() { json!({"extends": preset}) } else { preset };
    let registry = simulator().modules();
    let modules = Vec::from_iter(registry.iter().filter(|module| !is_traversal(module)));
    let conditions = |rng: &mut Rng| {
        let all = ["grounded", MODIFIERS[rng.usize(..5)], modules[rng.usize(..modules.len())].info().name];
        Vec::from_iter(all.into_iter().filter(|_| rng.u8(..6) == 0))
    };
    let button = |rng: &mut Rng| BUTTONS[rng.usize(..BUTTONS.len())].name().to_owned();
    for meter in ["m", "n"] {
        let [max, refill, delay] = [100.0, 200.0, 1.0].map(|most| between(rng, 0.0, most));
        preset["meters"][meter] =
            json!({"max": max, "refill": refill, "refill_delay": delay, "refill_when": conditions(rng)});
    }
    for module in &modules {
        let price = |rng: &mut Rng| json!({["m", "n"][rng.usize(..2)]: between(rng, -30.0, 60.0).max(0.0)});
        if rng.u8(..6) == 0 {
            preset["rules"][module.info().name] = json!({
                "when": conditions(rng), "unless": conditions(rng), "cost": price(rng), "drain": price(rng),
                "cooldown": between(rng, -1.0, 1.0).max(0.0), "buttons": {button(rng): button(rng)},
            });
        }
    }
    for name in &MODIFIERS[..3] {
        let size = [1.0, between(rng, 0.4, 1.6)][rng.usize(..2)];
        let mut modifier = json!({"size": size, "block": Vec::from_iter(rng.bool().then(|| button(rng)))});
        if rng.bool() {
            modifier["seconds"] = json!(between(rng, 0.1, 3.0));
        }
        for _ in 0..12 {
            let module = modules.get(rng.usize(..=modules.len()));
            let (owner, schema) =
                module.map_or(("motor", registry.motor()), |it| (it.info().name, it.schema()));
            let field = &schema.fields()[rng.usize(..schema.fields().len())];
            let (path, value) = (format!("{owner}.{}", field.name), values(schema, rng)[field.name].take());
            match (&field.default, rng.u8(..3)) {
                (Setting::Number(_) | Setting::Whole(_), 0) => {
                    modifier["scale"][path] = json!(between(rng, 0.0, 3.0))
                }
                (Setting::Number(_) | Setting::Whole(_), 1) => {
                    modifier["add"][path] = json!(between(rng, -2.0, 2.0))
                }
                _ if !value.is_null() => modifier["set"][path] = value,
                _ => {}
            }
        }
        preset["modifiers"][name] = modifier;
    }
    preset
}

/// Clutter, with one-way platforms, winds, zones and pickups among it.
pub fn clutter_with_rules(rng: &mut Rng) -> Scene {
    let scene = clutter(rng);
    let piece = |index| {
        let at = vec3(between(rng, -8.0, 8.0), between(rng, 0.0, 4.0), between(rng, -8.0, 8.0));
        let modifier = [MODIFIERS[rng.usize(..5)]];
        let shape = |height: f32| Piece::shape(json!({"Box": [4, height, 3]}), at);
        match index % 6 {
            0 => shape(0.2).tagged("one_way").with("modifiers", json!(modifier)),
            1 => shape(0.5).tagged("one_way").turned_about(at, Quat::from_scaled_axis(vector(rng, 0.5))),
            2 => shape(0.1)
                .tagged("one_way")
                .with("motion", json!({"velocity": vector(rng, 2.0), "reverse_every": 2})),
            3 => shape(4.0).with("wind", json!(vector(rng, 8.0))),
            4 => shape(3.0).tagged("sensor").with("modifiers", json!(modifier)),
            _ => shape(1.0).with("pickup", json!({"on": modifier, "meters": {"m": 30}, "respawn": 1})),
        }
    };
    scene.and_all((0..12).map(piece))
}

#[test]
fn any_composition_stays_finite_outside_solids_and_within_its_speed() {
    each_seed_and(if is_soak() { 1500 } else { 48 }, &[524, 578, 596, 636, 888, 889, 1034, 1202], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let has_rules = seed % 4 >= 2;
        let preset = |rng: &mut Rng| if has_rules { with_rulebook(preset(rng), rng) } else { preset(rng) };
        let level = if has_rules { clutter_with_rules(rng) } else { clutter(rng) };
        let mut run = level.preset(preset(rng)).at(0.0, 5.0, 0.0).rate([30.0, 64.0][seed % 2]).start();
        run.label = format!("-{seed}");
        run.checks.allows_flicker = true;
        for _ in 0..500 {
            match rng.u16(..300) {
                0 | 1 => _ = run.switch(preset(rng)),
                2 => _ = run.tap(IntentButton::FLY),
                3 => Knock(heading(between(rng, 0.0, 360.0)) * 20.0 + Vec3::Y * 5.0).apply(run.character()),
                4 => _ = run.teleport(vec3(between(rng, -9.0, 9.0), 2.0, between(rng, -9.0, 9.0))),
                5..12 if has_rules => _ = run.turn(MODIFIERS[rng.usize(..5)], rng.bool()),
                _ => (0..3).for_each(|_| fidget(&mut run, rng)),
            }
            run.tick();
            assert!(
                run.snapshot().ledger().meters().all(|(_, gauge)| (0.0..=gauge.max).contains(&gauge.value))
            );
        }
    });
}
