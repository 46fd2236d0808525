//! The one order in which a character's modules are listed, and finding them by a word.

use bevy_egui::egui;
use egui_phosphor::regular as icon;

use crate::module::{ModuleInfo, RegisteredModule, Slot};

const OTHER: &str = "Other";

/// A state's family, or else its kind.
pub(super) fn family(info: &ModuleInfo) -> String {
    if info.slot == Slot::Movement { info.family.to_owned() } else { format!("{}s", info.slot.kind()) }
}

pub(super) fn icon(info: &ModuleInfo) -> &'static str {
    match (info.slot, info.family) {
        (Slot::Stance, _) => icon::PERSON_ARMS_SPREAD,
        (Slot::Carry, _) => icon::ELEVATOR,
        (Slot::Passive, _) => icon::WIND,
        (_, "Ground") => icon::SNEAKER_MOVE,
        (_, "Jumps") => icon::ARROW_ARC_RIGHT,
        (_, "Air") => icon::PARACHUTE,
        (_, "Climbing") => icon::MOUNTAINS,
        (_, "Traversal") => icon::PATH,
        _ => icon::PUZZLE_PIECE,
    }
}

/// Modules by family, and in each from the highest priority down. The family with the highest comes first.
pub(super) fn grouped(
    modules: impl Iterator<Item = (&'static ModuleInfo, i32)>,
) -> Vec<Vec<&'static ModuleInfo>> {
    let mut modules = Vec::from_iter(modules);
    modules.sort_by_key(|(info, priority)| (std::cmp::Reverse(*priority), info.name));
    let mut groups = Vec::<Vec<&ModuleInfo>>::new();
    for (info, _) in modules {
        match groups.iter_mut().find(|group| family(group[0]) == family(info)) {
            Some(group) => group.push(info),
            None => groups.push(vec![info]),
        }
    }
    let place = |info: &ModuleInfo| crate::editor::style::SLOTS.iter().position(|slot| *slot == info.slot);
    groups.sort_by_key(|group| (place(group[0]), family(group[0]) == OTHER));
    groups
}

pub(super) fn heading(ui: &mut egui::Ui, first: &ModuleInfo) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.weak(icon(first));
        ui.strong(family(first));
    });
}

/// Whether each of some words is in its name, another name for it, its family or its summary.
pub(super) fn is_match(module: &RegisteredModule, words: &str) -> bool {
    let info = module.info();
    let text =
        [&[&info.title(), info.name, info.family, info.summary], module.other_names()].concat().join(" ");
    has_words(&text, words)
}

pub(in crate::editor) fn has_words(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    words
        .to_lowercase()
        .split([' ', '-', '_'])
        .all(|word| text.contains(word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word)))
}
