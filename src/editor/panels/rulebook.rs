//! The cards of a character's meters and modifiers, and the buttons that add them.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Id, Layout, RichText, collapsing_header::CollapsingState};
use heck::ToTitleCase;

use super::{
    choices::{Choices, fresh_name},
    meter, modifier,
    rows::{self, wide_row},
};
use crate::{
    editor::style::{self, ACCENT},
    file::is_same_name,
    module::ModuleRegistry,
    rulebook::{Fault, GROUNDED, Ledger, Modifier, Removal, Rulebook, key},
};

/// A modifier that the user has switched, to try it.
#[derive(Clone)]
pub(in crate::editor) struct Trial {
    pub character: Entity,
    pub modifier: String,
    pub is_on: bool,
}

/// The trials that wait for the next tick, in an app that records its input. In any other they act at once.
#[derive(Resource, Default)]
pub(in crate::editor) struct Trials(pub Vec<Trial>);

/// The names that the level's pieces use, which are offered for new meters and modifiers.
#[derive(Resource, Default)]
pub(in crate::editor) struct LevelNames {
    pub meters: Vec<String>,
    pub modifiers: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Kind {
    Meter,
    Modifier,
}

impl Kind {
    fn word(self) -> &'static str {
        match self {
            Self::Meter => "meter",
            Self::Modifier => "modifier",
        }
    }

    /// Whether an entry of this kind cannot have the name.
    fn is_taken(self, name: &str, rulebook: &Rulebook, registry: &ModuleRegistry) -> bool {
        match self {
            Self::Meter => key(&rulebook.meters, name).is_some(),
            Self::Modifier => {
                key(&rulebook.all_modifiers(registry), name).is_some()
                    || registry.find(name).is_some()
                    || is_same_name(name, GROUNDED)
            }
        }
    }
}

/// One meter or modifier.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Entry {
    kind: Kind,
    name: String,
}

impl Entry {
    /// As faults and `remove` name it.
    fn place(&self) -> String {
        format!("{}s.{}", self.kind.word(), self.name)
    }

    /// Whatever mentions it follows.
    fn rename(&self, name: &str, rulebook: &mut Rulebook) {
        if self.kind == Kind::Meter {
            let meter = rulebook.meters.remove(&self.name);
            rulebook.meters.extend(meter.map(|meter| (name.to_owned(), meter)));
            rulebook.replace_meter(&self.name, Some(name));
        } else {
            let modifier = rulebook.modifiers.remove(&self.name);
            rulebook.modifiers.extend(modifier.map(|modifier| (name.to_owned(), modifier)));
            rulebook.replace_condition(&self.name, Some(name));
        }
    }
}

/// Returns what was added.
pub(super) fn add_buttons(
    ui: &mut egui::Ui,
    rulebook: &mut Rulebook,
    level: &LevelNames,
    registry: &ModuleRegistry,
) -> Option<Entry> {
    let mut added = None;
    for (kind, stem, wanted) in
        [(Kind::Meter, "stamina", &level.meters), (Kind::Modifier, "power-up", &level.modifiers)]
    {
        let is_taken = |name: &str| kind.is_taken(name, rulebook, registry);
        ui.menu_button(format!("➕ {}", kind.word().to_title_case()), |ui| {
            let new = (format!("New {}", kind.word()), fresh_name(stem, is_taken));
            let offered = wanted.iter().filter(|name| !is_taken(name));
            for (label, name) in std::iter::once(new)
                .chain(offered.map(|name| (format!("{name}, which the level uses"), name.clone())))
            {
                added = ui.button(label).clicked().then_some(Entry { kind, name }).or(added.take());
            }
        });
    }
    let Entry { kind, name } = added.clone()?;
    match kind {
        Kind::Meter => drop(rulebook.meters.insert(name, meter::usual())),
        Kind::Modifier => drop(rulebook.modifiers.insert(name, Modifier::default())),
    }
    added
}

pub(super) fn show_faults(ui: &mut egui::Ui, faults: &[Fault], entry: &str) {
    for fault in faults.iter().filter(|fault| is_same_name(&fault.entry, entry)) {
        let subject = if entry.starts_with("rules.") && fault.key.is_empty() {
            "Its rule".to_owned()
        } else {
            fault.key.clone()
        };
        ui.colored_label(ui.visuals().warn_fg_color, format!("⚠ {subject} {}", fault.message));
    }
}

pub(super) struct Cards<'a> {
    pub choices: &'a Choices<'a>,
    pub base: &'a Rulebook,
    pub faults: &'a [Fault],
    pub ledger: &'a Ledger,
    /// The trials that have yet to act.
    pub waiting: &'a [Trial],
    /// The card that should open and come into view.
    pub summoned: &'a mut Option<Entry>,
}

