//! How a result is shown: its status, told apart by whether it fails the run.

use std::collections::BTreeMap;
use std::fmt;

use crate::{FailOn, RuleResult, Status, Verdict};

/// In the order in which a reader wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Fail,
    /// The baseline lists it, and it passes.
    Stale,
    Error,
    /// A failure below `--fail-on`.
    Warning,
    Known,
    Untested,
    Pass,
    NotApplicable,
}

impl Mark {
    pub fn of(result: &RuleResult, fail_on: FailOn) -> Self {
        match result.status {
            Status::Fail if result.fails_run(fail_on) => Self::Fail,
            Status::Fail => Self::Warning,
            Status::Pass if result.is_stale() => Self::Stale,
            Status::Pass => Self::Pass,
            Status::Error => Self::Error,
            Status::Known => Self::Known,
            Status::Untested => Self::Untested,
            Status::NotApplicable => Self::NotApplicable,
        }
    }

    /// There is something to read about it.
    pub fn is_finding(self) -> bool {
        self <= Self::Known
    }

    /// Its name in the style sheet.
    pub fn key(self) -> &'static str {
        self.words().0
    }

    pub fn label(self) -> &'static str {
        self.words().1
    }

    pub fn emoji(self) -> &'static str {
        self.words().2
    }

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Fail => ("fail", "failed", "❌"),
            Self::Stale => ("stale", "stale in the baseline", "♻️"),
            Self::Error => ("error", "not set up", "⛔"),
            Self::Warning => ("warning", "advisory", "⚠️"),
            Self::Known => ("known", "known", "📌"),
            Self::Untested => ("untested", "untested", "❔"),
            Self::Pass => ("pass", "passed", "✅"),
            Self::NotApplicable => ("not-applicable", "not applicable", "➖"),
        }
    }
}

impl Verdict {
    /// The mark whose colour and sign stand for it.
    pub(super) fn mark(self) -> Mark {
        match self {
            Self::Pass => Mark::Pass,
            Self::Partial => Mark::Untested,
            Self::Incomplete => Mark::Error,
            Self::Fail => Mark::Fail,
        }
    }
}

/// How many results have each mark.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally(BTreeMap<Mark, usize>);

impl Tally {
    /// The marks that occur, worst first.
    pub fn counts(&self) -> impl Iterator<Item = (Mark, usize)> {
        self.0.iter().map(|(mark, count)| (*mark, *count))
    }

    pub fn count(&self, mark: Mark) -> usize {
        self.0.get(&mark).copied().unwrap_or(0)
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn worst(&self) -> Mark {
        self.0.keys().next().copied().unwrap_or(Mark::NotApplicable)
    }

    /// The worst mark, and on how many subjects if not on all: `2 of 9 failed`.
    pub fn brief(&self) -> String {
        let (worst, judged) = (self.worst(), self.total() - self.count(Mark::NotApplicable));
        match self.count(worst) {
            count if count < judged => format!("{count} of {judged} {}", worst.label()),
            _ => worst.label().into(),
        }
    }
}

impl FromIterator<Mark> for Tally {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        let mut counts = BTreeMap::new();
        for mark in marks {
            *counts.entry(mark).or_default() += 1;
        }
        Self(counts)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.counts().map(|(mark, count)| format!("{count} {}", mark.label())).collect();
        formatter.write_str(&if counts.is_empty() { "no results".into() } else { counts.join(", ") })
    }
}
