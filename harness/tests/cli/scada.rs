//! The `strict` and `scada` profiles, against the industrial gateway in both of its dialects.

mod clients;
mod examples;
pub mod plant;

use std::collections::BTreeSet;
use std::process::Stdio;

use gatevet_mock::{Fault, Persona};
use serde_json::{Value, json};

use self::plant::Plant;
use crate::support::{Ran, Scratch, results};

const SECOND_DIALECT: &str = "dialect: second";

fn check(scratch: &Scratch, options: &[&str]) -> (Ran, Value) {
    let ran = scratch.run(&[&["check", "--seed", "1", "--report", "report.json"], options].concat());
    assert!(scratch.path("report.json").exists(), "{ran:?}");
    (ran, scratch.json("report.json"))
}

fn rules_with(report: &Value, status: &str) -> BTreeSet<String> {
    let chosen = report["results"].as_array().unwrap().iter().filter(|result| result["status"] == status);
    chosen.map(|result| result["rule"].as_str().unwrap().to_owned()).collect()
}

fn row_of(rule: &str) -> String {
    rule.split('.').take(2).collect::<Vec<_>>().join(".")
}

#[test]
fn every_rule_passes_in_the_second_dialect_with_json_as_text_and_leaves_no_trace() {
    let plant = Plant::start(&format!("{SECOND_DIALECT}\ntextOnly: true"), None);
    let before = plant.state();
    let (ran, report) = check(&plant.scratch, &["--rule", "strict.*", "--rule", "scada.*", "--fail-on", "untested"]);
    ran.exits(0);
    let passed = rules_with(&report, "pass");
    assert_eq!(passed.len(), report["rules"].as_object().unwrap().len());
    assert_eq!(passed.iter().map(|rule| row_of(rule)).collect::<BTreeSet<_>>().len(), 11 + 33);
    assert_eq!(plant.state(), before);
}

#[test]
fn over_stdio_only_the_rules_about_http_do_not_apply() {
    let scratch = Scratch::new();
    scratch.run(&["mock", "scada", "--stdio", "--write-target", "gatevet.yaml"]).exits(0);
    let (ran, report) = check(&scratch, &["--rule", "scada.*", "--fail-on", "untested"]);
    ran.exits(0);
    let idle = &rules_with(&report, "not_applicable") - &rules_with(&report, "pass");
    let rows: BTreeSet<_> = idle.iter().map(|rule| row_of(rule)).collect();
    assert_eq!(rows, ["scada.peer-address", "scada.settings-conflict", "scada.stateless"].map(String::from).into());
}

fn rules_of(fault: &Fault) -> Vec<&str> {
    fault.trips.iter().flat_map(|rule| ["--rule", rule]).collect()
}

fn trips_its_rules_through_bindings(fault: &Fault) {
    let plant = Plant::start(SECOND_DIALECT, Some(fault.name));
    let before = plant.state();
    let (_, report) = check(&plant.scratch, &rules_of(fault));
    let named = fault.trips.iter().map(ToString::to_string).collect();
    assert_eq!(rules_with(&report, "fail"), named, "{}", fault.name);
    assert_eq!(plant.state(), before, "{}", fault.name);
}

#[test]
#[ignore = "it makes a run for each fault"]
fn the_faults_of_scada_rules_are_found_through_bindings() {
    let is_scada = |fault: &&Fault| fault.trips.iter().all(|rule| rule.starts_with("scada."));
    Persona::Scada.faults().iter().filter(is_scada).for_each(trips_its_rules_through_bindings);
}

