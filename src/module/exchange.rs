//! How a module talks to its game.

use std::any::Any;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Context, Intent};

/// Talking to the game.
impl<'a> Context<'a> {
    /// The character's entity.
    pub fn character(&self) -> Entity {
        self.mover.space.character()
    }

    /// One of the game's components on this character, such as its ammunition, or its [`Intent`].
    ///
    /// The module must declare that it [`reads`](crate::declaring::Declarations::reads) the game's.
    /// To change one, [`emit`](Self::emit) a message for a system to act on.
    pub fn get<C: Component>(&self) -> Option<&'a C> {
        let intent = (self.intent as &dyn Any).downcast_ref();
        intent.or_else(|| self.mover.space.scenery.character_data(self.character()))
    }

    /// The messages of one type that the game has sent with [`Tell`](crate::commands::Tell) since the
    /// last tick, in their order. Every module sees them, in this tick only.
    pub fn received<M: Any>(&self) -> impl Iterator<Item = &'a M> + use<'a, M> {
        self.received.iter().filter_map(|letter| letter.downcast_ref())
    }

    /// Sends the game a message, which it reads as an [`Emitted`](crate::messaging::Emitted).
    ///
    /// The module must declare that it [`emits`](crate::declaring::Declarations::emits) the type.
    pub fn emit<M: Send + Sync + 'static>(&mut self, message: M) {
        self.emissions.push(self.mover.space.character(), message);
    }
}

/// A command that throws a character with a velocity. It needs a module that takes it up, such
/// as Knockback. A teleport after it drops it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Knock(pub Vec3);

/// A message that says how tight the space is in this tick: from 0 in the open to 1 where the roof
/// is right overhead. The last of a tick is the `tightness` of the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tightness(pub f32);

/// Short forms for what many modules read and send.
impl Context<'_> {
    /// The sum of the [`Knock`]s that were [`received`](Self::received), if any were.
    pub fn knock(&self) -> Option<Vec3> {
        self.received::<Knock>()
            .fold(None, |sum: Option<Vec3>, knock| Some(sum.unwrap_or_default() + knock.0))
    }

    /// The velocity that an animation asks for in the [`Intent`], turned into world space, if one does.
    pub fn root_velocity(&self) -> Option<Vec3> {
        self.get::<Intent>()?.root_velocity.map(|velocity| self.mover.body.rotation() * velocity)
    }

    /// Emits a [`Tightness`], for cameras.
    pub fn set_tightness(&mut self, tightness: f32) {
        self.emit(Tightness(tightness));
    }
}
