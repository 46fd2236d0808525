//! Holding modules to their rules, each of which is given by its index in the book.

use std::fmt;

use super::{Ledger, METER_ROUNDING, Refusal};
use crate::{
    module::Context,
    rulebook::book::{BoundMeter, BoundRule, Condition, Price},
};

impl Ledger {
    pub(super) fn holds(&self, condition: Condition, ctx: &Context) -> bool {
        match condition {
            Condition::Grounded => ctx.is_grounded(),
            Condition::Modifier(index) => self.switches.is_on(index),
            Condition::Module(name) => {
                // A shimmy is part of the hang whose hold it shares.
                let mut running = ctx.board.running.iter().flatten().map(|running| running.info);
                ctx.is_running(name)
                    || (self.book.holders.contains(&name)
                        && running.any(|it| it.is_holding && it.needs.contains(&name)))
            }
            Condition::Unknown => false,
        }
    }

    /// Whether the module may go on.
    pub(crate) fn allows(&self, rule: usize, ctx: &Context) -> Result<(), Refusal> {
        let rule = &self.book.rules[rule];
        let is_unmet = |&&it: &&Condition| !self.holds(it, ctx) && !rule.ended.contains(&it);
        let unmet = rule.when.iter().find(is_unmet).map(|&it| Refusal::Only(it));
        let met = || rule.unless.iter().find(|&&it| self.holds(it, ctx)).map(|&it| Refusal::Not(it));
        let empty = || rule.drain.iter().find(|price| self.levels[price.meter].is_exhausted);
        unmet
            .or_else(met)
            .or_else(|| empty().map(|price| Refusal::Exhausted(price.meter)))
            .map_or(Ok(()), Err)
    }

    /// Whether the module may start.
    pub(crate) fn admits(&self, rule: usize, ctx: &Context) -> Result<(), Refusal> {
        self.allows(rule, ctx)?;
        if let Some(&unmet) = self.book.rules[rule].ended.iter().find(|&&it| !self.holds(it, ctx)) {
            return Err(Refusal::Only(unmet));
        }
        let is_short = |price: &&Price| {
            let rounding = METER_ROUNDING * f64::from(self.book.meters[price.meter].max);
            self.levels[price.meter].value + rounding < price.amount.into()
        };
        match self.book.rules[rule].cost.iter().find(is_short) {
            _ if self.usages[rule].wait > 0.0 => Err(Refusal::Cooldown(self.usages[rule].wait)),
            Some(price) => Err(Refusal::Cost(*price)),
            None => Ok(()),
        }
    }

    /// Whether the module has been in use in this tick or the last.
    pub(crate) fn is_in_use(&self, rule: usize) -> bool {
        self.usages[rule].is_used || self.usages[rule].was_used
    }

    /// Takes the cost of a start.
    pub(crate) fn pay(&mut self, rule: usize) {
        self.spend(rule, |rule| &rule.cost, 1.0);
    }

    /// Takes what some seconds of running drain. The cooldown counts from the last time that this is done.
    pub(crate) fn run(&mut self, rule: usize, seconds: f64) {
        self.spend(rule, |rule| &rule.drain, seconds);
    }

    fn spend(&mut self, rule: usize, prices: fn(&BoundRule) -> &[Price], times: f64) {
        for price in prices(&self.book.rules[rule]) {
            let level = &mut self.levels[price.meter];
            level.set(level.value - f64::from(price.amount) * times, &self.book.meters[price.meter]);
        }
        self.usages[rule].is_used = true;
        self.usages[rule].wait = self.book.rules[rule].cooldown.into();
    }

    /// A refusal in words, with its names and figures.
    pub(crate) fn describe(&self, refusal: Refusal) -> impl fmt::Display {
        // Rounded toward the refusal, so that it never reads "needs 40, has 40".
        let has = |meter: usize| (self.levels[meter].value * 10.0 + 1e-3).floor() / 10.0;
        fmt::from_fn(move |f| match refusal {
            Refusal::Only(Condition::Grounded) => f.write_str("only on the ground"),
            Refusal::Not(Condition::Grounded) => f.write_str("not on the ground"),
            Refusal::Only(module @ Condition::Module(_)) => {
                write!(f, "only during {}", self.book.describe(module))
            }
            Refusal::Not(module @ Condition::Module(_)) => {
                write!(f, "not during {}", self.book.describe(module))
            }
            Refusal::Only(other) => write!(f, "only with {}", self.book.describe(other)),
            Refusal::Not(other) => write!(f, "not with {}", self.book.describe(other)),
            Refusal::Cooldown(wait) => write!(f, "cooling down, {:.1} s", wait.max(0.1)),
            Refusal::Cost(Price { meter, amount }) => {
                write!(f, "needs {amount} {}, has {}", self.book.meters[meter].name, has(meter))
            }
            Refusal::Exhausted(meter) => {
                let BoundMeter { name, recover, .. } = &self.book.meters[meter];
                write!(f, "out of {name} until {recover}, has {}", has(meter))
            }
        })
    }
}
