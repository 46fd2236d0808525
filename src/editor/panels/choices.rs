//! The names that the cards of meters, rules and modifiers offer.

use heck::ToTitleCase;

use super::value::Painter;
use crate::{
    field::{IntentButton, Setting},
    module::ModuleRegistry,
    preset::Preset,
    rulebook::{GROUNDED, MOTOR, Path},
};

/// What the pickers offer.
pub(super) struct Choices<'a> {
    pub registry: &'a ModuleRegistry,
    pub painter: &'a Painter,
    /// The character as the frame began.
    pub preset: &'a Preset,
    pub conditions: Vec<String>,
    pub buttons: Vec<IntentButton>,
}

impl<'a> Choices<'a> {
    pub fn new(preset: &'a Preset, registry: &'a ModuleRegistry, painter: &'a Painter) -> Self {
        let modifiers = preset.rulebook.all_modifiers(registry).into_keys();
        let others = std::iter::once(GROUNDED).chain(preset.modules.keys().copied()).map(str::to_owned);
        Self {
            registry,
            painter,
            preset,
            conditions: modifiers.chain(others).collect(),
            buttons: registry.buttons(),
        }
    }

    /// A condition's name, for people.
    pub fn label(&self, condition: &str) -> String {
        self.registry.find(condition).map_or_else(|| condition.to_owned(), |_| condition.to_title_case())
    }

    /// Whether the character has the module, or it is the motor.
    pub fn has(&self, owner: &str) -> bool {
        owner == MOTOR || self.preset.module(owner).is_some()
    }

    /// A field's own value.
    pub fn tuned(&self, path: Path) -> Setting {
        let values = self.preset.module(path.owner).unwrap_or(self.preset.motor());
        values.get(path.field.name).unwrap_or(&path.field.default).clone()
    }
}

/// `stem`, or that with the first number that makes it free.
pub(in crate::editor) fn fresh_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem} {number}")));
    names.into_iter().find(|name| !is_taken(name)).unwrap_or_default()
}
