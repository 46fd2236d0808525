//! What a game can do to a character. Each command joins its inbox, after the game's edits so far.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    easing::{Drawn, parent_of},
    inbox::Command,
    pooling::drop_old_commands,
    publish::{Kinematics, Outside, Published, is_usable},
    ragdoll::Released,
    state::CharacterState,
};
use crate::{
    file::{find_spelling, suggestion},
    module::{Knock, Module, ModuleRegistry},
    motor::{CharacterMotor, Suspended},
};

/// A command for a character: queue it on the entity, or on a
/// [snapshot](crate::CharacterSnapshot::queue).
///
/// Commands act in the next tick, in their order, from whichever schedule or observer they come.
pub trait CharacterCommand: Post {}

impl<C: Post> CharacterCommand for C {}

/// It cannot be named outside the crate, so there are no other commands.
pub trait Post: Send + 'static {
    /// The error completes "character 1v0 cannot".
    #[doc(hidden)]
    fn post(self, to: &mut Recipient) -> Result<(), String>;
}

/// The character that a command is for, in a world or in a snapshot.
pub struct Recipient<'a> {
    pub(super) state: &'a mut CharacterState,
    pub(super) published: &'a mut Published,
    pub(super) seen: &'a mut Kinematics,
    pub(super) registry: Option<&'a ModuleRegistry>,
}

impl Recipient<'_> {
    pub(super) fn take(&mut self, command: impl Post, character: Entity) {
        if let Err(refusal) = command.post(self) {
            warn!("character {character} cannot {refusal}");
        }
    }
}

/// `action` completes "it cannot".
pub(super) fn apply(command: impl Post, action: &str, entity: &mut EntityWorldMut) {
    let character = entity.id();
    if entity.contains::<Disabled>() {
        drop_old_commands(entity);
    }
    let is_released = entity.contains::<Released>();
    let is_suspended = entity.contains::<Suspended>();
    let parent = parent_of(entity);
    let registry = entity.get_resource::<ModuleRegistry>().cloned();
    if !is_released && let Ok(mut drawn) = entity.get_components_mut::<Drawn>() {
        drawn.follow_edits(|| parent);
    }
    let Ok((mut outside, mut state)) = entity.get_components_mut::<(Outside, &mut CharacterState)>() else {
        return warn!("{character} cannot {action}: it has no CharacterMotor");
    };
    if is_released {
        state.inbox.clear();
        outside.forget_edits();
    }
    let seen = &mut outside.collect(&mut state);
    Recipient { state: &mut state, published: &mut outside.published, seen, registry: registry.as_ref() }
        .take(command, character);
    outside.write(*seen);
    if is_suspended {
        state.inbox.keep_only_pose();
    }
}

/// Lets each command be queued on an entity.
macro_rules! entity_commands {
    ($($command:ident $(<$message:ident>)?: $action:literal,)*) => {$(
        impl $(<$message: Send + Sync + 'static>)? EntityCommand for $command $(<$message>)? {
            type Out = ();

            fn apply(self, mut entity: EntityWorldMut) {
                $crate::character::commands::apply(self, $action, &mut entity);
            }
        }
    )*};
}
pub(super) use entity_commands;

entity_commands! {
    Nudge: "be nudged",
    StartModule: "start a module",
    LetGo: "let go",
    Tell<M>: "be told anything",
    UnlessTeleported<M>: "be told anything",
}

/// A command that puts a character somewhere else, holding nothing. It ends whatever runs, and drops
/// the knocks, nudges and requests before it.
///
/// The character arrives at rest, unless the teleport has a [`velocity`](Self::velocity) or the game
/// has written `LinearVelocity` since the last tick. Writing its `Transform` or `Position` is a teleport too.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_character_modules::prelude::*;
/// fn respawn(mut commands: Commands, player: Single<Entity, With<CharacterMotor>>) {
///     commands.entity(*player).queue(Teleport::to(Vec3::ZERO).facing(Dir3::X));
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Teleport {
    feet: Vec3,
    facing: Option<Dir3>,
    velocity: Option<Vec3>,
}

impl Teleport {
    /// To where the feet go, in world space.
    pub fn to(feet: Vec3) -> Self {
        Self { feet, facing: None, velocity: None }
    }

    /// Turns the character too.
    pub fn facing(self, facing: Dir3) -> Self {
        Self { facing: Some(facing), ..self }
    }

    /// Has it arrive with this velocity, as through a portal.
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity: Some(velocity), ..self }
    }
}

/// Tells a first-person camera that its character has been turned by a [`Teleport`].
#[derive(EntityEvent)]
pub(crate) struct TeleportedFacing {
    pub entity: Entity,
    #[cfg_attr(not(feature = "camera"), expect(dead_code, reason = "only a camera turns with it"))]
    pub facing: Dir3,
}

