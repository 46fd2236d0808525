//! Sweeps, rays and overlaps against the pieces around one character.

use bevy::{math::DVec3, prelude::*};

use super::Surroundings;
use crate::{
    geometry::{
        Bounds, Capsule, Nearest, Piece, Strike, contains, fills,
        tolerance::{FLAT_COSINE, GRAZE, LOOK_AHEAD, RAY_RADIUS, TOUCH},
    },
    scenery::solid::Solid,
};

/// A locked body is stopped by a surface that has even this part of its normal in the body's plane. It is
/// pushed out of one, along the plane, only if that takes under seven times the depth.
const LEAST_SLANT: f64 = 1e-6;
const LEAST_WAY_OUT: f64 = 0.14;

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

impl Surroundings<'_> {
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
        let nearby = self.around_among(bounds, &among);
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
        let nearby = self.around_among(capsule.bounds().grown(margin.max(0.0)), &among);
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
