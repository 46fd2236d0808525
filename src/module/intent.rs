//! What a character is asked to do.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A button, known by its name. A game makes its own with [`IntentButton::new`].
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

type Buttons = SmallVec<[IntentButton; 2]>;

/// What a character is asked to do. Players, AI and the network all write this, from any schedule.
///
/// A press between two ticks is kept, however short, and is seen by exactly one.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Intent {
    /// Where to go, in world space. Its length, up to 1, is how fast.
    pub movement: Vec3,
    /// Where the player looks, in world space. Zero means straight ahead.
    pub look: Vec3,
    /// The velocity of an animation's root, in the character's own frame, where -Z is ahead.
    /// While it is set, the Root Motion module moves the character by it.
    pub root_velocity: Option<Vec3>,
    pub(super) held: Buttons,
    pub(super) pressed: Buttons,
}

impl Intent {
    /// Asks for this [`movement`](Self::movement), and nothing else.
    pub fn moving(movement: Vec3) -> Self {
        Self { movement, ..default() }
    }

    /// Says whether a button is down. Going down is a press.
    pub fn set(&mut self, button: IntentButton, down: bool) {
        if !down {
            self.held.retain(|held| *held != button);
        } else if !self.is_held(button) {
            self.held.push(button);
            self.tap(button);
        }
    }

    /// Presses a button, without changing whether it is held.
    pub fn tap(&mut self, button: IntentButton) {
        if !self.pressed.contains(&button) {
            self.pressed.push(button);
        }
    }

    /// Holds exactly these buttons.
    pub fn hold_only(&mut self, buttons: &[IntentButton]) {
        self.held.retain(|held| buttons.contains(held));
        for &button in buttons {
            self.set(button, true);
        }
    }

    /// Whether a button is down.
    pub fn is_held(&self, button: IntentButton) -> bool {
        self.held.contains(&button)
    }

    /// The buttons that are down.
    pub fn held(&self) -> &[IntentButton] {
        &self.held
    }

    /// The presses that no tick has seen yet.
    pub fn pressed(&self) -> &[IntentButton] {
        &self.pressed
    }

    pub(crate) fn forget_presses(&mut self) {
        self.pressed.clear();
    }
}
