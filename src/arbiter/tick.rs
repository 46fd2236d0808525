//! One character's tick, from top to bottom.

use std::cell::RefCell;

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    decide::Arbiter,
    effects::{Workspace, Workspaces},
    outcome,
    plan::{Plan, Roster},
    verdict::{Ruling, Verdict, Verdicts},
};
use crate::{
    module::{Board, CharacterEvent, CharacterView, Context, Intent, Notes, Sketch, Slot, Surfaces},
    motor::{Body, CharacterUp, Mover, Published, Scenery, Surroundings, Suspended},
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
    entity: Entity,
    body: &'static mut Body,
    board: &'static mut Board,
    plan: &'static mut Plan,
    intent: &'static mut Intent,
    view: &'static mut CharacterView,
    published: Published,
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
    workspaces: Res<Workspaces>,
) {
    characters.par_iter_mut().for_each_init(
        || workspaces.borrow_local_mut(),
        |workspace, mut character| {
            if !character.is_suspended {
                let size = character.body.collider_size();
                tick(&mut character, step.0, &scenery, &surfaces, workspace);
                character.published.write(&mut character.body, &workspace.report);
                workspace.post(character.entity, size != character.body.collider_size());
            }
            if !character.intent.pressed().is_empty() {
                character.intent.forget_presses();
            }
        },
    );
}

fn tick(
    character: &mut CharacterItem,
    dt: f64,
    scenery: &Scenery,
    surfaces: &Surfaces,
    workspace: &mut Workspace,
) {
    let space = Surroundings::new(scenery, &mut workspace.nearby, character.entity, *character.layers);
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
    if !arbiter.decide(Slot::Movement, ctx) {
        stand_still(ctx);
    }
    arbiter.enforce_veto(ctx);
    ctx.mover.finish();

    outcome::note(ctx, ran);
    character.view.set_if_neq(outcome::view(ctx, facing));
    if let Some(sketch) = &mut character.sketch {
        arbiter.draw(ctx);
        sketch.strokes = ctx.strokes.take();
    }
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
