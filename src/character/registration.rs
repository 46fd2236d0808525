//! Adding modules, and declarations that belong to none, to an app.

use bevy::prelude::*;

use super::sync;
use crate::module::{Addition, Declarations, Module, ModuleRegistry};

/// Adds [`add_module`](Self::add_module) to [`App`].
pub trait AddModule {
    /// Makes a module work on characters, load from presets and appear in the inspector.
    ///
    /// A module that lacks `priority` or `enabled`, or whose name is taken, is left out with an
    /// error in the log. A field that presets cannot hold gets a warning.
    fn add_module<M: Module>(&mut self) -> &mut Self;
}

impl AddModule for App {
    fn add_module<M: Module>(&mut self) -> &mut Self {
        let addition = self.world_mut().get_resource_or_init::<ModuleRegistry>().add::<M>();
        let Addition::New(declarations) = addition else { return self };
        declarations.set_up(self.world_mut());
        sync::watch_module::<M>(self.world_mut());
        self.register_type::<M>()
            .register_type_data::<M, ReflectComponent>()
            .register_type_data::<M, ReflectDefault>()
    }
}

/// Adds [`declare`](Self::declare) to [`App`].
pub trait Declare {
    /// Declares markers, components and messages that belong to no module, such as a marker that
    /// only a system of the game's reads.
    fn declare(&mut self, declare: impl FnOnce(&mut Declarations)) -> &mut Self;
}

impl Declare for App {
    fn declare(&mut self, declare: impl FnOnce(&mut Declarations)) -> &mut Self {
        let mut declarations = Declarations::default();
        declare(&mut declarations);
        self.world_mut().get_resource_or_init::<ModuleRegistry>().add_shared(&declarations);
        declarations.set_up(self.world_mut());
        self
    }
}
