//! Loading a preset again when a base that it failed on is mended.
//!
//! Bevy follows the dependencies only of an asset that has loaded.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::{
    asset::{AssetLoader, AssetPath, LoadContext, io::Reader},
    prelude::*,
};

/// A base as a load found it: its bytes, or `None` if it was missing.
pub(super) struct Base {
    pub path: AssetPath<'static>,
    pub bytes: Option<Vec<u8>>,
}

/// The loads that have failed, each with the bases that it tried. The loader shares it.
#[derive(Resource, Clone, Default)]
pub(super) struct Failures(Arc<Mutex<Vec<(AssetPath<'static>, Vec<Base>)>>>);

impl Failures {
    pub fn note(&self, preset: AssetPath<'static>, bases: Vec<Base>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((preset, bases));
    }
}

/// A file as it is, which loads whatever is in it. Holding one has Bevy watch the file.
#[derive(Asset, TypePath)]
pub(super) struct Watched(Vec<u8>);

#[derive(TypePath)]
pub(super) struct WatchedLoader;

impl AssetLoader for WatchedLoader {
    type Asset = Watched;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<Watched> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Watched(bytes))
    }
}

pub(super) fn retry_when_mended(
    (server, files, failures): (Res<AssetServer>, Res<Assets<Watched>>, Res<Failures>),
    mut waiting: Local<Vec<(AssetPath<'static>, Vec<(Base, Handle<Watched>)>)>>,
) {
    for (preset, bases) in failures.0.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        let watch = |base: Base| {
            let handle = server.load(base.path.clone());
            (base, handle)
        };
        let bases = bases.into_iter().map(watch).collect();
        waiting.retain(|(known, _)| *known != preset);
        waiting.push((preset, bases));
    }
    let has_changed = |(base, handle): &(Base, Handle<Watched>)| {
        files.get(handle).is_some_and(|file| Some(&file.0) != base.bytes.as_ref())
    };
    for (preset, _) in waiting.extract_if(.., |(_, bases)| bases.iter().any(has_changed)) {
        server.reload(preset);
    }
}
