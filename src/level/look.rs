//! What the pieces of a level look like: their colliders, chequered in metres, and coloured by their markers.

use avian3d::prelude::*;
use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    mesh::PrimitiveTopology,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::piece::{Piece, Shape};
use crate::{field::Setting, module::MarkerLook};

/// A chequer of 1 m squares, to judge distances by.
#[derive(Resource)]
struct Chequer(Handle<Image>);

impl FromWorld for Chequer {
    fn from_world(world: &mut World) -> Self {
        let pixels = [255, 232, 232, 255].into_iter().flat_map(|grey| [grey, grey, grey, 255]).collect();
        let size = Extent3d { width: 2, height: 2, depth_or_array_layers: 1 };
        let mut image =
            Image::new(size, TextureDimension::D2, pixels, TextureFormat::Rgba8UnormSrgb, default());
        let (address_mode_u, address_mode_v) = (ImageAddressMode::Repeat, ImageAddressMode::Repeat);
        image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
            address_mode_u,
            address_mode_v,
            ..ImageSamplerDescriptor::nearest()
        });
        Self(world.resource_mut::<Assets<Image>>().add(image))
    }
}

/// Gives a piece its look, if there is anything to draw with.
pub(crate) fn add_look(entity: &mut EntityWorldMut, piece: &Piece) {
    let world = entity.world();
    if !(world.contains_resource::<Assets<StandardMaterial>>() && world.contains_resource::<Assets<Image>>())
    {
        return;
    }
    let chequer = entity.world_scope(|world| world.get_resource_or_init::<Chequer>().0.clone());
    entity.insert(Visibility::default());
    let collider = match &piece.shape {
        Shape::Solid(collider) | Shape::Path { body: collider, .. } => collider,
        Shape::Point => &Collider::sphere(0.15),
        Shape::Parts(_) => return,
    };
    let has_rungs = piece.markers.iter().any(|placed| placed.marker.look == MarkerLook::Rungs);
    let Some(mesh) = (if has_rungs && collider.shape().as_cuboid().is_some() {
        rungs(collider)
    } else {
        chequered(collider, piece.pose.translation)
    }) else {
        return;
    };
    let base_color = color(piece);
    // The motor meets a triangle from either side, and a character can be inside a volume.
    let is_seen_from_inside = collider.shape().as_trimesh().is_some() || base_color.alpha() < 1.0;
    let material = StandardMaterial {
        base_color,
        base_color_texture: (!has_rungs).then_some(chequer),
        alpha_mode: if base_color.alpha() < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        double_sided: is_seen_from_inside,
        cull_mode: (!is_seen_from_inside).then_some(bevy::render::render_resource::Face::Back),
        ..default()
    };
    let look = (
        Mesh3d(entity.resource_mut::<Assets<Mesh>>().add(mesh)),
        MeshMaterial3d(entity.resource_mut::<Assets<StandardMaterial>>().add(material)),
    );
    entity.insert(look);
    if let Some(mesh) = arrows(collider, piece) {
        let material = StandardMaterial {
            base_color: Color::srgb(0.95, 0.95, 0.85),
            unlit: true,
            cull_mode: None,
            ..default()
        };
        let look = (
            Mesh3d(entity.resource_mut::<Assets<Mesh>>().add(mesh)),
            MeshMaterial3d(entity.resource_mut::<Assets<StandardMaterial>>().add(material)),
        );
        entity.with_child(look);
    }
}

/// A row of arrowheads along the top.
fn arrows(collider: &Collider, piece: &Piece) -> Option<Mesh> {
    const MOST: f32 = 200.0;
    let placed = piece.markers.iter().find(|placed| placed.marker.look == MarkerLook::Arrows)?;
    let (_, Setting::Vector(way)) = placed.values().pop()? else { return None };
    let (way, bounds) = (way.with_y(0.0).try_normalize()?, collider.aabb(Vec3::ZERO, Quat::IDENTITY));
    let (side, middle) = (way.cross(Vec3::Y), bounds.center().with_y(bounds.max.y + 0.01));
    let span = |along: Vec3| (bounds.size().xz() / along.xz().abs()).min_element();
    let size = (span(side) / 5.0).min(span(way) / 3.0).min(0.6);
    let count = (span(way) / (3.0 * size)).floor().clamp(1.0, MOST);
    let head = |index: u8| {
        let at = middle + way * 3.0 * size * (f32::from(index) - (count - 1.0) / 2.0);
        let (tip, notch) = (at + way * size / 2.0, at);
        [-1.0, 1.0].into_iter().flat_map(move |hand| [tip, notch, at + (side * hand - way / 2.0) * size])
    };
    let positions = Vec::from_iter((0..count as u8).flat_map(head));
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default());
    let mesh = mesh.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; positions.len()]);
    Some(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions))
}

fn color(piece: &Piece) -> Color {
    let by_marker = piece.markers.iter().filter_map(|placed| placed.marker.color).map(Srgba::from_f32_array);
    let by_body =
        [piece.motion.map(|_| Srgba::rgb(0.25, 0.7, 0.65)), piece.mass.map(|_| Srgba::rgb(0.75, 0.55, 0.35))];
    let mut colors = by_marker.chain(by_body.into_iter().flatten()).map(Color::from);
    let usual = colors.next().unwrap_or(Color::srgb(0.68, 0.7, 0.75));
    piece.color.map_or(usual, |[red, green, blue]| Color::srgba(red, green, blue, usual.alpha()))
}

fn chequered(collider: &Collider, origin: Vec3) -> Option<Mesh> {
    let trimesh = collider.trimesh_builder().fallback_subdivisions(32_u32).build().ok()?;
    let triangles =
        trimesh.indices.iter().map(|triangle| triangle.map(|index| trimesh.vertices[index as usize]));
    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for corners in triangles {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        let across = [Vec3::zy, Vec3::xz, Vec3::xy][normal.abs().max_position()];
        positions.extend(corners);
        normals.extend([normal; 3]);
        uvs.extend(corners.map(|corner| across(corner + origin) / 2.0));
    }
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions);
    Some(
        mesh.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs),
    )
}

fn rungs(collider: &Collider) -> Option<Mesh> {
    let half = collider.shape().as_cuboid()?.half_extents;
    let bar = |size: Vec3, x: f32, y: f32| {
        Mesh::from(Cuboid::from_size(size)).translated_by(Vec3::new(x, y, half.z - 0.04))
    };
    let rails =
        [-1.0, 1.0].map(|side| bar(Vec3::new(0.07, 2.0 * half.y, 0.08), side * (half.x - 0.035), 0.0));
    let rungs = (0..((2.0 * half.y / 0.3) as u32).min(1000))
        .map(|rung| bar(Vec3::new(2.0 * half.x, 0.05, 0.05), 0.0, half.y - 0.1 - 0.3 * rung as f32));
    rails.into_iter().chain(rungs).reduce(|mut whole, part| {
        let _ = whole.merge(&part);
        whole
    })
}
