//! Where platforms are at another time than the world's, for a stepper that looks ahead.

use avian3d::prelude::*;
use bevy::{
    ecs::system::SystemParam,
    math::{DQuat, DVec3},
    prelude::*,
};

use super::{
    history::PoseHistory,
    motion::{LevelClock, Motion},
    solid::{IsCharacter, Isometry, Solid},
    tweened::Tweened,
};
use crate::geometry::{Bounds, tolerance::TELEPORT_SPEED};

/// A collider or a body that follows a script, or that moved in the last tick and is taken to go on so.
#[derive(Clone)]
struct Platform {
    collider: Entity,
    now: Isometry,
    /// What it turns about.
    pivot: DVec3,
    /// From there to its furthest point, at most.
    radius: f64,
    motion: Motion,
}

impl Platform {
    fn travel(&self, from: f64, to: f64) -> DVec3 {
        self.motion.velocity.as_dvec3() * (self.motion.net_time(to) - self.motion.net_time(from))
    }

    fn pose(&self, from: f64, to: f64) -> Isometry {
        self.carry(self.now, from, to)
    }

    /// Where something goes that is fixed to it.
    fn carry(&self, pose: Isometry, from: f64, to: f64) -> Isometry {
        let spun = self.motion.running_time(to) - self.motion.running_time(from);
        let turn = DQuat::from_scaled_axis(self.motion.spin.as_dvec3() * spun);
        let position = self.pivot + self.travel(from, to) + turn * (pose.position() - self.pivot);
        Isometry::new(position.as_vec3(), (turn * pose.rotation()).as_quat())
    }
}

/// Every platform as of one tick.
#[derive(Clone, Default)]
pub(crate) struct Forecast {
    /// The level's clock at the end of that tick.
    pub time: f64,
    /// By collider.
    platforms: Vec<Platform>,
}

impl Forecast {
    fn platform(&self, collider: Entity) -> Option<&Platform> {
        let index = self.platforms.binary_search_by_key(&collider, |platform| platform.collider).ok()?;
        Some(&self.platforms[index])
    }

    pub(super) fn is_platform(&self, collider: Entity) -> bool {
        self.platform(collider).is_some()
    }

    /// The platforms that may be within `bounds` at a time.
    pub(super) fn near(&self, bounds: Bounds, time: f64) -> impl Iterator<Item = Entity> {
        let is_near = move |platform: &&Platform| {
            let pivot = platform.pivot + platform.travel(self.time, time);
            pivot.clamp(bounds.min, bounds.max).distance(pivot) <= platform.radius
        };
        self.platforms.iter().filter(is_near).map(|platform| platform.collider)
    }

    /// Where something that is fixed to a body or a collider is at a time.
    pub(super) fn carry(&self, carrier: Entity, pose: Isometry, time: f64) -> Isometry {
        self.platform(carrier).map_or(pose, |platform| platform.carry(pose, self.time, time))
    }

    /// A solid in the tick that ends at `time`. What is no platform stands still.
    pub(super) fn place(&self, solid: Solid, time: f64, dt: f64) -> Solid {
        match self.platform(solid.collider) {
            Some(platform) => Solid {
                current: platform.pose(self.time, time),
                previous: platform.pose(self.time, time - dt),
                ..solid
            },
            None => Solid { previous: solid.current, ..solid },
        }
    }
}

/// What a [`Forecast`] is made from.
#[derive(SystemParam)]
pub(crate) struct MovingColliders<'w, 's> {
    tweened: Res<'w, Tweened>,
    clock: Option<Res<'w, LevelClock>>,
    colliders:
        Query<'w, 's, (Entity, Option<&'static Collider>, &'static PoseHistory, Option<&'static ColliderOf>)>,
    bodies:
        Query<'w, 's, (&'static PoseHistory, &'static RigidBody, Option<&'static Motion>, Has<IsCharacter>)>,
}

impl MovingColliders<'_, '_> {
    /// Renews a forecast, after a tick of length `dt`.
    pub fn forecast(&self, forecast: &mut Forecast, dt: f64) {
        forecast.time = self.clock.as_ref().map_or(0.0, |clock| clock.0);
        forecast.platforms.clear();
        forecast.platforms.extend(self.colliders.iter().filter_map(|(collider, shape, history, of)| {
            let owner = of.map_or(collider, |of| of.body);
            let tweened = || [collider, owner].into_iter().find_map(|entity| self.tweened.motion(entity, dt));
            let body = self.bodies.get(owner).ok();
            let (pivot, motion) = match body {
                Some((_, kind, _, is_character)) if is_character || kind.is_dynamic() => None,
                Some((body, _, Some(script), _)) => body.current.map(|pose| (pose.position(), *script)),
                _ => tweened()
                    .or_else(|| body.and_then(|(body, ..)| steady(body, dt)))
                    .or_else(|| steady(history, dt)),
            }?;
            let now = history.current?;
            let sphere = shape.map(|shape| shape.shape_scaled().compute_local_bounding_sphere());
            let extent = sphere.map_or(0.0, |sphere| sphere.center.length() + sphere.radius);
            let radius = now.position().distance(pivot) + f64::from(extent);
            Some(Platform { collider, now, pivot, radius, motion })
        }));
        forecast.platforms.sort_unstable_by_key(|platform| platform.collider);
    }
}

/// The pivot and the motion of what moved in the last tick, unless it teleported.
fn steady(history: &PoseHistory, dt: f64) -> Option<(DVec3, Motion)> {
    let (now, before) = history.current.zip(history.previous).filter(|(now, before)| now != before)?;
    let velocity = (now.position() - before.position()) / dt;
    let turn = now.rotation() * before.rotation().inverse();
    let spin = (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() / dt;
    let motion = Motion::steady(velocity.as_vec3(), spin.as_vec3());
    (velocity.length() <= TELEPORT_SPEED).then_some((now.position(), motion))
}
