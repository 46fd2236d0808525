//! The two obstacles, as blocks.

use bevy::prelude::*;

use crate::search::yard::Block;

/// The longest run-up, in metres.
pub(super) const RUN_UP: f32 = 30.0;

/// The length of what is landed on, in metres.
const LANDING: f32 = 150.0;

/// The size of an obstacle that is never got over, in metres.
pub(super) const ENDLESS: f32 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::search) enum Obstacle {
    /// Between two floors of one height, which are twice as thick as the character is tall.
    Gap,
    /// A wall with a flat top.
    Ledge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Course {
    pub obstacle: Obstacle,
    /// The X at which the obstacle begins.
    pub edge: f32,
    pub size: f32,
    /// The thickness of the floors.
    pub depth: f32,
}

impl Course {
    /// The near corner of what is landed on.
    pub fn corner(&self) -> Vec2 {
        match self.obstacle {
            Obstacle::Gap => Vec2::new(self.edge + self.size, 0.0),
            Obstacle::Ledge => Vec2::new(self.edge, self.size),
        }
    }

    /// The floor of the run-up, and what is landed on.
    pub fn blocks(&self) -> [Block; 2] {
        let corner = self.corner();
        [
            Block::between(Vec2::new(self.edge - RUN_UP - 1.0, -self.depth), Vec2::new(self.edge, 0.0)),
            Block::between(Vec2::new(corner.x, -self.depth), corner + Vec2::X * LANDING),
        ]
    }

    /// How far a point is along what is measured.
    pub fn measure(&self, point: Vec2) -> f32 {
        match self.obstacle {
            Obstacle::Gap => point.x - self.edge,
            Obstacle::Ledge => point.y,
        }
    }
}
