//! The handles that move, turn and size the selection.

use std::{f32::consts::TAU, sync::Arc};

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Pos2};

use super::{
    edits::rewrite,
    guides::SELECTED,
    picking::{self, snapped},
    tools::{Tool, Tools},
};
use crate::{
    editor::{level_document::LevelDocument, panels::sketch::Lens},
    level::draft::{Item, Keys},
};

pub(super) const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(245, 80, 80), Color32::from_rgb(110, 225, 80), Color32::from_rgb(80, 150, 255)];

/// A handle is this part of its distance from the eye long, so it is always as large on the screen.
const LENGTH: f32 = 0.17;

/// The pointer is on a handle within this many points.
const GRIP: f32 = 9.0;

/// Only so many of a path's points have handles and rows.
pub(super) const MOST_POINTS: usize = 64;

/// With snapping on, a turn goes by this many degrees.
const TURN_STEP: f32 = 15.0;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    /// Moves along the handle's axis.
    Slide,
    /// Moves at right angles to it.
    Carry,
    Turn,
    /// Moves the face at one end of one of the thing's own axes.
    Size {
        axis: usize,
        is_upper: bool,
    },
    /// Moves one point of a path along the handle's axis.
    Bend(usize),
}

#[derive(Clone, Copy, PartialEq)]
struct Handle {
    action: Action,
    at: Vec3,
    axis: Vec3,
    color: Color32,
}

#[derive(Resource, Default)]
pub(super) struct Dragging(pub Option<Drag>);

pub(super) struct Drag {
    handle: Handle,
    /// Where it was taken hold of.
    grip: Vec3,
    before: Vec<Arc<Item>>,
}

fn handles(tool: Tool, item: &Item) -> Vec<Handle> {
    let (pose, size) = (item.pose(), item.size());
    let middle = Vec3::from(item.bounds().min) + size / 2.0;
    let handle = |axis: usize, action| Handle {
        action,
        at: pose * middle,
        axis: Vec3::AXES[axis],
        color: AXIS_COLORS[axis],
    };
    let face = |axis: usize, is_upper: bool| {
        let outward = Vec3::AXES[axis] * if is_upper { 1.0 } else { -1.0 };
        Handle {
            at: pose * (middle + outward * size / 2.0),
            axis: pose.rotation * outward,
            ..handle(axis, Action::Size { axis, is_upper })
        }
    };
    let points = item.points();
    let bend = |index: usize| (0..3).map(move |axis| handle(axis, Action::Bend(index)));
    let at_point = |(index, point): (usize, &Vec3)| {
        let at = pose * *point;
        bend(index).map(move |handle| Handle { at, ..handle })
    };
    match tool {
        Tool::Move => (0..3).map(|axis| handle(axis, Action::Slide)).collect(),
        Tool::Turn => (0..3)
            .filter(|axis| *axis == 1 || item.piece().is_some())
            .map(|axis| handle(axis, Action::Turn))
            .collect(),
        _ if !points.is_empty() => points.iter().enumerate().take(MOST_POINTS).flat_map(at_point).collect(),
        _ => (0..3)
            .filter(|_| item.has_size())
            .flat_map(|axis| [face(axis, false), face(axis, true)])
            .collect(),
    }
}

impl Handle {
    /// The points that it is drawn through.
    fn line(&self, lens: &Lens) -> Vec<Vec3> {
        let length = LENGTH * self.at.distance(lens.eye.translation);
        let (across, along) = self.axis.any_orthonormal_pair();
        let round = |part: u8| {
            let turn = Vec2::from_angle(TAU * f32::from(part) / 48.0);
            self.at + (across * turn.x + along * turn.y) * length * 0.8
        };
        match self.action {
            Action::Turn => (0..=48).map(round).collect(),
            Action::Size { .. } => vec![self.at, self.at + self.axis * length * 0.2],
            Action::Bend(_) => vec![self.at, self.at + self.axis * length * 0.4],
            Action::Slide | Action::Carry => vec![self.at, self.at + self.axis * length],
        }
    }

    fn distance(&self, lens: &Lens, pointer: Pos2) -> f32 {
        let line = self.line(lens);
        let to = |[from, to]: [Pos2; 2]| {
            let part = (pointer - from).dot(to - from) / (to - from).length_sq().max(1e-6);
            pointer.distance(from.lerp(to, part.clamp(0.0, 1.0)))
        };
        line.windows(2).filter_map(|ends| lens.segment(ends[0], ends[1])).map(to).fold(f32::MAX, f32::min)
    }

    fn draw(&self, lens: &Lens, is_lit: bool) {
        let (line, color) = (self.line(lens), if is_lit { Color32::WHITE } else { self.color });
        line.windows(2).for_each(|ends| lens.line(ends[0], ends[1], 2.5, color));
        let Some([from, tip]) = lens.segment(line[0], line[1]) else { return };
        let (way, edge) = ((tip - from).normalized(), egui::Stroke::new(1.0, Color32::from_black_alpha(140)));
        match self.action {
            Action::Slide | Action::Bend(_) => {
                let corners = vec![
                    tip + way * 7.0,
                    tip - way * 7.0 + way.rot90() * 6.0,
                    tip - way * 7.0 - way.rot90() * 6.0,
                ];
                lens.painter.add(egui::Shape::convex_polygon(corners, color, edge));
            }
            Action::Size { .. } => {
                lens.painter.rect(
                    egui::Rect::from_center_size(tip, [11.0; 2].into()),
                    1.0,
                    color,
                    edge,
                    egui::StrokeKind::Middle,
                );
            }
            Action::Turn | Action::Carry => {}
        }
    }

