//! The value of one tunable, apart from the component that it belongs to.

use std::fmt;

use avian3d::prelude::LayerMask;
use bevy::{
    prelude::*,
    reflect::{
        ReflectRef, TypeInfo,
        enums::{DynamicEnum, DynamicVariant},
        tuple::DynamicTuple,
    },
};
use heck::ToSnakeCase;
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::IntentButton;

/// The value of one tunable.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// An `f32`.
    Number(f32),
    /// An `i32`, a `u32` or a `usize`.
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
    /// An `f64`.
    Double(f64),
    /// A [`Vec2`].
    Vector2(Vec2),
    /// An [`IntentButton`].
    Button(IntentButton),
    /// An `Option` that is `None`. One that is `Some` has the setting of its content.
    Unset,
}

/// The type inside an `Option`.
pub(super) fn option_content(info: &TypeInfo) -> Option<&'static TypeInfo> {
    let some = info.as_enum().ok()?.variant("Some")?.as_tuple_variant().ok()?;
    some.field_at(0)?.type_info().filter(|_| info.type_path().starts_with("core::option::Option<"))
}

impl Setting {
    /// A value of a type, or `None` if presets cannot hold that type.
    pub(super) fn example(info: &TypeInfo) -> Option<Self> {
        if let Ok(choices) = info.as_enum() {
            let is_plain = choices.iter().all(|variant| variant.as_unit_variant().is_ok());
            return choices
                .variant_names()
                .first()
                .filter(|_| is_plain)
                .map(|name| Self::Choice((*name).to_owned()));
        }
        let examples = [
            (info.is::<f32>(), Self::Number(0.0)),
            (info.is::<f64>(), Self::Double(0.0)),
            (info.is::<i32>() || info.is::<u32>() || info.is::<usize>(), Self::Whole(0)),
            (info.is::<bool>(), Self::Flag(false)),
            (info.is::<LayerMask>(), Self::Layers(0)),
            (info.is::<String>(), Self::Text(String::new())),
            (info.is::<Vec2>(), Self::Vector2(Vec2::ZERO)),
            (info.is::<Vec3>(), Self::Vector(Vec3::ZERO)),
            (info.is::<IntentButton>(), Self::Button(IntentButton::JUMP)),
        ];
        examples.into_iter().find(|(is_it, _)| *is_it).map(|(_, example)| example)
    }

    /// Reads a field of a type that has an [`example`](Self::example), or an `Option` of one.
    pub(crate) fn read(field: &dyn PartialReflect) -> Option<Self> {
        if let ReflectRef::Enum(choice) = field.reflect_ref() {
            return match option_content(field.get_represented_type_info()?) {
                Some(_) => choice.field_at(0).map_or(Some(Self::Unset), Self::read),
                None => Some(Self::Choice(choice.variant_name().to_owned())),
            };
        }
        let count = |&count: &usize| Self::Whole(count.try_into().unwrap_or(i64::MAX));
        None.or_else(|| field.try_downcast_ref().copied().map(Self::Number))
            .or_else(|| field.try_downcast_ref::<i32>().map(|&n| Self::Whole(n.into())))
            .or_else(|| field.try_downcast_ref::<u32>().map(|&n| Self::Whole(n.into())))
            .or_else(|| field.try_downcast_ref().copied().map(Self::Flag))
            .or_else(|| field.try_downcast_ref::<LayerMask>().map(|mask| Self::Layers(mask.0)))
            .or_else(|| field.try_downcast_ref().cloned().map(Self::Text))
            .or_else(|| field.try_downcast_ref().copied().map(Self::Vector))
            .or_else(|| field.try_downcast_ref().copied().map(Self::Double))
            .or_else(|| field.try_downcast_ref().map(count))
            .or_else(|| field.try_downcast_ref().copied().map(Self::Vector2))
            .or_else(|| field.try_downcast_ref().copied().map(Self::Button))
    }

    /// Writes a field. A value of another type leaves it as it is.
    pub(crate) fn write(&self, field: &mut dyn PartialReflect) {
        // An unchanged one is left alone, since a `usize` may not fit in a setting.
        if let Some(info) =
            field.get_represented_type_info().filter(|_| Self::read(field).as_ref() != Some(self))
        {
            let _ = field.try_apply(&*self.as_type(info));
        }
    }

    fn as_type(&self, info: &TypeInfo) -> Box<dyn PartialReflect> {
        if let Some(content) = option_content(info).filter(|_| *self != Self::Unset) {
            return Box::new(DynamicEnum::new("Some", DynamicTuple::from_iter([self.as_type(content)])));
        }
        match self {
            Self::Number(number) => Box::new(*number),
            Self::Whole(whole) if info.is::<u32>() => Box::new(*whole as u32),
            Self::Whole(whole) if info.is::<usize>() => Box::new(*whole as usize),
            Self::Whole(whole) => Box::new(*whole as i32),
            Self::Flag(flag) => Box::new(*flag),
            Self::Choice(name) => Box::new(DynamicEnum::new(name, DynamicVariant::Unit)),
            Self::Layers(bits) => Box::new(LayerMask(*bits)),
            Self::Text(text) => Box::new(text.clone()),
            Self::Vector(vector) => Box::new(*vector),
            Self::Double(number) => Box::new(*number),
            Self::Vector2(vector) => Box::new(*vector),
            Self::Button(button) => Box::new(*button),
            Self::Unset => Box::new(DynamicEnum::new("None", DynamicVariant::Unit)),
        }
    }
}

macro_rules! from {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Setting {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from! {
    f32 => Number,
    f64 => Double,
    i32 => Whole,
    u32 => Whole,
    bool => Flag,
    &str => Text,
    Vec2 => Vector2,
    Vec3 => Vector,
    IntentButton => Button,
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
            Self::Double(number) => number.serialize(serializer),
            Self::Vector2(vector) => vector.to_array().as_slice().serialize(serializer),
            Self::Button(button) => button.serialize(serializer),
            Self::Unset => serializer.serialize_none(),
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
            Some(Setting::Whole(priority)) => (*priority).try_into().unwrap_or(i32::MAX),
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
