//! A piece's markers, modifiers and pickup, as rows.

use bevy::prelude::*;
use bevy_egui::egui;
use heck::ToTitleCase;

use super::fields::{names, optional_key, row, vector};
use crate::{
    editor::{
        document::Edited,
        panels::{inspector::Inspector, rows, rulebook::LevelNames},
    },
    field::Setting,
    file::{Value, is_same_name},
    level::draft::{Item, Keys, tidy},
    module::{Marker, ModuleRegistry, PlacedMarker},
    rulebook::{Modifiers, Pickup},
};

/// The names that the character and the level know.
struct Known {
    modifiers: Vec<String>,
    meters: Vec<String>,
}

impl Known {
    fn of(world: &mut World) -> Self {
        let rulebook = Edited::selected(world).map(|edited| edited.preset().rulebook).unwrap_or_default();
        let level = world.resource::<LevelNames>();
        let merged = |own: Vec<String>, level: &[String]| {
            std::collections::BTreeSet::from_iter(own.into_iter().chain(level.to_vec())).into_iter().collect()
        };
        Self {
            modifiers: merged(
                rulebook.all_modifiers(world.resource()).into_keys().collect(),
                &level.modifiers,
            ),
            meters: merged(rulebook.meters.into_keys().collect(), &level.meters),
        }
    }
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World, item: &Item, keys: &mut Keys) {
    let (known, placed) = (Known::of(world), item.piece().map_or(&[][..], |piece| &piece.markers));
    let all = world.resource::<ModuleRegistry>().markers();
    let is_modifiers = |marker: &Marker| marker.place().get::<Modifiers>().is_some();
    for own in placed.iter().filter(|own| !is_modifiers(&own.marker)) {
        ui.push_id(own.marker.name, |ui| {
            let title = own.marker.name.to_title_case();
            let head = ui.horizontal(|ui| {
                ui.add_space(8.0);
                ui.label(&title);
                rows::stays(ui, &title)
            });
            match own.get::<Pickup>() {
                Some(_) => pickup(ui, keys, own.marker.name, &known),
                None => values(ui, world, own, keys),
            }
            if !head.inner {
                remove(keys, own.marker.name);
            }
        });
    }
    let lacking = all
        .iter()
        .filter(|marker| !is_modifiers(marker) && placed.iter().all(|own| own.marker.name != marker.name));
    let picked = ui.horizontal(|ui| {
        ui.add_space(8.0);
        rows::signed_picker(
            ui,
            "➕ Marker",
            "Add a marker",
            lacking.map(|marker| (marker.name.to_title_case(), marker)),
        )
    });
    picked.inner.inspect(|marker| put(keys, marker));
    if let Some(marker) = all.iter().find(|marker| is_modifiers(marker)) {
        names(
            ui,
            "Modifiers",
            "They are on while a character is on it, or in it.",
            keys,
            marker.name,
            &known.modifiers,
        );
    }
}

fn remove(keys: &mut Keys, name: &str) {
    let mut tags = keys.names("tags");
    tags.retain(|tag| !is_same_name(tag, name));
    keys.set_names("tags", &tags);
    keys.set(name, None);
}

fn put(keys: &mut Keys, marker: &Marker) {
    /// A belt or a wind of no speed would look broken.
    const SOME_WAY: Vec3 = Vec3::new(0.0, 0.0, -3.0);
    match marker.place().values().pop() {
        _ if marker.is_tag() => {
            keys.set_names("tags", &[keys.names("tags"), vec![marker.name.to_owned()]].concat())
        }
        Some((_, Setting::Vector(Vec3::ZERO))) => keys.set(marker.name, Value::from(SOME_WAY)),
        Some((_, value)) => keys.set(marker.name, value.to_value()),
        None => keys.set(marker.name, Value::from(Keys::default())),
    }
}

fn values(ui: &mut egui::Ui, world: &World, placed: &PlacedMarker, keys: &mut Keys) {
    let Marker { name, .. } = placed.marker;
    for (field, mut value) in placed.values() {
        let label = if placed.marker.has_fields() { &field.label } else { "Value" };
        let is_changed = match &mut value {
            Setting::Vector(own) => vector(ui, label, &field.doc, own, 0.05).is_some(),
            other => {
                row(ui, label, &field.doc, |ui| world.resource::<Inspector>().painter.show(ui, &field, other))
            }
        };
        if is_changed {
            let whole = if placed.marker.has_fields() {
                keys.group(name).with(field.name, value.to_value()).into()
            } else {
                value.to_value()
            };
            remove(keys, name);
            keys.set(name, whole);
        }
    }
}

fn pickup(ui: &mut egui::Ui, keys: &mut Keys, key: &str, known: &Known) {
    let mut own = keys.group(key);
    names(ui, "Turns On", "The modifiers that it turns on.", &mut own, "on", &known.modifiers);
    names(ui, "Turns Off", "The modifiers that it turns off.", &mut own, "off", &known.modifiers);
    let before = own.group("meters");
    let mut meters = before.clone();
    for (name, _) in before.iter() {
        let mut amount = before.number(name).unwrap_or_default();
        let stays = row(ui, name, "What it adds to this meter.", |ui| {
            rows::number(ui, &mut amount, -1e6..=1e6, 0.5, "");
            rows::stays(ui, name)
        });
        if !stays || Some(amount) != before.number(name) {
            meters.set(name, stays.then(|| tidy(amount)));
        }
    }
    let lacking =
        known.meters.iter().filter(|name| before.get(name).is_none()).map(|name| (name.clone(), name));
    if let Some(name) =
        row(ui, "Fills", "The meters that it adds to.", |ui| rows::picker(ui, "Fill a meter", lacking))
    {
        meters.set(name, tidy(50.0));
    }
    if meters != before {
        own.set("meters", Value::from(meters));
    }
    optional_key(ui, "Respawn", "It comes back after this long.", &mut own, "respawn", 3.0);
    if own != keys.group(key) {
        keys.set(key, Value::from(own));
    }
}
