//! Places where far more characters are than fit, as when a crowd is spawned on one spot.
//!
//! Each of them would meet every other, in avian and in the motor, at a cost that grows with the square
//! of their number. So they meet none, and spread out until there are few enough.

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, ColliderTreeType},
    prelude::*,
};
use bevy::{platform::collections::HashMap, prelude::*};

use super::solid::IsCharacter;

/// More characters than this in a cubic metre are a mob.
const MOST: u32 = 24;

#[derive(Resource, Clone, Default)]
pub(crate) struct Mobs {
    /// The characters in each cell that has a mob.
    cells: HashMap<IVec3, u32>,
    /// While there is a mob, the kinematic colliders that are no character's. Searching their tree would
    /// visit the whole mob.
    pub(super) platforms: Vec<ColliderTreeProxyKey>,
}

impl Mobs {
    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether there is a mob where these feet are.
    #[inline]
    pub(super) fn has(&self, feet: Vec3) -> bool {
        !self.cells.is_empty() && self.cells.contains_key(&cell(feet))
    }
}

fn cell(feet: Vec3) -> IVec3 {
    feet.round().as_ivec3()
}

pub(crate) fn find_mobs(
    characters: Query<(&Position, &CollisionLayers), With<IsCharacter>>,
    moved: Query<(), (With<IsCharacter>, Changed<Position>)>,
    colliders: Query<(&ColliderTreeProxyKey, &ColliderOf), Without<IsCharacter>>,
    mut mobs: ResMut<Mobs>,
    mut tally: Local<Vec<u8>>,
) {
    if mobs.cells.is_empty() && (characters.count() <= MOST as usize || moved.is_empty()) {
        return;
    }
    let blockers = || {
        characters.iter().filter(|(_, layers)| layers.interacts_with(**layers)).map(|(feet, _)| cell(feet.0))
    };
    let Mobs { cells, platforms } = &mut *mobs;
    cells.clear();
    platforms.clear();

    // A tally by hash, in which cells may share a count, rules out a mob in most ticks.
    tally.clear();
    tally.resize(characters.count().next_power_of_two(), 0);
    let mut may_have_mob = false;
    for cell in blockers() {
        let hash = cell.wrapping_mul(IVec3::new(73_856_093, 19_349_663, 83_492_791));
        let index = (hash.x ^ hash.y ^ hash.z).cast_unsigned() as usize & (tally.len() - 1);
        tally[index] = tally[index].saturating_add(1);
        may_have_mob |= u32::from(tally[index]) > MOST;
    }
    if may_have_mob {
        blockers().for_each(|cell| *cells.entry(cell).or_default() += 1);
        cells.retain(|_, count| *count > MOST);
        let is_platform = |key: &ColliderTreeProxyKey, of: &ColliderOf| {
            *key != ColliderTreeProxyKey::PLACEHOLDER
                && key.tree_type() == ColliderTreeType::Kinematic
                && !characters.contains(of.body)
        };
        platforms.extend(colliders.iter().filter(|(key, of)| is_platform(key, of)).map(|(key, _)| *key));
    }
}
