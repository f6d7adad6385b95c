//! What the harness takes from a user.

use gatevet::files::MAX_FILE_BYTES;
use serde_json::json;

use super::{CALL, ends_at};
use crate::check::check;
use crate::fake::{Fake, Over, reader};
use crate::support::Scratch;

#[test]
fn cases_of_a_rule() {
    let fake = Fake::plain(Over::Http, vec![reader("probe")]);
    check(&fake, &format!("cases: 100000\n{CALL}")).0.exits(0);
    check(&fake, &format!("cases: 100001\n{CALL}")).0.exits(3).says("from 1 to 100000");
}

#[test]
fn file_size() {
    let scratch = Scratch::new();
    let of_size = |bytes: u64| {
        scratch.write("tools.json", reader("look").to_string().replacen('{', "[{", 1) + "]");
        let mut text = scratch.read("tools.json");
        text.extend(std::iter::repeat_n(' ', bytes as usize - text.len()));
        scratch.write("tools.json", text);
        scratch.run(&["lint", "--tools", "tools.json"])
    };
    of_size(MAX_FILE_BYTES).exits(0);
    of_size(MAX_FILE_BYTES + 1).exits(2).says("limit of 64 MiB");
}

#[test]
fn yaml_nesting_documents_and_aliases() {
    let scratch = Scratch::new();
    let loading = |text: String| {
        scratch.write("rules.yaml", text);
        scratch.run(&["rules", "mine", "--spec", "rules.yaml"])
    };
    let rule = |id: usize, value: &str| {
        format!("---\nformat: 1\nid: mine.r{id}\ntitle: T\nlet: {{v: {value}}}\nsteps: [{{expect: ['true']}}]\n")
    };
    let nested = |depth: usize| rule(0, &("[".repeat(depth - 2) + &"]".repeat(depth - 2)));
    loading(nested(64)).exits(0);
    loading(nested(65)).exits(2).says("rules.yaml:5");
    loading((0..1024).map(|id| rule(id, "1")).collect()).exits(0);
    loading((0..1025).map(|id| rule(id, "1")).collect()).exits(2).says("rules.yaml");
    let doubling: String = (1..40).map(|n| format!(", &a{n} [*a{0}, *a{0}]", n - 1)).collect();
    loading(rule(0, &format!("[&a0 1{doubling}]"))).exits(2).says("rules.yaml");
    loading(rule(0, &format!("'={}1{}'", "[".repeat(30), "]".repeat(30)))).exits(0);
    loading(rule(0, &format!("'={}1{}'", "[".repeat(33), "]".repeat(33)))).exits(2).says("rules.yaml:5");
    loading(rule(0, &format!("'=[{}]'", "1,".repeat(1_999)))).exits(0);
    loading(rule(0, &format!("'=[{}]'", "1,".repeat(2_000)))).exits(2).says("rules.yaml:5");
}

#[test]
fn yaml_values() {
    let (fake, scratch) = (Fake::plain(Over::Http, vec![]), Scratch::new());
    let loading = |values: usize| {
        let rows = format!("[&row [{}]{}]", "1,".repeat(999), ", *row".repeat(values / 1000 - 1));
        scratch.write("gatevet.yaml", format!("format: 1\nurl: {}\nfixtures: {{rows: {rows}}}", fake.url()));
        scratch.run(&["lint"])
    };
    loading(990_000).says("no tool to grade");
    loading(1_000_000).exits(2).says("gatevet.yaml:3");
}

#[test]
fn steps_of_a_saved_case() {
    let (fake, scratch) = (Fake::plain(Over::Stdio, vec![reader("probe")]), Scratch::new());
    ends_at(10_000, |steps| {
        let case = json!({"format": 1, "rule": "tools.survives-valid", "steps": vec![json!({"call": "probe"}); steps]});
        scratch.write("case.json", case.to_string());
        scratch.run(&fake.aim(&["replay", "case.json"])).is_within("from 1 to 10000")
    });
}

#[test]
fn report_size() {
    let scratch = Scratch::new();
    ends_at(256 << 20, |bytes| {
        // The rest is a hole in the file. A report that was read is refused for what it holds.
        std::fs::File::create(scratch.path("r.json")).unwrap().set_len(bytes as u64).unwrap();
        let said = scratch.run(&["report", "r.json", "--report", "r.md"]).exits(2).stderr;
        assert!(said.contains("256 MiB") || said.contains("line 1 column 1"), "{said}");
        !said.contains("256 MiB")
    });
}
