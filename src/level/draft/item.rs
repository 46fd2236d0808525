//! One thing in a level: how it is written, and what that reads as.

use std::{
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};

use avian3d::prelude::*;
use bevy::{math::bounding::Aabb3d, prelude::*};

use super::keys::{Keys, tidy_vector};
use crate::{
    file::{Findings, Node, Problems, Severity, Value},
    level::{
        goal::Goal,
        layout::read_piece,
        piece::{Piece, Shape},
        station::Station,
    },
    module::Marker,
};

/// It stays the same through edits and reloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ItemId(u64);

impl ItemId {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Spawn,
    Station,
    Goal,
    Piece,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Spawn,
    Station(Station),
    Goal(Goal),
    Piece(Piece),
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub id: ItemId,
    /// The path of a file is whole.
    pub keys: Keys,
    pub content: Content,
}

impl Item {
    pub fn new(kind: Kind, keys: Keys, markers: &[Marker]) -> Result<Self, Problems> {
        Self::read(ItemId::new(), kind, keys, None, markers)
    }

    /// The same thing, written otherwise. A shape that has not changed is not read again.
    pub fn rewritten(&self, keys: Keys, markers: &[Marker]) -> Result<Self, Problems> {
        let known =
            self.piece().filter(|it| keys.get("shape") == self.keys.get("shape") && !it.is_marked_as_path());
        Self::read(self.id, self.kind(), keys, known.map(|piece| piece.shape.clone()), markers)
    }

    pub(super) fn read(
        id: ItemId,
        kind: Kind,
        keys: Keys,
        shape: Option<Shape>,
        markers: &[Marker],
    ) -> Result<Self, Problems> {
        let (value, findings, place) = (keys.clone().into(), Findings::default(), format!("{kind:?}"));
        let node = &Node::root(&value, &place, &findings);
        let content = match kind {
            Kind::Spawn => node.fields(&["at", "facing"]).and_then(|fields| {
                fields.direction("facing");
                fields.require("at")?.vector().map(|_| Content::Spawn)
            }),
            Kind::Station => Station::read(node).map(Content::Station),
            Kind::Goal => Goal::read(node).map(Content::Goal),
            Kind::Piece => read_piece(node, shape, Path::new(""), markers).map(Content::Piece),
        };
        Ok(Self { id, keys, content: findings.conclude(content, Severity::Warning)?.0 })
    }

    pub fn kind(&self) -> Kind {
        match self.content {
            Content::Spawn => Kind::Spawn,
            Content::Station(_) => Kind::Station,
            Content::Goal(_) => Kind::Goal,
            Content::Piece(_) => Kind::Piece,
        }
    }

    pub fn piece(&self) -> Option<&Piece> {
        if let Content::Piece(piece) = &self.content { Some(piece) } else { None }
    }

    /// What it is, for people: "Ramp", "Goal".
    pub fn noun(&self) -> String {
        match self.keys.get("shape") {
            Some(Value::Map(shape)) => {
                shape.iter().map(|(name, _)| heck::ToTitleCase::to_title_case(name.as_str())).collect()
            }
            Some(_) => "Point".to_owned(),
            None => format!("{:?}", self.kind()),
        }
    }

    /// Its name, or else what it is.
    pub fn title(&self) -> String {
        let file =
            self.file().and_then(|file| Some(Path::new(&file).file_name()?.to_string_lossy().into_owned()));
        let marker = self.piece().and_then(|piece| piece.markers.first());
        match (self.keys.text("name"), file, marker) {
            ("", Some(file), _) => file,
            ("", None, Some(placed)) => format!("{} ({})", self.noun(), placed.marker.name.replace('_', " ")),
            ("", None, None) => self.noun(),
            (name, ..) => name.to_owned(),
        }
    }

    /// The path of its glTF file.
    pub fn file(&self) -> Option<String> {
        let Shape::Parts(_) = self.piece()?.shape else { return None };
        let shape = self.keys.group("shape");
        Some([shape.text("File"), shape.group("File").text("path")].concat())
    }

    /// Its keys, with another path for its glTF file.
    pub(super) fn with_file(&self, change: impl Fn(&str) -> String) -> Keys {
        let Some(path) = self.file().map(|file| change(&file)) else { return self.keys.clone() };
        let shape = self.keys.group("shape");
        let file = match shape.text("File") {
            "" => shape.group("File").with("path", path.as_str()).into(),
            _ => Value::Text(path),
        };
        self.keys.clone().with("shape", shape.with("File", file))
    }

    pub fn pose(&self) -> Transform {
        let upright = || {
            let facing = self.keys.vector("facing").unwrap_or(Vec3::NEG_Z).with_y(0.0);
            Transform::from_translation(self.keys.vector("at").unwrap_or_default())
                .looking_to(facing, Vec3::Y)
        };
        self.piece().map_or_else(upright, |piece| piece.pose)
    }

    /// Its keys, for another pose. What is not a piece stays upright.
    pub fn placed(&self, pose: Transform) -> Keys {
        let mut keys = self.keys.clone().with("at", tidy_vector(pose.translation));
        match self.kind() {
            _ if pose.rotation == self.pose().rotation => {}
            Kind::Piece => {
                let (yaw, pitch, roll) = pose.rotation.to_euler(EulerRot::YXZ);
                let degrees = Vec3::new(pitch, yaw, roll).map(f32::to_degrees);
                keys.set_vector("turn", (degrees * 100.0).round() / 100.0);
            }
            Kind::Spawn | Kind::Station => {
                keys.set_vector("facing", pose.forward().with_y(0.0).normalize_or_zero())
            }
            Kind::Goal => {}
        }
        keys
    }

    /// In its own frame.
    pub fn bounds(&self) -> Aabb3d {
        /// Half of the size that a point and a person are drawn at, in metres.
        const POINT: Vec3 = Vec3::splat(0.15);
        const PERSON: Vec3 = Vec3::new(0.3, 0.9, 0.3);
        match &self.content {
            Content::Spawn | Content::Station(_) => Aabb3d::new(Vec3::Y * PERSON.y, PERSON),
            Content::Goal(goal) => Aabb3d::new(Vec3::ZERO, Vec3::splat(goal.radius).max(POINT)),
            Content::Piece(piece) => {
                let at_origin = Piece { pose: default(), ..piece.clone() };
                let boxes = at_origin
                    .colliders()
                    .map(|(collider, pose)| collider.aabb(pose.translation, pose.rotation));
                let whole = boxes.reduce(ColliderAabb::merged);
                whole.map_or(Aabb3d::new(Vec3::ZERO, POINT), |it| Aabb3d {
                    min: it.min.into(),
                    max: it.max.into(),
                })
            }
        }
    }
}
