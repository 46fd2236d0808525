//! The search for one limit.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use fastrand::Rng;

use super::{
    attempt::{Attempt, End, ROUND},
    course::{ENDLESS, Obstacle, RUN_UP},
    easy,
    mutation::Mutator,
    plan::{Aim, Plan, Trigger},
    polish::Scored,
    proof::Proof,
    scoring::{LEAST, Scorer, largest, precision},
    seeds::seeds,
};
use crate::{
    module::Demo,
    search::{threads::Cancel, yard::Subject},
};

/// At 64 ticks a second, it ends after this many steps, or after the second number with nothing better.
const STEPS: (u64, u64) = (700_000, 250_000);

/// The part of those steps that goes to the lesser figure which stands beside "unlimited".
const BESIDE_UNLIMITED: f64 = 0.35;

/// A chain is kept if it gets over this part of the best.
const WORTH_KEEPING: f32 = 0.55;

/// How many of the best chains are polished, and tried for the easy figure.
const FINALISTS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::search) struct Limit {
    pub best: Option<Proof>,
    pub easy: Option<Proof>,
    /// The flights or the states by which it has no limit. The proofs do without them.
    pub endless: Vec<&'static str>,
    pub is_unlimited: bool,
    pub is_easily_unlimited: bool,
    /// The best, and the best of other chains.
    pub plans: Vec<Plan>,
}

impl Limit {
    pub fn proof(&self, is_easy: bool) -> Option<&Proof> {
        if is_easy { self.easy.as_ref() } else { self.best.as_ref() }
    }
}

struct Evolution {
    scorer: Scorer,
    /// The best for each chain of flights.
    chains: BTreeMap<u64, Scored>,
    best: f32,
    /// The steps that had been taken at the last gain that was worth having.
    gained_at: u64,
    /// The flights and states of a plain walk, which cannot be banned.
    plain: Vec<&'static str>,
    endless: Vec<Plan>,
    /// The chains from before the last ban, to be tried again.
    survivors: Vec<Scored>,
}

pub(in crate::search) fn search(
    subject: Subject,
    obstacle: Obstacle,
    demos: &[&Demo],
    wants_easy: bool,
    cancel: &Cancel,
) -> Limit {
    let mut scorer = Scorer::new(subject, obstacle);
    let seeds = seeds(&mut scorer.subject, obstacle, demos);
    let walker = &mut Scorer::new(scorer.subject.clone(), Obstacle::Gap);
    let plain = names_in(walker, &Plan { distance: 0.0, ..seeds[0].clone() }, 0.0);
    let mut evolution = Evolution {
        scorer,
        chains: default(),
        best: 0.0,
        gained_at: 0,
        plain,
        endless: Vec::new(),
        survivors: Vec::new(),
    };
    let (rng, mut bans, mut plainest) = (&mut Rng::with_seed(1), None, Vec::new());
    while !cancel.is_cancelled() {
        let count = Some(evolution.scorer.banned.len());
        if std::mem::replace(&mut bans, count) != count {
            evolution.chains.clear();
            evolution.best = 0.0;
            plainest = evolution.sow(&seeds);
            std::mem::take(&mut evolution.survivors)
                .into_iter()
                .for_each(|old| evolution.offer(old.plan.clone(), Some(&old)));
        } else if evolution.is_spent() || !evolution.breed(rng) {
            break;
        }
    }
    let most = evolution.allowance(STEPS.0);
    let finalists = Vec::from_iter(evolution.ranked().into_iter().cloned());
    let Evolution { mut scorer, endless, .. } = evolution;
    let polish = |(rank, scored): (usize, &Scored)| {
        let simple = scorer.simplify(scored.clone());
        scorer.polish(simple, 4, (most / 16) >> rank)
    };
    let mut polished = Vec::from_iter(
        finalists.iter().take(FINALISTS).take_while(|_| !cancel.is_cancelled()).enumerate().map(polish),
    );
    polished.sort_by(|a, b| b.size.total_cmp(&a.size));

    let banned = std::mem::take(&mut scorer.banned);
    let at_length = Vec::from_iter(endless.iter().filter_map(|plan| Some((plan, scorer.run_up(plan)?))));
    let long =
        Vec::from_iter(at_length.iter().map(|(plan, run_up)| (*plan, scorer.course(plan, run_up, RUN_UP))));
    let easily = long.iter().find_map(|(plan, course)| easy::prove(&mut scorer, plan, course));
    let at_all = long.iter().find_map(|(plan, course)| {
        scorer.record(plan, course).map(|tape| Proof::new(&scorer.subject, plan, *course, tape))
    });
    let is_easily_endless = endless.iter().any(|plan| easy::is_endless(&mut scorer, plan));
    scorer.banned.clone_from(&banned);
    plainest.sort_by(|a: &Scored, b| b.size.total_cmp(&a.size));
    let best = polished.iter().filter_map(|scored| prove(&mut scorer, scored)).reduce(Proof::larger);
    let best = best.or_else(|| plainest.iter().find_map(|scored| prove(&mut scorer, scored))).or(at_all);
    // What has been bred to the last tick seldom bears a slip, so the plans that it began with come first.
    let candidates = [plainest, polished.clone(), finalists.into_iter().skip(FINALISTS).collect()].concat();
    let cap = best.as_ref().map_or(0.0, Proof::size);
    let easy = wants_easy.then(|| easy::search(&mut scorer, &candidates, cap, most / 3, cancel)).flatten();
    let is_easily_unlimited = is_easily_endless || easily.is_some();
    let [best, easy] = [best, easy.or(easily.filter(|_| polished.is_empty()))]
        .map(|proof| Some(proof?.until_rest(&mut scorer.subject)));
    let plans = polished.into_iter().take(2).map(|scored| scored.plan).collect();
    Limit { best, easy, endless: banned, is_unlimited: !endless.is_empty(), is_easily_unlimited, plans }
}

