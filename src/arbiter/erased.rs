//! A module and its state, whatever their types.

use std::{any::Any, sync::Arc};

use bevy::math::Vec3;

use crate::{
    module::{AnyState, Context, Module, Moment, Reason, Status},
    rulebook::Change,
};

/// One module's state on one character. It takes no room until it is first written.
#[derive(Default)]
pub(crate) struct State(pub Option<Box<dyn AnyState>>);

impl Clone for State {
    fn clone(&self) -> Self {
        Self(self.0.as_deref().map(AnyState::duplicate))
    }
}

impl State {
    /// The state, stored from now on.
    pub fn get_mut<S: AnyState + Default>(&mut self) -> Option<&mut S> {
        (&mut **self.0.get_or_insert_with(|| Box::<S>::default()) as &mut dyn Any).downcast_mut()
    }

    fn write<S: AnyState + Default, T>(&mut self, writer: impl FnOnce(&mut S) -> T) -> T {
        match (size_of::<S>() > 0).then(|| self.get_mut()).flatten() {
            Some(state) => writer(state),
            None => writer(&mut S::default()),
        }
    }
}

/// A module's tunables and methods.
pub(crate) trait AnyModule: Any + Send + Sync {
    /// What a state that has not been written is.
    fn fresh_state(&self) -> &dyn Any;
    fn tunables(&self) -> &dyn Any;
    fn stance_height(&self) -> Option<f32>;
    fn plane_normal(&self) -> Option<Vec3>;
    /// The same module, with those of some changes that are to its own fields.
    fn modified(&self, changes: &[Change]) -> Arc<dyn AnyModule>;
    fn observes(&self) -> bool;
    fn observe(&self, state: &mut State, ctx: &mut Context);
    fn check(&self, state: &State, ctx: &Context) -> Result<(), Reason>;
    /// If it may start, lets `make_way` clear the slot, and enters.
    fn start(
        &self,
        states: &mut [State],
        own: usize,
        ctx: &mut Context,
        make_way: &mut dyn FnMut(&mut [State], &mut Context),
    ) -> Result<(), Reason>;
    fn tick(&self, state: &mut State, ctx: &mut Context) -> Status;
    fn let_go(&self, state: &mut State, ctx: &mut Context);
    fn exit(&self, state: &mut State, ctx: &mut Context);
    fn softens_landing(&self, state: &State, ctx: &Context) -> bool;
    fn draw(&self, state: &State, ctx: &Context);
    fn remembers(&self, state: &State, now: Moment) -> bool;
    /// The greatest of its tunables that are in seconds, without modifiers.
    fn longest_time(&self) -> f32;
}

/// Tunables that are within their ranges.
pub(crate) struct Tuned<M: Module> {
    pub tunables: M,
    fresh: M::State,
    /// The greatest of those that are in seconds.
    longest_time: f32,
}

impl<M: Module> Tuned<M> {
    pub fn new(tunables: M, longest_time: f32) -> Self {
        Self { tunables, fresh: M::State::default(), longest_time }
    }

    fn read<'a>(&'a self, state: &'a State) -> &'a M::State {
        state.0.as_deref().and_then(|state| (state as &dyn Any).downcast_ref()).unwrap_or(&self.fresh)
    }
}

impl<M: Module> AnyModule for Tuned<M> {
    fn fresh_state(&self) -> &dyn Any {
        &self.fresh
    }

    fn tunables(&self) -> &dyn Any {
        &self.tunables
    }

    fn stance_height(&self) -> Option<f32> {
        self.tunables.stance_height()
    }

    fn plane_normal(&self) -> Option<Vec3> {
        self.tunables.plane_normal()
    }

    fn modified(&self, changes: &[Change]) -> Arc<dyn AnyModule> {
        let mut tunables = self.tunables.clone();
        changes
            .iter()
            .filter(|change| change.owner == M::INFO.name)
            .for_each(|change| change.apply(&mut tunables));
        Arc::new(Self::new(tunables, self.longest_time))
    }

    fn observes(&self) -> bool {
        M::OBSERVES
    }

    fn observe(&self, state: &mut State, ctx: &mut Context) {
        state.write(|state| self.tunables.observe(state, ctx));
    }

    fn check(&self, state: &State, ctx: &Context) -> Result<(), Reason> {
        self.tunables.can_start(self.read(state), ctx).map(drop)
    }

    fn start(
        &self,
        states: &mut [State],
        own: usize,
        ctx: &mut Context,
        make_way: &mut dyn FnMut(&mut [State], &mut Context),
    ) -> Result<(), Reason> {
        let found = self.tunables.can_start(self.read(&states[own]), ctx)?;
        make_way(states, ctx);
        states[own].write(|state| {
            // So that it goes on just as one that was loaded from a save which left the state out.
            if !self.tunables.remembers(state, ctx.now()) {
                *state = M::State::default();
            }
            self.tunables.enter(state, found, ctx);
        });
        Ok(())
    }

    fn tick(&self, state: &mut State, ctx: &mut Context) -> Status {
        state.write(|state| self.tunables.tick(state, ctx))
    }

    fn let_go(&self, state: &mut State, ctx: &mut Context) {
        state.write(|state| self.tunables.on_let_go(state, ctx));
    }

    fn exit(&self, state: &mut State, ctx: &mut Context) {
        state.write(|state| self.tunables.exit(state, ctx));
    }

    fn softens_landing(&self, state: &State, ctx: &Context) -> bool {
        self.tunables.softens_landing(self.read(state), ctx)
    }

    fn draw(&self, state: &State, ctx: &Context) {
        self.tunables.draw(self.read(state), ctx);
    }

    fn remembers(&self, state: &State, now: Moment) -> bool {
        self.tunables.remembers(self.read(state), now)
    }

    fn longest_time(&self) -> f32 {
        self.longest_time
    }
}
