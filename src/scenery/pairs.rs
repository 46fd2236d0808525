//! Sparing avian the contact pairs of characters with the level and with each other, which its solver throws away.
//!
//! A pair is kept if either collider listens for contacts, or if one is on a platform or a dynamic body.
//! A collider that does not listen is called deaf.

use avian3d::{
    collider_tree::{
        ColliderTreeProxy, ColliderTreeProxyKey, ColliderTreeType, ColliderTrees, MovedProxies, ProxyId,
    },
    data_structures::pair_key::PairKey,
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    mobs::Mobs,
    neighbours::Neighbours,
    solid::IsCharacter,
    survey::{Survey, is_fixed, memberships},
};

/// What shows that a game has a use for a collider's contacts.
type Listens = Or<(
    With<Sensor>,
    With<CollisionEventsEnabled>,
    With<CollidingEntities>,
    With<ActiveCollisionHooks>,
    With<SweptCcd>,
)>;

#[derive(Resource, Default)]
pub(crate) struct PairSearch {
    /// How many pairs avian had before its latest search.
    old_pairs: usize,
    /// The colliders to search for in the next step, even if they do not move.
    due: Vec<Entity>,
}

/// A collider that starts to listen lacks the pairs that were spared.
pub(crate) fn note_listener(
    added: On<Add, (Sensor, CollisionEventsEnabled, CollidingEntities, ActiveCollisionHooks, SweptCcd)>,
    mut search: ResMut<PairSearch>,
) {
    search.due.push(added.entity);
}

#[derive(SystemParam)]
pub(crate) struct Pairing<'w, 's> {
    trees: Res<'w, ColliderTrees>,
    listeners: Query<'w, 's, (), (Listens, With<Collider>)>,
    characters: Query<'w, 's, &'static Position, With<IsCharacter>>,
    keys: Query<'w, 's, &'static ColliderTreeProxyKey>,
}

impl Pairing<'_, '_> {
    fn is_deaf_character(&self, collider: Entity, body: Option<Entity>) -> bool {
        body.is_some_and(|body| self.characters.contains(body)) && !self.listeners.contains(collider)
    }

    /// Whether nothing would use this collider's pair with a deaf character.
    fn is_deaf(&self, collider: Entity, body: Option<Entity>) -> bool {
        self.is_deaf_character(collider, body)
            || (self.keys.get(collider).is_ok_and(is_fixed) && !self.listeners.contains(collider))
    }
}

/// Looks for the pairs that a deaf character should have, and does not.
#[derive(SystemParam)]
pub(crate) struct MissingPairs<'w, 's> {
    pairing: Pairing<'w, 's>,
    survey: Res<'w, Survey>,
    graph: Res<'w, ContactGraph>,
    neighbours: Query<'w, 's, &'static mut Neighbours>,
    capsules: Query<'w, 's, (), (With<IsCharacter>, With<Collider>, Without<ColliderDisabled>)>,
}

impl MissingPairs<'_, '_> {
    /// Each tree, with the layers on which it may have a collider that is not deaf.
    fn trees_to_search(&self) -> [(ColliderTreeType, u32); 4] {
        let (trees, has_listeners) = (&self.pairing.trees, !self.pairing.listeners.is_empty());
        ColliderTreeType::ALL.map(|kind| {
            let tree = trees.tree_for_type(kind);
            let layers = match kind {
                _ if tree.proxies.is_empty() => 0,
                ColliderTreeType::Dynamic => u32::MAX,
                ColliderTreeType::Kinematic
                    if has_listeners || self.capsules.count() != tree.proxies.len() =>
                {
                    memberships(tree)
                }
                _ if has_listeners => u32::MAX,
                _ => 0,
            };
            (kind, layers)
        })
    }

    fn any_in(&mut self, kind: ColliderTreeType, own_id: ProxyId, own: &ColliderTreeProxy) -> bool {
        let Self { pairing, survey, graph, neighbours, .. } = self;
        let Some(aabb) = pairing.trees.kinematic_tree.get_proxy_aabb(own_id) else { return true };
        let (tree, mut is_missing) = (pairing.trees.tree_for_type(kind), false);
        let visit = |id: ProxyId| {
            is_missing |= tree.get_proxy(id).is_some_and(|other| {
                other.body != own.body
                    && other.layers.interacts_with(own.layers)
                    && !pairing.is_deaf(other.collider, other.body)
                    && !graph.contains(own.collider, other.collider)
            });
            !is_missing
        };
        match (kind == ColliderTreeType::Static).then(|| neighbours.get_mut(own.collider)) {
            // A collider that has come near since the survey has moved too, and finds its own pairs.
            Some(Ok(mut near)) => {
                let [min, max] = [aabb.min, aabb.max].map(|corner| corner.to_array().into());
                near.visit(tree, survey, ColliderAabb::from_min_max(min, max), visit);
            }
            _ => tree.aabb_traverse(aabb, visit),
        }
        is_missing
    }
}

/// avian searches its trees for each collider that has moved. This spares it those that would gain no pair
/// worth keeping, and puts off those in a mob until they are out of it.
pub(crate) fn skip_pair_search(
    (pairing, mut missing, mobs): (Pairing, MissingPairs, Res<Mobs>),
    (mut moved, mut search): (ResMut<MovedProxies>, ResMut<PairSearch>),
    mut kept: Local<Vec<ColliderTreeProxyKey>>,
) {
    let Pairing { trees, characters, keys, .. } = &pairing;
    search.old_pairs = missing.graph.active_pairs().len();
    for key in keys.iter_many(search.due.drain(..)).filter(|key| **key != ColliderTreeProxyKey::PLACEHOLDER) {
        moved.insert(*key);
    }
    if moved.proxies().is_empty() {
        return;
    }
    let to_search = missing.trees_to_search();
    let may_pair = |key: &ColliderTreeProxyKey| {
        let Some(proxy) = trees.get_proxy(*key) else { return true };
        let feet = || characters.get(proxy.body?).ok();
        if !mobs.is_empty() && feet().is_some_and(|feet| mobs.has(feet.0)) {
            search.due.push(proxy.collider);
            return false;
        }
        let filters = proxy.layers.filters.0;
        let is_deaf = || {
            key.tree_type() == ColliderTreeType::Kinematic
                && pairing.is_deaf_character(proxy.collider, proxy.body)
        };
        let lacks_pair =
            |&(kind, layers): &(_, u32)| layers & filters != 0 && missing.any_in(kind, key.id(), proxy);
        filters != 0 && (!is_deaf() || to_search.iter().any(lacks_pair))
    };
    kept.clear();
    kept.extend(moved.proxies().iter().copied().filter(may_pair));
    if kept.len() < moved.proxies().len() {
        moved.clear();
        kept.iter().for_each(|&key| _ = moved.insert(key));
    }
}

/// Drops the pairs that avian has just found and nothing will use, before it makes their contacts.
pub(crate) fn drop_unused_pairs(pairing: Pairing, search: Res<PairSearch>, mut graph: ResMut<ContactGraph>) {
    // The newest is the quickest to unlink.
    for index in (search.old_pairs..graph.active_pairs().len()).rev() {
        let ContactPair { collider1, collider2, body1, body2, contact_id, .. } = graph.active_pairs()[index];
        if (pairing.is_deaf_character(collider1, body1) && pairing.is_deaf(collider2, body2))
            || (pairing.is_deaf_character(collider2, body2) && pairing.is_deaf(collider1, body1))
        {
            graph.remove_edge_by_id(&PairKey::new(collider1.index_u32(), collider2.index_u32()), contact_id);
        }
    }
}
