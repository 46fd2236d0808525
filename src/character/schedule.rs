//! Where the systems around the step run.

use avian3d::{
    collider_tree::ColliderTreeSystems, collision::narrow_phase::CollisionEventSystems,
    physics_transform::PhysicsTransformSystems, prelude::*,
};
use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use super::{
    easing, effects, publish, registration::Declare, rest::Rest, setup, state::CharacterState, sync, tick,
};
use crate::{
    module::{CharacterMessage, CharacterView, Intent, Tightness},
    motor::CharacterMotor,
    scenery::{self, IsCharacter, Neighbours, PoseHistory, Survey, Watchlist},
};

/// The parts of a character's tick, in this order, between avian's step and its writeback.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CharacterSystems {
    /// Applies presets.
    Presets,
    /// Takes up changed tunables and modules.
    Sync,
    /// Arbitrates and moves every character, in parallel.
    Simulate,
    /// Pushes dynamic bodies, resizes colliders and sends messages.
    Effects,
}

/// What gives the game's collision observers the true velocities, in a step that has collision events.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct AroundObservers;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    use CharacterSystems::*;

    app.init_resource::<tick::PhysicsStep>()
        .init_resource::<Survey>()
        .init_resource::<Watchlist>()
        .init_resource::<effects::Workspaces>()
        .init_resource::<effects::HasEmissions>()
        .init_resource::<easing::LastFollowed>()
        .add_message::<CharacterMessage>()
        .declare(|declarations| _ = declarations.emits::<Tightness>())
        .add_systems(sync::AdoptModules, sync::warn_of_strays)
        .edit_schedule(sync::AdoptModules, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    app.register_required_components::<Collider, PoseHistory>()
        .register_required_components::<RigidBody, PoseHistory>()
        .register_required_components::<CharacterMotor, IsCharacter>()
        .register_required_components::<CharacterMotor, Intent>()
        .register_required_components::<CharacterMotor, CharacterState>()
        .register_required_components::<CharacterMotor, CharacterView>()
        .register_required_components::<CharacterMotor, publish::Published>()
        .register_required_components::<CharacterMotor, easing::Easing>()
        .register_required_components::<CharacterMotor, Neighbours>()
        .register_required_components::<CharacterMotor, Rest>()
        .add_observer(unmark)
        .add_observer(scenery::note_reparenting::<Insert>)
        .add_observer(scenery::note_reparenting::<Remove>);

    let order =
        (Presets, Sync, Simulate.run_if(tick::physics_stepped), Effects.run_if(tick::physics_stepped));
    app.configure_sets(
        schedule,
        order.chain().after(PhysicsSystems::StepSimulation).before(PhysicsSystems::Writeback),
    );
    let look_around = (
        scenery::track_solids,
        scenery::survey_scenery,
        scenery::watch_components.run_if(|watchlist: Res<Watchlist>| watchlist.has_work()),
    )
        .chain();
    app.add_systems(
        schedule,
        (
            (setup::check_setup, easing::follow_transform_edits)
                .chain()
                .in_set(PhysicsSystems::First)
                .ambiguous_with_all(),
            (sync::adopt_modules, sync::adopt_motor, sync::resolve_plans).chain().in_set(Sync),
            (easing::follow_transform_edits, look_around, tick::simulate).chain().in_set(Simulate),
            (
                effects::apply,
                effects::deliver.run_if(resource_equals(effects::HasEmissions(true))),
                tick::forget_step,
            )
                .chain()
                .in_set(Effects),
        ),
    );
    let around_writeback = (
        easing::follow_transform_edits.before(PhysicsTransformSystems::PositionToTransform),
        easing::end_tick.after(PhysicsTransformSystems::PositionToTransform),
    );
    app.add_systems(schedule, around_writeback.in_set(PhysicsSystems::Writeback).ambiguous_with_all());
    // Only the fixed clock tells how far a frame is between two ticks.
    if [FixedPreUpdate.intern(), FixedUpdate.intern(), FixedPostUpdate.intern()].contains(&schedule) {
        app.add_systems(FixedFirst, easing::start_tick).add_systems(
            RunFixedMainLoop,
            easing::draw_between_ticks.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
    }
}

/// Without its motor, an entity is no character until it gets another.
fn unmark(removal: On<Remove, CharacterMotor>, mut commands: Commands) {
    commands.entity(removal.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if !entity.contains::<CharacterMotor>() {
            entity.remove::<IsCharacter>();
        }
    });
}

/// Hooks into avian's own schedule, which exists only once its plugins are built.
pub(crate) fn finish(app: &mut App, schedule: InternedScheduleLabel) {
    if app.get_schedule(PhysicsSchedule).is_none() {
        return error!(
            "characters will not move: add avian's `PhysicsPlugins` beside `CharacterModulesPlugin`"
        );
    }
    if !app
        .get_schedule(schedule)
        .is_some_and(|ours| ours.graph().system_sets.contains(PhysicsSystems::Prepare))
    {
        return error!(
            "characters will not move: they run in {schedule:?} and avian does not. Give `CharacterModulesPlugin::in_schedule` the schedule of `PhysicsPlugins`"
        );
    }
    let before_step = (tick::note_step, publish::show_to_solver).before(PhysicsStepSystems::First);
    let before_pairs = scenery::skip_pair_search
        .after(ColliderTreeSystems::UpdateAabbs)
        .before(BroadPhaseSystems::CollectCollisions);
    let around_observers = (
        publish::show_to_game.before(CollisionEventSystems),
        publish::show_to_solver.after(CollisionEventSystems),
    );
    let has_collision_events = on_message::<CollisionStart>.or_eager(on_message::<CollisionEnd>);
    app.configure_sets(
        PhysicsSchedule,
        AroundObservers.in_set(PhysicsStepSystems::Finalize).run_if(has_collision_events),
    )
    .add_systems(
        PhysicsSchedule,
        (before_step, before_pairs, around_observers.in_set(AroundObservers)).ambiguous_with_all(),
    );
}
