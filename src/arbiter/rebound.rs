//! A module whose rule gives it other buttons.

use std::{any::Any, sync::Arc};

use bevy::math::Vec3;

use super::erased::{AnyModule, State};
use crate::{
    module::{Context, Moment, Reason, Status},
    rulebook::Change,
};

/// Names its rule to the context for as long as the module acts.
pub(super) struct Rebound {
    pub module: Arc<dyn AnyModule>,
    pub rule: usize,
}

/// Has `$act` read the buttons of a rule, or the plain ones.
macro_rules! by_rule {
    ($rule:expr, $ctx:ident, $act:expr) => {{
        let before = $ctx.rebinder.replace($rule);
        let result = $act;
        $ctx.rebinder.set(before);
        result
    }};
}

impl AnyModule for Rebound {
    fn fresh_state(&self) -> &dyn Any {
        self.module.fresh_state()
    }

    fn tunables(&self) -> &dyn Any {
        self.module.tunables()
    }

    fn stance_height(&self) -> Option<f32> {
        self.module.stance_height()
    }

    fn plane_normal(&self) -> Option<Vec3> {
        self.module.plane_normal()
    }

    fn modified(&self, changes: &[Change]) -> Arc<dyn AnyModule> {
        Arc::new(Self { module: self.module.modified(changes), rule: self.rule })
    }

    fn observes(&self) -> bool {
        self.module.observes()
    }

    fn observe(&self, state: &mut State, ctx: &mut Context) {
        by_rule!(Some(self.rule), ctx, self.module.observe(state, ctx));
    }

    fn check(&self, state: &State, ctx: &Context) -> Result<(), Reason> {
        by_rule!(Some(self.rule), ctx, self.module.check(state, ctx))
    }

    fn start(
        &self,
        states: &mut [State],
        own: usize,
        ctx: &mut Context,
        make_way: &mut dyn FnMut(&mut [State], &mut Context),
    ) -> Result<(), Reason> {
        let make_way =
            &mut |states: &mut [State], ctx: &mut Context| by_rule!(None, ctx, make_way(states, ctx));
        by_rule!(Some(self.rule), ctx, self.module.start(states, own, ctx, make_way))
    }

    fn tick(&self, state: &mut State, ctx: &mut Context) -> Status {
        by_rule!(Some(self.rule), ctx, self.module.tick(state, ctx))
    }

    fn let_go(&self, state: &mut State, ctx: &mut Context) {
        by_rule!(Some(self.rule), ctx, self.module.let_go(state, ctx));
    }

    fn exit(&self, state: &mut State, ctx: &mut Context) {
        by_rule!(Some(self.rule), ctx, self.module.exit(state, ctx));
    }

    fn softens_landing(&self, state: &State, ctx: &Context) -> bool {
        by_rule!(Some(self.rule), ctx, self.module.softens_landing(state, ctx))
    }

    fn draw(&self, state: &State, ctx: &Context) {
        by_rule!(Some(self.rule), ctx, self.module.draw(state, ctx));
    }

    fn remembers(&self, state: &State, now: Moment) -> bool {
        self.module.remembers(state, now)
    }

    fn longest_time(&self) -> f32 {
        self.module.longest_time()
    }
}
