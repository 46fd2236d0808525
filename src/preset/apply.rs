//! Putting a preset on a character, and reading one off it.

use std::sync::Arc;

use bevy::{
    ecs::{change_detection::Tick, entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::Preset;
use crate::{
    appearance::CameraSettings,
    character::{CharacterState, PresetStatus},
    field::Schema,
    module::ModuleRegistry,
    motor::CharacterMotor,
    rulebook::Rulebook,
    scenery::{Column, any_changed},
};

/// Names that no module can have.
const MODEL: &str = "(model)";
const CAMERA: &str = "(camera)";

/// Makes an entity the character that a preset describes, as soon as that has loaded.
///
/// Replace the handle to switch presets. Position, velocity and any state that both presets have
/// go on. Modules that only the old preset brought are removed; those that the game added stay. The same goes
/// for the entries of its [`Rulebook`], its [`Model`](crate::art::Model) and its [`CameraSettings`].
/// When the file is reloaded, values that were changed on this character are kept.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[require(CharacterMotor, PresetStatus)]
#[component(on_insert = note_new_handle)]
pub struct CharacterPreset(pub Handle<Preset>);

/// A character has been given its asset, or a new version of it. Observe it, or read it as a message.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PresetApplied {
    /// The character.
    pub entity: Entity,
}

fn note_new_handle(mut world: DeferredWorld, context: HookContext) {
    let handle = world.get::<CharacterPreset>(context.entity).map(|preset| preset.0.id());
    let is_applied = world.get_mut::<Applied>(context.entity).is_some_and(|mut applied| {
        if let Origin::InPlaceOfAsset(_) = applied.origin {
            applied.origin = Origin::Code;
        }
        Some(applied.origin) == handle.map(Origin::Asset)
    });
    if let Some(mut status) = world.get_mut::<PresetStatus>(context.entity).filter(|_| !is_applied) {
        *status = PresetStatus::Loading;
    }
}

/// The preset that a character was last given.
#[derive(Component, Clone)]
pub(super) struct Applied {
    preset: Arc<Preset>,
    /// The parts that the character would not have without a preset.
    /// None if that is all of this preset's.
    brought: Option<Box<[&'static str]>>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Code,
    Asset(AssetId<Preset>),
    /// With when `CharacterPreset` had last changed by then.
    InPlaceOfAsset(Tick),
}

impl Preset {
    /// Makes an entity this character at once, as a switch of [`CharacterPreset`] does, with no asset.
    /// If it has a `CharacterPreset` too, this stays until that is written again.
    pub fn apply_to(&self, character: &mut EntityWorldMut) {
        switch(character, Arc::new(self.clone()));
    }

    /// The names of its modules, and of its model and its camera if it has them.
    fn parts(&self) -> impl Iterator<Item = &'static str> {
        let others = [self.model.as_ref().map(|_| MODEL), self.camera.as_ref().map(|_| CAMERA)];
        self.modules.keys().copied().chain(others.into_iter().flatten())
    }

    fn has_part(&self, name: &str) -> bool {
        self.parts().any(|part| part == name)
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
            rulebook: character.get().cloned().unwrap_or_default(),
            model: character.get().cloned(),
            camera: character.get::<CameraSettings>().map(|camera| CameraSettings::schema().read(camera)),
            ..self.clone()
        }
    }

    /// `self`, with every difference between `before` and `edited` carried over.
    pub(crate) fn with_edits(&self, before: &Self, edited: &Self) -> Self {
        let mut merged = self.clone();
        if before.name != edited.name {
            merged.name.clone_from(&edited.name);
        }
        if before.description != edited.description {
            merged.description.clone_from(&edited.description);
        }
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
        merged.rulebook.carry_edits(&before.rulebook, &edited.rulebook);
        match (&mut merged.model, &before.model, &edited.model) {
            (Some(merged), Some(before), Some(edited)) => merged.carry_edits(before, edited),
            (merged, before, edited) if before != edited => merged.clone_from(edited),
            _ => {}
        }
        match (&mut merged.camera, &before.camera, &edited.camera) {
            (Some(merged), Some(before), Some(edited)) => merged.overlay(&edited.changes_from(before)),
            (merged, before, edited) if before != edited => merged.clone_from(edited),
            _ => {}
        }
        merged
    }

    /// Gives a character these values, and removes the modules, the model and the camera that are not here and
    /// are `dropped`.
    pub(crate) fn write_to(&self, character: &mut EntityWorldMut, dropped: impl Fn(&str) -> bool) {
        let registry = character.resource::<ModuleRegistry>().clone();
        ModuleRegistry::write_motor(character, &self.motor);
        if !self.rulebook.is_empty() || character.contains::<Rulebook>() {
            character.insert(self.rulebook.clone());
        }
        let camera = self.camera.as_ref().map(|values| {
            let mut camera = CameraSettings::default();
            Schema::write(&mut camera, values);
            camera
        });
        write_part(character, self.model.clone(), dropped(MODEL));
        write_part(character, camera, dropped(CAMERA));
        for module in registry.iter() {
            match self.modules.get(module.info().name) {
                Some(settings) => module.write(character, settings),
                None if dropped(module.info().name) => module.remove(character),
                None => {}
            }
        }
    }
}

