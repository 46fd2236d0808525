//! What characters do to the rest of the world: collected on each thread, and applied in a fixed order.

use avian3d::prelude::*;
use bevy::{prelude::*, utils::Parallel};

use crate::{
    module::{CharacterEvent, CharacterMessage},
    motor::{Body, Nearby, Props, Report, Touch},
};

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Touch(Touch),
    Resize,
    Event(CharacterEvent),
}

/// One thread's buffers, on cache lines of their own: they lie side by side, and are written all the time.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Workspace {
    pub nearby: Nearby,
    pub report: Report,
    pub events: Vec<CharacterEvent>,
    /// Each with its character, and its place among that character's effects.
    effects: Vec<(Entity, usize, Effect)>,
}

impl Workspace {
    /// Keeps the effects of the tick that a character has just had.
    pub fn post(&mut self, character: Entity, is_resized: bool) {
        if self.events.is_empty() && self.report.touches.is_empty() && !is_resized {
            return;
        }
        let touches = self.report.touches.drain(..).map(Effect::Touch);
        let effects = touches
            .chain(is_resized.then_some(Effect::Resize))
            .chain(self.events.drain(..).map(Effect::Event));
        self.effects.extend(effects.enumerate().map(|(place, effect)| (character, place, effect)));
    }
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Workspaces(Parallel<Workspace>);

pub(super) fn apply(
    mut workspaces: ResMut<Workspaces>,
    mut characters: Query<(&mut Body, &mut LinearVelocity, Option<&mut Collider>)>,
    mut props: Props,
    mut messages: MessageWriter<CharacterMessage>,
    mut effects: Local<Vec<(Entity, usize, Effect)>>,
) {
    workspaces.iter_mut().for_each(|workspace| effects.append(&mut workspace.effects));
    effects.sort_unstable_by_key(|&(character, place, _)| (character.index_u32(), place));
    for (character, _, effect) in effects.drain(..) {
        match (effect, characters.get_mut(character)) {
            (Effect::Event(event), _) => _ = messages.write(CharacterMessage { character, event }),
            (Effect::Touch(touch), Ok((mut body, mut velocity, _))) => {
                props.exchange(&mut body, touch);
                body.publish_velocity(&mut velocity);
            }
            (Effect::Resize, Ok((body, _, Some(mut collider)))) => *collider = body.collider(),
            _ => {}
        }
    }
}
