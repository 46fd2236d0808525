//! The game's components that modules read. Each is watched, so that a change wakes a resting character.

use std::{
    any::{Any, TypeId, type_name},
    sync::{Mutex, PoisonError},
};

use bevy::{
    ecs::{
        query::QueryFilter,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
        system::ScheduleSystem,
        world::{EntityRefExcept, FilteredEntityRef},
    },
    prelude::*,
};

use super::{
    history::PoseHistory,
    markers::MarkerIndex,
    solid::{IsCharacter, Isometry},
};

/// Read access to the components of any entity, whichever of them the reader has had to leave out.
pub(crate) trait Entities: Sync {
    fn entity(&self, entity: Entity) -> Option<FilteredEntityRef<'_, '_>>;
}

impl<B: Bundle, F: QueryFilter> Entities for Query<'_, '_, EntityRefExcept<'_, '_, B>, F> {
    fn entity(&self, entity: Entity) -> Option<FilteredEntityRef<'_, '_>> {
        self.get(entity).ok().map(EntityRefExcept::into_filtered)
    }
}

/// Clones one type of component off an entity, for a copy of the scenery.
pub(super) type Copier = fn(&FilteredEntityRef) -> Option<Box<dyn Any + Send + Sync>>;

/// Holds one small system for each type that is watched.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Watch;

#[derive(Resource, Default)]
pub(crate) struct Watchlist {
    /// Goes up in each tick in which a marker is added, changed or removed, or an indexed one moves.
    pub epoch: u64,
    markers: Vec<TypeId>,
    /// The components of a character itself that modules may read.
    pub(super) character_data: Vec<TypeId>,
    pub(super) copiers: Vec<(TypeId, Copier)>,
    pub(super) indexes: Vec<(TypeId, MarkerIndex)>,
    /// A marker needs no declaration. These have been read in a tick, and are watched from the next.
    noticed: Mutex<Vec<fn(&mut World)>>,
}

impl Watchlist {
    /// Watches a marker, and has copies of the scenery hold it.
    pub fn add_marker<S: Component + Clone>(world: &mut World) {
        Self::watch_marker::<S>(world);
        world.resource_mut::<Self>().copy::<S>();
    }

    /// As [`Self::add_marker`], and keeps an index of where it is.
    pub fn add_index<S: Component + Clone>(world: &mut World) {
        Self::add_marker::<S>(world);
        let indexes = &mut world.resource_mut::<Self>().indexes;
        if indexes.iter().all(|(indexed, _)| *indexed != TypeId::of::<S>()) {
            indexes.push((TypeId::of::<S>(), default()));
            add_system(world, update_index::<S>);
        }
    }

    /// Lets modules read a component of their character, and wakes the character when it changes.
    pub fn add_character_data<C: Component + Clone>(world: &mut World) {
        let mut watchlist = world.get_resource_or_init::<Self>();
        if watchlist.character_data.contains(&TypeId::of::<C>()) {
            return;
        }
        watchlist.character_data.push(TypeId::of::<C>());
        watchlist.copy::<C>();
        add_system(world, |mut characters: Query<&mut IsCharacter, Changed<C>>| {
            characters.iter_mut().for_each(|mut character| character.set_changed());
        });
        world.add_observer(|removal: On<Remove, C>, mut characters: Query<&mut IsCharacter>| {
            if let Ok(mut character) = characters.get_mut(removal.entity) {
                character.set_changed();
            }
        });
    }

    /// Notes that a module has read a marker.
    #[inline]
    pub(super) fn notice<S: Component>(&self) {
        if !self.markers.contains(&TypeId::of::<S>()) {
            self.noticed.lock().unwrap_or_else(PoisonError::into_inner).push(Self::watch_marker::<S>);
        }
    }

    fn watch_marker<S: Component>(world: &mut World) {
        let mut watchlist = world.get_resource_or_init::<Self>();
        if !watchlist.markers.contains(&TypeId::of::<S>()) {
            watchlist.markers.push(TypeId::of::<S>());
            watchlist.copiers.push((TypeId::of::<S>(), refuse_copy::<S>));
            add_system(world, note_changes::<S>);
        }
    }

    fn copy<C: Component + Clone>(&mut self) {
        self.copiers.retain(|(copied, _)| *copied != TypeId::of::<C>());
        self.copiers.push((TypeId::of::<C>(), |entity| Some(Box::new(entity.get::<C>()?.clone()))));
    }
}

/// Logs one warning for a type. `warn_once!` would log one for all the types of a generic function.
pub(crate) fn warn_once_for<T: 'static>(message: impl FnOnce() -> String) {
    static WARNED: Mutex<Vec<TypeId>> = Mutex::new(Vec::new());
    let mut warned = WARNED.lock().unwrap_or_else(PoisonError::into_inner);
    if !warned.contains(&TypeId::of::<T>()) {
        warned.push(TypeId::of::<T>());
        warn!("{}", message());
    }
}

/// A marker that nothing has declared need not be `Clone`.
fn refuse_copy<S: Component>(entity: &FilteredEntityRef) -> Option<Box<dyn Any + Send + Sync>> {
    if entity.contains::<S>() {
        let name = type_name::<S>();
        warn_once_for::<S>(|| {
            format!(
                "a detached stepper does not see the marker {name}: declare it with `Declarations::marker`"
            )
        });
    }
    None
}

fn add_system<M>(world: &mut World, system: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    let mut schedules = world.get_resource_or_init::<Schedules>();
    schedules
        .entry(Watch)
        .set_executor(SingleThreadedExecutor::new())
        .add_systems(system.ambiguous_with_all());
}

/// Counting finds removals even after frames without a tick, by which time their messages are gone.
fn note_changes<S: Component>(
    all: Query<(), With<S>>,
    changed: Query<(), Changed<S>>,
    mut count: Local<usize>,
    mut watchlist: ResMut<Watchlist>,
) {
    let before = std::mem::replace(&mut *count, all.count());
    if before != *count || !changed.is_empty() {
        watchlist.epoch += 1;
    }
}

fn update_index<S: Component>(
    marked: Query<(Entity, &GlobalTransform, Option<&PoseHistory>), With<S>>,
    moved: Query<(), (With<S>, Or<(Added<S>, Changed<GlobalTransform>, Changed<PoseHistory>)>)>,
    mut count: Local<usize>,
    mut watchlist: ResMut<Watchlist>,
) {
    let before = std::mem::replace(&mut *count, marked.count());
    if before == *count && moved.is_empty() {
        return;
    }
    watchlist.epoch += 1;
    // A body's `GlobalTransform` is from before the physics step.
    let entries = marked.iter().map(|(entity, transform, history)| {
        let pose = history.and_then(|history| history.current);
        (entity, pose.unwrap_or_else(|| Isometry::new(transform.translation(), transform.rotation())))
    });
    if let Some((_, index)) = watchlist.indexes.iter_mut().find(|(indexed, _)| *indexed == TypeId::of::<S>())
    {
        index.rebuild(entries);
    }
}

/// Looks for changes in all that is watched.
pub(crate) fn watch_components(world: &mut World) {
    let mut watchlist = world.resource_mut::<Watchlist>();
    let noticed = std::mem::take(watchlist.noticed.get_mut().unwrap_or_else(PoisonError::into_inner));
    noticed.into_iter().for_each(|watch| watch(world));
    // There is no such schedule until something is watched.
    let _ = world.try_run_schedule(Watch);
}
