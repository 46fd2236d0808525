//! One thing that is wrong with a rulebook, and where.

use std::fmt;

use crate::file::Severity;

pub(crate) struct Fault {
    pub severity: Severity,
    /// The entry, such as `rules.Dash`.
    pub entry: String,
    /// The place in that entry, if it is not the whole.
    pub key: String,
    pub message: String,
    /// The condition that is unknown, if that is the fault.
    pub(super) condition: Option<String>,
}

impl Fault {
    pub(super) fn new(severity: Severity, entry: &str, key: &str, message: String) -> Self {
        Self { severity, entry: entry.to_owned(), key: key.to_owned(), message, condition: None }
    }

    pub fn place(&self) -> String {
        if self.key.is_empty() { self.entry.clone() } else { format!("{}.{}", self.entry, self.key) }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.message)
    }
}
