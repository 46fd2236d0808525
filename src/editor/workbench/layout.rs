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
    Reach,
    Build,
    Compare,
}

impl Tab {
    pub(super) const CLOSABLE: [Self; 9] = [
        Self::Inspector,
        Self::Verdicts,
        Self::Timeline,
        Self::Scene,
        Self::Figures,
        Self::Reach,
        Self::Build,
        Self::Compare,
        Self::Controls,
    ];

    /// Those that the first release lacked.
    pub(super) const LATER: [Self; 3] = [Self::Reach, Self::Build, Self::Compare];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Viewport => "Viewport",
            Self::Inspector => "Inspector",
            Self::Verdicts => "Why not?",
            Self::Timeline => "Timeline",
            Self::Scene => "Scene",
            Self::Figures => "Figures",
            Self::Reach => "Reach",
            Self::Build => "Build",
            Self::Compare => "Compare",
            Self::Controls => "Controls",
        }
    }
}

pub(super) fn default_layout() -> DockState<Tab> {
    let mut layout = DockState::new(vec![Tab::Viewport]);
    let tree = layout.main_surface_mut();
    let [rest, _] = tree.split_right(NodeIndex::root(), 0.745, vec![Tab::Inspector, Tab::Compare]);
    let [middle, left] = tree.split_left(rest, 0.29, vec![Tab::Verdicts, Tab::Figures, Tab::Reach]);
    tree.split_below(left, 0.62, vec![Tab::Scene, Tab::Build, Tab::Controls]);
    tree.split_below(middle, 0.76, vec![Tab::Timeline]);
    layout
}

/// Puts a panel that is new to a layout beside its usual neighbour, or else in the first group.
pub(super) fn introduce(layout: &mut DockState<Tab>, tab: Tab) {
    let neighbour = match tab {
        Tab::Build => Tab::Scene,
        Tab::Compare => Tab::Inspector,
        _ => Tab::Figures,
    };
    match layout.find_tab(&neighbour).and_then(|path| layout.leaf_mut(path.node_path()).ok()) {
        Some(leaf) => leaf.tabs.push(tab),
        None => layout.push_to_first_leaf(tab),
    }
}

/// Shows a panel, in front of the others in its group.
pub(super) fn bring_up(layout: &mut DockState<Tab>, tab: Tab) {
    match layout.find_tab(&tab) {
        Some(path) => _ = layout.set_active_tab(path),
        None => _ = layout.add_window(vec![tab]),
    }
}
