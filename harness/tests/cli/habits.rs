//! The rules and the fuzzer on habits of real servers that the bundled ones do not have.

use serde_json::{Value, json};

use crate::check::check;
use crate::fake::{Fake, Over, Turn, reader};
use crate::support::{Scratch, results};

/// A server whose one tool, `count`, takes an optional integer `n`.
fn counting(answer: fn(&mut Turn, Value) -> std::io::Result<bool>) -> Fake {
    let mut tool = reader("count");
    tool["inputSchema"]["properties"] = json!({"n": {"type": "integer"}});
    Fake::new(Over::Http, vec![tool], move |turn| {
        Ok(turn.calls("count") && answer(turn, turn.arguments()["n"].clone())?)
    })
}

fn failed(fake: &Fake, command: &str, rules: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.run(&fake.aim(&[command, "--rule", rules, "--seed", "1", "--report", "r.json"]));
    let report = scratch.json("r.json");
    let failures = report["results"].as_array().unwrap().iter().filter(|result| result["status"] == "fail");
    failures.map(|result| result["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn javascripts_coercion_to_a_number_is_lenient_and_taking_any_list_is_wrong() {
    let coercing = counting(|turn, n| match n {
        Value::Array(items) if items.len() < 2 => turn.data(json!({})),
        Value::Null => turn.data(json!({})),
        n if n.as_f64().is_some_and(|n| n.fract() == 0.0) => turn.data(json!({})),
        _ => turn.refuse("`n` must be an integer"),
    });
    let careless = counting(|turn, n| if n.is_object() || n == 1.5 { turn.refuse("no") } else { turn.data(json!({})) });
    for command in ["check", "fuzz"] {
        assert_eq!(failed(&coercing, command, "tools.rejects-invalid*"), ["tools.rejects-invalid.leniency"]);
        assert_eq!(failed(&careless, command, "tools.rejects-invalid*")[0], "tools.rejects-invalid");
    }
}

#[test]
fn an_exception_on_valid_input_is_one_finding() {
    let throwing = counting(|turn, n| match n {
        Value::Number(_) => turn.refuse(if n == 0 { "rows.push is not a function" } else { "Try another `n`" }),
        _ => turn.refuse("Give an integer as `n`"),
    });
    assert_eq!(failed(&throwing, "fuzz", "tools.*errors*"), ["tools.no-internal-errors"]);
}

#[test]
fn an_example_is_found_where_an_optional_argument_is_needed() {
    let fake = counting(|turn, n| if n.is_null() { turn.refuse("`n` is missing") } else { turn.data(json!({})) });
    check(&fake, "each: tools\nsteps: [{expect: [has(example.n)]}]").0.exits(0).says("1 passed");
}

#[test]
fn a_failure_shows_the_exchange_that_was_judged() {
    let fake = Fake::new(Over::Http, vec![reader("look")], |turn| {
        Ok(turn.request["method"] == "tools/call" && turn.request["params"] == json!({}) && turn.error(-32603)?)
    });
    let last_request =
        |result: &Value| result["evidence"]["exchanges"].as_array()?.last()?["request"].as_str().map(String::from);
    let scratch = Scratch::new();
    scratch.run(&fake.aim(&["check", "--rule", "protocol.malformed-call-refused", "--report", "r.json"]));
    let shown = last_request(results(&scratch.json("r.json"), "protocol.malformed-call-refused")[0]);
    assert!(shown.unwrap().contains(r#""params":{}"#));
    let (_, result) =
        check(&fake, "prepare: [{call: look, save: {first: =res}}]\nsteps: [{expect: [first.text == '']}]");
    assert!(last_request(&result).unwrap().contains("look"));
}

#[test]
fn the_fuzzer_gets_into_tools_that_need_a_listed_file_and_one_of_its_sheets() {
    let taking = |name, arguments: &[&str]| {
        let mut tool = reader(name);
        tool["inputSchema"]["properties"] = arguments.iter().map(|name| (*name, json!({"type": "string"}))).collect();
        tool["inputSchema"]["required"] = json!(arguments);
        tool
    };
    let both = ["path", "sheet"];
    let tools = vec![
        reader("list_books"),
        taking("describe_book", &both[..1]),
        taking("show_sheet", &both),
        taking("read_range", &both),
    ];
    let fake = Fake::new(Over::Stdio, tools, |turn| match turn.request["params"]["name"].as_str() {
        None => Ok(false),
        Some("list_books") => turn.data(json!({"q1.xlsx": 4860})),
        _ if turn.arguments()["path"] != "q1.xlsx" => turn.refuse("Give a listed `path`"),
        Some("describe_book") => turn.data(json!({"sheets": [{"name": "Data", "used_range": "A1:B2"}]})),
        _ if turn.arguments()["sheet"] != "Data" => turn.refuse("Give one of its sheets"),
        _ => turn.data(json!({})),
    });
    Scratch::new().run(&fake.aim(&["fuzz", "--cases", "2"])).exits(0);
    assert!(fake.calls("read_range").contains(&json!({"path": "q1.xlsx", "sheet": "Data"})));
}

#[test]
fn a_read_borrows_from_the_examples_of_others_and_a_write_does_not() {
    let taking_repo = |name| {
        let mut tool = reader(name);
        tool["inputSchema"] =
            json!({"type": "object", "properties": {"repo": {"type": "string"}}, "required": ["repo"]});
        tool
    };
    let (fake, scratch) =
        (Fake::plain(Over::Http, ["status", "log", "delete"].map(taking_repo).into()), Scratch::new());
    scratch.write("gatevet.yaml", format!("format: 1\nurl: {}\nexamples: {{status: {{repo: plans}}}}", fake.url()));
    scratch.run(&["check", "--allow-tool", "delete"]);
    let borrows = |tool| fake.calls(tool).contains(&json!({"repo": "plans"}));
    assert!(borrows("log") && !borrows("delete") && !fake.calls("delete").is_empty());
}

#[test]
fn a_rule_that_configures_is_untested_where_its_tool_is_missing() {
    let (fake, scratch) = (Fake::plain(Over::Http, vec![reader("look")]), Scratch::new());
    let commands = "commands: {configure: 'true', restart: 'true'}\nallow: {disruption: true}";
    scratch.write("gatevet.yaml", format!("format: 1\nurl: {}\n{commands}", fake.url()));
    scratch
        .run(&["check", "--profile", "scada", "--rule", "scada.empty-profile-warned"])
        .says("the server lists no `gateway_logs`");
}

#[test]
fn a_sentence_that_starts_with_an_order_is_a_next_step() {
    let guiding = counting(|turn, _| turn.refuse("The text was not found. Read the page, and copy it exactly."));
    let bare = counting(|turn, _| turn.refuse("Cannot read the page."));
    assert_eq!([guiding, bare].map(|fake| failed(&fake, "fuzz", "tools.errors-guide").len()), [0, 1]);
}
