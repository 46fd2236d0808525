//! The inspector: the preset picker, and a card for the motor, each module, the model, the camera, and each meter and modifier.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    add_module, camera,
    card::{Card, Request},
    choices::Choices,
    model, rule,
    rulebook::{self, Entry, LevelNames, Trial, Trials},
    value::Painter,
};
use crate::{
    character::{CharacterState, SwitchModifier},
    editor::{dialog, document::Edited, selection::Selection, style},
    field::Settings,
    module::{CharacterView, ModuleRegistry},
    preset::{Preset, built_in},
    rulebook::{Change, Ledger},
};

const MOTOR: &str = "CharacterMotor";

/// A module's values, from Copy.
#[derive(Resource, Clone)]
struct Clipboard(&'static str, Settings);

#[derive(Resource, Default)]
pub(in crate::editor) struct Inspector {
    painter: Painter,
    search: Option<String>,
    /// The selected module, as far as this panel knows.
    shown: Option<&'static str>,
    /// The meter or the modifier whose card should come into view.
    summoned: Option<Entry>,
}

pub(in crate::editor) fn show(ui: &mut egui::Ui, world: &mut World) {
    let Some(edited) = Edited::selected(world) else {
        ui.weak("There is no character.");
        return;
    };
    let (registry, mut preset) = (edited.registry(), edited.preset());
    let (character, source, errors) =
        (edited.entity().id(), edited.document().source.clone(), edited.document().errors.clone());
    let title = format!("{}{}", edited.document().title(), if edited.is_unsaved() { " *" } else { "" });
    picker(ui, world, &title, &preset);
    if errors.iter().next().is_some() {
        egui::ScrollArea::vertical()
            .id_salt("errors")
            .max_height(120.0)
            .show(ui, |ui| style::problems(ui, &errors));
        ui.weak("The last good values keep running.");
    }

    let mut gesture = None;
    world.resource_scope(|world, mut inspector: Mut<Inspector>| {
        let (before, Inspector { search, summoned, .. }) = (preset.clone(), &mut *inspector);
        let add_others = |ui: &mut egui::Ui| {
            let level = world.resource::<LevelNames>();
            *summoned = rulebook::add_buttons(ui, &mut preset.rulebook, level, &registry).or(summoned.take());
        };
        if let Some(added) = add_module::show(ui, search, &before, &registry, add_others) {
            provide(added, &mut preset, &source.base, &registry);
            world.resource_mut::<Selection>().module = Some(added);
        }
        let cards = Cards { character, base: &source.base, registry: &registry, inspector: &mut inspector };
        gesture = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| cards.show(ui, world, &mut preset))
            .inner;
    });
    // The picker may have opened another preset, which this one must not be written over.
    if let Some(mut edited) = Edited::of(world, character)
        .filter(|edited| std::sync::Arc::ptr_eq(&edited.document().source, &source))
    {
        edited.edit(preset, gesture);
        if !ui.input(|input| input.pointer.any_down())
            && ui.memory(|memory| memory.focused().is_none())
            && edited.document().gesture.is_some()
        {
            edited.document_mut().gesture = None;
        }
    }
}

fn picker(ui: &mut egui::Ui, world: &mut World, title: &str, preset: &Preset) {
    ui.horizontal(|ui| {
        let label = ui.label("Preset");
        let combo = egui::ComboBox::from_id_salt("preset")
            .width(ui.available_width())
            .truncate()
            .selected_text(title)
            .show_ui(ui, |ui| {
                for name in built_in::names() {
                    if ui.selectable_label(false, heck::ToTitleCase::to_title_case(name)).clicked() {
                        dialog::open(world, name.into());
                    }
                }
                ui.separator();
                if ui.selectable_label(false, "Empty character").clicked() {
                    dialog::start_empty(world);
                }
                if ui.selectable_label(false, "From a file…").clicked() {
                    dialog::choose_and_open(world);
                }
            });
        let response = combo.response.labelled_by(label.id);
        if !preset.description().is_empty() {
            response.on_hover_text(preset.description());
        }
    });
}

/// What a module's values are reset to.
fn base_values(name: &str, base: &Preset, registry: &ModuleRegistry) -> Settings {
    let defaults = || registry.get(name).map(|module| module.schema().defaults());
    if name == MOTOR {
        base.motor.clone()
    } else {
        base.module(name).cloned().or_else(defaults).unwrap_or_default()
    }
}

/// Adds or enables a module that meets a need.
fn provide(need: &str, preset: &mut Preset, base: &Preset, registry: &ModuleRegistry) {
    let provider = registry.get(need).or_else(|| registry.iter().find(|module| module.info().meets(need)));
    let Some(name) = provider.map(|module| module.info().name) else { return };
    // One that is there and on is itself switched off, so the need to meet is its own. Each round
    // goes on without it, so that needs which form a ring come to an end.
    if let Some(deeper) = preset
        .warnings(registry)
        .iter()
        .find(|warning| warning.module == name)
        .and_then(|warning| warning.need)
    {
        let values = preset.modules.remove(name);
        provide(deeper, preset, base, registry);
        return preset.modules.extend(values.map(|values| (name, values)));
    }
    preset
        .modules
        .entry(name)
        .or_insert_with(|| base_values(name, base, registry))
        .set("enabled", crate::field::Setting::Flag(true));
}

/// The values of a module, or of the motor, that some changes make other than they are tuned.
fn modified(owner: &str, tuned: &Settings, changes: &[Change]) -> Settings {
    let own = changes.iter().filter(|change| change.owner == owner);
    Settings(own.filter_map(|change| change.of_value(|field| tuned.get(field).cloned())).collect())
        .changes_from(tuned)
}

