//! The figures that measuring gives.

use bevy::prelude::*;
use serde::Serialize;

/// What a preset can do, in metres and seconds. What it cannot do at all is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measurements {
    /// The preset's name.
    pub name: String,
    /// On flat ground, with the stick fully tilted.
    pub top_speed: f32,
    /// With sprint held too, if that is faster.
    pub sprint_speed: Option<f32>,
    /// From rest.
    pub time_to_top_speed: Option<f32>,
    /// From top speed, with the stick let go.
    pub stopping_distance: Option<f32>,
    /// Each jump that its modules show off.
    pub jumps: Vec<JumpFigures>,
    /// Between two floors of the same height, by its longest jump, catching the far edge or not.
    pub widest_gap: Option<f32>,
    /// By its best jump, pulling up or not.
    pub highest_ledge: Option<f32>,
    /// The lowest roof that it gets under, crouching if it can.
    pub lowest_gap: Option<f32>,
}

/// One jump, from its first tick off the ground to its landing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JumpFigures {
    /// The title of its demo.
    pub name: &'static str,
    /// Over where its flight began.
    pub apex: f32,
    /// Until it is down at that height again, or has landed.
    pub air_time: f32,
    /// The level distance covered in that time.
    pub range: f32,
    /// Its points, as distance and height.
    #[serde(skip)]
    pub path: Vec<Vec2>,
}

impl Measurements {
    /// All but the jumps, as labels and values for people.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let rows = [
            ("Top speed", Some(self.top_speed), "m/s"),
            ("Sprint speed", self.sprint_speed, "m/s"),
            ("Time to top speed", self.time_to_top_speed, "s"),
            ("Stopping distance", self.stopping_distance, "m"),
            ("Widest gap crossed", self.widest_gap, "m"),
            ("Highest ledge reached", self.highest_ledge, "m"),
            ("Lowest gap passed", self.lowest_gap, "m"),
        ];
        rows.map(|(label, value, unit)| {
            (label, value.map_or("-".to_owned(), |value| format!("{value:.2} {unit}")))
        })
        .into()
    }
}
