use gatevet_reports::Status::{Fail, Known, Pass, Untested};
use gatevet_reports::{Command, Listing, Part, Report, RuleResult, Shard, ToolCoverage, Verdict};
use serde_json::json;

use crate::{plain, report, result};

fn merged(reports: impl IntoIterator<Item = Report>) -> Result<Report, String> {
    let parts = reports.into_iter().zip('a'..).map(|(report, name)| Part { name: format!("{name}.json"), report });
    gatevet_reports::merge(parts.collect()).map_err(|error| error.to_string())
}

fn shard(index: u32, count: u32, results: impl Into<Vec<RuleResult>>) -> Report {
    report(results, |report| report.shard = Some(Shard { index, count }))
}

#[test]
fn shards_add_up_in_any_order() {
    let failing = |arguments| RuleResult { arguments: Some(arguments), ..result("p.b", "x", Fail) };
    let parts = [
        shard(1, 3, [result("p.a", "*", Untested), result("p.b", "x", Pass), result("p.c", "*", Untested)]),
        shard(2, 3, [result("p.a", "x", Pass), failing(json!({"n": 1000})), result("p.c", "*", Untested)]),
        shard(3, 3, [result("p.a", "x", Untested), failing(json!({"n": 1}))]),
    ];
    let whole = plain([
        RuleResult { cases: 2, ..result("p.a", "x", Pass) },
        RuleResult { cases: 3, ..failing(json!({"n": 1})) },
        RuleResult { cases: 2, ..result("p.c", "*", Untested) },
    ]);
    assert_eq!(merged(parts.clone()).unwrap(), whole);
    assert_eq!(merged(parts.into_iter().rev()).unwrap(), whole);
}

#[test]
fn coverage_adds_up() {
    let coverage = |valid_calls, reached: &str, missed: &str, latency: &[u64]| {
        let [reached, missed] = [reached, missed].map(|parts| parts.chars().map(String::from).collect());
        vec![ToolCoverage { valid_calls, reached, missed, latency: latency.into(), ..Default::default() }]
    };
    let parts = [(1, coverage(1, "b", "ac", &[1])), (2, coverage(2, "a", "bc", &[1, 1]))];
    let whole = merged(parts.map(|(index, coverage)| Report { coverage, ..shard(index, 2, []) })).unwrap();
    assert_eq!(whole.coverage, coverage(3, "ab", "c", &[2, 1]));
}

#[test]
fn a_set_that_is_not_one_whole_run_is_refused() {
    type Change = fn(&mut Report);
    let cases: [(Change, &str); 11] = [
        (|second| second.shard = Some(Shard { index: 1, count: 2 }), "shard 1/2 is given twice: a.json and b.json"),
        (|second| second.shard = Some(Shard { index: 3, count: 2 }), "b.json says it is shard 3/2"),
        (|second| second.shard = Some(Shard { index: 2, count: 3 }), "number of shards differs"),
        (|second| second.shard = None, "number of shards differs"),
        (|second| second.seed = 9, "seed differs: a.json has 0, and b.json has 9"),
        (|second| second.gatevet = "9".into(), "version of gatevet differs"),
        (|second| second.selection = vec!["--rule p.*".into()], "b.json has --rule p.*"),
        (|second| second.command = Command::Fuzz, "missing shard 2/2"),
        (|second| second.servers[0].target.push('2'), "target differs"),
        (|second| second.servers[0].version.push('2'), "target differs"),
        (|second| second.servers[0].tools.push(json!({"name": "extra"})), "b.json has `extra`"),
    ];
    for (change, cause) in cases {
        let mut second = shard(2, 2, []);
        change(&mut second);
        let error = merged([shard(1, 2, []), second]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(merged([shard(2, 3, [])]).unwrap_err().ends_with("missing shard 1/3, 3/3"));
    assert!(merged([shard(1, u32::MAX, [])]).unwrap_err().ends_with("and more"));
    assert!(merged([plain([]), plain([])]).unwrap_err().contains("the same run"));
}

#[test]
fn a_shard_that_was_cut_short_makes_the_whole_incomplete() {
    let mut unreached = Report { cut_short: Some("unreachable".into()), ..shard(1, 2, []) };
    unreached.servers[0].name.clear();
    let other = shard(2, 2, [result("p.a", "x", Pass)]);
    assert_eq!(merged([unreached.clone(), other.clone()]).unwrap().verdict, Verdict::Incomplete);
    unreached.servers[0].target.push('2');
    assert!(merged([unreached, other]).unwrap_err().contains("another target"));
}

#[test]
fn what_only_the_whole_can_show_is_judged_at_the_merge() {
    let idle = |index| Report { command: Command::Fuzz, ..shard(index, 2, [result("p.a", "x", Pass)]) };
    assert_eq!(merged([idle(1), idle(2)]).unwrap().exit_code(), 3);

    let baseline = Some(Listing { expected: true, ..Default::default() });
    let listed =
        |index, status| shard(index, 2, [RuleResult { baseline: baseline.clone(), ..result("p.a", "x", status) }]);
    assert_eq!(merged([listed(1, Pass), listed(2, Known)]).unwrap().exit_code(), 0);
    assert_eq!(merged([listed(1, Pass), listed(2, Pass)]).unwrap().exit_code(), 1);
}

#[test]
fn a_check_joins_a_fuzz_but_does_not_make_up_for_an_empty_one() {
    let run = |command, tool_calls| {
        report([result("p.a", "x", Pass)], |report| {
            (report.command, report.servers[0].tool_calls) = (command, tool_calls)
        })
    };
    let whole = merged([run(Command::Fuzz, 5), run(Command::Check, 2)]).unwrap();
    assert_eq!((whole.command, whole.verdict, whole.servers[0].tool_calls), (Command::Merged, Verdict::Pass, 7));
    assert_eq!(merged([run(Command::Fuzz, 0), run(Command::Check, 2)]).unwrap().exit_code(), 3);
}
