//! Holding modules to their rules.

use std::fmt::Write;

use bevy::math::Vec3;

use super::{decide::Arbiter, modified::Modified};
use crate::{
    module::{Context, Reason, Slot},
    rulebook::{Ledger, Refusal},
};

impl<'a> Arbiter<'a> {
    /// The ledger, if the character has one.
    pub fn ledger(&mut self) -> Option<&mut Ledger> {
        self.modified.as_mut().map(|modified| &mut modified.ledger)
    }

    /// The ledger, which the character has from now on.
    pub fn open_ledger(&mut self) -> &mut Ledger {
        &mut self.modified.get_or_insert_with(|| Modified::with(Ledger::default(), 1.0, self.roster)).ledger
    }

    /// The normals of the planes that modules keep the body in.
    pub fn plane_normals(&self, ctx: &Context) -> smallvec::SmallVec<[Vec3; 2]> {
        let is_allowed = |&&index: &&usize| match ctx.board.runs(self.roster.entries[index].info.name) {
            true => !self.breaks_rule(index, ctx),
            false => self.admit(index, ctx).is_ok(),
        };
        let locks = self.roster.locks.iter().filter(is_allowed);
        locks.filter_map(|&index| self.roster.entries[index].module.plane_normal()).collect()
    }

    /// Whether any module keeps the body in a plane.
    pub fn has_locks(&self) -> bool {
        !self.roster.locks.is_empty()
    }

    #[inline]
    pub(super) fn rules_of(&self, index: usize) -> &'a [usize] {
        self.roster.rules.get(index).map_or(&[], |rules| rules)
    }

    /// Whether a start only goes on with a hold that a rule has been paid for, as from a hang to a shimmy.
    fn goes_on(&self, index: usize, rule: usize, has_hold: bool) -> bool {
        let is_in_use = self.modified.as_ref().is_some_and(|modified| modified.ledger.is_in_use(rule));
        has_hold && self.roster.entries[index].info.is_holding && is_in_use
    }

    /// Whether its rules let a module start.
    #[inline]
    pub(super) fn admit(&self, index: usize, ctx: &Context) -> Result<(), Refusal> {
        let admitted = self.rules_of(index).iter().try_for_each(|&rule| match self.modified.as_deref() {
            Some(Modified { ledger, .. }) if self.goes_on(index, rule, ctx.hold().is_some()) => {
                ledger.allows(rule, ctx)
            }
            Some(Modified { ledger, .. }) => ledger.admits(rule, ctx),
            None => Ok(()),
        });
        admitted.or_else(|refusal| if self.is_forced(index, ctx) { Ok(()) } else { Err(refusal) })
    }

    /// Whether it is a low stance, under a roof. Letting go would not end that, so no rule does.
    fn is_forced(&self, index: usize, ctx: &Context) -> bool {
        let (body, is_low) = (&ctx.mover.body, self.roster.entries[index].module.stance_height().is_some());
        is_low && body.height < body.motor.height && !ctx.mover.fits(body.feet, body.motor.height)
    }

    /// Whether a state would run, but for its rule.
    pub fn withholds_a_state(&self, ctx: &Context) -> bool {
        self.roster.entries.iter().enumerate().any(|(index, entry)| {
            entry.works()
                && entry.info.slot == Slot::Movement
                && self.admit(index, ctx).is_err()
                && entry.module.check(&self.states[entry.state], ctx).is_ok()
        })
    }

    /// Whether they forbid one that runs to go on.
    #[inline]
    pub(super) fn breaks_rule(&self, index: usize, ctx: &Context) -> bool {
        let is_broken = |&rule| self.modified.as_ref().is_some_and(|it| it.ledger.allows(rule, ctx).is_err());
        self.rules_of(index).iter().any(is_broken) && !self.is_forced(index, ctx)
    }

    /// Takes the cost of a module that has started.
    pub(super) fn pay(&mut self, index: usize, had_hold: bool) {
        for &rule in self.rules_of(index) {
            if !self.goes_on(index, rule, had_hold) {
                self.open_ledger().pay(rule);
            }
        }
    }

    /// Takes what a module drains in some seconds, and starts its cooldown anew.
    #[inline]
    pub(super) fn charge(&mut self, index: usize, seconds: f64) {
        for &rule in self.rules_of(index) {
            self.open_ledger().run(rule, seconds);
        }
    }

    /// Records the names and figures of a refusal: a rule's, or the module's own.
    pub(super) fn explain(&mut self, index: usize, reason: Reason, ctx: &Context) {
        let (admitted, miss) = (self.admit(index, ctx), ctx.take_miss(reason));
        let Some(detail) = self.details.get_mut(index) else { return };
        if let Some((refusal, modified)) = admitted.err().zip(self.modified.as_ref()) {
            let _ = write!(detail.text, "{}", modified.ledger.describe(refusal));
        } else if let Some(miss) = miss {
            let _ = write!(detail.text, "{reason}: {miss}");
            detail.miss = Some(miss);
        }
    }
}
