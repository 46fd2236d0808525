//! What a module is handed: the body, the clock, and what other modules have told it.

use std::{
    any::Any,
    cell::{Cell, RefCell},
};

use bevy::prelude::*;

use super::{
    Board, CharacterEvent, Emissions, Flight, Gravity, Hold, Ink, Intent, Landing, Letter, Missed, Moment,
    Notes, Slot, Stroke, WallHit,
};
use crate::{
    field::IntentButton,
    motor::{CharacterMotor, Ground, Mover},
    scenery::Solid,
};

/// Added to every timing window, in seconds, so that one of exactly some ticks includes the last.
const CLOCK_ROUNDING: f32 = 1e-5;

/// No body is taller and no probe reaches further, in metres.
pub(super) const LONGEST: f32 = 1000.0;

/// The modules that work on one character.
pub(crate) trait Peers: Sync {
    fn tunables(&self, name: &str) -> Option<&dyn Any>;
    fn lowest_height(&self) -> Option<f32>;
    /// The button that a rule has put in the place of one.
    fn rebound(&self, rule: usize, button: IntentButton) -> IntentButton;
}

/// A module's whole view of its character and the world, for one tick.
///
/// Vectors are in world space. "Horizontal" and "level" mean at right angles to the character's
/// [`up`](Self::up).
pub struct Context<'a> {
    pub(crate) mover: Mover<'a>,
    pub(crate) board: &'a mut Board,
    pub(crate) notes: Notes,
    pub(crate) events: &'a mut Vec<CharacterEvent>,
    pub(crate) intent: &'a Intent,
    pub(crate) peers: &'a dyn Peers,
    /// The buttons that modifiers hide.
    pub(crate) blocked: &'a [IntentButton],
    /// The rule that gives other buttons to the module that is acting.
    pub(crate) rebinder: Cell<Option<usize>>,
    pub(crate) received: &'a [Letter],
    pub(crate) emissions: &'a mut Emissions,
    pub(crate) strokes: RefCell<Vec<Stroke>>,
    pub(crate) is_drawing: Cell<bool>,
    pub(crate) missed: Cell<Missed>,
}

/// The clock.
impl Context<'_> {
    /// The length of this tick, in seconds. Never zero.
    pub fn dt(&self) -> f32 {
        self.mover.dt as f32
    }

    /// The number of equal parts to steer this tick in, where one step would be coarse: 1 from 60 Hz up.
    pub fn substeps(&self) -> u8 {
        const LONG_TICK: f32 = 1.0 / 59.5;
        const SUBSTEP: f32 = 1.0 / 240.0;
        if self.dt() > LONG_TICK { (self.dt() / SUBSTEP).round() as u8 } else { 1 }
    }

    /// This tick, on the character's clock.
    pub fn now(&self) -> Moment {
        self.board.now
    }

    /// The seconds since a moment: zero in the same tick, infinite for "never".
    pub fn since(&self, moment: Moment) -> f32 {
        (self.board.now.0 - moment.0) as f32
    }

    /// Whether a moment was at most `seconds` ago. Every timing window is this one.
    pub fn within(&self, seconds: f32, moment: Moment) -> bool {
        self.since(moment) <= seconds + CLOCK_ROUNDING
    }

    /// Whether a moment was at least `seconds` ago. Every delay is this one.
    pub fn has_passed(&self, seconds: f32, moment: Moment) -> bool {
        self.since(moment) >= seconds - CLOCK_ROUNDING
    }

    /// The seconds that the module in the Movement slot has run before this tick.
    pub fn state_time(&self) -> f32 {
        self.board.running[Slot::Movement as usize].map_or(0.0, |running| self.since(running.since))
    }

    /// Whether the module in the Movement slot is in its first two ticks. A state that depends
    /// on a contact should last that long, or it flickers where the contact does.
    pub fn just_started(&self) -> bool {
        self.state_time() < 1.5 * self.dt()
    }
}

