//! The one rule: in each slot, each tick, the highest-priority eligible state runs.

use bevy::math::Vec3;
use smallvec::SmallVec;

use super::{
    erased::State,
    modified::Modified,
    plan::Plan,
    roster::{Entry, Roster},
    verdict::{Detail, Ruling, Verdict, Verdicts},
};
use crate::{
    module::{CharacterEvent, Context, Flight, ModuleInfo, Prompt, Prompts, Reason, Running, Slot, Status},
    rulebook::Refusal,
};

/// After the game has taken its hold, a character takes none for this long, in seconds.
const REGRAB_DELAY: f32 = 0.5;

/// One character's arbitration for one tick.
pub(crate) struct Arbiter<'a> {
    pub(super) roster: &'a Roster,
    pub(super) states: &'a mut [State],
    running: &'a mut [Option<u16>; Slot::CONTESTED.len()],
    pub(super) modified: &'a mut Option<Box<Modified>>,
    /// One for each entry that is present, or empty if nobody asked.
    rulings: &'a mut [Ruling],
    pub(super) details: &'a mut [Detail],
    /// The entry whose probes are drawn.
    watched: Option<usize>,
    /// The modules that the game has asked for in this tick.
    pub(super) requested: SmallVec<[usize; 2]>,
}

impl<'a> Arbiter<'a> {
    /// It records its `verdicts` if given any, and has the module named `watched` draw its probes.
    #[inline(always)]
    pub fn new(plan: &'a mut Plan, verdicts: Option<&'a mut Verdicts>, watched: Option<&str>) -> Self {
        let (rulings, details) =
            verdicts.map_or((&mut [][..], &mut [][..]), |Verdicts { rulings, details }| {
                rulings.clear();
                rulings.extend(plan.roster.present().iter().map(|entry| Ruling {
                    module: entry.info,
                    priority: entry.priority,
                    verdict: entry.unmet_need.map_or(Verdict::Disabled, Verdict::MissingNeed),
                }));
                details.resize_with(rulings.len(), Detail::default);
                details.iter_mut().for_each(Detail::clear);
                (rulings, details)
            });
        Self {
            watched: watched.and_then(|name| plan.roster.find(name)),
            rulings,
            details,
            modified: &mut plan.modified,
            roster: &plan.roster,
            states: &mut plan.states,
            running: &mut plan.running,
            requested: SmallVec::new(),
        }
    }

