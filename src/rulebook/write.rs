//! A rulebook as the contents of a file.

use std::collections::BTreeMap;

use super::{
    component::Rulebook,
    read::SECTIONS,
    terms::{Meter, Modifier, Rule},
};
use crate::file::Value;

type Fields = Vec<(String, Value)>;

/// An entry of a rulebook.
trait Entry: Default {
    /// Every field.
    fn fields(&self) -> Value;
}

fn group<T>(map: &BTreeMap<String, T>, value: impl Fn(&T) -> Value) -> Option<Value> {
    Some(Value::Map(map.iter().map(|(name, entry)| (name.clone(), value(entry))).collect()))
}

fn numbers(map: &BTreeMap<String, f32>) -> Option<Value> {
    group(map, |number| (*number).into())
}

fn names(names: &[String]) -> Option<Value> {
    Some(Value::List(names.iter().map(|name| name.as_str().into()).collect()))
}

impl Entry for Meter {
    fn fields(&self) -> Value {
        Value::map([
            ("max", Some(self.max.into())),
            ("refill", Some(self.refill.into())),
            ("refill_delay", Some(self.refill_delay.into())),
            ("refill_when", names(&self.refill_when)),
            ("recover", Some(self.recover.map_or(Value::Null, Value::from))),
        ])
    }
}

impl Entry for Rule {
    fn fields(&self) -> Value {
        let buttons = self.buttons.iter().map(|(own, other)| (own.name(), Some(other.name().into())));
        Value::map([
            ("when", names(&self.when)),
            ("unless", names(&self.unless)),
            ("cost", numbers(&self.cost)),
            ("drain", numbers(&self.drain)),
            ("cooldown", Some(self.cooldown.into())),
            ("buttons", Some(Value::map(buttons))),
        ])
    }
}

impl Entry for Modifier {
    fn fields(&self) -> Value {
        Value::map([
            ("seconds", Some(self.seconds.map_or(Value::Null, Value::from))),
            ("starts_on", Some(Value::Flag(self.starts_on))),
            ("size", Some(self.size.into())),
            ("block", Some(Value::List(self.block.iter().map(|button| button.name().into()).collect()))),
            ("set", group(&self.set, |value| value.to_value())),
            ("add", numbers(&self.add)),
            ("scale", numbers(&self.scale)),
        ])
    }
}

impl Rulebook {
    /// Each section that has an entry, with every field.
    #[cfg(feature = "cli")]
    pub(crate) fn to_values(&self) -> impl Iterator<Item = (&'static str, Option<Value>)> {
        let whole = |meter: &Meter| meter.clone().recover(meter.recovers_at()).fields();
        let sections = [
            group(&self.meters, whole),
            group(&self.rules, Rule::fields),
            group(&self.modifiers, Modifier::fields),
        ];
        SECTIONS.into_iter().zip(sections.map(unless_empty))
    }

    /// The sections that make `base` into this, and the names that must be removed before them.
    #[cfg(any(feature = "cli", test))]
    pub(crate) fn changes_from(
        &self,
        base: &Self,
        registry: &crate::module::ModuleRegistry,
    ) -> (Vec<(&'static str, Option<Value>)>, Vec<String>) {
        let mut base = base.clone();
        let mut removed = Vec::new();
        // Rules come last, since they lose whatever mentions a meter or a modifier that is removed.
        for section in ["modifiers", "meters", "rules"] {
            let lost = match section {
                "meters" => lost(&self.meters, &base.meters),
                "rules" => lost(&self.rules, &base.rules),
                _ => lost(&self.modifiers, &base.modifiers),
            };
            for name in lost {
                removed.push(format!("{section}.{name}"));
                super::Removal(&format!("{section}.{name}")).apply_to(&mut base, registry);
            }
        }
        let sections = [
            changed(&self.meters, &base.meters),
            changed(&self.rules, &base.rules),
            changed(&self.modifiers, &base.modifiers),
        ];
        (SECTIONS.into_iter().zip(sections.map(unless_empty)).collect(), removed)
    }
}

fn unless_empty(section: Option<Value>) -> Option<Value> {
    section.filter(|section| *section != Value::Map(Fields::new()))
}

/// The entries of `base` that no change can make into their new selves: a change takes no key away.
#[cfg(any(feature = "cli", test))]
fn lost<T: Entry>(entries: &BTreeMap<String, T>, base: &BTreeMap<String, T>) -> Vec<String> {
    fn covers(new: &Value, old: &Value) -> bool {
        let (Value::Map(new), Value::Map(old)) = (new, old) else { return true };
        old.iter().all(|(key, old)| new.iter().any(|(other, new)| other == key && covers(new, old)))
    }
    let is_lost = |(name, old): &(&String, &T)| {
        entries.get(*name).is_none_or(|new| !covers(&new.fields(), &old.fields()))
    };
    base.iter().filter(is_lost).map(|(name, _)| name.clone()).collect()
}

#[cfg(any(feature = "cli", test))]
fn changed<T: Entry + PartialEq>(entries: &BTreeMap<String, T>, base: &BTreeMap<String, T>) -> Option<Value> {
    fn difference(new: &Value, old: &Value) -> Value {
        let (Value::Map(fields), Value::Map(old)) = (new, old) else { return new.clone() };
        let differing =
            fields.iter().filter_map(|(key, new)| match old.iter().find(|(other, _)| other == key) {
                Some((_, old)) => (old != new).then(|| (key.clone(), difference(new, old))),
                None => Some((key.clone(), new.clone())),
            });
        Value::Map(differing.collect())
    }
    let differing = entries.iter().filter(|(name, new)| base.get(*name) != Some(new)).map(|(name, new)| {
        let old = base.get(name).map_or_else(|| T::default().fields(), T::fields);
        (name.clone(), difference(&new.fields(), &old))
    });
    Some(Value::Map(differing.collect()))
}
