//! Finds colliders in avian's trees.

use avian3d::{
    collider_tree::{ColliderTreeProxy, ColliderTreeProxyKey, ColliderTreeType, ColliderTrees},
    parry::shape::SharedShape,
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    history::PoseHistory,
    mobs::Mobs,
    neighbours::Neighbours,
    passes::Passes,
    solid::{IsCharacter, ShapeKey, Solid, SolidKind},
    survey::{Epoch, Survey},
    tweened::Tweened,
};
use crate::geometry::Bounds;

/// The boxes of moving colliders in the trees trail them by up to a step, in metres.
const TREE_LAG: f64 = 0.5;

/// Covers the rounding of a static collider's box, in metres.
const TREE_ROUNDING: f64 = 0.01;

/// Is on a part of the level whose colliders have yet to come.
#[derive(Component, Default)]
pub(crate) struct IsLoading;

/// Read access to every collider in the world.
#[derive(SystemParam)]
pub(crate) struct Colliders<'w, 's> {
    pub(super) trees: Res<'w, ColliderTrees>,
    pub survey: Res<'w, Survey>,
    pub(super) tweened: Res<'w, Tweened>,
    pub(super) passes: Res<'w, Passes>,
    pub(super) mobs: Res<'w, Mobs>,
    colliders: Query<
        'w,
        's,
        (&'static Collider, &'static PoseHistory, &'static ColliderTreeProxyKey, &'static ShapeKey),
    >,
    pub(super) parents: Query<'w, 's, &'static ChildOf>,
    characters: Query<'w, 's, (), With<IsCharacter>>,
}

impl Colliders<'_, '_> {
    /// Visits the colliders that may be within `bounds` and pass `wanted`, in no set order. Only
    /// those on one of `layers` may pass it, and for one that `is_in_mob`, no character.
    pub(super) fn visit(
        &self,
        bounds: Bounds,
        layers: LayerMask,
        is_in_mob: bool,
        neighbours: &mut Neighbours,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
        mut visit: impl FnMut(Solid),
    ) {
        for kind in ColliderTreeType::ALL.into_iter().filter(|&kind| self.may_hold(kind, layers)) {
            let tree = self.trees.tree_for_type(kind);
            let mut found = |id| {
                let proxy = tree.get_proxy(id).filter(|proxy| wanted(proxy));
                if let Some(solid) = proxy.and_then(|proxy| self.describe(proxy, kind)) {
                    visit(solid);
                }
                true
            };
            if kind == ColliderTreeType::Static {
                neighbours.visit(tree, &self.survey, search_box(bounds, kind), found);
            } else if kind == ColliderTreeType::Kinematic && is_in_mob {
                let near = search_box(bounds, kind).into();
                for id in self.mobs.platforms.iter().map(|key| key.id()) {
                    if tree.get_proxy_aabb(id).is_some_and(|own| own.intersect_aabb(&near)) {
                        found(id);
                    }
                }
            } else {
                tree.aabb_traverse(search_box(bounds, kind).into(), found);
            }
        }
    }

    /// Whether a kinematic or dynamic collider on one of `layers` may be within `bounds`, other than
    /// the character's own.
    pub fn has_movers(&self, character: Entity, bounds: Bounds, layers: LayerMask) -> bool {
        [ColliderTreeType::Kinematic, ColliderTreeType::Dynamic]
            .into_iter()
            .filter(|&kind| self.may_hold(kind, layers))
            .any(|kind| {
                let tree = self.trees.tree_for_type(kind);
                let (near, mut is_found) = (search_box(bounds, kind).into(), false);
                // Setting up a search costs more than this, and a resting crowd asks in each tick.
                if tree.bvh.nodes.first().is_none_or(|root| !root.aabb().intersect_aabb(&near)) {
                    return false;
                }
                tree.aabb_traverse(near, |id| {
                    is_found |= tree.get_proxy(id).is_some_and(|proxy| {
                        proxy.layers.memberships.0 & layers.0 != 0 && proxy.body != Some(character)
                    });
                    !is_found
                });
                is_found
            })
    }

    /// Whether anything fixed has changed since an epoch that a search of some bounds may find.
    pub fn have_changed(&self, since: Epoch, within: impl FnOnce() -> Bounds) -> bool {
        self.survey.has_changed(since, || within().grown(TREE_LAG))
    }

    /// Whether anything solid that is no character may be within `bounds`.
    pub fn has_scenery(&self, bounds: Bounds) -> bool {
        let mut is_found = false;
        for kind in ColliderTreeType::ALL {
            let tree = self.trees.tree_for_type(kind);
            tree.aabb_traverse(search_box(bounds, kind).into(), |id| {
                let is_character = |body| self.characters.contains(body);
                is_found |= tree
                    .get_proxy(id)
                    .is_some_and(|it| !it.is_sensor() && !it.body.is_some_and(is_character));
                !is_found
            });
        }
        is_found
    }

    fn may_hold(&self, kind: ColliderTreeType, layers: LayerMask) -> bool {
        let is_ruled_out =
            kind == ColliderTreeType::Kinematic && self.survey.kinematic_layers & layers.0 == 0;
        !is_ruled_out && !self.trees.tree_for_type(kind).proxies.is_empty()
    }

    /// One collider, if it is still in the world and passes `wanted`.
    pub(super) fn find(
        &self,
        collider: Entity,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
    ) -> Option<Solid> {
        let (_, _, key, _) = self.colliders.get(collider).ok()?;
        let proxy = self.trees.get_proxy(*key).filter(|proxy| proxy.collider == collider && wanted(proxy))?;
        self.describe(proxy, key.tree_type())
    }

    #[inline(always)]
    pub(super) fn describe(&self, proxy: &ColliderTreeProxy, tree: ColliderTreeType) -> Option<Solid> {
        let (_, pose, _, &shape) = self.colliders.get(proxy.collider).ok()?;
        let current = pose.current?;
        let body = proxy.body.unwrap_or(proxy.collider);
        let kind = match tree {
            ColliderTreeType::Dynamic => SolidKind::Dynamic,
            ColliderTreeType::Kinematic if self.characters.contains(body) => SolidKind::Character,
            ColliderTreeType::Kinematic => SolidKind::Kinematic,
            _ => SolidKind::Fixed,
        };
        Some(Solid {
            collider: proxy.collider,
            body,
            kind,
            layers: proxy.layers.memberships,
            is_sensor: proxy.is_sensor(),
            is_one_way: false,
            shape,
            current,
            previous: pose.previous.unwrap_or(current),
        })
    }

    pub(super) fn shape(&self, collider: Entity) -> Option<&SharedShape> {
        Some(self.colliders.get(collider).ok()?.0.shape_scaled())
    }
}

/// The box to search one of the trees with, to find all that is within `bounds`.
pub(super) fn search_box(bounds: Bounds, tree: ColliderTreeType) -> ColliderAabb {
    let bounds = bounds.grown(if tree == ColliderTreeType::Static { TREE_ROUNDING } else { TREE_LAG });
    ColliderAabb::from_min_max(bounds.min.as_vec3(), bounds.max.as_vec3())
}
