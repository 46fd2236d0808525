//! Sparing avian the contact pairs of characters with the level and with each other, which its solver throws away.
//!
//! A pair is kept if either collider listens for contacts, or if one is on a platform or a dynamic body.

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

    fn is_deaf_level(&self, collider: Entity) -> bool {
        self.keys.get(collider).is_ok_and(is_fixed) && !self.listeners.contains(collider)
    }
}

/// avian searches its trees for each collider that has moved. This spares it those that would gain no pair
/// worth keeping, and puts off those in a mob until they are out of it.
pub(crate) fn skip_pair_search(
    pairing: Pairing,
    (mobs, survey, graph): (Res<Mobs>, Res<Survey>, Res<ContactGraph>),
    mut neighbours: Query<&mut Neighbours>,
    capsules: Query<(), (With<IsCharacter>, With<Collider>, Without<ColliderDisabled>)>,
    (mut moved, mut search): (ResMut<MovedProxies>, ResMut<PairSearch>),
    mut kept: Local<Vec<ColliderTreeProxyKey>>,
) {
    let Pairing { trees, listeners, characters, keys } = &pairing;
    search.old_pairs = graph.active_pairs().len();
    for key in keys.iter_many(search.due.drain(..)).filter(|key| **key != ColliderTreeProxyKey::PLACEHOLDER) {
        moved.insert(*key);
    }
    let has_listeners = !listeners.is_empty();
    if moved.proxies().is_empty() {
        return;
    }
    let has_only_deaf_characters = !has_listeners && capsules.count() == trees.kinematic_tree.proxies.len();
    let kinematic_layers = if has_only_deaf_characters { 0 } else { memberships(&trees.kinematic_tree) };
    let mut lacks_pair = |key: ColliderTreeProxyKey, own: &ColliderTreeProxy| {
        let Some(aabb) = trees.kinematic_tree.get_proxy_aabb(key.id()) else { return true };
        ColliderTreeType::ALL.into_iter().any(|kind| {
            let tree = trees.tree_for_type(kind);
            let is_level = matches!(kind, ColliderTreeType::Static | ColliderTreeType::Standalone);
            let is_ruled_out = match kind {
                ColliderTreeType::Kinematic => kinematic_layers & own.layers.filters.0 == 0,
                _ => is_level && !has_listeners,
            };
            if is_ruled_out || tree.proxies.is_empty() {
                return false;
            }
            let mut lacks = false;
            let visit = |id: ProxyId| {
                lacks |= tree.get_proxy(id).is_some_and(|other| {
                    other.body != own.body
                        && other.layers.interacts_with(own.layers)
                        && match is_level {
                            true => listeners.contains(other.collider),
                            false => !pairing.is_deaf_character(other.collider, other.body),
                        }
                        && !graph.contains(own.collider, other.collider)
                });
                !lacks
            };
            match (kind == ColliderTreeType::Static).then(|| neighbours.get_mut(own.collider).ok()).flatten()
            {
                // A collider that has come near since the survey has moved too, and finds its own pairs.
                Some(mut near) => {
                    near.visit(
                        tree,
                        &survey,
                        ColliderAabb::from_min_max(aabb.min.to_array().into(), aabb.max.to_array().into()),
                        visit,
                    );
                }
                None => tree.aabb_traverse(aabb, visit),
            }
            lacks
        })
    };
    let may_pair = |key: &ColliderTreeProxyKey| {
        let Some(proxy) = trees.get_proxy(*key) else { return true };
        let feet = || characters.get(proxy.body?).ok();
        if !mobs.is_empty() && feet().is_some_and(|feet| mobs.has(feet.0)) {
            search.due.push(proxy.collider);
            return false;
        }
        let is_deaf = || {
            key.tree_type() == ColliderTreeType::Kinematic
                && pairing.is_deaf_character(proxy.collider, proxy.body)
        };
        proxy.layers.filters != LayerMask::NONE && (!is_deaf() || lacks_pair(*key, proxy))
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
        let is_unused = match [(collider1, body1), (collider2, body2)]
            .map(|(own, body)| pairing.is_deaf_character(own, body))
        {
            [true, true] => true,
            [true, false] => pairing.is_deaf_level(collider2),
            [false, true] => pairing.is_deaf_level(collider1),
            [false, false] => false,
        };
        if is_unused {
            graph.remove_edge_by_id(&PairKey::new(collider1.index_u32(), collider2.index_u32()), contact_id);
        }
    }
}
