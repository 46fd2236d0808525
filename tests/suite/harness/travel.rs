//! How far a body may move in a tick, by the geometry and the tunables. The motor's own account of its
//! steps, pushes and crushes is not asked.

use avian3d::parry::{bounding_volume::Aabb, shape::SharedShape};
use bevy::prelude::*;
use bevy_character_modules::{
    platforming::{Wind, WindDrift},
    prelude::*,
    scenario::{Frame, Simulation},
};

use super::{
    checks::{MAX_OVERLAP, distance_to, float_step, local},
    modified::Modified,
};

/// Characters part, and a body widens, at this speed, in metres a second.
const GENTLE_SPEED: f32 = 1.5;

/// A body that is squeezed out from between two solids goes up to this many times as far as they close.
const SQUEEZE: f32 = 8.0;

/// Gaps are measured from points this far apart on the body's axis, in metres.
const SAMPLE_SPACING: f32 = 0.2;

/// A collider near a character.
pub struct Neighbour<'a> {
    pub shape: &'a SharedShape,
    pub bounds: Aabb,
    pub pose: Isometry3d,
    /// `None` if it is new, or has teleported.
    pub before: Option<Isometry3d>,
    /// The speed at which it conveys.
    pub belt: f32,
    pub is_character: bool,
    pub is_one_way: bool,
    /// The character holds it, and so is carried by it from any distance.
    pub is_held: bool,
}

impl Neighbour<'_> {
    /// The gap to a body without its skin, with the collider at a pose.
    fn gap(&self, pose: Isometry3d, frame: &Frame) -> f32 {
        let (radius, top) = (frame.view.radius, (frame.height - frame.view.radius).max(frame.view.radius));
        let (mut height, mut least) = (radius, f32::MAX);
        loop {
            let center = frame.position + frame.view.up * height;
            let distance = distance_to(self.shape, local(pose, center));
            least = least.min(distance);
            if height >= top {
                return least - radius;
            }
            // No point of the axis within `distance - least` of this one is nearer.
            height = (height + (distance - least).max(SAMPLE_SPACING)).min(top);
        }
    }
}

/// What is within a step of a body, in one tick.
#[derive(Default)]
pub struct Around {
    /// The travel of the first solid, and how far that of any other differs from it.
    travel: Option<Vec3>,
    closing: f32,
    /// How far any of them had already pressed into the body's skin.
    pressed: f32,
    /// The furthest that any of them went, or conveyed in a second.
    furthest: f32,
    belt: f32,
    /// The greatest speed that it has had from outside of late.
    pub inherited: f32,
    /// Its motor has been given another girth, which it may still be growing to.
    pub was_resized: bool,
    /// The part of its size by which modifiers may have changed it in this tick.
    pub growth: f32,
    has_character: bool,
    /// One has appeared in the body, or was in it.
    was_buried: bool,
    is_buried: bool,
}

impl Around {
    pub fn note(&mut self, neighbour: &Neighbour, last: &Frame, frame: &Frame, skin: f32, dt: f32) {
        let before = neighbour.before.unwrap_or(neighbour.pose);
        let travel_at = |height: f32| {
            let point = last.position + last.view.up * height;
            Vec3::from(neighbour.pose.transform_point(local(before, point))) - point
        };
        let travel = [travel_at(0.0), travel_at(last.height)]
            .into_iter()
            .max_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap();
        let reach = if last.view.hold.is_some() { 2.0 * last.view.radius } else { last.view.radius };
        // A very thin body still keeps its skin from things, and grows into them. Its skin also lifts
        // its centre, so a very low one reaches twice that overhead.
        let reach = if neighbour.is_held { f32::INFINITY } else { reach.max(2.0 * skin + GENTLE_SPEED * dt) };
        let half = (last.height.max(frame.height) / 2.0).max(frame.view.radius);
        let center = local(neighbour.pose, frame.position + frame.view.up * half);
        let furthest = reach + half + travel.length() + last.position.distance(frame.position);
        if center.distance(center.clamp(neighbour.bounds.mins, neighbour.bounds.maxs))
            > furthest + frame.view.radius
        {
            return;
        }
        let (was, is) = (neighbour.gap(before, last), neighbour.gap(neighbour.pose, frame));
        if was.min(is) > reach + travel.length() {
            return;
        }
        self.closing = self.closing.max(self.travel.get_or_insert(travel).distance(travel));
        self.furthest = self.furthest.max(travel.length());
        self.belt = self.belt.max(neighbour.belt);
        self.has_character |= neighbour.is_character;
        let buries = !neighbour.is_character && !neighbour.is_one_way;
        self.pressed = self.pressed.max(if buries { (skin - was).min(skin) } else { 0.0 });
        self.was_buried |= buries && was < 0.0;
        self.is_buried |= buries && is < 0.0;
    }
}

