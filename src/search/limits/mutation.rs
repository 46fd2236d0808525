//! Changing a plan at random.

use bevy::prelude::*;
use fastrand::Rng;

use super::plan::{Aim, Move, Plan, Trigger};
use crate::search::player::Player;

const MOST_MOVES: usize = 24;

pub(super) struct Mutator<'a> {
    pub rng: &'a mut Rng,
    pub player: &'a Player,
    /// When the parent made each move from its take-off on, and when it ended.
    pub times: &'a [u32],
    /// Another plan, to borrow from.
    pub other: &'a Plan,
}

impl Mutator<'_> {
    pub fn mutate(&mut self, parent: &Plan) -> Plan {
        let mut plan = parent.clone();
        // A new press is placed by the parent's times, so it comes first.
        if self.rng.u8(..4) == 0 && plan.moves.len() < MOST_MOVES {
            self.add_press(&mut plan);
        }
        while plan == *parent || self.rng.u8(..3) == 0 {
            self.change(&mut plan);
        }
        plan
    }

    /// Of either sign, and as often small as large.
    fn step(&mut self, least: f32, most: f32) -> f32 {
        least * ops::powf(most / least, self.rng.f32()) * if self.rng.bool() { 1.0 } else { -1.0 }
    }

    fn aim(&mut self, old: Aim) -> Aim {
        match (self.rng.u8(..10), old) {
            (..5, Aim::Strafe(angle)) => Aim::Strafe((angle + self.step(0.002, 0.3)).abs()),
            (..3, Aim::Toward(angle)) if old != Aim::AHEAD && old != Aim::BACK => {
                Aim::Toward(angle + self.step(0.01, 0.5))
            }
            (..5, _) => Aim::AHEAD,
            (5, _) => Aim::BACK,
            (6, _) => Aim::Still,
            (7, _) => Aim::Strafe(1.6 * self.rng.f32().sqrt()),
            _ => Aim::Toward(self.step(0.1, 1.6)),
        }
    }

    fn add_press(&mut self, plan: &mut Plan) {
        let (button, last) = (self.player.pad.any(self.rng), plan.moves[plan.moves.len() - 1]);
        let (first, end) = (self.times[0], self.times[self.times.len() - 1]);
        // A flight's best moments are seldom in its last dive.
        let time = first + ((end - first).min(self.player.ticks(4.0)) as f32 * self.rng.f32()) as u32;
        let made = self.times[..self.times.len() - 1].partition_point(|made| *made <= time);
        if made == 0 || self.rng.u8(..4) == 0 {
            let after = [Trigger::Wall, Trigger::Wall, Trigger::Apex][self.rng.usize(..3)];
            return plan.moves.push(Move {
                aim: Aim::AHEAD,
                ..last.then(after, self.step(1.0, 12.0).max(0.0) as u32, button)
            });
        }
        let (index, delay) = (plan.take_off + made, time - self.times[made - 1]);
        let new = plan.moves[index - 1].then(Trigger::Nothing, delay, button);
        if let Some(next) =
            plan.moves.get_mut(index).filter(|next| next.after == Trigger::Nothing && self.rng.bool())
        {
            next.delay = next.delay.saturating_sub(delay + 1);
        }
        plan.insert(index, new);
    }

    fn change(&mut self, plan: &mut Plan) {
        let count = plan.moves.len();
        let first = if self.rng.bool() { plan.take_off } else { 1 };
        let index = self.rng.usize(first..count);
        let (own, has_room) = (plan.moves[index], count < MOST_MOVES);
        match self.rng.u8(..32) {
            0..9 => {
                plan.shift(index, self.step(1.0, self.player.ticks(0.6) as f32 + 1.0) as i32, self.rng.bool())
            }
            9..15 => plan.distance += self.step(0.01, 2.5),
            15..18 => {
                let aim = self.aim(own.aim);
                let end = if self.rng.bool() { index + 1 } else { count };
                plan.moves[index..end].iter_mut().filter(|it| it.aim == own.aim).for_each(|it| it.aim = aim);
            }
            18 | 19 => {
                let (button, start) =
                    (self.player.pad.any(self.rng), if self.rng.u8(..4) == 0 { 0 } else { index });
                let end = if self.rng.bool() { index + 1 } else { count };
                plan.moves[start..end]
                    .iter_mut()
                    .for_each(|it| it.hold = (it.hold & !button) | (!own.hold & button));
            }
            20 | 21 => plan.remove(index),
            22 => {
                plan.moves[index].after =
                    [Trigger::Nothing, Trigger::Apex, Trigger::Landing, Trigger::Wall][self.rng.usize(..4)]
            }
            23 if index > plan.take_off => {
                // The same moment by the clock, from where it can be made earlier too.
                if let Some([before, made, _]) =
                    self.times.get(index - plan.take_off - 1..).and_then(<[_]>::first_chunk)
                {
                    (plan.moves[index].after, plan.moves[index].delay) =
                        (Trigger::Nothing, made - before - 1);
                    plan.shift(index, -self.rng.i32(1..6), false);
                }
            }
            24 if index > plan.take_off + 1 => {
                let before = plan.moves[index - 1];
                plan.moves[index - 1] = Move { after: before.after, delay: before.delay, ..own };
                plan.moves[index].press = before.press;
            }
            25 | 26 if has_room => {
                // A turn of the stick, or a button let go, part of the way to the next move.
                let gap =
                    plan.moves.get(index + 1).filter(|it| it.after == Trigger::Nothing).map(|it| it.delay);
                let delay = self.rng.u32(..=gap.unwrap_or(self.player.ticks(0.6)));
                let hold = if self.rng.u8(..3) == 0 { own.hold & !own.press } else { own.hold };
                gap.inspect(|gap| plan.moves[index + 1].delay = gap.saturating_sub(delay + 1));
                plan.insert(index + 1, Move::new(Trigger::Nothing, delay, self.aim(own.aim), hold));
            }
            27 if has_room => {
                // One more hop before the take-off.
                let hop = plan.moves[plan.take_off];
                plan.insert(plan.take_off, hop);
                (plan.moves[plan.take_off].after, plan.moves[plan.take_off].delay) =
                    (Trigger::Landing, self.rng.u32(..2));
            }
            28 if index > plan.take_off => plan.repeat = plan.repeat.xor(Some(index)),
            29 if has_room => plan.insert(index + 1, own),
            _ => {
                let other = self.other;
                plan.moves.truncate(index.max(plan.take_off) + 1);
                plan.moves.extend(&other.moves[self.rng.usize(other.take_off + 1..=other.moves.len())..]);
                plan.moves.truncate(MOST_MOVES.max(plan.take_off + 1));
                plan.repeat = None;
            }
        }
    }
}
