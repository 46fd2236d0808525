//! Whether a character has its preset. A loaded character waits for that.

use bevy::prelude::*;

/// Whether a character has the preset that its [`CharacterPreset`](crate::CharacterPreset) names. It follows even while the
/// game is paused, so a loading screen can wait for it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default)]
// Scenes know it by this path.
#[type_path = "bevy_character_modules::preset::apply"]
#[non_exhaustive]
pub enum PresetStatus {
    /// The asset has yet to load.
    #[default]
    Loading,
    /// The character has it, or one that [`Preset::apply_to`](crate::Preset::apply_to) has given it since.
    Applied,
    /// The asset cannot be loaded. It is applied if the file is mended.
    Failed,
}
