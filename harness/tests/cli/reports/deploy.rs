//! `--start`, the Action's script and the CI examples.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::outside;
use super::shop::Shop;
use crate::support::{GATEVET, Ran, Scratch, installed, repository};

fn shell(scratch: &Scratch, script: &str) -> Command {
    let path = format!("{}:{}", Path::new(GATEVET).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(scratch.path("")).env("PATH", path);
    command
}

fn example(path: &str) -> Value {
    let text = std::fs::read_to_string(repository(path)).unwrap();
    gatevet::files::parse_yaml(path, &text).unwrap().pop().unwrap()
}

/// A gateway whose every failure is in `gatevet-baseline.yaml`.
fn adopted() -> Shop {
    let shop = Shop::open(&["a", "b"], 2);
    shop.break_only(&["b"]);
    shop.scratch.run(&["check", "--write-baseline", "gatevet-baseline.yaml"]).exits(1);
    shop
}

#[test]
fn a_started_server_is_waited_for_and_stopped() {
    let scratch = Scratch::new();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let check = |start: &str| scratch.run(&["check", &format!("http://{address}/mcp"), "--start", start]);
    let slow = format!(r#"sh -c 'sleep 0.3; "$0" mock upstream --port {} & wait' '{GATEVET}'"#, address.port());
    check(&slow).exits(0);
    assert!(TcpStream::connect(address).is_err());

    check("sh -c 'echo no licence >&2; exit 9'").exits(3).says("no licence");
    let _occupant = TcpListener::bind(address).unwrap();
    check(&slow).exits(2).says("already being served");
}

#[test]
fn the_action_writes_every_format_and_exits_as_gatevet_did() {
    let shop = Shop::open(&["a b", "c"], 1);
    shop.break_only(&["a b"]);
    let action = |command: &str, args: &str, parts: &str, output: &str| {
        let inputs = [("COMMAND", command), ("ARGS", args), ("PARTS", parts), ("OUTPUT", output)];
        let mut run = shell(&shop.scratch, r#"exec "$0""#);
        run.arg(repository("deploy/action/run")).envs(inputs.map(|(name, value)| (format!("INPUT_{name}"), value)));
        Ran::of(run.envs([("GITHUB_OUTPUT", "outputs"), ("GITHUB_STEP_SUMMARY", "summary")]))
    };
    for shard in 1..=2 {
        action("check", &format!("--rule shop.* --tool 'a b' --shard {shard}/2"), "", &format!("parts/{shard}"));
    }
    action("report", "", "parts", "merged").exits(1);
    assert!(shop.scratch.read("summary").ends_with(&shop.scratch.read("merged/report.md")));
    assert!(shop.scratch.read("outputs").ends_with("exit-code=1\n"));

    action("check", "--no-such-option", "", "merged").exits(2);
    assert!(!shop.scratch.path("merged/report.json").exists());
}

#[test]
fn the_gitlab_scripts_pass_a_known_gateway_and_fail_a_new_fault() {
    let (shop, jobs) = (adopted(), example("deploy/gitlab-ci.yml"));
    let job = |name: &str| {
        let lines: Vec<String> = serde_json::from_value(jobs[name]["script"].clone()).unwrap();
        shell(&shop.scratch, &lines.join("\n"))
    };
    for (broken, exit_code) in [(&["b"][..], 0), (&["a", "b"], 1)] {
        shop.break_only(broken);
        for node in ["1", "2", "3", "4"] {
            Ran::of(job("gatevet-shard").envs([
                ("CI_NODE_INDEX", node),
                ("CI_NODE_TOTAL", "4"),
                ("CI_PIPELINE_ID", "9"),
            ]));
        }
        Ran::of(&mut job("gatevet-verdict")).exits(exit_code);
    }
}

#[test]
fn the_kubernetes_scripts_leave_the_verdict_to_the_merge() {
    let shop = adopted();
    for name in ["gatevet.yaml", "gatevet-baseline.yaml", "rules.yaml"] {
        shop.scratch.write(&format!("config/{name}"), shop.scratch.read(name));
    }
    std::fs::create_dir(shop.scratch.path("reports")).unwrap();
    let job = |path| {
        let job = example(path);
        shell(&shop.scratch, job["spec"]["template"]["spec"]["containers"][0]["args"][0].as_str().unwrap())
    };
    shop.break_only(&["a", "b"]);
    for index in ["0", "1", "2", "3"] {
        Ran::of(job("deploy/kubernetes/shards.yaml").env("JOB_COMPLETION_INDEX", index)).exits(0);
    }
    Ran::of(&mut job("deploy/kubernetes/verdict.yaml")).exits(1).says("shop.rule-0");
}

#[test]
#[ignore = "needs the linters"]
fn the_examples_pass_their_linters() {
    let lint = |program: &str, options: &[&str], files: &[&str]| {
        outside(program, options.iter().map(Into::into).chain(files.iter().map(|file| repository(file))));
    };
    let shellcheck = installed("GATEVET_SERVERS", "bin/shellcheck");
    let workflows = [".github/workflows/ci.yml", ".github/workflows/release.yml", "deploy/github-shards.yml"];
    lint("bin/actionlint", &["-shellcheck", shellcheck.to_str().unwrap()], &workflows);
    lint("bin/shellcheck", &[], &["deploy/action/install", "deploy/action/run"]);
    lint("bin/check-jsonschema", &["--builtin-schema", "vendor.github-actions"], &["action.yml"]);
    lint("bin/check-jsonschema", &["--builtin-schema", "vendor.gitlab-ci"], &["deploy/gitlab-ci.yml"]);
    lint(
        "bin/kubernetes-validate",
        &["--strict"],
        &["deploy/kubernetes/shards.yaml", "deploy/kubernetes/verdict.yaml"],
    );
}
