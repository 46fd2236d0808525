//! Moving and removing the pieces of a level by its clock.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::scenery::{LevelClock, Motion};

/// Where a piece that has a [`Motion`] starts.
#[derive(Component)]
pub(super) struct Home(pub Vec3);

#[derive(Component)]
pub(super) struct RemoveAt(pub f64);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<LevelClock>().add_systems(FixedPreUpdate, run_level);
}

/// Aims each driven piece at where it must be after this tick, so that it never drifts off its path.
fn run_level(
    mut commands: Commands,
    (time, physics): (Res<Time>, Res<Time<Physics>>),
    mut clock: ResMut<LevelClock>,
    mut driven: Query<(&Home, &Motion, &Position, &mut LinearVelocity, &mut AngularVelocity)>,
    doomed: Query<(Entity, &RemoveAt)>,
) {
    let dt = time.delta_secs_f64() * physics.relative_speed_f64();
    if physics.is_paused() || dt == 0.0 {
        return;
    }
    let start = clock.0;
    let end = start + dt;
    clock.0 = end;
    for (home, motion, position, mut velocity, mut spin) in &mut driven {
        let target = home.0.as_dvec3() + motion.velocity.as_dvec3() * motion.net_time(end);
        velocity.0 = ((target - position.as_dvec3()) / dt).as_vec3();
        spin.0 = motion.spin * ((end - motion.start) / dt).clamp(0.0, 1.0) as f32;
    }
    for (piece, _) in doomed.iter().filter(|(_, remove_at)| start >= remove_at.0 - 1e-6) {
        commands.entity(piece).despawn();
    }
}
