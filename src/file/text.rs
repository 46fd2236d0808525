//! From a path to bytes, to text, to a value.

use std::{fs::File, io::Read, path::Path};

use super::{Problem, Value};

/// The largest file that is read, in MiB.
const LARGEST_FILE: u64 = 256;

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
    let mut bytes = Vec::new();
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

pub(crate) fn read_value(path: &Path) -> Result<Value, Problem> {
    let file = path.display().to_string();
    let bytes = read_bytes(path)?;
    parse(&file, &decode(&file, &bytes)?, Format::of(path)?)
}

/// Reads UTF-8 or UTF-16, with or without a byte-order mark.
pub(crate) fn decode(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
        text.ok()
            .filter(|_| rest.is_empty())
            .ok_or_else(|| Problem::error(file, "is broken UTF-16; save it as UTF-8"))
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => wide(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => wide(u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|cause| {
            let line = 1 + bytes[..cause.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            Problem::error(format!("{file}:{line}"), "is not UTF-8 text; save it as UTF-8")
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn parse(file: &str, text: &str, format: Format) -> Result<Value, Problem> {
    if text.trim().is_empty() {
        return Err(Problem::error(format!("{file}:1:1"), "the file is empty"));
    }
    let parsed = match format {
        Format::Ron => ron::from_str(text)
            .map_err(|cause| (cause.span.end.line, cause.span.end.col, cause.code.to_string())),
        Format::Json => serde_json::from_str(text).map_err(|cause| {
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
