//! A scenario as the contents of a file.

use bevy::prelude::*;

use super::script::{Actor, InputEntry, Scenario};
use crate::{
    field::IntentButton,
    file::{Format, VERSION, Value},
    module::ModuleRegistry,
    preset::Preset,
};

impl Scenario {
    /// As a file that needs no other but its level.
    pub(crate) fn to_text(&self, format: Format, registry: &ModuleRegistry) -> String {
        let actor = |actor: &Actor| {
            Value::map([
                ("preset", Some(inline(&actor.preset, registry))),
                ("at", Some(actor.at.into())),
                ("facing", Some((*actor.facing).into())),
                ("up", (actor.up != Dir3::Y).then(|| (*actor.up).into())),
                ("input", Some(Value::List(actor.input.iter().map(|cue| cue.to_value(registry)).collect()))),
            ])
        };
        let value = Value::map([
            ("version", Some(Value::Number(VERSION.into()))),
            ("tick_rate", Some(Value::Number(self.tick_rate))),
            ("seconds", Some(Value::Number(self.seconds))),
            ("level", self.level.source.clone()),
            ("characters", Some(Value::List(self.actors.iter().map(actor).collect()))),
        ]);
        value.to_text(format)
    }
}

impl InputEntry {
    fn to_value(&self, registry: &ModuleRegistry) -> Value {
        let buttons = |buttons: &[IntentButton]| {
            Value::List(buttons.iter().map(|button| button.name().into()).collect())
        };
        let names = |names: &[String]| {
            (!names.is_empty()).then(|| Value::List(names.iter().map(|name| name.as_str().into()).collect()))
        };
        Value::map([
            ("at", Some(Value::Number(self.at))),
            ("move", self.movement.map(Value::from)),
            ("look", self.look.map(Value::from)),
            ("hold", self.hold.as_deref().map(buttons)),
            ("press", (!self.press.is_empty()).then(|| buttons(&self.press))),
            ("teleport", self.teleport.map(Value::from)),
            ("facing", self.facing.map(|facing| (*facing).into())),
            ("preset", self.preset.as_ref().map(|preset| inline(preset, registry))),
            ("modifiers_on", names(&self.modifiers_on)),
            ("modifiers_off", names(&self.modifiers_off)),
        ])
    }
}

fn inline(preset: &Preset, registry: &ModuleRegistry) -> Value {
    preset.changes_from(&Preset::empty(registry), None, registry)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{file::Format, scenario::Simulator};

    #[test]
    fn a_saved_scenario_plays_as_it_did() {
        let simulator = Simulator::default();
        for seed in 0..12 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let mut vector = || [(); 3].map(|()| rng.f32() - 0.5);
            let cue = |tick: u8| json!({"at": f64::from(tick) / 7.0, "move": vector(), "look": vector(), "hold": [if tick < 3 { "jump" } else { "my own" }]});
            let input: Vec<_> = (0..7).map(cue).collect();
            let piece = json!({"shape": {"Box": [9, 1, 9]}, "at": [0, -1, 0], "turn": vector(), "motion": {"spin": vector()}});
            let written = json!({"seconds": 1, "level": {"pieces": [piece]}, "characters": [{"preset": "stealth", "at": vector(), "facing": vector(), "input": input}]});
            let scenario = simulator.parse_scenario(&written.to_string()).unwrap();
            let saved = scenario.to_text([Format::Ron, Format::Json][seed as usize % 2], simulator.modules());
            assert!(
                simulator.start(&simulator.parse_scenario(&saved).unwrap()).eq(simulator.start(&scenario)),
                "seed {seed}: {saved}"
            );
        }
    }
}
