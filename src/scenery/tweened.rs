//! Colliders that the game moves once a frame, by a tween or an animation, and not once a tick.
//!
//! A tick finds such a one where the last frame left it: it has jumped, or not moved at all. So
//! characters meet it where it will be at the time of the tick, going on as it did between the last
//! two frames.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        change_detection::Tick,
        entity::EntityHashMap,
        system::{SystemChangeTick, SystemParam},
    },
    math::{DQuat, DVec3},
    prelude::*,
    transform::helper::TransformHelper,
};

use super::{
    motion::Motion,
    solid::{IsCharacter, Isometry},
};

/// Its speed is taken to grow by this factor in a frame at most, so that one jump is no velocity.
const MOST_GAIN: f64 = 2.0;

/// One that is moved this many seconds apart at most, by a timer or a network, moves steadily.
const LONGEST_STEP: f64 = 0.15;

/// It is forgotten once it has stood still for this many seconds.
const FORGET_AFTER: f64 = 0.5;

/// avian takes a `Transform` as it is but for this distance, in metres, and this angle, in radians.
const SAME_PLACE: f32 = 1e-3;
const SAME_TURN: f32 = 3e-3;

/// The furthest that one is looked for from its place in avian's trees, in metres.
const MOST_LEAD: f64 = 5.0;

/// A velocity and a spin, each for one second of the frames' clock.
#[derive(Clone, Copy, Default)]
struct Rates {
    velocity: DVec3,
    spin: DVec3,
}

#[derive(Clone)]
struct Track {
    /// Where the last frame left it.
    sample: Isometry,
    /// The seconds from that frame to the end of the latest tick.
    age: f64,
    /// Between the last two frames.
    measured: Rates,
    /// As it is taken to go on.
    expected: Rates,
    /// From its origin to its furthest point.
    radius: f64,
    still_for: f64,
    /// How long it may be still without having stopped, if it is moved only in some frames.
    pause: f64,
    /// Whether avian has it where the frame left it. If not, something else moves it too.
    is_followed: bool,
    /// Whether avian's interpolation has been switched off for it.
    is_uneased: bool,
}

impl Track {
    fn new(sample: Isometry) -> Self {
        let [measured, expected] = [Rates::default(); 2];
        Self {
            sample,
            age: 0.0,
            measured,
            expected,
            radius: 0.0,
            still_for: 0.0,
            pause: 0.0,
            is_followed: false,
            is_uneased: false,
        }
    }

    fn note(&mut self, pose: Isometry, frame: f64) {
        let is_in_steps = self.still_for > frame && self.still_for <= LONGEST_STEP;
        let dt = if is_in_steps { self.still_for } else { frame };
        self.pause = if is_in_steps { dt + frame } else { 0.0 };
        let turn = pose.rotation() * self.sample.rotation().inverse();
        let velocity = (pose.position() - self.sample.position()) / dt;
        let spin = (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() / dt;
        self.expected = Rates {
            velocity: velocity.clamp_length_max(MOST_GAIN * self.measured.velocity.length()),
            spin: spin.clamp_length_max(MOST_GAIN * self.measured.spin.length()),
        };
        self.measured = Rates { velocity, spin };
        self.sample = pose;
        self.still_for = 0.0;
    }

    fn pose(&self) -> Isometry {
        let position = self.sample.position() + self.expected.velocity * self.age;
        let rotation = DQuat::from_scaled_axis(self.expected.spin * self.age) * self.sample.rotation();
        Isometry::new(position.as_vec3(), rotation.as_quat())
    }
}

/// Every body and collider that frames have moved lately.
#[derive(Resource, Clone, Default)]
pub(crate) struct Tweened {
    tracks: EntityHashMap<Track>,
    /// The length of the latest tick on the frames' clock, which avian's may run slower than.
    tick_length: f64,
    /// The furthest that any is from where avian has it.
    pub(super) lead: f64,
    /// The change ticks at which this frame began, and its ticks began and ended. What is written outside
    /// the ticks is the frame's own.
    frame_began: Tick,
    ticks_began: Tick,
    ticks_ended: Tick,
}

impl Tweened {
    /// Whether a change was made in this frame, after its ticks.
    pub fn is_after_ticks(&self, change: Tick, now: Tick) -> bool {
        change.is_newer_than(self.ticks_ended, now)
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.tracks.is_empty()
    }

