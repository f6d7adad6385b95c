//! The refusal of an argument that a tool does not take.

use super::Listed;
use crate::scada::faults::{Faults, Mistake};
use crate::scada::refusal::{Cause, Refusal, quoted};

const LONGEST_TYPO: usize = 64;

/// What callers write in place of an argument, beside its typos.
const SYNONYMS: [(&str, &[&str]); 5] = [
    ("contains", &["search", "filter", "query", "match", "grep"]),
    ("tool", &["name", "toolname", "tool_name"]),
    ("arguments", &["args", "params", "parameters", "input"]),
    ("sql", &["query", "statement"]),
    ("maxRows", &["limit", "rows"]),
];

pub(super) fn refusal(tool: &Listed, name: &str, faults: Faults) -> Refusal {
    if faults.has(Mistake::UnknownArgumentUnexplained) {
        return Cause::InvalidArguments.refusal("Invalid request.", "Check it and try again.");
    }
    let is_silent = faults.has(Mistake::SuggestionMissingInOneTool) && tool.spec.name == "db_query";
    let intended = synonym(tool, name, faults).or_else(|| nearest(tool, name)).filter(|_| !is_silent);
    let suggestion = intended.map(|intended| format!("Did you mean `{intended}`? ")).unwrap_or_default();
    let most = if faults.has(Mistake::AcceptedNamesCut) { 4 } else { usize::MAX };
    let accepted: Vec<_> = tool.declared().take(most).map(|name| format!("`{name}`")).collect();
    let remedy = match accepted.as_slice() {
        [] => "Leave it out: nothing is accepted here.".into(),
        names => format!("{suggestion}Use only: {}.", names.join(", ")),
    };
    Cause::InvalidArguments.refusal(format!("Unknown argument {}.", quoted(name)), remedy)
}

fn synonym<'a>(tool: &Listed, name: &str, faults: Faults) -> Option<&'a str> {
    let name = name.to_lowercase();
    let is_offered = |meant: &str| tool.spec.input["properties"].get(meant).is_some();
    let is_forgotten = |meant: &str| faults.has(Mistake::LogsSuggestTyposOnly) && meant == "contains";
    let found =
        SYNONYMS.iter().find(|(meant, others)| others.contains(&&*name) && is_offered(meant) && !is_forgotten(meant));
    found.map(|(meant, _)| tool.dialect.argument(meant))
}

fn nearest<'a>(tool: &'a Listed, name: &str) -> Option<&'a str> {
    let folded = |name: &str| {
        name.chars().filter(char::is_ascii_alphanumeric).take(LONGEST_TYPO).collect::<String>().to_lowercase()
    };
    let name = folded(name);
    let distances = tool.declared().map(|declared| (strsim::damerau_levenshtein(&name, &folded(declared)), declared));
    distances.filter(|(distance, declared)| *distance <= declared.len().div_ceil(3)).min().map(|(_, declared)| declared)
}
