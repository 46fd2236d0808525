//! How a game reads and changes a character's meters and modifiers.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{
    commands::{Post, Recipient, entity_commands},
    state::CharacterState,
};
use crate::rulebook::{Asker, Ledger, MeterChange};

/// A system parameter that reads any character's meters and modifiers.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_character_modules::{prelude::*, rules::*};
///
/// fn show_stamina(player: Single<Entity, With<CharacterMotor>>, ledgers: Ledgers) {
///     if let Some(stamina) = ledgers.get(*player).meter("stamina") {
///         info!("{} of {}", stamina.value, stamina.max);
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct Ledgers<'w, 's> {
    characters: Query<'w, 's, &'static CharacterState, Allow<Disabled>>,
}

impl Ledgers<'_, '_> {
    /// A character's ledger. Any other entity's is blank.
    pub fn get(&self, character: Entity) -> &Ledger {
        self.characters.get(character).ok().and_then(CharacterState::ledger).unwrap_or(Ledger::blank())
    }
}

/// A command that turns a modifier on or off.
///
/// It shows in the ledger at once, and acts from the next tick. A suspended character takes it too, and one
/// whose preset has yet to load keeps it until then. A name that the character lacks gets one warning.
#[derive(Clone, Debug)]
pub struct SwitchModifier {
    name: String,
    is_on: bool,
}

impl SwitchModifier {
    /// Turns it on, and starts its `seconds` anew.
    pub fn on(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_on: true }
    }

    /// Turns it off, unless the character is on or in something that has it.
    pub fn off(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_on: false }
    }
}

impl Post for SwitchModifier {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        to.state.plan.ledger_mut().turn(&self.name, self.is_on, Asker::Game);
        Ok(())
    }
}

/// A command that changes a meter, within its range. It acts as [`SwitchModifier`] does.
///
/// Whatever it takes away counts as spent, so the meter's refill waits.
#[derive(Clone, Debug)]
pub struct ChangeMeter {
    name: String,
    change: MeterChange,
}

impl ChangeMeter {
    /// Gives it a value.
    pub fn set(name: impl Into<String>, value: f32) -> Self {
        Self { name: name.into(), change: MeterChange::Set(value) }
    }

    /// Adds an amount, which may be negative.
    pub fn add(name: impl Into<String>, amount: f32) -> Self {
        Self { name: name.into(), change: MeterChange::Add(amount) }
    }
}

impl Post for ChangeMeter {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        let (MeterChange::Set(number) | MeterChange::Add(number)) = self.change;
        if !number.is_finite() {
            return Err(format!("change the meter {:?} by {number}", self.name));
        }
        to.state.plan.ledger_mut().change_meter(&self.name, self.change, Asker::Game);
        Ok(())
    }
}

entity_commands! {
    SwitchModifier: "switch a modifier",
    ChangeMeter: "change a meter",
}
