//! The short list of pieces around one character.

mod queries;

use std::cell::{Ref, RefCell};

use avian3d::{collider_tree::ColliderTreeProxy, prelude::*};
use bevy::{math::DVec3, prelude::*};
use smallvec::SmallVec;

use super::{
    neighbours::Neighbours,
    one_way::{OneWay, OneWays},
    solid::{Solid, SolidKind},
    source::Scenery,
};
use crate::geometry::{Bounds, Capsule, Flattener, Piece, Subspace};
pub(crate) use queries::Contact;

/// Gathered beyond a query that left the box, so that the next one is likely inside.
const REGATHER_MARGIN: f64 = 0.15;

/// Colliders are listed this much further out than their pieces, so that asking what is near is cheap.
const LIST_MARGIN: f64 = 0.3;

/// The most of a gap that is left to another character, in metres.
const MAX_SHARED_GAP: f64 = 0.35;

/// Buffers that outlive a tick only to save allocations.
#[derive(Default)]
pub(crate) struct Nearby {
    covered: Option<Coverage>,
    solids: Vec<Solid>,
    pieces: Vec<Piece>,
    /// For queries from afar.
    spare: Option<Box<Nearby>>,
}

/// The boxes that the pieces and the solids cover.
#[derive(Clone, Copy)]
struct Coverage {
    pieces: Bounds,
    solids: Bounds,
}

/// One character's view of the colliders for one tick.
pub(crate) struct Surroundings<'a> {
    pub scenery: Scenery<'a>,
    pub one_ways: OneWays,
    /// Where the body may move, if it is locked.
    pub lock: Option<Subspace>,
    nearby: RefCell<&'a mut Nearby>,
    neighbours: RefCell<&'a mut Neighbours>,
    character: Entity,
    layers: CollisionLayers,
    solid_layers: LayerMask,
    /// Colliders that count as sensors for this character.
    passable: SmallVec<[Entity; 2]>,
    /// The body at the start of the tick.
    body: Capsule,
    /// What the tick is expected to need.
    expected: Bounds,
    /// Whether only the solids that a query asks for are broken into pieces.
    is_afar: bool,
}

impl<'a> Surroundings<'a> {
    #[inline(always)]
    pub fn new(
        scenery: Scenery<'a>,
        nearby: &'a mut Nearby,
        neighbours: &'a mut Neighbours,
        character: Entity,
        layers: CollisionLayers,
    ) -> Self {
        nearby.covered = None;
        Self {
            scenery,
            one_ways: OneWays::Tops,
            lock: None,
            nearby: RefCell::new(nearby),
            neighbours: RefCell::new(neighbours),
            character,
            layers,
            solid_layers: LayerMask::NONE,
            passable: SmallVec::new(),
            body: Capsule::sphere(DVec3::ZERO, 0.0),
            expected: Bounds::EMPTY,
            is_afar: false,
        }
    }

    /// Runs queries that reach far, with a list of their own, so that the one for the rest of the tick stays
    /// short. They must all ask for the same solids, since only those are broken into pieces.
    pub fn afar<T>(&self, query: impl FnOnce(&Surroundings) -> T) -> T {
        // The short list is borrowed if this is called from inside another query's filter.
        let spare = self.nearby.try_borrow_mut().ok().and_then(|mut nearby| nearby.spare.take());
        let mut spare = spare.unwrap_or_default();
        let mut neighbours = Neighbours::default();
        let found = query(&Surroundings {
            solid_layers: self.solid_layers,
            passable: self.passable.clone(),
            body: self.body,
            one_ways: self.one_ways,
            is_afar: true,
            ..Surroundings::new(self.scenery, &mut spare, &mut neighbours, self.character, self.layers)
        });
        if let Ok(mut nearby) = self.nearby.try_borrow_mut() {
            nearby.spare = Some(spare);
        }
        found
    }

    /// Says where the body is and may go, before the first query.
    pub fn expect(&mut self, feet: DVec3, body: Capsule, reach: Bounds, solid_layers: LayerMask) {
        let meets_its_kind = || match solid_layers.0 {
            0 => self.layers.interacts_with(self.layers),
            mask => mask & self.layers.memberships.0 != 0,
        };
        self.scenery.is_in_mob = self.scenery.has_mob_at(feet.as_vec3()) && meets_its_kind();
        self.body = body;
        self.expected = reach;
        self.solid_layers = solid_layers;
        self.nearby.get_mut().covered = None;
    }

    pub fn let_pass(&mut self, colliders: &[Entity]) {
        if self.passable[..] != *colliders {
            self.passable = colliders.into();
            self.nearby.get_mut().covered = None;
        }
    }

    pub fn character(&self) -> Entity {
        self.character
    }

    fn sees(&self, proxy: &ColliderTreeProxy) -> bool {
        let by_layers = self.layers.interacts_with(proxy.layers);
        let by_mask = proxy.layers.memberships.0 & self.solid_layers.0 != 0;
        let seen = if self.solid_layers == LayerMask::NONE {
            by_layers
        } else {
            by_mask || (by_layers && proxy.is_sensor())
        };
        seen && proxy.body != Some(self.character)
            && proxy.collider != self.character
            && !self.scenery.passes().allow(self.character, proxy.collider, proxy.body)
    }

