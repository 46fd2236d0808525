//! A server and two clients on lightyear. Each client predicts its own character and interpolates the
//! other's. They play a scripted minute over a bad network, and exit with 0 only if prediction held.
//!
//! `netcode.rs` is what a game copies, and `game.rs` uses it. The other files play and judge the minute.

mod bad_network;
mod bot;
mod game;
mod netcode;
mod referee;
mod verdict;

use std::{
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
    time::{Duration, Instant},
};

use bad_network::BadNetwork;
use bevy::{log::LogPlugin, prelude::*, time::TimeUpdateStrategy};
use bevy_character_modules::Preset;
use clap::Parser;
use lightyear::{
    crossbeam::CrossbeamIo,
    prelude::{client::*, server::*, *},
};
use mock_instant::global::MockClock;
use netcode::TICK;

/// Another rate than the ticks', so that some frames have two ticks.
const FRAME: Duration = Duration::from_nanos(16_666_667);

/// An app that has had no ending by now has lost its peers.
const TIME_LIMIT: Duration = Duration::from_secs(3 * referee::SECONDS as u64);

/// With neither --server nor --client, all three run in this process, as fast as they can.
#[derive(Parser)]
struct Options {
    /// Run only the server, on this UDP port of 127.0.0.1. Start it first
    #[arg(long, value_name = "PORT", conflicts_with = "client")]
    server: Option<u16>,
    /// Run only one client, of the server on this port. It takes two
    #[arg(long, value_name = "PORT")]
    client: Option<u16>,
    /// The round trip, in milliseconds
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(..=1000))]
    ping: u64,
    /// The packets that are lost each way, in percent
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(..100))]
    loss: u8,
    /// Chooses which packets
    #[arg(long, default_value_t = 0)]
    seed: u32,
}

fn main() -> ExitCode {
    let options = Options::parse();
    App::new().add_plugins(LogPlugin { level: bevy::log::Level::WARN, ..default() });
    let network = |app: u64| BadNetwork {
        round_trip: Duration::from_millis(options.ping),
        loss: f32::from(options.loss) / 100.0,
        seed: u64::from(options.seed) * 3 + app,
    };
    let address = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));

    match (options.server, options.client) {
        (Some(port), _) => {
            run(vec![server(network(0), (ServerUdpIo::default(), LocalAddr(address(port)))).0], true)
        }
        (_, Some(port)) => {
            let link = (UdpIo::default(), LocalAddr(address(0)), PeerAddr(address(port)));
            run(vec![client(network(1), link)], true)
        }
        (None, None) => {
            let (mut app, server) = server(network(0), Linked);
            let mut apps = Vec::from_iter((1..=game::PLAYERS as u16).map(|number| {
                let (near, far) = CrossbeamIo::new_pair();
                let link = app.world_mut().spawn((LinkOf { server }, near, PeerAddr(address(number)))).id();
                app.world_mut().trigger(LinkStart { entity: link });
                client(network(number.into()), far)
            }));
            apps.insert(0, app);
            run(apps, false)
        }
    }
}

fn server(network: BadNetwork, io: impl Bundle) -> (App, Entity) {
    let mut app = App::new();
    app.add_plugins((game::engine, ServerPlugins { tick_duration: TICK })).add_plugins((
        game::shared,
        referee::protocol,
        game::server,
        referee::plugin,
        network,
    ));
    load(&mut app);
    let entity = app.world_mut().spawn((RawServer, io)).id();
    app.world_mut().trigger(Start { entity });
    (app, entity)
}

fn client(network: BadNetwork, io: impl Bundle) -> App {
    let mut app = App::new();
    app.add_plugins((game::engine, ClientPlugins { tick_duration: TICK }))
        .add_plugins((game::shared, referee::protocol, game::client, verdict::plugin, network))
        .add_systems(Update, bot::play);
    load(&mut app);
    let entity = app.world_mut().spawn((RawClient, ReplicationReceiver, io)).id();
    app.world_mut().trigger(Connect { entity });
    app
}

/// Waits for the preset with the clock stopped, so that each run is the same.
fn load(app: &mut App) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    app.finish();
    app.cleanup();
    app.update();
    while !app.world().resource::<Assets<Preset>>().contains(&app.world().resource::<game::Platformer>().0) {
        app.update();
    }
}

/// Updates the apps in turn until each has ended.
fn run(mut apps: Vec<App>, is_real_time: bool) -> ExitCode {
    let mut exits = vec![None; apps.len()];
    let (started, mut elapsed) = (Instant::now(), Duration::ZERO);
    while exits.contains(&None) {
        if elapsed > TIME_LIMIT {
            eprintln!("gave up after {} s: it takes a server and two clients", TIME_LIMIT.as_secs());
            return ExitCode::FAILURE;
        }
        let mut frame = FRAME;
        if is_real_time {
            std::thread::sleep((elapsed + FRAME).saturating_sub(started.elapsed()));
            frame = started.elapsed() - elapsed;
        }
        elapsed += frame;
        MockClock::advance(frame);
        for (app, exit) in apps.iter_mut().zip(&mut exits).filter(|(_, exit)| exit.is_none()) {
            app.insert_resource(TimeUpdateStrategy::ManualDuration(frame)).update();
            *exit = app.should_exit();
        }
    }
    if exits.iter().flatten().all(AppExit::is_success) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
