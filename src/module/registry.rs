//! The modules that an app knows, by name.

use std::{any::TypeId, sync::Arc};

use avian3d::prelude::Sensor;
use bevy::{ecs::component::Mutable, prelude::*, reflect::structs::Struct};

use super::{
    CharacterView, Declarations, Demo, Flight, Gait, Marker, Module, ModuleInfo, Pose, Scaling,
    state::StateCodec,
};
use crate::{
    field::{FieldInfo, IntentButton, Schema, Setting, Settings},
    file::{find_spelling, is_same_name},
    motor::CharacterMotor,
};

/// A module's metadata, and access to its component without knowing its type.
#[derive(Clone, Debug)]
pub struct RegisteredModule {
    info: &'static ModuleInfo,
    schema: Schema,
    demos: &'static [Demo],
    declarations: Declarations,
    has_replaced: bool,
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

    /// The buttons that it reads with these values: those that it declares, and its tunables that are buttons.
    pub fn buttons<'a>(&'a self, values: &'a Settings) -> impl Iterator<Item = IntentButton> + 'a {
        let tuned = values.iter().filter_map(|(_, value)| match value {
            Setting::Button(button) => Some(*button),
            _ => None,
        });
        self.declarations.buttons.iter().map(|(button, _)| *button).chain(tuned)
    }

    /// The markers that it declares.
    pub fn markers(&self) -> &[Marker] {
        &self.declarations.markers
    }

    /// The names of the phases that it declares.
    pub fn phases(&self) -> impl Iterator<Item = &'static str> {
        self.declarations.phases.iter().map(|(name, _)| *name)
    }

    /// The names of the flights that it declares.
    pub fn flights(&self) -> impl Iterator<Item = &'static str> {
        self.declarations.flights.iter().map(|(name, _)| *name)
    }

    /// The names of the events that it declares.
    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        self.declarations.events.iter().copied()
    }

    /// Other words for it.
    pub fn other_names(&self) -> &'static [&'static str] {
        self.declarations.other_names
    }

    /// Its colour in plots, if it declares one.
    pub fn color(&self) -> Option<[u8; 3]> {
        self.declarations.color
    }

    /// Whether it has taken the place of a [replaceable](ModuleInfo::replaceable) module of its name.
    pub(crate) fn has_replaced(&self) -> bool {
        self.has_replaced
    }

    pub(crate) fn is<M: Module>(&self) -> bool {
        self.type_id == TypeId::of::<M>()
    }

    #[cfg(any(feature = "cli", feature = "model"))]
    pub(crate) fn clips(&self) -> &[super::ClipUse] {
        &self.declarations.clips
    }

    /// Each piece that it offers beside its markers', after its title.
    #[cfg(feature = "editor")]
    pub(crate) fn pieces(&self) -> &[(&'static str, &'static str)] {
        &self.declarations.pieces
    }

    pub(crate) fn scalings(&self) -> &[Scaling] {
        &self.declarations.scalings
    }

    pub(crate) fn codec(&self) -> Option<&'static StateCodec> {
        self.declarations.codec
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
    markers: Arc<Vec<Marker>>,
    /// The messages that can be saved, with their names.
    pub(crate) messages: Arc<Vec<(&'static str, &'static StateCodec)>>,
    /// What was wrong with modules and markers as they were added.
    pub(crate) complaints: Arc<Vec<String>>,
}

/// What came of adding a module.
pub(crate) enum Addition {
    /// It is new, and the world must be set up for what it declares.
    New(Box<Declarations>),
    /// It was there already, has yielded its name, or was refused.
    Nothing,
}

impl Default for ModuleRegistry {
    fn default() -> Self {
        let sensor = Marker::of_component::<Sensor>("sensor").named_by_word().color([0.6, 1.0, 0.6, 0.25]);
        Self {
            motor: Arc::new(Schema::of(&CharacterMotor::default())),
            modules: default(),
            markers: Arc::new(vec![sensor]),
            messages: default(),
            complaints: default(),
        }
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

    /// The module that a name is a spelling of.
    pub(crate) fn find(&self, written: &str) -> Option<&RegisteredModule> {
        self.get(written).or_else(|| self.iter().find(|module| is_same_name(module.info.name, written)))
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.iter().map(|module| module.info.name).collect()
    }

    /// The phase of this name, if a module has declared one.
    pub(crate) fn phase(&self, name: &str) -> Option<&'static str> {
        if name.is_empty() {
            return None;
        }
        self.iter().flat_map(RegisteredModule::phases).find(|known| *known == name)
    }

