//! The rule engine, through `gatevet check` and a user's own rules.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::fake::{Fake, Over, hang_up, reader};
use crate::support::{Ran, Scratch, installed, results};

/// Checks a server by one rule, given without its first lines. Gives what was printed, and the rule's first result.
pub fn check_with(scratch: &Scratch, rule: &str, more: &[&str]) -> (Ran, Value) {
    scratch.write("rule.yaml", format!("format: 1\nid: mine.it\ntitle: It holds\n{rule}"));
    let ran =
        scratch.run(&[&["check", "--spec", "rule.yaml", "--rule", "mine.*", "--report", "r.json"], more].concat());
    let result =
        scratch.path("r.json").exists().then(|| results(&scratch.json("r.json"), "mine.it").first().copied().cloned());
    (ran, result.flatten().unwrap_or_default())
}

pub fn check(fake: &Fake, rule: &str) -> (Ran, Value) {
    check_with(&Scratch::new(), rule, &fake.aim(&[]))
}

fn echo(over: Over) -> Fake {
    Fake::plain(over, vec![reader("echo")])
}

const DRAWN: &str = "
draw: {n: {schema: {type: integer, minimum: 0, maximum: 100000}}, text: {schema: {type: string}}}
steps:
  - call: echo
    args: {n: =n, text: =text}
    expect: [res.data.n < LIMIT]";

#[test]
fn a_failure_is_shrunk_shown_and_replayed() {
    for over in [Over::Http, Over::Stdio] {
        let (fake, scratch) = (echo(over), Scratch::new());
        let (ran, result) = check_with(&scratch, &DRAWN.replace("LIMIT", "777"), &fake.aim(&[]));
        assert_eq!(result["arguments"], json!({"n": 777, "text": ""}));
        let ran = ran.exits(1).says("rule.yaml:9").says("expected res.data.n < 777, but res.data.n is 777");
        assert!(ran.stdout.starts_with("Checking ") && !ran.stdout.contains('\x1b'));
        let replay = shlex::split(result["evidence"]["replay"].as_str().unwrap()).unwrap();
        scratch.run(&replay[1..].iter().map(String::as_str).collect::<Vec<_>>()).exits(1).says("res.data.n is 777");
    }
}

#[test]
fn a_seed_fixes_the_values_at_any_concurrency() {
    let sent = |seed, concurrency| {
        let fake = Fake::plain(Over::Http, ["a", "b", "c"].map(reader).to_vec());
        let rule = format!("each: tools{}", DRAWN.replace("LIMIT", "1e9").replace("echo", "=tool.name"));
        check_with(&Scratch::new(), &rule, &fake.aim(&["--seed", seed, "--concurrency", concurrency])).0.exits(0);
        ["a", "b", "c"].map(|tool| fake.calls(tool))
    };
    let first = sent("7", "1");
    assert_eq!(first, sent("7", "16"));
    assert_ne!(first, sent("8", "1"));
    assert_ne!(first[0], first[1]);
}

#[test]
fn a_pass_must_be_earned() {
    let fake = echo(Over::Http);
    let call = "steps: [{call: echo, expect: ['true']}]";
    let cases = [
        (call.to_owned(), "pass", ""),
        (format!("each: []\n{call}"), "untested", "nothing to run it on"),
        (format!("cover: {{rare: 'false'}}\n{call}"), "untested", "`rare` never came up"),
        (format!("needs: {{fixtures: [plant]}}\n{call}"), "untested", "`plant` under `fixtures`"),
        (format!("needs: {{identities: [admin]}}\n{call}"), "untested", "`admin` under `identities`"),
        (format!("needs: {{capabilities: [prompts]}}\n{call}"), "not_applicable", "does not claim `prompts`"),
        (format!("needs: {{transports: [stdio]}}\n{call}"), "not_applicable", "http"),
        (format!("needs: {{revisions: ['2025-03-26']}}\n{call}"), "not_applicable", "2025-11-25"),
        (format!("setup: [{{rpc: no/such}}]\n{call}"), "error", "set-up failed"),
        (call.replace("echo", "ecco"), "untested", "Did you mean `echo`?"),
        (call.replace("expect", "if: 'false', expect"), "untested", "no `expect` was reached"),
        (call.replace("expect", "require: ['false'], expect"), "untested", "false"),
        (call.replace("'true'", "res.data.absent == null"), "fail", "there is no `absent`"),
        (call.replace("'true'", "fixture.plant.name == 1"), "untested", "no fixture `plant.name`"),
        (call.replace("expect", "repeat: {until: 'false', max: 3}, expect"), "fail", "after 3 times"),
        ("on: {tool: other}\nexpect: ['true']".to_owned(), "untested", "no call of its kind"),
    ];
    for (rule, status, message) in cases {
        let (_, result) = check(&fake, &rule);
        assert!(
            result["status"] == status && result["message"].as_str().unwrap().contains(message),
            "{rule}: {result}"
        );
    }
}

