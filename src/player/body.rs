//! What is drawn for a character by this crate: its figure or its model.

use bevy::prelude::*;

/// The child that all of it is under.
#[derive(Component)]
#[cfg_attr(
    not(any(feature = "camera", feature = "model")),
    allow(dead_code, reason = "only those look under it")
)]
pub(super) struct Body(pub Entity);

/// Asks for a figure in place of a model that cannot be shown.
#[derive(Component)]
#[require(Visibility)]
#[cfg_attr(not(feature = "model"), allow(dead_code, reason = "only a model can fail"))]
pub(super) struct NeedsStandIn;

/// The time that poses blend by: the game's, or the real one while that stands still, so that a paused or
/// rewound character takes its pose too.
#[cfg(feature = "model")]
pub(super) fn blend_time(game: &Time, real: &Time<Real>) -> f32 {
    if game.delta().is_zero() { real.delta_secs() } else { game.delta_secs() }
}

/// How much of the way to a new pose is gone in some seconds.
pub(super) fn pose_blend(dt: f32) -> f32 {
    1.0 - ops::exp(-22.0 * dt)
}
