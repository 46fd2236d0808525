//! The stick and the buttons, as a module reads them.

use bevy::prelude::*;

use super::Context;
use crate::field::IntentButton;

/// A stick that is tilted less than this is at rest.
const DEAD_ZONE: f32 = 0.01;

/// The input.
impl Context<'_> {
    /// Where the character is asked to go: level, and up to 1 long.
    pub fn stick(&self) -> Vec3 {
        self.horizontal(self.notes.stick)
    }

    /// The direction of the stick, unless it is at rest.
    pub fn stick_direction(&self) -> Option<Vec3> {
        let stick = self.stick();
        let direction = (stick.length() > DEAD_ZONE).then(|| stick.normalize());
        direction.or_else(|| self.is_requested().then(|| self.facing()))
    }

    /// The whole move vector, with its part along up, for swimming and flying.
    pub fn movement(&self) -> Vec3 {
        self.notes.stick
    }

    /// Where the player looks, of length 1.
    pub fn look(&self) -> Vec3 {
        self.notes.look
    }

    /// Whether the game has asked for this module with [`StartModule`](crate::commands::StartModule).
    ///
    /// It is true only in `can_start` and `enter`. There, every button counts as pressed and held,
    /// and a stick at rest as pointing ahead.
    pub fn is_requested(&self) -> bool {
        self.notes.is_requested
    }

    /// Whether a button is down.
    pub fn held(&self, button: IntentButton) -> bool {
        self.is_down(self.bound(button)) || self.is_requested()
    }

    /// The player's button for one of the acting module's.
    pub(super) fn bound(&self, button: IntentButton) -> IntentButton {
        self.rebinder.get().map_or(button, |rule| self.peers.rebound(rule, button))
    }

    /// Whether one of the player's buttons is down, and not hidden.
    pub(super) fn is_down(&self, button: IntentButton) -> bool {
        self.intent.is_held(button) && !self.blocked.contains(&button)
    }

    /// Whether this tick has a new press of a button that nothing has consumed.
    pub fn pressed(&self, button: IntentButton) -> bool {
        self.pressed_within(0.0, button)
    }

    /// As [`pressed`](Self::pressed), with a buffer of some seconds.
    #[inline]
    pub fn pressed_within(&self, seconds: f32, button: IntentButton) -> bool {
        self.is_requested() || (!self.board.presses.is_empty() && self.has_press(seconds, button))
    }

    #[inline(never)]
    fn has_press(&self, seconds: f32, button: IntentButton) -> bool {
        let button = self.bound(button);
        self.board.presses.iter().any(|&(pressed, at)| pressed == button && self.within(seconds, at))
    }

    /// Uses up a press and its buffer, so that nothing else acts on it.
    pub fn consume(&mut self, button: IntentButton) {
        let button = self.bound(button);
        self.board.presses.retain(|(pressed, _)| *pressed != button);
    }

    /// Consumes a new press, if there is one.
    pub fn take_press(&mut self, button: IntentButton) -> bool {
        let pressed = self.pressed(button);
        if pressed {
            self.consume(button);
        }
        pressed
    }
}
