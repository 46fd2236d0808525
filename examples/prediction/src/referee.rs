//! The server's part of the test: it starts the minute, knocks a player, and tells how it all ended.

use avian3d::prelude::Position;
use bevy::prelude::*;
use bevy_character_modules::{PackedIntent, prelude::*, saving::SavedCharacter};
use lightyear::prelude::{input::native::NativeBuffer, *};
use serde::{Deserialize, Serialize};

use crate::{
    bad_network::BytesReceived,
    game::{PLAYERS, Player},
};

pub const SECONDS: u32 = 60;
const TICKS: u32 = SECONDS * 64;

/// The ticks that the clients get to set their clocks.
const WARM_UP: u32 = 4 * 64;

/// The ticks after the end for which the server goes on, so that the clients hear of it.
const LINGER: u32 = 3 * 64;

/// The ticks from the start at which each player is knocked.
const KNOCKS: [u32; PLAYERS] = [25 * 64, 40 * 64];

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub start: u32,
    /// For each player, once it is over.
    pub endings: Vec<Ending>,
}

impl Match {
    pub fn end(&self) -> u32 {
        self.start + TICKS
    }
}

/// What only the server knew of one player.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub knocked_at: u32,
    /// The ticks for which it had no input.
    pub missed_inputs: Vec<u32>,
    pub checksum: u64,
    pub position: Vec3,
}

#[derive(Resource, Default)]
struct Notes {
    endings: [Ending; PLAYERS],
    bytes_at_start: usize,
}

pub fn protocol(app: &mut App) {
    app.component::<Match>().replicate();
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Notes>().add_systems(FixedUpdate, (start, knock)).add_systems(FixedLast, watch);
}

fn start(
    players: Query<&Player>,
    matches: Query<&Match>,
    timeline: Res<LocalTimeline>,
    mut commands: Commands,
) {
    if matches.is_empty() && players.count() == PLAYERS {
        let game = Match { start: timeline.tick().0 + WARM_UP, endings: Vec::new() };
        commands.spawn((game, Replicate::to_clients(NetworkTarget::All)));
    }
}

fn knock(
    (game, timeline): (Single<&Match>, Res<LocalTimeline>),
    players: Query<(Entity, &Player)>,
    mut notes: ResMut<Notes>,
    mut commands: Commands,
) {
    let tick = timeline.tick().0;
    for (character, player) in players.iter().filter(|(_, player)| tick == game.start + KNOCKS[player.0]) {
        commands.entity(character).queue(Knock(Vec3::new(6.0, 9.0, 6.0)));
        notes.endings[player.0].knocked_at = tick;
    }
}

fn watch(
    (mut game, timeline, bytes): (Single<&mut Match>, Res<LocalTimeline>, Res<BytesReceived>),
    players: Query<(&Player, &SavedCharacter, &Position, Option<&NativeBuffer<PackedIntent>>)>,
    mut notes: ResMut<Notes>,
    mut exit: MessageWriter<AppExit>,
) {
    let tick = timeline.tick();
    if tick.0 == game.start {
        notes.bytes_at_start = bytes.0;
    }
    for (player, saved, position, inputs) in
        players.iter().filter(|_| (game.start..=game.end()).contains(&tick.0))
    {
        let ending = &mut notes.endings[player.0];
        if inputs.and_then(|inputs| inputs.get(tick)).is_none() {
            ending.missed_inputs.push(tick.0);
        }
        ending.checksum = saved.checksum();
        ending.position = position.0;
    }
    if tick.0 == game.end() {
        let each = (bytes.0 - notes.bytes_at_start) / PLAYERS / SECONDS as usize;
        println!("server: {each} bytes a second from each client");
        game.endings = notes.endings.to_vec();
    } else if tick.0 == game.end() + LINGER {
        exit.write(AppExit::Success);
    }
}