    /// Whether frames move this body or collider itself.
    pub fn moves(&self, entity: Entity) -> bool {
        self.followed(entity).is_some()
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.tracks.keys().copied()
    }

    fn followed(&self, entity: Entity) -> Option<&Track> {
        self.tracks.get(&entity).filter(|track| track.is_followed)
    }

    /// Goes on to the next tick.
    pub(super) fn advance(&mut self, tick_length: f64) {
        self.tick_length = tick_length;
        self.lead = 0.0;
        for track in self.tracks.values_mut() {
            track.age += tick_length;
            let speed = track.expected.velocity.length() + track.expected.spin.length() * track.radius;
            self.lead = self.lead.max((speed * track.age.abs()).min(MOST_LEAD));
        }
    }

    /// Where characters meet what avian has at `pose`, if frames move it.
    pub(super) fn pose(&mut self, entity: Entity, pose: Isometry) -> Option<Isometry> {
        let track = self.tracks.get_mut(&entity)?;
        let rounding = SAME_PLACE + 4.0 * f32::EPSILON * pose.position.length();
        track.is_followed = track.sample.position.distance(pose.position) <= rounding
            && (track.sample.rotation().angle_between(pose.rotation()) as f32) <= SAME_TURN;
        track.is_followed.then(|| track.pose())
    }

