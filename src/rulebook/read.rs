//! Meters, rules and modifiers as a preset's file gives them: as changes to those of its base.

use std::collections::BTreeMap;

use super::{
    book::SIZES,
    component::Rulebook,
    names::{Path, Wrong, entry, key, names},
    terms::{Meter, Modifier, Rule},
};
use crate::{
    field::{IntentButton, LARGEST, Setting},
    file::{Findings, Node, Value, is_same_name},
    module::ModuleRegistry,
};

/// The most entries of one kind, and the most keys in one group.
const MOST: usize = 1000;

/// The keys of a preset that hold a rulebook.
pub(super) const SECTIONS: [&str; 3] = ["meters", "rules", "modifiers"];

/// One file's part of a rulebook.
#[derive(Default)]
pub(crate) struct Patch(Vec<(&'static str, Value)>);

impl Patch {
    pub const KEYS: [&str; 3] = SECTIONS;

    /// Notes all that is wrong with it by itself. `section` gives the value of a key.
    pub fn read<'a>(section: impl Fn(&str) -> Option<Node<'a>>, registry: &ModuleRegistry) -> Self {
        let read = |key| {
            let node = section(key)?;
            Rulebook::default().overlay(key, &node, registry);
            Some((key, node.value.clone()))
        };
        Self(SECTIONS.into_iter().filter_map(read).collect())
    }

    pub fn apply_to(&self, rulebook: &mut Rulebook, registry: &ModuleRegistry) {
        let noted = Findings::default();
        for (key, value) in &self.0 {
            rulebook.overlay(key, &Node::root(value, key, &noted), registry);
        }
    }

    /// Whether it lists an entry, such as `rules.Dash`.
    pub fn lists(&self, entry: &str) -> bool {
        let (section, name) = entry.split_once('.').unwrap_or_default();
        self.0.iter().any(|(key, value)| {
            *key == section && matches!(value, Value::Map(entries) if entries.iter().any(|(it, _)| is_same_name(it, name)))
        })
    }
}

/// A name in `remove`. With its section, as in `rules.Dash`, it is of that kind alone.
#[derive(Clone, Copy)]
pub(crate) struct Removal<'a>(pub &'a str);

impl Removal<'_> {
    /// Takes the entries of its name out, and every mention of them. Returns whether there were any.
    pub fn apply_to(self, rulebook: &mut Rulebook, registry: &ModuleRegistry) -> bool {
        let qualified = self.0.split_once('.').filter(|(section, _)| SECTIONS.contains(section));
        let name = qualified.map_or(self.0, |(_, name)| name);
        let is_in = |section| qualified.is_none_or(|(written, _)| written == section);
        let is_declared = Rulebook::default().all_modifiers(registry).keys().any(|it| is_same_name(it, name));
        let had_meter = is_in("meters") && take(&mut rulebook.meters, name);
        let had_rule = is_in("rules") && take(&mut rulebook.rules, name);
        let had_modifier = is_in("modifiers") && take(&mut rulebook.modifiers, name);
        if had_meter {
            rulebook.replace_meter(name, None);
        }
        // One that every character has is then as it was.
        if had_modifier && !is_declared {
            rulebook.replace_condition(name, None);
        }
        had_meter || had_rule || had_modifier || is_declared
    }

    /// The names that it could have meant.
    pub fn known(rulebook: &Rulebook) -> Vec<&str> {
        [names(&rulebook.meters), names(&rulebook.modifiers)].concat()
    }
}

fn take<T>(map: &mut BTreeMap<String, T>, name: &str) -> bool {
    key(map, name).cloned().is_some_and(|key| map.remove(&key).is_some())
}

impl Rulebook {
    /// Has rules spend another meter in place of one, or none.
    pub(crate) fn replace_meter(&mut self, name: &str, other: Option<&str>) {
        for prices in self.rules.values_mut().flat_map(|rule| [&mut rule.cost, &mut rule.drain]) {
            let amount = key(prices, name).cloned().and_then(|key| prices.remove(&key));
            prices.extend(other.map(str::to_owned).zip(amount));
        }
    }

    /// Has rules and meters ask for another condition in place of one, or for none.
    pub(crate) fn replace_condition(&mut self, name: &str, other: Option<&str>) {
        let of_rules = self.rules.values_mut().flat_map(|rule| [&mut rule.when, &mut rule.unless]);
        for conditions in of_rules.chain(self.meters.values_mut().map(|meter| &mut meter.refill_when)) {
            let replace =
                |it: String| if is_same_name(&it, name) { other.map(str::to_owned) } else { Some(it) };
            *conditions = std::mem::take(conditions).into_iter().filter_map(replace).collect();
        }
    }

    fn overlay(&mut self, section: &str, node: &Node, registry: &ModuleRegistry) {
        for (name, node) in named(node) {
            match section {
                "meters" => entry(&mut self.meters, name).overlay(&node),
                "modifiers" => entry(&mut self.modifiers, name).overlay(&node, registry),
                _ => {
                    let name = registry.find(name).map_or(name, |module| module.info().name);
                    entry(&mut self.rules, name).overlay(&node)
                }
            };
        }
    }
}

