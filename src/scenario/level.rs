//! A level, as its file gives it.

use std::path::Path;

use bevy::prelude::*;

use super::shape::Shape;
use crate::file::{self, Findings, Format, Node, Problem, Value, find_spelling};

const PLAYGROUND: &str = "playground";
const MOST_PIECES: usize = 200_000;
const TIME: std::ops::RangeInclusive<f64> = 0.0..=1e9;

#[derive(Clone, Debug, Default)]
pub(crate) struct Level {
    pub name: String,
    /// None if the file gives none.
    pub spawn: Option<Vec3>,
    pub pieces: Vec<Piece>,
    pub stations: Vec<Station>,
    /// How a scenario names it: inline, by a path, or as the built-in one.
    pub source: Option<Value>,
}

/// A place to try something, which the editor labels and teleports to.
#[derive(Clone, Debug)]
pub(crate) struct Station {
    pub name: String,
    pub at: Vec3,
    pub facing: Dir3,
    pub hint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Climbable,
    Ladder,
    Water,
    Sensor,
    NoGrab,
    Slippery,
}

impl Tag {
    pub(super) const NAMED: [(&str, Self); 6] = [
        ("climbable", Self::Climbable),
        ("ladder", Self::Ladder),
        ("water", Self::Water),
        ("sensor", Self::Sensor),
        ("no_grab", Self::NoGrab),
        ("slippery", Self::Slippery),
    ];

    pub(super) fn named(written: &str) -> Option<Self> {
        let name = find_spelling(written, &Self::NAMED.map(|(name, _)| name))?;
        Self::NAMED.into_iter().find(|(known, _)| *known == name).map(|(_, tag)| tag)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub velocity: Vec3,
    /// In radians a second.
    pub spin: Vec3,
    pub start: f64,
    pub reverse_every: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub name: Option<String>,
    pub shape: Shape,
    pub pose: Transform,
    pub tags: Vec<Tag>,
    pub motion: Option<Motion>,
    pub mass: Option<f32>,
    pub remove_at: Option<f64>,
    pub conveyor: Option<Vec3>,
    pub launch: Option<Vec3>,
    /// Red, green and blue, from 0 to 1.
    pub color: Option<[f32; 3]>,
}

impl Piece {
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            name: None,
            shape,
            pose: default(),
            tags: default(),
            motion: None,
            mass: None,
            remove_at: None,
            conveyor: None,
            launch: None,
            color: None,
        }
    }

    fn read(node: &Node, folder: &Path) -> Option<Self> {
        let fields = node.fields(&[
            "shape",
            "name",
            "at",
            "turn",
            "tags",
            "motion",
            "mass",
            "remove_at",
            "conveyor",
            "launch",
            "color",
        ])?;
        let shape = fields.require("shape").and_then(|shape| Shape::read(shape, folder));
        let turn = fields.vector("turn").unwrap_or_default().map(f32::to_radians);
        let tags = fields.list("tags", 100);
        if fields.get("motion").is_some() && fields.get("mass").is_some() {
            node.fail::<()>("has both \"motion\" and \"mass\"; a piece is either driven or loose");
        }
        Some(Self {
            name: fields.text("name"),
            pose: Transform::from_translation(fields.vector("at").unwrap_or_default())
                .with_rotation(Quat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z)),
            tags: tags
                .iter()
                .filter_map(|tag| Tag::named(tag.choice(&Tag::NAMED.map(|(name, _)| name))?))
                .collect(),
            motion: fields.get("motion").and_then(read_motion),
            mass: fields.number("mass", 1e-3..=1e9).map(|mass| mass as f32),
            remove_at: fields.number("remove_at", TIME),
            conveyor: fields.vector("conveyor"),
            launch: fields.vector("launch"),
            color: fields.get("color").and_then(|color| color.numbers(0.0..=1.0)),
            shape: shape?,
        })
    }
}

fn read_motion(node: &Node) -> Option<Motion> {
    let fields = node.fields(&["velocity", "spin", "start", "reverse_every"])?;
    Some(Motion {
        velocity: fields.vector("velocity").unwrap_or_default(),
        spin: fields.vector("spin").unwrap_or_default().map(f32::to_radians),
        start: fields.number("start", TIME).unwrap_or_default(),
        reverse_every: fields.number("reverse_every", 1e-3..=1e9),
    })
}

fn read_station(node: &Node) -> Option<Station> {
    let fields = node.fields(&["name", "at", "facing", "hint"])?;
    Some(Station {
        name: fields.require("name")?.text()?.to_owned(),
        at: fields.require("at")?.vector()?,
        facing: fields.direction("facing").unwrap_or(Dir3::NEG_Z),
        hint: fields.text("hint").unwrap_or_default(),
    })
}

impl Level {
    /// Reads the built-in level, a level file or a glTF file.
    pub fn open(path: &Path, findings: &Findings) -> Option<Self> {
        let file = path.display().to_string();
        let is =
            |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        let is_built_in = Self::is_built_in(&file);
        let level = if is("glb") || is("gltf") {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Self { name, pieces: vec![Piece::new(Shape::open(path, findings)?)], ..default() }
        } else {
            let value = match Format::of(path) {
                _ if is_built_in => {
                    file::parse(PLAYGROUND, include_str!("playground.level.ron"), Format::Ron)
                }
                Ok(_) => file::read_value(path),
                Err(_) => Err(Problem::error(
                    &file,
                    format!("a level is {PLAYGROUND:?}, or a file that ends in .ron, .json, .glb or .gltf"),
                )),
            };
            Self::read_inline(&Node::root(&findings.note(value)?, &file, findings), &path.with_file_name(""))?
        };
        let source = if is_built_in {
            file
        } else {
            std::path::absolute(path).map_or(file, |path| path.display().to_string())
        };
        Some(Self { source: Some(Value::Text(source)), ..level })
    }

    /// Reads a level that stands in another file: inline, or by a name or a path from `folder`.
    pub fn read(node: &Node, folder: &Path) -> Option<Self> {
        match node.value {
            Value::Text(name) if Self::is_built_in(name) => Self::open(Path::new(name), node.findings),
            Value::Text(name) => Self::open(&folder.join(name.replace('\\', "/")), node.findings),
            inline => Some(Self { source: Some(inline.clone()), ..Self::read_inline(node, folder)? }),
        }
    }

    pub fn is_built_in(name: &str) -> bool {
        find_spelling(name, &[PLAYGROUND]).is_some()
    }

    fn read_inline(node: &Node, folder: &Path) -> Option<Self> {
        let fields = node.document(&["name", "spawn", "pieces", "stations"])?;
        Some(Self {
            name: fields.text("name").unwrap_or_default(),
            spawn: fields.vector("spawn"),
            pieces: fields
                .list("pieces", MOST_PIECES)
                .iter()
                .filter_map(|piece| Piece::read(piece, folder))
                .collect(),
            stations: fields.list("stations", 1000).iter().filter_map(read_station).collect(),
            source: None,
        })
    }
}
