//! A client's part of the test: it keeps what it predicted and what the server said, and compares them.

use std::collections::{BTreeMap, BTreeSet};

use avian3d::prelude::Position;
use bevy::prelude::*;
use bevy_character_modules::{CharacterSystems, prelude::*, rules::Ledgers, saving::SavedCharacter};
use lightyear::prelude::*;

use crate::{
    bad_network::{BadNetwork, BytesReceived},
    game::Player,
    netcode::TICK,
    referee::{Ending, Match, SECONDS},
};

/// The ticks that a correction may take beyond a round trip: three by which inputs are early, two between the
/// server's packets, two more if one of those is lost, and a frame's wait at each end.
const FEW_TICKS: u32 = 9;

/// What each player must have been seen to do.
const FEATS: [&str; 4] = ["jump", "hang", "ladder", "platform"];
const OUT_OF_STAMINA: &str = "run out of stamina";

/// The ticks after the end by which the other player has been shown where it stopped.
const SETTLE: u32 = 64;

/// Checksums are by tick.
#[derive(Resource, Default)]
struct Log {
    /// As each tick was first played, and last.
    predicted: BTreeMap<u32, u64>,
    corrected: BTreeMap<u32, u64>,
    confirmed: BTreeMap<u32, u64>,
    /// The ticks that it has rolled back to.
    corrections: Vec<u32>,
    own_feats: BTreeSet<&'static str>,
    others_feats: BTreeSet<&'static str>,
    bytes: [usize; 2],
    /// The furthest that its character has been drawn from where it was, in metres.
    most_eased: f32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Log>()
        .add_systems(PreUpdate, note_correction.in_set(RollbackSystems::Prepare))
        .add_systems(FixedLast, note_tick)
        .add_systems(PostUpdate, (note_frame, judge).chain().after(CharacterSystems::Draw));
}

fn note_correction(manager: Res<PredictionManager>, mut log: ResMut<Log>) {
    log.corrections.extend(manager.get_rollback_start_tick().map(|tick| tick.0));
}

fn note_tick(
    timeline: Res<LocalTimeline>,
    own: Single<(&SavedCharacter, &ConfirmedHistory<SavedCharacter>), With<Predicted>>,
    mut log: ResMut<Log>,
) {
    let (saved, history) = *own;
    let checksum = saved.checksum();
    log.predicted.entry(timeline.tick().0).or_insert(checksum);
    log.corrected.insert(timeline.tick().0, checksum);
    for (tick, confirmed) in (0..history.len()).filter_map(|place| history.get_nth_present(place)) {
        // lightyear carries a state forward to the ticks for which none came.
        let is_new = |(&last, &checksum): (&u32, &u64)| tick.0 > last && confirmed.checksum() != checksum;
        if log.confirmed.last_key_value().is_none_or(is_new) {
            log.confirmed.insert(tick.0, confirmed.checksum());
        }
    }
}

fn feats(view: &CharacterView) -> impl Iterator<Item = &'static str> {
    let are_done = [
        view.flight == Some("jump"),
        view.phase == LedgeGrab::HANG,
        view.state == Some("Ladder"),
        view.carrier.is_some(),
    ];
    FEATS.into_iter().zip(are_done).filter_map(|(feat, is_done)| is_done.then_some(feat))
}

fn note_frame(
    (game, timeline, bytes): (Single<&Match>, Res<LocalTimeline>, Res<BytesReceived>),
    own: Single<(Entity, &CharacterView, &Transform, &Position), With<Predicted>>,
    others: Query<&CharacterView, With<Interpolated>>,
    ledgers: Ledgers,
    mut log: ResMut<Log>,
) {
    let ((character, view, drawn, position), tick) = (*own, timeline.tick().0);
    if tick < game.start {
        log.bytes = [bytes.0; 2];
    } else if tick <= game.end() {
        log.bytes[1] = bytes.0;
        let is_exhausted =
            ledgers.get(character).meter("stamina").is_some_and(|stamina| stamina.is_exhausted);
        log.own_feats.extend(feats(view).chain(is_exhausted.then_some(OUT_OF_STAMINA)));
        log.others_feats.extend(others.iter().flat_map(feats));
        log.most_eased = log.most_eased.max(drawn.translation.distance(position.0));
    }
}

fn judge(
    (game, timeline, network): (Single<&Match>, Res<LocalTimeline>, Res<BadNetwork>),
    own: Single<&Player, With<Predicted>>,
    other: Single<(&Player, &Transform), With<Interpolated>>,
    log: Res<Log>,
    mut exit: MessageWriter<AppExit>,
) {
    if game.endings.is_empty() || timeline.tick().0 < game.end() + SETTLE {
        return;
    }
    let Ending { knocked_at, ref missed_inputs, checksum, .. } = game.endings[own.0];
    let limit = network.round_trip.div_duration_f32(TICK).ceil() as u32 + FEW_TICKS;
    let follows = |tick: u32, cause: u32| (cause..cause + limit).contains(&tick);
    let has_cause = |tick: u32| missed_inputs.iter().chain([&knocked_at]).any(|&cause| follows(tick, cause));

    let confirmed = log.confirmed.range(game.start..=game.end());
    let is_wrong = |(tick, checksum): &(&u32, &u64)| log.predicted.get(tick) != Some(checksum);
    let wrong = Vec::from_iter(confirmed.clone().filter(is_wrong).map(|(&tick, _)| tick));
    let corrections = Vec::from_iter(log.corrections.iter().copied().filter(|&tick| tick >= game.start));
    let needless = corrections.iter().filter(|&&tick| !has_cause(tick)).count();
    let agrees_at = confirmed.clone().find(|it| *it.0 >= knocked_at && !is_wrong(it)).map(|(&tick, _)| tick);
    let recovery = agrees_at.map_or(u32::MAX, |tick| tick - knocked_at);

    let name = format!("client {}", own.0);
    println!(
        "{name}: {} corrections, {needless} of them needless; {} of {} states from the server were mispredicted",
        corrections.len(),
        wrong.len(),
        confirmed.count(),
    );
    println!("{name}: the server lacked {} inputs", missed_inputs.len());
    println!(
        "{name}: agreed again {recovery} ticks after its knock (limit {limit}), eased over {:.2} m",
        log.most_eased
    );
    println!("{name}: {} bytes a second from the server", (log.bytes[1] - log.bytes[0]) / SECONDS as usize);

    let checks = [
        (needless == 0 && wrong.iter().all(|&tick| has_cause(tick)), "mispredicted with no cause"),
        (missed_inputs.len() <= SECONDS as usize, "lost too many inputs to tell anything"),
        (wrong.iter().any(|&tick| follows(tick, knocked_at)), "was not knocked"),
        (recovery <= limit, "took too long to agree after its knock"),
        (log.corrected.get(&game.end()) == Some(&checksum), "ended on another state than the server"),
        (
            other.1.translation.distance(game.endings[other.0.0].position) < 1e-4,
            "shows the other player elsewhere",
        ),
        (log.own_feats.len() > FEATS.len(), "did not do all of the course"),
        (log.others_feats.len() == FEATS.len(), "did not see the other player do all of the course"),
    ];
    let faults = Vec::from_iter(checks.into_iter().filter(|(holds, _)| !holds));
    faults.iter().for_each(|(_, fault)| eprintln!("{name} {fault}"));
    if faults.is_empty() {
        println!("{name}: ended on the server's state, {checksum:016x}");
    }
    exit.write(if faults.is_empty() { AppExit::Success } else { AppExit::error() });
}
