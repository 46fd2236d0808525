//! `measure`: what each preset can do, side by side.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::output::{Failure, escape_markdown, report, write_proof};
use crate::{
    file::{Findings, Severity},
    preset::Resolved,
    scenario::{Measurements, Simulator},
    search::Quantity,
};

pub(super) fn run(
    simulator: &Simulator,
    names: &[PathBuf],
    json: bool,
    proofs: Option<&Path>,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let findings = Findings::default();
    let presets: Vec<_> = names
        .iter()
        .map(|name| Resolved::open(name, simulator.modules(), &findings, &mut Vec::new()))
        .collect();
    let (presets, warnings) =
        findings.conclude(presets.into_iter().collect::<Option<Vec<_>>>(), Severity::Warning)?;
    report(&warnings);
    let is_repeated = |(index, name): &(usize, &PathBuf)| {
        names[..*index].iter().any(|other| other != *name && stem(other) == stem(name))
    };
    if let Some((_, name)) = names.iter().enumerate().find(is_repeated).filter(|_| proofs.is_some()) {
        return Err(Failure::Other(format!(
            "two presets are called {}, so their proofs would have the same names",
            stem(name)
        )));
    }
    let measure = |(Resolved { preset, base, .. }, file): (&Resolved, &PathBuf)| {
        let mut measured = simulator.measure(preset);
        // A file with no name of its own would pass for its base.
        if preset.name() == base.name() {
            measured.name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        measured
    };
    let all: Vec<_> = presets.iter().zip(names).map(measure).collect();
    for (folder, (measured, name)) in proofs.into_iter().cycle().zip(all.iter().zip(names)) {
        for figure in Quantity::LIMITS.map(|quantity| quantity.to_string()) {
            let path = folder.join(format!("{}.{figure}.scenario.json", stem(name)));
            measured
                .proof(&figure)
                .map_or(Ok(()), |proof| write_proof(&path, &proof, simulator.modules()))?;
        }
    }
    if json {
        serde_json::to_writer_pretty(&mut *out, &all).map_err(io::Error::from)?;
        return Ok(writeln!(out)?);
    }
    Ok(write_table(&rows(&all), out)?)
}

/// `hero`, of `hero.preset.ron`.
fn stem(preset: &Path) -> String {
    let stem = Path::new(preset.file_stem().unwrap_or_default());
    let is_marked = stem.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("preset"));
    stem.file_stem().filter(|_| is_marked).unwrap_or(stem.as_os_str()).to_string_lossy().into_owned()
}

fn rows(all: &[Measurements]) -> Vec<Vec<String>> {
    let row = |label: &str, cell: &dyn Fn(&Measurements) -> String| {
        [label.to_owned()].into_iter().chain(all.iter().map(cell)).collect::<Vec<_>>()
    };
    let mut rows = vec![row("", &|measured| escape_markdown(&measured.name))];
    for (index, (label, _)) in all[0].rows().into_iter().enumerate() {
        rows.push(row(label, &|measured| measured.rows().swap_remove(index).1));
    }
    rows.push(row("Jumps", &|_| "apex, air time, range".to_owned()));
    for name in all.iter().flat_map(|measured| &measured.jumps).map(|jump| jump.name) {
        if rows.iter().all(|row| row[0] != name) {
            rows.push(row(name, &|measured| {
                let jump = measured.jumps.iter().find(|jump| jump.name == name);
                jump.map_or("-".to_owned(), |jump| {
                    format!("{:.2} m, {:.2} s, {:.2} m", jump.apex, jump.air_time, jump.range)
                })
            }));
        }
    }
    rows
}

/// Aligned for a terminal, and valid as Markdown.
fn write_table(rows: &[Vec<String>], out: &mut dyn Write) -> io::Result<()> {
    let widths: Vec<_> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default())
        .collect();
    let rule = widths.iter().map(|width| "-".repeat(*width)).collect();
    [&rows[0], &rule].into_iter().chain(&rows[1..]).try_for_each(|row| {
        // `format!` panics at a width over 65,535.
        let pad = |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width - cell.chars().count());
        let cells: Vec<_> = row.iter().zip(&widths).map(pad).collect();
        writeln!(out, "| {} |", cells.join(" | "))
    })
}
