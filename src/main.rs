//! The editor and the command line, with the built-in modules.

fn main() -> std::process::ExitCode {
    bevy_character_modules::cli::run(|_| {})
}
