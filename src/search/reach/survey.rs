//! Exploring a level for its report: once as the character is, and once without each module that is in question.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    archive::Archive,
    explorer::Explorer,
    options::{Progress, ReachOptions},
    report::{GoalReport, Opened, Reach, Route},
    route::{IsThere, prove, tidy},
    site::{Site, cell},
    standable::not_found,
    trail::Trail,
    traps,
};
use crate::{
    field::Setting,
    file::{Findings, Problem, Problems, Severity, is_same_name, suggestion},
    level::Level,
    module::CharacterView,
    preset::Preset,
    scenario::Simulator,
    search::{tape::Tape, threads::share},
};

/// A report, and the trail to each of its cells.
pub(crate) struct Survey {
    pub reach: Reach,
    #[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "only the editor asks for more routes"))]
    site: Site,
    #[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "only the editor asks for more routes"))]
    trails: Vec<Trail>,
}

impl Simulator {
    /// Finds everywhere that a character can stand in a level, from its spawn, and a route to each of its goals.
    ///
    /// `level` is a level file, a glTF file or `"playground"`. The same seed gives the same result.
    pub fn reach(
        &self,
        level: impl AsRef<Path>,
        preset: &Preset,
        options: &ReachOptions,
    ) -> Result<Reach, Problems> {
        let findings = Findings::default();
        let level = Level::open(level.as_ref(), self.modules().markers(), &findings);
        Ok(Survey::new(self, &Arc::new(findings.conclude(level, Severity::Warning)?.0), preset, options)?
            .reach)
    }
}

/// With some modules off for good.
fn without(preset: &Preset, modules: &[&str]) -> Preset {
    let mut preset = preset.clone();
    for module in modules {
        preset
            .modules
            .get_mut(*module)
            .into_iter()
            .for_each(|values| values.set("enabled", Setting::Flag(false)));
        for modifier in preset.rulebook.modifiers.values_mut() {
            modifier.set.retain(|path, _| !is_same_name(path, &format!("{module}.enabled")));
        }
    }
    preset
}

fn switched_off(
    simulator: &Simulator,
    preset: &Preset,
    options: &ReachOptions,
    findings: &Findings,
) -> Vec<&'static str> {
    let own = Vec::from_iter(preset.modules.keys().copied());
    let find = |name: &String| match simulator.modules().find(name).map(|module| module.info().name) {
        Some(module) if own.contains(&module) => Ok(module),
        Some(module) => Err(Problem::error("without", format!("the preset has no {module}"))),
        None => {
            Err(Problem::error("without", format!("there is no module {name:?}; {}", suggestion(name, &own))))
        }
    };
    BTreeSet::from_iter(options.without.iter().filter_map(|name| findings.note(find(name))))
        .into_iter()
        .collect()
}

/// The first of some trails that the real app bears out, cleaned if that holds too.
fn route(
    simulator: &Simulator,
    site: &Site,
    trails: &[Trail],
    is_there: IsThere,
    seed: u64,
) -> Option<Route> {
    let hands = &mut site.hands();
    trails.iter().zip(seed..).find_map(|(trail, seed)| {
        let clean = prove(simulator, site, &tidy(site, hands, trail, is_there, seed), is_there);
        clean.or_else(|| prove(simulator, site, &Tape::from_iter(trail.inputs()), is_there))
    })
}

/// For each goal, if it `is_asked`.
fn routes(
    simulator: &Simulator,
    explorer: &Explorer,
    is_asked: impl Fn(usize) -> bool + Sync,
) -> Vec<Option<Route>> {
    let Explorer { site, archive: Archive { arrivals, stands, .. }, options, .. } = explorer;
    let goals = Vec::from_iter(site.level.goals.iter().enumerate());
    share(&mut vec![(); options.threads], &goals, |(), &(index, goal)| {
        (options.progress)(Progress {
            task: "proving routes",
            cells: stands.len(),
            goals: index,
            found: &[],
        });
        let is_there = |feet, view: &CharacterView| goal.distance(feet, view) <= 0.0;
        (is_asked(index) && !options.cancel.is_cancelled())
            .then(|| route(simulator, site, &arrivals[index], &is_there, options.seed / 2))?
    })
}

/// Either search may have missed a cell by chance, so one beside one of the `others` does not count.
fn only_in(places: impl Iterator<Item = Vec3>, others: &[Vec3]) -> Vec<Vec3> {
    let known = HashSet::<_>::from_iter(others.iter().map(|place| cell(*place)));
    let sides = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    let near = |at: Vec3| {
        sides.into_iter().flat_map(move |side| [0.0, -0.3, 0.3].map(|rise| at + side + Vec3::Y * rise))
    };
    places.filter(|at| near(*at).all(|place| !known.contains(&cell(place)))).collect()
}

