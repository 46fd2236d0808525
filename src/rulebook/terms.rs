//! A meter, a rule and a modifier, as a designer writes them.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::field::{IntentButton, Setting};

/// A number from 0 to [`max`](Self::max) that starts full, such as stamina. Rules spend it.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default)]
#[non_exhaustive]
pub struct Meter {
    /// Its value when it is full.
    pub max: f32,
    /// What it gains in a second.
    pub refill: f32,
    /// The seconds from when it was last spent until it refills.
    pub refill_delay: f32,
    /// It refills only while all of these hold. See [`Rule::when`].
    pub refill_when: Vec<String>,
    /// Once empty, it allows no drain until it is back at this. With none, that is a quarter of `max`.
    pub recover: Option<f32>,
}

impl Default for Meter {
    fn default() -> Self {
        Self::new(100.0)
    }
}

impl Meter {
    /// One that does not refill.
    pub fn new(max: f32) -> Self {
        Self { max, refill: 0.0, refill_delay: 0.0, refill_when: Vec::new(), recover: None }
    }

    /// Sets what it gains in a second, from some seconds after it was last spent.
    pub fn refill(self, refill: f32, refill_delay: f32) -> Self {
        Self { refill, refill_delay, ..self }
    }

    /// Adds a condition for refilling.
    pub fn refill_when(mut self, condition: impl Into<String>) -> Self {
        self.refill_when.push(condition.into());
        self
    }

    /// Sets where an empty one allows a drain again.
    pub fn recover(self, recover: f32) -> Self {
        Self { recover: Some(recover), ..self }
    }

    pub(crate) fn recovers_at(&self) -> f32 {
        self.recover.unwrap_or(self.max / 4.0)
    }
}

/// When a module may run, and at what price. Any module can have one.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default)]
#[non_exhaustive]
pub struct Rule {
    /// All of these must hold, for it to start and to go on. Each is the name of a modifier that is on,
    /// of a module that runs, or `"grounded"`.
    pub when: Vec<String>,
    /// None of these may hold.
    pub unless: Vec<String>,
    /// What each meter must have for it to start, which is then taken.
    pub cost: BTreeMap<String, f32>,
    /// What it takes from each meter in a second. An empty one ends it, as letting go would.
    pub drain: BTreeMap<String, f32>,
    /// The seconds from its end until it may start again.
    pub cooldown: f32,
    /// For each of its own buttons, the one that takes its place.
    pub buttons: BTreeMap<IntentButton, IntentButton>,
}

impl Rule {
    /// Adds a condition that must hold.
    pub fn when(mut self, condition: impl Into<String>) -> Self {
        self.when.push(condition.into());
        self
    }

    /// Adds a condition that must not hold.
    pub fn unless(mut self, condition: impl Into<String>) -> Self {
        self.unless.push(condition.into());
        self
    }

    /// Has each start take an amount from a meter.
    pub fn cost(mut self, meter: impl Into<String>, amount: f32) -> Self {
        self.cost.insert(meter.into(), amount);
        self
    }

    /// Has each second take an amount from a meter.
    pub fn drain(mut self, meter: impl Into<String>, rate: f32) -> Self {
        self.drain.insert(meter.into(), rate);
        self
    }

    /// Sets the seconds from its end until it may start again.
    pub fn cooldown(self, cooldown: f32) -> Self {
        Self { cooldown, ..self }
    }

    /// Has it read another button in place of one of its own.
    pub fn button(mut self, own: IntentButton, other: IntentButton) -> Self {
        self.buttons.insert(own, other);
        self
    }
}

/// A change to any tunables while it is on. With no change, it is a flag for rules to ask for.
///
/// A field is named `"Module.field"` or `"motor.field"`. Its value is `(set or its own, + every add) × every
/// scale`, within its range. The components keep their own values.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default)]
#[non_exhaustive]
pub struct Modifier {
    /// It turns itself off this long after it was last turned on.
    pub seconds: Option<f32>,
    /// Whether it is on from the start.
    pub starts_on: bool,
    /// Multiplies the size of the body, and every field that is a length of the body.
    pub size: f32,
    /// The buttons that it hides.
    pub block: Vec<IntentButton>,
    /// Values in place of the fields' own. Of two modifiers, the one that is later in the alphabet wins.
    pub set: BTreeMap<String, Setting>,
    /// What is added to numbers.
    pub add: BTreeMap<String, f32>,
    /// What numbers are multiplied by. A count is then rounded down.
    pub scale: BTreeMap<String, f32>,
}

impl Default for Modifier {
    fn default() -> Self {
        let (block, set, add, scale) = default();
        Self { seconds: None, starts_on: false, size: 1.0, block, set, add, scale }
    }
}

impl Modifier {
    /// Has it turn itself off.
    pub fn seconds(self, seconds: f32) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// Has it on from the start.
    pub fn starts_on(self) -> Self {
        Self { starts_on: true, ..self }
    }

    /// Has it multiply the size of the body.
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Has it hide a button.
    pub fn block(mut self, button: IntentButton) -> Self {
        self.block.push(button);
        self
    }

    /// Has it replace a field's value. A choice is given by its name.
    pub fn set(mut self, field: impl Into<String>, value: impl Into<Setting>) -> Self {
        self.set.insert(field.into(), value.into());
        self
    }

    /// Has it add to a number.
    pub fn add(mut self, field: impl Into<String>, amount: f32) -> Self {
        self.add.insert(field.into(), amount);
        self
    }

    /// Has it multiply a number.
    pub fn scale(mut self, field: impl Into<String>, factor: f32) -> Self {
        self.scale.insert(field.into(), factor);
        self
    }
}
