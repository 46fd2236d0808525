//! The line that runs through a long thin mesh, such as a rail that bends.
//!
//! The mesh is cut into sections at even distances from one end, measured along its edges.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{platform::collections::HashMap, prelude::*};

/// Vertices that are nearer to each other, in metres, are one.
const WELD: f32 = 1e-4;

/// Within this part of the mesh's girth from an end, a section does not go all the way round.
const END: f32 = 0.7;

/// Sections are this part of the girth apart, and there are at most so many.
const SPACING: f32 = 0.4;
const MOST_SECTIONS: f32 = 10_000.0;

/// A point that is within this part of the girth of a straight line is dropped.
const STRAIGHT: f32 = 0.03;

/// A mesh whose separate parts are within this of one straight line, in parts of its length, is that line.
const SLENDER: f32 = 0.06;

const NOT_THIN: &str = "is not long and thin, or has branches: give it as a Path or as a line mesh";

/// Through the middle of the mesh, or along its top if `up` is given. The error completes "the path".
pub(super) fn centre_line(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    up: Option<Vec3>,
) -> Result<Vec<Vec3>, String> {
    let (vertices, ids) = weld(vertices);
    let triangles = triangles.iter().map(|corners| corners.map(|corner| ids[corner as usize])).collect();
    let mesh = Tube { vertices, triangles };
    mesh.line(up, true).or_else(|| mesh.straight(up)).ok_or_else(|| NOT_THIN.to_owned())
}

/// The distinct points, and the place of each vertex among them.
pub(super) fn weld(vertices: &[Vec3]) -> (Vec<Vec3>, Vec<usize>) {
    let (mut points, mut known) = (Vec::new(), HashMap::new());
    let place = |vertex: &Vec3| {
        *known.entry((*vertex / WELD).round().as_i64vec3()).or_insert_with(|| {
            points.push(*vertex);
            points.len() - 1
        })
    };
    let places = vertices.iter().map(place).collect();
    (points, places)
}

struct Tube {
    vertices: Vec<Vec3>,
    triangles: Vec<[usize; 3]>,
}

