//! Paths as a person would have built them: in sections that do not quite meet, bent, and as meshes.

use bevy::prelude::*;
use serde_json::json;

use super::{Piece, Rough, Roughness};

/// Of a path that is built as a mesh, in metres.
const RADIUS: f32 = 0.06;

/// The vertices and the triangles of a tube through some points, with six sides and mitred joints.
pub fn tube(points: &[Vec3], radius: f32) -> (Vec<Vec3>, Vec<[usize; 3]>) {
    let ways = Vec::from_iter(points.windows(2).map(|ends| (ends[1] - ends[0]).normalize()));
    let (mut out, mut vertices) = (ways[0].any_orthonormal_vector(), Vec::new());
    for (index, point) in points.iter().enumerate() {
        let [before, after] = [ways[index.max(1) - 1], ways[index.min(ways.len() - 1)]];
        vertices.extend((0..6).map(|side| {
            let offset =
                Quat::from_axis_angle(before, side as f32 * std::f32::consts::FRAC_PI_3) * out * radius;
            point + offset - before * offset.dot(before + after) / before.dot(before + after)
        }));
        out = Quat::from_rotation_arc(before, after) * out;
    }
    let quad = |own: usize| {
        let next = own - own % 6 + (own + 1) % 6;
        [[own, next, own + 6], [next, next + 6, own + 6]]
    };
    (vertices, (0..6 * ways.len()).flat_map(quad).collect())
}

impl Rough {
    /// `rise` is the slope that is added along X.
    pub(super) fn path(&mut self, clean: &Piece, points: &[Vec3], rise: f32) -> Vec<Piece> {
        let built = |shape, at| {
            let mut piece = Piece::shape(shape, at);
            piece.keys = clean.keys.clone();
            piece
        };
        let mut line = vec![points[0]];
        for ends in points.windows(2) {
            let bends = self.bends.iter().map(|(x, _)| (*x as f32 - ends[0].x) / (ends[1].x - ends[0].x));
            line.extend(
                bends.filter(|part| (0.01..0.99).contains(part)).map(|part| ends[0].lerp(ends[1], part)),
            );
            line.push(ends[1]);
        }
        let placed = |point: &Vec3| self.place(*point) + Vec3::Y * self.place(*point).x * rise;
        let line = Vec::from_iter(line.iter().map(placed));
        if let [point] = line[..] {
            return vec![built(json!("Point"), point)];
        }
        let is_ridden = clean.has_tag("rail") || clean.has_tag("beam");
        let sections = self.sections(&line);
        let section = |points: Vec<Vec3>| {
            let way = (points[points.len() - 1] - points[0]).normalize();
            let shift = [0.05, 0.03, 0.05].map(|most| self.if_has(Roughness::Joints, most) as f32);
            let shift = Vec3::from(shift).reject_from_normalized(way);
            if !self.has(Roughness::Mesh) {
                return built(json!({"Path": points}), shift);
            }
            let (mut vertices, triangles) = tube(&points, RADIUS);
            for vertex in &mut vertices {
                *vertex += (Vec3::from([(); 3].map(|()| self.rng.f32())) - 0.5) * 0.01;
            }
            let sunk = if is_ridden { Vec3::NEG_Y * RADIUS } else { Vec3::ZERO };
            built(json!({"Mesh": {"vertices": vertices, "triangles": triangles}}), shift + sunk)
        };
        sections.into_iter().map(section).collect()
    }

    /// Cuts a line into sections of 0.5 to 3 m, with gaps of up to 2 cm if it has joints.
    fn sections(&mut self, line: &[Vec3]) -> Vec<Vec<Vec3>> {
        /// No cut is nearer to a corner or to an end, in metres.
        const SHORTEST: f32 = 0.5;
        if !self.has(Roughness::Cut) && !self.has(Roughness::Joints) {
            return vec![line.to_vec()];
        }
        let (mut sections, mut section) = (Vec::new(), vec![line[0]]);
        for &end in &line[1..] {
            loop {
                let (from, length) = (section[section.len() - 1], SHORTEST + 2.5 * self.rng.f32());
                if from.distance(end) < length + SHORTEST + 0.02 {
                    break;
                }
                let gap = self.if_has(Roughness::Joints, 0.02).abs() as f32;
                section.push(from.move_towards(end, length));
                sections.push(std::mem::replace(&mut section, vec![from.move_towards(end, length + gap)]));
            }
            section.push(end);
        }
        sections.push(section);
        sections
    }
}