/// The body.
impl Context<'_> {
    /// The motor's tunables.
    pub fn motor(&self) -> &CharacterMotor {
        &self.mover.body.motor
    }

    /// Which way is up.
    pub fn up(&self) -> Vec3 {
        self.mover.body.up
    }

    /// The horizontal part of a vector.
    pub fn horizontal(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up())
    }

    /// The same as [`horizontal`](Self::horizontal).
    pub fn level(&self, vector: Vec3) -> Vec3 {
        self.horizontal(vector)
    }

    /// Where the feet are.
    pub fn feet(&self) -> Vec3 {
        self.mover.body.feet.as_vec3()
    }

    /// The point on the body's axis at a height over the feet.
    pub fn at_height(&self, height: f32) -> Vec3 {
        self.feet() + self.up() * height
    }

    /// How far a point is over the feet.
    pub fn height_of(&self, point: Vec3) -> f32 {
        (point - self.feet()).dot(self.up())
    }

    /// The body's height now.
    pub fn height(&self) -> f32 {
        self.mover.body.height
    }

    /// From the body's axis to a wall that it touches: its radius and its skin.
    pub fn girth(&self) -> f32 {
        self.mover.body.girth()
    }

    /// The horizontal direction that the body faces.
    pub fn facing(&self) -> Vec3 {
        self.mover.body.facing
    }

    /// The body's own velocity, without what a carrier adds. Level while it is grounded.
    pub fn velocity(&self) -> Vec3 {
        self.mover.body.velocity
    }

    /// The horizontal part of that velocity.
    pub fn horizontal_velocity(&self) -> Vec3 {
        self.horizontal(self.velocity())
    }

    /// The same as [`horizontal_velocity`](Self::horizontal_velocity).
    pub fn level_velocity(&self) -> Vec3 {
        self.horizontal_velocity()
    }

    /// The velocity of a solid, at the body.
    pub fn velocity_of(&self, solid: &Solid) -> Vec3 {
        self.mover.velocity_of(solid, self.mover.capsule().a).as_vec3()
    }

    /// The velocity of a solid, at a point.
    pub fn velocity_at(&self, solid: &Solid, point: Vec3) -> Vec3 {
        self.mover.velocity_of(solid, point.as_dvec3()).as_vec3()
    }

    /// The body's velocity as a solid sees it.
    pub fn velocity_relative_to(&self, solid: &Solid) -> Vec3 {
        self.mover.velocity_relative_to(solid, self.mover.capsule().a)
    }

    /// Its velocity in the world: its own, its drift, and its carrier's.
    pub fn world_velocity(&self) -> Vec3 {
        self.mover.body.world_velocity()
    }

    /// The velocity that it has from outside, beside its own.
    pub fn drift(&self) -> Vec3 {
        self.mover.body.drift
    }

    /// The part of its own velocity along up.
    pub fn upward_speed(&self) -> f32 {
        self.velocity().dot(self.up())
    }

    /// What the body stands on.
    pub fn ground(&self) -> Option<Ground> {
        self.mover.body.ground()
    }

    /// Whether it stands on anything.
    pub fn is_grounded(&self) -> bool {
        self.mover.body.footing.is_some()
    }
}

