//! The presets of a scenario. One that it names many times is read once.

use std::{collections::HashMap, path::Path, sync::Arc};

use crate::{
    file::{MOST_VALUES, Node, Value},
    module::ModuleRegistry,
    preset::{Preset, Resolved},
};

pub(super) struct Presets<'a> {
    folder: &'a Path,
    pub registry: &'a ModuleRegistry,
    named: HashMap<String, Arc<Preset>>,
    /// The values in all of them. A line of a scenario can extend a preset of any size.
    size: usize,
}

impl<'a> Presets<'a> {
    pub fn new(folder: &'a Path, registry: &'a ModuleRegistry) -> Self {
        Self { folder, registry, named: HashMap::new(), size: 0 }
    }

    pub fn read(&mut self, node: &Node) -> Option<Arc<Preset>> {
        let name = if let Value::Text(name) = node.value { Some(name) } else { None };
        if let Some(known) = name.and_then(|name| self.named.get(name)) {
            return Some(known.clone());
        }
        if self.size > MOST_VALUES {
            return None;
        }
        let Resolved { preset, size, .. } = Resolved::read(node, self.folder, self.registry)?;
        self.size += size;
        if self.size > MOST_VALUES {
            return node.fail(format!("takes the scenario's presets over the limit of {MOST_VALUES} values"));
        }
        let preset = Arc::new(preset);
        self.named.extend(name.map(|name| (name.clone(), preset.clone())));
        Some(preset)
    }
}
