//! The trait that an ability implements.

use bevy::{
    ecs::component::Mutable,
    prelude::*,
    reflect::{GetTypeRegistration, Typed, structs::Struct},
};

use super::{Context, Declarations, Demo, ModuleInfo, Moment, Reason};

/// What a state says after its tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It used this tick, and is eligible for the next.
    Running,
    /// As `Running`, and the next tick would do just the same unless the input or the
    /// surroundings change. See [`ModuleInfo::restful`].
    Resting,
    /// It has ended without using this tick, and its slot is decided again at once.
    Done,
}

/// An ability: a component of tunables, and what it does with them.
///
/// The component is a struct with a `priority: i32` and an `enabled: bool`. Its other fields,
/// each with a doc comment and a [`Field`](crate::authoring::Field), appear in presets and in the
/// inspector. Register it with [`add_module`](crate::AddModule::add_module).
///
/// The methods see tunables that are within their ranges, whatever the game has written.
/// Characters whose tunables are equal share one copy of them.
#[allow(unused_variables)]
pub trait Module:
    Component<Mutability = Mutable> + Struct + Reflect + Typed + GetTypeRegistration + Default + Clone + PartialEq
{
    /// Its name, slot and needs.
    const INFO: ModuleInfo;

    /// Input scripts that show off its jumps, which `measure` plays.
    const DEMOS: &'static [Demo] = &[];

    /// Set this to `false` if it has no [`observe`](Self::observe). That saves a call in each tick, and
    /// its state takes no memory until it first starts.
    const OBSERVES: bool = true;

    /// What it remembers between ticks, running or not. Snapshots hold it, and so do saves if it declares
    /// that it [`saves`](Declarations::saves) it.
    type State: Default + Clone + Send + Sync + 'static;

    /// What [`can_start`](Self::can_start) found, for [`enter`](Self::enter).
    type Found;

    /// Declares what it brings and what it reads: buttons, markers, messages, poses. It is called
    /// once, when the module is added.
    fn declare(declarations: &mut Declarations) {}

    /// Keeps count, before each arbitration, whether it runs or not.
    fn observe(&self, state: &mut Self::State, ctx: &mut Context) {}

    /// May it start now? Put the cheap tests first.
    fn can_start(&self, state: &Self::State, ctx: &Context) -> Result<Self::Found, Reason>;

    /// It has won its slot. Its first tick follows at once.
    fn enter(&self, state: &mut Self::State, found: Self::Found, ctx: &mut Context) {}

    /// Runs for one tick, or ends. By default it ends at once, which suits a jump.
    fn tick(&self, state: &mut Self::State, ctx: &mut Context) -> Status {
        Status::Done
    }

    /// The game has told it to [`LetGo`](crate::commands::LetGo), and [`exit`](Self::exit) follows.
    /// If this leaves the hold in place, the character drops and takes no hold for half a second.
    fn on_let_go(&self, state: &mut Self::State, ctx: &mut Context) {}

    /// It has ended: by itself, outranked, disabled, removed or by a teleport.
    fn exit(&self, state: &mut Self::State, ctx: &mut Context) {}

    /// The character has just landed, whether this module runs or not. If any module says yes, the game
    /// is told of a landing with no speed and no height.
    fn softens_landing(&self, state: &Self::State, ctx: &Context) -> bool {
        false
    }

    /// It does not run: does its state still hold anything that it will read? If not, saves leave the state
    /// out, which keeps them small, and the module next enters with a fresh one.
    fn remembers(&self, state: &Self::State, now: Moment) -> bool {
        true
    }

    /// The height of the body in this stance, if that is lower than standing. A pull-up or a swim uses
    /// the lowest where only that fits.
    fn stance_height(&self) -> Option<f32> {
        None
    }

    /// The normal of the plane that it keeps the body in, wherever its rules allow it. The motor then
    /// makes no move along that.
    fn plane_normal(&self) -> Option<Vec3> {
        None
    }

    /// Draws what its numbers mean, while it is selected in the editor. Probes draw themselves.
    fn draw(&self, state: &Self::State, ctx: &Context) {}

    /// Says so if its values defeat each other.
    fn warning(&self) -> Option<&'static str> {
        None
    }
}
