//! Servers that were not written for gatevet get the verdicts of `real/expected.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use gatevet_reports::{Level, Report, Status};
use libtest_mimic::{Failed, Trial};
use serde::Deserialize;

use crate::rust_server;
use crate::support::{gatevet, search_path, servers};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/real");

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expected {
    /// Every `must` that fails, with the reason why that is right.
    must: BTreeMap<String, String>,
    /// Some of the `should` rules that fail.
    should: BTreeSet<String>,
}

pub fn trials() -> Vec<Trial> {
    let expected: BTreeMap<String, Expected> =
        serde_saphyr::from_str(include_str!("../real/expected.yaml")).unwrap_or_else(|error| panic!("{error}"));
    let trial = |(name, expected): (String, Expected)| {
        Trial::test(format!("real::{name}"), move || compare(&check(&name)?, &expected))
            .with_kind("needs .ci/install")
            .with_ignored_flag(true)
    };
    expected.into_iter().map(trial).collect()
}

fn check(name: &str) -> Result<Report, Failed> {
    let scratch = tempfile::tempdir()?;
    let target = fs::read_to_string(format!("{FOLDER}/{name}.yaml"))?;
    furnish(scratch.path(), &target)?;
    // A network of its own keeps in a server that listens on every interface, and lets all have one port.
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"]);
    command.arg(gatevet().get_program()).args(["check", "--seed", "1", "--timeout", "60s", "--report", "report.json"]);
    let output = command.env("PATH", search_path()?).current_dir(&scratch).output()?;
    Report::read(&scratch.path().join("report.json")).map_err(|_| String::from_utf8_lossy(&output.stderr).into())
}

/// Lays out what the target files name.
fn furnish(scratch: &Path, target: &str) -> Result<(), Failed> {
    fs::write(scratch.join("gatevet.yaml"), target.replace("SCRATCH", &scratch.to_string_lossy()))?;
    fs::create_dir(scratch.join("sdk"))?;
    for source in ["sdk/server.mts", "sdk/server.py"] {
        fs::copy(Path::new(FOLDER).join(source), scratch.join(source))?;
    }
    for installed in ["node_modules", "python"] {
        symlink(servers()?.join(installed), scratch.join(installed))?;
    }
    Ok(symlink(std::env::current_exe()?, scratch.join(rust_server::NAME))?)
}

fn compare(report: &Report, expected: &Expected) -> Result<(), Failed> {
    let failures = || report.results.iter().filter(|result| result.status == Status::Fail);
    let alarms = failures().filter(|result| result.level == Level::Must && !expected.must.contains_key(&result.rule));
    let errors = report.results.iter().filter(|result| result.status == Status::Error);
    let unexpected =
        alarms.chain(errors).map(|it| format!("{} {} on {}: {}", it.status, it.rule, it.subject, it.message));
    let missed = expected.must.keys().chain(&expected.should).filter(|rule| failures().all(|it| it.rule != **rule));
    let missed = missed.map(|rule| format!("{rule} did not fail"));
    let problems: Vec<_> = unexpected.chain(missed).chain(report.cut_short.clone()).collect();
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n").into()) }
}
