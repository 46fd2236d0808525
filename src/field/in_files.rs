//! Tunables as they stand in files.

use bevy::prelude::*;
use heck::ToSnakeCase;

use super::{FieldInfo, IntentButton, Schema, Setting, Settings};
use crate::file::{Node, Value, find_spelling};

impl Schema {
    /// Reads the values that a group of fields sets.
    pub(crate) fn read_file(&self, node: &Node) -> Option<Settings> {
        let names = self.fields().iter().map(|field| field.name);
        let names: Vec<_> = names.chain(self.left_out.iter().map(|field| field.name)).collect();
        let fields = node.fields(&names)?;
        let read = fields.iter().filter_map(|(name, node)| {
            match self.fields().iter().find(|field| field.name == *name) {
                Some(field) => Some((*name, field.read_file(node)?)),
                None => node.fail("is of a type that files cannot hold; set it in code"),
            }
        });
        Some(Settings(read.collect()))
    }
}

impl FieldInfo {
    pub(crate) fn read_file(&self, node: &Node) -> Option<Setting> {
        if self.when_set.is_some() && *node.value == Value::Null {
            return Some(Setting::Unset);
        }
        let range = self.min.into()..=self.max.into();
        Some(match self.kind() {
            Setting::Number(_) => Setting::Number(node.number(range)? as f32),
            Setting::Double(_) => Setting::Double(node.number(range)?),
            Setting::Whole(_) => Setting::Whole(node.whole(range)?),
            Setting::Flag(_) => Setting::Flag(node.flag()?),
            Setting::Layers(_) => Setting::Layers(node.whole(0.0..=u32::MAX.into())? as u32),
            Setting::Text(_) => Setting::Text(node.text()?.to_owned()),
            Setting::Vector(_) => Setting::Vector(node.vector()?),
            Setting::Vector2(_) => Setting::Vector2(node.coordinates().map(Vec2::from)?),
            Setting::Button(_) => Setting::Button(IntentButton::read_file(node)?),
            Setting::Choice(_) => {
                let spelled: Vec<_> = self.choices.iter().map(|choice| choice.to_snake_case()).collect();
                let choice = node.choice(&spelled.iter().map(String::as_str).collect::<Vec<_>>())?;
                Setting::Choice(find_spelling(choice, self.choices)?.to_owned())
            }
            Setting::Unset => Setting::Unset,
        })
    }

    /// Reads its value, and writes it to the field.
    pub(crate) fn read_file_into(&self, node: &Node, field: &mut dyn PartialReflect) -> Option<()> {
        self.read_file(node).map(|value| value.write(field))
    }
}

impl IntentButton {
    pub(crate) fn read_file(node: &Node) -> Option<Self> {
        Self::try_from(node.text()?.trim().to_lowercase()).map_or_else(|cause| node.fail(cause), Some)
    }
}

impl Setting {
    /// As a file has it.
    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Number(number) => (*number).into(),
            Self::Double(number) => Value::Number(*number),
            Self::Whole(whole) => Value::Number(*whole as f64),
            Self::Flag(flag) => Value::Flag(*flag),
            Self::Choice(choice) => Value::Text(choice.to_snake_case()),
            Self::Layers(bits) => Value::Number((*bits).into()),
            Self::Text(text) => text.as_str().into(),
            Self::Vector(vector) => (*vector).into(),
            Self::Vector2(vector) => Value::List(vector.to_array().map(Value::from).into()),
            Self::Button(button) => button.name().into(),
            Self::Unset => Value::Null,
        }
    }

    /// Reads the value of a field whose type is not known.
    pub(crate) fn read_untyped(node: &Node) -> Option<Self> {
        Some(match node.value {
            Value::Null | Value::Bare => Self::Unset,
            Value::Flag(flag) => Self::Flag(*flag),
            Value::Number(_) => Self::Double(node.number(f32::MIN.into()..=f32::MAX.into())?),
            Value::Text(text) => Self::Text(text.clone()),
            Value::List(items) if items.len() == 2 => Self::Vector2(node.coordinates()?.into()),
            Value::List(_) => Self::Vector(node.vector()?),
            Value::Map(_) => return node.expected("a single value"),
        })
    }
}

#[cfg(any(feature = "cli", test))]
impl Settings {
    /// As a group of fields in a file.
    pub(crate) fn to_value(&self) -> Value {
        Value::map(self.iter().map(|(name, setting)| (name, Some(setting.to_value()))))
    }
}
