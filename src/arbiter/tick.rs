//! One character's tick, from top to bottom.

use std::cell::RefCell;

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*, utils::Parallel};

use super::{
    decide::{Arbiter, stop},
    plan::Plan,
    verdict::{Ruling, Verdict, Verdicts},
};
use crate::{
    module::{
        Board, CharacterEvent, CharacterMessage, CharacterView, Context, Flight, Intent, Landing, Sketch,
        Slot, Surfaces, WallHit,
    },
    motor::{Body, CharacterUp, Mover, Nearby, Report, Scenery, Surroundings, Suspended},
};

/// The eyes are this part of the standing height under the top of the head.
const EYES_UNDER_TOP: f32 = 0.08;

/// Smaller steps, in metres, and softer hits, in metres a second, get no message.
const LEAST_STEP: f32 = 0.005;
const LEAST_HIT: f32 = 0.5;

/// The length of the step that avian took in this tick, or zero. Its clock cannot tell: avian
/// takes one more step after it is paused, and characters must move whenever platforms do.
#[derive(Resource, Default)]
pub(super) struct PhysicsStep(f64);

pub(super) fn note_step(time: Res<Time>, mut step: ResMut<PhysicsStep>) {
    step.0 = time.delta_secs_f64();
}

pub(super) fn forget_step(mut step: ResMut<PhysicsStep>) {
    step.0 = 0.0;
}

pub(super) fn physics_stepped(step: Res<PhysicsStep>) -> bool {
    step.0 > 0.0
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Character {
    entity: Entity,
    body: &'static mut Body,
    report: &'static mut Report,
    board: &'static mut Board,
    plan: &'static mut Plan,
    intent: &'static mut Intent,
    view: &'static mut CharacterView,
    verdicts: Option<&'static mut Verdicts>,
    sketch: Option<&'static mut Sketch>,
    layers: &'static CollisionLayers,
    up: &'static CharacterUp,
    is_suspended: Has<Suspended>,
}

pub(super) fn simulate(
    step: Res<PhysicsStep>,
    scenery: Scenery,
    surfaces: Surfaces,
    mut characters: Query<Character>,
    buffers: Local<Parallel<Nearby>>,
) {
    characters.par_iter_mut().for_each(|mut character| {
        if character.is_suspended {
            character.report.clear();
        } else {
            tick(&mut character, step.0, &scenery, &surfaces, &mut buffers.borrow_local_mut());
        }
        if !character.intent.pressed().is_empty() {
            character.intent.forget_presses();
        }
    });
}

fn tick(character: &mut CharacterItem, dt: f64, scenery: &Scenery, surfaces: &Surfaces, nearby: &mut Nearby) {
    let space = Surroundings::new(scenery, nearby, character.entity, *character.layers);
    let mut strokes =
        character.sketch.as_mut().map(|sketch| std::mem::take(&mut sketch.strokes)).unwrap_or_default();
    strokes.clear();
    let ctx = &mut Context {
        mover: Mover::new(&mut character.body, &mut character.report, space, dt),
        board: &mut character.board,
        intent: &character.intent,
        surfaces,
        strokes: RefCell::new(strokes),
        is_drawing: false.into(),
        carried_turn: 0.0,
        attempted_speed: 0.0,
    };
    let plan = &mut *character.plan;
    let ran = ctx.board.running.map(|running| running.map(|running| running.info.name));

    let was_placed = ctx.mover.body.published.is_some();
    if ctx.mover.follow_edits(character.up.0) {
        plan.entries.iter_mut().for_each(|entry| stop(entry, ctx));
        ctx.board.forget_place();
        ctx.board.events.extend(was_placed.then_some(CharacterEvent::Teleported));
    }
    let facing = ctx.facing();
    start_tick(ctx);
    if plan.is_stale {
        plan.resolve(character.entity);
        plan.entries.iter_mut().filter(|entry| !entry.works()).for_each(|entry| stop(entry, ctx));
        plan.entries.retain(|entry| !entry.removed);
    }

    let rulings = character.verdicts.as_mut().map_or(&mut [][..], |verdicts| open_rulings(verdicts, plan));
    let watched = character
        .sketch
        .as_ref()
        .and_then(|sketch| plan.entries.iter().position(|entry| entry.info.name == sketch.module));
    let mut arbiter = Arbiter { entries: &mut plan.entries, rulings, watched };
    arbiter.observe(ctx);
    arbiter.decide(Slot::Carry, ctx);
    ctx.mover.give_way();
    arbiter.decide(Slot::Stance, ctx);
    ctx.mover.resize(ctx.board.stance_height.unwrap_or(ctx.motor().height));
    if !arbiter.decide(Slot::Movement, ctx) {
        stand_still(ctx);
    }
    arbiter.enforce_veto(ctx);
    ctx.mover.finish();

    end_tick(ctx, ran);
    character.view.set_if_neq(view(ctx, facing));
    if let Some(sketch) = &mut character.sketch {
        ctx.is_drawing.set(true);
        watched.inspect(|&index| plan.entries[index].runner.draw(ctx));
        sketch.strokes = ctx.strokes.take();
    }
}

/// Advances the clock, reads the input, and clears what modules publish anew each tick.
fn start_tick(ctx: &mut Context) {
    let (facing, is_grounded) = (ctx.facing(), ctx.is_grounded());
    let (board, intent) = (&mut *ctx.board, ctx.intent);
    board.now.0 += ctx.mover.dt;
    board.last_phase = board.phase.0;
    let is_usable = intent.movement.length_squared().is_finite() && intent.look.length_squared().is_finite();
    if !is_usable && !std::mem::replace(&mut board.warned_of_intent, true) {
        warn!(
            "character {} was told to move along {} and look along {}; ignoring that",
            ctx.mover.space.character(),
            intent.movement,
            intent.look
        );
    }
    board.stick = if is_usable { intent.movement.clamp_length_max(1.0) } else { Vec3::ZERO };
    board.look = intent.look.normalize_or(facing);
    for &button in intent.pressed() {
        board.presses.retain(|(pressed, _)| *pressed != button);
        board.presses.push((button, board.now));
    }
    (board.speed_scale, board.stance_height, board.tightness, board.phase) = (1.0, None, 0.0, ("", 0.0));
    if is_grounded {
        board.grounded_at = board.now;
    }
}

fn open_rulings<'a>(verdicts: &'a mut Verdicts, plan: &Plan) -> &'a mut [Ruling] {
    verdicts.0.clear();
    verdicts.0.extend(plan.entries.iter().map(|entry| Ruling {
        module: entry.info,
        priority: entry.priority,
        verdict: entry.unmet_need().map_or(Verdict::Disabled, Verdict::MissingNeed),
    }));
    &mut verdicts.0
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

