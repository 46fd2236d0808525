//! What has changed in the scenery, so that a character can trust what it found before.

use std::hash::BuildHasher;

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, ColliderTreeType, ColliderTrees},
    prelude::*,
};
use bevy::{
    ecs::{archetype::Archetypes, component::Components},
    platform::hash::FixedHasher,
    prelude::*,
};

use super::solid::{IsCharacter, ShapeKey};

/// A count of changes. Only whether it is still the same matters.
pub(crate) type Epoch = std::num::Wrapping<u32>;

#[derive(Resource, Default)]
pub(crate) struct Survey {
    /// Goes up in each tick in which a fixed collider moves or changes, or any but a character's
    /// gains or loses a component.
    pub epoch: Epoch,
    /// The layers that anything in avian's kinematic tree is a member of. A crowd fills that tree,
    /// and one whose characters ignore each other need not search it.
    pub(super) kinematic_layers: u32,
    /// How many ticks have run.
    pub ticks: u64,
    /// Whether a collider has changed its ancestors since the passes were listed.
    pub(super) is_reparented: bool,
    fingerprint: u64,
}

/// Whether a collider is in one of the trees that are not searched every tick.
pub(super) fn is_fixed(key: &ColliderTreeProxyKey) -> bool {
    matches!(key.tree_type(), ColliderTreeType::Static | ColliderTreeType::Standalone)
}

pub(crate) fn survey_scenery(
    mut survey: ResMut<Survey>,
    trees: Res<ColliderTrees>,
    (archetypes, components): (&Archetypes, &Components),
    mut changed: Query<
        (Ref<Collider>, &mut ShapeKey),
        (
            Or<(Changed<Collider>, Changed<CollisionLayers>, Changed<ColliderTreeProxyKey>)>,
            Without<IsCharacter>,
        ),
    >,
) {
    survey.ticks += 1;
    let mut has_changed = false;
    for (collider, mut key) in &mut changed {
        has_changed = true;
        if collider.is_changed() {
            *key = ShapeKey::of(collider.shape_scaled());
        }
    }
    let kinematic = trees.kinematic_tree.proxies.iter();
    survey.kinematic_layers = kinematic.fold(0, |all, (_, proxy)| all | proxy.layers.memberships.0);

    // A collider that is disabled, despawned or made a sensor changes its archetype.
    let Some((solid, character)) =
        components.component_id::<Position>().zip(components.component_id::<IsCharacter>())
    else {
        return;
    };
    let scenery = archetypes.iter().filter(|archetype| {
        !archetype.is_empty() && archetype.contains(solid) && !archetype.contains(character)
    });
    let fingerprint = scenery.fold(0, |all, archetype| {
        let members = archetype.entities().iter().fold(0_u64, |sum, member| {
            sum.wrapping_add(member.id().to_bits().wrapping_mul(member.id().to_bits() | 1 << 40))
        });
        FixedHasher.hash_one((all, archetype.id(), members))
    });
    if std::mem::replace(&mut survey.fingerprint, fingerprint) != fingerprint || has_changed {
        survey.epoch += 1;
    }
}

/// A collider has the markers of its ancestors, so it changes when any of them changes its parent.
pub(crate) fn note_reparenting<E: EntityEvent>(
    change: On<E, ChildOf>,
    children: Query<&Children>,
    colliders: Query<(), With<Collider>>,
    mut survey: ResMut<Survey>,
) {
    let mut branch =
        std::iter::once(change.event_target()).chain(children.iter_descendants(change.event_target()));
    if branch.any(|entity| colliders.contains(entity)) {
        survey.epoch += 1;
        survey.is_reparented = true;
    }
}
