//! One preset file: what it changes of its base.

use heck::ToSnakeCase;

use super::Preset;
use crate::{
    field::{FieldInfo, Schema, Setting, Settings},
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
}

impl Layer {
    pub fn read(node: &Node, registry: &ModuleRegistry) -> Option<Self> {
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
                .and_then(|motor| read_settings(motor, registry.motor()))
                .unwrap_or_default(),
            ..Self::default()
        };
        for (written, value) in fields.get("modules").and_then(Node::entries).unwrap_or_default() {
            if let Some(module) = find_spelling(written, &known).and_then(|name| registry.get(name)) {
                let name = module.info().name;
                layer.modules.push((
                    name,
                    read_settings(&node.child(name, value), module.schema()).unwrap_or_default(),
                ));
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
                (Some(_), Value::Nothing) => {}
                (_, Value::Nothing) => drop(preset.foreign.insert(name.clone(), Value::Map(Vec::new()))),
                _ => drop(preset.foreign.insert(name.clone(), changes.clone())),
            }
        }
    }
}

fn read_settings(node: &Node, schema: &Schema) -> Option<Settings> {
    let names: Vec<_> = schema.fields().iter().map(|field| field.name).collect();
    let fields = node.fields(&names)?;
    let read = fields.iter().filter_map(|(name, node)| {
        let field = schema.fields().iter().find(|field| field.name == *name)?;
        Some((*name, read_setting(node, field)?))
    });
    Some(Settings(read.collect()))
}

fn read_setting(node: &Node, field: &FieldInfo) -> Option<Setting> {
    let range = field.min.into()..=field.max.into();
    Some(match field.default {
        Setting::Number(_) => Setting::Number(node.number(range)? as f32),
        Setting::Whole(_) => Setting::Whole(node.whole(range)?),
        Setting::Flag(_) => Setting::Flag(node.flag()?),
        Setting::Layers(_) => Setting::Layers(node.whole(0.0..=u32::MAX.into())? as u32),
        Setting::Text(_) => Setting::Text(node.text()?.to_owned()),
        Setting::Vector(_) => Setting::Vector(node.vector()?),
        Setting::Choice(_) => {
            let spelled: Vec<_> = field.choices.iter().map(|choice| choice.to_snake_case()).collect();
            let choice = node.choice(&spelled.iter().map(String::as_str).collect::<Vec<_>>())?;
            Setting::Choice(find_spelling(choice, field.choices)?.to_owned())
        }
    })
}
