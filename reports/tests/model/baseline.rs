use std::fs;

use gatevet_reports::Status::{Error, Fail, Known, NotApplicable, Pass, Untested};
use gatevet_reports::{Baseline, Command, Evidence, Level, Report, RuleResult, Shard, Status};
use serde_json::{Value, json};

use crate::{plain, report, result};

fn read(text: impl AsRef<[u8]>) -> Result<Baseline, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Baseline::read(file.path()).map_err(|error| error.to_string())
}

/// The report under a baseline whose one entry is rule `p.a` on `x`, with these further keys.
fn under(keys: &str, mut report: Report) -> Report {
    read(format!("format: 1\nknown:\n  - {{rule: p.a, subject: x, {keys}}}")).unwrap().apply(&mut report);
    report
}

fn listed(status: Status) -> RuleResult {
    result("p.a", "x", status)
}

fn rewritten(known: Value, report: &Report) -> Value {
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    fs::write(&file, json!({"format": 1, "known": known}).to_string()).unwrap();
    Baseline::write(report, file.path()).unwrap();
    serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap()["known"].take()
}

#[test]
fn only_the_listed_rule_and_subject_is_known() {
    let report = under("reason: later", plain([listed(Fail), result("p.a", "y", Fail), result("p.b", "x", Fail)]));
    assert_eq!(report.results.iter().map(|result| result.status).collect::<Vec<_>>(), [Known, Fail, Fail]);
    assert_eq!(json!(report.results[0].baseline), json!({"reason": "later", "expected": true}));
    assert_eq!(report.exit_code(), 1);
    assert_eq!(under("", plain([listed(Fail)])).exit_code(), 0);
}

#[test]
fn another_baseline_takes_the_place_of_the_first() {
    let mut report = under("", plain([listed(Fail)]));
    read("format: 1").unwrap().apply(&mut report);
    assert_eq!((report.results[0].status, &report.results[0].baseline), (Fail, &None));
}

#[test]
fn an_entry_holds_through_its_last_day() {
    assert_eq!(under("expires: 2030-05-18", plain([listed(Fail)])).exit_code(), 0);
    assert_eq!(under("expires: 2030-05-17", plain([listed(Fail)])).exit_code(), 0);
    assert_eq!(under("expires: 2030-05-16", plain([listed(Fail)])).exit_code(), 1);
    let expired = |day| under(day, plain([listed(Fail)])).results[0].expired().map(str::to_owned);
    assert_eq!((expired("expires: 2030-05-16"), expired("expires: 2030-05-17")), (Some("2030-05-16".into()), None));
    assert_eq!(under("expires: 2001-01-01", report([listed(Fail)], |report| report.started_at.clear())).exit_code(), 1);
}

#[test]
fn a_known_failure_that_passes_fails_the_run() {
    for level in [Level::Must, Level::May] {
        let report = under("found_by: check", plain([RuleResult { level, ..listed(Pass) }, listed(NotApplicable)]));
        assert_eq!(report.results.iter().map(RuleResult::is_stale).collect::<Vec<_>>(), [true, false]);
        assert_eq!((report.results[0].status, report.exit_code()), (Pass, 1));
    }
}

#[test]
fn a_pass_that_proves_nothing_leaves_the_entry_alone() {
    let cases = [
        under("flaky: true", plain([listed(Pass)])),
        under("found_by: fuzz", plain([listed(Pass)])),
        under("", plain([listed(Pass), listed(Fail)])),
        under("", plain([listed(Pass), listed(Error)])),
        under("", plain([listed(Untested)])),
        under("", report([listed(Pass)], |report| report.shard = Some(Shard { index: 1, count: 2 }))),
        under("", report([listed(Pass)], |report| report.cut_short = Some("interrupted".into()))),
    ];
    for report in cases {
        assert_ne!(report.exit_code(), 1, "{report:#?}");
    }
}

#[test]
fn writing_again_keeps_what_the_run_did_not_disprove() {
    let entry = |subject, finder| json!({"rule": "p.a", "subject": subject, "found_by": finder});
    let mut annotated = entry("annotated", "fuzz");
    (annotated["reason"], annotated["expires"]) = (json!("later"), json!("2031-01-01"));
    let before = json!([annotated, entry("fixed", "fuzz"), entry("not run", "fuzz"), entry("of check", "check")]);
    let evidence = Some(Evidence { flaky: true, ..Default::default() });
    let results = [
        result("p.a", "annotated", Known),
        result("p.a", "fixed", Pass),
        result("p.a", "of check", Pass),
        result("p.a", "recent", Fail),
        RuleResult { evidence, ..result("p.a", "sometimes", Fail) },
        result("p.a", "untested", Untested),
    ];
    let mut flaky = entry("sometimes", "fuzz");
    flaky["flaky"] = json!(true);
    let after =
        json!([annotated, entry("not run", "fuzz"), entry("of check", "check"), entry("recent", "fuzz"), flaky]);
    assert_eq!(rewritten(before, &report(results, |report| report.command = Command::Fuzz)), after);
}

#[test]
fn any_subject_survives_the_file() {
    let long = "word ".repeat(60);
    let subjects = [
        "no",
        "null",
        "~",
        "1.0",
        "007",
        "*",
        "",
        " a ",
        "a: b #c",
        "x\ny\n",
        "\u{0}\u{1b}\u{2028}\u{85}é",
        "'\"",
        &long,
    ];
    let mut report = plain(subjects.map(|subject| result("p.a", subject, Fail)));
    for suffix in [".yaml", ".json"] {
        let file = tempfile::NamedTempFile::with_suffix(suffix).unwrap();
        Baseline::write(&report, file.path()).unwrap();
        Baseline::read(file.path()).unwrap().apply(&mut report);
        assert_eq!(report.count(Known), subjects.len(), "{}", fs::read_to_string(&file).unwrap());
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = "format: 1\nknown:\n  - rule: p.a\n    subject: é\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&windows).unwrap(), read(text).unwrap());
    assert_eq!(read(utf16).unwrap(), read(text).unwrap());
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let cases = [
        ("format: 2\nknown: {other: shape}", "has format 2"),
        ("known: []", "format"),
        ("format: 1\nknown:\n  - {rule: p.a, subject: x, expirse: 2030-01-01}", "expirse"),
        ("format: 1\nknown:\n  - {rule: p.a, subject: x, expires: 01/02/2030}", "line 3"),
        ("format: 1\nknown:\n  - {rule: p.a}", "subject"),
        (
            "format: 1\nknown: [{rule: a, subject: x}, {rule: b, subject: x}, {rule: a, subject: x}]",
            "\"a\" on \"x\" twice",
        ),
    ];
    for (text, cause) in cases {
        let error = read(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_that_is_no_baseline_is_not_written_over() {
    let file = tempfile::NamedTempFile::new().unwrap();
    Baseline::ensure_writable(file.path()).unwrap();
    fs::write(&file, "format: 1\nurl: http://127.0.0.1:1/mcp\n").unwrap();
    assert!(Baseline::ensure_writable(file.path()).is_err());
    assert!(Baseline::write(&plain([listed(Fail)]), file.path()).is_err());
    assert!(fs::read_to_string(&file).unwrap().contains("url"));
}
