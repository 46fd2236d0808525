//! Where the scenery has changed, so that a character elsewhere can trust what it found before.

use avian3d::{
    collider_tree::{ColliderTree, ColliderTreeProxyKey, ColliderTreeType, ColliderTrees},
    collision::collider::EnlargedAabb,
    dynamics::solver::solver_body::SolverBody,
    prelude::*,
};
use bevy::{
    ecs::{
        entity_disabling::Disabled,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    changes::{ChangeList, Column},
    solid::{IsCharacter, ShapeKey},
};
use crate::geometry::Bounds;

/// A tick's changes are merged into this many boxes.
const MOST_PLACES: usize = 16;

/// A count of the ticks that have had a change.
pub(crate) type Epoch = std::num::Wrapping<u32>;

type Places = SmallVec<[Bounds; MOST_PLACES]>;

/// It knows of the colliders that are fixed, and of markers. Characters look for other colliders in each tick.
#[derive(Resource, Default)]
pub(crate) struct Survey {
    pub epoch: Epoch,
    /// Where the changes of that epoch were.
    places: Places,
    /// Where those since then have been.
    pending: Places,
    /// The layers that anything in avian's kinematic tree is a member of. A crowd fills that tree,
    /// and one whose characters ignore each other need not search it.
    pub(super) kinematic_layers: u32,
    /// How many ticks have run.
    pub ticks: u64,
    /// Whether a collider has changed its ancestors since the passes were listed.
    pub(super) is_reparented: bool,
}

impl Survey {
    /// Whether anything may have changed within a box since an epoch. Only the last change has a known place.
    #[inline]
    pub fn has_changed(&self, since: Epoch, within: impl FnOnce() -> Bounds) -> bool {
        match (self.epoch - since).0 {
            0 => false,
            1 => {
                let within = within();
                self.places.iter().any(|place| place.meets(&within))
            }
            _ => true,
        }
    }

    pub fn note(&mut self, place: Bounds) {
        if self.pending.len() < MOST_PLACES {
            return self.pending.push(place);
        }
        let girth = |bounds: Bounds| (bounds.max - bounds.min).element_sum();
        let growth = |known: &Bounds| girth(known.union(place)) - girth(*known);
        if let Some(nearest) = self.pending.iter_mut().min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            *nearest = nearest.union(place);
        }
    }
}

/// Is on every collider: its box in avian's tree at the last survey, if it was fixed. No character finds it elsewhere.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Extent(Option<[Vec3; 2]>);

impl Extent {
    fn note(self, survey: &mut Survey) {
        if let Some([min, max]) = self.0 {
            survey.note(Bounds { min: min.as_dvec3(), max: max.as_dvec3() });
        }
    }
}

/// Notes changes to colliders that their own components do not show.
#[derive(SystemParam)]
pub(crate) struct Surveyor<'w, 's> {
    pub(super) survey: ResMut<'w, Survey>,
    extents: Query<'w, 's, &'static Extent, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
}

impl Surveyor<'_, '_> {
    pub(super) fn note_collider(&mut self, collider: Entity) {
        self.extents.get(collider).into_iter().for_each(|extent| extent.note(&mut self.survey));
    }

    /// Notes an entity's collider and all that are under it. Returns whether there is any.
    pub(super) fn note_branch(&mut self, root: Entity) -> bool {
        let branch = std::iter::once(root).chain(self.children.iter_descendants(root));
        let mut has_collider = false;
        for extent in self.extents.iter_many(branch) {
            extent.note(&mut self.survey);
            has_collider = true;
        }
        has_collider
    }
}

/// Whether a collider is in one of the trees that are not searched every tick.
pub(super) fn is_fixed(key: &ColliderTreeProxyKey) -> bool {
    *key != ColliderTreeProxyKey::PLACEHOLDER
        && matches!(key.tree_type(), ColliderTreeType::Static | ColliderTreeType::Standalone)
}

/// The layers that anything in a tree is a member of.
pub(super) fn memberships(tree: &ColliderTree) -> u32 {
    tree.proxies.iter().fold(0, |all, (_, proxy)| all | proxy.layers.memberships.0)
}

type Any<'w, 's, C> = Column<'w, 's, C, Without<IsCharacter>>;
type Unsolved<'w, 's, C> = Column<'w, 's, C, (Without<IsCharacter>, Without<SolverBody>)>;

/// Runs after all else that notes changes in a tick.
pub(crate) fn survey_scenery(
    mut survey: ResMut<Survey>,
    trees: Res<ColliderTrees>,
    (shapes, layers, keys): (Any<Collider>, Any<CollisionLayers>, Any<ColliderTreeProxyKey>),
    boxes: Unsolved<EnlargedAabb>,
    mut colliders: Query<
        (Ref<Collider>, &mut ShapeKey, &ColliderTreeProxyKey, &EnlargedAabb, &mut Extent),
        Allow<Disabled>,
    >,
    (mut changed, ticks): (Local<ChangeList>, SystemChangeTick),
) {
    changed.add(&shapes, &ticks);
    changed.add(&layers, &ticks);
    changed.add(&keys, &ticks);
    changed.add(&boxes, &ticks);
    for collider in changed.drain() {
        let Ok((shape, mut shape_key, key, aabb, mut extent)) = colliders.get_mut(collider) else { continue };
        if shape.is_changed() {
            *shape_key = ShapeKey::of(shape.shape_scaled());
        }
        let now = is_fixed(key).then(|| [aabb.get().min, aabb.get().max]);
        if extent.0 != now {
            std::mem::replace(&mut *extent, Extent(now)).note(&mut survey);
        }
        extent.note(&mut survey);
    }
    survey.ticks += 1;
    survey.kinematic_layers = memberships(&trees.kinematic_tree);
    if !survey.pending.is_empty() {
        survey.places = std::mem::take(&mut survey.pending);
        survey.epoch += 1;
    }
}

/// For a collider that goes, or gains or loses what makes it a sensor or part of a body.
pub(crate) fn note_change<E: EntityEvent, B: Bundle>(change: On<E, B>, mut surveyor: Surveyor) {
    surveyor.note_collider(change.event_target());
}

/// A collider has the markers of its ancestors, so it changes when any of them changes its parent.
pub(crate) fn note_reparenting<E: EntityEvent>(change: On<E, ChildOf>, mut surveyor: Surveyor) {
    if surveyor.note_branch(change.event_target()) {
        surveyor.survey.is_reparented = true;
    }
}
