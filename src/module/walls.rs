//! Finding walls as people build them: in pieces, out of plumb, and with trim on them.

use bevy::{math::ops, prelude::*};

use super::{Context, Hit};
use crate::{
    geometry::tolerance::BUMP,
    scenery::{Contact, Solid, SolidKind},
};

/// No wall is found at a flatter angle, in degrees: the ray to it would have no end.
const FLATTEST_APPROACH: f32 = 80.0;

/// A wall that the body touches is within reach by this much, in metres.
const TOUCHING_REACH: f32 = 0.005;

/// Faces whose normals have a greater cosine, within 12°, are one wall.
const SAME_WALL: f32 = 0.978;

/// Normals with a greater cosine, within half a degree, differ only by rounding.
const SAME_NORMAL: f32 = 0.999_96;

/// A face that leans by less than this sine, about 6°, is taken at its word.
const PLUMB: f32 = 0.1;

/// The cosine of 60°. A face that is met at a flatter angle beside a contact may be the side of a joint.
const JOINT_SIDE: f32 = 0.5;

/// What is lower over the feet, in parts of the body's girth, is a joint or a bump of the floor.
const ROUGH_FLOOR: f32 = 0.25;

/// A wall's normal is felt this far to each side, in parts of the body's girth.
const SPREAD: [f32; 2] = [0.5, 0.95];

/// Those probes are this many girths long, enough to meet a wall at a slant.
const SPREAD_REACH: f32 = 4.0;

/// The cosine of 45°. A face that is turned further from a wall is no bump on it, but another wall.
const STEEPEST_BUMP: f32 = 0.7;

/// A way round a bump is looked for this many times, and clears it by this much, in metres.
const BUMP_TRIES: usize = 6;
const BUMP_CLEARANCE: f32 = 0.001;

/// A wall beside the body.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wall {
    /// Where it was found. The normal is that of the wall as a whole, not of trim on it.
    pub hit: Hit,
    /// The horizontal direction out of it.
    pub outward: Vec3,
    /// From the body's axis to it, along that direction.
    pub distance: f32,
}

impl Wall {
    /// The sine of the most that an upright wall may lean, either way: 15°, and some for a rough face.
    pub const MAX_LEAN: f32 = 0.37;
}

