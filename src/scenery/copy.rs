//! The scenery as of one tick, apart from its world.

use std::any::{Any, TypeId};

use avian3d::{
    collider_tree::{ColliderTreeProxy, ColliderTreeType, ProxyId},
    parry::{
        bounding_volume::{Aabb, BoundingVolume},
        partitioning::{Bvh, BvhBuildStrategy},
        shape::SharedShape,
    },
};
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashMap,
    prelude::*,
};

use super::{
    colliders::{Colliders, search_box},
    markers::MarkerIndex,
    mobs::Mobs,
    passes::Passes,
    solid::{Isometry, Solid},
    tweened::Tweened,
    watchlist::{Entities, Watchlist},
};
use crate::geometry::Bounds;

#[derive(Clone)]
struct CopiedCollider {
    solid: Solid,
    shape: SharedShape,
    /// With its tree and its box there, so that a search finds exactly what one of the world did.
    proxy: ColliderTreeProxy,
    tree: ColliderTreeType,
    aabb: Aabb,
}

/// Every collider, with the components that modules may read. It shares the world's shapes.
#[derive(Clone)]
pub(crate) struct SceneryCopy {
    colliders: Vec<CopiedCollider>,
    by_entity: EntityHashMap<usize>,
    bvh: Bvh,
    components: std::sync::Arc<HashMap<(Entity, TypeId), Box<dyn Any + Send + Sync>>>,
    pub(super) parents: EntityHashMap<Entity>,
    pub(super) indexes: Vec<(TypeId, MarkerIndex)>,
    pub(super) character_data: Vec<TypeId>,
    /// The types among the components.
    pub(super) kinds: Vec<TypeId>,
    pub(super) tweened: Tweened,
    pub(super) passes: Passes,
    pub(super) mobs: Mobs,
}

impl SceneryCopy {
    pub fn new(
        live: &Colliders,
        entities: &dyn Entities,
        watchlist: &Watchlist,
        characters: impl Iterator<Item = Entity>,
    ) -> Self {
        let mut colliders = Vec::new();
        for kind in ColliderTreeType::ALL {
            let tree = live.trees.tree_for_type(kind);
            colliders.extend(tree.proxies.iter().filter_map(|(id, proxy)| {
                let aabb = tree.get_proxy_aabb(ProxyId::new(id as u32))?;
                Some(CopiedCollider {
                    solid: live.describe(proxy, kind)?,
                    shape: live.shape(proxy.collider)?.clone(),
                    proxy: proxy.clone(),
                    tree: kind,
                    aabb: Aabb::new(aabb.min.to_array().into(), aabb.max.to_array().into()),
                })
            }));
        }

        let solids = colliders.iter().flat_map(|copied| [copied.solid.collider, copied.solid.body]);
        let indexed = watchlist.indexes.iter().flat_map(|(_, index)| &index.entries);
        let mut pending: Vec<_> = solids.chain(indexed.map(|entry| entry.entity)).chain(characters).collect();
        let mut seen = EntityHashSet::new();
        let mut components = HashMap::new();
        let mut parents = EntityHashMap::new();
        while let Some(id) = pending.pop() {
            let Some(entity) = entities.entity(id).filter(|_| seen.insert(id)) else { continue };
            let copies = watchlist.copiers.iter();
            components.extend(copies.filter_map(|(kind, copy)| Some(((id, *kind), copy(&entity)?))));
            if let Some(of) = entity.get::<ChildOf>() {
                parents.insert(id, of.parent());
                pending.push(of.parent());
            }
        }
        let mut kinds = Vec::from_iter(components.keys().map(|(_, kind)| *kind));
        kinds.sort_unstable();
        kinds.dedup();
        Self {
            by_entity: index(&colliders),
            bvh: build_tree(&colliders),
            colliders,
            components: components.into(),
            parents,
            tweened: live.tweened.clone(),
            passes: live.passes.clone(),
            mobs: live.mobs.clone(),
            indexes: watchlist.indexes.clone(),
            character_data: watchlist.character_data.clone(),
            kinds,
        }
    }

    /// Makes a collider an upright box, as if it had always been that.
    pub fn put(&mut self, collider: Entity, center: Vec3, size: Vec3) {
        let Some(&index) = self.by_entity.get(&collider) else { return };
        let (copied, half) = (&mut self.colliders[index], size / 2.0);
        copied.solid.current = Isometry::new(center, Quat::IDENTITY);
        copied.solid.previous = copied.solid.current;
        copied.shape = SharedShape::cuboid(half.x, half.y, half.z);
        copied.aabb = Aabb::new(center - half, center + half);
        self.bvh = build_tree(&self.colliders);
    }

    /// Takes out the colliders of a body.
    pub fn remove(&mut self, body: Entity) {
        self.colliders.retain(|copied| copied.solid.body != body);
        self.by_entity = index(&self.colliders);
        self.bvh = build_tree(&self.colliders);
    }

    pub(super) fn visit(
        &self,
        bounds: Bounds,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
        mut visit: impl FnMut(Solid),
    ) {
        let aabb = |tree| {
            let search = search_box(bounds, tree);
            Aabb::new(search.min, search.max)
        };
        for index in self.bvh.intersect_aabb(&aabb(ColliderTreeType::Kinematic)) {
            let copied = &self.colliders[index as usize];
            if copied.aabb.intersects(&aabb(copied.tree)) && wanted(&copied.proxy) {
                visit(copied.solid);
            }
        }
    }

    fn get(&self, collider: Entity) -> Option<&CopiedCollider> {
        Some(&self.colliders[*self.by_entity.get(&collider)?])
    }

    pub(super) fn find(
        &self,
        collider: Entity,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
    ) -> Option<Solid> {
        self.get(collider).filter(|copied| wanted(&copied.proxy)).map(|copied| copied.solid)
    }

    pub(super) fn shape(&self, collider: Entity) -> Option<&SharedShape> {
        Some(&self.get(collider)?.shape)
    }

    pub(super) fn component<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.components.get(&(entity, TypeId::of::<C>()))?.downcast_ref()
    }
}

fn index(colliders: &[CopiedCollider]) -> EntityHashMap<usize> {
    colliders.iter().zip(0..).map(|(copied, index)| (copied.solid.collider, index)).collect()
}

fn build_tree(colliders: &[CopiedCollider]) -> Bvh {
    /// A half-space has a box whose size overflows, and the tree is sorted by size.
    const LARGEST: Vec3 = Vec3::splat(1e10);
    let boxes = colliders.iter().map(|copied| copied.aabb);
    let finite = boxes.map(|aabb| Aabb::new(aabb.mins.max(-LARGEST), aabb.maxs.min(LARGEST)));
    Bvh::from_iter(BvhBuildStrategy::Binned, finite.enumerate())
}
