//! A way to get over an obstacle.

use bevy::prelude::*;

use crate::search::tape::Buttons;

/// Where the stick points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    Still,
    /// At this angle from +X, in radians.
    Toward(f32),
    /// At this angle from the velocity, on whichever side turns that toward +X.
    Strafe(f32),
}

impl Aim {
    pub const AHEAD: Self = Self::Toward(0.0);
    pub const BACK: Self = Self::Toward(std::f32::consts::PI);

    pub fn stick(self, velocity: Vec3) -> Vec2 {
        match self {
            Self::Still => Vec2::ZERO,
            Self::BACK => Vec2::NEG_X,
            Self::Toward(angle) => Vec2::from_angle(angle),
            Self::Strafe(angle) => {
                Vec2::from_angle(-angle.copysign(velocity.z)).rotate(velocity.xz().normalize_or(Vec2::X))
            }
        }
    }
}

/// What a move waits for, once the one before it has been made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trigger {
    Nothing,
    Apex,
    Landing,
    /// Touching the far wall, or holding on to something.
    Wall,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Move {
    pub after: Trigger,
    /// Ticks after its trigger.
    pub delay: u32,
    pub aim: Aim,
    /// The buttons that are down from then on.
    pub hold: Buttons,
    /// Those that are pressed, even if they were down.
    pub press: Buttons,
}

impl Move {
    pub fn new(after: Trigger, delay: u32, aim: Aim, hold: Buttons) -> Self {
        Self { after, delay, aim, hold, press: 0 }
    }

    /// The same stick and buttons, with one more pressed and held.
    pub fn then(self, after: Trigger, delay: u32, press: Buttons) -> Self {
        Self { after, delay, hold: self.hold | press, press, ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::search) struct Plan {
    /// Whether it starts with its back to the obstacle.
    pub(super) is_backward: bool,
    pub(super) moves: Vec<Move>,
    /// The move from which the obstacle is placed.
    pub(super) take_off: usize,
    /// From where that move is made on open ground, to the obstacle.
    pub(super) distance: f32,
    /// The move that follows the last one, again and again. It is after the take-off.
    pub(super) repeat: Option<usize>,
}

impl Plan {
    pub(super) fn has_run_up_of(&self, other: &Self) -> bool {
        let (own, theirs) = (self.moves[self.take_off], other.moves[other.take_off]);
        self.is_backward == other.is_backward
            && self.moves[..self.take_off] == other.moves[..other.take_off]
            && (own.after, own.delay) == (theirs.after, theirs.delay)
    }

    /// Whether what it repeats waits for nothing, and takes under this many ticks.
    pub(super) fn repeats_within(&self, ticks: u32) -> bool {
        self.repeat.map(|again| &self.moves[again..]).is_some_and(|moves| {
            moves.iter().all(|it| it.after == Trigger::Nothing)
                && moves.iter().map(|it| it.delay + 1).sum::<u32>() < ticks
        })
    }

    pub(super) fn insert(&mut self, index: usize, new: Move) {
        self.moves.insert(index, new);
        self.take_off += usize::from(index <= self.take_off);
        self.repeat = self.repeat.map(|repeat| repeat + usize::from(index <= repeat));
    }

    /// The moves after it keep their times. The take-off stays.
    pub(super) fn remove(&mut self, index: usize) {
        if index == self.take_off {
            return;
        }
        let gone = self.moves.remove(index);
        if let Some(next) = self.moves.get_mut(index).filter(|next| next.after == Trigger::Nothing) {
            (next.after, next.delay) = (gone.after, gone.delay + next.delay + 1);
        }
        self.take_off -= usize::from(index < self.take_off);
        self.repeat = self
            .repeat
            .map(|repeat| repeat - usize::from(index < repeat))
            .filter(|repeat| *repeat < self.moves.len());
    }

    /// Makes a move some ticks later. With `is_alone`, the next one keeps its time.
    pub(super) fn shift(&mut self, index: usize, ticks: i32, is_alone: bool) {
        self.moves[index].delay = self.moves[index].delay.saturating_add_signed(ticks);
        if let Some(next) =
            self.moves.get_mut(index + 1).filter(|next| is_alone && next.after == Trigger::Nothing)
        {
            next.delay = next.delay.saturating_add_signed(-ticks);
        }
    }
}
