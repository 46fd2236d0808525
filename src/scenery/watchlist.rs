//! The game's components that modules read. Each is watched, so that a change wakes a resting character.

use std::{
    any::{Any, TypeId, type_name},
    hash::BuildHasher,
    sync::{Mutex, PoisonError},
};

use avian3d::prelude::Collider;
use bevy::{
    ecs::{
        entity::EntityHashSet,
        entity_disabling::Disabled,
        query::QueryFilter,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
        system::ScheduleSystem,
        world::{EntityRefExcept, FilteredEntityRef},
    },
    platform::hash::NoOpHash,
    prelude::*,
};

use super::{
    first_use::on_first_use,
    history::PoseHistory,
    markers::{Entry, MarkerIndex},
    motion::Motion,
    path::TraversalPath,
    solid::{IsCharacter, Isometry},
    survey::{Epoch, Survey, Surveyor},
};
use crate::geometry::{Bounds, is_hollow};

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
    /// Goes up in each tick in which a marker is added, changed or removed.
    epoch: Epoch,
    /// The entities that have each marker. Most have none, and this says so sooner than the ECS.
    markers: Vec<(TypeId, EntityHashSet)>,
    /// The place among `markers` of the last one with each `slot`, which spares most searches.
    places: Vec<u16>,
    /// The components of a character itself that modules may read.
    pub(super) character_data: Vec<TypeId>,
    pub(super) copiers: Vec<(TypeId, Copier)>,
    pub(super) indexes: Vec<(TypeId, MarkerIndex)>,
    /// The markers whose colliders are checked.
    checked: Vec<TypeId>,
    has_systems: bool,
    /// What to watch from the next tick: markers that have been read with no declaration.
    noticed: Mutex<Vec<fn(&mut World)>>,
}

