//! `simulate`: runs a scenario and writes its trace.

use std::{
    io::{self, ErrorKind, IsTerminal, Write},
    path::Path,
    time::{Duration, Instant},
};

use super::{Failure, plot::Plot, report, write_file};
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
    if let Some(plot_path) = plot_path
        .filter(|plot| !plot.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")))
    {
        return Err(Failure::Other(format!("{}: the name of a plot must end in .svg", plot_path.display())));
    }
    let mut simulation = simulator.start(&scenario);
    if verdicts {
        for character in simulation.characters().to_vec() {
            simulation.app().world_mut().entity_mut(character).insert(Verdicts::default());
        }
    }
    let mut plot = plot_path.map(|_| Plot::new(&scenario));
    let mut progress = Progress {
        last: Instant::now(),
        is_wanted: io::stderr().is_terminal() && !io::stdout().is_terminal(),
        is_shown: false,
    };
    let mut written = Ok(());
    for (tick, frames) in simulation.enumerate() {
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
        progress.show(tick as u64, scenario.ticks());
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

/// A line on standard error that counts the ticks of a long run.
struct Progress {
    last: Instant,
    is_wanted: bool,
    is_shown: bool,
}

impl Progress {
    fn show(&mut self, tick: u64, ticks: u64) {
        if self.is_wanted && self.last.elapsed() > Duration::from_secs(1) {
            (self.last, self.is_shown) = (Instant::now(), true);
            let _ = write!(io::stderr(), "\rtick {tick} of {ticks}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_shown {
            let _ = write!(io::stderr(), "\r{:40}\r", "");
        }
    }
}
