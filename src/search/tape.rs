//! Input as a search keeps it, and as a scenario has it.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use crate::{
    field::IntentButton,
    module::{Intent, ModuleRegistry},
    preset::Preset,
    scenario::InputEntry,
};

/// Some of a [`Pad`]'s buttons, as bits.
pub(super) type Buttons = u16;

/// What is asked in one tick. The look is along the stick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Input {
    /// X and Z.
    pub stick: Vec2,
    pub held: Buttons,
    /// It includes each button that was not held before.
    pub pressed: Buttons,
}

impl Input {
    /// The next tick's, with some buttons pressed again.
    pub fn then(self, stick: Vec2, held: Buttons, again: Buttons) -> Self {
        Self { stick, held, pressed: again | (held & !self.held) }
    }

    fn movement(self) -> Vec3 {
        Vec3::new(self.stick.x, 0.0, self.stick.y)
    }
}

/// The buttons that a character's modules and rules read, and then the other standard ones, since a game's
/// module need not declare those.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pad(Arc<[IntentButton]>, usize);

impl Pad {
    pub fn of(preset: &Preset, registry: &ModuleRegistry) -> Self {
        let modules = || preset.registered(registry);
        let declared = modules().flat_map(|(module, values)| module.buttons(values));
        let cues = modules().flat_map(|(module, _)| module.demos()).flat_map(|demo| demo.cues);
        let shown = cues.flat_map(|cue| cue.press.iter().chain(cue.keep)).copied();
        let moved = preset.rulebook.rules.values().flat_map(|rule| rule.buttons.values().copied());
        let read = BTreeSet::from_iter(declared.chain(shown).chain(moved));
        let others = IntentButton::STANDARD.into_iter().filter(|button| !read.contains(button));
        let all = Arc::<[_]>::from_iter(read.iter().copied().chain(others).take(Buttons::BITS as usize));
        Self(all, read.len().clamp(1, Buttons::BITS as usize))
    }

    /// Each button alone.
    pub fn each(&self) -> impl Iterator<Item = Buttons> + Clone + use<> {
        (0..self.0.len()).map(|place| 1 << place)
    }

    /// Those that are known to be read.
    pub fn read(&self) -> impl Iterator<Item = IntentButton> {
        self.0.iter().copied().take(self.1)
    }

    /// Mostly one that is known to be read.
    pub fn any(&self, rng: &mut fastrand::Rng) -> Buttons {
        let count = if rng.u8(..6) == 0 { self.0.len() } else { self.1 };
        1 << rng.usize(..count)
    }

    pub fn bits(&self, buttons: &[IntentButton]) -> Buttons {
        self.each().zip(self.0.iter()).filter(|(_, own)| buttons.contains(own)).map(|(bit, _)| bit).sum()
    }

    fn named(&self, buttons: Buttons) -> impl Iterator<Item = IntentButton> {
        self.each().zip(self.0.iter()).filter(move |(bit, _)| buttons & bit != 0).map(|(_, own)| *own)
    }

    pub fn write(&self, input: Input, intent: &mut Intent) {
        (intent.movement, intent.look) = (input.movement(), input.movement());
        intent.hold_only(&[]);
        self.named(input.held).for_each(|button| intent.set(button, true));
        intent.clear_presses();
        self.named(input.pressed).for_each(|button| intent.tap(button));
    }
}

/// The input of each tick, kept as runs of the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tape(Vec<(u32, Input)>);

impl Tape {
    pub fn push(&mut self, input: Input) {
        match self.0.last_mut() {
            Some((ticks, last)) if *last == input => *ticks += 1,
            _ => self.0.push((1, input)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Input> + Clone {
        self.0.iter().flat_map(|&(ticks, input)| std::iter::repeat_n(input, ticks as usize))
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|(ticks, _)| ticks).sum()
    }

    /// The stick and the buttons have entries of their own, so that either can be moved in time. The tape
    /// starts with the second tick, since a snapshot is taken after the first.
    pub fn entries(&self, pad: &Pad, tick_rate: f64) -> Vec<InputEntry> {
        let (mut entries, mut last) = (Vec::new(), Input::default());
        for (tick, input) in (1_u32..).zip(self.iter()) {
            let entry = InputEntry { at: f64::from(tick) / tick_rate, ..default() };
            let stick = Some(input.movement()).filter(|_| input.stick != last.stick);
            entries.extend(stick.map(|_| InputEntry { movement: stick, look: stick, ..entry.clone() }));
            let hold = (input.held != last.held).then(|| pad.named(input.held).collect());
            let press = Vec::from_iter(pad.named(input.pressed & (last.held | !input.held)));
            entries.extend((hold.is_some() || !press.is_empty()).then_some(InputEntry {
                hold,
                press,
                ..entry
            }));
            last = input;
        }
        entries
    }
}

impl FromIterator<Input> for Tape {
    fn from_iter<I: IntoIterator<Item = Input>>(inputs: I) -> Self {
        let mut tape = Self::default();
        inputs.into_iter().for_each(|input| tape.push(input));
        tape
    }
}
