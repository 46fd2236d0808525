//! A rulebook with its names looked up and its numbers in range, as characters share it.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    changes::Change,
    component::Rulebook,
    fault::Fault,
    names::{GROUNDED, Path, Wrong, key, names},
    terms::{Meter, Modifier, Rule},
};
use crate::{
    field::{IntentButton, LARGEST},
    file::{is_same_name, suggestion},
    module::{ModuleRegistry, Slot},
};

/// The sizes that a modifier may give.
pub(crate) const SIZES: std::ops::RangeInclusive<f32> = 0.01..=100.0;

/// What `when`, `unless` and `refill_when` ask for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Condition {
    Grounded,
    /// By its index in the book.
    Modifier(usize),
    Module(&'static str),
    /// Its name is unknown, so it never holds.
    Unknown,
}

/// An amount of a meter, which has this index in the book.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Price {
    pub meter: usize,
    pub amount: f32,
}

pub(super) struct BoundMeter {
    pub name: Arc<str>,
    pub max: f32,
    pub refill: f32,
    pub refill_delay: f32,
    pub refill_when: Vec<Condition>,
    pub recover: f32,
}

pub(crate) struct BoundRule {
    pub module: &'static str,
    pub when: Vec<Condition>,
    /// Those of `when` that the module's own start ends, and that are thus asked only for a start.
    pub(super) ended: Vec<Condition>,
    pub unless: Vec<Condition>,
    pub(super) cost: Vec<Price>,
    pub(super) drain: Vec<Price>,
    pub(super) cooldown: f32,
    pub buttons: BTreeMap<IntentButton, IntentButton>,
}

pub(super) struct BoundModifier {
    pub name: Arc<str>,
    /// Infinite if it has no end.
    pub seconds: f32,
    pub starts_on: bool,
    pub size: f32,
    pub block: Vec<IntentButton>,
    pub changes: Vec<Change>,
}

#[derive(Default)]
pub(crate) struct Book {
    /// What it was made from.
    pub source: Rulebook,
    /// The modules that hold on.
    pub(super) holders: Vec<&'static str>,
    pub(super) meters: Vec<BoundMeter>,
    pub rules: Vec<BoundRule>,
    /// In the order of the alphabet, with those that every character has.
    pub(super) modifiers: Vec<BoundModifier>,
}

impl Book {
    /// Whatever is at fault is left out, or brought into range.
    pub fn new(source: &Rulebook, registry: &ModuleRegistry) -> (Self, Vec<Fault>) {
        let mut modifiers = Vec::from_iter(source.all_modifiers(registry));
        modifiers.sort_by_cached_key(|(name, _)| name.to_lowercase());
        let known = Vec::from_iter(modifiers.iter().map(|(name, _)| name.as_str()));
        let mut binder =
            Binder { source, registry, modifiers: &known, place: String::new(), faults: Vec::new() };
        let book = Self {
            source: source.clone(),
            holders: registry
                .iter()
                .map(|it| it.info())
                .filter(|it| it.is_holding)
                .map(|it| it.name)
                .collect(),
            meters: source.meters.iter().map(|(name, meter)| binder.meter(name, meter)).collect(),
            rules: source.rules.iter().filter_map(|(name, rule)| binder.rule(name, rule)).collect(),
            modifiers: modifiers.iter().map(|(name, modifier)| binder.modifier(name, modifier)).collect(),
        };
        (book, binder.faults)
    }

    /// The changes that some modifiers make together, given in the book's order.
    pub fn changes(&self, modifiers: impl Iterator<Item = usize>) -> Vec<Change> {
        Change::combine(modifiers.flat_map(|index| &self.modifiers[index].changes))
    }

    /// Whether any modifier changes a module's values.
    pub fn modifies(&self, module: &str) -> bool {
        self.modifiers.iter().flat_map(|modifier| &modifier.changes).any(|change| change.owner == module)
    }

    /// The factor that they put on the body's size.
    pub fn size(&self, modifiers: impl Iterator<Item = usize>) -> f32 {
        modifiers.map(|index| self.modifiers[index].size).product()
    }

