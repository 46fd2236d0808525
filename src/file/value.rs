//! The contents of a file, before they are checked against what they should be.

use std::fmt;

use bevy::prelude::*;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor},
};

use super::limits::DEEPEST;

/// Any RON or JSON value. A map keeps its order, and a key that is given twice.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// JSON's `null` and RON's `None`.
    Null,
    /// RON's `()`, or any word without quotes: its parser does not tell them apart.
    Bare,
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl Value {
    #[cfg(any(feature = "cli", test))]
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Self>)>) -> Self {
        Self::Map(entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
    }

    /// A value that was parsed from JSON, whose `null` serde reports as it does RON's `()`.
    pub fn of_json(mut self) -> Self {
        fn visit(value: &mut Value) {
            match value {
                Value::Bare => *value = Value::Null,
                Value::List(items) => items.iter_mut().for_each(visit),
                Value::Map(entries) => entries.iter_mut().for_each(|(_, value)| visit(value)),
                _ => {}
            }
        }
        visit(&mut self);
        self
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Null | Self::Bare)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    /// How many values it is made of. A long text counts as the values that would fit in its place.
    pub fn size(&self) -> usize {
        let of_text = |text: &str| 1 + text.len() / size_of::<Self>();
        match self {
            Self::Text(text) => of_text(text),
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            Self::Map(entries) => {
                1 + entries.iter().map(|(key, value)| of_text(key) + value.size()).sum::<usize>()
            }
            _ => 1,
        }
    }

    /// How a message speaks of it.
    pub fn describe(&self) -> String {
        match self {
            Self::Null | Self::Bare => "nothing, or a word without quotes".to_owned(),
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => format!("the number {number}"),
            Self::Text(text) => format!("the text {:?}", text.chars().take(40).collect::<String>()),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => "a group of fields".to_owned(),
        }
    }
}

/// By its shortest decimal, so that 0.1 is written as 0.1.
impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number.to_string().parse().unwrap_or(f64::NAN))
    }
}

impl From<Vec3> for Value {
    fn from(vector: Vec3) -> Self {
        Self::List(vector.to_array().map(Self::from).into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null | Self::Bare => serializer.serialize_unit(),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                (*number as i64).serialize(serializer)
            }
            Self::Number(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        AnyValue { depth: 0 }.deserialize(deserializer)
    }
}

#[derive(Clone, Copy)]
struct AnyValue {
    depth: usize,
}

impl AnyValue {
    /// For what is in a list or a group.
    fn inner<E: Error>(self) -> Result<Self, E> {
        match self.depth {
            DEEPEST => Err(E::custom(format!("is nested deeper than the recursion limit of {DEEPEST}"))),
            depth => Ok(Self { depth: depth + 1 }),
        }
    }
}

impl<'de> DeserializeSeed<'de> for AnyValue {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a text, true, false, a list or a group of fields")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Bare)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.inner()?.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        // Room for four, shrunk to one, would leave gaps that the allocator cannot use.
        let (inner, mut items) = (self.inner()?, Vec::with_capacity(1));
        while let Some(item) = access.next_element_seed(inner)? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let (inner, mut entries) = (self.inner()?, Vec::with_capacity(1));
        while let Some(key) = access.next_key_seed(inner)? {
            let Value::Text(key) = key else {
                return Err(Error::custom("a name between { and } goes in double quotes"));
            };
            entries.push((key, access.next_value_seed(inner)?));
        }
        entries.shrink_to_fit();
        Ok(Value::Map(entries))
    }
}
