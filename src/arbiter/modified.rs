//! What a character has once it meets a meter, a rule or a modifier. One that meets none pays for none.

use std::sync::Arc;

use super::roster::Roster;
use crate::{motor::CharacterMotor, rulebook::Ledger};

#[derive(Clone)]
pub(crate) struct Modified {
    pub ledger: Ledger,
    /// The roster as it is tuned, while the plan runs what modifiers make of it.
    pub(super) tuned: Option<Arc<Roster>>,
    /// The same for the motor.
    pub(super) motor: Option<CharacterMotor>,
    /// The factor that was last put on the body's size.
    pub(super) size: f32,
}

impl Modified {
    pub(super) fn with(mut ledger: Ledger, size: f32, roster: &Roster) -> Box<Self> {
        roster.book.iter().for_each(|book| ledger.bind(book));
        Box::new(Self { ledger, tuned: None, motor: None, size })
    }
}
