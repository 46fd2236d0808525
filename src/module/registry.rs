//! The modules that an app knows, by name.

use std::{any::TypeId, sync::Arc};

use bevy::{ecs::component::Mutable, prelude::*, reflect::structs::Struct};

use super::{Demo, Module, ModuleInfo};
use crate::{
    field::{Schema, Setting, Settings},
    motor::CharacterMotor,
};

/// A module's metadata, and access to its component without knowing its type.
#[derive(Clone, Debug)]
pub struct RegisteredModule {
    info: &'static ModuleInfo,
    schema: Schema,
    demos: &'static [Demo],
    type_id: TypeId,
    read: fn(&Schema, EntityRef) -> Option<Settings>,
    write: fn(&mut EntityWorldMut, &Settings),
    remove: fn(&mut EntityWorldMut),
    warning: fn(&Settings) -> Option<&'static str>,
}

impl RegisteredModule {
    /// Its name, slot and needs.
    pub fn info(&self) -> &'static ModuleInfo {
        self.info
    }

    /// Its tunables.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Its priority where nothing sets it.
    pub fn default_priority(&self) -> i32 {
        self.schema.defaults().priority()
    }

    pub(crate) fn demos(&self) -> &'static [Demo] {
        self.demos
    }

    pub(crate) fn read(&self, entity: EntityRef) -> Option<Settings> {
        (self.read)(&self.schema, entity)
    }

    /// Sets these values, on a new component if there is none.
    pub(crate) fn write(&self, entity: &mut EntityWorldMut, settings: &Settings) {
        (self.write)(entity, settings);
    }

    pub(crate) fn remove(&self, entity: &mut EntityWorldMut) {
        (self.remove)(entity);
    }

    pub(crate) fn warning(&self, settings: &Settings) -> Option<&'static str> {
        (self.warning)(settings)
    }
}

/// Every module that [`add_module`](crate::AddModule::add_module) has added. Cheap to clone.
#[derive(Resource, Clone, Debug)]
pub struct ModuleRegistry {
    motor: Arc<Schema>,
    modules: Arc<Vec<RegisteredModule>>,
}

impl Default for ModuleRegistry {
    fn default() -> Self {
        Self { motor: Arc::new(Schema::of::<CharacterMotor>()), modules: default() }
    }
}

impl ModuleRegistry {
    /// The modules, by name.
    pub fn iter(&self) -> impl Iterator<Item = &RegisteredModule> {
        self.modules.iter()
    }

    /// The modules by slot, and then from the highest default priority down.
    pub fn by_rank(&self) -> Vec<&RegisteredModule> {
        let mut modules: Vec<_> = self.iter().collect();
        modules.sort_by_cached_key(|module| (module.info.slot, std::cmp::Reverse(module.default_priority())));
        modules
    }

    /// The module of exactly this name.
    pub fn get(&self, name: &str) -> Option<&RegisteredModule> {
        self.iter().find(|module| module.info.name == name)
    }

    /// The tunables of the motor.
    pub fn motor(&self) -> &Schema {
        &self.motor
    }

    pub(crate) fn write_motor(entity: &mut EntityWorldMut, settings: &Settings) {
        write::<CharacterMotor>(entity, settings);
    }

    /// Returns whether the module is new.
    pub(crate) fn add<M: Module>(&mut self) -> Result<bool, String> {
        let (name, schema) = (M::INFO.name, Schema::of::<M>());
        match self.get(name) {
            Some(known) if known.type_id == TypeId::of::<M>() => return Ok(false),
            Some(_) => return Err(format!("another module is already named {name}")),
            None => {}
        }
        let defaults = schema.defaults();
        if !matches!(
            (defaults.get("priority"), defaults.get("enabled")),
            (Some(Setting::Whole(_)), Some(Setting::Flag(_)))
        ) {
            return Err(format!("{name} needs the fields `priority: i32` and `enabled: bool`"));
        }
        let modules = Arc::make_mut(&mut self.modules);
        modules.push(RegisteredModule {
            info: const { &M::INFO },
            schema,
            demos: M::DEMOS,
            type_id: TypeId::of::<M>(),
            read: |schema, entity| Some(schema.read(entity.get::<M>()?)),
            write: write::<M>,
            remove: |entity| {
                entity.remove::<M>();
            },
            warning: |settings| built::<M>(settings).warning(),
        });
        modules.sort_by_key(|module| module.info.name);
        Ok(true)
    }
}

fn built<C: Struct + Default>(settings: &Settings) -> C {
    let mut component = C::default();
    Schema::write(&mut component, settings);
    component
}

fn write<C: Component<Mutability = Mutable> + Struct + Default>(
    entity: &mut EntityWorldMut,
    settings: &Settings,
) {
    match entity.get_mut::<C>() {
        Some(mut component) => Schema::write(&mut *component, settings),
        None => {
            entity.insert(built::<C>(settings));
        }
    }
}
