//! What is asked of tuning, and how near it came.

use std::fmt;

use super::tunable::Change;
use crate::search::quantity::Quantity;

/// A figure is met within this part of what is wanted.
pub(super) const TOLERANCE: f32 = 0.01;

/// The figures that are wanted, and the values that may change for them.
///
/// ```
/// # use bevy_character_modules::analysis::Tuning;
/// let tuning = Tuning::default().want("widest_gap", 6.0).vary("Jump.height").vary("AirMove.gravity");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tuning {
    wanted: Vec<(String, f32)>,
    pub(super) varied: Vec<String>,
}

impl Tuning {
    /// Asks for a figure by its key, such as `"widest_gap"` or `"jump_running.apex"`.
    pub fn want(mut self, figure: impl Into<String>, value: f32) -> Self {
        self.wanted.push((figure.into(), value));
        self
    }

    /// Lets a number change, such as `"Jump.height"`, or all those of a module. With none, any module's may.
    pub fn vary(mut self, field: impl Into<String>) -> Self {
        self.varied.push(field.into());
        self
    }

    pub(super) fn targets(
        &self,
        jumps: impl Iterator<Item = &'static str> + Clone,
    ) -> Result<Vec<Target>, TuneError> {
        let mut targets = Vec::<Target>::new();
        for (name, value) in &self.wanted {
            let quantity = Quantity::named(name, jumps.clone()).map_err(TuneError::Request)?;
            if !(value.is_finite() && *value > 0.0) {
                return Err(TuneError::Request(format!("{quantity} must be over 0, not {value}")));
            } else if targets.iter().any(|known| known.quantity == quantity) {
                return Err(TuneError::Request(format!("{quantity} is wanted twice")));
            }
            targets.push(Target { quantity, value: *value });
        }
        if targets.is_empty() {
            Err(TuneError::Request("no figure is wanted".to_owned()))
        } else {
            Ok(targets)
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub quantity: Quantity,
    pub value: f32,
}

/// What a figure that was wanted has come to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Its key.
    pub figure: String,
    /// What was asked for.
    pub wanted: f32,
    /// None if the character cannot do that at all.
    pub found: Option<f32>,
    /// If it has no limit, the moves that make it so. `found` does without them.
    pub unlimited_with: Option<String>,
    unit: &'static str,
}

impl Outcome {
    pub(super) fn new(target: &Target, found: Option<f32>, unlimited_with: Option<String>) -> Self {
        Self {
            figure: target.quantity.to_string(),
            wanted: target.value,
            found,
            unlimited_with,
            unit: target.quantity.unit(),
        }
    }

    /// Whether it is within 1%.
    pub fn is_met(&self) -> bool {
        self.found.is_some_and(|found| (found - self.wanted).abs() <= TOLERANCE * self.wanted)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { figure, wanted, found, unlimited_with, unit } = self;
        match found {
            Some(found) => write!(f, "{figure} is {found:.3} {unit}, of {wanted} wanted"),
            None => write!(f, "the character has no {figure}, of {wanted} {unit} wanted"),
        }?;
        match unlimited_with.as_deref() {
            None => Ok(()),
            Some("") => write!(f, ", but it is unlimited"),
            Some(moves) => write!(f, ", but with {moves} it is unlimited"),
        }
    }
}

/// Why a preset was not tuned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TuneError {
    /// A name or a value is wrong.
    #[error("{0}")]
    Request(String),
    /// No values were found that give every figure.
    #[error(
        "no values were found that give that. At the nearest, {}{}",
        listed("", figures),
        listed(", with ", changes)
    )]
    #[non_exhaustive]
    OutOfReach {
        /// At the nearest that it came.
        figures: Vec<Outcome>,
        /// Those that came so near.
        changes: Vec<Change>,
    },
}

fn listed(start: &str, items: &[impl ToString]) -> String {
    let items = Vec::from_iter(items.iter().map(ToString::to_string));
    if items.is_empty() { String::new() } else { format!("{start}{}", items.join("; ")) }
}
