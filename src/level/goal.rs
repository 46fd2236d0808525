//! A place that a character should get to, or should not.

use bevy::prelude::*;

use crate::{
    file::{Findings, Node, Problem, suggestion},
    module::{CharacterView, ModuleRegistry},
};

#[derive(Clone, Debug)]
pub(crate) struct Goal {
    pub name: String,
    pub at: Vec3,
    pub radius: f32,
    pub is_wanted: bool,
    /// The modules without each of which it must not be reached, as they were written.
    needs: Vec<String>,
    /// Where it is written.
    place: String,
}

impl Goal {
    pub(super) fn read(node: &Node) -> Option<Self> {
        let fields = node.fields(&["name", "at", "radius", "expect", "needs"])?;
        let (name, at) =
            (fields.require("name").and_then(Node::text), fields.require("at").and_then(Node::vector));
        let is_wanted =
            fields.get("expect").and_then(|expect| expect.choice(&["reach", "never"])) != Some("never");
        let needs = fields.get("needs").and_then(Node::names).unwrap_or_default();
        if !is_wanted && !needs.is_empty() {
            node.fail::<()>("has \"needs\", and is never to be reached");
        }
        let radius = fields.number("radius", 0.0..=1e6).unwrap_or(0.5) as f32;
        Some(Self { name: name?.to_owned(), at: at?, radius, is_wanted, needs, place: node.place() })
    }

    /// Each that no module is named gets an error.
    pub fn needs(&self, registry: &ModuleRegistry, findings: &Findings) -> Vec<&'static str> {
        let unknown = |name| {
            Problem::error(
                &self.place,
                format!("needs {name:?}, which is no module; {}", suggestion(name, &registry.names())),
            )
        };
        let find = |name| registry.find(name).map(|module| module.info().name).ok_or_else(|| unknown(name));
        self.needs.iter().filter_map(|name| findings.note(find(name.as_str()))).collect()
    }

    /// How far a body is from touching it.
    pub fn distance(&self, feet: Vec3, view: &CharacterView) -> f32 {
        let height = (self.at - feet).dot(view.up).min(view.height - view.radius).max(view.radius);
        self.at.distance(feet + view.up * height) - view.radius - self.radius
    }
}
