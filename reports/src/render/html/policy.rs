//! The policy grid: which identity has which tool, and whether it should.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Access, Grid};

pub(super) struct Policy {
    pub tools: Vec<String>,
    /// Each identity, with a cell per tool.
    pub rows: Vec<(String, Vec<Access>)>,
}

impl Policy {
    pub fn new(grid: &Grid) -> Option<Self> {
        let tools: BTreeSet<_> = grid.values().flat_map(BTreeMap::keys).collect();
        let cells = |row: &BTreeMap<String, _>| tools.iter().map(|tool| Access::of(row.get(*tool))).collect();
        let rows = grid.iter().map(|(identity, row)| (identity.clone(), cells(row))).collect();
        (!tools.is_empty()).then(|| Self { tools: tools.into_iter().cloned().collect(), rows })
    }

    /// The kinds of cell that occur.
    pub fn legend(&self) -> BTreeSet<Access> {
        self.rows.iter().flat_map(|(_, cells)| cells).copied().collect()
    }
}

impl Access {
    /// Its name in the style sheet.
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Works => "granted",
            Self::Listed => "listed",
            Self::Refused => "withheld",
            Self::Unlisted => "untested",
            Self::Missing | Self::Extra | Self::Runs => "fail",
        }
    }
}
