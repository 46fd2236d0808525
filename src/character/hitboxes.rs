//! Letting avian's spatial queries find a character where its tick has left it.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::scenery::IsCharacter;

/// Whether any character has moved or turned in this tick.
pub(super) fn any_moved(
    moved: Query<(), (With<IsCharacter>, Or<(Changed<Position>, Changed<Rotation>, Changed<Collider>)>)>,
) -> bool {
    !moved.is_empty()
}

/// avian places child colliders only at the start of its next step.
pub(super) fn place_child_colliders(
    characters: Query<(&Position, &Rotation, &RigidBodyColliders), (With<IsCharacter>, With<Children>)>,
    mut children: Query<(&ColliderTransform, &mut Position, &mut Rotation), Without<IsCharacter>>,
) {
    for (feet, turn, colliders) in &characters {
        let mut children = children.iter_many_mut(colliders.iter());
        while let Some((offset, mut position, mut rotation)) = children.fetch_next() {
            position.set_if_neq(Position(feet.0 + turn.0 * offset.translation));
            rotation.set_if_neq(Rotation((turn.0 * offset.rotation.0).normalize()));
        }
    }
}
