//! A report in the terminal. What matters most comes last, where the eye lands.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;
use gatevet_reports::{Command, NO_SUBJECT, Report, RuleResult, RuleText, Status, Verdict, counted};

use super::failure::{self, row};
use super::style::{BOLD, DIM, GREEN, RED, YELLOW};
use super::{coverage, grid, print, printable};

const NAMES_SHOWN: usize = 20;

pub fn results(report: &Report) {
    let grid = grid::render(report);
    if !grid.is_empty() {
        print(format_args!("\n{}", grid.trim_end()));
    }
    if report.command == Command::Fuzz {
        coverage::show(report);
    }
    untested(report);
    let is_grave = |result: &RuleResult| result.status == Status::Error || result.fails_run(report.fail_on);
    for (status, grave) in [(Status::Fail, false), (Status::Error, true), (Status::Fail, true)] {
        let shown: Vec<_> = report.results.iter().filter(|it| it.status == status && is_grave(it) == grave).collect();
        for group in shown.chunk_by(|a, b| a.rule == b.rule) {
            failure::show(group, report.rules.get(&group[0].rule).unwrap_or(&RuleText::default()), grave);
        }
    }
    for stale in report.results.iter().filter(|result| result.is_stale()) {
        print(format_args!("\n{RED}{:>10}{RED:#}  {BOLD}{}{BOLD:#}", "FIXED", printable(&stale.rule)));
        row("on", &format!("{}: it passes now, so remove it from the baseline", failure::subject(stale)));
    }
    verdict(report);
}

/// By reason, as one reason often holds back many rules.
fn untested(report: &Report) {
    let mut reasons: BTreeMap<&str, [BTreeSet<&str>; 2]> = BTreeMap::new();
    for result in report.results.iter().filter(|result| result.status == Status::Untested) {
        let [rules, subjects] = reasons.entry(&result.message).or_default();
        rules.insert(&result.rule);
        subjects.extend(Some(&*result.subject).filter(|subject| ![NO_SUBJECT, "server"].contains(subject)));
    }
    for (reason, [rules, subjects]) in reasons {
        print(format_args!("\n{YELLOW}{:>10}{YELLOW:#}  {}", "UNTESTED", printable(reason)));
        row("rules", &names(&rules));
        row("on", &names(&subjects));
    }
}

fn names(all: &BTreeSet<&str>) -> String {
    let shown: Vec<_> = all.iter().copied().take(NAMES_SHOWN).collect();
    let more = if all.len() > shown.len() { format!(" and {} more", all.len() - shown.len()) } else { String::new() };
    shown.join(", ") + &more
}

/// A line per profile, and the verdict.
pub fn verdict(report: &Report) {
    print("");
    let width = report.profiles.keys().map(String::len).max().unwrap_or(0);
    for (profile, verdict) in &report.profiles {
        let (style, results) = (style(*verdict), report.results.iter().filter(|result| result.profile == *profile));
        print(format_args!(
            "{style}{:>10}{style:#}  {:width$}  {}",
            verdict.to_string(),
            printable(profile),
            tally(report, results)
        ));
    }
    let mut remarks = report.gaps();
    if report.called_no_tool() {
        remarks.push("no real tool was called".into());
    }
    let remarks: String = remarks.iter().map(|remark| format!("; {}", printable(remark))).collect();
    let (style, word) = (style(report.verdict), report.verdict.to_string().to_uppercase());
    let facts = format!("{:.2}s, seed {}", report.duration_ms as f64 / 1000.0, report.seed);
    print(format_args!(
        "{style}{word:>10}{style:#}  {BOLD}{}{BOLD:#} {DIM}({facts}){DIM:#}{remarks}",
        tally(report, report.results.iter())
    ));
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Pass => GREEN,
        Verdict::Partial => YELLOW,
        Verdict::Incomplete | Verdict::Fail => RED,
    }
}

fn tally<'a>(report: &Report, results: impl Iterator<Item = &'a RuleResult>) -> String {
    const WORDS: [&str; 7] = ["passed", "failed", "warned", "known", "in error", "untested", "not applicable"];
    let mut counts = [0; WORDS.len()];
    let mut rules = BTreeSet::new();
    for result in results {
        rules.insert(&result.rule);
        counts[match result.status {
            Status::Pass => 0,
            Status::Fail if result.fails_run(report.fail_on) => 1,
            Status::Fail => 2,
            Status::Known => 3,
            Status::Error => 4,
            Status::Untested => 5,
            Status::NotApplicable => 6,
        }] += 1;
    }
    let parts =
        counts.iter().zip(WORDS).filter(|(count, _)| **count > 0).map(|(count, word)| format!("{count} {word}"));
    let parts: Vec<_> = parts.collect();
    if parts.is_empty() {
        "no results".into()
    } else {
        format!("{}: {}", counted(rules.len(), "rule"), parts.join(", "))
    }
}
