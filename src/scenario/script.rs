//! A scenario: a level, characters, and their input over time.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;

use super::{names::Defined, presets::Presets};
use crate::{
    character::{SwitchModifier, Teleport},
    field::IntentButton,
    file::{Node, Severity},
    level::Level,
    module::{Intent, ModuleRegistry},
    preset::{self, Preset},
};

const MOST_TICKS: f64 = 100_000_000.0;
const MOST_CHARACTERS: usize = 100_000;
const MOST_ENTRIES: usize = 2_000_000;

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
    pub input: Vec<InputEntry>,
}

/// One entry of a character's input.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputEntry {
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
    pub modifiers_on: Vec<String>,
    pub modifiers_off: Vec<String>,
}

impl InputEntry {
    /// Whether it acts in or before the tick that starts at a time.
    pub fn is_due(&self, time: f64) -> bool {
        self.at <= time + 1e-7
    }

    pub fn apply(&self, character: &mut EntityWorldMut) {
        if let Some(preset) = &self.preset {
            preset::switch(character, preset.clone());
        }
        self.apply_input(character);
    }

    /// Its stick, its look and its buttons.
    pub fn write(&self, intent: &mut Intent) {
        intent.movement = self.movement.unwrap_or(intent.movement);
        intent.look = self.look.unwrap_or(intent.look);
        self.hold.iter().for_each(|buttons| intent.hold_only(buttons));
        self.press.iter().for_each(|&button| intent.tap(button));
    }

    /// All but the preset.
    pub fn apply_input(&self, character: &mut EntityWorldMut) {
        character.get_mut::<Intent>().into_iter().for_each(|mut intent| self.write(&mut intent));
        let off = self.modifiers_off.iter().map(SwitchModifier::off);
        for switch in off.chain(self.modifiers_on.iter().map(SwitchModifier::on)) {
            character.reborrow_scope(|character| switch.apply(character));
        }
        if let Some(feet) = self.teleport {
            let (id, teleport) = (character.id(), Teleport::to(feet));
            character.world_scope(|world| {
                self.facing.map_or(teleport, |facing| teleport.facing(facing)).apply(world.entity_mut(id))
            });
        }
    }

    fn read(node: &Node, known: &[IntentButton], presets: &mut Presets) -> Option<Self> {
        let fields = node.fields(&[
            "at",
            "move",
            "look",
            "hold",
            "press",
            "teleport",
            "facing",
            "preset",
            "modifiers_on",
            "modifiers_off",
        ])?;
        let buttons = |name| -> Vec<_> {
            fields.list(name, 100).iter().filter_map(|button| read_button(button, known)).collect()
        };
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
            preset: fields.get("preset").and_then(|node| presets.read(node)),
            modifiers_on: fields.get("modifiers_on").and_then(Node::names).unwrap_or_default(),
            modifiers_off: fields.get("modifiers_off").and_then(Node::names).unwrap_or_default(),
        })
    }
}

/// A game may have any button, so only a near miss of a known one gets a warning.
fn read_button(node: &Node, known: &[IntentButton]) -> Option<IntentButton> {
    let button = IntentButton::read_file(node)?;
    let is_near = |meant: &&IntentButton| strsim::damerau_levenshtein(meant.name(), button.name()) == 1;
    if let Some(meant) = known.iter().find(is_near).filter(|_| !known.contains(&button)) {
        let (name, meant) = (button.name(), meant.name());
        node.report(
            Severity::Warning,
            format!("no module declares the button {name:?}; did you mean {meant:?}?"),
        );
    }
    Some(button)
}

impl Actor {
    pub(crate) fn at_rest(preset: Arc<Preset>, at: Vec3, facing: Dir3) -> Self {
        Self { preset, at, facing, up: Dir3::Y, input: Vec::new() }
    }

    /// The one that it starts with, and those that it switches to.
    fn presets(&self) -> impl Iterator<Item = &Arc<Preset>> {
        std::iter::once(&self.preset).chain(self.input.iter().filter_map(|entry| entry.preset.as_ref()))
    }

    fn read(node: &Node, spawn: Transform, buttons: &[IntentButton], presets: &mut Presets) -> Option<Self> {
        let registry = presets.registry;
        let fields = node.fields(&["preset", "at", "facing", "up", "input"])?;
        let preset = fields.require("preset").and_then(|node| presets.read(node));
        let entries = fields.list("input", MOST_ENTRIES);
        let read = |node| Some((node, InputEntry::read(node, buttons, presets)?));
        let (nodes, mut input): (Vec<_>, Vec<_>) = entries.iter().filter_map(read).unzip();
        let presets = || preset.iter().chain(input.iter().filter_map(|entry| entry.preset.as_ref()));
        let defined = std::cell::LazyCell::new(|| Defined::by(presets(), registry));
        for (node, entry) in nodes.into_iter().zip(&input).filter(|_| preset.is_some()) {
            entry
                .modifiers_on
                .iter()
                .chain(&entry.modifiers_off)
                .for_each(|name| defined.check_input(node, name));
        }
        drop(defined);
        input.sort_by(|a, b| a.at.total_cmp(&b.at));
        Some(Self {
            at: fields.vector("at").unwrap_or(spawn.translation),
            facing: fields.direction("facing").unwrap_or(spawn.forward()),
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
        let level = fields.require("level").and_then(|level| Level::read(level, folder, registry.markers()));
        let spawn = level.as_ref().map(Level::start).unwrap_or_default();
        let characters =
            fields.require("characters").and_then(|list| list.list(MOST_CHARACTERS)).unwrap_or_default();
        let (buttons, presets) = (registry.buttons(), &mut Presets::new(folder, registry));
        let actors: Vec<_> =
            characters.iter().filter_map(|node| Actor::read(node, spawn, &buttons, presets)).collect();
        if let Some((node, level)) =
            fields.get("level").zip(level.as_ref()).filter(|_| actors.len() == characters.len())
        {
            Defined::by(actors.iter().flat_map(Actor::presets), registry).check_level(node, level);
        }
        Some(Self { tick_rate, seconds: seconds?, level: Arc::new(level?), actors })
    }
}
