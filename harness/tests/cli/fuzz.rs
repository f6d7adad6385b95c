//! `gatevet fuzz` and `gatevet replay`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};

use crate::fake::{Fake, Over, hang_up, reader};
use crate::support::{GATEVET, Scratch, repository, results};

const REPORT: [&str; 4] = ["--seed", "1", "--report", "report.json"];

fn tool(name: &str, properties: Value) -> Value {
    let mut tool = reader(name);
    tool["inputSchema"] = json!({"type": "object", "properties": properties, "additionalProperties": false});
    tool
}

fn counter(name: &str) -> Value {
    tool(name, json!({"n": {"type": "integer", "minimum": 0, "maximum": 1000}}))
}

fn fuzz(scratch: &Scratch, fake: &Fake, options: &[&str], code: i32) -> Value {
    scratch.run(&fake.aim(&[&["fuzz"], &REPORT[..], options].concat())).exits(code);
    scratch.json("report.json")
}

fn on_upstream(scratch: &Scratch, words: &[&str], fault: &str) -> Value {
    let server = ["--allow-tool", "*", "--", GATEVET, "mock", "upstream", "--stdio", "--fault", fault];
    scratch.write("report.json", "");
    scratch.run(&[words, &REPORT, &server].concat());
    scratch.json("report.json")
}

fn failures(report: &Value) -> Vec<&Value> {
    report["results"].as_array().unwrap().iter().filter(|result| result["status"] == "fail").collect()
}

fn saved(scratch: &Scratch) -> Vec<Value> {
    let files = std::fs::read_dir(scratch.path("gatevet-cases")).into_iter().flatten();
    files.map(|file| serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap()).collect()
}

#[test]
fn rare_faults_are_found_once_and_shrunk_to_the_saved_minimum() {
    let faults = [
        ("rare-limit-at-maximum", "search_stock"),
        ("rare-text-fills-width", "measure_text"),
        ("rare-stored-quote", "*_basket"),
        ("rare-last-page", "list_stock"),
    ];
    for (fault, tools) in faults {
        let scratch = Scratch::new();
        let report = on_upstream(&scratch, &["fuzz", "--tool", tools, "--mode", "valid"], fault);
        let least = std::fs::read(repository(&format!("cases/saved/upstream/{fault}.json"))).unwrap();
        let least: Value = serde_json::from_slice(&least).unwrap();
        assert_eq!(failures(&report).len(), 1, "{fault}: {:#?}", failures(&report));
        assert_eq!(saved(&scratch).iter().map(|case| &case["steps"]).collect::<Vec<_>>(), [&least["steps"]], "{fault}");
        assert_eq!(failures(&on_upstream(&scratch, &["replay", "gatevet-cases"], fault)).len(), 1, "{fault}");
    }
}

#[test]
fn a_seed_fixes_the_calls_whatever_the_concurrency() {
    let calls = |concurrency| {
        let fake = Fake::plain(Over::Http, vec![counter("get_a")]);
        fuzz(&Scratch::new(), &fake, &["--mode", "valid", "--concurrency", concurrency], 0);
        let mut calls: Vec<_> = fake.calls("get_a").iter().map(Value::to_string).collect();
        calls.sort();
        calls
    };
    let alone = calls("1");
    assert!(alone.len() >= 200);
    assert_eq!(alone, calls("16"));
}

#[test]
fn the_mode_picks_valid_or_invalid_calls() {
    let schema = jsonschema::validator_for(&counter("get_a")["inputSchema"]).unwrap();
    for (mode, is_valid, code) in [("valid", true, 0), ("invalid", false, 1)] {
        let fake = Fake::plain(Over::Http, vec![counter("get_a")]);
        fuzz(&Scratch::new(), &fake, &["--mode", mode, "--cases", "40"], code);
        let calls = fake.calls("get_a");
        assert!(calls.len() >= 40 && calls.iter().all(|args| schema.is_valid(args) == is_valid), "{calls:?}");
    }
}

#[test]
fn four_shards_merged_are_one_run() {
    let scratch = Scratch::new();
    let words = ["fuzz", "--cases", "20", "--tool", "*_basket", "--tool", "*_numbers", "--tool", "list_stock"];
    let facts = |report: &Value| {
        let fact = |it: &Value| json!([it["rule"], it["subject"], it["status"], it["arguments"]]).to_string();
        let mut facts: Vec<_> = report["results"].as_array().unwrap().iter().map(fact).collect();
        facts.sort();
        facts
    };
    let whole = on_upstream(&scratch, &words, "rare-last-page");
    for index in 1..=4 {
        let part = on_upstream(&scratch, &[&words[..], &["--shard", &format!("{index}/4")]].concat(), "rare-last-page");
        scratch.write(&format!("{index}.json"), part.to_string());
    }
    scratch.run(&["report", "1.json", "2.json", "3.json", "4.json", "--report", "merged.json"]);
    let merged = scratch.json("merged.json");
    assert_eq!(failures(&whole).len(), 1);
    assert_eq!(facts(&merged), facts(&whole));
}

#[test]
fn a_bad_schema_or_a_write_holds_back_only_its_own_tool() {
    let mut tools = vec![counter("get_a"), counter("get_never"), counter("get_remote"), counter("delete_all")];
    tools[1]["inputSchema"] = json!({"type": "object", "required": ["a"], "properties": {"a": {"not": {}}}});
    tools[2]["inputSchema"] = json!({"type": "object", "properties": {"a": {"$ref": "https://other.invalid/a"}}});
    let fake = Fake::plain(Over::Http, tools);
    let report = fuzz(&Scratch::new(), &fake, &["--mode", "valid", "--cases", "5"], 0);
    let statuses: Vec<_> =
        results(&report, "tools.survives-valid").iter().map(|it| json!([it["subject"], it["status"]])).collect();
    for name in ["get_never", "get_remote", "delete_all"] {
        assert!(statuses.contains(&json!([name, "untested"])) && fake.calls(name).is_empty(), "{statuses:?}");
    }
    assert!(statuses.contains(&json!(["get_a", "pass"])));
    fuzz(&Scratch::new(), &fake, &["--tool", "delete_all", "--allow-writes"], 3);
}

