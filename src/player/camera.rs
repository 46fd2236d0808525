//! One camera for third person, first person and over the shoulder.

use avian3d::prelude::*;
use bevy::{
    ecs::{lifecycle::HookContext, system::SystemParam, world::DeferredWorld},
    input::mouse::AccumulatedMouseMotion,
    prelude::*,
    transform::helper::TransformHelper,
};

use super::input::keyboard::ViewDirection;
use crate::{
    character::{CharacterSystems, TeleportedFacing, TickProgress},
    module::{CharacterEvent, CharacterMessage, CharacterView},
    motor::CharacterMotor,
    scenery::PassThrough,
};

/// The camera keeps this far from walls, in metres. It covers a near plane of 0.1.
const CLEARANCE: f32 = 0.18;

/// Where the camera is in a tight space: behind the head, and to its right, in metres.
const SHOULDER: Vec2 = Vec2::new(1.1, 0.35);

/// How long the move there takes, in seconds.
const SHOULDER_TIME: f32 = 0.8;

/// Moves every entity that has a [`CharacterCamera`].
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterCameraPlugin;

impl Plugin for CharacterCameraPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<CharacterCamera>()
            .register_type::<CameraLayers>()
            .register_type::<ViewDirection>()
            .init_resource::<TickProgress>()
            .init_resource::<HasCameraPlugin>()
            .add_observer(turn_with_teleport)
            .add_systems(Update, look_with_mouse)
            .add_systems(
                PostUpdate,
                (face_as_spawned, follow)
                    .chain()
                    .after(CharacterSystems::Draw)
                    .before(TransformSystems::Propagate),
            );
    }
}

#[derive(Resource, Default)]
struct HasCameraPlugin;

fn warn_without_plugin(world: DeferredWorld, added: HookContext) {
    if !world.contains_resource::<HasCameraPlugin>() {
        warn!("the CharacterCamera on {} does nothing: add CharacterCameraPlugin", added.entity);
    }
}

/// From where a camera sees its character.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Perspective {
    /// From behind, out of walls, and over the shoulder where it is tight.
    ThirdPerson,
    /// From its eyes.
    FirstPerson,
}

/// Makes a camera follow a character. It needs [`CharacterCameraPlugin`].
///
/// It writes its own `Transform`, and the character's [`ViewDirection`].
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default)]
#[require(Transform, Rig)]
#[component(on_add = warn_without_plugin)]
pub struct CharacterCamera {
    /// The character.
    #[entities]
    pub target: Entity,
    /// From where it is seen.
    pub perspective: Perspective,
    /// The turn to the left from -Z, in degrees.
    pub yaw: f32,
    /// The tilt upward, in degrees.
    pub pitch: f32,
    /// In third person, how far behind the character it is, in metres.
    pub distance: f32,
    /// Degrees for each count of the mouse. At 0 the game turns it. A character with
    /// `CharacterInput` turns its camera by its own bindings instead.
    pub sensitivity: f32,
    /// How long steps and crouching take to ease, in seconds.
    pub ease_time: f32,
    /// In first person, how far the head bobs with each stride, in metres.
    pub head_bob: f32,
    /// In first person, how far the head dips for each 10 m/s of a landing, in metres.
    pub landing_dip: f32,
}

impl Default for CharacterCamera {
    fn default() -> Self {
        Self {
            target: Entity::PLACEHOLDER,
            perspective: Perspective::ThirdPerson,
            yaw: 0.0,
            pitch: -15.0,
            distance: 6.0,
            sensitivity: 0.15,
            ease_time: 0.1,
            head_bob: 0.0,
            landing_dip: 0.0,
        }
    }
}

impl CharacterCamera {
    /// Behind a character.
    pub fn third_person(target: Entity) -> Self {
        Self { target, ..default() }
    }

    /// In its eyes.
    pub fn first_person(target: Entity) -> Self {
        Self { target, perspective: Perspective::FirstPerson, pitch: 0.0, ..default() }
    }

    /// Turns right and down, in degrees.
    pub fn turn(&mut self, degrees: Vec2) {
        self.yaw = (self.yaw - degrees.x) % 360.0;
        self.pitch = (self.pitch - degrees.y).clamp(-85.0, 85.0);
    }
}

/// Beside a [`CharacterCamera`]: the collision layers that it stays out of.
///
/// Without this, it stays out of whatever blocks its character.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
pub struct CameraLayers(pub LayerMask);

/// What the camera eases from frame to frame.
#[derive(Component, Default)]
struct Rig {
    /// Turns Y to the character's up. It follows in small turns, so that a planet has no pole.
    upright: Quat,
    /// None until the first frame, and after a teleport.
    eye_height: Option<f32>,
    /// Steps that the camera has yet to follow.
    step_lag: f32,
    tightness: f32,
    boom: f32,
    stride: f32,
    bob: f32,
    dip: f32,
    dip_to_come: f32,
    /// How far carriers had turned the character by the last frame, in degrees, and which character.
    carried_angle: Option<(Entity, f32)>,
}

