//! Several gateways in one table: a column for each report, a row for each rule.

use std::collections::{BTreeMap, BTreeSet};

use super::mark::Tally;
use super::outline::Outline;
use crate::words::printable;
use crate::{Level, Part, Verdict};

/// Reports set side by side.
pub struct SideBySide {
    pub(super) columns: Vec<Column>,
    /// The rows of each profile, by rule id.
    pub(super) profiles: BTreeMap<String, BTreeMap<String, Row>>,
}

pub(super) struct Column {
    /// The report's own name, since two reports may be about one product.
    pub name: String,
    pub title: String,
    pub verdict: Verdict,
    pub profiles: BTreeMap<String, Verdict>,
    pub tally: Tally,
    pub cautions: Vec<String>,
}

pub(super) struct Row {
    pub title: String,
    pub level: Level,
    /// One per column; none where the rule did not run.
    pub cells: Vec<Option<Tally>>,
}

impl SideBySide {
    pub fn new(parts: &[Part]) -> Self {
        let mut table = Self { columns: Vec::new(), profiles: BTreeMap::new() };
        for (index, Part { name, report }) in parts.iter().enumerate() {
            let outline = Outline::new(report);
            for rule in &outline.rules {
                let blank = || Row { title: rule.title().into(), level: rule.level, cells: vec![None; parts.len()] };
                let rows = table.profiles.entry(rule.profile.into()).or_default();
                rows.entry(rule.id.into()).or_insert_with(blank).cells[index] = Some(rule.tally.clone());
            }
            table.columns.push(Column {
                name: printable(name),
                title: outline.title(),
                verdict: report.verdict,
                profiles: report.profiles.clone(),
                tally: outline.tally(),
                cautions: outline.cautions(),
            });
        }
        table
    }
}

impl Row {
    /// The gateways that ran the rule did not all fare alike.
    pub fn differs(&self) -> bool {
        self.cells.iter().flatten().map(Tally::worst).collect::<BTreeSet<_>>().len() > 1
    }

    pub fn has_finding(&self) -> bool {
        self.cells.iter().flatten().any(|tally| tally.worst().is_finding())
    }
}
