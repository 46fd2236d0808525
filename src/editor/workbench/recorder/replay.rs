//! Going where the user asks while paused, and playing the recording again when something changes.

use std::time::{Duration, Instant};

use bevy::{app::FixedMain, prelude::*};

use super::{Earlier, Recorder, still::restore};
use crate::{
    arbiter::{Verdict, Verdicts},
    editor::{
        document::{Document, Edited, Revision},
        panels::verdicts::Lately,
        workbench::{
            ghost::Ghost,
            stage::{Stage, selected_index},
        },
    },
    module::{CharacterMessage, Sketch},
};

/// How long a frame may spend on playing the past again.
const REPLAY_BUDGET: Duration = Duration::from_millis(40);

fn run_tick(world: &mut World) {
    let mut fixed = world.resource_mut::<Time<Fixed>>();
    let step = fixed.timestep();
    fixed.advance_by(step);
    *world.resource_mut::<Time>() = world.resource::<Time<Fixed>>().as_generic();
    world.run_schedule(FixedMain);
    *world.resource_mut::<Time>() = world.resource::<Time<Virtual>>().as_generic();
}

/// What the world was last shown for.
#[derive(Default, PartialEq)]
pub(super) struct Shown {
    versions: Vec<u64>,
    module: Option<&'static str>,
}

impl Recorder {
    /// The tick before a value last acted, if that matters at the playhead. It does if it is part of the move that
    /// the character is in, or if nothing after the playhead would show the change.
    ///
    /// A `module` acts while it runs. For one that has not run, and for all else, the last flight counts.
    fn before_it_acted(&self, character: usize, module: Option<&str>) -> Option<u64> {
        let frame = |tick: u64| self.at(tick).and_then(|still| still.characters.get(character));
        let is_off_ground = |tick: u64| frame(tick).is_some_and(|(state, _)| !state.view().grounded);
        let runs = |tick: u64| {
            let verdict = frame(tick).zip(module).and_then(|((_, verdicts), module)| verdicts.get(module));
            matches!(verdict, Some(Verdict::Running | Verdict::Fired))
        };
        let acts: &dyn Fn(u64) -> bool =
            if (self.first()..=self.head).any(runs) { &runs } else { &is_off_ground };
        let last = (self.first()..=self.tick).rev().find(|tick| acts(*tick))?;
        let matters = (last + 1..=self.tick).all(is_off_ground) || !(self.tick + 1..=self.head).any(acts);
        matters.then(|| (self.first()..last).rev().find(|tick| !acts(*tick)).unwrap_or(self.first()))
    }

    /// Likewise, for all that differs between two states of one preset.
    fn before_edit_acted(&self, character: usize, old: &Revision, new: &Revision) -> Option<u64> {
        let (old, new) = old.source.is(&new.source).then_some((&old.preset, &new.preset))?;
        let modules =
            old.modules.keys().chain(new.modules.keys()).filter(|name| old.module(name) != new.module(name));
        let others = (old.motor != new.motor || old.rulebook != new.rulebook).then_some(None);
        modules
            .map(|name| Some(*name))
            .chain(others)
            .filter_map(|module| self.before_it_acted(character, module))
            .min()
    }

    /// Has it be played again from a tick, and keeps the path as it was.
    fn invalidate(&mut self, character: usize, from: u64) {
        let from = self.earlier().map_or(from, |earlier| earlier.from.min(from));
        if self.old_path.as_ref().is_none_or(|(playhead, _)| *playhead != self.tick)
            || self.earlier().is_none_or(|it| from < it.from) && from < self.tick
        {
            let path =
                self.path(character).filter(|(tick, _)| *tick >= from).map(|(_, state)| state.position());
            self.old_path = Some((self.tick, path.collect()));
        }
        self.earlier = Some(Earlier { playhead: self.tick, from });
        self.fresh_until = self.fresh_until.min(from);
    }
}

