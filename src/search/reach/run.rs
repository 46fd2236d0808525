//! One short run of random play from a state.

use bevy::prelude::*;
use fastrand::Rng;

use super::{
    roaming::Roamer,
    site::{Hands, Site, State},
};
use crate::{
    character::CharacterSnapshot,
    search::tape::{Input, Tape},
};

/// A run stops at its first rest after about this long, and anyhow after the second. In seconds.
const LENGTH: (f32, f32) = (1.5, 20.0);

/// A run keeps itself as it was this many ticks ago, to leap from an edge that it has run off.
const REGRET: u32 = 16;

/// One that is this far outside all that is solid, in metres, has left the level: below it, and anywhere else.
const OUTSIDE: (f32, f32) = (4.0, 60.0);

/// What a run is for.
#[derive(Clone, Copy)]
pub(super) struct Errand {
    pub seed: u64,
    pub target: Option<Vec3>,
    /// From 0 to 1, how much it does that is needless.
    pub whim: f32,
    /// Its length, against the usual.
    pub length: f32,
    /// It first stands still for a whole round of the platforms that are near.
    pub is_patient: bool,
}

/// What is told of a run. It may go back on what it has told.
pub(super) trait Witness {
    /// After `ticks` ticks of the run. Returns whether it should go on.
    fn see(&mut self, ticks: u32, body: &CharacterSnapshot, input: Input, hands: &Hands) -> bool;

    /// What it has seen after `ticks` has not happened.
    fn forget_after(&mut self, ticks: u32);
}

pub(super) struct Ran {
    pub tape: Tape,
    /// Where it left the level, if it did.
    pub exit: Option<Vec3>,
}

#[derive(Clone)]
struct Moment {
    body: CharacterSnapshot,
    roamer: Roamer,
    has_hit: bool,
    ticks: u32,
}

pub(super) fn run(
    site: &Site,
    hands: &mut Hands,
    from: &State,
    errand: Errand,
    witness: &mut impl Witness,
) -> Ran {
    let (mut rng, player) = (Rng::with_seed(errand.seed), hands.player());
    let mut roamer = Roamer::new(rng.fork(), player, errand.target, errand.whim);
    let near = site.clockwork.iter().filter(|it| {
        it.bounds.closest_point(from.body.position()).distance(from.body.position().into()) < 8.0
    });
    if let Some(period) =
        near.map(|it| it.period).reduce(f32::max).filter(|_| errand.is_patient || rng.f32() < 0.35)
    {
        roamer.sets_off = player.ticks(period.min(120.0) * if errand.is_patient { 1.0 } else { rng.f32() });
    }
    let [usual, longest] = [LENGTH.0 * errand.length * (0.5 + rng.f32()), LENGTH.1 * errand.length.max(1.0)]
        .map(|it| roamer.sets_off + player.ticks(it));
    let mut now = Moment { body: from.body.clone(), roamer, has_hit: false, ticks: 0 };
    let (mut inputs, mut past, mut settled) = (Vec::<Input>::new(), [now.clone(), now.clone()], 0);
    let (mut exit, mut has_left, mut resting) = (None, false, 0);
    while now.ticks < longest && !has_left {
        let was_grounded = now.body.view().grounded;
        let input =
            now.roamer.input(now.ticks, inputs.last().copied().unwrap_or(from.input), &now.body, now.has_hit);
        now.has_hit = hands.step(&mut now.body, input, from.trail.ticks + now.ticks);
        now.ticks += 1;
        inputs.push(input);
        let (view, feet) = (now.body.view(), now.body.position());
        let has_dropped = was_grounded
            && !view.grounded
            && input.pressed == 0
            && view.velocity.y <= 0.0
            && view.hold.is_none();
        if has_dropped
            && now.ticks > settled
            && now.roamer.regret(now.ticks - 1, past[0].ticks.max(now.roamer.sets_off))
        {
            past[0].roamer.learn_from(&now.roamer);
            (settled, now) = (now.ticks + REGRET, past[0].clone());
            past[1].clone_from(&now);
            inputs.truncate(now.ticks as usize);
            witness.forget_after(now.ticks);
            continue;
        }
        if !witness.see(now.ticks, &now.body, input, hands) {
            break;
        }
        let beyond = feet - Vec3::from(site.bounds.closest_point(feet));
        let is_outside = beyond.xz().length() > view.radius + 0.1 || beyond.y < -view.height;
        exit = if is_outside { exit.or(Some(feet - beyond)) } else { None };
        has_left = beyond.y < -OUTSIDE.0 - view.height || beyond.length() > OUTSIDE.1 || !feet.is_finite();
        // A climb goes on for as long as it gets higher.
        let is_at_rest =
            view.grounded || (view.progress == 0.0 && view.flight.is_none() && view.velocity.y < 0.05);
        // So does a slow crossing toward a target, as on a beam.
        let is_crossing = errand.target.is_some() && view.hold.is_some() && view.speed > 0.2;
        resting = if is_at_rest && !is_crossing { resting + 1 } else { 0 };
        if now.ticks >= usual && resting >= 4 {
            break;
        }
        if now.ticks.is_multiple_of(REGRET) && view.grounded {
            past.swap(0, 1);
            past[1].clone_from(&now);
        }
    }
    Ran { tape: inputs.into_iter().collect(), exit: exit.filter(|_| has_left) }
}