/// Is on a character whose own input turns its camera.
#[derive(Component, Default)]
pub(super) struct TurnsItsCamera;

fn look_with_mouse(
    mouse: Option<Res<AccumulatedMouseMotion>>,
    mut cameras: Query<&mut CharacterCamera>,
    self_turning: Query<(), With<TurnsItsCamera>>,
) {
    let Some(mouse) = mouse.filter(|mouse| mouse.delta != Vec2::ZERO) else { return };
    for mut camera in cameras.iter_mut().filter(|camera| !self_turning.contains(camera.target)) {
        let degrees = mouse.delta * camera.sensitivity;
        camera.turn(degrees);
    }
}

/// The yaw that looks along a direction.
fn yaw_toward(direction: Vec3, rig: &Rig) -> f32 {
    let local = rig.upright.inverse() * direction;
    ops::atan2(-local.x, -local.z).to_degrees()
}

/// A first-person camera that has been given no yaw starts the way that its character faces.
fn face_as_spawned(
    mut cameras: Query<(&mut CharacterCamera, &Rig), Added<CharacterCamera>>,
    bodies: TransformHelper,
) {
    for (mut camera, rig) in &mut cameras {
        if let Ok(body) = bodies.compute_global_transform(camera.target)
            && camera.perspective == Perspective::FirstPerson
            && camera.yaw == 0.0
        {
            camera.yaw = yaw_toward(*body.forward(), rig);
        }
    }
}

fn turn_with_teleport(
    turn: On<TeleportedFacing>,
    mut cameras: Query<(&mut CharacterCamera, &Rig)>,
    mut directions: Query<&mut ViewDirection>,
) {
    for (mut camera, rig) in &mut cameras {
        if camera.target == turn.entity && camera.perspective == Perspective::FirstPerson {
            camera.yaw = yaw_toward(*turn.facing, rig);
            // The next tick may come before the camera has moved.
            if let Ok(mut direction) = directions.get_mut(turn.entity) {
                direction.0 = turn.facing;
            }
        }
    }
}

/// What may be in a camera's way.
#[derive(SystemParam)]
struct Obstacles<'w, 's> {
    colliders: Query<
        'w,
        's,
        (&'static CollisionLayers, Option<&'static ColliderOf>),
        (Without<Sensor>, Without<CharacterView>),
    >,
    characters: Query<
        'w,
        's,
        (Option<&'static CharacterMotor>, &'static CollisionLayers, Option<&'static PassThrough>),
    >,
}

impl Obstacles<'_, '_> {
    fn blocks(&self, collider: Entity, target: Entity, own: Option<&CameraLayers>) -> bool {
        let Ok((layers, of)) = self.colliders.get(collider) else { return false };
        let body = of.map_or(collider, |of| of.body);
        let is_on = |mask: LayerMask| layers.memberships.0 & mask.0 != 0;
        let blocks_character = || {
            let Ok((motor, own_layers, passed)) = self.characters.get(target) else { return true };
            let mask = motor.map(|motor| motor.solid_layers).filter(|mask| *mask != LayerMask::NONE);
            let is_passed =
                passed.is_some_and(|passed| passed.0.contains(&collider) || passed.0.contains(&body));
            !is_passed && mask.map_or_else(|| own_layers.interacts_with(*layers), is_on)
        };
        body != target && own.map_or_else(blocks_character, |own| is_on(own.0))
    }
}

fn follow(
    (time, progress): (Res<Time>, Res<TickProgress>),
    mut messages: MessageReader<CharacterMessage>,
    mut cameras: Query<
        (Entity, &mut CharacterCamera, &mut Rig, Option<&CameraLayers>, Option<&ChildOf>),
        Without<CharacterView>,
    >,
    mut characters: Query<(&CharacterView, Option<&mut ViewDirection>)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
    (space, obstacles): (SpatialQuery, Obstacles),
) {
    let messages: Vec<_> = messages.read().collect();
    for (entity, mut camera, mut rig, layers, of) in &mut cameras {
        let Ok((view, direction)) = characters.get_mut(camera.target) else { continue };
        let Ok(feet) = transforms.p0().compute_global_transform(camera.target).map(|body| body.translation())
        else {
            continue;
        };
        let Some(up) = view.up.try_normalize() else { continue };
        for message in messages.iter().filter(|message| message.character == camera.target) {
            rig.note(message.event, &camera);
        }
        let carried_turn = rig.carried_turn(camera.target, view, progress.0);
        if camera.perspective == Perspective::FirstPerson && carried_turn != 0.0 {
            camera.turn(Vec2::NEG_X * carried_turn);
        }
        rig.upright = (Quat::from_rotation_arc(rig.upright * Vec3::Y, up) * rig.upright).normalize();
        let rotation = rig.upright
            * Quat::from_euler(EulerRot::YXZ, camera.yaw.to_radians(), camera.pitch.to_radians(), 0.0);
        if let Some(mut direction) = direction {
            direction.set_if_neq(ViewDirection(rotation * Dir3::NEG_Z));
        }

        // The drawn body has made only a part of the last tick's step.
        let not_drawn = view.stepped * (1.0 - progress.0);
        let height = rig.ease(&camera, view, time.delta_secs()) + not_drawn;
        let blocks = |collider| obstacles.blocks(collider, camera.target, layers);
        let clear = |from: Vec3, way: Vec3, radius: f32| {
            let Ok((direction, length)) = Dir3::new_and_length(way) else { return from };
            let config =
                ShapeCastConfig { max_distance: length, ignore_origin_penetration: true, ..default() };
            let hit = space.cast_shape_predicate(
                &Collider::sphere(radius),
                from,
                Quat::IDENTITY,
                direction,
                &config,
                &default(),
                &blocks,
            );
            from + direction * hit.map_or(length, |hit| hit.distance)
        };
        // From inside the body, so that an eye which lags a crouch stays under the roof.
        let radius = CLEARANCE.min(0.9 * view.radius);
        let center = feet + up * view.height / 2.0;
        let eye = clear(center, feet + up * height - center, 0.6 * radius);
        let translation = match camera.perspective {
            Perspective::FirstPerson => eye,
            Perspective::ThirdPerson => {
                let head = clear(center, eye - center, radius);
                let near = EaseFunction::SmoothStep.sample_clamped(rig.tightness);
                let shoulder = clear(head, rotation * Vec3::X * SHOULDER.y * near, 0.95 * radius);
                let back = rotation * Vec3::Z;
                let wanted = camera.distance.lerp(SHOULDER.x.min(camera.distance), near);
                let free = shoulder.distance(clear(shoulder, back * wanted, 0.9 * radius));
                // In at once, or it would be in the wall; out slowly.
                rig.boom.smooth_nudge(&free, 5.0, time.delta_secs());
                rig.boom = rig.boom.min(free);
                shoulder + back * rig.boom
            }
        };
        let mut pose = Transform::from_translation(translation).with_rotation(rotation);
        if let Some(parent) = of.and_then(|of| transforms.p0().compute_global_transform(of.parent()).ok()) {
            pose = GlobalTransform::from(pose).reparented_to(&parent);
        }
        if let Ok(mut transform) = transforms.p1().get_mut(entity) {
            transform.set_if_neq(pose.with_scale(transform.scale));
        }
    }
}

impl Rig {
    /// How far a carrier has turned the character since the last frame, as it is drawn.
    fn carried_turn(&mut self, character: Entity, view: &CharacterView, progress: f32) -> f32 {
        let angle = view.carried_angle - view.carried_turn * (1.0 - progress);
        let before = self.carried_angle.replace((character, angle)).filter(|(known, _)| *known == character);
        let turn = before.map_or(0.0, |(_, before)| angle - before);
        turn - 360.0 * (turn / 360.0).round()
    }

