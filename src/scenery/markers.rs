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
}

/// The entities that have one type of marker, in order along the axis on which they are furthest apart.
#[derive(Clone, Default)]
pub(super) struct MarkerIndex {
    axis: usize,
    pub entries: Vec<(Entity, Isometry)>,
}

impl MarkerIndex {
    pub fn rebuild(&mut self, entries: impl Iterator<Item = (Entity, Isometry)>) {
        self.entries.clear();
        self.entries.extend(entries.filter(|(_, pose)| pose.position.is_finite()));
        let positions = self.entries.iter().map(|(_, pose)| pose.position);
        let extent = positions.clone().fold(Vec3::MIN, Vec3::max) - positions.fold(Vec3::MAX, Vec3::min);
        let axis = extent.max_position();
        self.entries.sort_unstable_by(|(_, a), (_, b)| a.position[axis].total_cmp(&b.position[axis]));
        self.axis = axis;
    }

    /// The entries within `range` of a point, in no useful order.
    pub fn within(&self, center: Vec3, range: f32) -> impl Iterator<Item = &(Entity, Isometry)> {
        let offset = move |pose: &Isometry| pose.position[self.axis] - center[self.axis];
        let first = self.entries.partition_point(|(_, pose)| offset(pose) < -range);
        self.entries[first..]
            .iter()
            .take_while(move |(_, pose)| offset(pose) <= range)
            .filter(move |(_, pose)| pose.position.distance(center) <= range)
    }
}
