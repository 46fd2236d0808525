//! By how much a module has missed starting.

use std::fmt;

use super::Reason;

/// By how much a condition was missed. The editor and traces show it after the reason.
///
/// ```
/// # use bevy_character_modules::{authoring::*, parts::Miss};
/// fn is_fast_enough(ctx: &Context, least: f32) -> Result<(), Reason> {
///     let lack = least - ctx.velocity().length();
///     if lack > 0.0 { Err(ctx.miss("slower than Min Speed", || Miss::too_slow(lack))) } else { Ok(()) }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    pub(crate) amount: f32,
    words: &'static str,
}

impl Miss {
    /// `words` have `{}` where the amount goes: `"the top is {} m too high"`. An amount that is negative or
    /// infinite is no miss.
    pub fn by(amount: f32, words: &'static str) -> Option<Self> {
        (0.0..f32::INFINITY).contains(&amount).then_some(Self { amount, words })
    }

    /// By some metres a second.
    pub fn too_slow(lack: f32) -> Option<Self> {
        Self::by(lack, "{} m/s too slow")
    }

    /// By some seconds. After a second, it was no attempt.
    pub fn too_late(delay: f32) -> Option<Self> {
        Self::by(delay, "{} s too late").filter(|_| delay < 1.0)
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (before, after) = self.words.split_once("{}").unwrap_or((self.words, ""));
        let decimals = if self.amount < 0.0095 { 3 } else { 2 };
        write!(f, "{before}{:.decimals$}{after}", self.amount)
    }
}

/// The nearest miss of the module that is being asked.
#[derive(Clone, Copy, Default)]
pub(crate) enum Missed {
    /// Nobody reads verdicts.
    #[default]
    Unasked,
    Nothing,
    By(Reason, Miss),
}
