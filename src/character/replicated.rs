//! Another player's character, which is shown and animated but not simulated.

use std::borrow::Cow;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{publish::is_usable, saved::intern, state::CharacterState};
use crate::{
    module::{CharacterView, Flight, Hold, ModuleRegistry},
    motor::Ground,
};

/// Two views that are further apart, in metres, have a teleport between them.
const TELEPORT: f32 = 8.0;

/// A character's position and [`CharacterView`], to send to the players who only watch it.
///
/// A [`Networked`](crate::networking::Networked) character has one. On an entity with no motor, it sets the
/// `Transform` and the `CharacterView` in each frame, so the code that animates a
/// character animates that entity too. The ground and the hold of such a view name no entity, and it
/// touches nothing.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_character_modules::networking"]
#[require(Transform, CharacterView)]
pub struct ReplicatedView {
    position: Vec3,
    facing: Vec3,
    up: Vec3,
    velocity: Vec3,
    progress: f32,
    flight_time: f32,
    attempted_speed: f32,
    turn_rate: f32,
    height: f32,
    standing_height: f32,
    radius: f32,
    eye_height: f32,
    tightness: f32,
    /// Each is empty for none.
    state: Cow<'static, str>,
    stance: Cow<'static, str>,
    carrier: Cow<'static, str>,
    phase: Cow<'static, str>,
    flight: Cow<'static, str>,
    ground_normal: Option<Vec3>,
    hold: Option<SeenHold>,
    crushed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SeenHold {
    kind: Cow<'static, str>,
    /// From the feet, so that the hands stay with the body between two views.
    offset: Vec3,
    normal: Vec3,
    tether: Option<Vec3>,
}

impl ReplicatedView {
    /// That of a character with its feet at a position.
    pub fn new(position: Vec3, view: &CharacterView) -> Self {
        let name = |name: Option<&'static str>| Cow::from(name.unwrap_or_default());
        let hold = |hold: Hold| SeenHold {
            kind: hold.kind.into(),
            offset: hold.point - position,
            normal: hold.normal,
            tether: view.tether,
        };
        Self {
            position,
            facing: view.facing,
            up: view.up,
            velocity: view.velocity,
            progress: view.progress,
            flight_time: view.flight_time,
            attempted_speed: view.attempted_speed,
            turn_rate: view.turn_rate,
            height: view.height,
            standing_height: view.standing_height,
            radius: view.radius,
            eye_height: view.eye_height,
            tightness: view.tightness,
            state: name(view.state),
            stance: name(view.stance),
            carrier: name(view.carrier),
            phase: view.phase.into(),
            flight: name(view.flight),
            ground_normal: view.grounded.then(|| view.ground.map_or(view.up, |ground| ground.normal)),
            hold: view.hold.map(hold),
            crushed: view.crushed,
        }
    }

    /// Where its feet are.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// A part of the way from one view to the next, for a networking library's interpolation. Names change
    /// halfway, and so does all else across a teleport.
    pub fn lerp(start: Self, end: Self, part: f32) -> Self {
        let mut view = if part < 0.5 { start.clone() } else { end.clone() };
        if start.position.distance(end.position) > TELEPORT {
            return view;
        }
        let turn = start.rotation().slerp(end.rotation(), part);
        let mix = |field: fn(&Self) -> f32| field(&start).lerp(field(&end), part);
        view.position = start.position.lerp(end.position, part);
        view.facing = turn * Vec3::NEG_Z;
        view.up = turn * Vec3::Y;
        view.velocity = start.velocity.lerp(end.velocity, part);
        view.attempted_speed = mix(|it| it.attempted_speed);
        view.turn_rate = mix(|it| it.turn_rate);
        view.height = mix(|it| it.height);
        view.standing_height = mix(|it| it.standing_height);
        view.radius = mix(|it| it.radius);
        view.eye_height = mix(|it| it.eye_height);
        view.tightness = mix(|it| it.tightness);
        // A clock that has started anew does not run backward to its start.
        if start.phase == end.phase && start.progress <= end.progress {
            view.progress = mix(|it| it.progress);
        }
        if start.flight == end.flight && start.flight_time <= end.flight_time {
            view.flight_time = mix(|it| it.flight_time);
        }
        view
    }

    fn rotation(&self) -> Quat {
        Transform::IDENTITY.looking_to(self.facing, self.up).rotation
    }

    /// Whether its numbers are finite. It has come from the network.
    fn is_valid(&self) -> bool {
        let hold =
            self.hold.as_ref().map_or(Vec3::ZERO, |it| it.offset + it.normal + it.tether.unwrap_or_default());
        let vectors = self.facing + self.up + self.velocity + self.ground_normal.unwrap_or_default() + hold;
        let sizes = self.height + self.standing_height + self.radius + self.eye_height;
        let rest = self.progress + self.attempted_speed + self.turn_rate + self.tightness;
        is_usable(self.position)
            && vectors.is_finite()
            && (sizes + rest).is_finite()
            && !self.flight_time.is_nan()
    }

    /// A module, a phase or a flight that this app lacks is a plain one.
    fn view(&self, registry: &ModuleRegistry) -> CharacterView {
        let module = |name: &str| Some(registry.get(name)?.info().name);
        let (collider, rotation) = (Entity::PLACEHOLDER, self.rotation());
        let hold = |hold: &SeenHold| {
            Some(Hold::new(intern(&hold.kind)?, collider, self.position + hold.offset, hold.normal))
        };
        let flight = registry.flight(&self.flight).unwrap_or(Flight::FALL.name);
        CharacterView {
            state: module(&self.state),
            stance: module(&self.stance),
            carrier: module(&self.carrier),
            phase: registry.phase(&self.phase).unwrap_or_default(),
            progress: self.progress,
            flight: (!self.flight.is_empty()).then_some(flight),
            flight_time: self.flight_time,
            grounded: self.ground_normal.is_some(),
            crushed: self.crushed,
            velocity: self.velocity,
            speed: self.velocity.reject_from_normalized(rotation * Vec3::Y).length(),
            attempted_speed: self.attempted_speed,
            turn_rate: self.turn_rate,
            facing: rotation * Vec3::NEG_Z,
            up: rotation * Vec3::Y,
            hold: self.hold.as_ref().and_then(hold),
            tether: self.hold.as_ref().and_then(|hold| hold.tether),
            height: self.height,
            standing_height: self.standing_height,
            radius: self.radius,
            eye_height: self.eye_height,
            tightness: self.tightness,
            ground: self.ground_normal.map(|normal| Ground { collider, point: self.position, normal }),
            ..default()
        }
    }
}

pub(super) fn show_replicated(
    registry: Res<ModuleRegistry>,
    mut others: Query<
        (&ReplicatedView, &mut Transform, &mut CharacterView, Option<&ChildOf>),
        (Or<(Changed<ReplicatedView>, With<ChildOf>)>, Without<CharacterState>),
    >,
    parents: Query<&GlobalTransform>,
) {
    for (replicated, mut transform, mut view, of) in &mut others {
        if !replicated.is_valid() {
            warn_once!("a ReplicatedView has numbers that are not finite; its character stays as it was");
            continue;
        }
        let pose = Transform::from_translation(replicated.position).with_rotation(replicated.rotation());
        let parent = of.and_then(|of| parents.get(of.parent()).ok());
        let pose = parent.map_or(pose, |parent| GlobalTransform::from(pose).reparented_to(parent));
        transform.translation = pose.translation;
        transform.rotation = pose.rotation;
        view.set_if_neq(replicated.view(&registry));
    }
}