impl Meter {
    fn overlay(&mut self, node: &Node) -> Option<()> {
        for (key, node) in node.fields(&["max", "refill", "refill_delay", "refill_when", "recover"])?.iter() {
            match *key {
                "max" => replace(&mut self.max, number(node, 0.0)),
                "refill" => replace(&mut self.refill, number(node, 0.0)),
                "refill_delay" => replace(&mut self.refill_delay, number(node, 0.0)),
                "refill_when" => replace(&mut self.refill_when, node.names()),
                _ => self.recover = optional(node),
            }
        }
        Some(())
    }
}

impl Rule {
    fn overlay(&mut self, node: &Node) -> Option<()> {
        for (key, node) in node.fields(&["when", "unless", "cost", "drain", "cooldown", "buttons"])?.iter() {
            match *key {
                "when" => replace(&mut self.when, node.names()),
                "unless" => replace(&mut self.unless, node.names()),
                "cost" => merge(&mut self.cost, numbers(node, 0.0)),
                "drain" => merge(&mut self.drain, numbers(node, 0.0)),
                "cooldown" => replace(&mut self.cooldown, number(node, 0.0)),
                _ => self.buttons.extend(named(node).into_iter().filter_map(|(own, other)| {
                    let own = IntentButton::try_from(own.to_lowercase())
                        .map_or_else(|cause| other.fail(cause), Some);
                    own.zip(IntentButton::read_file(&other))
                })),
            }
        }
        Some(())
    }
}

impl Modifier {
    fn overlay(&mut self, node: &Node, registry: &ModuleRegistry) -> Option<()> {
        let keys = ["seconds", "starts_on", "size", "block", "set", "add", "scale"];
        for (key, node) in node.fields(&keys)?.iter() {
            let amounts = || {
                named(node).into_iter().filter_map(|(written, node)| {
                    Some((
                        proper(written, Path::find_number(written, registry).ok()),
                        number(&node, -LARGEST)?,
                    ))
                })
            };
            match *key {
                "seconds" => self.seconds = optional(node),
                "starts_on" => replace(&mut self.starts_on, node.flag()),
                "size" => {
                    let size = node.number((*SIZES.start()).into()..=(*SIZES.end()).into());
                    replace(&mut self.size, size.map(|size| size as f32));
                }
                "block" => replace(&mut self.block, buttons(node)),
                "add" => self.add.extend(amounts()),
                "scale" => self.scale.extend(amounts()),
                _ => self.set.extend(named(node).into_iter().filter_map(|(written, node)| {
                    let path: Result<_, Wrong> = Path::find(written, registry);
                    let value = path
                        .as_ref()
                        .map_or_else(|_| Setting::read_untyped(&node), |path| path.field.read_file(&node));
                    Some((proper(written, path.ok()), value?))
                })),
            }
        }
        Some(())
    }
}

/// A field's name as the code spells it. One that is unknown stays, and is reported with the whole rulebook.
fn proper(written: &str, path: Option<Path>) -> String {
    path.map_or_else(|| written.to_owned(), |path| path.to_string())
}

/// The entries of a group whose keys are a user's names.
fn named<'a>(node: &Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    let entries = node.entries().unwrap_or_default();
    if entries.len() > MOST {
        return node
            .fail(format!("has {} entries, over the limit of {MOST}", entries.len()))
            .unwrap_or_default();
    }
    let name = |(name, value): (&'a str, _)| match name.trim() {
        "" => node.fail("a name cannot be empty"),
        name => Some((name, node.child(name, value))),
    };
    entries.into_iter().filter_map(name).collect()
}

fn number(node: &Node, min: f32) -> Option<f32> {
    node.number(min.into()..=LARGEST.into()).map(|number| number as f32)
}

fn optional(node: &Node) -> Option<f32> {
    (*node.value != Value::Null).then(|| number(node, 0.0))?
}

/// Numbers by name, each `min` or more.
pub(super) fn numbers(node: &Node, min: f32) -> BTreeMap<String, f32> {
    named(node).into_iter().filter_map(|(name, node)| Some((name.to_owned(), number(&node, min)?))).collect()
}

fn buttons(node: &Node) -> Option<Vec<IntentButton>> {
    let read = |name: String| {
        IntentButton::try_from(name.to_lowercase()).map_or_else(|cause| node.fail(cause), Some)
    };
    node.names()?.into_iter().map(read).collect()
}

fn replace<T>(field: &mut T, read: Option<T>) {
    if let Some(read) = read {
        *field = read;
    }
}

fn merge(prices: &mut BTreeMap<String, f32>, read: BTreeMap<String, f32>) {
    for (meter, amount) in read {
        *entry(prices, &meter) = amount;
    }
}