    /// The flight of this name, if it is the plain one or a module has declared it.
    pub(crate) fn flight(&self, name: &str) -> Option<&'static str> {
        let declared = self.iter().flat_map(RegisteredModule::flights);
        std::iter::once(Flight::FALL.name).chain(declared).find(|known| *known == name)
    }

    /// The tunables of the motor.
    pub fn motor(&self) -> &Schema {
        &self.motor
    }

    /// Every marker that files can place.
    pub fn markers(&self) -> &[Marker] {
        &self.markers
    }

    /// The standard buttons, and then each other one that a module reads with its default values.
    pub fn buttons(&self) -> Vec<IntentButton> {
        let mut buttons = IntentButton::STANDARD.to_vec();
        for module in self.iter() {
            for button in module.buttons(&module.schema.defaults()) {
                if !buttons.contains(&button) {
                    buttons.push(button);
                }
            }
        }
        buttons
    }

    /// The key that a module has asked for, for one of its buttons.
    pub(crate) fn preferred_key(&self, button: IntentButton) -> Option<KeyCode> {
        let mut declared = self.iter().flat_map(|module| &module.declarations.buttons);
        declared.find_map(|(known, key)| key.filter(|_| *known == button))
    }

    /// The stand-in's pose: the one that is declared for the phase, the state, the stance or the
    /// flight, whichever comes first. With none, it runs on the ground and falls in the air.
    pub fn pose(&self, view: &CharacterView, gait: Gait) -> Pose {
        let declared = |name: Option<&str>| Some(&self.get(name?)?.declarations);
        // The running module's own come first, since two modules may use one name.
        let all = || declared(view.state).into_iter().chain(self.iter().map(|module| &module.declarations));
        let of_phase = all().flat_map(|module| &module.phases).find(|(name, _)| *name == view.phase);
        let of_flight = all().flat_map(|module| &module.flights).find(|(name, _)| Some(*name) == view.flight);
        let plain = match (view.grounded, Pose::is_low(view)) {
            (true, true) => Pose::crouch,
            (true, false) => declared(view.stance).and_then(|stance| stance.pose).unwrap_or(Pose::run),
            (false, _) => of_flight.map_or(Pose::fall as _, |(_, pose)| *pose),
        };
        let pose = of_phase.map(|(_, pose)| *pose).or_else(|| declared(view.state)?.pose);
        pose.unwrap_or(plain)(view, gait)
    }

    pub(crate) fn write_motor(entity: &mut EntityWorldMut, settings: &Settings) {
        write::<CharacterMotor>(entity, settings);
    }

    pub(crate) fn add<M: Module>(&mut self) -> Addition {
        self.try_add::<M>().unwrap_or_else(|cause| {
            self.refuse(format!("cannot add the module {}: {cause}", std::any::type_name::<M>()));
            Addition::Nothing
        })
    }

    fn try_add<M: Module>(&mut self) -> Result<Addition, String> {
        let name = M::INFO.name;
        let schema = Schema::of(&M::default());
        let defaults = schema.defaults();
        let is_plain = |field: &FieldInfo| !field.is_common() || field.when_set.is_none();
        if !matches!(
            (defaults.get("priority"), defaults.get("enabled")),
            (Some(Setting::Whole(_)), Some(Setting::Flag(_)))
        ) || !schema.fields().iter().all(is_plain)
        {
            return Err(format!("{name} needs the fields `priority: i32` and `enabled: bool`"));
        }
        let mut declarations = Declarations::default();
        if TypeId::of::<M::State>() == TypeId::of::<()>() {
            declarations.saves::<()>();
        }
        M::declare(&mut declarations);
        declarations.complete_clips(name);
        if declarations.codec.is_some_and(|codec| codec.type_id != TypeId::of::<M::State>()) {
            return Err("it `saves` another type than its `State`".to_owned());
        }

        // Files do not tell `LipGrab` from `lip_grab`, so a replaceable name yields to either.
        let is_rival = |known: &RegisteredModule| {
            known.info.name == name
                || (known.info.is_replaceable != M::INFO.is_replaceable
                    && find_spelling(name, &[known.info.name]).is_some())
        };
        let modules = Arc::make_mut(&mut self.modules);
        let rival = modules.iter().position(is_rival);
        if let Some(index) = rival {
            match (modules[index].info.is_replaceable, M::INFO.is_replaceable) {
                _ if modules[index].is::<M>() => return Ok(Addition::Nothing),
                (true, false) => _ = modules.remove(index),
                (false, true) => {
                    modules[index].has_replaced = true;
                    return Ok(Addition::Nothing);
                }
                _ => return Err(format!("another module is already named {name}")),
            }
        }
        let left_out = schema.left_out.clone();
        let twin =
            modules.iter().map(|known| known.info.name).find(|known| find_spelling(name, &[known]).is_some());
        modules.push(RegisteredModule {
            info: const { &M::INFO },
            schema,
            demos: M::DEMOS,
            declarations: declarations.clone(),
            has_replaced: rival.is_some(),
            type_id: TypeId::of::<M>(),
            read: |schema, entity| Some(schema.read(entity.get::<M>()?)),
            write: write::<M>,
            remove: |entity| {
                entity.remove::<M>();
            },
            warning: |settings| built::<M>(settings).warning(),
        });
        modules.sort_by_key(|module| module.info.name);
        if let Some(twin) = twin {
            self.complain(format!(
                "the modules {name} and {twin} differ only in spelling, which files may confuse. Rename one"
            ));
        }
        let buttons = self.get(name).map(|module| module.buttons(&defaults).collect::<Vec<_>>());
        let has_unnamed_button = buttons.into_iter().flatten().any(|button| button.name().trim().is_empty());
        for mistake in
            M::INFO.mistake().into_iter().chain(has_unnamed_button.then_some("has a button with no name"))
        {
            self.complain(format!("the module {} {mistake}", std::any::type_name::<M>()));
        }
        for Scaling { modifier, field, .. } in &declarations.scalings {
            let is_number = |module: &RegisteredModule| {
                module.schema.fields().iter().any(|known| known.name == *field && known.is_number())
            };
            if !self.get(name).is_some_and(is_number) {
                self.complain(format!(
                    "{name} is `scaled_by` {modifier:?}, but has no number named {field:?}"
                ));
            }
        }
        for field in left_out {
            self.complain(format!(
                "{name}.{} is left out of presets and the inspector, which cannot hold a {}. Change its type, or mark it #[reflect(ignore)]",
                field.name, field.type_name
            ));
        }
        self.add_shared(&declarations);
        Ok(Addition::New(declarations.into()))
    }

    /// Adds what belongs to no one module: markers, and the names of messages.
    pub(crate) fn add_shared(&mut self, declarations: &Declarations) {
        for &(name, codec) in &declarations.messages {
            match self.messages.iter().find(|(known, _)| *known == name) {
                None => Arc::make_mut(&mut self.messages).push((name, codec)),
                Some((_, known)) if known.type_id == codec.type_id => {}
                Some(_) => self.refuse(format!("cannot save a message as {name:?}: another has that name")),
            }
        }
        for marker in &declarations.markers {
            if let Some(values) = marker.left_out() {
                self.complain(format!("files cannot set {values} of the marker {:?}. Change the type, or mark it #[reflect(ignore)]", marker.name));
            }
            if let Err(cause) = self.add_marker(*marker) {
                self.refuse(format!("cannot add the marker {:?}: {cause}", marker.name));
            }
        }
    }

    fn add_marker(&mut self, marker: Marker) -> Result<(), &'static str> {
        if marker.name.trim().is_empty() {
            return Err("it needs a name");
        }
        if marker.is_key() && find_spelling(marker.name, &Marker::PIECE_KEYS).is_some() {
            return Err("a piece of a level already has a key of that name");
        }
        let markers = Arc::make_mut(&mut self.markers);
        match markers.iter_mut().find(|known| find_spelling(marker.name, &[known.name]).is_some()) {
            None => markers.push(marker),
            Some(known) if known.component() == marker.component() => {}
            Some(known) if known.is_replaceable && !marker.is_replaceable => *known = marker,
            Some(known) if marker.is_replaceable && !known.is_replaceable => {}
            Some(_) => return Err("another marker already has that name"),
        }
        Ok(())
    }

    fn complain(&mut self, complaint: String) {
        warn!("{complaint}");
        Arc::make_mut(&mut self.complaints).push(complaint);
    }

    fn refuse(&mut self, complaint: String) {
        error!("{complaint}");
        Arc::make_mut(&mut self.complaints).push(complaint);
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
