//! Damaged files are read or refused, and what is read can be played.

use fastrand::Rng;

use crate::harness::*;

const SCRAPS: [&str; 22] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    ",",
    ":",
    "-",
    "0",
    "1e39",
    "-1e30",
    "1e-40",
    "NaN",
    "inf",
    "null",
    "()",
    "[]",
    "\u{feff}é",
    "/*",
    "99999999999999999999",
];

fn mutate(text: &str, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..3) {
        let (start, scrap) = (rng.usize(..bytes.len()), SCRAPS[rng.usize(..SCRAPS.len())]);
        let end = (start + rng.usize(..12)).min(bytes.len() - 1);
        let is_number = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
        match rng.u8(..8) {
            0 => drop(bytes.drain(start..end)),
            1 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            2 => bytes[start] = rng.u8(..),
            3 => drop(bytes.splice(start..end, scrap.bytes())),
            // A whole number, so that the file still parses.
            _ => {
                let Some(first) = bytes[start..].iter().position(is_number).map(|at| start + at) else {
                    continue;
                };
                let length = bytes[first..].iter().take_while(|byte| is_number(byte)).count();
                bytes.splice(
                    first..first + length,
                    ["0", "-1", "1e-30", "0.001", "900", "1e30"][rng.usize(..6)].bytes(),
                );
            }
        }
    }
    bytes
}

#[test]
fn a_mutated_preset_level_or_scenario_never_panics_or_hangs() {
    let folder = tempfile::tempdir().unwrap();
    let samples = [
        "base.preset.json",
        "floaty.preset.ron",
        "yard.level.ron",
        "hang.scenario.json",
        "powers.preset.ron",
        "powers.scenario.json",
        "site.gltf",
    ]
    .map(|name| {
        (folder.path().join(name), std::fs::read_to_string(format!("tests/files/v1/{name}")).unwrap())
    });
    let (mut played, mut refused) = (0, 0);
    for seed in 0..if is_soak() { 6000 } else { 600 } {
        let rng = &mut Rng::with_seed(seed);
        samples.iter().for_each(|(path, text)| std::fs::write(path, text).unwrap());
        let damaged = seed as usize % 6;
        let (path, text) = &samples[damaged];
        std::fs::write(path, mutate(text, rng)).unwrap();
        match simulator().open_scenario(&samples[if damaged < 4 { 3 } else { 5 }].0) {
            Ok(scenario) => {
                played += 1;
                let is_finite =
                    simulator().start(&scenario).take(12).flatten().all(|frame| frame.position.is_finite());
                assert!(is_finite, "seed {seed}");
            }
            Err(problems) => {
                refused += 1;
                assert!(
                    problems.to_string().contains(folder.path().to_str().unwrap()),
                    "seed {seed} names no file: {problems}"
                );
            }
        }
    }
    assert!(played > 40 && refused > 100, "{played} played, {refused} refused");
}
