//! Taking up changed components, before the tick.

use std::{any::Any, sync::Arc};

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled, system::BoxedSystem},
    prelude::*,
};

use super::{recent::Recent, saved::take_up_waiting_states, state::CharacterState};
use crate::{
    arbiter::{Entry, Roster, Tuned},
    field::Setting,
    module::{Module, ModuleRegistry, RegisteredModule},
    motor::CharacterMotor,
    rulebook::{Book, Rulebook},
    scenery::{Column, ColumnState, any_changed, on_first_use, warn_once_for},
};

/// Takes up the changes to one module, if there are any.
type Adopter = Box<dyn FnMut(&mut World) + Send + Sync>;

/// One for each module that is in use.
#[derive(Resource, Default)]
pub(super) struct Adopters(Vec<Adopter>);

/// Has a module's component taken up by the characters that get it.
pub(super) fn watch_module<M: Module>(world: &mut World) {
    world.add_observer(note_stray::<M>);
    on_first_use::<M>(world, |world| {
        let adopter = adopter::<M>(world);
        world.get_resource_or_init::<Adopters>().0.push(adopter);
    });
}

fn adopter<M: Module>(world: &mut World) -> Adopter {
    world.add_observer(retire::<M>);
    world.add_observer(notice_motor::<M>);
    let mut system: BoxedSystem = Box::new(IntoSystem::into_system(adopt::<M>));
    system.initialize(world);
    let (mut column, mut is_new) = (ColumnState::<M>::new(world), true);
    Box::new(move |world| {
        if !std::mem::take(&mut is_new) {
            if !any_changed::<M, ()>(&column.query(world)) {
                return;
            }
            system.set_last_run(world.last_change_tick());
        }
        if let Err(error) = system.run((), world) {
            error!("cannot take up {}: {error}", M::INFO.name);
        }
    })
}

pub(super) fn adopt_modules(world: &mut World) {
    let mut adopters = std::mem::take(&mut world.resource_mut::<Adopters>().0);
    adopters.iter_mut().for_each(|adopt| adopt(world));
    world.resource_mut::<Adopters>().0 = adopters;
}

/// Takes up a module that is new or has changed.
fn adopt<M: Module>(
    registry: Res<ModuleRegistry>,
    mut characters: Query<(Entity, &M, &mut CharacterState), (Changed<M>, Allow<Disabled>)>,
    mut recent: Local<Recent<Tuned<M>>>,
) {
    for (character, component, state) in &mut characters {
        let Some(module) = registry.get(M::INFO.name).filter(|module| module.is::<M>()) else {
            let (replaced, name) = (std::any::type_name::<M>(), M::INFO.name);
            return warn_once_for::<M>(|| {
                format!("{replaced} does nothing, since the game has its own {name}")
            });
        };
        let CharacterState { plan, board, .. } = state.into_inner();
        let mut tunables = component.clone();
        let complaint = module.schema().clamp_to_range(&mut tunables);
        let has_warned =
            plan.roster.find(M::INFO.name).is_some_and(|index| plan.roster.entries[index].is_clamped);
        if let Some(complaint) = complaint.as_ref().filter(|_| !has_warned) {
            warn!("character {character}: {}.{complaint}", M::INFO.name);
        }
        let common = module.schema().read_common(&tunables);
        let entry = Entry {
            info: module.info(),
            priority: common.priority(),
            enabled: common.is_enabled(),
            module: recent.share(
                |known| known.tunables == tunables,
                || Arc::new(Tuned::new(tunables.clone(), longest_time(&tunables, module))),
            ),
            codec: module.codec(),
            state: 0,
            removed: false,
            unmet_need: None,
            is_clamped: complaint.is_some(),
        };
        plan.put(entry, board);
    }
}

