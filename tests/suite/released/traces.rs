//! The five presets play as recorded, bit for bit, at every station of 0.1's playground.
//!
//! `traces.txt` is made from the output of `simulate`, and changes only with a corrected result. Each line
//! has a preset, a station, a tick, the FNV-1a hash of that character's trace up to the tick, and the
//! state and position there.

use crate::{harness::*, soak::PRESETS};

const SCENARIO: &str = include_str!("../../files/released/stations.scenario.json");
const RECORDED: &str = include_str!("../../files/released/traces.txt");
const TICKS_A_LINE: u64 = 384;

#[test]
#[cfg_attr(
    not(all(target_arch = "x86_64", target_os = "linux")),
    ignore = "the same bits are promised only on the kind of machine that recorded them"
)]
fn every_preset_leaves_the_recorded_trace_at_every_station() {
    for preset in PRESETS {
        let scenario = simulator().parse_scenario(&SCENARIO.replace("PRESET", preset)).unwrap();
        let mut recorded = RECORDED.lines().filter(|line| line.starts_with(preset));
        let mut hashes = std::collections::HashMap::new();
        for frame in simulator().start(&scenario).flatten() {
            let hash = hashes.entry(frame.character).or_insert(0xcbf2_9ce4_8422_2325_u64);
            for byte in serde_json::to_vec(&frame).unwrap() {
                *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
            if frame.tick % TICKS_A_LINE == 0 {
                let Frame { character, tick, state, position, .. } = frame;
                let (state, position) = (state.unwrap(), serde_json::to_string(&position).unwrap());
                let line = format!("{preset} {character} {tick} {hash:016x} {state} {position}");
                assert_eq!(Some(&*line), recorded.next());
            }
        }
        assert_eq!(recorded.next(), None);
    }
}
