//! Reading a model's files, once for all the characters that have it.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, Weak},
};

use bevy::{
    animation::AnimationTargetId,
    asset::{AssetLoadFailedEvent, io::file::FileAssetReader},
    prelude::*,
    tasks::IoTaskPool,
};

use super::{baking, cues::Cues, posture::Frame};
use crate::{
    appearance::Model,
    file::{
        Findings, Problems, Severity,
        gltf::{Gltf, Outline, asset_path, load_scene},
    },
    module::ModuleRegistry,
    rig::Rig,
};

/// All that characters of one model share.
pub(crate) struct Loaded {
    pub rig: Rig,
    /// What is wrong with names and further files. It works all the same.
    pub problems: Problems,
    pub(super) scene: Handle<WorldAsset>,
    pub(super) outline: Outline,
    /// For each joint.
    pub(super) targets: Vec<AnimationTargetId>,
    /// For each clip of the library.
    pub(super) clips: Vec<Handle<AnimationClip>>,
    pub(super) cues: Cues,
    pub(super) frame: Frame,
}

/// It is filled when the files have been read.
pub(super) type Reading = OnceLock<Result<Arc<Loaded>, Problems>>;

#[derive(Resource)]
pub(crate) struct ModelCache {
    readings: Vec<(Model, Weak<Reading>)>,
    /// Whether characters may have readings that have been forgotten.
    pub(super) is_stale: bool,
    /// The scenes that Bevy has been asked to load again.
    reloading: Vec<AssetId<WorldAsset>>,
    /// The folder of the assets, on disk.
    root: PathBuf,
}

impl ModelCache {
    pub(super) fn new(app: &App) -> Self {
        let plugins = app.get_added_plugins::<AssetPlugin>();
        let folder = plugins.first().map_or("assets", |plugin| &plugin.file_path);
        let root =
            if cfg!(target_family = "wasm") { PathBuf::new() } else { FileAssetReader::get_base_path() };
        Self { readings: Vec::new(), is_stale: false, reloading: Vec::new(), root: root.join(folder) }
    }

    pub(super) fn get(
        &mut self,
        model: &Model,
        server: &AssetServer,
        registry: &ModuleRegistry,
    ) -> Arc<Reading> {
        let model = Model { scale: None, ..model.clone() };
        self.readings.retain(|(_, reading)| reading.strong_count() > 0);
        if let Some(known) =
            self.readings.iter().find(|(known, _)| *known == model).and_then(|(_, it)| it.upgrade())
        {
            return known;
        }
        let reading = Arc::new(Reading::new());
        self.readings.push((model.clone(), Arc::downgrade(&reading)));
        let (result, root, server, registry) =
            (reading.clone(), self.root.clone(), server.clone(), registry.clone());
        IoTaskPool::get()
            .spawn(async move {
                let loaded = read(&model, &root, &server, &registry).await;
                match &loaded {
                    Ok(loaded) => loaded.problems.iter().for_each(|problem| warn!("{problem}")),
                    Err(problems) => error!("the stand-in takes the place of a model: {problems}"),
                }
                let _ = result.set(loaded.map(Arc::new));
            })
            .detach();
        reading
    }

    /// Gives the whole path of a model's file, which a game names among its assets.
    #[cfg(feature = "editor")]
    pub fn on_disk(world: &World) -> impl Fn(&str) -> String + use<> {
        let root = world.get_resource::<Self>().map(|cache| cache.root.clone()).unwrap_or_default();
        move |file| {
            if file.contains("://") { file.to_owned() } else { crate::appearance::absolute(&root.join(file)) }
        }
    }

    /// Reads a file again, for every model that has it.
    #[cfg(feature = "editor")]
    pub fn reload(&mut self, file: &str, server: &AssetServer) {
        let reloading = &mut self.reloading;
        self.readings.retain(|(model, reading)| match reading.upgrade().as_deref().and_then(Reading::get) {
            // Its own reading waits for Bevy's, so that the two are of the same file.
            Some(Ok(loaded)) if model.file == file => {
                loaded.scene.path().inspect(|path| server.reload(*path));
                reloading.push(loaded.scene.id());
                true
            }
            _ => model.file != file && model.clip_files.iter().all(|other| other != file),
        });
        self.is_stale = true;
    }
}

/// Bevy refuses a whole path, even one that leads into its assets.
fn among_assets<'a>(file: &'a str, root: &Path) -> &'a str {
    Path::new(file).strip_prefix(root).ok().and_then(Path::to_str).unwrap_or(file)
}

async fn read(
    model: &Model,
    root: &Path,
    server: &AssetServer,
    registry: &ModuleRegistry,
) -> Result<Loaded, Problems> {
    let file = among_assets(&model.file, root);
    let own = Gltf::fetch(server, &asset_path(file)).await?;
    let mut others = Vec::new();
    for file in &model.clip_files {
        others.push(Gltf::fetch(server, &asset_path(among_assets(file, root))).await);
    }
    let findings = Findings::default();
    let read = Rig::new(model, &own, others.into_iter(), registry, &findings).zip(own.scene(None).ok());
    let ((rig, scene), problems) = findings.conclude(read, Severity::Error)?;
    let targets = baking::targets(&rig.skeleton);
    Ok(Loaded {
        scene: load_scene(server, file, scene.index),
        outline: Outline::of(&scene),
        clips: baking::bake(&rig, &targets).map(|clip| server.add(clip)).collect(),
        cues: Cues::new(&rig, registry),
        frame: Frame::new(&rig),
        targets,
        problems,
        rig,
    })
}

/// Bevy has loaded a model's file anew, or has failed to.
pub(super) fn follow_reloads(
    (mut changes, mut failures): (
        MessageReader<AssetEvent<WorldAsset>>,
        MessageReader<AssetLoadFailedEvent<WorldAsset>>,
    ),
    mut cache: ResMut<ModelCache>,
) {
    let mut scenes = Vec::from_iter(failures.read().map(|failure| failure.id));
    for change in changes.read() {
        if let AssetEvent::Modified { id } = *change {
            cache.reloading.push(id);
        }
        if let AssetEvent::Modified { id } | AssetEvent::Added { id } = *change {
            scenes.push(id);
        }
    }
    for scene in Vec::from_iter(cache.reloading.extract_if(.., |id| scenes.contains(id))) {
        let is_changed =
            |reading: Arc<Reading>| matches!(reading.get(), Some(Ok(it)) if it.scene.id() == scene);
        cache.readings.retain(|(_, reading)| !reading.upgrade().is_some_and(is_changed));
        cache.is_stale = true;
    }
}