/// Plays it from rest at each size, as its proof will be.
fn prove(scorer: &mut Scorer, Scored { plan, size, run_up, .. }: &Scored) -> Option<Proof> {
    let mut cleared = None;
    let mut passes = |size| {
        let course = scorer.course(plan, run_up, size);
        scorer.record(plan, &course).map(|tape| cleared = Some((course, tape))).is_some()
    };
    [*size, 0.995 * size, 0.9 * size].into_iter().find_map(|least| largest(least, &mut passes))?;
    let (course, tape) = cleared?;
    let tape = scorer.without_idle_presses(plan, &course, tape);
    Some(Proof::new(&scorer.subject, plan, course, tape))
}

/// The flights of an attempt from some time on, and then its states.
fn names_in(scorer: &mut Scorer, plan: &Plan, seconds: f32) -> Vec<&'static str> {
    let Some(run_up) = scorer.run_up(plan) else { return Vec::new() };
    let (course, from) = (scorer.course(plan, &run_up, ENDLESS), scorer.subject.player.ticks(seconds));
    let (mut flights, mut states, mut has_begun) = (Vec::new(), Vec::new(), false);
    scorer.finish(plan, &course, Attempt::new(&scorer.subject, plan.is_backward), |attempt| {
        // From the first press of what is repeated, so that its flight comes first.
        let is_first = plan.repeat.is_none_or(|repeat| {
            attempt.input.pressed != 0
                && (attempt.cursor.next == repeat + 1 || repeat + 1 == plan.moves.len())
        });
        has_begun |= attempt.tick >= from && is_first;
        for (names, name) in
            [(&mut flights, attempt.body.view().flight), (&mut states, attempt.body.view().state)]
        {
            names.extend(name.filter(|name| has_begun && !names.contains(name)));
        }
    });
    [flights, states].concat()
}

impl Evolution {
    /// The best first.
    fn ranked(&self) -> Vec<&Scored> {
        let mut all = Vec::from_iter(self.chains.values().filter(|it| it.size >= WORTH_KEEPING * self.best));
        all.sort_by(|a, b| b.size.total_cmp(&a.size));
        all
    }