    /// The point of its line or its plane that a ray points at. None if it is seen edge on.
    fn point(&self, ray: Ray3d) -> Option<Vec3> {
        /// The sine of about 1°.
        const EDGE_ON: f32 = 0.02;
        let is_line = matches!(self.action, Action::Slide | Action::Size { .. } | Action::Bend(_));
        let normal = if is_line {
            (self.at - ray.origin).reject_from_normalized(self.axis).try_normalize()?
        } else {
            self.axis
        };
        let facing = Some(ray.direction.dot(normal)).filter(|facing| facing.abs() > EDGE_ON)?;
        let point = ray
            .get_point(Some((self.at - ray.origin).dot(normal) / facing).filter(|distance| *distance > 0.0)?);
        Some(if is_line { self.at + (point - self.at).project_onto_normalized(self.axis) } else { point })
    }
}

impl Drag {
    /// Each thing as it is with the handle at a point, and that change for people.
    fn outcome(&self, point: Vec3, step: f32) -> (Vec<(Arc<Item>, Keys)>, String) {
        let Handle { action, at, axis, .. } = self.handle;
        let each = |change: &dyn Fn(&mut Transform)| {
            let placed = |item: &Arc<Item>| {
                let mut pose = item.pose();
                change(&mut pose);
                (item.clone(), if pose == item.pose() { item.keys.clone() } else { item.placed(pose) })
            };
            self.before.iter().map(placed).collect()
        };
        match action {
            Action::Slide | Action::Carry => {
                let way = (point - self.grip).map(|length| snapped(length, step));
                (each(&|pose| pose.translation += way), format!("{:.2} m", way.length()))
            }
            Action::Turn => {
                let (from, to) = (self.grip - at, point - at);
                let degrees = ops::atan2(from.cross(to).dot(axis), from.dot(to)).to_degrees();
                let degrees = snapped(degrees, if step > 0.0 { TURN_STEP } else { 0.1 });
                let turn = Quat::from_axis_angle(axis, degrees.to_radians());
                (
                    each(&|pose| {
                        if degrees != 0.0 {
                            pose.rotate_around(at, turn)
                        }
                    }),
                    format!("{degrees:.1}°"),
                )
            }
            Action::Bend(index) => {
                let item = &self.before[self.before.len() - 1];
                let (mut points, way) =
                    (item.points(), (point - self.grip).map(|length| snapped(length, step)));
                points[index] += item.pose().rotation.inverse() * way;
                let keys = if way == Vec3::ZERO { item.keys.clone() } else { item.through(&points) };
                (vec![(item.clone(), keys)], format!("{:.2} m", way.length()))
            }
            Action::Size { axis: own, is_upper } => {
                let item = &self.before[self.before.len() - 1];
                let (before, growth) = (item.size()[own], snapped((point - self.grip).dot(axis), step));
                let length = (before + growth).max(before.min(step.max(0.05)));
                let mut anchor = Vec3::new(0.5, 0.0, 0.5);
                anchor[own] = f32::from(!is_upper);
                let keys = if growth == 0.0 { item.keys.clone() } else { item.sized(own, length, anchor) };
                (vec![(item.clone(), keys)], format!("{length:.2} m"))
            }
        }
    }
}

/// Returns whether the pointer is on a handle.
pub(super) fn follow(
    ui: &egui::Ui,
    response: &egui::Response,
    lens: &Lens,
    world: &mut World,
    step: f32,
) -> bool {
    let (tool, selection) = (world.resource::<Tools>().tool, world.resource::<LevelDocument>().selection());
    let handles = selection.last().map(|item| handles(tool, item)).unwrap_or_default();
    let under = |pointer: Pos2| {
        let near = handles
            .iter()
            .map(|handle| (handle.distance(lens, pointer), *handle))
            .filter(|(gap, _)| *gap < GRIP);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
    };
    let mut drag = world
        .resource_mut::<Dragging>()
        .0
        .take()
        .filter(|_| response.dragged_by(egui::PointerButton::Primary));
    if let Some(origin) = ui
        .input(|input| input.pointer.press_origin())
        .filter(|_| response.drag_started_by(egui::PointerButton::Primary))
    {
        let body = || {
            let hit = picking::anything(world, lens.ray(origin))
                .filter(|hit| tool == Tool::Move && selection.iter().any(|it| it.id == hit.item))?;
            Some(Handle { action: Action::Carry, at: hit.point, axis: Vec3::Y, color: SELECTED })
        };
        let grip = |handle: Handle| {
            Some(Drag { handle, grip: handle.point(lens.ray(origin))?, before: selection.clone() })
        };
        drag = under(origin).or_else(body).and_then(grip);
        world.resource_mut::<LevelDocument>().history.gesture = None;
    }
    let hovered = response.hover_pos().and_then(under);
    let lit = drag.as_ref().map(|drag| drag.handle).or(hovered);
    for handle in &handles {
        handle.draw(lens, lit.is_some_and(|lit| (lit.action, lit.color) == (handle.action, handle.color)));
    }
    if let Some((drag, pointer)) = drag.as_ref().zip(response.interact_pointer_pos())
        && let Some(point) = drag.handle.point(lens.ray(pointer))
    {
        let (changes, text) = drag.outcome(point, step);
        let text = rewrite(world, changes, Some(response.id))
            .map_or_else(|problems| problems.to_string(), |()| text);
        lens.tag(
            pointer + egui::vec2(16.0, -16.0),
            Align2::LEFT_BOTTOM,
            &text,
            Color32::WHITE,
            &mut Vec::new(),
        );
    }
    world.resource_mut::<Dragging>().0 = drag;
    hovered.is_some()
}
