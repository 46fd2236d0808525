//! The inspector and "Why not?" inside a game, with that game's own module:
//! `cargo run --example in_game_editor --features editor`.

use bevy::prelude::*;
use bevy_character_modules::{editor::CharacterEditorPlugin, metadata::ModuleRegistry, prelude::*};

#[path = "custom_module/jetpack.rs"]
mod jetpack;
#[expect(dead_code, reason = "it has a `main` of its own")]
#[path = "minimal.rs"]
mod minimal;
#[path = "custom_module/pickups.rs"]
mod pickups;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, minimal::game, pickups::plugin, CharacterEditorPlugin))
        .add_module::<jetpack::Jetpack>()
        .add_systems(Update, bind_own_buttons)
        .run();
}

/// Gives the jetpack's button the key that it asks for: Q.
fn bind_own_buttons(
    mut players: Query<&mut KeyboardControls, Added<KeyboardControls>>,
    modules: Res<ModuleRegistry>,
) {
    for mut controls in &mut players {
        *controls = controls.clone().with_declared_buttons(&modules);
    }
}
