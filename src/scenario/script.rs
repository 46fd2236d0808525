//! A scenario: a level, characters, and their input over time.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;

use super::level::Level;
use crate::{
    file::{Format, Node, VERSION, Value},
    module::{Intent, IntentButton, ModuleRegistry},
    motor::Teleport,
    preset::{self, Preset, Resolved},
};

const MOST_TICKS: f64 = 100_000_000.0;
const MOST_CHARACTERS: usize = 100_000;
const MOST_CUES: usize = 5_000_000;

/// A level, characters, and their input over time. A [`Simulator`](super::Simulator) reads and runs it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) tick_rate: f64,
    pub(crate) seconds: f64,
    pub(crate) level: Arc<Level>,
    pub(crate) actors: Vec<Actor>,
}

#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub preset: Arc<Preset>,
    pub at: Vec3,
    pub facing: Dir3,
    pub up: Dir3,
    /// By time.
    pub input: Vec<Cue>,
}

/// One entry of a character's input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cue {
    pub at: f64,
    pub movement: Option<Vec3>,
    pub look: Option<Vec3>,
    pub hold: Option<Vec<IntentButton>>,
    /// Presses that do not change what is held.
    pub press: Vec<IntentButton>,
    pub teleport: Option<Vec3>,
    /// Goes with `teleport`.
    pub facing: Option<Dir3>,
    pub preset: Option<Arc<Preset>>,
}

impl Cue {
    pub fn apply(&self, character: &mut EntityWorldMut) {
        if let Some(preset) = &self.preset {
            preset::switch(character, preset.clone());
        }
        self.apply_input(character);
    }

    /// All but the preset.
    pub fn apply_input(&self, character: &mut EntityWorldMut) {
        if let Some(mut intent) = character.get_mut::<Intent>() {
            intent.movement = self.movement.unwrap_or(intent.movement);
            intent.look = self.look.unwrap_or(intent.look);
            self.hold.iter().for_each(|buttons| intent.hold_only(buttons));
            self.press.iter().for_each(|&button| intent.tap(button));
        }
        if let Some(feet) = self.teleport {
            let (id, teleport) = (character.id(), Teleport::to(feet));
            character.world_scope(|world| {
                self.facing.map_or(teleport, |facing| teleport.facing(facing)).apply(world.entity_mut(id))
            });
        }
    }

    fn read(node: &Node, folder: &Path, registry: &ModuleRegistry) -> Option<Self> {
        let fields = node.fields(&["at", "move", "look", "hold", "press", "teleport", "facing", "preset"])?;
        let buttons = |name| -> Vec<_> { fields.list(name, 100).iter().filter_map(read_button).collect() };
        if fields.get("facing").is_some() && fields.get("teleport").is_none() {
            node.fail::<()>(
                "\"facing\" goes with \"teleport\"; to aim the character, use \"look\" or \"move\"",
            );
        }
        Some(Self {
            at: fields.number("at", 0.0..=1e9).unwrap_or_default(),
            movement: fields.vector("move"),
            look: fields.vector("look"),
            hold: fields.get("hold").map(|_| buttons("hold")),
            press: buttons("press"),
            teleport: fields.vector("teleport"),
            facing: fields.direction("facing"),
            preset: fields.get("preset").and_then(|node| read_preset(node, folder, registry)),
        })
    }

    fn to_value(&self, registry: &ModuleRegistry) -> Value {
        let buttons = |buttons: &[IntentButton]| {
            Value::List(buttons.iter().map(|button| button.name().into()).collect())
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
        ])
    }
}

/// A game may have any button, so only a near miss of a built-in one is doubted.
fn read_button(node: &Node) -> Option<IntentButton> {
    let name = node.text()?.trim().to_lowercase();
    let built_in = ["jump", "crouch", "sprint", "dash", "attack", "fly"];
    if let Some(meant) = built_in
        .iter()
        .find(|known| strsim::damerau_levenshtein(known, &name.chars().take(30).collect::<String>()) == 1)
    {
        node.report(
            crate::file::Severity::Warning,
            format!("no built-in module reads the button {name:?}; did you mean {meant:?}?"),
        );
    }
    IntentButton::try_from(name).map_or_else(|cause| node.fail(cause), Some)
}

fn read_preset(node: &Node, folder: &Path, registry: &ModuleRegistry) -> Option<Arc<Preset>> {
    Some(Arc::new(Resolved::read(node, folder, registry)?.preset))
}

fn inline(preset: &Preset, registry: &ModuleRegistry) -> Value {
    preset.changes_from(&Preset::empty(registry), None, registry)
}

impl Actor {
    fn read(node: &Node, spawn: Vec3, folder: &Path, registry: &ModuleRegistry) -> Option<Self> {
        let fields = node.fields(&["preset", "at", "facing", "up", "input"])?;
        let preset = fields.require("preset").and_then(|node| read_preset(node, folder, registry));
        let mut input: Vec<_> = fields
            .list("input", MOST_CUES)
            .iter()
            .filter_map(|cue| Cue::read(cue, folder, registry))
            .collect();
        input.sort_by(|a, b| a.at.total_cmp(&b.at));
        Some(Self {
            at: fields.vector("at").unwrap_or(spawn),
            facing: fields.direction("facing").unwrap_or(Dir3::NEG_Z),
            up: fields.direction("up").unwrap_or(Dir3::Y),
            input,
            preset: preset?,
        })
    }
}

impl Scenario {
    /// How many ticks it runs for.
    pub fn ticks(&self) -> u64 {
        (self.seconds * self.tick_rate - 1e-6).ceil() as u64
    }

    pub(crate) fn read(node: &Node, folder: &Path, registry: &ModuleRegistry) -> Option<Self> {
        let fields =
            node.document(&["name", "description", "tick_rate", "seconds", "level", "characters"])?;
        let tick_rate = fields.number("tick_rate", 1.0..=10_000.0).unwrap_or(64.0);
        let seconds = fields.require("seconds").and_then(|node| {
            let seconds = node.number(0.0..=f32::MAX.into())?;
            if seconds * tick_rate > MOST_TICKS {
                node.fail(format!("is over the limit of {MOST_TICKS} ticks"))
            } else {
                Some(seconds)
            }
        });
        let level = fields.require("level").and_then(|level| Level::read(level, folder));
        let spawn = level.as_ref().map(Level::start).unwrap_or_default();
        let characters =
            fields.require("characters").and_then(|list| list.list(MOST_CHARACTERS)).unwrap_or_default();
        let actors =
            characters.iter().filter_map(|node| Actor::read(node, spawn, folder, registry)).collect();
        Some(Self { tick_rate, seconds: seconds?, level: Arc::new(level?), actors })
    }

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