pub(super) fn steer(world: &mut World, mut shown: Local<Shown>, mut last_seen: Local<Option<Revision>>) {
    let (characters, selected) = (world.resource::<Stage>().characters.clone(), selected_index(world));
    let versions = characters.iter().filter_map(|character| Some(world.get::<Document>(*character)?.version));
    let now = Shown {
        versions: versions
            .chain([world.resource::<Recorder>().level_edits, world.resource::<Ghost>().version])
            .collect(),
        module: world.get::<Sketch>(characters[selected]).map(Sketch::module),
    };
    let before = std::mem::replace(&mut *shown, now);
    let revision = Edited::selected(world).map(|edited| edited.revision());
    let edit = std::mem::replace(&mut *last_seen, revision.clone()).zip(revision);
    let recorder = world.resource::<Recorder>();
    if recorder.script.is_some_and(|script| script.pauses_after && recorder.tick >= script.ticks) {
        world.resource_mut::<Recorder>().script = None;
        world.resource_mut::<Time<Virtual>>().pause();
    }
    let is_paused = world.resource::<Time<Virtual>>().is_paused();
    let recorder = world.resource_mut::<Recorder>().into_inner();
    let seek = recorder.seek.take();
    if before.versions != shown.versions {
        let acted = edit
            .filter(|_| is_paused)
            .and_then(|(old, new)| recorder.before_edit_acted(selected, &old, &new));
        if acted.is_some() || recorder.is_rewound() {
            recorder.invalidate(selected, acted.unwrap_or(recorder.tick));
        }
    }
    recorder.old_path.take_if(|(from, _)| *from + recorder.history.len() as u64 <= recorder.head);
    let (cursor, head, fresh_until) =
        (seek.unwrap_or(recorder.tick).max(recorder.first()), recorder.head, recorder.fresh_until);
    if cursor > head && seek.is_some() {
        restore(world, head);
        return run_tick(world);
    }
    if (!is_paused || (fresh_until == head && before == *shown)) && seek.is_none() {
        return;
    }
    if fresh_until < head {
        replay(world, fresh_until, cursor, selected);
    }
    show(world, cursor, selected);
}

/// As far as there is time for, and at least as far as the `cursor`.
fn replay(world: &mut World, from: u64, cursor: u64, selected: usize) {
    restore(world, from);
    let started = Instant::now();
    while world.resource::<Recorder>().is_rewound()
        && (started.elapsed() < REPLAY_BUDGET || world.resource::<Recorder>().tick < cursor)
    {
        run_tick(world);
    }
    let recorder = world.resource::<Recorder>();
    if let Some((_, end)) = recorder.path(selected).last().filter(|_| !recorder.is_rewound()) {
        debug!("replayed to the end, {:.1} m up", end.position().y);
    }
}

/// Puts the world at a tick, with the probes and the verdicts that the present values give there.
fn show(world: &mut World, tick: u64, selected: usize) {
    let character = world.resource::<Stage>().characters[selected];
    let mut verdicts = None;
    if world.resource::<Recorder>().at(tick.wrapping_sub(1)).is_some() {
        restore(world, tick - 1);
        world.resource_mut::<Recorder>().is_peeking = true;
        run_tick(world);
        world.resource_mut::<Recorder>().is_peeking = false;
        verdicts = world.get::<Verdicts>(character).cloned();
    }
    restore(world, tick);
    world.resource_mut::<Messages<CharacterMessage>>().clear();
    world.resource_scope(|world, mut lately: Mut<Lately>| {
        /// Verdicts are remembered from this many ticks back.
        const MEMORY: u64 = 256;
        let recorder = world.resource::<Recorder>();
        let stills = (tick.saturating_sub(MEMORY)..tick)
            .filter_map(|tick| recorder.at(tick)?.characters.get(selected));
        lately.forget();
        stills.map(|(_, verdicts)| verdicts).chain(&verdicts).for_each(|verdicts| lately.note(verdicts));
    });
    verdicts.into_iter().for_each(|verdicts| _ = world.entity_mut(character).insert(verdicts));
}
