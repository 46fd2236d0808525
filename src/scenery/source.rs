//! The scenery as a step reads it, whether live or copied, now or ahead.

use std::{
    any::{TypeId, type_name},
    sync::{Mutex, PoisonError},
};

use avian3d::{
    collider_tree::ColliderTreeProxy,
    parry::{math::Pose, shape::SharedShape},
    prelude::*,
};
use bevy::{math::DVec3, prelude::*};
use smallvec::SmallVec;

use super::{
    colliders::Colliders,
    copy::SceneryCopy,
    forecast::Forecast,
    identity::order_points,
    markers::{Marked, Surface},
    neighbours::Neighbours,
    passes::Passes,
    solid::{Solid, SolidKind},
    tweened::Tweened,
    watchlist::{Entities, Watchlist, warn_once_for},
};
use crate::geometry::{Bounds, tolerance::TELEPORT_SPEED};

/// Where the scenery is read from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Live { colliders: &'a Colliders<'a, 'a>, entities: &'a dyn Entities, watchlist: &'a Watchlist },
    Copied(&'a SceneryCopy),
}

impl<'a> Source<'a> {
    fn tweened(&self) -> &'a Tweened {
        match self {
            Self::Live { colliders, .. } => &colliders.tweened,
            Self::Copied(copy) => &copy.tweened,
        }
    }

    fn visit(
        &self,
        bounds: Bounds,
        layers: LayerMask,
        is_in_mob: bool,
        neighbours: &mut Neighbours,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
        mut visit: impl FnMut(Solid),
    ) {
        let bounds = bounds.grown(self.tweened().lead);
        match self {
            Self::Live { colliders, .. } => {
                colliders.visit(bounds, layers, is_in_mob, neighbours, wanted, visit)
            }
            Self::Copied(copy) => copy.visit(bounds, wanted, |solid| {
                if !is_in_mob || solid.kind != SolidKind::Character {
                    visit(solid);
                }
            }),
        }
    }
}

/// A tick other than the one that the source has just had.
#[derive(Clone, Copy)]
struct OtherTick<'a> {
    forecast: &'a Forecast,
    ends_at: f64,
    dt: f64,
}

/// All that a step may read of the world.
#[derive(Clone, Copy)]
pub(crate) struct Scenery<'a> {
    source: Source<'a>,
    other_tick: Option<OtherTick<'a>>,
    /// Whether it is seen from inside a mob, which hides all characters.
    pub is_in_mob: bool,
    /// Grows to hold all that has been looked at. A `Cell` would keep a `Context` from being `Send`.
    seen: Option<&'a Mutex<Bounds>>,
}

impl<'a> Scenery<'a> {
    /// As it is. `seen` grows to hold all that is looked at.
    pub fn new(source: Source<'a>, seen: Option<&'a Mutex<Bounds>>) -> Self {
        Self { source, other_tick: None, is_in_mob: false, seen }
    }

    /// As it is in the tick that ends `lead` seconds after the source's last.
    pub fn ahead(source: Source<'a>, forecast: &'a Forecast, lead: f64, dt: f64) -> Self {
        /// Two clocks that differ by less than this part of a tick tell the same time.
        const SAME_TICK: f64 = 1e-3;
        let other_tick = OtherTick { forecast, ends_at: forecast.time + lead, dt };
        Self { other_tick: (lead.abs() > SAME_TICK * dt).then_some(other_tick), ..Self::new(source, None) }
    }

    fn see(&self, bounds: Bounds) {
        if let Some(mut seen) = self.seen.map(|seen| seen.lock().unwrap_or_else(PoisonError::into_inner)) {
            *seen = seen.union(bounds);
        }
    }

