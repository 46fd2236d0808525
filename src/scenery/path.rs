//! Lines to ride, hang from and climb. To avian, a path is a sensor whose collider is a polyline.

use avian3d::prelude::*;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

/// Points that are nearer to each other, in metres, coincide.
const SAME_POINT: f32 = 1e-4;

/// A line through points, in its entity's frame. It is not solid, and moves as any collider does.
///
/// A marker beside it says what it is. If its last point is its first, it is a loop.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_character_modules::traversal::{TraversalPath, ZiplinePath};
///
/// fn spawn(mut commands: Commands) {
///     commands.spawn((TraversalPath::new([vec3(0.0, 8.0, 0.0), vec3(0.0, 3.0, -20.0)]), ZiplinePath));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Sensor)]
#[component(immutable, on_insert = add_collider, on_remove = remove_collider)]
pub struct TraversalPath {
    points: Vec<Vec3>,
}

impl TraversalPath {
    /// It takes no more points.
    pub(crate) const MOST_POINTS: usize = 20_000;

    /// With under two points, or with two in a row that coincide, it logs an error and does nothing.
    pub fn new(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self { points: points.into_iter().collect() }
    }

    /// Its points, in their order.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// What is wrong with it. That completes "the path".
    pub(crate) fn validate(&self) -> Result<(), String> {
        let points = &self.points;
        if !(2..=Self::MOST_POINTS).contains(&points.len()) {
            let count =
                if points.len() == 1 { "1 point".to_owned() } else { format!("{} points", points.len()) };
            return Err(format!("has {count}, and needs from two to {}", Self::MOST_POINTS));
        }
        if let Some(index) = points.iter().position(|point| !point.length_squared().is_finite()) {
            return Err(format!("has a point that is not finite: number {}", index + 1));
        }
        match points.windows(2).position(|pair| pair[0].distance(pair[1]) < SAME_POINT) {
            Some(index) => Err(format!(
                "has points that coincide: numbers {} and {} are both at {}",
                index + 1,
                index + 2,
                points[index]
            )),
            None => Ok(()),
        }
    }
}

fn add_collider(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).queue_silenced(|mut entity: EntityWorldMut| {
        let Some(path) = entity.get::<TraversalPath>() else { return };
        match path.validate().map(|()| Collider::polyline(path.points.clone(), None)) {
            Ok(collider) => _ = entity.insert(collider),
            Err(cause) => {
                let name =
                    entity.get::<Name>().map(|name| format!("{:?} ", name.as_str())).unwrap_or_default();
                error!("the path {name}on {} {cause}", entity.id());
                entity.remove::<Collider>();
            }
        }
    });
}

fn remove_collider(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<Collider>();
}
