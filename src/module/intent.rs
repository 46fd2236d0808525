//! What a character is asked to do.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::field::IntentButton;

type Buttons = SmallVec<[IntentButton; 2]>;

/// What a character is asked to do. Players, AI and the network all write this, from any schedule.
///
/// A press between two ticks is kept, however short, and is seen by exactly one. One that is made
/// while the game is paused is dropped.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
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
    #[serde(skip)]
    #[reflect(ignore, clone)]
    pub(super) stamp: Stamp,
}

/// What an intent knows of the last [`PackedIntent`](super::PackedIntent) that it was packed to or unpacked from.
#[derive(Clone, Debug, Default)]
pub(super) struct Stamp(pub Option<Box<Packing>>);

/// It is no part of what is asked.
impl PartialEq for Stamp {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub(super) enum Packing {
    Sent { presses: u32 },
    Received(Packet),
}

/// What a packet that no tick has seen says of presses.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Packet {
    pub(super) presses: u32,
    /// The button of the latest press, in this packet or an earlier one.
    pub(super) latest: Option<IntentButton>,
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

    /// Whether it asks for nothing but, perhaps, a look.
    pub(crate) fn is_idle(&self) -> bool {
        let Self { movement, look: _, root_velocity, held, pressed, stamp: _ } = self;
        *movement == Vec3::ZERO && root_velocity.is_none() && held.is_empty() && pressed.is_empty()
    }

    /// Drops the presses that no tick has seen yet. What is held stays held.
    pub fn clear_presses(&mut self) {
        self.pressed.clear();
    }
}
