//! The built-in abilities. They use only the crate's public API, so a game's own module can do
//! whatever they do.

use bevy::prelude::*;
use bevy_character_modules::AddModule;

mod air {
    pub mod air_move;
    pub mod dash;
    pub mod dive;
    pub mod glide;
    pub mod ground_pound;
    pub mod wall_run;
    pub mod wall_slide;
}
pub(crate) mod carriers {
    pub mod platform_ride;
}
pub(crate) mod climbing {
    pub mod climb_wall;
    pub mod face;
    pub mod grip;
    pub mod ladder;
    pub mod ledge;
    pub mod ledge_grab;
    pub mod ledge_shimmy;
    pub mod ledge_way;
    pub mod lip_grab;
    pub mod mantle;
    mod one_way;
    pub mod rails;
    pub mod route;
    pub mod search;
}
pub(crate) mod ground {
    pub mod crouch_slide;
    pub mod drop_through;
    pub mod ground_move;
    pub mod skid;
    pub mod slope_slide;
    pub mod strafe_move;
}
mod jumps {
    pub mod air_jump;
    pub mod backflip;
    pub mod chain_jump;
    pub mod jump;
    pub mod long_jump;
    pub mod side_flip;
    pub mod wall_jump;
}
pub(crate) mod other {
    mod bank;
    pub mod fly;
    pub mod footsteps;
    pub mod knockback;
    pub mod plane_lock;
    pub mod root_motion;
    pub mod swim;
    pub mod wind_drift;
}
mod stances {
    pub mod crouch;
    pub mod sprint;
    pub mod switch;
}
pub(crate) mod traversal {
    pub mod balance;
    pub mod dismount;
    pub mod grind;
    pub mod monkey_bars;
    mod pendulum;
    pub mod pole;
    pub mod rider;
    pub mod roll;
    pub mod swing;
    pub mod tether;
    pub mod track;
    pub mod vault;
    pub mod zipline;
}

pub use air::air_move::AirControl;
pub use carriers::platform_ride::KeptVelocity;
pub use ground::ground_move::{Facing, Steering};
pub use stances::switch::ButtonMode;

/// Registers each module from its one line, and exports those of 0.1. A later one is exported by topic
/// in `lib.rs`, since a new name here could clash with a game's own.
macro_rules! register {
    ($($family:ident::$file:ident::$module:ident,)* [later] $($later:path,)*) => {
        $(pub use $family::$file::$module;)*

        pub(crate) fn plugin(app: &mut App) {
            $(app.add_module::<$module>();)*
            $(app.add_module::<$later>();)*
        }
    };
}

register! {
    air::air_move::AirMove,
    air::dash::Dash,
    air::dive::Dive,
    air::glide::Glide,
    air::ground_pound::GroundPound,
    air::wall_run::WallRun,
    air::wall_slide::WallSlide,
    carriers::platform_ride::PlatformRide,
    climbing::climb_wall::ClimbWall,
    climbing::ladder::Ladder,
    climbing::ledge_grab::LedgeGrab,
    climbing::ledge_shimmy::LedgeShimmy,
    climbing::mantle::Mantle,
    ground::crouch_slide::CrouchSlide,
    ground::ground_move::GroundMove,
    ground::skid::Skid,
    ground::slope_slide::SlopeSlide,
    ground::strafe_move::StrafeMove,
    jumps::air_jump::AirJump,
    jumps::backflip::Backflip,
    jumps::chain_jump::ChainJump,
    jumps::jump::Jump,
    jumps::long_jump::LongJump,
    jumps::side_flip::SideFlip,
    jumps::wall_jump::WallJump,
    other::fly::Fly,
    other::knockback::Knockback,
    other::root_motion::RootMotion,
    other::swim::Swim,
    stances::crouch::Crouch,
    stances::sprint::Sprint,
    [later]
    climbing::lip_grab::LipGrab,
    ground::drop_through::DropThrough,
    other::footsteps::Footsteps,
    other::plane_lock::PlaneLock,
    other::wind_drift::WindDrift,
    traversal::balance::Balance,
    traversal::grind::Grind,
    traversal::monkey_bars::MonkeyBars,
    traversal::pole::Pole,
    traversal::roll::Roll,
    traversal::swing::Swing,
    traversal::vault::Vault,
    traversal::zipline::Zipline,
}
