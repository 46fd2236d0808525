//! Letting avian's spatial queries find a character where its tick has left it.

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, ColliderTreeType, ColliderTrees, MovedProxies, ProxyId},
    collision::collider::EnlargedAabb,
    prelude::*,
};
use bevy::{ecs::query::QueryItem, prelude::*};

use crate::scenery::{Column, IsCharacter, any_changed};

/// The room that avian leaves round a box in its trees, in its units of length.
const TREE_MARGIN: f32 = 0.05;

/// Once one box in this many has moved, refitting the whole tree is cheaper than refitting each.
const FEW_OF: usize = 10;

type HasMoved = Or<(Changed<Position>, Changed<Rotation>, Changed<Collider>)>;
type Own<'w, 's, C> = Column<'w, 's, C, With<IsCharacter>>;
type Hitbox<'a> = (
    (&'a Collider, &'a Position, &'a Rotation),
    (&'a mut ColliderAabb, &'a mut EnlargedAabb),
    &'a ColliderTreeProxyKey,
);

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

/// Moves the characters' boxes in avian's tree. avian's own system for that visits every collider.
pub(super) fn move_boxes(
    mut own: Query<Hitbox, (With<IsCharacter>, HasMoved, Without<ColliderDisabled>)>,
    mut parts: Query<Hitbox, (Without<IsCharacter>, Without<ColliderDisabled>)>,
    bodies: Query<&RigidBodyColliders, (With<IsCharacter>, With<Children>, HasMoved)>,
    (positions, rotations, shapes): (Own<Position>, Own<Rotation>, Own<Collider>),
    (config, unit): (Res<NarrowPhaseConfig>, Res<PhysicsLengthUnit>),
    (mut trees, mut moved): (ResMut<ColliderTrees>, ResMut<MovedProxies>),
    mut outgrown: Local<Vec<(ProxyId, ColliderAabb)>>,
) {
    if !any_changed(&positions) && !any_changed(&rotations) && !any_changed(&shapes) {
        return;
    }
    let mut fit = |((collider, position, rotation), (mut tight, mut enlarged), key): QueryItem<Hitbox>| {
        if *key == ColliderTreeProxyKey::PLACEHOLDER || key.tree_type() != ColliderTreeType::Kinematic {
            return;
        }
        *tight = bounds(collider, position, rotation).grow(Vec3::splat(unit.0 * config.contact_tolerance));
        if enlarged.update(&tight, unit.0 * TREE_MARGIN) {
            outgrown.push((key.id(), enlarged.get()));
        }
    };
    own.iter_mut().for_each(&mut fit);
    let mut parts = parts.iter_many_mut(bodies.iter().flat_map(|colliders| colliders.iter()));
    while let Some(part) = parts.fetch_next() {
        fit(part);
    }
    if outgrown.is_empty() {
        return;
    }

    let tree = &mut trees.kinematic_tree;
    tree.bvh.init_primitives_to_nodes_if_uninit();
    let are_few = outgrown.len() * FEW_OF < tree.proxies.len();
    outgrown.sort_unstable_by_key(|(id, _)| id.index());
    for (id, aabb) in outgrown.drain(..) {
        if are_few {
            tree.resize_proxy_aabb(id, aabb.into())
        } else {
            tree.set_proxy_aabb(id, aabb.into())
        }
        if moved.insert(ColliderTreeProxyKey::new(id, ColliderTreeType::Kinematic)) {
            tree.moved_proxies.push(id);
        }
    }
    if !are_few {
        tree.refit_all();
    }
}

/// parry is slow at a capsule's.
#[inline]
fn bounds(collider: &Collider, position: &Position, rotation: &Rotation) -> ColliderAabb {
    let Some(capsule) = collider.shape_scaled().as_capsule() else {
        return collider.aabb(position.0, *rotation);
    };
    let place = |end: Vec3| position.to_vec3a() + rotation.0 * end.to_vec3a();
    let (a, b) = (place(capsule.segment.a), place(capsule.segment.b));
    ColliderAabb::from_min_max((a.min(b) - capsule.radius).into(), (a.max(b) + capsule.radius).into())
}
