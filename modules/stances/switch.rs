//! A wish that a button holds or toggles.

use bevy::prelude::*;
use bevy_character_modules::authoring::*;

/// How a button turns a stance on and off.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ButtonMode {
    /// On while the button is down.
    Hold,
    /// Each press flips it.
    Toggle,
}

impl ButtonMode {
    /// Brings a wish up to date. Off the ground a press cannot turn a toggle on: it is left to
    /// the states, which let go or pound with it.
    pub(crate) fn update(self, wish: &mut bool, button: IntentButton, ctx: &mut Context) {
        match self {
            Self::Hold => *wish = ctx.held(button),
            Self::Toggle if ctx.stances_vetoed() => *wish = false,
            Self::Toggle => {
                let may_flip = ctx.is_grounded() || *wish;
                if may_flip && ctx.take_press(button) {
                    *wish = !*wish;
                }
            }
        }
    }
}
