//! Reading the shape of one piece of a level.

use std::{path::Path, sync::Arc};

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{hull::hull, piece::Shape};
use crate::{
    file::{FURTHEST, Findings, MOST_VALUES, Node, Value, find_spelling},
    module::Marker,
};

const SIZE: std::ops::RangeInclusive<f64> = 1e-4..=1e6;

impl Shape {
    /// `called` names the piece in an error.
    pub(super) fn read(node: &Node, called: &str, folder: &Path, markers: &[Marker]) -> Option<Self> {
        const HOW: &str = r#"one shape, such as {"Box": [1, 2, 3]}"#;
        if matches!(node.value, Value::Text(text) if find_spelling(text, &["Point"]).is_some()) {
            return Some(Self::Point);
        }
        if !matches!(node.value, Value::Map(entries) if entries.len() == 1) {
            return node.expected(HOW);
        }
        let fields =
            node.fields(&["Box", "Ramp", "Stairs", "Cylinder", "Sphere", "Hull", "Mesh", "Path", "File"])?;
        let (kind, node) = fields.iter().next()?;
        let collider = match *kind {
            "Box" => node.numbers(SIZE).map(|[x, y, z]| Collider::cuboid(x, y, z))?,
            "Ramp" => ramp(node.numbers(SIZE)?.into()).or_else(|| node.fail("is too thin"))?,
            "Stairs" => stairs(node.numbers(SIZE)?.into()),
            "Cylinder" => node.numbers(SIZE).map(|[radius, height]| Collider::cylinder(radius, height))?,
            "Sphere" => Collider::sphere(node.number(SIZE)? as f32),
            "Hull" => hull(points(node)?)
                .or_else(|| node.fail("a hull needs four points that are not all in one plane"))?,
            "Mesh" => read_mesh(node)?,
            "Path" => {
                return Self::path(points(node)?)
                    .map_or_else(|cause| node.fail(format!("the path {called}{cause}")), Some);
            }
            _ => return Self::read_file(node, folder, markers),
        };
        Some(Self::Solid(collider))
    }

    /// Its triangles, with twelve for each box of a flight of stairs. Other shapes take little memory.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Solid(collider) | Self::Path { body: collider, .. } => {
                let steps = collider.shape().as_compound().map_or(0, |stairs| stairs.shapes().len());
                12 * steps + collider.shape().as_trimesh().map_or(0, |mesh| mesh.num_triangles())
            }
            Self::Point => 0,
            // Each part is a piece too, which takes as much as a box does.
            Self::Parts(import) => import.pieces().map(|piece| 12 + piece.shape.size()).sum(),
        }
    }

    /// A path, or a path and a scale.
    fn read_file(node: &Node, folder: &Path, markers: &[Marker]) -> Option<Self> {
        let open =
            |path: &Node| Self::open(&folder.join(path.text()?.replace('\\', "/")), markers, node.findings);
        if !matches!(node.value, Value::Map(_)) {
            return open(node);
        }
        let fields = node.fields(&["path", "scale"])?;
        let (mut shape, scale) = (open(fields.require("path")?)?, fields.number("scale", 1e-4..=1e4));
        if let (Self::Parts(import), Some(scale)) = (&mut shape, scale) {
            Arc::get_mut(import)?.scale_by(scale as f32);
            if import.extent() > FURTHEST {
                return node.fail(format!("at a scale of {scale}, it reaches over 1,000 km from the origin"));
            }
        }
        Some(shape)
    }

    #[cfg(feature = "gltf")]
    fn open(path: &Path, markers: &[Marker], findings: &Findings) -> Option<Self> {
        let gltf = findings.note(crate::file::gltf::Gltf::read(path))?;
        let import = super::gltf::import(&gltf, None, &path.display().to_string(), markers, findings);
        findings.note(import).map(|import| Self::Parts(import.into()))
    }

    #[cfg(not(feature = "gltf"))]
    fn open(path: &Path, _: &[Marker], findings: &Findings) -> Option<Self> {
        findings
            .note(Err(crate::file::Problem::error(path.display(), "reading glTF needs the feature `gltf`")))
    }
}

/// It fills half of a box, and rises toward -Z.
fn ramp(size: Vec3) -> Option<Collider> {
    let side = |x| [Vec3::new(x, -0.5, 0.5), Vec3::new(x, -0.5, -0.5), Vec3::new(x, 0.5, -0.5)];
    hull([-0.5, 0.5].into_iter().flat_map(side).map(|corner| corner * size).collect())
}

/// They fit in a box, and rise toward -Z.
fn stairs(size: Vec3) -> Collider {
    /// In metres.
    const HIGHEST_RISER: f32 = 0.2;
    const MOST_STEPS: f32 = 500.0;
    let count = (size.y / HIGHEST_RISER - 1e-3).ceil().clamp(1.0, MOST_STEPS);
    let (riser, tread) = (size.y / count, size.z / count);
    let step = |index: u16| {
        let (height, along) = (riser * f32::from(index + 1), tread * (f32::from(index) + 0.5));
        let middle = Vec3::new(0.0, (height - size.y) / 2.0, size.z / 2.0 - along);
        (middle, Quat::IDENTITY, Collider::cuboid(size.x, height, tread))
    };
    Collider::compound((0..count as u16).map(step).collect())
}

fn points(node: &Node) -> Option<Vec<Vec3>> {
    let points: Vec<_> = node.items(MOST_VALUES)?.map(|point| point.vector()).collect();
    points.into_iter().collect()
}

fn read_mesh(node: &Node) -> Option<Collider> {
    let fields = node.fields(&["vertices", "triangles"])?;
    let vertices = points(fields.require("vertices")?)?;
    let triangles = fields.require("triangles")?.items(MOST_VALUES)?;
    let triangle = |node: Node| {
        let corners = node.numbers::<3>(0.0..=vertices.len() as f64 - 1.0)?;
        let are_whole = corners.iter().all(|corner| corner.fract() == 0.0);
        if are_whole {
            Some(corners.map(|corner| corner as u32))
        } else {
            node.fail("expected three whole numbers")
        }
    };
    let triangles: Vec<_> = triangles.map(triangle).collect();
    let triangles = triangles.into_iter().collect::<Option<_>>()?;
    Collider::try_trimesh(vertices, triangles)
        .ok()
        .or_else(|| node.fail("a mesh needs at least one triangle"))
}
