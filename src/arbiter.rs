//! Decides which module runs in each slot, and runs the tick. It names no built-in module.

mod decide;
mod effects;
mod needs;
mod outcome;
mod plan;
mod rest;
mod rules;
mod snapshot;
mod sync;
mod tick;
mod verdict;

use avian3d::{collider_tree::ColliderTreeSystems, prelude::*};
use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use crate::{
    module::{Board, CharacterMessage, CharacterView, Intent, Module, ModuleRegistry},
    motor::{self, CharacterMotor, PoseHistory},
};

pub(crate) use needs::unmet_needs;
use plan::Plan;
pub use snapshot::CharacterSnapshot;
pub use verdict::{Ruling, Verdict, Verdicts};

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

/// Adds [`add_module`](Self::add_module) to [`App`].
pub trait AddModule {
    /// Makes a module work on characters, load from presets and appear in the inspector.
    ///
    /// A module that lacks `priority` or `enabled`, or whose name is taken, is left out with an
    /// error in the log.
    fn add_module<M: Module>(&mut self) -> &mut Self;
}

impl AddModule for App {
    fn add_module<M: Module>(&mut self) -> &mut Self {
        match self.world_mut().get_resource_or_init::<ModuleRegistry>().add::<M>() {
            Ok(true) => {
                self.register_type::<M>()
                    .add_observer(sync::retire::<M>)
                    .add_observer(sync::notice_motor::<M>);
                self.add_observer(sync::mark_stray::<M>).add_systems(sync::AdoptModules, sync::adopt::<M>);
            }
            Ok(false) => {}
            Err(cause) => error!("cannot add the module {}: {cause}", std::any::type_name::<M>()),
        }
        self
    }
}

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    use CharacterSystems::*;

    app.init_resource::<ModuleRegistry>()
        .init_resource::<tick::PhysicsStep>()
        .init_resource::<motor::Survey>()
        .init_resource::<effects::Workspaces>()
        .add_message::<CharacterMessage>()
        .add_systems(sync::AdoptModules, sync::warn_of_strays)
        .edit_schedule(sync::AdoptModules, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    app.register_required_components::<Collider, PoseHistory>()
        .register_required_components::<RigidBody, PoseHistory>()
        .register_required_components::<CharacterMotor, Intent>()
        .register_required_components::<CharacterMotor, Board>()
        .register_required_components::<CharacterMotor, Plan>()
        .register_required_components::<CharacterMotor, rest::Rest>()
        .register_required_components::<CharacterMotor, CharacterView>();

    let order =
        (Presets, Sync, Simulate.run_if(tick::physics_stepped), Effects.run_if(tick::physics_stepped));
    app.configure_sets(
        schedule,
        order.chain().after(PhysicsSystems::StepSimulation).before(PhysicsSystems::Writeback),
    );
    app.add_systems(
        schedule,
        (
            (motor::check_setup, motor::notice_transform_edits)
                .chain()
                .in_set(PhysicsSystems::First)
                .ambiguous_with_all(),
            (sync::adopt_modules, sync::adopt_motor, sync::resolve_plans).chain().in_set(Sync),
            (motor::track_solids, motor::survey_scenery, tick::simulate).chain().in_set(Simulate),
            (effects::apply, tick::forget_step).chain().in_set(Effects),
        ),
    );
    // Only the fixed clock tells how far a frame is between two ticks.
    if [FixedPreUpdate.intern(), FixedUpdate.intern(), FixedPostUpdate.intern()].contains(&schedule) {
        app.add_systems(FixedFirst, motor::start_tick).add_systems(FixedLast, motor::end_tick).add_systems(
            RunFixedMainLoop,
            motor::draw_between_ticks.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
    } else {
        app.add_systems(schedule, motor::end_tick.in_set(PhysicsSystems::Last).ambiguous_with_all());
    }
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
    let before_step = (tick::note_step, motor::present_to_solver).before(PhysicsStepSystems::First);
    let before_pairs = motor::skip_pair_search
        .after(ColliderTreeSystems::UpdateAabbs)
        .before(BroadPhaseSystems::CollectCollisions);
    app.add_systems(PhysicsSchedule, (before_step, before_pairs).ambiguous_with_all());
}
