//! What a module's numbers look like in the world.

use bevy::prelude::*;

/// What a stroke stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ink {
    /// A probe that met something.
    Hit,
    /// A probe that met nothing.
    Miss,
    /// A limit, a reach or a target.
    Guide,
}

/// A line in world space. One of no length is a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// Where it starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// What it stands for.
    pub ink: Ink,
    /// The name to write at its end. Empty for none.
    pub label: &'static str,
}

/// Put this on a character to collect, each tick, what one of its modules draws.
#[derive(Component, Clone, Debug, Default)]
pub struct Sketch {
    pub(crate) module: &'static str,
    pub(crate) strokes: Vec<Stroke>,
}

impl Sketch {
    /// For the module of this name.
    pub fn of(module: &'static str) -> Self {
        Self { module, strokes: Vec::new() }
    }

    /// Empties it for a new tick, and hands over its buffer.
    pub(crate) fn start(&mut self) -> Vec<Stroke> {
        self.strokes.clear();
        std::mem::take(&mut self.strokes)
    }

    /// The name of the module.
    pub fn module(&self) -> &'static str {
        self.module
    }

    /// What it drew in the last tick.
    pub fn strokes(&self) -> &[Stroke] {
        &self.strokes
    }
}