    /// A collider, if it still exists for this character.
    pub fn solid(&self, collider: Entity) -> Option<Solid> {
        let is_listed = |solid: &&Solid| solid.collider == collider && self.passable.is_empty();
        let listed = self.around(self.expected).solids.iter().find(is_listed).copied();
        listed.or_else(|| self.scenery.find(collider, |proxy| self.sees(proxy)))
    }

    pub fn local_bounds(&self, solid: &Solid) -> Option<(Vec3, Vec3)> {
        let bounds = self.scenery.shape(solid)?.compute_local_aabb();
        Some((bounds.mins, bounds.maxs))
    }

    #[inline]
    fn around(&self, needed: Bounds) -> Ref<'_, &'a mut Nearby> {
        self.around_among(needed, &|_| true)
    }

    #[inline]
    fn around_among(&self, needed: Bounds, among: &dyn Fn(&Solid) -> bool) -> Ref<'_, &'a mut Nearby> {
        if !self.nearby.borrow().covered.as_ref().is_some_and(|known| known.pieces.holds(&needed)) {
            self.gather(needed, among);
        }
        self.nearby.borrow()
    }

    #[inline(never)]
    fn gather(&self, needed: Bounds, among: &dyn Fn(&Solid) -> bool) {
        let Nearby { covered, solids, pieces, .. } = &mut **self.nearby.borrow_mut();
        let bounds = covered.map_or(self.expected, |known| known.pieces);
        let bounds = if bounds.holds(&needed) { bounds } else { bounds.union(needed.grown(REGATHER_MARGIN)) };
        let Coverage { pieces: bounds, .. } = *match covered.filter(|known| known.solids.holds(&needed)) {
            Some(known) => covered.insert(Coverage { pieces: bounds.within(known.solids), ..known }),
            None => {
                self.list(bounds.grown(LIST_MARGIN), solids);
                covered.insert(Coverage { pieces: bounds, solids: bounds.grown(LIST_MARGIN) })
            }
        };
        pieces.clear();
        let mut neighbours = self.neighbours.borrow_mut();
        for (index, solid) in solids.iter().enumerate() {
            if self.is_afar && !among(solid) {
                continue;
            }
            let Some(shape) = self.scenery.shape(solid) else { continue };
            let is_character = solid.kind == SolidKind::Character;
            let bounds = if is_character { bounds.grown(MAX_SHARED_GAP) } else { bounds };
            let first = pieces.len();
            let patches = (!self.is_afar).then_some(&mut neighbours.patches);
            Flattener { bounds, solid: index, pieces, patches }.add(
                shape,
                solid.current.position(),
                solid.current.rotation(),
            );
            if is_character {
                // Both move at once, so each may close only half of the gap.
                for piece in &mut pieces[first..] {
                    let their_share = (piece.gap(&self.body).distance / 2.0).clamp(0.0, MAX_SHARED_GAP);
                    piece.rounding += their_share;
                    piece.bounds = piece.bounds.grown(their_share);
                }
            }
        }
    }

    /// The colliders that may be within a box, in the order in which ties go.
    pub fn list(&self, bounds: Bounds, solids: &mut Vec<Solid>) {
        solids.clear();
        self.scenery.visit(
            bounds,
            self.solid_layers | self.layers.filters,
            &mut self.neighbours.borrow_mut(),
            |proxy| self.sees(proxy),
            |solid| {
                solids.push(Solid {
                    is_sensor: solid.is_sensor || self.passable.contains(&solid.collider),
                    ..solid
                })
            },
        );
        // The order in the trees depends on their history, and ties must not.
        solids.sort_unstable_by(Solid::order);
        if self.scenery.has_marker::<OneWay>() {
            for solid in solids.iter_mut().filter(|solid| solid.is_hard()) {
                solid.is_one_way = self.scenery.marker::<OneWay>(solid).is_some();
            }
        }
    }

    /// The part of a vector that a lock leaves.
    #[inline]
    pub fn confine(&self, vector: DVec3) -> DVec3 {
        self.lock.as_ref().map_or(vector, |lock| lock.project(vector))
    }

    /// Whether any collider that may be within `reach` of a capsule passes `test`.
    pub fn any_within(&self, capsule: Capsule, reach: f64, test: impl Fn(&Solid) -> bool) -> bool {
        let needed = capsule.bounds().grown(reach.max(LIST_MARGIN));
        if !self.nearby.borrow().covered.as_ref().is_some_and(|known| known.solids.holds(&needed)) {
            self.nearby.borrow_mut().covered = None;
            self.gather(needed.grown(-LIST_MARGIN), &|_| false);
        }
        self.nearby.borrow().solids.iter().any(test)
    }

    /// The collider at `index` among those gathered so far.
    pub fn gathered(&self, index: usize) -> Option<Solid> {
        self.around(self.expected).solids.get(index).copied()
    }
}
