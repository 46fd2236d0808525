//! A module and its state, whatever their types.

use std::any::Any;

use crate::module::{Context, Module, Reason, Status};

trait AnyState: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyState>;
}

impl<S: Clone + Send + Sync + 'static> AnyState for S {
    fn duplicate(&self) -> Box<dyn AnyState> {
        Box::new(self.clone())
    }
}

/// One module's state on one character. It takes no room until the module first writes it.
#[derive(Default)]
pub(super) struct State(Option<Box<dyn AnyState>>);

impl Clone for State {
    fn clone(&self) -> Self {
        Self(self.0.as_deref().map(AnyState::duplicate))
    }
}

impl State {
    fn read<S: AnyState + Default, T>(&self, reader: impl FnOnce(&S) -> T) -> T {
        let mut fresh = None;
        let stored = self.0.as_deref().and_then(|state| (state as &dyn Any).downcast_ref());
        reader(stored.unwrap_or_else(|| fresh.insert(S::default())))
    }

    fn write<S: AnyState + Default, T>(&mut self, writer: impl FnOnce(&mut S) -> T) -> T {
        let mut fresh = None;
        if self.0.is_none() && size_of::<S>() > 0 {
            self.0 = Some(Box::<S>::default());
        }
        let stored = self.0.as_deref_mut().and_then(|state| (state as &mut dyn Any).downcast_mut());
        writer(stored.unwrap_or_else(|| fresh.insert(S::default())))
    }
}

/// A module's tunables and methods.
pub(super) trait Rules: Any + Send + Sync {
    fn observe(&self, state: &mut State, ctx: &mut Context);
    fn check(&self, state: &State, ctx: &Context) -> Result<(), Reason>;
    /// If it may start, lets `make_way` clear the slot, and enters.
    fn start(
        &self,
        state: &mut State,
        ctx: &mut Context,
        make_way: &mut dyn FnMut(&mut Context),
    ) -> Result<(), Reason>;
    fn tick(&self, state: &mut State, ctx: &mut Context) -> Status;
    fn exit(&self, state: &mut State, ctx: &mut Context);
    fn draw(&self, state: &State, ctx: &Context);
}

/// Tunables that are within their ranges.
pub(super) struct Tuned<M>(pub M);

impl<M: Module> Rules for Tuned<M> {
    fn observe(&self, state: &mut State, ctx: &mut Context) {
        if state.0.is_some() || size_of::<M::State>() == 0 {
            return state.write(|state| self.0.observe(state, ctx));
        }
        let mut fresh = M::State::default();
        ctx.notes.has_observed = true;
        self.0.observe(&mut fresh, ctx);
        if ctx.notes.has_observed {
            state.0 = Some(Box::new(fresh));
        }
    }

    fn check(&self, state: &State, ctx: &Context) -> Result<(), Reason> {
        state.read(|state| self.0.can_start(state, ctx)).map(drop)
    }

    fn start(
        &self,
        state: &mut State,
        ctx: &mut Context,
        make_way: &mut dyn FnMut(&mut Context),
    ) -> Result<(), Reason> {
        let found = state.read(|state| self.0.can_start(state, ctx))?;
        make_way(ctx);
        state.write(|state| self.0.enter(state, found, ctx));
        Ok(())
    }

    fn tick(&self, state: &mut State, ctx: &mut Context) -> Status {
        state.write(|state| self.0.tick(state, ctx))
    }

    fn exit(&self, state: &mut State, ctx: &mut Context) {
        state.write(|state| self.0.exit(state, ctx));
    }

    fn draw(&self, state: &State, ctx: &Context) {
        state.read(|state| self.0.draw(state, ctx));
    }
}
