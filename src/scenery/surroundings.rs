//! The short list of pieces around one character, and the queries that run against it.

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
use crate::geometry::{
    Bounds, Capsule, Flattener, Nearest, Piece, Strike, Subspace, contains, fills,
    tolerance::{FLAT_COSINE, GRAZE, LOOK_AHEAD, RAY_RADIUS, TOUCH},
};

/// Gathered beyond a query that left the box, so that the next one is likely inside.
const REGATHER_MARGIN: f64 = 0.15;

/// Colliders are listed this much further out than their pieces, so that asking what is near is cheap.
const LIST_MARGIN: f64 = 0.3;

/// The most of a gap that is left to another character, in metres.
const MAX_SHARED_GAP: f64 = 0.35;

/// A locked body is stopped by a surface that has even this part of its normal in the body's plane. It is
/// pushed out of one, along the plane, only if that takes under seven times the depth.
const LEAST_SLANT: f64 = 1e-6;
const LEAST_WAY_OUT: f64 = 0.14;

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

/// Where a capsule meets, or would meet, a solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// How far a sweep went, or the gap to a capsule at rest.
    pub distance: f64,
    pub point: DVec3,
    pub normal: DVec3,
    /// The outward normal of the face at `point`, or zero on a curved shape.
    pub face: DVec3,
    pub solid: Solid,
}

impl Contact {
    fn new(nearest: Nearest, solid: Solid) -> Self {
        let Nearest { distance, point, normal, face } = nearest;
        Self { distance, point, normal, face, solid }
    }

