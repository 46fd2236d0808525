//! A character's account of its meters, cooldowns and modifiers. It is state, so snapshots hold it.

mod enforcing;
mod saving;

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    book::{Book, BoundMeter, Condition, Price, find},
    saved::SavedRule,
    switches::{Asker, Switches},
};
use crate::{
    file::{is_same_name, near_miss, suggestion},
    module::{Context, Reason},
};

/// A meter that is short by less than this part of its `max` is not short.
const METER_ROUNDING: f64 = 1e-6;

/// A wait that has less than this to go, in seconds, is over.
const CLOCK_ROUNDING: f64 = 1e-6;

/// The most unknown names that one character warns of.
const MOST_STRANGERS: usize = 16;

/// What has happened to a character's meters and modifiers. Read these with a
/// `MessageReader<Emitted<RuleEvent>>`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RuleEvent {
    /// The meter of this name has run out.
    MeterEmptied(Arc<str>),
    /// The modifier of this name has come on.
    ModifierStarted(Arc<str>),
    /// The modifier of this name has gone off.
    ModifierEnded(Arc<str>),
    /// The character has taken the [`Pickup`](super::Pickup) that is on this entity.
    PickedUp(Entity),
}

impl RuleEvent {
    /// Its name in a trace.
    pub fn name(&self) -> &'static str {
        match self {
            Self::MeterEmptied(_) => "meter_emptied",
            Self::ModifierStarted(_) => "modifier_started",
            Self::ModifierEnded(_) => "modifier_ended",
            Self::PickedUp(_) => "picked_up",
        }
    }
}

/// How full a meter is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gauge {
    /// From 0 to `max`.
    pub value: f32,
    /// Its value when it is full.
    pub max: f32,
    /// Whether it has run out, and has yet to recover.
    pub is_exhausted: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum MeterChange {
    Set(f32),
    Add(f32),
}

#[derive(Clone)]
struct Level {
    name: Arc<str>,
    value: f64,
    /// Whether it has never been defined or set, so that `value` counts from a full meter.
    is_from_full: bool,
    /// The seconds until it refills.
    wait: f64,
    is_spent: bool,
    is_exhausted: bool,
    /// Whether it has run out since the last tick ended.
    has_emptied: bool,
}

impl Level {
    fn full(name: Arc<str>) -> Self {
        Self {
            name,
            value: 0.0,
            is_from_full: true,
            wait: 0.0,
            is_spent: false,
            is_exhausted: false,
            has_emptied: false,
        }
    }

    fn set(&mut self, value: f64, meter: &BoundMeter) {
        let (max, before) = (f64::from(meter.max), self.value);
        self.value =
            if value < before && value <= METER_ROUNDING * max { 0.0 } else { value.clamp(0.0, max) };
        self.is_spent |= self.value < before;
        self.has_emptied |= self.value == 0.0 && before > 0.0;
        let has_recovered = self.value + METER_ROUNDING * max >= meter.recover.into();
        self.is_exhausted = self.value == 0.0 || (self.is_exhausted && !has_recovered);
    }
}

/// What one rule remembers.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The seconds until its module may start again.
    wait: f64,
    /// Whether the module has been in use in this tick, and in the last.
    is_used: bool,
    was_used: bool,
}

/// A name that the book lacks.
#[derive(Clone)]
struct Stranger {
    name: Arc<str>,
    is_meter: bool,
    asker: Asker,
    is_told: bool,
}

/// Why a rule keeps its module from running.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    Only(Condition),
    Not(Condition),
    Cooldown(f64),
    Cost(Price),
    Exhausted(usize),
}

impl Refusal {
    pub fn reason(self) -> Reason {
        match self {
            Self::Only(_) | Self::Not(_) => "its rule does not allow it",
            Self::Cooldown(_) => "cooling down",
            Self::Cost(_) => "cannot pay its cost",
            Self::Exhausted(_) => "its meter has run out",
        }
    }
}

/// A character's meters and modifiers as they are now. Names may be spelled as in files.
///
/// Get one from [`Ledgers`](crate::rules::Ledgers) or from a
/// [snapshot](crate::CharacterSnapshot::ledger). A rulebook shows in it from the character's next tick.
#[derive(Clone, Default)]
pub struct Ledger {
    pub(crate) book: Arc<Book>,
    /// The book's meters, and then those that it lacks, which keep their values for a later book.
    levels: SmallVec<[Level; 2]>,
    /// One for each of the book's rules.
    usages: SmallVec<[Usage; 4]>,
    /// Those of a save, until a book that has their rules comes before the next tick.
    loaded_rules: Vec<SavedRule>,
    switches: Switches,
    strangers: Vec<Stranger>,
}

