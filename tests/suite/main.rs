//! The one integration-test binary: each links Bevy.

mod analysis {
    #[cfg(feature = "cli")]
    mod commands;
    mod limits;
    mod reach;
    mod tuning;
}
mod arbiter;
#[cfg(feature = "editor")]
mod art {
    mod cameras;
    mod found;
    #[path = "../../../examples/make_art/art/mod.rs"]
    pub mod generated;
    mod headless;
    mod levels;
    mod models;
    mod quirks;
    mod studio;
}
#[cfg(feature = "camera")]
mod camera;
mod files {
    mod assets;
    #[cfg(feature = "cli")]
    pub mod cli;
    #[cfg(feature = "gltf")]
    mod gltf;
    #[cfg(all(feature = "cli", target_os = "linux"))]
    mod limits;
    mod mutations;
}
mod gauntlet {
    mod engine;
    mod ground;
    mod moving;
    mod props;
    mod shapes;
    mod walls;
}
mod habits {
    mod bodies;
    mod contacts;
    pub mod game;
    mod input;
    mod loading;
    mod physics;
    mod platforms;
    mod reflection;
    mod unsupported;
    #[cfg(feature = "camera")]
    mod views;
}
mod harness;
mod modules {
    mod base;
    mod catalogue;
    mod climb_wall;
    mod combined;
    mod crouch;
    mod hand_overs;
    mod ladder;
    mod ledge_grab;
    mod lip_grab;
    mod mantle;
    mod one_way;
    mod plane_lock;
    mod platform_ride;
    mod wind_drift;
}
mod commands;
mod compositions;
mod cost;
mod custom_module;
mod declaring;
mod input;
mod laws;
mod layout;
mod messaging;
mod presets;
mod released {
    mod game;
    mod literals;
    mod paths;
    mod traces;
}
mod rollback;
mod rules {
    mod files;
    mod level;
    mod meters;
    mod modifiers;
    mod size;
    mod state;
}
mod saving {
    mod damage;
    pub mod exact;
    mod fitting;
    mod frozen;
    mod networked;
}
mod setup;
mod soak;
mod stepper;
mod traversal {
    mod bars;
    mod course;
    mod files;
    mod laws;
    mod paths;
    mod swing;
    mod vault_and_roll;
}
mod twins {
    mod climbing;
    mod ground;
    mod platforming;
    mod ruin;
    mod traversal;
    mod walls;
    mod water;
}
