//! The static colliders and the triangles around one character, kept from tick to tick to save searching their trees.

use avian3d::{
    collider_tree::{ColliderTree, ProxyId},
    prelude::ColliderAabb,
};
use bevy::prelude::*;

use super::survey::{Epoch, Survey};
use crate::geometry::{Bounds, Patches};

/// How far beyond what is asked for it looks, in metres. Less, and it searches more often; more,
/// and it holds too many.
const MARGIN: f32 = 1.0;

const MOST: usize = 6;

/// A cache: it finds exactly what a search of the trees does.
#[derive(Component, Default)]
pub(crate) struct Neighbours {
    epoch: Epoch,
    min: Vec3,
    max: Vec3,
    /// Over `MOST` if they did not fit.
    count: u32,
    proxies: [u32; MOST],
    pub(super) patches: Patches,
}

impl Neighbours {
    /// Visits the proxies of the static tree whose boxes meet `aabb`.
    pub(super) fn visit(
        &mut self,
        tree: &ColliderTree,
        survey: &Survey,
        aabb: ColliderAabb,
        mut visit: impl FnMut(ProxyId) -> bool,
    ) {
        let known = || Bounds { min: self.min.as_dvec3(), max: self.max.as_dvec3() };
        if survey.has_changed(self.epoch, known)
            || self.min.cmpgt(aabb.min).any()
            || self.max.cmplt(aabb.max).any()
        {
            self.min = aabb.min - MARGIN;
            self.max = aabb.max + MARGIN;
            self.count = 0;
            tree.aabb_traverse(ColliderAabb::from_min_max(self.min, self.max).into(), |id| {
                self.proxies[self.count as usize % MOST] = id.id();
                self.count += 1;
                self.count as usize <= MOST
            });
        }
        self.epoch = survey.epoch;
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
