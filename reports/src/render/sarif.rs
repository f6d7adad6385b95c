//! SARIF 2.1.0, for code-scanning dashboards. It holds the findings, and no passes.

use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use super::mark::Mark;
use super::outline::{Entry, Outline, Rule};
use crate::words::printable;
use crate::{Level, Report};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const INCOMPLETE: &str = "gatevet.run-is-complete";
/// Dashboards refuse a result with no file, so one that has no rule file is put at the usual target file.
const USUAL_FILE: &str = "gatevet.yaml";

pub(super) fn log(report: &Report) -> Value {
    let outline = Outline::new(report);
    let mut rules: Vec<_> = outline.rules.iter().map(descriptor).collect();
    let mut results = Vec::new();
    for (index, rule) in outline.rules.iter().enumerate() {
        let shown = rule.entries.iter().filter(|e| e.mark.is_finding() || e.result.fails_run(report.fail_on));
        results.extend(shown.map(|entry| result(index, rule, entry)));
    }
    // Dashboards pass over `executionSuccessful`, and would show a run that was cut short as clean.
    if !report.complete {
        results.push(json!({
            "ruleId": INCOMPLETE,
            "ruleIndex": rules.len(),
            "level": "error",
            "message": message(&outline.cautions().join(" ")),
            "locations": [{"physicalLocation": place("", None)}],
            "suppressions": [],
        }));
        rules.push(json!({"id": INCOMPLETE, "shortDescription": message("The run is complete")}));
    }
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "gatevet", "version": report.gatevet, "rules": rules}},
            "invocations": [{"executionSuccessful": report.complete, "exitCode": report.exit_code()}],
            "results": results,
            "properties": {"verdict": report.verdict, "profiles": report.profiles, "run": outline.facts()},
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let or_title = |text: &str| message(if text.is_empty() { rule.title() } else { text });
    let level = match rule.level {
        Level::Must => "error",
        Level::Should => "warning",
        Level::May => "note",
    };
    json!({
        "id": rule.id,
        "shortDescription": message(rule.title()),
        "fullDescription": or_title(&rule.text.why),
        "help": or_title(&rule.text.fix),
        "defaultConfiguration": {"level": level},
        "properties": {"tags": [rule.profile]},
    })
}

fn result(index: usize, rule: &Rule, entry: &Entry) -> Value {
    let level = match (entry.mark, rule.level) {
        (Mark::Known, _) | (Mark::Warning, Level::May) => "note",
        (Mark::Warning, _) => "warning",
        _ => "error",
    };
    let suppression = entry.result.baseline.as_ref().filter(|_| entry.mark == Mark::Known).map(|listing| {
        json!({"kind": "external", "justification": listing.reason.as_deref().unwrap_or("Listed in the baseline.")})
    });
    json!({
        "ruleId": rule.id,
        "ruleIndex": index,
        "level": level,
        "message": message(&format!("{}: {}", entry.subject(), rule.account(entry))),
        "locations": [{
            "physicalLocation": place(&rule.text.file, entry.line()),
            "logicalLocations": [{"name": entry.result.subject}],
        }],
        // Every subject of a rule has the same file and line. This tells them apart, and holds under a new seed.
        "partialFingerprints": {"primaryLocationLineHash": format!("{}:{}", printable(rule.id), entry.subject())},
        "suppressions": Vec::from_iter(suppression),
        "properties": {"status": entry.result.status},
    })
}

fn place(file: &str, line: Option<u64>) -> Value {
    let encoded = |segment: &str| byte_serialize(segment.as_bytes()).collect::<String>().replace('+', "%20");
    let uri = match url::Url::from_file_path(file) {
        Ok(absolute) => absolute.into(),
        Err(()) if file.is_empty() => USUAL_FILE.into(),
        Err(()) => file.split(['/', '\\']).map(encoded).collect::<Vec<_>>().join("/"),
    };
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line.unwrap_or(1)}})
}

/// Even in SARIF's plain text, `{0}` is a placeholder and `[text](place)` a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\]\\(")})
}
