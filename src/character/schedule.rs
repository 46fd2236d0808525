//! Where the systems around the step run.

use avian3d::{
    collider_tree::ColliderTreeSystems, collision::narrow_phase::CollisionEventSystems,
    interpolation::TransformEasingSystems, physics_transform::PhysicsTransformSystems, prelude::*,
};
use bevy::{
    app::{AnimationSystems, MainScheduleOrder},
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use super::{
    clock, correction, drawing, easing, effects, hitboxes, networked, parts, pausing, pooling, publish,
    ragdoll,
    registration::Declare,
    replicated, rulebooks,
    saved::{HasLoaded, SavedCharacter},
    setup, sync, tick, unsupported,
};
use crate::{
    module::{CharacterMessage, ContactMessage, Knock, Marker, Tightness},
    motor::Suspended,
    rulebook::{self, Rulebook},
    scenery::{self, Mobs, OneWay, Passes, Survey, Tweened, Watchlist},
};

/// The parts of a character's tick. The first four run in this order, between avian's step and its writeback.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CharacterSystems {
    /// Applies presets. It runs in `PreUpdate` too, for a game that is paused.
    Presets,
    /// Takes up changed tunables and modules.
    Sync,
    /// Arbitrates and moves every character, in parallel.
    Simulate,
    /// Pushes dynamic bodies, resizes colliders and sends messages.
    Effects,
    /// In `PostUpdate`, between animation and the propagation of transforms: draws the characters that
    /// have a parent, or ride something that is moved in each frame. Move a camera after it.
    Draw,
    /// Loads each [`SavedCharacter`](crate::saving::SavedCharacter) that has been put on a character: in
    /// `PreUpdate` and `FixedFirst`, or outside Bevy's fixed schedules before avian's first set. Write the
    /// `Intent` after it.
    Load,
    /// After avian's writeback: renews what each [`Networked`](crate::networking::Networked) character shows
    /// to the network.
    Save,
}

/// What gives the game's collision observers the true velocities, in a step that has collision events.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct AroundObservers;

/// Runs after all that a game can write in a frame.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    let one_way = Marker::new::<OneWay>("one_way").color([0.55, 0.8, 0.45, 1.0]).replaceable();
    app.init_resource::<clock::PhysicsStep>()
        .init_resource::<Survey>()
        .init_resource::<Watchlist>()
        .init_resource::<Tweened>()
        .init_resource::<Passes>()
        .init_resource::<Mobs>()
        .init_resource::<scenery::PairSearch>()
        .init_resource::<sync::Adopters>()
        .init_resource::<effects::Workspaces>()
        .init_resource::<effects::HasEmissions>()
        .init_resource::<easing::LastFollowed>()
        .init_resource::<drawing::TickProgress>()
        .init_resource::<HasLoaded>()
        .add_message::<CharacterMessage>()
        .add_message::<ContactMessage>()
        .declare(|declarations| {
            _ = declarations.emits::<Tightness>().marker(one_way).saves_message::<Knock>("knock")
        })
        .declare(rulebook::declare)
        .register_type::<SavedCharacter>()
        .register_type::<networked::Networked>()
        .register_type::<replicated::ReplicatedView>()
        .register_type::<Rulebook>()
        .register_type::<scenery::TraversalPath>()
        .register_type::<rulebook::PickupState>()
        .add_observer(rulebooks::retire)
        .add_observer(sync::notice_motor::<Rulebook>)
        .add_observer(networked::load_on_insert)
        .add_observer(pooling::note_enabled)
        .add_observer(easing::note_parent::<Insert>)
        .add_observer(easing::note_parent::<Remove>)
        .add_observer(scenery::note_change::<Add, Sensor>)
        .add_observer(scenery::note_change::<Remove, (Sensor, Collider, ColliderOf)>)
        .add_observer(scenery::note_listener)
        .add_observer(scenery::note_reparenting::<Insert>)
        .add_observer(scenery::note_reparenting::<Remove>);
    parts::register(app);
    add_tick(app, schedule);
    app.configure_sets(
        PostUpdate,
        CharacterSystems::Draw.after(AnimationSystems).before(TransformSystems::Propagate),
    )
    .add_systems(
        PostUpdate,
        (drawing::draw_on_moved_frames, replicated::show_replicated).chain().in_set(CharacterSystems::Draw),
    );
    #[cfg(feature = "figure")]
    app.add_systems(
        PostUpdate,
        super::pickups::show.before(bevy::camera::visibility::VisibilitySystems::VisibilityPropagate),
    );
    // Only the fixed clock tells how far a frame is between two ticks.
    if [FixedPreUpdate.intern(), FixedUpdate.intern(), FixedPostUpdate.intern()].contains(&schedule) {
        add_frame(app);
    } else {
        app.configure_sets(schedule, CharacterSystems::Load.before(PhysicsSystems::First)).add_systems(
            schedule,
            networked::load_inserted.in_set(CharacterSystems::Load).ambiguous_with_all(),
        );
    }
}

