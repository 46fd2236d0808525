//! The size of a saved character, the time to save and to load one, and what a server can hold.

use std::{error::Error, hint::black_box, time::Instant};

use bevy::prelude::*;
use bevy_character_modules::{
    networking::{Networked, ReplicatedView},
    saving::SavedCharacter,
};
use serde_json::{Map, Value, json};

use crate::{
    controller::{Contacts, Controller, Game, TICK},
    level::Level,
    scenes::Kit,
    speed::{heading, median},
};

const WALKERS: u32 = 1000;
const WARM_UP_TICKS: u32 = 64;
const TICKS: u32 = 256;

/// Microseconds for each walker.
fn time(work: impl FnOnce() -> Result<(), Box<dyn Error>>) -> Result<f64, Box<dyn Error>> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed().as_secs_f64() * 1e6 / f64::from(WALKERS))
}

/// Walkers among blocks, out of the box, that are each saved and written in every tick. Times are medians.
pub fn measure() -> Result<Map<String, Value>, Box<dyn Error>> {
    let (level, contacts) = (Level::Blocks(32), Contacts::OutOfTheBox);
    let [mut server, mut client] = [(); 2]
        .map(|()| Game::new(Controller::Ours, &Game::preset_text(Kit::ModernPlatformer, contacts), |_| {}));
    let [walkers, copies] = [&mut server, &mut client].map(|game| {
        level.spawn(game.app.world_mut());
        let spawned =
            Vec::from_iter((0..WALKERS).map(|index| game.spawn(level.start(index, WALKERS), contacts)));
        (0..WARM_UP_TICKS).for_each(|_| game.app.update());
        spawned
    });
    walkers
        .iter()
        .for_each(|&walker| _ = server.app.world_mut().entity_mut(walker).insert(Networked::default()));

    let [mut ticks, mut saves, mut loads, mut sizes] = [const { Vec::new() }; 4];
    let mut packet = Vec::new();
    for tick in 0..WARM_UP_TICKS + TICKS {
        for (index, &walker) in (0..).zip(&walkers) {
            server.steer(walker, heading(index, tick), false);
        }
        let whole = time(|| {
            server.app.update();
            let world = server.app.world_mut();
            for sent in world.query::<(&SavedCharacter, &ReplicatedView)>().iter(world) {
                packet.clear();
                packet = black_box(postcard::to_extend(&sent, std::mem::take(&mut packet))?);
            }
            Ok(())
        })?;
        let mut files = Vec::with_capacity(walkers.len());
        let save = time(|| {
            for &walker in &walkers {
                files.push(SavedCharacter::take(server.app.world(), walker)?.to_bytes());
            }
            Ok(())
        })?;
        let load = time(|| {
            for (file, &copy) in files.iter().zip(&copies) {
                SavedCharacter::from_bytes(file)?.load(&mut client.app.world_mut().entity_mut(copy))?;
            }
            Ok(())
        })?;
        if tick >= WARM_UP_TICKS {
            ticks.push(whole);
            saves.push(save);
            loads.push(load);
            sizes.extend(files.iter().map(|file| file.len() as f64));
        }
    }
    if walkers.iter().zip(&copies).any(|(&walker, &copy)| server.feet(walker) != client.feet(copy)) {
        return Err("a loaded character is not where the saved one was".into());
    }
    let figures = [
        ("saved_bytes_most", sizes.iter().copied().fold(0.0, f64::max)),
        ("saved_bytes", median(sizes)),
        ("saved_save_us", median(saves)),
        ("saved_load_us", median(loads)),
        ("saved_characters_a_core", (f64::from(TICK) * 1e6 / median(ticks)).floor()),
    ];
    Ok(figures.into_iter().map(|(name, figure)| (name.to_owned(), json!({"ours": figure}))).collect())
}
