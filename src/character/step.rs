//! One step of one character, from top to bottom. It touches no ECS but to read the scenery.

use std::cell::RefCell;

use bevy::prelude::*;

use super::{
    inbox::{Command, Inbox},
    outcome, pickups,
    saved::resume,
    state::CharacterState,
};
use crate::{
    arbiter::{Arbiter, Verdicts},
    module::{
        CharacterEvent, CharacterView, Context, Emissions, Intent, Letter, Missed, Notes, Sketch, Slot,
        Status,
    },
    motor::{Mover, Report},
    rulebook::{Modifiers, Pickup, RuleEvent},
    scenery::{OneWay, Surroundings},
};

/// The sine of 15°.
const OUT_OF_PLANE: f32 = 0.26;

/// What steps leave for the rest of the world. It is kept from tick to tick to save allocations.
#[derive(Default)]
pub(super) struct Outbox {
    pub report: Report,
    pub events: Vec<CharacterEvent>,
    pub emissions: Emissions,
    /// The pickups that the last step has claimed.
    pub claims: Vec<Entity>,
    /// The messages of the step that is under way.
    received: Vec<Letter>,
}

/// What a tool wants to know of a step. It changes no result.
#[derive(Default)]
pub(super) struct Inspection<'a> {
    pub verdicts: Option<&'a mut Verdicts>,
    pub sketch: Option<&'a mut Sketch>,
}

/// What came of a step.
pub(super) struct Outcome {
    pub view: CharacterView,
    /// Whether nothing happened, and no module has anything to wait for.
    pub is_quiet: bool,
}

#[inline(always)]
pub(super) fn step<'a>(
    state: &'a mut CharacterState,
    intent: &'a Intent,
    mut surroundings: Surroundings<'a>,
    dt: f64,
    out: &'a mut Outbox,
    inspection: Inspection<'a>,
) -> Outcome {
    if state.inbox.resumption().is_some() {
        resume(state, &mut surroundings);
    }
    let CharacterState { body, board, plan, inbox } = state;
    let Inspection { verdicts, mut sketch } = inspection;
    let emitted_before = out.emissions.count();
    out.received.clear();
    out.claims.clear();
    for command in inbox.iter() {
        match command {
            Command::WriteVelocity { change, .. } => body.add_velocity(*change),
            Command::Tell { letter, .. } => out.received.push(letter.clone()),
            Command::Collect(pickup) => {
                pickups::collect(*pickup, &surroundings.scenery, plan);
                out.emissions.push(surroundings.character(), RuleEvent::PickedUp(*pickup));
            }
            _ => {}
        }
    }
    let growth = plan.follow_modifiers(board, &mut body.motor);
    let missed = if verdicts.is_some() { Missed::Nothing } else { Missed::Unasked };
    let arbiter = &mut Arbiter::new(plan, verdicts, sketch.as_ref().map(|sketch| sketch.module));
    let ctx = &mut Context {
        mover: Mover::new(body, &mut out.report, surroundings, dt),
        board,
        notes: Notes::default(),
        events: &mut out.events,
        intent,
        peers: arbiter.roster(),
        blocked: &arbiter.roster().blocked,
        rebinder: None.into(),
        received: &out.received,
        emissions: &mut out.emissions,
        strokes: RefCell::new(sketch.as_mut().map(|sketch| sketch.start()).unwrap_or_default()),
        is_drawing: false.into(),
        missed: missed.into(),
    };
    let ran = ctx.board.running;

    if arbiter.has_locks() || ctx.mover.body.locked_axes != 0 {
        let normals = arbiter.plane_normals(ctx);
        ctx.mover.lock(normals.into_iter());
    }
    reposition(inbox, arbiter, ctx);
    if ctx.level_has::<OneWay>() {
        ctx.mover.meet_one_ways(ctx.hold().map(|hold| (hold.collider, hold.point)));
    }
    let facing = ctx.facing();
    ctx.board.begin_tick(dt, ctx.is_grounded());
    read_input(ctx);
    arbiter.stop_if(ctx, |entry| !entry.works());
    obey(inbox, arbiter, ctx);
    inbox.clear();

    arbiter.observe(ctx);
    ctx.notes.waiting_to_convey = Some(Vec3::ZERO);
    let are_passives_resting = arbiter.run_passives(ctx);
    let blown = ctx.notes.waiting_to_convey.take().filter(|velocity| *velocity != Vec3::ZERO);
    arbiter.decide(Slot::Carry, ctx);
    ctx.mover.follow_drift();
    ctx.mover.depenetrate();
    blown.into_iter().for_each(|velocity| ctx.convey(velocity));
    arbiter.enforce_veto(ctx);
    arbiter.decide(Slot::Stance, ctx);
    ctx.mover.resize(ctx.notes.stance_height.unwrap_or(ctx.motor().height));
    if let Some(hold) = ctx.hold().filter(|_| growth != 1.0) {
        // A body that hangs changes its size about its hands.
        ctx.shift(ctx.up() * ctx.height_of(hold.point) * (1.0 - growth));
    }
    arbiter.pass_offered_hold(ctx);
    ctx.board.afloat_in = None;
    let status = arbiter.decide(Slot::Movement, ctx);
    if status == Status::Done && !ctx.is_grounded() && arbiter.withholds_a_state(ctx) {
        // A rule takes away control, not weight.
        ctx.board.hold = None;
        ctx.fly(ctx.horizontal_velocity());
    } else if status == Status::Done {
        stand_still(ctx);
    }
    arbiter.enforce_veto(ctx);
    ctx.mover.finish();
    ctx.mover.note_props();

    let is_landing_soft = outcome::note_landing(ctx) && arbiter.softens_landing(ctx);
    outcome::note(ctx, ran, is_landing_soft);
    let is_ledger_steady = close_ledger(arbiter, ctx, inbox, &mut out.claims);
    if let Some(sketch) = sketch {
        arbiter.draw(ctx);
        sketch.strokes = ctx.strokes.take();
    }
    let is_quiet = status == Status::Resting
        && are_passives_resting
        && is_ledger_steady
        && arbiter.is_restful()
        && matches!(ctx.board.running, [None, None, _])
        && ctx.mover.is_still()
        && ctx.events.is_empty()
        && ctx.emissions.count() == emitted_before;
    Outcome { view: outcome::view(ctx, facing, emitted_before), is_quiet }
}

