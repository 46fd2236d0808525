//! Markers that tell modules what a collider is.

use bevy::prelude::*;

/// A component on a collider, or on its rigid body, that modules may read with
/// [`Context::surface`](super::Context::surface). Implement it for markers of your own.
pub trait Surface: Component {}

/// A wall that Climb Wall may climb.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Climbable;

/// A ladder, solid or a sensor. Its rungs run up its local Y, and it is climbed on its local +Z face.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct LadderSurface;

/// Its edges are never caught or mantled.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct NoGrab;

/// A dynamic body whose edges may be caught and mantled. Others are not.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Grabbable;

/// Water, on a sensor.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Water;

/// Ground that Slope Slide slides on sooner.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Slippery;

/// Ground that carries at this velocity, in its own frame, without moving.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Conveyor(pub Vec3);

/// Ground, or a sensor, that throws a character with this velocity, in its own frame.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct LaunchPad(pub Vec3);

impl Surface for Climbable {}
impl Surface for LadderSurface {}
impl Surface for NoGrab {}
impl Surface for Grabbable {}
impl Surface for Water {}
impl Surface for Slippery {}
impl Surface for Conveyor {}
impl Surface for LaunchPad {}
