//! The system that steps every character, in parallel.

use std::sync::{Mutex, PoisonError};

use avian3d::prelude::*;
use bevy::{
    ecs::{
        batching::BatchingStrategy, query::QueryData, resource::IsResource, system::SystemParam,
        world::EntityRefExcept,
    },
    prelude::*,
};

use super::{
    clock::PhysicsStep,
    easing::Easing,
    effects::{Workspace, Workspaces},
    preset_status::PresetStatus,
    publish::{Outside, Published},
    rest::Rest,
    state::CharacterState,
    step::{Inspection, step, step_at_rest},
};
use crate::{
    arbiter::Verdicts,
    geometry::{Bounds, tolerance::MAX_COORDINATE},
    module::{CharacterView, Intent, Sketch},
    motor::{CharacterUp, Suspended},
    scenery::{
        Colliders, IsCharacter, IsLoading, Isometry, Neighbours, Scenery, Source, Surroundings, Watchlist,
    },
};

/// What the tick writes, and what a system that has a stepper is likely to. No module can read these.
type Written = (
    (CharacterState, Intent, CharacterView, Verdicts, Sketch),
    (Position, Rotation, LinearVelocity, Transform),
    (Published, Easing, Rest, Neighbours),
);

/// Read access to all that a step may read of the world.
#[derive(SystemParam)]
pub(super) struct LiveScenery<'w, 's> {
    pub colliders: Colliders<'w, 's>,
    pub entities: Query<'w, 's, EntityRefExcept<'static, 'static, Written>, Without<IsResource>>,
    pub watchlist: Res<'w, Watchlist>,
}

impl LiveScenery<'_, '_> {
    pub fn source(&self) -> Source<'_> {
        Source::Live { colliders: &self.colliders, entities: &self.entities, watchlist: &self.watchlist }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Character {
    entity: Entity,
    marker: Ref<'static, IsCharacter>,
    state: &'static mut CharacterState,
    intent: &'static mut Intent,
    view: &'static mut CharacterView,
    outside: Outside,
    easing: &'static mut Easing,
    verdicts: Option<&'static mut Verdicts>,
    sketch: Option<&'static mut Sketch>,
    layers: Ref<'static, CollisionLayers>,
    up: &'static CharacterUp,
    locks: Option<&'static LockedAxes>,
    rest: &'static mut Rest,
    neighbours: &'static mut Neighbours,
    is_suspended: Has<Suspended>,
}

pub(super) fn simulate(
    step: Res<PhysicsStep>,
    scenery: LiveScenery,
    mut characters: Query<Character>,
    workspaces: Res<Workspaces>,
    loading: Query<(), With<IsLoading>>,
) {
    let is_level_loading = !loading.is_empty();
    // Small batches, so that one slow core, or a run of resting characters, holds nobody up.
    let batches = BatchingStrategy::new().batches_per_thread(8).min_batch_size(16).max_batch_size(128);
    characters.par_iter_mut().batching_strategy(batches).for_each_init(
        || workspaces.borrow_local_mut(),
        |workspace, mut character| {
            character.outside.hand_over(&mut character.state, character.is_suspended, false);
            let last_packed = &mut character.state.bypass_change_detection().board.last_packed;
            if last_packed.is_some() || character.intent.packet().is_some() {
                character.intent.count_presses_once(last_packed);
            }
            if character.is_suspended {
                character.state.inbox.keep_only_pose();
                character.rest.wake();
                let view = character.view.stilled();
                character.view.set_if_neq(view);
            } else if character.awaits_preset(&scenery)
                || (is_level_loading && character.awaits_level(&scenery))
            {
                character.rest.wake();
            } else if character.rests(&scenery) {
                step_at_rest(character.state.bypass_change_detection(), step.dt);
            } else {
                character.step(step.dt, &scenery, workspace);
            }
            if !character.intent.pressed().is_empty() {
                character.intent.clear_presses();
            }
        },
    );
}

impl CharacterItem<'_, '_> {
    /// Whether it has been loaded, and lacks the modules to go on with.
    fn awaits_preset(&self, scenery: &LiveScenery) -> bool {
        let is_loading = |entity: EntityRefExcept<Written>| entity.get() == Some(&PresetStatus::Loading);
        self.state.inbox.resumption().is_some() && scenery.entities.get(self.entity).is_ok_and(is_loading)
    }

