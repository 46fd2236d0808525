//! Writing a value as a person would lay it out.

use super::{Format, Value};

/// A group or a list that fits in this many characters stays on one line.
const LINE_WIDTH: usize = 100;

/// The groups whose keys are a user's names, not fields.
const BY_NAME: [&str; 9] =
    ["modules", "meters", "rules", "modifiers", "cost", "drain", "buttons", "clips", "bones"];

impl Value {
    /// The text of a whole file.
    pub fn to_text(&self, format: Format) -> String {
        self.lay_out(format, "", Some(0)) + "\n"
    }

    /// With no `depth`, all on one line.
    fn lay_out(&self, format: Format, key: &str, depth: Option<usize>) -> String {
        let quoted = |text: &str| match format {
            Format::Ron => ron::to_string(text).unwrap_or_default(),
            Format::Json => serde_json::to_string(text).unwrap_or_default(),
        };
        let is_listing = matches!(
            key,
            "modules"
                | "meters"
                | "rules"
                | "modifiers"
                | "pieces"
                | "stations"
                | "goals"
                | "characters"
                | "input"
        );
        if let Some(depth) = depth.filter(|&depth| depth > 0 && !is_listing) {
            let line = self.lay_out(format, key, None);
            if 4 * depth + key.len() + line.len() <= LINE_WIDTH {
                return line;
            }
        }
        let inner = depth.map(|depth| depth + 1);
        let is_word = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_lowercase())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let (open, items, close): (_, Vec<_>, _) = match self {
            Self::Null | Self::Bare if format == Format::Json => return "null".to_owned(),
            Self::Null => return "None".to_owned(),
            Self::Bare => return "()".to_owned(),
            Self::Flag(flag) => return flag.to_string(),
            Self::Number(number) if number.abs() < 1e15 => return number.to_string(),
            Self::Number(number) => return format!("{number:e}"),
            Self::Text(text) => return quoted(text),
            Self::List(items) => {
                ("[", items.iter().map(|item| item.lay_out(format, "", inner)).collect(), "]")
            }
            Self::Map(entries) => {
                let is_struct = format == Format::Ron
                    && !BY_NAME.contains(&key)
                    && entries.iter().all(|(name, _)| is_word(name));
                let entry = |(name, value): &(String, Self)| {
                    format!(
                        "{}: {}",
                        if is_struct { name.clone() } else { quoted(name) },
                        value.lay_out(format, name, inner)
                    )
                };
                let (open, close) = if is_struct { ("(", ")") } else { ("{", "}") };
                (open, entries.iter().map(entry).collect(), close)
            }
        };
        match depth.filter(|_| !items.is_empty()) {
            None => format!("{open}{}{close}", items.join(", ")),
            Some(depth) => {
                let (indent, last) = ("    ".repeat(depth), if format == Format::Ron { "," } else { "" });
                format!(
                    "{open}\n{indent}    {}{last}\n{indent}{close}",
                    items.join(&format!(",\n{indent}    "))
                )
            }
        }
    }
}
