//! Tuning a preset to some figures.

use bevy_character_modules::analysis::{TuneError, Tuned, Tuning};

use super::limits::plain;
use crate::harness::*;

fn tune(modules: serde_json::Value, tuning: Tuning) -> Result<Tuned, TuneError> {
    simulator().tune(&simulator().parse_preset(&plain(modules).to_string()).unwrap(), &tuning)
}

#[test]
fn several_figures_hold_at_once_as_measure_finds_them() {
    let tuning = Tuning::default().want("widest_gap", 6.0).want("Highest Ledge", 3.0).want("top_speed", 4.0);
    let measured = simulator().measure(&tune(json!({"AirJump": {}}), tuning).unwrap().preset);
    near(measured.widest_gap.unwrap(), 6.0, 0.06);
    near(measured.highest_ledge.unwrap(), 3.0, 0.03);
    near(measured.top_speed, 4.0, 0.04);
}

#[test]
fn the_change_is_the_least_and_of_what_was_allowed() {
    // The air time is the root of 8 h / g, so h and g should move by about the same part, and opposite ways.
    let wanted = 1.1 * (8.0_f32 * 1.2 / 20.0).sqrt();
    let tuning = Tuning::default()
        .want("jump_standing.air_time", wanted)
        .vary("jump.height")
        .vary("Air Move.gravity")
        .vary("GroundMove");
    let changes = tune(json!({}), tuning).unwrap().changes;
    assert_eq!(
        Vec::from_iter(changes.iter().map(|change| &change.field)),
        ["AirMove.gravity", "Jump.height"]
    );
    near(changes[0].to / changes[0].from, 0.897, 0.01);
    near(changes[1].to / changes[1].from, 1.085, 0.01);
    assert!(tune(json!({}), Tuning::default().want("top_speed", 5.01)).unwrap().changes.is_empty());
}

#[test]
fn what_cannot_be_had_says_how_near_it_came_and_a_wrong_name_what_was_meant() {
    let error = |tuning| tune(json!({}), tuning).unwrap_err().to_string();
    let speed = || Tuning::default().want("top_speed", 9.0);
    for (tuning, words) in [
        (speed().vary("Jump.height"), "At the nearest, top_speed is 5.000 m/s"),
        (Tuning::default().want("sprint_speed", 9.0), "has no sprint_speed"),
        (Tuning::default().want("widest_gpa", 9.0), "did you mean \"widest_gap\""),
        (Tuning::default().want("widest_gap", -1.0), "must be over 0"),
        (speed().want("TopSpeed", 3.0), "twice"),
        (speed().vary("Jump.hieght"), "did you mean \"Jump.height\""),
        (speed().vary("Dash.speed"), "the preset has no Dash"),
        (speed().vary("GroundMove.facing"), "is no number"),
    ] {
        assert!(error(tuning.clone()).contains(words), "{}", error(tuning));
    }
}

#[test]
fn what_is_off_stays_off_and_what_has_no_limit_is_said() {
    let tuned = tune(json!({"Fly": {}}), Tuning::default().want("widest_gap", 6.0)).unwrap();
    assert!(tuned.changes.iter().all(|change| change.field != "Jump.speed_kept"), "{tuned}");
    assert!(tuned.to_string().contains("but with fly it is unlimited"), "{tuned}");
}
