//! JUnit XML. It is red exactly when the exit code is not 0, so a failure that does not fail the run is a skip.

use std::time::Duration;

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::mark::Mark;
use super::outline::{Entry, Outline, Rule};
use crate::Report;
use crate::words::printable;

pub(super) fn render(report: &Report) -> Result<String, SerializeError> {
    let outline = Outline::new(report);
    let mut xml = quick_junit::Report::new(format!("gatevet {}: {}", report.command, outline.title()));
    xml.set_time(Duration::from_millis(report.duration_ms));
    if !report.complete {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type("incomplete").set_message(outline.cautions().join(" "));
        let mut case = TestCase::new("the run is complete", status);
        case.set_classname("gatevet");
        let mut suite = TestSuite::new("gatevet");
        suite.add_test_case(case);
        xml.add_test_suite(suite);
    }
    for (profile, verdict) in &report.profiles {
        let mut suite = TestSuite::new(printable(profile));
        suite.add_properties([("verdict", &*verdict.to_string()), ("seed", &*report.seed.to_string())]);
        for rule in outline.rules_of(profile) {
            suite.add_test_cases(rule.entries.iter().map(|entry| case(report, rule, entry)));
        }
        xml.add_test_suite(suite);
    }
    xml.to_string()
}

fn case(report: &Report, rule: &Rule, entry: &Entry) -> TestCase {
    let mut status = match entry.mark {
        _ if entry.result.fails_run(report.fail_on) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Mark::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Mark::Pass => TestCaseStatus::success(),
        _ => TestCaseStatus::skipped(),
    };
    status.set_message(format!("{}: {}", entry.mark.label(), entry.message()));
    if entry.mark.is_finding() {
        status.set_description(rule.account(entry));
    }
    // Some viewers show the name alone, so it repeats the rule.
    let mut case = TestCase::new(format!("{}: {}", printable(rule.id), entry.subject()), status);
    case.set_classname(printable(rule.id));
    case
}
