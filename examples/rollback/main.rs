//! Two processes play one game over UDP on loopback, and must end on the same checksum:
//! `cargo run --example rollback`.

use std::{
    error::Error,
    io::{BufRead, BufReader, Write, stdin},
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use bevy::prelude::*;
use bevy_ggrs::{
    ConfirmedFrameCount, LoadWorld, RollbackFrameCount, SaveWorld,
    ggrs::{Message, NonBlockingSocket},
    prelude::*,
};

mod game;

const LAST_FRAME: i32 = 600;

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    match std::env::args().nth(1) {
        Some(player) => play(player.parse()?),
        None => introduce_two_peers(),
    }
}

fn introduce_two_peers() -> Outcome {
    let mut peers = Vec::new();
    for player in ["0", "1"] {
        let mut peer = Command::new(std::env::current_exe()?)
            .arg(player)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(peer.stdout.take().ok_or("no pipe")?).lines();
        peers.push((lines.next().ok_or("a peer did not start")??, lines, peer));
    }
    for (index, address) in [peers[1].0.clone(), peers[0].0.clone()].iter().enumerate() {
        writeln!(peers[index].2.stdin.take().ok_or("no pipe")?, "{address}")?;
    }
    let mut checksums = Vec::new();
    for (_, mut lines, mut peer) in peers {
        checksums.push(lines.next().transpose()?);
        peer.wait()?;
    }
    match &checksums[..] {
        [Some(first), Some(second)] if first == second => {
            println!("both peers end frame {LAST_FRAME} on {first}")
        }
        _ => return Err(format!("the peers differ: {checksums:?}").into()),
    }
    Ok(())
}

#[derive(Resource, Default)]
struct Tally {
    checksum: u128,
    rollbacks: u32,
}

fn play(player: usize) -> Outcome {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.set_nonblocking(true)?;
    println!("{}", socket.local_addr()?);
    let other: SocketAddr = stdin().lines().next().ok_or("no peer's address on standard input")??.parse()?;

    let mut app = game::app();
    let session = SessionBuilder::<game::Config>::new()
        .with_fps(game::TICK_RATE)?
        .add_player(PlayerType::Local, player)?
        .add_player(PlayerType::Remote(other), 1 - player.min(1))?
        .start_p2p_session(Loopback(socket))?;
    app.insert_resource(Session::P2P(session))
        .init_resource::<Tally>()
        .add_systems(LoadWorld, |mut tally: ResMut<Tally>| tally.rollbacks += 1)
        .add_systems(SaveWorld, note_checksum.in_set(SaveWorldSystems::Snapshot));

    let started = Instant::now();
    while app.world().resource::<ConfirmedFrameCount>().0 < LAST_FRAME + 16 {
        if started.elapsed() > Duration::from_secs(60) {
            return Err("the other peer does not answer".into());
        }
        app.update();
        std::thread::sleep(Duration::from_millis(2 + 3 * player as u64));
    }
    let tally = app.world().resource::<Tally>();
    eprintln!("player {player}: checksum {:x} after {} rollbacks", tally.checksum, tally.rollbacks);
    println!("{:x}", tally.checksum);
    Ok(())
}

/// A frame is saved again after each rollback through it, so the last save is of the true inputs.
fn note_checksum(frame: Res<RollbackFrameCount>, checksum: Res<Checksum>, mut tally: ResMut<Tally>) {
    if frame.0 == LAST_FRAME {
        tally.checksum = checksum.0;
    }
}

/// The socket that comes with ggrs listens on every interface.
struct Loopback(UdpSocket);

impl NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        // ggrs sends again what is lost.
        let _ = serde_json::to_vec(message).map(|bytes| self.0.send_to(&bytes, address));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut buffer = [0; 1 << 14];
        let receive = || {
            let (length, from) = self.0.recv_from(&mut buffer).ok()?;
            Some((from, serde_json::from_slice(&buffer[..length]).ok()?))
        };
        std::iter::from_fn(receive).collect()
    }
}
