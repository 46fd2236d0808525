//! A level in the world: spawning its pieces and moving them.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    level::{Level, Motion, Piece, Tag},
    shape::Shape,
};
use crate::module::{Climbable, Conveyor, LadderSurface, LaunchPad, NoGrab, Slippery, Water};

/// The seconds that the level has run, at the start of the coming tick.
#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct LevelClock(pub f64);

/// The index of a piece in its level.
#[derive(Component, Clone, Copy)]
pub(crate) struct LevelPiece(pub usize);

#[derive(Component)]
struct Driven {
    home: Vec3,
    motion: Motion,
}

#[derive(Component)]
struct RemoveAt(f64);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<LevelClock>().add_systems(FixedPreUpdate, run_level);
}

impl Level {
    /// Spawns one piece. `dress` sees each entity that has a shape.
    pub(crate) fn spawn_piece(
        &self,
        index: usize,
        world: &mut World,
        dress: &mut dyn FnMut(&mut EntityWorldMut, &Piece),
    ) -> Entity {
        let piece = &self.pieces[index];
        let mut body = world.spawn((LevelPiece(index), piece.pose));
        match (piece.motion, piece.mass) {
            (Some(motion), _) => body.insert((
                RigidBody::Kinematic,
                SleepingDisabled,
                TransformInterpolation,
                Driven { home: piece.pose.translation, motion },
            )),
            (None, Some(mass)) => body.insert((RigidBody::Dynamic, TransformInterpolation, Mass(mass))),
            (None, None) => body.insert(RigidBody::Static),
        };
        if let Some(time) = piece.remove_at {
            body.insert(RemoveAt(time));
        }
        furnish(&mut body, piece, dress);
        body.id()
    }

    /// Where a character starts: the level's own spot, or else on the ground nearest to the origin.
    pub(crate) fn start(&self) -> Vec3 {
        let is_imported = matches!(self.pieces.as_slice(), [Piece { shape: Shape::Parts(_), .. }]);
        self.spawn.or_else(|| is_imported.then(|| self.ground_near_origin()).flatten()).unwrap_or_default()
    }

    /// Each collider with its pose at the start.
    pub(crate) fn colliders(&self) -> impl Iterator<Item = (&Collider, Transform)> + Clone {
        self.pieces.iter().flat_map(|piece| {
            let (parts, origin) = match &piece.shape {
                Shape::Solid(_) => (std::slice::from_ref(piece), Transform::IDENTITY),
                Shape::Parts(parts) => (parts.as_slice(), piece.pose),
            };
            parts.iter().filter_map(move |part| match &part.shape {
                Shape::Solid(collider) => Some((collider, origin * part.pose)),
                Shape::Parts(_) => None,
            })
        })
    }

    fn ground_near_origin(&self) -> Option<Vec3> {
        const HIGH: f32 = 1e4;
        let solids = self.colliders();
        let centers = solids
            .clone()
            .map(|(collider, pose)| collider.aabb(pose.translation, pose.rotation).center().xz());
        let spiral = (0..400).map(|i| Vec2::from_angle(i as f32 * 2.4) * (i as f32).sqrt());
        spiral.chain(centers).find_map(|spot| {
            let from = Vec3::new(spot.x, HIGH, spot.y);
            let hits = solids.clone().filter_map(|(collider, pose)| {
                collider.cast_ray(pose.translation, pose.rotation, from, Vec3::NEG_Y, 2.0 * HIGH, true)
            });
            let (distance, normal) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
            (normal.y.abs() > 0.9).then(|| from + Vec3::NEG_Y * (distance - 0.01))
        })
    }
}

fn furnish(entity: &mut EntityWorldMut, piece: &Piece, dress: &mut dyn FnMut(&mut EntityWorldMut, &Piece)) {
    if let Some(name) = &piece.name {
        entity.insert(Name::new(name.clone()));
    }
    for tag in &piece.tags {
        match tag {
            Tag::Climbable => entity.insert(Climbable),
            Tag::Ladder => entity.insert(LadderSurface),
            Tag::Water => entity.insert((Water, Sensor)),
            Tag::Sensor => entity.insert(Sensor),
            Tag::NoGrab => entity.insert(NoGrab),
            Tag::Slippery => entity.insert(Slippery),
        };
    }
    if let Some(velocity) = piece.conveyor {
        entity.insert(Conveyor(velocity));
    }
    if let Some(velocity) = piece.launch {
        entity.insert(LaunchPad(velocity));
    }
    match &piece.shape {
        Shape::Solid(collider) => {
            // avian takes the inertia from the collider's density, whatever `Mass` says.
            if let Some(mass) = piece.mass {
                entity.insert(ColliderDensity(mass / collider.mass(1.0).max(1e-6)));
            }
            entity.insert(collider.clone());
        }
        Shape::Parts(parts) => {
            entity.with_children(|children| {
                for part in parts {
                    let part = Piece { tags: [&piece.tags[..], &part.tags[..]].concat(), ..part.clone() };
                    furnish(&mut children.spawn(part.pose), &part, dress);
                }
            });
        }
    }
    dress(entity, piece);
}

impl Motion {
    /// How long it has gone forward, less how long it has gone back.
    fn net_time(&self, now: f64) -> f64 {
        let time = (now - self.start).max(0.0);
        self.reverse_every.map_or(time, |leg| leg - (time % (2.0 * leg) - leg).abs())
    }
}

/// Aims each driven piece at where it must be after this tick, so that it never drifts off its path.
fn run_level(
    mut commands: Commands,
    (time, physics): (Res<Time>, Res<Time<Physics>>),
    mut clock: ResMut<LevelClock>,
    mut driven: Query<(&Driven, &Position, &mut LinearVelocity, &mut AngularVelocity)>,
    doomed: Query<(Entity, &RemoveAt)>,
) {
    let dt = time.delta_secs_f64() * physics.relative_speed_f64();
    if physics.is_paused() || dt == 0.0 {
        return;
    }
    let (start, end) = (clock.0, clock.0 + dt);
    clock.0 = end;
    for (driven, position, mut velocity, mut spin) in &mut driven {
        let target = driven.home.as_dvec3() + driven.motion.velocity.as_dvec3() * driven.motion.net_time(end);
        velocity.0 = ((target - position.as_dvec3()) / dt).as_vec3();
        spin.0 = driven.motion.spin * ((end - driven.motion.start) / dt).clamp(0.0, 1.0) as f32;
    }
    for (piece, _) in doomed.iter().filter(|(_, remove_at)| start >= remove_at.0 - 1e-6) {
        commands.entity(piece).despawn();
    }
}
