//! The policy grid, which rules record cell by cell.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Report;

pub(crate) const NOTE: &str = "grid";

/// By row (an identity), column (a tool) and flag (`listed`, `callable`, `expected`). `None` is "not known".
pub type Grid = BTreeMap<String, BTreeMap<String, BTreeMap<String, Option<bool>>>>;

/// What a cell of the grid amounts to. Those from `Missing` on are wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Access {
    Works,
    Listed,
    Refused,
    Unlisted,
    Missing,
    Extra,
    Runs,
}

impl Access {
    pub fn of(cell: Option<&BTreeMap<String, Option<bool>>>) -> Self {
        let flag = |name: &str| cell?.get(name).copied().flatten();
        match (flag("listed"), flag("callable"), flag("expected")) {
            (Some(true), _, Some(false)) => Self::Extra,
            (Some(false), _, Some(true)) => Self::Missing,
            (Some(false), Some(true), _) => Self::Runs,
            (_, Some(true), _) => Self::Works,
            (Some(true), _, _) => Self::Listed,
            (_, Some(false), _) => Self::Refused,
            _ => Self::Unlisted,
        }
    }

    pub fn is_wrong(self) -> bool {
        self >= Self::Missing
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Works => "listed, and a call worked",
            Self::Listed => "listed",
            Self::Refused => "hidden, and a call was refused",
            Self::Unlisted => "hidden; no call proved it",
            Self::Missing => "expected, but missing from the list",
            Self::Extra => "listed, but not expected",
            Self::Runs => "hidden, but a call worked",
        }
    }
}

impl Report {
    /// Every note named `grid`, laid over one another. A known flag is never replaced by an unknown one.
    pub fn grid(&self) -> Grid {
        let mut whole = Grid::new();
        let notes = self.results.iter().filter_map(|result| Grid::deserialize(result.notes.get(NOTE)?).ok());
        for (row, columns) in notes.flatten() {
            let row = whole.entry(row).or_default();
            for (column, flags) in columns {
                let cell = row.entry(column).or_default();
                for (flag, value) in flags {
                    let known = cell.entry(flag).or_default();
                    *known = value.or(*known);
                }
            }
        }
        whole
    }
}
