//! The level and the characters in it.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    editor::selection::Selection,
    level::{Level, draft::Item},
};

#[derive(Resource, Default)]
pub(in crate::editor) struct Stage {
    pub level: Arc<Level>,
    /// It is not the user's own, but that of a proof or a recording.
    pub is_away: bool,
    /// What each piece of the user's own level was spawned from.
    pub(super) built: Vec<Arc<Item>>,
    pub characters: Vec<Entity>,
    /// The station that was last visited.
    pub station: Option<usize>,
    /// The level's own, which may have taken a search.
    pub(super) start: Transform,
    /// The height under which a character has fallen off the world.
    pub(super) abyss: f32,
}

impl Stage {
    /// Where characters start and respawn.
    pub fn home(&self) -> (Vec3, Dir3) {
        let station = self.station.and_then(|index| self.level.stations.get(index));
        station.map_or((self.start.translation, self.start.forward()), |station| (station.at, station.facing))
    }
}

pub(super) fn selected_index(world: &World) -> usize {
    let selected = world.resource::<Selection>().character;
    world
        .resource::<Stage>()
        .characters
        .iter()
        .position(|character| Some(*character) == selected)
        .unwrap_or_default()
}

/// Puts a piece somewhere, whether or not physics is running.
pub(super) fn place(piece: &mut EntityWorldMut, pose: Transform) {
    piece.insert((pose, Position(pose.translation), Rotation(pose.rotation)));
}
