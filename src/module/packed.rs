//! One tick's input, in a fixed size.

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::intent::{Intent, Packet, Packing, Stamp};
use crate::field::IntentButton;

const SCALE: f32 = i16::MAX as f32;

/// The word of the presses has a bit for each button, and between those it tells of the latest press:
/// its serial number, from 1 to 7, and the place of its button. Every later packet repeats these two.
const BUTTONS: u32 = 0xffff_00ff;
const SERIAL_SHIFT: u32 = 8;
const SERIALS: u32 = 7;
const PLACE_SHIFT: u32 = 11;
const PLACES: u32 = 31;

fn serial(presses: u32) -> u32 {
    presses >> SERIAL_SHIFT & SERIALS
}

/// An [`Intent`] in 20 bytes that are `Copy` and `Eq`, as rollback libraries want it.
///
/// Vectors are rounded, so the sender must play the unpacked intent too. Root motion is left out.
///
/// A character takes each press once: not again from a packet that prediction repeats, and still if
/// its packet was skipped. Of the presses in skipped packets, it gets the latest. For that, the
/// sender keeps one `Intent` from frame to frame.
///
/// ```
/// # use {bevy::prelude::*, bevy_character_modules::{prelude::*, PackedIntent}};
/// const WAVE: IntentButton = IntentButton::new("wave");
/// let mut local = Intent::default();
/// local.set(WAVE, true);
/// let received = PackedIntent::take(&mut local, &[WAVE]).unpack(&[WAVE]);
/// assert!(received.is_held(WAVE) && received.pressed() == [WAVE] && local.pressed().is_empty());
/// ```
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PackedIntent {
    movement: [i16; 3],
    look: [i16; 3],
    held: u32,
    pressed: u32,
}

/// It holds no entity, but networking libraries ask this of their inputs.
impl MapEntities for PackedIntent {
    fn map_entities<M: EntityMapper>(&mut self, _: &mut M) {}
}

impl PackedIntent {
    /// Packs an intent and takes its presses, so that each is sent once. `own_buttons` lists up
    /// to 16 buttons of the game's, in the same order on every peer.
    pub fn take(intent: &mut Intent, own_buttons: &[IntentButton]) -> Self {
        let mask = |buttons: &[IntentButton]| {
            bits(own_buttons).filter(|(_, button)| buttons.contains(button)).map(|(bit, _)| bit).sum()
        };
        let round = |vector: Vec3| (vector * SCALE).round().as_i16vec3().to_array();
        let before = match intent.stamp.0.as_deref() {
            Some(Packing::Sent { presses } | Packing::Received(Packet { presses, .. })) => *presses,
            None => 0,
        };
        let presses = match mask(intent.pressed()) {
            0 => before & !BUTTONS,
            new => {
                new | (serial(before) % SERIALS + 1) << SERIAL_SHIFT | u32::trailing_zeros(new) << PLACE_SHIFT
            }
        };
        intent.stamp = Stamp((presses != 0).then(|| Box::new(Packing::Sent { presses })));
        let packed = Self {
            movement: round(intent.movement.clamp_length_max(1.0)),
            look: round(intent.look.normalize_or_zero()),
            held: mask(intent.held()),
            pressed: presses,
        };
        intent.clear_presses();
        packed
    }

    /// The intent for one tick.
    pub fn unpack(self, own_buttons: &[IntentButton]) -> Intent {
        let buttons = |mask: u32| {
            bits(own_buttons).filter(|(bit, _)| mask & bit != 0).map(|(_, button)| button).collect()
        };
        let vector = |parts: [i16; 3]| Vec3::from(parts.map(f32::from)) / SCALE;
        let place = 1 << (self.pressed >> PLACE_SHIFT & PLACES);
        let latest = bits(own_buttons).find(|(bit, _)| *bit == place).map(|(_, button)| button);
        Intent {
            stamp: Stamp(Some(Box::new(Packing::Received(Packet { presses: self.pressed, latest })))),
            movement: vector(self.movement),
            look: vector(self.look),
            root_velocity: None,
            held: buttons(self.held),
            pressed: buttons(self.pressed),
        }
    }
}

impl Intent {
    /// The packet that it comes from, if no tick has seen that.
    pub(crate) fn packet(&self) -> Option<Packet> {
        match self.stamp.0.as_deref()? {
            Packing::Received(packet) => Some(*packet),
            Packing::Sent { .. } => None,
        }
    }

    pub(crate) fn set_packet(&mut self, packet: Option<Packet>) {
        self.stamp = Stamp(packet.map(|packet| Box::new(Packing::Received(packet))));
    }

    /// Drops the presses of a packet that repeats the `last`, and makes up for one that was skipped.
    pub(crate) fn count_presses_once(&mut self, last: &mut Option<u32>) {
        let Some(Packet { presses, latest }) = self.packet() else {
            return *last = None;
        };
        self.stamp.0 = None;
        let Some(before) = last.replace(presses) else { return };
        if presses & BUTTONS != 0 {
            if presses == before {
                self.clear_presses();
            }
        } else if let Some(button) = latest.filter(|_| ![0, serial(before)].contains(&serial(presses))) {
            self.tap(button);
        }
    }
}

/// A game's own buttons take the bits from 16 up.
fn bits(own_buttons: &[IntentButton]) -> impl Iterator<Item = (u32, IntentButton)> {
    (0..SERIAL_SHIFT)
        .zip(IntentButton::STANDARD)
        .chain((16..32).zip(own_buttons.iter().copied()))
        .map(|(place, button)| (1 << place, button))
}
