//! One preset file: what it changes of its base.

use super::Preset;
use crate::{
    field::Settings,
    file::{Node, Severity, Value, find_spelling, suggestion},
    module::ModuleRegistry,
};

#[derive(Default)]
pub(super) struct Layer {
    /// The file, and the place in it if the preset is inline.
    pub place: String,
    pub extends: Option<String>,
    name: Option<String>,
    description: Option<String>,
    motor: Settings,
    modules: Vec<(&'static str, Settings)>,
    foreign: Vec<(String, Value)>,
    remove: Vec<String>,
    is_built_in: bool,
}

impl Layer {
    pub fn read(node: &Node, is_built_in: bool, registry: &ModuleRegistry) -> Option<Self> {
        let fields = node.document(&["name", "description", "extends", "motor", "modules", "remove"])?;
        let known: Vec<_> = registry.iter().map(|module| module.info().name).collect();
        let unknown = |node: &Node, name: &str| {
            node.report(
                Severity::UnknownModule,
                format!("unknown module {name:?}; {}", suggestion(name, &known)),
            )
        };
        let mut layer = Self {
            place: node.place(),
            extends: fields.text("extends"),
            name: fields.text("name"),
            description: fields.text("description"),
            motor: fields
                .get("motor")
                .and_then(|motor| registry.motor().read_file(motor))
                .unwrap_or_default(),
            is_built_in,
            ..Self::default()
        };
        for (written, value) in fields.get("modules").and_then(Node::entries).unwrap_or_default() {
            if let Some(module) = find_spelling(written, &known).and_then(|name| registry.get(name)) {
                // What a built-in preset says of a built-in module is not meant for the game's own.
                if is_built_in && module.has_replaced() {
                    continue;
                }
                let name = module.info().name;
                layer
                    .modules
                    .push((name, module.schema().read_file(&node.child(name, value)).unwrap_or_default()));
            } else {
                unknown(&node.child("modules", value), written);
                layer.foreign.push((written.to_owned(), value.clone()));
            }
        }
        for item in fields.list("remove", 1000) {
            let Some(written) = item.text() else { continue };
            let name = find_spelling(written, &known);
            if name.is_none() {
                unknown(&item, written);
            }
            layer.remove.push(name.unwrap_or(written).to_owned());
        }
        Some(layer)
    }

    /// Whether it is a user's file that lists this module.
    pub fn asks_for(&self, module: &str) -> bool {
        !self.is_built_in && self.modules.iter().any(|(name, _)| *name == module)
    }

    /// A module that is both removed and listed starts again from its defaults.
    pub fn apply_to(&self, preset: &mut Preset, registry: &ModuleRegistry) {
        for (text, change) in [(&mut preset.name, &self.name), (&mut preset.description, &self.description)] {
            if let Some(change) = change {
                text.clone_from(change);
            }
        }
        preset.motor.overlay(&self.motor);
        for name in &self.remove {
            preset.modules.remove(name.as_str());
            preset.foreign.remove(name);
        }
        for (name, changes) in &self.modules {
            let defaults = || registry.get(name).map(|module| module.schema().defaults()).unwrap_or_default();
            preset.modules.entry(name).or_insert_with(defaults).overlay(changes);
        }
        for (name, changes) in &self.foreign {
            match (preset.foreign.get_mut(name), changes) {
                (Some(Value::Map(fields)), Value::Map(changes)) => {
                    fields.retain(|(field, _)| changes.iter().all(|(changed, _)| changed != field));
                    fields.extend(changes.iter().cloned());
                }
                (Some(_), Value::Null | Value::Bare) => {}
                (_, Value::Null | Value::Bare) => {
                    drop(preset.foreign.insert(name.clone(), Value::Map(Vec::new())))
                }
                _ => drop(preset.foreign.insert(name.clone(), changes.clone())),
            }
        }
    }
}
