//! A marker under the name by which files place it.

use std::{any::TypeId, sync::Arc};

use bevy::{
    prelude::*,
    reflect::{GetTypeRegistration, ReflectMut, ReflectRef, TypeInfo, Typed},
};

use crate::{
    field::{FieldInfo, Schema},
    file::Node,
    scenery::{Surface, Watchlist},
};

/// How the editor draws a piece that has a marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MarkerLook {
    /// As its collider.
    Plain,
    /// A box is drawn as rails and rungs.
    Rungs,
    /// As its collider, with arrows on top that point along its value, which is a vector in its own frame.
    Arrows,
}

/// Where the path of a long thin shape runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Course {
    Middle,
    Top,
}

/// A marker component, under the name by which level files and glTF files place it.
///
/// A piece of a level takes its default value as one of its `tags`. If it has fields, its name is
/// a key of the piece too: `fuel: (seconds: 2)`. One that wraps a single value is only a key:
/// `conveyor: [0, 0, 3]`. A glTF node gets it from a custom property or from a suffix, as in `Can-fuel`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Marker {
    /// Its name in files. It must never change.
    pub name: &'static str,
    /// The colour of a piece that has it, in the editor: red, green, blue and opacity.
    pub color: Option<[f32; 4]>,
    /// How the editor draws such a piece.
    #[cfg_attr(not(feature = "gltf"), expect(dead_code, reason = "nothing else draws or fits a piece"))]
    pub(crate) look: MarkerLook,
    /// Whether such a piece is a sensor that a character can be inside.
    pub(crate) is_volume: bool,
    /// Whether any word of a glTF node's name places it.
    pub is_named_by_word: bool,
    /// Whether another marker of the same name takes its place.
    pub is_replaceable: bool,
    /// A piece that has it, in RON, which the editor's Build panel offers.
    #[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor offers pieces"))]
    pub(crate) piece: Option<&'static str>,
    is_zone: bool,
    /// Where on a long thin shape its path runs, if it is for a path.
    pub(crate) course: Option<Course>,
    info: fn() -> &'static TypeInfo,
    default: fn() -> Box<dyn Reflect>,
    insert: fn(&mut EntityWorldMut, &dyn Reflect),
    set_up: fn(&mut World, &Self),
    /// For a marker that has lists or maps, which no tunable does.
    reader: Option<Reader>,
}

type Reader = fn(&Node) -> Option<Box<dyn Reflect>>;

impl Marker {
    /// The keys that a piece of a level has of its own.
    pub(crate) const PIECE_KEYS: [&str; 9] =
        ["shape", "name", "at", "turn", "tags", "motion", "mass", "remove_at", "color"];

    /// The component `S`, under a name such as `"fuel"`.
    pub fn new<S: Surface + Reflect + Typed + GetTypeRegistration + Default + Clone>(
        name: &'static str,
    ) -> Self {
        Self::of_component::<S>(name)
    }

    pub(super) fn of_component<C: Component + Reflect + Typed + GetTypeRegistration + Default + Clone>(
        name: &'static str,
    ) -> Self {
        Self {
            name,
            color: None,
            look: MarkerLook::Plain,
            is_volume: false,
            is_named_by_word: false,
            is_replaceable: false,
            piece: None,
            is_zone: false,
            course: None,
            info: C::type_info,
            reader: None,
            default: || Box::new(C::default()),
            insert: |entity, value| {
                if let Some(value) = value.downcast_ref::<C>() {
                    entity.insert(value.clone());
                }
            },
            set_up: |world, marker| {
                Watchlist::add_marker::<C>(world);
                if marker.is_volume && !marker.is_zone {
                    Watchlist::add_volume::<C>(world);
                }
                if marker.course.is_some() {
                    Watchlist::add_path::<C>(world);
                }
                if let Some(types) = world.get_resource::<AppTypeRegistry>() {
                    let mut types = types.write();
                    types.register::<C>();
                    types.register_type_data::<C, ReflectComponent>();
                    types.register_type_data::<C, ReflectDefault>();
                }
            },
        }
    }

    /// Sets [`Self::color`], each part from 0 to 1.
    pub fn color(self, color: [f32; 4]) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Sets [`Self::look`].
    pub fn look(self, look: MarkerLook) -> Self {
        Self { look, ..self }
    }

    /// Sets [`Self::piece`], as a level file has it: `r#"(shape: {"Sphere": 0.4}, tags: ["fuel"])"#`. With an
    /// `at`, it is put down that high over the ground.
    pub fn piece(self, piece: &'static str) -> Self {
        Self { piece: Some(piece), ..self }
    }

    /// A piece that has it blocks nothing, and can be entered. A glTF mesh is filled to its convex hull.
    pub fn volume(self) -> Self {
        Self { is_volume: true, ..self }
    }

    /// A [`volume`](Self::volume) that is found by `Context::volumes`, and so may be a closed mesh.
    pub fn zone(self) -> Self {
        Self { is_zone: true, ..self.volume() }
    }

    /// A piece that has it is a [`TraversalPath`](crate::traversal::TraversalPath): its own points, those of
    /// a glTF line mesh, or the middle of a long thin shape.
    pub fn path(self) -> Self {
        Self { course: Some(Course::Middle), ..self }
    }

    /// A [`path`](Self::path) to stand on, which runs along the top of a long thin shape.
    pub fn path_on_top(self) -> Self {
        Self { course: Some(Course::Top), ..self }
    }