impl Survey {
    pub fn new(
        simulator: &Simulator,
        level: &Arc<Level>,
        preset: &Preset,
        options: &ReachOptions,
    ) -> Result<Self, Problems> {
        let findings = Findings::default();
        let needs = Vec::from_iter(level.goals.iter().map(|goal| goal.needs(simulator.modules(), &findings)));
        let off = switched_off(simulator, preset, options, &findings);
        findings.conclude(Some(()), Severity::Warning)?;

        let site = Site::new(simulator, level, &without(preset, &off));
        let mut explorer = Explorer::new(&site, options, "exploring".to_owned(), true);
        explorer.explore();
        let Archive { stands, arrivals, entries, .. } = &explorer.archive;
        // Else every goal that should never be reached would pass.
        if stands.is_empty()
            && entries.len() == 1
            && arrivals.iter().all(Vec::is_empty)
            && !explorer.is_stopped()
        {
            let cause = format!("the character finds no footing from {}", level.start().translation);
            return Err(Problem::error("spawn", cause).into());
        }
        let traps = traps::find(&mut explorer);
        let places = |stands: &Vec<usize>| {
            Vec::from_iter(stands.iter().map(|stand| explorer.archive.stands[*stand].at))
        };
        let traps = Vec::from_iter(traps.iter().map(places));
        let report = |(index, route): (usize, Option<Route>)| {
            let goal = &level.goals[index];
            let is_wanted = goal.is_wanted && needs[index].iter().all(|need| !off.contains(need));
            let is_unproven = route.is_none() && !explorer.archive.arrivals[index].is_empty();
            let is_as_expected = route.is_some() == is_wanted;
            GoalReport {
                name: goal.name.clone(),
                at: goal.at,
                route,
                shortcuts: Vec::new(),
                is_as_expected,
                is_wanted,
                is_unproven,
            }
        };
        let goals = routes(simulator, &explorer, |_| true).into_iter().enumerate().map(report).collect();
        let mut reach = Reach {
            not_found: not_found(&mut explorer),
            cells: explorer.archive.stands.iter().map(|stand| stand.at).collect(),
            traps: traps.iter().filter_map(|trap| traps::middle(trap)).collect(),
            trapped: traps.concat(),
            goals,
            opened: None,
            is_complete: !explorer.is_stopped(),
            escapes: std::mem::take(&mut explorer.archive.exits),
        };
        let trails = explorer.archive.stands.into_iter().map(|stand| stand.trail).collect();

        for need in BTreeSet::from_iter(needs.iter().flatten().copied().filter(|need| !off.contains(need))) {
            let site = Site::new(simulator, level, &without(&site.preset, &[need]));
            let mut explorer = Explorer::new(&site, options, format!("exploring without {need}"), false);
            explorer.explore();
            reach.is_complete &= !explorer.is_stopped();
            for (goal, route) in
                reach.goals.iter_mut().zip(routes(simulator, &explorer, |goal| needs[goal].contains(&need)))
            {
                goal.is_as_expected &= route.is_none();
                goal.shortcuts.extend(route.map(|route| (need, route)));
            }
        }
        if !off.is_empty() {
            let site = Site::new(simulator, level, preset);
            let mut explorer =
                Explorer::new(&site, options, format!("exploring with {}", off.join(" and ")), false);
            explorer.explore();
            let is_missing = |goal: usize| reach.goals[goal].route.is_none();
            let goals = reach
                .goals
                .iter()
                .zip(routes(simulator, &explorer, is_missing))
                .filter(|(_, route)| route.is_some());
            let cells = only_in(explorer.archive.stands.iter().map(|stand| stand.at), &reach.cells);
            reach.opened = Some(Opened {
                modules: off,
                cells,
                goals: goals.map(|(goal, _)| goal.name.clone()).collect(),
            });
        }
        Ok(Self { reach, site, trails })
    }

    /// Finds which of its cells and goals need a module.
    #[cfg(feature = "editor")]
    pub fn mark_opened_by(&mut self, simulator: &Simulator, module: &'static str, options: &ReachOptions) {
        let site = Site::new(simulator, &self.site.level, &without(&self.site.preset, &[module]));
        let mut explorer = Explorer::new(&site, options, format!("exploring without {module}"), false);
        explorer.explore();
        let Archive { stands, arrivals, .. } = explorer.archive;
        let goals = self
            .reach
            .goals
            .iter()
            .zip(arrivals)
            .filter(|(goal, ways)| goal.route.is_some() && ways.is_empty());
        let cells =
            only_in(self.reach.cells.iter().copied(), &Vec::from_iter(stands.iter().map(|stand| stand.at)));
        self.reach.opened = Some(Opened {
            modules: vec![module],
            cells,
            goals: goals.map(|(goal, _)| goal.name.clone()).collect(),
        });
    }

    /// A route to one of its cells.
    #[cfg(feature = "editor")]
    pub fn route_to(&self, simulator: &Simulator, index: usize) -> Option<Route> {
        let place = cell(*self.reach.cells.get(index)?);
        route(
            simulator,
            &self.site,
            &self.trails[index..=index],
            &|feet, view| view.grounded && cell(feet) == place,
            0,
        )
    }
}
