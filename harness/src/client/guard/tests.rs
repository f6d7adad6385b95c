//! The guard's decisions one by one. `tests/cli/guard.rs` shows that nothing gets around them.

use serde_json::json;

use super::*;
use crate::files::parse_yaml;

/// What a clearance comes to: `held`, or a word for each of its marks.
fn told(cleared: Result<Cleared, Held>) -> String {
    let Ok(Cleared { writes, paced, listed_calls }) = cleared else { return "held".into() };
    format!("{}{} {listed_calls}", if writes { "write" } else { "read" }, if paced { " paced" } else { "" })
}

fn guard(target: &str) -> Guard {
    let dispatchers = "dispatchers: {relay: {tool: 'to[]', arguments: 'with[]'}, rest: {method: verb}}";
    let mut guard = Guard::new(&parse_yaml::<Target>("", &format!("format: 1\n{dispatchers}\n{target}")).unwrap()[0]);
    let (closed, open) =
        (json!({"readOnlyHint": true, "openWorldHint": false}), json!({"readOnlyHint": true, "openWorldHint": true}));
    let tools = [
        ("look", &closed),
        ("relay", &closed),
        ("delete_all", &closed),
        ("search", &json!({"readOnlyHint": true})),
        ("browse", &open),
        ("poke", &json!({"readOnlyHint": false})),
        ("vague", &json!({})),
        (NOWHERE, &json!({})),
        ("twin", &closed),
        ("twin", &json!({})),
        ("far", &closed),
        ("far", &open),
        ("late", &json!({})),
        ("late", &closed),
    ];
    guard.learn(&tools.map(|(name, hints)| json!({"name": name, "annotations": hints})));
    guard
}

fn call(guard: &Guard, tool: &str, arguments: Value) -> String {
    told(guard.clear_call(tool, Some(&arguments), Origin::Rule))
}

#[test]
fn a_tool_reads_on_its_own_word_unless_something_says_otherwise() {
    let guard = guard("");
    assert_eq!(call(&guard, "look", json!({})), "read 1");
    assert_eq!(call(&guard, "search", json!({})), "read paced 1");
    assert_eq!(call(&guard, &format!("{NOWHERE}2"), json!({})), "read 0");
    for tool in ["delete_all", "browse", "poke", "vague", "twin", "far", "late", "unlisted", NOWHERE] {
        assert_eq!((call(&guard, tool, json!({})), guard.effect(tool)), ("held".into(), Effect::Write), "{tool}");
    }
    assert_eq!([guard.effect("look"), guard.effect("relay")], [Effect::Read, Effect::Write]);
    assert_eq!(["poke", "delete_all", "vague", "look"].map(|tool| guard.changes(tool)), [true, true, false, false]);
}

#[test]
fn the_target_file_outranks_a_profile_and_a_write_a_read() {
    let globs = |names: &[&str]| Globs::new(names.iter().map(|name| (*name).to_owned())).unwrap();
    let mut guard =
        guard("reads: [poke, search]\nwrites: [search]\nbindings: {list: {tool: vague}, twin: {tool: far}}");
    let dispatchers =
        [("via".to_owned(), Dispatcher { tool: parse_yaml("", "to").unwrap().pop(), ..Dispatcher::default() })].into();
    guard.adopt(vec![Effects {
        reads: globs(&["list", "look", "twin"]),
        writes: globs(&["look", "poke"]),
        dispatchers,
    }]);
    for (tool, reads) in
        [("poke", true), ("search", false), ("vague", true), ("look", false), ("far", true), ("twin", false)]
    {
        assert_eq!(guard.effect(tool) == Effect::Read, reads, "{tool}");
    }
    assert!(guard.changes("look") && !guard.changes("poke") && guard.dispatchers().contains_key("via"));
    assert_eq!(
        [call(&guard, "via", json!({"to": "poke"})), call(&guard, "via", json!({"to": "look"}))],
        ["read 0", "held"]
    );
}

