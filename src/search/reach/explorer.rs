//! Choosing what to try next, until enough has been.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;
use fastrand::Rng;

use super::{
    archive::Archive,
    options::{Progress, ReachOptions},
    run::Errand,
    site::{Hands, Site, State},
};
use crate::search::threads::share;

/// Each state is tried this many times, at the usual effort.
const TRIES: f32 = 4.0;

/// A small level gets this many steps all the same, and each goal that is not yet found the second number more.
const STEPS: (f32, f32) = (1_200_000.0, 250_000.0);

/// The most runs in a batch.
const BATCH: usize = 256;

/// Each takes about 4 KB.
pub(super) const MOST_STATES: usize = 100_000;

pub(super) struct Explorer<'a> {
    pub site: &'a Site,
    pub archive: Archive,
    pub options: &'a ReachOptions,
    pub hands: Vec<Hands>,
    pub rng: Rng,
    task: String,
    /// How many stands have been shown, if they are shown.
    shown: Option<usize>,
    /// Each entry after its tries.
    queue: BTreeSet<(u32, usize)>,
}

impl<'a> Explorer<'a> {
    pub fn new(site: &'a Site, options: &'a ReachOptions, task: String, is_shown: bool) -> Self {
        let hands = (0..options.threads).map(|_| site.hands()).collect();
        let (archive, rng, queue) = (Archive::new(site), Rng::with_seed(options.seed), [(0, 0)].into());
        Self { site, archive, options, hands, rng, task, shown: is_shown.then_some(0), queue }
    }

    pub fn is_stopped(&self) -> bool {
        self.options.cancel.is_cancelled() || self.archive.entries.len() >= MOST_STATES
    }

    pub fn errand(&mut self, target: Option<Vec3>) -> Errand {
        Errand { seed: self.rng.u64(..), target, whim: 1.0, length: 1.0, is_patient: false }
    }

    /// Makes runs, and enters what they find. Returns for each whether it stayed on its feet.
    pub fn play(&mut self, jobs: &[(Arc<State>, Errand)]) -> Vec<bool> {
        let (site, archive) = (self.site, &self.archive);
        let finds =
            share(&mut self.hands, jobs, |hands, (from, errand)| archive.scout(site, hands, from, *errand));
        let stayed = finds.iter().map(|finds| finds.has_stayed()).collect();
        for ((from, _), finds) in jobs.iter().zip(finds) {
            self.queue.extend(self.archive.enter(from, finds).into_iter().map(|entry| (0, entry)));
        }
        let stands = &self.archive.stands;
        let new = self.shown.as_mut().map_or(stands.len(), |shown| std::mem::replace(shown, stands.len()));
        let goals = self.archive.arrivals.iter().filter(|ways| !ways.is_empty()).count();
        let found = Vec::from_iter(stands[new..].iter().map(|stand| stand.at));
        (self.options.progress)(Progress { task: &self.task, cells: stands.len(), goals, found: &found });
        stayed
    }

    /// Tries the least tried, until each has had its share and `steps` have been taken in all.
    pub fn spread(&mut self, steps: u64) {
        let share = (TRIES * self.options.effort).ceil() as u32;
        while !self.is_stopped() {
            let (mut jobs, is_due) = (Vec::new(), self.archive.steps < steps);
            while jobs.len() < self.archive.entries.len().clamp(16, BATCH)
                && let Some(&(tries, index)) =
                    self.queue.first().filter(|(tries, _)| is_due || *tries < share)
            {
                self.queue.pop_first();
                // One that has been renewed is in the queue twice.
                if self.archive.entries[index].tries == tries {
                    self.archive.entries[index].tries += 1;
                    self.queue.insert((tries + 1, index));
                    jobs.push((self.archive.entries[index].state.clone(), self.errand(None)));
                }
            }
            if jobs.is_empty() {
                return;
            }
            self.play(&jobs);
        }
    }

    pub fn explore(&mut self) {
        let [least, each] = [STEPS.0, STEPS.1].map(|steps| (steps * self.options.effort) as u64);
        self.spread(least);
        let goals = &self.site.level.goals;
        let missing = |archive: &Archive| {
            Vec::from_iter((0..goals.len()).filter(|goal| archive.arrivals[*goal].is_empty()))
        };
        // Many goals that are out of reach share what a few would get.
        let each = each * 8 / missing(&self.archive).len().max(8) as u64;
        for goal in missing(&self.archive) {
            let end = self.archive.steps + each;
            while self.archive.arrivals[goal].is_empty() && self.archive.steps < end && !self.is_stopped() {
                self.make_for(goals[goal].at);
            }
        }
        self.spread(0);
    }

    /// One batch of runs at a place, from the states that are nearest to it.
    fn make_for(&mut self, place: Vec3) {
        const NEAREST: usize = 200;
        // It is easier to come down to something than to get up to it.
        let distance = |from: Vec3| {
            (place - from).xz().length() + (place.y - from.y).max(0.0) + 0.1 * (from.y - place.y).max(0.0)
        };
        let mut near = Vec::from_iter(
            self.archive
                .entries
                .iter()
                .map(|entry| (distance(entry.state.body.position()), entry.state.clone())),
        );
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.truncate(NEAREST);
        let mut job = || {
            let (_, from) = &near[(near.len() as f32 * self.rng.f32().powi(2)) as usize];
            let aside = Vec3::new(self.rng.f32() - 0.5, 0.0, self.rng.f32() - 0.5)
                * if self.rng.bool() { 0.0 } else { 6.0 };
            (from.clone(), Errand { length: 1.5, ..self.errand(Some(place + aside)) })
        };
        let jobs = Vec::from_iter((0..BATCH / 2).map(|_| job()));
        self.play(&jobs);
    }
}
