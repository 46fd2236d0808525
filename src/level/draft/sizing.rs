//! Giving a thing another size, whatever its shape.

use bevy::prelude::*;

use super::{
    item::{Content, Item},
    keys::{Keys, numbers, tidy, tidy_vector},
};
use crate::file::{Value, find_spelling};

/// In metres.
const THINNEST: f32 = 0.01;

const PATH: &str = "Path";

impl Item {
    pub fn size(&self) -> Vec3 {
        (self.bounds().max - self.bounds().min).into()
    }

    pub fn has_size(&self) -> bool {
        let is_shape = matches!(self.keys.get("shape"), Some(Value::Map(_))) && self.points().is_empty();
        matches!(self.content, Content::Goal(_)) || is_shape
    }

    /// Those of a shape that is written as a path, in its own frame.
    pub fn points(&self) -> Vec<Vec3> {
        let flat = self.keys.group("shape").get(PATH).map(numbers).unwrap_or_default();
        flat.chunks_exact(3).map(Vec3::from_slice).collect()
    }

    /// Its keys, as a path through other points.
    pub fn through(&self, points: &[Vec3]) -> Keys {
        let points = Value::List(points.iter().copied().map(tidy_vector).collect());
        self.keys.clone().with("shape", Keys::default().with(PATH, points))
    }

    /// Its keys, with another length along one of its own axes. A round shape grows on its other axes too. `anchor`
    /// is the point that stays, from 0 to 1 across its bounds.
    pub fn sized(&self, axis: usize, length: f32, anchor: Vec3) -> Keys {
        let (size, length) = (self.size(), length.max(THINNEST));
        let factor = length / size[axis].max(THINNEST);
        if let Content::Goal(_) = self.content {
            return self.keys.clone().with("radius", tidy(length / 2.0));
        }
        let shape = self.keys.group("shape");
        let Some((name, value)) = shape.iter().next() else { return self.keys.clone() };
        let mut factors = Vec3::ONE;
        factors[axis] = factor;
        let scaled = |points: &Value| {
            let flat = numbers(points);
            Value::List(
                flat.chunks_exact(3).map(|point| tidy_vector(Vec3::from_slice(point) * factors)).collect(),
            )
        };
        let (value, factors) = match find_spelling(name, &["Cylinder", "Sphere", "File", "Mesh", "Hull"]) {
            Some("Cylinder") => {
                let factors = if axis == 1 { factors } else { Vec3::new(factor, 1.0, factor) };
                (Value::List(vec![tidy(size.x * factors.x / 2.0), tidy(size.y * factors.y)]), factors)
            }
            Some("Sphere") => (tidy(length / 2.0), Vec3::splat(factor)),
            Some("File") => {
                let scale = Keys::of(value).number("scale").unwrap_or(1.0) * factor;
                let file = Keys::default().with("path", Value::Text(self.file().unwrap_or_default()));
                (file.with("scale", tidy(scale)).into(), Vec3::splat(factor))
            }
            Some("Mesh") => {
                let mut mesh = Keys::of(value);
                mesh.set("vertices", mesh.get("vertices").map(scaled));
                (mesh.into(), factors)
            }
            Some(_) => (scaled(value), factors),
            None => (tidy_vector(size * factors), factors),
        };
        let (pose, fixed) = (self.pose(), Vec3::from(self.bounds().min) + size * anchor);
        let moved = pose.with_translation(pose.translation + pose.rotation * (fixed - fixed * factors));
        self.placed(moved).with("shape", Keys::default().with(name, value))
    }
}
