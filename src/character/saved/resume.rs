//! The first step after a load: fitting the save to the modules that the character has, and to the level.

use bevy::{math::DVec3, prelude::*};

use super::links::{Link, Resumption};
use crate::{
    character::{inbox::Command, state::CharacterState},
    geometry::{Bounds, Capsule},
    module::Slot,
    rulebook::Pickup,
    scenery::{Solid, Surroundings},
};

/// A collider that is just as it was is looked for this far around the body, in metres. A wall that
/// was hit a moment ago is so near.
const AROUND: f64 = 3.0;

/// What the hold hangs from is looked for this far, in metres.
const TETHER: f64 = 100.0;

/// One that has changed is still the ground or the hold if it is this near to the point, in metres.
const IN_PLACE: f64 = 0.25;

/// Gives the modules that the character has by now their saved states.
pub(crate) fn take_up_waiting_states(CharacterState { plan, inbox, board, .. }: &mut CharacterState) {
    let Some(Resumption { waiting, .. }) = inbox.resumption_mut() else { return };
    for place in (0..waiting.len()).rev() {
        let module = waiting[place].module;
        let index =
            plan.roster.find(module).filter(|&it| !plan.roster.entries[it].removed || board.runs(module));
        if let Some(index) = index {
            plan.set_state(index, waiting.swap_remove(place).state);
        }
    }
}

#[cold]
pub(crate) fn resume(state: &mut CharacterState, space: &mut Surroundings) {
    let Some(Resumption { links, has_lost_module, .. }) = state.inbox.take_resumption() else { return };
    let has_lost_module = drop_missing_modules(state) || has_lost_module;
    let CharacterState { body, board, inbox, .. } = state;
    if has_lost_module && board.running[Slot::Movement as usize].is_none() {
        board.hold = None;
        board.last_phase = "";
    }

    let bounds = body.bounds();
    space.expect(body.feet, Capsule::sphere(body.feet, 0.0), bounds, body.motor.solid_layers);
    let level = Level { space, around: bounds.grown(AROUND) };
    body.footing = body.footing.and_then(|mut footing| {
        footing.collider =
            level.find_at(links.ground, body.feet + footing.offset, |solid| !solid.is_sensor)?;
        Some(footing)
    });
    if let Some(hold) = &mut board.hold {
        // A hold may be on an entity with no collider, which its module checks, or on a line from far off.
        let bare = links.hold.filter(|link| link.fingerprint == default()).map(|link| link.id.0);
        let far = || Level { space, around: bounds.grown(TETHER) }.find(links.hold?);
        let not_a_solid = |entity| if space.solid(entity).is_some() { Entity::PLACEHOLDER } else { entity };
        let found = bare.filter(|entity| *entity != Entity::PLACEHOLDER).map(not_a_solid);
        let found = found.or_else(|| level.find_at(links.hold, hold.point.as_dvec3(), |_| true)).or_else(far);
        hold.collider = found.unwrap_or(Entity::PLACEHOLDER);
        if found.is_none() {
            inbox.post_first(Command::LetGo);
        }
    }
    for (hit, link) in [(&mut board.wall_hit, links.wall_hit), (&mut board.blocked_by, links.blocked_by)] {
        if let Some(hit) = hit {
            hit.collider = link.and_then(|link| level.find(link)).unwrap_or(Entity::PLACEHOLDER);
        }
    }
    board.afloat_in = links.afloat_in.and_then(|link| level.find(link));
    body.embedded_in = links.embedded_in.iter().filter_map(|&link| level.find(link)).collect();
    for pickup in links.pickups.iter().filter_map(|&link| level.find_pickup(link)) {
        inbox.post(Command::Collect(pickup));
    }
}

/// Returns whether any ran.
fn drop_missing_modules(CharacterState { board, plan, .. }: &mut CharacterState) -> bool {
    let count = board.all_running().count();
    board.running =
        board.running.map(|running| running.filter(|it| plan.roster.find(it.info.name).is_some()));
    board.passives.retain(|running| plan.roster.find(running.info.name).is_some());
    board.all_running().count() < count
}

struct Level<'a, 'b> {
    space: &'a Surroundings<'b>,
    around: Bounds,
}

impl Level<'_, '_> {
    fn near(&self) -> Vec<Solid> {
        let mut solids = Vec::new();
        self.space.list(self.around, &mut solids);
        solids
    }

    /// The collider that is just as the link's was: its own entity's, or else one nearby.
    fn find(&self, link: Link) -> Option<Entity> {
        let is_it = |solid: &Solid| solid.fingerprint() == link.fingerprint;
        let own = self.space.solid(link.id.0).filter(is_it);
        own.or_else(|| self.near().into_iter().find(is_it)).map(|solid| solid.collider)
    }

    /// As [`Self::find`], or else what is at a point: the link's entity, one of its shape, or the nearest.
    fn find_at(&self, link: Option<Link>, point: DVec3, among: impl Fn(&Solid) -> bool) -> Option<Entity> {
        let link = link.unwrap_or_default();
        let nearest = |is_it: &dyn Fn(&Solid) -> bool| {
            let found = self.space.nearest(Capsule::sphere(point, 0.0), IN_PLACE, is_it)?;
            Some(found.solid.collider)
        };
        self.find(link)
            .or_else(|| nearest(&|solid| solid.collider == link.id.0 && among(solid)))
            .or_else(|| nearest(&|solid| solid.fingerprint().has_shape_of(link.fingerprint) && among(solid)))
            .or_else(|| nearest(&Solid::is_hard))
    }

    fn find_pickup(&self, link: Link) -> Option<Entity> {
        let pickups = self.near().into_iter().filter_map(|solid| {
            let (pickup, _) = self.space.scenery.bearer::<Pickup>(&solid)?;
            Some((pickup, solid.fingerprint() == link.fingerprint))
        });
        let candidates = pickups.filter(|&(pickup, is_alike)| is_alike || pickup == link.id.0);
        candidates.max_by_key(|&(pickup, is_alike)| (is_alike, pickup == link.id.0)).map(|(pickup, _)| pickup)
    }
}
