//! The places from which no way back to the spawn was found.

use std::sync::Arc;

use bevy::prelude::*;

use super::{archive::Archive, explorer::Explorer, run::Errand};
use crate::search::threads::share;

/// A doubtful cell is tried at most this many times, at the usual effort.
const TRIES: f32 = 40.0;

/// All of them together get this many steps, or a quarter of the exploration's if that is more.
const STEPS: f32 = 400_000.0;

/// For each stand, those with a way to it, or with `is_both_ways` from it too.
fn neighbours(archive: &Archive, is_both_ways: bool) -> Vec<Vec<u32>> {
    let mut all = vec![Vec::new(); archive.stands.len()];
    for &(from, to) in &archive.ways {
        all[to as usize].push(from);
        all[from as usize].extend(is_both_ways.then_some(to));
    }
    all
}

/// Takes all that can be got to from `start` out of `open`, and returns those.
fn flood(start: usize, neighbours: &[Vec<u32>], open: &mut [bool]) -> Vec<usize> {
    let (mut found, mut next) = (Vec::from_iter(std::mem::take(&mut open[start]).then_some(start)), 0);
    while let Some(&stand) = found.get(next) {
        found.extend(
            neighbours[stand]
                .iter()
                .map(|other| *other as usize)
                .filter(|other| std::mem::take(&mut open[*other])),
        );
        next += 1;
    }
    found
}

/// For each stand, whether no way is known from it to the first.
fn doubtful(archive: &Archive) -> Vec<bool> {
    let mut open = vec![true; archive.stands.len()];
    if !open.is_empty() {
        flood(0, &neighbours(archive, false), &mut open);
    }
    open
}

/// Tries each doubtful cell some more, and returns the stands of each trap, the largest first.
pub(super) fn find(explorer: &mut Explorer) -> Vec<Vec<usize>> {
    let (effort, steps) = (explorer.options.effort, explorer.archive.steps);
    let end = steps + (steps / 4).max((STEPS * effort) as u64);
    let (mut tries, mut has_stayed) = (Vec::<u32>::new(), Vec::<bool>::new());
    let mut open = loop {
        let (open, stands) = (doubtful(&explorer.archive), &explorer.archive.stands);
        tries.resize(open.len(), 0);
        has_stayed.resize(open.len(), false);
        let mut chosen = Vec::from_iter(
            (0..open.len()).filter(|stand| open[*stand] && tries[*stand] < (TRIES * effort).ceil() as u32),
        );
        if chosen.is_empty() || explorer.archive.steps >= end || explorer.is_stopped() {
            break open;
        }
        explorer.rng.shuffle(&mut chosen);
        chosen.sort_by_key(|stand| tries[*stand]);
        chosen.truncate(256);
        let states =
            share(&mut explorer.hands, &chosen, |hands, stand| Arc::new(stands[*stand].state(hands)));
        let mut jobs = Vec::new();
        for (&stand, state) in chosen.iter().zip(states).cycle().take(chosen.len().max(32)) {
            // Back the way it came, toward the spawn, or anywhere.
            let stands = &explorer.archive.stands;
            let target = [Some(stands[stand].from.body.position()), Some(stands[0].at), None, None]
                [tries[stand] as usize % 4];
            // A platform may bring it back by itself.
            let is_patient = tries[stand] == 0 && state.body.view().carrier.is_some();
            tries[stand] += 1;
            jobs.push((state, Errand { is_patient, ..explorer.errand(target) }));
        }
        for (stand, stayed) in chosen.iter().cycle().zip(explorer.play(&jobs)) {
            has_stayed[*stand] |= stayed;
        }
    };
    let near = neighbours(&explorer.archive, true);
    let mut traps = Vec::from_iter((0..open.len()).map(|stand| flood(stand, &near, &mut open)));
    // A brink that was only ever touched in falling holds nobody.
    traps.retain(|stands| stands.iter().any(|stand| has_stayed[*stand]));
    traps.iter_mut().for_each(|stands| stands.sort_unstable());
    traps.sort_by_key(|stands| std::cmp::Reverse(stands.len()));
    traps
}

/// The place of a trap that is nearest to its middle.
pub(super) fn middle(places: &[Vec3]) -> Option<Vec3> {
    let mean = places.iter().sum::<Vec3>() / places.len() as f32;
    places.iter().copied().min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean)))
}
