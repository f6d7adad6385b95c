//! Each case in `saved/PERSONA/` passes on that gateway. One that is named after a fault fails with the fault.

use std::path::{Path, PathBuf};

use gatevet_mock::Persona;
use gatevet_reports::Status;
use libtest_mimic::{Failed, Trial};

use crate::support::{gatevet, report};

pub fn trials() -> Vec<Trial> {
    let cases = Persona::ALL.into_iter().flat_map(|persona| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("saved").join(persona.name());
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(move |entry| (persona, entry.path()))
    });
    let trial = |(persona, path): (Persona, PathBuf)| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Trial::test(format!("saved::{}/{name}", persona.name()), move || {
            replays(persona, &path, None)?;
            let is_fault = persona.faults().iter().any(|fault| fault.name == name);
            if is_fault { replays(persona, &path, Some(&name)) } else { Ok(()) }
        })
    };
    cases.map(trial).collect()
}

fn replays(persona: Persona, path: &Path, fault: Option<&str>) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let target = folder.path().join("gatevet.yaml").display().to_string();
    let mut mock = gatevet();
    mock.args(["mock", persona.name(), "--stdio", "--write-target", &target]);
    mock.args(fault.into_iter().flat_map(|fault| ["--fault", fault])).output()?;
    let case: serde_json::Value = serde_json::from_slice(&std::fs::read(path)?)?;
    let report = report("replay", &[&path.to_string_lossy(), "--target", &target])?;
    let wanted = if fault.is_some() { Status::Fail } else { Status::Pass };
    match report.results.iter().filter(|result| case["rule"] == result.rule).map(|result| result.status).max() {
        Some(status) if status == wanted => Ok(()),
        _ => Err(format!("it should {wanted}: {:#?}", report.results).into()),
    }
}
