//! `simulate`: runs a scenario and writes its trace.

use std::{
    io::{self, ErrorKind, IsTerminal, Write},
    path::Path,
};

use indicatif::{ProgressBar, ProgressFinish};

use super::{
    output::{Failure, report, require_folder, require_svg, write_file},
    plot::Plot,
};
use crate::{
    arbiter::Verdicts,
    file::{self, Problems},
    scenario::{Frame, Simulator},
};

pub(super) fn run(
    simulator: &Simulator,
    path: &Path,
    verdicts: bool,
    plot_path: Option<&Path>,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let (scenario, warnings) =
        simulator.read_scenario(&file::read_value(path).map_err(Problems::from)?, path)?;
    report(&warnings);
    require_svg(plot_path)?;
    plot_path.into_iter().try_for_each(require_folder)?;
    let mut simulation = simulator.start(&scenario);
    if verdicts {
        for character in simulation.characters().to_vec() {
            simulation.app().world_mut().entity_mut(character).insert(Verdicts::default());
        }
    }
    let mut plot = plot_path.map(|_| Plot::new(&scenario));
    // On a terminal, the trace would run through the bar.
    let progress =
        if io::stdout().is_terminal() { ProgressBar::hidden() } else { ProgressBar::new(scenario.ticks()) };
    let mut written = Ok(());
    for frames in progress.with_finish(ProgressFinish::AndClear).wrap_iter(simulation) {
        written = written.and_then(|()| write_frames(&frames, out));
        match (&mut plot, &written) {
            // The plot is still wanted when nobody reads the trace.
            (Some(plot), _)
                if written.as_ref().err().is_none_or(|cause| cause.kind() == ErrorKind::BrokenPipe) =>
            {
                plot.add(&frames)
            }
            (_, Err(_)) => break,
            _ => {}
        }
    }
    if let Some((plot, plot_path)) = plot.zip(plot_path) {
        write_file(
            plot_path,
            &plot.to_svg(&path.file_name().unwrap_or_default().to_string_lossy(), simulator.modules()),
        )?;
    }
    Ok(written?)
}

fn write_frames(frames: &[Frame], out: &mut dyn Write) -> io::Result<()> {
    frames.iter().try_for_each(|frame| {
        serde_json::to_writer(&mut *out, frame)?;
        writeln!(out)
    })
}