#[test]
fn a_tool_that_refuses_everything_earns_no_pass_for_it() {
    let fake = Fake::new(Over::Http, vec![counter("get_a")], |turn| {
        if turn.calls("get_a") { turn.refuse("No such thing. Use another.") } else { Ok(false) }
    });
    let scratch = Scratch::new();
    let ran = scratch.run(&fake.aim(&[&["fuzz", "--cases", "5"], &REPORT[..]].concat()));
    ran.exits(0).says("not really tested").says("examples");
    assert_eq!(results(&scratch.json("report.json"), "tools.rejects-invalid")[0]["status"], "untested");
}

#[test]
fn a_failure_that_comes_and_goes_is_called_flaky() {
    let turns = AtomicUsize::new(0);
    let fake = Fake::new(Over::Http, vec![counter("get_a")], move |turn| {
        if turn.calls("get_a") && turns.fetch_add(1, Relaxed) % 5 == 4 { turn.error(-32603) } else { Ok(false) }
    });
    let report = fuzz(&Scratch::new(), &fake, &["--mode", "valid", "--cases", "20"], 0);
    assert_eq!(results(&report, "tools.no-internal-errors")[0]["evidence"]["flaky"], true);
}

#[test]
fn of_many_calls_in_flight_the_one_that_kills_is_blamed() {
    let fake = Fake::new(Over::Stdio, vec![counter("get_a"), counter("get_b")], |turn| {
        if turn.calls("get_a") && turn.arguments()["n"].as_f64() > Some(700.0) { hang_up() } else { Ok(false) }
    });
    let report = fuzz(&Scratch::new(), &fake, &["--mode", "valid", "--cases", "20"], 1);
    let [failure] = failures(&report)[..] else { panic!("{:#?}", failures(&report)) };
    assert_eq!(json!([failure["rule"], failure["arguments"]]), json!(["tools.survives-valid", {"n": 701}]));
    assert!(fake.calls("get_b").len() >= 20);
}

#[test]
fn a_tool_that_takes_a_duration_is_given_up_and_not_blamed() {
    let fake = Fake::new(Over::Stdio, vec![tool("get_slow", json!({"seconds": {"type": "number"}}))], |turn| {
        Ok(turn.calls("get_slow"))
    });
    assert!(failures(&fuzz(&Scratch::new(), &fake, &["--timeout", "2s"], 0)).is_empty());
    assert_eq!(fake.calls("get_slow").len(), 1);
}

#[test]
fn an_invariant_of_the_users_is_an_oracle_and_its_case_holds_no_secret() {
    let scratch = Scratch::new();
    let rule = "{format: 1, id: mine.small, title: Small, on: {tool: get_a}, expect: ['args.?n.orValue(0) < 500']}";
    scratch.write("mine.yaml", rule);
    let fake = Fake::new(Over::Http, vec![counter("get_a")], |turn| {
        if turn.calls("get_a") && turn.arguments()["n"] == 0 { turn.refuse("s3cret-token-1") } else { Ok(false) }
    });
    let options = ["--spec", "mine.yaml", "--mode", "valid", "--header", "Authorization: Bearer s3cret-token-1"];
    let report = fuzz(&scratch, &fake, &options, 1);
    assert_eq!(results(&report, "mine.small")[0]["arguments"], json!({"n": 500}));
    assert!(saved(&scratch).len() == 2 && !json!(saved(&scratch)).to_string().contains("s3cret"));
    scratch.run(&fake.aim(&["replay", "gatevet-cases"])).exits(2).says("--spec");
    scratch.run(&fake.aim(&["replay", "gatevet-cases", "--spec", "mine.yaml"])).exits(1).says("mine.small");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_still_writes_its_report() {
    let (scratch, fake) = (Scratch::new(), Fake::plain(Over::Http, vec![counter("get_a")]));
    let words = [&["fuzz", "--duration", "10m", "--mode", "valid"], &REPORT[..]].concat();
    let mut child = scratch.command(&fake.aim(&words)).stdout(std::process::Stdio::null()).spawn().unwrap();
    while fake.calls("get_a").len() < 100 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let report = scratch.json("report.json");
    assert!(report["complete"] == false && report["coverage"][0]["valid_calls"].as_u64() > Some(0));
}

#[test]
fn a_bad_case_is_refused_by_name_and_one_that_fits_no_tool_is_no_pass() {
    let (scratch, fake) = (Scratch::new(), Fake::plain(Over::Http, vec![counter("get_a")]));
    let case = |steps: Value| json!({"format": 1, "rule": "tools.survives-valid", "steps": steps}).to_string();
    let backwards = json!([{"call": "get_a", "args": {"n": 1}, "take": [{"into": "/n", "step": 0, "from": "/data"}]}]);
    let cases = [
        ("{\n\"format\": 1,".to_owned(), 2, "case.json:2"),
        (json!({"format": 2, "later": true}).to_string(), 2, "format 2"),
        (case(backwards), 2, "does not come before it"),
        (case(json!([{"call": "get_other"}])), 3, "nothing was tested"),
        (case(json!([{"call": "get_a"}])), 0, "PASS"),
    ];
    for (text, code, words) in cases {
        scratch.write("case.json", text);
        scratch.run(&fake.aim(&["replay", "case.json"])).exits(code).says(words);
    }
}
