//! Input scripts that show off a jump, on any preset.

use crate::field::IntentButton;

/// Where the stick points, against the way that the character faced at the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stick {
    /// Nowhere.
    Still,
    /// Ahead.
    Forward,
    /// Behind.
    Back,
}

/// When a cue gives way to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Until {
    /// After this many seconds, and at least one tick.
    Seconds(f32),
    /// When the character gets no faster.
    TopSpeed,
    /// When it is in the air and no longer rising.
    Apex,
    /// When it has landed.
    Landed,
    /// When it has hit a wall, which is put in its way for this.
    Wall,
}

/// One step of a [`Demo`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cue {
    /// Where the stick points.
    pub stick: Stick,
    /// The buttons that are pressed as it starts, and held.
    pub press: &'static [IntentButton],
    /// The buttons that stay held, with no new press.
    pub keep: &'static [IntentButton],
    /// When it ends.
    pub until: Until,
}

impl Cue {
    /// Runs ahead until the character gets no faster.
    pub const RUN_UP: Self = Self::new(Stick::Forward, &[], Until::TopSpeed);

    /// A step.
    pub const fn new(stick: Stick, press: &'static [IntentButton], until: Until) -> Self {
        Self { stick, press, keep: &[], until }
    }

    /// Sets [`Self::keep`].
    pub const fn holding(self, keep: &'static [IntentButton]) -> Self {
        Self { keep, ..self }
    }

    /// Presses and holds jump.
    pub const fn jump(stick: Stick, until: Until) -> Self {
        Self::new(stick, &[IntentButton::JUMP], until)
    }
}

/// An input script, played from rest on flat ground, that ends in the flight to be measured.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Demo {
    /// The name for people: "Backflip".
    pub title: &'static str,
    /// The name of the flight that it should end in. If it does not, it is left out.
    pub flight: &'static str,
    /// The steps. After the last, its stick stays and its buttons are let go.
    pub cues: &'static [Cue],
}

impl Demo {
    /// A script.
    pub const fn new(title: &'static str, flight: &'static str, cues: &'static [Cue]) -> Self {
        Self { title, flight, cues }
    }
}
