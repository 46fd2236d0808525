//! A character's modules in the order in which they are asked, each with its state.
//!
//! The plan holds a copy of each module's tunables, renewed when the component changes. That copy
//! is within its ranges, needs no lookup in a tick, and is still there to exit a removed module.

use std::{any::Any, cmp::Reverse};

use bevy::{prelude::*, reflect::structs::Struct};
use heck::ToTitleCase;

use super::unmet_needs;
use crate::{
    module::{Context, Module, ModuleInfo, ModuleRegistry, Reason, Status},
    motor::{Body, CharacterMotor},
};

/// A module and its state, whatever their types.
pub(super) trait Runner: Any + Send + Sync {
    fn observe(&mut self, ctx: &mut Context);
    fn check(&self, ctx: &Context) -> Result<(), Reason>;
    /// If it may start, lets `make_way` clear the slot, and enters.
    fn start(&mut self, ctx: &mut Context, make_way: &mut dyn FnMut(&mut Context)) -> Result<(), Reason>;
    fn tick(&mut self, ctx: &mut Context) -> Status;
    fn exit(&mut self, ctx: &mut Context);
    fn draw(&self, ctx: &Context);
    fn duplicate(&self) -> Box<dyn Runner>;
    /// Takes the state of an earlier copy of itself, or a fresh one, and keeps its tunables.
    fn restore(&mut self, from: Option<&dyn Runner>);
}

#[derive(Clone, Default)]
struct Instance<M: Module> {
    tunables: M,
    state: M::State,
}

impl<M: Module> Runner for Instance<M> {
    fn observe(&mut self, ctx: &mut Context) {
        self.tunables.observe(&mut self.state, ctx);
    }

    fn check(&self, ctx: &Context) -> Result<(), Reason> {
        self.tunables.can_start(&self.state, ctx).map(drop)
    }

    fn start(&mut self, ctx: &mut Context, make_way: &mut dyn FnMut(&mut Context)) -> Result<(), Reason> {
        let found = self.tunables.can_start(&self.state, ctx)?;
        make_way(ctx);
        self.tunables.enter(&mut self.state, found, ctx);
        Ok(())
    }

    fn tick(&mut self, ctx: &mut Context) -> Status {
        self.tunables.tick(&mut self.state, ctx)
    }

    fn exit(&mut self, ctx: &mut Context) {
        self.tunables.exit(&mut self.state, ctx);
    }

    fn draw(&self, ctx: &Context) {
        self.tunables.draw(&self.state, ctx);
    }

    fn duplicate(&self) -> Box<dyn Runner> {
        Box::new(self.clone())
    }

    fn restore(&mut self, from: Option<&dyn Runner>) {
        let earlier = from.and_then(|from| (from as &dyn Any).downcast_ref::<Self>());
        self.state = earlier.map(|earlier| earlier.state.clone()).unwrap_or_default();
    }
}

impl Clone for Box<dyn Runner> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

#[derive(Clone)]
pub(super) struct Entry {
    pub info: &'static ModuleInfo,
    pub runner: Box<dyn Runner>,
    pub priority: i32,
    pub enabled: bool,
    /// Its component is gone. The next tick exits and drops it.
    pub removed: bool,
    pub is_running: bool,
    /// It has finished in this tick, and may not start again before the next.
    pub is_spent: bool,
    /// The index of the first need that is unmet.
    unmet: Option<u8>,
    warned: bool,
}

impl Entry {
    pub fn unmet_need(&self) -> Option<&'static str> {
        self.unmet.map(|index| self.info.needs[usize::from(index)])
    }

    pub fn works(&self) -> bool {
        self.enabled && !self.removed && self.unmet.is_none()
    }
}

#[derive(Component, Clone, Default)]
pub(super) struct Plan {
    pub entries: Vec<Entry>,
    /// The composition has changed since order and needs were resolved.
    pub is_stale: bool,
}

impl Plan {
    /// Resolves order and needs. Ties go by name, never by the order of registration.
    pub fn resolve(&mut self, character: Entity) {
        self.entries.sort_by_key(|entry| (entry.info.slot, Reverse(entry.priority), entry.info.name));
        let modules: Vec<_> =
            self.entries.iter().map(|entry| (entry.info, entry.enabled && !entry.removed)).collect();
        for (entry, need) in self.entries.iter_mut().zip(unmet_needs(&modules)) {
            let need = need.filter(|_| entry.enabled && !entry.removed);
            if let Some(need) = need.filter(|_| entry.unmet.is_none()) {
                warn!(
                    "{} is switched off on character {character}: it needs {}",
                    entry.info.title(),
                    need.to_title_case()
                );
            }
            entry.unmet =
                entry.info.needs.iter().position(|known| Some(*known) == need).map(|index| index as u8);
        }
        self.is_stale = false;
    }

    fn entry(&mut self, name: &str) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.info.name == name)
    }
}

/// Takes up a module that is new or has changed.
pub(super) fn adopt<M: Module>(
    registry: Res<ModuleRegistry>,
    mut characters: Query<(Entity, &M, &mut Plan), Or<(Changed<M>, Added<Plan>)>>,
) {
    for (character, component, mut plan) in &mut characters {
        let Some(module) = registry.get(M::INFO.name) else { return };
        let mut tunables = component.clone();
        let complaint = module.schema().mend(&mut tunables);
        let priority = field(&tunables, "priority");
        let enabled = field(&tunables, "enabled");
        if plan.entry(M::INFO.name).is_none() {
            plan.entries.push(Entry {
                info: module.info(),
                runner: Box::<Instance<M>>::default(),
                priority,
                enabled,
                removed: true,
                is_running: false,
                is_spent: false,
                unmet: None,
                warned: false,
            });
        }
        let Some(entry) = plan.entry(M::INFO.name) else { continue };
        if let Some(instance) = (&mut *entry.runner as &mut dyn Any).downcast_mut::<Instance<M>>() {
            instance.tunables = tunables;
        }
        if let Some(complaint) = complaint.as_ref().filter(|_| !entry.warned) {
            warn!("character {character}: {}.{complaint}", M::INFO.name);
        }
        entry.warned = complaint.is_some();
        let is_recomposed = (entry.priority, entry.enabled, entry.removed) != (priority, enabled, false);
        (entry.priority, entry.enabled, entry.removed) = (priority, enabled, false);
        plan.is_stale |= is_recomposed;
    }
}

fn field<T: Copy + Default + 'static>(tunables: &dyn Struct, name: &str) -> T {
    tunables.field(name).and_then(|field| field.try_downcast_ref()).copied().unwrap_or_default()
}

/// Notes that a module's component is gone.
pub(super) fn retire<M: Module>(removal: On<Remove, M>, mut plans: Query<&mut Plan>) {
    if let Ok(mut plan) = plans.get_mut(removal.entity) {
        plan.is_stale = true;
        if let Some(entry) = plan.entry(M::INFO.name) {
            entry.removed = true;
        }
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
