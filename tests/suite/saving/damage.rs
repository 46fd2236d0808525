//! Bytes as a network may bring them, and text as a player may edit it.

use allocation_counter::measure;
use bevy_character_modules::saving::{SaveError, SavedCharacter};
use fastrand::Rng;

use crate::{
    compositions::{clutter_with_rules, with_rulebook},
    harness::*,
    soak::fidget,
};

/// A run, and saves from all through it.
fn played(rng: &mut Rng) -> (Run, Vec<SavedCharacter>) {
    let preset = with_rulebook(json!("modern_platformer"), rng);
    let mut run = clutter_with_rules(rng).preset(preset).at(0.0, 6.0, 0.0).start();
    let mut saves = Vec::new();
    for tick in 0..600 {
        (0..3).for_each(|_| fidget(&mut run, rng));
        run.simulation.step();
        saves.extend((tick % 20 == 0).then(|| run.save()));
    }
    (run, saves)
}

fn damaged(mut bytes: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    let at = rng.usize(..bytes.len());
    match rng.u8(..6) {
        0 => bytes.truncate(at),
        1 => bytes[at] ^= 1 << rng.u8(..8),
        2 => bytes[at] = bytes[at].wrapping_add(rng.u8(1..)),
        3 => _ = bytes.remove(at),
        4 => bytes.insert(at, rng.u8(..)),
        _ => bytes.extend(vec![rng.u8(..); 1 << rng.u8(..18)]),
    }
    bytes
}

/// Ends the bytes with the CRC that makes them whole, as a peer that means harm could.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Loads a save that may be wrong in any way. Returns whether it was taken.
fn survives(run: &mut Run, saved: &SavedCharacter) -> bool {
    let before = SavedCharacter::take(run.simulation.world(), run.entity());
    if saved.load(&mut run.character()).is_err() {
        assert_eq!(SavedCharacter::take(run.simulation.world(), run.entity()), before);
        return false;
    }
    for _ in 0..3 {
        let frame = &run.simulation.step()[0];
        assert!(
            frame.position.is_finite() && frame.velocity.is_finite() && frame.facing.is_finite(),
            "{saved:?}"
        );
    }
    true
}

#[test]
fn damaged_bytes_get_an_error_and_allocate_nothing() {
    each_seed(2, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        for saved in played(rng).1 {
            for _ in 0..300 {
                let bytes = damaged(saved.to_bytes(), rng);
                let mut read = None;
                assert_eq!(measure(|| read = Some(SavedCharacter::from_bytes(&bytes))).bytes_total, 0);
                let expected = if bytes.len() > 64 << 10 { SaveError::TooLarge } else { SaveError::Damaged };
                assert_eq!(read, Some(Err(expected)));
            }
        }
    });
}

#[test]
fn forged_bytes_take_bounded_memory_and_leave_a_character_finite() {
    each_seed(if is_soak() { 60 } else { 3 }, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let (mut run, saves) = played(rng);
        let mut taken = 0;
        for saved in saves.iter().cycle().take(2000) {
            let whole = saved.to_bytes();
            let bytes = sealed(damaged(whole[..whole.len() - 4].to_vec(), rng));
            let mut read = None;
            assert!(measure(|| read = SavedCharacter::from_bytes(&bytes).ok()).bytes_max < 8 << 20);
            taken += read.map_or(0, |forged| usize::from(survives(&mut run, &forged)));
        }
        assert!(taken > 100, "only {taken} reached a character");
    });
}

#[test]
fn edited_text_is_refused_or_leaves_a_character_finite() {
    each_seed_and(if is_soak() { 60 } else { 3 }, &[24], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let (mut run, saves) = played(rng);
        let numbers =
            ["NaN", "inf", "-inf", "0.0", "-1.0", "1e30", "1e11", "-1e9", "1e-40", "70000.0", "0.5"];
        let (mut taken, mut refused) = (0, 0);
        for saved in saves.iter().cycle().take(600) {
            let text = ron::to_string(saved).unwrap();
            let mut words = Vec::from_iter(text.split_inclusive(['(', ')', ',', ':']).map(str::to_owned));
            let mut floats = Vec::from_iter(words.iter_mut().filter(|word| word.contains('.')));
            let place = rng.usize(..floats.len());
            let ending = floats[place].pop().unwrap();
            *floats[place] = format!("{}{ending}", numbers[rng.usize(..numbers.len())]);
            match ron::from_str::<SavedCharacter>(&words.concat()) {
                Ok(edited) => taken += usize::from(survives(&mut run, &edited)),
                Err(error) => refused += usize::from(error.to_string().contains("an impossible value for")),
            }
        }
        assert!(taken > 100 && refused > 100, "{taken} were taken and {refused} refused");
    });
}

#[test]
fn a_later_version_is_refused_by_its_number() {
    let mut run = Scene::floor().start();
    run.tick();
    let text = ron::to_string(&run.save()).unwrap().replace("version:1,state:(", "version:2,state:(wings:2,");
    let error = ron::from_str::<SavedCharacter>(&text).unwrap_err().to_string();
    assert!(error.contains("has version 2"), "{error}");
    assert_eq!(SavedCharacter::from_bytes(&sealed(vec![2, 9, 9, 9])), Err(SaveError::UnknownVersion(2)));
}
