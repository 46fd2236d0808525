//! Presets through the asset server.

use std::path::{Path, PathBuf};

use bevy::{
    asset::{
        AssetLoader, AssetPath, AssetTrackingSystems, LoadContext,
        io::{Reader, VecReader, embedded::EmbeddedAssetRegistry},
    },
    ecs::schedule::InternedScheduleLabel,
    prelude::*,
};
use bevy_common_assets::{json::JsonAssetPlugin, ron::RonAssetPlugin};
use serde::Deserialize;

use super::{
    Preset, apply, built_in,
    lineage::Lineage,
    retry::{self, Base, Failures, Watched, WatchedLoader},
};
use crate::{
    character::CharacterSystems,
    file::{self, Findings, Format, Node, Problem, Problems, Severity, Value},
    module::ModuleRegistry,
};

const EXTENSIONS: [&str; 2] = ["preset.ron", "preset.json"];

/// One file as bevy_common_assets parses it, before it is checked against the modules.
#[derive(Asset, TypePath, Deserialize)]
#[serde(transparent)]
struct RonPresetFile(Value);

/// A type of its own, because a nested load picks its loader by the type alone.
#[derive(Asset, TypePath, Deserialize)]
#[serde(transparent)]
struct JsonPresetFile(Value);

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.register_type::<apply::CharacterPreset>()
        .register_type::<crate::character::PresetStatus>()
        .add_message::<apply::PresetApplied>();
    if !app.world().contains_resource::<AssetServer>() {
        app.add_observer(|_: On<Add, apply::CharacterPreset>| {
            error_once!("presets need Bevy's `AssetPlugin`, added before `CharacterModulesPlugin`");
        });
        return;
    }
    app.add_plugins((
        RonAssetPlugin::<RonPresetFile>::new(&EXTENSIONS[..1]),
        JsonAssetPlugin::<JsonPresetFile>::new(&EXTENSIONS[1..]),
    ))
    .init_asset::<Preset>()
    .init_asset::<Watched>()
    .register_asset_loader(WatchedLoader)
    .init_resource::<Failures>()
    .init_resource::<apply::KnownAssets>()
    .preregister_asset_loader::<PresetLoader>(&EXTENSIONS)
    .add_systems(schedule, apply::follow_assets.in_set(CharacterSystems::Presets))
    .add_systems(
        PreUpdate,
        (retry::retry_when_mended, apply::follow_assets)
            .in_set(CharacterSystems::Presets)
            .after(AssetTrackingSystems),
    );
    if let Some(embedded) = app.world().get_resource::<EmbeddedAssetRegistry>() {
        for preset in built_in::ALL {
            embedded.insert_asset(
                PathBuf::new(),
                AssetPath::parse(preset.asset_path).path(),
                preset.text.as_bytes(),
            );
        }
    }
}

/// The loader waits until now, when every plugin has added its modules.
pub(crate) fn finish(app: &mut App) {
    if app.world().contains_resource::<Assets<Preset>>() {
        let registry = app.world().resource::<ModuleRegistry>().clone();
        let failures = app.world().resource::<Failures>().clone();
        app.register_asset_loader(PresetLoader { registry, failures });
    }
}

#[derive(TypePath)]
struct PresetLoader {
    registry: ModuleRegistry,
    failures: Failures,
}

impl AssetLoader for PresetLoader {
    type Asset = Preset;
    type Settings = ();
    type Error = Problems;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Preset, Problems> {
        let mut bases = Vec::new();
        let loaded = self.load_lineage(reader, context, &mut bases).await;
        if loaded.is_err() && !bases.is_empty() {
            self.failures.note(context.path().clone_owned(), bases);
        }
        loaded
    }

    fn extensions(&self) -> &[&str] {
        &EXTENSIONS
    }
}

impl PresetLoader {
    /// `bases` gains each base that is tried.
    async fn load_lineage(
        &self,
        reader: &mut dyn Reader,
        context: &mut LoadContext<'_>,
        bases: &mut Vec<Base>,
    ) -> Result<Preset, Problems> {
        let mut path = context.path().clone_owned();
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await.map_err(|cause| Problem::error(&path, cause))?;
        let mut files = vec![(path.to_string(), parse(&path, &bytes, context).await?)];

        // Findings cannot be held across an await, so each base that is fetched starts a new reading.
        let mut missing = None;
        loop {
            let base = match self.read(&files, missing.take())? {
                Reading::Whole(preset) => return Ok(*preset),
                Reading::Needs(base) => base,
            };
            // Only one that names its source is parsed, since a file's name may have a `#`.
            path = match AssetPath::try_parse(&base).ok().filter(|_| base.contains("://")) {
                Some(elsewhere) => elsewhere.into_owned(),
                None => path.resolve_embed(&AssetPath::from_path(Path::new(&base))),
            };
            let name = path.to_string();
            // A file that depends on itself overflows the stack at the next reload.
            if let Some(again) = files.iter().find(|(known, _)| *known == name).cloned() {
                files.push(again);
                continue;
            }
            let read = context.read_asset_bytes(path.clone()).await;
            bases.push(Base { path: path.clone(), bytes: read.as_ref().ok().cloned() });
            match read {
                Ok(bytes) => files.push((name, parse(&path, &bytes, context).await?)),
                Err(cause) => missing = Some(format!("the base {name} is missing: {cause}")),
            }
        }
    }

    fn read(&self, files: &[(String, Value)], missing: Option<String>) -> Result<Reading, Problems> {
        let findings = Findings::default();
        let mut lineage = Lineage::new(&self.registry, &findings);
        let mut base = None;
        for (name, value) in files {
            let folder = &name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
            base = lineage.add(name.clone(), folder, &Node::root(value, name, &findings));
        }
        match (base, missing) {
            (_, Some(message)) => lineage.fail(message).unwrap_or(()),
            (Some(base), None) => return Ok(Reading::Needs(base)),
            (None, None) => {}
        }
        let resolved = lineage.resolve();
        let (resolved, warnings) = findings.conclude(resolved, Severity::UnknownModule)?;
        warnings.iter().for_each(|warning| warn!("{warning}"));
        Ok(Reading::Whole(resolved.preset.into()))
    }
}

enum Reading {
    Whole(Box<Preset>),
    Needs(String),
}

/// Cleans the bytes and hands them to bevy_common_assets.
async fn parse(path: &AssetPath<'_>, bytes: &[u8], context: &mut LoadContext<'_>) -> Result<Value, Problem> {
    let (name, format) = (path.to_string(), Format::of(path.path())?);
    let text = file::decode(&name, bytes)?;
    file::check_count(text.as_bytes()).map_err(|cause| Problem::error(&name, cause))?;
    let (reader, load) = (&mut VecReader::new(text.as_bytes().to_vec()), context.load_builder());
    // Under its own path, the asset would depend on itself.
    let parsed = if format == Format::Ron {
        let loaded = load.load_value_from_reader::<RonPresetFile>("unchecked.preset.ron", reader).await;
        loaded.map(|file| file.take().0)
    } else {
        let loaded = load.load_value_from_reader::<JsonPresetFile>("unchecked.preset.json", reader).await;
        loaded.map(|file| file.take().0.of_json())
    };
    // The same parser, run directly, gives the place and the real name, and reads deeper.
    parsed.or_else(|_| file::parse(&name, &text, format))
}