    fn note(&mut self, event: CharacterEvent, camera: &CharacterCamera) {
        match event {
            CharacterEvent::Stepped { height } => self.step_lag += height,
            CharacterEvent::Landed { speed, .. } => {
                self.dip_to_come = camera.landing_dip * (speed / 10.0).min(2.0)
            }
            CharacterEvent::Teleported => self.eye_height = None,
            _ => {}
        }
    }

    /// Eases for one frame, and returns the height of the eyes over the feet.
    fn ease(&mut self, camera: &CharacterCamera, view: &CharacterView, dt: f32) -> f32 {
        let rate = 1.0 / camera.ease_time.max(1e-3);
        if self.eye_height.is_none() {
            *self = Self {
                upright: self.upright,
                carried_angle: self.carried_angle,
                boom: camera.distance,
                tightness: view.tightness,
                ..default()
            };
        }
        let eye_height = self.eye_height.get_or_insert(view.eye_height);
        eye_height.smooth_nudge(&view.eye_height, rate, dt);
        self.step_lag.smooth_nudge(&0.0, rate, dt);
        self.step_lag = self.step_lag.clamp(-view.height / 3.0, view.height / 3.0);
        let tightness = if view.tightness > 0.0 { view.tightness.midpoint(1.0) } else { 0.0 };
        self.tightness += (tightness - self.tightness).clamp(-dt / SHOULDER_TIME, dt / SHOULDER_TIME);
        if camera.perspective != Perspective::FirstPerson {
            return *eye_height - self.step_lag;
        }
        self.stride = (self.stride + view.speed * dt * 3.0) % std::f32::consts::TAU;
        self.bob.smooth_nudge(
            &if view.grounded { camera.head_bob * view.speed.min(3.0) / 3.0 } else { 0.0 },
            10.0,
            dt,
        );
        self.dip.smooth_nudge(&(2.0 * self.dip_to_come), 20.0, dt);
        self.dip_to_come.smooth_nudge(&0.0, 10.0, dt);
        *eye_height - self.step_lag + self.bob * ops::sin(self.stride) - self.dip
    }
}
