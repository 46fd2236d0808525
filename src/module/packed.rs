//! One tick's input, in a fixed size.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Intent;
use crate::field::IntentButton;

const SCALE: f32 = i16::MAX as f32;

/// An [`Intent`] in 20 bytes that are `Copy` and `Eq`, as rollback libraries want it.
///
/// Vectors are rounded, so the sender must play the unpacked intent too. Root motion is left out.
///
/// ```
/// # use {bevy::prelude::*, bevy_character_modules::{prelude::*, PackedIntent}};
/// const WAVE: IntentButton = IntentButton::new("wave");
/// let mut local = Intent::default();
/// local.set(WAVE, true);
/// let received = PackedIntent::take(&mut local, &[WAVE]).unpack(&[WAVE]);
/// assert!(received.is_held(WAVE) && received.pressed() == [WAVE] && local.pressed().is_empty());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PackedIntent {
    movement: [i16; 3],
    look: [i16; 3],
    held: u32,
    pressed: u32,
}

impl PackedIntent {
    /// Packs an intent and takes its presses, so that each is sent once. `own_buttons` lists up
    /// to 16 buttons of the game's, in the same order on every peer.
    pub fn take(intent: &mut Intent, own_buttons: &[IntentButton]) -> Self {
        let mask = |buttons: &[IntentButton]| {
            bits(own_buttons).filter(|(_, button)| buttons.contains(button)).map(|(bit, _)| bit).sum()
        };
        let round = |vector: Vec3| (vector * SCALE).round().as_i16vec3().to_array();
        let packed = Self {
            movement: round(intent.movement.clamp_length_max(1.0)),
            look: round(intent.look.normalize_or_zero()),
            held: mask(intent.held()),
            pressed: mask(intent.pressed()),
        };
        intent.forget_presses();
        packed
    }

    /// The intent for one tick.
    pub fn unpack(self, own_buttons: &[IntentButton]) -> Intent {
        let buttons = |mask: u32| {
            bits(own_buttons).filter(|(bit, _)| mask & bit != 0).map(|(_, button)| button).collect()
        };
        let vector = |parts: [i16; 3]| Vec3::from(parts.map(f32::from)) / SCALE;
        Intent {
            movement: vector(self.movement),
            look: vector(self.look),
            root_velocity: None,
            held: buttons(self.held),
            pressed: buttons(self.pressed),
        }
    }
}

/// A game's own buttons take the bits from 16 up.
fn bits(own_buttons: &[IntentButton]) -> impl Iterator<Item = (u32, IntentButton)> {
    (0..16)
        .zip(IntentButton::STANDARD)
        .chain((16..32).zip(own_buttons.iter().copied()))
        .map(|(place, button)| (1 << place, button))
}
