//! The numbers that tuning may change.

use std::fmt;

use crate::{
    field::{FieldInfo, LARGEST, Setting},
    file::{is_same_name, suggestion},
    module::ModuleRegistry,
    preset::Preset,
    rulebook::MOTOR,
};

/// A value that tuning has changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// Such as `"Jump.height"`.
    pub field: String,
    /// As it was.
    pub from: f32,
    /// As it is.
    pub to: f32,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} from {} to {}", self.field, self.from, self.to)
    }
}

/// One number. A change of it is a part of its size.
#[derive(Clone, Debug)]
pub(crate) struct Tunable {
    /// A module, or the motor.
    pub owner: &'static str,
    pub field: FieldInfo,
    value: f32,
}

impl Tunable {
    pub fn path(&self) -> String {
        format!("{}.{}", self.owner, self.field.name)
    }

    /// One that is zero has no size of its own.
    fn size(&self) -> f32 {
        [Some(self.value), number(&self.field.default)]
            .into_iter()
            .flatten()
            .map(f32::abs)
            .find(|size| *size > 0.0)
            .unwrap_or(1.0)
    }

    pub(super) fn is_whole(&self) -> bool {
        matches!(self.field.kind(), Setting::Whole(_))
    }

    /// The least and the most change. What is not zero does not become so, since that often switches it off.
    pub(super) fn bounds(&self) -> [f32; 2] {
        let least =
            if self.field.min == 0.0 && !self.is_whole() { 0.02 * self.value } else { self.field.min };
        [least.max(-LARGEST), self.field.max.min(LARGEST)].map(|bound| (bound - self.value) / self.size())
    }

    /// A change that is large enough to show through the ticks.
    pub(super) fn probe(&self) -> f32 {
        if self.is_whole() { 1.0 / self.size() } else { 0.08 }
    }

    /// With no more digits than matter.
    fn at(&self, part: f32) -> f32 {
        let value = self.value + part * self.size();
        match part {
            0.0 => self.value,
            _ if self.is_whole() => value.round(),
            _ => format!("{value:.3e}").parse().unwrap_or(value).clamp(self.field.min, self.field.max),
        }
    }

    /// The change that `part` really makes.
    pub(super) fn rounded(&self, part: f32) -> f32 {
        (self.at(part) - self.value) / self.size()
    }

    pub(super) fn change(&self, part: f32) -> Option<Change> {
        (self.at(part) != self.value).then(|| Change {
            field: self.path(),
            from: self.value,
            to: self.at(part),
        })
    }

    pub(super) fn apply(&self, part: f32, preset: &mut Preset) {
        let Some(Change { to, .. }) = self.change(part) else { return };
        let value = match self.field.kind() {
            Setting::Whole(_) => Setting::Whole(to as i64),
            Setting::Double(_) => Setting::Double(to.to_string().parse().unwrap_or(to.into())),
            _ => Setting::Number(to),
        };
        preset.modules.get_mut(self.owner).unwrap_or(&mut preset.motor).set(self.field.name, value);
    }
}

fn number(setting: &Setting) -> Option<f32> {
    match *setting {
        Setting::Number(number) => Some(number),
        Setting::Double(number) => Some(number as f32),
        Setting::Whole(number) => Some(number as f32),
        _ => None,
    }
}

/// Every number of the modules, and then of the motor.
pub(crate) fn tunables(preset: &Preset, registry: &ModuleRegistry) -> Vec<Tunable> {
    let modules =
        preset.registered(registry).map(|(module, values)| (module.info().name, module.schema(), values));
    let of_owner = |(owner, schema, values): (_, &crate::field::Schema, &crate::field::Settings)| {
        let fields = schema.fields().iter().filter(|field| !field.is_common());
        Vec::from_iter(fields.filter_map(|field| {
            Some(Tunable { owner, field: field.clone(), value: number(values.get(field.name)?)? })
        }))
    };
    modules.chain([(MOTOR, registry.motor(), &preset.motor)]).flat_map(of_owner).collect()
}

/// Those that are named, alone or by their module. With no names, those of the modules that are in use and are no count.
pub(super) fn choose(
    names: &[String],
    preset: &Preset,
    registry: &ModuleRegistry,
) -> Result<Vec<Tunable>, String> {
    let all = tunables(preset, registry);
    // A zero, or a factor of one, switches something off that a change would switch on.
    let is_off = |it: &Tunable| it.value == 0.0 || (it.value == 1.0 && it.field.unit.is_empty());
    let is_usual = |it: &Tunable| !is_off(it) && !it.is_whole();
    let is_named = |it: &Tunable, name: &str| {
        is_same_name(&it.path(), name) || (is_same_name(it.owner, name) && is_usual(it))
    };
    if let Some(name) = names.iter().find(|name| !all.iter().any(|it| is_named(it, name))) {
        let (owner, field) = name.split_once('.').unwrap_or((name, ""));
        let paths = Vec::from_iter(all.iter().map(Tunable::path));
        return Err(match registry.find(owner) {
            Some(module) if preset.module(module.info().name).is_none() => {
                format!("{name} cannot be varied: the preset has no {}", module.info().name)
            }
            Some(module) if module.schema().fields().iter().any(|it| is_same_name(it.name, field)) => {
                format!("{name} cannot be varied: it is no number that tuning changes")
            }
            _ => format!(
                "there is no number {name:?} to vary; {}",
                suggestion(name, &Vec::from_iter(paths.iter().map(String::as_str)))
            ),
        });
    }
    let is_chosen = |it: &Tunable| {
        if names.is_empty() {
            it.owner != MOTOR && is_usual(it)
        } else {
            names.iter().any(|name| is_named(it, name))
        }
    };
    Ok(all.into_iter().filter(is_chosen).collect())
}
