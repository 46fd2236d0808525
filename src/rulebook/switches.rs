//! Which of a character's modifiers are on, and why.

use std::sync::Arc;

use super::{
    book::{Book, find},
    saved::SavedModifier,
};

/// Added to a modifier's age, in seconds, so that one of exactly some ticks ends with the last.
const CLOCK_ROUNDING: f64 = 1e-6;

/// Who has named a modifier or a meter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Asker {
    Game,
    /// A level serves many characters, so it may name what this one lacks.
    Level,
}

/// One modifier that is on, or has gone off in this tick.
#[derive(Clone)]
struct Switch {
    name: Arc<str>,
    /// Its place in the book. One that is not defined waits, since a preset may yet bring it.
    index: Option<usize>,
    /// How long it lasts once it is left to itself.
    seconds: f32,
    /// The seconds since it was last turned on, unless it has been turned off since.
    age: Option<f64>,
    /// Whether the body was on or in something that has it, at the end of the last tick and of this one.
    was_touched: bool,
    is_touched: bool,
    /// Whether the game has been told that it is on.
    is_told: bool,
}

impl Switch {
    fn is_on(&self) -> bool {
        self.was_touched || self.age.is_some()
    }

    fn bind(&mut self, book: &Book) {
        self.index = book.find_modifier(&self.name);
        let modifier = self.index.map(|index| &book.modifiers[index]);
        self.seconds = modifier.map_or(f32::INFINITY, |modifier| modifier.seconds);
        self.name = modifier.map_or(&self.name, |modifier| &modifier.name).clone();
    }
}

/// How much the end of a tick has to do.
#[derive(Clone, Copy, Default, PartialEq)]
enum Activity {
    /// One is touched, or has been turned.
    #[default]
    Busy,
    /// Only timers run, and the game knows of each.
    Timed(Backlog),
    Steady,
}

/// Ticks that have yet to be added to the timers. In a crowd, reading each timer in each tick misses the cache.
#[derive(Clone, Copy, PartialEq)]
struct Backlog {
    ticks: u8,
    /// No timer ends within this many.
    most: u8,
    dt: f64,
}

impl Backlog {
    const LONGEST: f64 = 32.0;
}

/// In the order of the book.
#[derive(Clone, Default)]
pub(super) struct Switches {
    all: Vec<Switch>,
    activity: Activity,
    /// A bit for each of the book's first 64 that is on, so that a rule need not read them all.
    first_on: u64,
    /// Whether another set is on than when this was last cleared.
    pub has_changed: bool,
}

impl Switches {
    /// The indices in the book of those that are on.
    pub fn on(&self) -> impl Iterator<Item = usize> + Clone {
        self.all.iter().filter(|switch| switch.is_on()).filter_map(|switch| switch.index)
    }

    pub fn is_on(&self, index: usize) -> bool {
        if index < u64::BITS as usize {
            self.first_on >> index & 1 == 1
        } else {
            self.on().any(|on| on == index)
        }
    }

    /// The seconds until a modifier turns itself off, if it is on and will.
    pub fn seconds_left(&self, index: usize) -> Option<f32> {
        let switch =
            self.all.iter().find(|switch| switch.index == Some(index) && switch.seconds.is_finite())?;
        Some(switch.seconds - if switch.was_touched { 0.0 } else { self.age(switch)? as f32 })
    }

    pub fn turn(&mut self, name: &str, is_on: bool, book: &Book) {
        let switch = self.get(name, book);
        let was_on = switch.is_on();
        switch.age = is_on.then_some(0.0);
        self.has_changed |= was_on != switch.is_on();
        self.note_on();
    }

    /// Notes that the body is on or in something that has a modifier.
    pub fn touch(&mut self, name: &str, book: &Book) {
        self.get(name, book).is_touched = true;
    }

    /// Goes over to another book, in which modifiers that are new may start on.
    pub fn bind(&mut self, old: &Book, new: &Book) {
        self.wake();
        self.all.iter_mut().for_each(|switch| switch.bind(new));
        self.all.sort_by_key(|switch| switch.index);
        let starts_on =
            |book: &Book, name| book.find_modifier(name).is_some_and(|it| book.modifiers[it].starts_on);
        for modifier in new.modifiers.iter().filter(|new| new.starts_on && !starts_on(old, &new.name)) {
            // The game may have turned it off before it was defined.
            if find(self.all.iter().map(|switch| &*switch.name), &modifier.name).is_none() {
                self.turn(&modifier.name, true, new);
            }
        }
        self.note_on();
        self.has_changed = true;
    }

