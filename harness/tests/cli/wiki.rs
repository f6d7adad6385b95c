//! The wiki gateway as its clients meet it, and the `wiki` profile on a wiki that cannot be reconfigured.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Mock, Ran, Scratch, repository, results};

const EDITOR: &str = "Authorization: Bearer throwaway-token-49d2c6f1\r\n";

fn connect(mock: &Mock) -> TcpStream {
    TcpStream::connect(mock.url.split('/').nth(2).unwrap()).unwrap()
}

fn head(wiki: &str, login: &str, length: usize) -> String {
    format!(
        "POST /xwiki/rest/wikis/{wiki}/aiLLM/mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n{login}\
         Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n\
         Content-Length: {length}\r\n\r\n"
    )
}

/// The status and the body.
fn post(mock: &Mock, wiki: &str, login: &str, body: &[u8]) -> (u16, Value) {
    let (mut stream, mut reply) = (connect(mock), String::new());
    stream.write_all(&[head(wiki, login, body.len()).as_bytes(), body].concat()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    (reply[9..12].parse().unwrap(), serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap_or_default())
}

fn message(tool: &str, arguments: Value) -> Vec<u8> {
    let params = json!({"name": tool, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string().into()
}

/// The text of the editor's call, or of its refusal.
pub fn call(mock: &Mock, tool: &str, arguments: Value) -> Result<String, String> {
    let (_, reply) = post(mock, "xwiki", EDITOR, &message(tool, arguments));
    let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned();
    if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
}

#[test]
fn every_tool_works_on_real_pages() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["wiki"]);
    let (page, class) = ("Sandbox.Valve", "Sandbox.ValveClass");
    let edit = json!([{"old_string": "brass", "new_string": "steel"}]);
    #[rustfmt::skip]
    let story = [
        ("write_document", json!({"reference": page, "content": "A brass valve. [[Handbook.Pumps]]"}), "Version: 1.1"),
        ("edit_document", json!({"reference": page, "edits": edit, "major": true}), "Version: 1.1 -> 2.1"),
        ("get_document", json!({"reference": page}), "     1\tA steel valve."),
        ("get_history", json!({"reference": page, "from": "1.1"}), "-A brass valve."),
        ("query_documents", json!({"query": "steel"}), "Reference: xwiki:Sandbox.Valve"),
        ("get_tree", json!({"root": "Sandbox"}), "Valve"),
        ("get_links", json!({"reference": "Handbook.Pumps"}), page),
        ("write_attachment", json!({"reference": page, "filename": "a.txt", "content_base64": "RE4yNQ==", "base_version": "2.1"}), "2.2"),
        ("get_attachment", json!({"reference": page, "filename": "a.txt"}), "DN25"),
        ("delete_attachment", json!({"reference": page, "filename": "a.txt", "base_version": "2.2"}), "2.3"),
        ("write_schema", json!({"reference": class, "operation": "add_field", "field": "bore", "type": "Number"}), "Created"),
        ("get_schema", json!({"class": class}), "bore"),
        ("write_object", json!({"reference": page, "class": class, "fields": {"bore": "25"}, "base_version": "2.3"}), "2.4"),
        ("query_objects", json!({"class": class, "filters": ["bore > 9"]}), "Found 1 matching object"),
        ("delete_object", json!({"reference": page, "class": class, "object": "0", "base_version": "2.4"}), "2.5"),
        ("delete_document", json!({"reference": page, "base_version": "2.5"}), "Deleted document"),
        ("query_documents", json!({"query": "steel"}), "No documents found"),
        ("list_wikis", json!({}), "  support — Support"),
        ("list_collections", json!({}), "engineering\nhandbook"),
        ("search_collections", json!({"query": "gearbox"}), "<reference>xwiki:Engineering.Assets</reference>"),
        ("man", json!({"tool": "get_document"}), "reference (string, required)"),
    ];
    for (tool, arguments, shown) in story {
        let text = call(&mock, tool, arguments).unwrap();
        assert!(text.contains(shown), "{tool} does not show {shown:?}:\n{text}");
    }
}

#[test]
fn a_denial_comes_before_existence() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["wiki"]);
    for (page, why) in [
        ("Staff.Missing", "do not have permission to view"),
        ("Drafts.Missing", "outside the content this MCP endpoint"),
        ("Sandbox.Missing", "No such document"),
    ] {
        assert!(call(&mock, "get_document", json!({"reference": page})).unwrap_err().contains(why), "{page}");
    }
    let man = message("man", json!({}));
    let statuses = ["xwiki", "support", "retired", "nowhere"].map(|wiki| post(&mock, wiki, "", &man).0);
    assert_eq!(statuses, [200, 401, 404, 404]);
}

