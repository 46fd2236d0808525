//! The fields of a component of tunables, read from its reflection data.

use bevy::reflect::{NamedField, Typed, structs::Struct};
use heck::ToTitleCase;

use super::{Field, LARGEST, Setting, Settings};

/// One tunable, as presets, the inspector and the reference pages see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldInfo {
    /// The name in code and in files.
    pub name: &'static str,
    /// The name for people.
    pub label: String,
    /// Its doc comment. Empty without Bevy's `reflect_documentation`, which `cli` turns on.
    pub doc: String,
    /// The heading that it stands under, if any.
    pub group: Option<&'static str>,
    /// Empty for a count or a factor.
    pub unit: &'static str,
    /// The smallest number allowed.
    pub min: f32,
    /// The largest number allowed.
    pub max: f32,
    /// The variants, if it is an enum.
    pub choices: &'static [&'static str],
    /// Its value where nothing sets it.
    pub default: Setting,
}

impl FieldInfo {
    /// The range in words, such as "0 to 90".
    pub fn range(&self) -> String {
        match (self.min > -LARGEST, self.max < LARGEST) {
            (true, true) => format!("{} to {}", self.min, self.max),
            (true, false) => format!("{} or more", self.min),
            (false, true) => format!("{} or less", self.max),
            (false, false) => "any".to_owned(),
        }
    }

    /// Whether this is `priority` or `enabled`, which every module has.
    pub fn is_common(&self) -> bool {
        matches!(self.name, "priority" | "enabled")
    }

    /// What to run with in place of `value`, if that is not allowed.
    fn mend(&self, value: &Setting) -> Option<Setting> {
        let mended = match *value {
            Setting::Number(number) if number.abs() <= LARGEST => {
                Setting::Number(number.clamp(self.min, self.max))
            }
            Setting::Whole(whole) => Setting::Whole(whole.clamp(self.min as i64, self.max as i64)),
            Setting::Number(_) => self.default.clone(),
            Setting::Vector(vector) if !vector.is_finite() => self.default.clone(),
            _ => return None,
        };
        (mended != *value).then_some(mended)
    }
}

/// Every tunable of one component. Fields of types that a [`Setting`] cannot hold are left out.
#[derive(Clone, Debug)]
pub struct Schema {
    doc: &'static str,
    fields: Vec<FieldInfo>,
}

impl Schema {
    pub(crate) fn of<T: Struct + Typed + Default>() -> Self {
        let defaults = T::default();
        let declared = T::type_info().as_struct().into_iter().flat_map(|info| info.iter());
        let mut group = None;
        let fields = declared.filter_map(|field| {
            let default = Setting::read(defaults.field(field.name())?)?;
            let plain = if field.is::<i32>() { Field::PLAIN.min(-LARGEST) } else { Field::PLAIN };
            let attribute = field.get_attribute::<Field>().unwrap_or(&plain);
            group = attribute.group.or(group);
            let choices = field.type_info().and_then(|info| info.as_enum().ok());
            Some(FieldInfo {
                name: field.name(),
                label: field.name().to_title_case(),
                doc: field_doc(field).split_whitespace().collect::<Vec<_>>().join(" "),
                group,
                unit: attribute.unit,
                min: attribute.min,
                max: attribute.max,
                choices: choices.map_or(&[], |info| info.variant_names()),
                default,
            })
        });
        Self { fields: fields.collect(), doc: type_doc::<T>() }
    }

    /// The component's doc comment. Empty without Bevy's `reflect_documentation`.
    pub fn doc(&self) -> String {
        let lines = self.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The tunables, in the order of their declaration.
    pub fn fields(&self) -> &[FieldInfo] {
        &self.fields
    }

    /// Every field at its default.
    pub fn defaults(&self) -> Settings {
        Settings(self.fields.iter().map(|field| (field.name, field.default.clone())).collect())
    }

    pub(crate) fn read(&self, component: &dyn Struct) -> Settings {
        let value = |field: &FieldInfo| Setting::read(component.field(field.name)?);
        Settings(self.fields.iter().filter_map(|field| Some((field.name, value(field)?))).collect())
    }

    pub(crate) fn write(component: &mut dyn Struct, settings: &Settings) {
        for (name, value) in settings.iter() {
            if let Some(field) = component.field_mut(name) {
                value.write(field);
            }
        }
    }

    /// Brings every value into its range, and describes the first that was not.
    pub(crate) fn mend(&self, component: &mut dyn Struct) -> Option<String> {
        let mut complaint = None;
        for info in &self.fields {
            if let Some(field) = component.field_mut(info.name)
                && let Some(value) = Setting::read(field)
                && let Some(mended) = info.mend(&value)
            {
                mended.write(field);
                let (name, range) = (info.name, info.range());
                complaint.get_or_insert(format!("{name} is {value}, but must be {range}; using {mended}"));
            }
        }
        complaint
    }
}

#[cfg(feature = "cli")]
fn field_doc(field: &NamedField) -> &'static str {
    field.docs().unwrap_or_default()
}

#[cfg(feature = "cli")]
fn type_doc<T: Typed>() -> &'static str {
    T::type_info().docs().unwrap_or_default()
}

#[cfg(not(feature = "cli"))]
fn field_doc(_: &NamedField) -> &'static str {
    ""
}

#[cfg(not(feature = "cli"))]
fn type_doc<T: Typed>() -> &'static str {
    ""
}