/// All that [`step`] does to a character for which the last step was quiet and nothing has changed since.
pub(super) fn step_at_rest(state: &mut CharacterState, dt: f64) {
    state.board.begin_tick(dt, true);
    state.board.flight_start = state.board.now;
}

/// Meets the level's modifiers and pickups, and lets meters and timers run. Returns whether time alone
/// will change nothing in them.
fn close_ledger(
    arbiter: &mut Arbiter,
    ctx: &mut Context,
    inbox: &mut Inbox,
    claims: &mut Vec<Entity>,
) -> bool {
    if ctx.level_has::<Modifiers>() {
        pickups::touch_modifiers(arbiter, ctx);
    }
    if ctx.level_has::<Pickup>() {
        pickups::claim(ctx, inbox, claims);
    }
    // With no module it is waiting for its preset, which may bring the names.
    let has_modules = !arbiter.roster().entries.is_empty();
    let is_steady = arbiter.ledger().is_none_or(|ledger| {
        if has_modules {
            ledger.warn_of_strangers(ctx.character());
        }
        ledger.end_tick(ctx)
    });
    is_steady && claims.is_empty()
}

/// Follows the commands that set the pose. A teleport ends whatever runs.
fn reposition(inbox: &Inbox, arbiter: &mut Arbiter, ctx: &mut Context) {
    let mut up = None;
    let mut facing = None;
    for command in inbox.iter() {
        match *command {
            Command::TurnUp(wanted) => up = Some(wanted),
            Command::Face(wanted) => facing = Some(wanted),
            _ => {}
        }
    }
    let was_placed = ctx.mover.body.is_placed;
    if ctx.mover.reposition(up, facing, inbox.arrival()) {
        arbiter.stop_if(ctx, |_| true);
        ctx.board.forget_place();
        ctx.events.extend(was_placed.then_some(CharacterEvent::Teleported));
    }
}

/// Follows the commands that act where the character is.
fn obey(inbox: &Inbox, arbiter: &mut Arbiter, ctx: &mut Context) {
    for command in inbox.iter() {
        match *command {
            Command::Nudge(motion) => ctx.mover.nudge(motion),
            Command::Start(module) => arbiter.request(module, ctx),
            Command::LetGo => arbiter.let_go(ctx),
            _ => {}
        }
    }
}

fn read_input(ctx: &mut Context) {
    let intent = ctx.intent;
    let is_usable = intent.movement.length_squared().is_finite() && intent.look.length_squared().is_finite();
    if !is_usable && !std::mem::replace(&mut ctx.mover.body.warned_of_intent, true) {
        warn!(
            "character {} was told to move along {} and look along {}; ignoring that",
            ctx.character(),
            intent.movement,
            intent.look
        );
    }
    // Adding zero makes -0 the same as 0, as it is to a character at rest.
    let [movement, look] = [intent.movement, intent.look].map(|vector| vector + Vec3::ZERO);
    ctx.notes.stick = if is_usable { movement.clamp_length_max(1.0) } else { Vec3::ZERO };
    if ctx.mover.space.lock.is_some() && ctx.hold().is_none() {
        // A stick that points right out of the plane is left, to mount a ladder on the wall behind it.
        let confined = ctx.mover.confine(ctx.notes.stick);
        if confined.length() > OUT_OF_PLANE * ctx.notes.stick.length() {
            ctx.notes.stick = confined;
        }
    }
    ctx.notes.look = look.normalize_or(ctx.facing());
    for &button in intent.pressed() {
        ctx.consume(button);
        ctx.board.presses.push((button, ctx.board.now));
    }
    ctx.blocked.iter().for_each(|&button| ctx.consume(button));
}

fn stand_still(ctx: &mut Context) {
    ctx.board.hold = None;
    ctx.set_velocity(Vec3::ZERO);
    if ctx.is_grounded() {
        ctx.walk(Vec3::ZERO);
    } else {
        ctx.set_drift(Vec3::ZERO);
    }
}
