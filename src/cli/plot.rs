//! `simulate --plot`: the paths from above and from the side, coloured by state.

use avian3d::prelude::*;
use bevy::prelude::*;
use heck::ToTitleCase;
use svg::{
    Document, Node,
    node::element::{Circle, Polygon, Polyline, Rectangle, SVG, Text},
};

use super::output::printable;
use crate::{
    module::ModuleRegistry,
    palette::state_color,
    scenario::{Frame, Scenario},
};

const PANEL: Vec2 = Vec2::new(440.0, 420.0);
const MARGIN: f32 = 20.0;

/// Points nearer than this to the last, in metres, add nothing to a picture.
const LEAST_STEP: f32 = 0.02;

/// A stretch of one character's path in one state.
struct Stretch {
    state: Option<&'static str>,
    points: Vec<Vec3>,
}

pub(super) struct Plot {
    /// By character.
    paths: Vec<Vec<Stretch>>,
    /// The corners of the box around each piece of the level, where it starts.
    pieces: Vec<[Vec3; 8]>,
}

impl Plot {
    pub fn new(scenario: &Scenario) -> Self {
        let corners = |(collider, pose): (&Collider, Transform)| {
            let bounds = collider.aabb(Vec3::ZERO, Quat::IDENTITY);
            std::array::from_fn(|i| {
                pose * Vec3::select(BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), bounds.max, bounds.min)
            })
        };
        Self {
            paths: scenario.actors.iter().map(|_| Vec::new()).collect(),
            pieces: scenario.level.colliders().map(corners).take(5000).collect(),
        }
    }

    pub fn add(&mut self, frames: &[Frame]) {
        for frame in frames {
            let path = &mut self.paths[frame.character];
            let last = path
                .last()
                .and_then(|stretch| stretch.points.last().copied())
                .filter(|_| !frame.events.contains(&"teleported"));
            match path.last_mut().zip(last).filter(|(stretch, _)| stretch.state == frame.state) {
                Some((stretch, last)) => stretch
                    .points
                    .extend((last.distance(frame.position) > LEAST_STEP).then_some(frame.position)),
                None => path.push(Stretch {
                    state: frame.state,
                    points: vec![last.unwrap_or(frame.position), frame.position],
                }),
            }
        }
    }

    pub fn to_svg(&self, title: &str, registry: &ModuleRegistry) -> String {
        let points = || self.paths.iter().flatten().flat_map(|stretch| &stretch.points).copied();
        let (min, max) = (
            points().reduce(Vec3::min).unwrap_or_default() - 1.5,
            points().reduce(Vec3::max).unwrap_or_default() + 1.5,
        );
        let (side_axis, side_name) = if max.x - min.x > max.z - min.z { (0, "x") } else { (2, "z") };
        let mut states: Vec<_> = self.paths.iter().flatten().map(|stretch| stretch.state).collect();
        states.sort_unstable();
        states.dedup();

        let size =
            Vec2::new(2.0 * PANEL.x + 3.0 * MARGIN, PANEL.y + 90.0 + 22.0 * states.len().div_ceil(6) as f32);
        let mut document = Document::new()
            .set("viewBox", (0, 0, size.x, size.y))
            .set("font-family", "sans-serif")
            .set("font-size", 13);
        document.append(Rectangle::new().set("width", size.x).set("height", size.y).set("fill", "white"));
        document.append(label(title, MARGIN, 24.0).set("font-size", 16));
        let views: [(String, &dyn Fn(Vec3) -> Vec2); 2] = [
            ("From above: x to the right, z down".to_owned(), &|point| point.xz()),
            (format!("From the side: {side_name} to the right, y up"), &|point| {
                Vec2::new(point[side_axis], -point.y)
            }),
        ];
        for (index, (name, project)) in views.into_iter().enumerate() {
            let left = MARGIN + index as f32 * (PANEL.x + MARGIN);
            let scale = (PANEL / (project(max) - project(min)).abs()).min_element();
            let place = |point| (project(point) - project(min.midpoint(max))) * scale + PANEL / 2.0;
            document.append(label(&format!("{name} ({:.1} m across)", PANEL.x / scale), left, 50.0));
            document.append(self.panel(&place, registry).set("x", left).set("y", 58));
        }
        for (index, state) in states.into_iter().enumerate() {
            let (x, y) = (MARGIN + 150.0 * (index % 6) as f32, PANEL.y + 86.0 + 22.0 * (index / 6) as f32);
            document.append(
                Circle::new()
                    .set("cx", x + 6.0)
                    .set("cy", y - 4.0)
                    .set("r", 6)
                    .set("fill", color(state, registry)),
            );
            document.append(label(&state.map_or("No state".to_owned(), str::to_title_case), x + 18.0, y));
        }
        document.to_string()
    }

    fn panel(&self, place: &dyn Fn(Vec3) -> Vec2, registry: &ModuleRegistry) -> SVG {
        let written = |points: &mut dyn Iterator<Item = Vec2>| {
            points.map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
        };
        let mut panel = SVG::new().set("width", PANEL.x).set("height", PANEL.y);
        panel.append(
            Rectangle::new()
                .set("width", PANEL.x)
                .set("height", PANEL.y)
                .set("fill", "none")
                .set("stroke", "#999"),
        );
        for corners in &self.pieces {
            let points = written(&mut outline(corners.map(place)).into_iter());
            panel.append(
                Polygon::new()
                    .set("points", points)
                    .set("fill", "#889")
                    .set("fill-opacity", 0.12)
                    .set("stroke", "#aab"),
            );
        }
        for stretch in self.paths.iter().flatten() {
            let line = Polyline::new()
                .set("points", written(&mut stretch.points.iter().copied().map(place)))
                .set("fill", "none");
            panel.append(
                line.set("stroke", color(stretch.state, registry))
                    .set("stroke-width", 3)
                    .set("stroke-linecap", "round")
                    .set("stroke-linejoin", "round"),
            );
        }
        panel
    }
}

/// The convex hull of a box's corners, by wrapping.
fn outline(corners: [Vec2; 8]) -> Vec<Vec2> {
    let first = corners.into_iter().min_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let next = |&from: &Vec2| {
        let outermost = |a: Vec2, b: Vec2| {
            let turn = (a - from).perp_dot(b - from);
            if turn < 0.0 || (turn == 0.0 && from.distance(b) > from.distance(a)) { b } else { a }
        };
        corners.into_iter().reduce(outermost).filter(|next| Some(*next) != first)
    };
    std::iter::successors(first, next).take(8).collect()
}

pub(super) fn label(text: &str, x: f32, y: f32) -> Text {
    Text::new(printable(text)).set("x", x).set("y", y)
}

fn color(state: Option<&str>, registry: &ModuleRegistry) -> String {
    let [red, green, blue] = state_color(state, registry);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
