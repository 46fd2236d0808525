//! The command line, as a function, so that a game gets the same tool with its own modules.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     bevy_character_modules::cli::run(|app| {
//!         // app.add_module::<Jetpack>();
//!     })
//! }
//! ```

mod check;
mod listing;
mod map;
mod measure;
mod output;
mod plot;
mod reach;
mod reference;
mod simulate;
mod tune;

use std::{
    io::{self, BufWriter, ErrorKind, Write},
    path::PathBuf,
    process::ExitCode,
};

use bevy::prelude::*;
use clap::{Parser, Subcommand};

use crate::scenario::Simulator;
use output::{Failure, report, say};

/// Compose, check and simulate 3D characters for Bevy.
///
/// With no command, opens the editor.
#[derive(Parser)]
#[command(name = "character-modules", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// The preset to open: a built-in's name or a file
    preset: Option<PathBuf>,
    /// The level to play in: a level file or a glTF file
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// The model to give the character: a rigged glTF file
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Validate presets, levels, scenarios and models, and report every problem
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Write each resolved preset as JSON, with every field and all that is found of its model filled in
        #[arg(long)]
        print: bool,
    },
    /// Run a scenario without a window, and write its trace as JSON Lines
    Simulate {
        scenario: PathBuf,
        /// Add each module's verdict to the trace
        #[arg(long)]
        verdicts: bool,
        /// Draw the paths, coloured by state
        #[arg(long, value_name = "FILE.svg")]
        plot: Option<PathBuf>,
    },
    /// Find by simulation what each preset can do, side by side
    Measure {
        /// Built-ins' names or files
        #[arg(required = true, value_name = "PRESET")]
        presets: Vec<PathBuf>,
        /// Write JSON
        #[arg(long)]
        json: bool,
        /// Write the scenario that proves each gap and ledge into a folder
        #[arg(long, value_name = "FOLDER")]
        proofs: Option<PathBuf>,
    },
    /// Change a preset as little as will give it some figures
    Tune(tune::Arguments),
    /// Find where a character can get to in a level, and check the level's goals
    Reach(reach::Arguments),
    /// List the modules with slot, priority, needs and fields
    Modules {
        /// Write JSON
        #[arg(long)]
        json: bool,
        /// Write a Markdown reference page for each module into a folder
        #[arg(long, value_name = "FOLDER", conflicts_with = "json")]
        docs: Option<PathBuf>,
    },
}

/// Runs the command that the process was given. `setup` adds a game's modules and plugins to each app.
///
/// The exit code is 0 on success, 1 on bad input and 2 on bad usage.
pub fn run(setup: impl Fn(&mut App) + Send + Sync + 'static) -> ExitCode {
    let arguments = Arguments::parse();
    let simulator = Simulator::new(setup);
    // The editor has a log, and these are in it.
    for complaint in simulator.modules().complaints.iter().filter(|_| arguments.command.is_some()) {
        say(format_args!("warning: {complaint}"));
    }
    let out = &mut BufWriter::new(io::stdout());
    let result = match arguments.command {
        Some(Command::Check { files, print }) => check::run(&simulator, &files, print, out),
        Some(Command::Simulate { scenario, verdicts, plot }) => {
            simulate::run(&simulator, &scenario, verdicts, plot.as_deref(), out)
        }
        Some(Command::Measure { presets, json, proofs }) => {
            measure::run(&simulator, &presets, json, proofs.as_deref(), out)
        }
        Some(Command::Tune(arguments)) => tune::run(&simulator, &arguments, out),
        Some(Command::Reach(arguments)) => reach::run(&simulator, &arguments, out),
        Some(Command::Modules { docs: Some(folder), .. }) => {
            reference::write_pages(simulator.modules(), &folder)
        }
        Some(Command::Modules { json, .. }) => listing::run(simulator.modules(), json, out),
        None => open_editor(simulator, arguments),
    };
    let flushed = out.flush();
    match result.and(flushed.map_err(Failure::from)) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Output(cause)) if cause.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Failure::Input(problems)) => report(&problems),
        Err(Failure::Reported) => {}
        Err(failure) => say(format_args!("error: {failure}")),
    }
    ExitCode::FAILURE
}

const WITHOUT_A_WINDOW: &str = "`check`, `simulate`, `measure` and the other commands work without one";

#[cfg(feature = "editor")]
fn open_editor(
    simulator: Simulator,
    Arguments { preset, level, model, .. }: Arguments,
) -> Result<(), Failure> {
    crate::editor::open(simulator, crate::editor::Opening { preset, level, model }).map_err(|refusal| {
        match refusal {
            crate::editor::Refusal::Input(problems) => Failure::Input(problems),
            crate::editor::Refusal::NoWindow(cause) => {
                Failure::Other(format!("the editor cannot open a window: {cause}; {WITHOUT_A_WINDOW}"))
            }
        }
    })
}

#[cfg(not(feature = "editor"))]
fn open_editor(_: Simulator, _: Arguments) -> Result<(), Failure> {
    Err(Failure::Other(format!(
        "this build has no editor window (it needs `--features editor`); {WITHOUT_A_WINDOW}"
    )))
}