impl Ledger {
    /// The meter of this name.
    pub fn meter(&self, name: &str) -> Option<Gauge> {
        self.meters().nth(self.book.find_meter(name)?).map(|(_, gauge)| gauge)
    }

    /// Every meter, with its name.
    pub fn meters(&self) -> impl Iterator<Item = (&str, Gauge)> {
        self.book.meters.iter().zip(&self.levels).map(|(meter, level)| {
            (
                &*meter.name,
                Gauge { value: level.value as f32, max: meter.max, is_exhausted: level.is_exhausted },
            )
        })
    }

    /// Whether the modifier of this name is on.
    pub fn is_on(&self, modifier: &str) -> bool {
        self.modifiers().any(|name| is_same_name(name, modifier))
    }

    /// The names of the modifiers that are on, in the order of the alphabet.
    pub fn modifiers(&self) -> impl Iterator<Item = &str> {
        self.switches.on().map(|index| &*self.book.modifiers[index].name)
    }

    /// The seconds until a modifier turns itself off, if it is on and will.
    pub fn seconds_left(&self, modifier: &str) -> Option<f32> {
        self.switches.seconds_left(self.book.find_modifier(modifier)?)
    }

    /// The seconds that are left of a module's cooldown. Zero if it has none.
    pub fn cooldown(&self, module: &str) -> f32 {
        let rule = find(self.book.rules.iter().map(|rule| rule.module), module);
        rule.map_or(0.0, |rule| self.usages[rule].wait as f32)
    }

