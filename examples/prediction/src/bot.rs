//! Stands in for a player: runs the course over and over, by what its own client shows.

use avian3d::prelude::Position;
use bevy::prelude::*;
use bevy_character_modules::prelude::*;
use lightyear::prelude::*;

use crate::{game::Player, netcode::LocalIntent, referee::Match};

/// It goes home this many ticks before the end, so that all stand still by then.
const HOMEWARD: u32 = 8 * 64;

/// A step that has taken this many seconds has gone wrong, as after a knock, and is given up.
const PATIENCE: f32 = 6.0;

const JUMP: &[IntentButton] = &[IntentButton::JUMP];
const SPRINT: &[IntentButton] = &[IntentButton::SPRINT];

enum Until {
    Arrived,
    In(&'static str),
    Seconds(f32),
}

struct Step {
    /// The x and z that it steers for.
    goal: Option<[f32; 2]>,
    held: &'static [IntentButton],
    until: Until,
}

const fn step(goal: Option<[f32; 2]>, held: &'static [IntentButton], until: Until) -> Step {
    Step { goal, held, until }
}

const COURSE: &[Step] = &[
    step(Some([0.0, -3.0]), &[], Until::Arrived),
    step(Some([0.0, -9.0]), JUMP, Until::In("LedgeGrab")),
    step(None, &[], Until::Seconds(1.0)),
    step(Some([0.0, -15.0]), &[], Until::In("Ladder")),
    step(Some([0.0, -15.0]), &[], Until::Arrived),
    step(Some([0.0, -23.0]), &[], Until::Arrived),
    step(None, &[], Until::Seconds(1.5)),
    step(None, JUMP, Until::Seconds(1.5)),
    step(Some([10.0, -23.0]), &[], Until::Arrived),
    step(Some([10.0, 6.0]), SPRINT, Until::Arrived),
    step(Some([0.0, 6.0]), SPRINT, Until::Arrived),
];

/// Off whatever it is on, to open ground.
const HOME: Step = step(Some([12.0, -12.0]), &[], Until::Arrived);

#[derive(Default)]
pub struct Progress {
    step: usize,
    seconds: f32,
    is_home: bool,
}

pub fn play(
    (time, timeline): (Res<Time>, Res<LocalTimeline>),
    game: Single<&Match>,
    own: Single<(&Player, &Position, &CharacterView), With<Predicted>>,
    mut intent: ResMut<LocalIntent>,
    mut progress: Local<Progress>,
) {
    let ((player, position, view), tick) = (*own, timeline.tick().0);
    let is_homeward = tick + HOMEWARD > game.end();
    intent.0.movement = Vec3::ZERO;
    if tick < game.start + 100 * player.0 as u32 || progress.is_home {
        return intent.0.hold_only(&[]);
    }
    let step = if is_homeward { &HOME } else { &COURSE[progress.step % COURSE.len()] };
    let way = step.goal.map_or(Vec2::ZERO, |goal| Vec2::from(goal) - position.0.xz());
    intent.0.movement = Vec3::new(way.x, 0.0, way.y).normalize_or_zero();
    intent.0.hold_only(step.held);
    if is_homeward && view.hold.is_some() {
        intent.0.tap(IntentButton::CROUCH);
    }

    progress.seconds += time.delta_secs();
    let is_done = match step.until {
        Until::Arrived => way.length() < 0.6,
        Until::In(state) => view.state == Some(state),
        Until::Seconds(seconds) => progress.seconds > seconds,
    };
    if is_done || (progress.seconds > PATIENCE && !is_homeward) {
        *progress = Progress { step: progress.step + 1, seconds: 0.0, is_home: is_homeward };
    }
}
