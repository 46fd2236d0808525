//! The panels of the window, and where they start.

use egui_dock::{DockState, NodeIndex};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::editor) enum Tab {
    Viewport,
    Inspector,
    Verdicts,
    Timeline,
    Scene,
    Figures,
    Controls,
}

impl Tab {
    pub(super) const CLOSABLE: [Self; 6] =
        [Self::Inspector, Self::Verdicts, Self::Timeline, Self::Scene, Self::Figures, Self::Controls];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Viewport => "Viewport",
            Self::Inspector => "Inspector",
            Self::Verdicts => "Why not?",
            Self::Timeline => "Timeline",
            Self::Scene => "Scene",
            Self::Figures => "Figures",
            Self::Controls => "Controls",
        }
    }
}

pub(super) fn default_layout() -> DockState<Tab> {
    let mut layout = DockState::new(vec![Tab::Viewport]);
    let tree = layout.main_surface_mut();
    let [rest, _] = tree.split_right(NodeIndex::root(), 0.755, vec![Tab::Inspector]);
    let [middle, left] = tree.split_left(rest, 0.31, vec![Tab::Verdicts, Tab::Figures, Tab::Controls]);
    tree.split_below(left, 0.68, vec![Tab::Scene]);
    tree.split_below(middle, 0.77, vec![Tab::Timeline]);
    layout
}
