//! The meshes of a glTF file, as pieces of a level.

use std::path::Path;

use avian3d::prelude::*;
use base64::Engine;
use bevy::prelude::*;
use gltf::{
    Accessor, Gltf, Primitive, Semantic,
    accessor::{DataType, Dimensions},
    buffer::Source,
    mesh::Mode,
};

use super::{
    gltf_markers::markers_of,
    hull::hull,
    piece::{Piece, Shape},
};
use crate::{
    file::{self, Findings, Problem},
    module::{Marker, PlacedMarker},
};

/// Bounds a file whose nodes are shared or go round in a cycle.
const MOST_NODES: usize = 200_000;
const MOST_TRIANGLES: usize = 10_000_000;

/// Extensions that change how geometry is stored. Any other changes only the look.
const UNREADABLE: [&str; 4] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
];

pub(super) fn read(path: &Path, known: &[Marker], findings: &Findings) -> Result<Vec<Piece>, Problem> {
    let bytes = file::read_bytes(path)?;
    read_bytes(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes), path, known, findings)
        .map_err(|cause| Problem::error(path.display(), cause))
}

fn read_bytes(
    bytes: &[u8],
    path: &Path,
    known: &[Marker],
    findings: &Findings,
) -> Result<Vec<Piece>, String> {
    let (document, buffers) = open(bytes, path)?;
    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("has no scene")?;
    let mut pending: Vec<_> =
        scene.nodes().map(|node| (node, Mat4::IDENTITY, Vec::<PlacedMarker>::new())).collect();
    let (mut pieces, mut nodes, mut triangles) = (Vec::new(), 0, 0);
    while let Some((node, parent, mut markers)) = pending.pop() {
        nodes += 1;
        if nodes + pending.len() > MOST_NODES || triangles > MOST_TRIANGLES {
            return Err(format!(
                "is over the limit of {MOST_NODES} nodes or {MOST_TRIANGLES} triangles, or its nodes form a cycle"
            ));
        }
        let matrix = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        let own = markers_of(&node, known, path, findings);
        // The markers that a word of a name places are all for surfaces.
        let on_empty: Vec<_> = own.iter().filter(|own| !own.marker.is_named_by_word).cloned().collect();
        if node.mesh().is_none() && node.children().len() == 0 && !on_empty.is_empty() && matrix.is_finite() {
            let name = node.name().map(str::to_owned);
            pieces.push(Piece { name, pose: pose_of(matrix), markers: on_empty, ..Piece::new(Shape::Point) });
        }
        for own in own {
            match markers.iter_mut().find(|inherited| inherited.marker.name == own.marker.name) {
                Some(inherited) => *inherited = own,
                None => markers.push(own),
            }
        }
        let name = node.name().unwrap_or("a node");
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let mesh = read_mesh(&primitive, &buffers).map_err(|cause| format!("{name}: {cause}"))?;
            triangles += mesh.triangles.len();
            if let Some(piece) = place(mesh, matrix, &markers).map_err(|cause| format!("{name}: {cause}"))? {
                let [red, green, blue, _] = primitive.material().pbr_metallic_roughness().base_color_factor();
                let color = ([red, green, blue] != [1.0; 3])
                    .then(|| [red, green, blue].map(|linear| ops::powf(linear, 1.0 / 2.2)));
                pieces.push(Piece { name: node.name().map(str::to_owned), color, ..piece });
            }
        }
        pending.extend(node.children().map(|child| (child, matrix, markers.clone())));
    }
    if pieces.is_empty() { Err("has no triangles".to_owned()) } else { Ok(pieces) }
}

fn open(bytes: &[u8], path: &Path) -> Result<(gltf::Document, Vec<Vec<u8>>), String> {
    let invalid = |cause: gltf::Error| format!("is not valid glTF: {cause}");
    let declared = bytes
        .strip_prefix(b"glTF")
        .and_then(|header| header.get(4..8)?.try_into().ok())
        .map(u32::from_le_bytes);
    if declared.is_some_and(|length| length < 20 || length as usize > bytes.len()) {
        return Err("is cut short".to_owned());
    }
    let Gltf { document, mut blob } = Gltf::from_slice_without_validation(bytes).map_err(invalid)?;
    let mut root = document.into_json();
    if let Some(extension) =
        std::mem::take(&mut root.extensions_required).iter().find(|name| UNREADABLE.contains(&name.as_str()))
    {
        return Err(format!("needs {extension}; export it without compression or instancing"));
    }
    // The crate's own validation indexes with these before it has checked them.
    let mut accessors = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values());
    if accessors.any(|index| index.value() >= root.accessors.len()) {
        return Err("is not valid glTF: a mesh names an accessor that is not there".to_owned());
    }
    let document = gltf::Document::from_json(root).map_err(invalid)?;
    let buffer = |buffer: gltf::Buffer| match buffer.source() {
        Source::Bin => blob.take().ok_or_else(|| "has no binary chunk".to_owned()),
        Source::Uri(uri) => match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
            Some((_, data)) => base64::prelude::BASE64_STANDARD
                .decode(data)
                .map_err(|cause| format!("has a broken buffer: {cause}")),
            None => {
                let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                file::read_bytes(&path.with_file_name("").join(&*name))
                    .map_err(|problem| format!("needs {problem}"))
            }
        },
    };
    let buffers = document.buffers().map(buffer).collect::<Result<_, _>>()?;
    Ok((document, buffers))
}

