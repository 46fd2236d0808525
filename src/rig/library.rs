//! The clips of all of a model's files, on the model's own joints.

use std::collections::{BTreeMap, HashMap};

use bevy::prelude::*;

use super::{
    motion::Motion,
    skeleton::Skeleton,
    words::{without_namespace, words},
};
use crate::file::{
    gltf::{Clip, Keys, Track},
    is_same_name,
};

/// Words of the names that tools give a clip when its maker has given none.
const BLANK: &[&str] = &[
    "mixamo",
    "com",
    "armature",
    "action",
    "animation",
    "anim",
    "take",
    "layer",
    "base",
    "scene",
    "unreal",
    "default",
];

#[derive(Clone, Debug)]
pub(crate) struct NamedClip {
    /// No other clip of the model has it.
    pub name: String,
    /// What says most of what it is: its own name, or its file's.
    pub(super) title: String,
    /// The name of its file, without the folder.
    file: String,
    /// It starts at time zero.
    pub clip: Clip,
    pub motion: Motion,
}

impl NamedClip {
    /// Whether it is what `written` asks for by its file: "run.glb" or "all.glb#Run".
    pub(super) fn is_in(&self, written: &str) -> bool {
        let rest = written.rsplit(['/', '\\']).next().and_then(|name| name.strip_prefix(&self.file));
        rest.is_some_and(|rest| {
            rest.is_empty() || rest.strip_prefix('#').is_some_and(|it| is_same_name(it, &self.clip.name))
        })
    }
}

pub(super) fn is_blank(name: &str) -> bool {
    words(name).iter().all(|word| BLANK.contains(&word.as_str()))
}

/// Adds the clips of a file. One that is a file's only clip, or has no name of its own, goes by the file's name.
pub(super) fn add(library: &mut Vec<NamedClip>, path: &str, mut clips: Vec<Clip>, is_models_own: bool) {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    // Exporters leave a clip of one frame beside the real one.
    if clips.iter().all(|clip| is_blank(&clip.name)) && clips.iter().any(|clip| clip.end - clip.start > 0.1) {
        clips.retain(|clip| clip.end - clip.start > 0.1);
    }
    for mut clip in clips {
        start_at_zero(&mut clip);
        let title = if is_blank(&clip.name) { stem.rsplit('@').next().unwrap_or(stem) } else { &clip.name }
            .to_owned();
        let wished = if is_models_own { &clip.name } else { &title };
        let numbered = (2..).map(|number| format!("{stem}#{} {number}", clip.name));
        let mut names = [wished.clone(), format!("{stem}#{}", clip.name)].into_iter().chain(numbered);
        let name = names.find(|name| library.iter().all(|known| known.name != *name)).unwrap_or_default();
        library.push(NamedClip { name, title, file: file.to_owned(), clip, motion: default() });
    }
}

fn start_at_zero(clip: &mut Clip) {
    fn shift<T>(keys: &mut Keys<T>, start: f32) {
        keys.0.iter_mut().for_each(|(time, _)| *time -= start);
    }
    for Track { translation, rotation, scale } in clip.tracks.values_mut() {
        shift(translation, clip.start);
        shift(rotation, clip.start);
        shift(scale, clip.start);
    }
    (clip.start, clip.end) = (0.0, clip.end - clip.start);
}

/// Puts a clip of another file on the joints that have the same names. The model keeps the lengths of its own
/// bones. None if most of the clip's joints are not there.
pub(super) fn retarget(clip: Clip, from: &Skeleton, to: &Skeleton) -> Option<Clip> {
    let plain = |name: &str| {
        let letters =
            String::from_iter(without_namespace(name).to_lowercase().chars().filter(|c| c.is_alphanumeric()));
        letters
            .strip_prefix("mixamorig")
            .map_or(letters.clone(), |rest| rest.trim_start_matches(char::is_numeric).to_owned())
    };
    let joints = to.joints.iter().enumerate().rev().filter(|(_, joint)| !joint.is_skinned);
    let places = HashMap::<_, _>::from_iter(joints.map(|(place, joint)| (plain(&joint.name), place)));
    let twin = |joint: usize| places.get(&plain(&from.joints[joint].name)).copied();
    let pairs = Vec::from_iter(clip.tracks.keys().filter_map(|&joint| Some((joint, twin(joint)?))));
    // A model may lack the fingers, which are most of a rig.
    if 4 * pairs.len() < clip.tracks.len() || pairs.is_empty() {
        return None;
    }
    let length = |skeleton: &Skeleton, joint: usize| {
        skeleton.joints[joint]
            .parent
            .map_or(0.0, |parent| skeleton.place(parent).distance(skeleton.place(joint)))
    };
    let is_inner =
        |joint: usize| from.branch(joint).skip(1).any(|above| pairs.iter().any(|(known, _)| *known == above));
    let inner = pairs.iter().filter(|(joint, _)| is_inner(*joint));
    let lengths = inner.map(|&(joint, twin)| Vec2::new(length(from, joint), length(to, twin))).sum::<Vec2>();
    let size = Some(lengths.y / lengths.x).filter(|size| size.is_normal()).unwrap_or(1.0);

    let frame = |skeleton: &Skeleton, joint: usize| {
        skeleton.joints[joint].parent.map_or(Mat4::IDENTITY, |it| skeleton.joints[it].matrix)
    };
    let mut tracks = BTreeMap::new();
    for &(joint, twin) in &pairs {
        let mut track = Track { scale: default(), ..clip.tracks[&joint].clone() };
        let (old, new) = (frame(from, joint), frame(to, twin));
        let change = new.inverse() * Mat4::from_scale(Vec3::splat(size)) * old;
        let (scale, turn, _) = change.to_scale_rotation_translation();
        if !(change.is_finite() && turn.is_finite()) {
            continue;
        }
        if is_inner(joint) {
            let (old, new) = (from.joints[joint].rest.translation, to.joints[twin].rest.translation);
            let bears_body = 2 * to.subtree(twin).len() > to.joints.len();
            let moved =
                |at: Vec3| if bears_body { at * scale.x.abs() } else { new + (at - old) * scale.x.abs() };
            track.translation.0.iter_mut().for_each(|(_, at)| *at = moved(*at));
        } else {
            // The two files may stand the same bones on differently turned and scaled armatures.
            track.translation.0.iter_mut().for_each(|(_, at)| *at = change.transform_point3(*at));
            track.rotation.0.iter_mut().for_each(|(_, rotation)| *rotation = (turn * *rotation).normalize());
        }
        tracks.insert(twin, track);
    }
    Some(Clip { tracks, ..clip })
}
