//! A preset as the contents of a file.

use heck::ToSnakeCase;

use super::Preset;
use crate::{
    field::{Setting, Settings},
    file::{VERSION, Value},
    module::ModuleRegistry,
};

fn group(settings: &Settings) -> Value {
    let value = |setting: &Setting| match setting {
        Setting::Number(number) => (*number).into(),
        Setting::Whole(whole) => Value::Number(*whole as f64),
        Setting::Flag(flag) => Value::Flag(*flag),
        Setting::Choice(choice) => Value::Text(choice.to_snake_case()),
        Setting::Layers(bits) => Value::Number((*bits).into()),
        Setting::Text(text) => text.as_str().into(),
        Setting::Vector(vector) => (*vector).into(),
    };
    Value::map(settings.iter().map(|(name, setting)| (name, Some(value(setting)))))
}

impl Preset {
    /// Every field of every module.
    #[cfg(feature = "cli")]
    pub(crate) fn to_value(&self) -> Value {
        Value::map([
            ("version", Some(Value::Number(VERSION.into()))),
            ("name", Some(self.name.as_str().into())),
            ("description", Some(self.description.as_str().into())),
            ("motor", Some(group(&self.motor))),
            (
                "modules",
                Some(Value::map(self.modules.iter().map(|(name, settings)| (*name, Some(group(settings)))))),
            ),
        ])
    }

    /// Only what differs from `base`, which a file reaches by `extends`.
    pub(crate) fn changes_from(
        &self,
        base: &Self,
        extends: Option<&str>,
        registry: &ModuleRegistry,
    ) -> Value {
        let known = self.registered(registry).filter_map(|(module, settings)| {
            let name = module.info().name;
            let inherited = base.modules.get(name);
            let changes = settings.changes_from(inherited.unwrap_or(&module.schema().defaults()));
            (inherited != Some(settings)).then(|| (name.to_owned(), group(&changes)))
        });
        let foreign = self.foreign.iter().filter(|(name, value)| base.foreign.get(*name) != Some(value));
        let modules: Vec<_> =
            known.chain(foreign.map(|(name, value)| (name.clone(), value.clone()))).collect();

        let lost = base.modules.keys().filter(|name| !self.modules.contains_key(*name)).copied();
        let lost_foreign =
            base.foreign.keys().filter(|name| !self.foreign.contains_key(*name)).map(String::as_str);
        let remove: Vec<Value> = lost.chain(lost_foreign).map(Value::from).collect();
        let motor = self.motor.changes_from(&base.motor);
        Value::map([
            ("version", Some(Value::Number(VERSION.into()))),
            ("name", (self.name != base.name).then(|| self.name.as_str().into())),
            ("description", (self.description != base.description).then(|| self.description.as_str().into())),
            ("extends", extends.map(Value::from)),
            ("motor", (!motor.0.is_empty()).then(|| group(&motor))),
            ("modules", (!modules.is_empty()).then_some(Value::Map(modules))),
            ("remove", (!remove.is_empty()).then_some(Value::List(remove))),
        ])
    }
}