    /// The buttons that they hide.
    pub fn blocked(&self, modifiers: impl Iterator<Item = usize>) -> Vec<IntentButton> {
        modifiers.flat_map(|index| &self.modifiers[index].block).copied().collect()
    }

    pub fn modifier_names(&self) -> Vec<&str> {
        self.modifiers.iter().map(|modifier| &*modifier.name).collect()
    }

    pub fn meter_names(&self) -> Vec<&str> {
        self.meters.iter().map(|meter| &*meter.name).collect()
    }

    /// A condition's name, for people.
    pub(super) fn describe(&self, condition: Condition) -> impl std::fmt::Display {
        std::fmt::from_fn(move |f| match condition {
            Condition::Grounded => f.write_str(GROUNDED),
            Condition::Modifier(index) => f.write_str(&self.modifiers[index].name),
            Condition::Module(name) => write!(f, "{}", heck::AsTitleCase(name)),
            Condition::Unknown => f.write_str("an unknown name"),
        })
    }

    pub(super) fn find_modifier(&self, name: &str) -> Option<usize> {
        find(self.modifiers.iter().map(|modifier| &*modifier.name), name)
    }

    pub(super) fn find_meter(&self, name: &str) -> Option<usize> {
        find(self.meters.iter().map(|meter| &*meter.name), name)
    }
}

/// The place of a name among some. The exact spelling is the usual one, and the quickest to find.
pub(super) fn find<'a>(mut known: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<usize> {
    known
        .clone()
        .position(|known| known == name)
        .or_else(|| known.position(|known| is_same_name(known, name)))
}

struct Binder<'a> {
    source: &'a Rulebook,
    registry: &'a ModuleRegistry,
    modifiers: &'a [&'a str],
    /// The entry that is being bound, such as `rules.Dash`.
    place: String,
    faults: Vec<Fault>,
}

