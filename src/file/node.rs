//! A value with its place in its file, read as the type that it should be.

use std::{fmt::Display, ops::RangeInclusive};

use bevy::prelude::*;

use super::{Findings, Problem, Severity, Value};

/// The newest version of the preset, level and scenario formats.
pub(crate) const VERSION: u32 = 1;

/// The furthest that anything in a level is from its origin, in metres.
pub(crate) const FURTHEST: f32 = 1e6;

/// The letters of a name, without case, spaces, `_` and `-`.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-')).flat_map(char::to_lowercase)
}

fn bare(name: &str) -> String {
    letters(name).collect()
}

/// Whether two names differ in their spelling at most.
pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    one == other || letters(one).eq(letters(other))
}

/// The name that `written` is a spelling of.
pub(crate) fn find_spelling<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    let exact = known.iter().find(|name| **name == written);
    exact.or_else(|| known.iter().find(|name| is_same_name(name, written))).copied()
}

/// The name that `written` is likely a slip for.
pub(crate) fn near_miss<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    let written = bare(&written.chars().take(64).collect::<String>());
    // By Jaro's measure, one slip leaves little of a short name.
    let likeness = |name: String| {
        let is_slip = name.len() == 3 && written.len() == 3 && strsim::osa_distance(&written, &name) == 1;
        strsim::jaro_winkler(&written, &name).max(if is_slip { 0.8 } else { 0.0 })
    };
    let scored = known.iter().map(|name| (likeness(bare(name)), *name));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score > 0.78).map(|(_, name)| name)
}

/// "did you mean ..." for a name that is not among `known`, or else the list.
pub(crate) fn suggestion(written: &str, known: &[&str]) -> String {
    match near_miss(written, known) {
        Some(name) => format!("did you mean {name:?}?"),
        None if known.is_empty() => "none is defined".to_owned(),
        None => format!("expected one of: {}", known.join(", ")),
    }
}

/// Each reading either yields its value or notes a problem.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    pub value: &'a Value,
    pub findings: &'a Findings,
    file: &'a str,
    path: String,
}

/// The fields of a group, under their proper names.
pub(crate) struct Fields<'a> {
    group: Node<'a>,
    found: Vec<(&'static str, Node<'a>)>,
}