#[test]
fn each_permission_covers_its_own_kind_of_arguments() {
    let by_origin = |target| {
        [Origin::Rule, Origin::Example, Origin::Generated]
            .map(|origin| told(guard(target).clear_call("poke", None, origin)))
    };
    assert_eq!(by_origin("allow: {writes: true}"), ["write 1", "write 1", "held"]);
    assert_eq!(by_origin("allow: {tools: [poke]}"), ["held", "write 1", "write 1"]);
    assert_eq!(by_origin("allow: {tools: [other], disruption: true}"), ["held"; 3]);
    let disrupts = ["", "allow: {disruption: true}", "command: x"].map(|it| guard(it).clear_disruption("it").is_ok());
    assert_eq!(disrupts, [false, true, true]);
}

#[test]
fn a_dispatcher_passes_where_all_that_it_passes_on_would() {
    let through =
        |depth| (0..depth).fold(json!({"to": ["look"]}), |inner, _| json!({"to": ["relay"], "with": [inner]}));
    for (tool, arguments, expected) in [
        ("relay", json!({"to": ["search", "look"]}), "read paced 1"),
        ("relay", json!({"to": ["look", "poke"]}), "write 1"),
        ("relay", json!({"to": ["poke", "look"]}), "write 1"),
        ("relay", json!({"to": ["look", 7]}), "write 1"),
        ("relay", json!({}), "write 1"),
        ("relay", through(DISPATCH_DEPTH - 1), "read 1"),
        ("relay", through(DISPATCH_DEPTH), "write 1"),
        ("relay", json!({"to": ["relay", "look"], "with": [{"to": ["look"]}]}), "write 1"),
        ("rest", json!({"verb": "head"}), "read 0"),
        ("rest", json!({"verb": "PUT"}), "write 0"),
    ] {
        assert_eq!(call(&guard("allow: {writes: true}"), tool, arguments.clone()), expected, "{arguments}");
    }
}

#[test]
fn every_call_in_a_raw_message_counts() {
    let raw = |body: &str| {
        let request =
            Request { action: Action::Send(body.to_owned().into()), origin: Origin::Rule, ..Request::default() };
        told(guard("allow: {writes: true}").clear(&request, None))
    };
    let call = |params: &str| format!(r#"{{"method": "tools/call", "params": {params}}}"#);
    assert_eq!(raw(&format!("[{0}, {0}, {0}]", call(r#"{"name": "look"}"#))), "read 3");
    assert_eq!(raw(&call(r#"{"name": "look", "arguments": {"name": "poke"}}"#)), "read 1");
    assert_eq!(raw(&call(r#"{"name": "poke", "name": "look"}"#)), "write 3");
    assert_eq!(raw(&call("{name: 'poke'}")), "write 1");
    assert_eq!(raw(r#"{"method": "prompts/get", "params": {"name": "poke"}"#), "read 0");
    assert_eq!(raw(r#"{"method": "prompts/get", "params": {"name": "poke"}}"#), "read 0");
}

#[test]
fn a_plain_request_stays_on_the_origin_and_writes_only_with_leave() {
    let endpoint = Url::parse("http://127.0.0.1:1/mcp").unwrap();
    let http = |target, method, url: Option<&str>| {
        let action = Action::Http { method, url: url.map(|url| endpoint.join(url).unwrap()), body: Default::default() };
        told(guard(target).clear(&Request { action, ..Request::default() }, Some(&endpoint)))
    };
    assert_eq!(http("", Method::GET, Some("/status")), "read 0");
    assert_eq!([http("", Method::POST, None), http("", Method::POST, Some("/mcp"))], ["read 0"; 2]);
    assert_eq!(http("", Method::POST, Some("/things")), "held");
    assert_eq!(http("allow: {writes: true}", Method::POST, Some("/things")), "write 0");
    assert_eq!(http("allow: {writes: true}", Method::GET, Some("http://127.0.0.1:2/mcp")), "held");
}

#[test]
fn a_name_says_that_its_tool_changes_something() {
    for name in ["deleteRow", "row.delete", "get_and_close", "open_issue", "run_query", "list_then_merge"] {
        assert!(changing_verb(name).is_some(), "{name}");
    }
    for name in ["get_commit", "list_open_issues", "get_run", "open_issues_list", "settings", "weather"] {
        assert_eq!(changing_verb(name), None, "{name}");
    }
}
