//! One piece of a level.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{module::PlacedMarker, scenery::Motion};

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Anything that one collider holds.
    Solid(Collider),
    /// Only a place, for a marker.
    Point,
    /// The meshes of a glTF file.
    #[cfg_attr(not(feature = "gltf"), expect(dead_code, reason = "only glTF files have parts"))]
    Parts(Vec<Piece>),
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub name: Option<String>,
    pub shape: Shape,
    pub pose: Transform,
    /// Its tags in their order, and then its markers with values.
    pub markers: Vec<PlacedMarker>,
    pub motion: Option<Motion>,
    pub mass: Option<f32>,
    pub remove_at: Option<f64>,
    /// Red, green and blue, from 0 to 1.
    #[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor draws"))]
    pub color: Option<[f32; 3]>,
}

impl Piece {
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            name: None,
            shape,
            pose: default(),
            markers: Vec::new(),
            motion: None,
            mass: None,
            remove_at: None,
            color: None,
        }
    }
}
