//! Taking up changed components, before the tick.

use std::{collections::VecDeque, sync::Arc};

use bevy::{ecs::schedule::ScheduleLabel, prelude::*, reflect::structs::Struct};

use super::{
    plan::{Entry, Plan, Roster},
    rules::Tuned,
};
use crate::{
    module::{Board, Module, ModuleRegistry},
    motor::{Body, CharacterMotor},
};

/// Holds one small system for each module, so that a module need not know the tick's schedule.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct AdoptModules;

/// The values that were seen last, for the next character to share.
pub(super) struct Recent<T>(VecDeque<Arc<T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Recent<T> {
    const MOST: usize = 16;

    fn share(&mut self, value: Arc<T>, are_same: impl Fn(&T, &T) -> bool) -> Arc<T> {
        if let Some(known) = self.0.iter().find(|known| are_same(known, &value)) {
            return known.clone();
        }
        self.0.truncate(Self::MOST - 1);
        self.0.push_front(value.clone());
        value
    }
}

/// Takes up a module that is new or has changed.
pub(super) fn adopt<M: Module>(
    registry: Res<ModuleRegistry>,
    mut characters: Query<(Entity, &M, &mut Plan), Changed<M>>,
    mut recent: Local<Recent<Tuned<M>>>,
) {
    for (character, component, mut plan) in &mut characters {
        let Some(module) = registry.get(M::INFO.name) else { return };
        let mut tunables = component.clone();
        let complaint = module.schema().mend(&mut tunables);
        let has_warned =
            plan.roster.find(M::INFO.name).is_some_and(|index| plan.roster.entries[index].is_mended);
        if let Some(complaint) = complaint.as_ref().filter(|_| !has_warned) {
            warn!("character {character}: {}.{complaint}", M::INFO.name);
        }
        plan.put(Entry {
            info: module.info(),
            priority: field(&tunables, "priority"),
            enabled: field(&tunables, "enabled"),
            rules: recent.share(Arc::new(Tuned(tunables)), |a, b| a.0 == b.0),
            removed: false,
            unmet_need: None,
            is_mended: complaint.is_some(),
        });
    }
}

fn field<T: Copy + Default + 'static>(tunables: &dyn Struct, name: &str) -> T {
    tunables.field(name).and_then(|field| field.try_downcast_ref()).copied().unwrap_or_default()
}

/// Has a module that was there before the motor taken up too.
pub(super) fn notice_motor<M: Module>(motor: On<Add, Plan>, mut modules: Query<&mut M>) {
    if let Ok(mut module) = modules.get_mut(motor.entity) {
        module.set_changed();
    }
}

/// Notes that a module's component is gone.
pub(super) fn retire<M: Module>(removal: On<Remove, M>, mut plans: Query<&mut Plan>) {
    if let Ok(mut plan) = plans.get_mut(removal.entity)
        && let Some(index) = plan.roster.find(M::INFO.name)
    {
        let entry = Entry { removed: true, ..plan.roster.entries[index].clone() };
        plan.put(entry);
    }
}

/// Is on an entity that got a module while it had no motor.
#[derive(Component)]
pub(super) struct Stray;

pub(super) fn mark_stray<M: Module>(
    module: On<Add, M>,
    plans: Query<(), With<Plan>>,
    mut commands: Commands,
) {
    if !plans.contains(module.entity) {
        commands.entity(module.entity).try_insert(Stray);
    }
}

/// In the tick, so that a motor which comes a moment after its modules is no mistake.
pub(super) fn warn_of_strays(strays: Query<Entity, (Added<Stray>, Without<Plan>)>) {
    for stray in &strays {
        warn!(
            "{stray} has modules but no motor, so they do nothing: add a CharacterMotor or a CharacterPreset"
        );
    }
}

pub(super) fn adopt_modules(world: &mut World) {
    world.run_schedule(AdoptModules);
}

pub(super) fn resolve_plans(
    mut plans: Query<(Entity, &mut Plan, &Board), Changed<Plan>>,
    mut recent: Local<Recent<Roster>>,
) {
    for (character, mut plan, board) in plans.iter_mut().filter(|(_, plan, _)| plan.is_stale) {
        plan.resolve(character, board);
        plan.roster = recent.share(plan.roster.clone(), Roster::eq);
    }
}

/// Takes up the motor's tunables when they have changed.
pub(super) fn adopt_motor(
    registry: Res<ModuleRegistry>,
    mut characters: Query<(Entity, &CharacterMotor, &mut Body), Changed<CharacterMotor>>,
) {
    for (character, motor, mut body) in &mut characters {
        let mut motor = motor.clone();
        if let Some(complaint) = registry.motor().mend(&mut motor)
            && !std::mem::replace(&mut body.warned, true)
        {
            warn!("character {character}: CharacterMotor.{complaint}");
        }
        body.motor = motor;
    }
}
