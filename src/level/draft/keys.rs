//! The keys of one thing in a level file, as they are written.

use bevy::prelude::*;

use crate::file::{Value, is_same_name};

/// A group of fields. A key is found in any spelling, and keeps its place.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Keys(Vec<(String, Value)>);

/// Rounded to a tenth of a millimetre, so that a drag leaves no 2.9999998 in a file.
pub(crate) fn tidy(number: f32) -> Value {
    Value::Number((f64::from(number) * 1e4).round() / 1e4 + 0.0)
}

pub(super) fn tidy_vector(vector: Vec3) -> Value {
    Value::List(vector.to_array().map(tidy).into())
}

pub(super) fn numbers(value: &Value) -> Vec<f32> {
    match value {
        Value::Number(number) => vec![*number as f32],
        Value::List(items) => items.iter().flat_map(numbers).collect(),
        _ => Vec::new(),
    }
}

impl Keys {
    pub fn of(value: &Value) -> Self {
        if let Value::Map(entries) = value { Self(entries.clone()) } else { default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.iter()
            .find(|(known, value)| is_same_name(known, key) && !value.is_empty())
            .map(|(_, value)| value)
    }

    /// With no value, the key is removed.
    pub fn set(&mut self, key: &str, value: impl Into<Option<Value>>) {
        match (self.0.iter().position(|(known, _)| is_same_name(known, key)), value.into()) {
            (Some(index), Some(value)) => self.0[index].1 = value,
            (Some(index), None) => drop(self.0.remove(index)),
            (None, value) => self.0.extend(value.map(|value| (key.to_owned(), value))),
        }
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value.into());
        self
    }

    pub fn group(&self, key: &str) -> Self {
        self.get(key).map(Self::of).unwrap_or_default()
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        numbers(self.get(key)?).first().copied()
    }

    pub fn vector(&self, key: &str) -> Option<Vec3> {
        numbers(self.get(key)?).first_chunk().copied().map(Vec3::from)
    }

    /// A zero vector is left out.
    pub fn set_vector(&mut self, key: &str, vector: Vec3) {
        self.set(key, Some(tidy_vector(vector)).filter(|value| *value != tidy_vector(Vec3::ZERO)));
    }

    pub fn text(&self, key: &str) -> &str {
        if let Some(Value::Text(text)) = self.get(key) { text } else { "" }
    }

    /// A list of names, or one text with commas between them.
    pub fn names(&self, key: &str) -> Vec<String> {
        let text = |value: &Value| if let Value::Text(text) = value { Some(text.clone()) } else { None };
        match self.get(key) {
            Some(Value::List(items)) => items.iter().filter_map(text).collect(),
            Some(Value::Text(text)) => text.split(',').map(|name| name.trim().to_owned()).collect(),
            _ => Vec::new(),
        }
    }

    /// An empty list is left out.
    pub fn set_names(&mut self, key: &str, names: &[String]) {
        let list = Value::List(names.iter().map(|name| name.as_str().into()).collect());
        self.set(key, (!names.is_empty()).then_some(list));
    }
}

impl From<Keys> for Value {
    fn from(keys: Keys) -> Self {
        Self::Map(keys.0)
    }
}
