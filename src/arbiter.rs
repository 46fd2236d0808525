//! Decides which module runs in each slot, and runs the tick. It names no built-in module.

mod decide;
mod needs;
mod plan;
mod snapshot;
mod tick;
mod verdict;

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    module::{Board, CharacterMessage, CharacterView, Intent, Module, ModuleRegistry},
    motor::{self, CharacterMotor, SolidPose},
};

pub(crate) use needs::unmet_needs;
use plan::Plan;
pub use snapshot::CharacterSnapshot;
pub use verdict::{Ruling, Verdict, Verdicts};

/// The parts of a character's tick, in this order, in `FixedPostUpdate` between avian's step
/// and its writeback.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CharacterSystems {
    /// Applies presets.
    Presets,
    /// Takes up changed tunables and modules.
    Sync,
    /// Arbitrates and moves every character, in parallel.
    Simulate,
    /// Writes poses and colliders, pushes dynamic bodies and sends messages.
    Commit,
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
                self.register_type::<M>().add_observer(plan::retire::<M>);
                self.add_systems(FixedPostUpdate, plan::adopt::<M>.in_set(CharacterSystems::Sync));
            }
            Ok(false) => {}
            Err(cause) => error!("cannot add the module {}: {cause}", std::any::type_name::<M>()),
        }
        self
    }
}

pub(crate) fn plugin(app: &mut App) {
    use CharacterSystems::*;

    app.init_resource::<ModuleRegistry>()
        .init_resource::<tick::PhysicsStep>()
        .add_message::<CharacterMessage>();
    app.register_required_components::<Collider, SolidPose>()
        .register_required_components::<CharacterMotor, Intent>()
        .register_required_components::<CharacterMotor, Board>()
        .register_required_components::<CharacterMotor, Plan>()
        .register_required_components::<CharacterMotor, CharacterView>();

    let order = (Presets, Sync, Simulate.run_if(tick::physics_stepped), Commit.run_if(tick::physics_stepped));
    app.configure_sets(
        FixedPostUpdate,
        order.chain().after(PhysicsSystems::StepSimulation).before(PhysicsSystems::Writeback),
    );
    app.add_systems(FixedFirst, (motor::start_tick, tick::forget_step))
        .add_systems(
            FixedPostUpdate,
            (
                motor::notice_transform_edits.in_set(PhysicsSystems::First),
                plan::adopt_motor.in_set(Sync),
                (motor::track_solids, tick::simulate).chain().in_set(Simulate),
                (motor::push_props, motor::commit, tick::send_messages).chain().in_set(Commit),
            ),
        )
        .add_systems(FixedLast, motor::end_tick)
        .add_systems(
            RunFixedMainLoop,
            motor::draw_between_ticks.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
}

/// Hooks into avian's own schedule, which exists only once its plugins are built.
pub(crate) fn finish(app: &mut App) {
    if app.get_schedule(PhysicsSchedule).is_none() {
        return error!(
            "characters will not move: add avian's `PhysicsPlugins` beside `CharacterModulesPlugin`"
        );
    }
    let before_step = (tick::note_step, motor::present_to_solver).before(PhysicsStepSystems::First);
    app.add_systems(PhysicsSchedule, before_step.ambiguous_with_all());
}