    /// How it moves on avian's clock, whose ticks last `dt`, and the point that it turns about. This
    /// leaves out the jump with which each frame corrects what was expected.
    pub(super) fn motion(&self, entity: Entity, dt: f64) -> Option<(DVec3, Motion)> {
        let track = self.followed(entity)?;
        let [velocity, spin] = [track.expected.velocity, track.expected.spin]
            .map(|rate| (rate * self.tick_length / dt).as_vec3());
        Some((track.pose().position(), Motion::steady(velocity, spin)))
    }
}

/// Runs after the frame's ticks, and after all that draws between them.
pub(crate) fn note_ticks_ended(mut tweened: ResMut<Tweened>, ticks: SystemChangeTick) {
    tweened.ticks_ended = ticks.this_run();
}

/// Runs after each tick. What a rollback writes, in ticks that it plays again before the frame's own, is no tween.
pub(crate) fn note_replayed_tick(mut tweened: ResMut<Tweened>, ticks: SystemChangeTick) {
    if !tweened.ticks_began.is_newer_than(tweened.ticks_ended, ticks.this_run()) {
        tweened.frame_began = ticks.this_run();
    }
}

type IsEased = Or<(
    With<TranslationInterpolation>,
    With<RotationInterpolation>,
    With<TranslationExtrapolation>,
    With<RotationExtrapolation>,
)>;
type HasMoved = Or<(Changed<GlobalTransform>, Changed<Transform>, Changed<Position>, Changed<Rotation>)>;

/// Tells where the game has put a body or a collider outside the ticks.
#[derive(SystemParam)]
pub(crate) struct Writes<'w, 's> {
    poses: Query<'w, 's, (Ref<'static, Position>, Ref<'static, Rotation>, Option<&'static ColliderOf>)>,
    bodies: Query<
        'w,
        's,
        (&'static RigidBody, &'static LinearVelocity, &'static AngularVelocity, Has<IsCharacter>),
    >,
    transforms: Query<'w, 's, Ref<'static, Transform>>,
    parents: Query<'w, 's, &'static ChildOf>,
    helper: TransformHelper<'w, 's>,
    ticks: SystemChangeTick,
}

impl Writes<'_, '_> {
    /// Its pose, if that was written after one change tick and before another.
    fn pose(&self, entity: Entity, after: Tick, before: Tick) -> Option<Isometry> {
        let now = self.ticks.this_run();
        let is_within = |change: Tick| change.is_newer_than(after, now) && !change.is_newer_than(before, now);
        let (position, rotation, of) = self.poses.get(entity).ok()?;
        let body = of.map_or(entity, |of| of.body);
        let moves_itself = self.bodies.get(body).is_ok_and(|(kind, velocity, spin, is_character)| {
            is_character || kind.is_dynamic() || (kind.is_kinematic() && (velocity.0, spin.0) != default())
        });
        if moves_itself || position.added().is_newer_than(after, now) {
            return None;
        }
        // A child collider goes with its body, so only what is under that counts.
        let branch = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let mut branch = branch.take_while(|&link| link != body || body == entity);
        let pose = if is_within(position.last_changed()) || is_within(rotation.last_changed()) {
            Isometry::new(position.0, rotation.0)
        } else if branch
            .any(|link| self.transforms.get(link).is_ok_and(|local| is_within(local.last_changed())))
        {
            Isometry::of(&self.helper.compute_global_transform(entity).ok()?.compute_transform())
        } else {
            return None;
        };
        (pose.position.is_finite() && pose.quat().is_normalized()).then_some(pose)
    }
}

/// Notes, before a frame's ticks, where it has put those that it is known to move by then.
pub(crate) fn sample_before_ticks(
    (time, fixed): (Res<Time<Virtual>>, Res<Time<Fixed>>),
    bodies: Query<
        Entity,
        (With<RigidBody>, Or<(Changed<Transform>, Changed<Position>)>, Without<IsCharacter>),
    >,
    writes: Writes,
    mut tweened: ResMut<Tweened>,
) {
    let (dt, now) = (time.delta_secs_f64(), writes.ticks.this_run());
    tweened.ticks_began = now;
    let frame_began = tweened.frame_began;
    for (&entity, track) in tweened.tracks.iter_mut().filter(|_| dt > 0.0) {
        track.still_for += dt;
        if let Some(pose) = writes.pose(entity, frame_began, now) {
            track.note(pose, dt);
            track.age = -fixed.overstep().as_secs_f64() - dt;
        }
    }
    // The ticks write over a body's pose, and would hide this from the end of the frame.
    for (body, pose) in bodies.iter().filter_map(|body| Some((body, writes.pose(body, frame_began, now)?))) {
        tweened.tracks.entry(body).or_insert_with(|| Track::new(pose));
    }
}

/// Notes, once a frame has ended, where it has put what.
pub(crate) fn sample_tweened(
    (time, fixed): (Res<Time<Virtual>>, Res<Time<Fixed>>),
    moved: Query<(Entity, Ref<Position>, &Rotation), (HasMoved, Without<IsCharacter>)>,
    writes: Writes,
    (bounds, colliders): (Query<&ColliderAabb>, Query<&RigidBodyColliders>),
    eased: Query<(), (IsEased, Without<NoTransformEasing>)>,
    (mut tweened, mut commands): (ResMut<Tweened>, Commands),
) {
    let (dt, now) = (time.delta_secs_f64(), writes.ticks.this_run());
    let frame_began = std::mem::replace(&mut tweened.frame_began, now);
    if dt == 0.0 {
        return;
    }
    let Tweened { ticks_began, ticks_ended, ref mut tracks, .. } = *tweened;
    for (entity, position, rotation) in &moved {
        let (known, is_known) = (Isometry::new(position.0, rotation.0), tracks.contains_key(&entity));
        let late = writes.pose(entity, ticks_ended, now);
        let Some(pose) = late.or_else(|| writes.pose(entity, frame_began, ticks_began)) else { continue };
        if !is_known && late == Some(known) && !position.last_changed().is_newer_than(ticks_ended, now) {
            continue;
        }
        let track = tracks.entry(entity).or_insert_with(|| Track::new(late.map_or(pose, |_| known)));
        if late.is_some() {
            track.note(pose, dt);
        }
        let parts =
            std::iter::once(entity).chain(colliders.get(entity).into_iter().flat_map(|all| all.iter()));
        let reach = |aabb: &ColliderAabb| {
            (aabb.min - pose.position).abs().max((aabb.max - pose.position).abs()).length()
        };
        track.radius = bounds.iter_many(parts).map(reach).fold(0.0, f32::max).into();
        // avian's interpolation would put it back before each tick.
        if is_known && eased.contains(entity) {
            track.is_uneased = true;
            commands.entity(entity).try_insert(NoTransformEasing);
        }
    }
    tracks.retain(|&entity, track| {
        track.age = track.still_for - fixed.overstep().as_secs_f64();
        if track.still_for > track.pause {
            [track.measured, track.expected] = [Rates::default(); 2];
        }
        let is_forgotten = track.still_for > FORGET_AFTER;
        if let Ok(mut entity) = commands.get_entity(entity)
            && is_forgotten
            && track.is_uneased
        {
            entity.try_remove::<EasingOff>();
        }
        !is_forgotten
    });
}

/// All that keeps avian's interpolation off an entity.
pub(crate) type EasingOff = (NoTransformEasing, NoTranslationEasing, NoRotationEasing, NoScaleEasing);
