//! What a game learns of a character: messages, and a view for animation.

use bevy::prelude::*;

use super::{Hold, Reason, Slot};
use crate::motor::{Ground, Touching};

/// Something happened to a character. Read these with a `MessageReader`.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterMessage {
    /// To whom.
    pub character: Entity,
    /// What.
    pub event: CharacterEvent,
}

/// What a [`CharacterMessage`] tells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CharacterEvent {
    /// Another module runs in a slot than at the end of the last tick, or a passive one has started or ended.
    #[non_exhaustive]
    StateChanged {
        /// The slot.
        slot: Slot,
        /// The name of the module that ran.
        from: Option<&'static str>,
        /// The name of the module that runs.
        to: Option<&'static str>,
    },
    /// It jumped, from the ground, a wall or the air.
    #[non_exhaustive]
    Jumped {
        /// The name of the flight.
        flight: &'static str,
    },
    /// It came down on the ground.
    #[non_exhaustive]
    Landed {
        /// What it landed on.
        collider: Entity,
        /// How fast it came down. Zero on a launch pad, or wherever a module softens the landing.
        speed: f32,
        /// How far it fell since it last rose, hung or swam. Zero whenever the landing is softened.
        height: f32,
        /// The name of the flight that it ended.
        flight: &'static str,
    },
    /// It was moved up or down a step. One stair may take several ticks.
    #[non_exhaustive]
    Stepped {
        /// By how much this tick. Negative is down.
        height: f32,
    },
    /// It ran into a wall, a ceiling or a body.
    #[non_exhaustive]
    Hit {
        /// What it hit.
        collider: Entity,
        /// Where.
        point: Vec3,
        /// Out of the surface.
        normal: Vec3,
        /// Its speed into the surface.
        speed: f32,
    },
    /// It is caught between solids with no way out. Sent once until it is free again.
    #[non_exhaustive]
    Crushed {
        /// What is deepest in it.
        collider: Entity,
    },
    /// It was put somewhere else.
    Teleported,
    /// A module's own event.
    Custom(&'static str),
    /// A module that the game asked for with [`StartModule`](crate::commands::StartModule) did not start.
    #[non_exhaustive]
    StartRefused {
        /// Its name.
        module: &'static str,
        /// Why not.
        reason: Reason,
    },
}

impl CharacterEvent {
    /// Its name in a trace.
    pub fn name(&self) -> &'static str {
        match self {
            Self::StateChanged { .. } => "state_changed",
            Self::Jumped { .. } => "jumped",
            Self::Landed { .. } => "landed",
            Self::Stepped { .. } => "stepped",
            Self::Hit { .. } => "hit",
            Self::Crushed { .. } => "crushed",
            Self::Teleported => "teleported",
            Self::Custom(name) => name,
            Self::StartRefused { .. } => "start_refused",
        }
    }
}

/// A character as of its last tick: all that animation, cameras and sound need.
///
/// Every character has one. It is rewritten each tick, and writing it changes nothing. A scene
/// leaves out its names and its entities.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct CharacterView {
    /// The module that runs in the Movement slot, such as `"LedgeGrab"`.
    #[reflect(skip_serializing)]
    pub state: Option<&'static str>,
    /// The module that runs in the Stance slot.
    #[reflect(skip_serializing)]
    pub stance: Option<&'static str>,
    /// The module that runs in the Carry slot.
    #[reflect(skip_serializing)]
    pub carrier: Option<&'static str>,
    /// The part of the state that it is in, such as `"hang"` or `"pull_up"`. Empty if it has no parts.
    #[reflect(skip_serializing)]
    pub phase: &'static str,
    /// How far through that phase it is, from 0 to 1, if the phase has a set length.
    pub progress: f32,
    /// The name of the flight, while it is in the air and holds nothing.
    #[reflect(skip_serializing)]
    pub flight: Option<&'static str>,
    /// Seconds since that flight began.
    pub flight_time: f32,
    /// Whether it stands on something.
    pub grounded: bool,
    /// Whether it is caught between solids.
    pub crushed: bool,
    /// Its own velocity: zero while it stands on a moving platform.
    pub velocity: Vec3,
    /// The length of the level part of that velocity.
    pub speed: f32,
    /// How fast it set out to move in the last tick, before anything stopped it. Well over its
    /// speed, it is pushing at something.
    pub attempted_speed: f32,
    /// How fast it turns by itself, in degrees a second. Left is positive.
    pub turn_rate: f32,
    /// The way that it faces, at right angles to `up`.
    pub facing: Vec3,
    /// Its up.
    pub up: Vec3,
    /// What its hands are on, for IK.
    #[reflect(skip_serializing)]
    pub hold: Option<Hold>,
    /// The upper end of the line that its hold hangs from, while it swings.
    #[reflect(skip_serializing)]
    pub tether: Option<Vec3>,
    /// The body's height now.
    pub height: f32,
    /// Its height when it stands.
    pub standing_height: f32,
    /// Half its width.
    pub radius: f32,
    /// The height of the eyes over the feet.
    pub eye_height: f32,
    /// From 0 in the open to 1 where the roof is right overhead.
    pub tightness: f32,
    /// How far steps moved it up in the last tick. Negative is down.
    pub stepped: f32,
    /// How far it was moved in the last tick by anything but its velocity, its carrier and steps.
    pub displaced: f32,
    /// What it stands on.
    #[reflect(skip_serializing)]
    pub ground: Option<Ground>,
    /// How far its carrier turned it in the last tick, in degrees. Left is positive.
    pub carried_turn: f32,
    /// The sum of all such turns, within one full turn, for a camera that turns with it.
    pub carried_angle: f32,
    #[reflect(skip_serializing)]
    pub(crate) touching: Touching,
}

impl CharacterView {
    /// The same character, with no motion.
    pub(crate) fn stilled(&self) -> Self {
        let (velocity, speed) = (Vec3::ZERO, 0.0);
        Self {
            velocity,
            speed,
            attempted_speed: 0.0,
            turn_rate: 0.0,
            stepped: 0.0,
            displaced: 0.0,
            carried_turn: 0.0,
            ..self.clone()
        }
    }

    /// The colliders that it touches: its ground, its hold, walls, sensors and other characters.
    pub fn touching(&self) -> &[Entity] {
        &self.touching
    }
}
