//! The grid of identities against tools. Those that are treated alike share a column or a row, so that it stays small.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use anstyle::{AnsiColor, Style};
use gatevet_reports::{Report, counted};
use indexmap::IndexMap;

use super::printable;

/// How many names a row or column spells out. A row with a finding spells out more.
const NAMES_SHOWN: usize = 3;
const WRONG_NAMES_SHOWN: usize = 20;
const MOST_ROWS: usize = 40;
const WIDEST_LABEL: usize = 44;
const WIDTH: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Mark {
    Works,
    Listed,
    Refused,
    Unlisted,
    Missing,
    Extra,
    Runs,
}

impl Mark {
    fn of(cell: Option<&BTreeMap<String, Option<bool>>>) -> Self {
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

    fn is_wrong(self) -> bool {
        self >= Self::Missing
    }

    fn symbol_and_meaning(self) -> (char, &'static str) {
        match self {
            Self::Works => ('#', "listed, and a call worked"),
            Self::Listed => ('+', "listed"),
            Self::Refused => ('-', "hidden, and a call was refused"),
            Self::Unlisted => ('.', "hidden; no call proved it"),
            Self::Missing => ('M', "expected, but missing from the list"),
            Self::Extra => ('L', "listed, but not expected"),
            Self::Runs => ('!', "hidden, but a call worked"),
        }
    }

    fn painted(self, width: usize) -> String {
        let style = if self.is_wrong() { AnsiColor::Red.on_default().bold() } else { Style::new() };
        format!("{style}{:width$}{style:#}", self.symbol_and_meaning().0)
    }
}

/// Empty if the report has no grid.
pub fn render(report: &Report) -> String {
    let grid = report.grid();
    let tools: BTreeSet<&String> = grid.values().flat_map(BTreeMap::keys).collect();
    if tools.is_empty() {
        return String::new();
    }
    let columns =
        alike(grid.iter().map(|(identity, cells)| {
            (tools.iter().map(|tool| Mark::of(cells.get(*tool))).collect::<Vec<_>>(), identity)
        }));
    let marks_of = |index: usize| columns.keys().map(|marks| marks[index]).collect::<Vec<_>>();
    let mut rows = alike(tools.iter().enumerate().map(|(index, tool)| (marks_of(index), *tool)));
    rows.sort_by_cached_key(|marks, _| !is_wrong(marks));

    let names: Vec<String> = columns.values().map(|names| summary(names, NAMES_SHOWN)).collect();
    let numbered = names.iter().map(|name| name.chars().count() + 2).sum::<usize>() + WIDEST_LABEL > WIDTH;
    let headings = if numbered { (1..=names.len()).map(|number| number.to_string()).collect() } else { names.clone() };
    let gap = if numbered { 1 } else { 2 };

    let identities = if grid.len() == 1 { "1 identity".into() } else { format!("{} identities", grid.len()) };
    let mut lines = vec![format!("Who has what: {identities}, {}", counted(tools.len(), "tool")), String::new()];
    let heading: String = headings.iter().map(|heading| format!("{heading}{:gap$}", "")).collect();
    lines.push(format!("  {}", heading.trim_end()));
    for (marks, tools) in rows.iter().take(MOST_ROWS) {
        let cells = marks.iter().zip(&headings).map(|(mark, heading)| mark.painted(heading.chars().count() + gap));
        let shown = if is_wrong(marks) { WRONG_NAMES_SHOWN } else { NAMES_SHOWN };
        lines.push(format!("  {}{}", cells.collect::<String>(), summary(tools, shown)));
    }
    let left_out: usize = rows.values().skip(MOST_ROWS).map(Vec::len).sum();
    if left_out > 0 {
        lines.push(format!("  and {left_out} more tools, which --report has"));
    }
    lines.push(String::new());
    if numbered {
        lines.extend(names.iter().zip(1..).map(|(name, number)| format!("  {number} is {name}")));
    }
    let used: BTreeSet<Mark> = rows.keys().flatten().copied().collect();
    lines.extend(used.iter().map(|mark| format!("  {}{}", mark.painted(2), mark.symbol_and_meaning().1)));
    lines.join("\n")
}

fn is_wrong(marks: &[Mark]) -> bool {
    marks.iter().any(|mark| mark.is_wrong())
}

fn alike<'a, K: Hash + Eq>(entries: impl Iterator<Item = (K, &'a String)>) -> IndexMap<K, Vec<&'a String>> {
    let mut groups: IndexMap<K, Vec<_>> = IndexMap::new();
    entries.for_each(|(marks, name)| groups.entry(marks).or_default().push(name));
    groups
}

fn summary(names: &[&String], most: usize) -> String {
    let shown: Vec<String> = names.iter().take(most).map(|name| printable(name).chars().take(80).collect()).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
