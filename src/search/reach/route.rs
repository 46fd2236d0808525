//! Cleaning a trail of its aimless parts, and trying it in the real app.
//!
//! The places where the trail has a footing are its waypoints. From each, purposeful runs make for later ones,
//! and one that gets to a waypoint more directly is what the rest goes on from.

use std::{collections::BTreeSet, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use fastrand::Rng;

use super::{
    report::Route,
    run::{Errand, Witness, run},
    site::{Hands, Key, Site, State},
    trail::{Leg, Trail},
};
use crate::{
    arbiter::{Verdict, Verdicts},
    character::CharacterSnapshot,
    module::CharacterView,
    scenario::Simulator,
    search::tape::{Input, Tape},
};

/// A press costs as much as this many ticks, and so does a turn of the stick by the second number of radians.
const FUSS: (f32, f32) = (12.0, 1.0);

/// Runs from each waypoint, and the most from one that nothing better has got beyond.
const RUNS: (usize, usize) = (3, 120);

/// Of all the runs for one route.
const MOST_STEPS: u64 = 400_000;

/// Whether a body has arrived.
pub(super) type IsThere<'a> = &'a (dyn Fn(Vec3, &CharacterView) -> bool + Sync);

fn cost(last: Input, now: Input) -> f32 {
    1.0 + FUSS.0 * (now.pressed.count_ones() as f32 + last.stick.distance(now.stick) / FUSS.1 / 2.0)
}

struct Waypoint {
    /// The cheapest arrival.
    state: State,
    cost: f32,
    /// Where the trail itself was, and when.
    place: Vec3,
    tick: usize,
}

struct Tidier<'a> {
    waypoints: &'a [Waypoint],
    by_key: &'a HashMap<Key, usize>,
    is_there: IsThere<'a>,
    from: usize,
    /// After each tick of the run.
    costs: Vec<(f32, Input)>,
    /// Arrivals that are cheaper than the best, each with its tick. The last waypoint is the end.
    better: Vec<(u32, usize, CharacterSnapshot)>,
}

impl Witness for Tidier<'_> {
    fn see(&mut self, ticks: u32, body: &CharacterSnapshot, input: Input, hands: &Hands) -> bool {
        let (so_far, last) = self.costs[self.costs.len() - 1];
        let (cost, end) = (so_far + cost(last, input), self.waypoints.len() - 1);
        self.costs.push((cost, input));
        let is_there = (self.is_there)(body.position(), body.view());
        let key = || hands.key(body, self.waypoints[self.from].state.trail.ticks + ticks, 1.0);
        let reached = if is_there { Some(end) } else { key().and_then(|key| self.by_key.get(&key).copied()) };
        let is_better = |index: &usize| {
            *index > self.from
                && cost < self.waypoints[*index].cost
                && self.better.iter().all(|it| it.1 != *index)
        };
        self.better.extend(reached.filter(is_better).map(|index| (ticks, index, body.clone())));
        !is_there && cost < self.waypoints[end].cost
    }

    fn forget_after(&mut self, ticks: u32) {
        self.costs.truncate(ticks as usize + 1);
        self.better.retain(|(at, ..)| *at <= ticks);
    }
}

/// Plays the trail, which ends where it first arrives.
fn waypoints(
    site: &Site,
    hands: &mut Hands,
    inputs: &[Input],
    is_there: IsThere,
) -> (Vec<Waypoint>, HashMap<Key, usize>) {
    let leg = Arc::new(Leg { before: default(), tape: inputs.iter().copied().collect() });
    let mut all =
        vec![Waypoint { state: site.start.clone(), cost: 0.0, place: site.start.body.position(), tick: 0 }];
    let (mut state, mut so_far, mut by_key, mut last_key) =
        (site.start.clone(), 0.0, HashMap::default(), None);
    for (tick, &input) in (1..).zip(inputs) {
        hands.step(&mut state.body, input, tick - 1);
        so_far += cost(std::mem::replace(&mut state.input, input), input);
        let (key, place) = (hands.key(&state.body, tick, 1.0), state.body.position());
        let is_end = is_there(place, state.body.view()) || tick as usize == inputs.len();
        if is_end || (key.is_some() && key != last_key) {
            // A place that it comes back to counts as the later visit, which cuts the loop out.
            by_key.extend(key.filter(|_| !is_end).map(|key| (key, all.len())));
            all.push(Waypoint {
                state: State { trail: Trail::new(&leg, tick), ..state.clone() },
                cost: so_far,
                place,
                tick: tick as usize,
            });
        }
        last_key = key;
        if is_end {
            break;
        }
    }
    (all, by_key)
}

