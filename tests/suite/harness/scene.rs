//! A level and a character, written once and built in several ways.

use std::sync::LazyLock;

use bevy::{math::DAffine3, prelude::*};
use bevy_character_modules::scenario::Simulator;
use serde_json::{Value, json};

use super::{Run, log, polytope::Polytope};

pub fn simulator() -> &'static Simulator {
    static SIMULATOR: LazyLock<Simulator> = LazyLock::new(|| {
        log::start();
        Simulator::default()
    });
    &SIMULATOR
}

/// What a scene's blocks are made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    Boxes,
    Hulls,
    Meshes,
}

/// One way to build and play a scene. Tests see positions as if it had not been moved.
#[derive(Clone, Copy, Debug)]
pub struct Variation {
    pub rate: f32,
    pub build: Build,
    pub place: Isometry3d,
    /// Added to where the character starts.
    pub nudge: Vec3,
    /// The velocity of the whole level, once it has set off.
    pub travel: Vec3,
}

impl Default for Variation {
    fn default() -> Self {
        Self {
            rate: 64.0,
            build: Build::Boxes,
            place: Isometry3d::IDENTITY,
            nudge: Vec3::ZERO,
            travel: Vec3::ZERO,
        }
    }
}

impl Variation {
    /// Every pair of tick rate, build, turn and nudge; with `SOAK` set, every combination.
    pub fn all() -> impl Iterator<Item = Self> {
        let is_soak = super::is_soak();
        let combinations = (0..81).map(|n| [n % 3, n / 3 % 3, n / 9 % 3, n / 27]);
        let is_sampled =
            move |&[a, b, c, d]: &[usize; 4]| is_soak || (c == (a + b) % 3 && d == (a + 2 * b) % 3);
        combinations.filter(is_sampled).map(|[rate, build, turn, nudge]| Self {
            rate: [64.0, 30.0, 240.0][rate],
            build: [Build::Boxes, Build::Hulls, Build::Meshes][build],
            place: Isometry3d::from_rotation(Quat::from_rotation_y([0.0_f32, 37.0, 45.0][turn].to_radians())),
            nudge: Vec3::X * [0.0, 0.002, -0.005][nudge],
            travel: Vec3::ZERO,
        })
    }

    pub fn at_rate(rate: f32) -> Self {
        Self { rate, ..default() }
    }
}

/// What a piece is to a rough twin.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It stays level and straight.
    Ground,
    /// It leans and turns corners, and its +Z face is bevelled and trimmed.
    Wall,
    /// It leans and turns with the wall.
    Fitting,
}

#[derive(Clone)]
pub struct Piece {
    /// A block's size, or else the shape as a file gives it.
    shape: Result<Vec3, Value>,
    pose: Isometry3d,
    pub(super) keys: Value,
    pub(super) role: Role,
}

/// A box between two corners.
pub fn block(min: [f32; 3], max: [f32; 3]) -> Piece {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    Piece {
        shape: Ok((max - min).abs()),
        pose: Isometry3d::from_translation(min.midpoint(max)),
        keys: json!({}),
        role: Role::Ground,
    }
}

/// A slope that starts on the floor at `z` and rises ahead, for a length along its face.
pub fn ramp(z: f32, degrees: f32, length: f32) -> Piece {
    block([-15.0, -1.0, z - length], [15.0, 0.0, z])
        .turned_about(Vec3::Z * z, Quat::from_rotation_x(degrees.to_radians()))
}

/// A line through points, with a marker.
pub fn path(tag: &str, points: &[[f32; 3]]) -> Piece {
    Piece::shape(json!({"Path": points}), Vec3::ZERO).tagged(tag).built(Role::Fitting)
}

impl Piece {
    pub fn shape(shape: Value, at: Vec3) -> Self {
        Self {
            shape: Err(shape),
            pose: Isometry3d::from_translation(at),
            keys: json!({}),
            role: Role::Ground,
        }
    }

