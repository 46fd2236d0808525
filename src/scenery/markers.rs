//! Markers, and the index that finds them from afar.

use bevy::prelude::*;

use super::solid::Isometry;

/// A component that modules may read with [`Context::surface`](crate::authoring::Context::surface).
/// It is on a collider, or on any of its ancestors. Implement it for markers of your own.
pub trait Surface: Component {}

/// An entity with a marker, as [`Context::markers`](crate::authoring::Context::markers) finds it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Marked<'a, S> {
    /// The entity that has the marker.
    pub entity: Entity,
    /// The marker.
    pub marker: &'a S,
    /// Where the entity's origin is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// From the character's feet to that origin.
    pub distance: f32,
    /// The velocity of that origin, if it is on a body or a collider.
    pub velocity: Vec3,
}

/// An entity with a marker.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub entity: Entity,
    pub pose: Isometry,
    /// How far it went in the last tick.
    pub travel: Vec3,
    /// The platform that it is fixed to, if it is on one.
    pub platform: Option<Entity>,
}

/// The entities that have one type of marker.
#[derive(Clone, Default)]
pub(super) struct MarkerIndex {
    axis: usize,
    /// Those on platforms, and then the others, in order along the axis on which they are furthest apart.
    pub entries: Vec<Entry>,
}

impl MarkerIndex {
    pub fn rebuild(&mut self, entries: impl Iterator<Item = Entry>) {
        self.entries.clear();
        self.entries.extend(entries.filter(|entry| entry.pose.position.is_finite()));
        let positions = self.entries.iter().map(|entry| entry.pose.position);
        let extent = positions.clone().fold(Vec3::MIN, Vec3::max) - positions.fold(Vec3::MAX, Vec3::min);
        let axis = extent.max_position();
        self.entries.sort_unstable_by(|a, b| {
            let by_place = a.pose.position[axis].total_cmp(&b.pose.position[axis]);
            a.platform.is_none().cmp(&b.platform.is_none()).then(by_place)
        });
        self.axis = axis;
    }

    /// The entries within `range` of a point, in no useful order. `ride` says where a platform takes a pose.
    pub fn within(
        &self,
        center: Vec3,
        range: f32,
        ride: impl Fn(Entity, Isometry) -> Isometry,
    ) -> impl Iterator<Item = (&Entry, Isometry)> {
        let (riders, fixed) =
            self.entries.split_at(self.entries.partition_point(|entry| entry.platform.is_some()));
        let offset = move |entry: &Entry| entry.pose.position[self.axis] - center[self.axis];
        let first = fixed.partition_point(|entry| offset(entry) < -range);
        let near = fixed[first..].iter().take_while(move |entry| offset(entry) <= range);
        riders
            .iter()
            .chain(near)
            .map(move |entry| {
                (entry, entry.platform.map_or(entry.pose, |platform| ride(platform, entry.pose)))
            })
            .filter(move |(_, pose)| pose.position.distance(center) <= range)
    }
}