/// A more direct way to the same end.
pub(super) fn tidy(site: &Site, hands: &mut Hands, trail: &Trail, is_there: IsThere, seed: u64) -> Tape {
    let (mut inputs, rng, end) =
        (Vec::from_iter(trail.inputs()), &mut Rng::with_seed(seed), hands.steps() + MOST_STEPS);
    let mut last_cost = f32::MAX;
    while hands.steps() < end {
        let (mut all, by_key) = waypoints(site, hands, &inputs, is_there);
        // The furthest that a run has bettered.
        let (mut front, last) = (0, all.len() - 1);
        for from in 0..last {
            let is_front = front <= from && from < front + 6;
            for attempt in 0..if is_front && hands.steps() < end { RUNS.1 } else { RUNS.0 } {
                if attempt >= RUNS.0 && (front > from || (from > front && attempt > RUNS.1 / 4)) {
                    break;
                }
                let Waypoint { state, cost, tick, .. } = &all[from];
                let costs = vec![(*cost, state.input)];
                let mut tidier =
                    Tidier { waypoints: &all, by_key: &by_key, is_there, from, costs, better: Vec::new() };
                let tape = if attempt == 0 {
                    go_on(hands, state, &inputs[*tick..], &mut tidier)
                } else {
                    let ahead = ops::powf((last - from) as f32 + 1.0, rng.f32()) as usize;
                    let target = all[(from + ahead + 1).min(last)].place;
                    let whim = (attempt as f32 / 30.0 - 0.1).clamp(0.0, 1.0) * rng.f32();
                    run(
                        site,
                        hands,
                        state,
                        Errand {
                            seed: rng.u64(..),
                            target: Some(target),
                            whim,
                            length: 2.0,
                            is_patient: false,
                        },
                        &mut tidier,
                    )
                    .tape
                };
                let (leg, Tidier { better, costs, .. }) =
                    (Arc::new(Leg { before: state.trail.clone(), tape }), tidier);
                for (ticks, index, body) in better {
                    let (cost, input) = costs[ticks as usize];
                    (all[index].state, all[index].cost) =
                        (State { body, input, trail: Trail::new(&leg, ticks) }, cost);
                    front = front.max(index);
                }
            }
        }
        inputs = all[last].state.trail.inputs().collect();
        if all[last].cost > 0.9 * std::mem::replace(&mut last_cost, all[last].cost) {
            break;
        }
    }
    inputs.into_iter().collect()
}

/// Plays the trail's own input from a state that is not quite the trail's. A hard leap may still come off.
fn go_on(hands: &mut Hands, from: &State, inputs: &[Input], witness: &mut impl Witness) -> Tape {
    let (mut body, mut last, mut tape) = (from.body.clone(), from.input, Tape::default());
    for (ticks, input) in (1..).zip(inputs.iter().take(hands.player().ticks(4.0) as usize)) {
        last = last.then(input.stick, input.held, input.pressed);
        hands.step(&mut body, last, from.trail.ticks + ticks - 1);
        tape.push(last);
        if !witness.see(ticks, &body, last, hands) {
            break;
        }
    }
    tape
}

/// Plays some input in the real app. None if it does not arrive there.
pub(super) fn prove(simulator: &Simulator, site: &Site, tape: &Tape, is_there: IsThere) -> Option<Route> {
    let mut scenario = site.scenario(tape);
    let (mut modules, mut path) = (BTreeSet::new(), Vec::new());
    let mut simulation = simulator.start(&scenario);
    // A jump is over within its tick, so only its verdict shows it.
    let character = simulation.characters()[0];
    simulation.app().world_mut().entity_mut(character).insert(Verdicts::default());
    // Platforms may be a little elsewhere than they were foreseen.
    for _ in 0..scenario.ticks() + 8 {
        let frame = simulation.step().pop()?;
        let rulings = simulation.world().get::<Verdicts>(character).into_iter().flat_map(Verdicts::iter);
        let fired =
            rulings.filter(|ruling| ruling.verdict == Verdict::Fired).map(|ruling| ruling.module.name);
        modules.extend(frame.active.iter().copied().chain(fired));
        path.push(frame.position);
        if is_there(frame.position, &frame.view) {
            scenario.seconds = frame.time;
            return Some(Route {
                seconds: frame.time as f32,
                modules: modules.into_iter().collect(),
                path,
                scenario,
            });
        }
    }
    None
}
