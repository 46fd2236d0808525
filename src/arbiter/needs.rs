//! Which modules of a composition can never run: for want of another, or because of one.

use crate::module::{ModuleInfo, Slot};

/// For each module, given with whether it is enabled, the first need that no working module meets.
pub(crate) fn unmet_needs(modules: &[(&ModuleInfo, bool)]) -> Vec<Option<&'static str>> {
    let mut unmet = vec![None; modules.len()];
    // Each round switches off at least one more module, or is the last.
    loop {
        let is_met = |need: &str| {
            modules
                .iter()
                .zip(&unmet)
                .any(|((info, enabled), unmet)| *enabled && Option::is_none(unmet) && info.meets(need))
        };
        let next: Vec<_> =
            modules.iter().map(|(info, _)| info.needs.iter().copied().find(|need| !is_met(need))).collect();
        if next == unmet {
            return unmet;
        }
        unmet = next;
    }
}

/// The modules among `higher` that between them are eligible wherever this one is, or none if it
/// can win its slot somewhere.
pub(crate) fn always_outranked_by<'a>(module: &ModuleInfo, higher: &[&'a ModuleInfo]) -> Vec<&'a ModuleInfo> {
    let places: [fn(&ModuleInfo) -> bool; 2] = [|info| info.starts_on_ground, |info| info.starts_in_air];
    let rivals = higher.iter().copied().filter(|rival| {
        rival.is_always_eligible && rival.slot == module.slot && module.slot != Slot::Passive
    });
    let winners = places
        .iter()
        .filter(|starts| starts(module))
        .map(|starts| rivals.clone().find(|rival| starts(rival)));
    let mut winners: Vec<_> = winners.collect::<Option<_>>().unwrap_or_default();
    winners.dedup_by_key(|winner| winner.name);
    winners
}