/// The greatest of the tunables that are in seconds.
fn longest_time<M: Module>(tunables: &M, module: &RegisteredModule) -> f32 {
    let values = module.schema().read(tunables);
    let times = module.schema().fields().iter().filter(|field| field.unit == "s");
    times.fold(0.0, |longest, field| match values.get(field.name) {
        Some(Setting::Number(seconds)) => longest.max(*seconds),
        _ => longest,
    })
}

/// Has a module or a rulebook that was there before the motor taken up too.
pub(super) fn notice_motor<M: Component<Mutability = Mutable>>(
    motor: On<Add, CharacterState>,
    mut modules: Query<&mut M, Allow<Disabled>>,
) {
    if let Ok(mut module) = modules.get_mut(motor.entity) {
        module.set_changed();
    }
}

/// Notes that a module's component is gone.
fn retire<M: Module>(removal: On<Remove, M>, mut characters: Query<&mut CharacterState, Allow<Disabled>>) {
    let Ok(state) = characters.get_mut(removal.entity) else { return };
    let CharacterState { plan, board, .. } = state.into_inner();
    let is_its_own = |entry: &&Entry| (&*entry.module as &dyn Any).is::<Tuned<M>>();
    if let Some(entry) = plan.tuned().entries.iter().find(is_its_own) {
        plan.put(Entry { removed: true, ..entry.clone() }, board);
    }
}

/// Is on an entity that got a module while it had no motor.
#[derive(Component)]
pub(super) struct Stray;

fn note_stray<M: Module>(
    module: On<Add, M>,
    characters: Query<(), (With<CharacterState>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if !characters.contains(module.entity) {
        commands.entity(module.entity).try_insert(Stray);
    }
}

/// In the tick, so that a motor which comes a moment after its modules is no mistake.
pub(super) fn warn_of_strays(strays: Query<Entity, (Added<Stray>, Without<CharacterState>)>) {
    for stray in &strays {
        warn!(
            "{stray} has modules but no motor, so they do nothing: add a CharacterMotor or a CharacterPreset"
        );
    }
}

pub(super) fn resolve_plans(
    mut characters: Query<(Entity, &mut CharacterState), (Changed<CharacterState>, Allow<Disabled>)>,
    registry: Res<ModuleRegistry>,
    (mut recent, mut plain_book): (Local<Recent<Roster>>, Local<Option<Arc<Book>>>),
) {
    if registry.is_changed() {
        *plain_book = Some(Arc::new(Book::new(&Rulebook::default(), &registry).0));
    }
    for (character, state) in characters.iter_mut().filter(|(_, state)| state.plan.is_stale) {
        let state = state.into_inner();
        let CharacterState { plan, board, .. } = &mut *state;
        if plan.roster.book.is_none() {
            plan.set_book(plain_book.clone());
        }
        plan.resolve(character, board);
        plan.roster = recent.share(|known| *known == *plan.roster, || plan.roster.clone());
        take_up_waiting_states(state);
    }
}

/// Takes up the motor's tunables when they have changed.
pub(super) fn adopt_motor(
    registry: Res<ModuleRegistry>,
    mut characters: Query<
        (Entity, &CharacterMotor, &mut CharacterState),
        (Changed<CharacterMotor>, Allow<Disabled>),
    >,
    column: Column<CharacterMotor>,
) {
    if !any_changed(&column) {
        return;
    }
    for (character, motor, mut state) in &mut characters {
        let mut motor = motor.clone();
        let complaint = registry.motor().clamp_to_range(&mut motor).or_else(|| {
            let width = 2.0 * motor.radius;
            (motor.height < width).then(|| format!("height is {}, but a body is never shorter than it is wide; using {width}. Lower its radius too", motor.height))
        });
        if let Some(complaint) = complaint
            && !std::mem::replace(&mut state.body.warned, true)
        {
            warn!("character {character}: CharacterMotor.{complaint}");
        }
        let CharacterState { plan, body, .. } = &mut *state;
        plan.unmodify_motor(&mut body.motor);
        body.motor = motor;
    }
}
