//! The Model card: what was found in a model's files, and changing that.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Layout, RichText, collapsing_header::CollapsingState};
use heck::ToTitleCase;

use super::rows::{self, wide_row};
use crate::{
    appearance::Model,
    editor::{
        models,
        selection::Attention,
        style::{self, ACCENT},
    },
    motor::CharacterMotor,
    player::model::{Fitted, ModelRig, ModelStatus, PlayClip},
    preset::Preset,
    rig::Rig,
};

/// Returns the widget that is changing a value, if one is.
pub(super) fn show(
    ui: &mut egui::Ui,
    world: &mut World,
    character: Entity,
    preset: &mut Preset,
) -> Option<egui::Id> {
    let Attention { wants_model_card, .. } = std::mem::take(&mut *world.resource_mut::<Attention>());
    // Until it has loaded, the card is too short to be scrolled to the top.
    world.resource_mut::<Attention>().wants_model_card =
        wants_model_card && world.get(character) == Some(&ModelStatus::Loading);
    let (id, before) = (egui::Id::new("model card"), preset.model.clone());
    let mut fold = CollapsingState::load_with_default_open(ui.ctx(), id, false);
    if wants_model_card {
        fold.set_open(true);
    }
    let card = rows::frame(ui, false).show(ui, |ui| {
        ui.push_id(id, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal(|ui| header(ui, world, &mut fold, &mut preset.model));
            show_problems(ui, world.entity(character));
            match preset.model.as_mut().filter(|_| fold.is_open()) {
                Some(model) => {
                    let has_module = |name: &str| preset.modules.contains_key(name);
                    Rows { world, character, model, has_module: &has_module }.show(ui);
                }
                None if fold.is_open() => {
                    ui.label("Drop a rigged .glb or .gltf file on the window.");
                    if ui.button("Open a model…").clicked() {
                        models::choose(world);
                    }
                }
                None => {}
            }
        });
    });
    fold.store(ui.ctx());
    if wants_model_card {
        card.response.scroll_to_me_animation(Some(Align::TOP), egui::style::ScrollAnimation::none());
    }
    ui.ctx().dragged_id().or(ui.memory(|memory| memory.focused())).filter(|_| preset.model != before)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn header(ui: &mut egui::Ui, world: &mut World, fold: &mut CollapsingState, model: &mut Option<Model>) {
    fold.show_toggle_button(ui, egui::collapsing_header::paint_default_icon);
    ui.weak(egui_phosphor::regular::CUBE);
    let title = ui.add(egui::Button::new(RichText::new("Model").strong()).frame(false));
    if title.on_hover_text("The file that the character is drawn from, here and in a game.").clicked() {
        fold.toggle(ui);
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let menu = ui.menu_button("☰", |ui| {
            if ui.button("Open a model…").clicked() {
                models::choose(world);
            }
            ui.add_enabled_ui(model.is_some(), |ui| {
                if let Some(model) = ui
                    .button("Reset")
                    .on_hover_text("Back to what was found")
                    .clicked()
                    .then_some(model.as_mut())
                    .flatten()
                {
                    *model = model.clip_files.iter().fold(Model::new(&model.file), Model::clip_file);
                }
                if ui.button("Remove").clicked() {
                    *model = None;
                }
            });
        });
        rows::named(menu.response, "Model menu");
        let name = model.as_ref().map_or("stand-in", |model| file_name(&model.file));
        let label =
            ui.add(egui::Label::new(RichText::new(name).weak()).truncate().show_tooltip_when_elided(false));
        model.as_ref().map(|model| label.on_hover_text(&model.file));
    });
}

fn show_problems(ui: &mut egui::Ui, character: EntityRef) {
    if let Some(failure) = character.get::<Fitted>().and_then(|fitted| fitted.failure.as_ref()) {
        style::problems(ui, failure);
        ui.weak("The stand-in takes its place.");
    }
    for problem in character.get::<ModelRig>().iter().flat_map(|shown| shown.loaded.problems.iter()) {
        ui.colored_label(ui.visuals().warn_fg_color, format!("⚠ {problem}"));
    }
}

struct Rows<'a> {
    world: &'a mut World,
    character: Entity,
    model: &'a mut Model,
    has_module: &'a dyn Fn(&str) -> bool,
}

