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
use crate::module::MarkerLook;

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
        Shape::Solid(collider) => collider,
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
