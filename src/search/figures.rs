//! The figures that measuring gives.

use bevy::prelude::*;
use serde::Serialize;

use super::{
    limits::{Limit, Obstacle, Proof},
    quantity::{JumpPart, Quantity},
};
use crate::scenario::Scenario;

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
    /// Between two floors of the same height, by the best run-up, timing and chain of moves that was found.
    pub widest_gap: Option<f32>,
    /// Likewise, pulling up or not.
    pub highest_ledge: Option<f32>,
    /// The lowest roof that it gets under, crouching or rolling if it can.
    pub lowest_gap: Option<f32>,
    /// The widest gap that is still crossed with each press 0.05 s early or late.
    pub easy_gap: Option<f32>,
    /// Likewise, the highest ledge.
    pub easy_ledge: Option<f32>,
    /// The keys of the figures that have no limit, such as `"highest_ledge"`. Each has the value that is
    /// reached without the move that makes it so.
    pub unlimited: Vec<String>,
    /// Of the gap, and of the ledge.
    #[serde(skip)]
    pub(super) limits: [Limit; 2],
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

impl JumpFigures {
    pub(crate) fn part(&self, part: JumpPart) -> f32 {
        match part {
            JumpPart::Apex => self.apex,
            JumpPart::AirTime => self.air_time,
            JumpPart::Range => self.range,
        }
    }
}

impl Measurements {
    /// All but the jumps, as labels and values for people.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let text = |quantity: Quantity| {
            let value =
                self.get(quantity).map_or("-".to_owned(), |value| format!("{value:.2} {}", quantity.unit()));
            match self.endless(quantity) {
                Some(moves) if moves.is_empty() => "unlimited".to_owned(),
                Some(moves) => format!("unlimited ({value} without {moves})"),
                None => value,
            }
        };
        Quantity::ROWS.map(|(quantity, label)| (label, text(quantity))).into()
    }

    /// The scenario in which the character gets over `"widest_gap"`, `"highest_ledge"`, `"easy_gap"` or
    /// `"easy_ledge"`.
    pub fn proof(&self, figure: &str) -> Option<Scenario> {
        let quantity = Quantity::named(figure, std::iter::empty()).ok()?;
        self.limits[quantity.obstacle()? as usize].proof(quantity.is_easy())?.scenario()
    }

    pub(crate) fn get(&self, quantity: Quantity) -> Option<f32> {
        match quantity {
            Quantity::TopSpeed => Some(self.top_speed),
            Quantity::SprintSpeed => self.sprint_speed,
            Quantity::TimeToTopSpeed => self.time_to_top_speed,
            Quantity::StoppingDistance => self.stopping_distance,
            Quantity::WidestGap => self.widest_gap,
            Quantity::EasyGap => self.easy_gap,
            Quantity::HighestLedge => self.highest_ledge,
            Quantity::EasyLedge => self.easy_ledge,
            Quantity::LowestGap => self.lowest_gap,
            Quantity::Jump(name, part) => Some(self.jumps.iter().find(|jump| jump.name == name)?.part(part)),
        }
    }

    /// If a figure has no limit, the moves that make it so, for people.
    pub(crate) fn endless(&self, quantity: Quantity) -> Option<String> {
        let limit = &self.limits[quantity.obstacle()? as usize];
        let names = limit.endless.iter().map(|name| heck::ToTitleCase::to_title_case(*name).to_lowercase());
        let is_unlimited = if quantity.is_easy() { limit.is_easily_unlimited } else { limit.is_unlimited };
        is_unlimited.then(|| Vec::from_iter(names).join(" and "))
    }

    pub(super) fn set_limit(&mut self, obstacle: Obstacle, limit: Limit) {
        let sizes = [false, true].map(|is_easy| limit.proof(is_easy).map(Proof::size));
        match obstacle {
            Obstacle::Gap => [self.widest_gap, self.easy_gap] = sizes,
            Obstacle::Ledge => [self.highest_ledge, self.easy_ledge] = sizes,
        }
        self.limits[obstacle as usize] = limit;
        self.unlimited = Quantity::LIMITS
            .into_iter()
            .filter(|it| self.endless(*it).is_some())
            .map(|it| it.to_string())
            .collect();
    }
}
