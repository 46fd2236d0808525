//! The editor and the command line, with a module of our own:
//!
//! `cargo run --example custom_module --features editor -- examples/custom_module/jetpack.preset.ron`

use bevy_character_modules::{AddModule, cli};

mod jetpack;

fn main() -> std::process::ExitCode {
    cli::run(|app| {
        app.add_module::<jetpack::Jetpack>();
    })
}
