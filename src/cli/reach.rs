//! `reach`: where a character can get to in a level.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::json;

use super::{
    map,
    output::{Failure, report, require_folder, require_svg, say, write_file, write_proof},
};
use crate::{
    file::{Findings, Severity},
    level::Level,
    preset::Resolved,
    scenario::Simulator,
    search::reach::{GoalReport, Reach, ReachOptions, Route, Survey},
};

/// The most traps and ways out that are listed for people.
const LISTED: usize = 8;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A level file, a glTF file, or playground
    level: PathBuf,
    /// A built-in's name or a file
    preset: PathBuf,
    /// Switch a module off, and say what it opens
    #[arg(long, value_name = "MODULE")]
    without: Vec<String>,
    /// Write JSON
    #[arg(long)]
    json: bool,
    /// Draw the map
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write the route to each goal, as a scenario, into a folder
    #[arg(long, value_name = "FOLDER")]
    proofs: Option<PathBuf>,
    /// Play this many times as much as is usual
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = effort)]
    effort: f32,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// One for each core, unless this is given. It does not change the result
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
}

fn effort(written: &str) -> Result<f32, &'static str> {
    written
        .parse()
        .ok()
        .filter(|effort| (0.01..=1e4).contains(effort))
        .ok_or("it must be a number from 0.01 to 10000")
}

pub(super) fn run(simulator: &Simulator, arguments: &Arguments, out: &mut dyn Write) -> Result<(), Failure> {
    require_svg(arguments.plot.as_deref())?;
    // The folder of the proofs is made first, and may be the plot's.
    arguments.plot.iter().filter(|_| arguments.proofs.is_none()).try_for_each(|plot| require_folder(plot))?;
    let (findings, registry) = (Findings::default(), simulator.modules());
    let level = Level::open(&arguments.level, registry.markers(), &findings);
    let preset = Resolved::open(&arguments.preset, registry, &findings, &mut Vec::new());
    let ((level, Resolved { preset, .. }), warnings) =
        findings.conclude(level.zip(preset), Severity::Warning)?;
    report(&warnings);

    let (level, spinner) =
        (Arc::new(level), ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
    let options = arguments.without.iter().fold(ReachOptions::default(), ReachOptions::without);
    let options =
        arguments.threads.into_iter().fold(options, |options, threads| options.threads(threads.get()));
    let (goals, last_task) = (level.goals.len(), std::sync::Mutex::new(String::new()));
    let options = options.effort(arguments.effort).seed(arguments.seed).on_progress(move |progress| {
        spinner.set_message(format!(
            "{}: {} cells, {} of {goals} goals",
            progress.task, progress.cells, progress.goals
        ));
        // A log has no use for a spinner.
        if let Some(mut last) =
            last_task.lock().ok().filter(|last| spinner.is_hidden() && **last != progress.task)
        {
            progress.task.clone_into(&mut last);
            say(progress.task);
        }
    });
    let reach = Survey::new(simulator, &level, &preset, &options)?.reach;
    drop(options);

    let mut taken = BTreeSet::new();
    let mut prove = |name: &str, route: &Route| {
        let path = arguments.proofs.as_ref().map(|folder| folder.join(file_name(name, &mut taken)));
        path.map(|path| write_proof(&path, &route.scenario, registry).map(|()| path)).transpose()
    };
    let mut goals = Vec::new();
    for GoalReport { name, route, shortcuts, is_as_expected, .. } in &reach.goals {
        let proof = route.as_ref().map_or(Ok(None), |route| prove(name, route))?;
        let mut goal = route_json(route.as_ref(), proof.as_deref());
        (goal["name"], goal["as_expected"]) = (name.as_str().into(), (*is_as_expected).into());
        for (module, route) in shortcuts {
            goal["reached_without"][*module] =
                route_json(Some(route), prove(&format!("{name} without {module}"), route)?.as_deref());
        }
        goals.push(goal);
    }
    if let Some(path) = &arguments.plot {
        let title = format!(
            "{} in {}",
            [preset.name(), "A character"][usize::from(preset.name().is_empty())],
            arguments.level.file_name().unwrap_or_default().to_string_lossy()
        );
        write_file(path, &map::to_svg(&reach, level.start().translation, &title))?;
    }
    if !reach.is_complete {
        say("warning: the level is too large to be explored whole, so the search stopped early");
    }
    let written = if arguments.json { write_json(&reach, &goals, out) } else { write_text(&reach, out) };
    for goal in reach.goals.iter().filter(|goal| !goal.is_as_expected) {
        say(format_args!("error: {goal}"));
    }
    if reach.is_as_expected() { Ok(written?) } else { Err(Failure::Reported) }
}

/// Of letters and digits alone, and like no other, whatever the case.
fn file_name(goal: &str, taken: &mut BTreeSet<String>) -> String {
    let words = goal.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = String::from_iter(
        Vec::from_iter(["goal"].into_iter().chain(words)).join("_").to_lowercase().chars().take(50),
    );
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}.{number}")));
    format!("{}.scenario.json", names.find(|name| taken.insert(name.clone())).unwrap_or_default())
}

fn route_json(route: Option<&Route>, proof: Option<&Path>) -> serde_json::Value {
    json!({
        "reached": route.is_some(),
        "seconds": route.map(|route| route.seconds),
        "modules": route.map_or(&[][..], |route| &route.modules),
        "proof": proof.map(Path::to_string_lossy),
    })
}

fn write_json(reach: &Reach, goals: &[serde_json::Value], out: &mut dyn Write) -> io::Result<()> {
    let places = |places: &[Vec3]| {
        Vec::from_iter(places.iter().map(|place| (place.as_dvec3() * 100.0).round() / 100.0))
    };
    let mut whole = json!({
        "cells": reach.cells.len(),
        "not_found": reach.not_found.len(),
        "complete": reach.is_complete,
        "goals": goals,
        "traps": places(&reach.traps),
        "escapes": places(&reach.escapes),
    });
    if let Some(opened) = &reach.opened {
        whole["opened"] =
            json!({"modules": opened.modules, "cells": opened.cells.len(), "goals": opened.goals});
    }
    writeln!(out, "{whole:#}")
}

fn write_text(reach: &Reach, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "Cells that it stood in: {}", reach.cells.len())?;
    writeln!(out, "Other cells with a footing, to which no way was found: {}", reach.not_found.len())?;
    for (title, places) in
        [("Traps, from which no way back was found", &reach.traps), ("Ways out of the level", &reach.escapes)]
    {
        writeln!(out, "{title}: {}", places.len())?;
        places.iter().take(LISTED).try_for_each(|place| writeln!(out, "  at {place:.1}"))?;
        if places.len() > LISTED {
            writeln!(out, "  and {} more, which --json lists", places.len() - LISTED)?;
        }
    }
    if let Some(opened) = &reach.opened {
        let goals = if opened.goals.is_empty() {
            String::new()
        } else {
            format!(", and the goals {:?}", opened.goals)
        };
        writeln!(
            out,
            "Found only with {}: {} cells{goals}",
            opened.modules.join(" and "),
            opened.cells.len()
        )?;
    }
    reach.goals.iter().try_for_each(|goal| writeln!(out, "Goal {goal}"))
}
