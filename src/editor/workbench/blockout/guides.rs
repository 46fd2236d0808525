//! What is drawn to build by: outlines, the spawn and the stations, and the gaps around the selection.

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32};

use super::picking;
use crate::{
    editor::{level_document::LevelDocument, panels::sketch::Lens},
    level::draft::{Item, Kind},
};

pub(super) const SELECTED: Color32 = Color32::from_rgb(255, 160, 40);
pub(super) const MEASURE: Color32 = Color32::from_rgb(255, 240, 120);

/// What is further than this, in metres, is no gap to jump, and no station to show.
const FAR: f32 = 40.0;

/// Of its bounds, in the world. The bits of an index say which end of X, Y and Z.
pub(super) fn corners(item: &Item) -> [Vec3; 8] {
    let (bounds, pose) = (item.bounds(), item.pose());
    let pick = |index: usize| BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
    std::array::from_fn(|index| pose * Vec3::select(pick(index), bounds.max.into(), bounds.min.into()))
}

pub(super) fn outline(lens: &Lens, corners: [Vec3; 8], color: Color32) {
    for (index, bit) in
        (0..8).flat_map(|index| [1, 2, 4].map(|bit| (index, bit))).filter(|(index, bit)| index & bit == 0)
    {
        lens.line(corners[index], corners[index | bit], 1.5, color);
    }
}

pub(super) fn show(lens: &Lens, world: &World) {
    let (document, taken) = (world.resource::<LevelDocument>(), &mut Vec::new());
    let is_near = |item: &&std::sync::Arc<Item>| item.pose().translation.distance(lens.eye.translation) < FAR;
    for (kind, color) in
        [(Kind::Spawn, Color32::from_rgb(120, 240, 140)), (Kind::Station, Color32::from_rgb(255, 225, 150))]
    {
        for item in document.draft().of(kind).filter(is_near) {
            let pose = item.pose();
            outline(lens, corners(item), color.gamma_multiply(0.7));
            lens.line(pose.translation, pose * Vec3::NEG_Z, 2.5, color);
            if let Some(at) = lens.project(pose * (Vec3::Y * 2.1)).filter(|_| kind == Kind::Spawn) {
                lens.tag(at, Align2::CENTER_CENTER, "Spawn", color, taken);
            }
        }
    }
    document.selection().iter().for_each(|item| outline(lens, corners(item), SELECTED));
}

/// Around a piece that is selected alone.
pub(super) fn show_gaps(lens: &Lens, world: &World) {
    if let [only] = &world.resource::<LevelDocument>().selection()[..]
        && only.kind() == Kind::Piece
    {
        gaps(lens, world, only, &mut Vec::new());
    }
}

/// From the middle of each side to what is next to it.
fn gaps(lens: &Lens, world: &World, item: &Item, taken: &mut Vec<bevy_egui::egui::Rect>) {
    /// In metres.
    const INSET: f32 = 0.02;
    let (bounds, pose, size) = (item.bounds(), item.pose(), item.size());
    let middle = Vec3::from(bounds.min) + size / 2.0;
    for side in [Dir3::X, Dir3::NEG_X, Dir3::Z, Dir3::NEG_Z] {
        let measure = |height: f32| {
            let from = pose * (middle + *side * size / 2.0).with_y(height);
            let ray = Ray3d::new(from - pose.rotation * side * INSET, pose.rotation * side);
            picking::surface(world, ray, Some(item.id)).map(|hit| (from, hit.point))
        };
        let spans = [bounds.max.y - INSET, middle.y, bounds.min.y + INSET].into_iter().filter_map(measure);
        let nearest = spans.min_by_key(|(from, to)| (from.distance(*to) * 100.0).round() as u32);
        if let Some((from, to)) = nearest.filter(|(from, to)| (0.05..FAR).contains(&from.distance(*to))) {
            lens.line(from, to, 1.5, MEASURE);
            let text = format!("{:.2} m", from.distance(to));
            lens.project(from.midpoint(to))
                .inspect(|at| lens.tag(*at, Align2::CENTER_CENTER, &text, MEASURE, taken));
        }
    }
}
