//! Motion that is known in advance.

use bevy::prelude::*;

/// The seconds that the level has run, at the start of the coming tick.
#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct LevelClock(pub f64);

/// The script of a body that moves by the [`LevelClock`].
#[derive(Component, Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub velocity: Vec3,
    /// In radians a second. It does not reverse.
    pub spin: Vec3,
    pub start: f64,
    pub reverse_every: Option<f64>,
    /// The seconds of rest at each reversal.
    pub wait: f64,
}

impl Motion {
    /// One that has gone on for so long already that it can be followed back too.
    pub fn steady(velocity: Vec3, spin: Vec3) -> Self {
        Self { velocity, spin, start: -1e5, reverse_every: None, wait: 0.0 }
    }

    /// How long it has moved.
    pub fn running_time(&self, now: f64) -> f64 {
        (now - self.start).max(0.0)
    }

    /// How long it has gone forward, less how long it has gone back.
    pub fn net_time(&self, now: f64) -> f64 {
        let time = self.running_time(now);
        let Some(leg) = self.reverse_every else { return time };
        let into_lap = time % (2.0 * (leg + self.wait));
        let moving = if into_lap <= leg { into_lap } else { (into_lap - self.wait).clamp(leg, 2.0 * leg) };
        leg - (moving - leg).abs()
    }
}

/// A collider of a level's moving piece. Its collision hooks are the level's own, and no game's mistake.
#[derive(Component, Default)]
#[require(avian3d::prelude::ActiveCollisionHooks = avian3d::prelude::ActiveCollisionHooks::FILTER_PAIRS)]
pub(crate) struct Driven;
