//! The markers of a glTF node, from its name and its custom properties.

use std::path::Path;

use heck::ToSnakeCase;

use crate::{
    file::{Findings, Node, Problem, Severity, Value, find_spelling},
    module::{Marker, PlacedMarker},
};

pub(super) fn markers_of(
    node: &gltf::Node,
    known: &[Marker],
    path: &Path,
    findings: &Findings,
) -> Vec<PlacedMarker> {
    let name = node.name().unwrap_or_default();
    let extras = node.extras().as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
    let properties = match extras.map(Value::of_json) {
        Some(Value::Map(properties)) => properties,
        _ => Vec::new(),
    };
    let words = format!("_{}_", name.replace(|c: char| c.is_ascii_digit(), " ").to_snake_case());
    let tags: Vec<_> = suffixes(name).chain(properties.iter().flat_map(tags_in)).collect();
    let find = |marker: &Marker| {
        let is_it = |written: &str| find_spelling(written, &[marker.name]).is_some();
        let is_switch = |value: &Value| marker.is_tag() && matches!(value, Value::Flag(_) | Value::Number(_));
        let valued =
            properties.iter().find(|(key, value)| marker.is_key() && is_it(key) && !is_switch(value));
        if let Some((key, value)) = valued {
            // Another program may have its own use for the key, so a wrong value is no error.
            let own = Findings::default();
            let read = marker.read(&Node::root(value, key, &own));
            return own
                .conclude(read, Severity::Warning)
                .inspect_err(|cause| {
                    let place = format!("{}: {name}", path.display());
                    findings.add(Problem::new(Severity::Warning, place, format!("{cause}; it is left out")));
                })
                .ok()
                .map(|(placed, _)| placed);
        }
        let is_word = marker.is_named_by_word && words.contains(&format!("_{}_", marker.name));
        (marker.is_tag() && (is_word || tags.iter().copied().any(is_it))).then(|| marker.place())
    };
    known.iter().filter_map(find).collect()
}

/// What follows each hyphen of a name such as `Fence-rail.001`, without Blender's number.
fn suffixes(name: &str) -> impl Iterator<Item = &str> {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '_' | ' ')).split('-').skip(1)
}

/// The names that a property gives: as `"ladder": true`, or under `"tags"`.
fn tags_in((key, value): &(String, Value)) -> Vec<&str> {
    fn text(value: &Value) -> Option<&str> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
    match value {
        Value::List(items) if key == "tags" => items.iter().filter_map(text).collect(),
        Value::Text(items) if key == "tags" => items.split(',').collect(),
        Value::Flag(true) => vec![key],
        Value::Number(number) if *number != 0.0 => vec![key],
        _ => Vec::new(),
    }
}
