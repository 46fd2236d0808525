//! What a node's name and its custom properties say of it.

use heck::ToSnakeCase;

use crate::{
    file::{Findings, Node, Problem, Severity, Value, is_same_name},
    module::{Marker, PlacedMarker},
};

/// Words that say that a node is not what the next word names.
const DENIALS: [&str; 3] = ["not", "non", "no"];

/// A node's name and properties, ready to be asked about each marker.
pub(super) struct Labels<'a> {
    name: &'a str,
    /// The words of the name, each between underscores.
    words: String,
    properties: Vec<(String, Value)>,
}

/// That a node is something, or that it is not, whatever is above it.
pub(super) struct Claim<T> {
    pub value: Option<T>,
    pub is_from_name: bool,
}

impl<T> Claim<T> {
    /// For people: "water, by its name".
    pub fn describe(&self, name: &str) -> String {
        let denial = if self.value.is_some() { "" } else { "not " };
        format!("{denial}{name}, by {}", if self.is_from_name { "its name" } else { "a property" })
    }
}

impl<'a> Labels<'a> {
    pub fn new(name: &'a str, mut properties: Vec<(String, Value)>) -> Self {
        let words = format!("_{}_", name.replace(|c: char| c.is_ascii_digit(), " ").to_snake_case());
        // Blender has no type for a map, so that is written as text.
        for (_, value) in &mut properties {
            if let Value::Text(text) = value
                && text.trim_start().starts_with(['[', '{'])
                && let Ok(written) = serde_json::from_str(text)
            {
                *value = Value::of_json(written);
            }
        }
        Self { name, words, properties }
    }

    /// Whether it has a tag: by a property, which settles it, or else by its name.
    pub fn tag(&self, tag: &str, is_named_by_word: bool) -> Option<Claim<()>> {
        let claim = |is_so: bool, is_from_name| Claim { value: is_so.then_some(()), is_from_name };
        let switch = self.property(tag).and_then(switch);
        let is_listed = || self.listed_tags().any(|listed| is_same_name(listed, tag)).then_some(true);
        let by_property = switch.or_else(is_listed).map(|is_so| claim(is_so, false));

        let has_word = |before: &str| is_named_by_word && self.words.contains(&format!("{before}_{tag}_"));
        let is_denied = DENIALS.iter().any(|denial| has_word(&format!("_{denial}")));
        let is_named = has_word("") || self.suffixes().any(|suffix| is_same_name(suffix, tag));
        by_property.or(is_named.then(|| claim(!is_denied, true)))
    }

    pub fn marker(&self, marker: &Marker, file: &str, findings: &Findings) -> Option<Claim<PlacedMarker>> {
        let given = self.property(marker.name);
        let is_switch = |value: &Value| {
            switch(value).is_some_and(|is_on| marker.is_tag() || !is_on && !value.is_number())
        };
        if let Some(value) = given.filter(|value| marker.is_key() && !is_switch(value)) {
            // Another program may have its own use for the key, so a wrong value is no error.
            let own = Findings::default();
            let read = marker.read(&Node::root(value, marker.name, &own));
            let read = own.conclude(read, Severity::Warning).inspect_err(|cause| {
                let place = format!("{file}: {}", self.name);
                findings.add(Problem::new(Severity::Warning, place, format!("{cause}; it is left out")));
            });
            return read.ok().map(|(placed, _)| Claim { value: Some(placed), is_from_name: false });
        }
        let Claim { value, is_from_name } = self.tag(marker.name, marker.is_named_by_word)?;
        (marker.is_tag() || value.is_none())
            .then(|| Claim { value: value.map(|()| marker.place()), is_from_name })
    }

    fn property(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|(key, _)| is_same_name(key, name)).map(|(_, value)| value)
    }

    /// What follows each hyphen of a name such as `Fence-rail.001`, without the number of a copy: up to the next
    /// hyphen, and up to the one after that.
    fn suffixes(&self) -> impl Iterator<Item = &str> {
        let name = self
            .name
            .trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '_' | ' ' | '(' | ')'));
        name.match_indices('-').flat_map(move |(at, _)| {
            let rest = &name[at + 1..];
            rest.match_indices('-').map(|(end, _)| end).chain([rest.len()]).take(2).map(|end| &rest[..end])
        })
    }

    /// For people, each label that seems meant for one of some tags, and does nothing. `is_used` tells those that it has.
    pub fn near_misses(&self, tags: &[&str], is_used: impl Fn(&str) -> bool) -> Vec<String> {
        let written = Vec::from_iter(
            self.suffixes()
                .chain(self.listed_tags())
                .chain(self.properties.iter().map(|(key, _)| key.as_str())),
        );
        let is_slip = |label: &str, tag: &str| {
            tag.len() > 4 && strsim::osa_distance(&label.trim().to_snake_case(), tag) == 1
        };
        let note = |tag: &&str| {
            let slip = written.iter().copied().chain(self.words.split('_')).find(|label| is_slip(label, tag));
            match slip {
                _ if self.suffixes().any(|it| is_same_name(it, tag)) => {
                    Some(format!("{tag} needs a value, so it must be a property"))
                }
                Some(label) => Some(format!("{label:?} does nothing; did you mean {tag:?}?")),
                None => self
                    .words
                    .ends_with(&format!("_{tag}_"))
                    .then(|| format!("not {tag}, unless its name ends in \"-{tag}\"")),
            }
        };
        tags.iter().filter(|tag| !is_used(tag) && self.property(tag).is_none()).filter_map(note).collect()
    }

    fn listed_tags(&self) -> impl Iterator<Item = &str> {
        let lists = self.properties.iter().filter(|(key, _)| is_same_name(key, "tags"));
        let items = lists.flat_map(|(_, list)| match list {
            Value::List(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        });
        items
            .filter_map(|item| if let Value::Text(text) = item { Some(text) } else { None })
            .flat_map(|text| text.split(','))
    }
}

/// A property that says yes or no, in any of the types that Blender offers.
fn switch(value: &Value) -> Option<bool> {
    match value {
        Value::Flag(flag) => Some(*flag),
        Value::Number(number) => Some(*number != 0.0),
        Value::Text(text) => match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        },
        _ => None,
    }
}
