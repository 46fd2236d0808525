//! What the game asks of the arbiter: to start a module, or to let go.

use super::decide::Arbiter;
use crate::module::{CharacterEvent, Context, Reason, Slot};

impl Arbiter<'_> {
    /// Has a module asked first when its slot is next decided.
    pub fn request(&mut self, module: &'static str, ctx: &mut Context) {
        match self.roster.find_present(module) {
            Some(index) => self.requested.push(index),
            None => refuse(module, "the character does not have it", ctx),
        }
    }

    /// Ends the state, unless it holds nothing and would start again at once, as walking would.
    pub fn let_go(&mut self, ctx: &mut Context) {
        let states = self.roster.in_slot(Slot::Movement);
        self.requested.retain(|index| !states.contains(index));
        let Some(index) = self.running(Slot::Movement) else { return };
        if ctx.hold().is_none() && self.check(index, ctx).is_ok() {
            return;
        }
        self.release(index, ctx);
    }

    /// Starts the modules of one slot that were asked for, whatever holds it.
    pub(super) fn start_requested(&mut self, slot: Slot, ctx: &mut Context) {
        for place in 0..self.requested.len() {
            let index = self.requested[place];
            let info = self.roster.entries[index].info;
            if info.slot == slot
                && !ctx.board.runs(info.name)
                && let Err(reason) = self.start_on_request(index, ctx)
            {
                refuse(info.name, reason, ctx);
            }
        }
    }

    /// Tells the game that the module that it asked for has lost its slot again before its first tick.
    pub(super) fn note_outranked(&self, index: usize, ctx: &mut Context) {
        refuse(self.roster.entries[index].info.name, "a higher module is eligible", ctx);
    }

    fn start_on_request(&mut self, index: usize, ctx: &mut Context) -> Result<(), Reason> {
        let entry = &self.roster.entries[index];
        if !entry.enabled {
            return Err("disabled");
        }
        if entry.unmet_need.is_some() {
            return Err("a module that it needs is missing");
        }
        if entry.info.slot == Slot::Stance && ctx.stances_vetoed() {
            return Err("what runs allows no stance");
        }
        ctx.notes.is_requested = true;
        let started = self.start(index, ctx);
        ctx.notes.is_requested = false;
        started
    }
}

fn refuse(module: &'static str, reason: Reason, ctx: &mut Context) {
    ctx.events.push(CharacterEvent::StartRefused { module, reason });
}
