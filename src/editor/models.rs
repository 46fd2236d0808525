//! Giving a character a model and its clips from files, and following those files.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{prelude::*, time::common_conditions::on_real_timer};

use super::{
    dialog::{self, FileKind},
    disk::{Stamp, stamp},
    document::Edited,
    selection::Attention,
};
use crate::{
    appearance::{Model, absolute},
    file::{Findings, Problem, Problems, Severity},
    player::model::ModelCache,
    rig::Rig,
};

pub(super) fn choose(world: &mut World) {
    dialog::ask_path(world, "Open a model (.glb or .gltf)", FileKind::Gltf, None, wear);
}

pub(super) fn choose_clips(world: &mut World) {
    dialog::ask_path(world, "Open a file of clips (.glb or .gltf)", FileKind::Gltf, None, take_clips);
}

/// Makes a file the model of the selected character.
pub(super) fn wear(world: &mut World, path: PathBuf) {
    let model = Model::new(absolute(&path));
    let result = try_on(&model, world).map(|()| set(world, model));
    dialog::report(world, result);
}

/// Adds the clips of a file to the model of the selected character.
pub(super) fn take_clips(world: &mut World, path: PathBuf) {
    let result = with_clips(world, &path).map(|model| set(world, model));
    dialog::report(world, result);
}

/// A file that has a body and clips for the model's own bones may be meant either way, as Mixamo's are.
pub(super) fn wear_or_take_clips(world: &mut World, path: PathBuf) {
    let Some(more) = with_clips(world, &path).ok().filter(|model| model.file != absolute(&path)) else {
        return wear(world, path);
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let question = format!("{name} has a body, and clips that fit the character's model.");
    let answers = vec![
        dialog::answer("Add its clips", move |world| set(world, more)),
        dialog::answer("Use it as the model", move |world| wear(world, path)),
    ];
    dialog::ask(world, question, answers);
}

fn with_clips(world: &mut World, path: &Path) -> Result<Model, Problems> {
    let model = Edited::selected(world).and_then(|edited| edited.preset().model);
    let model = model.ok_or_else(|| {
        Problem::error(path.display(), "has clips and no body. Open the model that they are for first")
    })?;
    let file = ModelCache::on_disk(world)(&model.file);
    try_on(&Model::new(file).clip_file(absolute(path)), world)?;
    Ok(model.clip_file(absolute(path)))
}

/// A file that cannot work is refused before it takes the place of one that does.
fn try_on(model: &Model, world: &World) -> Result<(), Problems> {
    let findings = Findings::default();
    let rig = Rig::read(model, world.resource(), &findings);
    findings.conclude(rig, Severity::Warning).map(drop)
}

fn set(world: &mut World, model: Model) {
    if let Some(mut edited) = Edited::selected(world) {
        debug!("the model is {}", model.file);
        edited.edit(crate::preset::Preset { model: Some(model), ..edited.preset() }, None);
        world.resource_mut::<Attention>().wants_model_card = true;
    }
}

/// Shows a model anew when one of its files changes. In a game, that is for Bevy's own watcher.
pub(super) fn watch_files(app: &mut App) {
    let is_due = resource_exists::<ModelCache>.and_then(on_real_timer(Duration::from_millis(500)));
    app.add_systems(Update, reload_changed.run_if(is_due));
}

fn reload_changed(
    models: Query<&Model>,
    (mut cache, server): (ResMut<ModelCache>, Res<AssetServer>),
    mut stamps: Local<BTreeMap<String, Stamp>>,
) {
    for file in models.iter().flat_map(|model| model.clip_files.iter().chain([&model.file])) {
        let now = stamp(Path::new(file));
        if stamps.insert(file.clone(), now).is_some_and(|seen| seen != now) {
            debug!("reloaded {file}");
            cache.reload(file, &server);
        }
    }
}
