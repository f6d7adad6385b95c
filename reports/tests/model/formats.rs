use gatevet_reports::Level::{Must, Should};
use gatevet_reports::Status::{Error, Fail, Known, Pass, Untested};
use gatevet_reports::{Evidence, Exchange, FailOn, Format, Listing, Report, RuleResult, ToolCoverage};
use serde_json::{Value, json};

use crate::{at, plain, report, result};

fn text(format: Format, report: &Report) -> String {
    format.render(report).unwrap()
}

#[test]
fn every_format_is_red_exactly_when_the_exit_code_is() {
    let baseline = Some(Listing { expected: true, ..Default::default() });
    let reports = [
        plain([at(Must, Pass)]),
        plain([at(Must, Fail)]),
        plain([at(Should, Fail)]),
        plain([at(Must, Known)]),
        plain([at(Must, Untested)]),
        plain([at(Must, Error)]),
        plain([RuleResult { baseline, ..at(Must, Pass) }]),
        plain([]),
        report([at(Should, Fail)], |report| report.fail_on = FailOn::Should),
        report([at(Must, Untested)], |report| report.fail_on = FailOn::Untested),
        report([at(Must, Pass)], |report| report.cut_short = Some("interrupted".into())),
    ];
    for report in reports {
        let is_red = report.exit_code() != 0;
        let junit = text(Format::Junit, &report);
        assert_eq!(junit.contains("<failure") || junit.contains("<error"), is_red, "{junit}");

        let sarif: Value = serde_json::from_str(&text(Format::Sarif, &report)).unwrap();
        let run = &sarif["runs"][0];
        assert_eq!(run["results"].as_array().unwrap().iter().any(|result| result["level"] == "error"), is_red);
        assert_eq!(run["invocations"][0]["executionSuccessful"], report.complete);

        let heading = format!("{}: demo", report.verdict);
        assert!(text(Format::Markdown, &report).lines().next().unwrap().ends_with(&heading));
        assert!(text(Format::Html, &report).contains(&format!("<title>{heading}")));
    }
}

#[test]
fn a_job_summary_stays_below_a_mebibyte_and_shows_each_rule() {
    let long = "&".repeat(5000);
    let exchanges = vec![Exchange { request: long.clone(), reply: long.clone(), http_status: None }; 4];
    let evidence = Some(Evidence { exchanges, ..Default::default() });
    let wordy = |rule: &str, n: u32, status| RuleResult {
        message: long.clone(),
        evidence: evidence.clone(),
        ..result(rule, &format!("{n}{long}"), status)
    };
    let failures = (0..100).map(|n| wordy("p.everywhere", n, Fail)).chain([wordy("p.once", 0, Fail)]);
    let untested = (0..100).map(|n| wordy(&format!("p.untested-{n}"), n, Untested));
    let page = text(Format::Markdown, &plain(Vec::from_iter(failures.chain(untested))));
    assert!(page.len() < 1 << 20, "{}", page.len());
    assert!(page.contains("p.once") && page.contains("61 more findings") && page.contains("40 more rules"));
}

#[test]
fn latency_is_read_off_its_buckets() {
    let mut latency = vec![0; 12];
    (latency[7], latency[8], latency[11]) = (49, 49, 2);
    let coverage = vec![ToolCoverage { latency, ..Default::default() }];
    let page = text(Format::Html, &report([at(Must, Pass)], |report| report.coverage = coverage));
    for expected in ["64 µs to 2.0 ms", "; 256 µs</td>", "; 2.0 ms</td>"] {
        assert!(page.contains(expected), "{expected}");
    }
}

#[test]
fn the_policy_grid_marks_what_goes_against_the_declared_policy() {
    let grid =
        json!({"guest": {"hidden": {"listed": false, "callable": true, "expected": false}, "read": {"listed": true}}});
    let page = text(Format::Html, &plain([RuleResult { notes: [("grid".to_owned(), grid)].into(), ..at(Must, Fail) }]));
    assert!(page.contains(r#"<td class="fail" title="hidden, but a call worked">"#));
    assert!(page.contains(r#"<td class="listed" title="listed">"#));
}