    /// That of a character that has met none of this.
    pub(crate) fn blank() -> &'static Self {
        static BLANK: LazyLock<Ledger> = LazyLock::new(Ledger::default);
        &BLANK
    }

    /// Goes over to another book. Whatever has the same name in both goes on.
    pub(crate) fn bind(&mut self, book: &Arc<Book>) {
        if Arc::ptr_eq(&self.book, book) {
            return;
        }
        let old = std::mem::replace(&mut self.book, book.clone());
        let mut others = std::mem::take(&mut self.levels);
        for meter in &book.meters {
            let known = find(others.iter().map(|level| &*level.name), &meter.name);
            let mut level =
                known.map_or_else(|| Level::full(meter.name.clone()), |place| others.remove(place));
            let full = if std::mem::take(&mut level.is_from_full) { meter.max } else { 0.0 };
            let was_full =
                old.find_meter(&meter.name).is_some_and(|it| level.value == f64::from(old.meters[it].max));
            level.value = (level.value + f64::from(if was_full { meter.max } else { full }))
                .clamp(0.0, meter.max.into());
            level.set(level.value, meter);
            self.levels.push(level);
        }
        self.levels.append(&mut others);
        let usage = |rule: &super::BoundRule| {
            let known = old.rules.iter().position(|old| old.module == rule.module);
            let loaded = self.loaded_rules.iter().position(|loaded| loaded.module == rule.module);
            let loaded = loaded.map(|place| self.loaded_rules.remove(place));
            let loaded = loaded.map(|it| Usage { wait: it.wait, is_used: false, was_used: it.was_used });
            let usage = known.map(|index| self.usages[index]).or(loaded).unwrap_or_default();
            Usage { wait: usage.wait.min(rule.cooldown.into()), ..usage }
        };
        self.usages = book.rules.iter().map(usage).collect();
        self.switches.bind(&old, book);
    }

    /// The indices in the book of the modifiers that are on.
    pub(crate) fn on(&self) -> impl Iterator<Item = usize> + Clone {
        self.switches.on()
    }

    /// Whether others are on than when this was last asked.
    pub(crate) fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.switches.has_changed)
    }

    pub(crate) fn turn(&mut self, modifier: &str, is_on: bool, asker: Asker) {
        self.check_modifier(modifier, asker);
        self.switches.turn(modifier, is_on, &self.book);
    }

    /// Notes that the body is on or in something that has a modifier, as this tick ends.
    pub(crate) fn touch(&mut self, modifier: &str) {
        self.check_modifier(modifier, Asker::Level);
        self.switches.touch(modifier, &self.book);
    }

    pub(crate) fn change_meter(&mut self, name: &str, change: MeterChange, asker: Asker) {
        let place = find(self.levels.iter().map(|level| &*level.name), name).unwrap_or_else(|| {
            self.levels.push(Level::full(name.into()));
            self.levels.len() - 1
        });
        let level = &mut self.levels[place];
        let value = match change {
            MeterChange::Set(value) => value.into(),
            MeterChange::Add(amount) => level.value + f64::from(amount),
        };
        if let Some(meter) = self.book.meters.get(place) {
            return level.set(value, meter);
        }
        level.is_from_full &= matches!(change, MeterChange::Add(_));
        level.value = if level.is_from_full { value.min(0.0) } else { value.max(0.0) };
        self.note_stranger(name, true, asker);
    }

    fn check_modifier(&mut self, name: &str, asker: Asker) {
        if self.book.find_modifier(name).is_none() {
            self.note_stranger(name, false, asker);
        }
    }

    fn note_stranger(&mut self, name: &str, is_meter: bool, asker: Asker) {
        let is_it =
            |known: &Stranger| *known.name == *name && (known.is_meter, known.asker) == (is_meter, asker);
        if self.strangers.len() < MOST_STRANGERS && !self.strangers.iter().any(is_it) {
            self.strangers.push(Stranger { name: name.into(), is_meter, asker, is_told: false });
        }
    }

    /// Logs each name that is still unknown, once.
    pub(crate) fn warn_of_strangers(&mut self, character: Entity) {
        for stranger in self.strangers.iter_mut().filter(|stranger| !stranger.is_told) {
            stranger.is_told = true;
            let name = &*stranger.name;
            let (kind, known) = match stranger.is_meter {
                true => ("meter", self.book.meter_names()),
                false => ("modifier", self.book.modifier_names()),
            };
            let is_mistake = stranger.asker == Asker::Game || near_miss(name, &known).is_some();
            if is_mistake && find(known.iter().copied(), name).is_none() {
                warn!("character {character} has no {kind} {name:?}; {}", suggestion(name, &known));
            }
        }
    }

    /// Lets a tick pass, and tells the game what has happened in it. Returns whether time alone will
    /// change nothing more.
    pub(crate) fn end_tick(&mut self, ctx: &mut Context) -> bool {
        let dt = ctx.mover.dt;
        let mut is_steady = true;
        self.loaded_rules.clear();
        for index in 0..self.book.meters.len() {
            let (meter, level) = (&self.book.meters[index], &self.levels[index]);
            let may_refill = meter.refill > 0.0 && level.value < meter.max.into();
            let refills = may_refill && meter.refill_when.iter().all(|&it| self.holds(it, ctx));
            let level = &mut self.levels[index];
            is_steady &= !refills && !level.is_spent && level.wait == 0.0;
            if std::mem::take(&mut level.has_emptied) {
                ctx.emit(RuleEvent::MeterEmptied(meter.name.clone()));
            }
            if std::mem::take(&mut level.is_spent) {
                level.wait = meter.refill_delay.into();
                continue;
            }
            if refills && level.wait + CLOCK_ROUNDING < dt {
                level.set(level.value + f64::from(meter.refill) * (dt - level.wait), meter);
            }
            level.wait = (level.wait - dt).max(0.0);
        }
        for usage in &mut self.usages {
            is_steady &= usage.wait == 0.0;
            usage.was_used = std::mem::take(&mut usage.is_used);
            usage.wait = if usage.wait > dt + CLOCK_ROUNDING { usage.wait - dt } else { 0.0 };
        }
        let tell = |name: &Arc<str>, is_on| {
            ctx.emit(if is_on { RuleEvent::ModifierStarted } else { RuleEvent::ModifierEnded }(name.clone()));
        };
        self.switches.end_tick(dt, tell) && is_steady && !self.switches.has_changed
    }

    /// The bytes that tell one ledger from another.
    pub(crate) fn bytes(&self) -> impl Iterator<Item = u8> {
        let levels = self.levels.iter().map(|level| level.value);
        let numbers = levels.chain(self.usages.iter().map(|usage| usage.wait));
        numbers.flat_map(f64::to_le_bytes).chain(self.modifiers().flat_map(str::bytes))
    }
}
