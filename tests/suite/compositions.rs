//! Any composition is safe: random modules, priorities, values, input and switches.

use bevy_character_modules::{
    Knock,
    metadata::{Schema, Setting},
};
use fastrand::Rng;
use serde_json::Value;

use crate::{
    harness::*,
    soak::{PRESETS, between, clutter, fidget},
};

/// From the bottom of each range to ten times the default, and often at either end.
fn values(schema: &Schema, rng: &mut Rng) -> Value {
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

fn preset(rng: &mut Rng) -> Value {
    if rng.u8(..5) == 0 {
        return json!(PRESETS[rng.usize(..PRESETS.len())]);
    }
    let (registry, share) = (simulator().modules(), between(rng, 0.3, 1.0));
    let mut preset = json!({"modules": {}, "motor": if rng.u8(..3) == 0 { values(registry.motor(), rng) } else { json!({}) }});
    for module in registry.iter() {
        if rng.f32() < share {
            preset["modules"][module.info().name] =
                if rng.bool() { values(module.schema(), rng) } else { json!({}) };
        }
    }
    preset
}

#[test]
fn any_composition_stays_finite_outside_solids_and_within_its_speed() {
    each_seed(if is_soak() { 1500 } else { 40 }, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut run = clutter(rng).preset(preset(rng)).at(0.0, 5.0, 0.0).rate([30.0, 64.0][seed % 2]).start();
        run.label = format!("-{seed}");
        run.checks.allows_flicker = true;
        for _ in 0..500 {
            match rng.u16(..300) {
                0 | 1 => _ = run.switch(preset(rng)),
                2 => _ = run.tap(IntentButton::FLY),
                3 => Knock(heading(between(rng, 0.0, 360.0)) * 20.0 + Vec3::Y * 5.0).apply(run.character()),
                4 => _ = run.teleport(vec3(between(rng, -9.0, 9.0), 2.0, between(rng, -9.0, 9.0))),
                _ => (0..3).for_each(|_| fidget(&mut run, rng)),
            }
            run.tick();
        }
    });
}
