//! The rows of a modifier's card.

use bevy_egui::egui;
use heck::ToTitleCase;

use super::{
    choices::Choices,
    rows::{self, wide_row},
};
use crate::{
    field::LARGEST,
    rulebook::{MOTOR, Modifier, Path, SIZES},
};

/// What is done to a field.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Scale,
    Add,
    Set,
}

impl Operation {
    const ALL: [Self; 3] = [Self::Scale, Self::Add, Self::Set];

    fn label(self) -> &'static str {
        match self {
            Self::Scale => "times",
            Self::Add => "plus",
            Self::Set => "set to",
        }
    }

    fn fields(self, modifier: &Modifier) -> Vec<String> {
        match self {
            Self::Scale => modifier.scale.keys().cloned().collect(),
            Self::Add => modifier.add.keys().cloned().collect(),
            Self::Set => modifier.set.keys().cloned().collect(),
        }
    }

    fn remove(self, field: &str, modifier: &mut Modifier) {
        match self {
            Self::Scale => drop(modifier.scale.remove(field)),
            Self::Add => drop(modifier.add.remove(field)),
            Self::Set => drop(modifier.set.remove(field)),
        }
    }

    /// With a value that shows at once what it does.
    fn begin(self, path: Path, modifier: &mut Modifier, choices: &Choices) {
        match self {
            Self::Scale => drop(modifier.scale.entry(path.to_string()).or_insert(1.5)),
            Self::Add => drop(modifier.add.entry(path.to_string()).or_insert(1.0)),
            Self::Set => drop(modifier.set.entry(path.to_string()).or_insert_with(|| choices.tuned(path))),
        }
    }
}

pub(super) fn show(ui: &mut egui::Ui, modifier: &mut Modifier, choices: &Choices) {
    wide_row(ui, "Lasts", "It turns itself off this long after it was last turned on.", |ui| {
        rows::optional(ui, "Lasts", &mut modifier.seconds, 10.0, |ui, value| {
            rows::number(ui, value, 0.0..=LARGEST, 0.05, " s")
        });
        if modifier.seconds.is_none() {
            ui.weak("until it is turned off");
        }
    });
    wide_row(ui, "Starts On", "Whether it is on from the start.", |ui| {
        ui.checkbox(&mut modifier.starts_on, "")
    });
    wide_row(ui, "Size", "Multiplies the size of the body, with its reach and its crouch.", |ui| {
        rows::number(ui, &mut modifier.size, SIZES, 0.005, "");
    });
    wide_row(ui, "Blocks", "The buttons that it hides.", |ui| {
        rows::chips(ui, "Block a button", &mut modifier.block, &choices.buttons, |it| {
            it.name().to_title_case()
        });
    });
    let listed = Operation::ALL.map(|operation| (operation, operation.fields(modifier)));
    for (operation, fields) in listed {
        for field in fields {
            ui.push_id((operation.label(), &field), |ui| change(ui, operation, &field, modifier, choices));
        }
    }
    if let Some(path) = field_picker(ui, choices) {
        if path.field.is_number() { Operation::Scale } else { Operation::Set }.begin(path, modifier, choices);
    }
}

fn owner_title(owner: &str) -> String {
    if owner == MOTOR { "Character Motor".to_owned() } else { owner.to_title_case() }
}

fn change(ui: &mut egui::Ui, operation: Operation, field: &str, modifier: &mut Modifier, choices: &Choices) {
    let path = Path::find(field, choices.registry).ok();
    let title = path.map_or_else(
        || field.to_owned(),
        |path| format!("{}: {}", owner_title(path.owner), path.field.label),
    );
    ui.horizontal(|ui| {
        ui.add_space(8.0);
        match path.filter(|path| choices.has(path.owner)) {
            Some(path) => ui.strong(&title).on_hover_text(&path.field.doc),
            None => ui.weak(&title).on_hover_text("The character lacks this module, so this does nothing."),
        }
    });
    let mut chosen = operation;
    let stays = ui.horizontal(|ui| {
        ui.add_space(20.0);
        ui.add_enabled_ui(path.is_some_and(|path| path.field.is_number()), |ui| {
            egui::ComboBox::from_id_salt("operation").width(64.0).selected_text(operation.label()).show_ui(
                ui,
                |ui| {
                    Operation::ALL
                        .into_iter()
                        .for_each(|option| _ = ui.selectable_value(&mut chosen, option, option.label()));
                },
            );
        });
        let amount = match operation {
            Operation::Scale => modifier.scale.get_mut(field),
            Operation::Add => modifier.add.get_mut(field),
            Operation::Set => None,
        };
        match (amount, modifier.set.get_mut(field), path) {
            (Some(amount), ..) => rows::number(ui, amount, -LARGEST..=LARGEST, 0.01, ""),
            (None, Some(value), Some(path)) => drop(choices.painter.show(ui, path.field, value)),
            (None, value, _) => drop(ui.weak(value.map(|value| value.to_string()).unwrap_or_default())),
        }
        rows::stays(ui, &title)
    });
    if chosen != operation || !stays.inner {
        operation.remove(field, modifier);
    }
    path.filter(|_| chosen != operation).inspect(|path| chosen.begin(*path, modifier, choices));
}

/// The fields of the character's motor and modules, each under its owner.
fn field_picker<'a>(ui: &mut egui::Ui, choices: &Choices<'a>) -> Option<Path<'a>> {
    let mut picked = None;
    ui.horizontal(|ui| {
        ui.add_space(8.0);
        ui.menu_button("➕ Change a value", |ui| {
            let paths = Vec::from_iter(Path::all(choices.registry).filter(|path| choices.has(path.owner)));
            let most = 0.7 * ui.ctx().content_rect().height();
            egui::ScrollArea::vertical().max_height(most).show(ui, |ui| {
                for fields in paths.chunk_by(|one, other| one.owner == other.owner) {
                    ui.menu_button(owner_title(fields[0].owner), |ui| {
                        let (common, own): (Vec<&Path>, Vec<_>) =
                            fields.iter().partition(|path| path.field.is_common());
                        for path in own.into_iter().chain(common) {
                            if ui.button(&path.field.label).on_hover_text(&path.field.doc).clicked() {
                                picked = Some(*path);
                            }
                        }
                    });
                }
            });
        });
    });
    picked
}