impl Rows<'_> {
    fn show(mut self, ui: &mut egui::Ui) {
        let Some(loaded) = self.world.get::<ModelRig>(self.character).map(|shown| shown.loaded.clone())
        else {
            if self.world.get(self.character) == Some(&ModelStatus::Loading) {
                ui.spinner();
            }
            return;
        };
        let rig = &loaded.rig;
        let height = self.world.get::<CharacterMotor>(self.character).map_or(0.0, |motor| motor.height);
        let scale = rig.scale(self.model, height);
        wide_row(
            ui,
            "Scale",
            "Metres for each unit of the file. It is found so that the model is as tall as the motor.",
            |ui| {
                found_number(ui, "Scale", &mut self.model.scale, scale, |ui, value| {
                    rows::number(ui, value, 1e-6..=1e6, scale / 200.0, "")
                });
                ui.weak(format!("{:.2} m tall", scale * rig.skeleton.height()));
            },
        );
        wide_row(ui, "Turn", "The turn to the left that makes it face forward.", |ui| {
            found_number(ui, "Turn", &mut self.model.turn, rig.turn, |ui, value| {
                rows::number(ui, value, -360.0..=360.0, 1.0, "°")
            });
        });
        wide_row(
            ui,
            "Clip Files",
            "Further files, whose clips move bones of the same names. They can be dropped on the window.",
            |ui| {
                self.model.clip_files.retain(|file| {
                    !ui.small_button(format!("{} ✖", file_name(file))).on_hover_text("Remove").clicked()
                });
                if rows::named(ui.button("➕"), "Add a file of clips")
                    .on_hover_text("Add a file of clips")
                    .clicked()
                {
                    models::choose_clips(self.world);
                }
            },
        );
        let heading =
            |title: String, id| egui::CollapsingHeader::new(RichText::new(title).strong()).id_salt(id);
        heading(format!("Clips ({} in its files)", rig.library.len()), "clips")
            .default_open(true)
            .show_unindented(ui, |ui| self.clips(ui, rig));
        let kind = if rig.is_humanoid { "a humanoid" } else { "no humanoid" };
        heading(format!("Bones ({kind})"), "bones").show_unindented(ui, |ui| self.bones(ui, rig));
    }

    fn clips(&mut self, ui: &mut egui::Ui, rig: &Rig) {
        let names = Vec::from_iter(rig.library.iter().map(|clip| clip.name.as_str()));
        let used =
            rig.keys.iter().filter(|key| key.is_plain || key.modules.iter().any(|it| (self.has_module)(it)));
        let mut keys = Vec::from_iter(used.map(|key| key.name.clone()));
        keys.extend(Vec::from_iter(self.model.clips.keys().filter(|key| !keys.contains(key)).cloned()));
        let none = if rig.is_humanoid { "none" } else { "nearest" };
        let tip = if rig.is_humanoid {
            "With none, it takes another gait, or the stand-in's pose."
        } else {
            "With none, it plays the nearest clip."
        };
        for key in keys {
            let clip = rig.clips.get(&key).map(|clip| names[*clip]);
            let label = key.to_title_case();
            pick(
                ui,
                Choice { key: &key, tip, now: clip, none, options: &names },
                &mut self.model.clips,
                |ui| {
                    let play = ui.add_enabled(clip.is_some(), egui::Button::new("⏵").small());
                    if let Some(clip) = clip.filter(|_| {
                        rows::named(play, &format!("Preview {label}")).on_hover_text("Preview").clicked()
                    }) {
                        self.world.entity_mut(self.character).insert(PlayClip::named(clip));
                    }
                },
            );
        }
        wide_row(ui, "Preview", "Plays any clip of its files once.", |ui| {
            let clips = names.iter().map(|name| ((*name).to_owned(), *name));
            if let Some(clip) = rows::signed_picker(ui, "⏵", "Preview a clip", clips) {
                self.world.entity_mut(self.character).insert(PlayClip::named(clip));
            }
        });
    }

    fn bones(&mut self, ui: &mut egui::Ui, rig: &Rig) {
        let names = Vec::from_iter(rig.skeleton.joints.iter().map(|joint| joint.name.as_str()));
        for (key, joint) in Model::BONES.iter().zip({ rig.bones }.slots()) {
            let choice = Choice {
                key,
                tip: "The viewport shows where it is.",
                now: joint.map(|joint| names[joint]),
                none: "none",
                options: &names,
            };
            let row = ui.scope(|ui| pick(ui, choice, &mut self.model.bones, |_| {}));
            if ui.rect_contains_pointer(row.response.rect) {
                let bone =
                    joint.and(self.world.get::<ModelRig>(self.character)).and_then(|shown| shown.bone(key));
                self.world.resource_mut::<Attention>().bone = bone.map(|bone| (bone, key.to_title_case()));
            }
        }
    }
}

/// A number that is found, until it is changed.
fn found_number(
    ui: &mut egui::Ui,
    name: &str,
    own: &mut Option<f32>,
    found: f32,
    show: impl FnOnce(&mut egui::Ui, &mut f32),
) {
    let before = own.unwrap_or_else(|| format!("{found:.3e}").parse().unwrap_or(found));
    let mut value = before;
    show(ui, &mut value);
    *own = (value != before).then_some(value).or(*own);
    own.take_if(|_| is_reset(ui, name));
}

fn is_reset(ui: &mut egui::Ui, name: &str) -> bool {
    rows::named(ui.small_button("⟲"), &format!("Reset {name}"))
        .on_hover_text("Back to what was found")
        .clicked()
}

/// A clip or a bone for a key.
struct Choice<'a> {
    key: &'a str,
    tip: &'a str,
    now: Option<&'a str>,
    /// What stands for no choice.
    none: &'a str,
    options: &'a [&'a str],
}

/// `by_hand` has the choices that were not found. `button` draws at the end of the row.
fn pick(
    ui: &mut egui::Ui,
    choice: Choice,
    by_hand: &mut BTreeMap<String, String>,
    button: impl FnOnce(&mut egui::Ui),
) {
    let Choice { key, tip, now, none, options } = choice;
    let (label, is_set) = (key.to_title_case(), by_hand.contains_key(key));
    let text = if is_set { RichText::new(&label).color(ACCENT) } else { RichText::new(&label) };
    rows::labelled(ui, 104.0, text, &format!("{key}. {tip}"), |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            button(ui);
            if is_set && is_reset(ui, &label) {
                by_hand.remove(key);
            }
            let shown = now.map_or_else(|| RichText::new(none).weak(), RichText::new);
            let combo =
                egui::ComboBox::from_id_salt(key).width(ui.available_width()).height(320.0).truncate();
            combo.selected_text(shown).show_ui(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for option in std::iter::once(None).chain(options.iter().copied().map(Some)) {
                    if ui.selectable_label(option == now, option.unwrap_or(none)).clicked() && option != now {
                        by_hand.insert(key.to_owned(), option.unwrap_or_default().to_owned());
                    }
                }
            });
        });
    });
}
