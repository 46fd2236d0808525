//! What is valid in a preset, but cannot work as it is likely meant to.

use std::cmp::Reverse;

use heck::ToTitleCase;

use super::Preset;
use crate::{
    arbiter::{always_outranked_by, unmet_needs},
    field::Setting,
    file::is_same_name,
    module::{ModuleInfo, ModuleRegistry, Slot},
    rulebook::Fault,
};

pub(crate) struct Warning {
    pub module: &'static str,
    pub message: String,
    /// The need that is unmet, if that is what it warns of.
    pub need: Option<&'static str>,
}

impl Preset {
    /// What is wrong with its meters, rules and modifiers.
    pub(crate) fn faults(&self, registry: &ModuleRegistry) -> Vec<Fault> {
        let is_foreign = |name: &str| self.foreign.keys().any(|foreign| is_same_name(foreign, name));
        self.rulebook.faults(registry, &|name| self.module(name), is_foreign)
    }

    pub(crate) fn warnings(&self, registry: &ModuleRegistry) -> Vec<Warning> {
        let modules: Vec<_> =
            self.registered(registry).filter(|(_, settings)| settings.is_enabled()).collect();
        let unmet = unmet_needs(&modules.iter().map(|(module, _)| (module.info(), true)).collect::<Vec<_>>());
        // As the arbiter asks them. The sort is stable, so ties stay in the order of their names.
        let mut working: Vec<_> = modules.iter().zip(&unmet).filter(|(_, unmet)| unmet.is_none()).collect();
        working.sort_by_key(|((_, settings), _)| Reverse(settings.priority()));
        let working: Vec<_> = working.into_iter().map(|((module, _), _)| module.info()).collect();
        // One that has a rule is not always eligible.
        let is_free = |info: &&ModuleInfo| !self.rulebook.rules.contains_key(info.name);

        let mut warnings = Vec::new();
        if let [Some(&Setting::Number(height)), Some(&Setting::Number(radius))] =
            ["height", "radius"].map(|field| self.motor.get(field))
            && height < 2.0 * radius
        {
            let message = format!(
                "height is {height}, but a body is never shorter than it is wide. Lower its radius too"
            );
            warnings.push(Warning { module: "motor", message, need: None });
        }
        for (index, (module, settings)) in modules.iter().enumerate() {
            let info = module.info();
            let priority = settings.priority();
            let mut warn = |message, need| warnings.push(Warning { module: info.name, message, need });
            if let Some(need) = unmet[index] {
                warn(format!("needs {}, and is switched off without it", need.to_title_case()), Some(need));
            }
            let tied = modules[..index]
                .iter()
                .find(|(other, values)| other.info().slot == info.slot && values.priority() == priority);
            if let Some((winner, _)) = tied.filter(|_| info.slot != Slot::Passive) {
                let winner = winner.info().title();
                warn(
                    format!("has the same priority ({priority}) as {winner}, which wins the tie by name"),
                    None,
                );
            }
            let rank = working.iter().position(|other| other.name == info.name).unwrap_or_default();
            let winners: Vec<_> =
                always_outranked_by(info, &Vec::from_iter(working[..rank].iter().copied().filter(is_free)))
                    .iter()
                    .map(|info| info.title())
                    .collect();
            if !winners.is_empty() {
                let winners = winners.join(" or ");
                warn(
                    format!(
                        "can never win its slot: wherever it could start, {winners} is eligible and outranks it. Raise its priority ({priority}), or remove it"
                    ),
                    None,
                );
            }
            if let Some(warning) = module.warning(settings) {
                warn(warning.to_owned(), None);
            }
        }
        warnings
    }
}
