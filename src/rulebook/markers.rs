//! What a level does to a character's meters and modifiers.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ledger::RuleEvent, read::numbers};
use crate::{
    field::LARGEST,
    file::Node,
    module::{Declarations, Marker},
    scenery::Surface,
};

/// The names of modifiers that are on while a character stands on this collider, holds it or, if it is a
/// sensor, is in it. One that has `seconds` lasts that long after.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct Modifiers(pub Vec<String>);

impl Modifiers {
    /// From some names: `Modifiers::new(["ice"])`.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}

impl Surface for Modifiers {}

/// A sensor that the first character to touch it takes. It then turns modifiers on and off, and adds to meters.
///
/// With the feature `figure`, its `Visibility` is hidden while it is gone.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[require(PickupState)]
#[non_exhaustive]
pub struct Pickup {
    /// The modifiers that it turns on.
    pub on: Vec<String>,
    /// The modifiers that it turns off.
    pub off: Vec<String>,
    /// What it adds to each meter. A negative amount takes away.
    pub meters: BTreeMap<String, f32>,
    /// The seconds that it is gone for. With none, it is gone for good.
    pub respawn: Option<f32>,
}

impl Pickup {
    /// Has it turn a modifier on.
    pub fn on(mut self, modifier: impl Into<String>) -> Self {
        self.on.push(modifier.into());
        self
    }

    /// Has it turn a modifier off.
    pub fn off(mut self, modifier: impl Into<String>) -> Self {
        self.off.push(modifier.into());
        self
    }

    /// Has it add to a meter.
    pub fn meter(mut self, meter: impl Into<String>, amount: f32) -> Self {
        self.meters.insert(meter.into(), amount);
        self
    }

    /// Has it come back after some seconds.
    pub fn respawn(self, seconds: f32) -> Self {
        Self { respawn: Some(seconds), ..self }
    }

    /// The seconds that it is gone for, which may be infinite.
    pub(crate) fn absence(&self) -> f64 {
        self.respawn.map_or(f64::INFINITY, |seconds| f64::from(seconds).max(f64::MIN_POSITIVE))
    }

    fn read(node: &Node) -> Option<Self> {
        let fields = node.fields(&["on", "off", "meters", "respawn"])?;
        let names = |key| fields.get(key).and_then(Node::names).unwrap_or_default();
        Some(Self {
            on: names("on"),
            off: names("off"),
            meters: fields.get("meters").map(|meters| numbers(meters, -LARGEST)).unwrap_or_default(),
            respawn: fields.number("respawn", 0.0..=LARGEST.into()).map(|seconds| seconds as f32),
        })
    }
}

impl Surface for Pickup {}

/// Whether a [`Pickup`] is there to be taken. Each has one. Insert the default to bring it back, and save
/// and restore it to roll back.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct PickupState {
    /// The seconds until it is back.
    pub(crate) gone_for: f64,
}

impl PickupState {
    /// Whether it has been taken, and has not come back.
    pub fn is_gone(&self) -> bool {
        self.gone_for > 0.0
    }
}

pub(crate) fn declare(declarations: &mut Declarations) {
    let modifiers =
        Marker::new::<Modifiers>("modifiers").read_by(|node| Some(Box::new(Modifiers(node.names()?))));
    let pickup = Marker::new::<Pickup>("pickup")
        .piece(r#"(shape: {"Sphere": 0.4}, pickup: (respawn: 3))"#)
        .read_by(|node| Some(Box::new(Pickup::read(node)?)));
    declarations
        .marker(modifiers.replaceable())
        .marker(pickup.zone().color([1.0, 0.85, 0.1, 0.9]).replaceable())
        .watches::<PickupState>()
        .emits::<RuleEvent>();
}
