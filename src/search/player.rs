//! Playing a snapshot on by a search's input.

use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::tape::{Input, Pad};
use crate::{
    character::{CharacterSnapshot, DetachedStepper, Stepper},
    field::Setting,
    module::{CharacterEvent, Intent},
    preset::Preset,
    scenario::Simulation,
};

/// A level file has no collision layers, so a preset that names its game's would fall through one.
pub(super) fn with_any_layers(preset: &Preset) -> Preset {
    let mut preset = preset.clone();
    preset.motor.set("solid_layers", Setting::Layers(0));
    preset
}

#[derive(Clone)]
pub(super) struct Player {
    pub stepper: DetachedStepper,
    pub pad: Pad,
    pub dt: f32,
    /// How many it has taken. A search is measured in these, so that it gives the same on any machine.
    pub steps: u64,
    intent: Intent,
}

impl Player {
    /// Runs the first tick of a character, and returns it as it is then.
    pub fn start(simulation: &mut Simulation, character: Entity, pad: Pad) -> (Self, CharacterSnapshot) {
        simulation.step();
        let detach = move |stepper: Stepper| Some((stepper.detach(), stepper.snapshot(character)?));
        let detached = simulation.app().world_mut().run_system_once(detach);
        let (stepper, body) = detached.ok().flatten().expect("the character has just been spawned");
        (Self { dt: stepper.dt() as f32, stepper, pad, steps: 0, intent: default() }, body)
    }

    pub fn step(&mut self, body: &mut CharacterSnapshot, input: Input) {
        self.pad.write(input, &mut self.intent);
        self.stepper.advance(body, &mut self.intent);
        self.steps += 1;
    }

    /// At least one.
    pub fn ticks(&self, seconds: f32) -> u32 {
        ((seconds / self.dt).round() as u32).max(1)
    }

    /// Whether the last step met a wall.
    pub fn has_hit(&self) -> bool {
        self.stepper.events().iter().any(|event| matches!(event, CharacterEvent::Hit { .. }))
    }
}
