//! The stored form of a character, version 1.
//!
//! The binary form holds these fields in this order, so any change here needs a new version. What is
//! usually zero or `None` stands together, since a run of zeros takes one byte.

use std::{borrow::Cow, fmt::Write};

use bevy::{math::DVec3, prelude::*};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use smallvec::SmallVec;

use super::{error::SaveError, links::Links};
use crate::{
    field::IntentButton,
    module::{Moment, Packet, StateBytes},
    rulebook::SavedLedger,
};

pub(super) const VERSION: u8 = 1;

pub(super) type Name = Cow<'static, str>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename = "SavedCharacter", deny_unknown_fields)]
pub(super) struct Record {
    /// First, so that a later version is refused before any of its fields is.
    pub version: Version,
    pub state: State,
    #[serde(default)]
    pub entities: Links,
}

impl Record {
    pub fn position(&self) -> Vec3 {
        let teleport = self.state.commands.iter().rev().find_map(|command| match *command {
            Command::Teleport { feet, .. } => Some(feet),
            _ => None,
        });
        teleport.unwrap_or(self.state.feet.as_vec3())
    }

    pub fn remove_module(&mut self, name: &str) {
        let State { modules, commands, .. } = &mut self.state;
        let ran = modules.iter().any(|module| module.name == name && !matches!(module.since, When::Never));
        modules.retain(|module| module.name != name);
        // With no name it is unknown to any app, so a load lets go of what it held.
        if ran && modules.iter().all(|module| !module.name.is_empty()) {
            modules.push(SavedModule { name: default(), since: When::Now, state: default() });
        }
        commands.retain(|command| !matches!(command, Command::Tell { name: own, .. } if own == name));
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(super) struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        VERSION.into()
    }
}

impl TryFrom<u32> for Version {
    type Error = SaveError;

    fn try_from(number: u32) -> Result<Self, SaveError> {
        (number == u32::from(VERSION)).then_some(Self).ok_or(SaveError::UnknownVersion(number))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct State {
    pub feet: DVec3,
    pub facing: Vec3,
    pub velocity: Vec3,
    pub drift: Vec3,
    pub carried: Vec3,
    /// None if it is +Y.
    pub up: Option<Vec3>,
    /// The `CharacterUp`, if that is another.
    pub wanted_up: Option<Vec3>,
    /// None if it is the default motor's.
    pub size: Option<Size>,
    pub is_settling: bool,
    pub is_crushed: bool,
    pub ground: Option<Footing>,
    /// From where other characters last saw it, in steps of the last bit of each coordinate.
    pub last_stride: IVec3,
    pub has_turned: bool,

    /// The seconds on its own clock.
    pub clock: f64,
    /// Those that run, in their order, and then by name those that only have a state.
    pub modules: SmallVec<[SavedModule; 2]>,
    pub gravity: Gravity,
    pub grounded_at: When,
    pub flight_start: When,
    /// None if it is a plain fall.
    pub flight: Option<Flight>,
    pub risen: f32,
    pub fallen: f32,
    pub phase: Name,
    pub progress: f32,
    pub hold: Option<Hold>,
    pub is_hold_offered: bool,
    pub dropped_at: When,
    pub carried_angle: f32,
    pub untold_step: f32,
    pub bumps_until: When,
    pub strayed: Vec3,
    pub blocked_by: Option<WallHit>,
    pub wall_hit: Option<WallHit>,
    pub landing: Option<Landing>,

    pub intent: Intent,
    /// The presses that no module has consumed.
    pub presses: Vec<(Button, When)>,
    pub last_packed: Option<u32>,
    /// What the game has done to it since its last tick.
    pub commands: Vec<Command>,
    pub ledger: Option<SavedLedger>,
    /// The factor that modifiers have put on its size, if that is not 1.
    pub scale: Option<f32>,
}

/// A moment, in a byte where it is the present or "never".
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum When {
    Never,
    Now,
    At(f64),
}

impl When {
    pub fn of(moment: Moment, now: Moment) -> Self {
        match moment {
            _ if moment == now => Self::Now,
            _ if moment == Moment::default() => Self::Never,
            Moment(seconds) => Self::At(seconds),
        }
    }

    pub fn moment(self, now: Moment) -> Moment {
        match self {
            Self::Never => Moment::default(),
            Self::Now => now,
            Self::At(seconds) => Moment(seconds),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Size {
    pub height: f32,
    pub radius: f32,
    pub skin: f32,
}

impl Size {
    /// The default motor's, as of this version.
    pub const USUAL: Self = Self { height: 1.8, radius: 0.3, skin: 0.02 };
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Footing {
    pub offset: DVec3,
    pub normal: DVec3,
    /// The normal of the plane of the next stride, if that is another.
    pub plane: Option<DVec3>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedModule {
    pub name: Name,
    /// Since when it runs, or `Never`.
    pub since: When,
    /// Empty if it is fresh.
    pub state: Blob,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gravity {
    pub rising: f32,
    /// None if it is the same.
    pub falling: Option<f32>,
    pub terminal_speed: f32,
    pub soft_speed: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Flight {
    pub name: Name,
    pub gravity_scale: f32,
    pub control: f32,
    pub control_delay: f32,
    pub free_speed: f32,
    pub forbids: Vec<Name>,
    pub cut: Option<(Button, f32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hold {
    pub kind: Name,
    pub point: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WallHit {
    pub at: When,
    pub normal: Vec3,
    pub velocity: Vec3,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Landing {
    pub at: When,
    pub flight: Name,
    pub speed: f32,
    pub time_left: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Intent {
    pub movement: Vec3,
    pub look: Vec3,
    pub root_velocity: Option<Vec3>,
    pub held: SmallVec<[Button; 2]>,
    pub pressed: Vec<Button>,
    pub packet: Option<Packet>,
}

/// A button, in a byte where it is a standard one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Button {
    Jump,
    Crouch,
    Sprint,
    Dash,
    Attack,
    Fly,
    Own(IntentButton),
}

impl Button {
    const STANDARD: [Self; 6] = [Self::Jump, Self::Crouch, Self::Sprint, Self::Dash, Self::Attack, Self::Fly];

    pub fn of(button: IntentButton) -> Self {
        let place = IntentButton::STANDARD.iter().position(|standard| *standard == button);
        place.map_or(Self::Own(button), |place| Self::STANDARD[place])
    }

    pub fn button(self) -> IntentButton {
        match self {
            Self::Own(button) => button,
            _ => IntentButton::STANDARD[Self::STANDARD.iter().take_while(|it| **it != self).count()],
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Command {
    Teleport { feet: Vec3, velocity: Option<Vec3> },
    Face(Vec3),
    WriteVelocity { velocity: Vec3, change: Vec3 },
    Nudge(Vec3),
    Start(Name),
    LetGo,
    Tell { name: Name, message: Blob, outlasts_teleport: bool },
}

/// The bytes of a state or a message. In a format for people they are one string of hexadecimal digits.
#[derive(Clone, Debug, Default)]
pub(super) struct Blob(pub StateBytes);

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        let mut digits = String::new();
        self.0.iter().for_each(|byte| _ = write!(digits, "{byte:02x}"));
        digits.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return StateBytes::deserialize(deserializer).map(Self);
        }
        let digits = String::deserialize(deserializer)?;
        let byte = |place| u8::from_str_radix(digits.get(place..place + 2)?, 16).ok();
        let bytes = (0..digits.len()).step_by(2).map(byte).collect::<Option<_>>();
        bytes.map(Self).ok_or_else(|| D::Error::custom("a saved state is pairs of hexadecimal digits"))
    }
}
