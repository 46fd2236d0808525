//! One foldable card, for the motor or a module, from its metadata alone.

use bevy_egui::egui::{self, Align, Id, Layout, RichText, collapsing_header::CollapsingState};
use egui_phosphor::regular as icon;
use heck::ToTitleCase;

use super::{
    rows::{self, row},
    rulebook::show_faults,
    value::{self, Painter},
};
use crate::{
    editor::style::{ACCENT, MODIFIED},
    field::{FieldInfo, Schema, Setting, Settings},
    preset::Warning,
    rulebook::Fault,
};

/// What the user asked of a card.
pub(super) enum Request {
    /// A value was changed, by this widget.
    Edited(Id),
    Select,
    Reset,
    Remove,
    Copy,
    Paste,
    Provide(&'static str),
    ShowMotor,
    ShowHelp,
}

pub(super) struct Card<'a> {
    pub icon: &'static str,
    pub title: String,
    pub summary: &'a str,
    pub schema: &'a Schema,
    pub values: &'a mut Settings,
    /// The values that modifiers change, as they now are.
    pub modified: Settings,
    pub has_rule: bool,
    pub faults: &'a [Fault],
    /// What a value is reset to.
    pub base: Settings,
    /// The character that it belongs to. None for the motor, which cannot be removed.
    pub owner: Option<&'a str>,
    pub warnings: Vec<&'a Warning>,
    pub is_selected: bool,
    /// It has just been selected elsewhere, and should come into view.
    pub is_summoned: bool,
    pub is_running: bool,
    pub can_paste: bool,
    pub painter: &'a Painter,
}

