//! Compiles the built-in modules outside the crate, which proves that they use only its public API.

#[expect(dead_code, reason = "nothing registers this copy")]
#[path = "../modules/modules.rs"]
pub mod modules;
