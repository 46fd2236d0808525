//! What is wrong with a file: where, and how to fix it.

use std::{borrow::Cow, cell::RefCell, fmt};

/// The most letters of a problem's place, and of its message. Either may quote a text of any length.
const LONGEST: usize = 4000;

/// At most so many letters of a text.
pub(super) fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]).into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Warning,
    /// An error to the command line. A game and the editor go on, since it may be another game's own.
    UnknownModule,
    Error,
}

/// One thing that is wrong with a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub(crate) severity: Severity,
    /// The file, and the place in it.
    place: String,
    message: String,
}

impl Problem {
    pub(crate) fn new(severity: Severity, place: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self {
            severity,
            place: shortened(&place.to_string(), LONGEST).into(),
            message: shortened(&message.to_string(), LONGEST).into(),
        }
    }

    pub(crate) fn error(place: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, place, message)
    }

    /// Whether the file works all the same.
    pub fn is_warning(&self) -> bool {
        self.severity == Severity::Warning
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// Everything that is wrong with a file, one to a line when displayed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Problems(pub(crate) Vec<Problem>);

impl Problems {
    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter()
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Problems {}

/// Collects problems, so that one reading reports them all.
#[derive(Default)]
pub(crate) struct Findings(RefCell<Vec<Problem>>);

impl Findings {
    /// More than a person reads. It keeps a file of a million faults quick.
    const MOST: usize = 200;

    pub fn add(&self, problem: Problem) {
        let mut problems = self.0.borrow_mut();
        let alike = problems.iter().filter(|known| known.severity == problem.severity).count();
        if alike < Self::MOST && !problems.contains(&problem) {
            problems.push(problem);
        } else if alike == Self::MOST && !problems.contains(&problem) {
            let message = format!("has a problem too, but only the first {} are listed", Self::MOST);
            problems.push(Problem { message, ..problem });
        }
    }

    /// The value, or `None` with the problem noted.
    pub fn note<T>(&self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    /// What was read and its warnings, unless anything is worse than `tolerated`.
    pub fn conclude<T>(self, read: Option<T>, tolerated: Severity) -> Result<(T, Problems), Problems> {
        let problems = Problems(self.0.into_inner());
        match read {
            Some(read) if problems.iter().all(|problem| problem.severity as u8 <= tolerated as u8) => {
                Ok((read, problems))
            }
            _ => Err(problems),
        }
    }
}
