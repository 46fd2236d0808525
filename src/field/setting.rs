//! The value of one tunable, apart from the component that it belongs to.

use std::fmt;

use avian3d::prelude::LayerMask;
use bevy::{
    prelude::*,
    reflect::{
        ReflectRef,
        enums::{DynamicEnum, DynamicVariant},
    },
};
use heck::ToSnakeCase;
use serde::{Serialize, Serializer, ser::SerializeMap};

/// The value of one tunable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// An `f32`.
    Number(f32),
    /// An `i32` or a `u32`.
    Whole(i64),
    /// A `bool`.
    Flag(bool),
    /// A variant of an enum without data, by its Rust name.
    Choice(String),
    /// The bits of a [`LayerMask`].
    Layers(u32),
    /// A `String`.
    Text(String),
    /// A [`Vec3`].
    Vector(Vec3),
}

impl Setting {
    /// Reads a field, or `None` if presets cannot hold its type.
    pub(super) fn read(field: &dyn PartialReflect) -> Option<Self> {
        if let ReflectRef::Enum(choice) = field.reflect_ref() {
            let info = choice.get_represented_enum_info()?;
            let plain = info.iter().all(|variant| variant.as_unit_variant().is_ok());
            return plain.then(|| Self::Choice(choice.variant_name().to_owned()));
        }
        None.or_else(|| field.try_downcast_ref().copied().map(Self::Number))
            .or_else(|| field.try_downcast_ref::<i32>().map(|&n| Self::Whole(n.into())))
            .or_else(|| field.try_downcast_ref::<u32>().map(|&n| Self::Whole(n.into())))
            .or_else(|| field.try_downcast_ref().copied().map(Self::Flag))
            .or_else(|| field.try_downcast_ref::<LayerMask>().map(|mask| Self::Layers(mask.0)))
            .or_else(|| field.try_downcast_ref().cloned().map(Self::Text))
            .or_else(|| field.try_downcast_ref().copied().map(Self::Vector))
    }

    /// Writes a field. A value of another type leaves it as it is.
    pub(super) fn write(&self, field: &mut dyn PartialReflect) {
        let _ = match self {
            Self::Number(number) => field.try_apply(number),
            Self::Whole(whole) if field.represents::<u32>() => field.try_apply(&(*whole as u32)),
            Self::Whole(whole) => field.try_apply(&(*whole as i32)),
            Self::Flag(flag) => field.try_apply(flag),
            Self::Choice(name) => field.try_apply(&DynamicEnum::new(name, DynamicVariant::Unit)),
            Self::Layers(bits) => field.try_apply(&LayerMask(*bits)),
            Self::Text(text) => field.try_apply(text),
            Self::Vector(vector) => field.try_apply(vector),
        };
    }
}

impl Serialize for Setting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => number.serialize(serializer),
            Self::Whole(whole) => whole.serialize(serializer),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Choice(name) => name.to_snake_case().serialize(serializer),
            Self::Layers(bits) => bits.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Vector(vector) => vector.to_array().as_slice().serialize(serializer),
        }
    }
}

/// As a RON file spells it.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&ron::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// Values by field name, in the order of their declaration.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(pub(crate) Vec<(&'static str, Setting)>);

impl Settings {
    /// The value of a field.
    pub fn get(&self, field: &str) -> Option<&Setting> {
        self.iter().find(|(name, _)| *name == field).map(|(_, value)| value)
    }

    /// Every field with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Setting)> {
        self.0.iter().map(|(name, value)| (*name, value))
    }

    pub(crate) fn set(&mut self, field: &'static str, value: Setting) {
        match self.0.iter_mut().find(|(name, _)| *name == field) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((field, value)),
        }
    }

    /// Takes over every value that `changes` holds.
    pub(crate) fn overlay(&mut self, changes: &Self) {
        for (field, value) in changes.iter() {
            self.set(field, value.clone());
        }
    }

    /// The values that are not those of `base`.
    pub(crate) fn changes_from(&self, base: &Self) -> Self {
        Self(self.0.iter().filter(|(name, value)| base.get(name) != Some(value)).cloned().collect())
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.get("enabled") != Some(&Setting::Flag(false))
    }

    pub(crate) fn priority(&self) -> i32 {
        match self.get("priority") {
            Some(Setting::Whole(priority)) => *priority as i32,
            _ => 0,
        }
    }
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        self.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.end()
    }
}
