//! The policy grid: which identity has which tool, and whether it should.

use std::collections::{BTreeMap, BTreeSet};

use crate::Grid;

pub(super) struct Policy {
    pub tools: Vec<String>,
    /// Each identity, with a cell per tool.
    pub rows: Vec<(String, Vec<Option<Cell>>)>,
}

pub(super) struct Cell {
    /// The class that colours it.
    pub class: &'static str,
    pub about: String,
}

impl Policy {
    pub fn new(grid: &Grid) -> Option<Self> {
        let tools: BTreeSet<_> = grid.values().flat_map(BTreeMap::keys).collect();
        let cells = |row: &BTreeMap<String, _>| tools.iter().map(|tool| row.get(*tool).map(Cell::new)).collect();
        let rows = grid.iter().map(|(identity, row)| (identity.clone(), cells(row))).collect();
        (!tools.is_empty()).then(|| Self { tools: tools.into_iter().cloned().collect(), rows })
    }
}

impl Cell {
    fn new(flags: &BTreeMap<String, Option<bool>>) -> Self {
        let [listed, callable, expected] = ["listed", "callable", "expected"].map(|name| *flags.get(name)?);
        let seen = || [listed, callable].into_iter().flatten();
        let class = match expected {
            Some(expected) if seen().any(|has| has != expected) => "fail",
            _ if seen().any(|has| has) => "granted",
            _ if seen().next().is_some() => "withheld",
            _ => "untested",
        };
        let words = [(listed, "listed"), (callable, "callable"), (expected, "expected")];
        let said =
            words.iter().filter_map(|(flag, word)| Some(format!("{}{word}", if (*flag)? { "" } else { "not " })));
        Self { class, about: said.collect::<Vec<_>>().join(", ") }
    }
}