impl Watchlist {
    /// Whether [`watch_components`] has anything to do.
    pub fn has_work(&self) -> bool {
        self.has_systems || !self.noticed.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Watches a marker, and has copies of the scenery hold it.
    pub fn add_marker<S: Component + Clone>(world: &mut World) {
        Self::watch_marker::<S>(world);
        world.resource_mut::<Self>().copy::<S>();
    }

    /// Warns if a marker for something that a character can be inside is on a hollow collider.
    pub fn add_volume<S: Component>(world: &mut World) {
        Self::add_check::<S>(world, |world| add_system(world, warn_of_hollow::<S>));
    }

    /// Warns if a marker for a path is on another kind of collider.
    pub fn add_path<S: Component>(world: &mut World) {
        Self::add_check::<S>(world, |world| add_system(world, warn_of_no_path::<S>));
    }

    fn add_check<S: Component>(world: &mut World, add: fn(&mut World)) {
        let checked = &mut world.get_resource_or_init::<Self>().into_inner().checked;
        if !checked.contains(&TypeId::of::<S>()) {
            checked.push(TypeId::of::<S>());
            on_first_use::<S>(world, add);
        }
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

    /// The entities that have a marker, or `None` if it is watched only from the next tick.
    #[inline]
    pub(super) fn bearers<S: Component>(&self) -> Option<&EntityHashSet> {
        match self.places.get(slot::<S>()).and_then(|place| self.markers.get(usize::from(*place))) {
            Some((marker, bearers)) if *marker == TypeId::of::<S>() => Some(bearers),
            _ => self.search_for_bearers::<S>(),
        }
    }

    #[cold]
    fn search_for_bearers<S: Component>(&self) -> Option<&EntityHashSet> {
        let found = self.markers.iter().find(|(marker, _)| *marker == TypeId::of::<S>());
        if found.is_none() {
            self.noticed.lock().unwrap_or_else(PoisonError::into_inner).push(Self::watch_marker::<S>);
        }
        found.map(|(_, bearers)| bearers)
    }

    fn watch_marker<S: Component>(world: &mut World) {
        let mut watchlist = world.get_resource_or_init::<Self>();
        if watchlist.markers.iter().all(|(marker, _)| *marker != TypeId::of::<S>()) {
            watchlist.places.resize(SLOTS, 0);
            let place = watchlist.markers.len() as u16;
            watchlist.places[slot::<S>()] = place;
            watchlist.markers.push((TypeId::of::<S>(), default()));
            watchlist.copiers.push((TypeId::of::<S>(), refuse_copy::<S>));
            on_first_use::<S>(world, |world| add_system(world, note_changes::<S>));
        }
    }

    fn copy<C: Component + Clone>(&mut self) {
        self.copiers.retain(|(copied, _)| *copied != TypeId::of::<C>());
        self.copiers.push((TypeId::of::<C>(), |entity| Some(Box::new(entity.get::<C>()?.clone()))));
    }
}

const SLOTS: usize = 1024;

/// A hash of a type, which the compiler works out.
#[inline(always)]
fn slot<S: 'static>() -> usize {
    NoOpHash.hash_one(TypeId::of::<S>()) as usize % SLOTS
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
    world.resource_mut::<Watchlist>().has_systems = true;
    let mut schedules = world.get_resource_or_init::<Schedules>();
    schedules
        .entry(Watch)
        .set_executor(SingleThreadedExecutor::new())
        .add_systems(system.ambiguous_with_all());
}

/// Counting finds removals even after frames without a tick, by which time their messages are gone.
fn note_changes<S: Component>(
    marked: Query<(Entity, Ref<S>), Allow<Disabled>>,
    mut watchlist: ResMut<Watchlist>,
    mut surveyor: Surveyor,
) {
    let Watchlist { markers, epoch, .. } = &mut *watchlist;
    let Some((_, bearers)) = markers.iter_mut().find(|(marker, _)| *marker == TypeId::of::<S>()) else {
        return;
    };
    let was_unused = bearers.is_empty();
    let mut note = |entity| {
        surveyor.note_branch(entity);
        *epoch += 1;
    };
    for (entity, _) in marked.iter().filter(|(_, marker)| marker.is_changed()) {
        bearers.insert(entity);
        note(entity);
    }
    if bearers.len() != marked.count() {
        bearers.extract_if(|entity| !marked.contains(*entity)).for_each(note);
    }
    // Any module may have asked whether the level has one.
    if was_unused != bearers.is_empty() {
        surveyor.survey.note(Bounds::ALL);
    }
}

fn warn_of_hollow<S: Component>(
    marked: Query<Entity, With<S>>,
    children: Query<&Children>,
    colliders: Query<&Collider>,
    (survey, watchlist): (Res<Survey>, Res<Watchlist>),
    solids: Query<(), (With<Collider>, Without<avian3d::prelude::Sensor>)>,
    (mut epochs, mut has_warned): (Local<[Epoch; 2]>, Local<bool>),
) {
    if *has_warned || std::mem::replace(&mut *epochs, [survey.epoch, watchlist.epoch]) == *epochs {
        return;
    }
    let mut branches =
        marked.iter().flat_map(|root| std::iter::once(root).chain(children.iter_descendants(root)));
    if let Some(entity) =
        branches.find(|&entity| colliders.get(entity).is_ok_and(|collider| is_hollow(collider.shape())))
    {
        *has_warned = true;
        warn!(
            "{} is on {entity}, whose collider is a mesh and has no inside: give it a cuboid or a convex hull",
            ShortName::of::<S>()
        );
    } else if let Some(entity) = marked.iter().find(|&entity| solids.contains(entity)) {
        *has_warned = true;
        warn!(
            "{} is on {entity}, which is solid, so nothing gets inside: make it a Sensor",
            ShortName::of::<S>()
        );
    }
}

fn warn_of_no_path<S: Component>(
    marked: Query<NameOrEntity, (With<S>, With<Collider>, Without<TraversalPath>)>,
    mut has_warned: Local<bool>,
) {
    if let Some(name) = marked.iter().next().filter(|_| !*has_warned) {
        *has_warned = true;
        warn!(
            "{} is on {name}, whose collider is no path: give it a TraversalPath in place of that",
            ShortName::of::<S>()
        );
    }
}

fn update_index<S: Component>(
    marked: Query<(Entity, Ref<S>, Ref<GlobalTransform>)>,
    solids: Query<(Ref<PoseHistory>, &GlobalTransform, Has<Motion>, Has<IsCharacter>)>,
    parents: Query<&ChildOf>,
    mut count: Local<usize>,
    (mut watchlist, mut survey): (ResMut<Watchlist>, ResMut<Survey>),
) {
    let Some((_, index)) = watchlist.indexes.iter_mut().find(|(indexed, _)| *indexed == TypeId::of::<S>())
    else {
        return;
    };
    let carrier_of = |entity| {
        std::iter::once(entity)
            .chain(parents.iter_ancestors(entity))
            .find_map(|entity| Some((entity, solids.get(entity).ok()?)))
    };
    let has_changed = |(entity, marker, transform): (Entity, Ref<S>, Ref<GlobalTransform>)| {
        marker.is_changed()
            || transform.is_changed()
            || carrier_of(entity).is_some_and(|(_, (history, ..))| history.is_changed())
    };
    if std::mem::replace(&mut *count, marked.count()) == *count && !marked.iter().any(has_changed) {
        return;
    }
    let mut note_changed = |index: &MarkerIndex| {
        for entry in index.entries.iter().filter(|it| marked.get(it.entity).ok().is_none_or(has_changed)) {
            survey.note(Bounds::around(entry.pose.position(), default()));
        }
    };
    note_changed(index);
    index.rebuild(marked.iter().map(|(entity, _, transform)| {
        let pose = Isometry::of(&transform.compute_transform());
        let unmoved = Entry { entity, pose, travel: Vec3::ZERO, platform: None };
        let Some((carrier, (history, frame, is_scripted, is_character))) = carrier_of(entity) else {
            return unmoved;
        };
        let Some(now) = history.current else { return unmoved };
        // A `GlobalTransform` is from before the physics step.
        let unscaled = GlobalTransform::from(frame.compute_transform().with_scale(Vec3::ONE));
        let pose = if carrier == entity {
            now
        } else {
            now.place(Isometry::of(&transform.reparented_to(&unscaled)))
        };
        let before = history.previous.filter(|before| *before != now);
        let moves = is_scripted || before.is_some();
        let was_at = |before: Isometry| before.position + before.quat() * now.locate(pose.position);
        let travel = before.map_or(Vec3::ZERO, |before| pose.position - was_at(before));
        Entry { entity, pose, travel, platform: (moves && !is_character).then_some(carrier) }
    }));
    note_changed(index);
}

/// Looks for changes in all that is watched.
pub(crate) fn watch_components(world: &mut World) {
    let mut watchlist = world.resource_mut::<Watchlist>();
    let noticed = std::mem::take(watchlist.noticed.get_mut().unwrap_or_else(PoisonError::into_inner));
    noticed.into_iter().for_each(|watch| watch(world));
    // There is no such schedule until something is watched.
    let _ = world.try_run_schedule(Watch);
}
