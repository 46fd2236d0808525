//! Colliders that the game moves once a frame, by a tween or an animation, and not once a tick.
//!
//! A tick finds such a one where the last frame left it: it has jumped, or not moved at all. So
//! characters meet it where it will be at the time of the tick, going on as it did between the last
//! two frames.

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap, system::SystemChangeTick},
    math::{DQuat, DVec3},
    prelude::*,
};

use super::{
    motion::Motion,
    solid::{IsCharacter, Isometry},
};

/// Its speed is taken to grow by this factor in a frame at most, so that one jump is no velocity.
const MOST_GAIN: f64 = 2.0;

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
            is_followed: false,
            is_uneased: false,
        }
    }

    fn note(&mut self, pose: Isometry, dt: f64) {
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
    /// The change tick at the end of this frame's ticks. Later changes are the frame's own.
    ticks_ended: Tick,
}

impl Tweened {
    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.tracks.is_empty()
    }

    /// Whether frames move this body or collider itself.
    pub fn moves(&self, entity: Entity) -> bool {
        self.followed(entity).is_some()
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

type IsEased = Or<(
    With<TranslationInterpolation>,
    With<RotationInterpolation>,
    With<TranslationExtrapolation>,
    With<RotationExtrapolation>,
)>;
type HasMoved = Or<(Changed<GlobalTransform>, Changed<Position>, Changed<Rotation>)>;

/// Notes, at the end of a frame, where it has put what.
pub(crate) fn sample_tweened(
    (time, fixed, ticks): (Res<Time<Virtual>>, Res<Time<Fixed>>, SystemChangeTick),
    moved: Query<
        (Entity, &GlobalTransform, Ref<Position>, Ref<Rotation>, Option<&ColliderOf>),
        (HasMoved, Without<IsCharacter>),
    >,
    bodies: Query<(&RigidBody, &LinearVelocity, &AngularVelocity, Has<IsCharacter>)>,
    (transforms, parents): (Query<Ref<Transform>>, Query<&ChildOf>),
    (bounds, colliders): (Query<&ColliderAabb>, Query<&RigidBodyColliders>),
    eased: Query<(), (IsEased, Without<NoTransformEasing>)>,
    (mut tweened, mut commands): (ResMut<Tweened>, Commands),
) {
    let dt = time.delta_secs_f64();
    if dt == 0.0 {
        return;
    }
    let ticks_ended = tweened.ticks_ended;
    let is_the_frames = |change: Tick| change.is_newer_than(ticks_ended, ticks.this_run());
    let tracks = &mut tweened.tracks;
    tracks.values_mut().for_each(|track| track.still_for += dt);
    for (entity, transform, position, rotation, of) in &moved {
        let body = of.map_or(entity, |of| of.body);
        let moves_itself = bodies.get(body).is_ok_and(|(kind, velocity, spin, is_character)| {
            is_character || kind.is_dynamic() || (kind.is_kinematic() && (velocity.0, spin.0) != default())
        });
        // A child collider goes with its body, so only what is under that counts.
        let branch = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        let mut branch = branch.take_while(|&link| link != body || body == entity);
        let pose = if moves_itself || is_the_frames(position.added()) {
            continue;
        } else if is_the_frames(position.last_changed()) || is_the_frames(rotation.last_changed()) {
            Isometry::new(position.0, rotation.0)
        } else if branch
            .any(|link| transforms.get(link).is_ok_and(|local| is_the_frames(local.last_changed())))
        {
            Isometry::of(&transform.compute_transform())
        } else {
            continue;
        };
        let is_known = tracks.contains_key(&entity);
        let is_usable = pose.position.is_finite() && pose.quat().is_normalized();
        if !is_usable
            || (!is_known
                && pose == Isometry::new(position.0, rotation.0)
                && !is_the_frames(position.last_changed()))
        {
            continue;
        }
        let track = tracks.entry(entity).or_insert_with(|| Track::new(Isometry::new(position.0, rotation.0)));
        track.note(pose, dt);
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
        track.age = -fixed.overstep().as_secs_f64();
        if track.still_for > 0.0 {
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
