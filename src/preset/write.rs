//! A preset as the contents of a file.

use super::Preset;
use crate::{
    appearance::Model,
    file::{VERSION, Value},
};

impl Preset {
    /// The same, with the paths of its model changed.
    #[cfg(feature = "cli")]
    pub(crate) fn with_paths(&self, change: impl Fn(&str) -> String) -> Self {
        Self { model: self.model.as_ref().map(|model| model.with_paths(change)), ..self.clone() }
    }

    /// Every field of every module.
    #[cfg(feature = "cli")]
    pub(crate) fn to_value(&self) -> Value {
        Value::map(
            [
                ("version", Some(Value::Number(VERSION.into()))),
                ("name", Some(self.name.as_str().into())),
                ("description", Some(self.description.as_str().into())),
                ("motor", Some(self.motor.to_value())),
                (
                    "modules",
                    Some(Value::map(
                        self.modules.iter().map(|(name, settings)| (*name, Some(settings.to_value()))),
                    )),
                ),
            ]
            .into_iter()
            .chain(self.rulebook.to_values())
            .chain([
                ("model", self.model.as_ref().map(Model::to_value)),
                ("camera", self.camera.as_ref().map(crate::field::Settings::to_value)),
            ]),
        )
    }

    /// Only what differs from `base`, which a file reaches by `extends`.
    #[cfg(any(feature = "cli", test))]
    pub(crate) fn changes_from(
        &self,
        base: &Self,
        extends: Option<&str>,
        registry: &crate::module::ModuleRegistry,
    ) -> Value {
        let warnings = self.warnings(registry);
        let known = self.registered(registry).filter_map(|(module, settings)| {
            let name = module.info().name;
            let inherited = base.modules.get(name);
            let changes = settings.changes_from(inherited.unwrap_or(&module.schema().defaults()));
            // An inherited addition that lacks its need is dropped on loading, unless the file lists it.
            let is_stranded = module.info().is_replaceable
                && warnings.iter().any(|warning| warning.module == name && warning.need.is_some());
            (inherited != Some(settings) || is_stranded).then(|| (name.to_owned(), changes.to_value()))
        });
        let foreign = self.foreign.iter().filter(|(name, value)| base.foreign.get(*name) != Some(value));
        let modules: Vec<_> =
            known.chain(foreign.map(|(name, value)| (name.clone(), value.clone()))).collect();

        let lost = base.modules.keys().filter(|name| !self.modules.contains_key(*name)).copied();
        let lost_foreign =
            base.foreign.keys().filter(|name| !self.foreign.contains_key(*name)).map(String::as_str);
        let lost = Vec::from_iter(lost.chain(lost_foreign));
        // A module takes its rule with it.
        let mut inherited = base.rulebook.clone();
        lost.iter().for_each(|name| _ = crate::rulebook::Removal(name).apply_to(&mut inherited, registry));
        let (sections, lost_entries) = self.rulebook.changes_from(&inherited, registry);
        let lost_model = base.model.as_ref().filter(|_| self.model.is_none()).map(|_| "model");
        let lost_camera = base.camera.as_ref().filter(|_| self.camera.is_none()).map(|_| "camera");
        let lost = lost.into_iter().chain(lost_entries.iter().map(String::as_str));
        let remove: Vec<Value> = lost.chain(lost_model).chain(lost_camera).map(Value::from).collect();
        let model = self.model.as_ref().filter(|_| self.model != base.model).map(Model::to_value);
        let camera = self.camera.as_ref().filter(|_| self.camera != base.camera).map(|camera| {
            camera
                .changes_from(
                    base.camera.as_ref().unwrap_or(&crate::appearance::CameraSettings::schema().defaults()),
                )
                .to_value()
        });
        let motor = self.motor.changes_from(&base.motor);
        Value::map(
            [
                ("version", Some(Value::Number(VERSION.into()))),
                ("name", (self.name != base.name).then(|| self.name.as_str().into())),
                (
                    "description",
                    (self.description != base.description).then(|| self.description.as_str().into()),
                ),
                ("extends", extends.map(Value::from)),
                ("motor", (!motor.0.is_empty()).then(|| motor.to_value())),
                ("modules", (!modules.is_empty()).then_some(Value::Map(modules))),
            ]
            .into_iter()
            .chain(sections)
            .chain([
                ("model", model),
                ("camera", camera),
                ("remove", (!remove.is_empty()).then_some(Value::List(remove))),
            ]),
        )
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::{
        appearance::CameraSettings,
        field::{IntentButton, Schema, Setting, Settings},
        file::Format,
        preset::built_in,
        rulebook::{Meter, Modifier, Rule, Rulebook},
        scenario::Simulator,
    };

    fn text(rng: &mut Rng) -> String {
        (0..rng.usize(..8))
            .map(|_| ["\"", "\\", "\n", "\t", "\0", "//", "/*", "é", "🦀", " ", "a", ")"][rng.usize(..12)])
            .collect()
    }

    fn retune(settings: &mut Settings, schema: &Schema, rng: &mut Rng) {
        for field in schema.fields() {
            let size = rng.f32() * 10_f32.powi(rng.i32(-9..5));
            let value = match field.default {
                _ if rng.u8(..3) > 0 => continue,
                Setting::Number(_) => Setting::Number(size.clamp(field.min, field.max)),
                Setting::Whole(_) => Setting::Whole(size.clamp(field.min, field.max) as i64),
                Setting::Choice(_) => {
                    Setting::Choice(field.choices[rng.usize(..field.choices.len())].to_string())
                }
                Setting::Layers(_) => Setting::Layers(rng.u32(..)),
                Setting::Flag(_) => Setting::Flag(rng.bool()),
                _ => continue,
            };
            settings.set(field.name, value);
        }
    }

    /// Entries come and go, and so do their keys.
    fn rulebook(preset: &Preset, rng: &mut Rng) -> Rulebook {
        let mut book = Rulebook::default();
        let odd = format!("m{}x", text(rng));
        for name in ["stamina", &odd] {
            let meter = Meter::new(rng.u8(1..3).into()).refill(rng.u8(..2).into(), 0.5);
            book.meters.extend(
                rng.bool().then(|| (name.to_owned(), if rng.bool() { meter.recover(0.5) } else { meter })),
            );
        }
        for name in ["boots", "ice", &odd] {
            let mut modifier = Modifier::default().size(rng.u8(1..3).into());
            modifier.seconds = rng.bool().then_some(2.5);
            modifier.block.extend(rng.bool().then_some(IntentButton::JUMP));
            modifier.scale.extend(rng.bool().then(|| ("Jump.height".to_owned(), rng.f32())));
            modifier.set.extend(rng.bool().then(|| ("Dash.enabled".to_owned(), rng.bool().into())));
            book.modifiers.extend(rng.bool().then(|| (name.to_owned(), modifier)));
        }
        for module in preset.modules.keys() {
            let mut rule = Rule::default().cooldown(rng.u8(1..3).into());
            rule.when.extend(book.modifiers.keys().filter(|_| rng.bool()).cloned());
            rule.cost.extend(book.meters.keys().filter(|_| rng.bool()).map(|meter| (meter.clone(), 1.0)));
            rule.buttons.extend(rng.bool().then_some((IntentButton::JUMP, IntentButton::DASH)));
            book.rules.extend((rng.u8(..3) == 0).then(|| (module.to_string(), rule)));
        }
        book
    }

    #[test]
    fn a_rulebook_that_is_saved_as_changes_to_another_loads_the_same() {
        let (simulator, folder) = (Simulator::default(), tempfile::tempdir().unwrap());
        let (registry, path) = (simulator.modules(), folder.path().join("base.preset.ron"));
        let stealth = simulator.parse_preset(r#"(extends: "stealth")"#).unwrap();
        for seed in 0..200 {
            let rng = &mut Rng::with_seed(seed);
            let base = Preset { rulebook: rulebook(&stealth, rng), ..stealth.clone() };
            std::fs::write(
                &path,
                base.changes_from(&stealth, Some("stealth"), registry).to_text(Format::Ron),
            )
            .unwrap();
            let mut preset = base.clone();
            preset.modules.retain(|name, _| *name != "Sprint" || rng.bool());
            preset.rulebook = rulebook(&preset, rng);
            for format in [Format::Ron, Format::Json] {
                let saved = preset.changes_from(&base, path.to_str(), registry).to_text(format);
                let loaded = simulator.parse_preset(&saved).map_err(|problems| problems.to_string());
                assert_eq!(
                    loaded.map(|loaded| loaded.rulebook),
                    Ok(preset.rulebook.clone()),
                    "seed {seed}: {saved}"
                );
            }
        }
    }

    #[test]
    fn save_then_load_is_the_identity() {
        let simulator = Simulator::default();
        let registry = simulator.modules();
        for seed in 0..300 {
            let rng = &mut Rng::with_seed(seed);
            let extends = built_in::names().get(rng.usize(..6)).copied();
            let base = extends.map_or_else(
                || Preset::empty(registry),
                |name| simulator.parse_preset(&format!("(extends: {name:?})")).unwrap(),
            );
            let mut preset = Preset { name: text(rng), description: text(rng), ..base.clone() };
            retune(&mut preset.motor, registry.motor(), rng);
            preset.camera = rng.bool().then(|| CameraSettings::schema().defaults());
            preset.camera.iter_mut().for_each(|camera| retune(camera, CameraSettings::schema(), rng));
            let model =
                Model::new("a b/é.glb").clip_file("run.glb").clip("run", text(rng)).bone("hips", text(rng));
            preset.model = rng.bool().then(|| Model { turn: rng.bool().then(|| rng.f32()), ..model });
            for module in registry.iter() {
                let (name, schema) = (module.info().name, module.schema());
                match rng.u8(..4) {
                    0 => drop(preset.modules.remove(name)),
                    1 => retune(preset.modules.entry(name).or_insert_with(|| schema.defaults()), schema, rng),
                    _ => {}
                }
            }
            for format in [Format::Ron, Format::Json] {
                let saved = preset.changes_from(&base, extends, registry).to_text(format);
                assert_eq!(
                    simulator.parse_preset(&saved).as_ref().ok(),
                    Some(&preset),
                    "seed {seed}: {saved}"
                );
            }
        }
    }
}