/// Where `is_trusted`, the game itself moves the body, and the view's `displaced` counts too.
pub fn hold(
    last: &Frame,
    frame: &Frame,
    around: &Around,
    simulation: &Simulation,
    is_trusted: bool,
    dt: f32,
) {
    let (view, tick) = (&frame.view, frame.tick);
    let character = simulation.world().entity(simulation.characters()[frame.character]);
    let Some(motor) = character.get::<CharacterMotor>() else { return };
    // To a locked body, its plane is a wall that stands still.
    let is_locked =
        frame.active.contains(&"PlaneLock") || character.contains::<avian3d::prelude::LockedAxes>();
    let closing = around.closing.max(if is_locked { around.furthest } else { 0.0 });
    assert!(
        !frame.events.contains(&"crushed") || around.is_buried || closing > 0.0,
        "tick {tick}: crushed by nothing"
    );

    // A level stride that meets a 45° slope is that much longer, and a wall may turn its end aside.
    let own = view.attempted_speed * std::f32::consts::SQRT_2 * dt;
    let drift = if frame.grounded && last.grounded && last.view.carrier.is_some() {
        0.0
    } else {
        around.inherited * dt
    };
    // Water carries as its bed does, however far down that is.
    let afloat = if last.state == Some("Swim") && view.carrier.is_some() {
        (frame.velocity - view.velocity).length() * dt
    } else {
        0.0
    };
    let modified = Modified { character, frames: [last, frame] };
    let is_blown = [last, frame].iter().any(|frame| frame.active.contains(&"WindDrift"));
    let blown = character.get::<WindDrift>().filter(|_| is_blown).map_or(0.0, |drift| {
        let winds = simulation.pieces().iter().filter_map(|&piece| simulation.world().get::<Wind>(piece));
        let on_foot = modified.most("WindDrift.ground_scale", drift.ground_scale);
        let scale = modified.most("WindDrift.air_scale", drift.air_scale).max(on_foot);
        winds.map(|wind| wind.0.length()).sum::<f32>() * scale * dt
    });
    let carried = around.furthest + around.belt * dt + afloat + blown;
    let is_widening = around.was_resized && around.travel.is_some();
    // A pinched body uses up its skin, and gets all of it back in the tick that a way out opens.
    let pressed = if closing > 0.0 { around.pressed } else { 0.0 };
    let pushed = SQUEEZE * (closing + pressed)
        + if around.has_character || is_widening { GENTLE_SPEED * dt } else { 0.0 }
        + if around.was_buried || last.view.crushed { frame.height + 2.0 * view.radius } else { 0.0 };
    let turned = frame.height * view.up.distance(last.view.up);
    // A body that hangs changes its size about its hands.
    let grown = last.view.hold.map_or(0.0, |hold| {
        let hands = (hold.point - last.position).dot(view.up).abs();
        (frame.height - last.height).abs().max(hands * around.growth)
    });
    let girth = modified.longest("motor.radius", motor.radius) + modified.longest("motor.skin", motor.skin);
    let sidestep = match frame.state {
        _ if around.travel.is_none() && frame.state != Some("AirMove") => 0.0,
        Some("WallRun" | "WallSlide") => 0.7 * girth,
        Some("AirMove") if last.view.velocity.dot(view.up) > 0.0 || last.grounded => character
            .get::<AirMove>()
            .map_or(0.0, |air| modified.longest("AirMove.corner_nudge", air.corner_nudge)),
        _ => 0.0,
    };
    let rest = MAX_OVERLAP + float_step(frame.position) + if is_trusted { view.displaced } else { 0.0 };
    let level = own + drift + carried + pushed + turned + grown + sidestep + rest;

    // A step or a snap is straight up or down, once in each stride, and ends on something.
    // Ground Move has stood within the tick, even where it came out of water and has walked off an edge.
    let has_stood = frame.grounded || last.grounded || matches!(frame.state, Some("Swim" | "GroundMove"));
    let is_borne = around.travel.is_some() && has_stood;
    let stride = 0.75 * if frame.modifiers.is_some() { view.radius.min(girth) } else { girth };
    let strides = (own / stride).ceil().max(1.0);
    let step_height = modified.longest("motor.step_height", motor.step_height);
    let step = if is_borne { strides * (step_height + 0.02).max(0.12) } else { 0.0 };
    let moved = frame.position - last.position;
    let rise = moved.dot(view.up);
    // Part of the way over an edge, the floor that bears the body is above its feet.
    let perch = last.view.ground.map_or(0.0, |ground| (ground.point - last.position).dot(view.up).max(0.0));
    let unexplained = (moved - view.up * rise.clamp(-step, step + perch)).length();
    assert!(
        unexplained <= level,
        "tick {tick}: moved {moved} where {level} m and a step of {step} m are accounted for, \
         from {:?} to {:?} with {:?}. The motor says {} m displaced, girth {} to {} of {girth}, height {} to {}",
        last.state,
        frame.state,
        frame.events,
        view.displaced,
        last.view.radius,
        view.radius,
        last.height,
        frame.height
    );
}
