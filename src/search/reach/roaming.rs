//! Random play, with a player's habits: it runs straight, jumps at edges and walls, and presses more in the air.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;
use fastrand::Rng;

use crate::{
    character::CharacterSnapshot,
    field::IntentButton,
    search::{
        player::Player,
        tape::{Buttons, Input, Pad},
    },
};

/// When the next press comes in the air.
#[derive(Clone, Copy)]
enum Cue {
    At(u32),
    Apex,
    /// When it has fallen to this height.
    Down(f32),
    Never,
}

#[derive(Clone)]
pub(super) struct Roamer {
    rng: Rng,
    pad: Pad,
    jump: Buttons,
    /// Ticks in a second.
    second: f32,
    heading: Vec2,
    /// Where it is going, if anywhere.
    target: Option<Vec3>,
    /// The chance that it does something needless.
    whim: f32,
    /// The buttons that it holds throughout.
    habit: Buttons,
    /// It stands still until this tick.
    pub sets_off: u32,
    next_on_ground: u32,
    next_in_air: Cue,
    /// The tick at which it has chosen to leap, and a button that it puts down just before.
    leap: Option<(u32, Buttons)>,
    lets_go: u32,
    was_borne: bool,
    is_bounding: bool,
    is_aiming_landing: bool,
}

impl Roamer {
    pub fn new(mut rng: Rng, player: &Player, target: Option<Vec3>, whim: f32) -> Self {
        let (pad, second) = (player.pad.clone(), 1.0 / player.dt);
        let [jump, sprint] = [IntentButton::JUMP, IntentButton::SPRINT].map(|button| pad.bits(&[button]));
        let odd = if rng.f32() < 0.25 * whim { pad.any(&mut rng) & !jump } else { 0 };
        let mut roamer = Self {
            habit: odd | if rng.f32() < 0.7 { sprint } else { 0 },
            is_bounding: rng.f32() < 0.12 * whim,
            is_aiming_landing: rng.bool(),
            next_on_ground: if rng.f32() < 0.6 * whim { (second * 1.5 * rng.f32()) as u32 } else { u32::MAX },
            rng,
            pad,
            jump,
            second,
            heading: Vec2::X,
            target,
            whim,
            sets_off: 0,
            next_in_air: Cue::Never,
            leap: None,
            lets_go: u32::MAX,
            was_borne: true,
        };
        roamer.turn();
        roamer
    }

    fn chance(&mut self, chance: f32) -> bool {
        self.rng.f32() < chance
    }

    /// Up to this many seconds, in ticks.
    fn within(&mut self, seconds: f32) -> u32 {
        (self.second * seconds * self.rng.f32()) as u32
    }

    fn turn(&mut self) {
        // Levels are mostly built square.
        let angle =
            if self.chance(0.35) { FRAC_PI_2 * f32::from(self.rng.u8(..4)) } else { TAU * self.rng.f32() };
        self.heading = Vec2::from_angle(angle);
    }

    /// It has run off an edge at some tick. Returns whether it would rather have leapt, which it then will.
    pub fn regret(&mut self, tick: u32, earliest: u32) -> bool {
        if self.leap.is_some() || !self.chance(0.3 + 0.55 * self.whim.max(0.7)) {
            return false;
        }
        // Just before the edge, or a little after it, where coyote time allows that.
        let at = match self.rng.u8(..8) {
            0..4 => tick,
            4 => tick.saturating_sub(self.within(0.15)),
            _ => tick + self.within(0.14),
        };
        let with = if self.chance(0.3 * self.whim) { self.pad.any(&mut self.rng) } else { 0 };
        self.leap = Some((at.max(earliest), with & !self.jump));
        true
    }

    /// Takes over what a later self has decided.
    pub fn learn_from(&mut self, later: &Self) {
        self.leap = later.leap;
    }

    fn plan_press(&mut self, tick: u32, height: f32) {
        self.next_in_air = match self.rng.u8(..10) {
            _ if !self.chance(0.25 + 0.6 * self.whim) => Cue::Never,
            0..3 => Cue::Apex,
            3..6 => Cue::Down(height - 0.5 + self.rng.f32()),
            _ => Cue::At(tick + 2 + self.within(0.9)),
        };
    }

