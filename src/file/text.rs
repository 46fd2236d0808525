//! From a path to bytes, to text, to a value.

use std::{borrow::Cow, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::Deserialize;

use super::{
    Problem, Value,
    limits::{LARGEST_FILE, check_count},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Ron,
    Json,
}

impl Format {
    pub fn of_text(text: &str) -> Self {
        if text.trim_start().starts_with('{') { Self::Json } else { Self::Ron }
    }

    pub fn of(path: &Path) -> Result<Self, Problem> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "ron" => Ok(Self::Ron),
            Some(extension) if extension == "json" => Ok(Self::Json),
            _ => Err(Problem::error(path.display(), "the name must end in .ron or .json")),
        }
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let failed = |cause: std::io::Error| Problem::error(path.display(), format!("cannot be read: {cause}"));
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(Problem::error(path.display(), "is not a file"));
    }
    if metadata.len() > LARGEST_FILE << 20 {
        return Err(Problem::error(path.display(), format!("is over the limit of {LARGEST_FILE} MiB")));
    }
    std::fs::read(path).map_err(failed)
}

pub(crate) fn read_value(path: &Path) -> Result<Value, Problem> {
    let file = path.display().to_string();
    let bytes = read_bytes(path)?;
    parse(&file, &decode(&file, &bytes)?, Format::of(path)?)
}

/// Reads UTF-8 or UTF-16, with or without a byte-order mark.
pub(crate) fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Problem> {
    // A byte-order mark overrides this. Without one, UTF-16 has a zero byte in its first character.
    let assumed = match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_malformed) = assumed.decode(bytes);
    if is_malformed && encoding != UTF_8 {
        return Err(Problem::error(file, "is broken UTF-16; save it as UTF-8"));
    }
    if is_malformed {
        let line = bytes[..Encoding::utf8_valid_up_to(bytes)].split(|&byte| byte == b'\n').count();
        return Err(Problem::error(format!("{file}:{line}"), "is not UTF-8 text; save it as UTF-8"));
    }
    if !text.contains('\r') && !text.starts_with('\u{feff}') {
        return Ok(text);
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").into())
}

pub(crate) fn parse(file: &str, text: &str, format: Format) -> Result<Value, Problem> {
    if text.trim().is_empty() {
        return Err(Problem::error(format!("{file}:1:1"), "the file is empty"));
    }
    check_count(text.as_bytes()).map_err(|cause| Problem::error(file, cause))?;
    // A `Value` limits its own depth, alike for both.
    let parsed = match format {
        Format::Ron => ron::Options::default()
            .without_recursion_limit()
            .from_str(text)
            .map_err(|cause| (cause.span.end.line, cause.span.end.col, cause.code.to_string())),
        Format::Json => parse_json(text).map_err(|cause| {
            let message = cause.to_string();
            (cause.line(), cause.column(), message.split(" at line ").next().unwrap_or_default().to_owned())
        }),
    };
    parsed.map_err(|(line, column, mut message)| {
        if let Some(hint) =
            text.lines().nth(line.saturating_sub(1)).and_then(|line| likely_cause(line, format))
        {
            message = format!("{message} ({hint})");
        }
        Problem::error(format!("{file}:{line}:{}", column.max(1)), message)
    })
}

fn parse_json(text: &str) -> serde_json::Result<Value> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let value = Value::deserialize(&mut parser)?;
    parser.end().map(|()| value.of_json())
}

/// A slip of the pen on a line that did not parse.
fn likely_cause(line: &str, format: Format) -> Option<String> {
    let unquoted: String = line.split('"').step_by(2).collect();
    let in_json = |words: &[&str]| format == Format::Json && words.iter().any(|word| unquoted.contains(word));
    let slips = [
        (line.contains(['“', '”']), "write straight quotes, not curly ones"),
        (line.trim_start().starts_with("```"), "remove the Markdown fence"),
        (in_json(&["//", "/*", "#"]), "JSON has no comments; RON does"),
        (in_json(&["NaN", "Infinity"]), "a number must be finite"),
    ];
    if let Some((_, cause)) = slips.into_iter().find(|(is_so, _)| *is_so) {
        return Some(cause.to_owned());
    }
    line.split(':').skip(1).find_map(|value| {
        let (whole, rest) = value.trim_start().split_once(',')?;
        let fraction = &rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())];
        let is_number = whole.parse::<i64>().is_ok() && !fraction.is_empty();
        is_number.then(|| format!("a decimal comma? Write {whole}.{fraction}"))
    })
}
