//! Measures bevy_character_modules beside bevy-tnua and bevy_ahoy, on the same levels and inputs.

mod controller;
mod level;
mod quality;
mod saving;
mod scenes;
mod speed;

use std::{error::Error, process::Command};

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use clap::Parser;
use controller::Controller;
use serde_json::{Map, Value, json};

#[derive(Parser)]
struct Arguments {
    /// Only the rows of these names, or that start with one that ends in `_`.
    rows: Vec<String>,
    /// Writes JSON in place of the tables.
    #[arg(long)]
    json: bool,
    /// Leaves the peers out, for a profiler.
    #[arg(long)]
    ours: bool,
    /// How many rounds of 32 ticks each is timed for.
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// A process has one compute pool, so the rows for two threads are timed by a second one.
    #[arg(long, hide = true, default_value_t = 1)]
    threads: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let is_wanted = |name: &str| {
        arguments.rows.is_empty()
            || arguments.rows.iter().any(|row| row == name || (row.ends_with('_') && name.starts_with(row)))
    };
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(arguments.threads).build());

    let (mut here, elsewhere): (Vec<scenes::Scene>, Vec<_>) = scenes::ALL
        .iter()
        .filter(|scene| is_wanted(scene.name))
        .partition(|scene| scene.threads == arguments.threads);
    for scene in here.iter_mut().filter(|_| arguments.ours) {
        scene.controllers = &[Controller::Ours];
    }
    eprintln!("timing {} scenes on {} thread(s)", here.len(), arguments.threads);
    let mut times: Map<_, _> = here
        .iter()
        .zip(speed::time(&here, arguments.rounds)?)
        .map(|(scene, times)| (scene.name.to_owned(), json!(times)))
        .collect();
    if !elsewhere.is_empty() {
        let mut second = Command::new(std::env::current_exe()?);
        second
            .args(["--json", "--threads", "2", "--rounds", &arguments.rounds.to_string()])
            .args(elsewhere.iter().map(|scene| scene.name));
        times.extend(serde_json::from_slice::<Map<_, _>>(
            &second.stderr(std::process::Stdio::inherit()).output()?.stdout,
        )?);
    }
    let cases = quality::ALL.iter().filter(|case| is_wanted(case.name)).map(|case| {
        let figures =
            Controller::ALL.map(|controller| (controller.name(), f64::from((case.measure)(controller))));
        (case.name.to_owned(), Value::from_iter(figures))
    });
    let mut cases: Map<_, _> = cases.collect();
    if is_wanted("saved_") && arguments.threads == 1 {
        cases.extend(saving::measure()?);
    }
    if times.is_empty() && cases.is_empty() {
        return Err("no row has such a name".into());
    }

    if arguments.json {
        times.extend(cases);
        println!("{:#}", Value::Object(times));
    } else {
        print_tables(&times, &cases);
    }
    Ok(())
}

fn print_tables(times: &Map<String, Value>, cases: &Map<String, Value>) {
    let cell = |figure: Option<f64>, digits: usize| {
        figure.map(|figure| format!("{figure:.digits$}")).unwrap_or_default()
    };
    println!(
        "| {:32} |   Ours | Our systems | Stepper |   Tnua |   Ahoy | Tnua / ours | Ahoy / ours |",
        "Milliseconds a tick"
    );
    println!("|{:-<34}|-------:|------------:|--------:|-------:|-------:|------------:|------------:|", "");
    for (name, row) in times {
        let [ours, part, stepper, tnua, ahoy] =
            ["ours", "our_systems", "stepper", "tnua", "ahoy"].map(|key| row[key].as_f64());
        let [over_tnua, over_ahoy] =
            [tnua, ahoy].map(|peer| cell(peer.zip(ours).map(|(peer, ours)| peer / ours), 1));
        let [ours, part, stepper, tnua, ahoy] = [ours, part, stepper, tnua, ahoy].map(|time| cell(time, 2));
        println!(
            "| {name:32} | {ours:>6} | {part:>11} | {stepper:>7} | {tnua:>6} | {ahoy:>6} | {over_tnua:>11} | {over_ahoy:>11} |"
        );
    }
    for (name, row) in times {
        if let Some((one, two)) = row["on_one_thread"].as_f64().zip(row["our_systems"].as_f64()) {
            println!("\n{name}: our systems are {:.2} times as fast as on one thread", one / two);
        }
    }
    if cases.is_empty() {
        return;
    }
    println!("\n| {:32} |       Ours |       Tnua |       Ahoy |", "Case");
    println!("|{:-<34}|-----------:|-----------:|-----------:|", "");
    for (name, row) in cases {
        let [ours, tnua, ahoy] = Controller::ALL.map(|controller| cell(row[controller.name()].as_f64(), 1));
        println!("| {name:32} | {ours:>10} | {tnua:>10} | {ahoy:>10} |");
    }
}