fn try_modifier(world: &mut World, trial: Trial) {
    match world.get_resource_mut::<Trials>() {
        Some(mut trials) => trials.0.push(trial),
        None if trial.is_on => SwitchModifier::on(trial.modifier).apply(world.entity_mut(trial.character)),
        None => SwitchModifier::off(trial.modifier).apply(world.entity_mut(trial.character)),
    }
}

struct Cards<'a> {
    character: Entity,
    base: &'a Preset,
    registry: &'a ModuleRegistry,
    inspector: &'a mut Inspector,
}

impl Cards<'_> {
    /// Returns the widget that changed a value, if one did.
    fn show(self, ui: &mut egui::Ui, world: &mut World, preset: &mut Preset) -> Option<egui::Id> {
        let (owner, warnings) =
            (super::characters::name(world.entity(self.character)), preset.warnings(self.registry));
        let view = world.get::<CharacterView>(self.character).cloned().unwrap_or_default();
        let mut running: Vec<_> = [view.state, view.stance, view.carrier].into_iter().flatten().collect();
        running.extend(
            world.get::<CharacterState>(self.character).into_iter().flat_map(CharacterState::passives),
        );
        self.inspector.painter.buttons = self.registry.buttons();
        let selected = world.resource::<Selection>().module;
        let summoned =
            selected.filter(|_| std::mem::replace(&mut self.inspector.shown, selected) != selected);
        // By default rank, so that a card stays under the pointer while its priority is dragged.
        let modules =
            self.registry.by_rank().into_iter().rev().map(|module| (module.info().name, Some(module)));
        let (before, faults) = (preset.clone(), preset.faults(self.registry));
        let choices = Choices::new(&before, self.registry, &self.inspector.painter);
        let ledger =
            world.get(self.character).and_then(CharacterState::ledger).unwrap_or(Ledger::blank()).clone();
        let changes = ledger.book.changes(ledger.on());
        let mut gesture = None;
        for (name, module) in [(MOTOR, None)].into_iter().chain(modules) {
            let Some(values) =
                (if module.is_some() { preset.modules.get_mut(name) } else { Some(&mut preset.motor) })
            else {
                continue;
            };
            let (base, clipboard) = (
                base_values(name, self.base, self.registry),
                world.get_resource::<Clipboard>().filter(|copied| copied.0 == name).cloned(),
            );
            let buttons = Vec::from_iter(module.into_iter().flat_map(|module| module.buttons(values)));
            let mut card = Card {
                modified: modified(module.map_or(crate::rulebook::MOTOR, |_| name), values, &changes),
                has_rule: crate::rulebook::key(&before.rulebook.rules, name).is_some(),
                faults: &faults,
                title: heck::ToTitleCase::to_title_case(name),
                summary: module
                    .map_or("The body: a capsule that slides, steps and knows its ground.", |module| {
                        module.info().summary
                    }),
                schema: module.map_or(self.registry.motor(), |module| module.schema()),
                values,
                base: base.clone(),
                owner: module.map(|_| owner.as_str()),
                warnings: warnings.iter().filter(|warning| warning.module == name).collect(),
                is_selected: selected == Some(name),
                is_summoned: summoned == Some(name),
                is_running: running.contains(&name),
                can_paste: clipboard.is_some(),
                painter: &self.inspector.painter,
            };
            let rules = |ui: &mut egui::Ui| {
                module.inspect(|_| rule::show(ui, name, &buttons, &mut preset.rulebook, &choices));
            };
            let Some(request) = card.show(ui, rules) else { continue };
            if matches!(request, Request::Edited(_) | Request::Select) {
                self.inspector.shown = module.map(|_| name);
                world.resource_mut::<Selection>().module = self.inspector.shown;
            }
            match request {
                Request::Edited(widget) => gesture = Some(widget),
                Request::Select => {}
                Request::Reset => *values = base,
                Request::Copy => world.insert_resource(Clipboard(name, values.clone())),
                Request::Paste => values.overlay(&clipboard.map(|copied| copied.1).unwrap_or_default()),
                Request::Remove => {
                    preset.modules.remove(name);
                    preset.rulebook.rules.remove(name);
                }
                Request::Provide(need) => provide(need, preset, self.base, self.registry),
            }
        }
        gesture = model::show(ui, world, self.character, preset).or(gesture);
        gesture = camera::show(ui, preset, self.base, &self.inspector.painter).or(gesture);
        let waiting = world.get_resource::<Trials>().map(|trials| trials.0.as_slice()).unwrap_or_default();
        let summoned = &mut self.inspector.summoned;
        let cards = rulebook::Cards {
            choices: &choices,
            base: &self.base.rulebook,
            faults: &faults,
            ledger: &ledger,
            waiting,
            summoned,
        };
        if let Some((modifier, is_on)) = cards.show(ui, &mut preset.rulebook) {
            try_modifier(world, Trial { character: self.character, modifier, is_on });
        }
        if preset.rulebook != before.rulebook {
            gesture = ui.ctx().dragged_id().or(ui.memory(|memory| memory.focused()));
        }
        preset.foreign.retain(|name, _| {
            ui.colored_label(ui.visuals().warn_fg_color, format!("⚠ {name} is no module that this app knows. It does not run, and is saved as it was written."));
            !ui.button(format!("Remove {name}")).clicked()
        });
        if preset.modules.is_empty() {
            ui.weak("With no modules it stands still. Start with Ground Move, Air Move and Jump.");
        }
        gesture
    }
}
