//! What a tick leaves behind: what modules remember, what the game is told, and the view.

use bevy::prelude::*;

use crate::{
    module::{Board, CharacterEvent, CharacterView, Context, Landing, Running, Slot, Tightness, WallHit},
    motor::Body,
};

/// The eyes are this part of the standing height under the top of the head.
const EYES_UNDER_TOP: f32 = 0.08;

/// Smaller steps, in metres, and softer hits, in metres a second, get no message.
const LEAST_STEP: f32 = 0.005;
const LEAST_HIT: f32 = 0.5;

/// A step this small, in metres, is rounding.
const STEP_ROUNDING: f32 = 1e-5;

/// Contacts whose normals have a greater cosine, within 26°, are with the same wall.
const SAME_WALL: f32 = 0.9;

/// One wall gets no second message within this many seconds.
const SCRAPE_TIME: f64 = 0.26;

/// Hits within this many seconds, with normals within 60°, are one hit.
const GLANCE_TIME: f64 = 0.07;
const SAME_SIDE: f32 = 0.5;

/// A body on foot or afloat that stays within this many metres, as in a nook, is told of two hits and then of one in
/// this many seconds.
const NOOK: f32 = 0.5;
const BUMP_TIME: f64 = 0.4;

/// Notes this tick's landing, if there was one. Returns whether there was.
pub(super) fn note_landing(ctx: &mut Context) -> bool {
    let Some(impact) = ctx.mover.report.landed else { return false };
    let (speed, time_left) = (-impact.velocity.dot(ctx.up()), ctx.notes.time_left);
    ctx.board.landing = Landing { at: ctx.now(), flight: ctx.flight().name, speed, time_left };
    true
}

/// Turns the motor's report into what modules remember and the game is told.
pub(super) fn note(ctx: &mut Context, ran: [Option<Running>; 3], is_landing_soft: bool) {
    let is_grounded = ctx.is_grounded();
    let board = &mut *ctx.board;
    let events = &mut *ctx.events;
    let report = &*ctx.mover.report;
    board.last_phase = ctx.notes.phase.0;
    if let Some(impact) = report.landed {
        let [speed, height] = if is_landing_soft { [0.0; 2] } else { [board.landing.speed, board.fallen] };
        events.push(CharacterEvent::Landed {
            collider: impact.collider,
            speed,
            height,
            flight: board.flight.name,
        });
    }
    board.end_tick(is_grounded);
    if ctx.notes.carried_turn != 0.0 {
        board.carried_angle = (board.carried_angle + ctx.notes.carried_turn.to_degrees()) % 360.0;
    }
    if board.bumps.until > board.now {
        board.bumps.strayed += ctx.mover.body.own_velocity() * ctx.mover.dt as f32;
        if !(is_grounded || board.afloat_in.is_some()) || board.bumps.strayed.length() > NOOK {
            board.bumps = default();
        }
    }
    let hit = report.hit.map(|impact| WallHit {
        at: board.now,
        collider: impact.collider,
        normal: impact.normal,
        velocity: impact.velocity,
    });
    if let Some(impact) = report.hit
        && board.blocked_by.is_none_or(|last| last.normal.dot(impact.normal) < SAME_WALL)
    {
        // A body that glances off trim onto the wall behind it came at that wall as it came at the trim.
        let glanced = board.wall_hit.filter(|first| {
            board.now.0 - first.at.0 < GLANCE_TIME && first.normal.dot(impact.normal) > SAME_SIDE
        });
        // One that scrapes along a wall may touch it only in some ticks.
        let is_scraping = board.wall_hit.is_some_and(|last| {
            board.now.0 - last.at.0 < SCRAPE_TIME && last.normal.dot(impact.normal) >= SAME_WALL
        });
        board.wall_hit = hit.map(|hit| WallHit { velocity: glanced.unwrap_or(hit).velocity, ..hit });
        let event = CharacterEvent::Hit {
            collider: impact.collider,
            point: impact.point,
            normal: impact.normal,
            speed: impact.speed(),
        };
        let is_rattling = board.bumps.until.0 - board.now.0 > BUMP_TIME;
        if impact.speed() >= LEAST_HIT && !is_scraping && !is_rattling {
            events.push(event);
            board.bumps.until.0 = board.bumps.until.0.max(board.now.0) + BUMP_TIME;
            board.bumps.strayed = Vec3::ZERO;
        }
    }
    board.blocked_by = hit;
    board.untold_step =
        if report.stepped.abs() > STEP_ROUNDING { board.untold_step + report.stepped } else { 0.0 };
    if board.untold_step.abs() >= LEAST_STEP {
        events.push(CharacterEvent::Stepped { height: std::mem::take(&mut board.untold_step) });
    }
    events.extend(report.crushed_by.map(|collider| CharacterEvent::Crushed { collider }));
    for (slot, from) in Slot::CONTESTED.into_iter().zip(ran) {
        let [from, to] = [from, board.running[slot as usize]].map(|running| Some(running?.info.name));
        if from != to {
            events.push(CharacterEvent::StateChanged { slot, from, to });
        }
    }
}

/// `emitted_before` is the count of the emissions as the step began.
pub(super) fn view(ctx: &Context, facing_before: Vec3, emitted_before: usize) -> CharacterView {
    let (board, body) = (&*ctx.board, &*ctx.mover.body);
    let turn = if facing_before == body.facing { 0.0 } else { ctx.angle_to(facing_before, body.facing) };
    CharacterView {
        progress: ctx.notes.phase.1,
        tether: ctx.notes.tether,
        attempted_speed: ctx.notes.attempted_speed,
        turn_rate: (turn - ctx.notes.carried_turn).to_degrees() / ctx.dt(),
        tightness: ctx.emissions.since(emitted_before).next_back().map_or(0.0, |last: &Tightness| last.0),
        stepped: ctx.mover.report.stepped,
        displaced: ctx.mover.report.displaced,
        carried_turn: ctx.notes.carried_turn.to_degrees(),
        touching: ctx.mover.touching(board.hold.map(|hold| hold.collider)),
        ..view_of_state(body, board, body.motor.height)
    }
}

/// The part of the view that lasts from tick to tick.
#[inline(always)]
pub(super) fn view_of_state(body: &Body, board: &Board, standing_height: f32) -> CharacterView {
    let [carrier, stance, state] = board.running.map(|running| running.map(|running| running.info.name));
    let (velocity, grounded) = (body.own_velocity(), body.footing.is_some());
    CharacterView {
        state,
        stance,
        carrier,
        phase: board.last_phase,
        flight: (!grounded && board.hold.is_none()).then_some(board.flight.name),
        flight_time: (board.now.0 - board.flight_start.0) as f32,
        grounded,
        crushed: body.crushed,
        velocity,
        speed: velocity.reject_from_normalized(body.up).length(),
        facing: body.facing,
        up: body.up,
        hold: board.hold,
        height: body.height,
        standing_height,
        radius: body.radius,
        eye_height: (body.height - EYES_UNDER_TOP * standing_height).max(body.height / 2.0),
        ground: body.ground(),
        carried_angle: board.carried_angle,
        ..default()
    }
}
