//! The fields of a component of tunables, read from its reflection data.

use bevy::reflect::{NamedField, PartialReflect, TypeInfo, structs::Struct};
use heck::ToTitleCase;

use super::{
    attribute::{Condition, Field, LARGEST},
    setting::{Setting, Settings, option_content},
};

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
    /// If it is an `Option`, the value that it gets when it is switched on.
    pub when_set: Option<Setting>,
    /// Whether a modifier's `size` scales it.
    pub(crate) is_body_length: bool,
    #[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the inspector greys fields"))]
    pub(crate) unused_while: Option<Condition>,
}

impl FieldInfo {
    /// Describes a field that has this default, or `None` if presets cannot hold its type.
    pub(crate) fn new(
        name: &'static str,
        default: &dyn PartialReflect,
        attribute: Option<&Field>,
    ) -> Option<Self> {
        let declared = default.get_represented_type_info()?;
        let content = option_content(declared);
        let info = content.unwrap_or(declared);
        let example = Setting::example(info)?;
        let plain = if declared.is::<f32>() || info.is::<u32>() {
            Field::PLAIN
        } else if info.is::<i32>() {
            Field::PLAIN.min(-LARGEST)
        } else if info.is::<usize>() {
            Field::PLAIN.max(f32::INFINITY)
        } else if info.is::<f64>() || info.is::<f32>() {
            // Modules of 0.1 had such fields, with any value and no attribute.
            Field::PLAIN.min(f32::NEG_INFINITY).max(f32::INFINITY)
        } else {
            Field::PLAIN
        };
        let Field { unit, min, max, group, is_body_length, unused_while } = *attribute.unwrap_or(&plain);
        let mut field = Self {
            name,
            label: name.to_title_case(),
            doc: String::new(),
            group,
            unit,
            min,
            max,
            choices: info.as_enum().map_or(&[], |info| info.variant_names()),
            default: Setting::read(default)?,
            when_set: None,
            is_body_length,
            unused_while,
        };
        field.when_set = content.map(|_| match &field.default {
            Setting::Unset => field.nearest_allowed(&example).unwrap_or(example),
            set => set.clone(),
        });
        Some(field)
    }

    /// A value of its type, to match on. That of an `Option` is one of its content.
    pub(crate) fn kind(&self) -> &Setting {
        self.when_set.as_ref().unwrap_or(&self.default)
    }

    /// Whether it is a single number, to which its range applies.
    pub(crate) fn is_number(&self) -> bool {
        matches!(self.kind(), Setting::Number(_) | Setting::Whole(_) | Setting::Double(_))
    }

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

    /// `(value + add) × scale`, within its range. A count is rounded down.
    pub(crate) fn adjusted(&self, value: Setting, add: f64, scale: f64) -> Setting {
        /// Keeps 10 × 0.7 from being rounded down to 6.
        const ROUNDING: f64 = 1e-4;
        let (min, max) = (self.min.max(-LARGEST).into(), self.max.min(LARGEST).into());
        // Infinity times zero is the only way to NaN here.
        let adjust =
            |number: f64| Some((number + add) * scale).filter(|n| !n.is_nan()).unwrap_or(0.0).clamp(min, max);
        match value {
            _ if (add, scale) == (0.0, 1.0) => value,
            Setting::Number(number) => Setting::Number(adjust(number.into()) as f32),
            Setting::Double(number) => Setting::Double(adjust(number)),
            Setting::Whole(whole) => Setting::Whole((adjust(whole as f64) + ROUNDING).floor() as i64),
            other => other,
        }
    }

