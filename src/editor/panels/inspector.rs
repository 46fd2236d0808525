//! The inspector: a card for the preset, the motor, each module, the model, the camera, and each meter and modifier.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    about, add_module, camera,
    card::{Card, Request},
    choices::Choices,
    families,
    help::{Help, Page},
    model, rule,
    rulebook::{self, Entry, LevelNames, Trial, Trials},
    value::Painter,
};
use crate::{
    character::{CharacterState, SwitchModifier},
    editor::{document::Edited, selection::Selection},
    field::Settings,
    module::{CharacterView, ModuleInfo, ModuleRegistry},
    preset::{Preset, Warning},
    rulebook::{Change, Fault, Ledger},
};

const MOTOR: &str = "CharacterMotor";

/// A module's values, from Copy.
#[derive(Resource, Clone)]
struct Clipboard(&'static str, Settings);

#[derive(Resource, Default)]
pub(in crate::editor) struct Inspector {
    pub painter: Painter,
    search: Option<String>,
    filter: String,
    /// The modules by family. It stays as it is while a priority is changed, so that the card stays under the pointer.
    order: Vec<Vec<&'static ModuleInfo>>,
    /// The module, or the motor, whose card should open and come into view.
    pub wanted: Option<&'static str>,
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
    let (character, source, version) =
        (edited.entity().id(), edited.document().source.clone(), edited.document().version);
    about::picker(ui, world);
    about::notices(ui, world);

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
            inspector.wanted = Some(added);
        }
        let hint = format!("{}  Filter", egui_phosphor::regular::MAGNIFYING_GLASS);
        let filter = ui.add(
            egui::TextEdit::singleline(&mut inspector.filter).hint_text(hint).desired_width(f32::INFINITY),
        );
        filter.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::TextEdit, true, "Filter"));
        let cards = Cards { character, base: &source.base, registry: &registry, inspector: &mut inspector };
        gesture = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| cards.show(ui, world, &mut preset))
            .inner;
    });
    // The character may have become another preset meanwhile, which this one must not be written over.
    if let Some(mut edited) =
        Edited::of(world, character).filter(|edited| edited.document().version == version)
    {
        edited.edit(preset, gesture);
        if !is_held(ui) && edited.document().history.gesture.is_some() {
            edited.document_mut().history.gesture = None;
        }
    }
}

/// Whether the user is still in the middle of a drag, or of typing.
pub(in crate::editor) fn is_held(ui: &egui::Ui) -> bool {
    ui.input(|input| input.pointer.any_down()) || ui.memory(|memory| memory.focused().is_some())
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

/// What all the cards of one frame are drawn from.
struct Sheet<'a> {
    owner: String,
    /// The character as the frame began.
    before: &'a Preset,
    faults: &'a [Fault],
    warnings: Vec<Warning>,
    choices: &'a Choices<'a>,
    changes: &'a [Change],
    running: Vec<&'static str>,
    summoned: Option<&'static str>,
}

