//! What exploring a level has found.

use std::fmt;

use bevy::prelude::*;

use crate::scenario::Scenario;

/// Where a character was found to get to in a level. What was not found may still be possible.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reach {
    /// A place in each 1 m cube of the world's grid that its feet stood in.
    pub cells: Vec<Vec3>,
    /// A place in each other such cube where it could stand.
    pub not_found: Vec<Vec3>,
    /// Those of `cells` from which no way back to the spawn was found.
    pub trapped: Vec<Vec3>,
    /// The middle of each connected part of `trapped`, the largest first.
    pub traps: Vec<Vec3>,
    /// Where it left the box round all that is solid, for good.
    pub escapes: Vec<Vec3>,
    /// The level's, in their order.
    pub goals: Vec<GoalReport>,
    /// If modules were switched off, what is found only with them.
    pub opened: Option<Opened>,
    /// False if it was cancelled, or the level is too large to keep in memory.
    pub is_complete: bool,
}

impl Reach {
    /// Whether every goal is as its level expects.
    pub fn is_as_expected(&self) -> bool {
        self.goals.iter().all(|goal| goal.is_as_expected)
    }
}

/// What a map shows of a place.
#[cfg(feature = "cli")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Finding {
    NotFound,
    Reached,
    Opened,
    Trapped,
    Escape,
}

#[cfg(feature = "cli")]
impl Finding {
    pub fn label(self) -> &'static str {
        ["Not found", "Reached", "Only with the module", "No way back found", "Way out"][self as usize]
    }

    /// They stay apart to the colour-blind.
    pub fn color(self) -> [u8; 3] {
        [[120, 120, 125], [0, 170, 125], [60, 130, 240], [245, 170, 0], [220, 50, 40]][self as usize]
    }
}

#[cfg(feature = "cli")]
impl Reach {
    /// The places of each kind that there are any of. A later kind covers an earlier one.
    pub(crate) fn layers(&self) -> impl Iterator<Item = (Finding, &[Vec3])> {
        let opened = self.opened.as_ref().map_or(&[][..], |opened| &opened.cells);
        let places = [&self.not_found[..], &self.cells, opened, &self.trapped, &self.escapes];
        let kinds = [Finding::NotFound, Finding::Reached, Finding::Opened, Finding::Trapped, Finding::Escape];
        kinds.into_iter().zip(places).filter(|(_, places)| !places.is_empty())
    }
}

/// What some modules open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// Their names.
    pub modules: Vec<&'static str>,
    /// A place in each cell that was found only with them.
    pub cells: Vec<Vec3>,
    /// The names of the goals that were.
    pub goals: Vec<String>,
}

/// What was found of one goal. It prints as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GoalReport {
    /// As the level has it.
    pub name: String,
    /// Its centre.
    pub at: Vec3,
    /// None if none was found that the real app bears out.
    pub route: Option<Route>,
    /// Each module that it should need, and a route without that.
    pub shortcuts: Vec<(&'static str, Route)>,
    /// Whether it is reached, or never, as the level says.
    pub is_as_expected: bool,
    pub(super) is_wanted: bool,
    /// Whether the search touched it, though no route held.
    pub(super) is_unproven: bool,
}

/// A way from the spawn, which has been played in the real app.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route {
    /// How long it takes.
    pub seconds: f32,
    /// Those that ran on the way.
    pub modules: Vec<&'static str>,
    /// The feet after each tick.
    pub path: Vec<Vec3>,
    /// It ends in the tick of the arrival.
    pub scenario: Scenario,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "in {:.1} s, with {}",
            self.seconds,
            if self.modules.is_empty() { "no module".to_owned() } else { self.modules.join(", ") }
        )
    }
}

impl fmt::Display for GoalReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.name.escape_debug())?;
        match (&self.route, self.is_wanted) {
            (Some(route), true) => write!(f, "reached {route}")?,
            (Some(route), false) => write!(f, "should never be reached, and is, {route}")?,
            (None, _) if self.is_as_expected => f.write_str("no route was found, as expected")?,
            (None, _) => f.write_str("should be reached, but no route was found")?,
        }
        if self.is_unproven {
            f.write_str("; the search touched it, by routes that the real app did not bear out")?;
        }
        self.shortcuts.iter().try_for_each(|(module, route)| {
            write!(f, "; it should need {module}, and is reached without that {route}")
        })
    }
}
