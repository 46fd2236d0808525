//! Looking up the names in a rulebook, however they are spelled.

use std::collections::BTreeMap;

use crate::{
    field::{FieldInfo, Setting},
    file::{Findings, Node, Severity, find_spelling, is_same_name, suggestion},
    module::ModuleRegistry,
};

/// The condition that holds on the ground.
pub(crate) const GROUNDED: &str = "grounded";

/// What stands in place of a module's name for the motor's fields.
pub(crate) const MOTOR: &str = "motor";

/// The key that a name is a spelling of.
pub(crate) fn key<'a, T>(map: &'a BTreeMap<String, T>, name: &str) -> Option<&'a String> {
    map.get_key_value(name).map(|(key, _)| key).or_else(|| map.keys().find(|key| is_same_name(key, name)))
}

/// The entry of a name, which is added if there is none.
pub(super) fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, name: &str) -> &'a mut T {
    let key = key(map, name).map_or(name, String::as_str).to_owned();
    map.entry(key).or_default()
}

pub(super) fn names<T>(map: &BTreeMap<String, T>) -> Vec<&str> {
    map.keys().map(String::as_str).collect()
}

/// What is wrong with a name.
pub(crate) struct Wrong {
    pub severity: Severity,
    pub message: String,
}

impl Wrong {
    pub(super) fn error(message: String) -> Self {
        Self { severity: Severity::Error, message }
    }

    /// It may be another game's own.
    pub(super) fn module(written: &str, known: &[&str]) -> Self {
        let message = format!("unknown module {written:?}; {}", suggestion(written, known));
        Self { severity: Severity::UnknownModule, message }
    }
}

/// The field that `Module.field` or `motor.field` names.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a> {
    /// A module's name, or [`MOTOR`].
    pub owner: &'static str,
    pub field: &'a FieldInfo,
}

impl<'a> Path<'a> {
    /// Every field there is.
    pub fn all(registry: &'a ModuleRegistry) -> impl Iterator<Item = Self> {
        let modules = registry.iter().map(|module| (module.info().name, module.schema()));
        std::iter::once((MOTOR, registry.motor()))
            .chain(modules)
            .flat_map(|(owner, schema)| schema.fields().iter().map(move |field| Self { owner, field }))
    }

    pub fn find(written: &str, registry: &'a ModuleRegistry) -> Result<Self, Wrong> {
        let Some((owner, field)) = written.rsplit_once('.') else {
            let meant = Self::all(registry).find(|path| is_same_name(path.field.name, written));
            let example = meant.map_or_else(|| "motor.height".to_owned(), |path| path.to_string());
            return Err(Wrong::error(format!("a field is named with its module, as in {example:?}")));
        };
        let (owner, schema) = match registry.find(owner) {
            Some(module) => (module.info().name, module.schema()),
            None if find_spelling(owner, &[MOTOR, "CharacterMotor"]).is_some() => (MOTOR, registry.motor()),
            None => return Err(Wrong::module(owner, &[registry.names(), vec![MOTOR]].concat())),
        };
        let names = Vec::from_iter(schema.fields().iter().map(|field| field.name));
        let name = find_spelling(field, &names);
        let found = schema.fields().iter().find(|field| Some(field.name) == name);
        let unknown =
            || Wrong::error(format!("{owner} has no field {field:?}; {}", suggestion(field, &names)));
        Ok(Self { owner, field: found.ok_or_else(unknown)? })
    }

    /// As [`Self::find`], for a field that can be added to and multiplied.
    pub(super) fn find_number(written: &str, registry: &'a ModuleRegistry) -> Result<Self, Wrong> {
        let path = Self::find(written, registry)?;
        let is_no_number = || Wrong::error(format!("{path} is not a number, so it can only be `set`"));
        path.field.is_number().then_some(path).ok_or_else(is_no_number)
    }

    /// A value as this field's type has it.
    pub(super) fn coerce(&self, value: &Setting) -> Result<Setting, Wrong> {
        let (value, findings) = (value.to_value(), Findings::default());
        let read = self.field.read_file(&Node::root(&value, "its value", &findings));
        let concluded = findings.conclude(read, Severity::Warning);
        concluded.map(|(setting, _)| setting).map_err(|cause| Wrong::error(cause.to_string()))
    }
}

impl std::fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}.{}", self.owner, self.field.name)
    }
}
