//! A model as it will be used: what is set by hand, and what is found for the rest.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{
    bones::Bones,
    bones_by_name, bones_by_shape,
    keys::{self, IDLE, Key, RUN, WALK},
    library::{self, NamedClip},
    motion::Motion,
    skeleton::Skeleton,
    words::without_namespace,
};
use crate::{
    appearance::Model,
    file::{Findings, Problem, Severity, gltf::Gltf, is_same_name, near_miss, suggestion},
    module::ModuleRegistry,
};

/// A stride that is faster than this, in heights a second, is a run.
const RUNNING: f32 = 1.4;

#[derive(Clone, Debug)]
pub(crate) struct Rig {
    pub skeleton: Skeleton,
    pub bones: Bones,
    pub is_humanoid: bool,
    /// In degrees.
    pub turn: f32,
    pub library: Vec<NamedClip>,
    pub keys: Vec<Key>,
    /// For each key that has a clip, its place in the library.
    pub clips: BTreeMap<String, usize>,
}

impl Rig {
    /// From the files on disk.
    #[cfg(feature = "cli")]
    pub fn read(model: &Model, registry: &ModuleRegistry, findings: &Findings) -> Option<Self> {
        let read = |file: &String| Gltf::read(file.as_ref());
        let own = findings.note(read(&model.file))?;
        own.missing_images(model.file.as_ref())
            .for_each(|cause| findings.add(Problem::error(&model.file, cause)));
        Self::new(model, &own, model.clip_files.iter().map(read), registry, findings)
    }

    /// A fault in a name or in a further file is noted, and the rest still works.
    pub fn new(
        model: &Model,
        own: &Gltf,
        clip_files: impl Iterator<Item = Result<Gltf, Problem>>,
        registry: &ModuleRegistry,
        findings: &Findings,
    ) -> Option<Self> {
        let parts =
            |gltf: &Gltf| gltf.scene(None).and_then(|scene| Ok((Skeleton::of(&scene)?, scene.clips()?)));
        let (skeleton, clips) =
            findings.note(parts(own).map_err(|cause| Problem::error(&model.file, cause)))?;
        findings.note(skeleton.bounds.ok_or_else(|| {
            Problem::error(&model.file, "has no mesh. A file of clips alone goes in clip_files")
        }))?;
        let mut library = Vec::new();
        library::add(&mut library, &model.file, clips, true);
        for (file, gltf) in model.clip_files.iter().zip(clip_files) {
            let fitted = |gltf: Gltf| {
                let (from, clips) = parts(&gltf).map_err(|cause| Problem::error(file, cause))?;
                let cause = if clips.is_empty() {
                    "has no clips"
                } else {
                    "its clips are for bones of other names than the model's"
                };
                let clips = Vec::from_iter(
                    clips.into_iter().filter_map(|clip| library::retarget(clip, &from, &skeleton)),
                );
                if clips.is_empty() { Err(Problem::error(file, cause)) } else { Ok(clips) }
            };
            library::add(&mut library, file, findings.note(gltf.and_then(fitted)).unwrap_or_default(), false);
        }

        let bones = choose_bones(model, &skeleton, findings);
        let turn = model
            .turn
            .filter(|turn| turn.is_finite())
            .unwrap_or_else(|| turn_to_face(bones.forward(&skeleton)));
        let forward = Quat::from_rotation_y(-turn.to_radians()) * Vec3::NEG_Z;
        library.iter_mut().for_each(|it| it.motion = Motion::of(&it.clip, &skeleton, &bones, forward));
        let keys = keys::all(registry);
        let clips = keys::assign(&keys, &library);
        let mut rig =
            Self { is_humanoid: bones.is_humanoid(&skeleton), skeleton, bones, turn, library, keys, clips };
        rig.guess_nameless_clips();
        rig.choose_clips(model, findings);
        rig.centre_clips();
        Some(rig)
    }

    /// The clip of a name, or of a file.
    pub fn clip_named(&self, name: &str) -> Option<usize> {
        let tests: [fn(&NamedClip, &str) -> bool; 4] = [
            |clip, name| clip.name == name,
            |clip, name| is_same_name(&clip.name, name),
            NamedClip::is_in,
            |clip, name| is_same_name(without_namespace(&clip.clip.name), name),
        ];
        tests.iter().find_map(|test| self.library.iter().position(|clip| test(clip, name)))
    }

    /// What to say of a clip that is not there.
    pub fn lacks_clip(&self, name: &str) -> String {
        let known = Vec::from_iter(self.library.iter().map(|clip| clip.name.as_str()));
        format!("has no clip {name:?}; {}", suggestion(name, &known))
    }

