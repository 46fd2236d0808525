//! One character's tick, from top to bottom.

use std::cell::RefCell;

use avian3d::prelude::*;
use bevy::{
    ecs::{batching::BatchingStrategy, query::QueryData},
    prelude::*,
};

use super::{
    decide::Arbiter,
    effects::{Workspace, Workspaces},
    outcome,
    plan::{Plan, Roster},
    rest::Rest,
    verdict::{Ruling, Verdict, Verdicts},
};
use crate::{
    module::{Board, CharacterEvent, CharacterView, Context, Intent, Notes, Sketch, Slot, Status, Surfaces},
    motor::{
        Body, CharacterMotor, CharacterUp, Mover, Neighbours, Published, Scenery, Surroundings, Suspended,
    },
};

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
    pub entity: Entity,
    pub body: &'static mut Body,
    pub board: &'static mut Board,
    pub plan: &'static mut Plan,
    pub intent: &'static mut Intent,
    pub view: &'static mut CharacterView,
    pub published: Published,
    pub verdicts: Option<&'static mut Verdicts>,
    pub sketch: Option<&'static mut Sketch>,
    pub layers: Ref<'static, CollisionLayers>,
    pub motor: Ref<'static, CharacterMotor>,
    pub rest: &'static mut Rest,
    pub neighbours: &'static mut Neighbours,
    pub up: &'static CharacterUp,
    pub is_suspended: Has<Suspended>,
}

pub(super) fn simulate(
    step: Res<PhysicsStep>,
    scenery: Scenery,
    surfaces: Surfaces,
    mut characters: Query<Character>,
    workspaces: Res<Workspaces>,
) {
    // Several batches a thread, so that one slow core, or a run of resting characters, holds nobody up.
    let batches = BatchingStrategy::new().batches_per_thread(8).min_batch_size(16);
    characters.par_iter_mut().batching_strategy(batches).for_each_init(
        || workspaces.borrow_local_mut(),
        |workspace, mut character| {
            if character.is_suspended {
                character.wake();
            } else if !character.rests(step.0, &scenery) {
                let size = character.body.collider_size();
                let was_quiet = tick(&mut character, step.0, &scenery, &surfaces, workspace);
                character.note_tick(was_quiet, step.0, &scenery);
                character.published.write(&mut character.body, &workspace.report);
                workspace.post(character.entity, size != character.body.collider_size());
            }
            if !character.intent.pressed().is_empty() {
                character.intent.forget_presses();
            }
        },
    );
}

/// Returns whether nothing happened, and no module has anything to wait for.
fn tick(
    character: &mut CharacterItem,
    dt: f64,
    scenery: &Scenery,
    surfaces: &Surfaces,
    workspace: &mut Workspace,
) -> bool {
    let space = Surroundings::new(
        scenery,
        &mut workspace.nearby,
        &mut character.neighbours,
        character.entity,
        *character.layers,
    );
    let mut strokes =
        character.sketch.as_mut().map(|sketch| std::mem::take(&mut sketch.strokes)).unwrap_or_default();
    strokes.clear();
    let ctx = &mut Context {
        mover: Mover::new(&mut character.body, &mut workspace.report, space, dt),
        board: &mut character.board,
        notes: Notes::default(),
        events: &mut workspace.events,
        intent: &character.intent,
        surfaces,
        strokes: RefCell::new(strokes),
        is_drawing: false.into(),
    };
    // Only a change of composition should wake `resolve_plans`.
    let plan = character.plan.bypass_change_detection();
    let mut arbiter = Arbiter {
        rulings: character
            .verdicts
            .as_mut()
            .map_or(&mut [][..], |verdicts| open_rulings(verdicts, &plan.roster)),
        watched: character.sketch.as_ref().and_then(|sketch| plan.roster.find(sketch.module)),
        plan,
    };
    let ran = ctx.board.running;

    let was_placed = ctx.mover.body.published.is_some();
    if ctx.mover.follow_edits(character.up.0) {
        arbiter.stop_if(ctx, |_| true);
        ctx.board.forget_place();
        ctx.events.extend(was_placed.then_some(CharacterEvent::Teleported));
    }
    let facing = ctx.facing();
    read_input(ctx);
    arbiter.stop_if(ctx, |entry| !entry.works());
    arbiter.observe(ctx);
    arbiter.decide(Slot::Carry, ctx);
    ctx.mover.give_way();
    arbiter.decide(Slot::Stance, ctx);
    ctx.mover.resize(ctx.notes.stance_height.unwrap_or(ctx.motor().height));
    let status = arbiter.decide(Slot::Movement, ctx);
    if status == Status::Done {
        stand_still(ctx);
    }
    arbiter.enforce_veto(ctx);
    ctx.mover.finish();

    outcome::note(ctx, ran);
    let has_changed = character.view.set_if_neq(outcome::view(ctx, facing));
    if let Some(sketch) = &mut character.sketch {
        arbiter.draw(ctx);
        sketch.strokes = ctx.strokes.take();
    }
    status == Status::Resting
        && !has_changed
        && arbiter.plan.roster.is_restful
        && matches!(ctx.board.running, [None, None, _])
        && ctx.mover.is_still()
        && ctx.events.is_empty()
}

/// Advances the clock and reads the input.
fn read_input(ctx: &mut Context) {
    let (facing, is_grounded) = (ctx.facing(), ctx.is_grounded());
    let (board, intent) = (&mut *ctx.board, ctx.intent);
    board.now.0 += ctx.mover.dt;
    let is_usable = intent.movement.length_squared().is_finite() && intent.look.length_squared().is_finite();
    if !is_usable && !std::mem::replace(&mut board.warned_of_intent, true) {
        warn!(
            "character {} was told to move along {} and look along {}; ignoring that",
            ctx.mover.space.character(),
            intent.movement,
            intent.look
        );
    }
    ctx.notes.stick = if is_usable { intent.movement.clamp_length_max(1.0) } else { Vec3::ZERO };
    ctx.notes.look = intent.look.normalize_or(facing);
    for &button in intent.pressed() {
        board.presses.retain(|(pressed, _)| *pressed != button);
        board.presses.push((button, board.now));
    }
    if is_grounded {
        board.grounded_at = board.now;
    }
}

fn open_rulings<'a>(verdicts: &'a mut Verdicts, roster: &Roster) -> &'a mut [Ruling] {
    verdicts.0.clear();
    verdicts.0.extend(roster.present().iter().map(|entry| Ruling {
        module: entry.info,
        priority: entry.priority,
        verdict: entry.unmet_need.map_or(Verdict::Disabled, Verdict::MissingNeed),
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