    pub fn roster(&self) -> &'a Roster {
        self.roster
    }

    /// Lets every working module observe. Of the air modules that publish a gravity, only the one
    /// that would win the slot counts.
    pub fn observe(&mut self, ctx: &mut Context) {
        let mut publishers = SmallVec::<[usize; 4]>::new();
        for place in 0..self.roster.observers.len() {
            let index = self.roster.observers[place];
            let entry = &self.roster.entries[index];
            entry.module.observe(&mut self.states[entry.state], ctx);
            if let Some(gravity) = ctx.notes.replaced_gravity.take()
                && entry.info.slot == Slot::Movement
            {
                if publishers.iter().any(|&higher| self.would_fly(higher, ctx)) && self.would_fly(index, ctx)
                {
                    ctx.board.gravity = gravity;
                }
                publishers.push(index);
            }
        }
    }

    /// Whether a module would be eligible if the character were off the ground.
    fn would_fly(&self, index: usize, ctx: &mut Context) -> bool {
        let footing = ctx.mover.body.footing.take();
        let is_running = footing.is_none() && self.running(Slot::Movement) == Some(index);
        let would = is_running || self.check(index, ctx).is_ok();
        ctx.mover.body.footing = footing;
        would
    }

    /// Runs every eligible passive module. Returns whether all that go on are at rest.
    pub fn run_passives(&mut self, ctx: &mut Context) -> bool {
        if self.roster.in_slot(Slot::Passive).is_empty() {
            return true;
        }
        self.start_requested(Slot::Passive, ctx);
        let mut are_resting = true;
        for index in self.roster.in_slot(Slot::Passive) {
            let entry = &self.roster.entries[index];
            if !entry.works() {
                continue;
            }
            let info = entry.info;
            let has_run = ctx.board.runs(info.name) && !is_new(info, ctx);
            if has_run && self.breaks_rule(index, ctx) {
                self.release(index, ctx);
            }
            let others_scale = std::mem::replace(&mut ctx.notes.speed_scale, 1.0);
            let runs = ctx.board.runs(info.name) || self.try_start(index, ctx);
            let status = if runs { self.tick(index, ctx) } else { Status::Done };
            ctx.notes.passive_speed_scale *= std::mem::replace(&mut ctx.notes.speed_scale, others_scale);
            are_resting &= status != Status::Running;
            note_passive(info, has_run, status != Status::Done, ctx);
        }
        are_resting
    }

    /// Returns what the module that used the tick said, or `Done` if none did. Every round but the
    /// last spends a module, which bounds them.
    pub fn decide(&mut self, slot: Slot, ctx: &mut Context) -> Status {
        if !self.roster.rules.is_empty() {
            self.end_if_forbidden(slot, ctx);
        }
        if !self.requested.is_empty() {
            self.start_requested(slot, ctx);
        }
        let candidates = self.roster.in_slot(slot);
        let mut spent = SmallVec::<[usize; 16]>::new();
        loop {
            let incumbent = self.running(slot);
            let is_open = self.is_open(slot, incumbent, ctx);
            let prompts = self.prompts(slot, ctx);
            let mut winner = None;
            let (entries, has_spent) = (&self.roster.entries[candidates.clone()], !spent.is_empty());
            for (index, entry) in candidates.clone().zip(entries) {
                let is_prompted =
                    entry.info.prompts.zip(prompts).is_none_or(|(needed, had)| needed.meet(had));
                let is_asked = is_prompted || incumbent == Some(index);
                if !is_asked || !entry.works() || (has_spent && spent.contains(&index)) {
                    continue;
                }
                let has_won = match winner {
                    None if incumbent == Some(index) => true,
                    None if is_open => self.try_start(index, ctx),
                    _ => self.consider(index, incumbent, winner, ctx),
                };
                if has_won {
                    winner = Some(index);
                    if self.rulings.is_empty() {
                        break;
                    }
                }
            }
            let Some(index) = winner else { return Status::Done };
            if let Some(asked) = incumbent.filter(|asked| *asked != index && self.requested.contains(asked)) {
                self.note_outranked(asked, ctx);
            }
            let status = self.tick(index, ctx);
            if status != Status::Done {
                return status;
            }
            spent.push(index);
        }
    }

    /// What there is to start a state. `None` has every module asked: off its feet, or for a tool that wants each reason.
    #[inline]
    fn prompts(&self, slot: Slot, ctx: &Context) -> Option<Prompts> {
        let is_watched = !self.rulings.is_empty() || self.watched.is_some();
        if slot != Slot::Movement || is_watched || !ctx.is_grounded() || ctx.board.hold.is_some() {
            return None;
        }
        let has_button = !ctx.intent.held().is_empty()
            || !ctx.board.presses.is_empty()
            || self.running(Slot::Stance).is_some();
        let has_sensor = self.roster.awaits_sensor && ctx.is_near(Prompt::REACH, |solid| solid.is_sensor);
        Some(Prompts::NONE.with(Prompt::Button, has_button).with(Prompt::Sensor, has_sensor))
    }

    /// Gives a hold that was offered in the last tick to the highest state that takes it over.
    pub fn pass_offered_hold(&mut self, ctx: &mut Context) {
        if !ctx.board.is_hold_offered {
            return;
        }
        // One that has had a single tick would hand the hold straight back.
        let (roster, incumbent, is_new) = (self.roster, self.running(Slot::Movement), ctx.just_started());
        for index in roster.in_slot(Slot::Movement).filter(|&index| Some(index) != incumbent && !is_new) {
            let entry = &roster.entries[index];
            if entry.info.takes_holds && entry.works() && ctx.hold().is_some() && self.try_start(index, ctx) {
                break;
            }
        }
        ctx.board.is_hold_offered = false;
    }

    /// Whether nothing but its own conditions can keep a module out of a slot, as in most ticks.
    fn is_open(&self, slot: Slot, incumbent: Option<usize>, ctx: &Context) -> bool {
        incumbent.is_none_or(|index| !self.roster.entries[index].info.is_committed)
            && (slot != Slot::Stance || !ctx.stances_vetoed())
            && ctx.since(ctx.board.dropped_at) >= REGRAB_DELAY
    }

    /// Starts a module unless something is in its way. Returns whether it now holds the slot.
    #[inline(never)]
    fn consider(
        &mut self,
        index: usize,
        incumbent: Option<usize>,
        winner: Option<usize>,
        ctx: &mut Context,
    ) -> bool {
        let entries = &self.roster.entries;
        let info = entries[index].info;
        let obstacle = match (winner, incumbent) {
            (Some(winner), _) => Some(Verdict::Outranked(entries[winner].info.name)),
            (None, Some(incumbent)) if !may_displace(info, entries[incumbent].info) => {
                Some(Verdict::Blocked(entries[incumbent].info.name))
            }
            _ if info.slot == Slot::Stance => ctx.board.vetoer().map(|vetoer| Verdict::Blocked(vetoer.name)),
            _ if info.is_holding
                && ctx.hold().is_none()
                && ctx.since(ctx.board.dropped_at) < REGRAB_DELAY =>
            {
                Some(Verdict::NotEligible("has just been told to let go"))
            }
            _ => None,
        };
        let Some(obstacle) = obstacle else { return self.try_start(index, ctx) };
        if !self.rulings.is_empty() {
            ctx.is_drawing.set(self.watched == Some(index));
            match self.check(index, ctx) {
                Ok(()) => self.rule(index, obstacle),
                Err(reason) => self.rule_out(index, reason, ctx),
            }
        }
        false
    }

    /// As [`Self::start`], and records why not.
    #[inline(always)]
    fn try_start(&mut self, index: usize, ctx: &mut Context) -> bool {
        ctx.is_drawing.set(self.watched == Some(index));
        self.start(index, ctx).inspect_err(|reason| self.rule_out(index, reason, ctx)).is_ok()
    }

    pub(super) fn check(&self, index: usize, ctx: &Context) -> Result<(), Reason> {
        self.admit_start(index, ctx)?;
        self.roster.entries[index].module.check(&self.states[self.roster.entries[index].state], ctx)
    }

    /// Starts a module that does not run, if it is eligible, in place of the one that holds its slot.
    #[inline(always)]
    pub(super) fn start(&mut self, index: usize, ctx: &mut Context) -> Result<(), Reason> {
        if self.roster.rules.is_empty() { self.enter(index, ctx) } else { self.start_by_rules(index, ctx) }
    }

    #[inline(never)]
    fn start_by_rules(&mut self, index: usize, ctx: &mut Context) -> Result<(), Reason> {
        let is_ruled = !self.rules_of(index).is_empty();
        if is_ruled {
            self.admit_start(index, ctx)?;
        }
        let (had_hold, incumbents) = (is_ruled && ctx.hold().is_some(), *self.running);
        self.enter(index, ctx)?;
        let incumbent = incumbents.get(self.roster.entries[index].info.slot as usize).copied().flatten();
        self.pay(index, had_hold);
        incumbent.inspect(|&ended| self.charge(ended.into(), 0.0));
        Ok(())
    }

    /// As [`Self::start`], whatever its rules say.
    #[inline(always)]
    fn enter(&mut self, index: usize, ctx: &mut Context) -> Result<(), Reason> {
        let Self { roster, states, running, .. } = self;
        let mut make_way = |states: &mut [State], ctx: &mut Context| {
            let info = roster.entries[index].info;
            let started = Running { info, since: ctx.now() };
            let Some(holder) = running.get_mut(info.slot as usize) else {
                return ctx.board.passives.push(started);
            };
            if let Some(incumbent) = holder.replace(index as u16).map(usize::from) {
                // A request waives the input for the module that it names, and for no other.
                let is_requested = std::mem::take(&mut ctx.notes.is_requested);
                roster.entries[incumbent].module.exit(&mut states[roster.entries[incumbent].state], ctx);
                ctx.notes.is_requested = is_requested;
            }
            if info.slot == Slot::Movement && !info.is_holding {
                ctx.board.hold = None;
            }
            ctx.board.running[info.slot as usize] = Some(started);
        };
        roster.entries[index].module.start(states, roster.entries[index].state, ctx, &mut make_way)
    }

    /// Kept out of line, since most modules have no rule.
    #[inline(never)]
    fn admit_start(&self, index: usize, ctx: &Context) -> Result<(), Reason> {
        self.admit(index, ctx).map_err(Refusal::reason)
    }

    /// Ends the module in a slot if its rule no longer holds.
    fn end_if_forbidden(&mut self, slot: Slot, ctx: &mut Context) {
        let is_forbidden =
            |&index: &usize| self.breaks_rule(index, ctx) && !is_new(self.roster.entries[index].info, ctx);
        if let Some(index) = self.running(slot).filter(is_forbidden) {
            self.release(index, ctx);
        }
    }

    /// Ends a running module as letting go would.
    pub(super) fn release(&mut self, index: usize, ctx: &mut Context) {
        let entry = &self.roster.entries[index];
        if entry.info.slot == Slot::Movement {
            entry.module.let_go(&mut self.states[entry.state], ctx);
            if ctx.hold().is_some() {
                ctx.launch(Flight::FALL, Vec3::ZERO);
                ctx.board.dropped_at = ctx.now();
            }
        }
        self.stop(index, ctx);
    }

    /// Ticks a running module, and exits it if it has ended.
    fn tick(&mut self, index: usize, ctx: &mut Context) -> Status {
        ctx.is_drawing.set(self.watched == Some(index));
        let entry = &self.roster.entries[index];
        let status = entry.module.tick(&mut self.states[entry.state], ctx);
        if !self.rulings.is_empty() {
            // What it has looked for as it ran is no reason of the next module's.
            ctx.take_miss("");
        }
        if status == Status::Done {
            self.rule(index, if is_new(entry.info, ctx) { Verdict::Fired } else { Verdict::Ended });
            self.stop(index, ctx);
        } else {
            self.charge(index, ctx.mover.dt);
            self.rule(index, Verdict::Running);
        }
        status
    }

    /// Ends the stance if another module that runs allows none.
    pub fn enforce_veto(&mut self, ctx: &mut Context) {
        let Some(stance) = self.running(Slot::Stance) else { return };
        let vetoes = |info: &&ModuleInfo| info.vetoes_stances && info.slot != Slot::Stance;
        let vetoer = ctx.board.all_running().map(|running| running.info).find(vetoes);
        if let Some(vetoer) = vetoer {
            self.stop(stance, ctx);
            self.rule(stance, Verdict::Blocked(vetoer.name));
        }
    }

    /// Exits each running module that passes `test`.
    pub fn stop_if(&mut self, ctx: &mut Context, test: impl Fn(&Entry) -> bool) {
        let roster = self.roster;
        let passes =
            |running: &Running| roster.find(running.info.name).filter(|&index| test(&roster.entries[index]));
        while let Some(index) = ctx.board.passives.iter().find_map(passes) {
            self.stop(index, ctx);
            note_passive(self.roster.entries[index].info, true, false, ctx);
        }
        for slot in Slot::CONTESTED {
            if let Some(index) = self.running(slot).filter(|&index| test(&roster.entries[index])) {
                self.stop(index, ctx);
            }
        }
    }

    /// Exits a running module.
    pub(super) fn stop(&mut self, index: usize, ctx: &mut Context) {
        let entry = &self.roster.entries[index];
        let info = entry.info;
        entry.module.exit(&mut self.states[entry.state], ctx);
        self.charge(index, 0.0);
        if info.slot == Slot::Passive {
            ctx.board.passives.retain(|running| running.info.name != info.name);
        } else {
            self.running[info.slot as usize] = None;
            ctx.board.running[info.slot as usize] = None;
        }
    }

    /// Whether any working module takes the force out of this tick's landing.
    pub fn softens_landing(&self, ctx: &Context) -> bool {
        ctx.is_drawing.set(false);
        self.roster
            .entries
            .iter()
            .any(|entry| entry.works() && entry.module.softens_landing(&self.states[entry.state], ctx))
    }

    /// Has the watched module draw what its numbers mean.
    pub fn draw(&self, ctx: &Context) {
        if let Some(index) = self.watched {
            ctx.is_drawing.set(true);
            self.roster.entries[index].module.draw(&self.states[self.roster.entries[index].state], ctx);
        }
    }

    /// Whether time alone changes nothing in any module.
    pub fn is_restful(&self) -> bool {
        self.roster.is_restful
    }

    pub(super) fn running(&self, slot: Slot) -> Option<usize> {
        self.running[slot as usize].map(usize::from)
    }

    fn rule(&mut self, index: usize, verdict: Verdict) {
        if let Some(ruling) = self.rulings.get_mut(index) {
            ruling.verdict = verdict;
            self.details.get_mut(index).into_iter().for_each(Detail::clear);
        }
    }

    #[inline(always)]
    fn rule_out(&mut self, index: usize, reason: Reason, ctx: &Context) {
        if !self.rulings.is_empty() {
            self.rule(index, Verdict::NotEligible(reason));
            self.explain(index, reason, ctx);
        }
    }
}

/// Tells the game if a passive module has started or ended.
fn note_passive(info: &'static ModuleInfo, has_run: bool, runs: bool, ctx: &mut Context) {
    if has_run != runs {
        let [from, to] = [has_run, runs].map(|is_on| is_on.then_some(info.name));
        ctx.events.push(CharacterEvent::StateChanged { slot: Slot::Passive, from, to });
    }
}

/// Whether a running module started in this tick.
fn is_new(info: &ModuleInfo, ctx: &Context) -> bool {
    ctx.board.all_running().any(|running| running.since == ctx.now() && running.info.name == info.name)
}

fn may_displace(challenger: &ModuleInfo, incumbent: &ModuleInfo) -> bool {
    let shares_hold = || {
        challenger.is_holding
            && incumbent.is_holding
            && challenger.needs.iter().any(|need| incumbent.meets(need))
    };
    !incumbent.is_committed || challenger.is_interrupt || shares_hold()
}
