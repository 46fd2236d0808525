//! The pieces of a level that are paths.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    centre_line::centre_line,
    piece::{Piece, Shape},
};
use crate::{
    file::{Node, Severity},
    module::{Course, Marker, PlacedMarker},
    scenery::TraversalPath,
};

/// A path that has no shape of its own is drawn and picked as a tube of this radius, in metres, with so many sides.
const RADIUS: f32 = 0.04;
const SIDES: u32 = 6;

/// A shape that reaches further from its path, in metres, is too thick to pass through unseen. So many of
/// its vertices are asked.
const THICKEST: f32 = 0.35;
const SAMPLES: usize = 200;

/// The first of some markers that is for a path: its name, and where that path runs.
pub(super) fn marker_for_path<'a>(
    markers: impl IntoIterator<Item = &'a PlacedMarker>,
) -> Option<(&'static str, Course)> {
    markers.into_iter().find_map(|placed| Some((placed.marker.name, placed.marker.course?)))
}

impl Shape {
    /// The error completes "the path".
    pub(super) fn path(points: Vec<Vec3>) -> Result<Self, String> {
        let path = TraversalPath::new(points);
        path.validate()?;
        Ok(Self::Path { body: tube(path.points()), path })
    }

    /// The same, as a path. `up` is in its own frame. The error completes "the path".
    pub(super) fn as_path(&self, course: Course, up: Vec3) -> Result<Self, String> {
        match self {
            Self::Solid(body) => {
                let mesh = body.trimesh_builder().fallback_subdivisions(12_u32).build().unwrap_or_default();
                let points =
                    centre_line(&mesh.vertices, &mesh.indices, (course == Course::Top).then_some(up))?;
                let samples = mesh.vertices.iter().step_by(mesh.vertices.len() / SAMPLES + 1);
                let thickness = samples.map(|vertex| distance(&points, *vertex)).fold(0.0, f32::max);
                if thickness > THICKEST {
                    return Err(format!(
                        "reaches {thickness:.2} m from its path, and would not be solid: make it thinner, or lay a path of its own along it"
                    ));
                }
                let path = TraversalPath::new(points);
                path.validate().map(|()| Self::Path { path, body: body.clone() })
            }
            Self::Point => Err("is only a point, and needs two at least".to_owned()),
            Self::Path { .. } | Self::Parts(_) => Ok(self.clone()),
        }
    }
}

impl Piece {
    /// Makes paths of its shapes, if it has a marker for one. `called` names it in an error.
    pub(super) fn with_paths(mut self, node: &Node, called: &str, known: &[Marker]) -> Option<Self> {
        let Some((marker, course)) = marker_for_path(&self.markers) else {
            if matches!(self.shape, Shape::Path { .. }) && self.markers.is_empty() {
                let tags = Vec::from_iter(known.iter().filter(|it| it.course.is_some()).map(|it| it.name));
                node.report(
                    Severity::Warning,
                    format!("the path {called}does nothing without one of the tags {tags:?}"),
                );
            }
            return Some(self);
        };
        let convert = |piece: &mut Self, turn: Quat| {
            let shape = piece.shape.as_path(course, (turn * piece.pose.rotation).inverse() * Vec3::Y);
            shape
                .map(|shape| piece.shape = shape)
                .map_or_else(|cause| node.fail(format!("the {marker} {called}{cause}")), Some)
        };
        match &mut self.shape {
            Shape::Parts(import) => {
                let mut parts = Arc::make_mut(import)
                    .parts
                    .iter_mut()
                    .filter(|it| !matches!(it.piece.shape, Shape::Point));
                parts.try_for_each(|part| convert(&mut part.piece, self.pose.rotation))?;
            }
            _ => convert(&mut self, Quat::IDENTITY)?,
        }
        Some(self)
    }

    /// Whether a marker has made a path of it.
    #[cfg(feature = "editor")]
    pub(super) fn is_marked_as_path(&self) -> bool {
        marker_for_path(&self.markers).is_some()
    }
}

fn distance(line: &[Vec3], point: Vec3) -> f32 {
    let to_segment = |ends: &[Vec3]| Segment3d::new(ends[0], ends[1]).closest_point(point).distance(point);
    line.windows(2).map(to_segment).fold(f32::MAX, f32::min)
}

fn tube(points: &[Vec3]) -> Collider {
    let ring = |ends: &[Vec3]| {
        let (way, ends) = ((ends[1] - ends[0]).normalize(), [ends[0], ends[1]]);
        let out = way.any_orthonormal_vector() * RADIUS;
        let turn =
            move |side: u32| Quat::from_axis_angle(way, std::f32::consts::TAU * side as f32 / SIDES as f32);
        (0..SIDES).flat_map(move |side| ends.map(|end| end + turn(side) * out))
    };
    let vertices = Vec::from_iter(points.windows(2).flat_map(ring));
    let face = |index: u32| {
        let (own, next) = (2 * index, 2 * (index - index % SIDES + (index + 1) % SIDES));
        [[own, next, own + 1], [next, next + 1, own + 1]]
    };
    let triangles = (0..vertices.len() as u32 / 2).flat_map(face).collect();
    Collider::trimesh(vertices, triangles)
}