    /// Any word of a glTF node's name places it, as in `Old_Ladder.001`. Leave this off for a word
    /// that levels may already use for something else.
    pub fn named_by_word(self) -> Self {
        Self { is_named_by_word: true, ..self }
    }

    /// A game's own marker of the same name takes its place, whichever is added first. Every
    /// built-in that is newer than 0.1 says so.
    pub fn replaceable(self) -> Self {
        Self { is_replaceable: true, ..self }
    }

    /// Has files read it by a function of its own. It is then a key, and never a tag.
    pub(crate) fn read_by(self, reader: Reader) -> Self {
        Self { reader: Some(reader), ..self }
    }

    /// Has a world watch it, and reflect it for scenes and inspectors.
    pub(super) fn set_up(&self, world: &mut World) {
        (self.set_up)(world, self);
    }

    pub(super) fn component(&self) -> TypeId {
        (self.info)().type_id()
    }

    /// Whether its name alone places it.
    pub(crate) fn is_tag(&self) -> bool {
        (self.info)().as_tuple_struct().is_err() && self.reader.is_none()
    }

    /// Whether it has values that a file can give.
    pub(crate) fn is_key(&self) -> bool {
        match (self.info)() {
            TypeInfo::Struct(info) => info.field_len() > 0,
            _ => true,
        }
    }

    /// Whether files give its values as a group of fields.
    #[cfg(feature = "editor")]
    pub(crate) fn has_fields(&self) -> bool {
        (self.info)().as_struct().is_ok()
    }

    /// Those of its values that files cannot hold, if there are any.
    pub(super) fn left_out(&self) -> Option<String> {
        let value = self.reader.is_none().then(self.default)?;
        let is_held = |field| FieldInfo::new(self.name, field, None).is_some();
        match value.reflect_ref() {
            ReflectRef::Struct(fields) => {
                Schema::of(fields).left_out.first().map(|field| format!("the field {}", field.name))
            }
            ReflectRef::TupleStruct(wrapper) if wrapper.field_len() == 1 && is_held(wrapper.field(0)?) => {
                None
            }
            _ => (!is_held(value.as_partial_reflect())).then(|| "the values".to_owned()),
        }
    }

    /// With its default value.
    pub(crate) fn place(&self) -> PlacedMarker {
        PlacedMarker { marker: *self, value: (self.default)().into() }
    }

    /// With the values that a file gives.
    pub(crate) fn read(&self, node: &Node) -> Option<PlacedMarker> {
        if let Some(reader) = self.reader {
            return Some(PlacedMarker { marker: *self, value: reader(node)?.into() });
        }
        let mut value = (self.default)();
        let read_one =
            |field: &mut dyn PartialReflect, attribute| match FieldInfo::new(self.name, field, attribute) {
                Some(info) => info.read_file_into(node, field),
                None => node.fail("is of a type that files cannot hold; place it in code"),
            };
        match (value.reflect_mut(), (self.info)()) {
            (ReflectMut::Struct(fields), _) => {
                let settings = Schema::of(fields).read_file(node)?;
                Schema::write(fields, &settings);
            }
            (ReflectMut::TupleStruct(wrapper), TypeInfo::TupleStruct(info)) if info.field_len() == 1 => {
                read_one(wrapper.field_mut(0)?, info.field_at(0)?.get_attribute())?;
            }
            _ => read_one(value.as_partial_reflect_mut(), None)?,
        }
        Some(PlacedMarker { marker: *self, value: value.into() })
    }
}

/// A marker with its value, as a piece of a level has it.
#[derive(Clone, Debug)]
pub(crate) struct PlacedMarker {
    pub marker: Marker,
    value: Arc<dyn Reflect>,
}

impl PlacedMarker {
    /// The tunables that it has, each with its value. One that wraps a single value has that, under its own name.
    #[cfg(all(feature = "gltf_level", feature = "figure"))]
    pub fn values(&self) -> Vec<(FieldInfo, crate::field::Setting)> {
        let (Marker { name, info, reader, .. }, default) = (self.marker, (self.marker.default)());
        let one = |default, value, attribute| {
            Some((FieldInfo::new(name, default, attribute)?, crate::field::Setting::read(value)?))
        };
        // An `Arc` is reflected too, as opaque.
        let own = &*self.value;
        match (default.reflect_ref(), own.reflect_ref(), info()) {
            _ if reader.is_some() => Vec::new(),
            (ReflectRef::Struct(default), ReflectRef::Struct(value), _) => {
                let schema = Schema::of(default);
                let values = schema.read(value);
                Vec::from_iter(
                    schema.fields().iter().filter_map(|it| Some((it.clone(), values.get(it.name)?.clone()))),
                )
            }
            (
                ReflectRef::TupleStruct(default),
                ReflectRef::TupleStruct(value),
                TypeInfo::TupleStruct(info),
            ) => {
                let attribute = info.field_at(0).and_then(|field| field.get_attribute());
                Vec::from_iter(
                    default
                        .field(0)
                        .zip(value.field(0))
                        .and_then(|(default, value)| one(default, value, attribute)),
                )
            }
            _ => Vec::from_iter(one(default.as_partial_reflect(), own.as_partial_reflect(), None)),
        }
    }

    /// Its value, if it is an `S`.
    pub fn get<S: Reflect>(&self) -> Option<&S> {
        self.value.downcast_ref()
    }

    pub fn insert(&self, entity: &mut EntityWorldMut) {
        (self.marker.insert)(entity, &*self.value);
        if self.marker.is_volume {
            entity.insert(avian3d::prelude::Sensor);
        }
    }
}
