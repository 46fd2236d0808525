//! Checking the modifiers and the meters that a scenario names against its characters' presets.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    file::{Node, Severity, Value, find_spelling, near_miss, suggestion},
    level::Level,
    module::ModuleRegistry,
    preset::Preset,
    rulebook::Rulebook,
};

/// The names that some presets define.
pub(super) struct Defined {
    modifiers: BTreeSet<String>,
    meters: BTreeSet<String>,
}

impl Defined {
    pub fn by<'a>(presets: impl Iterator<Item = &'a Arc<Preset>>, registry: &ModuleRegistry) -> Self {
        let modifiers = Rulebook::default().all_modifiers(registry).into_keys().collect();
        let mut defined = Self { modifiers, meters: BTreeSet::new() };
        for preset in presets {
            defined.modifiers.extend(preset.rulebook.modifiers.keys().cloned());
            defined.meters.extend(preset.rulebook.meters.keys().cloned());
        }
        defined
    }

    /// A character's input may name only its own modifiers.
    pub fn check_input(&self, node: &Node, name: &str) {
        let known = Vec::from_iter(self.modifiers.iter().map(String::as_str));
        if find_spelling(name, &known).is_none() {
            node.report(Severity::Error, format!("unknown modifier {name:?}; {}", suggestion(name, &known)));
        }
    }

    /// A level may be meant for other characters too, so only a near miss is an error.
    pub fn check_level(&self, node: &Node, level: &Level) {
        if matches!(node.value, Value::Text(name) if Level::is_built_in(name)) {
            return;
        }
        let names = level.names();
        for (kind, named, defined) in
            [("modifier", names.modifiers, &self.modifiers), ("meter", names.meters, &self.meters)]
        {
            let known = Vec::from_iter(defined.iter().map(String::as_str));
            for name in named.into_iter().filter(|name| find_spelling(name, &known).is_none()) {
                let severity =
                    if near_miss(name, &known).is_some() { Severity::Error } else { Severity::Warning };
                node.report(
                    severity,
                    format!("no character has the {kind} {name:?}; {}", suggestion(name, &known)),
                );
            }
        }
    }
}