impl Cards<'_> {
    /// Returns the widget that changed a value, if one did.
    fn show(self, ui: &mut egui::Ui, world: &mut World, preset: &mut Preset) -> Option<egui::Id> {
        let Self { character, base, registry, inspector } = self;
        let selected = world.resource::<Selection>().module;
        let chosen_elsewhere =
            selected.filter(|_| std::mem::replace(&mut inspector.shown, selected) != selected);
        let summoned = inspector.wanted.take().or(chosen_elsewhere);
        if summoned.is_some() || inspector.summoned.is_some() {
            inspector.filter.clear();
        }
        if !is_held(ui) || inspector.order.iter().flatten().count() != preset.registered(registry).count() {
            inspector.order = families::grouped(
                preset.registered(registry).map(|(it, values)| (it.info(), values.priority())),
            );
        }
        inspector.painter.buttons = registry.buttons();
        let (view, state) = (world.get::<CharacterView>(character), world.get::<CharacterState>(character));
        let slots = view.into_iter().flat_map(|view| [view.state, view.stance, view.carrier]).flatten();
        let ledger = state.and_then(CharacterState::ledger).unwrap_or(Ledger::blank()).clone();
        let (before, faults, changes) =
            (preset.clone(), preset.faults(registry), ledger.book.changes(ledger.on()));
        let choices = Choices::new(&before, registry, &inspector.painter);
        let sheet = Sheet {
            owner: super::characters::name(world.entity(character)),
            before: &before,
            warnings: before.warnings(registry),
            faults: &faults,
            choices: &choices,
            changes: &changes,
            running: slots.chain(state.into_iter().flat_map(CharacterState::passives)).collect(),
            summoned,
        };

        let passes = |title: &str, schema: Option<&crate::field::Schema>| {
            let labels =
                schema.into_iter().flat_map(|schema| schema.fields()).map(|field| field.label.as_str());
            std::iter::once(title).chain(labels).any(|text| families::has_words(text, &inspector.filter))
        };
        let (mut gesture, mut requests) = (None, Vec::new());
        if passes("about name description base variant", None) {
            gesture = about::card(ui, world, preset);
        }
        if passes("character motor body", Some(registry.motor())) {
            requests.extend(sheet.card(ui, world, MOTOR, preset, base));
        }
        if passes("model clips animations bones", None) {
            gesture = model::show(ui, world, character, preset).or(gesture);
        }
        if passes("camera", Some(crate::appearance::CameraSettings::schema())) {
            gesture =
                camera::show(ui, preset, base, &inspector.painter, &mut world.resource_mut()).or(gesture);
        }
        for group in &inspector.order {
            let modules = group.iter().filter_map(|info| registry.get(info.name));
            let shown = modules
                .filter(|it| families::is_match(it, &inspector.filter) || passes("", Some(it.schema())));
            for (index, module) in shown.enumerate() {
                if index == 0 {
                    families::heading(ui, module.info());
                }
                requests.extend(sheet.card(ui, world, module.info().name, preset, base));
            }
        }
        if passes("meters modifiers rules", None) {
            let waiting =
                world.get_resource::<Trials>().map(|trials| trials.0.as_slice()).unwrap_or_default();
            let summoned = &mut inspector.summoned;
            let cards = rulebook::Cards {
                choices: &choices,
                base: &base.rulebook,
                faults: &faults,
                ledger: &ledger,
                waiting,
                summoned,
            };
            ui.add_space(3.0);
            ui.strong("Meters and modifiers");
            if let Some((modifier, is_on)) = cards.show(ui, &mut preset.rulebook) {
                try_modifier(world, Trial { character, modifier, is_on });
            }
        }
        if preset.rulebook != before.rulebook {
            gesture = ui.ctx().dragged_id().or(ui.memory(|memory| memory.focused()));
        }
        for (name, request) in requests {
            if matches!(request, Request::Edited(_) | Request::Select | Request::ShowMotor) {
                inspector.shown =
                    Some(name).filter(|name| *name != MOTOR && !matches!(request, Request::ShowMotor));
                world.resource_mut::<Selection>().module = inspector.shown;
            }
            match request {
                Request::Edited(widget) => gesture = Some(widget),
                Request::ShowMotor => inspector.wanted = Some(MOTOR),
                other => follow(other, name, world, preset, base, registry),
            }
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

fn values_of<'a>(
    name: &str,
    motor: &'a mut Settings,
    modules: &'a mut BTreeMap<&'static str, Settings>,
) -> Option<&'a mut Settings> {
    if name == MOTOR { Some(motor) } else { modules.get_mut(name) }
}

/// Does what was picked from a card's menu, or from a warning.
fn follow(
    request: Request,
    name: &'static str,
    world: &mut World,
    preset: &mut Preset,
    base: &Preset,
    registry: &ModuleRegistry,
) {
    let Some(values) = values_of(name, &mut preset.motor, &mut preset.modules) else { return };
    match request {
        Request::Reset => *values = base_values(name, base, registry),
        Request::Copy => world.insert_resource(Clipboard(name, values.clone())),
        Request::Paste => {
            world.get_resource::<Clipboard>().into_iter().for_each(|copied| values.overlay(&copied.1))
        }
        Request::Remove => {
            preset.modules.remove(name);
            preset.rulebook.rules.remove(name);
        }
        Request::Provide(need) => provide(need, preset, base, registry),
        Request::ShowHelp => {
            world.insert_resource(Help(Some(if name == MOTOR { Page::Motor } else { Page::Module(name) })))
        }
        Request::Edited(_) | Request::Select | Request::ShowMotor => {}
    }
}

impl Sheet<'_> {
    /// The card of a module, or of the motor.
    fn card(
        &self,
        ui: &mut egui::Ui,
        world: &World,
        name: &'static str,
        preset: &mut Preset,
        base: &Preset,
    ) -> Option<(&'static str, Request)> {
        let Choices { registry, painter, .. } = *self.choices;
        let (module, values) = (registry.get(name), values_of(name, &mut preset.motor, &mut preset.modules)?);
        let buttons = Vec::from_iter(module.into_iter().flat_map(|module| module.buttons(values)));
        let mut card = Card {
            modified: modified(module.map_or(crate::rulebook::MOTOR, |_| name), values, self.changes),
            has_rule: crate::rulebook::key(&self.before.rulebook.rules, name).is_some(),
            faults: self.faults,
            icon: module.map_or(egui_phosphor::regular::PERSON, |module| families::icon(module.info())),
            title: heck::ToTitleCase::to_title_case(name),
            summary: module
                .map_or("The body: a capsule that slides, steps and knows its ground.", |module| {
                    module.info().summary
                }),
            schema: module.map_or(registry.motor(), |module| module.schema()),
            values,
            base: base_values(name, base, registry),
            owner: module.map(|_| self.owner.as_str()),
            warnings: self.warnings.iter().filter(|warning| warning.module == name).collect(),
            is_selected: world.resource::<Selection>().module == Some(name),
            is_summoned: self.summoned == Some(name),
            is_running: self.running.contains(&name),
            can_paste: world.get_resource::<Clipboard>().is_some_and(|copied| copied.0 == name),
            painter,
        };
        let rules = |ui: &mut egui::Ui| {
            module.inspect(|_| rule::show(ui, name, &buttons, &mut preset.rulebook, self.choices));
        };
        card.show(ui, rules).map(|request| (name, request))
    }
}