impl Tube {
    fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
    }

    /// Along the edges, from a vertex to each other. Infinite where none leads.
    fn distances(&self, from: usize) -> Vec<f32> {
        let mut neighbours = vec![Vec::new(); self.vertices.len()];
        for [a, b] in self.edges() {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let mut distances = vec![f32::INFINITY; self.vertices.len()];
        // The bits of a positive number are in its order.
        let mut open = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((bits, vertex))) = open.pop() {
            if distances[vertex].is_infinite() {
                distances[vertex] = f32::from_bits(bits);
                let step =
                    |next: usize| distances[vertex] + self.vertices[vertex].distance(self.vertices[next]);
                open.extend(neighbours[vertex].iter().map(|&next| Reverse((step(next).to_bits(), next))));
            }
        }
        distances
    }

    /// `None` unless it is one tube. A ring is cut open, if it `may_be_ring`, and its line closed again.
    fn line(&self, up: Option<Vec3>, may_be_ring: bool) -> Option<Vec<Vec3>> {
        let furthest = |distances: &[f32]| {
            self.edges().map(|[a, _]| a).max_by(|a, b| distances[*a].total_cmp(&distances[*b]))
        };
        let distances = self.distances(furthest(&self.distances(self.triangles.first()?[0]))?);
        let length = Some(distances[furthest(&distances)?]).filter(|length| length.is_finite())?;
        let area = |corners: &[usize; 3]| {
            let [a, b, c] = corners.map(|corner| self.vertices[corner]);
            (b - a).cross(c - a).length() / 2.0
        };
        let girth = self.triangles.iter().map(area).sum::<f32>() / length;
        let (first, span) =
            (END * girth, Some(length - 2.0 * END * girth).filter(|span| *span > SPACING * girth)?);
        let gaps = (span / (SPACING * girth)).ceil().clamp(1.0, MOST_SECTIONS);
        let mut sections = vec![Vec::new(); gaps as usize + 1];
        for edge in self.edges() {
            let [a, b] = edge.map(|end| (distances[end] - first) / span * gaps);
            let crossed =
                a.min(b).ceil().max(0.0) as usize..(a.max(b).ceil().clamp(0.0, gaps + 1.0) as usize);
            for index in crossed {
                sections[index]
                    .push(self.vertices[edge[0]].lerp(self.vertices[edge[1]], (index as f32 - a) / (b - a)));
            }
        }
        let is_whole = |section: &Vec<Vec3>| section.iter().all(|point| point.distance(section[0]) <= girth);
        if let Some(split) = sections.iter().rposition(|section| !is_whole(section)) {
            let level = first + span * (split / 2) as f32 / gaps;
            let open = self.cut(&distances, level, *sections[split / 2].first()?, girth);
            let mut line = may_be_ring.then(|| open.line(up, false))??;
            line.push(line[0]);
            return Some(line);
        }
        let mut line = Vec::from_iter(sections.iter().map(|section| middle(section, Vec3::X, None)));
        for up in [None, None, up] {
            let way = |index: usize| line[(index + 1).min(line.len() - 1)] - line[index.saturating_sub(1)];
            line =
                sections.iter().enumerate().map(|(index, section)| middle(section, way(index), up)).collect();
        }
        let mut line = simplified(&line, STRAIGHT * girth);
        for is_end in [&(|at: f32| at < first) as &dyn Fn(f32) -> bool, &|at| at > first + span] {
            let way = (line[0] - line[1]).try_normalize()?;
            let ends = self.edges().filter(|[a, _]| is_end(distances[*a]));
            let beyond = ends.map(|[a, _]| (self.vertices[a] - line[0]).dot(way)).fold(0.0, f32::max);
            line[0] += way * beyond;
            line.reverse();
        }
        Some(line)
    }

    /// Without the triangles that cross a distance, within `reach` of one of the places where any does.
    fn cut(&self, distances: &[f32], level: f32, place: Vec3, reach: f32) -> Self {
        let is_cut = |&[a, b, c]: &[usize; 3]| {
            [[a, b], [b, c], [c, a]].into_iter().any(|[from, to]| {
                let part = (level - distances[from]) / (distances[to] - distances[from]);
                (0.0..=1.0).contains(&part)
                    && self.vertices[from].lerp(self.vertices[to], part).distance(place) <= reach
            })
        };
        Self {
            vertices: self.vertices.clone(),
            triangles: self.triangles.iter().copied().filter(|it| !is_cut(it)).collect(),
        }
    }

    /// For a mesh of many parts, such as a chain.
    fn straight(&self, up: Option<Vec3>) -> Option<Vec<Vec3>> {
        let points = &self.vertices;
        let furthest =
            |from: Vec3| points.iter().copied().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
        let start = furthest(*points.first()?)?;
        let (mut way, length) = (furthest(start)? - start).normalize_and_length();
        let half = |sign: f32, way: Vec3| {
            Vec::from_iter(
                points.iter().copied().filter(|it| ((*it - start).dot(way) - length / 2.0) * sign > 0.0),
            )
        };
        for _ in 0..3 {
            way =
                (middle(&half(1.0, way), way, None) - middle(&half(-1.0, way), way, None)).try_normalize()?;
        }
        let (center, line) = (middle(points, way, None), middle(points, way, up));
        let is_slender =
            points.iter().all(|it| (*it - center).reject_from_normalized(way).length() <= SLENDER * length);
        let reach = points.iter().map(|it| (*it - center).dot(way)).fold(0.0, f32::max);
        is_slender.then(|| vec![line - way * reach, line + way * reach])
    }
}

/// The middle of the box round some points, in axes along a way. With `up`, the middle of its top.
fn middle(points: &[Vec3], way: Vec3, up: Option<Vec3>) -> Vec3 {
    let way = way.normalize_or(Vec3::X);
    let over = up
        .unwrap_or(Vec3::Y)
        .reject_from_normalized(way)
        .try_normalize()
        .unwrap_or(way.any_orthonormal_vector());
    let axes = Mat3::from_cols(way, over, way.cross(over));
    let local = points.iter().map(|point| axes.transpose() * *point);
    let (min, max) = (local.clone().fold(Vec3::MAX, Vec3::min), local.fold(Vec3::MIN, Vec3::max));
    let center = min.midpoint(max);
    axes * if up.is_some() { center.with_y(max.y) } else { center }
}

/// Without the points that lie within a tolerance of the line through the rest.
fn simplified(line: &[Vec3], tolerance: f32) -> Vec<Vec3> {
    let (mut kept, mut ends) = (vec![0], vec![line.len() - 1]);
    while let (Some(&from), Some(&to)) = (kept.last(), ends.last()) {
        let way = (line[to] - line[from]).normalize_or(Vec3::X);
        let off = |index: &usize| (line[*index] - line[from]).reject_from_normalized(way).length();
        match (from + 1..to).max_by(|a, b| off(a).total_cmp(&off(b))).filter(|index| off(index) > tolerance) {
            Some(index) => ends.push(index),
            None => kept.extend(ends.pop()),
        }
    }
    kept.into_iter().map(|index| line[index]).collect()
}
