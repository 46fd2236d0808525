//! What a ray meets in the level, as that is drawn now.

use bevy::{math::bounding::RayCast3d, prelude::*};

use crate::{
    editor::level_document::LevelDocument,
    level::draft::{Item, ItemId},
    scenery::LevelClock,
};

/// In metres.
const FURTHEST: f32 = 2000.0;

/// To the nearest multiple of a step, if there is one.
pub(super) fn snapped(value: f32, step: f32) -> f32 {
    if step > 0.0 { (value / step).round() * step } else { value }
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub item: ItemId,
    pub point: Vec3,
    pub normal: Vec3,
    pub distance: f32,
}

impl Hit {
    /// The nearest point of the grid in the plane of its surface. On a slope, its own.
    pub fn on_grid(&self, step: f32) -> Vec3 {
        let is_square = self.normal.abs().max_element() > 0.999;
        let free = self.normal.abs().cmplt(Vec3::splat(0.5)) & BVec3::splat(is_square);
        Vec3::select(free, self.point.map(|value| snapped(value, step)), self.point)
    }
}

/// Nothing is met from inside, so that what is in a volume can be picked.
fn cast(item: &Item, ray: Ray3d, time: f64) -> Option<Hit> {
    let hit = |distance: f32, normal| Hit { item: item.id, point: ray.get_point(distance), normal, distance };
    let Some(piece) = item.piece().filter(|piece| piece.colliders().next().is_some()) else {
        let (pose, back) = (item.pose(), item.pose().rotation.inverse());
        let local = RayCast3d::new(back * (ray.origin - pose.translation), back * ray.direction, FURTHEST);
        return local
            .aabb_intersection_at(&item.bounds())
            .filter(|distance| *distance > 0.0)
            .map(|it| hit(it, Vec3::Y));
    };
    let now = piece.pose_at(time);
    let turn = now.rotation * piece.pose.rotation.inverse();
    let hits = piece.colliders().filter_map(|(collider, pose)| {
        let at = now.translation + turn * (pose.translation - piece.pose.translation);
        collider.cast_ray(at, turn * pose.rotation, ray.origin, *ray.direction, FURTHEST, true)
    });
    hits.filter(|(distance, _)| *distance > 0.0)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(distance, normal)| hit(distance, normal))
}

fn nearest(world: &World, ray: Ray3d, counts: impl Fn(&Item) -> bool) -> Option<Hit> {
    let (items, time) = (&world.resource::<LevelDocument>().draft().items, world.resource::<LevelClock>().0);
    let hits = items.iter().filter(|item| counts(item)).filter_map(|item| cast(item, ray, time));
    hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// A piece, a volume, a station, a goal or the spawn.
pub(super) fn anything(world: &World, ray: Ray3d) -> Option<Hit> {
    nearest(world, ray, |_| true)
}

/// Something solid.
pub(super) fn surface(world: &World, ray: Ray3d, except: Option<ItemId>) -> Option<Hit> {
    let is_solid = |piece: &crate::level::Piece| !piece.is_sensor() && piece.colliders().next().is_some();
    nearest(world, ray, |item| Some(item.id) != except && item.piece().is_some_and(is_solid))
}
