//! A level, as its file gives it.

use std::{ffi::OsStr, path::Path};

use bevy::prelude::*;

use super::{
    goal::Goal,
    piece::{Piece, Shape},
    station::Station,
};
use crate::{
    file::{self, Findings, Format, MOST_TRIANGLES, Node, Problem, Value, find_spelling},
    module::Marker,
    scenery::Motion,
};

const PLAYGROUND: &str = "playground";
const MOST_PIECES: usize = 200_000;
const TIME: std::ops::RangeInclusive<f64> = 0.0..=1e9;

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    not(feature = "editor"),
    expect(dead_code, reason = "only the editor shows names and stations, and saves")
)]
pub(crate) struct Level {
    pub name: String,
    /// None if the file gives none.
    pub spawn: Option<Vec3>,
    pub facing: Option<Dir3>,
    pub pieces: Vec<Piece>,
    pub stations: Vec<Station>,
    pub goals: Vec<Goal>,
    /// How a scenario names it: inline, by a path, or as the built-in one.
    pub source: Option<Value>,
}

/// `known` is its shape, if that has been read before.
pub(super) fn read_piece(
    node: &Node,
    known: Option<Shape>,
    folder: &Path,
    markers: &[Marker],
) -> Option<Piece> {
    let names: Vec<_> = markers.iter().map(|marker| marker.name).collect();
    let keys: Vec<_> = Marker::PIECE_KEYS.into_iter().chain(names.iter().copied()).collect();
    let fields = node.fields(&keys)?;
    let name = fields.text("name");
    let called = name.as_ref().map(|name| format!("{name:?} ")).unwrap_or_default();
    let shape = known.or_else(|| Shape::read(fields.require("shape")?, &called, folder, markers));
    let turn = fields.vector("turn").unwrap_or_default().map(f32::to_radians);
    if fields.get("motion").is_some() && fields.get("mass").is_some() {
        node.fail::<()>("has both \"motion\" and \"mass\"; a piece is either driven or loose");
    }
    let tagged = fields.list("tags", 100).into_iter().filter_map(|tag| {
        let name = tag.choice(&names)?;
        let marker = markers.iter().find(|marker| marker.name == name)?;
        match marker.is_tag() {
            true => Some(marker.place()),
            false => {
                tag.fail(format!("{name:?} needs a value: write it as a key of the piece, not as a tag"))
            }
        }
    });
    let valued =
        markers.iter().filter(|marker| !Marker::PIECE_KEYS.contains(&marker.name)).filter_map(|marker| {
            let (_, given) = fields.iter().find(|(key, _)| *key == marker.name)?;
            match given.value {
                Value::Flag(is_on) if marker.is_tag() => is_on.then(|| marker.place()),
                Value::Null => None,
                value if value.is_empty() && !marker.is_tag() => None,
                _ => marker.read(given),
            }
        });
    let piece = Piece {
        name,
        pose: Transform::from_translation(fields.vector("at").unwrap_or_default())
            .with_rotation(Quat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z)),
        markers: tagged.chain(valued).collect(),
        motion: fields.get("motion").and_then(read_motion),
        mass: fields.number("mass", 1e-3..=1e9).map(|mass| mass as f32),
        remove_at: fields.number("remove_at", TIME),
        color: fields.get("color").and_then(|color| color.numbers(0.0..=1.0)),
        shape: shape?,
    };
    piece.with_paths(node, &called, markers)
}

fn read_pieces(nodes: &[Node], folder: &Path, markers: &[Marker]) -> Option<Vec<Piece>> {
    let (mut pieces, mut size) = (Vec::new(), 0);
    for node in nodes {
        let Some(piece) = read_piece(node, None, folder, markers) else { continue };
        size += piece.shape.size();
        if size > MOST_TRIANGLES {
            return node.fail(format!("takes the level over the limit of {MOST_TRIANGLES} triangles"));
        }
        pieces.push(piece);
    }
    Some(pieces)
}

fn read_motion(node: &Node) -> Option<Motion> {
    let fields = node.fields(&["velocity", "spin", "start", "reverse_every", "wait"])?;
    if fields.get("wait").is_some() && fields.get("reverse_every").is_none() {
        node.fail::<()>("\"wait\" is the rest at each reversal, so it needs \"reverse_every\"");
    }
    Some(Motion {
        velocity: fields.vector("velocity").unwrap_or_default(),
        spin: fields.vector("spin").unwrap_or_default().map(f32::to_radians),
        start: fields.number("start", TIME).unwrap_or_default(),
        reverse_every: fields.number("reverse_every", 1e-3..=1e9),
        wait: fields.number("wait", TIME).unwrap_or_default(),
    })
}

impl Level {
    /// Reads the built-in level, a level file or a glTF file.
    pub fn open(path: &Path, markers: &[Marker], findings: &Findings) -> Option<Self> {
        let file = path.display().to_string();
        let is_built_in = Self::is_built_in(&file);
        let value = findings.note(Self::written(path))?;
        let level =
            Self::read_inline(&Node::root(&value, &file, findings), &path.with_file_name(""), markers)?;
        let source = if is_built_in {
            file
        } else {
            std::path::absolute(path).map_or(file, |path| path.display().to_string())
        };
        Some(Self { source: Some(Value::Text(source)), ..level })
    }

    /// What a file says. A glTF file is a level of one piece.
    pub(super) fn written(path: &Path) -> Result<Value, Problem> {
        let is =
            |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        let text =
            |name: Option<&OsStr>| Value::Text(name.unwrap_or_default().to_string_lossy().into_owned());
        let group = |key: &str, value| Value::Map(vec![(key.to_owned(), value)]);
        if is("glb") || is("gltf") {
            let pieces = Value::List(vec![group("shape", group("File", text(path.file_name())))]);
            Ok(Value::Map(vec![("name".to_owned(), text(path.file_stem())), ("pieces".to_owned(), pieces)]))
        } else if path.to_str().is_some_and(Self::is_built_in) {
            file::parse(PLAYGROUND, include_str!("playground.level.ron"), Format::Ron)
        } else if Format::of(path).is_ok() {
            file::read_value(path)
        } else {
            Err(Problem::error(
                path.display(),
                format!("a level is {PLAYGROUND:?}, or a file that ends in .ron, .json, .glb or .gltf"),
            ))
        }
    }

    /// Reads a level that stands in another file: inline, or by a name or a path from `folder`.
    pub fn read(node: &Node, folder: &Path, markers: &[Marker]) -> Option<Self> {
        match node.value {
            Value::Text(name) if Self::is_built_in(name) => {
                Self::open(Path::new(name), markers, node.findings)
            }
            Value::Text(name) => Self::open(&folder.join(name.replace('\\', "/")), markers, node.findings),
            inline => {
                Some(Self { source: Some(inline.clone()), ..Self::read_inline(node, folder, markers)? })
            }
        }
    }

    pub fn is_built_in(name: &str) -> bool {
        find_spelling(name, &[PLAYGROUND]).is_some()
    }

    pub(super) fn read_inline(node: &Node, folder: &Path, markers: &[Marker]) -> Option<Self> {
        let fields = node.document(&["name", "spawn", "facing", "pieces", "stations", "goals"])?;
        Some(Self {
            name: fields.text("name").unwrap_or_default(),
            spawn: fields.vector("spawn"),
            facing: fields.direction("facing"),
            pieces: read_pieces(&fields.list("pieces", MOST_PIECES), folder, markers)?,
            stations: fields.list("stations", 1000).iter().filter_map(Station::read).collect(),
            goals: fields.list("goals", 1000).iter().filter_map(Goal::read).collect(),
            source: None,
        })
    }
}