    /// Whether a level that is loading may be what it will stand on. One that is at play elsewhere goes on.
    #[cold]
    fn awaits_level(&self, scenery: &LiveScenery) -> bool {
        let CharacterState { body, inbox, .. } = &*self.state;
        let mut below = body.bounds();
        below.min -= body.up.as_dvec3().max(default()) * f64::from(MAX_COORDINATE);
        below.max -= body.up.as_dvec3().min(default()) * f64::from(MAX_COORDINATE);
        !body.is_placed
            || inbox.arrival().is_some()
            || inbox.resumption().is_some()
            || !scenery.colliders.has_scenery(below)
    }

    /// Whether a whole step would change nothing but the clock.
    fn rests(&mut self, scenery: &LiveScenery) -> bool {
        self.rest.bypass_change_detection().holds(&self.intent, &self.state.body, &scenery.colliders)
            && !self.is_disturbed()
            && !self.layers.is_changed()
            && !self.view.is_changed()
            && self.sketch.is_none()
            && !self.verdicts.as_ref().is_some_and(DetectChanges::is_changed)
            && !self.is_near_movers(scenery)
    }

    /// Whether the game has changed anything that a module reads.
    fn is_disturbed(&self) -> bool {
        self.state.is_changed() || self.marker.is_changed() || *self.up.0 != self.state.body.up
    }

    fn is_near_movers(&self, scenery: &LiveScenery) -> bool {
        let body = &self.state.body;
        scenery.colliders.has_movers(
            self.entity,
            body.bounds(),
            body.motor.solid_layers | self.layers.filters,
        )
    }

    fn step(&mut self, dt: f64, scenery: &LiveScenery, workspace: &mut Workspace) {
        let was_disturbed = self.is_disturbed();
        let state = self.state.bypass_change_detection();
        let size = state.body.collider_size();
        state.turn_up(*self.up);
        state.body.locked_axes =
            self.locks.map_or(0, |locks| locks.to_bits() & LockedAxes::TRANSLATION_LOCKED.to_bits());
        let (seen, may_rest) = (Mutex::new(Bounds::EMPTY), !was_disturbed && self.intent.is_idle());
        let surroundings = Surroundings::new(
            Scenery::new(scenery.source(), may_rest.then_some(&seen)),
            &mut workspace.nearby,
            &mut self.neighbours,
            self.entity,
            *self.layers,
        );
        let inspection =
            Inspection { verdicts: self.verdicts.as_deref_mut(), sketch: self.sketch.as_deref_mut() };
        let outcome = step(state, &self.intent, surroundings, dt, &mut workspace.outbox, inspection);

        let published = self.outside.published.publish(&state.body, outcome.view.velocity);
        self.outside.write(published);
        if workspace.outbox.report.teleported {
            self.easing.cut(Isometry::new(published.position, published.rotation));
        }
        workspace.post_contacts(self.entity, &self.view, &outcome.view);
        workspace.post(self.entity, size != state.body.collider_size());
        // The velocity settles it in most ticks, sooner than the names before it would.
        let has_changed = self.view.velocity != outcome.view.velocity || *self.view != outcome.view;
        if has_changed {
            *self.view = outcome.view;
        }
        let is_quiet = outcome.is_quiet && !has_changed && may_rest;
        // What moves may be gone by the next tick, and the survey does not tell of that.
        if is_quiet && !self.is_near_movers(scenery) {
            let seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.rest.settle(&self.intent, &self.state.body, seen, scenery.colliders.survey.epoch, dt);
        } else {
            self.rest.wake();
        }
    }
}
