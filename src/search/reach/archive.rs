//! All that has been found: the states to go on from, the cells, and the ways between those.

use std::sync::Arc;

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    run::{Errand, Witness, run},
    site::{Hands, Key, Site, State, cell},
    trail::{Leg, Trail},
};
use crate::{character::CharacterSnapshot, search::tape::Input};

/// A state is kept for each square of this many metres.
const GRAIN: f32 = 2.0;

/// Ways out that are within a cube of this many metres are one.
const EXIT_GRAIN: f32 = 4.0;

/// A goal keeps this many ways to it, in case the real app does not bear the first out.
const WAYS: usize = 6;

pub(super) struct Entry {
    pub state: Arc<State>,
    means: u32,
    pub tries: u32,
}

/// A cell that feet have stood in.
pub(super) struct Stand {
    pub at: Vec3,
    pub trail: Trail,
    /// The state that the trail's last leg starts from.
    pub from: Arc<State>,
}

#[derive(Default)]
pub(super) struct Archive {
    pub entries: Vec<Entry>,
    by_key: HashMap<Key, usize>,
    pub stands: Vec<Stand>,
    pub by_cell: HashMap<IVec3, usize>,
    /// From one stand to the next of some run.
    pub ways: HashSet<(u32, u32)>,
    pub exits: Vec<Vec3>,
    known_exits: HashSet<IVec3>,
    /// For each goal, the shortest first.
    pub arrivals: Vec<Vec<Trail>>,
    pub steps: u64,
}

/// How much it has of its meters and of the time of its modifiers, roughly.
fn means(body: &CharacterSnapshot) -> u32 {
    let ledger = body.ledger();
    let meters = ledger.meters().map(|(_, gauge)| 16.0 * gauge.value / gauge.max.max(1e-6));
    meters
        .chain(ledger.modifiers().filter_map(|name| ledger.seconds_left(name)).map(|left| 2.0 * left))
        .map(|it| it as u32)
        .sum()
}

/// What one run has found. Each part has the tick of the run at which it was.
#[derive(Default)]
pub(super) struct Finds {
    states: Vec<(u32, Key, CharacterSnapshot, Input)>,
    stands: Vec<(u32, Vec3)>,
    goals: Vec<(u32, usize)>,
    exit: Option<Vec3>,
    leg: Option<Arc<Leg>>,
    steps: u64,
}

struct Scout<'a> {
    site: &'a Site,
    archive: &'a Archive,
    from: &'a State,
    /// Those that this run could get to.
    goals: Vec<usize>,
    last_key: Option<Key>,
    finds: Finds,
}

impl Witness for Scout<'_> {
    fn see(&mut self, ticks: u32, body: &CharacterSnapshot, input: Input, hands: &Hands) -> bool {
        let (view, feet, finds, age) =
            (body.view(), body.position(), &mut self.finds, self.from.trail.ticks + ticks);
        if view.grounded
            && !view.crushed
            && finds.stands.last().is_none_or(|(_, last)| cell(*last) != cell(feet))
        {
            finds.stands.push((ticks, feet));
        }
        let key = hands.key(body, age, GRAIN);
        if let Some(key) = key.filter(|_| std::mem::replace(&mut self.last_key, key) != key) {
            let is_wanted =
                self.archive.wants(key, body, age) && finds.states.iter().all(|(_, known, ..)| *known != key);
            finds.states.extend(is_wanted.then(|| (ticks, key, body.clone(), input)));
        }
        for &goal in &self.goals {
            let is_touched = self.site.level.goals[goal].distance(feet, view) <= -1e-3;
            finds.goals.extend(
                (is_touched && finds.goals.iter().all(|(_, known)| *known != goal)).then_some((ticks, goal)),
            );
        }
        true
    }

    fn forget_after(&mut self, ticks: u32) {
        self.finds.states.retain(|(at, ..)| *at <= ticks);
        self.finds.stands.retain(|(at, _)| *at <= ticks);
        self.finds.goals.retain(|(at, _)| *at <= ticks);
        self.last_key = None;
    }
}

