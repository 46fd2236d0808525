//! Setting up for a component only once a game uses it. A game has few of the modules and markers, and a
//! system for each would cost something in every tick.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

/// Runs `set_up` now if any entity has a `C`, or else when the first gets one.
pub(crate) fn on_first_use<C: Component>(world: &mut World, set_up: fn(&mut World)) {
    if world.query_filtered::<(), (With<C>, Allow<Disabled>)>().iter(world).next().is_some() {
        return set_up(world);
    }
    world.add_observer(move |_: On<Add, C>, mut commands: Commands, mut is_used: Local<bool>| {
        if !std::mem::replace(&mut *is_used, true) {
            commands.queue(set_up);
        }
    });
}
