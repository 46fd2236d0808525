//! What a game sees of a model that is shown.

use std::sync::Arc;

use bevy::prelude::*;

use super::cache::Loaded;
use crate::{appearance::Model, motor::CharacterMotor};

/// How far a character's [`Model`] is.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub enum ModelStatus {
    /// Its files are being read. Whatever was shown before still is.
    #[default]
    Loading,
    /// It is shown, and the character has a [`ModelRig`].
    Ready,
    /// The stand-in figure is shown in its place. The log says why.
    Failed,
}

/// On a character: the game animates its model, through [`ModelRig::player`]. No clips are chosen for it, and
/// there are no poses and no IK, until this is removed.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct OwnAnimation;

/// The parts of a character's [`Model`]. It is inserted anew whenever they are spawned anew, so observe
/// `On<Insert, ModelRig>` to put a sword in its hand.
#[derive(Component)]
pub struct ModelRig {
    pub(crate) loaded: Arc<Loaded>,
    /// It has the player, and is fitted to the character.
    pub(super) root: Entity,
    /// Between the root and the joints.
    pub(super) top: Entity,
    pub(super) joints: Vec<Entity>,
}

impl ModelRig {
    /// The entity with the `AnimationPlayer` and the `AnimationGraphHandle`. All of the model is under it.
    pub fn player(&self) -> Entity {
        self.root
    }

    /// The bone of a key, such as `"right_hand"`, or the node of a name.
    pub fn bone(&self, name: &str) -> Option<Entity> {
        let rig = &self.loaded.rig;
        let of_key = Model::BONES
            .iter()
            .zip({ rig.bones }.slots())
            .find_map(|(key, joint)| joint.filter(|_| *key == name));
        Some(
            self.joints
                [of_key.or_else(|| rig.skeleton.joints.iter().position(|joint| joint.name == name))?],
        )
    }

    /// The clip of a name, or of a key such as `"run"`. It stays in place, even if it travels in its file.
    pub fn clip(&self, name: &str) -> Option<Handle<AnimationClip>> {
        let rig = &self.loaded.rig;
        Some(self.loaded.clips[rig.clip_named(name).or_else(|| rig.clips.get(name).copied())?].clone())
    }

    /// The root's transform for a character that stands at some height, which a modifier may have changed.
    pub(super) fn fit(
        &self,
        model: &Model,
        motor: Option<&CharacterMotor>,
        standing_height: f32,
    ) -> Transform {
        let standing = Some(standing_height).filter(|height| *height > 0.0);
        let tuned = motor.map(|motor| motor.height).filter(|height| height.is_normal()).or(standing);
        let tuned = tuned.unwrap_or_else(|| CharacterMotor::default().height);
        let scale = self.loaded.rig.scale(model, tuned) * standing.map_or(1.0, |standing| standing / tuned);
        self.loaded.frame.fit(scale)
    }
}