impl Binder<'_> {
    fn meter(&mut self, name: &str, meter: &Meter) -> BoundMeter {
        self.place = format!("meters.{name}");
        let max = self.number("max", meter.max, 0.0..=LARGEST);
        BoundMeter {
            name: name.into(),
            max,
            refill: self.number("refill", meter.refill, 0.0..=LARGEST),
            refill_delay: self.number("refill_delay", meter.refill_delay, 0.0..=LARGEST),
            refill_when: self.conditions("refill_when", &meter.refill_when),
            recover: self.number("recover", meter.recovers_at(), 0.0..=LARGEST).min(max),
        }
    }

    fn rule(&mut self, name: &str, rule: &Rule) -> Option<BoundRule> {
        self.place = format!("rules.{name}");
        let module = self.registry.find(name).ok_or_else(|| Wrong::module(name, &self.registry.names()));
        let module = self.note("", module);
        let when = self.conditions("when", &rule.when);
        let is_ended = |condition: &Condition| {
            let Condition::Module(name) = condition else { return false };
            self.registry.get(name).zip(module).is_some_and(|(other, own)| {
                let (other, own) = (other.info().slot, own.info());
                (other == own.slot && other != Slot::Passive) || (other == Slot::Stance && own.vetoes_stances)
            })
        };
        Some(BoundRule {
            ended: when.iter().copied().filter(is_ended).collect(),
            when,
            unless: self.conditions("unless", &rule.unless),
            cost: self.prices("cost", &rule.cost),
            drain: self.prices("drain", &rule.drain),
            cooldown: self.number("cooldown", rule.cooldown, 0.0..=LARGEST),
            buttons: rule.buttons.clone(),
            module: module?.info().name,
        })
    }

    fn modifier(&mut self, name: &str, modifier: &Modifier) -> BoundModifier {
        self.place = format!("modifiers.{name}");
        let taken = self.registry.find(name).map(|module| format!("the module {}", module.info().name));
        if let Some(owner) = taken.or(is_same_name(name, GROUNDED).then(|| "a condition".to_owned())) {
            let message = format!("has the name of {owner}, so a rule could not tell them apart. Rename it");
            self.note::<()>("", Err(Wrong::error(message)));
        }
        let (registry, mut changes) = (self.registry, Vec::new());
        for (written, value) in &modifier.set {
            let found = Path::find(written, registry).and_then(|path| Ok((path, path.coerce(value)?)));
            if let Some((path, value)) = self.note(&format!("set.{written}"), found) {
                Change::of(&mut changes, path).set = Some(value);
            }
        }
        for (written, &amount) in &modifier.add {
            let key = format!("add.{written}");
            if let Some(path) = self.note(&key, Path::find_number(written, registry)) {
                Change::of(&mut changes, path).add +=
                    f64::from(self.number(&key, amount, -LARGEST..=LARGEST));
            }
        }
        for (written, &factor) in &modifier.scale {
            let key = format!("scale.{written}");
            if let Some(path) = self.note(&key, Path::find_number(written, registry)) {
                Change::of(&mut changes, path).scale *=
                    f64::from(self.number(&key, factor, -LARGEST..=LARGEST));
            }
        }
        let size = self.number("size", modifier.size, SIZES);
        for path in Path::all(registry).filter(|path| path.field.is_body_length && size != 1.0) {
            Change::of(&mut changes, path).scale *= f64::from(size);
        }
        BoundModifier {
            name: name.into(),
            seconds: modifier
                .seconds
                .map_or(f32::INFINITY, |time| self.number("seconds", time, 0.0..=LARGEST)),
            starts_on: modifier.starts_on,
            size,
            block: modifier.block.clone(),
            changes,
        }
    }

    fn conditions(&mut self, key: &str, written: &[String]) -> Vec<Condition> {
        let (modifiers, registry) = (self.modifiers, self.registry);
        let look_up = |name: &str| {
            let found = is_same_name(name, GROUNDED)
                .then_some(Condition::Grounded)
                .or_else(|| find(modifiers.iter().copied(), name).map(Condition::Modifier))
                .or_else(|| registry.find(name).map(|module| Condition::Module(module.info().name)));
            found.ok_or_else(|| {
                let known = [&[GROUNDED], modifiers, &registry.names()].concat();
                let hint = suggestion(name, &known);
                Wrong::error(format!("{name:?} is no modifier, no module and not {GROUNDED:?}; {hint}"))
            })
        };
        let mut bind = |name: &String| {
            let found = self.note(key, look_up(name));
            if let Some(fault) = self.faults.last_mut().filter(|_| found.is_none()) {
                fault.condition = Some(name.clone());
            }
            found.unwrap_or(Condition::Unknown)
        };
        written.iter().map(&mut bind).collect()
    }

    fn prices(&mut self, group: &str, written: &BTreeMap<String, f32>) -> Vec<Price> {
        let meters = &self.source.meters;
        let bind = |(name, &amount): (&String, &f32)| {
            let unknown =
                || Wrong::error(format!("unknown meter {name:?}; {}", suggestion(name, &names(meters))));
            let found = key(meters, name).and_then(|found| meters.keys().position(|key| key == found));
            let meter = self.note(group, found.ok_or_else(unknown))?;
            let amount = self.number(&format!("{group}.{name}"), amount, 0.0..=LARGEST);
            (amount > 0.0).then_some(Price { meter, amount })
        };
        written.iter().filter_map(bind).collect()
    }

    fn number(&mut self, key: &str, number: f32, range: std::ops::RangeInclusive<f32>) -> f32 {
        let (min, max) = range.into_inner();
        let allowed = if number.is_nan() { 1.0 } else { number.clamp(min, max) };
        if allowed != number {
            self.note::<()>(key, Err(Wrong::error(format!("is {number}, but must be from {min} to {max}"))));
        }
        allowed
    }

    fn note<T>(&mut self, key: &str, found: Result<T, Wrong>) -> Option<T> {
        let fault = |Wrong { severity, message }| Fault::new(severity, &self.place, key, message);
        found.map_err(fault).map_err(|fault| self.faults.push(fault)).ok()
    }
}
