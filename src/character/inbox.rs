//! The one way in: all that the game has done to a character since its last step, in order.

use std::{any::type_name, sync::Arc};

use bevy::prelude::*;

use super::saved::Resumption;
use crate::{module::Letter, motor::Arrival};

#[derive(Clone)]
pub(crate) enum Command {
    Teleport {
        feet: Vec3,
        velocity: Option<Vec3>,
    },
    Face(Vec3),
    TurnUp(Dir3),
    /// `LinearVelocity` was set to `velocity`, which is `change` more than it was.
    WriteVelocity {
        velocity: Vec3,
        change: Vec3,
    },
    Nudge(Vec3),
    Start(&'static str),
    LetGo,
    /// The last step has claimed this pickup.
    Collect(Entity),
    Tell {
        letter: Letter,
        type_name: &'static str,
        outlasts_teleport: bool,
    },
    /// A save has been loaded. It is always the first.
    Resume(Box<Resumption>),
}

impl Command {
    pub fn tell<M: Send + Sync + 'static>(message: M, outlasts_teleport: bool) -> Self {
        Self::Tell { letter: Arc::new(message), type_name: type_name::<M>(), outlasts_teleport }
    }
}

/// It holds one teleport at most, and before that only what outlasts it.
#[derive(Clone, Default)]
pub(crate) struct Inbox(Vec<Command>);

impl Inbox {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Command> {
        self.0.iter()
    }

    /// The messages of one type.
    pub fn letters<M: 'static>(&self) -> impl Iterator<Item = &M> {
        self.iter().filter_map(|command| match command {
            Command::Tell { letter, .. } => letter.downcast_ref(),
            _ => None,
        })
    }

    pub fn post(&mut self, command: Command) {
        if let Command::Teleport { velocity, .. } = command {
            self.0.retain(|earlier| match earlier {
                Command::Face(_) | Command::TurnUp(_) | Command::Collect(_) | Command::Resume(_) => true,
                Command::WriteVelocity { .. } => velocity.is_none(),
                Command::Tell { outlasts_teleport, .. } => *outlasts_teleport,
                Command::Teleport { .. } | Command::Nudge(_) | Command::Start(_) | Command::LetGo => false,
            });
        }
        self.0.push(command);
    }

    /// Puts a new character at its spawn point, before whatever it has been told already.
    pub fn post_spawn(&mut self, feet: Vec3) {
        self.post_first(Command::Teleport { feet, velocity: None });
    }

    pub fn post_first(&mut self, command: Command) {
        self.0.insert(self.resumption().is_some().into(), command);
    }

    /// What a load has left for the next step.
    #[inline]
    pub fn resumption(&self) -> Option<&Resumption> {
        let Some(Command::Resume(resumption)) = self.0.first() else { return None };
        Some(resumption)
    }

    pub fn resumption_mut(&mut self) -> Option<&mut Resumption> {
        let Some(Command::Resume(resumption)) = self.0.first_mut() else { return None };
        Some(resumption)
    }

    pub fn take_resumption(&mut self) -> Option<Resumption> {
        self.resumption()?;
        let Command::Resume(resumption) = self.0.remove(0) else { return None };
        Some(*resumption)
    }

    /// Where the teleport arrives, if there is one, and how fast: a written velocity outlasts it.
    pub fn arrival(&self) -> Option<Arrival> {
        let (feet, given) = self.iter().find_map(|command| match *command {
            Command::Teleport { feet, velocity } => Some((feet, velocity)),
            _ => None,
        })?;
        Some(Arrival { feet, velocity: self.written_velocity().or(given).unwrap_or_default() })
    }

    /// What `LinearVelocity` was last set to.
    pub fn written_velocity(&self) -> Option<Vec3> {
        self.iter().rev().find_map(|command| match *command {
            Command::WriteVelocity { velocity, .. } => Some(velocity),
            _ => None,
        })
    }

    /// Takes back the claim on a pickup.
    pub fn withdraw(&mut self, claim: Entity) {
        self.0.retain(|command| !matches!(command, Command::Collect(pickup) if *pickup == claim));
    }

    /// Drops all but the place and the facing that a suspended character will go on from, its pickups and a load.
    pub fn keep_only_pose(&mut self) {
        let facing = self.0.iter().rfind(|command| matches!(command, Command::Face(_))).cloned();
        self.0.retain(|command| {
            matches!(command, Command::Teleport { .. } | Command::Collect(_) | Command::Resume(_))
        });
        self.0.extend(facing);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
