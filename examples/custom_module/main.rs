//! The editor and the command line, with a module of our own. Hold Q to fly.
//!
//! ```sh
//! cargo run --example custom_module --features editor -- \
//!     examples/custom_module/jetpack.preset.ron --level examples/custom_module/tower.level.ron
//! ```

use bevy_character_modules::{AddModule, cli};

#[cfg(feature = "editor")]
mod gauge;
mod jetpack;
mod pickups;

fn main() -> std::process::ExitCode {
    cli::run(|app| {
        app.add_module::<jetpack::Jetpack>().add_plugins(pickups::plugin);
        #[cfg(feature = "editor")]
        app.add_plugins(gauge::plugin);
    })
}
