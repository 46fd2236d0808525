//! The places where the character could stand, but was not found to get to.

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};

use super::{explorer::Explorer, site::cell};
use crate::{character::Teleport, field::Setting, search::threads::share};

/// Surfaces are sampled this far apart, in metres.
const SPACING: f32 = 0.7;

/// Of the samples of all surfaces.
const MOST: usize = 2_000_000;

/// Points spread over a triangle.
fn samples([a, b, c]: [Vec3; 3]) -> impl Iterator<Item = Vec3> {
    // Rows run along its longest side.
    let [a, b, c] = [[a, b, c], [b, c, a], [c, a, b]]
        .into_iter()
        .max_by(|p, q| p[0].distance(p[1]).total_cmp(&q[0].distance(q[1])))
        .unwrap_or_default();
    let count = |length: f32| (length / SPACING).ceil().max(1.0) as u32;
    let middles = |count: u32| (0..count).map(move |index| (index as f32 + 0.5) / count as f32);
    middles(count((b - a).cross(c - a).length() / a.distance(b))).flat_map(move |part| {
        let (from, to) = (a.lerp(c, part), b.lerp(c, part));
        middles(count(from.distance(to))).map(move |part| from.lerp(to, part))
    })
}

pub(super) fn not_found(explorer: &mut Explorer) -> Vec<Vec3> {
    let (site, archive) = (explorer.site, &explorer.archive);
    let steepest =
        if let Some(Setting::Number(degrees)) = site.preset.motor.get("max_slope") { *degrees } else { 45.0 };
    let triangles = |(collider, pose): (&Collider, Transform)| {
        let mesh = collider.trimesh_builder().fallback_subdivisions(12_u32).build().unwrap_or_default();
        Vec::from_iter(
            mesh.indices.iter().map(|corners| corners.map(|corner| pose * mesh.vertices[corner as usize])),
        )
    };
    let is_floor = |[a, b, c]: &[Vec3; 3]| {
        (b - a).cross(c - a).normalize_or_zero().y >= ops::cos(steepest.to_radians()).max(0.01)
    };
    let fixed = site.level.pieces.iter().filter(|piece| piece.motion.is_none() && !piece.is_sensor());
    let points = fixed
        .flat_map(|piece| piece.colliders())
        .flat_map(triangles)
        .filter(is_floor)
        .flat_map(samples)
        .take(MOST);
    let is_found = |point: Vec3| {
        [0.0, -0.4, 0.4].iter().any(|rise| archive.by_cell.contains_key(&cell(point + Vec3::Y * rise)))
    };
    let mut nearest = HashMap::<IVec3, Vec3>::default();
    for point in points.filter(|point| !is_found(*point)) {
        let off_centre = |point: Vec3| (point.xz().fract_gl() - 0.5).length();
        let known = nearest.entry(cell(point)).or_insert(point);
        *known = if off_centre(point) < off_centre(*known) { point } else { *known };
    }
    let mut points = Vec::from_iter(nearest.into_values());
    points.sort_by_key(|point| cell(*point).to_array());
    // It is put on each, to see whether there is room.
    let stays = share(&mut explorer.hands, &Vec::from_iter(points.chunks(256)), |hands, points| {
        let mut body = site.start.body.clone();
        let mut stays = |point: &Vec3| {
            body.queue(Teleport::to(*point + Vec3::Y * 0.02));
            (0..4).for_each(|_| _ = hands.step(&mut body, default(), 0));
            let (moved, view) = (body.position() - *point, body.view());
            view.grounded && !view.crushed && moved.xz().length() < 0.05 && moved.y.abs() < 0.2
        };
        Vec::from_iter(points.iter().copied().filter(|point| stays(point)))
    });
    stays.concat()
}
