//! A game of a test's own: its modules, and its systems' view of a run.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_character_modules::{
    CharacterSnapshot,
    authoring::Module,
    messaging::{Emitted, ModuleStates},
    saving::SavedCharacter,
    scenario::Simulator,
};

use super::{Run, log};

/// Defines a module's component, from its default priority and its other fields with their defaults.
macro_rules! tunables {
    ($name:ident, $priority:expr $(, $field:ident: $type:ty = $default:expr)* $(,)?) => {
        #[derive(Component, Reflect, Clone, Debug, PartialEq)]
        struct $name {
            priority: i32,
            enabled: bool,
            $($field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { priority: $priority, enabled: true, $($field: $default,)* }
            }
        }
    };
}
pub(crate) use tunables;

/// A simulator with a game's modules and systems.
pub fn game(setup: impl Fn(&mut App) + Send + Sync + 'static) -> Simulator {
    log::start();
    Simulator::new(setup)
}

impl Run {
    /// The character in focus.
    pub fn entity(&self) -> Entity {
        self.simulation.characters()[self.focus]
    }

    /// Queues a command on it, as a system would.
    pub fn queue(&mut self, command: impl EntityCommand<Out = ()>) -> &mut Self {
        command.apply(self.character());
        self
    }

    pub fn snapshot(&self) -> CharacterSnapshot {
        CharacterSnapshot::take(self.simulation.world().entity(self.entity())).unwrap()
    }

    pub fn save(&self) -> SavedCharacter {
        SavedCharacter::take(self.simulation.world(), self.entity()).unwrap()
    }

    /// Loads a save as it comes out of a file. The move to it is no fault of the motor's.
    pub fn load(&mut self, saved: &SavedCharacter) -> &mut Self {
        SavedCharacter::from_bytes(&saved.to_bytes()).unwrap().load(&mut self.character()).unwrap();
        self.checks = default();
        self
    }

    /// The state of one of its modules, as a system reads it.
    pub fn state<M: Module>(&mut self) -> M::State {
        let character = self.entity();
        let read = move |states: ModuleStates| states.get::<M>(character).cloned();
        self.world().run_system_once(read).unwrap().unwrap()
    }

    /// Changes that state, as a system does.
    pub fn change_state<M: Module>(&mut self, change: fn(&mut M::State)) -> &mut Self {
        let character = self.character().id();
        let write = move |mut states: ModuleStates| change(states.get_mut::<M>(character).unwrap());
        self.world().run_system_once(write).unwrap();
        self
    }

    /// What modules have emitted since this was last asked, or in the last two ticks.
    pub fn emitted<M: Send + Sync + 'static>(&mut self) -> Vec<Emitted<M>> {
        self.world().resource_mut::<Messages<Emitted<M>>>().drain().collect()
    }
}
