//! A place to try something, which the editor labels and teleports to.

use bevy::prelude::*;

use crate::file::Node;

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor shows stations"))]
pub(crate) struct Station {
    pub name: String,
    pub at: Vec3,
    pub facing: Dir3,
    pub hint: String,
    /// The module whose card it opens.
    pub module: Option<String>,
    pub slider: Option<Slider>,
}

/// Moves a piece along a line, to make a gap wider or a ledge higher.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor shows stations"))]
pub(crate) struct Slider {
    /// By its name.
    pub piece: String,
    /// Where the piece is with the slider at 0.
    pub from: Vec3,
    /// Where it is with the slider at its end.
    pub to: Vec3,
}

impl Station {
    pub(super) fn read(node: &Node) -> Option<Self> {
        let fields = node.fields(&["name", "at", "facing", "hint", "module", "slider"])?;
        Some(Self {
            name: fields.require("name")?.text()?.to_owned(),
            at: fields.require("at")?.vector()?,
            facing: fields.direction("facing").unwrap_or(Dir3::NEG_Z),
            hint: fields.text("hint").unwrap_or_default(),
            module: fields.text("module"),
            slider: fields.get("slider").and_then(Slider::read),
        })
    }
}

impl Slider {
    fn read(node: &Node) -> Option<Self> {
        let fields = node.fields(&["piece", "from", "to"])?;
        Some(Self {
            piece: fields.require("piece")?.text()?.to_owned(),
            from: fields.require("from")?.vector()?,
            to: fields.require("to")?.vector()?,
        })
    }
}
