//! What modifiers make of tunables.

use bevy::reflect::structs::Struct;

use super::names::Path;
use crate::field::{FieldInfo, Setting};

/// What one modifier, or several together, do to one field.
#[derive(Clone)]
pub(crate) struct Change {
    /// A module's name, or the motor's.
    pub owner: &'static str,
    field: FieldInfo,
    pub(super) set: Option<Setting>,
    pub(super) add: f64,
    pub(super) scale: f64,
}

impl Change {
    /// The change to a field among some, which is added if there is none.
    pub(super) fn of<'a>(changes: &'a mut Vec<Self>, path: Path) -> &'a mut Self {
        let is_it = |change: &Self| change.owner == path.owner && change.field.name == path.field.name;
        let index = changes.iter().position(is_it).unwrap_or_else(|| {
            changes.push(Self {
                owner: path.owner,
                field: path.field.clone(),
                set: None,
                add: 0.0,
                scale: 1.0,
            });
            changes.len() - 1
        });
        &mut changes[index]
    }

    /// One change for each field. Of two values that are set, the later wins.
    pub(super) fn combine<'a>(changes: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut combined = Vec::new();
        for change in changes {
            let sum = Self::of(&mut combined, Path { owner: change.owner, field: &change.field });
            sum.set = change.set.clone().or(sum.set.take());
            sum.add += change.add;
            sum.scale *= change.scale;
        }
        combined
    }

    /// The field's name, and what becomes of its value.
    pub fn of_value(&self, own: impl FnOnce(&str) -> Option<Setting>) -> Option<(&'static str, Setting)> {
        let value = self.set.clone().or_else(|| own(self.field.name))?;
        Some((self.field.name, self.field.adjusted(value, self.add, self.scale)))
    }

    pub fn apply(&self, tunables: &mut dyn Struct) {
        let changed = self.of_value(|name| Setting::read(tunables.field(name)?));
        if let Some(((_, value), field)) = changed.zip(tunables.field_mut(self.field.name)) {
            value.write(field);
        }
    }
}
