//! The one rule: in each slot, each tick, the highest-priority eligible state runs.

use smallvec::SmallVec;

use super::{
    plan::{Entry, Plan},
    verdict::{Ruling, Verdict},
};
use crate::module::{Context, ModuleInfo, Running, Slot, Status};

/// One character's arbitration for one tick.
pub(super) struct Arbiter<'a> {
    pub plan: &'a mut Plan,
    /// One for each entry that is present, or empty if nobody asked.
    pub rulings: &'a mut [Ruling],
    /// The entry whose probes are drawn.
    pub watched: Option<usize>,
}

impl Arbiter<'_> {
    pub fn observe(&mut self, ctx: &mut Context) {
        for (entry, state) in self.plan.roster.entries.iter().zip(&mut self.plan.states) {
            if entry.works() {
                entry.rules.observe(state, ctx);
            }
        }
    }

    /// Returns what the module that used the tick said, or `Done` if none did. Every round but the
    /// last spends a module, which bounds them.
    pub fn decide(&mut self, slot: Slot, ctx: &mut Context) -> Status {
        let candidates = self.plan.roster.slots[slot as usize]..self.plan.roster.slots[slot as usize + 1];
        let mut spent = SmallVec::<[usize; 16]>::new();
        loop {
            let incumbent = self.running(slot);
            let mut winner = None;
            for index in candidates.clone().filter(|index| !spent.contains(index)) {
                if self.consider(index, incumbent, winner, ctx) {
                    winner = Some(index);
                    if self.rulings.is_empty() {
                        break;
                    }
                }
            }
            let Some(index) = winner else { return Status::Done };
            ctx.is_drawing.set(self.watched == Some(index));
            let status = self.plan.roster.entries[index].rules.tick(&mut self.plan.states[index], ctx);
            if status != Status::Done {
                self.rule(index, Verdict::Running);
                return status;
            }
            self.stop(slot, ctx);
            spent.push(index);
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
        let Plan { roster, states, running, .. } = &mut *self.plan;
        let (entries, entry) = (&roster.entries, &roster.entries[index]);
        if !entry.works() {
            return false;
        }
        let info = entry.info;
        let obstacle = match (winner, incumbent) {
            (Some(winner), _) => Some(Verdict::Outranked(entries[winner].info.name)),
            (None, Some(incumbent)) if incumbent == index => return true,
            (None, Some(incumbent)) if !may_displace(info, entries[incumbent].info) => {
                Some(Verdict::Blocked(entries[incumbent].info.name))
            }
            _ if info.slot == Slot::Stance => ctx.board.vetoer().map(|vetoer| Verdict::Blocked(vetoer.name)),
            _ => None,
        };
        ctx.is_drawing.set(self.watched == Some(index));
        if let Some(obstacle) = obstacle {
            if let Some(ruling) = self.rulings.get_mut(index) {
                ruling.verdict =
                    entry.rules.check(&states[index], ctx).map_or_else(Verdict::NotEligible, |()| obstacle);
            }
            return false;
        }

        // The incumbent comes later in the order, or it would have won already.
        let (earlier, later) = states.split_at_mut(index + 1);
        let started = entry.rules.start(&mut earlier[index], ctx, &mut |ctx| {
            if let Some(incumbent) = incumbent {
                entries[incumbent].rules.exit(&mut later[incumbent - index - 1], ctx);
            }
            if info.slot == Slot::Movement && !info.is_holding {
                ctx.board.hold = None;
            }
            running[info.slot as usize] = Some(index as u16);
            ctx.board.running[info.slot as usize] = Some(Running { info, since: ctx.now() });
        });
        if let Err(reason) = started {
            self.rule(index, Verdict::NotEligible(reason));
        }
        started.is_ok()
    }

    /// Ends the stance if the state that has just started allows none.
    pub fn enforce_veto(&mut self, ctx: &mut Context) {
        if let Some(stance) = self.running(Slot::Stance)
            && let Some(state) =
                ctx.board.running[Slot::Movement as usize].filter(|state| state.info.vetoes_stances)
        {
            self.stop(Slot::Stance, ctx);
            self.rule(stance, Verdict::Blocked(state.info.name));
        }
    }

    /// Exits each running module that passes `test`.
    pub fn stop_if(&mut self, ctx: &mut Context, test: impl Fn(&Entry) -> bool) {
        for slot in Slot::ALL {
            if self.running(slot).is_some_and(|index| test(&self.plan.roster.entries[index])) {
                self.stop(slot, ctx);
            }
        }
    }

    fn stop(&mut self, slot: Slot, ctx: &mut Context) {
        if let Some(index) = self.plan.running[slot as usize].take().map(usize::from) {
            self.plan.roster.entries[index].rules.exit(&mut self.plan.states[index], ctx);
            ctx.board.running[slot as usize] = None;
        }
    }

    /// Has the watched module draw what its numbers mean.
    pub fn draw(&self, ctx: &Context) {
        if let Some(index) = self.watched {
            ctx.is_drawing.set(true);
            self.plan.roster.entries[index].rules.draw(&self.plan.states[index], ctx);
        }
    }

    fn running(&self, slot: Slot) -> Option<usize> {
        self.plan.running[slot as usize].map(usize::from)
    }

    fn rule(&mut self, index: usize, verdict: Verdict) {
        if let Some(ruling) = self.rulings.get_mut(index) {
            ruling.verdict = verdict;
        }
    }
}

fn may_displace(challenger: &ModuleInfo, incumbent: &ModuleInfo) -> bool {
    let shares_hold = || {
        challenger.is_holding
            && incumbent.is_holding
            && challenger.needs.iter().any(|need| incumbent.meets(need))
    };
    !incumbent.is_committed || challenger.is_interrupt || shares_hold()
}
