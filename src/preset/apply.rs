//! Putting a preset on a character, and reading one off it.

use std::sync::Arc;

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::Preset;
use crate::{module::ModuleRegistry, motor::CharacterMotor};

/// Makes an entity the character that a preset describes, as soon as that has loaded.
///
/// Replace the handle to switch presets. Position, velocity and any state that both presets have
/// go on. Modules that only the old preset brought are removed; those that the game added stay.
/// When the file is reloaded, values that were changed on this character are kept.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[require(CharacterMotor)]
pub struct CharacterPreset(pub Handle<Preset>);

/// The preset that a character was last given.
#[derive(Component, Clone)]
pub(super) struct Applied {
    preset: Arc<Preset>,
    /// The modules that the character would not have without a preset.
    /// None if that is all of this preset's.
    brought: Option<Box<[&'static str]>>,
    asset: Option<AssetId<Preset>>,
}

impl Preset {
    /// Makes an entity this character at once, as a switch of [`CharacterPreset`] does, with no asset.
    pub fn apply_to(&self, character: &mut EntityWorldMut) {
        switch(character, Arc::new(self.clone()));
    }

    /// What a character has now. Name, description and unknown modules come from `self`.
    pub(crate) fn as_on(&self, character: EntityRef, registry: &ModuleRegistry) -> Self {
        let modules =
            registry.iter().filter_map(|module| Some((module.info().name, module.read(character)?)));
        Self {
            motor: character
                .get::<CharacterMotor>()
                .map_or_else(|| self.motor.clone(), |motor| registry.motor().read(motor)),
            modules: modules.collect(),
            ..self.clone()
        }
    }

    /// `self`, with every difference between `before` and `edited` carried over.
    pub(crate) fn with_edits(&self, before: &Self, edited: &Self) -> Self {
        let mut merged = self.clone();
        merged.motor.overlay(&edited.motor.changes_from(&before.motor));
        merged
            .modules
            .retain(|name, _| edited.modules.contains_key(name) || !before.modules.contains_key(name));
        for (name, settings) in &edited.modules {
            match (before.modules.get(name), merged.modules.get_mut(name)) {
                (Some(before), Some(merged)) => merged.overlay(&settings.changes_from(before)),
                (Some(before), None) if before == settings => {}
                _ => drop(merged.modules.insert(name, settings.clone())),
            }
        }
        merged
    }

    /// Gives a character these values, and removes the modules that are not here and are `dropped`.
    pub(crate) fn write_to(&self, character: &mut EntityWorldMut, dropped: impl Fn(&str) -> bool) {
        let registry = character.resource::<ModuleRegistry>().clone();
        ModuleRegistry::write_motor(character, &self.motor);
        for module in registry.iter() {
            match self.modules.get(module.info().name) {
                Some(settings) => module.write(character, settings),
                None if dropped(module.info().name) => module.remove(character),
                None => {}
            }
        }
    }
}

/// Gives a character another preset.
pub(crate) fn switch(character: &mut EntityWorldMut, preset: Arc<Preset>) {
    apply(character, preset, false);
}

/// Gives a character a new version of its preset, and keeps what was edited on it.
fn reload(character: &mut EntityWorldMut, preset: Arc<Preset>) {
    apply(character, preset, true);
}

fn apply(character: &mut EntityWorldMut, preset: Arc<Preset>, keeps_edits: bool) {
    let now = preset.as_on(character.as_readonly(), character.resource::<ModuleRegistry>());
    let applied = character.get::<Applied>().cloned();
    let wanted = match applied.as_ref().filter(|_| keeps_edits) {
        Some(applied) => &preset.with_edits(&applied.preset, &now),
        None => &*preset,
    };
    let mut brought = applied.map_or_else(Vec::new, |applied| {
        applied.brought.map_or_else(|| applied.preset.modules.keys().copied().collect(), Vec::from)
    });
    wanted.write_to(character, |name| brought.contains(&name));
    brought.retain(|name| wanted.modules.contains_key(name) && now.modules.contains_key(name));
    brought.extend(wanted.modules.keys().filter(|name| !now.modules.contains_key(*name)));
    let brought = (!brought.iter().eq(preset.modules.keys())).then(|| brought.into());
    character.insert(Applied { preset, brought, asset: None });
}

/// Applies each character's asset when it has loaded, been replaced or changed.
pub(super) fn follow_assets(
    mut commands: Commands,
    (assets, server): (Res<Assets<Preset>>, Res<AssetServer>),
    characters: Query<(Entity, &CharacterPreset, Option<&Applied>)>,
    mut shared: Local<HashMap<AssetId<Preset>, Arc<Preset>>>,
    mut failed: Local<HashSet<AssetId<Preset>>>,
) {
    if assets.is_changed() {
        shared.retain(|id, known| assets.get(*id) == Some(known));
    }
    // A crowd has few presets, so the last one that was found current saves most lookups.
    let mut current = None;
    for (character, handle, applied) in &characters {
        let id = handle.0.id();
        let applied = applied.filter(|applied| applied.asset == Some(id));
        let version = applied.map(|applied| Arc::as_ptr(&applied.preset));
        if version.is_some() && version == current {
            continue;
        }
        let Some(asset) = assets.get(id) else {
            if let Some(path) = handle.0.path().filter(|_| server.load_state(id).is_failed())
                && failed.insert(id)
            {
                warn!("character {character} goes without its preset until {path} can be loaded");
            }
            continue;
        };
        let preset = shared.entry(id).or_insert_with(|| Arc::new(asset.clone()));
        current = Some(Arc::as_ptr(preset));
        if version == current {
            continue;
        }
        let (preset, apply) = (preset.clone(), if applied.is_some() { reload } else { switch });
        commands.entity(character).queue_silenced(move |mut character: EntityWorldMut| {
            apply(&mut character, preset);
            if let Some(mut applied) = character.get_mut::<Applied>() {
                applied.asset = Some(id);
            }
        });
    }
}
