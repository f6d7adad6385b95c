//! The grid of identities against tools. Those that are treated alike share a column or a row, so that it stays small.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use anstyle::{AnsiColor, Style};
use gatevet_reports::{Access, Report, counted};
use indexmap::IndexMap;

use super::printable;

/// How many names a row or column spells out. A row with a finding spells out more.
const NAMES_SHOWN: usize = 3;
const WRONG_NAMES_SHOWN: usize = 20;
const MOST_ROWS: usize = 40;
const WIDEST_LABEL: usize = 44;
const WIDTH: usize = 120;

fn symbol(access: Access) -> char {
    match access {
        Access::Works => '#',
        Access::Listed => '+',
        Access::Refused => '-',
        Access::Unlisted => '.',
        Access::Missing => 'M',
        Access::Extra => 'L',
        Access::Runs => '!',
    }
}

fn painted(access: Access, width: usize) -> String {
    let style = if access.is_wrong() { AnsiColor::Red.on_default().bold() } else { Style::new() };
    format!("{style}{:width$}{style:#}", symbol(access))
}

/// Empty if the report has no grid.
pub fn render(report: &Report) -> String {
    let grid = report.grid();
    let tools: BTreeSet<&String> = grid.values().flat_map(BTreeMap::keys).collect();
    if tools.is_empty() {
        return String::new();
    }
    let columns = alike(grid.iter().map(|(identity, cells)| {
        (tools.iter().map(|tool| Access::of(cells.get(*tool))).collect::<Vec<_>>(), identity)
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
        let cells = marks.iter().zip(&headings).map(|(mark, heading)| painted(*mark, heading.chars().count() + gap));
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
    let used: BTreeSet<Access> = rows.keys().flatten().copied().collect();
    lines.extend(used.iter().map(|mark| format!("  {}{}", painted(*mark, 2), mark.meaning())));
    lines.join("\n")
}

fn is_wrong(marks: &[Access]) -> bool {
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