#[test]
fn a_misbehaving_client_costs_the_others_nothing() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["wiki"]);
    let mut stalled = connect(&mock);
    stalled.write_all(format!("{}{{", head("xwiki", EDITOR, 100)).as_bytes()).unwrap();
    connect(&mock).write_all(b"\x00\xff not HTTP\r\n\r\n").unwrap();
    for body in [&b"{"[..], b"\xff\xfe", b"null", "[".repeat(10_000).as_bytes()] {
        assert!((400..500).contains(&post(&mock, "xwiki", EDITOR, body).0));
    }
    let long = json!({"reference": "Sandbox.Long", "content": "x".repeat(1_000_001)});
    assert!(call(&mock, "write_document", long).is_err());
    assert!(call(&mock, "get_document", json!({"reference": "Main.WebHome", "offset": u64::MAX})).is_err());

    let racing = |writer: usize| {
        call(
            &mock,
            "write_document",
            json!({"reference": "Sandbox.Notes", "content": writer.to_string(), "base_version": "1.1"}),
        )
    };
    let saved = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..16).map(|writer| scope.spawn(move || racing(writer))).collect();
        writers.into_iter().filter_map(|writer| writer.join().unwrap().ok()).count()
    });
    assert_eq!(saved, 1);
}

#[test]
fn a_wrong_configuration_is_named_with_its_line() {
    let scratch = Scratch::new();
    scratch.write("farm.yaml", "wikis:\n  xwiki:\n    enabledTool: [man]\n");
    scratch.run(&["mock", "wiki", "--config", "farm.yaml"]).exits(2).says("farm.yaml:3").says("enabledTool");
}

/// The first YAML block of a page.
fn documented(page: &str) -> String {
    let text = std::fs::read_to_string(repository(page)).unwrap();
    text.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

/// Checks the documented farm with the documented target file, which has no `configure` command.
fn check_as_declared(fault: &[&str]) -> (Ran, Value) {
    let scratch = Scratch::new();
    scratch.write("farm.yaml", documented("docs/mocks/wiki.md"));
    let mock = scratch.mock(&[&["wiki", "--config", "farm.yaml"], fault].concat());
    let file =
        documented("docs/wiki.md").replace("https://wiki.example.org/xwiki/rest/wikis/xwiki/aiLLM/mcp", &mock.url);
    scratch.write("gatevet.yaml", file);
    let mut command = scratch.command(&["check", "--rule", "wiki.*", "--allow-writes", "--report", "report.json"]);
    (Ran::of(command.env("WIKI_PASSWORD", "throwaway-password-18aa60")), scratch.json("report.json"))
}

#[test]
fn a_live_wiki_is_checked_as_declared_and_the_rest_is_untested() {
    let (ran, report) = check_as_declared(&[]);
    ran.exits(0).says("give `configure` under `commands`");
    for rule in ["enabled-list", "man-mandatory", "man-catalog", "guest-no-writes", "reach-gated", "collection-tools"] {
        for result in results(&report, &format!("wiki.{rule}")) {
            assert_eq!(
                result["status"],
                if result["subject"] == "as declared" { "pass" } else { "untested" },
                "{result}"
            );
        }
    }
    let passed = results(&report, "wiki.stale-write-refused").into_iter().filter(|result| result["status"] == "pass");
    assert_eq!(passed.map(|result| &result["subject"]).collect::<Vec<_>>(), ["delete_document", "write_document"]);
    assert_eq!(report["verdict"], "partial");
    check_as_declared(&["--fault", "list-extends-default"]).0.exits(1).says("served but not enabled");
}
