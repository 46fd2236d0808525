//! Measuring between two points.

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32};

use super::guides::MEASURE;
use crate::editor::panels::sketch::Lens;

#[derive(Default)]
pub(super) struct Ruler {
    from: Option<Vec3>,
    to: Option<Vec3>,
}

impl Ruler {
    /// `point` is what the pointer is on.
    pub fn follow(&mut self, lens: &Lens, point: Option<Vec3>, is_clicked: bool) {
        if is_clicked && point.is_some() {
            *self = if self.from.is_some() && self.to.is_none() {
                Self { to: point, ..*self }
            } else {
                Self { from: point, to: None }
            };
        }
        for at in [self.from, self.to, point].into_iter().flatten().filter_map(|point| lens.project(point)) {
            lens.painter.circle(at, 3.5, MEASURE, (1.0, Color32::BLACK));
        }
        let Some((from, to)) = self.from.zip(self.to.or(point)) else { return };
        let (across, rise) = (from.xz().distance(to.xz()), to.y - from.y);
        let mut text = format!("{:.2} m", from.distance(to));
        lens.line(from, to, 2.0, MEASURE);
        if across > 0.005 && rise.abs() > 0.005 {
            let corner = if rise > 0.0 { to.with_y(from.y) } else { from.with_y(to.y) };
            [from, to].into_iter().for_each(|end| lens.line(end, corner, 1.0, MEASURE.gamma_multiply(0.6)));
            let (way, slope) =
                (if rise > 0.0 { "up" } else { "down" }, ops::atan2(rise.abs(), across).to_degrees());
            text += &format!("\n{across:.2} m across, {:.2} m {way}, {slope:.0}°", rise.abs());
        }
        if let Some([one, other]) = lens.segment(from, to) {
            let at = lens.painter.clip_rect().shrink(60.0).clamp(one.lerp(other, 0.5));
            lens.tag(at, Align2::CENTER_BOTTOM, &text, MEASURE, &mut Vec::new());
        }
    }
}