    /// Whether it is on the flat of a face, not on an edge or a curve.
    pub fn is_flat(&self) -> bool {
        self.normal.dot(self.face).abs() > FLAT_COSINE
    }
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
    /// The only solids that are broken into pieces, if not all are.
    only: Option<&'a dyn Fn(&Solid) -> bool>,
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
            only: None,
        }
    }

    /// Runs a query that reaches far, with a list of its own. Only the solids that pass `among`
    /// are broken into pieces, and the short list for the rest of the tick stays short.
    pub fn afar<T>(&self, among: &dyn Fn(&Solid) -> bool, query: impl FnOnce(&Surroundings) -> T) -> T {
        // The short list is borrowed if this is called from inside another query's filter.
        let spare = self.nearby.try_borrow_mut().ok().and_then(|mut nearby| nearby.spare.take());
        let mut spare = spare.unwrap_or_default();
        let mut neighbours = Neighbours::default();
        let found = query(&Surroundings {
            solid_layers: self.solid_layers,
            passable: self.passable.clone(),
            body: self.body,
            one_ways: self.one_ways,
            only: Some(among),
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
        if !self.nearby.borrow().covered.as_ref().is_some_and(|known| known.pieces.holds(&needed)) {
            self.gather(needed);
        }
        self.nearby.borrow()
    }

    #[inline(never)]
    fn gather(&self, needed: Bounds) {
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
        for (index, solid) in solids.iter().enumerate() {
            if self.only.is_some_and(|only| !only(solid)) {
                continue;
            }
            let Some(shape) = self.scenery.shape(solid) else { continue };
            let is_character = solid.kind == SolidKind::Character;
            let bounds = if is_character { bounds.grown(MAX_SHARED_GAP) } else { bounds };
            let first = pieces.len();
            Flattener { bounds, solid: index, pieces }.add(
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

    /// A one-way solid as a query finds it that sets out `gap` from it, and meets it so.
    fn as_met(&self, (solid, piece): (&Solid, &Piece), met: &Nearest, gap: f64) -> Solid {
        let is_sheet = || self.local_bounds(solid).is_some_and(|(min, max)| f64::from(max.y - min.y) < TOUCH);
        Solid { is_sensor: !self.one_ways.stop((solid, piece), met, gap, is_sheet), ..*solid }
    }

    /// A contact as the body feels it, if the capsule is the body's and that is locked.
    #[inline]
    fn as_felt(&self, capsule: &Capsule, nearest: Nearest, least: f64) -> Nearest {
        match &self.lock {
            Some(lock) if 2.0 * capsule.radius > self.body.radius => lock.flatten(nearest, least),
            _ => nearest,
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
            self.gather(needed.grown(-LIST_MARGIN));
        }
        self.nearby.borrow().solids.iter().any(test)
    }

    /// The collider at `index` among those gathered so far.
    pub fn gathered(&self, index: usize) -> Option<Solid> {
        self.around(self.expected).solids.get(index).copied()
    }

    /// Where a capsule meets a face at the end of a move, if that face's piece is the only one
    /// that the move comes near.
    pub fn sole_face(&self, capsule: Capsule, motion: DVec3) -> Option<Contact> {
        let bounds = capsule.bounds().swept(motion).grown(LOOK_AHEAD);
        let nearby = self.around(bounds);
        let mut near = nearby.pieces.iter().filter(|piece| {
            piece.bounds.meets(&bounds)
                && !nearby.solids[piece.solid].is_sensor
                && !piece.stays_clear(&capsule, motion, TOUCH)
        });
        let piece = near.next().filter(|_| near.next().is_none())?;
        Some(Contact::new(
            self.as_felt(&capsule, piece.gap(&capsule.moved(motion)), LEAST_SLANT),
            nearby.solids[piece.solid],
        ))
        .filter(Contact::is_flat)
    }

    /// The first solid that stops a capsule on its way.
    pub fn sweep(&self, capsule: Capsule, motion: DVec3) -> Option<Contact> {
        self.sweep_among(capsule, motion, |solid| !solid.is_sensor)
    }

    /// As [`Self::sweep`], among the colliders, sensors included, that pass `among`.
    pub fn sweep_among(
        &self,
        capsule: Capsule,
        motion: DVec3,
        among: impl Fn(&Solid) -> bool,
    ) -> Option<Contact> {
        let (direction, length) = motion.normalize_and_length();
        if length == 0.0 {
            return None;
        }
        let mut reach = length + LOOK_AHEAD;
        let mut bounds = capsule.bounds().swept(direction * reach);
        let nearby = self.around(bounds);
        let mut first: Option<(&Piece, Strike, bool)> = None;
        for piece in &nearby.pieces {
            let solid = &nearby.solids[piece.solid];
            if piece.bounds.meets(&bounds)
                && !piece.stays_clear(&capsule, direction * reach, -GRAZE / 2.0)
                && (solid.is_one_way || among(solid))
                && let Some(strike) = piece.strike(&capsule, direction, reach)
                && first.is_none_or(|(_, first, _)| strike.deep < first.deep)
            {
                let met = solid
                    .is_one_way
                    .then(|| self.as_met((solid, piece), &strike.nearest, piece.gap(&capsule).distance));
                if met.is_some_and(|met| !among(&met)) {
                    continue;
                }
                reach = strike.deep;
                bounds = capsule.bounds().swept(direction * reach);
                first = Some((piece, strike, met.map_or(solid.is_sensor, |met| met.is_sensor)));
            }
        }
        let (piece, strike, is_sensor) = first?;
        let distance = piece.touch(&capsule, direction, &strike);
        // A probe may look out of the plane, as for a ladder on the wall behind it.
        let is_confined = self.lock.is_some() && self.confine(direction).abs_diff_eq(direction, TOUCH);
        let nearest =
            if is_confined { self.as_felt(&capsule, strike.nearest, LEAST_SLANT) } else { strike.nearest };
        let solid = Solid { is_sensor, ..nearby.solids[piece.solid] };
        (distance <= length).then(|| Contact { distance, ..Contact::new(nearest, solid) })
    }

    /// What a ray that starts inside a convex piece hits.
    pub fn inside(&self, point: DVec3, among: impl Fn(&Solid) -> bool) -> Option<Contact> {
        self.nearest(Capsule::sphere(point, 0.0), -GRAZE, among)
            .map(|inside| Contact { distance: 0.0, ..inside })
    }

    /// A thin sweep, which cannot slip through a seam. One that starts inside hits at once.
    pub fn ray(&self, from: DVec3, along: DVec3, among: impl Fn(&Solid) -> bool) -> Option<Contact> {
        if let Some(inside) = self.inside(from, &among) {
            return Some(inside);
        }
        let (direction, length) = along.normalize_and_length();
        let hit = self.sweep_among(Capsule::sphere(from, RAY_RADIUS), along, among)?;
        Some(Contact { distance: (hit.point - from).dot(direction).clamp(0.0, length), ..hit })
    }

    /// Visits every piece with a gap under `margin`. `visit` must make no query.
    pub fn contacts(
        &self,
        capsule: Capsule,
        margin: f64,
        among: impl Fn(&Solid) -> bool,
        mut visit: impl FnMut(Contact),
    ) {
        self.gaps(capsule, margin, among, |nearest, solid| {
            visit(Contact::new(self.as_felt(&capsule, nearest, LEAST_WAY_OUT), solid));
        });
    }

    /// The deepest overlap with a hard solid, as it is and not as a locked body feels it.
    pub fn deepest_overlap(&self, capsule: Capsule) -> Option<Contact> {
        let mut deepest: Option<Contact> = None;
        self.gaps(capsule, -GRAZE, Solid::is_hard, |nearest, solid| {
            if deepest.is_none_or(|deepest| nearest.distance < deepest.distance) {
                deepest = Some(Contact::new(nearest, solid));
            }
        });
        deepest
    }

    fn gaps(
        &self,
        capsule: Capsule,
        margin: f64,
        among: impl Fn(&Solid) -> bool,
        mut visit: impl FnMut(Nearest, Solid),
    ) {
        let nearby = self.around(capsule.bounds().grown(margin.max(0.0)));
        let bounds = capsule.bounds().grown(margin.max(-capsule.radius));
        for piece in &nearby.pieces {
            let solid = &nearby.solids[piece.solid];
            if piece.bounds.meets(&bounds)
                && !piece.stays_clear(&capsule, DVec3::ZERO, margin.max(-capsule.radius))
                && (solid.is_one_way || among(solid))
                && let nearest = piece.gap(&capsule)
                && nearest.distance < margin
            {
                let met = solid.is_one_way.then(|| self.as_met((solid, piece), &nearest, nearest.distance));
                if met.is_none_or(|met| among(&met)) {
                    visit(nearest, met.unwrap_or(*solid));
                }
            }
        }
    }

    /// The contact with the least gap, if that is under `margin`.
    pub fn nearest(&self, capsule: Capsule, margin: f64, among: impl Fn(&Solid) -> bool) -> Option<Contact> {
        let mut best: Option<Contact> = None;
        self.contacts(capsule, margin, among, |contact| {
            if best.is_none_or(|best| contact.distance < best.distance) {
                best = Some(contact);
            }
        });
        best
    }

    /// A collider that has `point` inside it. Meshes are hollow.
    pub fn enclosing(&self, point: DVec3, among: impl Fn(&Solid) -> bool) -> Option<Solid> {
        self.enclosing_by(contains, point, among)
    }

    /// As [`Self::enclosing`], for a zone, which may be a closed mesh.
    pub fn zone_at(&self, point: DVec3, among: impl Fn(&Solid) -> bool) -> Option<Solid> {
        self.enclosing_by(fills, point, among)
    }

    fn enclosing_by(
        &self,
        contains: impl Fn(&avian3d::parry::shape::SharedShape, Vec3) -> bool,
        point: DVec3,
        among: impl Fn(&Solid) -> bool,
    ) -> Option<Solid> {
        let nearby = self.around(Bounds::around(point, DVec3::ZERO));
        let encloses = |solid: &&Solid| {
            let local = solid.current.rotation().inverse() * (point - solid.current.position());
            self.scenery.shape(solid).is_some_and(|shape| contains(shape, local.as_vec3()))
        };
        let as_met = |solid: &Solid| Solid { is_sensor: solid.is_sensor || solid.is_one_way, ..*solid };
        nearby.solids.iter().filter(|solid| among(&as_met(solid))).find(encloses).map(as_met)
    }
}
