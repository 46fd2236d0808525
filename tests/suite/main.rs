//! The one integration-test binary: each links Bevy.

mod arbiter;
mod harness;
mod modules {
    mod base;
    mod climb_wall;
    mod combined;
    mod crouch;
    mod ladder;
    mod ledge_grab;
    mod mantle;
    mod platform_ride;
}