/// What modules tell each other.
impl Context<'_> {
    /// When the module of this name, or one that provides it, started, if it runs.
    pub fn running_since(&self, name: &str) -> Option<Moment> {
        self.board.all_running().find(|running| running.info.meets(name)).map(|running| running.since)
    }

    /// Whether the module of this name, or one that provides it, runs.
    pub fn is_running(&self, name: &str) -> bool {
        self.running_since(name).is_some()
    }

    /// Whether a module in the Carry slot moves the character with its support.
    pub fn is_carried(&self) -> bool {
        self.board.running[Slot::Carry as usize].is_some()
    }

    /// Whether the state that runs allows no stance.
    pub fn stances_vetoed(&self) -> bool {
        self.board.vetoer().is_some()
    }

    /// The factor that this tick's stance and passive modules put on walking speed.
    pub fn speed_scale(&self) -> f32 {
        self.notes.speed_scale * self.notes.passive_speed_scale
    }

    /// Sets this module's part of that factor, for this tick. Those of passive modules multiply each other
    /// and the stance's.
    pub fn set_speed_scale(&mut self, scale: f32) {
        self.notes.speed_scale = scale;
    }

    /// Asks for a height, for this tick. The body shrinks at once and grows where there is room.
    pub fn set_stance_height(&mut self, height: f32) {
        self.notes.stance_height = height.is_finite().then(|| height.clamp(0.0, LONGEST));
    }

    /// How the character falls, before any flight's own scale.
    pub fn gravity(&self) -> Gravity {
        self.board.gravity
    }

    /// Publishes that. An air module does so when it observes. If several do, the one that would run
    /// in the air counts.
    pub fn set_gravity(&mut self, gravity: Gravity) {
        self.notes.replaced_gravity.get_or_insert(self.board.gravity);
        self.board.gravity = gravity;
    }

    /// The flight that it is in. [`Flight::FALL`] on the ground and on a hold.
    pub fn flight(&self) -> &Flight {
        &self.board.flight
    }

    /// When that flight began.
    pub fn flight_start(&self) -> Moment {
        self.board.flight_start
    }

    /// The last tick that began on the ground.
    pub fn grounded_at(&self) -> Moment {
        self.board.grounded_at
    }

    /// The last landing.
    pub fn landing(&self) -> Landing {
        self.board.landing
    }

    /// The hit with which the body last came against a wall.
    pub fn wall_hit(&self) -> Option<WallHit> {
        self.board.wall_hit
    }

    /// What stopped the body in the last tick, if anything did.
    pub fn blocked_by(&self) -> Option<WallHit> {
        self.board.blocked_by
    }

    /// What the character hangs on.
    pub fn hold(&self) -> Option<Hold> {
        self.board.hold
    }

    /// Takes or moves the hold, which leaves the ground. It lasts while a holding state runs.
    pub fn set_hold(&mut self, hold: Hold) {
        self.mover.take_off();
        self.mover.body.drift = Vec3::ZERO;
        self.board.hold = Some(hold);
    }

    /// Gives up the hold, with no flight: for a body that stands.
    pub fn release_hold(&mut self) {
        self.board.hold = None;
    }

    /// Says that the hold hangs by a line from a point, in this tick. Figures and models are drawn with that line.
    pub fn set_tether(&mut self, point: Vec3) {
        self.notes.tether = Some(point).filter(|point| point.is_finite());
    }

    /// Counts this tick as one on the ground, so that a late jump in a plain fall still works.
    pub fn start_coyote_time(&mut self) {
        self.board.grounded_at = self.board.now;
    }

    /// Says that the state can go no further the way that it is steered. In the next tick, a state that
    /// [`takes_over`](super::ModuleInfo::takes_over) may start in its place, whatever its priority.
    pub fn offer_hold(&mut self) {
        self.board.is_hold_offered = true;
    }

    /// The hold that another state has offered, while a state that takes over is asked to start.
    pub fn offered_hold(&self) -> Option<Hold> {
        self.hold().filter(|_| self.board.is_hold_offered)
    }

    /// The volume that bore the body in the last tick, such as water.
    pub fn afloat_in(&self) -> Option<Entity> {
        self.board.afloat_in
    }

    /// Says that a volume bears the body in this tick. It then counts as support, as the ground does.
    pub fn set_afloat(&mut self, volume: &Solid) {
        self.board.afloat_in = Some(volume.collider);
    }

    /// Tells animation which part of the state this tick is in, and how far through it, from 0 to 1.
    pub fn set_phase(&mut self, phase: &'static str, progress: f32) {
        self.notes.phase = (phase, progress.clamp(0.0, 1.0));
    }

    /// The phase that was set in the last tick.
    pub fn last_phase(&self) -> &'static str {
        self.board.last_phase
    }

    /// Sends the game a [`CharacterEvent::Custom`].
    pub fn announce(&mut self, event: &'static str) {
        self.events.push(CharacterEvent::Custom(event));
    }

    /// Draws a limit, a reach or a target while the module is selected in the editor.
    pub fn draw(&self, from: Vec3, to: Vec3, label: &'static str) {
        self.stroke(from, to, Ink::Guide, label);
    }

    /// Writes a name beside the last probe that was drawn.
    pub fn label_probe(&self, label: &'static str) {
        if let Some(stroke) = self.strokes.borrow_mut().last_mut().filter(|_| self.is_drawing.get()) {
            stroke.label = label;
        }
    }

    pub(super) fn stroke(&self, from: Vec3, to: Vec3, ink: Ink, label: &'static str) {
        if self.is_drawing.get() {
            self.strokes.borrow_mut().push(Stroke { from, to, ink, label });
        }
    }
}