    pub fn turned_about(mut self, pivot: Vec3, turn: Quat) -> Self {
        self.pose = Isometry3d::new(pivot - turn * pivot, turn) * self.pose;
        self
    }

    pub fn shifted(mut self, by: Vec3) -> Self {
        self.pose.translation += Vec3A::from(by);
        self
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keys[key] = value.into();
        self
    }

    pub fn tagged(self, tag: &str) -> Self {
        self.with("tags", json!([tag]))
    }

    pub fn built(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(super) fn has_tag(&self, tag: &str) -> bool {
        self.keys["tags"].as_array().is_some_and(|tags| tags.contains(&json!(tag)))
    }

    /// A block, where it stands.
    pub(super) fn solid(&self) -> Option<Polytope> {
        let half = self.shape.as_ref().ok()?.as_dvec3() / 2.0;
        let pose = DAffine3::from_rotation_translation(
            self.pose.rotation.as_dquat().normalize(),
            self.pose.translation.as_dvec3(),
        );
        Some(Polytope::cuboid(-half, half).mapped(pose))
    }

    /// The points of a path, or the place of a point.
    pub(super) fn points(&self) -> Option<Vec<Vec3>> {
        let shape = self.shape.as_ref().err()?;
        let points = if shape == "Point" {
            Some(vec![Vec3::ZERO])
        } else {
            serde_json::from_value(shape["Path"].clone()).ok()
        };
        Some(points?.into_iter().map(|point: Vec3| self.pose.transform_point(point).into()).collect())
    }

    pub fn moving(self, velocity: Vec3) -> Self {
        self.with("motion", json!({"velocity": velocity}))
    }

    fn to_json(&self, variation: &Variation) -> Value {
        let mut piece = self.keys.clone();
        let is_hollow_fine = piece["mass"].is_null() && piece["tags"] != json!(["water"]);
        piece["shape"] = self.shape.clone().map_or_else(
            |shape| shape,
            |size| {
                let corners: Vec<_> = (0..8)
                    .map(|i| (Vec3::new((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32) - 0.5) * size)
                    .collect();
                let quads =
                    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
                let triangles: Vec<_> =
                    quads.iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
                match variation.build {
                    Build::Boxes => json!({"Box": size}),
                    Build::Meshes if is_hollow_fine => {
                        json!({"Mesh": {"vertices": corners, "triangles": triangles}})
                    }
                    _ => json!({"Hull": corners}),
                }
            },
        );
        let pose = variation.place * self.pose;
        let (yaw, pitch, roll) = pose.rotation.as_dquat().to_euler(EulerRot::YXZ);
        piece["at"] = json!(Vec3::from(pose.translation));
        piece["turn"] = json!([pitch, yaw, roll].map(f64::to_degrees));
        for key in ["/motion/velocity", "/motion/spin"] {
            if let Some(vector) = piece.pointer_mut(key) {
                *vector =
                    json!(variation.place.rotation * serde_json::from_value::<Vec3>(vector.clone()).unwrap());
            }
        }
        piece
    }
}

#[derive(Clone)]
pub struct Scene {
    pub(super) pieces: Vec<Piece>,
    level: Option<Value>,
    preset: Value,
    starts: Vec<Vec3>,
    facing: Vec3,
    pub(super) variation: Variation,
}

impl Scene {
    /// No level, and a character at the origin that walks, falls and jumps.
    pub fn void() -> Self {
        let preset = json!({"modules": {"GroundMove": {}, "AirMove": {}, "Jump": {}}});
        Self {
            pieces: Vec::new(),
            level: None,
            preset,
            starts: vec![Vec3::ZERO],
            facing: Vec3::NEG_Z,
            variation: default(),
        }
    }

    /// The same, on a floor whose top is at 0.
    pub fn floor() -> Self {
        Self::void().and(block([-100.0, -1.0, -100.0], [100.0, 0.0, 100.0]))
    }

    /// In a level that a scenario names.
    pub fn level(name: &str) -> Self {
        Self { level: Some(name.into()), ..Self::void() }
    }

    pub fn and(self, piece: Piece) -> Self {
        self.and_all([piece])
    }

    pub fn and_all(mut self, pieces: impl IntoIterator<Item = Piece>) -> Self {
        self.pieces.extend(pieces);
        self
    }

    /// The same level, with its pieces spawned in another order.
    pub fn shuffled(mut self, rng: &mut fastrand::Rng) -> Self {
        rng.shuffle(&mut self.pieces);
        self
    }

    /// Adds a module, or sets its values.
    pub fn module(mut self, name: &str, values: Value) -> Self {
        self.preset["modules"][name] = values;
        self
    }

    pub fn modules(self, names: &[&str]) -> Self {
        names.iter().fold(self, |scene, name| scene.module(name, json!({})))
    }

    pub fn motor(mut self, values: Value) -> Self {
        self.preset["motor"] = values;
        self
    }

    /// Adds an entry to the preset's `meters`, `rules` or `modifiers`.
    fn entry(mut self, section: &str, name: &str, values: Value) -> Self {
        self.preset[section][name] = values;
        self
    }

    pub fn meter(self, name: &str, values: Value) -> Self {
        self.entry("meters", name, values)
    }

    pub fn rule(self, module: &str, values: Value) -> Self {
        self.entry("rules", module, values)
    }

    pub fn modifier(self, name: &str, values: Value) -> Self {
        self.entry("modifiers", name, values)
    }

    pub fn speed(self, speed: f32) -> Self {
        self.module("GroundMove", json!({"speed": speed, "acceleration": 5.0 * speed.max(5.0)}))
    }

    /// A built-in preset by name, or a whole one.
    pub fn preset(self, preset: impl Into<Value>) -> Self {
        let preset = preset.into();
        Self { preset: if preset.is_string() { json!({"extends": preset}) } else { preset }, ..self }
    }

    pub fn at(mut self, x: f32, y: f32, z: f32) -> Self {
        self.starts[0] = Vec3::new(x, y, z);
        self
    }

    pub fn facing(self, facing: Vec3) -> Self {
        Self { facing, ..self }
    }

    /// Adds another character of the same preset.
    pub fn another_at(mut self, at: Vec3) -> Self {
        self.starts.push(at);
        self
    }

    pub fn varied(self, variation: Variation) -> Self {
        Self { variation, ..self }
    }

    pub fn rate(mut self, rate: f32) -> Self {
        self.variation.rate = rate;
        self
    }

    pub fn to_json(&self) -> Value {
        let Variation { place, nudge, .. } = self.variation;
        let character = |at: &Vec3| {
            let at = Vec3::from(place.transform_point(*at + nudge));
            json!({"preset": self.preset, "at": at, "facing": place.rotation * self.facing, "up": place.rotation * Vec3::Y, "input": []})
        };
        let pieces = || json!({"pieces": self.pieces.iter().map(|piece| piece.to_json(&self.variation)).collect::<Vec<_>>()});
        json!({
            "tick_rate": self.variation.rate,
            "seconds": 0,
            "level": self.level.clone().unwrap_or_else(pieces),
            "characters": self.starts.iter().map(character).collect::<Vec<_>>(),
        })
    }

    pub fn start(&self) -> Run {
        self.start_in(simulator())
    }

    pub fn start_in(&self, simulator: &Simulator) -> Run {
        Run::new(simulator, self.to_json(), self.variation)
    }

    /// Plays it once in each variation, and ends each by getting away.
    pub fn each(&self, test: impl Fn(&mut Run)) {
        for variation in Variation::all() {
            let mut run = self.clone().varied(variation).start();
            test(&mut run);
            run.assert_free();
        }
    }
}