    /// `has_hit` is whether the last tick met a wall.
    pub fn input(&mut self, tick: u32, last: Input, body: &CharacterSnapshot, has_hit: bool) -> Input {
        if tick < self.sets_off {
            return last.then(Vec2::ZERO, 0, 0);
        }
        let (view, feet, age) = (body.view(), body.position(), tick - self.sets_off);
        let is_borne = view.grounded || view.hold.is_some() || view.flight.is_none();
        let has_landed = !std::mem::replace(&mut self.was_borne, is_borne) && is_borne;
        let (mut held, mut press) = (if age == 0 || has_landed { self.habit } else { last.held }, 0);
        if tick >= self.lets_go {
            (held, self.lets_go) = (self.habit, u32::MAX);
        }
        match self.leap {
            Some((at, _)) if tick >= at => (press, self.leap) = (self.jump, None),
            Some((at, with)) => held |= if tick + 2 >= at { with } else { 0 },
            None if is_borne => press = self.on_ground(age, body, has_hit, has_landed),
            None => press = self.in_air(tick, body, has_hit),
        }
        if press != 0 {
            self.plan_press(tick, feet.y);
            self.lets_go = if self.chance(0.2 * self.whim) { tick + 1 + self.within(0.5) } else { u32::MAX };
        } else if is_borne {
            self.next_in_air = Cue::Never;
        }
        let mut stick = self.heading;
        if let Some(way) = self.target.map(|target| (target - feet).xz()) {
            // It steers only when it is well off its course, so that the stick is still most of the time.
            if age == 0 || (way.length() > 0.3 && way.normalize().dot(self.heading) < 0.985) {
                self.heading = way.normalize_or(self.heading);
            }
            let is_above =
                !is_borne && self.is_aiming_landing && self.target.is_some_and(|target| feet.y > target.y);
            stick = if is_above && way.length() < 0.15 * view.speed { Vec2::ZERO } else { self.heading };
        }
        last.then(stick, held | press, press)
    }

    fn on_ground(&mut self, age: u32, body: &CharacterSnapshot, has_hit: bool, has_landed: bool) -> Buttons {
        let view = body.view();
        let is_stuck = age % 8 == 7 && view.velocity.length() < 0.2 && view.progress == 0.0;
        if has_hit || is_stuck {
            if self.chance(0.6) {
                return self.jump;
            } else if self.chance(0.5) {
                return self.pad.any(&mut self.rng);
            } else if self.target.is_none() || self.chance(self.whim) {
                self.target = None;
                self.turn();
            }
        } else if has_landed && self.is_bounding {
            return self.jump;
        } else if age >= self.next_on_ground {
            self.next_on_ground = age + 1 + self.within(2.5);
            match self.rng.u8(..10) {
                0..6 => return self.jump,
                6 | 7 => return self.pad.any(&mut self.rng),
                _ if self.target.is_some() => {}
                8 => self.turn(),
                // A flip needs a skid.
                _ => (self.heading, self.leap) = (-self.heading, Some((self.sets_off + age + 2, 0))),
            }
        }
        0
    }

    fn in_air(&mut self, tick: u32, body: &CharacterSnapshot, has_hit: bool) -> Buttons {
        let rise = body.view().velocity.y;
        if has_hit && self.chance(0.2 + 0.4 * self.whim) {
            // Between two walls, it goes from one to the other.
            if self.chance(0.5) {
                (self.heading, self.target) = (-self.heading, None);
            }
            return self.jump;
        }
        if self.target.is_none() && self.chance(0.25 / self.second) {
            self.heading = Vec2::from_angle(PI * (self.rng.f32() - 0.5) * 2.0).rotate(self.heading);
        }
        let is_due = match self.next_in_air {
            Cue::At(at) => tick >= at,
            Cue::Apex => rise <= 0.0,
            Cue::Down(height) => rise < 0.0 && body.position().y <= height,
            Cue::Never => false,
        };
        match is_due {
            true if self.chance(0.55) => self.jump,
            true => self.pad.any(&mut self.rng),
            false => 0,
        }
    }
}