/// Turns the motor's report into what modules remember and the game is told.
fn end_tick(ctx: &mut Context, ran: [Option<&'static str>; 3]) {
    let is_supported = ctx.is_grounded() || ctx.hold().is_some();
    let (board, report) = (&mut *ctx.board, &*ctx.mover.report);
    if let Some(impact) = report.landed {
        let speed = -impact.velocity.dot(ctx.mover.body.up);
        board.landing = Landing { at: board.now, flight: board.flight.name, speed };
        board.events.push(CharacterEvent::Landed { collider: impact.collider, speed });
    }
    if is_supported {
        board.start_flight(Flight::FALL);
    }
    let hit = report.hit.map(|impact| WallHit {
        at: board.now,
        collider: impact.collider,
        normal: impact.normal,
        velocity: impact.velocity,
    });
    if let Some(impact) = report.hit
        && board.blocked_by.is_none_or(|last| last.normal.dot(impact.normal) < 0.9)
    {
        board.wall_hit = hit;
        let event = CharacterEvent::Hit {
            collider: impact.collider,
            point: impact.point,
            normal: impact.normal,
            speed: impact.speed(),
        };
        board.events.extend((impact.speed() >= LEAST_HIT).then_some(event));
    }
    (board.blocked_by, board.knock) = (hit, None);
    board.untold_step = if report.stepped.abs() > 1e-5 { board.untold_step + report.stepped } else { 0.0 };
    if board.untold_step.abs() >= LEAST_STEP {
        board.events.push(CharacterEvent::Stepped { height: std::mem::take(&mut board.untold_step) });
    }
    board.events.extend(report.crushed_by.map(|collider| CharacterEvent::Crushed { collider }));
    for (slot, from) in Slot::ALL.into_iter().zip(ran) {
        let to = board.running[slot as usize].map(|running| running.info.name);
        board.events.extend((from != to).then_some(CharacterEvent::StateChanged { slot, from, to }));
    }
}

fn view(ctx: &Context, facing_before: Vec3) -> CharacterView {
    let (board, body) = (&*ctx.board, &*ctx.mover.body);
    let [carrier, stance, state] = board.running.map(|running| running.map(|running| running.info.name));
    let velocity = body.own_velocity();
    let turn = if facing_before == body.facing { 0.0 } else { ctx.angle_to(facing_before, body.facing) };
    CharacterView {
        state,
        stance,
        carrier,
        phase: board.phase.0,
        progress: board.phase.1,
        flight: (!ctx.is_grounded() && board.hold.is_none()).then_some(board.flight.name),
        flight_time: ctx.since(board.flight_start),
        grounded: ctx.is_grounded(),
        crushed: body.crushed,
        velocity,
        speed: ctx.level(velocity).length(),
        attempted_speed: ctx.attempted_speed,
        turn_rate: (turn - ctx.carried_turn).to_degrees() / ctx.dt(),
        facing: body.facing,
        up: body.up,
        hold: board.hold,
        height: body.height,
        standing_height: body.motor.height,
        radius: body.radius,
        eye_height: (body.height - EYES_UNDER_TOP * body.motor.height).max(body.height / 2.0),
        tightness: board.tightness,
        stepped: ctx.mover.report.stepped,
        displaced: ctx.mover.report.displaced,
    }
}

pub(super) fn send_messages(
    mut boards: Query<(Entity, &mut Board)>,
    mut messages: MessageWriter<CharacterMessage>,
) {
    for (character, mut board) in &mut boards {
        if !board.events.is_empty() {
            messages.write_batch(board.events.drain(..).map(|event| CharacterMessage { character, event }));
        }
    }
}
