//! The names of the figures.

use std::fmt;

use heck::ToSnakeCase;

use super::limits::Obstacle;
use crate::file::{is_same_name, suggestion};

/// One of the figures of a character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    TopSpeed,
    SprintSpeed,
    TimeToTopSpeed,
    StoppingDistance,
    WidestGap,
    EasyGap,
    HighestLedge,
    EasyLedge,
    LowestGap,
    /// By the title of its demo.
    Jump(&'static str, JumpPart),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JumpPart {
    Apex,
    AirTime,
    Range,
}

impl JumpPart {
    pub const ALL: [Self; 3] = [Self::Apex, Self::AirTime, Self::Range];
}

impl Quantity {
    /// All but the jumps, each with its label.
    pub const ROWS: [(Self, &str); 9] = [
        (Self::TopSpeed, "Top speed"),
        (Self::SprintSpeed, "Sprint speed"),
        (Self::TimeToTopSpeed, "Time to top speed"),
        (Self::StoppingDistance, "Stopping distance"),
        (Self::WidestGap, "Widest gap crossed"),
        (Self::HighestLedge, "Highest ledge reached"),
        (Self::LowestGap, "Lowest gap passed"),
        (Self::EasyGap, "Easy gap"),
        (Self::EasyLedge, "Easy ledge"),
    ];

    /// Those that are searched for, and have proofs.
    pub const LIMITS: [Self; 4] = [Self::WidestGap, Self::HighestLedge, Self::EasyGap, Self::EasyLedge];

    /// `jumps` are the titles of the character's demos.
    pub(super) fn named(name: &str, jumps: impl Iterator<Item = &'static str>) -> Result<Self, String> {
        let of_jumps = jumps.flat_map(|title| JumpPart::ALL.map(|part| Self::Jump(title, part)));
        let all = Vec::from_iter(
            Self::ROWS.map(|(it, _)| it).into_iter().chain(of_jumps).map(|it| (it, it.to_string())),
        );
        let found = all.iter().find(|(_, key)| is_same_name(key, &name.replace(',', "")));
        found.map(|(it, _)| *it).ok_or_else(|| {
            format!(
                "there is no figure {name:?}; {}",
                suggestion(name, &Vec::from_iter(all.iter().map(|(_, key)| key.as_str())))
            )
        })
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::TopSpeed | Self::SprintSpeed => "m/s",
            Self::TimeToTopSpeed | Self::Jump(_, JumpPart::AirTime) => "s",
            _ => "m",
        }
    }

    pub(super) fn obstacle(self) -> Option<Obstacle> {
        match self {
            Self::WidestGap | Self::EasyGap => Some(Obstacle::Gap),
            Self::HighestLedge | Self::EasyLedge => Some(Obstacle::Ledge),
            _ => None,
        }
    }

    pub(super) fn is_easy(self) -> bool {
        matches!(self, Self::EasyGap | Self::EasyLedge)
    }
}

/// Its key: `widest_gap`, or `jump_running.apex`.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Jump(title, part) => {
                write!(f, "{}.{}", title.to_snake_case(), format!("{part:?}").to_snake_case())
            }
            plain => f.write_str(&format!("{plain:?}").to_snake_case()),
        }
    }
}
