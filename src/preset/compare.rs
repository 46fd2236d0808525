//! The values in which two presets differ.

use heck::ToTitleCase;

use super::Preset;
use crate::file::{Format, Value};

pub(crate) struct Difference {
    /// Such as "Jump: Height".
    pub label: String,
    /// As each has it. A dash is for what it lacks.
    pub values: [String; 2],
}

impl Preset {
    pub(crate) fn differences(&self, other: &Self) -> Vec<Difference> {
        let mut found = Vec::new();
        compare(&[], [Some(&self.to_value()), Some(&other.to_value())], &mut found);
        found
    }
}

fn entries(value: Option<&Value>) -> &[(String, Value)] {
    if let Some(Value::Map(entries)) = value { entries } else { &[] }
}

fn compare(path: &[&str], values: [Option<&Value>; 2], found: &mut Vec<Difference>) {
    let is_group =
        |value: Option<&Value>| matches!(value, Some(Value::Map(_))) || (value.is_none() && path.len() == 1);
    if values[0] == values[1] {
        return;
    }
    if !values.into_iter().all(is_group) {
        let words = path.iter().filter(|word| **word != "modules").map(|word| word.to_title_case());
        let text = |value: Option<&Value>| match value {
            None => "–".to_owned(),
            Some(Value::Map(_)) => "yes".to_owned(),
            Some(Value::Text(text)) => text.clone(),
            Some(other) => other.to_text(Format::Ron).split_whitespace().collect::<Vec<_>>().join(" "),
        };
        return found.push(Difference { label: Vec::from_iter(words).join(": "), values: values.map(text) });
    }
    let groups = values.map(entries);
    let get =
        |side: usize, key: &str| groups[side].iter().find(|(own, _)| own == key).map(|(_, value)| value);
    for (key, _) in groups[0].iter().chain(groups[1].iter().filter(|(key, _)| get(0, key).is_none())) {
        compare(&[path, &[key.as_str()]].concat(), [get(0, key), get(1, key)], found);
    }
}
