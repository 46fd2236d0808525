//! The selected character's meters, and the modifiers that are on, over the viewport.

use bevy_egui::egui::{self, Align2, Color32, Pos2, Rect};

use crate::{
    editor::{panels::sketch::Lens, style},
    rulebook::Ledger,
};

const BAR: egui::Vec2 = egui::vec2(150.0, 18.0);
const GAP: f32 = 3.0;

/// One under another, from a corner down.
pub(super) fn show(lens: &Lens, mut corner: Pos2, ledger: &Ledger, taken: &mut Vec<Rect>) {
    for (name, gauge) in ledger.meters() {
        let bar = Rect::from_min_size(corner + egui::vec2(0.0, GAP), BAR);
        let filled = bar.with_max_x(bar.left() + BAR.x * gauge.value / gauge.max.max(f32::MIN_POSITIVE));
        let painter = lens.painter.with_clip_rect(bar);
        painter.rect_filled(bar, 3.0, Color32::from_black_alpha(170));
        painter.rect_filled(filled, 3.0, style::gauge_color(gauge).lerp_to_gamma(Color32::BLACK, 0.25));
        let text = format!("{name}  {:.*}", usize::from(gauge.max < 10.0), gauge.value);
        let font = egui::FontId::proportional(13.0);
        painter.text(
            bar.left_center() + egui::vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            text,
            font,
            Color32::WHITE,
        );
        taken.push(bar);
        corner = bar.left_bottom();
    }
    for name in ledger.modifiers() {
        let text =
            ledger.seconds_left(name).map_or_else(|| name.to_owned(), |left| format!("{name}  {left:.1} s"));
        lens.tag(corner + egui::vec2(0.0, GAP), Align2::LEFT_TOP, &text, style::MODIFIED, taken);
        corner = taken.last().map_or(corner, Rect::left_bottom);
    }
}
