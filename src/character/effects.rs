//! What characters do to the rest of the world: collected on each thread, and applied in a fixed order.

use avian3d::prelude::*;
use bevy::{prelude::*, utils::Parallel};

use super::{
    clock::PhysicsStep,
    pickups::{Claim, Pickups},
    publish::Outside,
    pushes::Props,
    state::CharacterState,
    step::Outbox,
};
use crate::{
    module::{CharacterEvent, CharacterMessage, CharacterView, ContactChange, ContactMessage, Emissions},
    motor::Touch,
    scenery::Nearby,
};

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Touch(Touch),
    Resize,
    Claim(Entity),
    Event(CharacterEvent),
    Contact(ContactChange),
}

/// One thread's buffers, on cache lines of their own: they lie side by side, and are written all the time.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Workspace {
    pub nearby: Nearby,
    pub outbox: Outbox,
    /// Each with its character, and its place among that character's effects.
    effects: Vec<(Entity, usize, Effect)>,
}

impl Workspace {
    /// Keeps what has changed between two views of a character.
    #[inline]
    pub fn post_contacts(&mut self, character: Entity, before: &CharacterView, after: &CharacterView) {
        let ground = |view: &CharacterView| view.ground.map(|ground| ground.collider);
        if before.touching() != after.touching() || ground(before) != ground(after) {
            let changes = ContactChange::between(before, after).enumerate();
            self.effects.extend(changes.map(|(place, change)| (character, place, Effect::Contact(change))));
        }
    }

    /// Keeps the effects of the tick that a character has just had.
    pub fn post(&mut self, character: Entity, is_resized: bool) {
        let Outbox { report, events, claims, .. } = &mut self.outbox;
        if events.is_empty() && report.touches.is_empty() && claims.is_empty() && !is_resized {
            return;
        }
        let touches = report.touches.drain(..).map(Effect::Touch);
        let effects = touches
            .chain(is_resized.then_some(Effect::Resize))
            .chain(events.drain(..).map(Effect::Event))
            .chain(claims.drain(..).map(Effect::Claim));
        self.effects.extend(effects.enumerate().map(|(place, effect)| (character, place, effect)));
    }
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Workspaces(Parallel<Workspace>);

/// Whether [`deliver`] has anything to do. It needs the whole world, so it holds up every other system.
#[derive(Resource, Default, PartialEq)]
pub(super) struct HasEmissions(pub bool);

pub(super) fn apply(
    mut workspaces: ResMut<Workspaces>,
    mut characters: Query<(&mut CharacterState, Outside, Option<&mut Collider>)>,
    (mut props, mut pickups, step): (Props, Pickups, Res<PhysicsStep>),
    (mut messages, mut contacts): (MessageWriter<CharacterMessage>, MessageWriter<ContactMessage>),
    (mut effects, mut claims): (Local<Vec<(Entity, usize, Effect)>>, Local<Vec<Claim>>),
    mut has_emissions: ResMut<HasEmissions>,
) {
    has_emissions.0 = workspaces.iter_mut().any(|workspace| workspace.outbox.emissions.count() > 0);
    workspaces.iter_mut().for_each(|workspace| effects.append(&mut workspace.effects));
    pickups.wait(step.dt);
    effects.sort_unstable_by_key(|&(character, place, _)| (character.index_u32(), place));
    for (character, _, effect) in effects.drain(..) {
        match (effect, characters.get_mut(character)) {
            (Effect::Event(event), _) => _ = messages.write(CharacterMessage { character, event }),
            (Effect::Contact(change), _) => _ = contacts.write(ContactMessage { character, change }),
            (Effect::Touch(touch), Ok((mut state, mut outside, _))) => {
                props.exchange(&mut state.body, touch);
                let velocity = outside.published.publish_velocity(&state.body, state.body.own_velocity());
                outside.write_velocity(velocity);
            }
            (Effect::Claim(pickup), Ok((state, ..))) => claims.push(Claim::new(pickup, character, &state)),
            (Effect::Resize, Ok((state, .., Some(mut collider)))) => {
                *collider = state.body.collider_size().collider()
            }
            _ => {}
        }
    }
    claims.sort_unstable_by(Claim::order);
    for Claim { pickup, character, .. } in claims.drain(..) {
        if let Ok((mut state, ..)) = characters.get_mut(character) {
            pickups.settle(pickup, &mut state);
        }
    }
}

/// Writes what modules have emitted as Bevy's messages.
pub(super) fn deliver(world: &mut World, mut emissions: Local<Emissions>) {
    for workspace in world.resource_mut::<Workspaces>().iter_mut() {
        emissions.append(&mut workspace.outbox.emissions);
    }
    emissions.deliver(world);
}