    /// What to run with in place of `value`, if that is not allowed.
    fn nearest_allowed(&self, value: &Setting) -> Option<Setting> {
        let allowed = match *value {
            Setting::Number(number) if number.abs() <= LARGEST => {
                Setting::Number(number.clamp(self.min, self.max))
            }
            // The bounds are `f32`s, in which 0.1 is not quite 0.1.
            Setting::Double(number) if (self.min..=self.max).contains(&(number as f32)) => return None,
            Setting::Double(number) if number.is_finite() => {
                Setting::Double(number.clamp(self.min.into(), self.max.into()))
            }
            Setting::Whole(whole) => Setting::Whole(whole.clamp(self.min as i64, self.max as i64)),
            Setting::Number(_) | Setting::Double(_) => self.default.clone(),
            Setting::Vector(vector) if !vector.is_finite() => self.default.clone(),
            Setting::Vector2(vector) if !vector.is_finite() => self.default.clone(),
            _ => return None,
        };
        (allowed != *value).then_some(allowed)
    }
}

/// Every tunable of one component. Fields of types that a [`Setting`] cannot hold are left out.
#[derive(Clone, Debug)]
pub struct Schema {
    doc: &'static str,
    fields: Vec<FieldInfo>,
    pub(crate) left_out: Vec<LeftOut>,
}

/// A field that presets cannot hold. Bevy's own `NamedField` would keep a schema from being `UnwindSafe`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LeftOut {
    pub name: &'static str,
    pub type_name: &'static str,
}

impl Schema {
    pub(crate) fn of(defaults: &dyn Struct) -> Self {
        let info = defaults.get_represented_type_info();
        let mut schema = Self { doc: info.map_or("", type_doc), fields: Vec::new(), left_out: Vec::new() };
        let mut group = None;
        for (declared, (_, default)) in info
            .and_then(|info| info.as_struct().ok())
            .into_iter()
            .flat_map(|info| info.iter())
            .zip(defaults.iter_fields())
        {
            let Some(field) = FieldInfo::new(declared.name(), default, declared.get_attribute()) else {
                let type_name = declared.type_path_table().short_path();
                schema.left_out.push(LeftOut { name: declared.name(), type_name });
                continue;
            };
            group = field.group.or(group);
            let doc = field_doc(declared).split_whitespace().collect::<Vec<_>>().join(" ");
            schema.fields.push(FieldInfo { doc, group, ..field });
        }
        schema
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
        read_fields(self.fields.iter(), component)
    }

    /// Only `priority` and `enabled`.
    pub(crate) fn read_common(&self, component: &dyn Struct) -> Settings {
        read_fields(self.fields.iter().filter(|field| field.is_common()), component)
    }

    pub(crate) fn write(component: &mut dyn Struct, settings: &Settings) {
        for (name, value) in settings.iter() {
            if let Some(field) = component.field_mut(name) {
                value.write(field);
            }
        }
    }

    /// Brings every value into its range, and describes the first that was not.
    pub(crate) fn clamp_to_range(&self, component: &mut dyn Struct) -> Option<String> {
        let mut complaint = None;
        for info in &self.fields {
            if let Some(field) = component.field_mut(info.name)
                && let Some(value) = Setting::read(field)
                && let Some(allowed) = info.nearest_allowed(&value)
            {
                allowed.write(field);
                let (name, range) = (info.name, info.range());
                complaint.get_or_insert(format!("{name} is {value}, but must be {range}; using {allowed}"));
            }
        }
        complaint
    }
}

fn read_fields<'a>(fields: impl Iterator<Item = &'a FieldInfo>, component: &dyn Struct) -> Settings {
    Settings(
        fields.filter_map(|field| Some((field.name, Setting::read(component.field(field.name)?)?))).collect(),
    )
}

#[cfg(feature = "cli")]
fn field_doc(field: &NamedField) -> &'static str {
    field.docs().unwrap_or_default()
}

#[cfg(feature = "cli")]
fn type_doc(info: &'static TypeInfo) -> &'static str {
    info.docs().unwrap_or_default()
}

#[cfg(not(feature = "cli"))]
fn field_doc(_: &NamedField) -> &'static str {
    ""
}

#[cfg(not(feature = "cli"))]
fn type_doc(_: &TypeInfo) -> &'static str {
    ""
}
