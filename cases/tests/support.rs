//! Runs gatevet in an empty folder.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use gatevet_reports::Report;
use libtest_mimic::Failed;

pub fn gatevet() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatevet-under-test"));
    command.env_remove("RUST_LOG").stdin(Stdio::null());
    command
}

/// The folder that `.ci/install` filled.
pub fn servers() -> Result<PathBuf, Failed> {
    Ok(std::env::var_os("GATEVET_SERVERS").ok_or("GATEVET_SERVERS is not set; see .ci/run")?.into())
}

/// `PATH`, with the installed programs first.
pub fn search_path() -> Result<String, Failed> {
    Ok(format!("{}/bin:{}", servers()?.display(), std::env::var("PATH")?))
}

/// The report of `gatevet SUBCOMMAND ARGS`.
pub fn report(subcommand: &str, args: &[&str]) -> Result<Report, Failed> {
    let folder = tempfile::tempdir()?;
    let output = gatevet().args([subcommand, "--report", "report.json"]).args(args).current_dir(&folder).output()?;
    Report::read(&folder.path().join("report.json")).map_err(|_| String::from_utf8_lossy(&output.stderr).into())
}