    /// Metres for each of its units, on a motor of some height.
    pub fn scale(&self, model: &Model, height: f32) -> f32 {
        model
            .scale
            .filter(|scale| scale.is_normal() && *scale > 0.0)
            .unwrap_or(height / self.skeleton.height())
    }

    /// The model, with all that was found filled in.
    #[cfg(feature = "cli")]
    pub fn filled(&self, model: &Model, height: f32) -> Model {
        let mut filled =
            Model { scale: Some(self.scale(model, height)), turn: Some(self.turn), ..model.clone() };
        filled
            .clips
            .extend(self.clips.iter().map(|(key, clip)| (key.clone(), self.library[*clip].name.clone())));
        for (key, joint) in Model::BONES.iter().zip({ self.bones }.slots()) {
            filled
                .bones
                .extend(joint.map(|joint| ((*key).to_owned(), self.skeleton.joints[joint].name.clone())));
        }
        filled
    }

    /// What `check` says of it beside its values.
    #[cfg(feature = "cli")]
    pub fn notes(&self) -> Vec<String> {
        let kind = match self.is_humanoid {
            true => "is a humanoid: it takes the stand-in's poses where it has no clip, and has IK",
            false => "is no humanoid: it plays its nearest clip, and has no IK",
        };
        let unused = (0..self.library.len()).filter(|clip| !self.clips.values().any(|used| used == clip));
        let unused = Vec::from_iter(unused.map(|clip| self.library[clip].name.as_str()));
        let lacks = |keys: &[&str]| {
            keys.iter()
                .all(|key| !self.clips.contains_key(*key))
                .then(|| format!("has no clip for {}", keys.join(" or ")))
        };
        let notes = [
            Some(kind.to_owned()),
            lacks(&[IDLE]),
            lacks(&[WALK, RUN]),
            (!unused.is_empty()).then(|| format!("no key has the clips {unused:?}")),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Some animators stand every clip a step away from the pose at rest.
    fn centre_clips(&mut self) {
        /// Hips that idle further than this part of the height from their place at rest are misplaced.
        const ASIDE: f32 = 0.06;
        let idle = self.clips.get(IDLE).map(|idle| self.library[*idle].motion.stands_at);
        if let Some(offset) = idle.filter(|offset| offset.length() > ASIDE * self.skeleton.height()) {
            self.library.iter_mut().for_each(|clip| clip.motion.centre(offset));
        }
    }

    /// A cycle whose name says nothing is known by its feet.
    fn guess_nameless_clips(&mut self) {
        if !self.clips.is_empty() || !self.is_humanoid {
            return;
        }
        for (place, NamedClip { clip, motion, .. }) in self.library.iter().enumerate() {
            let key = match motion.speed.map(|speed| speed / self.skeleton.height()) {
                None => IDLE,
                Some(pace) if pace < RUNNING => WALK,
                Some(_) => RUN,
            };
            if library::is_blank(&clip.name) && motion.is_cyclic && (key != IDLE || motion.apex.is_none()) {
                self.clips.entry(key.to_owned()).or_insert(place);
            }
        }
    }

    fn choose_clips(&mut self, model: &Model, findings: &Findings) {
        let mut chosen = BTreeMap::new();
        for (key, name) in &model.clips {
            let place = format!("{}: clips.{key}", model.file);
            let clip = self.clip_named(name).filter(|_| !name.is_empty());
            if clip.is_none() && !name.is_empty() {
                findings.add(Problem::error(&place, self.lacks_clip(name)));
            }
            let known = Vec::from_iter(
                self.keys
                    .iter()
                    .flat_map(|key| &key.names)
                    .chain(self.keys.iter().map(|it| &it.name))
                    .map(String::as_str),
            );
            if !known.contains(&key.as_str()) {
                // It may be for a game's own module, or for `PlayClip`.
                let hint = near_miss(key, &known)
                    .map(|meant| format!("; did you mean {meant:?}?"))
                    .unwrap_or_default();
                findings.add(Problem::new(
                    Severity::Warning,
                    place,
                    format!("no module uses this key{hint}"),
                ));
            }
            chosen.insert(key.clone(), clip);
        }
        // A key that has no clip of its own takes one that is set for another of its names.
        for key in self.keys.iter().filter(|key| !key.is_plain) {
            let inherited = key.names.iter().find_map(|name| *chosen.get(name)?);
            self.clips.extend(inherited.map(|clip| (key.name.clone(), clip)));
        }
        for (key, clip) in chosen {
            match clip {
                Some(clip) => self.clips.insert(key, clip),
                None => self.clips.remove(&key),
            };
        }
    }
}

fn choose_bones(model: &Model, skeleton: &Skeleton, findings: &Findings) -> Bones {
    let mut bones = bones_by_name::find(skeleton);
    // In a mirrored armature, the bones that are named left are on the right.
    if bones
        .legs
        .iter()
        .all(|leg| leg.upper.is_some_and(|leg| skeleton.joints[leg].matrix.determinant() < 0.0))
    {
        bones.arms.reverse();
        bones.legs.reverse();
    }
    let has_all_limbs = bones.arms.iter().chain(&bones.legs).all(|limb| limb.upper.is_some());
    let lacks_joints = bones.arms.iter().chain(&bones.legs).any(|limb| limb.lower.is_none());
    if let Some(shaped) = bones_by_shape::find(skeleton)
        .filter(|it| !has_all_limbs || (lacks_joints && it.legs[0].end.is_some()))
    {
        // Names know better than shape which side is the left.
        let is_mirrored =
            bones.forward(skeleton).zip(shaped.forward(skeleton)).is_some_and(|(a, b)| a.dot(b) < 0.0);
        let sided = |[left, right]: [_; 2]| if is_mirrored { [right, left] } else { [left, right] };
        let found = sided(shaped.arms).into_iter().chain(sided(shaped.legs));
        for (own, found) in bones.arms.iter_mut().chain(&mut bones.legs).zip(found) {
            *own = if own.upper.is_none() || (own.lower.is_none() && found.end.is_some()) {
                found
            } else {
                *own
            };
        }
    }
    let names = Vec::from_iter(skeleton.joints.iter().map(|joint| joint.name.as_str()));
    let tests: [fn(&str, &str) -> bool; 2] =
        [|own, name| own == name, |own, name| is_same_name(without_namespace(own), name)];
    let set_by_hand = |bones: &mut Bones| {
        for (key, slot) in Model::BONES.iter().zip(bones.slots()) {
            let Some(name) = model.bones.get(*key) else { continue };
            match tests.iter().find_map(|test| names.iter().position(|own| test(own, name))) {
                _ if name.is_empty() => *slot = None,
                Some(joint) => *slot = Some(joint),
                None => findings.add(Problem::error(
                    format!("{}: bones.{key}", model.file),
                    format!("has no node {name:?}; {}", suggestion(name, &names)),
                )),
            }
        }
    };
    // Before, since the trunk is found from the limbs, and after, since it may be set to none.
    set_by_hand(&mut bones);
    bones.complete_trunk(skeleton);
    set_by_hand(&mut bones);
    for key in model.bones.keys().filter(|key| !Model::BONES.contains(&key.as_str())) {
        findings.add(Problem::error(
            format!("{}: bones.{key}", model.file),
            format!("unknown key; {}", suggestion(key, Model::BONES)),
        ));
    }
    bones
}

/// In whole degrees, and a quarter turn if it is near one. glTF's own front is +Z.
fn turn_to_face(forward: Option<Vec3>) -> f32 {
    const SNAP: f32 = 20.0;
    let forward = forward.unwrap_or(Vec3::Z);
    let turn = ops::atan2(forward.x, -forward.z).to_degrees();
    let quarter = 90.0 * (turn / 90.0).round();
    let turn = if (turn - quarter).abs() < SNAP { quarter } else { turn.round() };
    if turn <= -180.0 { 180.0 } else { turn + 0.0 }
}

/// What a glTF file is likely for.
#[cfg(feature = "cli")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content {
    Level,
    Character,
    /// Clips, and no mesh.
    Clips,
}

/// A file is a character if most of it is one skinned or jointed body. A level may have a flag or a statue in it.
#[cfg(feature = "cli")]
pub(crate) fn content_of(gltf: &Gltf) -> Content {
    /// A level is over this many times as large as any skeleton in it.
    const LARGER: f32 = 4.0;
    let Ok(scene) = gltf.scene(None) else { return Content::Level };
    let Ok(skeleton) = Skeleton::of(&scene) else { return Content::Level };
    let has_clips = scene.clips().is_ok_and(|clips| !clips.is_empty());
    if skeleton.bounds.is_none() {
        return if has_clips { Content::Clips } else { Content::Level };
    }
    let mut named = bones_by_name::find(&skeleton);
    let has_legs = named.legs.iter().all(|leg| leg.upper.is_some());
    let is_skinned = skeleton.joints.iter().any(|joint| joint.is_skinned);
    let skinned = skeleton.deforming().filter(|&joint| is_skinned && skeleton.joints[joint].extent.is_none());
    let body = Vec::from_iter(skinned.chain(named.slots().flat_map(|joint| *joint).filter(|_| has_legs)));
    let span =
        body.iter().map(|&joint| skeleton.place(joint).distance(skeleton.place(body[0]))).fold(0.0, f32::max);
    let is_all_skin = is_skinned && has_clips && skeleton.joints.iter().all(|joint| joint.extent.is_none());
    if is_all_skin || 2.0 * span * LARGER > skeleton.span { Content::Character } else { Content::Level }
}