impl Finds {
    /// Whether it ended on its feet, and has not left.
    pub fn has_stayed(&self) -> bool {
        self.exit.is_none() && !self.stands.is_empty()
    }
}

impl Archive {
    pub fn new(site: &Site) -> Self {
        let start = Entry { state: Arc::new(site.start.clone()), means: 0, tries: 0 };
        Self { entries: vec![start], arrivals: vec![Vec::new(); site.level.goals.len()], ..default() }
    }

    /// A state takes another's place if it has more to go on with, or as much and got there far sooner.
    fn wants(&self, key: Key, body: &CharacterSnapshot, ticks: u32) -> bool {
        self.by_key.get(&key).map(|index| &self.entries[*index]).is_none_or(|known| {
            let means = means(body);
            means > known.means || (means == known.means && ticks + ticks / 8 + 16 < known.state.trail.ticks)
        })
    }

    /// Makes a run, and keeps what is new of it.
    pub fn scout(&self, site: &Site, hands: &mut Hands, from: &State, errand: Errand) -> Finds {
        /// No run gets further than this, in metres.
        const RANGE: f32 = 150.0;
        let goals = site
            .level
            .goals
            .iter()
            .enumerate()
            .filter(|(_, goal)| goal.distance(from.body.position(), from.body.view()) < RANGE);
        let (goals, steps) = (goals.map(|(index, _)| index).collect(), hands.steps());
        let mut scout = Scout { site, archive: self, from, goals, last_key: None, finds: default() };
        scout.finds.stands.extend(from.body.view().grounded.then(|| (0, from.body.position())));
        let ran = run(site, hands, from, errand, &mut scout);
        let leg = Some(Arc::new(Leg { before: from.trail.clone(), tape: ran.tape }));
        Finds { exit: ran.exit, leg, steps: hands.steps() - steps, ..scout.finds }
    }

    /// Returns the entries that should be tried afresh.
    pub fn enter(&mut self, from: &Arc<State>, finds: Finds) -> Vec<usize> {
        let Finds { states, stands, goals, exit, leg, steps } = finds;
        let Some(leg) = leg else { return Vec::new() };
        let mut fresh = Vec::new();
        self.steps += steps;
        for (ticks, key, body, input) in states {
            let trail = Trail::new(&leg, ticks);
            if !self.wants(key, &body, trail.ticks) {
                continue;
            }
            let new = Entry { means: means(&body), state: Arc::new(State { body, input, trail }), tries: 0 };
            let index = *self.by_key.entry(key).or_insert(self.entries.len());
            match self.entries.get_mut(index) {
                Some(old) if new.means <= old.means + old.means / 4 => {
                    *old = Entry { tries: old.tries, ..new }
                }
                Some(old) => *old = new,
                None => self.entries.push(new),
            }
            fresh.extend((self.entries[index].tries == 0).then_some(index));
        }
        let mut last = None;
        for (ticks, at) in stands {
            let index = *self.by_cell.entry(cell(at)).or_insert(self.stands.len());
            let stand = || Stand { at, trail: Trail::new(&leg, ticks), from: from.clone() };
            self.stands.extend((index == self.stands.len()).then(stand));
            self.ways.extend(last.replace(index as u32).map(|last| (last, index as u32)));
        }
        for (ticks, goal) in goals {
            let (ways, trail) = (&mut self.arrivals[goal], Trail::new(&leg, ticks));
            ways.insert(ways.partition_point(|way| way.ticks <= trail.ticks), trail);
            ways.truncate(WAYS);
        }
        self.exits.extend(exit.filter(|exit| self.known_exits.insert(cell(exit / EXIT_GRAIN))));
        fresh
    }
}

impl Stand {
    /// The character as it first stood here.
    pub fn state(&self, hands: &mut Hands) -> State {
        let mut state = State { trail: self.trail.clone(), ..(*self.from).clone() };
        for (tick, input) in (self.from.trail.ticks..).zip(self.trail.last_inputs()) {
            hands.step(&mut state.body, input, tick);
            state.input = input;
        }
        state
    }
}
