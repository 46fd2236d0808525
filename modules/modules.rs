//! The built-in abilities. They use only the crate's public API, so a game's own module can do
//! whatever they do.

use bevy::prelude::*;
use bevy_character_modules::AddModule;

mod air {
    pub mod air_move;
}
mod carriers {
    pub mod platform_ride;
}
mod climbing {
    pub mod climb_wall;
    mod grip;
    pub mod ladder;
    mod ledge;
    pub mod ledge_grab;
    pub mod mantle;
    mod route;
}
mod ground {
    pub mod ground_move;
}
mod jumps {
    pub mod jump;
}
mod stances {
    pub mod crouch;
    pub mod switch;
}

pub use air::air_move::AirControl;
pub use carriers::platform_ride::KeptVelocity;
pub use ground::ground_move::{Facing, Steering};
pub use stances::switch::ButtonMode;

/// Exports and registers each module from its one line.
macro_rules! register {
    ($($family:ident::$file:ident::$module:ident,)*) => {
        $(pub use $family::$file::$module;)*

        pub(crate) fn plugin(app: &mut App) {
            $(app.add_module::<$module>();)*
        }
    };
}

register! {
    air::air_move::AirMove,
    carriers::platform_ride::PlatformRide,
    climbing::climb_wall::ClimbWall,
    climbing::ladder::Ladder,
    climbing::ledge_grab::LedgeGrab,
    climbing::mantle::Mantle,
    ground::ground_move::GroundMove,
    jumps::jump::Jump,
    stances::crouch::Crouch,
}
