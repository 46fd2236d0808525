//! Names from a save that no registry lists, such as a hold's kind, made to last as modules expect.
//!
//! They are never freed, so there is a limit to them.

use std::sync::{Mutex, PoisonError};

const MOST: usize = 1024;

fn keep<T: PartialEq + ?Sized + Sync>(
    known: &Mutex<Vec<&'static T>>,
    value: &T,
    copy: impl FnOnce() -> Box<T>,
) -> Option<&'static T> {
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = known.iter().find(|known| ***known == *value) {
        return Some(found);
    }
    let kept = (known.len() < MOST).then(|| &*Box::leak(copy()))?;
    known.push(kept);
    Some(kept)
}

/// None for a name that is too long, or one too many.
pub(crate) fn intern(name: &str) -> Option<&'static str> {
    const LONGEST: usize = 256;
    static NAMES: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    keep(&NAMES, Some(name).filter(|name| name.len() <= LONGEST)?, || name.into())
}

pub(super) fn intern_all(names: &[impl AsRef<str>]) -> Option<&'static [&'static str]> {
    static LISTS: Mutex<Vec<&[&str]>> = Mutex::new(Vec::new());
    let names: Vec<_> = names.iter().map(|name| intern(name.as_ref())).collect::<Option<_>>()?;
    keep(&LISTS, &names[..], || names[..].into())
}
