//! `reach --plot`: the map from above and from the side.

use std::collections::BTreeMap;

use bevy::prelude::*;
use svg::{
    Document, Node,
    node::element::{Circle, Group, Path, Polyline, Rectangle},
};

use super::plot::label;
use crate::search::reach::{Finding, Reach};

const WIDTH: f32 = 860.0;
const MARGIN: f32 = 30.0;
/// Of the two views.
const MOST_HEIGHTS: [f32; 2] = [640.0, 260.0];

/// From above, floors are shaded in this many steps of height.
const SHADES: f32 = 5.0;

fn color(finding: Finding, shade: i32) -> String {
    let [red, green, blue] =
        finding.color().map(|part| f32::from(part).lerp(255.0, 0.13 * shade as f32) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A way to see the level, and where that is on the page.
struct View {
    project: fn(Vec3) -> Vec2,
    corner: Vec2,
    origin: Vec2,
    scale: f32,
}

impl View {
    fn place(&self, point: Vec3) -> Vec2 {
        self.origin + ((self.project)(point) - self.corner) * self.scale
    }

    /// In each square it shows the highest cell, or from the side the most telling.
    fn cells(&self, reach: &Reach, is_from_above: bool, heights: [f32; 2]) -> Group {
        let mut squares = BTreeMap::new();
        for (finding, places) in reach.layers().filter(|(finding, _)| *finding != Finding::Escape) {
            for place in places {
                let square = (self.project)(place.with_y(place.y + 0.01).floor() + 0.5).floor().as_ivec2();
                // What is not found is often a roof, which would hide all that is under it.
                let rank = (
                    finding != Finding::NotFound,
                    if is_from_above { place.y.round() as i32 } else { 0 },
                    finding,
                );
                let best = squares.entry(square.to_array()).or_insert(rank);
                *best = rank.max(*best);
            }
        }
        let mut outlines = BTreeMap::<_, String>::new();
        for (square, (_, height, finding)) in squares {
            let depth = ((heights[1] - height as f32) / (heights[1] - heights[0]).max(1.0)).clamp(0.0, 0.99);
            let (at, side) =
                (self.origin + (IVec2::from(square).as_vec2() - self.corner) * self.scale, self.scale);
            let shade = if is_from_above { (depth * SHADES) as i32 } else { 0 };
            *outlines.entry(color(finding, shade)).or_default() +=
                &format!("M{:.2} {:.2}h{side:.2}v{side:.2}h-{side:.2}z", at.x, at.y);
        }
        let path = |(color, outline)| Path::new().set("fill", color).set("d", outline);
        outlines.into_iter().map(path).fold(Group::new().set("shape-rendering", "crispEdges"), Group::add)
    }

    fn dot(&self, point: Vec3, radius: f32, fill: &str) -> Circle {
        let at = self.place(point);
        Circle::new().set("cx", at.x).set("cy", at.y).set("r", radius).set("fill", fill)
    }

    fn marks(&self, reach: &Reach, spawn: Vec3, has_names: bool) -> Group {
        let mut marks = Group::new();
        reach.escapes.iter().for_each(|exit| marks.append(self.dot(*exit, 2.5, &color(Finding::Escape, 0))));
        for route in reach.goals.iter().filter_map(|goal| goal.route.as_ref()) {
            let points = route
                .path
                .iter()
                .step_by(2)
                .map(|point| self.place(*point))
                .map(|at| format!("{:.1},{:.1} ", at.x, at.y));
            marks.append(
                Polyline::new()
                    .set("points", String::from_iter(points))
                    .set("fill", "none")
                    .set("stroke", "#223")
                    .set("opacity", 0.55),
            );
        }
        let goals = reach
            .goals
            .iter()
            .map(|goal| (goal.name.as_str(), goal.at, if goal.route.is_some() { "black" } else { "white" }));
        for (name, point, fill) in goals.chain([("spawn", spawn, "#c4f")]) {
            marks.append(self.dot(point, 4.0, fill).set("stroke", "black"));
            if has_names {
                let at = self.place(point);
                let text = label(name, at.x + 7.0, at.y - 5.0)
                    .set("font-size", 11)
                    .set("text-anchor", if at.x > WIDTH - 60.0 { "end" } else { "start" });
                marks.append(text.set("stroke", "white").set("stroke-width", 3).set("paint-order", "stroke"));
            }
        }
        marks
    }
}

pub(super) fn to_svg(reach: &Reach, spawn: Vec3, title: &str) -> String {
    let paths =
        reach.goals.iter().flat_map(|goal| goal.route.iter().flat_map(|route| &route.path).chain([&goal.at]));
    let points = reach.layers().flat_map(|(_, places)| places).chain(paths);
    let (min, max) = points.fold((spawn, spawn), |(min, max), point| (min.min(*point), max.max(*point)));
    let is_wide = max.x - min.x > max.z - min.z;
    let side: fn(Vec3) -> Vec2 =
        if is_wide { |point| Vec2::new(point.x, -point.y) } else { |point| Vec2::new(point.z, -point.y) };
    let names = [
        "From above: x to the right, z down, and lower floors paler".to_owned(),
        format!("From the side: {} to the right, y up", if is_wide { "x" } else { "z" }),
    ];

    let (mut page, mut top) = (Group::new().add(label(title, MARGIN, 28.0).set("font-size", 16)), 54.0);
    for (index, (name, project)) in names.into_iter().zip([Vec3::xz, side]).enumerate() {
        let (corner, size) =
            (project(min).min(project(max)) - 2.0, (project(max) - project(min)).abs() + 4.0);
        let scale = (Vec2::new(WIDTH, MOST_HEIGHTS[index]) / size).min_element();
        let view = View {
            project,
            corner,
            origin: Vec2::new(MARGIN + (WIDTH - size.x * scale) / 2.0, top + 8.0),
            scale,
        };
        page.append(label(&format!("{name} ({:.0} m across)", WIDTH / scale), MARGIN, top));
        let frame = Rectangle::new()
            .set("x", MARGIN)
            .set("y", view.origin.y)
            .set("width", WIDTH)
            .set("height", size.y * scale);
        page.append(frame.set("fill", "none").set("stroke", "#999"));
        page.append(view.cells(reach, index == 0, [min.y, max.y]));
        page.append(view.marks(reach, spawn, index == 0));
        top += size.y * scale + 34.0;
    }
    let modules = reach.opened.as_ref().map(|opened| format!("Only with {}", opened.modules.join(" and ")));
    let key = |(finding, _): (Finding, _)| {
        (
            modules.clone().filter(|_| finding == Finding::Opened).unwrap_or(finding.label().to_owned()),
            color(finding, 0),
        )
    };
    let goals = [("Goal, reached", "black"), ("Goal, not found", "white")]
        .map(|(name, fill)| (name.to_owned(), fill.to_owned()));
    let mut left = MARGIN;
    for (name, fill) in reach.layers().map(key).chain(goals.into_iter().filter(|_| !reach.goals.is_empty())) {
        page.append(
            Circle::new()
                .set("cx", left + 6.0)
                .set("cy", top - 4.0)
                .set("r", 6)
                .set("fill", fill)
                .set("stroke", "#333"),
        );
        page.append(label(&name, left + 17.0, top));
        left += 34.0 + 6.6 * name.chars().count() as f32;
    }
    let size = (WIDTH + 2.0 * MARGIN, top + 18.0);
    let document = Document::new()
        .set("viewBox", (0, 0, size.0, size.1))
        .set("font-family", "sans-serif")
        .set("font-size", 13);
    document
        .add(Rectangle::new().set("width", size.0).set("height", size.1).set("fill", "white"))
        .add(page)
        .to_string()
}
