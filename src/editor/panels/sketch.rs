//! Drawing a module's probes, and names, over the picture of the world.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Pos2};

use crate::{
    editor::{
        selection::{Attention, Selection},
        style::ACCENT,
    },
    module::{Ink, Sketch},
};

/// What is nearer to the eye than this, in metres, is not drawn.
const NEAREST: f32 = 0.05;

/// Paints points of the world where a camera shows them in the painter's rectangle.
pub(in crate::editor) struct Lens {
    clip_from_world: Mat4,
    pub eye: Transform,
    pub painter: egui::Painter,
}

impl Lens {
    pub fn new(clip_from_view: Mat4, eye: Transform, painter: egui::Painter) -> Self {
        Self { clip_from_world: clip_from_view * eye.to_matrix().inverse(), eye, painter }
    }

    /// None behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.clip_from_world * point.extend(1.0);
        (clip.w > NEAREST).then(|| self.on_screen(clip))
    }

    fn on_screen(&self, clip: Vec4) -> Pos2 {
        self.painter.clip_rect().lerp_inside([0.5 + clip.x / clip.w / 2.0, 0.5 - clip.y / clip.w / 2.0])
    }

    /// From the eye, through a point of the picture.
    pub fn ray(&self, at: Pos2) -> Ray3d {
        let (rect, eye) = (self.painter.clip_rect(), self.eye.translation);
        let across = (at - rect.center()) / (rect.size() / 2.0);
        // Depth is reversed, so this is far enough from the eye to be exact.
        let far = self.clip_from_world.inverse().project_point3(Vec3::new(across.x, -across.y, 0.01));
        Ray3d::new(eye, Dir3::new(far - eye).unwrap_or(self.eye.forward()))
    }

    /// The part of a line that is in front of the camera.
    pub fn segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let [from, to] = [from, to].map(|point| self.clip_from_world * point.extend(1.0));
        let cut = |end: Vec4, other: Vec4| {
            if end.w > NEAREST { end } else { end.lerp(other, (NEAREST - end.w) / (other.w - end.w)) }
        };
        (from.w.max(to.w) > NEAREST).then(|| [cut(from, to), cut(to, from)].map(|clip| self.on_screen(clip)))
    }

    /// With a dark edge, so that it shows on any ground.
    pub fn line(&self, from: Vec3, to: Vec3, width: f32, color: Color32) {
        if let Some(ends) = self.segment(from, to) {
            self.painter.line_segment(ends, (width + 1.5, Color32::from_black_alpha(110)));
            self.painter.line_segment(ends, (width, color));
        }
    }

    /// Text on a dark plate, unless it would cover one of `taken`.
    pub fn tag(&self, at: Pos2, anchor: Align2, text: &str, color: Color32, taken: &mut Vec<egui::Rect>) {
        let widest = self.painter.clip_rect().width() - 24.0;
        let galley = self.painter.layout(text.to_owned(), egui::FontId::proportional(13.0), color, widest);
        let plate = anchor.anchor_size(at, galley.size() + egui::vec2(8.0, 2.0));
        if !taken.iter().any(|other| other.intersects(plate.shrink(1.0))) {
            self.painter.rect_filled(plate, 3.0, Color32::from_black_alpha(170));
            self.painter.galley(plate.min + egui::vec2(4.0, 1.0), galley, color);
            taken.push(plate);
        }
    }

    fn draw_bone(&self, world: &World) -> Option<()> {
        let (bone, label) = world.resource::<Attention>().bone.as_ref()?;
        let at = self.project(world.get::<GlobalTransform>(*bone)?.translation())?;
        self.painter.circle(at, 5.0, ACCENT, (2.0, Color32::BLACK));
        self.tag(at + egui::vec2(12.0, 0.0), Align2::LEFT_CENTER, label, ACCENT, &mut Vec::new());
        Some(())
    }

    /// What the selected module drew in the last tick, and the bone that is pointed at.
    pub fn draw_sketch(&self, world: &World) {
        self.draw_bone(world);
        let Some(sketch) =
            world.resource::<Selection>().character.and_then(|character| world.get::<Sketch>(character))
        else {
            return;
        };
        let mut taken = Vec::new();
        for stroke in sketch.strokes() {
            let Some((from, to)) = self.project(stroke.from).zip(self.project(stroke.to)) else { continue };
            let color = match stroke.ink {
                Ink::Hit => Color32::from_rgb(255, 170, 50),
                Ink::Miss => Color32::from_rgb(110, 230, 255),
                Ink::Guide => Color32::WHITE,
            };
            self.line(stroke.from, stroke.to, 2.0, color);
            if stroke.ink == Ink::Hit {
                self.painter.circle_filled(to, 3.5, color);
            }
            if !stroke.label.is_empty() {
                let outcome = match stroke.ink {
                    Ink::Hit => ": hit",
                    Ink::Miss => ": clear",
                    Ink::Guide => "",
                };
                let beside = egui::pos2(from.x.max(to.x) + 26.0, to.y);
                self.tag(
                    beside,
                    Align2::LEFT_CENTER,
                    &format!("{}{outcome}", stroke.label),
                    color,
                    &mut taken,
                );
            }
        }
    }
}
