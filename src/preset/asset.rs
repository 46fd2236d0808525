//! The preset itself.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::{
    appearance::Model,
    field::Settings,
    file::Value,
    module::{ModuleRegistry, RegisteredModule},
    rulebook::Rulebook,
};

/// A motor and a list of modules, with every value, after all that it `extends`.
///
/// Load one with the `AssetServer`, and put it on a character with [`CharacterPreset`].
#[derive(Asset, TypePath, Clone, Debug, PartialEq)]
pub struct Preset {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) motor: Settings,
    pub(crate) modules: BTreeMap<&'static str, Settings>,
    pub(crate) rulebook: Rulebook,
    pub(crate) model: Option<Model>,
    /// The values of `CameraSettings`.
    pub(crate) camera: Option<Settings>,
    /// Modules that this app does not know, kept as they were written.
    pub(crate) foreign: BTreeMap<String, Value>,
}

impl Preset {
    /// Its name for people. Empty if the file gives none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it feels like. Empty if the file does not say.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The values of the motor.
    pub fn motor(&self) -> &Settings {
        &self.motor
    }

    /// The values of a module, if it has that module.
    pub fn module(&self, name: &str) -> Option<&Settings> {
        self.modules.get(name)
    }

    /// Its meters, rules and modifiers.
    pub fn rulebook(&self) -> &Rulebook {
        &self.rulebook
    }

    /// A default motor and no modules.
    pub(crate) fn empty(registry: &ModuleRegistry) -> Self {
        Self {
            name: default(),
            description: default(),
            motor: registry.motor().defaults(),
            modules: default(),
            rulebook: default(),
            model: None,
            camera: None,
            foreign: default(),
        }
    }

    /// Its modules with their metadata.
    pub(crate) fn registered<'a>(
        &'a self,
        registry: &'a ModuleRegistry,
    ) -> impl Iterator<Item = (&'a RegisteredModule, &'a Settings)> {
        self.modules.iter().filter_map(|(name, settings)| Some((registry.get(name)?, settings)))
    }
}
