//! What a module brings to its app.

use bevy::{
    ecs::{entity::MapEntities, message::MessageRegistry},
    prelude::*,
};
use heck::ToSnakeCase;
use serde::{Serialize, de::DeserializeOwned};

use super::{CharacterView, Emitted, Gait, Marker, Pose, state::StateCodec};
use crate::{
    field::IntentButton,
    scenery::{Surface, Watchlist},
};

/// A pose for each moment of a state, a phase or a flight.
type Poser = fn(&CharacterView, Gait) -> Pose;

/// What a modifier that every character has does to one field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scaling {
    pub modifier: &'static str,
    pub field: &'static str,
    pub factor: f32,
}

/// The clip of a model that goes with a phase, a flight or a whole module.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "model"), allow(dead_code, reason = "only some builds play clips"))]
pub(crate) struct ClipUse {
    /// A phase or a flight. Empty for the whole module.
    pub moment: &'static str,
    /// Its key, and then other names for it.
    pub names: Vec<String>,
    /// Whether it goes on by the distance that the character moves.
    pub is_stride: bool,
}

/// What a module brings and what it reads, as its [`declare`](crate::authoring::Module::declare) lists it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_character_modules::{authoring::*, declaring::*};
/// # #[derive(Component, Reflect, Clone, Default)] struct Anchor;
/// # impl Surface for Anchor {}
/// # #[derive(Component, Clone)] struct Rope;
/// # struct Hooked;
/// fn declare(declarations: &mut Declarations) {
///     declarations
///         .button_on(IntentButton::new("grapple"), KeyCode::KeyQ)
///         .marker(Marker::new::<Anchor>("anchor"))
///         .finds::<Anchor>()
///         .reads::<Rope>()
///         .emits::<Hooked>();
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub(super) buttons: Vec<(IntentButton, Option<KeyCode>)>,
    pub(super) markers: Vec<Marker>,
    pub(super) pieces: Vec<(&'static str, &'static str)>,
    pub(super) pose: Option<Poser>,
    pub(super) phases: Vec<(&'static str, Poser)>,
    pub(super) flights: Vec<(&'static str, Poser)>,
    pub(super) events: Vec<&'static str>,
    pub(super) clips: Vec<ClipUse>,
    pub(super) other_names: &'static [&'static str],
    pub(super) color: Option<[u8; 3]>,
    pub(super) scalings: Vec<Scaling>,
    pub(super) codec: Option<&'static StateCodec>,
    pub(super) messages: Vec<(&'static str, &'static StateCodec)>,
    /// Each may be run more than once.
    setups: Vec<fn(&mut World)>,
}

impl Declarations {
    /// It reads this button, so the editor lists it under Controls. A tunable that is a button
    /// needs no declaration.
    pub fn button(&mut self, button: IntentButton) -> &mut Self {
        self.buttons.push((button, None));
        self
    }

    /// As [`button`](Self::button), with the key that it gets if that key is free.
    pub fn button_on(&mut self, button: IntentButton, key: KeyCode) -> &mut Self {
        self.buttons.push((button, Some(key)));
        self
    }

    /// It has this marker, which level files and glTF files can then place by name.
    pub fn marker(&mut self, marker: Marker) -> &mut Self {
        self.markers.push(marker);
        self
    }

    /// The editor's Build panel offers a piece that suits it, under a title. It is written as for
    /// [`Marker::piece`], and needs no marker.
    pub fn piece(&mut self, title: &'static str, piece: &'static str) -> &mut Self {
        self.pieces.push((title, piece));
        self
    }

    /// It looks for this marker from afar, with [`Context::markers`](crate::authoring::Context::markers).
    pub fn finds<S: Surface + Clone>(&mut self) -> &mut Self {
        self.setups.push(Watchlist::add_index::<S>);
        self
    }

    /// It reads this component of its character, with [`Context::get`](crate::authoring::Context::get).
    /// A change to the component wakes a resting character.
    pub fn reads<C: Component + Clone>(&mut self) -> &mut Self {
        self.setups.push(Watchlist::add_character_data::<C>);
        self
    }

    /// A change to this component of the level wakes resting characters, and copies of the scenery hold it.
    pub(crate) fn watches<C: Component + Clone>(&mut self) -> &mut Self {
        self.setups.push(Watchlist::add_marker::<C>);
        self
    }