impl<'a> Fields<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &(&'static str, Node<'a>)> {
        self.found.iter()
    }

    /// A field, unless it is left out or null.
    pub fn get(&self, name: &str) -> Option<&Node<'a>> {
        self.iter().find(|(found, node)| *found == name && !node.value.is_empty()).map(|(_, node)| node)
    }

    pub fn require(&self, name: &str) -> Option<&Node<'a>> {
        self.get(name).or_else(|| self.group.fail(format!("{name:?} is missing")))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.text().map(str::to_owned)
    }

    pub fn vector(&self, name: &str) -> Option<Vec3> {
        self.get(name)?.vector()
    }

    pub fn direction(&self, name: &str) -> Option<Dir3> {
        let node = self.get(name)?;
        let vector = node.vector()?;
        // Normalising a saved direction again could change its last bit, and so a replay.
        let is_unit = (vector.length_squared() - 1.0).abs() < 1e-6;
        is_unit
            .then(|| Dir3::new_unchecked(vector))
            .or(Dir3::new(vector).ok())
            .or_else(|| node.fail("a direction cannot be all zeros"))
    }

    pub fn number(&self, name: &str, range: RangeInclusive<f64>) -> Option<f64> {
        self.get(name)?.number(range)
    }

    /// The items of a list that may be left out.
    pub fn list(&self, name: &str, most: usize) -> Vec<Node<'a>> {
        self.get(name).and_then(|node| node.list(most)).unwrap_or_default()
    }
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value, file: &'a str, findings: &'a Findings) -> Self {
        Self { value, findings, file, path: String::new() }
    }

    pub fn place(&self) -> String {
        if self.path.is_empty() { self.file.to_owned() } else { format!("{}: {}", self.file, self.path) }
    }

    /// Another value, at a key under this place.
    pub fn child(&self, key: &str, value: &'a Value) -> Self {
        // Each item under it copies the path.
        let key = super::problem::shortened(key, 100);
        let path = if self.path.is_empty() { key.into_owned() } else { format!("{}.{key}", self.path) };
        Self { value, path, ..*self }
    }

    /// Another value, at this place.
    pub fn with_value(&self, value: &'a Value) -> Self {
        Self { value, ..self.clone() }
    }

    pub fn report(&self, severity: Severity, message: impl Display) {
        self.findings.add(Problem::new(severity, self.place(), message));
    }

    pub fn fail<T>(&self, message: impl Display) -> Option<T> {
        self.report(Severity::Error, message);
        None
    }

    pub fn expected<T>(&self, what: &str) -> Option<T> {
        self.fail(format!("expected {what}, found {}", self.value.describe()))
    }

    /// The keys and values of a group. A key that is given twice is reported and left out.
    pub fn entries(&self) -> Option<Vec<(&'a str, &'a Value)>> {
        let entries = match self.value {
            Value::Map(entries) => entries.as_slice(),
            Value::Null | Value::Bare => &[],
            _ => return self.expected("a group of fields"),
        };
        let mut seen = std::collections::HashSet::new();
        let unique = entries.iter().filter(|(key, value)| {
            let is_new = seen.insert(bare(key));
            if !is_new {
                self.child(key, value).report(Severity::Error, "is given twice; keep one");
            }
            is_new
        });
        Some(unique.map(|(key, value)| (key.as_str(), value)).collect())
    }

    pub fn fields(&self, known: &[&'static str]) -> Option<Fields<'a>> {
        let found = self.entries()?.into_iter().filter_map(|(key, value)| match find_spelling(key, known) {
            Some(name) => Some((name, self.child(name, value))),
            None => self.child(key, value).fail(format!("unknown field; {}", suggestion(key, known))),
        });
        Some(Fields { found: found.collect(), group: self.clone() })
    }

    /// As [`Self::fields`], for a whole document: one of a newer version is not read any further.
    pub fn document(&self, known: &[&'static str]) -> Option<Fields<'a>> {
        if let Some((key, value)) = self.entries()?.into_iter().find(|(key, _)| bare(key) == "version") {
            let node = self.child(key, value);
            let version = node.whole(1.0..=1e9)?;
            if version > VERSION.into() {
                return node.fail(format!("version {version} is newer than this release reads ({VERSION}); update bevy_character_modules"));
            }
        }
        self.fields(&[known, &["version"]].concat())
    }

    pub fn list(&self, most: usize) -> Option<Vec<Self>> {
        Some(self.items(most)?.collect())
    }

    /// As [`Self::list`], one at a time, for a list that may be long.
    pub fn items(&self, most: usize) -> Option<impl Iterator<Item = Self>> {
        let item = move |(index, value)| Self { value, path: format!("{}[{index}]", self.path), ..*self };
        match self.value {
            Value::List(items) if items.len() > most => {
                self.fail(format!("has {} items, over the limit of {most}", items.len()))
            }
            Value::List(items) => Some(items.iter().enumerate().map(item)),
            _ => self.expected("a list in [ ]"),
        }
    }

    pub fn text(&self) -> Option<&'a str> {
        match self.value {
            Value::Text(text) => Some(text),
            _ => self.expected("a text in double quotes"),
        }
    }

    /// A name that is not blank.
    pub fn name(&self) -> Option<&'a str> {
        let name = self.text()?.trim();
        if name.is_empty() { self.fail("a name cannot be empty") } else { Some(name) }
    }

    /// A list of names, or one text with commas between them, as Blender's properties have it.
    pub fn names(&self) -> Option<Vec<String>> {
        match self.value {
            Value::Null | Value::Bare => Some(Vec::new()),
            Value::Text(_) => Some(self.name()?.split(',').map(|name| name.trim().to_owned()).collect()),
            _ => Some(self.list(1000)?.iter().filter_map(Self::name).map(str::to_owned).collect()),
        }
    }

    pub fn flag(&self) -> Option<bool> {
        match self.value {
            Value::Flag(flag) => Some(*flag),
            _ => self.expected("true or false"),
        }
    }

    pub fn choice<'k>(&self, known: &[&'k str]) -> Option<&'k str> {
        let Value::Text(text) = self.value else {
            return self.expected(&format!("one of {known:?}, in double quotes"));
        };
        find_spelling(text, known)
            .or_else(|| self.fail(format!("{text:?} is unknown; {}", suggestion(text, known))))
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Option<f64> {
        // Bounds come from f32, where 0.01 is not quite 0.01.
        let (min, max) = (*range.start() as f32, *range.end() as f32);
        match *self.value {
            Value::Number(number) if !number.is_finite() => {
                self.fail(format!("is {number}, but must be a finite number"))
            }
            Value::Number(number) if (number as f32) < min => self.out_of_range(number, min, "more"),
            Value::Number(number) if (number as f32) > max => self.out_of_range(number, max, "less"),
            Value::Number(number) => Some(number),
            Value::Text(ref text) if text.replace(',', ".").trim().parse::<f64>().is_ok() => {
                let comma = if text.contains(',') { " and no decimal comma" } else { "" };
                self.fail(format!(
                    "expected a number, found the text {text:?}; write {}, with no quotes{comma}",
                    text.replace(',', ".")
                ))
            }
            _ => self.expected("a number"),
        }
    }

    pub fn whole(&self, range: RangeInclusive<f64>) -> Option<i64> {
        // An `f32` does not tell large whole numbers apart.
        let (min, max) = (range.start().ceil(), range.end().floor());
        match self.number(f64::NEG_INFINITY..=f64::INFINITY)? {
            number if number < min => self.out_of_range(number, min, "more"),
            number if number > max => self.out_of_range(number, max, "less"),
            number if number.fract() != 0.0 => self.expected("a whole number"),
            number => Some(number as i64),
        }
    }

    fn out_of_range<T>(&self, number: f64, bound: impl std::fmt::Display, side: &str) -> Option<T> {
        let number = if number.abs() < 1e16 { number.to_string() } else { format!("{number:e}") };
        self.fail(format!("{number} is out of range: it must be {bound} or {side}"))
    }

    pub fn numbers<const N: usize>(&self, range: RangeInclusive<f64>) -> Option<[f32; N]> {
        match self.value {
            Value::List(items) if items.len() == N => {
                let read: [_; N] =
                    std::array::from_fn(|i| Self { value: &items[i], ..self.clone() }.number(range.clone()));
                read.iter().all(Option::is_some).then(|| read.map(|number| number.unwrap_or_default() as f32))
            }
            Value::List(items) if items.len() > N && items.iter().all(Value::is_number) => self.fail(
                format!("expected {N} numbers, found {}; a decimal comma? Write 0.5, not 0,5", items.len()),
            ),
            _ => self.expected(&format!("a list of {N} numbers")),
        }
    }

    pub fn coordinates<const N: usize>(&self) -> Option<[f32; N]> {
        self.numbers((-FURTHEST).into()..=FURTHEST.into())
    }

    pub fn vector(&self) -> Option<Vec3> {
        self.coordinates().map(Vec3::from)
    }
}
