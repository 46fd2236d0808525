//! Logging each tick's input, and giving it to the characters.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Recorder, Track};
use crate::{
    character::CharacterState,
    editor::{
        document::Edited,
        panels::rulebook::{Trial, Trials},
        workbench::{
            ghost::Ghost,
            stage::{Stage, selected_index},
        },
    },
    module::{Intent, ModuleRegistry},
    preset::Preset,
    rulebook::key,
    scenario::InputEntry,
};

/// `entry`, with what turns `now` into `wanted`, unless that does nothing.
fn entry_toward(
    now: &Intent,
    wanted: &Intent,
    teleport: Option<(Vec3, Option<Dir3>)>,
    entry: InputEntry,
) -> Option<InputEntry> {
    let entry = InputEntry {
        movement: (now.movement != wanted.movement).then_some(wanted.movement),
        look: (now.look != wanted.look).then_some(wanted.look),
        hold: (now.held() != wanted.held()).then(|| wanted.held().to_vec()),
        press: wanted
            .pressed()
            .iter()
            .copied()
            .filter(|&button| now.is_held(button) || !wanted.is_held(button))
            .collect(),
        teleport: teleport.map(|(at, _)| at),
        facing: teleport.and_then(|(_, facing)| facing),
        ..entry
    };
    (entry.movement.or(entry.look).or(entry.teleport).is_some()
        || entry.hold.is_some()
        || entry.press.len() + entry.modifiers_on.len() + entry.modifiers_off.len() > 0)
        .then_some(entry)
}

/// The modifiers that are switched in this tick: those that are tried, and those that a new preset lacks. A
/// scenario would keep the second kind, as a game does.
fn switches(
    character: EntityRef,
    trials: &[Trial],
    new_preset: Option<&Preset>,
    registry: &ModuleRegistry,
) -> InputEntry {
    let mut entry = InputEntry::default();
    for Trial { modifier, is_on, .. } in trials.iter().filter(|trial| trial.character == character.id()) {
        entry.modifiers_on.retain(|earlier| earlier != modifier);
        if *is_on { &mut entry.modifiers_on } else { &mut entry.modifiers_off }.push(modifier.clone());
    }
    if let Some((preset, ledger)) = new_preset.zip(character.get().and_then(CharacterState::ledger)) {
        let defined = preset.rulebook.all_modifiers(registry);
        entry
            .modifiers_off
            .extend(ledger.modifiers().filter(|name| key(&defined, name).is_none()).map(str::to_owned));
    }
    entry
}

impl Track {
    /// Takes up what its script has for the tick that starts at some time.
    fn follow_script(&mut self, time: f64, character: Entity, trials: &mut Vec<Trial>, world: &mut World) {
        let (entries, intent) = &mut self.script;
        intent.clear_presses();
        while let Some(entry) = entries.pop_front_if(|entry| entry.is_due(time)) {
            entry.write(intent);
            self.teleport = entry.teleport.map(|feet| (feet, entry.facing)).or(self.teleport);
            let switches = entry.modifiers_off.into_iter().map(|name| (name, false));
            let switches = switches.chain(entry.modifiers_on.into_iter().map(|name| (name, true)));
            trials.extend(switches.map(|(modifier, is_on)| Trial { character, modifier, is_on }));
            if let Some((preset, mut edited)) = entry.preset.zip(Edited::of(world, character)) {
                edited.follow((*preset).clone());
            }
        }
    }
}

/// Logs this tick's input if it is live, and gives it to the characters.
pub(super) fn feed(world: &mut World) {
    let (characters, selected) = (world.resource::<Stage>().characters.clone(), selected_index(world));
    world.resource_scope(|world, recorder: Mut<Recorder>| {
        let recorder = recorder.into_inner();
        let is_playing = !world.resource::<Time<Virtual>>().is_paused();
        let mut waiting = world.resource_mut::<Trials>();
        let mut trials = if is_playing { std::mem::take(&mut waiting.0) } else { Vec::new() };
        if !trials.is_empty() && recorder.is_rewound() {
            recorder.take_over();
        }
        let (tick, is_live) = (recorder.tick, !recorder.is_rewound());
        let is_touched = recorder.live.movement != Vec3::ZERO || !recorder.live.pressed().is_empty();
        recorder.script.take_if(|script| is_live && (is_touched || tick >= script.ticks));
        let is_scripted = is_live && recorder.script.is_some();
        // The timestep is rounded to nanoseconds, which adds up.
        let tick_rate = (1e3 / world.resource::<Time<Fixed>>().timestep().as_secs_f64()).round() / 1e3;
        for (index, (track, character)) in recorder.tracks.iter_mut().zip(characters).enumerate() {
            if is_scripted {
                track.follow_script(tick as f64 / tick_rate, character, &mut trials, world);
            }
            let Some(preset) = Edited::of(world, character).map(|edited| edited.preset()) else { continue };
            if !recorder.is_peeking {
                track.presets.truncate(track.presets.partition_point(|(since, _)| *since < tick).max(1));
                if track.presets.last().is_none_or(|(_, last)| **last != preset) {
                    track.presets.push((tick, Arc::new(preset)));
                }
            }
            let new_preset =
                track.presets.last().filter(|(since, _)| *since == tick).map(|(_, preset)| &**preset);
            let switches = switches(world.entity(character), &trials, new_preset, world.resource());
            let mut character = world.entity_mut(character);
            if let Some(now) = character.get::<Intent>().filter(|_| is_live) {
                let mut idle = Intent::default();
                idle.look = now.look;
                let live = if index == selected { &recorder.live } else { &idle };
                let wanted = if is_scripted { &track.script.1 } else { live };
                let entry = entry_toward(now, wanted, track.teleport.take(), switches);
                track.input.extend(entry.map(|entry| (tick, entry)));
            }
            let entry = track
                .input
                .binary_search_by_key(&tick, |(at, _)| *at)
                .ok()
                .map(|found| &track.input[found].1);
            entry.inspect(|entry| entry.apply(&mut character));
            if let Some(intent) = character.get::<Intent>().filter(|_| index == selected).cloned() {
                world.resource_mut::<Ghost>().give(intent, entry);
            }
        }
        recorder.live.clear_presses();
    });
}