/// One that is the same is left alone, so that nothing takes it for a change.
fn write_part<C: Component + PartialEq>(character: &mut EntityWorldMut, part: Option<C>, is_dropped: bool) {
    match part {
        Some(part) if character.get() != Some(&part) => _ = character.insert(part),
        None if is_dropped => _ = character.remove::<C>(),
        _ => {}
    }
}

/// Gives a character another preset.
pub(crate) fn switch(character: &mut EntityWorldMut, preset: Arc<Preset>) {
    apply(character, preset, false);
    let changed_at = character.get_ref::<CharacterPreset>().map(|handle| handle.last_changed());
    if let Ok((mut applied, mut status)) = character.get_components_mut::<(&mut Applied, &mut PresetStatus)>()
    {
        applied.origin = changed_at.map_or(Origin::Code, Origin::InPlaceOfAsset);
        *status = PresetStatus::Applied;
    }
}

fn apply(character: &mut EntityWorldMut, preset: Arc<Preset>, keeps_edits: bool) {
    let now = preset.as_on(character.as_readonly(), character.resource::<ModuleRegistry>());
    let applied = character.get::<Applied>().cloned();
    let wanted = match applied.as_ref().filter(|_| keeps_edits) {
        Some(applied) => &preset.with_edits(&applied.preset, &now),
        None if now.rulebook.is_empty() => &*preset,
        None => {
            let (blank, ledger) = (Rulebook::default(), character.get().and_then(CharacterState::ledger));
            let old = applied.as_ref().map_or(&blank, |applied| &applied.preset.rulebook);
            let is_on = |name: &str| ledger.is_some_and(|ledger| ledger.is_on(name));
            &Preset { rulebook: now.rulebook.switched(old, &preset.rulebook, is_on), ..(*preset).clone() }
        }
    };
    let mut brought = applied.map_or_else(Vec::new, |applied| {
        applied.brought.map_or_else(|| applied.preset.parts().collect(), Vec::from)
    });
    wanted.write_to(character, |name| brought.contains(&name));
    brought.retain(|name| wanted.has_part(name) && now.has_part(name));
    brought.extend(wanted.parts().filter(|name| !now.has_part(name)));
    let brought = (!brought.iter().copied().eq(preset.parts())).then(|| brought.into());
    character.insert(Applied { preset, brought, origin: Origin::Code });
}

/// The assets as characters share them, and those that have been warned of.
#[derive(Resource, Default)]
pub(super) struct KnownAssets {
    shared: HashMap<AssetId<Preset>, Arc<Preset>>,
    failed: HashSet<AssetId<Preset>>,
    /// Whether no character waits for its asset.
    is_settled: bool,
}

/// Applies each character's asset when it has loaded, been replaced or changed.
pub(super) fn follow_assets(
    mut commands: Commands,
    (assets, server): (Res<Assets<Preset>>, Res<AssetServer>),
    mut characters: Query<
        (Entity, Ref<CharacterPreset>, Option<&Applied>, &mut PresetStatus),
        (With<CharacterMotor>, Allow<Disabled>),
    >,
    (handles, motors): (Column<CharacterPreset>, Column<CharacterMotor>),
    known: ResMut<KnownAssets>,
) {
    let KnownAssets { shared, failed, is_settled } = known.into_inner();
    let count = shared.len();
    if assets.is_changed() {
        shared.retain(|id, known| assets.get(*id) == Some(known));
    }
    let was_settled = std::mem::replace(is_settled, true) && shared.len() == count;
    if was_settled && !any_changed(&handles) && !any_changed(&motors) {
        return;
    }
    // A crowd has few presets, so the last one that was found current saves most lookups.
    let mut current = None;
    for (character, handle, applied, mut status) in &mut characters {
        if applied.is_some_and(|applied| applied.origin == Origin::InPlaceOfAsset(handle.last_changed())) {
            continue;
        }
        let id = handle.0.id();
        let applied = applied.filter(|applied| applied.origin == Origin::Asset(id));
        let version = applied.map(|applied| Arc::as_ptr(&applied.preset));
        if version.is_none() || version != current {
            let Some(asset) = assets.get(id) else {
                *is_settled = false;
                let has_failed = server.load_state(id).is_failed();
                status.set_if_neq(if has_failed { PresetStatus::Failed } else { PresetStatus::Loading });
                if let Some(path) = handle.0.path().filter(|_| has_failed && failed.insert(id)) {
                    warn!("character {character} goes without its preset until {path} can be loaded");
                }
                continue;
            };
            let preset = shared.entry(id).or_insert_with(|| Arc::new(asset.clone()));
            current = Some(Arc::as_ptr(preset));
            if version != current {
                commands.entity(character).queue_silenced(apply_asset(preset.clone(), id, applied.is_some()));
            }
        }
        status.set_if_neq(PresetStatus::Applied);
    }
}

/// A new version of the asset that a character has keeps what was edited on it.
fn apply_asset(
    preset: Arc<Preset>,
    asset: AssetId<Preset>,
    is_new_version: bool,
) -> impl EntityCommand<Out = ()> {
    move |mut character: EntityWorldMut| {
        apply(&mut character, preset, is_new_version);
        if let Some(mut applied) = character.get_mut::<Applied>() {
            applied.origin = Origin::Asset(asset);
        }
        let event = PresetApplied { entity: character.id() };
        character.world_scope(|world| {
            world.write_message(event);
            world.trigger(event);
        });
    }
}