/// Finding walls. Another character is no wall.
impl Context<'_> {
    /// The wall that the body would meet going in a horizontal direction, at a height over the feet.
    /// It is within `reach` of the body's side and within `max_angle` degrees of head-on.
    pub fn wall(&self, direction: Vec3, height: f32, reach: f32, max_angle: f32) -> Option<Wall> {
        let direction = self.horizontal(direction).try_normalize()?;
        let reach = (self.motor().radius + reach).max(self.girth() + TOUCHING_REACH);
        let head_on = ops::cos(max_angle.min(FLATTEST_APPROACH).to_radians());
        let from = self.at_height(height);
        let wall = self.wall_around(self.wide_ray(from, direction * reach / head_on)?, from, direction)?;
        (wall.distance <= reach && -direction.dot(wall.outward) >= head_on - 1e-4).then_some(wall)
    }

    /// The wall that any part of the body would meet in a horizontal move from where its feet are: a
    /// table's edge counts.
    pub fn wall_ahead(&self, feet: Vec3, motion: Vec3) -> Option<Wall> {
        let direction = self.horizontal(motion).try_normalize()?;
        let wall_at = |hit: Hit| self.wall_around(hit, self.at_height(self.height_of(hit.point)), direction);
        let hit = self.sweep_from(feet, self.height(), motion)?;
        wall_at(hit).or_else(|| {
            // A rough floor may stop the feet first.
            let lift = self.is_floor(hit.normal).then_some(ROUGH_FLOOR * self.girth())?;
            wall_at(self.sweep_from(feet + self.up() * lift, self.height() - lift, motion)?)
        })
    }

    /// The nearest wall that is about upright, on any side, within `reach` of any part of the body.
    /// It stands beside the body's middle.
    pub fn wall_beside(&self, reach: f32) -> Option<Wall> {
        // The nearest contact, and the nearest with a face: the edge of a joint may point along the wall.
        let mut nearest: [Option<Contact>; 2] = [None; 2];
        let margin = (reach + TOUCHING_REACH).min(self.motor().height).into();
        self.mover.space.contacts(self.mover.capsule(), margin, Solid::is_hard, |contact| {
            let is_aside = self.horizontal(contact.normal.as_vec3()).length() > 1.0 - BUMP as f32;
            let is_floor = contact.is_flat() && self.mover.is_floor(contact.normal);
            if is_aside && !is_floor && self.height_of(contact.point.as_vec3()) > ROUGH_FLOOR * self.girth() {
                for kept in &mut nearest[..1 + usize::from(contact.is_flat())] {
                    *kept = kept.filter(|kept| kept.distance <= contact.distance).or(Some(contact));
                }
            }
        });
        let length = self.girth() + reach + self.bump_height() + Wall::MAX_LEAN * self.height() / 2.0;
        let wall_toward = |contact: Contact| {
            let inward = -self.horizontal(contact.normal.as_vec3()).normalize();
            let upright = |over_middle: f32| {
                let from = self.at_height(self.height() / 2.0 + over_middle);
                let hit = self.wide_ray_among(from, inward * length, Solid::is_hard)?;
                self.wall_around(hit, from, inward)
                    .filter(|wall| wall.hit.normal.dot(self.up()).abs() <= Wall::MAX_LEAN)
            };
            // The middle may be level with trim or a joint, with the wall above and below it.
            upright(0.0).or_else(|| upright(self.girth() / 2.0).and_then(|_| upright(-self.girth() / 2.0)))
        };
        let [edge, face] = nearest;
        let wall = wall_toward(edge?);
        let is_joint_side =
            |wall: &Wall| edge.is_some_and(|edge| wall.outward.dot(edge.normal.as_vec3()) < JOINT_SIDE);
        let face = face.filter(|_| edge.is_some_and(|edge| !edge.is_flat()));
        if wall.as_ref().is_none_or(is_joint_side) { face.and_then(wall_toward).or(wall) } else { wall }
    }

    /// The normal of the wall that a hit is on, felt to both sides of a line to it. A hit on trim or on
    /// the edge of a joint gives the wall behind that; one on a corner or a curve keeps its own normal.
    pub fn wall_normal(&self, hit: &Hit, from: Vec3, toward: Vec3) -> Vec3 {
        // These would bury the probe that the module has drawn and named.
        let is_drawing = self.is_drawing.replace(false);
        let side = self.up().cross(toward).normalize_or_zero() * self.girth();
        let feel = |offset: Vec3| {
            let along = toward * self.girth() * SPREAD_REACH;
            self.wide_ray_among(from + offset, along, Solid::is_hard).filter(|beside| {
                beside.distance > 0.0
                    && !self.is_floor(beside.normal)
                    && !self.is_floor(-beside.normal)
                    && (beside.point - hit.point).dot(beside.normal).abs() <= self.bump_height()
            })
        };
        let agreed = |one: Option<Hit>, other: Option<Hit>| {
            let (one, other) = (one?.normal, other?.normal);
            (one.dot(other) > SAME_WALL).then(|| (one + other).normalize())
        };
        let around = |axis: Vec3| {
            let (before, after) = (feel(-axis * SPREAD[0]), feel(axis * SPREAD[0]));
            agreed(before, after).or_else(|| {
                let (far_before, far_after) = (feel(-axis * SPREAD[1]), feel(axis * SPREAD[1]));
                agreed(far_before, far_after)
                    .or_else(|| agreed(before, far_after))
                    .or_else(|| agreed(far_before, after))
            })
        };
        // Trim that runs along the wall shows the same to both sides, so a steep lean is felt above and below.
        let across = around(side);
        let is_upright = across.unwrap_or(hit.normal).dot(self.up()).abs() < PLUMB;
        // The side of an upright joint shows the same above and below, and says nothing of the lean.
        let heads_alike = |along: &Vec3| {
            let headings = [*along, across.unwrap_or(*along)].map(|normal| self.horizontal(normal));
            headings[0].dot(headings[1]) >= STEEPEST_BUMP * headings[0].length() * headings[1].length()
        };
        let normal =
            if is_upright { across } else { around(self.up() * self.girth()).filter(heads_alike).or(across) };
        self.is_drawing.set(is_drawing);
        normal.filter(|normal| normal.dot(hit.normal) < SAME_NORMAL).unwrap_or(hit.normal)
    }

    /// The most that trim, a pipe or a joint may stand out of a wall and be passed, in metres.
    pub fn bump_height(&self) -> f32 {
        BUMP as f32 * self.girth()
    }

    /// How far the body must stand further out from a wall to clear the bumps in the way of a motion
    /// along it. `None` if more than a bump is in the way, unless that is the floor past one.
    pub fn clearance(&self, outward: Vec3, motion: Vec3) -> Option<f32> {
        // The top of a pipe slopes as a ramp at the foot of the wall does, but ends sooner.
        let is_narrow = |hit: &Hit| {
            let past = motion.normalize_or_zero() * (hit.distance + self.girth());
            self.sweep_from(self.feet() + outward * self.bump_height(), self.height(), past).is_none()
        };
        let mut lift = 0.0;
        for _ in 0..BUMP_TRIES {
            let Some(hit) = self.sweep_from(self.feet() + outward * lift, self.height(), motion) else {
                return Some(lift);
            };
            let facing = hit.normal.dot(outward);
            let is_bump = match hit.is_flat() {
                true => facing >= STEEPEST_BUMP && (!self.is_floor(hit.normal) || is_narrow(&hit)),
                false => facing >= 1.0 - BUMP as f32 && hit.solid.kind != SolidKind::Character,
            };
            if !is_bump && lift > 0.0 && self.is_floor(hit.normal) {
                return Some(lift);
            }
            let over_plane = -motion.dot(hit.normal) * (1.0 - hit.distance / motion.length()) / facing;
            let over_edge = if hit.is_flat() { f32::MAX } else { self.girth() * (1.0 - facing) };
            lift += over_plane.min(over_edge) + BUMP_CLEARANCE;
            if !is_bump || lift > self.bump_height() {
                return None;
            }
        }
        None
    }

    fn wall_around(&self, mut hit: Hit, from: Vec3, toward: Vec3) -> Option<Wall> {
        let is_level = |normal: Vec3| self.is_floor(normal) || self.is_floor(-normal);
        if hit.solid.kind == SolidKind::Character {
            return None;
        }
        hit.normal = self.wall_normal(&hit, from, toward);
        let outward = self.horizontal(hit.normal).try_normalize().filter(|_| !is_level(hit.normal))?;
        Some(Wall { hit, outward, distance: (self.feet() - hit.point).dot(outward) })
    }
}