impl Cards<'_> {
    /// Returns the modifier that the user has switched, with whether it is to be on.
    pub fn show(mut self, ui: &mut egui::Ui, rulebook: &mut Rulebook) -> Option<(String, bool)> {
        let registry = self.choices.registry;
        let mut switched = None;
        for (name, mut meter) in rulebook.meters.clone() {
            let gauge = self.ledger.meter(&name);
            let header = |ui: &mut egui::Ui| {
                let Some(gauge) = gauge else { return };
                let bar = egui::ProgressBar::new(gauge.value / gauge.max.max(f32::MIN_POSITIVE));
                ui.add(
                    bar.desired_width(84.0)
                        .fill(style::gauge_color(gauge).gamma_multiply(0.6))
                        .text(format!("{:.0}", gauge.value)),
                );
            };
            let (choices, is_edited) = (self.choices, self.base.meters.get(&name) != Some(&meter));
            let entry = Entry { kind: Kind::Meter, name };
            let request =
                self.card(ui, &entry, is_edited, rulebook, header, |ui| meter::show(ui, &mut meter, choices));
            rulebook.meters.insert(entry.name.clone(), meter);
            self.follow(request, &entry, rulebook);
        }
        for (name, before) in rulebook.all_modifiers(registry) {
            let waiting = self.waiting.iter().rfind(|trial| trial.modifier == name);
            let mut is_on = waiting.map_or_else(|| self.ledger.is_on(&name), |trial| trial.is_on);
            let header = |ui: &mut egui::Ui| {
                let switch = ui
                    .checkbox(&mut is_on, "try")
                    .on_hover_text("Turns it on or off now. That is not saved.");
                switch.widget_info(|| {
                    egui::WidgetInfo::selected(egui::WidgetType::Checkbox, true, is_on, format!("Try {name}"))
                });
                switched = switch.changed().then(|| (name.clone(), is_on)).or(switched.take());
            };
            let (choices, mut modifier) = (self.choices, before.clone());
            let is_edited = self.base.modifiers.get(&name) != rulebook.modifiers.get(&name);
            let entry = Entry { kind: Kind::Modifier, name: name.clone() };
            let request = self.card(ui, &entry, is_edited, rulebook, header, |ui| {
                modifier::show(ui, &mut modifier, choices)
            });
            // An edit of one that every character has defines it anew.
            if modifier != before {
                rulebook.modifiers.insert(name, modifier);
            }
            self.follow(request, &entry, rulebook);
        }
        rulebook.rules.retain(|module, _| {
            if registry.find(module).is_some_and(|module| self.choices.has(module.info().name)) {
                return true;
            }
            show_faults(ui, self.faults, &format!("rules.{module}"));
            !ui.button(format!("Remove the rule of {module}")).clicked()
        });
        switched
    }

    fn follow(&mut self, request: Option<Request>, entry: &Entry, rulebook: &mut Rulebook) {
        match request {
            Some(Request::Remove) => drop(Removal(&entry.place()).apply_to(rulebook, self.choices.registry)),
            Some(Request::Rename(name)) => {
                entry.rename(&name, rulebook);
                *self.summoned = Some(Entry { name, ..entry.clone() });
            }
            None => {}
        }
    }

    fn card(
        &mut self,
        ui: &mut egui::Ui,
        entry: &Entry,
        is_edited: bool,
        rulebook: &Rulebook,
        header: impl FnOnce(&mut egui::Ui),
        rows: impl FnOnce(&mut egui::Ui),
    ) -> Option<Request> {
        let (id, registry) = (Id::new(entry), self.choices.registry);
        let is_summoned = self.summoned.take_if(|summoned| summoned == entry).is_some();
        let is_modifier = entry.kind == Kind::Modifier;
        let is_declared =
            is_modifier && key(&Rulebook::default().all_modifiers(registry), &entry.name).is_some();
        let mut fold = CollapsingState::load_with_default_open(ui.ctx(), id, false);
        fold.set_open(fold.is_open() || is_summoned);
        let mut request = None;
        let card = rows::frame(ui, false).show(ui, |ui| {
            ui.push_id(id, |ui| {
                ui.set_width(ui.available_width());
                ui.horizontal(|ui| {
                    fold.show_toggle_button(ui, egui::collapsing_header::paint_default_icon);
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        let menu = ui.menu_button("☰", |ui| {
                            request = ui
                                .button(if is_declared { "Reset" } else { "Remove" })
                                .clicked()
                                .then_some(Request::Remove);
                        });
                        rows::named(menu.response, &format!("{} menu", entry.name));
                        header(ui);
                        ui.weak(entry.kind.word());
                        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                            let is_on = is_modifier && self.ledger.is_on(&entry.name);
                            let color =
                                if is_on { style::MODIFIED } else { ui.visuals().strong_text_color() };
                            if ui
                                .add(
                                    egui::Button::new(RichText::new(&entry.name).color(color))
                                        .frame(false)
                                        .truncate(),
                                )
                                .clicked()
                            {
                                fold.toggle(ui);
                            }
                            if is_edited {
                                ui.colored_label(ACCENT, "•").on_hover_text("Differs from the base");
                            }
                        });
                    });
                });
                show_faults(ui, self.faults, &entry.place());
                if fold.is_open() && !is_declared {
                    let is_taken = |name: &str| {
                        !is_same_name(name, &entry.name) && entry.kind.is_taken(name, rulebook, registry)
                    };
                    let renamed = wide_row(ui, "Name", "What rules, levels and the game call it.", |ui| {
                        name_field(ui, &entry.name, is_taken)
                    });
                    request = renamed.map(Request::Rename).or(request.take());
                }
                if fold.is_open() {
                    rows(ui);
                }
            });
        });
        fold.store(ui.ctx());
        if is_summoned {
            card.response.scroll_to_me_animation(Some(Align::TOP), egui::style::ScrollAnimation::none());
        }
        request
    }
}

enum Request {
    Remove,
    Rename(String),
}

/// Returns the new name once the user has left the field, if it is free.
fn name_field(ui: &mut egui::Ui, name: &str, is_taken: impl Fn(&str) -> bool) -> Option<String> {
    let id = ui.id().with("name");
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| name.to_owned());
    let field = ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(120.0));
    let typed = text.trim().to_owned();
    let is_usable = !typed.replace(['_', '-'], "").trim().is_empty() && !is_taken(&typed);
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        if !is_usable {
            ui.colored_label(ui.visuals().warn_fg_color, if is_taken(&typed) { "taken" } else { "empty" });
        }
    }
    let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (field.lost_focus() && is_usable && !is_cancelled && typed != name).then_some(typed)
}
