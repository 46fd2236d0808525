//! The levels that are timed.

use avian3d::prelude::*;
use bevy::prelude::*;

/// From one box to the next, in metres.
const PITCH: f32 = 8.0;
const TERRAIN_CELLS: u32 = 256;
const PEN: f32 = 45.0;

/// The top of the highest boxes, which no jump reaches, in metres.
pub const LEDGE: f32 = 4.2;

#[derive(Clone, Copy)]
pub enum Level {
    /// A floor with this many boxes a side: steps, crates, walls and ledges.
    Blocks(u32),
    /// A rolling mesh of 131,072 triangles.
    Terrain,
    /// Eight metres square of rippled mesh, with 5,000 triangles a square metre, as from a scan.
    Scan,
    /// A walled yard with two square metres for each of 1,000 characters.
    Pen,
}

pub fn block(size: Vec3, center: Vec3) -> impl Bundle {
    (RigidBody::Static, Collider::cuboid(size.x, size.y, size.z), Transform::from_translation(center))
}

pub fn floor(width: f32) -> impl Bundle {
    block(Vec3::new(width, 1.0, width), Vec3::NEG_Y * 0.5)
}

fn terrain_height(at: Vec2) -> f32 {
    1.5 * (at.x * 0.15).sin() * (at.y * 0.11).cos() + 0.25 * (at.x * 0.5 + at.y * 0.4).sin()
}

fn scan_height(at: Vec2) -> f32 {
    0.01 * (at.x * 9.0).sin() * (at.y * 7.0).cos()
}

/// A square of `cells` by `cells`, each `pitch` wide.
fn mesh(cells: u32, pitch: f32, height: fn(Vec2) -> f32) -> impl Bundle {
    let side = cells + 1;
    let corners = (0..side * side).map(|index| cell(index, side) * side as f32 * pitch);
    let vertices = corners.map(|at| Vec3::new(at.x, height(at), at.y)).collect();
    let cells = (0..cells * side).filter(|index| index % side < cells);
    let triangles = cells.flat_map(|i| [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]]).collect();
    (RigidBody::Static, Collider::trimesh(vertices, triangles))
}

/// One of `side` by `side` places, from -0.5 to 0.5.
fn cell(index: u32, side: u32) -> Vec2 {
    (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32 - 0.5
}

impl Level {
    pub fn spawn(self, world: &mut World) {
        match self {
            Self::Blocks(side) => {
                world.spawn(floor(side as f32 * PITCH + 300.0));
                for index in 0..side * side {
                    let (at, height) = (
                        cell(index, side) * side as f32 * PITCH,
                        [0.25, 1.0, 2.5, LEDGE, 0.25][index as usize % 5],
                    );
                    world.spawn(block(Vec3::new(2.0, height, 2.0), Vec3::new(at.x, height / 2.0, at.y)));
                }
            }
            Self::Terrain => _ = world.spawn(mesh(TERRAIN_CELLS, 1.0, terrain_height)),
            Self::Scan => _ = world.spawn(mesh(400, 0.02, scan_height)),
            Self::Pen => {
                world.spawn(floor(PEN + 20.0));
                for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    world.spawn(block(
                        Vec3::new(PEN + 2.0, 8.0, PEN + 2.0) - side.abs() * (PEN + 1.0),
                        side * (PEN + 1.0) / 2.0,
                    ));
                }
            }
        }
    }

    /// Where one of `count` characters starts: spread over the level, and clear of it.
    pub fn start(self, index: u32, count: u32) -> Vec3 {
        let place = cell(index, (count as f32).sqrt().ceil() as u32);
        let at = match self {
            Self::Blocks(side) => {
                let width = side as f32 * PITCH;
                let at = place * width;
                // Along the lanes between the boxes.
                Vec2::new(
                    ((at.x + width / 2.0) / PITCH).round() * PITCH - width / 2.0 + (index % 5) as f32 - 2.0,
                    at.y,
                )
            }
            Self::Terrain => place * (TERRAIN_CELLS as f32 - 60.0),
            Self::Scan => place,
            Self::Pen => place * (PEN - 1.0),
        };
        Vec3::new(at.x, self.ground(at) + 0.2, at.y)
    }

    /// The height of the lowest ground.
    pub fn ground(self, at: Vec2) -> f32 {
        match self {
            Self::Terrain => terrain_height(at),
            Self::Scan => scan_height(at),
            Self::Blocks(_) | Self::Pen => 0.0,
        }
    }

    /// How many times as tightly a walker turns, to stay on it.
    pub fn tightness(self) -> u32 {
        if let Self::Scan = self { 6 } else { 1 }
    }
}

/// One of each traversal marker, where nobody goes.
pub fn spawn_far_paths(world: &mut World) {
    use bevy_character_modules::traversal::*;

    let far = Transform::from_xyz(900.0, 0.0, 0.0);
    let path = || (TraversalPath::new([Vec3::ZERO, Vec3::ONE]), far);
    world.spawn((path(), ZiplinePath));
    world.spawn((path(), RailPath));
    world.spawn((path(), BeamPath));
    world.spawn((path(), PolePath));
    world.spawn((path(), RopePath));
    world.spawn((SwingAnchor, far));
    world.spawn((BarsSurface, RigidBody::Static, Collider::cuboid(1.0, 1.0, 1.0), far));
}

/// A bullet, 900 m from everyone.
pub fn bullet() -> impl Bundle {
    (
        RigidBody::Dynamic,
        Collider::sphere(0.05),
        LinearVelocity(Vec3::X * 40.0),
        Transform::from_xyz(900.0, 50.0, 0.0),
    )
}