#[test]
fn without_permission_nothing_is_written_even_where_dry_runs_write() {
    let plant = Plant::start("", Some("dry-run-writes"));
    plant.edit_target(|target| target["allow"] = json!({}));
    let before = plant.state();
    let (_, report) = check(&plant.scratch, &["--rule", "scada.*", "--rule", "strict.dry-run-*"]);
    let held = results(&report, "scada.view-patch-keeps-nulls")[0];
    assert!(held["status"] == "untested" && held["message"].as_str().unwrap().contains("--allow-writes"), "{held}");
    assert_eq!(plant.state(), before);
    // The audit log also shows a change that was undone.
    assert_eq!(plant.call("gateway_logs", json!({"contains": "' called "})).unwrap()["entries"], json!([]));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_cleans_up() {
    let plant = Plant::start("", None);
    let before = plant.state();
    let mut command = plant.scratch.command(&["check", "--rule", "scada.*.generated", "--rate", "50"]);
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while plant.state() == before {
        assert!(run.try_wait().unwrap().is_none(), "the run ended without writing");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Ran::of(std::process::Command::new("kill").args(["-INT", &run.id().to_string()])).exits(0);
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(plant.state(), before);
}

#[test]
fn a_wrong_binding_is_an_error_that_names_it() {
    for (pointer, name, rule) in [
        ("/db_query/tool", "db_query.tool", "scada.bounded-query"),
        ("/db_query/arguments/maxRows", "db_query.arguments.maxRows", "scada.bounded-query"),
        ("/db_query/result/truncated", "db_query.result.truncated", "scada.bounded-query"),
        ("/gateway_logs/result/cursor", "gateway_logs.result.cursor", "scada.bounded-logs"),
        ("/*/root", "*.root", "scada.non-finite"),
        ("/*/arguments/dryRun", "arguments.dryRun", "strict.dry-run-offered"),
    ] {
        let plant = Plant::start(SECOND_DIALECT, None);
        plant.edit_target(|target| *target["bindings"].pointer_mut(pointer).unwrap() = "elsewhere".into());
        let (ran, report) = check(&plant.scratch, &["--rule", rule]);
        ran.exits(3).says(&format!("the binding {name} is wrong"));
        assert_eq!(rules_with(&report, "fail"), BTreeSet::new(), "{name}");
    }
}

#[test]
fn init_proposes_the_bindings_of_the_second_dialect_and_a_missing_one_fails_no_rule() {
    let plant = Plant::start(SECOND_DIALECT, None);
    let read = || serde_saphyr::from_str::<Value>(&plant.scratch.read("gatevet.yaml")).unwrap()["bindings"].take();
    let right = read();
    std::fs::remove_file(plant.scratch.path("gatevet.yaml")).unwrap();
    let run = |args: &[&str]| Ran::of(plant.scratch.command(args).env("TOKEN", plant::TOKEN));
    run(&["init", &plant.mock.url, "--bearer-env", "TOKEN", "--profile", "scada"]).exits(0).says("guess");
    let guessed = read();
    assert_eq!(guessed.as_object().unwrap().len(), 21);
    for (logical, binding) in guessed.as_object().unwrap() {
        assert_eq!(binding["tool"], right[logical]["tool"], "{logical}");
    }
    assert_eq!(guessed["db_query"]["arguments"], right["db_query"]["arguments"]);
    run(&["check", "--rule", "scada.history-browse-round-trip"]).exits(3).says("history_browse.result.nodes");
}

#[test]
fn rules_about_start_up_are_untested_without_commands() {
    let plant = Plant::start("", None);
    plant.edit_target(|target| target["commands"] = json!({}));
    let (ran, report) = check(&plant.scratch, &["--rule", "scada.*-warned", "--rule", "scada.bounded-graph"]);
    ran.exits(0).says("give `configure` under `commands`");
    let wanted = ["scada.bare-allowlist-warned", "scada.empty-profile-warned"].map(String::from);
    assert_eq!(rules_with(&report, "untested"), wanted.into());
}

#[test]
fn a_failure_is_shrunk() {
    let plant = Plant::start("", Some("history-skips-last-path"));
    let (ran, report) = check(&plant.scratch, &["--rule", "scada.history-path-required"]);
    ran.exits(1).says("entry 3 of 3 has no histprov");
    assert_eq!(results(&report, "scada.history-path-required")[0]["arguments"]["paths"].as_array().unwrap().len(), 3);
}

#[test]
fn the_vendor_guide_shows_a_target_file_that_works() {
    let guide = std::fs::read_to_string(crate::support::repository("docs/vendors.md")).unwrap();
    let shown = guide.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let plant = Plant::start(SECOND_DIALECT, None);
    plant.scratch.write("gatevet.yaml", shown.replace("http://127.0.0.1:8088/mcp", &plant.mock.url));
    let mut command = plant.scratch.command(&["check", "--rule", "scada.bounded-query", "--fail-on", "untested"]);
    Ran::of(command.env("GATEWAY_TOKEN", plant::TOKEN)).exits(0);
}