impl Post for Teleport {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        let Self { feet, facing, velocity } = self;
        if !is_usable(feet) {
            return Err(format!("teleport to {feet}"));
        }
        if let Some(velocity) = velocity.filter(|velocity| !velocity.length_squared().is_finite()) {
            return Err(format!("teleport with the velocity {velocity}"));
        }
        to.state.inbox.post(Command::Teleport { feet, velocity });
        let velocity = to.state.inbox.arrival().map(|arrival| arrival.velocity).unwrap_or_default();
        to.published.show_arrival(to.seen, feet, velocity);
        if let Some(facing) = facing {
            to.seen.rotation = Transform::IDENTITY.looking_to(facing, to.state.body.up).rotation;
        }
        Ok(())
    }
}

impl EntityCommand for Teleport {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        apply(self, "teleport", &mut entity);
        let parent = parent_of(&entity);
        if let Ok(mut drawn) = entity.get_components_mut::<Drawn>() {
            drawn.snap(parent);
        }
        if let Some(facing) = self.facing {
            entity.trigger(|entity| TeleportedFacing { entity, facing });
        }
    }
}

impl EntityCommand for Knock {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        let is_limp = entity.contains::<Suspended>() || !entity.contains::<CharacterMotor>();
        if is_limp
            && entity.contains::<CharacterState>()
            && entity.get::<RigidBody>().is_some_and(RigidBody::is_dynamic)
        {
            entity.insert(LinearVelocity(if self.0.is_finite() { self.0 } else { Vec3::ZERO }));
        } else {
            apply(self, "be knocked", &mut entity);
        }
    }
}

impl Post for Knock {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        Tell(self).unless_teleported().post(to)
    }
}

/// A command that moves a character by an offset, and keeps its state and its velocity.
///
/// The move is swept, so it slides along what is in the way. A hold stays where it is.
#[derive(Clone, Copy, Debug)]
pub struct Nudge(pub Vec3);

impl Post for Nudge {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        if !self.0.length_squared().is_finite() {
            return Err(format!("be nudged by {}", self.0));
        }
        to.state.inbox.post(Command::Nudge(self.0));
        Ok(())
    }
}

/// A command that starts a module without its input, as a prompt at a ladder would.
///
/// The module takes its slot from whatever holds it, and the usual rules apply at once. All that it
/// asks of its surroundings must still hold. A name that no module has gets a warning in the log. If
/// the module does not start, or is outranked before its first tick, the game gets a
/// [`CharacterEvent::StartRefused`](crate::CharacterEvent::StartRefused) that says why.
#[derive(Clone, Debug)]
pub struct StartModule(String);

impl StartModule {
    /// Starts the module of this type.
    pub fn of<M: Module>() -> Self {
        Self::named(M::INFO.name)
    }

    /// Starts the module of this name, spelled as a file may spell it.
    pub fn named(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

impl Post for StartModule {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        let known: Vec<_> = match to.registry {
            Some(registry) => registry.iter().map(|module| module.info().name).collect(),
            None => to.state.plan.roster.present().iter().map(|entry| entry.info.name).collect(),
        };
        let unknown = || format!("start the unknown module {:?}; {}", self.0, suggestion(&self.0, &known));
        to.state.inbox.post(Command::Start(find_spelling(&self.0, &known).ok_or_else(unknown)?));
        Ok(())
    }
}

/// A command that lets go of a ledge, a wall or a ladder, as the player would.
///
/// It ends any other state too, such as flying, unless that would start again at once, as walking would.
#[derive(Clone, Copy, Debug)]
pub struct LetGo;

impl Post for LetGo {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        to.state.inbox.post(Command::LetGo);
        Ok(())
    }
}

/// A command that sends a message of any type to a character's modules, which read it with
/// [`Context::received`](crate::authoring::Context::received) in the next tick.
#[derive(Clone, Copy, Debug)]
pub struct Tell<M>(pub M);

impl<M: Send + Sync + 'static> Tell<M> {
    /// The same, but a teleport after it drops it, as it does a knock.
    pub fn unless_teleported(self) -> impl CharacterCommand + EntityCommand<Out = ()> {
        UnlessTeleported(self.0)
    }
}

impl<M: Send + Sync + 'static> Post for Tell<M> {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        to.state.inbox.post(Command::tell(self.0, true));
        Ok(())
    }
}

struct UnlessTeleported<M>(M);

impl<M: Send + Sync + 'static> Post for UnlessTeleported<M> {
    fn post(self, to: &mut Recipient) -> Result<(), String> {
        to.state.inbox.post(Command::tell(self.0, false));
        Ok(())
    }
}
