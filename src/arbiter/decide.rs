//! The one rule: in each slot, each tick, the highest-priority eligible state runs.

use super::{
    plan::Entry,
    verdict::{Ruling, Verdict},
};
use crate::module::{Context, ModuleInfo, Running, Slot, Status};

/// One character's arbitration for one tick.
pub(super) struct Arbiter<'a> {
    pub entries: &'a mut [Entry],
    /// One for each entry, or empty if nobody asked.
    pub rulings: &'a mut [Ruling],
    /// The entry whose probes are drawn.
    pub watched: Option<usize>,
}

impl Arbiter<'_> {
    pub fn observe(&mut self, ctx: &mut Context) {
        for entry in self.entries.iter_mut() {
            entry.is_spent = false;
            if entry.works() {
                entry.runner.observe(ctx);
            }
        }
    }

    /// Returns whether any module used the tick. Every round but the last spends a module, which
    /// bounds them.
    pub fn decide(&mut self, slot: Slot, ctx: &mut Context) -> bool {
        let first = self.entries.partition_point(|entry| entry.info.slot < slot);
        let end = self.entries.partition_point(|entry| entry.info.slot <= slot);
        loop {
            let incumbent = (first..end).find(|&index| self.entries[index].is_running);
            let mut winner = None;
            for index in first..end {
                if winner.is_some() && self.rulings.is_empty() {
                    break;
                }
                if self.consider(index, incumbent, winner, ctx) {
                    winner = Some(index);
                }
            }
            let Some(index) = winner else { return false };
            ctx.is_drawing.set(self.watched == Some(index));
            let status = self.entries[index].runner.tick(ctx);
            if status == Status::Running {
                self.rule(index, Verdict::Running);
                return true;
            }
            stop(&mut self.entries[index], ctx);
            self.entries[index].is_spent = true;
            self.rule(index, if incumbent == winner { Verdict::Ended } else { Verdict::Fired });
        }
    }

    /// Returns whether the module now holds the slot.
    fn consider(
        &mut self,
        index: usize,
        incumbent: Option<usize>,
        winner: Option<usize>,
        ctx: &mut Context,
    ) -> bool {
        let entry = &self.entries[index];
        if !entry.works() || entry.is_spent {
            return false;
        }
        let info = entry.info;
        let obstacle = match (winner, incumbent) {
            (Some(winner), _) => Some(Verdict::Outranked(self.entries[winner].info.name)),
            (None, Some(incumbent)) if incumbent == index => return true,
            (None, Some(incumbent)) if !may_displace(info, self.entries[incumbent].info) => {
                Some(Verdict::Blocked(self.entries[incumbent].info.name))
            }
            _ if info.slot == Slot::Stance => ctx
                .board
                .running
                .iter()
                .flatten()
                .find(|running| running.info.vetoes_stances)
                .map(|running| Verdict::Blocked(running.info.name)),
            _ => None,
        };
        ctx.is_drawing.set(self.watched == Some(index));
        if let Some(obstacle) = obstacle {
            if !self.rulings.is_empty() {
                self.rule(index, entry.runner.check(ctx).map_or_else(Verdict::NotEligible, |()| obstacle));
            }
            return false;
        }

        // The incumbent comes later in the order, or it would have won already.
        let (earlier, later) = self.entries.split_at_mut(index + 1);
        let started = earlier[index].runner.start(ctx, &mut |ctx| {
            if let Some(incumbent) = incumbent {
                stop(&mut later[incumbent - index - 1], ctx);
            }
            if info.slot == Slot::Movement && !info.is_holding {
                ctx.board.hold = None;
            }
            ctx.board.running[info.slot as usize] = Some(Running { info, since: ctx.now() });
        });
        match started {
            Ok(()) => earlier[index].is_running = true,
            Err(reason) => self.rule(index, Verdict::NotEligible(reason)),
        }
        started.is_ok()
    }

    /// Ends the stance if the state that has just started allows none.
    pub fn enforce_veto(&mut self, ctx: &mut Context) {
        let Some(state) =
            ctx.board.running[Slot::Movement as usize].filter(|running| running.info.vetoes_stances)
        else {
            return;
        };
        if let Some(index) =
            self.entries.iter().position(|entry| entry.is_running && entry.info.slot == Slot::Stance)
        {
            stop(&mut self.entries[index], ctx);
            self.rule(index, Verdict::Blocked(state.info.name));
        }
    }

    fn rule(&mut self, index: usize, verdict: Verdict) {
        if let Some(ruling) = self.rulings.get_mut(index) {
            ruling.verdict = verdict;
        }
    }
}

fn may_displace(challenger: &ModuleInfo, incumbent: &ModuleInfo) -> bool {
    let shares_hold = challenger.is_holding
        && incumbent.is_holding
        && challenger.needs.iter().any(|need| incumbent.meets(need));
    !incumbent.is_committed || challenger.is_interrupt || shares_hold
}

/// Exits a module, if it runs.
pub(super) fn stop(entry: &mut Entry, ctx: &mut Context) {
    if std::mem::take(&mut entry.is_running) {
        entry.runner.exit(ctx);
        ctx.board.running[entry.info.slot as usize] = None;
    }
}
