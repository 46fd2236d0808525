//! Paths of models, on disk or among the assets. They are joined by their text alone, as Bevy joins asset paths.

use std::path::Path;

/// The path of `file`, which is written from `folder`.
pub(super) fn joined(folder: &str, file: &str) -> String {
    let is_whole = file.contains("://") || Path::new(file).is_absolute() || folder.is_empty();
    let path = if is_whole { file.to_owned() } else { format!("{folder}/{file}") }.replace('\\', "/");
    let start = path.find("://").map_or(path.len() - path.trim_start_matches('/').len(), |source| source + 3);
    let mut parts = Vec::new();
    for part in path[start..].split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{}{}", &path[..start], parts.join("/"))
}

/// A file on disk, from the root.
#[cfg(feature = "cli")]
pub(crate) fn absolute(path: &Path) -> String {
    joined("", &std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).to_string_lossy())
}

/// The way to `target` from the folder of `file`. Both are [`absolute`].
#[cfg(feature = "editor")]
pub(crate) fn relative(target: &str, file: &str) -> String {
    let (to, mut from) = (Vec::from_iter(target.split('/')), Vec::from_iter(file.split('/')));
    from.pop();
    match to.iter().zip(&from).take_while(|(a, b)| a == b).count() {
        0 => target.to_owned(),
        shared => [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/"),
    }
}