fn add_tick(app: &mut App, schedule: InternedScheduleLabel) {
    use CharacterSystems::*;

    let order =
        (Presets, Sync, Simulate.run_if(clock::physics_stepped), Effects.run_if(clock::physics_stepped));
    app.configure_sets(
        schedule,
        order.chain().after(PhysicsSystems::StepSimulation).before(PhysicsSystems::Writeback),
    );
    app.configure_sets(schedule, Save.after(PhysicsSystems::Writeback).before(PhysicsSystems::Last));
    let before_step = (
        easing::follow_transform_edits,
        easing::ignore_parents,
        unsupported::warn_of_physics,
        scenery::list_passes::<Suspended>,
        setup::check_setup,
        ragdoll::release_bodies,
        ragdoll::reclaim_bodies,
    );
    let simulate = (
        easing::follow_transform_edits,
        publish::record_poses,
        scenery::track_solids,
        scenery::watch_components.run_if(|watchlist: Res<Watchlist>| watchlist.has_work()),
        scenery::survey_scenery,
        tick::simulate,
    );
    let effects = (
        effects::apply,
        effects::deliver.run_if(resource_equals(effects::HasEmissions(true))),
        hitboxes::place_child_colliders,
        hitboxes::move_boxes,
    );
    let around_writeback = (
        easing::follow_transform_edits.before(PhysicsTransformSystems::PositionToTransform),
        (easing::follow_parents, easing::end_tick)
            .chain()
            .after(PhysicsTransformSystems::PositionToTransform),
    );
    app.add_systems(
        schedule,
        (
            before_step.chain_ignore_deferred().in_set(PhysicsSystems::First).ambiguous_with_all(),
            (
                sync::adopt_modules,
                sync::warn_of_strays,
                unsupported::warn_of_teleports,
                sync::adopt_motor,
                rulebooks::adopt,
                sync::resolve_plans,
            )
                .chain()
                .in_set(Sync),
            simulate.chain().in_set(Simulate),
            effects.chain().in_set(Effects),
            // In no set of avian's, so that it counts the ticks in which a game has switched those off.
            clock::forget_step.after(Effects),
            around_writeback.in_set(PhysicsSystems::Writeback).ambiguous_with_all(),
            networked::save_networked
                .run_if(any_with_component::<networked::Networked>)
                .in_set(Save)
                .ambiguous_with_all(),
        ),
    );
}

/// What runs once a frame, around Bevy's fixed loop.
fn add_frame(app: &mut App) {
    let after_ticks = (
        drawing::draw_between_ticks,
        scenery::note_ticks_ended.after(TransformEasingSystems::Ease),
        // Twice, since the press that closes a menu may come before or after the pause ends.
        pausing::drop_presses.run_if(pausing::is_paused),
    );
    let before_ticks = (scenery::sample_before_ticks, correction::measure_corrections)
        .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
        .before(RunFixedMainLoopSystems::FixedMainLoop);
    app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, AfterLast);
    let load = || networked::load_inserted.in_set(CharacterSystems::Load);
    let ease_corrections = (correction::measure_corrections, networked::ease_corrections)
        .chain()
        .before(drawing::draw_on_moved_frames)
        .in_set(CharacterSystems::Draw);
    app.add_systems(PreUpdate, load())
        .add_systems(FixedFirst, (load(), easing::start_tick).chain())
        .add_systems(FixedLast, scenery::note_replayed_tick)
        .add_systems(PostUpdate, ease_corrections)
        .add_systems(RunFixedMainLoop, before_ticks)
        .add_systems(RunFixedMainLoop, after_ticks.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
        .add_systems(Last, pausing::drop_presses.run_if(pausing::is_paused))
        .add_systems(AfterLast, scenery::sample_tweened)
        .edit_schedule(AfterLast, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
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
    let after_load =
        (scenery::note_poses_before_step, |mut has_loaded: ResMut<HasLoaded>| has_loaded.0 = false)
            .run_if(resource_equals(HasLoaded(true)));
    let before_step =
        (clock::note_step, publish::show_to_solver, after_load).before(PhysicsStepSystems::First);
    let before_pairs = (scenery::find_mobs, scenery::skip_pair_search)
        .chain()
        .after(ColliderTreeSystems::UpdateAabbs)
        .before(BroadPhaseSystems::CollectCollisions);
    let after_pairs = scenery::drop_unused_pairs
        .after(PhysicsStepSystems::BroadPhase)
        .before(PhysicsStepSystems::NarrowPhase);
    let before_solver = scenery::open_contacts
        .run_if(|passes: Res<Passes>| !passes.is_empty())
        .after(PhysicsStepSystems::NarrowPhase)
        .before(PhysicsStepSystems::Solver);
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
        (before_step, before_pairs, after_pairs, before_solver, around_observers.in_set(AroundObservers))
            .ambiguous_with_all(),
    );
}