impl Card<'_> {
    /// `rules` draws the Rules section.
    pub fn show(&mut self, ui: &mut egui::Ui, rules: impl FnOnce(&mut egui::Ui)) -> Option<Request> {
        let id = Id::new(("card", &self.title));
        let mut fold = CollapsingState::load_with_default_open(ui.ctx(), id, false);
        if self.is_summoned {
            fold.set_open(true);
        }
        let mut request = None;
        let card = rows::frame(ui, self.is_selected).show(ui, |ui| {
            ui.push_id(id, |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.horizontal(|ui| self.header(ui, &mut fold, &mut request));
                let summary =
                    egui::Label::new(RichText::new(self.summary).weak().size(11.0)).selectable(false);
                ui.add(if fold.is_open() { summary.wrap() } else { summary.truncate() });
                self.show_warnings(ui, &mut request);
                show_faults(ui, self.faults, &format!("rules.{}", self.title));
                if fold.is_open() {
                    self.rows(ui, &mut request);
                    rules(ui);
                }
            });
        });
        fold.store(ui.ctx());
        if self.is_summoned {
            card.response.scroll_to_me_animation(Some(Align::TOP), egui::style::ScrollAnimation::none());
        }
        request
    }

    fn header(&mut self, ui: &mut egui::Ui, fold: &mut CollapsingState, request: &mut Option<Request>) {
        ui.spacing_mut().item_spacing.x = 4.0;
        if fold.show_toggle_button(ui, egui::collapsing_header::paint_default_icon).clicked()
            && fold.is_open()
        {
            *request = Some(Request::Select);
        }
        let common = |name| self.schema.fields().iter().find(|field| field.name == name);
        let (enabled, priority) = (common("enabled"), common("priority"));
        if let Some(field) = enabled {
            self.value(ui, field, request).on_hover_text(format!("Enabled. {}", field.doc));
        }
        ui.weak(self.icon);
        let color = if self.is_running {
            egui::Color32::from_rgb(120, 220, 140)
        } else {
            ui.visuals().strong_text_color()
        };
        let title = RichText::new(&self.title).color(if self.values.is_enabled() {
            color
        } else {
            ui.visuals().weak_text_color()
        });
        if ui.add(egui::Button::new(title).frame(false)).clicked() {
            fold.set_open(!(fold.is_open() && (self.is_selected || self.owner.is_none())));
            *request = Some(Request::Select);
        }
        if *self.values != self.base {
            ui.colored_label(ACCENT, "•").on_hover_text("Differs from the base");
        }
        if self.has_rule {
            ui.weak("§").on_hover_text("It has a rule");
        }
        if let Some(Setting::Flag(is_on)) = self.modified.get("enabled") {
            ui.colored_label(MODIFIED, if *is_on { "on" } else { "off" }).on_hover_text("By a modifier");
        } else if self.modified.iter().next().is_some() {
            ui.colored_label(MODIFIED, "•").on_hover_text("A modifier changes it");
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let menu = ui.menu_button("☰", |ui| {
                let items = [
                    ("Reset", Request::Reset, true),
                    ("Copy values", Request::Copy, true),
                    ("Paste values", Request::Paste, self.can_paste),
                    ("Remove", Request::Remove, self.owner.is_some()),
                    ("Help", Request::ShowHelp, true),
                ];
                for (label, asked, is_possible) in items {
                    if ui.add_enabled(is_possible, egui::Button::new(label)).clicked() {
                        *request = Some(asked);
                    }
                }
            });
            rows::named(menu.response, &format!("{} menu", self.title));
            // A narrow card has that in its menu alone.
            if ui.available_width() > 66.0 {
                let help = ui
                    .add(egui::Button::new(icon::QUESTION).frame(false))
                    .on_hover_text("Its reference page");
                if rows::named(help, &format!("{} help", self.title)).clicked() {
                    *request = Some(Request::ShowHelp);
                }
            }
            if let Some(field) = priority {
                ui.spacing_mut().interact_size.x = 28.0;
                self.show_modified(ui, field);
                self.value(ui, field, request).on_hover_text(format!("Priority. {}", field.doc));
                if ui.available_width() > 44.0 {
                    ui.weak("priority");
                }
            }
        });
    }

    fn show_warnings(&self, ui: &mut egui::Ui, request: &mut Option<Request>) {
        for warning in &self.warnings {
            ui.colored_label(ui.visuals().warn_fg_color, format!("⚠ {}", warning.message));
            if let Some(need) =
                warning.need.filter(|need| ui.button(format!("Add {}", need.to_title_case())).clicked())
            {
                *request = Some(Request::Provide(need));
            }
        }
    }

    fn rows(&mut self, ui: &mut egui::Ui, request: &mut Option<Request>) {
        if let Some(owner) = self.owner {
            row(ui, "Character", "The motor that it belongs to.", |ui| {
                if ui
                    .add(egui::Button::new(owner).small().truncate())
                    .on_hover_text("Show its motor")
                    .clicked()
                {
                    *request = Some(Request::ShowMotor);
                }
            });
        }
        let mut group = None;
        for field in self.schema.fields().iter().filter(|field| !field.is_common()) {
            if let Some(heading) =
                field.group.filter(|_| std::mem::replace(&mut group, field.group) != field.group)
            {
                ui.add_space(2.0);
                ui.strong(heading);
            }
            ui.push_id(field.name, |ui| self.field_row(ui, field, request));
        }
    }

    fn field_row(&mut self, ui: &mut egui::Ui, field: &FieldInfo, request: &mut Option<Request>) {
        let base =
            self.base.get(field.name).filter(|base| Some(*base) != self.values.get(field.name)).cloned();
        let label = RichText::new(&field.label);
        let label = if base.is_some() { label.color(ACCENT) } else { label };
        let unused = value::why_unused(field, self.values);
        if unused.is_some() || !self.values.is_enabled() {
            ui.multiply_opacity(0.4);
        }
        let tip =
            Vec::from_iter(unused.into_iter().chain([field.doc.clone(), value::facts(field)])).join("\n");
        let ((), drag) = rows::draggable_row(ui, label, &tip, field.is_number(), |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            self.value(ui, field, request).on_hover_text(&tip);
            self.show_modified(ui, field);
            if let Some(base) = &base {
                let reset = ui.small_button("⟲").on_hover_text(format!("Back to {base} {}", field.unit));
                let reset = rows::named(reset, &format!("Reset {}", field.label));
                if reset.clicked() {
                    self.values.set(field.name, base.clone());
                    *request = Some(Request::Edited(reset.id));
                }
            }
        });
        if let Some(now) = self.values.get(field.name).filter(|_| drag != 0.0) {
            self.values.set(field.name, value::dragged(ui, field, now, drag));
            *request = Some(Request::Edited(Id::new((&self.title, field.name))));
        }
    }

    fn show_modified(&self, ui: &mut egui::Ui, field: &FieldInfo) {
        let text = match self.modified.get(field.name) {
            Some(Setting::Number(number)) => {
                egui::emath::format_with_decimals_in_range((*number).into(), 0..=2)
            }
            Some(other) => other.to_string(),
            None => return,
        };
        ui.colored_label(MODIFIED, format!("⏵{text}")).on_hover_text("With the modifiers that are on");
    }

    fn value(
        &mut self,
        ui: &mut egui::Ui,
        field: &FieldInfo,
        request: &mut Option<Request>,
    ) -> egui::Response {
        let mut value = self.values.get(field.name).unwrap_or(&field.default).clone();
        let shown = ui.push_id(field.name, |ui| self.painter.show(ui, field, &mut value));
        if shown.inner {
            self.values.set(field.name, value);
            *request = Some(Request::Edited(Id::new((&self.title, field.name))));
        }
        shown.response
    }
}