    /// It sends this message, with [`Context::emit`](crate::authoring::Context::emit).
    pub fn emits<M: Send + Sync + 'static>(&mut self) -> &mut Self {
        self.setups.push(|world| {
            if !world.contains_resource::<Messages<Emitted<M>>>() {
                MessageRegistry::register_message::<Emitted<M>>(world);
            }
        });
        self
    }

    /// The stand-in figure has this pose while the module runs, unless its phase has one.
    pub fn pose(&mut self, pose: fn(&CharacterView, Gait) -> Pose) -> &mut Self {
        self.pose = Some(pose);
        self
    }

    /// It has a phase of this name, with this pose.
    pub fn phase(&mut self, name: &'static str, pose: fn(&CharacterView, Gait) -> Pose) -> &mut Self {
        self.phases.retain(|(known, _)| *known != name);
        self.phases.push((name, pose));
        self
    }

    /// It starts a flight of this name, with this pose. [`Pose::fall`] is the plain one.
    pub fn flight(&mut self, name: &'static str, pose: fn(&CharacterView, Gait) -> Pose) -> &mut Self {
        self.flights.retain(|(known, _)| *known != name);
        self.flights.push((name, pose));
        self
    }

    /// It [announces](crate::authoring::Context::announce) an event of this name. Its reference page then lists that.
    pub fn event(&mut self, name: &'static str) -> &mut Self {
        self.events.extend((!self.events.contains(&name)).then_some(name));
        self
    }

    /// In this phase or flight, or with `""` whenever the module runs, a model plays the clip that has one of
    /// these names. The first is its key. Without this, the only name is that of the phase, the flight or the module.
    pub fn clip(&mut self, moment: &'static str, names: &[&str]) -> &mut Self {
        self.add_clip(moment, names, false)
    }

    /// As [`clip`](Self::clip), for one that goes on as the character moves, such as a climb. While that is
    /// still, a clip of the same name with `_idle` takes its place, if there is one.
    pub fn stride_clip(&mut self, moment: &'static str, names: &[&str]) -> &mut Self {
        self.add_clip(moment, names, true)
    }

    fn add_clip(&mut self, moment: &'static str, names: &[&str], is_stride: bool) -> &mut Self {
        self.clips.retain(|known| known.moment != moment);
        self.clips.push(ClipUse {
            moment,
            names: names.iter().map(|name| name.to_snake_case()).collect(),
            is_stride,
        });
        self
    }

    /// Gives each pose that has no clip one of its own name.
    pub(super) fn complete_clips(&mut self, module: &str) {
        let module = module.to_snake_case();
        // A flight that has the module's name only follows it.
        let flights = self.flights.iter().filter(|(name, _)| self.pose.is_none() || *name != module);
        let named = self.phases.iter().chain(flights).map(|(name, _)| (*name, *name));
        for (moment, name) in Vec::from_iter(named.chain(self.pose.map(|_| ("", module.as_str())))) {
            if self.clips.iter().all(|known| known.moment != moment) {
                self.clip(moment, &[name]);
            }
        }
    }

    /// The editor's search finds it by these words too.
    pub fn other_names(&mut self, names: &'static [&'static str]) -> &mut Self {
        self.other_names = names;
        self
    }

    /// A modifier that every character has, such as `"ice"` or `"mud"`, multiplies these fields.
    pub fn scaled_by(&mut self, modifier: &'static str, factors: &[(&'static str, f32)]) -> &mut Self {
        self.scalings.extend(factors.iter().map(|&(field, factor)| Scaling { modifier, field, factor }));
        self
    }

    /// It has this colour in plots and on the editor's timeline, as red, green and blue.
    pub fn color(&mut self, color: [u8; 3]) -> &mut Self {
        self.color = Some(color);
        self
    }

    /// Its state can leave the process, in a [`SavedCharacter`](crate::saving::SavedCharacter):
    /// `saves::<Self::State>()`. A module with no state need not say so.
    ///
    /// Fields are saved in their order, without names. One that is added at the end is zero, `false`,
    /// `None` or empty in an older save.
    pub fn saves<S: Serialize + DeserializeOwned + Clone + Send + Sync + 'static>(&mut self) -> &mut Self {
        self.codec = Some(const { &StateCodec::of::<S>() });
        self
    }

    /// As [`saves`](Self::saves), for a state that holds entities. They are mapped with the save's own, and
    /// left out of its checksum.
    pub fn saves_mapped<S>(&mut self) -> &mut Self
    where
        S: Serialize + DeserializeOwned + MapEntities + Clone + Send + Sync + 'static,
    {
        self.codec = Some(const { &StateCodec::mapped::<S>() });
        self
    }

    /// A message of this type, sent with [`Tell`](crate::commands::Tell), is saved under this name while it
    /// waits for the next tick.
    pub fn saves_message<M>(&mut self, name: &'static str) -> &mut Self
    where
        M: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
    {
        self.messages.push((name, const { &StateCodec::of::<M>() }));
        self
    }

    /// Makes a world ready for all that is declared.
    pub(crate) fn set_up(&self, world: &mut World) {
        self.markers.iter().for_each(|marker| marker.set_up(world));
        self.setups.iter().for_each(|set_up| set_up(world));
    }
}
