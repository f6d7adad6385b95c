//! The policy grid, which rules record cell by cell.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Report;

pub(crate) const NOTE: &str = "grid";

/// By row (an identity), column (a tool) and flag (`listed`, `callable`, `expected`). `None` is "not known".
pub type Grid = BTreeMap<String, BTreeMap<String, BTreeMap<String, Option<bool>>>>;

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
