//! All that a character remembers, and the game's access to its modules' part of that.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::inbox::{Command, Inbox};
use crate::{
    arbiter::Plan,
    module::{Board, Module},
    motor::{Body, CharacterUp},
    rulebook::Ledger,
};

/// All that a character remembers from one step to the next.
///
/// The tick writes it without change detection, so a change means that something else has touched it.
#[derive(Component, Clone, Default)]
pub(crate) struct CharacterState {
    pub(super) body: Body,
    pub(super) board: Board,
    pub(super) plan: Plan,
    pub(super) inbox: Inbox,
}

impl CharacterState {
    /// The names of the passive modules that run.
    pub fn passives(&self) -> impl Iterator<Item = &'static str> {
        self.board.passives.iter().map(|running| running.info.name)
    }

    /// None if it has never met a meter, a rule or a modifier.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.plan.ledger()
    }

    /// Takes all of an earlier state but its tunables.
    pub(super) fn restore(&mut self, earlier: &Self) {
        self.plan.unmodify_motor(&mut self.body.motor);
        self.body = Body { motor: self.body.motor.clone(), ..earlier.body.clone() };
        self.board.clone_from(&earlier.board);
        self.plan.restore(&earlier.plan, &earlier.board);
        self.inbox.clone_from(&earlier.inbox);
    }

    /// Has the next step follow a change of up.
    pub(super) fn turn_up(&mut self, up: CharacterUp) {
        if *up.0 != self.body.up {
            self.inbox.post(Command::TurnUp(up.0));
        }
    }

    pub(super) fn of<M: Module>(&self) -> Option<&M::State> {
        self.plan.state(M::INFO.name)?.downcast_ref()
    }
}

/// A system parameter that reads and changes the `State` of any character's modules.
///
/// A module has a state from its character's first tick with it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_character_modules::{messaging::ModuleStates, prelude::*};
/// fn refill_dash(player: Single<Entity, With<CharacterMotor>>, mut states: ModuleStates) {
///     if let Some(dash) = states.get_mut::<Dash>(*player) {
///         dash.recharge();
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct ModuleStates<'w, 's> {
    characters: Query<'w, 's, &'static mut CharacterState, Allow<Disabled>>,
}

impl ModuleStates<'_, '_> {
    /// The state of a module, if the character has that module.
    pub fn get<M: Module>(&self, character: Entity) -> Option<&M::State> {
        self.characters.get(character).ok()?.of::<M>()
    }

    /// As [`get`](Self::get), to change it. This wakes a resting character.
    pub fn get_mut<M: Module>(&mut self, character: Entity) -> Option<&mut M::State> {
        self.characters.get_mut(character).ok()?.into_inner().plan.state_mut(M::INFO.name)
    }
}
