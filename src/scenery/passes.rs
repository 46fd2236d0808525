//! Colliders that one character passes through.

use avian3d::{dynamics::solver::joint_graph::JointGraph, prelude::*};
use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashSet, prelude::*};

use super::{solid::IsCharacter, survey::Survey};

/// On a character: the colliders, the bodies or their ancestors that it passes through, as if they were
/// not there.
///
/// Other characters still meet them. Two characters pass each other if either lists the other. The
/// character pushes no dynamic body that it lists, though avian still sends its collision events.
///
/// With no list, it passes the bodies among its descendants, and those that a joint with
/// `JointCollisionDisabled` ties to it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct PassThrough(#[entities] pub Vec<Entity>);

/// Each pair of a character and what it passes, in both orders.
#[derive(Resource, Clone, Default)]
pub(crate) struct Passes(HashSet<(Entity, Entity)>);

impl Passes {
    /// Whether a character passes a collider of a body.
    #[inline]
    pub(super) fn allow(&self, character: Entity, collider: Entity, body: Option<Entity>) -> bool {
        !self.0.is_empty()
            && std::iter::once(collider).chain(body).any(|other| self.0.contains(&(character, other)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A character with an `S` sits in its parent, and passes its ancestors.
pub(crate) fn list_passes<S: Component>(
    lists: Query<(Entity, Ref<PassThrough>), Allow<Disabled>>,
    mut characters: Query<&mut IsCharacter>,
    (children, parents): (Query<Entity, (With<RigidBody>, With<ChildOf>)>, Query<&ChildOf>),
    (seated, branches): (Query<Entity, (With<S>, With<ChildOf>)>, Query<&Children>),
    (joints, graph): (Query<Entity, With<JointCollisionDisabled>>, Option<Res<JointGraph>>),
    mut known: Local<([usize; 4], Vec<[Entity; 2]>)>,
    (mut passes, mut survey): (ResMut<Passes>, ResMut<Survey>),
) {
    let (counts, jointed) = &mut *known;
    let is_recounted =
        std::mem::replace(counts, [lists.count(), characters.count(), children.count(), seated.count()])
            != *counts;
    let ties = || {
        let bodies = joints.iter().filter_map(|joint| graph.as_ref()?.bodies_of(joint));
        bodies.filter(|bodies| bodies.iter().any(|&body| characters.contains(body)))
    };
    let is_stale = is_recounted
        || survey.is_reparented
        || !ties().eq(jointed.iter().copied())
        || lists.iter().any(|(_, list)| list.is_changed());
    if !is_stale {
        return;
    }
    *jointed = ties().collect();
    let listed = lists.iter().flat_map(|(own, list)| {
        let with_descendants = |&root| std::iter::once(root).chain(branches.iter_descendants(root));
        list.into_inner().0.iter().flat_map(with_descendants).map(move |other| [own, other])
    });
    let vehicles =
        seated.iter().flat_map(|own| parents.iter_ancestors(own).map(move |vehicle| [own, vehicle]));
    let carried = children.iter().filter_map(|body| {
        Some([parents.iter_ancestors(body).find(|&ancestor| characters.contains(ancestor))?, body])
    });
    let pairs = listed.chain(carried).chain(vehicles).chain(jointed.iter().copied());
    let pairs = pairs.flat_map(|[one, other]| [(one, other), (other, one)]).collect();
    survey.is_reparented = false;
    let changed = passes.0.symmetric_difference(&pairs).map(|&(own, _)| own);
    let mut changed = characters.iter_many_mut(changed);
    while let Some(mut character) = changed.fetch_next() {
        character.set_changed();
    }
    passes.0 = pairs;
}

/// Keeps avian's solver from pushing a dynamic body out of a character that passes through it.
pub(crate) fn open_contacts(passes: Res<Passes>, mut contacts: ResMut<ContactGraph>) {
    /// The solver does nothing about a contact that is this far apart, in metres.
    const APART: f32 = 1e3;
    for pair in contacts.iter_active_touching_mut() {
        let sides = [(pair.body1, pair.collider2, pair.body2), (pair.body2, pair.collider1, pair.body1)];
        if sides
            .into_iter()
            .any(|(own, collider, body)| own.is_some_and(|own| passes.allow(own, collider, body)))
        {
            for point in pair.manifolds.iter_mut().flat_map(|manifold| &mut manifold.points) {
                point.penetration = -APART;
                point.warm_start_normal_impulse = 0.0;
                point.warm_start_tangent_impulse = default();
            }
        }
    }
}