    /// Visits the colliders that may be within `bounds` and pass `wanted`, in no set order. Only
    /// those on one of `layers` may pass it.
    pub(super) fn visit(
        &self,
        bounds: Bounds,
        layers: LayerMask,
        neighbours: &mut Neighbours,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
        mut visit: impl FnMut(Solid),
    ) {
        self.see(bounds.grown(self.source.tweened().lead));
        let Some(tick) = self.other_tick else {
            return self.source.visit(bounds, layers, self.is_in_mob, neighbours, wanted, visit);
        };
        self.source.visit(bounds, layers, self.is_in_mob, neighbours, &wanted, |solid| {
            if !tick.forecast.is_platform(solid.collider) {
                visit(tick.forecast.place(solid, tick.ends_at, tick.dt));
            }
        });
        // Platforms have left their places in the trees.
        let platforms = tick.forecast.near(bounds, tick.ends_at);
        platforms.filter_map(|collider| self.find(collider, &wanted)).for_each(visit);
    }

    /// One collider, if it is still there and passes `wanted`.
    pub(super) fn find(
        &self,
        collider: Entity,
        wanted: impl Fn(&ColliderTreeProxy) -> bool,
    ) -> Option<Solid> {
        let solid = match self.source {
            Source::Live { colliders, .. } => colliders.find(collider, wanted),
            Source::Copied(copy) => copy.find(collider, wanted),
        };
        // One that is gone may come back anywhere.
        self.see(solid.and_then(|solid| self.bounds(&solid)).unwrap_or(Bounds::ALL));
        let solid = solid?;
        Some(self.other_tick.map_or(solid, |tick| tick.forecast.place(solid, tick.ends_at, tick.dt)))
    }

    fn bounds(&self, solid: &Solid) -> Option<Bounds> {
        let aabb = self.shape(solid)?.compute_aabb(&Pose::from_parts(solid.position(), solid.rotation()));
        Some(Bounds { min: aabb.mins.as_dvec3(), max: aabb.maxs.as_dvec3() })
    }

    pub(super) fn has_mob_at(&self, feet: Vec3) -> bool {
        match self.source {
            Source::Live { colliders, .. } => colliders.mobs.has(feet),
            Source::Copied(copy) => copy.mobs.has(feet),
        }
    }

