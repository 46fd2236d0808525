//! What the modules of one character tell each other.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Flight, Gravity, ModuleInfo};
use crate::field::IntentButton;

/// A time on a character's own clock. The default is "never", infinitely long ago.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Moment(pub(crate) f64);

impl Default for Moment {
    fn default() -> Self {
        Self(f64::NEG_INFINITY)
    }
}

impl Moment {
    /// Whether a timing window of so many seconds from this moment may still be open in a tick after `now`. It
    /// is for [`Module::remembers`](crate::authoring::Module::remembers), and errs toward yes.
    pub fn is_recent(self, seconds: f32, now: Self) -> bool {
        /// Windows may be a tick or two longer than they say, in seconds at the slowest rate.
        const SLACK: f64 = 0.5;
        now.0 - self.0 <= f64::from(seconds) + SLACK
    }
}

/// "Never" is written as `None`, since JSON has no infinity.
impl Serialize for Moment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.is_finite().then_some(self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(Self).unwrap_or_default())
    }
}

/// The spot that a climber hangs on. A carrier moves it with its collider.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hold {
    /// What it is: `"ledge"`, `"wall"`, `"ladder"`, or a game's own.
    pub kind: &'static str,
    /// The collider that it is on.
    pub collider: Entity,
    /// Between the hands, in world space.
    pub point: Vec3,
    /// Out of the wall.
    pub normal: Vec3,
}

impl Hold {
    /// A hold on a collider.
    pub fn new(kind: &'static str, collider: Entity, point: Vec3, normal: Vec3) -> Self {
        Self { kind, collider, point, normal }
    }
}

/// The end of a flight on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Landing {
    /// When it happened.
    pub at: Moment,
    /// The name of the flight that it ended.
    pub flight: &'static str,
    /// How fast the body came down.
    pub speed: f32,
    /// The seconds of that tick that were left when the feet met the ground.
    pub time_left: f32,
}

/// A wall, a steep slope or a ceiling that stopped the body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WallHit {
    /// When it happened.
    pub at: Moment,
    /// What was hit.
    pub collider: Entity,
    /// Out of the surface.
    pub normal: Vec3,
    /// The body's velocity just before, as the surface saw it.
    pub velocity: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Running {
    pub info: &'static ModuleInfo,
    pub since: Moment,
}

/// The hits that a body on foot has had at one spot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bumps {
    /// When they will all have been paid for.
    pub until: Moment,
    /// How far it has gone since the last.
    pub strayed: Vec3,
}

/// What holds for one tick only.
pub(crate) struct Notes {
    pub stick: Vec3,
    pub look: Vec3,
    pub speed_scale: f32,
    /// The product of the factors that passive modules have set.
    pub passive_speed_scale: f32,
    pub stance_height: Option<f32>,
    pub phase: (&'static str, f32),
    pub tether: Option<Vec3>,
    /// How far a carrier has turned the body, in radians.
    pub carried_turn: f32,
    /// The speed of the body's moves, had nothing been in their way.
    pub attempted_speed: f32,
    /// The seconds of the tick that are left after a landing.
    pub time_left: f32,
    /// The gravity from before a module published its own, until the arbiter has weighed that.
    pub replaced_gravity: Option<Gravity>,
    /// Whether the module that is being asked to start is one that the game has named.
    pub is_requested: bool,
    /// While the level has made its move and the body has yet to follow: the velocity that waits to convey it.
    pub waiting_to_convey: Option<Vec3>,
}

impl Default for Notes {
    fn default() -> Self {
        Self {
            stick: Vec3::ZERO,
            look: Vec3::NEG_Z,
            speed_scale: 1.0,
            passive_speed_scale: 1.0,
            stance_height: None,
            phase: ("", 0.0),
            tether: None,
            carried_turn: 0.0,
            attempted_speed: 0.0,
            time_left: 0.0,
            replaced_gravity: None,
            is_requested: false,
            waiting_to_convey: None,
        }
    }
}

/// What lasts from tick to tick.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub now: Moment,
    /// The last press of each button, until it is consumed.
    pub presses: SmallVec<[(IntentButton, Moment); 2]>,
    pub running: [Option<Running>; 3],
    pub passives: Vec<Running>,
    pub gravity: Gravity,
    pub flight: Flight,
    pub flight_start: Moment,
    /// Height gained since the flight began.
    pub risen: f32,
    /// Height lost since it last rose, floated, hung or stood.
    pub fallen: f32,
    /// How far carriers have turned it in all, in degrees.
    pub carried_angle: f32,
    /// The presses of the last tick, if its input was packed.
    pub last_packed: Option<u32>,
    pub grounded_at: Moment,
    pub landing: Landing,
    /// The first hit of the latest contact.
    pub wall_hit: Option<WallHit>,
    /// What stopped the body in the last tick.
    pub blocked_by: Option<WallHit>,
    pub bumps: Bumps,
    /// Steps that were too small, one by one, for a message.
    pub untold_step: f32,
    pub hold: Option<Hold>,
    pub is_hold_offered: bool,
    /// The volume that bore the body in the last tick.
    pub afloat_in: Option<Entity>,
    /// When the game last took the hold from a module that would have kept it.
    pub dropped_at: Moment,
    pub last_phase: &'static str,
}

impl Default for Board {
    fn default() -> Self {
        Self {
            now: Moment(0.0),
            presses: default(),
            running: [None; 3],
            passives: Vec::new(),
            gravity: default(),
            flight: Flight::FALL,
            flight_start: default(),
            risen: 0.0,
            fallen: 0.0,
            carried_angle: 0.0,
            last_packed: None,
            grounded_at: default(),
            landing: default(),
            wall_hit: None,
            blocked_by: None,
            bumps: default(),
            untold_step: 0.0,
            hold: None,
            is_hold_offered: false,
            afloat_in: None,
            dropped_at: default(),
            last_phase: "",
        }
    }
}

impl Board {
    /// Every module that runs, in a slot or not.
    pub fn all_running(&self) -> impl Iterator<Item = &Running> {
        self.running.iter().flatten().chain(&self.passives)
    }

    /// Whether the module of exactly this name runs.
    pub fn runs(&self, name: &str) -> bool {
        self.all_running().any(|running| running.info.name == name)
    }

    /// Moves the clock on to a new tick.
    pub fn begin_tick(&mut self, dt: f64, is_grounded: bool) {
        self.now.0 += dt;
        if is_grounded {
            self.grounded_at = self.now;
        }
    }

    /// A tick that ends on the ground or on a hold leaves a plain fall to come.
    pub fn end_tick(&mut self, is_grounded: bool) {
        if is_grounded || self.hold.is_some() {
            self.start_flight(Flight::FALL);
            self.fallen = 0.0;
        }
    }

    /// The running module that allows no stance.
    pub fn vetoer(&self) -> Option<&'static ModuleInfo> {
        self.all_running().map(|running| running.info).find(|info| info.vetoes_stances)
    }

    pub fn start_flight(&mut self, flight: Flight) {
        self.flight = flight;
        self.flight_start = self.now;
        self.risen = 0.0;
    }

    /// Drops all that was about the place that the character has left.
    pub fn forget_place(&mut self) {
        self.start_flight(Flight::FALL);
        self.fallen = 0.0;
        self.hold = None;
        self.afloat_in = None;
        self.wall_hit = None;
        self.blocked_by = None;
        self.bumps = default();
        self.grounded_at = default();
        self.dropped_at = default();
        self.landing = default();
    }
}
