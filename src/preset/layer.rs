//! One preset file: what it changes of its base.

use super::Preset;
use crate::{
    appearance::{CameraSettings, ModelPatch},
    field::Settings,
    file::{Findings, Node, Problem, Severity, Value, find_spelling, is_same_name, suggestion},
    module::ModuleRegistry,
    rulebook::{Patch, Removal},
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
    pub rulebook: Patch,
    model: Option<ModelPatch>,
    camera: Option<Settings>,
    /// Each name with its place in the file.
    remove: Vec<(String, String)>,
    is_built_in: bool,
}

impl Layer {
    /// `folder` is where the file's own paths start.
    pub fn read(node: &Node, folder: &str, is_built_in: bool, registry: &ModuleRegistry) -> Option<Self> {
        let fields = node.document(
            &[
                &["name", "description", "extends", "motor", "modules", "model", "camera", "remove"][..],
                &Patch::KEYS,
            ]
            .concat(),
        )?;
        let known = registry.names();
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
            rulebook: Patch::read(|key| fields.get(key).cloned(), registry),
            model: fields.get("model").and_then(|model| ModelPatch::read(model, folder)),
            // `camera: ()` asks for the defaults.
            camera: fields
                .iter()
                .find(|(key, node)| *key == "camera" && *node.value != Value::Null)
                .and_then(|(_, camera)| CameraSettings::read_file(camera)),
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
            layer.remove.push((find_spelling(written, &known).unwrap_or(written).to_owned(), item.place()));
        }
        Some(layer)
    }

    /// Whether it is a user's file that lists this module.
    pub fn asks_for(&self, module: &str) -> bool {
        !self.is_built_in && self.modules.iter().any(|(name, _)| *name == module)
    }

    /// A module that is both removed and listed starts again from its defaults.
    pub fn apply_to(&self, preset: &mut Preset, registry: &ModuleRegistry, findings: &Findings) {
        for (text, change) in [(&mut preset.name, &self.name), (&mut preset.description, &self.description)] {
            if let Some(change) = change {
                text.clone_from(change);
            }
        }
        preset.motor.overlay(&self.motor);
        for (name, place) in &self.remove {
            let names = |part| {
                is_same_name(name, part) && registry.get(name).is_none() && !preset.foreign.contains_key(name)
            };
            if names("model") {
                preset.model = None;
            } else if names("camera") {
                preset.camera = None;
            } else if !Removal(name).apply_to(&mut preset.rulebook, registry) && registry.get(name).is_none()
            {
                let hint = suggestion(name, &[registry.names(), Removal::known(&preset.rulebook)].concat());
                findings.add(Problem::new(
                    Severity::UnknownModule,
                    place,
                    format!("unknown module {name:?}; {hint}"),
                ));
            }
            preset.modules.remove(name.as_str());
            preset.foreign.remove(name);
        }
        self.rulebook.apply_to(&mut preset.rulebook, registry);
        if let Some(Err(cause)) = self.model.as_ref().map(|patch| patch.apply_to(&mut preset.model)) {
            findings.add(Problem::error(format!("{}: model", self.place), cause));
        }
        if let Some(changes) = &self.camera {
            preset.camera.get_or_insert_with(|| CameraSettings::schema().defaults()).overlay(changes);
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
