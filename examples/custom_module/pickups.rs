//! The game's rule for fuel cans: the first to find one gets it, and it comes back after a while.

use bevy::prelude::*;
use bevy_character_modules::messaging::{Emitted, Tell};

use super::jetpack::{FoundCan, FuelCan, Refuel};

const RESPAWN_SECONDS: f32 = 4.0;

/// A can that has been taken, until it comes back.
#[derive(Component)]
pub struct Taken(FuelCan, Timer);

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, (take_cans, respawn_cans));
}

fn take_cans(mut found: MessageReader<Emitted<FoundCan>>, mut commands: Commands) {
    for &Emitted { character, message: FoundCan(can), .. } in found.read() {
        // In a command, so that two characters cannot take one can in the same tick.
        commands.queue(move |world: &mut World| {
            let Ok(mut can) = world.get_entity_mut(can) else { return };
            let Some(fuel) = can.take::<FuelCan>() else { return };
            can.insert(Taken(fuel, Timer::from_seconds(RESPAWN_SECONDS, TimerMode::Once)));
            world.commands().entity(character).queue(Tell(Refuel(fuel.seconds)));
        });
    }
}

fn respawn_cans(time: Res<Time>, mut cans: Query<(Entity, &mut Taken)>, mut commands: Commands) {
    for (can, mut taken) in &mut cans {
        if taken.1.tick(time.delta()).is_finished() {
            commands.entity(can).insert(taken.0).remove::<Taken>();
        }
    }
}
