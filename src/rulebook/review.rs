//! What is wrong with a rulebook: names that are unknown, and rules that can never hold.

use heck::ToTitleCase;

use super::{
    book::{Book, BoundRule, Condition},
    component::Rulebook,
    fault::Fault,
    names::key,
};
use crate::{
    field::{Setting, Settings},
    file::{Severity, is_same_name, near_miss, suggestion},
    module::{ModuleRegistry, RegisteredModule, Slot},
};

impl Rulebook {
    /// All its faults on a character that has these `modules`. One that `is_foreign` is there, but unknown.
    pub(crate) fn faults<'a>(
        &self,
        registry: &ModuleRegistry,
        modules: &dyn Fn(&str) -> Option<&'a Settings>,
        is_foreign: impl Fn(&str) -> bool,
    ) -> Vec<Fault> {
        if self.is_empty() {
            return Vec::new();
        }
        let (book, mut faults) = Book::new(self, registry);
        faults.retain(|fault| !fault.condition.as_deref().is_some_and(&is_foreign));
        let review = Review { book: &book, registry, modules };
        let mut warn = |entry: String, key: &str, message: String| {
            faults.push(Fault::new(Severity::Warning, &entry, key, message));
        };
        for ((name, meter), bound) in self.meters.iter().zip(&book.meters) {
            let entry = || format!("meters.{name}");
            if meter.recovers_at() > meter.max {
                warn(entry(), "recover", format!("is over Max, so it recovers at {}", meter.max));
            }
            if let Some(cause) = review.never_all(&bound.refill_when) {
                warn(entry(), "refill_when", format!("can never hold: {cause}"));
            }
        }
        for rule in &book.rules {
            let Some((module, name)) = registry.get(rule.module).zip(key(&self.rules, rule.module)) else {
                continue;
            };
            for message in review.of_rule(rule, module) {
                warn(format!("rules.{name}"), "", message);
            }
        }
        for (name, modifier) in &self.modifiers {
            let known = registry.buttons();
            let known =
                Vec::from_iter(known.iter().chain(book.rules.iter().flat_map(|rule| rule.buttons.values())));
            for button in modifier.block.iter().filter(|button| !known.contains(button)) {
                let hint =
                    suggestion(button.name(), &Vec::from_iter(known.iter().map(|button| button.name())));
                warn(
                    format!("modifiers.{name}"),
                    "block",
                    format!("no module declares the button {:?}; {hint}", button.name()),
                );
            }
        }
        faults
    }
}

struct Review<'a, 'm> {
    book: &'a Book,
    registry: &'a ModuleRegistry,
    modules: &'a dyn Fn(&str) -> Option<&'m Settings>,
}

impl Review<'_, '_> {
    fn of_rule(&self, rule: &BoundRule, module: &RegisteredModule) -> Vec<String> {
        let Some(values) = (self.modules)(rule.module) else {
            return vec![format!("does nothing, since the character has no {}", module.info().title())];
        };
        let mut found =
            Vec::from_iter(self.never(rule, module).map(|cause| format!("can never hold: {cause}")));
        let own = Vec::from_iter(module.buttons(values));
        // A game's module need not declare its buttons.
        for button in rule.buttons.keys().filter(|button| !own.is_empty() && !own.contains(button)) {
            let hint = suggestion(button.name(), &Vec::from_iter(own.iter().map(|button| button.name())));
            found.push(format!("{} reads no button {:?}; {hint}", module.info().title(), button.name()));
        }
        let known = self.registry.buttons();
        let names = Vec::from_iter(known.iter().map(|button| button.name()));
        for button in rule.buttons.values().filter(|button| !known.contains(button)) {
            // Any other name may be the game's own.
            if let Some(meant) = near_miss(button.name(), &names) {
                found.push(format!(
                    "no module declares the button {:?}; did you mean {meant:?}?",
                    button.name()
                ));
            }
        }
        found
    }