    /// Offers the seeds, the shortest first. Returns those that were the best of their chain and length.
    fn sow(&mut self, seeds: &[Plan]) -> Vec<Scored> {
        let mut plainest = Vec::<Scored>::new();
        for length in BTreeSet::from_iter(seeds.iter().map(|seed| seed.moves.len())) {
            seeds.iter().filter(|it| it.moves.len() == length).for_each(|it| self.offer(it.clone(), None));
            plainest.extend(self.chains.values().filter(|it| it.plan.moves.len() == length).cloned());
        }
        plainest
    }

    /// Some steps at the character's tick rate.
    fn allowance(&self, steps: u64) -> u64 {
        let pace = self.scorer.subject.tick_rate.clamp(16.0, 256.0) / 64.0;
        (steps as f64 * pace * if self.endless.is_empty() { 1.0 } else { BESIDE_UNLIMITED }) as u64
    }

    /// Strafing gains by many small steps, far apart, so it gets all the steps that there are.
    fn is_spent(&self) -> bool {
        let strafes = |best: &&Scored| best.plan.moves.iter().any(|it| matches!(it.aim, Aim::Strafe(_)));
        let (steps, most, patience) = (self.scorer.steps(), self.allowance(STEPS.0), self.allowance(STEPS.1));
        steps > most || (steps > self.gained_at + patience && !self.ranked().first().is_some_and(strafes))
    }

    /// Returns whether there was anything to breed from.
    fn breed(&mut self, rng: &mut Rng) -> bool {
        let ranked = self.ranked();
        // The best gets about a third of the tries, and the last few.
        let mut pick = || {
            ranked.get(
                (ranked.len() as f32 * ops::powf(rng.f32(), 1.0 + ops::ln(ranked.len() as f32))) as usize,
            )
        };
        let (Some(&parent), Some(other)) = (pick(), pick()) else { return false };
        let mut mutator =
            Mutator { rng, player: &self.scorer.subject.player, times: &parent.times, other: &other.plan };
        let (plan, parent) = (mutator.mutate(&parent.plan), parent.clone());
        self.offer(plan, Some(&parent));
        true
    }

    fn offer(&mut self, plan: Plan, parent: Option<&Scored>) {
        let Some(run_up) = self.scorer.run_up_after(&plan, parent) else { return };
        let flown = self.scorer.fly(&plan, run_up);
        if flown.end == End::Endless {
            return self.ban(plan);
        }
        // One that does as well with no more moves takes the other's place, so that the search drifts over plateaus.
        let to_beat = |old: &Scored| {
            old.size + if plan.moves.len() > old.plan.moves.len() { precision(old.size) } else { 0.0 }
        };
        let least = self.chains.get(&flown.chain).map_or(LEAST, to_beat).max(WORTH_KEEPING * self.best);
        let Some(size) = self.scorer.score(&plan, &flown, least) else { return };
        let scored = Scored { plan, size, run_up: flown.run_up, times: flown.times };
        let is_new = self.chains.insert(flown.chain, scored.clone()).is_none();
        if size > 1.003 * self.best {
            self.gained_at = self.scorer.steps();
        }
        if size > self.best {
            self.best = size;
            // What has gained once off a wall may gain for ever.
            let Plan { moves, take_off, repeat, .. } = &scored.plan;
            for again in (take_off + 1..moves.len())
                .filter(|it| is_new && repeat.is_none() && moves[*it].after == Trigger::Wall)
            {
                self.offer(Plan { repeat: Some(again), ..scored.plan.clone() }, Some(&scored));
            }
        }
    }

    /// The search goes on without what makes a plan endless, for a figure that still means something.
    fn ban(&mut self, plan: Plan) {
        let culprit =
            names_in(&mut self.scorer, &plan, ROUND).into_iter().find(|name| !self.plain.contains(name));
        self.endless.extend((culprit.is_some() || self.endless.is_empty()).then_some(plan));
        let Some(culprit) = culprit else { return };
        self.scorer.banned.push(culprit);
        (self.best, self.gained_at) = (0.0, self.scorer.steps());
        self.survivors.extend(std::mem::take(&mut self.chains).into_values());
    }
}