    pub(super) fn passes(&self) -> &'a Passes {
        match self.source {
            Source::Live { colliders, .. } => &colliders.passes,
            Source::Copied(copy) => &copy.passes,
        }
    }

    /// The velocity of a point of a solid that frames move. Its poses do not tell: each frame corrects them.
    pub fn tweened_velocity(&self, solid: &Solid, point: DVec3, dt: f64) -> Option<DVec3> {
        let tweened =
            Some(self.source.tweened()).filter(|tweened| !tweened.is_empty() && self.other_tick.is_none())?;
        let (pivot, motion) =
            [solid.collider, solid.body].into_iter().find_map(|entity| tweened.motion(entity, dt))?;
        Some(motion.velocity.as_dvec3() + motion.spin.as_dvec3().cross(point - pivot))
    }

    pub(super) fn shape(&self, solid: &Solid) -> Option<&'a SharedShape> {
        match self.source {
            Source::Live { colliders, .. } => colliders.shape(solid.collider),
            Source::Copied(copy) => copy.shape(solid.collider),
        }
    }

    /// The points of a collider that is a path, in its own frame.
    pub fn path(&self, solid: &Solid) -> Option<&'a [Vec3]> {
        Some(self.shape(solid)?.as_polyline()?.vertices())
    }

    pub fn component<C: Component>(&self, entity: Entity) -> Option<&'a C> {
        match self.source {
            Source::Live { entities, .. } => entities.entity(entity)?.get(),
            Source::Copied(copy) => copy.component(entity),
        }
    }

    fn parent(&self, entity: Entity) -> Option<Entity> {
        match self.source {
            Source::Live { colliders, .. } => colliders.parents.get(entity).ok().map(ChildOf::parent),
            Source::Copied(copy) => copy.parents.get(&entity).copied(),
        }
    }

    /// Whether anything may have a marker.
    #[inline]
    pub fn has_marker<S: Surface>(&self) -> bool {
        match self.source {
            Source::Live { watchlist, .. } => {
                watchlist.bearers::<S>().is_none_or(|bearers| !bearers.is_empty())
            }
            Source::Copied(copy) => copy.kinds.contains(&TypeId::of::<S>()),
        }
    }

    /// A marker on a collider, on the nearest of its ancestors that has one, or on its body.
    #[inline]
    pub fn marker<S: Surface>(&self, solid: &Solid) -> Option<&'a S> {
        self.bearer(solid).map(|(_, marker)| marker)
    }

    /// As [`Self::marker`], with the entity that has it.
    pub fn bearer<S: Surface>(&self, solid: &Solid) -> Option<(Entity, &'a S)> {
        let bearers = match self.source {
            Source::Live { watchlist, .. } => watchlist.bearers::<S>(),
            Source::Copied(_) => None,
        };
        if bearers.is_some_and(|bearers| bearers.is_empty()) {
            return None;
        }
        let on = |entity| {
            bearers
                .is_none_or(|bearers| bearers.contains(&entity))
                .then(|| Some((entity, self.component(entity)?)))?
        };
        let on_ancestor =
            || std::iter::successors(self.parent(solid.collider), |entity| self.parent(*entity)).find_map(on);
        let on_body = || (solid.body != solid.collider).then(|| on(solid.body))?;
        on(solid.collider).or_else(on_ancestor).or_else(on_body)
    }

    /// The entities with a marker that are within `range` of a point, the nearest first.
    pub fn marked<S: Surface>(&self, center: Vec3, range: f32, dt: f64) -> SmallVec<[Marked<'a, S>; 16]> {
        self.see(Bounds::around(center.as_dvec3(), DVec3::splat(range.into())));
        let indexes = match self.source {
            Source::Live { watchlist, .. } => &watchlist.indexes,
            Source::Copied(copy) => &copy.indexes,
        };
        let Some((_, index)) = indexes.iter().find(|(indexed, _)| *indexed == TypeId::of::<S>()) else {
            warn_undeclared::<S>("finds", "`ctx.markers` finds nothing");
            return SmallVec::new();
        };
        let ride = |carrier, pose| match self.other_tick {
            Some(tick) => tick.forecast.carry(carrier, pose, tick.ends_at),
            None => pose,
        };
        let found = index.within(center, range, ride).filter_map(|(entry, pose)| {
            let travel = self.other_tick.map_or(entry.travel, |tick| {
                let before = |platform| tick.forecast.carry(platform, entry.pose, tick.ends_at - dt).position;
                entry.platform.map_or(Vec3::ZERO, |platform| pose.position - before(platform))
            });
            let velocity = travel.as_dvec3() / dt;
            Some(Marked {
                entity: entry.entity,
                marker: self.component(entry.entity)?,
                velocity: if velocity.length() <= TELEPORT_SPEED { velocity.as_vec3() } else { Vec3::ZERO },
                position: pose.position,
                rotation: pose.quat(),
                distance: pose.position.distance(center),
            })
        });
        let mut found: SmallVec<_> = found.collect();
        found.sort_unstable_by(|a: &Marked<S>, b| {
            a.distance
                .total_cmp(&b.distance)
                .then(order_points(a.position, b.position))
                .then(a.entity.cmp(&b.entity))
        });
        found
    }

    /// A component of a character that a module has declared that it reads.
    pub fn character_data<C: Component>(&self, character: Entity) -> Option<&'a C> {
        let declared = match self.source {
            Source::Live { watchlist, .. } => &watchlist.character_data,
            Source::Copied(copy) => &copy.character_data,
        };
        if !declared.contains(&TypeId::of::<C>()) {
            warn_undeclared::<C>("reads", "`ctx.get` gives nothing");
            return None;
        }
        let data = self.component(character);
        if let (None, Source::Live { entities, .. }) = (data, self.source)
            && entities.entity(character).is_some_and(|entity| entity.contains::<C>())
        {
            let name = type_name::<C>();
            warn_once_for::<C>(|| {
                format!(
                    "a module cannot read {name}, which the tick writes: ask its `Context` for the pose and the velocity"
                )
            });
        }
        data
    }
}

fn warn_undeclared<C: 'static>(declaration: &str, result: &str) {
    let name = type_name::<C>();
    warn_once_for::<C>(|| format!("{result} until a module's `declare` says `{declaration}::<{name}>()`"));
}
