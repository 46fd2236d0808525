//! Moving a camera with its character.

use avian3d::prelude::*;
use bevy::{prelude::*, transform::helper::TransformHelper};

use super::{
    component::{CameraLayers, CharacterCamera, Rig},
    settings::Taken,
};
use crate::{
    appearance::Perspective,
    character::{TeleportedFacing, TickProgress},
    module::{CharacterEvent, CharacterMessage, CharacterView},
    player::{input::keyboard::ViewDirection, obstacles::Obstacles},
};

/// The camera keeps this far from walls, in metres. It covers a near plane of 0.1.
const CLEARANCE: f32 = 0.18;

/// Where the camera is in a tight space: behind the head, and to its right, in metres.
const SHOULDER: Vec2 = Vec2::new(1.1, 0.35);

/// How long the move there takes, in seconds.
const SHOULDER_TIME: f32 = 0.8;

/// While the character hangs from something overhead, the camera comes down by up to this many degrees, to stay
/// under it. That takes the second figure, in seconds.
const HANGING_DROP: f32 = 20.0;
const HANGING_TIME: f32 = 0.4;

/// The yaw that looks along a direction.
fn yaw_toward(direction: Vec3, rig: &Rig) -> f32 {
    let local = rig.upright.inverse() * direction;
    ops::atan2(-local.x, -local.z).to_degrees()
}

/// A first-person camera that has been given no yaw starts the way that its character faces.
pub(super) fn face_as_spawned(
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

pub(super) fn turn_with_teleport(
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

pub(super) fn follow(
    (time, progress): (Res<Time>, Res<TickProgress>),
    mut messages: MessageReader<CharacterMessage>,
    mut cameras: Query<
        (Entity, &mut CharacterCamera, &mut Rig, Option<&CameraLayers>, Option<&ChildOf>, Option<&Taken>),
        Without<CharacterView>,
    >,
    mut characters: Query<(&CharacterView, Option<&mut ViewDirection>)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
    (space, obstacles): (SpatialQuery, Obstacles),
) {
    let messages: Vec<_> = messages.read().collect();
    for (entity, mut camera, mut rig, layers, of, taken) in &mut cameras {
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
        let (settings, dt) = (taken.map(|taken| &taken.settings), time.delta_secs());
        if let Some(settings) = settings.filter(|_| camera.perspective == Perspective::ThirdPerson) {
            let behind = yaw_toward(view.facing, &rig);
            camera.yaw = rig.pursuit.recentre(settings, view, camera.yaw, behind, dt);
        }
        let pitch = rig.pitch(&camera, view, feet, dt).to_radians();
        let rotation = rig.upright * Quat::from_euler(EulerRot::YXZ, camera.yaw.to_radians(), pitch, 0.0);
        if let Some(mut direction) = direction {
            direction.set_if_neq(ViewDirection(rotation * Dir3::NEG_Z));
        }

        // The drawn body has made only a part of the last tick's step.
        let not_drawn = view.stepped * (1.0 - progress.0);
        let height = rig.ease(&camera, view, dt) + not_drawn;
        let offset = settings
            .map_or(Vec3::ZERO, |settings| rig.pursuit.offset(settings, view, feet, camera.distance, dt));
        let blocks = |collider| obstacles.blocks(collider, camera.target, layers.map(|layers| layers.0));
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
            Perspective::Side | Perspective::TopDown => {
                feet + up * (height - view.eye_height / 3.0) + offset + rotation * Vec3::Z * camera.distance
            }
            Perspective::ThirdPerson => {
                let head = clear(center, eye - center, radius);
                let near = EaseFunction::SmoothStep.sample_clamped(rig.tightness);
                let shoulder = clear(
                    head,
                    rotation * Vec3::X * SHOULDER.y * near + offset * (1.0 - near),
                    0.95 * radius,
                );
                let back = rotation * Vec3::Z;
                let wanted = camera.distance.lerp(SHOULDER.x.min(camera.distance), near);
                let free = shoulder.distance(clear(shoulder, back * wanted, 0.9 * radius));
                // In at once, or it would be in the wall; out slowly.
                rig.boom.smooth_nudge(&free, 5.0, dt);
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

    fn pitch(&mut self, camera: &CharacterCamera, view: &CharacterView, feet: Vec3, dt: f32) -> f32 {
        let hangs = camera.perspective == Perspective::ThirdPerson
            && view.hold.is_some_and(|hold| (hold.point - feet).dot(view.up) > view.height);
        self.hanging += (f32::from(hangs) - self.hanging).clamp(-dt / HANGING_TIME, dt / HANGING_TIME);
        let drop = (-camera.pitch).clamp(0.0, HANGING_DROP);
        camera.pitch + drop * EaseFunction::SmoothStep.sample_clamped(self.hanging)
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
