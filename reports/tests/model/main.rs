//! The crate through its public interface. Tests through the binary, and by outside parsers, are the harness's.

#![allow(clippy::unwrap_used)]

mod baseline;
mod files;
mod formats;
mod merge;
mod verdict;

use gatevet_reports::{Level, Report, RuleResult, Server, Status};

/// A `must` result. Its profile is the start of its rule's id.
fn result(rule: &str, subject: &str, status: Status) -> RuleResult {
    let profile = rule.split('.').next().unwrap().into();
    RuleResult { rule: rule.into(), profile, subject: subject.into(), status, cases: 1, ..Default::default() }
}

fn at(level: Level, status: Status) -> RuleResult {
    RuleResult { level, ..result("p.other", "tool", status) }
}

/// A concluded `check` of one server, after `adjust`.
fn report(results: impl Into<Vec<RuleResult>>, adjust: impl FnOnce(&mut Report)) -> Report {
    let server = Server { target: "http://127.0.0.1:1/mcp".into(), name: "demo".into(), ..Default::default() };
    let started_at = "2030-05-17T23:59:59Z".into();
    let mut report = Report { results: results.into(), servers: vec![server], started_at, ..Default::default() };
    adjust(&mut report);
    report.conclude();
    report
}

fn plain(results: impl Into<Vec<RuleResult>>) -> Report {
    report(results, |_| ())
}
