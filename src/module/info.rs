//! What the arbiter and the menus know of a module.

use heck::ToTitleCase;
use serde::Serialize;

/// Why a module may not start, in words for a designer: "high probe hits the wall".
pub type Reason = &'static str;

/// One of three places that modules compete for, which each tick decides in this order, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub enum Slot {
    /// Moves the character with what supports it.
    Carry,
    /// Changes its height or its speed.
    Stance,
    /// Moves it.
    Movement,
    /// No slot. Every eligible passive module runs, before the slots are decided.
    Passive,
}

impl Slot {
    /// Those in which one module runs at a time.
    pub(crate) const CONTESTED: [Self; 3] = [Self::Carry, Self::Stance, Self::Movement];

    /// What a module in this slot is called: a carrier, a stance, a state or a passive.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Carry => "Carrier",
            Self::Stance => "Stance",
            Self::Movement => "State",
            Self::Passive => "Passive",
        }
    }
}

/// Something without which a state does not start on foot. See [`ModuleInfo::on_foot_only_by`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prompt {
    /// A button is down, or has a press that is not used up. A stance counts too, since it may be toggled.
    Button,
    /// A sensor is within [`Self::REACH`] of the body's bounds.
    Sensor,
}

impl Prompt {
    /// In metres.
    pub const REACH: f32 = 0.3;
}

/// A set of prompts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prompts(u8);

impl Prompts {
    pub const NONE: Self = Self(0);

    pub const fn with(self, prompt: Prompt, is_so: bool) -> Self {
        Self(self.0 | (is_so as u8) << prompt as u8)
    }

    pub fn meet(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn has(self, prompt: Prompt) -> bool {
        self.meet(Self::NONE.with(prompt, true))
    }
}

/// A module's name, slot and needs. Start from [`state`](Self::state), [`stance`](Self::stance),
/// [`carrier`](Self::carrier) or [`passive`](Self::passive).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ModuleInfo {
    /// The name in files, such as `LedgeGrab`. It must never change.
    pub name: &'static str,
    /// What it does, in one sentence.
    pub summary: &'static str,
    /// The heading in menus.
    pub family: &'static str,
    /// The slot that it competes for.
    pub slot: Slot,
    /// What other modules must provide. Without all of it, this one is switched off.
    pub needs: &'static [&'static str],
    /// What it provides besides its own name.
    pub provides: &'static [&'static str],
    /// Whether it keeps its slot until it ends.
    pub is_committed: bool,
    /// Whether it hangs on a [`Hold`](super::Hold).
    pub is_holding: bool,
    /// Whether it is asked to start when another state offers its hold.
    pub(crate) takes_holds: bool,
    /// Whether it may take the slot from a committed state.
    pub is_interrupt: bool,
    /// Whether no stance runs beside it.
    pub vetoes_stances: bool,
    /// Whether it may go unasked while the character rests.
    pub is_restful: bool,
    /// Whether it may start on the ground.
    pub(crate) starts_on_ground: bool,
    /// Whether it may start off the ground.
    pub(crate) starts_in_air: bool,
    /// Whether it needs nothing else to start there.
    pub(crate) is_always_eligible: bool,
    /// Whether another module of the same name takes its place.
    pub is_replaceable: bool,
    /// What it needs one of to start on foot, if it needs any.
    pub(crate) prompts: Option<Prompts>,
}

