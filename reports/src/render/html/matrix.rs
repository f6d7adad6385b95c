//! The grid of rules against tools.

use std::collections::BTreeMap;

use crate::render::mark::Mark;
use crate::render::outline::{Entry, Outline, Rule};

/// Past this many columns a grid is no longer read at a glance. The tools that fared worst are kept.
const MOST_TOOLS: usize = 150;

pub(super) struct Matrix<'a> {
    pub server: Option<&'a str>,
    pub tools: Vec<&'a str>,
    pub left_out: usize,
    pub rows: Vec<Row<'a>>,
}

pub(super) struct Row<'a> {
    pub rule: &'a Rule<'a>,
    /// One per tool.
    pub cells: Vec<Option<&'a Entry<'a>>>,
}

type ByTool<'a> = BTreeMap<&'a str, &'a Entry<'a>>;

impl<'a> Matrix<'a> {
    pub fn per_server(outline: &'a Outline<'a>) -> Vec<Self> {
        let tools = outline.report.tool_names();
        let mut servers = BTreeMap::<_, BTreeMap<usize, ByTool>>::new();
        for (place, rule) in outline.rules.iter().enumerate() {
            for entry in rule.entries.iter().filter(|entry| tools.contains(entry.result.subject.as_str())) {
                let rows = servers.entry(entry.result.server.as_deref()).or_default();
                rows.entry(place).or_default().entry(&entry.result.subject).or_insert(entry);
            }
        }
        let matrix = |(server, rows): (_, BTreeMap<usize, ByTool<'a>>)| {
            Self::new(server, rows.into_iter().map(|(place, cells)| (&outline.rules[place], cells)).collect())
        };
        servers.into_iter().map(matrix).collect()
    }

    fn new(server: Option<&'a str>, rows: Vec<(&'a Rule<'a>, ByTool<'a>)>) -> Self {
        let mut worst = BTreeMap::<&str, Mark>::new();
        for (tool, entry) in rows.iter().flat_map(|(_, cells)| cells) {
            worst.entry(tool).and_modify(|mark| *mark = entry.mark.min(*mark)).or_insert(entry.mark);
        }
        let mut tools: Vec<_> = worst.keys().copied().collect();
        tools.sort_by_key(|tool| worst[tool]);
        tools.truncate(MOST_TOOLS);
        tools.sort_unstable();
        let row =
            |(rule, cells): (_, ByTool<'a>)| Row { rule, cells: tools.iter().map(|t| cells.get(t).copied()).collect() };
        Self { server, rows: rows.into_iter().map(row).collect(), left_out: worst.len() - tools.len(), tools }
    }
}
