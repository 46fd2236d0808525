//! Presets: a character's modules and their values, as a file and as an asset.

mod apply;
mod layer;
mod lineage;
mod loader;
mod write;

use std::collections::BTreeMap;

use bevy::prelude::*;
use heck::ToTitleCase;

use crate::{
    arbiter::unmet_needs,
    field::Settings,
    file::Value,
    module::{ModuleRegistry, RegisteredModule},
};

pub use apply::CharacterPreset;
pub(crate) use apply::switch;
pub(crate) use lineage::Resolved;
pub(crate) use loader::{build, finish};

/// A motor and a list of modules, with every value, after all that it `extends`.
///
/// Load one with the `AssetServer`, and put it on a character with [`CharacterPreset`].
#[derive(Asset, TypePath, Clone, Debug, PartialEq)]
pub struct Preset {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) motor: Settings,
    pub(crate) modules: BTreeMap<&'static str, Settings>,
    /// Modules that this app does not know, kept as they were written.
    pub(crate) foreign: BTreeMap<String, Value>,
}

/// Something in a preset that works, but is unlikely to be meant.
pub(crate) struct Doubt {
    pub module: &'static str,
    pub message: String,
    /// The need that is unmet, if that is the doubt.
    pub need: Option<&'static str>,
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

    /// A default motor and no modules.
    pub(crate) fn empty(registry: &ModuleRegistry) -> Self {
        Self {
            name: default(),
            description: default(),
            motor: registry.motor().defaults(),
            modules: default(),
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

    pub(crate) fn doubts(&self, registry: &ModuleRegistry) -> Vec<Doubt> {
        let modules: Vec<_> =
            self.registered(registry).filter(|(_, settings)| settings.is_enabled()).collect();
        let unmet = unmet_needs(&modules.iter().map(|(module, _)| (module.info(), true)).collect::<Vec<_>>());
        let mut doubts = Vec::new();
        for (index, (module, settings)) in modules.iter().enumerate() {
            let info = module.info();
            let mut doubt = |message, need| doubts.push(Doubt { module: info.name, message, need });
            if let Some(need) = unmet[index] {
                doubt(format!("needs {}, and is switched off without it", need.to_title_case()), Some(need));
            }
            let ties = |(other, values): &&(&RegisteredModule, &Settings)| {
                other.info().slot == info.slot && values.priority() == settings.priority()
            };
            if let Some((winner, _)) = modules[..index].iter().find(ties) {
                doubt(
                    format!(
                        "has the same priority ({}) as {}, which wins the tie by name",
                        settings.priority(),
                        winner.info().title()
                    ),
                    None,
                );
            }
            if let Some(warning) = module.warning(settings) {
                doubt(warning.to_owned(), None);
            }
        }
        doubts
    }
}
