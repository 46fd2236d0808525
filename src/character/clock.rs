//! When avian has stepped, and for how long.

use bevy::prelude::*;

/// The steps that avian takes. Its clock cannot tell: avian takes one more step after it is paused,
/// and characters must move whenever platforms do.
#[derive(Resource)]
pub(super) struct PhysicsStep {
    /// The length of the latest, in seconds.
    pub dt: f64,
    /// Whether characters have yet to follow it.
    is_due: bool,
    /// The ticks in a row that have had none.
    pub missed: u32,
}

impl Default for PhysicsStep {
    fn default() -> Self {
        Self { dt: Time::<Fixed>::default().timestep().as_secs_f64(), is_due: false, missed: 0 }
    }
}

pub(super) fn note_step(time: Res<Time>, mut step: ResMut<PhysicsStep>) {
    if !time.delta().is_zero() {
        *step = PhysicsStep { dt: time.delta_secs_f64(), is_due: true, missed: 0 };
    }
}

pub(super) fn forget_step(mut step: ResMut<PhysicsStep>) {
    if !std::mem::take(&mut step.is_due) {
        step.missed = step.missed.saturating_add(1);
    }
}

pub(super) fn physics_stepped(step: Res<PhysicsStep>) -> bool {
    step.is_due
}
