//! Grades tool definitions by a published rubric (`docs/lint.md`). It is a deterministic heuristic, and calls no tool.

mod behaviour;
mod bounds;
mod definition;
mod description;
mod naming;
mod parameters;
mod prose;
mod rubric;
mod schemas;
#[cfg(test)]
mod tests;
mod words;

use serde::Serialize;
use serde_json::Value;

use definition::Tool;
use rubric::Flaw;
pub use rubric::{Area, CHECKS, Criterion, Grade, Score};

/// What the rubric makes of one server's tools.
#[derive(Debug, Serialize)]
pub struct Review {
    /// The mean of the tools' scores; none if there are no tools.
    pub server: Option<Score>,
    pub tools: Vec<ToolScore>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct ToolScore {
    pub name: String,
    #[serde(flatten)]
    pub score: Score,
}

/// Points that one tool lost, and what to write to win them back.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub tool: String,
    /// The tool's place in the list, since names need not be unique.
    pub index: usize,
    /// One of [`CHECKS`].
    pub check: &'static str,
    pub criterion: &'static str,
    pub area: Area,
    pub points: u32,
    pub message: String,
    pub fix: String,
}

/// Judges the definitions of a `tools/list` reply.
pub fn review(definitions: &[Value]) -> Review {
    let tools: Vec<Tool> = definitions.iter().map(Tool::new).collect();
    let names = naming::Names::of(&tools);
    let descriptions = description::Descriptions::of(&tools);
    let (mut scores, mut findings) = (Vec::new(), Vec::new());
    for (index, tool) in tools.iter().enumerate() {
        let flaws = [
            descriptions.flaws(tool),
            schemas::flaws(tool),
            parameters::flaws(tool),
            behaviour::flaws(tool),
            bounds::flaws(tool),
            names.flaws(tool),
        ];
        let charged = charge(tool.name, index, flaws.into_iter().flatten());
        let lost = charged.iter().map(|finding| finding.points).sum();
        scores.push(ToolScore { name: tool.name.to_owned(), score: Score::after_losing(lost) });
        findings.extend(charged);
    }
    Review { server: Score::mean(scores.iter().map(|tool| tool.score)), tools: scores, findings }
}

/// Prices one tool's flaws, so that no area loses more than it is worth.
fn charge(tool: &str, index: usize, flaws: impl Iterator<Item = Flaw>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut left = Area::ALL.map(Area::points);
    for Flaw { criterion, points, message, fix } in flaws {
        let Criterion { id, check, area, .. } = criterion;
        let points = points.min(left[area as usize]);
        left[area as usize] -= points;
        findings.push(Finding { tool: tool.to_owned(), index, check, criterion: id, area, points, message, fix });
    }
    findings.sort_by_key(|finding| finding.area);
    findings
}