#[derive(Default)]
struct Triangles {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

/// The reader trusts an accessor to be what its use says, and to lie within its view.
fn is_readable(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> bool {
    let fits = |view: gltf::buffer::View| {
        let stride = view.stride().unwrap_or(accessor.size());
        let end = (accessor.count() - 1)
            .checked_mul(stride)
            .and_then(|last| last.checked_add(accessor.size())?.checked_add(accessor.offset()));
        stride >= accessor.size()
            && end.is_some_and(|end| end <= view.length())
            && view.offset().checked_add(view.length()).is_some()
    };
    accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && accessor.count() > 0
        && accessor.sparse().is_none()
        && accessor.view().is_some_and(fits)
}

fn read_mesh(primitive: &Primitive, buffers: &[Vec<u8>]) -> Result<Triangles, &'static str> {
    const BROKEN: &str = "its vertices or indices are broken, sparse or outside their buffer";
    let mode = primitive.mode();
    let Some(positions) = primitive
        .get(&Semantic::Positions)
        .filter(|_| matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
    else {
        return Ok(default());
    };
    let whole = [DataType::U8, DataType::U16, DataType::U32];
    if !is_readable(&positions, Dimensions::Vec3, &[DataType::F32])
        || primitive.indices().is_some_and(|indices| !is_readable(&indices, Dimensions::Scalar, &whole))
    {
        return Err(BROKEN);
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let vertices: Vec<_> = reader.read_positions().ok_or(BROKEN)?.map(Vec3::from).collect();
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or(BROKEN)?.into_u32().collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    if indices.iter().any(|&index| index as usize >= vertices.len()) {
        return Err(BROKEN);
    }
    let triangles = match mode {
        Mode::TriangleStrip => {
            indices.windows(3).enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect()
        }
        Mode::TriangleFan => indices.windows(2).skip(1).map(|run| [indices[0], run[0], run[1]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    };
    Ok(Triangles { vertices, triangles })
}

fn pose_of(matrix: Mat4) -> Transform {
    Transform::from_translation(matrix.w_axis.xyz()).looking_to(-matrix.z_axis.xyz(), matrix.y_axis.xyz())
}

/// Bakes scale, shear and mirroring into the vertices. The node keeps its turn, which says where
/// a ladder's front is.
fn place(mut mesh: Triangles, matrix: Mat4, markers: &[PlacedMarker]) -> Result<Option<Piece>, String> {
    if mesh.triangles.is_empty() {
        return Ok(None);
    }
    let pose = pose_of(matrix);
    for vertex in &mut mesh.vertices {
        *vertex = pose.rotation.inverse() * matrix.transform_vector3(*vertex);
    }
    if !mesh
        .vertices
        .iter()
        .chain([&pose.translation])
        .all(|vertex| vertex.abs().cmplt(Vec3::splat(1e6)).all())
    {
        return Err("it has a vertex that is not finite, or over 1,000 km away".to_owned());
    }
    if matrix.determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    // A mesh is hollow, and one must be able to be inside a volume.
    let collider = match markers.iter().find(|placed| placed.marker.is_volume) {
        Some(volume) => hull(mesh.vertices.clone())
            .or_else(|| hull(under_surface(&mesh.vertices, pose.rotation)))
            .ok_or_else(|| format!("its {} has no area", volume.marker.name))?,
        None => {
            Collider::try_trimesh(mesh.vertices, mesh.triangles).map_err(|_| "its triangles are broken")?
        }
    };
    Ok(Some(Piece { pose, markers: markers.to_vec(), ..Piece::new(Shape::Solid(collider)) }))
}

/// A volume that is only a surface fills the space under it.
fn under_surface(vertices: &[Vec3], rotation: Quat) -> Vec<Vec3> {
    const DEPTH: f32 = 20.0;
    vertices.iter().flat_map(|&vertex| [vertex, vertex + rotation.inverse() * Vec3::NEG_Y * DEPTH]).collect()
}