#[test]
fn steps_loop_save_and_run_together() {
    let rule = "
let: {base: 10}
steps:
  - {for: {n: [1, 2, 3]}, if: n != 2, call: echo, args: {n: =n + base, literal: ==x}}
  - expect: [\"results.map(r, r.data.n) == [11, 13]\", res.data.literal == '=x']
  - together:
      - {for: {n: [1, 2]}, call: echo, args: {n: =n}}
      - {rpc: ping, id: mine, save: {pinged: =res.raw.id}}
  - expect: [size(results) == 3, pinged == 'mine']
    save: {count: 0}
  - {call: echo, args: {n: =count + 1}, save: {count: =res.data.n}, repeat: {until: count == 4}}
  - {connect: other, expect: [res.result.serverInfo.name == 'fake']}
  - {list: tools, via: other, note: {turns: =count}, expect: [\"res.data[0].name == 'echo'\"]}
  - {notify: notifications/other, expect: [res.outcome == 'silent']}
  - {send: '{', expect: [res.code == -32600]}";
    for over in [Over::Http, Over::Stdio] {
        let (ran, result) = check(&echo(over), rule);
        ran.exits(0);
        assert_eq!((&result["status"], &result["notes"]), (&json!("pass"), &json!({"turns": 4})));
    }
}

#[test]
fn an_invariant_judges_other_rules_calls() {
    let rule = "steps: [{for: {n: [5, 30, 20]}, call: echo, args: {n: =n}, expect: ['true']}]
---
format: 1
id: mine.small
title: Small
on: {tool: 'e*', outcome: ok}
when: has(args.n)
expect: [res.data.n == args.n && args.n < 10]";
    let (fake, scratch) = (echo(Over::Http), Scratch::new());
    check_with(&scratch, rule, &fake.aim(&[])).0.exits(1).says("--rule mine.small --rule mine.it");
    assert_eq!(results(&scratch.json("r.json"), "mine.small")[0]["arguments"], json!({"n": 20}));
}

#[test]
fn a_wrong_rule_is_refused_with_its_line_before_any_call() {
    let fake = echo(Over::Http);
    let cases = [
        ("step: []", "rule.yaml:4: unknown key `step`. Did you mean `steps`?"),
        ("level: musst", "rule.yaml:4: unknown value `musst`. Did you mean `must`?"),
        ("steps:\n  - call: echo\n    expekt: []", "rule.yaml:6: unknown key `expekt`. Did you mean `expect`?"),
        ("steps:\n  - call: echo\n    expect:\n      - res.data ==", "rule.yaml:7: `res.data ==`"),
        ("steps:\n  - call: echo\n    expect:\n      - res.outcome == ok", "rule.yaml:7: `ok` is not defined here"),
        ("steps:\n  - call: echo\n    expect:\n      - sise(tools) > 0", "rule.yaml:7: there is no function `sise`"),
        ("steps:\n  - call: echo\n    expect:\n      - !res.data", "rule.yaml:7"),
        ("steps:\n  - call: echo\n    expect:\n      - a ? b : c", "rule.yaml:7"),
        ("steps:\n  - {call: echo, rpc: ping, expect: ['true']}", "rule.yaml:5: a step has one action"),
        ("steps:\n  - {rpc: ping, args: {}, expect: ['true']}", "rule.yaml:5: `args` does not go with"),
        ("steps:\n  - call: echo", "rule.yaml:2: no step has an `expect`"),
        ("expect: ['true']", "rule.yaml:2: an invariant needs `on`"),
        ("lint: nothing", "rule.yaml:4: lint has no check"),
        ("lint: schemas-valid\n---\nformat: 2\nnovel: 1", "rule.yaml:6: has format 2"),
        (
            "lint: schemas-valid\n---\nformat: 1\nid: mine.it\ntitle: Again\nlint: schemas-valid",
            "rule.yaml:7: the id `mine.it` is taken",
        ),
    ];
    for (rule, message) in cases {
        check(&fake, rule).0.exits(2).says(message);
    }
    assert_eq!(fake.received(), []);
}

#[test]
fn a_wrong_target_file_or_option_is_refused_before_any_call() {
    let (fake, scratch) = (echo(Over::Http), Scratch::new());
    let cases = [
        ("profile: [strict]", "gatevet.yaml:3: unknown key `profile`. Did you mean `profiles`?"),
        ("profiles: [stric]", "gatevet.yaml:3: there is no profile `stric`. Did you mean `strict`?"),
        ("allow: {writes: no}", "gatevet.yaml:3"),
        ("timeout: 10", "gatevet.yaml:3"),
        ("identities:\n  a: {bearer: {env: NOT_SET_ANYWHERE}}", "NOT_SET_ANYWHERE is not set"),
    ];
    for (lines, message) in cases {
        scratch.write("gatevet.yaml", format!("format: 1\nurl: {}\n{lines}\n", fake.url()));
        scratch.run(&["check"]).exits(2).says(message);
    }
    scratch.run(&fake.aim(&["check", "--rule", "no.such"])).exits(2).says("no rule matches");
    scratch.run(&fake.aim(&["check", "--spec", "absent"])).exits(2).says("absent: cannot be read");
    scratch.run(&["check", "my-server"]).exits(2).says("goes after `--`");
    assert_eq!(fake.received(), []);
}

#[test]
fn files_work_as_people_save_them() {
    let (fake, scratch) = (echo(Over::Http), Scratch::new());
    let windows = |text: &str| format!("\u{feff}# Café\n\n{text}\n").replace('\n', "\r\n");
    let target = format!(
        "format: 1\nurl: {}\nspecs: [mes règles]\nbindings:\nexamples:\nreads:\nallow:\nprofiles:\ncommands:\nidentities:\n  guest:",
        fake.url()
    );
    scratch.write("my folder/gateway.yml", windows(&target));
    let rule = "---\nformat: 1\nid: mine.it\ntitle: Ça\nsteps:\n  - call: echo\n    args: {é: 1}\n    expect: [\"res.data['é'] == 1\"]\n---";
    scratch.write("my folder/mes règles/A.YML", windows(rule));
    let wide: Vec<u8> =
        windows(&rule.replace("mine.it", "mine.wide")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("my folder/mes règles/wide.yaml", wide);
    scratch.run(&["check", "--target", "my folder/gateway.yml", "--rule", "mine.*"]).exits(0).says("2 rules: 2 passed");
}

#[test]
fn json_files_work_with_comments_and_trailing_commas() {
    let (fake, scratch) = (echo(Over::Http), Scratch::new());
    let saved = |text: &str| format!("\u{feff}// Café\r\n{text} /* the end */\r\n");
    let case = r#"{"format": 1, "rule": "tools.survives-valid", "steps": [{"call": "echo", "args": {"a": "//,]#"}},]}"#;
    scratch.write("mes cas/é.JSON", saved(case));
    scratch.write("client.json", saved(&format!(r#"{{"mcpServers": {{"one": {{"url": "{}"}},}}}}"#, fake.url())));
    scratch.run(&["replay", "mes cas", "--target", "client.json"]).exits(0);
    assert_eq!(fake.calls("echo"), [json!({"a": "//,]#"})]);
    scratch.write("tools.json", saved(&format!("[{},]", reader("look"))));
    scratch.run(&["lint", "--tools", "tools.json"]).says("look");
    scratch.write("tools.json", saved("[{}\r\n{}]"));
    scratch.run(&["lint", "--tools", "tools.json"]).exits(2).says("tools.json:3");
    scratch.write("mes cas/é.JSON", case.replace(": 1", r#": "1""#));
    scratch.run(&fake.aim(&["replay", "mes cas"])).exits(2).says("without quotes");
}

#[test]
fn a_target_that_cannot_be_tested_says_why() {
    let scratch = Scratch::new();
    let answering = |status, body: &'static str| {
        Fake::new(Over::Http, vec![], move |turn| turn.http(status, "content-type: text/html\r\n", body.as_bytes()))
    };
    scratch.run(&answering(200, "<html>").aim(&["check"])).exits(3).says("does not speak MCP");
    scratch.run(&answering(404, "").aim(&["check"])).exits(3).says("Is the path right?");
    scratch.run(&answering(401, "").aim(&["check"])).exits(3).says("refuses the credentials");
    scratch.run(&Fake::new(Over::Http, vec![], |_| hang_up()).aim(&["check"])).exits(3).says("the target is down");
    scratch.run(&["check", "--", "no-such-program"]).exits(3).says("cannot start `no-such-program`");
    scratch.run(&["check", "--", "sh", "-c", "echo no database >&2; exit 4"]).exits(3).says("no database");
}

#[test]
fn bindings_translate_and_a_wrong_one_is_no_failed_rule() {
    let mut tool = reader("fetch");
    tool["inputSchema"]["properties"] = json!({"request": {"type": "object", "properties": {"most": {}}}});
    let fake = Fake::new(Over::Http, vec![tool], |turn| {
        Ok(turn.calls("fetch") && turn.data(json!({"out": {"n": turn.arguments()["request"]["most"]}}))?)
    });
    let right = "{tool: fetch, arguments: {limit: request.most}, root: out, result: {count: n}}";
    let cases = [
        (right.to_owned(), 0, "1 passed"),
        (right.replace("fetch", "fetsh"), 3, "the binding query.tool is wrong"),
        (right.replace("most", "mots"), 3, "the binding query.arguments.limit is wrong"),
        (right.replace("root: out", "root: in"), 3, "the binding query.root is wrong"),
        (right.replace("count: n", "count: m"), 3, "the binding query.result.count is wrong"),
    ];
    for (binding, code, message) in cases {
        let scratch = Scratch::new();
        scratch.write("gatevet.yaml", format!("format: 1\nurl: {}\nbindings: {{query: {binding}}}", fake.url()));
        check_with(&scratch, "steps: [{call: query, args: {limit: 3}, expect: [res.data.count == 3]}]", &[])
            .0
            .exits(code)
            .says(message);
    }
}

const EACH_TOOL: &str = "each: tools
steps: [{for: {n: [1, 2, 3]}, call: =tool.name, expect: [res.outcome == 'ok']}]
---
format: 1
id: mine.survives
title: Survives
builtin: survives-call";

#[test]
fn the_call_that_kills_is_the_one_finding_and_the_run_goes_on() {
    let fake = Fake::new(Over::Stdio, ["a", "b", "killer", "y", "z"].map(reader).to_vec(), |turn| {
        if turn.calls("killer") { hang_up() } else { Ok(false) }
    });
    let scratch = Scratch::new();
    check_with(&scratch, EACH_TOOL, &fake.aim(&[])).0.exits(1).says("the process ended");
    let report = scratch.json("r.json");
    let statuses = |rule| results(&report, rule).iter().map(|result| result["status"].clone()).collect::<Vec<_>>();
    assert_eq!(statuses("mine.survives"), ["pass", "pass", "fail", "pass", "pass"]);
    assert_eq!(statuses("mine.it"), ["pass", "pass", "untested", "pass", "pass"]);
}

#[test]
fn a_server_that_is_not_ours_to_restart_ends_the_run() {
    let is_dead = Mutex::new(false);
    let fake = Fake::new(Over::Http, ["a", "killer", "z"].map(reader).to_vec(), move |turn| {
        let mut is_dead = is_dead.lock().unwrap();
        *is_dead |= turn.calls("killer");
        if *is_dead { hang_up() } else { Ok(false) }
    });
    let scratch = Scratch::new();
    check_with(&scratch, EACH_TOOL, &fake.aim(&["--concurrency", "1"])).0.exits(1).says("cut short");
    let report = scratch.json("r.json");
    let failed: Vec<_> =
        report["results"].as_array().unwrap().iter().filter(|result| result["status"] == "fail").collect();
    assert_eq!((failed.len(), &failed[0]["subject"], &report["complete"]), (1, &json!("killer"), &json!(false)));
}

#[test]
fn a_failure_that_does_not_come_again_is_marked_flaky() {
    let calls = AtomicU32::new(0);
    let fake = Fake::new(Over::Http, vec![reader("echo")], move |turn| {
        Ok(turn.calls("echo") && calls.fetch_add(1, SeqCst) == 3 && turn.data(json!({"n": 1e10}))?)
    });
    check(&fake, &DRAWN.replace("LIMIT", "1e9")).0.exits(1).says("did not fail again");
}

#[test]
fn rules_are_listed_and_explained() {
    let scratch = Scratch::new();
    scratch.run(&["rules"]).exits(0).says("strict.unknown-argument-refused").says("policy.no-identity-leak");
    scratch.run(&["rules", "scada.view-patch-keeps-nulls"]).exits(0).says("why").says("scratch_project");
    scratch.run(&["rules", "scada.bounded-qery"]).exits(2).says("Did you mean `scada.bounded-query`?");
}

#[test]
#[ignore = "needs the real servers of .ci/install"]
fn the_filesystem_server_ignores_unknown_arguments_and_gets_no_write() {
    let (scratch, server) = (Scratch::new(), installed("GATEVET_SERVERS", "bin/mcp-server-filesystem"));
    scratch.write("files/note.txt", "one\ntwo");
    let target = ["--", server.to_str().unwrap(), "files"];
    let ran = scratch.run(&[&["check", "--profile", "strict", "-v"], &target[..]].concat()).exits(1);
    let ran = ran.says("FAIL  strict.unknown-argument-refused").says("--allow-tool").says("write_file");
    for tool in ["write_file", "edit_file", "create_directory", "move_file"] {
        assert!(!ran.stderr.lines().any(|line| line.starts_with('>') && line.contains(tool)), "{tool} was called");
    }
    let rule = "steps: [{call: read_text_file, args: {path: note.txt, head: 1}, expect: [res.text == 'one']}]";
    check_with(&scratch, rule, &target).0.exits(0).says("1 passed");
}
