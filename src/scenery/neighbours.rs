//! The static colliders around one character, kept from tick to tick to save searching their tree.

use avian3d::{
    collider_tree::{ColliderTree, ProxyId},
    prelude::ColliderAabb,
};
use bevy::prelude::*;

use super::survey::Epoch;

/// How far beyond what is asked for it looks, in metres. Less, and it searches more often; more,
/// and it holds too many.
const MARGIN: f32 = 1.0;

const MOST: usize = 8;

/// A cache: it finds exactly what a search of the tree does.
#[derive(Component, Default)]
pub(crate) struct Neighbours {
    epoch: Epoch,
    min: Vec3,
    max: Vec3,
    /// Over `MOST` if they did not fit.
    count: u32,
    proxies: [u32; MOST],
}

impl Neighbours {
    /// Visits the proxies whose boxes meet `aabb`. `epoch` must change whenever the tree does.
    pub(super) fn visit(
        &mut self,
        tree: &ColliderTree,
        epoch: Epoch,
        aabb: ColliderAabb,
        mut visit: impl FnMut(ProxyId) -> bool,
    ) {
        if self.epoch != epoch || self.min.cmpgt(aabb.min).any() || self.max.cmplt(aabb.max).any() {
            *self = Self { epoch, min: aabb.min - MARGIN, max: aabb.max + MARGIN, ..default() };
            tree.aabb_traverse(ColliderAabb::from_min_max(self.min, self.max).into(), |id| {
                self.proxies[self.count as usize % MOST] = id.id();
                self.count += 1;
                self.count as usize <= MOST
            });
        }
        let Some(known) = self.proxies.get(..self.count as usize) else {
            return tree.aabb_traverse(aabb.into(), visit);
        };
        for id in known.iter().map(|&id| ProxyId::new(id)) {
            if tree.get_proxy_aabb(id).is_some_and(|own| own.intersect_aabb(&aabb.into())) {
                visit(id);
            }
        }
    }
}
