//! A button, which is part of a character's input and may be a tunable.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// A button, known by its name. A game makes its own with [`IntentButton::new`].
#[derive(Component, Reflect, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Hash, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct IntentButton([u8; Self::LONGEST_NAME]);

impl IntentButton {
    const LONGEST_NAME: usize = 24;

    /// Jumps, climbs and leaps off.
    pub const JUMP: Self = Self::new("jump");
    /// Crouches and lets go.
    pub const CROUCH: Self = Self::new("crouch");
    /// Sprints, and slides down a ladder.
    pub const SPRINT: Self = Self::new("sprint");
    /// Dashes.
    pub const DASH: Self = Self::new("dash");
    /// Dives.
    pub const ATTACK: Self = Self::new("attack");
    /// Starts and ends free flight.
    pub const FLY: Self = Self::new("fly");

    /// The buttons that have a key and a place on a gamepad from the start. Their order is that of
    /// the bits of a `PackedIntent`, so it never changes.
    pub(crate) const STANDARD: [Self; 6] =
        [Self::JUMP, Self::CROUCH, Self::SPRINT, Self::DASH, Self::ATTACK, Self::FLY];

    /// A button of your own, for a constant. Case does not matter.
    ///
    /// # Panics
    ///
    /// If the name is over 24 bytes, which in a constant fails the build. For a name that is not
    /// known until run time, use `try_from`.
    pub const fn new(name: &str) -> Self {
        assert!(name.len() <= Self::LONGEST_NAME, "a button's name is at most 24 bytes");
        let mut bytes = [0; Self::LONGEST_NAME];
        bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        bytes.make_ascii_lowercase();
        Self(bytes)
    }

    /// Its name, as in a scenario.
    pub fn name(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl TryFrom<String> for IntentButton {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let fits = (1..=Self::LONGEST_NAME).contains(&name.len());
        fits.then(|| Self::new(&name)).ok_or("a button's name is 1 to 24 bytes long")
    }
}

impl From<IntentButton> for String {
    fn from(button: IntentButton) -> Self {
        button.name().to_owned()
    }
}

impl fmt::Debug for IntentButton {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