    /// Lets a tick pass. `tell` is given each modifier that has started or ended, with whether it is on.
    /// Returns whether time alone will change none.
    pub fn end_tick(&mut self, dt: f64, mut tell: impl FnMut(&Arc<str>, bool)) -> bool {
        match &mut self.activity {
            Activity::Steady => return true,
            Activity::Timed(backlog) if backlog.dt == dt && backlog.ticks < backlog.most => {
                backlog.ticks += 1;
                return false;
            }
            _ => self.wake(),
        }
        let (mut is_timed, mut is_touched) = (false, false);
        self.all.retain_mut(|switch| {
            let was_on = switch.is_on();
            if switch.seconds.is_finite() {
                let is_renewed = switch.is_touched || (switch.was_touched && switch.seconds > 0.0);
                let age =
                    switch.age.map(|age| age + dt).filter(|age| age + CLOCK_ROUNDING < switch.seconds.into());
                switch.age = if is_renewed { Some(0.0) } else { age };
                is_timed |= switch.age.is_some() && !switch.is_touched;
            }
            switch.was_touched = std::mem::take(&mut switch.is_touched);
            is_touched |= switch.was_touched;
            self.has_changed |= was_on != switch.is_on();
            // One that lasted only for this tick has both started and ended.
            for is_on in [was_on, switch.is_on()].map(|is_on| is_on && switch.index.is_some()) {
                if std::mem::replace(&mut switch.is_told, is_on) != is_on {
                    tell(&switch.name, is_on);
                }
            }
            switch.is_on() || switch.index.is_none()
        });
        self.activity = match (is_touched, is_timed) {
            (true, _) => Activity::Busy,
            (false, true) => {
                let left = self.all.iter().filter_map(|switch| Some(f64::from(switch.seconds) - switch.age?));
                // One tick less, for rounding.
                let most =
                    left.map(|left| (left - CLOCK_ROUNDING) / dt - 1.0).fold(Backlog::LONGEST, f64::min);
                Activity::Timed(Backlog { ticks: 0, most: most as u8, dt })
            }
            (false, false) => Activity::Steady,
        };
        self.note_on();
        !is_timed
    }

    /// By name. One that starts on and has been turned off is listed too, or it would start on again.
    pub fn save(&self, book: &Book) -> Vec<SavedModifier> {
        let listed = self.all.iter().map(|switch| SavedModifier {
            name: switch.name.to_string(),
            age: self.age(switch),
            was_touched: switch.was_touched,
            is_told: switch.is_told,
        });
        let is_listed = |name: &str| self.all.iter().any(|switch| *switch.name == *name);
        let off = book.modifiers.iter().filter(|modifier| modifier.starts_on && !is_listed(&modifier.name));
        let off = off.map(|modifier| SavedModifier { name: modifier.name.to_string(), ..Default::default() });
        let mut saved = Vec::from_iter(listed.chain(off));
        saved.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        saved
    }

    /// They wait for a book.
    pub fn load(saved: &[SavedModifier]) -> Self {
        let switch = |saved: &SavedModifier| Switch {
            name: saved.name.as_str().into(),
            index: None,
            seconds: f32::INFINITY,
            age: saved.age,
            was_touched: saved.was_touched,
            is_touched: false,
            is_told: saved.is_told,
        };
        Self { all: saved.iter().map(switch).collect(), has_changed: true, ..Self::default() }
    }

    /// With the backlog, added tick by tick so that it rounds as if there were none.
    fn age(&self, switch: &Switch) -> Option<f64> {
        match self.activity {
            Activity::Timed(Backlog { ticks, dt, .. }) if switch.seconds.is_finite() => {
                switch.age.map(|age| (0..ticks).fold(age, |age, _| age + dt))
            }
            _ => switch.age,
        }
    }

    /// Brings the timers up to date, and has the tick's end look at each switch.
    fn wake(&mut self) {
        if let Activity::Timed(_) = self.activity {
            for place in 0..self.all.len() {
                self.all[place].age = self.age(&self.all[place]);
            }
        }
        self.activity = Activity::Busy;
    }

    fn note_on(&mut self) {
        self.first_on =
            self.on().filter(|&index| index < u64::BITS as usize).fold(0, |bits, index| bits | 1 << index);
    }

    fn get(&mut self, name: &str, book: &Book) -> &mut Switch {
        self.wake();
        let place = find(self.all.iter().map(|switch| &*switch.name), name).unwrap_or_else(|| {
            let known = book.find_modifier(name).map(|index| book.modifiers[index].name.clone());
            let name = known.unwrap_or_else(|| name.into());
            let mut switch = Switch {
                name,
                index: None,
                seconds: 0.0,
                age: None,
                was_touched: false,
                is_touched: false,
                is_told: false,
            };
            switch.bind(book);
            let place = self.all.partition_point(|other| other.index <= switch.index);
            self.all.insert(place, switch);
            place
        });
        &mut self.all[place]
    }
}
