//! Which modules of a composition are switched off for want of another.

use crate::module::ModuleInfo;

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
