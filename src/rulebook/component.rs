//! The component that holds a character's meters, rules and modifiers.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{
    names::{entry, key},
    terms::{Meter, Modifier, Rule},
};
use crate::module::{Module, ModuleRegistry};

/// A character's meters, rules and modifiers. It may change at any time.
///
/// A preset adds its own entries to this, and takes them away when another preset follows. The game's
/// entries stay, and so does a modifier that is on. Names may be spelled as in files, and a wrong one gets a
/// warning in the log.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_character_modules::{prelude::*, rules::*};
///
/// let rulebook = Rulebook::default()
///     .meter("stamina", Meter::new(100.0).refill(50.0, 0.5))
///     .rule(name_of::<Dash>(), Rule::default().cost("stamina", 40.0))
///     .modifier("star", Modifier::default().seconds(10.0).scale(field_of::<GroundMove>("speed"), 1.5));
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Rulebook {
    /// By their names.
    pub meters: BTreeMap<String, Meter>,
    /// By the names of their modules.
    pub rules: BTreeMap<String, Rule>,
    /// By their names, which no module may have.
    pub modifiers: BTreeMap<String, Modifier>,
}

/// A module's name, for a rule or a condition.
pub fn name_of<M: Module>() -> &'static str {
    M::INFO.name
}

/// The name of one of a module's fields, for a modifier.
pub fn field_of<M: Module>(field: &str) -> String {
    format!("{}.{field}", M::INFO.name)
}

impl Rulebook {
    /// Adds a meter, or replaces the one of that name.
    pub fn meter(mut self, name: &str, meter: Meter) -> Self {
        *entry(&mut self.meters, name) = meter;
        self
    }

    /// Gives a module its rule.
    pub fn rule(mut self, module: &str, rule: Rule) -> Self {
        *entry(&mut self.rules, module) = rule;
        self
    }

    /// Adds a modifier, or replaces the one of that name.
    pub fn modifier(mut self, name: &str, modifier: Modifier) -> Self {
        *entry(&mut self.modifiers, name) = modifier;
        self
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.meters.is_empty() && self.rules.is_empty() && self.modifiers.is_empty()
    }

    /// Its modifiers, and those that modules declare for every character where it has none of that name.
    pub(crate) fn all_modifiers(&self, registry: &ModuleRegistry) -> BTreeMap<String, Modifier> {
        let mut all = self.modifiers.clone();
        for module in registry.iter() {
            for scaling in module.scalings().iter().filter(|it| key(&self.modifiers, it.modifier).is_none()) {
                let field = format!("{}.{}", module.info().name, scaling.field);
                entry(&mut all, scaling.modifier).scale.insert(field, scaling.factor);
            }
        }
        all
    }

    /// `self`, with the entries of `new` in place of those of `old`. A modifier that `is_on` stays.
    pub(crate) fn switched(&self, old: &Self, new: &Self, is_on: impl Fn(&str) -> bool) -> Self {
        fn switch<T: Clone + Default>(
            [now, old, new]: [&BTreeMap<String, T>; 3],
            stays: impl Fn(&str) -> bool,
        ) -> BTreeMap<String, T> {
            let mut kept = now.clone();
            kept.retain(|name, _| key(new, name).is_none() && (key(old, name).is_none() || stays(name)));
            kept.extend(new.clone());
            kept
        }
        Self {
            meters: switch([self, old, new].map(|book| &book.meters), |_| false),
            rules: switch([self, old, new].map(|book| &book.rules), |_| false),
            modifiers: switch([self, old, new].map(|book| &book.modifiers), is_on),
        }
    }

    /// Takes over every difference between `before` and `edited`.
    pub(crate) fn carry_edits(&mut self, before: &Self, edited: &Self) {
        carry_map(&mut self.meters, &before.meters, &edited.meters, carry_fields);
        carry_map(&mut self.rules, &before.rules, &edited.rules, carry_fields);
        carry_map(&mut self.modifiers, &before.modifiers, &edited.modifiers, carry_fields);
    }
}

fn carry_map<T: Clone + PartialEq>(
    map: &mut BTreeMap<String, T>,
    before: &BTreeMap<String, T>,
    edited: &BTreeMap<String, T>,
    carry: fn(&mut T, &T, &T),
) {
    map.retain(|name, _| edited.contains_key(name) || !before.contains_key(name));
    for (name, edited) in edited.iter().filter(|(name, edited)| before.get(*name) != Some(edited)) {
        match map.get_mut(name).zip(before.get(name)) {
            Some((entry, before)) => carry(entry, before, edited),
            None => drop(map.insert(name.clone(), edited.clone())),
        }
    }
}

fn carry_fields<T: bevy::reflect::structs::Struct>(entry: &mut T, before: &T, edited: &T) {
    for (name, value) in edited.iter_fields() {
        let is_edited = before.field(name).and_then(|before| before.reflect_partial_eq(value)) != Some(true);
        let field = entry.field_mut(name).and_then(PartialReflect::try_as_reflect_mut);
        if let Some((field, value)) = field.zip(value.reflect_clone().ok()).filter(|_| is_edited) {
            let _ = field.set(value);
        }
    }
}
