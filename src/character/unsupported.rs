//! What a game may expect of avian that a character does not do. Each gets one warning, which names
//! the way that works.

use avian3d::{
    dynamics::{integrator::VelocityIntegrationData, rigid_body::forces::AccumulatedLocalAcceleration},
    prelude::*,
};
use bevy::{ecs::entity::EntityHashMap, platform::collections::HashSet, prelude::*};

use super::ragdoll::Released;
use crate::{
    module::{CharacterEvent, CharacterMessage},
    motor::{CharacterMotor, Suspended},
    scenery::{Driven, IsCharacter},
};

const HOOKS: &str =
    "characters ignore CollisionHooks: use CollisionLayers, or put PassThrough on a character";
const MARGIN: &str =
    "characters ignore CollisionMargin: set the skin of their CharacterMotor, or use a rounded collider";
const GRAVITY: &str = "characters ignore avian's Gravity and GravityScale: set the gravity of their AirMove, and turn it with CharacterUp";
const FORCES: &str =
    "characters ignore avian's forces: queue a Knock, write LinearVelocity, or push from a passive module";
const LIMITS: &str =
    "characters ignore LinearDamping and MaxLinearSpeed: set the speed, braking and drag of their modules";
const SPIN: &str = "characters ignore AngularVelocity: write the rotation of their Transform";

/// Any other body is the game's, or is about to be.
type IsDriven = (With<IsCharacter>, With<CharacterMotor>, Without<Suspended>, Without<Released>);

type HasLimit = Or<(With<LinearDamping>, With<MaxLinearSpeed>)>;

type HasConstantForce = Or<(
    With<ConstantForce>,
    With<ConstantLocalForce>,
    With<ConstantLinearAcceleration>,
    With<ConstantLocalLinearAcceleration>,
)>;

pub(super) fn warn_of_physics(
    characters: Query<
        (&AngularVelocity, Option<&VelocityIntegrationData>, &AccumulatedLocalAcceleration),
        IsDriven,
    >,
    (hooks, margins): (
        Query<(), (With<ActiveCollisionHooks>, Without<Driven>)>,
        Query<(), With<CollisionMargin>>,
    ),
    (scaled, limited, forced): (
        Query<(), (IsDriven, With<GravityScale>)>,
        Query<(), (IsDriven, HasLimit)>,
        Query<(), (IsDriven, HasConstantForce)>,
    ),
    gravity: Option<Res<Gravity>>,
    mut told: Local<HashSet<&'static str>>,
) {
    if characters.is_empty() {
        return;
    }
    let mut is_pushed = !forced.is_empty();
    let mut is_spun = false;
    for (spin, integration, local) in &characters {
        is_pushed |=
            local.linear != Vec3::ZERO || integration.is_some_and(|data| data.linear_increment != Vec3::ZERO);
        is_spun |= spin.0 != Vec3::ZERO;
    }
    let mistakes = [
        (!hooks.is_empty(), HOOKS),
        (!margins.is_empty(), MARGIN),
        (!scaled.is_empty() || gravity.is_some_and(|gravity| gravity.0 != Gravity::default().0), GRAVITY),
        (is_pushed, FORCES),
        (!limited.is_empty(), LIMITS),
        (is_spun, SPIN),
    ];
    for (_, warning) in mistakes.into_iter().filter(|(is_made, warning)| *is_made && told.insert(warning)) {
        warn!("{warning}");
    }
}

/// Teleports that follow each other this soon, in seconds, and this often, are a game's way of moving.
const SOON: f64 = 0.11;
const OFTEN: u32 = 12;

/// When each character last teleported, and how many times in a row.
#[derive(Default)]
pub(super) struct Streaks {
    characters: EntityHashMap<(f64, u32)>,
    has_warned: bool,
}

pub(super) fn warn_of_teleports(
    time: Res<Time>,
    mut messages: MessageReader<CharacterMessage>,
    mut streaks: Local<Streaks>,
) {
    let now = time.elapsed_secs_f64();
    streaks.characters.retain(|_, (at, _)| (0.0..=SOON).contains(&(now - *at)));
    for message in messages.read().filter(|message| message.event == CharacterEvent::Teleported) {
        let (at, count) = streaks.characters.entry(message.character).or_default();
        *at = now;
        *count += 1;
        if *count >= OFTEN && !std::mem::replace(&mut streaks.has_warned, true) {
            warn!(
                "character {} is teleported tick after tick, which stops it each time: every write of its position is a teleport. Queue a Nudge, or insert Suspended while you move it",
                message.character
            );
        }
    }
}