    /// Why a module can never start under its rule, or never go on.
    fn never(&self, rule: &BoundRule, module: &RegisteredModule) -> Option<String> {
        let (info, title) = (module.info(), module.info().title());
        let is_own = |condition: &Condition| matches!(condition, Condition::Module(name) if info.meets(name));
        let dear = rule.cost.iter().map(|price| (price.amount, &self.book.meters[price.meter]));
        let mut empty = rule.drain.iter().map(|price| &self.book.meters[price.meter]);
        let both = rule.when.iter().find(|&&it| it != Condition::Unknown && rule.unless.contains(&it));
        let waits_too = |other: &&BoundRule| {
            rule.when.contains(&Condition::Module(other.module)) && other.when.iter().any(is_own)
        };
        let disabling = |condition: &&Condition| match **condition {
            Condition::Modifier(index) => self.enables(index, info.name) == Some(false),
            _ => false,
        };
        if let Some((amount, meter)) = dear.into_iter().find(|(amount, meter)| *amount > meter.max) {
            Some(format!("it costs {amount} {}, which holds {} at most", meter.name, meter.max))
        } else if let Some(meter) = empty.find(|meter| meter.max == 0.0) {
            Some(format!("it drains {}, which holds nothing", meter.name))
        } else if let Some(both) = both {
            Some(format!("{} is in both `when` and `unless`", self.name(both)))
        } else if rule.when.iter().any(is_own) {
            Some(format!("{title} would have to run before it starts"))
        } else if let Some(other) = self.book.rules.iter().find(waits_too) {
            Some(format!("{title} and {} each wait for the other", other.module.to_title_case()))
        } else if rule.unless.iter().any(is_own) {
            Some(format!("{title} would end as soon as it runs"))
        } else if rule.when.contains(&Condition::Grounded) && !info.starts_on_ground {
            Some(format!("{title} starts only in the air"))
        } else if rule.unless.contains(&Condition::Grounded) && !info.starts_in_air {
            Some(format!("{title} starts only on the ground"))
        } else if let Some(modifier) = rule.when.iter().find(disabling) {
            Some(format!("{} switches {title} off", self.name(modifier)))
        } else {
            self.never_all(&rule.when)
        }
    }

    /// Why some conditions can never hold together.
    fn never_all(&self, conditions: &[Condition]) -> Option<String> {
        let mut slots: Vec<(Slot, &str)> = Vec::new();
        for condition in conditions {
            let Condition::Module(name) = *condition else { continue };
            let can_run = |module: &&RegisteredModule| {
                let own = module.info().name;
                let is_enabled_later =
                    || (0..self.book.modifiers.len()).any(|index| self.enables(index, own) == Some(true));
                module.info().meets(name)
                    && (self.modules)(own).is_some_and(|values| values.is_enabled() || is_enabled_later())
            };
            let Some(info) = self.registry.iter().find(can_run).map(RegisteredModule::info) else {
                return Some(format!("the character has no working {}", name.to_title_case()));
            };
            let rival = slots.iter().find(|&&(slot, other)| slot == info.slot && other != info.name);
            if let Some((_, other)) = rival.filter(|_| info.slot != Slot::Passive) {
                return Some(format!("{} and {} never run together", other.to_title_case(), info.title()));
            }
            slots.push((info.slot, info.name));
        }
        None
    }

    /// What a modifier sets a module's `enabled` to, if it does.
    fn enables(&self, modifier: usize, module: &str) -> Option<bool> {
        let changes =
            self.book.modifiers[modifier].changes.iter().filter(|change| is_same_name(change.owner, module));
        changes.filter_map(|change| change.of_value(|_| None)).find_map(|set| match set {
            ("enabled", Setting::Flag(is_enabled)) => Some(is_enabled),
            _ => None,
        })
    }

    fn name(&self, condition: &Condition) -> String {
        self.book.describe(*condition).to_string()
    }
}
