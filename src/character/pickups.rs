//! What the level does to a character's ledger: modifiers on surfaces and in zones, and pickups.
//!
//! A step only claims a pickup, since another character may touch it in the same tick. The claim waits
//! in the inbox, and is withdrawn if the pickup has gone to someone else.

use std::cmp::Ordering;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    inbox::{Command, Inbox},
    state::CharacterState,
};
use crate::{
    arbiter::{Arbiter, Plan},
    module::Context,
    rulebook::{Asker, MeterChange, Modifiers, Pickup, PickupState},
    scenery::{Scenery, Solid, order_points},
};

/// Has the ledger note the modifiers of all that the body stands on, holds or is in.
pub(super) fn touch_modifiers(arbiter: &mut Arbiter, ctx: &Context) {
    let supports = [ctx.ground().map(|ground| ground.collider), ctx.hold().map(|hold| hold.collider)];
    let zones = ctx.mover.sensors_on_the_way(|solid| ctx.surface::<Modifiers>(solid).is_some());
    let supports = supports.into_iter().flatten().filter_map(|collider| ctx.solid(collider));
    for modifiers in supports.chain(zones).filter_map(|solid| ctx.surface::<Modifiers>(&solid)) {
        modifiers.0.iter().for_each(|name| arbiter.open_ledger().touch(name));
    }
}

/// Claims each pickup that the body has touched, and adds it to `claims`.
pub(super) fn claim(ctx: &Context, inbox: &mut Inbox, claims: &mut Vec<Entity>) {
    let scenery = ctx.mover.space.scenery;
    let waiting = |solid: &Solid| {
        let (pickup, _) = scenery.bearer::<Pickup>(solid)?;
        (!scenery.component::<PickupState>(pickup)?.is_gone()).then_some(pickup)
    };
    for pickup in ctx.mover.sensors_on_the_way(|solid| waiting(solid).is_some()).iter().filter_map(waiting) {
        if !claims.contains(&pickup) {
            claims.push(pickup);
            inbox.post(Command::Collect(pickup));
        }
    }
}

/// Gives a character what a pickup holds.
pub(super) fn collect(pickup: Entity, scenery: &Scenery, plan: &mut Plan) {
    let Some(Pickup { on, off, meters, .. }) = scenery.component(pickup) else { return };
    let ledger = plan.ledger_mut();
    off.iter().for_each(|name| ledger.turn(name, false, Asker::Level));
    on.iter().for_each(|name| ledger.turn(name, true, Asker::Level));
    for (meter, amount) in meters.iter().filter(|(_, amount)| amount.is_finite()) {
        ledger.change_meter(meter, MeterChange::Add(*amount), Asker::Level);
    }
}

/// A character's claim on a pickup.
pub(super) struct Claim {
    pub pickup: Entity,
    pub character: Entity,
    feet: Vec3,
    facing: Vec3,
}

impl Claim {
    pub fn new(pickup: Entity, character: Entity, CharacterState { body, .. }: &CharacterState) -> Self {
        Self { pickup, character, feet: body.position(), facing: body.facing }
    }

    /// The first takes the pickup. Two apps agree on poses, as they do not on entities.
    pub fn order(&self, other: &Self) -> Ordering {
        order_points(self.feet, other.feet)
            .then_with(|| order_points(self.facing, other.facing))
            .then(self.character.index_u32().cmp(&other.character.index_u32()))
    }
}

/// The pickups of the live world.
#[derive(SystemParam)]
pub(super) struct Pickups<'w, 's>(Query<'w, 's, (&'static Pickup, &'static mut PickupState)>);

impl Pickups<'_, '_> {
    /// Brings back those whose time has come.
    pub fn wait(&mut self, dt: f64) {
        /// So that a wait of exactly some ticks ends with the last, in seconds.
        const CLOCK_ROUNDING: f64 = 1e-6;
        for (_, mut state) in self.0.iter_mut().filter(|(_, state)| state.is_gone()) {
            // A change would wake every character.
            state.bypass_change_detection().gone_for -= dt;
            if state.gone_for < CLOCK_ROUNDING {
                *state = default();
            }
        }
    }

    /// Gives a pickup to the character that has claimed it, unless it is gone.
    pub fn settle(&mut self, claim: Entity, claimant: &mut CharacterState) {
        match self.0.get_mut(claim) {
            Ok((pickup, mut state)) if !state.is_gone() => state.gone_for = pickup.absence(),
            _ => claimant.inbox.withdraw(claim),
        }
    }
}

/// The pickups that a snapshot has taken as it was played on, each with when it is back on the snapshot's clock.
#[derive(Clone, Default)]
pub(super) struct Taken(Vec<(Entity, f64)>);

impl Taken {
    /// As [`Pickups::settle`], with no change to the world.
    pub fn settle(&mut self, claim: Entity, claimant: &mut CharacterState, scenery: &Scenery) {
        let now = claimant.board.now.0;
        self.0.retain(|(_, back_at)| *back_at >= now);
        match scenery.component::<Pickup>(claim).filter(|_| self.0.iter().all(|(taken, _)| *taken != claim)) {
            Some(pickup) => self.0.push((claim, now + pickup.absence())),
            None => claimant.inbox.withdraw(claim),
        }
    }
}

/// Hides a pickup while it is gone. One that the game has spawned hidden stays so.
#[cfg(feature = "figure")]
pub(super) fn show(mut pickups: Query<(Ref<PickupState>, &mut Visibility), Changed<PickupState>>) {
    for (state, mut visibility) in
        pickups.iter_mut().filter(|(state, _)| state.is_gone() || !state.is_added())
    {
        visibility.set_if_neq(if state.is_gone() { Visibility::Hidden } else { Visibility::Inherited });
    }
}