impl ModuleInfo {
    /// A module for the Movement slot.
    pub const fn state(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            family: "Other",
            slot: Slot::Movement,
            needs: &[],
            provides: &[],
            is_committed: false,
            is_holding: false,
            takes_holds: false,
            is_interrupt: false,
            vetoes_stances: false,
            is_restful: false,
            starts_on_ground: true,
            starts_in_air: true,
            is_always_eligible: false,
            is_replaceable: false,
            prompts: None,
        }
    }

    /// A module for the Stance slot.
    pub const fn stance(name: &'static str, summary: &'static str) -> Self {
        Self { slot: Slot::Stance, ..Self::state(name, summary) }
    }

    /// A module for the Carry slot.
    pub const fn carrier(name: &'static str, summary: &'static str) -> Self {
        Self { slot: Slot::Carry, ..Self::state(name, summary) }
    }

    /// A module that competes for no slot. It runs whenever it is eligible, beside any other, from
    /// the highest priority down.
    pub const fn passive(name: &'static str, summary: &'static str) -> Self {
        Self { slot: Slot::Passive, ..Self::state(name, summary) }
    }

    /// Sets the heading in menus.
    pub const fn family(self, family: &'static str) -> Self {
        Self { family, ..self }
    }

    /// Sets what other modules must provide.
    pub const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    /// Lets it stand in for other modules.
    pub const fn provides(self, provides: &'static [&'static str]) -> Self {
        Self { provides, ..self }
    }

    /// Once started, it keeps its slot against all but an interrupt.
    pub const fn committed(self) -> Self {
        Self { is_committed: true, ..self }
    }

    /// It hangs on a hold. It is committed and vetoes stances, but yields to a higher holding
    /// state that needs it.
    pub const fn holding(self) -> Self {
        Self { is_holding: true, ..self.committed().without_stances() }
    }

    /// It is [`holding`](Self::holding), and is asked to start when another such state
    /// [offers its hold](super::Context::offer_hold). It should then start only if it can go where the
    /// player steers.
    pub const fn takes_over(self) -> Self {
        Self { takes_holds: true, ..self.holding() }
    }

    /// It may take the slot from a committed state of lower priority.
    pub const fn interrupt(self) -> Self {
        Self { is_interrupt: true, ..self }
    }

    /// It ends the stance, and none starts while it runs.
    pub const fn without_stances(self) -> Self {
        Self { vetoes_stances: true, ..self }
    }

    /// Once the character has stood still for half a second with no input, time alone neither
    /// starts this module nor changes its state. A character whose modules all say so costs almost
    /// nothing while it stands.
    pub const fn restful(self) -> Self {
        Self { is_restful: true, ..self }
    }

    /// Says that this state starts on the ground, with no hold, only by one of these prompts. A walker then
    /// does not ask it without one, which saves time.
    pub const fn on_foot_only_by(self, mut prompts: &[Prompt]) -> Self {
        let mut set = Prompts::NONE;
        while let [first, rest @ ..] = prompts {
            (set, prompts) = (set.with(*first, true), rest);
        }
        Self { prompts: Some(set), ..self }
    }

    /// Says that it starts only on the ground. With the next two, this lets `check` and the
    /// inspector find a module that can never win its slot. It changes nothing in play.
    pub const fn only_on_ground(self) -> Self {
        Self { starts_in_air: false, ..self }
    }

    /// Says that it starts only off the ground.
    pub const fn only_in_air(self) -> Self {
        Self { starts_on_ground: false, ..self }
    }

    /// Says that it needs no input and no surroundings to start, so that no lower module runs there.
    pub const fn always_eligible(self) -> Self {
        Self { is_always_eligible: true, ..self }
    }

    /// A game's own module of the same name takes its place, whichever is added first. Every
    /// built-in that is newer than 0.1 says so.
    pub const fn replaceable(self) -> Self {
        Self { is_replaceable: true, ..self }
    }

    /// What it says that cannot be meant. It completes "the module".
    pub(crate) fn mistake(&self) -> Option<&'static str> {
        let keeps_slot = self.is_committed || self.is_interrupt;
        let mistakes = [
            (self.name.trim().is_empty(), "has no name"),
            (!self.starts_on_ground && !self.starts_in_air, "says both `only_on_ground` and `only_in_air`"),
            (self.slot == Slot::Passive && keeps_slot, "is passive, so it has no slot to keep or to take"),
        ];
        mistakes.into_iter().find(|(is_made, _)| *is_made).map(|(_, mistake)| mistake)
    }

    /// The name for people, such as "Ledge Grab".
    pub fn title(&self) -> String {
        self.name.to_title_case()
    }

    /// Whether it meets this need.
    pub fn meets(&self, need: &str) -> bool {
        self.name == need || self.provides.contains(&need)
    }
}
