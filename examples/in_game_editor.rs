//! The inspector and "Why not?" inside a game, with that game's own module:
//! `cargo run --example in_game_editor --features editor`.

use bevy::prelude::*;
use bevy_character_modules::{editor::CharacterEditorPlugin, prelude::*};

#[path = "custom_module/jetpack.rs"]
mod jetpack;
#[expect(dead_code, reason = "it has a `main` of its own")]
#[path = "minimal.rs"]
mod minimal;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, minimal::game, CharacterEditorPlugin))
        .add_module::<jetpack::Jetpack>()
        .run();
}
