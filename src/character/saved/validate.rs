//! Refusing a record that no character could have left, before any of it reaches one.

use bevy::{math::DVec3, prelude::*};

use super::{
    error::SaveError,
    record::{Command, Flight, Footing, Record, Size, State, WallHit, When},
};
use crate::geometry::tolerance::MAX_COORDINATE;

/// The most entries of any list.
const LONGEST_LIST: usize = 1024;

/// The most seconds on a clock, which leaves it able to count milliseconds.
const LATEST: f64 = 1e12;

/// No speed, acceleration or length that modules or the motor leave is this large.
const LARGEST: f32 = 1e12;

/// The largest body, in metres: the motor's limit times the largest factor of a modifier.
const LARGEST_BODY: f32 = 1e5;

/// How far the square of a direction's length may be from 1.
const UNIT_ROUNDING: f32 = 1e-4;

fn is_number(number: f32) -> bool {
    number.abs() < LARGEST
}

fn is_vector(vector: Vec3) -> bool {
    vector.abs().cmplt(Vec3::splat(LARGEST)).all()
}

fn is_place(place: Vec3) -> bool {
    place.abs().cmple(Vec3::splat(2.0 * MAX_COORDINATE)).all()
}

fn is_direction(vector: Vec3) -> bool {
    (vector.length_squared() - 1.0).abs() < UNIT_ROUNDING
}

/// The motor divides by the part of a floor's normal that is along up.
fn is_floor_normal(vector: DVec3, up: Vec3) -> bool {
    (0.25..2.0).contains(&vector.length_squared()) && vector.dot(up.as_dvec3()) > 1e-6
}

fn is_time(when: When) -> bool {
    !matches!(when, When::At(seconds) if !(-LATEST..LATEST).contains(&seconds))
}

fn is_size(Size { height, radius, skin }: Size) -> bool {
    [height, radius, skin].iter().all(|length| (0.0..=LARGEST_BODY).contains(length)) && radius > 0.0
}

fn is_footing(Footing { offset, normal, plane }: Footing, up: Vec3) -> bool {
    let is_normal = |normal| is_floor_normal(normal, up);
    offset.length() < f64::from(4.0 * LARGEST_BODY) && is_normal(normal) && plane.is_none_or(is_normal)
}

fn is_hit(hit: WallHit) -> bool {
    is_time(hit.at) && is_vector(hit.normal) && is_vector(hit.velocity)
}

/// A module may give a flight a delay or a free speed without end.
fn is_flight(flight: &Flight) -> bool {
    let cut = flight.cut.map_or(0.0, |(_, height)| height);
    is_number(flight.gravity_scale)
        && is_number(flight.control)
        && ![flight.control_delay, flight.free_speed, cut].into_iter().any(f32::is_nan)
}

fn is_command(command: &Command) -> bool {
    let is_usable = |vector: Vec3| vector.length_squared().is_finite();
    match *command {
        Command::Teleport { feet, velocity } => is_place(feet) && velocity.is_none_or(is_usable),
        Command::Face(vector) | Command::Nudge(vector) => is_usable(vector),
        Command::WriteVelocity { velocity, change } => is_usable(velocity) && change.is_finite(),
        Command::Start(_) | Command::LetGo | Command::Tell { .. } => true,
    }
}

impl Record {
    /// The intent is not checked: a tick takes any.
    pub fn validate(&self) -> Result<(), SaveError> {
        let (state, links) = (&self.state, &self.entities);
        let State { intent, gravity, .. } = state;
        let lengths = [
            state.modules.len(),
            state.presses.len(),
            state.commands.len(),
            state.flight.as_ref().map_or(0, |flight| flight.forbids.len()),
            state.ledger.as_ref().map_or(0, |ledger| ledger.longest()),
            intent.held.len().max(intent.pressed.len()),
            links.embedded_in.len().max(links.pickups.len()).max(links.of_modules.len()),
        ];
        if lengths.into_iter().any(|length| length > LONGEST_LIST) {
            return Err(SaveError::TooLarge);
        }

        let check = |is_valid: bool, part| is_valid.then_some(()).ok_or(SaveError::Invalid(part));
        let up = state.up.unwrap_or(Vec3::Y);
        check(is_place(state.feet.as_vec3()), "feet")?;
        check(is_direction(up) && state.wanted_up.is_none_or(|up| Dir3::new(up).is_ok()), "up")?;
        check(is_direction(state.facing) && state.facing.dot(up).abs() < 0.1, "facing")?;
        check([state.velocity, state.drift, state.carried].into_iter().all(is_vector), "a velocity")?;
        check(state.size.is_none_or(is_size), "size")?;
        check(state.scale.is_none_or(|scale| scale > 0.0 && is_number(scale)), "scale")?;
        check(state.ground.is_none_or(|ground| is_footing(ground, up)), "ground")?;
        check((0.0..LATEST).contains(&state.clock), "clock")?;
        let times = [state.grounded_at, state.flight_start, state.dropped_at, state.bumps_until].into_iter();
        let since = state.modules.iter().map(|module| module.since);
        check(times.chain(since).chain(state.presses.iter().map(|(_, at)| *at)).all(is_time), "a time")?;
        let pulls = [gravity.rising, gravity.falling.unwrap_or_default(), gravity.soft_speed];
        check(pulls.into_iter().all(is_number) && gravity.terminal_speed >= 0.0, "gravity")?;
        check(state.flight.as_ref().is_none_or(is_flight), "flight")?;
        let sums = [state.risen, state.fallen, state.carried_angle, state.untold_step];
        check(sums.into_iter().all(is_number) && is_vector(state.strayed), "a distance")?;
        check(state.hold.as_ref().is_none_or(|hold| is_place(hold.point) && is_vector(hold.normal)), "hold")?;
        check(state.wall_hit.is_none_or(is_hit) && state.blocked_by.is_none_or(is_hit), "a wall hit")?;
        let landing = state.landing.as_ref();
        check(
            landing.is_none_or(|it| is_time(it.at) && is_number(it.speed) && is_number(it.time_left)),
            "landing",
        )?;
        check(state.commands.iter().all(is_command), "a command")?;
        check(state.ledger.as_ref().is_none_or(|ledger| ledger.is_valid()), "ledger")
    }
}
