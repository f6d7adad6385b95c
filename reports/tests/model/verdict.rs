use gatevet_reports::Level::{May, Must, Should};
use gatevet_reports::Status::{Error, Fail, Known, NotApplicable, Pass, Untested};
use gatevet_reports::{Command, FailOn, Report, RuleResult, Shard, ToolCoverage, Verdict};
use serde_json::json;

use crate::{at, plain, report, result};

fn outcome(report: &Report) -> (Verdict, bool, u8) {
    (report.verdict, report.complete, report.exit_code())
}

const PASS: (Verdict, bool, u8) = (Verdict::Pass, true, 0);
const PARTIAL: (Verdict, bool, u8) = (Verdict::Partial, true, 0);
const FAIL: (Verdict, bool, u8) = (Verdict::Fail, true, 1);
const INCOMPLETE: (Verdict, bool, u8) = (Verdict::Incomplete, false, 3);

#[test]
fn each_status_and_level_under_each_fail_on() {
    let table = [
        (Must, Pass, [PASS, PASS, PASS]),
        (Must, Fail, [FAIL, FAIL, FAIL]),
        (Should, Fail, [PASS, FAIL, FAIL]),
        (May, Fail, [PASS, PASS, PASS]),
        (Must, Known, [PASS, PASS, PASS]),
        (Must, NotApplicable, [PASS, PASS, PASS]),
        (Must, Untested, [PARTIAL, PARTIAL, FAIL]),
        (May, Untested, [PARTIAL, PARTIAL, FAIL]),
        (May, Error, [INCOMPLETE, INCOMPLETE, INCOMPLETE]),
    ];
    for (level, status, outcomes) in table {
        for (fail_on, expected) in [FailOn::Must, FailOn::Should, FailOn::Untested].into_iter().zip(outcomes) {
            let report = report([result("p.one", "tool", Pass), at(level, status)], |report| report.fail_on = fail_on);
            assert_eq!(outcome(&report), expected, "{level} {status} under {fail_on}");
            assert_eq!(report.profiles["p"], expected.0);
        }
    }
}

#[test]
fn a_run_cut_short_is_no_pass_and_a_finding_outranks_that() {
    let cut = |status| {
        report([result("a.x", "t", Pass), result("b.x", "t", status)], |r| r.cut_short = Some("it died".into()))
    };
    assert_eq!(outcome(&cut(Pass)), INCOMPLETE);
    assert_eq!(outcome(&cut(Fail)), (Verdict::Fail, false, 1));
    assert_eq!(json!(cut(Fail).profiles), json!({"a": "incomplete", "b": "fail"}));
    assert_eq!(cut(Pass).gaps(), ["the run was cut short: it died"]);
}

#[test]
fn profiles_are_judged_apart() {
    let report = plain([result("c.x", "t", Untested), result("b.x", "t", Error), result("a.x", "t", Pass)]);
    assert_eq!(json!(report.profiles), json!({"a": "pass", "b": "incomplete", "c": "partial"}));
    assert_eq!(report.gaps(), ["set-up failed for 1 result"]);
    assert_eq!(report.results[0].rule, "a.x");
    assert_eq!(report.format, 1);
}

#[test]
fn a_pass_needs_a_rule_that_was_exercised() {
    assert_eq!(outcome(&plain([])), INCOMPLETE);
    assert_eq!(plain([]).gaps(), ["nothing was tested: no rule ran"]);
    assert_eq!(outcome(&plain([at(Must, NotApplicable)])), PARTIAL);
    assert_eq!(outcome(&plain([at(Must, Known)])), PASS);
}

#[test]
fn a_profile_asked_for_must_have_run() {
    let asked = |results: &[RuleResult]| report(results, |report| report.requested_profiles = vec!["p".into()]);
    let other = result("a.x", "t", Pass);
    for results in [vec![other.clone()], vec![other.clone(), at(Must, Untested), at(May, NotApplicable)]] {
        assert_eq!(outcome(&asked(&results)), INCOMPLETE);
        assert_eq!(json!(asked(&results).profiles), json!({"a": "pass", "p": "incomplete"}));
    }
    assert_eq!(asked(&[]).gaps(), ["nothing was tested: no rule of profile p ran"]);
    assert_eq!(outcome(&asked(&[other, at(May, Fail)])), PASS);
}

#[test]
fn a_fuzz_must_have_made_a_call() {
    let fuzz = |tool_calls, valid_calls, invalid_calls| {
        report([at(Must, Pass)], |report| {
            report.command = Command::Fuzz;
            report.servers[0].tool_calls = tool_calls;
            report.coverage = vec![ToolCoverage { valid_calls, invalid_calls, ..Default::default() }];
        })
    };
    assert_eq!(outcome(&fuzz(0, 0, 0)), INCOMPLETE);
    assert_eq!(fuzz(0, 0, 0).profiles["p"], Verdict::Incomplete);
    for report in [fuzz(1, 0, 0), fuzz(0, 1, 0), fuzz(0, 0, 1)] {
        assert_eq!(outcome(&report), PASS);
    }
}

#[test]
fn a_shard_may_have_nothing_to_do() {
    for (command, requested_profiles) in [(Command::Fuzz, vec![]), (Command::Check, vec!["p".to_owned()])] {
        let shard = Some(Shard { index: 1, count: 2 });
        let idle = report([], |report| *report = Report { command, requested_profiles, shard, ..report.clone() });
        assert_eq!(outcome(&idle), PARTIAL);
    }
}

#[test]
fn grid_notes_are_laid_over_one_another() {
    let noting = |grid| RuleResult { notes: [("grid".to_owned(), grid)].into(), ..at(Must, Pass) };
    let report = plain([
        noting(json!({"guest": {"read": {"listed": true, "callable": null}}})),
        noting(json!({"guest": {"read": {"listed": null, "callable": false}, "write": {"listed": false}}})),
        noting(json!("not a grid")),
    ]);
    let whole = json!({"guest": {"read": {"listed": true, "callable": false}, "write": {"listed": false}}});
    assert_eq!(json!(report.grid()), whole);
}

#[test]
fn a_run_has_passed_when_it_would_exit_with_0() {
    let passed = |status| plain([at(Must, status)]).passed();
    assert_eq!([Pass, Untested, Fail, Error].map(passed), [true, true, false, false]);
}

#[test]
fn only_a_check_that_reached_its_server_is_said_to_have_called_no_tool() {
    let called_no_tool = |adjust: fn(&mut Report)| report([], adjust).called_no_tool();
    assert!(called_no_tool(|_| ()));
    assert!(!called_no_tool(|report| report.servers[0].tool_calls = 1));
    assert!(!called_no_tool(|report| report.servers.clear()));
    assert!(!called_no_tool(|report| report.command = Command::Fuzz));
}
