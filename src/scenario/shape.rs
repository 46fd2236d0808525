//! The shape of one piece of a level.

use std::path::Path;

use avian3d::{
    parry::{shape::SharedShape, transformation::try_convex_hull},
    prelude::*,
};
use bevy::prelude::*;

use super::level::Piece;
use crate::file::{Node, Value};

const SIZE: std::ops::RangeInclusive<f64> = 1e-4..=1e6;
const MOST_VERTICES: usize = 5_000_000;

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Anything that one collider holds.
    Solid(Collider),
    /// The meshes of a glTF file.
    Parts(Vec<Piece>),
}

impl Shape {
    pub(super) fn read(node: &Node, folder: &Path) -> Option<Self> {
        const HOW: &str = r#"one shape, such as {"Box": [1, 2, 3]}"#;
        if !matches!(node.value, Value::Map(entries) if entries.len() == 1) {
            return node.expected(HOW);
        }
        let fields = node.fields(&["Box", "Cylinder", "Sphere", "Hull", "Mesh", "File"])?;
        let (kind, node) = fields.iter().next()?;
        let collider = match *kind {
            "Box" => node.numbers(SIZE).map(|[x, y, z]| Collider::cuboid(x, y, z))?,
            "Cylinder" => node.numbers(SIZE).map(|[radius, height]| Collider::cylinder(radius, height))?,
            "Sphere" => Collider::sphere(node.number(SIZE)? as f32),
            "Hull" => hull(points(node)?)
                .or_else(|| node.fail("a hull needs four points that are not all in one plane"))?,
            "Mesh" => read_mesh(node)?,
            _ => return Self::open(&folder.join(node.text()?.replace('\\', "/")), node.findings),
        };
        Some(Self::Solid(collider))
    }

    #[cfg(feature = "gltf")]
    pub(super) fn open(path: &Path, findings: &crate::file::Findings) -> Option<Self> {
        findings.note(super::gltf::read(path)).map(Self::Parts)
    }

    #[cfg(not(feature = "gltf"))]
    pub(super) fn open(path: &Path, findings: &crate::file::Findings) -> Option<Self> {
        findings
            .note(Err(crate::file::Problem::error(path.display(), "reading glTF needs the feature `gltf`")))
    }
}

/// The hull of some points, if they span a volume.
pub(super) fn hull(points: Vec<Vec3>) -> Option<Collider> {
    let first = *points.first()?;
    let furthest = |measure: &dyn Fn(Vec3) -> f32| {
        points.iter().map(|point| *point - first).max_by(|a, b| measure(*a).total_cmp(&measure(*b)))
    };
    let along = furthest(&|offset| offset.length())?;
    let normal = along.cross(furthest(&|offset| offset.cross(along).length())?).try_normalize()?;
    let thickness = furthest(&|offset| offset.dot(normal).abs())?.dot(normal).abs();
    if thickness <= 1e-6 * along.length().max(10.0) {
        return None;
    }
    // parry flattens a hull that is much wider than it is thick, so it gets one squeezed to a cube.
    let across = normal.cross(along.normalize());
    let width = furthest(&|offset| offset.dot(across).abs())?.dot(across).abs();
    let squeeze =
        Mat3::from_cols(along / along.length_squared(), across / width, normal / thickness).transpose();
    let squeezed: Vec<_> = points.iter().map(|point| squeeze * (*point - first)).collect();
    let (corners, triangles) = try_convex_hull(&squeezed).ok()?;
    let original = |corner: &Vec3| {
        Some(
            *squeezed
                .iter()
                .zip(&points)
                .min_by(|a, b| a.0.distance(*corner).total_cmp(&b.0.distance(*corner)))?
                .1,
        )
    };
    SharedShape::convex_mesh(corners.iter().map(original).collect::<Option<_>>()?, &triangles)
        .map(Collider::from)
}

fn points(node: &Node) -> Option<Vec<Vec3>> {
    let points: Vec<_> = node.list(MOST_VERTICES)?.iter().map(Node::vector).collect();
    points.into_iter().collect()
}

fn read_mesh(node: &Node) -> Option<Collider> {
    let fields = node.fields(&["vertices", "triangles"])?;
    let vertices = points(fields.require("vertices")?)?;
    let triangles = fields.require("triangles")?.list(2 * MOST_VERTICES)?;
    let triangle = |node: &Node| {
        let corners = node.numbers::<3>(0.0..=vertices.len() as f64 - 1.0)?;
        let are_whole = corners.iter().all(|corner| corner.fract() == 0.0);
        if are_whole {
            Some(corners.map(|corner| corner as u32))
        } else {
            node.fail("expected three whole numbers")
        }
    };
    let triangles: Vec<_> = triangles.iter().map(triangle).collect();
    let triangles = triangles.into_iter().collect::<Option<_>>()?;
    Collider::try_trimesh(vertices, triangles)
        .ok()
        .or_else(|| node.fail("a mesh needs at least one triangle"))
}
