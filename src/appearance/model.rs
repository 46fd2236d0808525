//! The file that a character is drawn from, and what is set by hand of it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use heck::ToSnakeCase;

use super::paths::joined;
use crate::file::{Node, Value};

const MOST_CLIP_FILES: usize = 1000;

/// Draws and animates this character as a rigged glTF file. It is a preset's `model`, and needs the feature
/// `model`.
///
/// Whatever is not set here is found from the file's names and its shape.
///
/// ```
/// # use bevy_character_modules::art::Model;
/// let hero = Model::new("hero.glb").clip_file("clips/Running.glb").clip("idle", "Idle_Torch");
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Model {
    /// The asset path of a `.glb` or `.gltf` file.
    pub file: String,
    /// Further files, whose clips move bones of the same names.
    pub clip_files: Vec<String>,
    /// Metres for each unit of the file. If it is not set, the model is as tall as the motor.
    pub scale: Option<f32>,
    /// The turn to the left, in degrees, that makes it face -Z.
    pub turn: Option<f32>,
    /// The name of the clip for each key, such as `"run"`. An empty name asks for the stand-in's pose.
    pub clips: BTreeMap<String, String>,
    /// The name of the node for each key, such as `"left_hand"`. An empty name says that there is none.
    pub bones: BTreeMap<String, String>,
}

impl Model {
    /// The keys of [`Self::bones`].
    pub(crate) const BONES: &[&str] = &[
        "hips",
        "spine",
        "head",
        "left_upper_arm",
        "left_lower_arm",
        "left_hand",
        "right_upper_arm",
        "right_lower_arm",
        "right_hand",
        "left_upper_leg",
        "left_lower_leg",
        "left_foot",
        "right_upper_leg",
        "right_lower_leg",
        "right_foot",
    ];

    /// From an asset path.
    pub fn new(file: impl Into<String>) -> Self {
        Self { file: file.into(), ..default() }
    }

    /// Adds to [`Self::clip_files`].
    pub fn clip_file(mut self, file: impl Into<String>) -> Self {
        let file = file.into();
        self.clip_files.extend((!self.clip_files.contains(&file)).then_some(file));
        self
    }

    /// Sets one of [`Self::clips`].
    pub fn clip(mut self, key: &str, name: impl Into<String>) -> Self {
        self.clips.insert(key.to_snake_case(), name.into());
        self
    }

    /// Sets one of [`Self::bones`].
    pub fn bone(mut self, key: &str, name: impl Into<String>) -> Self {
        self.bones.insert(key.to_snake_case(), name.into());
        self
    }

    /// The same, with each file's path changed.
    #[cfg(feature = "cli")]
    pub(crate) fn with_paths(&self, change: impl Fn(&str) -> String) -> Self {
        let clip_files = self.clip_files.iter().map(|file| change(file)).collect();
        Self { file: change(&self.file), clip_files, ..self.clone() }
    }

    /// Takes over every difference between `before` and `edited`.
    pub(crate) fn carry_edits(&mut self, before: &Self, edited: &Self) {
        fn carry<T: PartialEq + Clone>(own: &mut T, before: &T, edited: &T) {
            if before != edited {
                own.clone_from(edited);
            }
        }
        if before.file != edited.file {
            return self.clone_from(edited);
        }
        carry(&mut self.clip_files, &before.clip_files, &edited.clip_files);
        carry(&mut self.scale, &before.scale, &edited.scale);
        carry(&mut self.turn, &before.turn, &edited.turn);
        for (own, before, edited) in
            [(&mut self.clips, &before.clips, &edited.clips), (&mut self.bones, &before.bones, &edited.bones)]
        {
            own.retain(|key, _| edited.contains_key(key) || !before.contains_key(key));
            own.extend(edited.clone().into_iter().filter(|(key, name)| before.get(key) != Some(name)));
        }
    }

    /// All of it, as a file has it.
    #[cfg(any(feature = "cli", test))]
    pub(crate) fn to_value(&self) -> Value {
        let names = |names: &BTreeMap<String, String>| {
            let entries = names.iter().map(|(key, name)| (key.as_str(), Some(name.as_str().into())));
            (!names.is_empty()).then(|| Value::map(entries))
        };
        let files = Value::List(self.clip_files.iter().map(|file| file.as_str().into()).collect());
        Value::map([
            ("file", Some(self.file.as_str().into())),
            ("clip_files", (!self.clip_files.is_empty()).then_some(files)),
            ("scale", self.scale.map(Value::from)),
            ("turn", self.turn.map(Value::from)),
            ("clips", names(&self.clips)),
            ("bones", names(&self.bones)),
        ])
    }
}

/// What one preset file says of the model. One that names a file starts afresh, and one that names none
/// changes the model of its base.
pub(crate) struct ModelPatch(Model);

impl ModelPatch {
    /// Paths are written from `folder`.
    pub fn read(node: &Node, folder: &str) -> Option<Self> {
        let path = |node: &Node| Some(joined(folder, node.name()?));
        if let Value::Text(_) = node.value {
            return Some(Self(Model::new(path(node)?)));
        }
        let fields = node.fields(&["file", "clip_files", "scale", "turn", "clips", "bones"])?;
        let name = |node: &Node| Some(if node.value.is_empty() { "" } else { node.text()? }.to_owned());
        let mut model = Model {
            file: fields.get("file").map_or(Some(String::new()), path)?,
            clip_files: fields.list("clip_files", MOST_CLIP_FILES).iter().filter_map(path).collect(),
            scale: fields.number("scale", 1e-6..=1e6).map(|scale| scale as f32),
            turn: fields.number("turn", -360.0..=360.0).map(|turn| turn as f32),
            ..default()
        };
        if let Some(bones) = fields.get("bones").and_then(|bones| bones.fields(Model::BONES)) {
            model.bones.extend(bones.iter().filter_map(|(key, node)| Some(((*key).to_owned(), name(node)?))));
        }
        let Some(clips) = fields.get("clips") else { return Some(Self(model)) };
        for (key, value) in clips.entries()? {
            let Some(written) = name(&clips.child(key, value)) else { continue };
            // A clip may be named by its file, as "clips/run.glb" or "clips/all.glb#Run".
            let (file, clip) = written.split_at(file_part(&written));
            let file = (!file.is_empty()).then(|| joined(folder, file));
            let file_name = file.as_deref().and_then(|file| file.rsplit('/').next()).unwrap_or_default();
            model = model.clip(key, format!("{file_name}{clip}"));
            let is_listed = model
                .clip_files
                .iter()
                .chain([&model.file])
                .any(|it| it.rsplit('/').next() == Some(file_name));
            model.clip_files.extend(file.filter(|_| !is_listed));
        }
        Some(Self(model))
    }

    /// Fails if there is no file to change the values of.
    pub fn apply_to(&self, model: &mut Option<Model>) -> Result<(), &'static str> {
        let Self(patch) = self;
        if !patch.file.is_empty() {
            *model = Some(patch.clone());
            return Ok(());
        }
        let base = model.as_mut().ok_or("\"file\" is missing")?;
        let clip_files = patch.clip_files.iter().fold(base.clone(), Model::clip_file).clip_files;
        base.carry_edits(&Model::default(), patch);
        base.clip_files = clip_files;
        Ok(())
    }
}

/// The length of the path that a clip's name starts with, if it does.
fn file_part(name: &str) -> usize {
    let name = name.to_ascii_lowercase();
    let end = |ending: &str| format!("{name}#").find(&format!("{ending}#")).map(|start| start + ending.len());
    end(".glb").or_else(|| end(".gltf")).unwrap_or_default()
}
