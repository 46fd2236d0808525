//! What is timed.

use crate::{
    controller::{Contacts, Controller},
    level::Level,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Idle,
    Walking,
    /// Walking, with a jump each second, and so catching and climbing what is in the way.
    Jumping,
}

/// What our characters have.
#[derive(Clone, Copy, PartialEq)]
pub enum Kit {
    FourModules,
    ModernPlatformer,
    /// That, with ten modifiers that are on, two meters that never rest, and rules.
    WithRules,
    /// Modern Platformer and every traversal module.
    WithTraversal,
}

#[derive(Clone, Copy)]
pub struct Scene {
    pub name: &'static str,
    pub level: Level,
    pub count: u32,
    pub activity: Activity,
    pub contacts: Contacts,
    pub kit: Kit,
    /// Whether one of each traversal marker is far off.
    pub has_paths: bool,
    /// Whether a bullet is spawned far off in each tick, and an old one despawned.
    pub has_bullets: bool,
    pub threads: usize,
    pub controllers: &'static [Controller],
}

const WALKING: Scene = Scene {
    name: "blocks_walking",
    level: Level::Blocks(32),
    count: 1000,
    activity: Activity::Walking,
    contacts: Contacts::Lean,
    kit: Kit::ModernPlatformer,
    has_paths: false,
    has_bullets: false,
    threads: 1,
    controllers: &Controller::ALL,
};
const IDLE: Scene = Scene { name: "blocks_idle", activity: Activity::Idle, ..WALKING };
const TERRAIN: Scene = Scene { name: "terrain_walking", level: Level::Terrain, ..WALKING };
const OURS: Scene = Scene { controllers: &[Controller::Ours], contacts: Contacts::OutOfTheBox, ..WALKING };

pub const ALL: &[Scene] = &[
    WALKING,
    IDLE,
    TERRAIN,
    Scene { name: "blocks_walking_out_of_the_box", contacts: Contacts::OutOfTheBox, ..WALKING },
    Scene { name: "blocks_idle_out_of_the_box", contacts: Contacts::OutOfTheBox, ..IDLE },
    Scene { name: "terrain_walking_out_of_the_box", contacts: Contacts::OutOfTheBox, ..TERRAIN },
    Scene { name: "blocks_jumping", activity: Activity::Jumping, ..WALKING },
    Scene { name: "dense_crowd", level: Level::Pen, contacts: Contacts::Crowd, ..WALKING },
    Scene { name: "one_character", count: 1, contacts: Contacts::OutOfTheBox, ..WALKING },
    Scene { name: "one_on_a_dense_mesh", count: 1, level: Level::Scan, ..WALKING },
    Scene { name: "scale_0", count: 0, ..OURS },
    Scene { name: "scale_100", count: 100, ..OURS },
    Scene { name: "scale_1000", ..OURS },
    Scene { name: "scale_10000", count: 10_000, ..OURS },
    Scene { name: "scale_four_modules", kit: Kit::FourModules, ..OURS },
    Scene { name: "scale_with_rules", kit: Kit::WithRules, ..OURS },
    Scene { name: "scale_with_far_paths", has_paths: true, ..OURS },
    Scene { name: "scale_with_traversal", has_paths: true, kit: Kit::WithTraversal, ..OURS },
    Scene { name: "scale_level_ten_times", level: Level::Blocks(102), ..OURS },
    Scene { name: "scale_idle", activity: Activity::Idle, ..OURS },
    Scene { name: "scale_idle_with_bullets", activity: Activity::Idle, has_bullets: true, ..OURS },
    Scene { name: "two_threads_1000", threads: 2, ..OURS },
    Scene { name: "two_threads_10000", threads: 2, count: 10_000, ..OURS },
    Scene {
        name: "two_threads_10000_no_collider",
        threads: 2,
        count: 10_000,
        contacts: Contacts::NoCollider,
        ..OURS
    },
];
